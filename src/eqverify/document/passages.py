"""A document's pieces, put in order for checking: each formula with its sentence and the author's directives."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..errors import InputError
from ..latex import syntax as s
from ..latex.parser import parse
from ..latex.spelling import spell
from ..record import record
from ..results import Role
from ..steps import Cue, Stance
from .directives import Directive, directives_in
from .extract import pieces as p
from .sentences import Cite, Sentence, Slot, sentences
from .settings import ROLES, Settings
from .theorems import Setting, Structure

_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}")
_CONTINUES = re.compile(r"(?:[\s&]|\\begin\{\w+\*?\})*=")
_NEAR = 16
"""Characters between two formulas that leave room for delimiters, but not for words that change the subject."""
_ABOUT = 300
"""Characters of prose before a formula that may name it."""
_REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref\s*\{([^{}]*)\}")


@dataclass(eq=False)
class Passage:
    formula: p.Formula
    section: int
    sentence: Sentence
    number: int
    """Of the sentence."""
    stance: Stance
    cue: Cue
    setting: Setting = ""
    theorem: int | None = None
    """The one that it is in the statement or the proof of."""
    labels: tuple[str, ...] = ()
    """Of the theorem, definition or assumption that it stands in."""
    concludes: bool = False
    """It is what its theorem asserts."""
    cites: tuple[str, ...] = ()
    role: Role | None = None
    skipped: bool = False
    ignored: set[str] = field(default_factory=set)
    """Codes."""
    lead: str = ""
    """For a display that begins with `=`: the last side of the display before, which it goes on from."""
    about: str = ""
    """Its heading, and the last words before it."""

    @property
    def latex(self) -> str:
        return self.lead + self.formula.latex

    def place(self, offset: int) -> p.Place:
        return self.formula.place(max(offset - len(self.lead), 0))


@record
class Order:
    """A directive that changes what is known from here on."""

    directive: Directive
    place: p.Place


@record
class Trouble:
    error: InputError
    place: p.Place


def passages(pieces: Sequence[p.Piece], settings: Settings) -> list[Passage | Order | Trouble]:
    spoken = {
        slot: (sentence, number, stance, cue)
        for number, sentence in enumerate(sentences([_word(piece) for piece in pieces]))
        for slot, stance, cue in zip(sentence.slots, sentence.stances, sentence.cues, strict=True)
    }
    found: list[Passage | Order | Trouble] = []
    waiting: list[Order] = []
    last: Passage | None = None
    structure, count, off = Structure(), 0, False
    heading = words = ""
    for piece in pieces:
        structure.meet(piece)
        section = structure.section
        match piece:
            case p.Fault() if not off and piece.code not in settings.ignore:
                found.append(Trouble(piece.error(), piece.place()))
            case p.Heading():
                heading, words = piece.text[:_ABOUT], ""
            case p.Prose():
                words = f"{words} {piece.text}"[-_ABOUT:]
            case p.Block():
                words = f"{words} {piece.title}"[-_ABOUT:]
            case p.Formula():
                lead = _lead(last.formula, piece) if last and last.section == section else ""
                last = Passage(piece, section, *spoken[count], skipped=off, ignored=set(settings.ignore), lead=lead)
                last.setting, last.theorem, last.labels = structure.setting, structure.theorem, structure.labels
                last.about = f"{heading} . {words}"
                last.cites = (*last.sentence.cites, *_REFERENCE.findall(piece.latex))
                for label in _LABEL.findall(piece.latex):
                    last.role = settings.roles.get(label, last.role)
                    last.skipped |= label in settings.ignore
                while waiting:
                    _direct(last, waiting.pop(0).directive)
                found.append(last)
                count += 1
            case p.Comment():
                for directive in directives_in(piece.text):
                    order = Order(directive, piece.place())
                    try:
                        directive.validate()
                    except InputError as error:
                        found.append(Trouble(error, order.place))
                        continue
                    if directive.verb in ("off", "on"):
                        off = directive.verb == "off"
                    elif directive.verb not in ("role", "ignore"):
                        found.insert(len(found) - (_trails(piece, last) and found[-1] is last), order)
                    elif last and _trails(piece, last):
                        _direct(last, directive)
                    else:
                        waiting.append(order)
    _note_conclusions([one for one in found if isinstance(one, Passage)])
    unused = InputError("no formula follows this directive", "bad-directive")
    return found + [Trouble(unused, order.place) for order in waiting]


def _note_conclusions(found: Sequence[Passage]) -> None:
    """A theorem asserts its last display, and what follows its "then". A sentence may cite for the one before it."""
    for one, following in pairwise(found):
        if following.number == one.number + 1 and following.sentence.explains:
            one.cites += following.sentence.cites
    displays: dict[int | None, Passage] = {}
    aside = None
    for one in found:
        aside = one.number if one.cue == "changes" else None if one.cue == "follows" else aside
        if one.setting == "statement" and one.stance != "posed":
            one.concludes = one.cue == "follows"
            if one.formula.display and one.number != aside:
                displays[one.theorem] = one
    for one in displays.values():
        one.concludes = True


def _lead(before: p.Formula, formula: p.Formula) -> str:
    if not (_CONTINUES.match(formula.latex) and (before.display or not formula.display)):
        return ""
    try:
        clauses = [one for one in parse(before.latex, before.macros).clauses if one.keyword != "remark"]
    except InputError:
        return ""
    adjacent = before.source is formula.source and formula.start - before.end < _NEAR
    match clauses:
        case [*_, s.Clause((s.Chain((*_, side)),), "")] | [s.Clause((s.Sum() | s.Product() | s.Scripts() as side,))]:
            return f"{spell(side)} " if adjacent else ""
    return ""


def _word(piece: p.Piece) -> str | Slot | Cite:
    match piece:
        case p.Formula():
            return Slot(piece.latex, piece.display)
        case p.Prose():
            return piece.text
        case p.Citation():
            return Cite(piece.labels)
        case p.Heading() | p.Block():
            return ". "
    return ""


def _trails(comment: p.Comment, last: Passage | None) -> bool:
    """A comment at the end of the line on which a formula ends is about that formula."""
    if last is None or last.formula.source is not comment.source:
        return False
    end = last.formula.end
    rest = comment.source.text[comment.start + len(comment.text) :][:200].partition("\n")[0]
    return end <= comment.start and "\n" not in comment.source.text[end : comment.start] and "$" not in rest


def _direct(passage: Passage, directive: Directive) -> None:
    if directive.verb == "role":
        passage.role = ROLES[ROLES.index(directive.argument)]
    elif directive.argument:
        passage.ignored.update(directive.argument.replace(",", " ").split())
    else:
        passage.skipped = True
