"""Which names are distributions, and which joint distribution each use of one belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core.terms import Symbol, Term
from ....latex import syntax as s
from ....notation.chance import (
    PLACEHOLDERS,
    Arguments,
    Variable,
    arguments_of,
    is_usual_distribution,
    stem_of,
    variables_of,
)
from ....notation.letters import DATA_LETTERS, RANDOM_CAPITALS
from ....notation.names import Mention, Name, is_index, literal_of, mention_of, spot
from ...names.indices import is_surely_index, read_index
from ...names.symbols import declaration
from ...state import conventions
from ...state.context import Context
from ...state.facts import Signature

TRUE_LETTERS = (Name("p", base=s.Letter("p")), Name("P", base=s.Letter("P")))


def family_of(name: Name) -> Name:
    """The letter whose uses may be tied together. P, Pr and ℙ are one."""
    return replace(name, letter="P", font="", base=s.Letter("P")) if name.letter in ("P", "Pr") else name


def _kin(name: Name) -> Name:
    """p and P, which some authors keep for continuous and for discrete variables."""
    name = family_of(name)
    return replace(name, letter="p") if name.letter == "P" else name


def is_distribution(cx: Context, mention: Mention) -> bool:
    name = mention.name
    if spot(mention) in cx.names or declaration(cx, mention, "function", "depends", "vector", "matrix", "square"):
        return False
    usual = is_usual_distribution(name) and (name not in cx.facts.plain_function or name in cx.facts.conditioned)
    return usual or name in cx.facts.distribution


def is_density_call(cx: Context, mention: Mention, body: s.Node) -> bool:
    """Whether a name before these brackets is a distribution at variables, and no factor."""
    arguments = arguments_of(body)
    if arguments is None or not is_distribution(cx, mention):
        return False
    number = (
        mention.key in cx.facts.stands_alone or declaration(cx, mention, "space") or mention.name in cx.facts.scalar
    )
    if number and len(arguments.own) == 1 and not arguments.given and mention.name not in cx.facts.conditioned:
        return False
    return variables_of((*arguments.own, *arguments.given)) is not None or mention.name.letter in ("P", "Pr")


def without_variables(mention: Mention, arguments: Arguments) -> tuple[Mention, Arguments]:
    """p_X(x) as p(X = x), and p_{X|Y}(x | y) likewise."""
    letters = [one for index in mention.below for one in (index.items if isinstance(index, s.Listing) else (index,))]
    values = (*arguments.own, *arguments.given)
    names = [one.name for one in map(mention_of, letters) if one and one.simple]
    if len(names) != len(letters) or len(names) != len(values) or any(isinstance(one, s.Chain) for one in values):
        return mention, arguments
    stems = [one and stem_of(one.name) for one in map(mention_of, values)]
    if not all(
        stem_of(name) == stem or name.letter in RANDOM_CAPITALS for name, stem in zip(names, stems, strict=True)
    ):
        return mention, arguments
    if any(name.letter.startswith("\\") and not name.capital for name in names):
        return mention, arguments
    stated = tuple(s.Chain(pair, (s.Operator("="),)) for pair in zip(letters, values, strict=True))
    count = len(arguments.own)
    return replace(mention, below=()), replace(arguments, own=stated[:count], given=stated[count:])


def notice_use(cx: Context, name: s.Node, arguments: Arguments) -> None:
    mention = mention_of(name)
    assert mention is not None
    if arguments.given or len(arguments.own) > 1:
        cx.facts.conditioned.add(mention.name)
    if mention.name.letter == r"\pi" and arguments.own[1:] and not arguments.given:
        make_vague(cx, mention.name)  # π(s, a) is as often π(a | s)
    if not any(one in PLACEHOLDERS for one in arguments.own):
        cx.facts.signatures.add(_kin(mention.name), Signature(name, mention, arguments))
        cx.facts.distributions.add(None, family_of(mention.name))


def signatures(cx: Context, name: Name) -> Sequence[Signature]:
    return cx.facts.signatures.of(_kin(name))


def _stems(arguments: Arguments) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(one.stem for one in variables_of(part) or ()) for part in (arguments.own, arguments.given))


def _model(one: Signature) -> tuple[object, ...]:
    return family_of(one.mention.name), one.mention.indices, one.arguments.parameters


def _shared_model(cx: Context, name: Name) -> Signature | None:
    """The use with most parameters, if others may only have left theirs out, as the p(z) beside p_θ(x | z) has."""
    uses = signatures(cx, name)
    models: dict[object, object] = {}
    if len(set(map(_model, uses))) < 2 or any(
        models.setdefault(_stems(u.arguments), _model(u)[1:]) != _model(u)[1:] for u in uses
    ):
        return None
    if any(is_index(index) for one in uses for index in one.mention.indices):
        return None
    fullest = max(uses, key=lambda one: len(_parameters(one)))
    return fullest if all(_parameters(one) <= _parameters(fullest) for one in uses) else None


def _parameters(use: Signature) -> set[s.Node]:
    return {*use.mention.indices, *use.arguments.parameters}


def joint(cx: Context, mention: Mention, parameters: Sequence[s.Node] = ()) -> tuple[Symbol, tuple[Term, ...], int]:
    """A distribution's symbol, its parameters, and how many of those are scripts."""
    vague = cx.prose or _kin(mention.name) in cx.facts.vague_distribution or mention.name in cx.scope.definitions
    if fullest := _shared_model(cx, mention.name):
        vague |= bool(cx.facts.differentiates)
        if cx.departs(conventions.ONE_MODEL, _kin(mention.name).letter, at=_kin(mention.name)):
            mention, parameters = fullest.mention, fullest.arguments.parameters
    numbered = any(is_surely_index(cx, index) for one in signatures(cx, mention.name) for index in one.mention.indices)
    if not numbered and all(literal_of(index) is not None for index in mention.below):
        mention = mention.frozen()
    name, counts = family_of(mention.name), [numbered and is_index(index) for index in mention.indices]
    scripts = (
        read_index(cx, one) if count else cx.read(one) for one, count in zip(mention.indices, counts, strict=True)
    )
    values = (*scripts, *map(cx.read, parameters))
    symbol = Symbol(name.latex(), slots=mention.key[1], sub=name.sub, sup=name.sup, opaque=vague)
    cx.run.distributions.setdefault(symbol, replace(mention, name=name))
    return symbol, values, len(mention.indices)


