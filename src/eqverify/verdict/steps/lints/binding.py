"""A sum, a product, an integral or an extremum that is at odds with its own variable or limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import ENTRY_INDICES, INDEX_LETTERS, SIZE_LETTERS
from ....notation.names import Mention, items_of, literal_of, mention_of, simple_name, unbracketed
from ....notation.outline import Part, is_range
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import BESIDE, MINUS, ONE, label, labels, look, total
from ..operands import word_of
from .uses import Binder, Use, akin, doubt, has_dots, letters, usage

_COUNTS = SIZE_LETTERS | frozenset("BTk")


def misused_binders(part: Part, parts: Sequence[Part]) -> Iterator[Doubt]:
    for side in part.sides:
        for binder in usage(side).binders:
            if binder.kind != "other" and len(binder.variables) == 1 and (variable := mention_of(binder.variables[0])):
                yield from _rebound(binder)
                yield from _idle(binder, variable, side, part)
        yield from _miscounted(side)
    yield from _idle_range(part, parts)
    yield from _idle_members(part)


def _rebound(binder: Binder) -> Iterator[Doubt]:
    head, own, shown = binder.head, look(binder.variables[0]), spell(binder.variables[0])
    if not binder.counts or not isinstance(head, s.Scripts):
        return
    ranges = [one for one in items_of(head.sub or s.Blank()) if isinstance(one, s.Chain) and len(one.sides) == 2]
    starts = [one.sides[1] for one in ranges if look(one.sides[0]) == own and one.relations[0].name in ("=", "!=")]
    if any(look(limit) == own for limit in (*starts, *filter(None, [head.sup]))):
        yield doubt("rebound-index", f"${shown}$ is a limit of its own {binder.noun}", head)
    if (before := _just_before(binder)) and own in map(look, before.variables):
        yield doubt("rebound-index", f"${shown}$ is bound twice in a row", head)


def _just_before(binder: Binder) -> Binder | None:
    """The Σᵢ of Σᵢ Σⱼ."""
    return next((one for one in binder.outer if one.counts and Row.of(one.body).factors[0] is binder.head), None)


def _idle(binder: Binder, variable: Mention, side: s.Node, part: Part) -> Iterator[Doubt]:
    """Σᵢ c is n c, and a loss depends on θ without showing it. A slip has something else in the variable's place."""
    inside, letter = usage(side).inside(binder), variable.name.letter
    if any(one.name in binder.names for one in inside):
        return
    if not variable.name.unbolded.bare or variable.indices or (binder.counts and variable.name.capital):
        return  # a capital names the set that is summed over
    reach = (binder.body,) if binder.counts else (binder.body, *binder.rest)
    # A sum over x may be written with X, but I is never the index i.
    spellings = {letter} if letter in INDEX_LETTERS else {letter, letter.swapcase()}
    if any(spellings & letters(node) for node in reach):
        twins = [one for one in inside if one.mention.name.letter == letter and not binder.counts]
        rivals = twins if all(one.mention.name.accents or one.mention.name.sup for one in twins) else []
    else:
        rivals = _other_indices(binder, side, part) or _without_index(binder, inside, part) if binder.counts else []
        timed = binder.counts and letter == "t"  # any term may depend on the time without showing it
        plain = [one for one in inside if one.is_variable and one.free and not (timed or (binder.counts and one.owner))]
        # A sum over the samples x may have their labels and scores, and in ∫ u dv one name depends on the other.
        several, bare = len({one.name for one in plain}) > 1, simple_name(binder.body) is not None
        hidden = (binder.counts and several) or (binder.kind == "integral" and bare)
        akins = [one for one in plain if akin(letter, one.name) and one.name not in letters(binder.head)]
        rivals = rivals or ([] if hidden else akins)
    if rivals:
        message = f"the {binder.noun} over ${spell(binder.variables[0])}$ never uses it"
        yield doubt("unused-index", f"{message}, and has ${spell(rivals[0].node)}$", binder.head)


