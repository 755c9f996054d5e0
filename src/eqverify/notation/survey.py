"""What the form of a formula says about its names before it is read: which are arrays, and which it mentions."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from ..latex import syntax as s
from ..memory import remembered
from .chance import called_stems, drawn_stems
from .letters import (
    COEFFICIENT_LETTERS,
    CONSTANT_CAPITALS,
    ENTRY_INDICES,
    IMPLICIT_FUNCTIONS,
    MAP_LETTERS,
    RANDOM_CAPITALS,
    SIZE_LETTERS,
    SMALL_NUMBERS,
    VECTOR_LETTERS,
)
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
from .rows import bound_letters

_T, _SMALL_T = Name("T"), Name("t")
_RANGING = tuple(map(s.Mark, ("sum", "prod", "int")))
_LETTER_TRANSPOSES = (s.Letter("t"), s.Letter("H"), s.Letter("H", "rm"), s.Mark("dagger"))
_COEFFICIENTS = tuple(map(s.Letter, COEFFICIENT_LETTERS))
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
    vectors: list[tuple[Mention, bool]] = field(default_factory=list)
    """The neighbours that nobody means as numbers, even if only that fits: the y of xᵀy, and the w of ‖Xw − y‖."""
    endings: list[tuple[Mention, Mention]] = field(default_factory=list)
    """The two small letters that end a transposed product. In (xy)ᵀ either one may be the number."""
    arguments: list[tuple[Name, Mention]] = field(default_factory=list)
    """Those of the arrays that are none if the name before their brackets is a function: the θ of R(θ)ᵀ."""
    squares: list[Mention] = field(default_factory=list)
    """Small letters that are all that a determinant or a trace is taken of."""
    crossed: list[Mention] = field(default_factory=list)
    """Small letters on both sides of a ×."""
    lettered: list[Mention] = field(default_factory=list)
    """Plain letters under a superscript t or H, where one of them is a capital."""
    barred: list[Mention] = field(default_factory=list)
    """Capitals between single bars."""
    mapped: list[tuple[Mention, Mention]] = field(default_factory=list)
    """Each usual matrix that stands just before a small letter, with that letter."""
    by_nabla: set[Name] = field(default_factory=set)
    """The subscripts of ∇."""
    acting: list[Mention] = field(default_factory=list)
    """Plain capitals before a bold letter."""
    alone: dict[Name, None] = field(default_factory=dict)
    """The plain names that stand with no index, outside any index."""
    entries: set[tuple[Name, int]] = field(default_factory=set)
    """The plain names whose subscripts are i, j or k, and how many they have."""
    indexed: dict[Key, None] = field(default_factory=dict)
    general: set[Key] = field(default_factory=set)
    """Those of them with an index that is no number."""
    summed: set[Name] = field(default_factory=set)
    limits: list[Mention] = field(default_factory=list)
    """Upper limits that are surely sizes: n, or m_B, whose subscript is no index."""
    varied: set[Name] = field(default_factory=set)
    """The plain capitals by which a derivative is taken."""
    inverts: bool = False
    """Whether a capital, or an expression with I, is raised to the power −1."""
    primed: dict[Name, None] = field(default_factory=dict)
    """Plain letters for functions that stand with no arguments in primed brackets, as in (uv)′."""
    variables: list[tuple[Mention | None, str]] = field(default_factory=list)
    """The stem of each letter that is drawn under a mean, or stands in a call of p or its kin, with that name."""
    may_count_bits: bool = False
    """Whether there is a logarithm to base 2, or a side that is a number other than 0."""
    references: list[s.Reference] = field(default_factory=list)
    number_t: bool = False
    """Whether T stands anywhere but as a whole superscript, or as a function."""
    number_small_t: bool = False
    """Whether t stands anywhere but as a whole superscript."""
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


def _transpose_sign(node: s.Node) -> s.Node | None:
    """The T above a sum or an integral is its limit."""
    limit = isinstance(node, s.Scripts) and node.base in _RANGING
    return None if limit else transposing(_power(node))


def _visit(node: s.Node, found: Survey, outside: bool) -> None:
    if isinstance(node, (s.Operator, s.Number)):
        return
    power = _power(node)
    sign = power and _transpose_sign(node)
    if sign:
        found.linear = True
        _promote(node, found.arrays, sign == s.Letter("T"), True)
        found.endings += _ending(node)
    elif isinstance(node, s.Scripts) and node.sup in _LETTER_TRANSPOSES and node.base not in _RANGING:
        operands = _operands(node.base)
        found.lettered += operands if any(one.name.capital for one in operands) else ()
    if isinstance(node, s.Scripts) and node.base in _RANGING[:2]:
        found.summed |= bound_letters(node)
    if isinstance(node, s.Scripts) and node.sub and getattr(node.base, "name", "") == "E":
        found.variables += [(None, stem) for stem in drawn_stems(node.sub)]
    found.may_count_bits |= _may_count_bits(node)
    if mention := mention_of(node):
        found.names[mention.name] = None
        found.number_t |= mention.name == _T and mention.simple
        found.number_small_t |= mention.name == _SMALL_T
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
            if any(literal_of(index) is None for index in mention.indices):
                found.general.add(mention.key)
            if not mention.members and all(getattr(index, "name", "") in ENTRY_INDICES for index in mention.below):
                found.entries.add((mention.name, len(mention.below)))
        elif outside and not mention.name.bold:
            found.alone[mention.name] = None
        for index in mention.below:
            _visit(index, found, False)
        for slot, index in mention.members:
            (_visit_superscript if slot == "^" else _visit)(index, found, False)
        if mention.power and not sign:
            _visit_superscript(mention.power, found, outside)
        return
    match node:
        case s.Scripts(s.Mark("sum" | "prod"), _, limit) if limit:
            for size in (size for size in mentions(limit) if is_index(limit) and not size.power):
                labelled = size.below and all((name := simple_name(index)) and name.capital for index in size.below)
                if labelled or (size.simple and size.name.letter in SIZE_LETTERS):
                    found.limits.append(size)
        case s.Scripts(s.Brackets(_, body), None, _, primes) if primes:
            inside = [one.name for one in mentions(body) if not one.power or literal_of(one.power) != -1]
            if not any(name.bold or name.capital or name.letter == "t" for name in inside):
                found.primed |= dict.fromkeys(
                    name for name in inside if name.bare and name.letter in IMPLICIT_FUNCTIONS
                )
        case s.Scripts(s.Brackets(_, body), None) if power and literal_of(power) == -1:
            found.inverts |= any(one.name == Name("I") for one in mentions(body))
        case s.Scripts(s.Mark("nabla"), by) | s.Frac(_, s.Product((s.Mark("partial"), by))) if by:
            found.by_nabla.update(one.name for one in mentions(by) if isinstance(node, s.Scripts))
            found.varied.update(
                one.name for one in mentions(by) if one.name.capital and one.simple and not one.name.bold
            )
        case s.Reference():
            found.references.append(node)
        case s.Matrix() | s.Mark("nabla"):
            found.linear = True
        case s.Brackets("|", body):
            found.barred += (
                one for one in _operands(body) if one.name.capital and one.name.letter not in RANDOM_CAPITALS
            )
        case s.Brackets("‖" | "⟨", body):
            found.linear = True
            for item in items_of(body):
                _promote(item, found.neighbours, False, True)
                found.vectors += [(one, False) for one in _mapped(item, found.varied)]
        case s.Product(factors, operators):
            _neighbours(factors, operators, found)
            found.acting += _acting(factors)
            found.mapped += [
                (one, other)
                for one, other in pairwise(map(mention_of, factors))
                if one and other and one.name.letter in MAP_LETTERS and not other.name.capital and other.simple
            ]
            found.variables += called_stems(factors)
            for first, second in pairwise(factors):
                if (callee := mention_of(first)) and transposing(_power(second)) and not mention_of(second):
                    found.arguments += [(callee.name, one) for one in _operands(second)]
    for child in s.children(node):
        if isinstance(node, s.Product) and _is_statistic(node, child):
            found.names[_T] = found.letters["t"] = None
        elif child is not power:
            _visit(child, found, outside and child is not getattr(node, "sub", None))
        elif not transposing(child):
            (_visit if isinstance(getattr(node, "base", None), s.Mark) else _visit_superscript)(child, found, outside)


def _may_count_bits(node: s.Node) -> bool:
    if isinstance(node, s.Chain):
        return any(not any(map(mention_of, s.walk(side))) and side != s.Number("0") for side in node.sides)
    return isinstance(node, s.Scripts) and getattr(node.base, "text", "") == "log" and node.sub == s.Number("2")


def _visit_superscript(node: s.Node, found: Survey, outside: bool) -> None:
    """A t by itself up there may be a transpose."""
    number = found.number_small_t
    _visit(node, found, outside)
    if node == s.Letter("t"):
        found.number_small_t = number


def _is_statistic(node: s.Product, factor: s.Node) -> bool:
    """Whether the factor is the T of T(y), which is no number."""
    if not isinstance(factor, s.Letter) or factor != s.Letter("T"):
        return False
    after = next((right for left, right in pairwise(node.factors) if left is factor), None)
    after = after.base if isinstance(after, s.Scripts) else after
    return isinstance(after, s.Brackets) and after.left == "(" and all(map(mention_of, items_of(after.body)))


def _neighbours(factors: tuple[s.Node, ...], operators: tuple[s.Operator, ...], found: Survey) -> None:
    reaching: bool | None = None
    between: list[Mention] = []
    for factor, after, gap in zip(factors, (*factors[1:], None), (*operators, s.Operator("")), strict=True):
        if isinstance(factor, s.Word) and factor.text.lower() in _MATRIX_FUNCTIONS and after:
            found.linear = True
            _promote(after, found.arrays, False, False)
            found.squares += _squares(after)
        if isinstance(factor, s.Word) and factor.text.lower() in ("vec", "diag") and after:
            _promote(after, found.neighbours, False, True)
        if gap.name in ("odot", "otimes") and after:
            for operand in (factor, after):
                _promote(operand, found.neighbours, False, True)
        if gap.name == "times" and after and all(sides := (_operands(factor), _operands(after))):
            found.crossed += (one for side in sides for one in side if not one.name.capital)
        if sign := _transpose_sign(factor):
            plain = not any(mention.name.bold for mention in _operands(factor))
            reaching, between = sign == s.Letter("T") if plain else None, []
        elif reaching is not None and not (after and factor in _COEFFICIENTS):
            _promote(factor, found.neighbours, reaching, True)
            maps = [one for one in between if one.name.capital and one.simple and one.name.letter not in "NT"]
            if not after and (last := mention_of(factor)) and _is_usual_vector(last, closing=bool(maps)):
                found.vectors += [(one, reaching) for one in (last, *maps) if not one.name.bold]
            between += filter(None, [mention_of(factor)])
            if not all(mention.name.capital for mention in _operands(factor)) or not _operands(factor):
                reaching = None
        if gap.name not in ("", " ", "cdot"):
            reaching = None


def _ending(node: s.Node) -> list[tuple[Mention, Mention]]:
    body = unbracketed(node.base) if isinstance(node, s.Scripts) else None
    pair = map(mention_of, body.factors[-2:]) if isinstance(body, s.Product) else ()
    small = [one for one in pair if one and not one.name.capital and not one.power]
    return list(pairwise(small))


def _is_usual_vector(mention: Mention, *, closing: bool = False) -> bool:
    """Any small letter but a coefficient is, where it closes a form such as aᵀXb."""
    name = mention.name
    closes = closing and not (name.capital or name.word) and name.letter not in COEFFICIENT_LETTERS - {"c"}
    return (closes or name.letter in VECTOR_LETTERS) and mention.simple and not mention.power and not mention.name.bold


def _mapped(node: s.Node, varied: set[Name]) -> list[Mention]:
    """Both letters of each term such as Xw."""
    terms = node.terms if isinstance(node, s.Sum) else (node,)
    pairs = [map(mention_of, one.factors) for one in terms if isinstance(one, s.Product) and len(one.factors) == 2]
    return [
        one
        for matrix, vector in pairs
        if matrix
        and vector
        and ((_is_usual_matrix(matrix) and matrix.name.letter in MAP_LETTERS) or matrix.name in varied)
        and _is_usual_vector(vector)
        for one in (matrix, vector)
    ]


def _is_usual_matrix(mention: Mention) -> bool:
    name = mention.name
    return name.capital and not (mention.indices or name.bold) and name.letter not in CONSTANT_CAPITALS


def _acting(factors: tuple[s.Node, ...]) -> list[Mention]:
    return [
        matrix
        for factor, column in pairwise(factors)
        if (matrix := mention_of(factor)) and _is_usual_matrix(matrix)
        if any(mention.name.bold for mention in _operands(column))
    ]


def _squares(node: s.Node) -> list[Mention]:
    """The letters of det(a + b) or tr(ab). Greek ones, c, k and sizes are coefficients."""
    letters = list(mentions(node))
    if any(one.name.capital or one.name.bold or one.name.word or not one.simple for one in letters):
        return []
    if not all(
        isinstance(part, s.Letter | s.Number | s.Sum | s.Product) or getattr(part, "left", "") == "("
        for part in s.walk(node)
    ):
        return []
    return [one for one in letters if len(one.name.letter) == 1 and one.name.letter not in SMALL_NUMBERS]


def _is_inner_product(node: s.Node) -> bool:
    ends = [mention_of(node.factors[0]), mention_of(node.factors[-1])] if isinstance(node, s.Product) else []
    small = [one for one in ends if one and not one.name.capital]
    return len(small) == 2 and is_transpose(small[0].power) and not small[1].power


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
            number = any(map(_is_inner_product, terms))  # and so is the b of wᵀx + b
            for term in (term for term in terms if not (number and mention_of(term))):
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
