"""Reading a formula in spite of one closing bracket too many, where it makes no difference which bracket was meant.

`∂x)` is `∂x` whether the `)` is spare or a `(` is lost. But `a(b) + c)` may be `a(b + c)`, and `f x)` may be `f(x)`.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from ...errors import InputError
from ...latex import syntax as s
from ...latex.parser import parse
from .pieces import Formula, Stray

_CLOSER = re.compile(r"\\[a-zA-Z]+|\\.|(\))")
_SWAPPED = re.compile(r"\}\)")
_MOST_CHARACTERS = 40_000
"""Parsed in all, for one formula."""


def without_stray(formula: Formula) -> Formula | None:
    """The formula with a `)` blanked, or moved inside the brace that it follows; None unless that is the one cure."""
    latex = formula.latex
    closers = [found.start() for found in _CLOSER.finditer(latex) if found[1]]
    if len(closers) * len(latex) > _MOST_CHARACTERS:
        return None
    edits = [(at, f"{latex[:at]} {latex[at + 1 :]}") for at in closers]
    edits += [(one.start(), f"{latex[: one.start()]})}}{latex[one.end() :]}") for one in _SWAPPED.finditer(latex)]
    cures = []
    for at, edited in edits:
        with suppress(InputError):
            cures.append((at, edited, parse(edited, formula.macros)))
    if not cures or any(tree != cures[0][2] for _, _, tree in cures):
        return None
    at, edited, tree = cures[-1]
    if edited[at] == ")":
        stray = Stray(at + 1, "this ) stands outside the braces that hold its (, and was read as inside them")
    elif _needs_no_partner(tree, at):
        stray = Stray(at, "this ) closes nothing, and the formula was read without it")
    else:
        return None
    return replace(formula, latex=edited, stray=stray)


def _needs_no_partner(tree: s.Node, at: int) -> bool:
    """Whether a `)` at this offset ends an expression that means the same wherever a `(` is put into it."""
    around = tree
    while inner := next((node for node in s.children(around) if node.start < at < node.end), None):
        around = inner
    if isinstance(around, s.Brackets):
        if around.left not in "|‖":
            return False
    elif not isinstance(around, s.Formula | s.Clause | s.Frac | s.Root):
        return False
    node = max((node for node in s.children(around) if node.end <= at), key=lambda node: node.end, default=None)
    while isinstance(node, s.Clause | s.Chain):
        if isinstance(node, s.Chain) and any(sign.name in ("|", "‖") for sign in node.relations):
            return False
        node = node.sides[-1] if isinstance(node, s.Chain) else node.parts[-1] if node.parts else None
    if not isinstance(node, s.Sum):
        return node is not None and _is_one_piece(node)
    earlier = zip(node.signs[:-1], node.terms[:-1], strict=True)
    plain = all(sign.name in ("", "+") and not isinstance(term, s.Product) for sign, term in earlier)
    return plain and _is_one_piece(node.terms[-1])


def _is_one_piece(term: s.Node) -> bool:
    match term:
        case s.Product((first, second), (sign,)):
            is_settled = isinstance(second, s.Brackets) or isinstance(first, s.Mark | s.Number)
            return is_settled and not sign.name.strip()
    return not isinstance(term, s.Product | s.Listing | s.Logic)
