"""Building terms the way one writes them by hand: ones and zeros dropped, like terms and equal factors merged.

Nothing is multiplied out, and the author's order is kept. A zero array is the scalar 0 until `broadcast` gives it a
shape again.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from ..core import terms as t
from ..core.shapes import dimensions, shape_of
from ..core.sizes import count, whole
from ..core.terms import ONE, ZERO, Over, Shape, Term, number
from ..core.tree import free_symbols, map_children
from ..record import record
from .keys import exponent_of, key, with_exponent
from .layout import Power, arrange, constant, raised

_LARGEST_POWER = 64
"""Beyond this a power is left as written: working it out could take any amount of time."""


@record
class Product:
    """A number, times powers of scalars, times a matrix product."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[Power, ...] = ()
    chain: tuple[Term, ...] = ()

    def term(self) -> Term:
        return arrange(self.coefficient, self.powers, self.chain)

    def scalar(self) -> Term:
        return arrange(self.coefficient, self.powers, ())

    def array(self) -> Term:
        return arrange(Fraction(1), (), self.chain)

    def without(self, place: int) -> Term:
        """The product, less one of its powers."""
        return arrange(self.coefficient, self.powers[:place] + self.powers[place + 1 :], self.chain)

    def likeness(self) -> tuple[object, ...]:
        """Equal for like terms."""
        return repr(sorted((key(base), exponent) for base, exponent in self.powers)), *map(key, self.chain)


def value_of(term: Term) -> Fraction | None:
    product = split(term)
    return None if product.powers or product.chain else product.coefficient


def summands(term: Term) -> tuple[Term, ...]:
    return term.terms if isinstance(term, t.Add) else () if term == ZERO else (term,)


@lru_cache(maxsize=1 << 11)
def split(term: Term) -> Product:
    """The term as a product. Sums stay whole, as factors."""
    if (exponent := exponent_of(term)) and not shape_of(term):
        inner = split(exponent)
        if not inner.coefficient:
            return Product()
        unit = replace(inner, coefficient=Fraction(1)).term()
        return Product(powers=((with_exponent(term, unit), inner.coefficient),))
    match term:
        case t.Num(value):
            return Product(value)
        case t.Filled("zeros"):
            return Product(Fraction(0))
        case t.Filled() if not shape_of(term):
            return Product()
        case t.Neg(operand):
            return replace(split(operand), coefficient=-split(operand).coefficient)
        case t.Mul(factors):
            return _entrywise([(factor, Fraction(1)) for factor in factors])
        case t.Div(top, bottom) if value_of(bottom) != 0:
            return _entrywise([(top, Fraction(1)), (bottom, Fraction(-1))])
        case t.Pow(base, exponent) if (degree := value_of(exponent)) is not None and abs(degree) <= _LARGEST_POWER:
            if degree > 0 or value_of(base) != 0:
                return _entrywise([(base, degree)])
        case t.Apply("sqrt", (base,)):
            return _entrywise([(base, Fraction(1, 2))])
        case t.MatMul(factors):
            return _chained(factors)
    return Product(chain=(term,)) if shape_of(term) else Product(powers=((term, Fraction(1)),))


def _entrywise(factors: Iterable[Power]) -> Product:
    coefficient = Fraction(1)
    scalars: list[Power] = []
    arrays: list[Power] = []
    for factor, degree in factors:
        if degree.denominator != 1 and (below := _reciprocal_of(factor)):  # √(1/u) is 1/√u
            factor, degree = below, -degree
        product = split(factor)
        # (ab)^r = a^r b^r needs a whole r, as the factors may be negative.
        small = product.coefficient.numerator.bit_length() + product.coefficient.denominator.bit_length() < 4096
        if degree != 1 and (degree.denominator != 1 or not small):
            (arrays if shape_of(factor) else scalars).append((factor, degree))
            continue
        coefficient *= product.coefficient ** int(degree)
        scalars += [(base, exponent * degree) for base, exponent in product.powers]
        if product.chain:
            arrays += [(base, exponent * degree) for base, exponent in hadamard_factors(product.array())]
    sign, powers = _merged(scalars)
    if len(arrays) == 1 and arrays[0][1] == 1:
        return Product(coefficient * sign, powers, _links(arrays[0][0]))
    flip, merged = _merged([item for item in arrays if not _is_filled(item[0], "ones")])
    chain = _links(_hadamard(merged) if merged else t.Filled("ones", shape_of(arrays[0][0]))) if arrays else ()
    return Product(coefficient * sign * flip, powers, chain)


