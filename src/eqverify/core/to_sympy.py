"""Terms as SymPy expressions, for users who want to go on computing with a result.

No verdict rests on this. SymPy's conventions differ from the terms' in places, and the conversion makes up for them:
entries count from 0, a reversed sum is empty, an odd root is real, a limit is two-sided, and a bound index never
shares a symbol with a free one. Importing this module imports SymPy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from ..errors import InputError
from ..record import record
from . import terms as t
from .functions import FUNCTIONS
from .printing import to_latex
from .shapes import dimensions, is_column, is_row, shape_of
from .terms import Symbol, Term
from .tree import free_symbols, substitute, unfold, unknowns

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, name) for name in ("exp", "log", "sqrt", "sign", "floor", "erf", "erfc", "gamma")},
    **{name: getattr(sp, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc", "factorial", "polygamma")},
    **{name: getattr(sp, name) for name in ("sinh", "cosh", "tanh", "coth", "sech", "csch")},
    **{"arcsin": sp.asin, "arccos": sp.acos, "arctan": sp.atan, "arsinh": sp.asinh, "arcosh": sp.acosh},
    **{"artanh": sp.atanh, "abs": sp.Abs, "ceil": sp.ceiling, "max": sp.Max, "min": sp.Min, "binom": sp.binomial},
    **{"logb": sp.log, "mod": sp.Mod, "root": sp.real_root},
}
_MATRIX_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "trace": sp.Trace,
    "det": sp.Determinant,
    "diag": sp.DiagMatrix,
    "diagonal": sp.DiagonalOf,
    "kron": sp.KroneckerProduct,
}
_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
_CONSTANTS = {"e": sp.E, "pi": sp.pi, "i": sp.I, "infinity": sp.oo}


def to_sympy(term: Term) -> Any:
    """The term in SymPy, with definitions written out and derivatives left unevaluated.

    Raises InputError for what SymPy has no faithful form of, such as an argmax or a recurrence.
    """
    term = unfold(term)
    names: dict[Symbol, str] = {}
    for symbol in unknowns(term):
        names[symbol] = _unused(_plain_name(symbol), names)
    return _Converter(names).convert(term)


def _plain_name(symbol: Symbol) -> str:
    """`theta` for \\boldsymbol{\\theta} and `phat` for \\hat{p}: the spellings that SymPy typesets."""
    words = [word for word in "".join(c if c.isalnum() else " " for c in symbol.name).split() if word not in _FONTS]
    accents = [word for word in words if word in _ACCENTS]
    name = "".join([word for word in words if word not in accents] + accents) + "prime" * symbol.name.count("'")
    scripts = [(mark, text) for mark, text in (("_", symbol.sub), ("^", symbol.sup)) if text]
    return name + "".join(mark + (_plain_name(Symbol(text)) or "star") for mark, text in scripts)


_FONTS = {"mathbf", "boldsymbol", "bm", "text", "mathrm", "operatorname", "mathcal", "mathbb", "mathit", "vec"}
_ACCENTS = {"hat", "bar", "tilde", "dot", "ddot", "check"}


def _unused(name: str, names: Mapping[Symbol, str]) -> str:
    while name in names.values():
        name += "prime"
    return name


def _refuse(term: Term) -> InputError:
    return InputError(f"SymPy has no form for ${to_latex(term)}$", "no-sympy-form")


def _number(value: Any) -> Any:
    """A 1 × 1 matrix as its entry."""
    return value[0, 0] if getattr(value, "shape", None) == (1, 1) else value


def _times(*factors: Any) -> Any:
    """The product. With `*`, and when it prints a multiple of a matrix, SymPy tries to work out every sum inside the
    matrix, and may never finish. So a number goes into the entries."""
    scale, matrices = sp.Mul(*(one for one in factors if not one.is_Matrix)), [one for one in factors if one.is_Matrix]
    if not matrices:
        return scale
    if isinstance(table := matrices[0], sp.FunctionMatrix) and not matrices[1:]:
        return sp.FunctionMatrix(*table.shape, sp.Lambda(table.lamda.variables, scale * table.lamda.expr))
    return sp.MatMul(*factors).doit(deep=False)


@record
class _Converter:
    names: Mapping[Symbol, str]

    def binding(self, symbol: Symbol) -> tuple[_Converter, Any]:
        others = {other: name for other, name in self.names.items() if other != symbol}
        inner = _Converter({**others, symbol: _unused(_plain_name(symbol), others)})
        return inner, inner.convert(t.Var(symbol))

    def sizes(self, term: Term) -> list[Any]:
        return [self.convert(size) for size in dimensions(term)]

    def matrix(self, term: Term) -> Any:
        return self.convert(term) if shape_of(term) else sp.ImmutableMatrix([[self.convert(term)]])

    def tabulated(self, term: Term, cell: Callable[[Any, Any], Any]) -> Any:
        row, column = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
        return sp.FunctionMatrix(*self.sizes(term), sp.Lambda((row, column), cell(row, column)))

    def entrywise(self, term: Term, function: Callable[..., Any], *operands: Term) -> Any:
        values = [self.convert(operand) for operand in operands]
        if not shape_of(term):
            return function(*values)
        arrays = [bool(shape_of(operand)) for operand in operands]
        pairs = list(zip(values, arrays, strict=True))
        return self.tabulated(term, lambda i, j: function(*(v[i, j] if array else v for v, array in pairs)))

    def variable(self, term: t.Var) -> Any:
        symbol = term.symbol
        name = self.names.get(symbol) or _plain_name(symbol)
        indices = [self.convert(index) for index in term.indices]
        if symbol.domain == "dual":
            raise _refuse(term)
        kind = {"real": True} if symbol.domain == "real" else {"integer": True}
        kind |= {"positive": True} if symbol.domain == "size" else {}
        if not indices:
            return sp.MatrixSymbol(name, *self.sizes(term)) if shape_of(term) else sp.Symbol(name, **kind)
        # SymPy has no families of matrices, so a member's entries are indexed by both.
        base = sp.IndexedBase(name, **kind)
        if not shape_of(term):
            return base[tuple(indices)]
        wanted = [size != t.ONE for size in dimensions(term)]
        return self.tabulated(term, lambda *at: base[(*indices, *(i for i, w in zip(at, wanted, strict=True) if w))])

    def convert(self, term: Term) -> Any:
        match term:
            case t.Num(value):
                return sp.Rational(value.numerator, value.denominator)
            case t.Const(name):
                return _CONSTANTS[name]
            case t.Var():
                return self.variable(term)
            case t.Call(symbol, arguments, indices) if not shape_of(term):
                function = sp.Function(self.names.get(symbol) or _plain_name(symbol), real=True)
                return function(*map(self.convert, (*indices, *arguments)))
            case t.Add(terms) if shape_of(term):
                ones = sp.OneMatrix(*self.sizes(term))
                return sp.MatAdd(*(self.convert(p) if shape_of(p) else _times(self.convert(p), ones) for p in terms))
            case t.Add(terms):
                return sp.Add(*map(self.convert, terms))
            case t.Neg(operand):
                return _times(sp.S.NegativeOne, self.convert(operand))
            case t.Mul(factors):
                scale = sp.Mul(*(self.convert(factor) for factor in factors if not shape_of(factor)))
                arrays = [self.convert(factor) for factor in factors if shape_of(factor)]
                return _times(scale, sp.HadamardProduct(*arrays) if arrays[1:] else arrays[0]) if arrays else scale
            case t.Div(top, bottom) if not shape_of(bottom):
                return _times(1 / self.convert(bottom), self.convert(top))
            case t.Div(top, bottom):
                return self.entrywise(term, lambda a, b: a / b, top, bottom)
            case t.Pow(base, exponent):
                return self.entrywise(term, _real_power, base, exponent)
            case t.Apply(name, arguments) if name in _FUNCTIONS:
                return self.entrywise(term, _FUNCTIONS[name], *arguments)
            case t.Apply(name, arguments) if name in _MATRIX_FUNCTIONS:
                return _number(_MATRIX_FUNCTIONS[name](*map(self.matrix, arguments)))
            case t.Apply(name, arguments) if meaning := FUNCTIONS[name].meaning:
                return self.convert(meaning(*arguments))
            case t.Delta(left, right):
                return sp.KroneckerDelta(self.convert(left), self.convert(right))
            case t.Indicator(condition):
                return sp.Piecewise((1, self.convert(condition)), (0, True))
            case t.Cases(branches, otherwise) if not shape_of(term):
                pieces = [(self.convert(value), self.convert(test)) for value, test in branches]
                return sp.Piecewise(*pieces, *([(self.convert(otherwise), True)] if otherwise else []))
        return self.array(term)

    def array(self, term: Term) -> Any:
        match term:
            case t.Entry(array, indices, origins):
                at = [self.convert(index) - origin for index, origin in zip(indices, origins, strict=True)]
                return self.matrix(array)[tuple(at if at[1:] else [0, *at] if is_row(array) else [*at, 0])]
            case t.MatMul(factors):
                product = _times(*map(self.matrix, factors))
                return product if shape_of(term) else sp.Trace(product)
            case t.Transpose(operand):
                return _number(self.matrix(operand).T)
            case t.Inverse(operand):
                return _number(self.matrix(operand) ** -1)
            case t.MatPow(base, exponent):
                return sp.MatPow(self.matrix(base), self.convert(exponent))
            case t.Filled(kind):
                rows, columns = self.sizes(term)
                filled = sp.ZeroMatrix if kind == "zeros" else sp.OneMatrix
                return _number(sp.Identity(rows) if kind == "identity" else filled(rows, columns))
            case t.Matrix(rows):
                if any(shape_of(cell) for row in rows for cell in row):
                    return sp.BlockMatrix([[self.matrix(cell) for cell in row] for row in rows])
                return _number(sp.ImmutableMatrix([[self.convert(cell) for cell in row] for row in rows]))
            case t.Stack(over, body, direction) if over.low and dimensions(body)[direction != "down"] == t.ONE:
                inner, index = self.binding(over.symbol)
                low, cells = self.convert(over.low), inner.matrix(body)
                across = int(direction != "down")

                def cell(*at: Any) -> Any:
                    place = (0, 0) if not shape_of(body) else (at[0], 0) if across else (0, at[1])
                    return cells[place].xreplace({index: at[across] + low})

                return self.tabulated(term, cell)
        return self.binder(term)

    def binder(self, term: Term) -> Any:
        match term:
            case t.Big("sum" | "prod" as operator, over, body):
                inner, index = self.binding(over.symbol)
                low = self.convert(over.low) if over.low else -sp.oo
                high = self.convert(over.high) if over.high else sp.oo
                if not (high - low + 1).is_nonnegative:
                    high = sp.Max(high, low - 1)  # SymPy's reversed sums are negative, not empty
                big, neutral = (sp.Sum, 0) if operator == "sum" else (sp.Product, 1)
                test = inner.convert(over.where) if over.where else True

                def summed(value: Any) -> Any:
                    return big(sp.Piecewise((value, test), (neutral, True)), (index, low, high))

                return inner.entrywise(term, summed, body)
            case t.Integral(symbol, low, high, body) if not symbol.shape:
                inner, point = self.binding(symbol)
                limits = point, self.convert(low), self.convert(high)
                return inner.entrywise(term, lambda value: sp.Integral(value, limits), body)
            case t.Limit(symbol, target, body, side) if not symbol.shape:
                inner, point = self.binding(symbol)
                goal, way = self.convert(target), {"both": "+-", "above": "+", "below": "-"}[side]
                return inner.entrywise(term, lambda value: sp.Limit(value, point, goal, way), body)
            case t.Derivative(body, variable):
                return self.derivative(term, body, variable)
            case t.At(body, symbol, value) if symbol not in free_symbols(body):
                return self.convert(body)
            case t.At(body, symbol, value) if not isinstance(new := substitute(body, {symbol: value}), t.At):
                return self.convert(new)
            case t.At(body, symbol, value) if not (symbol.shape or isinstance(value, t.Lambda)):
                inner, point = self.binding(symbol)
                return inner.entrywise(term, lambda inside: sp.Subs(inside, point, self.convert(value)), body)
        return self.condition(term)

    def derivative(self, term: Term, body: Term, variable: Term) -> Any:
        """Always entry by entry: SymPy's derivative of a scalar by a matrix is often a silent 0."""
        point = self.convert(variable)
        if not shape_of(variable) or not shape_of(body):
            return self.entrywise(term, sp.Derivative, body, variable)
        if not (is_column(body) and is_column(variable)):
            raise _refuse(term)
        value = self.convert(body)
        return self.tabulated(term, lambda i, j: sp.Derivative(value[i, 0], point[j, 0]))

    def condition(self, term: Term) -> Any:
        match term:
            case t.Rel(operator, left, right) if operator in _RELATIONS and (operator == "=" or not shape_of(left)):
                return _RELATIONS[operator](self.convert(left), self.convert(right), evaluate=False)
            case t.OneOf(element, values):
                return self.convert(t.Or(tuple(t.Rel("=", element, value) for value in values)))
            case t.Definite(matrix, True):
                return sp.Q.positive_definite(self.matrix(matrix))
            case t.And(conditions):
                return sp.And(*map(self.convert, conditions))
            case t.Or(conditions):
                return sp.Or(*map(self.convert, conditions))
            case t.Not(condition):
                return sp.Not(self.convert(condition))
            case t.Implies(premise, conclusion):
                return sp.Implies(self.convert(premise), self.convert(conclusion))
            case t.Iff(left, right):
                return sp.Equivalent(self.convert(left), self.convert(right))
            case t.ForAll(over, body) if over.where is None:  # a free index stands for all its values
                return self.binding(over.symbol)[0].convert(body)
        raise _refuse(term)


def _real_power(base: Any, exponent: Any) -> Any:
    if exponent.is_Rational and exponent.q % 2 and exponent.q > 1 and not base.is_nonnegative:
        return sp.real_root(base, exponent.q) ** exponent.p
    return base**exponent
