"""Equations that are linear in a vector or a matrix, or become so once its inverse is cleared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ...core import terms as t
from ...core.shapes import dimensions, is_column, is_row, shape_of
from ...core.terms import ONE, Symbol, Term
from ...evaluate.structure import degree
from ..algebra import Product, add, broadcast, div, inverse, matmul, mul, neg, split, summands, transpose
from ..arrays import Unsupported, jacobian
from ..keys import key
from ..layout import Power
from ..rational import collect, factor
from ..sums import spread
from .moves import Equation, Move, common_factor, neatest, powers_of, reciprocal, upright


def advance(equation: Equation) -> bool:
    """Take one step towards the solution; False if there is none to take."""
    done = len(equation.moves)
    for tactic in (_transpose, _clear_inverses, _cancel_common, _gather):
        tactic(equation)
        if len(equation.moves) > done:
            return True
    return False


def _transpose(equation: Equation) -> None:
    """Where the unknown occurs only transposed."""
    links = [link for term in equation.terms() for link in split(term).chain if equation.holds(link)]
    turned = all(isinstance(link, t.Transpose) for link in links) and bool(links)
    if turned or (is_column(equation.unknown) and is_row(equation.gap)):
        side = Symbol(r"\mathbf{S}", shape_of(equation.gap), tag=1 << 20)
        statement = equation.equal(*(add(*map(transpose, summands(one))) for one in equation.sides))
        function = t.Lambda((side,), t.Transpose(t.Var(side)))
        equation.write(Move("transpose", equation.statement, statement, function=function))


def _clear_inverses(equation: Equation) -> None:
    terms, unknown = equation.terms(), equation.unknown
    ends = [[chain[end] for term in terms if (chain := split(term).chain)] for end in (0, -1)]
    before, after = ([unknown] * (t.Inverse(unknown) in links) for links in ends)
    if before and after and all(len(split(term).chain) < 3 for term in terms):
        after = []
    if before or after:
        cleared = [matmul(*before, term, *after) for term in terms]
        left = add(*(term for term in cleared if not isinstance(term, t.Neg)))
        right = add(*(neg(term) for term in cleared if isinstance(term, t.Neg)))
        where = "on both sides" if before and after else "on the left" if before else "on the right"
        sides = ([(link, Fraction(1)) for link in links] for links in (before, after))
        equation.scaled(f"multiply by {equation.name} {where}", equation.equal(left, right), *sides)


def _cancel_common(equation: Equation) -> None:
    """A square matrix that every term begins with, as K does in K(Kα + λα − y) = 0."""
    products = [split(term) for term in equation.terms()]
    if len(products) < 2 or not all(len(product.chain) > 1 for product in products):
        return
    first = products[0].chain[0]
    if not equation.holds(first) and _may_be_invertible(first) and all(one.chain[0] == first for one in products):
        statement = equation.equal(*(spread(matmul(inverse(first), side), equation.holds) for side in equation.sides))
        equation.scaled(f"multiply by {equation.quoted(inverse(first))}", statement, [(first, Fraction(-1))])


def _coefficients(equation: Equation, terms: Sequence[Term]) -> tuple[Term, Term] | None:
    """A and B, if the terms add up to A U B."""
    unknown = equation.unknown
    if any(degree(term, unknown.symbol) != 1 for term in terms):
        return None
    if is_column(unknown):
        try:
            return collect(jacobian(add(*terms), unknown.symbol)), ONE
        except Unsupported:
            return None
    rows, columns = (t.Filled("identity", (size, size)) for size in dimensions(unknown))
    cuts = []
    for product in map(split, terms):
        if unknown not in product.chain or equation.holds(product.scalar()):
            return None
        place = product.chain.index(unknown)
        cuts.append(
            (product.scalar(), matmul(*product.chain[:place], rows), matmul(columns, *product.chain[place + 1 :]))
        )
    if len({key(right) for _, _, right in cuts}) == 1:
        return add(*(mul(size, left) for size, left, _ in cuts)), cuts[0][2]
    if len({key(left) for _, left, _ in cuts}) == 1:
        return cuts[0][1], add(*(mul(size, right) for size, _, right in cuts))
    return None


def _is_multiple_of_identity(term: Term) -> bool:
    return isinstance(split(term).array(), t.Filled)


def _may_be_invertible(matrix: Term) -> bool:
    """Whether it is square, and no outer product."""
    links = split(matrix).chain
    return dimensions(matrix)[0] == dimensions(matrix)[1] and all(ONE not in dimensions(link) for link in links)


def _gather(equation: Equation) -> None:
    terms, unknown = equation.terms(), equation.unknown
    if shape_of(equation.gap) != shape_of(unknown) or not any(map(equation.holds, terms)):
        return
    scale = reciprocal(common_factor(terms, unknown.symbol))
    scale = upright(scale, [term for term in terms if equation.holds(term)])
    terms = tuple(mul(scale.term(), term) for term in terms)
    found = _coefficients(equation, [term for term in terms if equation.holds(term)])
    if found is None:
        return
    constant = factor(add(*(neg(term) for term in terms if not equation.holds(term))))
    if not summands(constant) and _as_eigenvectors(equation, found[0], scale):
        return
    left, right = (split(factor(add(*sorted(summands(side), key=_is_multiple_of_identity)))) for side in found)
    size = split(mul(left.scalar(), right.scalar()))
    arrays = [side.array() for side in (left, right)]
    first, last = ([] if array == ONE or isinstance(array, t.Filled) else [array] for array in arrays)
    if not size.coefficient or not all(map(_may_be_invertible, first + last)):
        return
    constant = broadcast(constant, shape_of(unknown))
    gathered = equation.equal(matmul(size.term(), *first, unknown, *last), constant)
    value = neatest(matmul(div(ONE, size.term()), *map(inverse, first), constant, *map(inverse, last)))
    before: list[Power] = [] if size == Product() else powers_of(reciprocal(size))
    before += [(array, Fraction(-1)) for array in first]
    inverses = " and ".join(equation.quoted(inverse(array)) for array in first + last)
    rule = f"multiply by {inverses}" if inverses else equation.dividing(size.term())
    after = [(array, Fraction(-1)) for array in last]
    equation.divide(gathered, scale, equation.equal(unknown, value), rule, before, after)


def _as_eigenvectors(equation: Equation, matrix: Term, scale: Product) -> bool:
    """Write (A − λB)w = 0 as Aw = λBw. To divide by that matrix would leave only the solution that nobody wants."""
    parts = [split(part) for part in summands(matrix)]
    scaled = [part for part in parts if part.powers and isinstance(part.powers[-1][0], t.Var)]
    scaled = [part for part in scaled if part.powers[-1][0].symbol.domain == "real" and part.powers[-1][1] == 1]  # type: ignore[attr-defined]
    if len(scaled) != 1 or len(parts) < 2 or not is_column(equation.unknown):
        return False
    [part] = scaled
    size = -1 / part.coefficient
    rest = factor(add(*(replace(one, coefficient=one.coefficient * size).term() for one in parts if one is not part)))
    right = matmul(replace(part, coefficient=Fraction(1)).term(), equation.unknown)
    statement = equation.equal(matmul(rest, equation.unknown), right)
    equation.scaled(
        "an eigenvector equation", statement, powers_of(replace(scale, coefficient=scale.coefficient * size))
    )
    equation.eigenvalue = part.powers[-1][0]
    return True