def _reciprocal_of(term: Term) -> Term | None:
    match term:
        case t.Div(t.ONE, below):
            return below
        case t.Num(value) if value.numerator == 1 and value.denominator > 1:
            return number(value.denominator)
    return None


def _links(array: Term) -> tuple[Term, ...]:
    return array.factors if isinstance(array, t.MatMul) else (array,)


def _is_filled(term: Term, kind: str) -> bool:
    return isinstance(term, t.Filled) and term.kind == kind


def hadamard_factors(array: Term) -> list[Power]:
    """The entrywise factors of one link of a tidy product."""
    match array:
        case t.Num():
            return []
        case t.Mul(factors):
            return [power for factor in factors for power in hadamard_factors(factor)]
        case t.Div(top, bottom):
            return hadamard_factors(top) + [(base, -exponent) for base, exponent in hadamard_factors(bottom)]
        case t.Pow(base, exponent) if degree := value_of(exponent):
            return [(base, degree)]
        case t.Apply("sqrt", (base,)):
            return [(base, Fraction(1, 2))]
    return [(array, Fraction(1))]


def _hadamard(powers: Iterable[Power]) -> Term:
    def side(sign: int) -> Term:
        factors = [raised(base, exponent * sign) for base, exponent in powers if exponent * sign > 0]
        return t.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE

    return side(1) if side(-1) == ONE else t.Div(side(1), side(-1))


def _merged(powers: Iterable[Power]) -> tuple[Fraction, tuple[Power, ...]]:
    """Add the exponents of equal bases. a − b and b − a are equal, but for the number that is returned."""
    factor = Fraction(1)
    found: dict[str, Power] = {}
    for base, exponent in powers:
        name = key(base)
        if name not in found and isinstance(base, t.Add) and exponent.denominator == 1 and found:
            opposite = key(negated(base))
            if opposite in found:
                name, factor = opposite, factor * Fraction(-1) ** int(exponent)
        first, before = found.get(name, (base, Fraction(0)))
        found[name] = first, before + exponent
    kept: list[Power] = []
    for base, exponent in found.values():
        if exponent.denominator == 1 and not isinstance(base, t.MatMul) and (value := value_of(base)):
            factor *= value ** int(exponent)
        elif exponent and base != ONE:
            kept.append((base, exponent))
    return factor, _joined_exponents(kept)


def _joined_exponents(powers: list[Power]) -> tuple[Power, ...]:
    """aᵘ aᵛ is aᵘ⁺ᵛ."""
    for base, _ in powers:
        if isinstance(base, t.Pow) and not exponent_of(base) and value_of(base.exponent) is None:
            name = key(base.base)
            alike = [(b, e) for b, e in powers if key(b.base if isinstance(b, t.Pow) else b) == name]
            if len(alike) > 1 and all(e.denominator == 1 for _, e in alike):
                exponent = add(*(mul(number(e), b.exponent if isinstance(b, t.Pow) else ONE) for b, e in alike))
                degree = value_of(exponent)
                joined = (t.Pow(base.base, exponent), Fraction(1)) if degree is None else (base.base, degree)
                rest = [joined if item == alike[0] else item for item in powers if item not in alike[1:]]
                return _joined_exponents([item for item in rest if item[1]])
    return tuple(powers)


def _chained(factors: Iterable[Term]) -> Product:
    products = [split(factor) for factor in factors]
    pieces = list(products)
    chain: list[Term] = []
    for link in (link for product in products for link in product.chain):
        if chain and _undoes(chain[-1], link):
            size = dimensions(link)[1]
            chain.pop()
            link = t.Filled("identity", (size, size))
        if chain and _is_filled(chain[-1], "identity"):
            chain.pop()
        if not (chain and _is_filled(link, "identity")):
            chain.append(link)
        _cancel_inverse_of_product(chain)
        if dimensions(link)[1] == ONE:
            # A row, then matrices, then a column: a number, which commutes with the rest.
            rows = [place for place, earlier in enumerate(chain) if dimensions(earlier)[0] == ONE]
            if rows:
                pieces.append(_inner_product(tuple(chain[rows[-1] :])))
                del chain[rows[-1] :]
    coefficient, powers = _merged(power for piece in pieces for power in piece.powers)
    for piece in pieces:
        coefficient *= piece.coefficient
    return Product(coefficient, powers, _without_diagonals(chain))


