"""From terms to polynomials, learning on the way what must hold for the terms to be defined.

Only parts that are sure to be evaluated are entered: a denominator met here is not zero, and an inverted matrix is
invertible. Anything else, such as a branch or a sum that may be empty, is one opaque letter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from fractions import Fraction
from math import prod

from ...core import terms as t
from ...core.functions import FUNCTIONS
from ...core.shapes import dimensions, is_column, shape_of
from ...core.sizes import count, tidy_size, whole
from ...core.terms import Symbol, Term
from ...core.tree import canonical, free_symbols, substitute, walk
from ...record import record
from ..algebra import GiveUp
from ..problems import never_empty
from ..scalars import ONE, Field, Scalar, constant
from . import structured
from .algebra import Algebra, Poly, Trace, identity, scalar
from .definite import Definiteness
from .determinants import Determinants
from .differentials import UNIT_INDEX, differential, proviso, selectors
from .inverses import Inverses
from .powers import matrix_power, pseudoinverse
from .sums import total

_LARGEST_EXPLICIT = 4
_HIGHEST_POWER = 24


class Premature(Exception):
    """A derivative's formula has a proviso that is not known to hold, or not yet."""


@record
class Applied:
    """The key of a function's value at arguments in normal form."""

    function: Hashable
    arguments: tuple[Poly, ...]


