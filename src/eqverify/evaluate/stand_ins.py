"""Named functions that are convex, smooth or Lipschitz by construction, to stand for one that is given to be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core import chance as c
from ..core import terms as t
from ..core.functions import apply
from ..core.minimisers import with_minimisers
from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import ONE, TWO, ZERO, Symbol, Term, minus
from ..core.tree import bare, for_all, fresh, opened, substitute, unknowns
from ..core.two_points import inner
from ..record import record
from .ledger import Unsupported


@record
class Choice:
    problem: Problem
    rows: tuple[tuple[str, str], ...] = ()
    """Each function and its formula, in LaTeX."""
    doubt: str = ""
    """Why agreement would not speak for every function that is allowed."""


@record
class _Function:
    """What is given of one unknown function."""

    call: t.Call
    qualities: dict[c.Quality, Term | None]
    taken: Sequence[Symbol]

    def new(self, letters: str, shaped: bool = False) -> Term:
        """A parameter of the stand-in, with a member for each of the function's."""
        names = {symbol.entry or symbol.name for symbol in self.taken}
        letter = next((letter for letter in letters if letter not in names), letters[0])
        shape = self.point.symbol.shape if shaped else ()
        symbol = Symbol(rf"\mathbf{{{letter}}}" if shape else letter, shape, entry=letter if shape else "")
        symbol = replace(symbol, family=self.call.symbol.family, sub=self.call.symbol.name + self.call.symbol.sub)
        return t.Var(fresh(symbol, self.taken), self.call.indices)

    @property
    def point(self) -> t.Var:
        point = self.call.arguments[0]
        assert isinstance(point, t.Var)
        return point


def _half(*factors: Term) -> Term:
    return t.Mul((t.Div(factors[0], TWO), *factors[1:]))


def _formulas(function: _Function) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each with the conditions on its parameters, plainest first."""
    u, qualities = function.point, function.qualities
    a, b, shift, offset = function.new("avw", True), function.new("bqr", True), function.new("ceh"), function.new("djk")
    # The slope of this ridge is at most 1, and comes as close to that as one likes.
    ridge = t.Div(minus(inner(a, u), offset), apply("sqrt", t.Add((inner(a, a), t.Pow(function.new("soz"), TWO)))))
    bent = "convex" in qualities or "concave" in qualities
    side = t.Neg(ONE) if "concave" in qualities else ONE
    strength = qualities.get("convex") or qualities.get("concave")
    if slope := qualities.get("lipschitz"):
        if strength:
            raise Unsupported("no function on all of space is both strongly convex and Lipschitz")
        cone = apply("sqrt", t.Add((t.Pow(function.new("soz"), TWO), inner(minus(u, b), minus(u, b)))))
        curved = [] if "smooth" in qualities else [cone, apply("softplus", ridge), *[apply("sin", ridge)] * (not bent)]
        for shape in (ridge, *curved):
            yield t.Add((t.Mul((side, slope, shape)), shift)), (t.Rel(">=", slope, ZERO),)
        return
    top = qualities.get("smooth") or function.new("LMK")
    bottom = strength or (ZERO if bent else t.Neg(top))
    huber = t.Cases(
        ((_half(ONE, t.Pow(ridge, TWO)), t.Rel("<=", apply("abs", ridge), ONE)),),
        minus(apply("abs", ridge), t.Div(ONE, TWO)),
    )
    # The second derivative of each lies between 0 and 1.
    curves = [_half(ONE, t.Pow(ridge, TWO)), huber, t.Mul((t.number(4), apply("softplus", ridge)))]
    curves += [] if "smooth" in qualities or not bent else [t.Pow(ridge, t.number(4))]
    bowl = [] if bottom == ZERO else [_half(bottom, inner(u, u))]
    shapes = [_half(top, inner(u, u)), t.Add((_half(top, inner(u, u)), inner(b, u), shift))]
    shapes.append(t.Add((*bowl, inner(b, u), shift)))
    shapes += [t.Add((*bowl, t.Mul((minus(top, bottom), curve)), inner(b, u), shift)) for curve in curves]
    for shape in shapes:
        yield shape if side == ONE else t.Neg(shape), (t.Rel("<=", bottom, top),)


def with_stand_ins(problem: Problem) -> list[Choice]:
    """The problem for several choices of the functions that have given qualities."""
    if not any(isinstance(opened(given)[1], c.Regular) for given in problem.givens):
        return [Choice(problem)]
    problem, minimised = with_minimisers(problem)
    taken = list(unknowns(problem.claim, *problem.givens))
    functions: dict[Symbol, _Function] = {}
    ranges: dict[Symbol, tuple[t.Over, ...]] = {}
    others = []
    for given in problem.givens:
        overs, stated = opened(given)
        if not isinstance(stated, c.Regular):
            others.append(given)
            continue
        assert isinstance(stated.function, t.Lambda)
        call = bare(stated.function.body)
        plain = isinstance(call, t.Call) and call.arguments == tuple(map(t.Var, stated.function.parameters))
        if (
            not plain
            or not isinstance(call, t.Call)
            or call.symbol.shape
            or not all(isinstance(i, t.Var) for i in call.indices)
        ):
            raise Unsupported(f"no function is known of which ${to_latex(stated)}$")
        function = functions.setdefault(call.symbol, _Function(call, {}, taken))
        if function.call.indices != call.indices or (function.qualities.get(stated.quality) and stated.constant):
            raise Unsupported(f"two constants of one kind are given for ${call.symbol.name}$")
        function.qualities[stated.quality] = function.qualities.get(stated.quality) or stated.constant
        ranges[call.symbol] = overs
    doubt = ""
    for name in (name for name in minimised if "convex" not in functions[name].qualities):
        functions[name].qualities["convex"] = None  # so that the point where the gradient vanishes is the minimiser
        doubt = "it held for the convex functions that were tried, but convexity is not given"
    options = {symbol: list(_formulas(function)) for symbol, function in functions.items()}
    found = []
    for turn in range(max(map(len, options.values()))):
        values: dict[Symbol, Term] = {}
        rows, needed = [], []
        for symbol, function in functions.items():
            formula, conditions = options[symbol][turn % len(options[symbol])]
            indices = (index.symbol for index in function.call.indices if isinstance(index, t.Var))
            values[symbol] = t.Lambda((*indices, function.point.symbol), formula)
            rows.append((to_latex(function.call), to_latex(formula)))
            needed += [for_all(ranges[symbol], condition) for condition in conditions]
        givens = (*(substitute(given, values) for given in others), *needed)
        found.append(Choice(Problem(substitute(problem.claim, values), givens), tuple(rows), doubt))
    return found
