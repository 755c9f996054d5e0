"""A normal form as a term again, so that the evaluator can check it."""

from fractions import Fraction

from eqverify.core import terms as t
from eqverify.core.functions import apply
from eqverify.prove.algebra import Atom, Poly, Table
from eqverify.prove.hypotheses import assume
from eqverify.prove.lowering import Findings, Lowering


class Unreadable(Exception):
    """The normal form holds an atom that stands for no term."""


def normal_form(term: t.Term, givens: tuple[t.Term, ...] = ()) -> t.Term:
    return read_back(Lowering(assume(Table(20_000), givens, (), Findings())).entry(term))


def read_back(poly: Poly) -> t.Term:
    terms = [
        t.Mul((t.number(Fraction(int(factor.p), int(factor.q))), *[_power(atom, power) for atom, power in monomial]))
        for monomial, factor in poly
    ]
    return t.Add((t.ZERO, *terms))


def _power(atom: Atom, power: int | Fraction) -> t.Term:
    return _atom(atom) if power == 1 else t.Pow(_atom(atom), t.number(Fraction(power)))


def _symbol(index: Atom) -> t.Symbol:
    return t.Symbol("u", domain="integer", tag=index.head[0])


def _over(index: Atom) -> t.Over:
    return t.Over(_symbol(index), read_back(index.args[0]), read_back(index.args[1]))


def _unless_zero(argument: t.Term, value: t.Term) -> t.Term:
    return t.Cases(((t.ZERO, t.Rel("=", argument, t.ZERO)),), value)


def _atom(atom: Atom) -> t.Term:
    args = [read_back(arg) for arg in atom.args]
    match atom.kind:
        case "index":
            return t.Var(_symbol(atom))
        case "entry":
            return t.Var(atom.head, tuple(args))
        case "pi":
            return t.Const("pi")
        case "inverse":
            return t.Div(t.ONE, args[0])
        case "reciprocal":
            return _unless_zero(args[0], t.Div(t.ONE, args[0]))
        case "log":
            return _unless_zero(args[0], apply("log", apply("abs", args[0])))
        case "zero":
            return t.Indicator(t.Rel("=", args[0], t.ZERO))
        case "base":
            return apply("abs", args[0])
        case "sign" | "exp" | "sin" | "cos":
            return apply(atom.kind, args[0])
        case "function":
            return apply(atom.head, *args)
        case "power":
            return t.Pow(*args)
        case "parity":
            return t.Pow(t.number(-1), args[0])
        case "sum" | "product" | "max":
            body = args[0]
            for index in atom.bound:
                body = t.Big({"product": "prod"}.get(atom.kind, atom.kind), _over(index), body)
            return body
        case "argmax":
            return t.Big("argmax", _over(atom.bound[0]), t.Big("sum", _over(atom.bound[1]), args[0]))
    raise Unreadable(atom.kind)
