"""From the tree of a SymPy form straight to core terms, against a table of what is allowed."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from ..core import terms as t
from ..core.functions import SPELLINGS
from ..core.shapes import shape_of
from ..core.sizes import tidy_size, whole
from ..core.terms import ONE, ZERO, Over, Symbol, Term, Var
from ..core.tree import substitute
from ..record import record
from . import algebra
from .algebra import Mismatch, alike, apply, numbers
from .names import Vocabulary, head
from .sympy_syntax import COMPARISONS, RELATIONS, refusal

_CONSTANTS = {"E": t.Const("e"), "pi": t.Const("pi"), "I": t.Const("i"), "oo": t.Const("infinity")}
_OPERATORS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: lambda a, b: t.Add(alike(a, b)),
    ast.Sub: lambda a, b: t.Add(alike(a, t.Neg(b))),
    ast.Mult: algebra.multiply,
    ast.MatMult: algebra.multiply,
    ast.Div: lambda a, b: t.Div(*alike(a, b)),
    ast.Pow: algebra.power,
    ast.Mod: partial(apply, "mod"),
}
_MANY = range(2, 1000)
_FUNCTIONS: dict[str, tuple[range | tuple[int, ...], Callable[..., Term]]] = {
    **{word: ((row.arity,) if row.arity else _MANY, partial(apply, row.name)) for word, row in SPELLINGS.items()},
    **{name: ((1,), partial(apply, name)) for name in ("sqrt", "factorial", "gamma")},
    **dict.fromkeys(("S", "Integer", "Float"), ((1,), lambda x: x)),
    **dict.fromkeys(
        ("hadamard_product", "HadamardProduct", "multiply_elementwise"), (_MANY, lambda *x: t.Mul(alike(*x)))
    ),
    **dict.fromkeys(("kronecker_product", "KroneckerProduct"), ((2,), partial(apply, "kron"))),
    **dict.fromkeys(("Identity", "eye"), ((1,), lambda n: algebra.filled("identity", n, n))),
    **dict.fromkeys(("ZeroMatrix", "zeros"), ((2,), partial(algebra.filled, "zeros"))),
    **dict.fromkeys(("OneMatrix", "ones"), ((2,), partial(algebra.filled, "ones"))),
    **dict.fromkeys(("Transpose", "transpose"), ((1,), algebra.transpose)),
    **dict.fromkeys(("Inverse", "inv"), ((1,), algebra.inverse)),
    **dict.fromkeys(("root", "real_root"), ((2,), partial(apply, "root"))),
    "Rational": ((1, 2), lambda a, b=ONE: t.Div(a, b)),
    "Pow": ((2,), algebra.power),
    "log": ((1, 2), lambda *x: apply("logb" if x[1:] else "log", *x)),
    "Abs": ((1,), partial(apply, "abs")),
    "ceiling": ((1,), partial(apply, "ceil")),
    "Mod": ((2,), partial(apply, "mod")),
    "Max": (_MANY, partial(apply, "max")),
    "Min": (_MANY, partial(apply, "min")),
    "binomial": ((2,), partial(apply, "binom")),
    "Trace": ((1,), partial(apply, "trace")),
    "Determinant": ((1,), partial(apply, "det")),
    "KroneckerDelta": ((2,), lambda *x: t.Delta(*numbers(*x))),
    "Expectation": ((1,), t.Expect),
    "dot": ((2,), algebra.dot),
    "norm": ((1, 2), algebra.norm),
}
_BIG: dict[str, Any] = {"Sum": "sum", "summation": "sum", "Product": "prod", "maximum": "max", "minimum": "min"}
_BIG |= {"argmax": "argmax", "argmin": "argmin"}
_OWN_TAG = 1000
"""Keeps the form's bound symbols apart from the LaTeX's."""


@record
class Builder:
    source: str
    vocabulary: Vocabulary
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Names that stand for other names."""
    bound: Mapping[str, Term] = field(default_factory=dict)
    strangers: list[str] = field(default_factory=list)
    """Collects the names that the LaTeX does not have; each is read as a new real number."""

    def term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int(value)) if not isinstance(value, bool):
                return t.number(value)
            case ast.Constant(float(value)) if 1e-300 < value < 1e300:
                # From the digits as written, since Python has rounded them.
                return t.number(Fraction(ast.get_source_segment(f"({self.source}\n)", node) or ""))
            case ast.Constant(0.0) if node.value is not False:
                return ZERO
            case ast.Name(name):
                return self.name(name)
            case ast.Attribute(ast.Name("S"), "Half"):
                return t.Div(ONE, t.TWO)
            case ast.Attribute(operand, "T"):
                return algebra.transpose(self.term(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return t.Neg(self.term(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.term(operand)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](self.term(left), self.term(right))
            case ast.BinOp(_, ast.BitXor(), _):
                raise refusal("writes a power with **, not with ^", self.source, node)
            case ast.Subscript(array, indices):
                return self.indexed(array, self.indices(indices), node)
            case ast.Call(ast.Subscript(ast.Name(name), indices), arguments):
                found = self.find(name, self.indices(indices), self.terms(arguments))
                return found or self.missing(node)
            case ast.Call(ast.Attribute(operand, name), arguments):
                return self.call(name, [operand, *arguments], node)
            case ast.Call(ast.Name(name), arguments):
                own = name.split("_")[0] in self.vocabulary.stems and self.find(name, (), self.terms(arguments))
                return own or self.call(name, arguments, node)
        raise refusal(f"needs a number or an array where it has {ast.unparse(node)}", self.source, node)

    def terms(self, nodes: list[ast.expr]) -> tuple[Term, ...]:
        return tuple(map(self.term, nodes))

    def indices(self, node: ast.expr) -> tuple[Term, ...]:
        return numbers(*self.terms(node.elts if isinstance(node, ast.Tuple) else [node]))

    def find(self, name: str, indices: tuple[Term, ...], arguments: tuple[Term, ...] | None) -> Term | None:
        """`beta_1` and `beta[1]` are one thing, whether the LaTeX's 1 is an index or part of the name."""
        if found := self.vocabulary.find(name, indices, arguments):
            return found
        if indices and (last := whole(indices[-1])) is not None:
            found = self.vocabulary.find(f"{name}_{last}", indices[:-1], arguments)
        base, _, mark = name.rpartition("_")
        if not found and base and mark and name.split("_")[0].lower() in map(str.lower, self.vocabulary.stems):
            index = t.number(int(mark)) if mark.isdecimal() else self.bound.get(mark) or self.find(mark, (), None)
            if index and arguments:  # the θ of Q_θ(s, a) may be held as an argument
                found = self.vocabulary.find(base, indices, (index, *arguments))
            return found or (index and self.find(base, (index, *indices), arguments))
        return found

    def name(self, name: str) -> Term:
        name = self.aliases.get(name, name)
        if found := self.bound.get(name) or self.find(name, (), None) or _CONSTANTS.get(name):
            return found
        self.strangers.append(name)
        return Var(Symbol(name if len(name) == 1 else "\\text{" + name.replace("_", "\\_") + "}", tag=_OWN_TAG))

    def missing(self, node: ast.expr) -> Term:
        raise Mismatch(f"the SymPy form has {ast.unparse(node)}, and the LaTeX has no such symbol")

    def indexed(self, array: ast.expr, indices: tuple[Term, ...], node: ast.expr) -> Term:
        if isinstance(array, ast.Name) and array.id not in self.bound:
            return self.find(array.id, indices, None) or self.missing(node)
        return self.vocabulary.entry(self.term(array), indices) or self.missing(node)

    def condition(self, node: ast.expr) -> Term:
        operators: list[Any]
        match node:
            case ast.Constant(True):
                return t.TRUE
            case ast.Call(ast.Name(name), [_, _] as operands) if name in RELATIONS:
                operators = [RELATIONS[name]]
            case ast.Compare(first, signs, rest) if all(type(sign) in COMPARISONS for sign in signs):
                operators, operands = [COMPARISONS[type(sign)] for sign in signs], [first, *rest]
            case ast.Call(ast.Name("And" | "Or" as name), parts):
                return (t.And if name == "And" else t.Or)(tuple(map(self.condition, parts)))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
                return (t.And if isinstance(sign, ast.BitAnd) else t.Or)((self.condition(left), self.condition(right)))
            case ast.Call(ast.Name("Not"), [inner]) | ast.UnaryOp(ast.Invert(), inner):
                return t.Not(self.condition(inner))
            case _:
                raise refusal(f"needs a condition where it has {ast.unparse(node)}", self.source, node)
        values = alike(*self.terms(operands))
        links = tuple(map(t.Rel, operators, values, values[1:]))
        return links[0] if len(links) == 1 else t.And(links)

    def call(self, name: str, arguments: list[ast.expr], node: ast.expr) -> Term:
        match name, arguments:
            case _, [body, *limits] if name in _BIG and limits:
                return self.big(_BIG[name], body, limits)
            case "Piecewise", [_, *_]:
                return self.pieces(arguments)
            case "Derivative" | "diff", [body, _, *_]:
                return self.derivative(self.term(body), arguments[1:])
            case "Integral" | "integrate", [body, ast.Tuple([ast.Name(variable), low, high])]:
                symbol, inner = self.binding(variable, "real")
                start, stop = numbers(*self.terms([low, high]))
                return t.Integral(symbol, start, stop, inner.term(body))
            case "Limit" | "limit", [body, ast.Name(variable), target]:
                symbol, inner = self.binding(variable, "real")
                return t.Limit(symbol, numbers(self.term(target))[0], inner.term(body))
            case "Subs" | "subs", [body, variable, value]:
                symbol = self.variable(variable)
                return substitute(self.term(body), {symbol: self.like(Var(symbol), self.term(value))})
            case "Matrix" | "BlockMatrix", [ast.List([_, *_] as rows)]:
                cells = [row.elts if isinstance(row, ast.List) and row.elts else [row] for row in rows]
                return algebra.blocks([self.terms(row) for row in cells])
            case "FunctionMatrix", [rows, columns, ast.Call(ast.Name("Lambda"), [ast.Tuple(pair), body])] if (
                len(pair) == 2
            ):
                return self.table(
                    list(zip(map(ast.unparse, pair), numbers(*self.terms([rows, columns])), strict=True)), body
                )
        if name in _FUNCTIONS and len(arguments) in _FUNCTIONS[name][0]:
            return _FUNCTIONS[name][1](*self.terms(arguments))
        if name in self.vocabulary.uses:
            return self.missing(node)
        message = f"calls {name}, which is neither a function of the LaTeX nor an allowed use of one of SymPy's"
        raise refusal(message, self.source, node)

    def like(self, model: Term, value: Term) -> Term:
        if shape_of(model) != shape_of(value):
            raise Mismatch(f"the SymPy form puts {algebra.size_of(value)} for {algebra.size_of(model)}")
        return value

    def binding(self, name: str, domain: t.Domain) -> tuple[Symbol, Builder]:
        name = self.aliases.get(name, name)
        spelt = head(self.vocabulary.uses[name][0]) if name in self.vocabulary.uses else None
        symbol = Symbol(spelt.symbol.name if spelt else name, domain=domain, tag=_OWN_TAG + 1 + len(self.bound))
        return symbol, replace(self, bound={**self.bound, name: Var(symbol)})

    def variable(self, node: ast.expr) -> Symbol:
        variable = self.term(node)
        if not isinstance(variable, Var) or variable.indices:
            raise refusal(f"needs a plain variable where it has {ast.unparse(node)}", self.source, node)
        return variable.symbol

    def big(self, operator: Any, body: ast.expr, limits: list[ast.expr]) -> Term:
        """As in SymPy, the last limits are the outermost."""
        if not limits:
            return self.term(body)
        match limits[-1]:
            case ast.Tuple([ast.Name(name), start, stop]):
                low, high = numbers(*self.terms([start, stop]))
                symbol, inner = self.binding(name, "integer")
                over = Over(symbol, low, None if high == _CONSTANTS["oo"] else high)
            case ast.Name(name) if known := self.vocabulary.range_of(self.aliases.get(name, name)):
                symbol, inner = self.binding(name, "integer")
                where = known.where and substitute(known.where, {known.symbol: Var(symbol)})
                over = Over(symbol, known.low, known.high, where)
            case ast.Name() as variable if operator not in ("sum", "prod"):
                return t.Optimum(operator, self.variable(variable), self.big(operator, body, limits[:-1]))
            case ast.Name(name):
                raise Mismatch(f"the SymPy form sums over {name}, and the LaTeX does not")
            case other:
                raise refusal("needs limits such as (i, 1, m)", self.source, other)
        match inner.big(operator, body, limits[:-1]):
            case t.Cases(((value, condition),), t.Num(nothing)) if operator == "sum" and not nothing and not over.where:
                return t.Big(operator, replace(over, where=condition), value)
            case value:
                return t.Big(operator, over, value)

    def pieces(self, pairs: list[ast.expr]) -> Term:
        branches = []
        for pair in pairs:
            if not (isinstance(pair, ast.Tuple) and len(pair.elts) == 2):
                raise refusal("needs (value, condition) pairs in a Piecewise", self.source, pair)
            branches.append((self.term(pair.elts[0]), self.condition(pair.elts[1])))
        alike(*(value for value, _ in branches))
        if branches[-1][1] == t.TRUE:
            return t.Cases(tuple(branches[:-1]), branches[-1][0])
        return t.Cases(tuple(branches))

    def derivative(self, body: Term, variables: list[ast.expr]) -> Term:
        """`x, y`, `x, 2` and `(x, 2)`, as SymPy has them."""
        flat = [part for node in variables for part in (node.elts if isinstance(node, ast.Tuple) else [node])]
        order: list[Term] = []
        for node in flat:
            variable = self.term(node)
            if order and isinstance(variable, t.Num) and (times := whole(variable)) and times <= 100:
                order += order[-1:] * (times - 1)
            elif head(variable.array if isinstance(variable, t.Entry) else variable):
                order.append(variable)
            else:
                raise refusal(f"cannot differentiate by {ast.unparse(node)}", self.source, node)
        for variable in order:
            body = self.vocabulary.derivative(body, variable)
        return body

    def table(self, axes: list[tuple[str, Term]], body: ast.expr) -> Term:
        """An array from a formula for its entries, counted from 0."""
        if not axes:
            return self.term(body)
        name, size = axes[0]
        if size == ONE:
            return replace(self, bound={**self.bound, name: ZERO}).table(axes[1:], body)
        symbol, inner = self.binding(name, "integer")
        over = Over(symbol, ZERO, tidy_size(t.Add((size, t.Neg(ONE)))))
        return t.Stack(over, inner.table(axes[1:], body), "down" if axes[1:] else "across")
