"""A change of the syntax tree as the smallest edit of the author's own text that brings it about."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from ...errors import InputError
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import items_of, unbracketed
from ...notation.scope import Scope
from ...steps import Mend
from .likeness import look, swapped
from .neighbours import Change


def typed_out(change: Change, latex: str, scope: Scope) -> Mend:
    """The edit is read back, so it is offered only if it gives what was checked. One inside a macro may not."""

    def read(text: str) -> s.Node:
        return s.Listing(tuple(part.node for part in scope.parse(text)[1]), ())

    old, piece, whole = change.old, change.piece or change.old, read(latex)
    own = next((node for node in s.walk(whole) if _is_same(node, old)), None)
    news = (change.new, unbracketed(change.new))
    # Where the reader has regrouped the formula, the piece is read back alone.
    wanted = {look(swapped(whole, own, new)) for new in news} if own else set(map(look, news))
    for start, end, text in _edits(change, latex):
        edited = (mend := Mend(start, end, text, change.words)).applied(latex)
        try:
            found = read(edited) if own else items_of(read(edited[old.start : len(edited) - len(latex) + old.end]))[0]
        except (InputError, IndexError):
            continue
        if look(found) in wanted:
            return mend
    return Mend(piece.start, piece.end, None, change.words)


def _is_same(ours: s.Node, theirs: s.Node) -> bool:
    return (ours.start, ours.end, type(ours)) == (theirs.start, theirs.end, type(theirs))


def _edits(change: Change, latex: str) -> Iterator[tuple[int, int, str]]:
    """Smallest first: what differs between the two spellings, put where the wrong piece is; then the whole node."""
    old, piece = change.old, change.piece or change.old
    before, after = spell(old), spell(unbracketed(change.new) if "index" in change.within else change.new)
    typed = latex[piece.start : piece.end]
    if isinstance(piece, s.Operator):
        yield from ((piece.start, piece.end, sign) for sign in ("-", "+", "", r"\le", r"\ge") if sign != typed)
    if before in after:
        opening, _, closing = after.partition(before)
        yield old.start, old.end, opening + latex[old.start : old.end] + closing
    elif len(after) > len(before):
        changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        added = "".join(after[low:high] for kind, _, _, low, high in changes if kind != "equal").strip()
        yield piece.start, piece.end, f"{added} {typed}"
        yield piece.start, piece.end, typed + added
    elif piece is not old:
        mark = latex.rfind("^", old.start, piece.start)
        sign = max(latex.rfind(one, old.start, piece.start) for one in "+-")
        yield piece.start, piece.end, ""
        yield from ((at, max(piece.end, old.end * (at == mark)), "") for at in (mark, sign) if at >= 0)
    yield old.start, old.end, after
    yield old.start, old.end, f"{{{after}}}"
