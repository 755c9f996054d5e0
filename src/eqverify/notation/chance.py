"""The form of probability's notation: the variables inside p(x, y | z; θ), named laws, and "+ const"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..core.laws import SPELLINGS, Law
from ..latex import syntax as s
from ..memory import remembered
from ..record import record, replace
from .letters import DISTRIBUTION_LETTERS
from .names import Mention, Name, is_dots, is_index, items_of, literal_of, mention_of, offset_of, product

PLACEHOLDERS = (s.Mark("cdot"), s.Mark("bullet"))
"""The dot of π(· | s)."""
_CONSTANT_WORDS = ("const", "constant", "constants", "cst", "cte", "cnst")
_COMPLEMENTS = (
    s.Letter("c"),
    s.Letter("C"),
    s.Letter("c", "rm"),
    s.Letter("C", "rm"),
    s.Letter("c", "sf"),
    s.Mark("complement"),
)
_ONE = s.Number("1")


@record
class Variable:
    """A variable as it is written; with `last`, the run from its one index to that."""

    mention: Mention
    value: s.Node
    """Itself, unless another is written, as in y = 1."""
    last: s.Node | None = None

    @property
    def stem(self) -> str:
        return stem_of(self.mention.name)

    @property
    def is_set(self) -> bool:
        """Whether its value is written beside it."""
        return not self.last and mention_of(self.value) != self.mention


@record
class Arguments:
    """What stands before the bar, after it, and after the semicolon."""

    own: tuple[s.Node, ...]
    given: tuple[s.Node, ...] = ()
    parameters: tuple[s.Node, ...] = ()

    def called(self, name: s.Node) -> s.Node:
        """The name with these in its brackets."""
        parts = zip(",|;", (self.own, self.given, self.parameters), strict=True)
        signs = [s.Operator("," if place else sign) for sign, part in parts for place in range(len(part))][1:]
        items = (*self.own, *self.given, *self.parameters)
        body = s.Listing(items, tuple(signs), start=name.start, end=name.end) if signs else items[0]
        return product([name, s.Brackets("(", body, ")", start=name.start, end=name.end)])


@remembered
def stem_of(name: Name) -> str:
    """The letter that X, x, x′ and x̃ share. A bold capital is a matrix of data, and no random **x**."""
    if name.font in ("", "random") and name.capital:
        return name.letter.lower()
    return replace(name, accents=(), primes=0).latex(plain=name.font in ("", "random"))


def is_usual_distribution(name: Name) -> bool:
    """p̃ is a density that lacks its normaliser, and p′ a derivative."""
    plain = name.font in ("", "bb") and not name.primes and set(name.accents) <= {"hat", "bar"}
    return name.letter in DISTRIBUTION_LETTERS and plain


@remembered
def arguments_of(body: s.Node) -> Arguments | None:
    signs = [sign.name for sign in body.separators] if isinstance(body, s.Listing) else []
    items = items_of(body)
    end = signs.index(";") + 1 if ";" in signs else len(items)
    bar = signs.index("|") + 1 if "|" in signs else end
    if bar > end or signs.count("|") > 1 or set(signs) - {",", "|", ";"}:
        return None
    return Arguments(items[:bar], items[bar:end], items[end:])


def call_of(node: s.Node) -> tuple[s.Node, Arguments | None] | None:
    """A name, and what is in its brackets if it has any."""
    if (mention := mention_of(node)) and not mention.power:
        return node, None
    match node:
        case s.Product((name, s.Brackets("(" | "[", body)), (s.Operator("" | " "),)):
            mention, arguments = mention_of(name), arguments_of(body)
            return (name, arguments) if mention and not mention.power and arguments else None
    return None


def is_probability(node: s.Node) -> bool:
    """Whether it is P(y = 1 | x) or the like: a conditional, or the probability of a stated value."""
    name, arguments = call_of(node) or (node, None)
    mention = mention_of(name)
    if not mention or not arguments or not is_usual_distribution(mention.name):
        return False
    return bool(arguments.given) or any(isinstance(one, s.Chain) for one in arguments.own)


def complemented(node: s.Node) -> s.Node | None:
    """The A of Aᶜ, Ā or ¬A."""
    match node:
        case s.Not(inner) | s.Accent("bar", inner):
            return inner
        case s.Scripts(base, sub, sup) if sup in _COMPLEMENTS:
            return replace(node, sup=None) if sub else base
    return None


def with_index(mention: Mention, index: s.Node) -> Mention:
    """Another member of a sequence."""
    if mention.below:
        return replace(mention, below=(index,))
    return replace(mention, members=((mention.members[0][0], index),))


def moved(index: s.Node, sign: str) -> s.Node:
    """The index plus or minus 1."""
    return s.Sum((s.Operator(""), s.Operator(sign)), (index, _ONE), start=index.start, end=index.end)


def variables_of(items: Sequence[s.Node]) -> list[Variable] | None:
    """None if some item is no variable. A run that starts where its sequence does has a `Blank` for its index."""
    flat = [inner for item in items for inner in _grouped(item)]
    found: list[Variable] = []
    while flat:
        item = flat.pop(0)
        variable = _dotted(found, flat) if is_dots(item) else _variable(item)
        if variable is None:
            return None
        found.append(variable)
    return found


def _grouped(item: s.Node) -> Sequence[s.Node]:
    if isinstance(item, s.Brackets) and item.left == "(" and isinstance(item.body, s.Listing):
        return item.body.items if all(sign.name == "," for sign in item.body.separators) else (item,)
    return (item,)


def _variable(item: s.Node) -> Variable | None:
    if isinstance(item, s.Chain) and [sign.name for sign in item.relations] == ["="]:
        named = _variable(item.sides[0])
        return None if named is None or named.last else replace(named, value=item.sides[1])
    if isinstance(item, s.Scripts) and isinstance(item.sup, s.Brackets) and not item.sub and _span(item.sup.body):
        base = mention_of(item.base)
        mention = base and replace(base, members=(*base.members, ("^()", item.sup.body)))
    else:
        mention = mention_of(item)
    if mention is None or mention.power:
        return None
    if len(mention.indices) == 1 and (span := _span(mention.indices[0])):
        return Variable(with_index(mention, span[0]), item, span[1])
    return Variable(mention, item) if all(is_index(one) or mention_of(one) for one in mention.indices) else None


def _span(index: s.Node) -> tuple[s.Node, s.Node] | None:
    match index:
        case s.Listing((first, last), (s.Operator(":"),)) if is_index(first) and is_index(last):
            return first, last
        case s.Chain((s.Blank(), last), (s.Operator("<" | "<=" as sign),)) if is_index(last):
            return s.Blank(), last if sign == "<=" else moved(last, "-")
    return None


def _dotted(before: list[Variable], after: list[s.Node]) -> Variable | None:
    """x₁, x₂, …, xₙ as one run, whose members are taken from both lists."""
    final = _variable(after.pop(0)) if after else None
    if final is None or not before or not _is_next(before[-1], final, None):
        return None
    first = before.pop()
    step = -1 if _is_earlier(final.mention.indices[0], first.mention.indices[0]) else 1
    while before and _is_next(before[-1], first, step):
        first = before.pop()
    while after and (further := _variable(after[0])) and _is_next(final, further, step):
        final = further
        after.pop(0)
    low, high = (first, final)[::step]
    return Variable(low.mention, low.value, high.mention.indices[0])


def _is_next(first: Variable, second: Variable, step: int | None) -> bool:
    """Whether both are members of one sequence, and the second is this many places on."""
    if first.mention.key != second.mention.key or len(first.mention.indices) != 1:
        return False
    single = not any(one.last or one.is_set for one in (first, second))
    return single and (step is None or distance(first.mention.indices[0], second.mention.indices[0]) == step)


def _is_earlier(index: s.Node, other: s.Node) -> bool:
    steps = distance(other, index)
    return literal_of(index) is not None if steps is None else steps < 0


def _place(index: s.Node) -> tuple[Name | None, int] | None:
    return offset_of(index) if (literal := literal_of(index)) is None else (None, literal)


def distance(first: s.Node, second: s.Node) -> int | None:
    """How far the second index lies beyond the first, if their form shows it."""
    ours, theirs = _place(first), _place(second)
    return theirs[1] - ours[1] if ours and theirs and ours[0] == theirs[0] else None


def renumbering(patterns: Sequence[s.Node], actual: Sequence[s.Node]) -> dict[Name, tuple[s.Node, int]] | None:
    """What the index letters of a defined density stand for in a use of it: an index, less a number.

    None if the use is about other variables, as q(xₜ | x₀) is beside a definition of q(xₜ | xₜ₋₁)."""
    found: dict[Name, tuple[s.Node, int]] = {}
    for pattern, argument in zip(map(mention_of, patterns), map(mention_of, actual), strict=True):
        if pattern is None or argument is None:
            continue
        if stem_of(pattern.name) != stem_of(argument.name) or (pattern.indices and pattern.key[1] != argument.key[1]):
            return None
        for ours, theirs in zip(pattern.indices, argument.indices, strict=False):
            if letter := offset_of(ours):
                known, shift = found.setdefault(letter[0], (theirs, letter[1]))
                if (known, shift) != (theirs, letter[1]) and distance(known, theirs) != letter[1] - shift:
                    return None
            elif ours != theirs:
                return None
    return {name: value for name, value in found.items() if offset_of(value[0]) != (name, value[1])}


@record
class NamedLaw:
    law: Law
    parameters: tuple[s.Node, ...]
    point: s.Node | None = None
    """Where its density is taken."""


def law_of(node: s.Node) -> NamedLaw | None:
    """𝒩(μ, σ²), Beta(θ | a, b), U[0, 1] or U{1, …, T}."""
    *name, brackets = node.factors if isinstance(node, s.Product) else (node,)
    word = "".join(getattr(factor, "text", None) or getattr(factor, "name", "?") for factor in name)
    law = SPELLINGS.get(word.lstrip("\\").lower())
    if law is None or not isinstance(brackets, s.Brackets) or word in ("n", "u", "exp", r"\beta", r"\gamma"):
        return None
    body = brackets.body
    if law.name == "uniform" and isinstance(body, s.Brackets):
        brackets, body = body, body.body
    items = items_of(body)
    signs = "".join(sign.name for sign in body.separators) if isinstance(body, s.Listing) else ""
    if law.name == "uniform" and any(map(is_dots, items)):
        steady = literal_of(items[0]) is not None and (is_dots(items[1]) or distance(*items[:2]) == 1)
        return NamedLaw(SPELLINGS["integers"], (items[0], items[-1])) if steady and not is_dots(items[-1]) else None
    pointed = signs[:1] in (";", "|")
    if len(items) != law.arity + pointed or set(signs[pointed:]) - {","} or brackets.left not in "([":
        return None
    return NamedLaw(law, items[pointed:], items[0] if pointed else None)


def as_source(node: s.Node) -> s.Node:
    """What stands after ∼. To draw from [0, 1], [n] or {1, …, n} is to draw uniformly."""
    if not isinstance(node, s.Brackets) or node.left not in "[{":
        return node
    items = items_of(node.body)
    if len(items) == 1 or (len(items) == 2 and items[0] == _ONE):
        counted = s.Listing((_ONE, s.Mark("dots"), items[-1]), (s.Operator(","),) * 2)
        node = replace(node, body=counted) if node.left == "[" else node
    return product([s.Letter("U", "cal", start=node.start, end=node.end), node])


def with_points(chain: s.Chain) -> s.Chain:
    """In q(z | x) = 𝒩(μ, σ²) the law is taken at z."""
    call = call_of(chain.sides[0])
    name = call and mention_of(call[0])
    if not call or not name or not call[1] or not is_usual_distribution(name.name) or len(call[1].own) != 1:
        return chain
    point = call[1].own[0]

    def pointed(side: s.Node) -> s.Node:
        law = law_of(side)
        if law is None or law.point or not isinstance(side, s.Product) or law.law.name == "integers":
            return side
        brackets = side.factors[-1]
        signs = (s.Operator(";"), *[s.Operator(",")] * (len(law.parameters) - 1))
        inside = s.Listing((point, *law.parameters), signs, start=brackets.start, end=brackets.end)
        return replace(
            side, factors=(*side.factors[:-1], s.Brackets("(", inside, ")", start=inside.start, end=inside.end))
        )

    stated = mention_of(point) and all(sign.name in ("=", ":=", "equiv") for sign in chain.relations)
    return replace(chain, sides=tuple(map(pointed, chain.sides))) if stated else chain


def called_stems(factors: Sequence[s.Node]) -> Iterator[tuple[Mention, str]]:
    """The stems of the variables in each p(…) of a product, with the name that is called."""
    for factor, after in pairwise(factors):
        name = mention_of(factor)
        arguments = arguments_of(after.body) if isinstance(after, s.Brackets) and after.left == "(" else None
        if name and arguments and is_usual_distribution(name.name):
            variables = variables_of([one for one in (*arguments.own, *arguments.given) if one not in PLACEHOLDERS])
            yield from ((name, one.stem) for one in variables or () if not one.is_set)


def drawn_stems(sub: s.Node) -> Iterator[str]:
    """Those of the letters that a mean's subscript draws from a distribution which is no named law."""
    for item in items_of(sub):
        if isinstance(item, s.Chain) and item.relations[0].name == "sim" and not law_of(as_source(item.sides[1])):
            yield from (one.stem for one in variables_of([item.sides[0]]) or ())


