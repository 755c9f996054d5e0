"""Matrix differentials, on terms and before any hypothesis is used.

`differential` is forward mode: the change in a term, linear in a direction. `pull_back` transposes such a linear term,
which gives a gradient. Where a rule needs more than that the term be defined (det X needs X invertible, √u needs
u ≠ 0), the result is wrapped in a one-branch `Cases`, whose condition must be proved before the branch is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ...core import terms as t
from ...core.functions import FUNCTIONS, apply
from ...core.shapes import dimensions, is_column, is_row, shape_of
from ...core.sizes import same_size, whole
from ...core.terms import ONE, TWO, ZERO, Symbol, Term
from ...core.tree import free_symbols, fresh, rewrite, substitute, walk
from ..algebra import GiveUp

NewSymbol = Callable[[t.Shape], Symbol]

UNIT_INDEX = Symbol("#unit", domain="integer")
"""Marks the unit vectors that come from entries, whose position is therefore in range."""

_SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda x: apply("exp", x),
    "log": lambda x: t.Div(ONE, x),
    "sin": lambda x: apply("cos", x),
    "cos": lambda x: t.Neg(apply("sin", x)),
    "arctan": lambda x: t.Div(ONE, t.Add((ONE, t.Mul((x, x))))),
    "sqrt": lambda x: _provided(apply("sqrt", x), t.Div(ONE, t.Mul((TWO, apply("sqrt", x))))),
    "abs": lambda x: _provided(x, t.Div(apply("abs", x), x)),
}


def _provided(nonzero: Term, value: Term) -> Term:
    if shape_of(nonzero):
        raise GiveUp
    return t.Cases(((value, t.And((t.Rel("!=", nonzero, ZERO),))),))


def proviso(term: Term) -> Term | None:
    """If the term is such a wrapper: what must not be zero."""
    match term:
        case t.Cases(((_, t.And((t.Rel("!=", nonzero, t.ZERO),))),), None) if not shape_of(nonzero):
            return nonzero
    return None


def matmul(*factors: Term) -> Term:
    """The matrix product, where any factor may be one by one."""
    result = factors[0]
    for factor in factors[1:]:
        result = t.MatMul((result, factor)) if shape_of(result) and shape_of(factor) else t.Mul((result, factor))
    return result


def _entrywise(weight: Term, change: Term) -> Term:
    if is_column(weight) and is_column(change):
        return t.MatMul((apply("diag", weight), change))
    return t.Mul((weight, change))


def _add(parts: Iterable[Term | None]) -> Term | None:
    present = tuple(part for part in parts if part is not None)
    return t.Add(present) if len(present) > 1 else present[0] if present else None


def _zeros(shape: t.Shape) -> Term:
    return t.Filled("zeros", shape) if shape else ZERO


def unit(size: Term, position: Term) -> Term:
    """The unit column with its 1 at `position`, counted from 1."""
    if size == ONE:
        return ONE
    return t.Stack(t.Over(UNIT_INDEX, ONE, size), t.Delta(t.Var(UNIT_INDEX), position))


def selectors(entry: t.Entry) -> tuple[Term, Term]:
    """The unit columns u and v such that the entry is uᵀ · array · v."""
    positions = [t.Add((i, t.number(1 - origin))) for i, origin in zip(entry.indices, entry.origins, strict=True)]
    rows, columns = dimensions(entry.array)
    if len(positions) == 1:
        if ONE not in (rows, columns):
            raise GiveUp
        positions *= 2
    return unit(rows, positions[0]), unit(columns, positions[1])


def without_derivatives(term: Term, new: NewSymbol, ranges: Sequence[t.Over] = ()) -> Term:
    """Work out gradients and derivatives by scalars. Jacobians stay, and so does whatever has no rule here.

    `ranges` are those of the term's free indices.
    """
    rebound = {part.over.symbol for part in walk(term) if isinstance(part, t.Big | t.Stack | t.ForAll)}
    ranges = [over for over in ranges if over.symbol not in rebound]

    def rule(part: Term) -> Term:
        try:
            return _derivative(part, new, ranges) if isinstance(part, t.Derivative) else part
        except GiveUp:
            return part

    return rewrite(term, rule)


def _derivative(term: t.Derivative, new: NewSymbol, ranges: Sequence[t.Over]) -> Term:
    body, variable = term.body, term.variable
    if isinstance(variable, t.Entry) and isinstance(variable.array, t.Var):
        down, across = selectors(variable)
        change = differential(body, variable.array, matmul(down, t.Transpose(across)))
    elif not isinstance(variable, t.Var) or isinstance(body, t.Call):
        return term
    elif not shape_of(variable):
        change = differential(body, variable, ONE, ranges)
    elif shape_of(body):
        return _spread(term)
    else:
        direction = t.Var(new(shape_of(variable)))
        change = differential(body, variable, direction, ranges)
        change = change and pull_back(change, direction.symbol, ONE)
    return change or _zeros(shape_of(term))


def _spread(jacobian: t.Derivative) -> Term:
    """Move a Jacobian inside a finite sum, where it has more chance of a closed form."""
    body, variable = jacobian.body, jacobian.variable
    if isinstance(body, t.Big) and _is_plain_sum(body, variable) and body.over.symbol not in free_symbols(variable):
        return t.Big("sum", body.over, t.Derivative(body.body, variable))
    return jacobian


def _is_plain_sum(term: t.Big, variable: Term) -> bool:
    over = term.over
    limits = [part for part in (over.low, over.high, over.where) if part is not None]
    moved = any(
        symbol in free_symbols(variable) and symbol.domain == "real" for p in limits for symbol in free_symbols(p)
    )
    return term.operator == "sum" and over.low is not None and over.high is not None and not moved


def _renamed(term: t.Big, *outside: Term) -> t.Big:
    """The same sum, with an index that cannot capture anything in `outside`."""
    over, taken = term.over, [symbol for part in outside for symbol in free_symbols(part)]
    if over.symbol not in taken:
        return term
    index = fresh(over.symbol, [*taken, *free_symbols(term.body), *free_symbols(over.where or ONE)])
    values = {over.symbol: t.Var(index)}
    where = over.where and substitute(over.where, values)
    return t.Big(term.operator, t.Over(index, over.low, over.high, where), substitute(term.body, values))


def differential(term: Term, variable: t.Var, direction: Term, ranges: Sequence[t.Over] = ()) -> Term | None:
    """The change in `term` when `variable` moves along `direction`; None if there is none."""
    done: dict[Term, Term | None] = {}

    def d(part: Term) -> Term | None:
        if variable.symbol not in free_symbols(part):
            return None
        if part not in done:
            if isinstance(part, t.Big) and _is_memberwise(part, variable, ranges):
                # Only the term at the variable's own index moves.
                (index,), own = variable.indices, _renamed(part, variable, direction)
                change = differential(own.body, t.Var(variable.symbol, (t.Var(own.over.symbol),)), direction)
                done[part] = change and substitute(change, {own.over.symbol: index})
            else:
                done[part] = _rule(part, variable, direction, d)
        return done[part]

    if variable.symbol.domain != "real":
        raise GiveUp
    return d(term)


def _rule(term: Term, variable: t.Var, direction: Term, d: Callable[[Term], Term | None]) -> Term | None:
    def mapped(operand: Term, linear: Callable[[Term], Term]) -> Term | None:
        change = d(operand)
        return change and linear(change)

    match term:
        case t.Var(symbol, indices) if symbol == variable.symbol:
            deltas = [t.Delta(a, b) for a, b in zip(indices, variable.indices, strict=True) if not same_size(a, b)]
            if shape_of(term) == shape_of(variable):
                return t.Mul((*deltas, direction)) if deltas else direction
        case t.Call(_, arguments) if all(isinstance(argument, t.Var) for argument in arguments):
            slope = t.Derivative(term, variable)
            if not shape_of(variable):
                return t.Mul((direction, slope))
            if not shape_of(term):
                return apply("trace", t.MatMul((t.Transpose(slope), direction)))
            if is_column(term) and is_column(variable):
                return t.MatMul((slope, direction))
        case t.Add(terms):
            ones = t.Filled("ones", shape_of(term))
            return _add(d(p) if shape_of(p) == shape_of(term) else mapped(p, lambda c: t.Mul((c, ones))) for p in terms)
        case t.Neg(operand) | t.Transpose(operand):
            return mapped(operand, type(term))
        case t.Entry(array, indices, origins) if not any(variable.symbol in free_symbols(i) for i in indices):
            return mapped(array, lambda change: t.Entry(change, indices, origins))
        case t.Mul((only,)) | t.MatMul((only,)):
            return d(only)
        case t.Mul((first, *others)):
            rest = t.Mul(tuple(others))
            return _add((mapped(first, lambda c: _entrywise(rest, c)), mapped(rest, lambda c: _entrywise(first, c))))
        case t.MatMul((first, *others)):
            tail = matmul(*others)
            return _add((mapped(first, lambda c: matmul(c, tail)), mapped(tail, lambda c: matmul(first, c))))
        case t.Div(top, bottom):
            above = mapped(top, lambda change: _entrywise(t.Div(ONE, bottom), change))
            return _add((above, mapped(bottom, lambda change: t.Neg(_entrywise(t.Div(term, bottom), change)))))
        case t.Pow(t.Apply("norm", (x,)), exponent) if (power := whole(exponent)) and power % 2 == 0:
            return d(t.Pow(apply("trace", matmul(t.Transpose(x), x)), t.number(power // 2)))
        case t.Pow(t.Const("e"), exponent):
            return mapped(exponent, lambda change: _entrywise(term, change))
        case t.Pow(base, exponent) if variable.symbol not in free_symbols(exponent):
            if (power := whole(exponent)) is not None:
                rate = t.Mul((exponent, t.Pow(base, t.number(power - 1)))) if power else ZERO
                return mapped(base, lambda change: _entrywise(rate, change))
            return mapped(base, lambda c: t.Mul((_provided(base, t.Div(t.Mul((exponent, term)), base)), c)))
        case t.Inverse(operand):
            return mapped(operand, lambda change: t.Neg(matmul(term, change, term)))
        case t.MatPow(base, exponent) if (power := whole(exponent)) and abs(power) <= 12:
            return d(matmul(*[base if power > 0 else t.Inverse(base)] * abs(power)))
        case t.Matrix(rows):
            return t.Matrix(tuple(tuple(d(cell) or _zeros(shape_of(cell)) for cell in row) for row in rows))
        case t.Cases(((value, _),)) if nonzero := proviso(term):
            return mapped(value, lambda change: _provided(nonzero, change))
        case t.Big() if _is_plain_sum(term, variable):
            renamed = _renamed(term, variable, direction)
            return mapped(renamed.body, lambda change: t.Big("sum", renamed.over, change))
        case t.Apply("trace" | "diag" | "vec" as function, (x,)):
            return mapped(x, lambda change: apply(function, change))
        case t.Apply("kron", (a, b)):
            return _add((mapped(a, lambda c: apply("kron", c, b)), mapped(b, lambda c: apply("kron", a, c))))
        case t.Apply("det", (x,)):
            inverse = _provided(term, t.Inverse(x))
            return mapped(x, lambda change: t.Mul((term, apply("trace", matmul(inverse, change)))))
        case t.Apply("log", (t.Apply("abs", (x,)),)):
            return mapped(x, lambda change: _entrywise(t.Div(ONE, x), change))
        case t.Apply(function, (x,)) if function in _SLOPES:
            return mapped(x, lambda change: _entrywise(_SLOPES[function](x), change))
        case t.Apply(function, arguments) if (meaning := FUNCTIONS[function].meaning) is not None:
            return d(meaning(*arguments))
    raise GiveUp


def _is_memberwise(term: t.Big, variable: t.Var, ranges: Sequence[t.Over]) -> bool:
    """Whether this sum passes the variable's index, and its i-th term mentions only the family's i-th member."""
    over, family = term.over, variable.symbol.family
    if len(family) != 1 or over.where or not _is_plain_sum(term, variable):
        return False
    known = [*family, *(other for other in ranges if (t.Var(other.symbol),) == variable.indices)]
    parts = list(walk(term.body))
    members = {part.indices for part in parts if isinstance(part, t.Var) and part.symbol == variable.symbol}
    return (
        any((over.low, over.high) == (other.low, other.high) for other in known)
        and members == {(t.Var(over.symbol),)}
        and not any(isinstance(part, t.Big) and part.over.symbol == over.symbol for part in parts)
    )


def pull_back(linear: Term, direction: Symbol, weight: Term) -> Term:
    """G such that ⟨weight, linear⟩ = ⟨G, direction⟩."""

    def back(part: Term, inner: Term) -> Term:
        return pull_back(part, direction, inner)

    def moves(part: Term) -> bool:
        return direction in free_symbols(part)

    match linear:
        case t.Var(symbol) if symbol == direction:
            return weight
        case t.Add(terms):
            return t.Add(tuple(back(part, weight) for part in terms))
        case t.Neg(operand) | t.Transpose(operand):
            return back(operand, type(linear)(weight))
        case t.Mul(factors):
            (moving,) = filter(moves, factors)
            rest = t.Mul(tuple(factor for factor in factors if not moves(factor)))
            if shape_of(moving) == shape_of(linear):
                return back(moving, _entrywise(rest, weight))
            return back(moving, apply("trace", matmul(t.Transpose(rest), weight)))
        case t.MatMul((left, right)):
            if moves(left):
                return back(left, matmul(weight, t.Transpose(right)))
            return back(right, matmul(t.Transpose(left), weight))
        case t.Entry(array):
            down, across = selectors(linear)
            return back(array, matmul(down, weight, t.Transpose(across)))
        case t.Apply("trace", (x,)):
            return back(x, t.Mul((weight, t.Filled("identity", shape_of(x)))) if shape_of(x) else weight)
        case t.Apply("diag", (x,)) if not is_row(x):
            return back(x, apply("diagonal", weight))
        case t.Cases(((value, condition),), None):
            return t.Cases(((back(value, weight), condition),))
        case t.Big("sum"):
            renamed = _renamed(linear, weight)
            return t.Big("sum", renamed.over, back(renamed.body, weight))
    raise GiveUp
