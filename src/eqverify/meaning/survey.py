"""What the form of a formula says about its names before it is read: which are arrays, and which it mentions."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..latex import syntax as s
from ..memory import remembered
from .names import (
    Key,
    Mention,
    Name,
    is_index,
    is_transpose,
    items_of,
    literal_of,
    mention_of,
    mentions,
    simple_name,
    unbracketed,
)

SIZE_LETTERS = ("n", "N", "m", "M", "d", "D", "K")
_T = Name("T")
_COEFFICIENTS = (s.Letter(r"\lambda"), s.Letter(r"\eta"), s.Letter(r"\gamma"))
"""Numbers, even in the middle of xᵀλx."""
_MATRIX_FUNCTIONS = ("det", "tr", "trace", "rank")


@dataclass
class Survey:
    names: dict[Name, None] = field(default_factory=dict)
    letters: dict[str, None] = field(default_factory=dict)
    """Of the names outside indices, in lower case: what a formula is about."""
    subscripts: dict[Name, None] = field(default_factory=dict)
    bold: list[Mention] = field(default_factory=list)
    arrays: list[tuple[Mention, bool]] = field(default_factory=list)
    """Plain letters under a transpose, a determinant or a trace; and whether only a plain `T` says so."""
    neighbours: list[tuple[Mention, bool]] = field(default_factory=list)
    """Plain letters that are arrays if that fits: A and x in yᵀAx, and what stands in a norm or beside ⊙."""
    indexed: dict[Key, None] = field(default_factory=dict)
    limits: list[Mention] = field(default_factory=list)
    """Upper limits that are surely sizes: n, or m_B, whose subscript is no index."""
    inverts: bool = False
    """Whether a capital is raised to the power −1."""
    references: list[s.Reference] = field(default_factory=list)
    number_t: bool = False
    """Whether T stands anywhere but as a whole superscript."""
    linear: bool = False
    """Whether there is any notation of linear algebra."""


@remembered
def survey(node: s.Node) -> Survey:
    found = Survey()
    _visit(node, found, True)
    return found


def transposing(power: s.Node | None) -> s.Node | None:
    """The transpose sign of `^T` or `^{-T}`."""
    if isinstance(power, s.Sum) and len(power.terms) == 1 and power.signs[0].name == "-":
        power = power.terms[0]
    return power if is_transpose(power) else None


def _power(node: s.Node) -> s.Node | None:
    mention = mention_of(node)
    return mention.power if mention else node.sup if isinstance(node, s.Scripts) else None


def _visit(node: s.Node, found: Survey, outside: bool) -> None:
    sign = transposing(_power(node))
    if sign:
        found.linear = True
        _promote(node, found.arrays, sign == s.Letter("T"), True)
    if mention := mention_of(node):
        found.names[mention.name] = None
        found.number_t |= mention.name == _T and mention.simple
        found.inverts |= mention.name.capital and mention.power is not None and literal_of(mention.power) == -1
        if not outside:
            found.subscripts[mention.name] = None
        if outside or mention.name.bold:
            found.letters[mention.name.letter.lower()] = None
        if mention.name.bold:
            found.bold.append(mention)
            found.linear = True
        if mention.indices:
            found.indexed[mention.key] = None
        for index in mention.indices:
            _visit(index, found, False)
        if mention.power and not sign:
            _visit(mention.power, found, outside)
        return
    match node:
        case s.Scripts(s.Mark("sum" | "prod"), _, limit) if limit:
            for size in (size for size in mentions(limit) if is_index(limit) and not size.power):
                labelled = size.below and all((name := simple_name(index)) and name.capital for index in size.below)
                if labelled or (size.simple and size.name.letter in SIZE_LETTERS):
                    found.limits.append(size)
        case s.Reference():
            found.references.append(node)
        case s.Matrix() | s.Mark("nabla"):
            found.linear = True
        case s.Brackets("‖" | "⟨", body):
            found.linear = True
            for item in items_of(body):
                _promote(item, found.neighbours, False, True)
        case s.Product(factors, operators):
            _neighbours(factors, operators, found)
    for child in s.children(node):
        if not (sign and child is _power(node)):
            _visit(child, found, outside and child is not getattr(node, "sub", None))


def _neighbours(factors: tuple[s.Node, ...], operators: tuple[s.Operator, ...], found: Survey) -> None:
    reaching: bool | None = None
    for factor, after, gap in zip(factors, (*factors[1:], None), (*operators, s.Operator("")), strict=True):
        if isinstance(factor, s.Word) and factor.text.lower() in _MATRIX_FUNCTIONS and after:
            found.linear = True
            _promote(after, found.arrays, False, False)
        if isinstance(factor, s.Word) and factor.text.lower() in ("vec", "diag") and after:
            _promote(after, found.neighbours, False, True)
        if gap.name in ("odot", "otimes") and after:
            for operand in (factor, after):
                _promote(operand, found.neighbours, False, True)
        if sign := transposing(_power(factor)):
            plain = not any(mention.name.bold for mention in _operands(factor))
            reaching = sign == s.Letter("T") if plain else None
        elif reaching is not None and not (after and factor in _COEFFICIENTS):
            _promote(factor, found.neighbours, reaching, True)
            if not all(mention.name.capital for mention in _operands(factor)) or not _operands(factor):
                reaching = None
        if gap.name not in ("", " ", "cdot"):
            reaching = None


def _operands(node: s.Node) -> list[Mention]:
    """The names that would be arrays if the node were one."""
    found: list[tuple[Mention, bool]] = []
    _promote(node, found, False, True)
    return [mention for mention, _ in found]


def _promote(node: s.Node, found: list[tuple[Mention, bool]], by_t: bool, vectors: bool) -> None:
    """Collect the letters of an expression that is an array. In λA and Ax, only x is a vector."""
    node = unbracketed(node)
    if mention := mention_of(node):
        squared = mention.power and not transposing(mention.power) and not mention.name.capital
        if (vectors or mention.name.capital or mention.name.bold) and not squared and not mention.name.word:
            found.append((mention, by_t))
        return
    match node:
        case s.Scripts(base, None):
            _promote(base, found, by_t, vectors)
        case s.Sum(_, terms):
            for term in terms:
                _promote(term, found, by_t, vectors)
        case s.Frac(numerator):
            _promote(numerator, found, by_t, False)
        case s.Product(factors, operators):
            closed = False
            for place, factor in enumerate(factors):
                if isinstance(factor, s.Word) or (place and operators[place - 1].name == "/"):
                    return
                after = factors[place + 1] if place + 1 < len(factors) else None
                mention, following = mention_of(factor), after and mention_of(after)
                small = mention and not mention.name.capital and not mention.name.bold
                if (
                    small
                    and isinstance(after, s.Brackets)
                    and (isinstance(after.body, s.Listing) or mention_of(after.body))
                ):
                    return  # a call: what its arguments are is another matter
                outer = bool(following and not following.name.capital and transposing(following.power))
                latin = bool(mention and not mention.name.letter.startswith("\\"))
                before = len(found)
                _promote(factor, found, by_t, not closed and ((vectors and not after) or (outer and latin)))
                closed |= any(not m.name.capital and not transposing(m.power) for m, _ in found[before:]) and not outer
