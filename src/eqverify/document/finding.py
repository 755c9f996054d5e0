"""The steps of a document, each with its premises. Nothing is decided here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from ..errors import InputError
from ..latex import syntax as s
from ..latex.macros import NO_MACROS, Macros
from ..latex.parser import parse
from ..meaning import read_formula
from ..memory import remembered
from ..notation.names import mentions
from ..notation.outline import Part
from ..notation.roles import Judged, assign_roles
from ..results import Result, Role, Source
from ..steps import FULL_EFFORT, Answer, Bearing, Doubt, Kind, Premise, Step
from ..verdict.steps.facts import MEANINGS, Fact, fact_of, kind_of, letters_in, role_of, scope_of, stated_fact
from ..verdict.steps.implied import zero_origins
from ..verdict.steps.likeness import labels, look, size
from ..verdict.steps.lints import discords, topics_in
from .context import Context, Stated
from .directives import Directive
from .extract import extract
from .extract.pieces import Piece, Place, Prose
from .extract.salvage import salvaged
from .extract.shelf import DISK, Files
from .extract.trees import KEPT, macros_of, tree_of
from .passages import Order, Passage, Trouble, passages
from .placing import Site, site_of, trouble_result
from .settings import Settings, settings_for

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
        return steps_in(salvaged(extract(path, _macros(settings), files).pieces), settings)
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
    read = [(one, one.tree) for one in visits if one.tree]
    for (visit, _), doubts in zip(read, discords([tree for _, tree in read]), strict=True):
        visit.discords, visit.settled = doubts, None if doubts else visit.settled
    effort = _effort(pieces, visits)
    return [walk.site(one, effort) if isinstance(one, _Visit) else one for one in found]


def _effort(pieces: Sequence[Piece], visits: Sequence[_Visit]) -> int:
    """Each step's share of a budget that grows with the text. It is counted in work, so load changes no verdict."""
    length = sum(len(one.text) for one in pieces if isinstance(one, Prose)) + sum(
        len(one.passage.latex) for one in visits
    )
    weight = sum(size(one.tree) for one in visits if one.tree and one.bearing is not None)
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


