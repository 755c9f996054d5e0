"""How the terms of probability are printed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from .. import chance as c
from .. import terms as t
from ..laws import LAWS, law_of
from ..terms import Symbol, Term
from ..tree import general_member
from .pieces import Level, Piece, enclose, opened, script
from .symbols import spell

_OPERATORS = {"sum": r"\sum", "max": r"\max", "min": r"\min"}
_QUALITIES = {"convex": "strongly convex", "concave": "strongly concave", "lipschitz": "Lipschitz"}


class Printer(Protocol):
    def show(self, term: Term) -> Piece: ...
    def text(self, term: Term, level: Level = ...) -> str: ...
    def indices(self, terms: Sequence[Term]) -> list[str]: ...
    def operand(self, body: Term) -> str: ...


def show_chance(printer: Printer, term: Term) -> Piece | None:
    text = printer.text
    match term:
        case t.Expect(body):
            return Piece(r"\mathbb{E}" + enclose(text(body), "[", "]"))
        case c.Density(symbol, parameters, outcomes, given, below):
            inside = _outcomes(printer, outcomes) + (rf" \mid {_outcomes(printer, given)}" if given else "")
            inside += "; " + ", ".join(map(text, parameters[below:])) if parameters[below:] else ""
            name = spell(symbol, symbol.name, printer.indices(parameters[:below])).text
            return Piece(name + (enclose(inside) if outcomes else ""))
        case c.Pdf(law, point, parameters):
            return Piece(LAWS[law].latex + enclose(f"{text(point)}; {', '.join(map(text, parameters))}"))
        case c.Across("integral", bounds, body):
            marks = "".join(rf" \, \mathrm{{d}}{_bound(printer, one)}" for one in bounds)
            return opened(rf"\int {printer.show(body).at(Level.PRODUCT).safe}{marks}")
        case c.Across(operator, bounds, body):
            sign = _OPERATORS.get(operator) or rf"\operatorname*{{{operator}}}"
            return opened(f"{sign}_{{{_bounds(printer, bounds)}}} {printer.operand(body)}")
        case c.Mean(_, _, body):
            return Piece(rf"\mathbb{{E}}_{{{_measure(printer, term)}}}" + enclose(text(body), "[", "]"))
    statement = _statement(printer, term)
    return None if statement is None else Piece(statement, Level.RELATION)


def _statement(printer: Printer, term: Term) -> str | None:
    text = printer.text
    match term:
        case t.Distributed(variable, law, parameters):
            return rf"{text(variable)} \sim {_law(printer, law, parameters)}"
        case t.Independent(symbols):
            names = (text(general_member(s)) for s in symbols)
            return ", ".join(names) + r" \text{ are independent}"
        case c.Always(_, body):
            return text(body)
        case c.Values(stem, listed, low, high):
            members = rf"{text(low)}, \dots, {text(high)}" if low and high else ", ".join(map(text, listed))
            return rf"{stem} \in \{{{members}\}}" if members else rf"{stem} \text{{ is discrete}}"
        case c.Separate(left, right, given):
            condition = rf" \mid {_outcomes(printer, given)}" if given else ""
            return rf"{_outcomes(printer, left)} \perp {_outcomes(printer, right)}{condition}"
        case c.Copies(stems, identical):
            members = ", ".join(f"{stem}_i" for stem in stems)
            words = "i.i.d." if identical else "independent"
            return (f"({members})" if stems[1:] else members) + rf" \text{{ are {words}}}"
        case c.SameLaw(left, right):
            return rf"{text(left)} \overset{{d}}{{=}} {text(right)}"
        case c.UpTo("factor", left, right):
            return rf"{text(left)} \propto {text(right)}"
        case c.UpTo(_, left, right):
            return rf"{text(left)} = {text(right)} + \text{{const}}"
        case c.Regular(t.Lambda(_, body), quality, constant):
            if constant is None:
                return rf"{text(body)} \text{{ is {quality}}}"
            words = _QUALITIES.get(quality, quality)
            return rf"{text(body)} \text{{ is }} {text(constant, Level.FACTOR)}\text{{-{words}}}"
    return None


def _law(printer: Printer, law: str, parameters: Sequence[Term]) -> str:
    texts = [printer.text(one) for one in parameters]
    if law == "integers":
        return rf"{LAWS[law].latex}\{{{texts[0]}, \dots, {texts[1]}\}}"
    return LAWS[law].latex + enclose(", ".join(texts))


def _measure(printer: Printer, mean: c.Mean) -> str:
    if pdf := law_of(mean) if isinstance(mean.weight, c.Pdf) else None:
        return rf"{_bounds(printer, mean.bounds)} \sim {_law(printer, pdf.law, pdf.parameters)}"
    drawn = "" if isinstance(mean.weight, c.Density) else rf"{_bounds(printer, mean.bounds)} \sim "
    return drawn + printer.text(mean.weight)


def _span(printer: Printer, symbol: Symbol, first: Term, last: Term) -> str:
    return spell(symbol, symbol.name, [":".join(printer.indices((first, last)))]).text


def _bound(printer: Printer, bound: c.Bound) -> str:
    if bound.first and bound.last:
        return _span(printer, bound.symbol, bound.first, bound.last)
    return printer.text(t.Var(bound.symbol))


def _bounds(printer: Printer, bounds: Sequence[c.Bound]) -> str:
    return ", ".join(_bound(printer, one) for one in bounds)


def _outcome(printer: Printer, outcome: c.Outcome) -> str:
    value, spelling = outcome.value, outcome.spelling
    if outcome.last:
        member = value.body if isinstance(value, t.Lambda) else None
        symbol = member.symbol if isinstance(member, t.Var) else Symbol(spelling or outcome.name)
        return _span(printer, replace(symbol, template=""), outcome.indices[0], outcome.last)
    name = spelling + script("_", ",".join(printer.indices(outcome.indices)))
    return name if value == t.TRUE else f"{name} = {printer.text(value)}" if spelling else printer.text(value)


def _outcomes(printer: Printer, outcomes: Sequence[c.Outcome]) -> str:
    return ", ".join(_outcome(printer, one) for one in outcomes)
