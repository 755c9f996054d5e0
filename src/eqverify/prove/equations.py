"""Equations among the hypotheses, turned into rewrite rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import elementary
from .algebra import ONE, ZERO, Atom, Monomial, Poly, over, product, term
from .factoring import common_monomial, factor, numerator
from .facts import NULL, Contradiction, Fact, Rewrite, admits, family, instances

if TYPE_CHECKING:
    from .context import Context

# Kinds of atom that an equation may be solved for, the likeliest first.
_SOLVABLE = {"entry": 0, "call": 1, "opaque": 1, "mean": 1, "max": 2, "argmax": 2, "det": 2, "sum": 3, "product": 3}
_ARITHMETIC = ("index", "pi", "imaginary", "sign", "zero", "inverse", "reciprocal", "parity")


def difficulty(fact: Fact) -> tuple[int, int]:
    """Simple equations go first, since they rewrite the parts of the others."""
    depth = max([len(atom.inside) for atom in fact.poly.atoms if atom.kind != "entry"], default=0)
    return depth, any(len(monomial) > 1 or monomial[0][1] != 1 for monomial in fact.poly.terms if monomial)


def adopt(context: Context, fact: Fact) -> None:
    """Add an equation to a context that is being built."""
    stated = context.restated(fact)
    poly = _essence(context, stated.poly)
    if not poly or not stated.guard:
        return
    if context.nonzero(poly):
        if not stated.variables and stated.guard == ONE:
            raise Contradiction
        return
    if poly.indices != stated.poly.indices:
        poly = stated.poly
    home, stated = context.copy(), Fact(poly, NULL, stated.guard, fact.subject)
    context.equations.append(fact)
    if _mirrored(poly):
        context.symmetries.append(stated)
    elif rewrite := _orient(home, stated):
        context.rewrites.append(rewrite)
    else:
        context.facts.append(stated)
    context.forget()


def _essence(context: Context, poly: Poly) -> Poly:
    """The simplest polynomial with the same zeros."""
    if len(poly) > 1 and all(len(monomial) < 2 and all(p == 1 for _, p in monomial) for monomial in poly.terms):
        return numerator(context, poly)
    content, factors = factor(context, poly)
    parts = [part for part, power in factors if power > 0 and not context.nonzero(part)]
    parts = [part.atom.args[0] if part.atom and part.atom.kind in ("base", "sign") else part for part in parts]
    if len(parts) == 1:
        return elementary.monotone_core(context, parts[0]) or parts[0]
    return product(parts) * content


def _mirrored(poly: Poly) -> bool:
    """Is this f(…, i, j, …) ± f(…, j, i, …)?"""
    atoms = poly.atoms
    if len(poly) != 2 or len(atoms) != 2 or family(atoms[0]) != family(atoms[1]) or atoms[0].bound:
        return False
    if {abs(poly.terms.get(((atom, 1),), 0)) for atom in atoms} != {abs(poly.terms[poly.leading])}:
        return False
    return bool(poly.indices) and sorted(arg.key for arg in atoms[0].args) == sorted(arg.key for arg in atoms[1].args)


def _follows(atom: Atom, other: Atom) -> bool:
    """Is `other` an earlier member of the same sequence?"""
    return any(
        (gap := (mine - theirs).number) is not None and gap > 0 and mine.indices
        for mine, theirs in zip(atom.args, other.args, strict=True)
    )


def _orient(home: Context, fact: Fact) -> Rewrite | None:
    poly, variables = fact.poly, set(fact.variables)

    def preference(atom: Atom) -> tuple[bool, int, bool, int, int]:
        wanted = fact.subject is not None and (
            atom is fact.subject or (family(atom) == family(fact.subject) and not atom.bound)
        )
        return not wanted, _SOLVABLE.get(atom.kind, 4), atom.whole, -len(atom.bound), -atom

    for atom in sorted(poly.atoms, key=preference):
        line = poly.linear_in(atom)
        if line is None or atom.kind in _ARITHMETIC or not variables <= atom.indices or not home.nonzero(line[0]):
            continue
        if atom.kind in ("base", "exp") and line[0].number is None:
            continue
        others = line[0].inside | line[1].inside
        kin = [other for other in others if family(other) == family(atom)] if variables and not atom.bound else []
        if all(_follows(atom, other) for other in kin):
            right = -line[1] * elementary.invert(home, line[0], safe=fact.guard == ONE)
            return Rewrite(((atom, 1),), home.reduce(right), fact, home, recursive=bool(kin))
    if any(power < 0 for _, power in common_monomial(poly)):
        return None
    left = max(poly.terms, key=lambda monomial: (sum(power for _, power in monomial), monomial[::-1]))
    if term(left).indices != variables or all(atom.kind in _ARITHMETIC for atom, _ in left):
        return None
    if len(left) == 1 and left[0][1] == 1:
        return None
    return Rewrite(left, term(left) - poly * (1 / poly.terms[left]), fact, home)


def _is_atomic(rewrite: Rewrite) -> bool:
    return len(rewrite.left) == 1 and rewrite.left[0][1] == 1


def rewrite_atom(context: Context, atom: Atom) -> Poly:
    key = ("rewritten", atom)
    if key not in context.memo:
        # While the rules are tried, the atom stands for itself.
        context.memo[key] = atom.poly
        context.memo[key] = _rewritten(context, atom)
    result: Poly = context.memo[key]
    return result


def _mirror_image(context: Context, atom: Atom, fact: Fact) -> Poly | None:
    """What a symmetry makes of an atom, if that puts its indices in order."""
    first, second = fact.poly.atoms
    if family(first) != family(atom):
        return None
    instance = {
        arg.atom: value
        for arg, value in zip(first.args, atom.args, strict=True)
        if arg.atom in fact.variables and arg.atom
    }
    if len(instance) != len(fact.variables) or not admits(context, fact, instance):
        return None
    before, after = (tuple(context.substitute(arg, instance) for arg in side.args) for side in (first, second))
    sign = -fact.poly.terms[((second, 1),)] / fact.poly.terms[((first, 1),)]
    if before == after == atom.args and sign == -1:
        return ZERO
    if before == atom.args and [arg.key for arg in after] < [arg.key for arg in before]:
        return context.make(atom.kind, atom.head, after, whole=atom.whole) * sign
    return None


def _rewritten(context: Context, atom: Atom) -> Poly:
    for fact in context.symmetries:
        if (image := _mirror_image(context, atom, fact)) is not None:
            return image
    for rewrite in context.rewrites:
        pattern, fact = rewrite.left[0][0], rewrite.fact
        if not _is_atomic(rewrite) or family(pattern) != family(atom) or len(pattern.bound) != len(atom.bound):
            continue
        if rewrite.recursive and not _unfolds(atom, fact):
            continue
        for instance in instances(fact.variables, rewrite.pattern, atom.poly):
            if not instance and pattern is not atom:
                break
            if not admits(context, fact, instance):
                continue
            found = rewrite.home.substitute(rewrite.pattern, instance)
            if len(found) == 1 and (scale := found.terms.get(((atom, 1),))):
                return context.rebuild(rewrite.right, instance) * (1 / scale)
    return atom.poly


def _unfolds(atom: Atom, fact: Fact) -> bool:
    """Unfolding a recurrence must stop somewhere: at the start of its range, or at the member with no offset."""
    if any(arg.offset > 0 and arg.number is None for arg in atom.args):
        return True
    return not atom.args[0].indices and all(variable.low is not None for variable in fact.variables)


def rewrite_monomial(context: Context, monomial: Monomial) -> Poly | None:
    have = dict(monomial)
    families = {family(atom) for atom in have}
    for rewrite in context.rewrites:
        if _is_atomic(rewrite) or any(family(atom) not in families for atom, _ in rewrite.left):
            continue
        for instance in instances(rewrite.fact.variables, rewrite.pattern, term(monomial)):
            found = rewrite.home.substitute(rewrite.pattern, instance, False)
            if len(found) != 1:
                continue
            ((left, scale),) = found
            divides = bool(left) and all(have.get(atom, 0) >= power for atom, power in left)
            # With t² = c, a negative power of t can be raised instead.
            lifts = len(left) == 1 and have.get(left[0][0], 0) < 0 and bool(rewrite.right.number)
            if (divides or lifts) and admits(context, rewrite.fact, instance):
                right = context.rebuild(rewrite.right, instance) * (1 / scale)
                return right * term(over(monomial, left)) if divides else term(monomial) * term(left) * right**-1
    return None


def finite_values(context: Context, atom: Atom) -> list[Poly] | None:
    """The values of an atom that its bounds, or an equation such as t² = 1, confine to a few numbers."""
    if atom.kind == "entry" and atom.whole and atom.args:
        for low in (0, 1):
            if context.nonnegative(atom.poly - low) and context.nonnegative(low + 1 - atom.poly):
                return [ONE * low, ONE * (low + 1)]
    for rewrite in context.rewrites:
        if len(rewrite.left) == 1 and family(rewrite.left[0][0]) == family(atom) and not _is_atomic(rewrite):
            power = term(((atom, rewrite.left[0][1]),))
            relation = power - context.reduce(power)
            if relation.atoms == [atom]:
                lines = [part.linear_in(atom) for part, _ in factor(context, relation)[1]]
                if all(lines):
                    return [-line[1] * line[0] ** -1 for line in lines if line]
    return None
