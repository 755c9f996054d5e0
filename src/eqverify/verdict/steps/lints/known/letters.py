"""Whether a text uses its symbols as a known formula uses its letters: the same where they recur, and no others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from .aligning import Edit, State, is_same
from .library import Known
from .trees import Tree

Uses = Sequence[tuple[Tree, Tree]]


def settled(state: State, known: Known, *, update: bool) -> State | None:
    """The alignment with its edit of a symbol, if it has one; None if it needs more than one edit.

    An `update` may write one x for both xₜ and xₜ₊₁."""
    edits = [state.edit] if state.edit else []
    values: defaultdict[str, list[Tree]] = defaultdict(list)
    for ours, theirs in state.uses:
        values[ours.key].append(theirs)
    usual = {key: max(found, key=lambda one: sum(is_same(one, b) for b in found)) for key, found in values.items()}
    odd = [(one, usual[key]) for key, found in values.items() for one in found if not is_same(one, usual[key])]
    if len(odd) == 2 and is_same(odd[0][0], odd[1][1]) and is_same(odd[0][1], odd[1][0]):
        edits.append(Edit("symbol", "two symbols have changed places", odd[0][0].span))
    else:
        edits += (Edit("symbol", "a symbol that must recur differs", one.span) for one, _ in odd)
    if odd and state.omitted:
        return None  # an argument that was passed over may be the one that recurs
    letters = tuple({ours.key: (ours, usual[ours.key]) for ours, _ in state.uses}.values())
    for found in _families(letters, update):
        if found is None:
            return None
        edits.append(found)
    if len(edits) > 1 or (edits and (_is_rearranged(state) or not _is_telling(edits[0], state.uses, known))):
        return None
    edit = edits[0] if edits and edits[0].kind not in known.allows else None
    return State(letters, edit, 0, state.spare, state.omitted)


def _is_rearranged(state: State) -> bool:
    """Whether what is left over has only the formula's own symbols, and so may make up for the edit."""
    own = frozenset().union(*(theirs.letters for _, theirs in state.uses))
    return any(one.letters <= own for one in state.spare)


def _is_telling(edit: Edit, uses: Uses, known: Known) -> bool:
    """A letter that the text has nowhere may be 1 in its case."""
    met = known.needed.union(ours.label for ours, _ in uses)
    lost = edit.lost.operands if edit.lost else ()
    missed = all(one.label in met or one.label == r"\pi" for one in lost)
    return missed and all(_is_fixed(one, uses) for one in edit.relies_on)


def _is_fixed(piece: Tree, uses: Uses) -> bool:
    """A symbol that the text has only once may stand for the square or the negative of ours, unless it is ours."""
    while piece.head in ("mul", "call") and len(piece.factors) == 1:
        piece = piece.parts[0]
    values = [theirs for ours, theirs in uses if ours.label == piece.label]
    named = (one.parts[0] if one.head == "call" else one for one in values)
    usual = (piece.label, piece.label.upper())  # N for n, but not Σ for σ
    return not piece.free or len(values) > 1 or any(one.label in usual for one in named)


def _families(letters: Uses, update: bool) -> Iterator[Edit | None]:
    """The text has one letter for xᵢ, xⱼ and x̄, and keeps xₜ and xₜ₊₁ one step apart."""
    for label in dict.fromkeys(ours.label for ours, _ in letters):
        members = [pair for pair in letters if pair[0].label == label]
        stems = [theirs.stem for _, theirs in members]
        stem = max(stems, key=stems.count)
        for _, theirs in members:
            if theirs.stem != stem:
                told = stems.count(stem) > 1 or any(mark.isalpha() for one, _ in members for mark in one.marks)
                plain = theirs.head == "name" and (theirs.parts or theirs.marks)
                yield Edit("symbol", "a letter that must recur differs", theirs.span) if told and plain else None
        for (a, first), (b, second) in combinations(members, 2):
            ours_apart, theirs_apart = _steps_apart(a, b), _steps_apart(first, second)
            if first.key == second.key:
                if not (update and ours_apart):
                    yield Edit("index", "this index or argument must differ from the other", second.span)
            elif ours_apart and theirs_apart and ours_apart != theirs_apart:
                yield None
            elif ours_apart and _has_other_counter(first, second):
                yield Edit("index", "this index has another letter than that of the step beside it", second.span)


def _has_other_counter(first: Tree, second: Tree) -> bool:
    """xₜ beside xₖ₋₁."""
    indices = [one.parts[0] for one in (first, second) if one.head == "name" and len(one.parts) == 1]
    counters = [one.letters for one in indices if len(one.letters) == 1]
    return len(set(counters)) == 2 and any(one.head == "add" for one in indices)


def _steps_apart(first: Tree, second: Tree) -> float | None:
    """1 for xₜ₊₁ and xₜ."""
    if first.head != "name" or second.head != "name" or len(first.parts) != 1 or len(second.parts) != 1:
        return None
    a, b = first.parts[0], second.parts[0]
    if a.letters != b.letters or not a.letters:
        return None
    return sum(one.scale for one in a.terms if one.is_number) - sum(one.scale for one in b.terms if one.is_number)
