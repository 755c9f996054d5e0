"""Derivatives of normal forms, by the chain rule through each kind of atom."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction

from ..core.terms import Symbol
from ..record import record
from . import arrays, binders, elementary, special, sums, trigonometry
from .algebra import ONE, ZERO, Atom, GiveUp, Poly, add, over, partition, product, rational, term
from .context import Context
from .factoring import common_monomial, numerator
from .facts import NONZERO, Fact
from .rebuilding import Hook, Rebuilder

_KINK = "kink"
_ROOT = Fraction(1, 2)


@record
class Opaque:
    """The head of a term that is not understood, and the symbols that it mentions besides the atom's arguments."""

    key: Hashable
    symbols: frozenset[Symbol] = frozenset()


def mentions(atom: Atom, symbol: Symbol) -> bool:
    return any(
        part.head == symbol or (isinstance(part.head, Opaque) and symbol in part.head.symbols) for part in atom.inside
    )


def differentiate(context: Context, poly: Poly, symbol: Symbol, at: tuple[Poly, ...]) -> tuple[Poly, list[Fact]]:
    """The derivative by one entry of `symbol`, and the facts that keep the point away from kinks and jumps.

    The context must know only what holds in a whole neighbourhood.
    """
    result = _Derivative(context, symbol, at).poly(poly)
    kinks = [Fact(atom.args[0], NONZERO, atom.args[1]) for atom in sorted(result.inside) if atom.head == _KINK]
    if kinks:
        hook = Hook(lambda atom, _: ZERO if atom.head == _KINK else None)
        result = Rebuilder(context, {}, safe=True, everything=True, hook=hook).poly(result)
    return result, kinks


