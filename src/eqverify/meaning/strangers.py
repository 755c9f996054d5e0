"""Names that may be notation for something, though nothing says what: the μ_X, β̂, Sₙ or F(b) of a textbook's line.

A free symbol that stands on one side only makes nearly any claim false. So an author who writes such a name there, and
gives it the look of notation, more likely means it to be tied to the other side.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, unknowns, walk
from ..latex import syntax as s
from ..notation.names import mentions
from ..notation.survey import survey
from .state.context import Context


def strangers(cx: Context, claim: Term) -> tuple[str, ...]:
    """The unexplained symbols that stand on one side of a claim only, and look like notation."""
    if cx.prose or not isinstance(claim, t.Rel):
        return ()
    return tuple(
        cx.run.written[symbol].shown()
        for side, other in ((claim.left, claim.right), (claim.right, claim.left))
        for symbol in free_symbols(side)
        if symbol in cx.run.written and symbol not in free_symbols(other)
        if _is_marked(cx, symbol) or _has_own_index(symbol, side, claim) or _may_describe(cx, symbol, side, claim)
        if not _is_explained(cx, symbol)
    )


def strangers_in_clash(cx: Context, nodes: Sequence[s.Node]) -> tuple[str, ...]:
    """Shapes that clash leave no sides to compare. A name that is written once, and taken for a number, may be none."""
    if cx.prose:
        return ()
    count = Counter(one.name for node in nodes for one in mentions(node))
    once = [symbol for symbol, written in cx.run.written.items() if count[written.name] == 1 and not symbol.shape]
    return tuple(cx.run.written[one].shown() for one in once if _is_marked(cx, one) and not _is_explained(cx, one))


def _is_explained(cx: Context, symbol: Symbol) -> bool:
    """Whether it is a variable, or a given or a definition speaks of it."""
    written = cx.run.written[symbol]
    if written.name in cx.facts.in_givens or written.name in cx.run.scope.declarations:
        return True
    bodies = (one.body for definitions in cx.scope.definitions.values() for one in definitions)
    return written.key in cx.facts.continuous or any(written.name in survey(body).names for body in bodies)


def _is_marked(cx: Context, symbol: Symbol) -> bool:
    """Whether it is applied to something, is a word, or has an accent, a prime, a label or a script font."""
    name = cx.run.written[symbol].name
    label = symbol.sub and not symbol.sub.isdigit()
    decorated = label or symbol.sup or name.accents or name.primes or name.font in ("cal", "bb", "scr", "frak")
    return bool(symbol.arguments is not None or name.word or decorated)


def _has_own_index(symbol: Symbol, side: Term, claim: Term) -> bool:
    """The n of Sₙ or Iₙ is free, and picks a member of nothing else. Nor does the 10 of a side that is just F₁₀."""
    if isinstance(side, t.Var) and (symbol.sub or (side.indices and not free_symbols(t.Add(side.indices)))):
        return True
    own: set[Symbol] = set()
    others: set[Symbol] = set()
    for part in walk(claim) if symbol.family else ():
        if isinstance(part, t.Var | t.Call | t.Entry):
            mine = not isinstance(part, t.Entry) and part.symbol == symbol
            (own if mine else others).update(one for index in part.indices for one in free_symbols(index))
    return any(one in free_symbols(claim) for one in own - others)


def _may_describe(cx: Context, symbol: Symbol, side: Term, claim: t.Rel) -> bool:
    """A Greek letter or a family, set against arrays or random variables, is as often their angle, mean or spectrum.

    On the left, which poses a question, it has to be all that the side speaks of."""
    greek = cx.run.written[symbol].name.letter.startswith("\\")
    if symbol.random or symbol.domain != "real" or not (greek or symbol.family):
        return False
    if symbol.shape and not isinstance(side, t.Var):
        return False
    if side is claim.left and any(one.domain == "real" and one != symbol for one in free_symbols(side)):
        return False
    return any(one.shape or one.random for one in unknowns(claim.right if side is claim.left else claim.left))
