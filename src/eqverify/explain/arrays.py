"""Between arrays and their entries, and from a differential to the gradient or Jacobian that it contains."""

from __future__ import annotations

from collections.abc import Iterable

from ..core import terms as t
from ..core.functions import FUNCTIONS
from ..core.printing.symbols import unused_letter, visible
from ..core.shapes import dimensions, is_column, is_row, shape, shape_of
from ..core.sizes import tidy_size, whole
from ..core.terms import ONE, ZERO, Over, Symbol, Term, number
from ..core.tree import free_symbols, map_children, substitute, walk
from .algebra import (
    Product,
    add,
    broadcast,
    delta,
    hadamard_factors,
    matmul,
    mul,
    power,
    rebuilt,
    split,
    tidy,
    total,
    trace,
    transpose,
)


class Unsupported(Exception):
    """No rule applies, so this part of the expression stays as it is."""


def new_index(*beside: Term) -> Symbol:
    """An index whose letter is used nowhere in these terms."""
    taken = {symbol.name for term in beside for symbol in visible(term)}
    taken |= {part.over.symbol.name for part in walk(*beside) if isinstance(part, t.Big | t.Stack)}
    return Symbol(unused_letter(Symbol("", domain="integer"), taken), domain="integer")


def apart(term: t.Big, *others: Term) -> t.Big:
    """The sum with its index renamed, if that index is free in one of `others`."""
    over = term.over
    if not any(over.symbol in free_symbols(other) for other in others):
        return term
    index = new_index(term, *others)
    renamed = {over.symbol: t.Var(index)}
    where = over.where and substitute(over.where, renamed)
    return t.Big(term.operator, Over(index, over.low, over.high, where), substitute(term.body, renamed))


def _shifted(index: Term, by: int) -> Term:
    return tidy_size(t.Add((index, number(by)))) if by else index


def unit(index: Term, origin: int, size: Term) -> Term:
    """The standard basis vector eᵢ."""
    place = Symbol(r"\nu", domain="integer", tag=1 << 20)  # the same in every basis vector, and no free index
    over = Over(place, number(origin), _shifted(size, origin - 1))
    name = Symbol(r"\mathbf{e}", shape(size), family=(over,), slots=("_",))
    return t.Named(t.Var(name, (index,)), t.Stack(over, t.Delta(t.Var(place), index)))


def unit_parts(term: Term) -> tuple[Term, Over] | None:
    """The index of a basis vector, and the range that it is from."""
    match term:
        case t.Named(t.Var(Symbol(r"\mathbf{e}")), t.Stack(over, t.Delta(_, index))):
            return index, over
    return None


def selector(term: t.Entry) -> Term:
    """The array that is 1 at this entry and 0 elsewhere."""
    rows, columns = dimensions(term.array)
    if len(term.indices) == 2:
        across = transpose(unit(term.indices[1], term.origins[1], columns)) if columns != ONE else ONE
        return matmul(unit(term.indices[0], term.origins[0], rows) if rows != ONE else ONE, across)
    vector = unit(term.indices[0], term.origins[0], columns if is_row(term.array) else rows)
    return transpose(vector) if is_row(term.array) else vector


def is_entrywise(term: Term) -> bool:
    if isinstance(term, t.Apply):
        return FUNCTIONS[term.function].result == "entrywise"
    return isinstance(term, t.Add | t.Neg | t.Mul | t.Div | t.Pow)


def entry(array: Term, indices: tuple[Term, ...], origins: tuple[int, ...]) -> Term:
    """One entry, in terms of the entries of the symbols in `array`."""
    if not shape_of(array):
        return array
    if is_entrywise(array):
        return rebuilt(map_children(array, lambda part: entry(part, indices, origins)))
    if found := unit_parts(array):
        return delta(_shifted(indices[0], (whole(found[1].low or ONE) or 0) - origins[0]), found[0])
    match array:
        case t.Filled("identity"):
            return delta(indices[0], _shifted(indices[1], origins[0] - origins[1]))
        case t.Filled(kind):
            return ONE if kind == "ones" else ZERO
        case t.Transpose(operand):
            return entry(operand, indices[::-1], origins[::-1])
        case t.Apply("diag", (vector,)) if origins[0] == origins[1]:
            return mul(delta(*indices), entry(vector, indices[:1], origins[:1]))
        case t.Named(t.Indicator(t.Rel(operator, left, right))):
            return t.Indicator(t.Rel(operator, entry(left, indices, origins), entry(right, indices, origins)))
        case t.Big("sum"):
            renamed = apart(array, *indices)
            return total(renamed.over, entry(renamed.body, indices, origins))
        case t.Matrix(rows) if not any(shape_of(cell) for row in rows for cell in row):
            places = [whole(_shifted(index, -origin)) for index, origin in zip(indices, origins, strict=True)]
            down, across = places if len(places) == 2 else (0, places[0]) if is_row(array) else (places[0], 0)
            if down is not None and across is not None and 0 <= down < len(rows) and 0 <= across < len(rows[0]):
                return rows[down][across]
        case t.Named(_, t.Stack(_, t.Var()) as members):
            return entry(members, indices, origins)
        case t.Stack(over, body) if not shape_of(body) and over.low is not None:
            place = tidy_size(t.Add((indices[0], over.low, number(-origins[0]))))
            return tidy(substitute(body, {over.symbol: place}))
        case t.MatMul((first, *rest)):
            picks = list(zip(indices, origins, strict=True))
            row = picks[:1] if dimensions(array)[0] != ONE else []
            column = picks[-1:] if dimensions(array)[1] != ONE else []
            return _contracted(first, Product(chain=tuple(rest)).array(), row, column)
    return t.Entry(array, indices, origins)