class _Derivative:
    def __init__(self, context: Context, symbol: Symbol, at: tuple[Poly, ...]) -> None:
        self.context, self.symbol, self.at = context, symbol, at
        self.taken = frozenset(index for value in at for index in value.indices)
        self.known: dict[Atom, Poly] = {}

    def poly(self, poly: Poly) -> Poly:
        """Piece by piece, with due care where the pieces meet."""
        result = self.formal(poly)
        for edge in self.edges(poly):
            result = self.mended(poly, result, edge)
        return result

    def formal(self, poly: Poly) -> Poly:
        parts = []
        for monomial, coefficient in poly:
            for atom, power in monomial:
                if inner := self.atom(atom):
                    # For exp and roots, `atom` gives the derivative of the logarithm.
                    rest = monomial if atom.kind in ("exp", "base") else over(monomial, ((atom, 1),))
                    parts.append(term(rest, coefficient * rational(power)) * inner)
        self.context.table.spend(len(parts))
        return self.context.reduce(add(parts))

    def edges(self, poly: Poly) -> list[Poly]:
        """The polynomials whose signs select the pieces, leaving aside those under a binder."""
        found: list[Poly] = []
        for atom in poly.atoms:
            if not atom.bound and mentions(atom, self.symbol):
                found += [edge for arg in atom.args for edge in self.edges(arg)]
                found += atom.args if atom.kind in ("sign", "zero") else ()
        return list(dict.fromkeys(found))

    def mended(self, poly: Poly, slope: Poly, edge: Poly) -> Poly:
        """Correct the derivative on the surface edge = 0."""
        context = self.context
        sign, null = (context.table.atom(kind, None, (edge,), whole=True) for kind in ("sign", "zero"))

        def piece(value: Poly, side: int) -> Poly:
            return context.substitute(value, {sign: ONE * side, null: ONE * (not side)}, safe=False)

        def vanishes_there(value: Poly) -> bool:
            for atom in edge.atoms:
                if (line := edge.linear_in(atom)) and line[0].number and atom.kind != "index":
                    value = context.substitute(value, {atom: -line[1] * line[0] ** -1}, safe=False)
                    break
            return not numerator(context, context.reduce(value * null.poly))

        if any(atom.kind in ("reciprocal", "log", "power") and atom.args[0] == edge for atom in poly.inside):
            # A piece is singular there, so nothing is known of the derivative, not even that there is none.
            unknown = context.table.atom("opaque", Opaque(context.table.fresh()), (poly, *self.at))
            return slope + elementary.zero(context, edge) * unknown.poly
        above, slope_above = piece(poly, 1), piece(slope, 1)
        jumps = (above - piece(poly, -1), above - piece(poly, 0), slope_above - piece(slope, -1))
        if all(map(vanishes_there, jumps)):
            return context.reduce(slope + (slope_above - piece(slope, 0)) * null.poly)
        plain = [
            line for atom in edge.atoms if (line := edge.linear_in(atom)) and line[0].number and atom.kind == "entry"
        ]
        if not plain and any(atom.kind in ("sign", "zero") for atom in edge.atoms):
            return slope  # such an edge may be 0 on a whole region, which must not be assumed away
        # A marker carries the kink through the sums around it. It counts only where the variable moves the edge.
        if not (speed := self.formal(edge)):
            return slope
        moves = term(partition(common_monomial(speed), lambda atom: atom.kind == "zero" and atom.args[0].whole)[0])
        return slope + context.table.atom("opaque", _KINK, (edge, moves)).poly * speed

    def atom(self, atom: Atom) -> Poly:
        if atom not in self.known:
            self.known[atom] = self.context.reduce(self.rule(atom)) if mentions(atom, self.symbol) else ZERO
        return self.known[atom]

    def opened(self, atom: Atom, taken: frozenset[Atom] = frozenset()) -> tuple[tuple[Atom, ...], Poly]:
        """A binder's indices, named apart from the variable's, and its body."""
        opened = sums.open_sum(self.context, atom, atom.indices | self.taken | taken)
        if opened is None or any(mentions(index, self.symbol) for index in atom.bound):
            raise GiveUp("a limit depends on the variable")
        return opened

    def rule(self, atom: Atom) -> Poly:
        context, x = self.context, atom.args[0] if atom.args else ZERO
        match atom.kind:
            case "entry" if not any(mentions(part, self.symbol) for arg in atom.args for part in arg.atoms):
                return product(elementary.zero(context, a - b) for a, b in zip(atom.args, self.at, strict=True))
            case "sign" | "zero" | "argmax":
                return ZERO
            case "opaque" if atom.head == _KINK:
                return ZERO
            case "exp":
                return self.formal(x)
            case "log" | "base":
                return self.formal(x) * elementary.invert(context, x)
            case "inverse" | "reciprocal":
                return -self.formal(x) * atom.poly**2
            case "sin" | "cos":
                return self.formal(x) * trigonometry.partner(context, atom) * (1 if atom.kind == "sin" else -1)
            case "power":
                index = atom.args[1]
                by_base = self.formal(x) * index * elementary.power(context, x, index - 1)
                return by_base + self.formal(index) * atom.poly * elementary.log(context, x)
            case "function":
                return self.function(atom)
            case "call":
                return self.call(atom)
            case "sum":
                indices, body = self.opened(atom)
                return sums.total(context, indices, self.poly(body))
            case "product":
                indices, body = self.opened(atom)
                if context.nonzero(body):
                    return atom.poly * sums.total(context, indices, self.poly(body) * elementary.invert(context, body))
                rival = context.table.new_index(indices[0].low, indices[0].high, [*atom.indices, *self.taken, *indices])
                skipped = elementary.zero(context, rival.poly - indices[0].poly)
                others = context.reduce(skipped + (1 - skipped) * context.substitute(body, {indices[0]: rival.poly}))
                return sums.total(context, indices, self.poly(body) * binders.product_over(context, rival, others))
            case "max":
                # Where a maximum is differentiable, it moves with a member that attains it.
                (i,), body = self.opened(atom)
                return context.substitute(self.poly(body), {i: binders.argmax_over(context, i, body)})
            case "mean":
                return binders.mean(context, self.poly(x))
            case "det" if context.nonzero(atom.poly):
                (i, j), body = self.opened(arrays.table_of(x))
                inverse = arrays.inverse_entry(context, x, j.poly, i.poly)
                return atom.poly * sums.total(context, (i, j), inverse * self.poly(body))
            case "matrix":
                (i, j), body = self.opened(arrays.table_of(x), atom.indices)
                left = arrays.inverse_entry(context, x, atom.args[1], i.poly)
                right = arrays.inverse_entry(context, x, j.poly, atom.args[2])
                return -sums.total(context, (i, j), left * self.poly(body) * right)
        raise GiveUp(f"no rule for the derivative of {atom.kind}")

    def function(self, atom: Atom) -> Poly:
        context, x = self.context, atom.args[-1]
        match atom.head:
            case "floor":
                return ZERO
            case "arcsin":
                outer = elementary.magnitude(context, 1 - x * x, -_ROOT)
            case "arctan":
                outer = elementary.invert(context, context.reduce(x * x + 1), safe=True)
            case "erf":
                scale = elementary.magnitude(context, context.table.atom("pi").poly, -_ROOT)
                outer = elementary.exp(context, context.reduce(-x * x)) * scale * 2
            case "gamma":
                outer = atom.poly * special.function(context, "polygamma", (ZERO, x))
            case "polygamma" if not self.formal(atom.args[0]):
                outer = special.function(context, "polygamma", (atom.args[0] + 1, x))
            case _:
                raise GiveUp(f"no rule for the derivative of {atom.head}")
        return outer * self.formal(x)

    def call(self, atom: Atom) -> Poly:
        context, head = self.context, atom.head
        parts = []
        for place, arg in enumerate(atom.args):
            if not any(mentions(part, self.symbol) for part in arg.atoms):
                continue
            if not head.indices <= place < len(atom.args) - 2 * len(head.derivatives):
                raise GiveUp("an index depends on the variable")
            partial = replace(head, derivatives=(*head.derivatives, place))
            if arg.atom is not None and arg.atom.kind == "table":
                (i, j), body = self.opened(arg.atom, atom.indices)
                outer = arrays.call(context, partial, (*atom.args, i.poly, j.poly))
                parts.append(sums.total(context, (i, j), outer * self.poly(body)))
            else:
                parts.append(arrays.call(context, partial, (*atom.args, ONE, ONE)) * self.formal(arg))
        return add(parts)