def _cancel_inverse_of_product(chain: list[Term]) -> None:
    """(XᵀX)⁻¹XᵀX is I, if the chain ends so, or the other way round."""
    for length in range(3, min(len(chain), 5) + 1):
        first, *middle, last = chain[-length:]
        for one, others in ((first, [*middle, last]), (last, [first, *middle])):
            if isinstance(one, t.Inverse) and list(map(key, _links(one.operand))) == list(map(key, others)):
                chain[-length:] = [] if len(chain) > length else [t.Filled("identity", shape_of(one))]
                return


def _inner_product(links: tuple[Term, ...]) -> Product:
    match links:
        case (t.Transpose(t.Filled("ones")) | t.Filled("ones"), t.Filled("ones", (size, _))):
            return split(size)
        case (t.Transpose(left), right) if any(exponent < 0 for _, exponent in hadamard_factors(right)):
            # pᵀ(y/p) is 1ᵀy.
            product = split(t.Mul((left, right)))
            if len(hadamard_factors(product.array())) < len(hadamard_factors(right)):
                return _chained([t.Filled("ones", dimensions(links[0])), product.term()])
    return Product(powers=((t.MatMul(links), Fraction(1)),))


def _without_diagonals(chain: list[Term]) -> tuple[Term, ...]:
    """diag(a) v is a ⊙ v."""
    if chain and dimensions(chain[-1])[1] == ONE:
        for place in reversed(range(len(chain) - 1)):
            link = chain[place]
            if isinstance(link, t.Apply) and link.function == "diag":
                merged = split(t.Mul((link.arguments[0], Product(chain=tuple(chain[place + 1 :])).array())))
                if merged.coefficient == 1 and not merged.powers:
                    chain[place:] = merged.chain
    return tuple(chain)


def _undoes(left: Term, right: Term) -> bool:
    return any(
        isinstance(one.operand if isinstance(one, t.Transpose) else one, t.Inverse) and key(inverse(one)) == key(other)
        for one, other in ((left, right), (right, left))
    )


def mul(*factors: Term) -> Term:
    """The entrywise product."""
    return split(t.Mul(factors)).term()


def matmul(*factors: Term) -> Term:
    """The matrix product; scalars may stand anywhere."""
    return _chained(factors).term()


def div(top: Term, bottom: Term) -> Term:
    return split(t.Div(top, bottom)).term()


def power(base: Term, exponent: Term | Fraction | int) -> Term:
    return split(t.Pow(base, exponent if isinstance(exponent, Term) else number(exponent))).term()


def neg(term: Term) -> Term:
    return split(t.Neg(term)).term()


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


@lru_cache(maxsize=1 << 9)
def negated(term: Term) -> Term:
    """The negative, with the sign taken into each term of a sum."""
    return add(*map(neg, summands(term)))


def add(*terms: Term) -> Term:
    found: dict[tuple[object, ...], Product] = {}
    pending = list(reversed(terms))
    while pending:
        product = split(pending.pop())
        alone = replace(product, coefficient=Fraction(1)).term()
        if isinstance(alone, t.Add) and abs(product.coefficient) == 1:
            pending += [part if product.coefficient > 0 else t.Neg(part) for part in reversed(alone.terms)]
        elif product.coefficient:
            before = found.get(name := product.likeness())
            found[name] = replace(before, coefficient=before.coefficient + product.coefficient) if before else product
    kept = [product.term() for product in found.values() if product.coefficient]
    if len(kept) < 2:
        widest = next(filter(None, map(shape_of, terms)), ())
        return broadcast(kept[0], widest) if kept else ZERO
    return broadcast(t.Add(tuple(kept)), next(filter(None, map(shape_of, terms)), ()))


def broadcast(term: Term, shape: Shape) -> Term:
    """A scalar as the constant array of this shape."""
    if not shape or shape_of(term):
        return term
    return t.Filled("zeros", shape) if term == ZERO else mul(term, t.Filled("ones", shape))


@lru_cache(maxsize=1 << 9)
def transpose(term: Term) -> Term:
    product = split(term)
    return replace(product, chain=tuple(_transposed(link) for link in reversed(product.chain))).term()