def in_indices(product: t.MatMul) -> Term:
    """An inner product as a sum over entries."""
    return _contracted(product.factors[0], Product(chain=product.factors[1:]).array(), [], [])


def _contracted(left: Term, right: Term, row: list[tuple[Term, int]], column: list[tuple[Term, int]]) -> Term:
    def pick(array: Term, picks: list[tuple[Term, int]]) -> Term:
        return entry(array, tuple(index for index, _ in picks), tuple(origin for _, origin in picks))

    inner = dimensions(left)[1]
    if inner == ONE:
        return mul(pick(left, row), pick(right, column))
    index = new_index(left, right, *(index for index, _ in row + column))
    middle = [(t.Var(index), 1)]
    return total(Over(index, ONE, inner), mul(pick(left, [*row, *middle]), pick(right, [*middle, *column])))


def inner(left: Term, right: Term) -> Term:
    """The sum of the entrywise products of two arrays of one shape."""
    if is_row(left):
        return matmul(left, transpose(right))
    return trace(matmul(transpose(left), right))


def _holder(parts: Iterable[Term], step: Symbol) -> int | None:
    return next((place for place, part in enumerate(parts) if step in free_symbols(part)), None)


def gradient(linear: Term, step: Symbol, weight: Term = ONE) -> Term:
    """The G for which ⟨weight, linear⟩ = ⟨G, step⟩, where `linear` is linear in `step`."""
    if step not in free_symbols(linear):
        return ZERO
    if shape_of(weight) and not shape_of(linear):
        weight = inner(t.Filled("ones", shape_of(weight)), weight)
    product = split(linear)
    place = _holder((base for base, _ in product.powers), step)
    if place is not None:
        base = product.powers[place][0]
        rest = product.without(place)
        weight = inner(rest, weight) if shape_of(rest) else mul(weight, rest)
        return (
            _through_chain(base.factors, step, weight) if isinstance(base, t.MatMul) else _through(base, step, weight)
        )
    return _through_chain(product.chain, step, mul(product.scalar(), weight))


def _through_chain(chain: tuple[Term, ...], step: Symbol, weight: Term) -> Term:
    place = _holder(chain, step)
    assert place is not None
    before, after = matmul(*chain[:place]), matmul(*chain[place + 1 :])
    return _through(chain[place], step, matmul(transpose(before), weight, transpose(after)))


def _cofactor(term: Term, step: Symbol) -> tuple[Term, Term]:
    """An entrywise product as the factor that holds `step`, and the others."""
    factors = hadamard_factors(term)
    place = _holder((base for base, _ in factors), step)
    assert place is not None
    return factors[place][0], mul(*(power(*factor) for factor in factors[:place] + factors[place + 1 :]))


def _through(term: Term, step: Symbol, weight: Term) -> Term:
    match term:
        case t.Var():
            return weight
        case t.Add(terms):
            return add(*(gradient(part, step, weight) for part in terms))
        case t.Transpose(operand):
            return gradient(operand, step, transpose(weight))
        case t.Mul() | t.Div():
            moving, others = _cofactor(term, step)
            return gradient(moving, step, mul(weight, others))
        case t.Apply("trace", (operand,)):
            return gradient(operand, step, mul(weight, t.Filled("identity", shape_of(operand))))
        case t.Apply("diag", (operand,)) if is_column(operand):
            return gradient(operand, step, _diagonal(weight))
        case t.Apply("diagonal", (operand,)):
            return gradient(operand, step, rebuilt(t.Apply("diag", (weight,))))
        case t.Entry(array):
            return gradient(array, step, mul(weight, selector(term)))
        case t.Big("sum"):
            renamed = apart(term, weight)
            return total(renamed.over, gradient(renamed.body, step, weight))
        case t.Expect(body) if not any(symbol.random for symbol in free_symbols(weight)):
            return t.Expect(gradient(body, step, weight))
    raise Unsupported


def _diagonal(matrix: Term) -> Term:
    product = split(matrix)
    for cut in range(1, len(product.chain)):
        if dimensions(product.chain[cut])[0] == ONE:  # the diagonal of a bᵀ is a ⊙ b
            return mul(product.scalar(), matmul(*product.chain[:cut]), transpose(matmul(*product.chain[cut:])))
    return mul(product.scalar(), t.Apply("diagonal", (product.array(),)))


def jacobian(linear: Term, step: Symbol) -> Term:
    """The J for which the column `linear` is J times the column `step`."""
    if step not in free_symbols(linear):
        return ZERO
    product = split(linear)
    if step in free_symbols(product.scalar()):
        return matmul(product.array(), transpose(gradient(product.scalar(), step)))
    *before, last = product.chain
    if _holder(before, step) is not None:
        raise Unsupported
    match last:
        case t.Var():
            result: Term = t.Filled("identity", (dimensions(last)[0], dimensions(last)[0]))
        case t.Add(terms):
            result = add(*(jacobian(broadcast(part, shape_of(last)), step) for part in terms))
        case t.Mul() | t.Div():
            moving, others = _cofactor(last, step)
            result = matmul(rebuilt(t.Apply("diag", (others,))), jacobian(moving, step))
        case t.Big("sum", over, body):
            result = total(over, jacobian(body, step))
        case _:
            raise Unsupported
    return matmul(product.scalar(), *before, result)