def make_vague(cx: Context, name: Name) -> None:
    """Something that no formula states may tie this distribution down, so its values refute nothing."""
    cx.facts.vague_distribution.add(_kin(name))


def notice_wholes(cx: Context, family: Name, variables: Sequence[Variable]) -> None:
    """The 𝒟 or **x** of p(𝒟 | θ) is made of the xᵢ, and x₋ᵢ of the others, though nothing says so."""
    for one in variables:
        indexed = one.last or not all(
            literal_of(index) is None and not is_index(index) for index in one.mention.indices
        )
        letter = one.mention.name.letter.lower()
        (cx.facts.indexed_variables if indexed else cx.facts.whole_variables).add(_kin(family), letter)
        if not indexed and (one.mention.name.letter in DATA_LETTERS or one.mention.name.font == "cal"):
            cx.facts.whole_variables.add(None, letter)
        if indexed:
            cx.facts.indexed_variables.add(None, letter)
        others = any(isinstance(index, s.Sum) and index.signs[0].name for index in one.mention.indices)
        if others or one.mention.name in cx.scope.definitions:
            make_vague(cx, family)
    members, wholes = (set(found.of(_kin(family))) for found in (cx.facts.indexed_variables, cx.facts.whole_variables))
    if members & wholes or (cx.facts.whole_variables.of(None) and cx.facts.indexed_variables.of(None)):
        make_vague(cx, family)


def true_distribution(cx: Context) -> tuple[Mention, tuple[s.Node, ...]]:
    """The one that E[X] and H(X) are taken under, with its parameters: p or P, or else the only one there is."""
    uses = [one for name in cx.facts.distributions.of(None) for one in signatures(cx, name)]
    for letter in TRUE_LETTERS:
        if any(_model(one) == (letter, (), ()) for one in uses):
            return Mention(letter), ()
    if len(set(map(_model, uses))) == 1 and _kin(uses[0].mention.name) in (Name("p"), Name(r"\pi")):
        make_vague(cx, uses[0].mention.name)
        return uses[0].mention, uses[0].arguments.parameters
    if uses or (Name("p"), ("_",)) in cx.facts.family:
        make_vague(cx, TRUE_LETTERS[0])
    return Mention(TRUE_LETTERS[1]), ()