def is_one_statement(chain: s.Chain) -> bool:
    """Whether a chain is X ⊥ Y | Z, X → Y → Z or X | Z ∼ p, and has no links."""
    signs = [sign.name for sign in chain.relations]
    markov = len(signs) > 1 and set(signs) == {"to"} and all(map(mention_of, chain.sides))
    return markov or signs in (["perp", "|"], ["|", "sim"])


def is_constant_word(node: s.Node) -> bool:
    factors = node.factors if isinstance(node, s.Product) else (node,)
    word = "".join(getattr(factor, "text", None) or getattr(factor, "name", "?") for factor in factors)
    return word.lower().rstrip(".") in _CONSTANT_WORDS


def without_terms(side: s.Node, dropped: Sequence[s.Node]) -> s.Node:
    """A sum less some of its terms; 0 if none is left."""
    pairs = zip(side.signs, side.terms, strict=True) if isinstance(side, s.Sum) else [(s.Operator(""), side)]
    kept = [(sign, term) for sign, term in pairs if term not in dropped]
    if not kept:
        return s.Number("0", start=side.start, end=side.end)
    signs, terms = zip(*kept, strict=True)
    return s.Sum(signs, terms, start=side.start, end=side.end) if kept[1:] or signs[0].name == "-" else terms[0]
