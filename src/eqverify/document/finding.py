"""The steps of a document, each with its premises. Nothing is decided here."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path

from ..core.jottings import jotted, jotting
from ..errors import InputError
from ..latex.macros import NO_MACROS, Macros
from ..latex.parser import parse
from ..meaning import read_formula
from ..notation.names import mentions
from ..record import replace
from ..results import Result, Source
from ..steps import FULL_EFFORT, Answer, Bearing, Doubt, Ground, Kind, Mend, Premise, Step
from ..verdict.steps.facts import MEANINGS, facts_of, role_of, scope_of, stated_fact
from ..verdict.steps.lints import topics_in
from .context import Context, Stated
from .directives import Directive
from .extract import extract
from .extract.pieces import Formula, Piece, Place, Prose
from .extract.salvage import salvaged
from .extract.shelf import DISK, Files
from .extract.trees import Flaw, macros_of
from .gists import (
    Form,
    Gist,
    Judgement,
    Statement,
    discords_among,
    form_of,
    gist_of,
    gist_of_given,
    judgement_of,
    spelt,
)
from .passages import Order, Passage, Trouble, passages
from .placing import Site, site_of, trouble_result
from .sentences import Sentence
from .settings import Settings, settings_for

_JOTTED = (Ground, Flaw, Sentence, Form, Gist, Statement, Judgement, Doubt, Mend)
_FORMULAS_ON_A_PAGE = 128
_KINDS: dict[str, Kind] = {"declare": "declaration", "assume": "condition", "define": "function"}
_LOOK_AHEAD = 8
_MOST_CITED = 12
_MOST_OF_PROOF = 12
_LEAST_BUDGET = 40_000
"""In names of the formulas that state something, each counted once for each unit of effort."""
_SMALL = 3
"""A formula with no relation and no more names than this has nothing to check."""


def find_steps(path: str, files: Files = DISK) -> list[Site | Result]:
    """In order: a site for each formula that needs checking, and a result for each other formula and for each fault
    of the file. It raises nothing for bad input."""
    try:
        settings = settings_for(Path(path).parent, files)
        pieces = extract(path, _macros(settings), files).pieces
        # The pages double in number, so an edit seldom moves anything from one to another.
        pages = 2 ** (sum(isinstance(one, Formula) for one in pieces) // _FORMULAS_ON_A_PAGE).bit_length()
        with jotting(os.path.realpath(path), pages, _JOTTED):
            return steps_in(salvaged(pieces), settings)
    except InputError as error:
        return [trouble_result(error, error.file or path, error.line)]


def steps_in(pieces: Sequence[Piece], settings: Settings) -> list[Site | Result]:
    walk, macros, items = _Walk(), _macros(settings), passages(pieces, settings)
    for verb in _KINDS:
        for latex in getattr(settings, verb):
            try:
                walk.obey(Directive(verb, latex), macros, None)
            except InputError as error:
                raise settings.error(latex, error.message) from None
    found: list[_Visit | Result] = []
    for place, item in enumerate(items):
        match item:
            case Trouble(fault, at):
                found.append(trouble_result(fault, at.file, at.line, at))
            case Order(directive, at):
                ahead = (one.formula.macros for one in items[place : place + _LOOK_AHEAD] if isinstance(one, Passage))
                try:
                    walk.obey(directive, next(ahead, macros), _source(at))
                except InputError as error:
                    found.append(trouble_result(InputError(error.message, "bad-directive"), at.file, at.line, at))
            case Passage():
                macros = item.formula.macros
                found.append(walk.visit(item))
    visits = [one for one in found if isinstance(one, _Visit)]
    read = {one: (one.passage.latex, one.macros, one.form) for one in visits if one.form}
    for visit, doubts in zip(read, discords_among(list(read.values())), strict=True):
        visit.discords, visit.settled = doubts, None if doubts else visit.settled
    effort = _effort(pieces, visits)
    return [walk.site(one, effort) if isinstance(one, _Visit) else one for one in found]


def _effort(pieces: Sequence[Piece], visits: Sequence[_Visit]) -> int:
    """Each step's share of a budget that grows with the text. It is counted in work, so load changes no verdict."""
    length = sum(len(one.text) for one in pieces if isinstance(one, Prose)) + sum(
        len(one.passage.latex) for one in visits
    )
    weight = sum(one.form.size for one in visits if one.form and one.bearing is not None)
    return max(min((_LEAST_BUDGET + length // 4) // max(weight, 1), FULL_EFFORT), 1)


def _macros(settings: Settings) -> Macros:
    macros = NO_MACROS
    for name in settings.notation:
        macros = macros.with_notation(name)
    for latex in settings.macros:
        try:
            macros = macros.define(latex)
        except InputError as error:
            raise settings.error(latex, error.message) from None
    return macros


def _source(place: Place) -> Source:
    return Source(place.file, place.line, place.cell, place.cell_line)


@dataclass(eq=False)
class _Visit:
    """A formula, as the walk through the text met it."""

    passage: Passage
    number: int
    macros: Macros
    form: Form | None = None
    settled: Answer | None = None
    """If there is nothing to check."""
    bearing: dict[Stated, Bearing] | None = None
    """The earlier statements that it may rest on."""
    said: list[Stated] = field(default_factory=list)
    """What the words of its sentence state, if it is the first formula there."""
    stated: list[Stated] = field(default_factory=list)
    discords: tuple[Doubt, ...] = ()


class _Walk:
    def __init__(self) -> None:
        self._context = Context()
        self._visits: list[_Visit] = []
        self._by_label: defaultdict[str, list[Stated]] = defaultdict(list)
        self._proofs: defaultdict[int, list[Stated]] = defaultdict(list)
        self._shown: defaultdict[str, list[Stated]] = defaultdict(list)
        """The statements of displays, by the look of their first side."""
        self._display: _Visit | None = None
        self._latest: _Visit | None = None

    def obey(self, directive: Directive, macros: Macros, source: Source | None) -> None:
        latex, macros = directive.argument, macros.used_by(directive.argument)
        if directive.verb == "forget":
            self._context.forget(spelt(mention.name for mention in mentions(parse(latex, macros))))
            return
        kind = _KINDS[directive.verb]
        gist = gist_of(stated_fact(latex, macros, kind))
        self._context.learn(self._context.stamped(Stated(Premise(latex, macros, kind, "directive"), gist, source)))
        if directive.verb == "define":
            # A text may solve one formula for another, so its circles are passed over. An author's definitions may not.
            facts = facts_of(_premises(self._context.meanings(gist.letters)))
            scope = replace(scope_of(facts, macros), prose=False)
            for statement in read_formula(latex, scope, "claim").statements:
                if statement.error and statement.error.code == "circular":
                    raise statement.error

    def visit(self, passage: Passage) -> _Visit:
        visit = _Visit(passage, len(self._visits), macros_of(passage.formula.macros, passage.latex))
        if not self._visits or self._visits[-1].passage.number != passage.number:
            if passage.sentence.turns:
                self._display = self._latest = None
            visit.said = [*self._given(passage, passage.sentence.declarations, "declaration")]
            visit.said += self._given(passage, passage.sentence.conditions, "condition")
            visit.said += self._given(passage, passage.sentence.definitions, "function")
        self._visits.append(visit)
        if passage.skipped:
            visit.settled = Answer(reason="a directive says to ignore it")
            return visit
        for stated in visit.said:
            self._context.learn(stated)
        if form := form_of(passage.latex, visit.macros):
            visit.form = form
            self._take_in(visit, form)
        return visit

    def _given(
        self, passage: Passage, givens: Iterable[str], kind: Kind, *, introduces: bool = True
    ) -> Iterator[Stated]:
        for given in givens:
            macros = macros_of(passage.formula.macros, given)
            if gist := gist_of_given(given, macros, kind, introduces=introduces):  # else the words were about no name
                yield self._context.stamped(
                    Stated(Premise(given, macros, kind), gist, _source(passage.place(0)), passage)
                )

    def _take_in(self, visit: _Visit, form: Form) -> None:
        passage, context = visit.passage, self._context
        for origin in self._given(passage, form.origins, "condition", introduces=False):
            context.learn(origin)
        if not form.has_relation and not passage.formula.display and passage.role is None:
            visit.settled = Answer(*role_of("notation", "expression", checked=False)) if form.size <= _SMALL else None
            return
        meanings = context.meanings(form.letters, passage)
        judgement = judgement_of(passage.latex, visit.macros, passage.role, _premises(meanings))
        if judgement is None:  # checking the step will say why it cannot be read
            return
        if judgement.condition and form.size <= 2 * _SMALL:
            visit.settled = Answer(*role_of("condition", judgement.condition, checked=False))
        elif judgement.may_claim:
            visit.bearing = self._bearing(passage, form, meanings)
        if passage.stance != "denied":
            self._keep(visit, judgement)

    def _bearing(self, passage: Passage, form: Form, meanings: list[Stated]) -> dict[Stated, Bearing]:
        context = self._context
        cited = [one for label in passage.cites for one in self._by_label.get(label, ())][-_MOST_CITED:]
        latest = self._latest if self._latest and passage.number - self._latest.passage.number < 2 else None
        before = [one for one in (self._display, latest) if one and one.passage.section == passage.section]
        previous = [stated for one in before for stated in one.stated[-3:] if not one.passage.concludes]
        near = [one.gist for one in meanings if one.bearing(passage) != "far"]
        names = form.labels.union(*(one.labels for one in near))
        drawn_on = frozenset().union(*(one.gist.letters for one in (*previous, *cited)))
        letters = drawn_on.union(form.letters, *(one.letters for one in near))
        others = [*context.others(passage, letters, names), *previous, *cited]
        meanings = [*meanings, *context.meanings(drawn_on, passage)]
        found = {one: one.bearing(passage) for one in (*meanings, *others)}
        found |= dict.fromkeys(previous, "previous")
        found |= dict.fromkeys((one for one in cited if not _is_to_be_proved(one, passage)), "cited")
        return {one: how for one, how in found.items() if context.remembers(one) and not _is_to_be_proved(one, passage)}

    def _keep(self, visit: _Visit, judgement: Judgement) -> None:
        passage, lead = visit.passage, len(visit.passage.lead)
        for one in judgement.statements:
            premise = Premise(passage.latex, visit.macros, one.gist.kind, part=one.part, words=judgement.words)
            stated = self._context.stamped(Stated(premise, one.gist, _source(passage.place(one.start)), passage))
            visit.stated.append(stated)
            self._context.learn(stated)
            tags = [tag for tag in passage.formula.tags if tag.start < one.end - lead and one.start - lead < tag.end]
            for label in (*passage.labels, *(name for tag in tags for name in (tag.number, *tag.labels) if name)):
                self._by_label[label].append(stated)
            if passage.setting == "proof" and passage.theorem is not None and one.gist.left:
                self._proofs[passage.theorem].append(stated)
            if passage.formula.display and one.gist.opening:
                self._shown[one.gist.opening].append(stated)
        if any(one.gist.kind != "declaration" and one.gist.size > _SMALL for one in visit.stated):
            self._latest = visit
            self._display = visit if passage.formula.display else self._display

    def site(self, visit: _Visit, effort: int) -> Site | Result:
        passage = visit.passage
        bearing = (
            {**dict.fromkeys(self._afterwords(visit), "afterword"), **visit.bearing}
            if visit.bearing is not None
            else {}
        )
        bearing = {**dict(self._shown_elsewhere(visit)), **bearing} if visit.bearing is not None else bearing
        if passage.concludes and passage.theorem is not None:
            bearing = {**dict.fromkeys(self._proofs[passage.theorem][-_MOST_OF_PROOF:], "proof"), **bearing}
        chosen = sorted(bearing, key=lambda one: one.order)
        step = Step(
            passage.latex,
            visit.macros,
            passage.formula.display,
            passage.role,
            passage.stance,
            passage.cue,
            bool(passage.lead),
            tuple([one.as_premise(bearing[one]) for one in chosen]),  # type: ignore[arg-type]
            visit.discords,
            effort,
            jotted(("topics", passage.about), partial(topics_in, passage.about)) if visit.settled is None else (),
            passage.sentence.grounds,
        )
        site = site_of(passage, step, tuple(one.source for one in chosen))
        return site if visit.settled is None else site.result(visit.settled)

    def _shown_elsewhere(self, visit: _Visit) -> Iterator[tuple[Stated, Bearing]]:
        """The last displays before it that begin as it does, and in a theorem the last such lines of the proof."""
        passage = visit.passage
        for own in visit.stated if passage.formula.display else ():
            first = own.gist.opening
            alike = [one for one in self._shown.get(first, ()) if one.passage is not passage] if first else []
            earlier = [one for one in alike if one.order < own.order and not _is_to_be_proved(one, passage)]
            yield from ((one, one.bearing(passage)) for one in earlier[-2:] if self._context.remembers(one))
            proving = [one for one in alike if one.passage and _proves(one.passage, passage)]
            yield from ((one, "proof") for one in proving[-2:])

    def _afterwords(self, visit: _Visit) -> Iterator[Stated]:
        """What the rest of the sentence says, and the next one if it explains this one: "Here we used..."."""
        number = visit.passage.number

        def belongs(other: _Visit) -> bool:
            return other.passage.number == number or (
                other.passage.number == number + 1 and other.passage.sentence.explains
            )

        for other in takewhile(belongs, self._visits[visit.number + 1 : visit.number + 1 + _LOOK_AHEAD]):
            yield from other.said
            # A later step of the same derivation would only carry the mistake along.
            defining = ("function", "abbreviation", "declaration")
            yield from (one for one in other.stated if one.gist.kind in defining or not other.passage.formula.display)


def _premises(statements: Iterable[Stated]) -> list[Premise]:
    return [one.premise for one in sorted(statements, key=lambda one: one.order)]


def _proves(line: Passage, statement: Passage) -> bool:
    return (line.setting, statement.setting) == ("proof", "statement") and line.theorem == statement.theorem


def _is_to_be_proved(stated: Stated, passage: Passage) -> bool:
    """A theorem may assert several displays, beside those that it assumes or defines."""
    own = stated.passage
    if own is None or not _proves(passage, own):
        return False
    shown = own.formula.display and own.stance != "posed" and own.cue != "changes"
    return own.concludes or (shown and stated.gist.kind not in MEANINGS)
