"""The evidence that a false link is a slip: one small edit with which it holds."""

from __future__ import annotations

import re
from collections import Counter
from itertools import count

from ..core.problem import Link
from ..core.terms import Named, Term
from ..core.tree import canonical, free_symbols, unknowns, walk
from ..latex import syntax as s
from ..latex.parser import parse
from ..meaning import Lint, Scope
from ..notation.letters import INDEX_LETTERS
from ..verdict.clock import Clock
from ..verdict.edits import Edit, Side
from ..verdict.repairs import Repair, find_repair
from .sketch import Slip
from .suspicion import is_closed, ranges, relation, vocabulary
from .trial import Outcome, Trial

_EFFORT = 12000
"""Subterms that one search may read, so that a large formula is given fewer edits."""
_FEWEST_EDITS = 16
_MOST_SIGNS = 8
_USUAL_SCALARS = frozenset(r"\alpha \beta \gamma \eta \lambda \mu \rho \sigma \tau a b c k s t".split())  # noqa: SIM905
_NAME = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")
_STRUCTURE = frozenset({r"\frac", r"\left", r"\right", r"\cdot", r"\top", "T", *INDEX_LETTERS})


def repair(trial: Trial, link: Link, scope: Scope) -> Repair | None:
    """An edit that swaps one name for another is no evidence: it may stand for a substitution that the text makes."""
    rights = [other.right for other in trial.readable(scope)]
    if link.right not in rights:
        return None
    place = rights.index(link.right)
    claim, reads = relation(link), count()
    budget = max(_EFFORT // (_size(claim) * len(link.readings)), _FEWEST_EDITS) if claim else 6 * _FEWEST_EDITS

    def read(latex: str) -> list[Link]:
        if trial.role == "claim":
            return trial.links(latex, scope)
        if latex.count("0") < trial.latex.count("0") and not (claim and is_closed(claim)):
            return []  # a 0 is seldom mistyped, and often marks an intercept or a first step
        if _swaps_names(trial.latex, latex) or next(reads) > budget:
            return []
        links = trial.links(latex, scope)
        edited = relation(links[place]) if place < len(links) else None
        if claim and edited and not set(ranges(links[place])) <= set(ranges(link)):
            return []  # it may hold only because a range has become empty
        sides = ((claim.left, edited.left), (claim.right, edited.right)) if claim and edited else ()
        return links if all(_names(old) == _names(new) for old, new in sides) else []

    found = find_repair(
        trial.latex, link, link.readings[0], read, Clock(trial.options.timeout), trial.options, whole=False
    )
    return found if found and (trial.role == "claim" or _is_telling(trial, link, found)) else None


def _is_telling(trial: Trial, link: Link, found: Repair) -> bool:
    """Some edits work for other reasons than that they undo a slip."""
    claim = relation(link)
    if "inverse" in found.edit.words and "transpose" in found.edit.words:
        return False  # the step takes the matrix to be orthogonal
    if found.verdict != "proved" and (claim is None or any(one.arguments is not None for one in unknowns(claim))):
        return False  # what a function that is only named stands for was guessed, and a few points prove no guess
    reordered = "swapped" in found.edit.words
    # Shapes that clash were often only guessed, and any edit that changes the guess would seem to mend them.
    if claim is None:
        return (reordered or "transpose" in found.edit.words) and not _has_tuple(trial, link)
    # In dᵀλd a plain λ may have been taken for a vector, and then putting the factors in another order mends nothing.
    guessed = any(symbol.shape and symbol.name in _USUAL_SCALARS for symbol in unknowns(claim))
    return not (guessed and reordered)


def _has_tuple(trial: Trial, link: Link) -> bool:
    """Nothing says whether [1, 1] is a row or a column."""
    nodes = [node for node in s.walk(parse(trial.latex, trial.macros)) if link.start <= node.start < link.end]
    called = {id(factor) for node in nodes if isinstance(node, s.Product) for factor in node.factors[1:]}
    return any(isinstance(n, s.Brackets) and isinstance(n.body, s.Listing) and id(n) not in called for n in nodes)


def _names(side: Term) -> tuple[object, ...]:
    """A text may write x for the xᵢ at hand, so an edit that takes one for the other swaps names too."""
    return vocabulary(side), {symbol.name for symbol in free_symbols(side) if symbol.family}


def _size(claim: Term) -> int:
    """A definition is read anew at each use."""
    return sum(sum(1 for _ in walk(part)) if isinstance(part, Named) else 1 for part in walk(claim))


def _swaps_names(old: str, new: str) -> bool:
    before, after = (Counter(name for name in _NAME.findall(text) if name not in _STRUCTURE) for text in (old, new))
    return bool(before - after and after - before)


def sign_edit(slip: Slip) -> Edit:
    sign = slip.sign
    if sign.name == "+":
        return Edit(sign.start, sign.end, "-", "with − here")
    if slip.leading:
        return Edit(sign.start, sign.end, "", "without this −")
    return Edit(sign.start, sign.end, "+", "with + here")


def sign_edits(trial: Trial, link: Link) -> list[Edit]:
    """Each + and − of a link's right side, turned."""
    edits = Side(trial.latex, link.right, link.end).signs()
    return [edit for edit in edits if trial.latex[edit.start : edit.end] in ("+", "-", "−")][:_MOST_SIGNS]


def mended(trial: Trial, link: Link, scope: Scope, edit: Edit) -> Outcome | None:
    """The link's check after an edit of one character, if it then holds."""
    links = trial.readable(scope, edit.applied(trial.latex))
    edited = next((one for one in links if abs(one.right - link.right) <= 1), None)
    claim = relation(edited) if edited else None
    if not edited or not claim:
        return None
    # An edit that only makes the two sides alike shows nothing, if the text may be using some function's symmetry.
    symmetric = any(symbol.family or symbol.arguments is not None for symbol in unknowns(claim))
    return None if symmetric and canonical(claim.left) == canonical(claim.right) else trial.passing(edited, scope)


def warning(slip: Slip) -> Lint:
    words = sign_edit(slip).words
    message = {
        "algebra": f"this step could not be decided, but it looks false, and its algebra works out {words}",
        "substitution": f"this step could not be decided, but it follows from the earlier equations only {words}",
        "copy": f"this step could not be decided, but its other side has the same expression {words}",
    }[slip.evidence]
    return Lint("probable-slip", message, slip.sign.start, slip.sign.end)