def _transposed(link: Term) -> Term:
    match link:
        case t.Transpose(operand):
            return operand
        case t.Filled(kind, (rows, columns)):
            return t.Filled(kind, (columns, rows))
        case t.Apply("diag"):
            return link
        case t.Inverse(operand) if key(transpose(operand)) == key(operand):
            return link
        case t.Add(terms) if key(t.Add(tuple(map(transpose, terms)))) == key(link):
            return link
    return t.Transpose(link)


def inverse(term: Term) -> Term:
    match term:
        case t.Inverse(operand):
            return operand
        case t.Transpose(operand):
            return transpose(inverse(operand))
        case t.Filled("identity"):
            return term
    return t.Inverse(term) if shape_of(term) else div(ONE, term)


def trace(term: Term) -> Term:
    product = split(term)
    chain = product.chain
    for turn in range(1, len(chain)):
        # A vector in the cycle turns the trace into an inner product, and an inverse may meet its matrix.
        if dimensions(chain[turn])[0] == ONE:
            return matmul(product.scalar(), *chain[turn:], *chain[:turn])
    if len(chain) > 1 and _undoes(chain[-1], chain[0]):
        return trace(matmul(product.scalar(), *chain[1:], chain[0]))
    match chain:
        case ():
            return term
        case (t.Filled("identity", (size, _)),):
            return mul(product.scalar(), size)
        case (t.Transpose(operand),):
            return mul(product.scalar(), trace(operand))
    return mul(product.scalar(), t.Apply("trace", (product.array(),)))


def total(over: Over, body: Term) -> Term:
    """A sum, with the factors that do not depend on its index taken outside."""
    product = split(body)
    inside = [power for power in product.powers if over.symbol in free_symbols(power[0])]
    outside = replace(product, powers=tuple(power for power in product.powers if power not in inside), chain=())
    moving = [place for place, link in enumerate(product.chain) if over.symbol in free_symbols(link)]
    start, end = (moving[0], moving[-1] + 1) if moving else (0, 0)
    rest = Product(Fraction(1), tuple(inside), product.chain[start:end]).term()
    summed = (rest == ONE and _length(over)) or t.Big("sum", over, rest)
    return matmul(outside.term(), *product.chain[:start], summed, *product.chain[end:])


def _length(over: Over) -> Term | None:
    """The number of terms, where it certainly is not negative."""
    if over.low is None or over.high is None or over.where is not None:
        return None
    length = count(over.low, over.high)
    parts = [split(part) for part in summands(length)]
    sizes = all(
        isinstance(base, t.Var) and base.symbol.domain == "size" and part.coefficient > 0
        for part in parts
        for base, _ in part.powers
    )
    return length if sizes and sum(part.coefficient for part in parts) >= 0 else None


def delta(left: Term, right: Term) -> Term:
    gap = whole(t.Add((left, t.Neg(right))))
    return t.Delta(left, right) if gap is None else ZERO if gap else ONE


def rebuilt(term: Term) -> Term:
    """Tidy the top of a term whose parts are tidy."""
    match term:
        case t.Add(terms):
            result = add(*terms)
        case t.Transpose(operand):
            result = transpose(operand)
        case t.Inverse(operand):
            result = inverse(operand)
        case t.Apply("trace", (operand,)):
            result = trace(operand)
        case t.Apply("log", (t.Num(value),)) if value == 1:
            result = ZERO
        case t.Apply("log", (t.Const("e"),)):
            result = ONE
        case t.Apply("diag", (operand,)) if split(operand).chain:
            vector = split(operand).array()
            square = t.Filled("identity", shape_of(term)) if _is_filled(vector, "ones") else t.Apply("diag", (vector,))
            result = mul(split(operand).scalar(), square)
        case t.Big("sum", over, body):
            result = total(over, body)
        case t.Expect(body) if not free_symbols(body):
            result = body
        case t.Delta(left, right):
            result = delta(left, right)
        case t.Num(value, None):
            result = constant(value)
        case t.Neg() | t.Mul() | t.Div() | t.Pow() | t.MatMul():
            result = split(term).term()
        case _:
            return term
    return broadcast(result, shape_of(term))


def is_closed(term: Term) -> bool:
    """Whether rewriting stops here: the inside is hidden, or is not a quantity."""
    return isinstance(term, t.Named | t.Recur | t.Var | t.Num | t.Derivative | t.Filled)


@lru_cache(maxsize=1 << 11)
def tidy(term: Term) -> Term:
    if is_closed(term):
        return term
    if isinstance(term, t.Big):
        return rebuilt(replace(term, body=tidy(term.body)))
    return rebuilt(map_children(term, tidy))
