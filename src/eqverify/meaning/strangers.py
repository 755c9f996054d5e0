"""Names that may be notation for something, though nothing says what: the μ_X, β̂, Sₙ or F(b) of a textbook's line.

A free symbol that stands on one side only makes nearly any claim false. So an author who writes such a name there, and
gives it the look of notation, more likely means it to be tied to the other side.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_matrix
from ..core.spaces import has_variables
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols, unknowns, walk
from ..latex import syntax as s
from ..notation.names import Name, mentions
from ..notation.survey import survey
from .state.context import Context


def strangers(cx: Context, claim: Term) -> tuple[str, ...]:
    """The unexplained symbols that stand on one side of a claim only, and look like notation."""
    if cx.prose or not isinstance(claim, t.Rel):
        return ()
    if isinstance(left := bare(claim.left), c.Density) and _is_set_to_formula(cx, left, claim.right):
        return (to_latex(left),)
    unit = cx.run.symbols.get((Name("I"), ()))
    entry = is_matrix(claim.left) and unit in free_symbols(claim)
    if unit and entry and not unit.shape and not _is_explained(cx, unit):
        return ("I",)  # among the entries of a matrix, it may be a block
    return tuple(
        cx.run.written[symbol].shown()
        for side, other in ((claim.left, claim.right), (claim.right, claim.left))
        for symbol in free_symbols(side)
        if symbol in cx.run.written and symbol not in free_symbols(other)
        if _looks_tied(cx, symbol, side, claim) and not _is_explained(cx, symbol)
    )


def _is_set_to_formula(cx: Context, density: c.Density, formula: Term) -> bool:
    """With nothing given, a formula says which density is meant: one in plain letters, or one for a labelled P_B."""
    symbols = free_symbols(formula)
    plain = not has_variables(formula) and not any(one.random for one in symbols)
    labels = (one for part in density.parameters for one in free_symbols(part))
    labelled = any(one.name.isupper() and one not in symbols for one in labels)
    return (plain or labelled) and bool(symbols) and not cx.run.scope.givens


def _looks_tied(cx: Context, symbol: Symbol, side: Term, claim: t.Rel) -> bool:
    return (
        _is_marked(cx, symbol)
        or _is_title(cx, symbol, side, claim)
        or _has_accented_twin(cx, symbol, claim)
        or _has_own_index(symbol, claim)
        or _may_describe(cx, symbol, side, claim)
    )


def strangers_in_clash(cx: Context, nodes: Sequence[s.Node]) -> tuple[str, ...]:
    """Shapes that clash leave no sides to compare. A name that is written once, and taken for a number, may be none."""
    if cx.prose:
        return ()
    count = Counter(one.name for node in nodes for one in mentions(node))
    once = [symbol for symbol, written in cx.run.written.items() if count[written.name] == 1 and not symbol.shape]
    labels = {name for node in nodes for name in survey(node).subscripts if name.capital}  # the B of [v]_B
    marked = (one for one in once if _is_marked(cx, one) or cx.run.written[one].name in labels)
    return tuple(cx.run.written[one].shown() for one in marked if not _is_explained(cx, one))


def _is_explained(cx: Context, symbol: Symbol) -> bool:
    """Whether it is a variable, or a given or a definition speaks of it."""
    written = cx.run.written[symbol]
    if written.name in cx.facts.in_givens or written.name in cx.run.scope.declarations:
        return True
    bodies = (one.body for definitions in cx.scope.definitions.values() for one in definitions)
    return written.key in cx.facts.continuous or any(written.name in survey(body).names for body in bodies)


def _is_marked(cx: Context, symbol: Symbol) -> bool:
    """Whether it is applied to something, or has an accent, a prime, a label or a script font."""
    name = cx.run.written[symbol].name
    label = symbol.sub and not symbol.sub.isdigit()
    decorated = label or symbol.sup or name.accents or name.primes or name.font in ("cal", "bb", "scr", "frak")
    return bool("(" in symbol.slots or decorated)


def _is_title(cx: Context, symbol: Symbol, side: Term, claim: Term) -> bool:
    """A word among letters, as MSE is; or a word or a numbered name, as F₁₀ is, that is a whole side."""
    name = cx.run.written[symbol].name
    others = [cx.run.written[one].name for one in free_symbols(claim) if one != symbol and one in cx.run.written]
    if not isinstance(side, t.Var):
        return name.word and not all(one.word for one in others)
    numbered = symbol.sub or (side.indices and not any(map(free_symbols, side.indices)))
    return name.word or (bool(numbered) and name not in others)


def _has_own_index(symbol: Symbol, claim: Term) -> bool:
    """The n of Sₙ or Iₙ is free, and picks a member of nothing else."""
    own: set[Symbol] = set()
    others: set[Symbol] = set()
    for part in walk(claim) if symbol.family else ():
        if isinstance(part, t.Var | t.Call | t.Entry):
            mine = not isinstance(part, t.Entry) and part.symbol == symbol
            (own if mine else others).update(one for index in part.indices for one in free_symbols(index))
    return any(one in free_symbols(claim) for one in own - others)


def _may_describe(cx: Context, symbol: Symbol, side: Term, claim: t.Rel) -> bool:
    """Set against arrays, data or probabilities, a name is as often their angle, spectrum, mean or deviation."""
    if symbol.domain != "real":
        return False
    other = claim.right if side is claim.left else claim.left
    others = [one for one in unknowns(other) if one.domain == "real"]
    alone = all(one.name == symbol.name or one.domain != "real" for one in free_symbols(side))
    if symbol.random:  # the S of E[S²] = σ², where the givens speak only of the sample
        return alone and bool(others) and all(one in cx.run.written and _is_explained(cx, one) for one in others)
    greek = cx.run.written[symbol].name.letter.startswith("\\")
    if (has_variables(other) and not has_variables(side)) or (greek and any(one.random for one in unknowns(claim))):
        return True
    defining = side is claim.left and isinstance(side, t.Var) and not isinstance(other, t.Var)
    if alone and (defining or not (symbol.shape or symbol.family)) and any(one.family or one.shape for one in others):
        return True
    # The left side poses a question, and any of its letters may be missing from the answer.
    posed = side is claim.left and (bool(symbol.shape) or not alone)
    return bool(greek or symbol.family) and not posed and any(one.shape or one.random for one in others)


def _has_accented_twin(cx: Context, symbol: Symbol, claim: Term) -> bool:
    """An unexplained x̄ₙ is made of the xₙ beside it."""
    name = cx.run.written[symbol].name
    names = {one: cx.run.written[one].name for one in free_symbols(claim) if one in cx.run.written}
    twins = (one for one, other in names.items() if other.accents and replace(other, accents=()) == name)
    return any(not _is_explained(cx, one) for one in twins)