class Lowering:
    """With `explicit`, an array of small literal size is written out in its entries."""

    def __init__(self, field: Field, explicit: bool, on_index: Callable[[t.Over], None]) -> None:
        self.field = field
        self.algebra = Algebra(field, structured.fuse, structured.own_trace)
        self.inverses = Inverses(self.algebra)
        self.determinants = Determinants(self.inverses)
        self.definiteness = Definiteness(self.inverses)
        self.values: dict[Term, Term] = {}
        """What the givens say that a symbol equals."""
        self._explicit, self._on_index = explicit, on_index
        self._done: dict[Term, Poly] = {}
        self._indices: dict[tuple[Term, Term], list[Symbol]] = {}
        self._directions: dict[Term, Symbol] = {}

    def forget(self) -> None:
        self._done, self.determinants.values = {}, {}
        self.algebra.forget()

    def __call__(self, term: Term) -> Poly:
        if term not in self._done:
            result = self._lower(term)
            if (result.rows, result.columns) != dimensions(term):
                raise GiveUp
            self._done[term] = result
        return self._done[term]

    def _each(self, terms: tuple[Term, ...]) -> list[Poly]:
        """A proviso in one operand may follow from another's being defined, so none is skipped."""
        parts = []
        for term in terms:
            with suppress(Premature):
                parts.append(self(term))
        if len(parts) < len(terms):
            raise Premature
        return parts

    def filled(self, poly: Poly, like: Term) -> Poly:
        """A scalar, broadcast to the shape of `like`."""
        if not poly.is_scalar:
            return poly
        return self._written_out(structured.ones(self.algebra, *dimensions(like))).times(poly.value)

    def _lower(self, term: Term) -> Poly:
        algebra, field = self.algebra, self.field
        match term:
            case t.Num(value):
                return scalar(constant(value))
            case t.Const("infinity"):
                raise GiveUp
            case t.Var(symbol, indices):
                member = t.Var(symbol, tuple(map(tidy_size, indices)))
                if member in self.values:
                    return self(self.values[member])
                return self._opaque(member) if shape_of(member) else scalar(algebra.size(member))
            case t.Add(terms):
                return sum((self.filled(part, term) for part in self._each(terms)), Poly(*dimensions(term), {}))
            case t.Neg(operand):
                return self(operand).times(-ONE)
            case t.Mul(factors):
                parts = self._each(factors)
                arrays = [part for part in parts if not part.is_scalar]
                weight = prod((part.value for part in parts if part.is_scalar), start=ONE)
                return self._entrywise(arrays, term).times(weight)
            case t.Div(top, bottom) if not shape_of(bottom):
                return algebra.product(self(top), self.inverses.invert(self(bottom)))
            case t.Pow(base, exponent) if not shape_of(term):
                return scalar(self._power(base, self(exponent).value))
            case t.Div(left, right) | t.Pow(left, right):
                return self._applied(type(term).__name__, [self(left), self(right)], term)
            case t.MatMul(factors):
                return algebra.product(*self._each(factors))
            case t.Transpose(operand):
                return algebra.transpose(self(operand))
            case t.Inverse(operand):
                return self.inverses.invert(self(operand))
            case t.MatPow(base, exponent) if shape_of(base):
                return matrix_power(self.definiteness, self(base), self(exponent).value)
            case t.Filled("identity"):
                return identity(dimensions(term)[0])
            case t.Filled(kind):
                return self.filled(scalar(constant(int(kind == "ones"))), term)
            case t.Matrix(rows):
                return self._blocks([[self(cell) for cell in row] for row in rows])
            case t.Entry(array, indices) if len(indices) == 2 or t.ONE in dimensions(array):
                down, across = map(self, selectors(term))
                return algebra.product(algebra.transpose(down), self(array), across)
            case t.Stack(t.Over(index, _, size), t.Delta(_, position)) if size and index == UNIT_INDEX:
                return structured.run(algebra, tidy_size(size), t.Add((position, t.Neg(t.ONE))))
            case t.Apply(function, arguments):
                return self._function(function, arguments, term)
            case t.Big("sum", t.Over(index, low, high, None), body) if low and high and never_empty(low, high):
                return self._sum(index, tidy_size(low), tidy_size(high), body)
            case t.Indicator(t.Rel(operator, left, right)) if operator != "approx" and not (
                shape_of(left) or shape_of(right)
            ):
                gap = self(left).value - self(right).value
                return scalar(self._scalar_function(lambda x: t.Indicator(t.Rel(operator, x, t.ZERO)), gap))
            case t.Cases(((value, _),)) if nonzero := proviso(term):
                if field.nonzero(self(nonzero).value):
                    return self(value)
            case t.Derivative(body, t.Var() as variable) if is_column(body) and is_column(variable):
                if not isinstance(body, t.Call):
                    return self._jacobian(body, variable)
        return self._opaque(term)

    def _opaque(self, term: Term) -> Poly:
        if any(map(proviso, walk(term))):
            raise Premature
        key = canonical(t.Derivative(term.body, term.variable) if isinstance(term, t.Derivative) else term)
        if shape_of(term):
            return self._written_out(self.algebra.word(self.algebra.letter(key, *dimensions(term), term)))
        value = self.field.atom(key, self.field.indices_in(term), term)
        if isinstance(term, t.Const):
            self.field.assume_positive(value)
        return scalar(value)

    def _applied(self, function: Hashable, arguments: list[Poly], like: Term) -> Poly:
        key = Applied(function, tuple(arguments))
        if shape_of(like):
            return self._written_out(self.algebra.word(self.algebra.letter(key, *dimensions(like), *arguments)))
        return scalar(self.field.atom(key, self.algebra.indices_in(*arguments)))

    def _written_out(self, poly: Poly) -> Poly:
        sizes = whole(poly.rows), whole(poly.columns)
        if not self._explicit or not all(size and size <= _LARGEST_EXPLICIT for size in sizes):
            return poly
        heights, widths = ([t.ONE] * (size or 0) for size in sizes)
        return self._blocks(structured.cells(self.algebra, poly, heights, widths))

    def _blocks(self, grid: structured.Grid) -> Poly:
        algebra = self.algebra
        for sizes in (tuple(row[0].rows for row in grid), tuple(cell.columns for cell in grid[0])):
            whole_size = tidy_size(t.Add(sizes))
            if len(sizes) > 1 and whole_size not in self.inverses.partitions:
                self.inverses.partitions[whole_size] = sizes
                projections = [algebra.product(e, algebra.transpose(e)) for e in structured.runs(algebra, sizes)]
                algebra.relate(sum(projections, identity(whole_size).times(-ONE)))
        return structured.assemble(algebra, grid)

    def _entrywise(self, arrays: list[Poly], like: Term) -> Poly:
        if len(arrays) < 2:
            return arrays[0] if arrays else scalar(ONE)
        if not is_column(like):
            return self._applied("entrywise", arrays, like)
        diagonals = [structured.diagonal(self.algebra, array) for array in arrays]
        return self.algebra.product(*diagonals[:-1], arrays[-1])

    def _scalar_function(
        self, build: Callable[..., Term], *arguments: Scalar, radicand: Scalar | None = None
    ) -> Scalar:
        term = build(*map(self.field.term, arguments))
        return self.field.atom(term, self.field.indices_in(*arguments), term, radicand)

    def _power(self, base: Term, exponent: Scalar) -> Scalar:
        power = exponent.number
        if power is not None and power.denominator == 1 and abs(power) <= _HIGHEST_POWER:
            if isinstance(base, t.Apply) and base.function == "norm" and power % 2 == 0:
                value, power = self._squared_norm(base.arguments[0]), power / 2
            else:
                value = self(base).value
            if power < 0:
                self.field.assume_nonzero(value)
            return value ** int(power)
        value = self(base).value
        result = self.field.power(value, exponent)
        if power is not None and power < 0:
            self.field.assume_nonzero(value)
        if power == Fraction(1, 2) and self.field.known_nonzero(result):
            self.field.assume_positive(value)
        return result

    def _squared_norm(self, array: Term) -> Scalar:
        poly = self(array)
        value = self.algebra.trace(self.algebra.product(self.algebra.transpose(poly), poly))
        self.field.assume_positive(value, any(self.algebra.reduce(v) == poly for v in self.definiteness.nonzero))
        return value

    def _root(self, value: Scalar) -> Scalar:
        root = self._scalar_function(lambda x: t.Apply("sqrt", (x,)), value, radicand=value)
        self.field.assume_positive(value, self.field.known_nonzero(root))
        self.field.assume_positive(root, False)
        return root

    def _function(self, function: str, arguments: tuple[Term, ...], term: Term) -> Poly:
        algebra, field = self.algebra, self.field
        if function == "norm":
            return scalar(self._root(self._squared_norm(arguments[0])))
        if function == "pnorm" and arguments[1] == t.Const("infinity"):
            return self._opaque(term)
        parts = [self(argument) for argument in arguments]
        match function, parts:
            case "trace", [matrix]:
                return scalar(algebra.trace(matrix))
            case "det", [matrix]:
                return scalar(self.determinant(matrix))
            case "kron", [left, right]:
                return structured.kronecker(algebra, left, right)
            case "vec", [matrix]:
                return structured.stacked(algebra, matrix)
            case "diag", [vector]:
                column = vector if vector.columns == t.ONE else algebra.transpose(vector)
                return self._written_out(structured.diagonal(algebra, column))
            case "pinv", [matrix] if not matrix.is_scalar:
                return pseudoinverse(self.inverses, matrix)
            case "sqrt", [value] if value.is_scalar:
                return scalar(self._root(value.value))
        if shape_of(term) or FUNCTIONS[function].result != "entrywise":
            return self._applied(function, parts, term)
        values = [part.value for part in parts]
        radicand = values[0] if function == "abs" else None
        result = self._scalar_function(lambda *shown: t.Apply(function, shown), *values, radicand=radicand)
        if function in ("exp", "log"):
            field.assume_positive(result if function == "exp" else values[0])
        if radicand is not None and field.known_nonzero(result):
            field.assume_nonzero(radicand)
        return scalar(result)

    def determinant(self, matrix: Poly) -> Scalar:
        value = self.determinants.of(matrix)
        if self.definiteness.holds(matrix, False):
            self.field.assume_positive(value, self.definiteness.holds(matrix, True))
        return value

    def _sum(self, index: Symbol, low: Term, high: Term, body: Term) -> Poly:
        """Sums over one range share a symbol, unless nested in its use. It stands for any value in the range."""
        known = self._indices.setdefault((low, high), [])
        generic = next((symbol for symbol in known if symbol not in free_symbols(body)), None)
        if generic is None:
            known.append(generic := self.field.stand_in(domain="integer"))
            self.field.indices[generic] = None
            self._on_index(t.Over(generic, low, high))
        return total(self.algebra, generic, count(low, high), self(substitute(body, {index: t.Var(generic)})))

    def _jacobian(self, body: Term, variable: t.Var) -> Poly:
        """The matrix J such that the differential along h is Jh."""
        algebra, field = self.algebra, self.field
        if variable not in self._directions:
            self._directions[variable] = field.stand_in(shape_of(variable))
        direction = t.Var(self._directions[variable])
        change = differential(body, variable, direction)
        result = Poly(dimensions(body)[0], dimensions(variable)[0], {})
        if change is None:
            return result
        along, changed = self(direction), self(change)
        h = along.lead[0]
        for c, word in changed.pieces():
            if word.lead[-1] == h:
                result += Poly(result.rows, result.columns, {word.lead[:-1]: c})
            for place in c.atoms:
                key = field.atoms[place].key
                for loop in (key.word, algebra.flip(key.word)) if isinstance(key, Trace) else ():
                    if loop[-1] == h and len(loop) > 1:
                        slope = Scalar(c.top.derivative(place), c.bottom)
                        result += algebra.product(word, algebra.word(*loop[:-1])).times(slope)
        # Read off along one direction, J is right if it gives the differential along an unrelated one.
        other = field.stand_in(shape_of(variable))
        if algebra.product(result, self(t.Var(other))) != self(substitute(change, {direction.symbol: t.Var(other)})):
            raise GiveUp
        return result
