"""All that the walk through a document needs to know of a formula, as plain data.

It is jotted, so a formula is parsed again only if it, a meaning of one of its names, or a neighbour has changed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import cast

from ..core.jottings import jotted
from ..digests import digest
from ..errors import InputError
from ..latex import syntax as s
from ..latex.macros import Macros
from ..notation.names import Name, mentions, simple_name
from ..notation.roles import Basis, assign_roles
from ..record import record, replace
from ..results import Role
from ..steps import Doubt, Kind, Premise
from ..verdict.steps.facts import Fact, fact_of, facts_of, kind_of, letters_in, scope_of, stated_fact
from ..verdict.steps.implied import zero_origins
from ..verdict.steps.likeness import labels, look, size
from ..verdict.steps.lints import NEAR, discords, vocabulary
from .extract.trees import KEPT, tree_of


@record(eq=False)
class Gist:
    """Of a `Fact`. Its looks are digests."""

    kind: Kind
    subjects: frozenset[str]
    names: frozenset[str]
    """Its subjects, or all that it mentions if it has none."""
    topics: frozenset[str]
    letters: frozenset[str]
    labels: frozenset[str]
    size: int
    look: str
    opening: str | None
    """The look of its first side, if it is a chain."""
    left: str | None
    """The look of the first side that it says is equal to another. None if it has no equality."""
    sides: tuple[frozenset[str], ...]
    """The labels of each such side that has any."""
    is_descriptive: bool
    is_bold: bool
    """Whether all its subjects are."""
    is_local: bool
    """Whether it gives a variable its law, or a plain small letter its meaning."""


@record(eq=False)
class Form:
    """Of a formula that can be read, whatever its names mean."""

    key: str
    has_relation: bool
    size: int
    letters: frozenset[str]
    labels: frozenset[str]
    vocabulary: frozenset[str]
    origins: tuple[str, ...]
    """Givens, which say that a vector may count from 0."""


@record(eq=False)
class Statement:
    part: int
    start: int
    end: int
    gist: Gist


@record(eq=False)
class Judgement:
    """Of a formula, with the meanings that its names have."""

    condition: Basis | None
    """If it has nothing but conditions, what shows that."""
    may_claim: bool
    statements: tuple[Statement, ...]
    """Those that leave something known."""
    words: tuple[str, ...]
    """The runs of letters that are names in it."""


def spelt(names: Iterable[Name]) -> frozenset[str]:
    return frozenset(name.decode(errors="surrogatepass") for name in names)


def gist_of(fact: Fact) -> Gist:
    node, equalities = fact.node, fact.equalities
    plain = all(name.bare and not name.capital and not name.word for name in fact.subjects)
    lone = any(simple_name(sides[0]) for sides in equalities)
    return Gist(
        fact.kind,
        spelt(fact.subjects),
        spelt(fact.subjects or (one.name for one in mentions(node))),
        fact.topics,
        fact.letters,
        labels(node),
        size(node),
        digest(look(node)),
        digest(look(node.sides[0])) if isinstance(node, s.Chain) else None,
        digest(look(equalities[0][0])) if equalities else None,
        tuple(dict.fromkeys(filter(None, (labels(side) for sides in equalities for side in sides)))),
        fact.is_descriptive,
        all(name.bold for name in fact.subjects),
        fact.is_drawn or (plain and lone and fact.kind == "abbreviation"),
    )


def gist_of_given(latex: str, macros: Macros, kind: Kind, *, introduces: bool = True) -> Gist | None:
    """None if it cannot be used."""

    def gist() -> Gist | None:
        try:
            fact = stated_fact(latex, macros, kind)
        except InputError:
            return None
        return gist_of(fact if introduces else replace(fact, subjects=frozenset()))

    return jotted(("given", latex, macros, kind, introduces), gist)


def form_of(latex: str, macros: Macros) -> Form | None:
    """None if it cannot be read."""

    def form() -> Form | None:
        if isinstance(tree := tree_of(latex, macros), InputError):
            return None
        related = any(isinstance(node, s.Chain | s.Text) for node in s.walk(tree))
        origins = tuple(zero_origins(tree))
        return Form(
            digest(latex, macros), related, size(tree), letters_in(tree), labels(tree), vocabulary(tree), origins
        )

    return jotted(("form", latex, macros), form)


def judgement_of(latex: str, macros: Macros, role: Role | None, meanings: Sequence[Premise]) -> Judgement | None:
    """None if it cannot be read with these meanings."""

    def judgement() -> Judgement | None:
        try:
            return _judgement(latex, macros, role, meanings)
        except InputError:
            return None

    return jotted(("judgement", latex, macros, role, *(one.digest for one in meanings)), judgement)


def _judgement(latex: str, macros: Macros, role: Role | None, meanings: Sequence[Premise]) -> Judgement:
    scope, parts = scope_of((fact for one in meanings for fact in _facts(one)), macros).parse(latex)
    judged = assign_roles(scope, parts, role)[0]
    words = tuple(sorted(word for word in scope.words if word in latex or not word.isalpha()))
    statements = tuple(
        Statement(place, one.part.node.start, one.part.node.end, gist_of(fact_of(one.part, kind, frozenset(words))))
        for place, one in enumerate(judged)
        if (kind := kind_of(one))
    )
    others = [one.part.node for one in judged if one.role != "condition"]
    condition = None if others else judged[0].basis if judged else "expression"
    return Judgement(condition, any(isinstance(node, s.Chain | s.Logic) for node in others), statements, words)


@lru_cache(maxsize=KEPT)
def _facts(premise: Premise) -> list[Fact]:
    """The same objects each time, so that what was worked out from them is found again. Read by itself, a premise
    may seem to have words that it did not have in its place."""
    return [replace(fact, words=frozenset(premise.words)) for fact in facts_of([premise])]


def discords_among(formulas: Sequence[tuple[str, Macros, Form]]) -> Iterator[tuple[Doubt, ...]]:
    """For each formula of a document, where it disagrees with the others."""
    keys = [form.key for _, _, form in formulas]
    homes = Counter(name for _, _, form in formulas for name in form.vocabulary)
    shared = frozenset(name for name, count in homes.items() if count > 1)
    tree_at = cache(lambda at: cast(s.Node, tree_of(*formulas[at][:2])))

    def compared(first: int, place: int, common: frozenset[str]) -> tuple[Doubt, ...]:
        near = range(first, min(place + NEAR + 1, len(formulas)))
        return discords(list(map(tree_at, near)), place - first, common)

    for place, (_, _, form) in enumerate(formulas):
        first, common = max(place - NEAR, 0), shared & form.vocabulary
        question = "discords", "".join(keys[first : place + NEAR + 1]), place - first, sorted(common)
        yield jotted(question, partial(compared, first, place, common))
