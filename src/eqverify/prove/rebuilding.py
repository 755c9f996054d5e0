"""Substitution. Each atom that changes is built anew by its own constructor, so the result is in normal form."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..record import record
from . import arrays, binders, elementary, marginals, special, sums, trigonometry
from .algebra import ONE, Atom, Poly, add, partition, term
from .factoring import apart

if TYPE_CHECKING:
    from .context import Context
    from .facts import Instance


@record
class Hook:
    """A replacement for a whole family of atoms."""

    replace: Callable[[Atom, tuple[Poly, ...]], Poly | None]
    """Given an atom and its rebuilt arguments, what to put in its place; None for the atom itself."""
    indices: frozenset[Atom] = frozenset()
    """Those that are free in the replacements, which no binder may capture."""


class Rebuilder:
    """Replaces the atoms in `values`. With `everything` it rebuilds the others too, as a new context requires."""

    def __init__(
        self, context: Context, values: Instance, safe: bool, everything: bool = False, hook: Hook | None = None
    ) -> None:
        self.context, self.safe, self.everything, self.hook = context, safe, everything, hook
        self.values = {atom: value for atom, value in values.items() if value.atom is not atom or everything}
        self.others = frozenset([atom for atom in values if atom.kind != "index"])

    def poly(self, poly: Poly) -> Poly:
        if not self.everything and not self.others and poly.indices.isdisjoint(self.values):
            return poly
        context, parts = self.context, []
        context.table.spend(len(poly))
        for monomial, coefficient in poly:
            changing, same = (monomial, ()) if self.everything else partition(monomial, self.changes)
            result = ONE if not same and coefficient == 1 else term(same, coefficient)
            for atom, power in changing:
                if atom.kind == "base" and atom not in self.values:
                    result *= elementary.magnitude(context, self.poly(atom.args[0]), power, self.safe)
                else:
                    result *= elementary.atom_power(context, self.atom(atom), power, self.safe)
            parts.append(result)
        return context.reduce(parts[0] if len(parts) == 1 else add(parts))

    def changes(self, atom: Atom) -> bool:
        return self.everything or not atom.indices.isdisjoint(self.values) or not atom.inside.isdisjoint(self.others)

    def atom(self, atom: Atom) -> Poly:
        if atom in self.values:
            return self.values[atom]
        live = [
            (old, new)
            for old, new in self.values.items()
            if old in atom.inside and (old in atom.indices if old.kind == "index" else old.indices <= atom.indices)
        ]
        if not live and not self.everything:
            return atom.poly
        key = (atom, self.safe, self.everything, self.hook, *live)
        known: Poly | None = self.context.memo.get(key)
        if known is None:
            self.context.table.spend()
            known = self.context.memo[key] = self.binder(atom, dict(live)) if atom.bound else self.plain(atom)
        return known

    def limits(self, index: Atom) -> tuple[Poly | None, Poly | None]:
        low, high = index.low, index.high
        return None if low is None else self.poly(low), None if high is None else self.poly(high)

    def plain(self, atom: Atom) -> Poly:
        context = self.context
        if atom.kind == "index":
            return context.table.index(atom.head[0], *self.limits(atom), atom.whole).poly
        args = tuple([self.poly(arg) for arg in atom.args])
        if self.hook is not None and (replacement := self.hook.replace(atom, args)) is not None:
            return replacement
        match atom.kind:
            case "inverse" | "reciprocal":
                return elementary.invert(context, args[0], self.safe and atom.kind == "inverse")
            case "sign":
                return elementary.sign(context, args[0])
            case "zero":
                return elementary.zero(context, args[0])
            case "exp":
                return elementary.exp(context, args[0])
            case "log":
                return elementary.log(context, args[0])
            case "power":
                return elementary.power(context, args[0], args[1])
            case "parity":
                return elementary.power(context, term((), -1), args[0])
            case "sin" | "cos":
                return trigonometry.sin_cos(context, args[0])[atom.kind == "cos"]
            case "function":
                return special.function(context, atom.head, args)
            case "matrix":
                return arrays.inverse_entry(context, *args)
            case "call" if marginals.is_marginal(atom):
                return marginals.rebuilt(context, atom.head, args)
            case "call":
                return arrays.call(context, atom.head, args)
            case "det":
                return arrays.determinant(context, args[0])
            case "mean":
                return binders.mean(context, args[0])
        return context.make(atom.kind, atom.head, tuple([apart(context, arg) for arg in args]), whole=atom.whole)

    def binder(self, atom: Atom, values: Instance) -> Poly:
        context = self.context
        taken = [index for free in atom.indices for index in self.atom(free).indices]
        taken += [index for value in values.values() for index in value.indices]
        taken += self.hook.indices if self.hook else ()
        indices: list[Atom] = []
        for old in atom.bound:
            indices.append(context.table.new_index(*self.limits(old), taken + indices))
            values[old] = indices[-1].poly
        body = Rebuilder(context, values, self.safe, self.everything, self.hook).poly(atom.args[0])
        match atom.kind:
            case "sum":
                return sums.total(context, tuple(indices), body)
            case "product":
                return binders.product_over(context, indices[0], body)
            case "max":
                return binders.maximum_over(context, indices[0], body)
            case "argmax":
                return binders.first_best(context, indices[0], indices[1], body)
        return arrays.tabulate(context, indices[0], indices[1], body)