@dataclass
class _Visit:
    """A formula, as the walk through the text met it."""

    passage: Passage
    number: int
    macros: Macros
    tree: s.Node | None = None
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
            self._context.forget(mention.name for mention in mentions(parse(latex, macros)))
            return
        kind = _KINDS[directive.verb]
        fact = replace(stated_fact(latex, macros, kind), bearing="directive")
        self._context.learn(self._context.stamped(Stated(Premise(latex, macros, kind), fact, source)))
        if directive.verb == "define":
            # A text may solve one formula for another, so its circles are passed over. An author's definitions may not.
            scope = replace(scope_of(_facts(self._context.meanings(fact.letters)), macros), prose=False)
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
        tree = tree_of(passage.latex, visit.macros)
        if not isinstance(tree, InputError):
            visit.tree = tree
            with suppress(InputError):  # checking the step will say why it cannot be read
                self._take_in(visit, tree)
        return visit

    def _given(self, passage: Passage, givens: Iterable[str], kind: Kind) -> Iterator[Stated]:
        for given in givens:
            macros = macros_of(passage.formula.macros, given)
            with suppress(InputError):  # the words were not about a name after all
                fact = stated_fact(given, macros, kind)
                yield self._context.stamped(
                    Stated(Premise(given, macros, kind), fact, _source(passage.place(0)), passage)
                )

    def _take_in(self, visit: _Visit, tree: s.Node) -> None:
        passage, context = visit.passage, self._context
        for origin in self._given(passage, zero_origins(tree), "condition"):
            context.learn(replace(origin, fact=replace(origin.fact, subjects=frozenset())))
        if not _has_relation(tree) and not passage.formula.display and passage.role is None:
            visit.settled = Answer(*role_of("notation", "expression", checked=False)) if size(tree) <= _SMALL else None
            return
        meanings = context.meanings(letters_in(tree), passage)
        judged, words = _judged(passage.latex, visit.macros, passage.role, tuple(_facts(meanings)))
        if all(one.role == "condition" for one in judged) and size(tree) <= 2 * _SMALL:
            visit.settled = Answer(*role_of("condition", judged[0].basis if judged else "expression", checked=False))
        elif any(one.role != "condition" and isinstance(one.part.node, s.Chain | s.Logic) for one in judged):
            visit.bearing = self._bearing(passage, tree, meanings)
        if passage.stance != "denied":
            self._keep(visit, judged, words)

    def _bearing(self, passage: Passage, tree: s.Node, meanings: list[Stated]) -> dict[Stated, Bearing]:
        context = self._context
        cited = [one for label in passage.cites for one in self._by_label.get(label, ())][-_MOST_CITED:]
        latest = self._latest if self._latest and passage.number - self._latest.passage.number < 2 else None
        before = [one for one in (self._display, latest) if one and one.passage.section == passage.section]
        previous = [stated for one in before for stated in one.stated[-3:] if not one.passage.concludes]
        near = [one.fact.node for one in meanings if one.bearing(passage) != "far"]
        names = frozenset().union(*map(labels, (tree, *near)))
        drawn_on = frozenset().union(*(one.fact.letters for one in (*previous, *cited)))
        letters = drawn_on.union(*map(letters_in, (tree, *near)))
        others = [*context.others(passage, letters, names), *previous, *cited]
        meanings = [*meanings, *context.meanings(drawn_on, passage)]
        found = {one: one.bearing(passage) for one in (*meanings, *others)}
        found |= dict.fromkeys(previous, "previous")
        found |= dict.fromkeys((one for one in cited if not _is_to_be_proved(one, passage)), "cited")
        return {one: how for one, how in found.items() if context.remembers(one) and not _is_to_be_proved(one, passage)}

    def _keep(self, visit: _Visit, judged: Sequence[Judged], words: frozenset[str]) -> None:
        passage, latex = visit.passage, visit.passage.latex
        used = tuple(sorted(word for word in words if word in latex or not word.isalpha()))
        for place, one in enumerate(judged):
            if (kind := kind_of(one)) is None:
                continue
            node, lead = one.part.node, len(passage.lead)
            premise = Premise(latex, visit.macros, kind, part=place, words=used)
            source = _source(passage.place(node.start))
            stated = self._context.stamped(Stated(premise, _fact(premise, one.part), source, passage))
            visit.stated.append(stated)
            self._context.learn(stated)
            tags = [tag for tag in passage.formula.tags if tag.start < node.end - lead and node.start - lead < tag.end]
            for label in (*passage.labels, *(name for tag in tags for name in (tag.number, *tag.labels) if name)):
                self._by_label[label].append(stated)
            if passage.setting == "proof" and passage.theorem is not None and stated.fact.equalities:
                self._proofs[passage.theorem].append(stated)
            if passage.formula.display and isinstance(stated.fact.node, s.Chain):
                self._shown[look(stated.fact.node.sides[0])].append(stated)
        if any(one.fact.kind != "declaration" and size(one.fact.node) > _SMALL for one in visit.stated):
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
            tuple(replace(one.premise, bearing=bearing[one]) for one in chosen),  # type: ignore[arg-type]
            visit.discords,
            effort,
            topics_in(passage.about) if visit.settled is None else (),
        )
        site = site_of(passage, step, tuple(one.source for one in chosen))
        return site if visit.settled is None else site.result(visit.settled)

    def _shown_elsewhere(self, visit: _Visit) -> Iterator[tuple[Stated, Bearing]]:
        """The last displays before it that begin as it does, and in a theorem the last such lines of the proof."""
        passage = visit.passage
        for own in visit.stated if passage.formula.display else ():
            first = own.fact.node.sides[0] if isinstance(own.fact.node, s.Chain) else None
            alike = [one for one in self._shown.get(look(first), ()) if one.passage is not passage] if first else []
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
            yield from (one for one in other.stated if one.fact.kind in defining or not other.passage.formula.display)


@remembered
def _has_relation(tree: s.Node) -> bool:
    return any(isinstance(node, s.Chain | s.Text) for node in s.walk(tree))


@lru_cache(maxsize=KEPT)
def _judged(
    latex: str, macros: Macros, role: Role | None, facts: tuple[Fact, ...]
) -> tuple[Sequence[Judged], frozenset[str]]:
    """A formula's statements with their roles, and the runs of letters that are names in it."""
    scope, parts = scope_of(facts, macros).parse(latex)
    return assign_roles(scope, parts, role)[0], scope.words


@lru_cache(maxsize=KEPT)
def _fact(premise: Premise, part: Part) -> Fact:
    """The same object at each reading of the document, so that what was worked out from it is found again."""
    return fact_of(part, premise.kind, frozenset(premise.words))


def _facts(statements: Iterable[Stated]) -> list[Fact]:
    return [one.fact for one in sorted(statements, key=lambda one: one.order)]


def _proves(line: Passage, statement: Passage) -> bool:
    return (line.setting, statement.setting) == ("proof", "statement") and line.theorem == statement.theorem


def _is_to_be_proved(stated: Stated, passage: Passage) -> bool:
    """A theorem may assert several displays, beside those that it assumes or defines."""
    own = stated.passage
    if own is None or not _proves(passage, own):
        return False
    shown = own.formula.display and own.stance != "posed" and own.cue != "changes"
    return own.concludes or (shown and stated.fact.kind not in MEANINGS)
