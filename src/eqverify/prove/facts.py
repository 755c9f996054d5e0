"""What is known: the possible signs of polynomials, for all values of their indices, and how to find an instance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import TYPE_CHECKING

from ..memory import kept
from ..record import record
from .algebra import ONE, Atom, Monomial, Poly, term

if TYPE_CHECKING:
    from flint import fmpq

    from .context import Context

# A set of possible signs is a sum of these bits.
NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

Instance = dict[Atom, Poly]
_MOST_INSTANCES = 40


def negated(signs: int) -> int:
    """The possible signs of −x."""
    return (signs & NULL) | (POSITIVE if signs & NEGATIVE else 0) | (NEGATIVE if signs & POSITIVE else 0)


def multiplied(left: int, right: int) -> int:
    """The possible signs of a product."""
    return (right if left & POSITIVE else 0) | (negated(right) if left & NEGATIVE else 0) | (left & NULL)


class Contradiction(Exception):
    """The facts cannot all hold."""


@record
class Fact:
    """`poly` has one of `signs` at all values of its free indices where `guard` is 1."""

    poly: Poly
    signs: int
    guard: Poly = ONE
    subject: Atom | None = None
    """Of an equation: the atom that it was written to define."""

    @kept
    def variables(self) -> tuple[Atom, ...]:
        return tuple(sorted(self.poly.indices | self.guard.indices))

    @kept
    def generality(self) -> int:
        return len(self.variables)

    @kept
    def families(self) -> set[tuple[str, object]]:
        """Those of the atoms that vary with the indices."""
        return {family(atom) for atom in self.poly.atoms if atom.indices} or {family(atom) for atom in self.poly.atoms}


@record
class Rewrite:
    """An equation, read from left to right."""

    left: Monomial
    right: Poly
    fact: Fact
    home: Context
    """Knows only the earlier equations, so that instances of `left` can be built in it without vanishing."""
    recursive: bool = False
    """The right side holds other members of the family on the left."""

    @kept
    def pattern(self) -> Poly:
        return term(self.left)


def is_piecewise(poly: Poly) -> bool:
    return any(atom.kind in ("sign", "zero", "reciprocal", "argmax") or atom.head == "floor" for atom in poly.inside)


def family(atom: Atom) -> tuple[str, object]:
    """What two atoms must share if one is to be an instance of the other."""
    return atom.kind, None if atom.kind == "index" else atom.head


def _anchors(variable: Atom, pattern: Poly) -> list[tuple[Atom, fmpq, Poly]]:
    """The atoms of `pattern` that have `variable` in an argument, each with that argument's slope and offset."""
    if pattern not in variable.anchors:
        variable.anchors[pattern] = [
            (anchor, slope, line[1])
            for anchor in sorted(pattern.inside)
            if variable in anchor.indices and anchor.kind in ("entry", "call", "matrix")
            for arg in anchor.args
            if (line := arg.linear_in(variable)) and not line[1].indices and (slope := line[0].number)
        ]
    return variable.anchors[pattern]


def _candidates(variable: Atom, pattern: Poly, target: Poly) -> list[Poly]:
    """The values of `variable` that could make some part of `pattern` coincide with a part of `target`."""
    anchors = _anchors(variable, pattern)
    for anchor, slope, offset in anchors:
        kin = [atom for atom in sorted(target.inside) if atom.kind == anchor.kind and atom.head == anchor.head]
        found = [arg for atom in kin for arg in atom.args if arg.indices <= target.indices]
        if found:
            plainly = slope == 1 and not offset
            return [arg if plainly else (arg - offset) * (1 / slope) for arg in dict.fromkeys(found)]
    if anchors:
        return []
    plain = [atom for atom in sorted(target.inside) if atom.kind in ("index", "entry") and not atom.bound]
    return [atom.poly for atom in plain if atom.indices <= target.indices and atom.whole == variable.whole]


def instances(variables: Iterable[Atom], pattern: Poly, target: Poly) -> Iterator[Instance]:
    """Values of the variables that are worth trying. `admits` says whether they are allowed."""
    variables = tuple(variables)
    choices = product(*[_candidates(variable, pattern, target) for variable in variables])
    for values in islice(choices, _MOST_INSTANCES):
        yield dict(zip(variables, values, strict=True))


def admits(context: Context, fact: Fact, instance: Instance) -> bool:
    """Are these values certainly among those that the fact speaks of?"""
    for variable, value in instance.items():
        if variable.whole and not value.whole:
            return False
        if value.atom is variable and len(variable.indices) == 1:
            continue
        if variable.low is not None and not context.nonnegative(
            value - context.substitute(variable.low, instance, False)
        ):
            return False
        if variable.high is not None and not context.nonnegative(
            context.substitute(variable.high, instance, False) - value
        ):
            return False
    return fact.guard == ONE or context.rebuild(fact.guard, instance, False) == ONE
