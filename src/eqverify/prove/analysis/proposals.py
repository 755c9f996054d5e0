"""SymPy's answers for what the rules here cannot do. It is known to err, so they are only proposals."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ...core import terms as t
from ...core.terms import Symbol, Term
from ...core.tree import free_symbols, walk
from ..problems import infinite

_LARGEST = 30
_MOST_PARAMETERS = 2
_NAMES = {
    **{name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan", "polygamma": "polygamma"},
}
_OURS = {theirs: ours for ours, theirs in _NAMES.items()}
_CONSTANTS = {"pi": "pi", "e": "E", "infinity": "oo"}


class _Foreign(Exception):
    """One side has no way to write this."""


def _is_simple(term: Term) -> bool:
    """Small and elementary: on anything else SymPy is slow, and seldom right."""
    parts = list(walk(term))
    plain = t.Num | t.Const | t.Var | t.Add | t.Neg | t.Mul | t.Div | t.Pow
    return (
        len(parts) <= _LARGEST
        and len(free_symbols(term)) <= _MOST_PARAMETERS
        and all(isinstance(p, plain) or (isinstance(p, t.Apply) and p.function in _NAMES) for p in parts[1:])
    )


def propose(term: Term, positive: Callable[[Symbol], bool]) -> Term | None:
    """A closed form for an integral, a limit or a series."""
    # SymPy takes a limit as if no coefficient could vanish, and sampling seldom finds the value at which one does.
    if not _is_simple(term) or (isinstance(term, t.Limit) and free_symbols(term)):
        return None
    import sympy

    symbols: dict[Term, Any] = {}

    def convert(part: Term) -> Any:
        match part:
            case t.Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case t.Const(name) if name in _CONSTANTS:
                return getattr(sympy, _CONSTANTS[name])
            case t.Var(symbol, ()) if not symbol.shape:
                if part not in symbols:
                    kind = "real" if symbol.domain == "real" else "integer"
                    sign = {"positive": True} if symbol in free_symbols(term) and positive(symbol) else {}
                    symbols[part] = sympy.Symbol(f"x{len(symbols)}", **{kind: True}, **sign)
                return symbols[part]
            case t.Add(operands) | t.Mul(operands):
                return getattr(sympy, type(part).__name__)(*map(convert, operands))
            case t.Neg(operand):
                return -convert(operand)
            case t.Div(top, bottom):
                return convert(top) / convert(bottom)
            case t.Pow(base, exponent):
                return convert(base) ** convert(exponent)
            case t.Apply(name, arguments):
                return getattr(sympy, _NAMES[name])(*map(convert, arguments))
        raise _Foreign

    try:
        match term:
            case t.Integral(symbol, low, high, body):
                answer = sympy.integrate(convert(body), (convert(t.Var(symbol)), convert(low), convert(high)))
            case t.Big("sum", t.Over(symbol, low, None), body) if low:
                answer = sympy.summation(convert(body), (convert(t.Var(symbol)), convert(low), sympy.oo))
            case t.Limit(symbol, target, body, side):
                way = "+" if infinite(target) else {"both": "+-", "above": "+", "below": "-"}[side]
                answer = sympy.limit(convert(body), convert(t.Var(symbol)), convert(target), way)
            case _:
                return None
        return _read(
            answer,
            {
                theirs: ours
                for ours, theirs in symbols.items()
                if free_symbols(ours).keys() <= free_symbols(term).keys()
            },
        )
    except Exception:  # SymPy reports that it has no answer by many kinds of exception
        return None


def _read(value: Any, symbols: dict[Any, Term]) -> Term:
    name = type(value).__name__
    if value in symbols:
        return symbols[value]
    if value.is_Rational:
        return t.number(Fraction(int(value.p), int(value.q)))
    if name in ("Pi", "Exp1"):
        return t.Const("pi" if name == "Pi" else "e")
    if name == "EulerGamma":
        return t.Neg(t.Apply("polygamma", (t.ZERO, t.ONE)))
    if name not in ("Add", "Mul", "Pow", *_OURS):
        raise _Foreign
    parts = tuple(_read(argument, symbols) for argument in value.args)
    if name == "Pow":
        return t.Pow(*parts)
    return t.Apply(_OURS[name], parts) if name in _OURS else t.Add(parts) if name == "Add" else t.Mul(parts)