def _other_indices(binder: Binder, side: s.Node, part: Part) -> list[Use]:
    inside = usage(side).inside(binder)
    fair = {name for use in inside for inner in use.under[len(binder.outer) + 1 :] for name in inner.names}
    # A sum over the members of Cₖ may count them, with a term that depends on k alone.
    if isinstance(binder.head, s.Scripts) and isinstance(among := binder.head.sub, s.Chain):
        fair |= letters(among) if among.relations[0].name == "in" else set()
    # Σᵢ Σⱼ may well have only i, and so may a sum whose limit depends on i.
    for outer in binder.outer:
        if outer.counts and (_just_before(binder) or outer.names & labels(binder.head)):
            fair |= outer.names
        fair |= outer.names if outer.kind == "extremum" else set()
        fair |= outer.names - ENTRY_INDICES  # Σₙ log Σₖ p(xₙ, zₙ) lets k run over the values of zₙ
    # Where a sum was split into several, one of them may be left with only the indices of the whole equation.
    split = (one for one in usage(side).binders if look(one.head) == look(binder.head))
    if side is not part.sides[0] and any(one.names & letters(one.body) for one in split):
        fair |= usage(part.sides[0]).free.keys()
    return [use for use in inside if use.is_index and use.name in INDEX_LETTERS - fair]


def _without_index(binder: Binder, inside: list[Use], part: Part) -> list[Use]:
    """The y of Σᵢ log y, beside yᵢ."""
    owners = (mention_of(use.owner) for use in usage(part.node).uses if use.owner and use.name in binder.names)
    families = {label(one) for one in owners if one}
    return [use for use in inside if use.under[-1] is binder and use.name in families and use.is_variable]


def _miscounted(side: s.Node) -> Iterator[Doubt]:
    """The mean of m terms that is divided by n, where n stands for nothing else."""
    sums = {one.head.start: one for one in usage(side).binders if one.kind == "sum"}
    for row in (Row.of(node) for node in s.walk(side) if isinstance(node, s.Product)) if sums else ():
        for place, (head, after) in enumerate(pairwise(row.factors[1:]), 1):
            slashed = place == 2 and row.signs[1].name == "/"
            binder, divisor = sums.get(head.start), _reciprocal_of(unbracketed(row.part(place - 1 - slashed, place)))
            if not (binder and (top := binder.top) and divisor) or word_of(after) == "sum":
                continue
            if look(unbracketed(divisor)) == look(total([(BESIDE, ONE), (MINUS, top)])):
                yield doubt(
                    "mismatched-limit", f"a sum of ${spell(top)}$ terms is divided by a negative count", divisor
                )
            name, unused = simple_name(divisor), _COUNTS - letters(binder.body) - letters(head)
            whole = not (isinstance(head, s.Scripts) and isinstance(head.sub, s.Chain) and labels(head.sub.sides[-1]))
            if name and name.letter in unused and whole and (simple_name(top) or literal_of(top)):
                message = f"a sum of ${spell(top)}$ terms is divided by ${spell(divisor)}$"
                yield doubt("mismatched-limit", message, divisor, top)


def _reciprocal_of(node: s.Node) -> s.Node | None:
    match node:
        case s.Frac(s.Number("1"), divisor) | s.Product((s.Number("1"), divisor), (s.Operator("/"),)):
            return divisor
    return None


def _idle_range(part: Part, parts: Sequence[Part]) -> Iterator[Doubt]:
    """The statement is made for all j, and is about i."""
    beside = [one.node for one in parts if one.row == part.row]
    ranges = [one for one in (*part.guards, *filter(is_range, beside)) if one is not part.node]
    stated = frozenset().union(*map(letters, ranges))
    used = frozenset().union(*(letters(one) for one in beside if not is_range(one)))
    loose = [one for one in usage(part.node).free.values() if one.is_index and one.name in ENTRY_INDICES - stated]
    for node in ranges if len(loose) == 1 and not has_dots(part.node) else ():
        variable = node.sides[0] if isinstance(node, s.Chain) and is_range(node) else node
        name = simple_name(variable)
        if name and name.letter in INDEX_LETTERS - used:
            message = f"this is stated for each ${name.letter}$, but is about ${loose[0].name}$"
            yield doubt("unused-index", message, variable, loose[0].node)


def _idle_members(part: Part) -> Iterator[Doubt]:
    """The set of all y for which something holds of x."""
    for node in s.walk(part.node):
        match node:
            case s.Brackets("{", s.Listing((first, *rest), (s.Operator(":" | "|"), *_))):
                member = first.sides[0] if isinstance(first, s.Chain) and first.relations[0].name != "=" else first
                name, written = simple_name(member), frozenset().union(*map(letters, rest))
                if name is None or name.letter.lower() in {one.lower() for one in written}:
                    continue
                uses = [use for one in rest for use in usage(one).free.values() if use.is_variable and not use.owner]
                if rival := next((use for use in uses if akin(name.letter, use.name)), None):
                    message = f"the condition on ${spell(member)}$ never uses it, and has ${spell(rival.node)}$"
                    yield doubt("unused-index", message, rival.node, member)
