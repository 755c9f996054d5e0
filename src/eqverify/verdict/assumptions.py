"""The conditions under which a claim's sides are defined, for the reader of a verdict."""

from __future__ import annotations

from collections.abc import Iterator

from ..core import terms as t
from ..core.functions import FUNCTIONS, apply
from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.sizes import whole
from ..core.tree import free_symbols, root_variable, walk


def _sign(term: t.Term) -> int:
    """2 if the term's form shows it positive, 1 if not negative, else 0."""
    match term:
        case t.Num(value):
            return 2 if value > 0 else int(value == 0)
        case t.Const("e" | "pi") | t.Apply("exp" | "cosh" | "sigmoid" | "softplus" | "softmax" | "factorial"):
            return 2
        case t.Var(symbol):
            return 2 * (symbol.domain == "size")
        case t.Apply("sqrt" | "abs" | "norm", (inner,)):
            return max(1, _sign(inner))
        case t.Named(_, inner) | t.Entry(inner) | t.Big("sum", t.Over(_, t.ONE, t.Var(), None), inner):
            return _sign(inner)
        case t.Add(parts):
            signs = [_sign(part) for part in parts]
            return max(signs) if min(signs) else 0
        case t.Mul(parts):
            return min(map(_sign, parts))
        case t.Div(top, bottom):
            return _sign(top) if _sign(bottom) else 0
        case t.Pow(base, exponent):
            power = whole(exponent)
            return max(_sign(base), int(power is not None and power % 2 == 0))
    return 0


def _conditions(term: t.Term, smooth: bool) -> Iterator[t.Term]:
    match term:
        case t.Div(_, bottom):
            yield t.Rel("!=", bottom, t.ZERO)
        case t.Pow(base, exponent):
            power = whole(exponent)
            if power is not None and power < 0:
                yield t.Rel("!=", base, t.ZERO)
            elif power is None and not all(s.domain in ("integer", "size") for s in free_symbols(exponent)):
                yield t.Rel(">", base, t.ZERO)
        case t.Inverse(matrix):
            yield t.Rel("!=", apply("det", matrix), t.ZERO)
        case t.Apply(name, arguments) if domain := FUNCTIONS[name].domain:
            yield domain(*arguments)
        case t.Derivative(body, variable) if smooth:
            symbol = root_variable(variable).symbol
            for part in walk(body):
                if isinstance(part, t.Apply) and symbol in free_symbols(part):
                    yield from _kinks(part)


def _kinks(term: t.Apply) -> Iterator[t.Term]:
    match term:
        case t.Apply("abs" | "sign" | "relu" | "sqrt", (inner,)):
            yield t.Rel("!=", inner, t.ZERO)
        case t.Apply("max" | "min", (first, second)):
            yield t.Rel("!=", first, second)


def _evident(condition: t.Term, givens: tuple[t.Term, ...]) -> bool:
    match condition:
        case t.Rel(">" | "!=" | ">=" as operator, value, t.ZERO):
            positive = t.Rel(">", value, t.ZERO) in givens or t.Rel("<", t.ZERO, value) in givens
            if positive or _sign(value) > (operator != ">="):
                return True
    return not free_symbols(condition)


def assumptions(problem: Problem, relied_on: tuple[t.Term, ...] = (), *, refuted: bool = False) -> tuple[str, ...]:
    """The givens, then the conditions of being defined that do not go without saying.

    A counterexample may lie where pieces join, if the derivative exists there all the same. So those are not excluded.
    """
    found = [condition for part in walk(problem.claim) for condition in _conditions(part, smooth=not refuted)]
    needed = [condition for condition in (*found, *relied_on) if not _evident(condition, problem.givens)]
    return tuple(dict.fromkeys(map(to_latex, (*problem.givens, *needed))))
