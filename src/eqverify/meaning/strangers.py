"""Names that may be notation for something, though nothing says what: the μ_X, β̂, Sₙ or F(b) of a textbook's line.

A free symbol that stands on one side only makes nearly any claim false. So an author who writes such a name there, and
gives it the look of notation, more likely means it to be tied to the other side.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_matrix
from ..core.spaces import has_variables, stems_of
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols, root_variable, unknowns, walk
from ..latex import syntax as s
from ..notation.letters import (
    DESCRIBING_LETTERS,
    DISTRIBUTION_LETTERS,
    NEUTRAL_MATRICES,
    VECTOR_LETTERS,
)
from ..notation.names import Name, mentions
from ..notation.rows import Row
from ..notation.survey import survey
from .capitals import undeclared_capitals
from .state.context import Context
from .subjects import (
    described,
    doubtful_distributions,
    is_called,
    is_decorated,
    may_operate,
    meant_by_givens,
    unused_names,
    unused_summaries,
)


def strangers(cx: Context, statement: Term, nodes: Sequence[s.Node]) -> tuple[str, ...]:
    """The unexplained symbols that stand on one side only and look like notation, or that the claim describes."""
    if cx.prose or isinstance(statement, c.Regular):
        return ()
    claim, unused = _with_sides(statement), unused_names(cx, nodes)
    symbols = (*_one_sided(cx, claim, unused), *described(cx, claim, nodes))
    names = (cx.run.written[one].shown() for one in symbols if not _is_explained(cx, one))
    meant = (cx.run.written[one].shown() for one in meant_by_givens(cx, claim))
    of_chance = (*_densities(cx, claim), *doubtful_distributions(cx, claim), *unused_summaries(claim, unused))
    return tuple(dict.fromkeys((*names, *meant, *of_chance)))


def _one_sided(cx: Context, claim: t.Rel, unused: set[Name]) -> Iterator[Symbol]:
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        for symbol in (one for one in free_symbols(side) if one in cx.run.written and one not in free_symbols(other)):
            # Beside a definition that is not used, a name that is a whole side is the J or the v made from that.
            made = side == t.Var(symbol) and not unused.isdisjoint(cx.scope.definitions)
            if made or _looks_tied(cx, symbol, side, claim):
                yield symbol
    unit = cx.run.symbols.get((Name("I"), ()))
    if unit and not unit.shape and is_matrix(claim.left) and unit in free_symbols(claim):
        yield unit  # among the entries of a matrix, it may be a block


def _densities(cx: Context, claim: t.Rel) -> Iterator[str]:
    """One that is set to a formula, and the events in words, which say what they are."""
    if isinstance(left := bare(claim.left), c.Density) and _is_set_to_formula(cx, left, claim.right):
        yield to_latex(left)
    stems = {*stems_of(claim.left)} ^ {*stems_of(claim.right)}
    yield from sorted(stem for stem in stems if stem.startswith(r"\text"))


def _with_sides(statement: Term) -> t.Rel:
    """What an implication or a proportion joins; or all of a statement such as Σ ≻ 0, against nothing."""
    match statement:
        case t.Rel():
            return statement
        case t.Implies(left, right) | t.Iff(left, right) | c.SameLaw(left, right) | c.UpTo(_, left, right):
            return t.Rel("=", left, right)
    return t.Rel("=", statement, t.ZERO)


def _is_set_to_formula(cx: Context, density: c.Density, formula: Term) -> bool:
    """With nothing given, a formula says which density is meant: one in plain letters, or one for a labelled P_B."""
    symbols = free_symbols(formula)
    plain = not has_variables(formula) and not any(one.random for one in symbols)
    own = density.symbol
    labelled = bool(own.slots or own.sub or own.sup) and own not in symbols
    return (plain or labelled) and bool(symbols) and not cx.run.scope.givens


def _looks_tied(cx: Context, symbol: Symbol, side: Term, claim: t.Rel) -> bool:
    return (
        _is_marked(cx, symbol)
        or _is_title(cx, symbol, side, claim)
        or _has_namesake(cx, symbol, claim)
        or _has_own_index(symbol, claim)
        or _is_customary(cx, symbol, claim)
        or _may_describe(cx, symbol, side, claim)
    )


def strangers_in_clash(cx: Context, nodes: Sequence[s.Node]) -> tuple[str, ...]:
    """Shapes that clash leave no sides to compare. A name that is written once, and taken for a number, may be none."""
    if cx.prose:
        return ()
    count = Counter(one.name for node in nodes for one in mentions(node))
    once = [symbol for symbol, written in cx.run.written.items() if count[written.name] == 1 and not symbol.shape]
    labels = {name for node in nodes for name in survey(node).subscripts if name.capital}  # the B of [v]_B
    marked = [one for one in once if _is_marked(cx, one) or cx.run.written[one].name in labels]
    marked += [one for one in cx.run.written if may_operate(cx, one, nodes)]
    rows = (Row.of(part) for node in nodes for part in s.walk(node))
    beside = {one.name for row in rows if any(map(_may_have_blocks, row.factors)) for one in mentions(row.part(0))}
    capitals = undeclared_capitals(cx, t.Add(tuple(map(t.Var, cx.run.written))), ())
    marked += [one for one in capitals if cx.run.written[one].name in beside]
    return tuple(cx.run.written[one].shown() for one in marked if not _is_explained(cx, one))


def _may_have_blocks(node: s.Node) -> bool:
    listed = isinstance(node, s.Brackets) and node.left == "[" and isinstance(node.body, s.Listing)
    return (listed or isinstance(node, s.Matrix)) and bool(mentions(node))


def _is_explained(cx: Context, symbol: Symbol) -> bool:
    """Whether it is a variable, or a given or a definition speaks of it."""
    written = cx.run.written[symbol]
    if written.name in cx.facts.in_givens or written.name in cx.run.scope.declarations:
        return True
    bodies = (one.body for definitions in cx.scope.definitions.values() for one in definitions)
    return written.key in cx.facts.continuous or any(written.name in survey(body).names for body in bodies)


def _is_marked(cx: Context, symbol: Symbol) -> bool:
    return is_called(cx, symbol) or is_decorated(cx, symbol)


def _is_title(cx: Context, symbol: Symbol, side: Term, claim: t.Rel) -> bool:
    """A word, as MSE is; or a whole side that is a numbered name, as F₁₀ is, or a constant's, as in τ = 2π."""
    name = cx.run.written[symbol].name
    others = _other_names(cx, symbol, claim).values()
    if name.word or not isinstance(side, t.Var):
        # Words that stand for letters on both sides are algebra like any other.
        algebra = all(one.word for one in others) and all(map(free_symbols, (claim.left, claim.right)))
        return name.word and (isinstance(side, t.Var) or not algebra)
    numbered = symbol.sub or (side.indices and not any(map(free_symbols, side.indices)))
    return name not in others if numbered else name.letter.startswith("\\") and not others


def _other_names(cx: Context, symbol: Symbol, claim: Term) -> dict[Symbol, Name]:
    return {one: cx.run.written[one].name for one in free_symbols(claim) if one in cx.run.written and one != symbol}


def _has_own_index(symbol: Symbol, claim: t.Rel) -> bool:
    """The n of Sₙ or Iₙ is free, and picks a member of nothing that both sides have."""
    own: set[Symbol] = set()
    others: set[Symbol] = set()
    shared = free_symbols(claim.left).keys() & free_symbols(claim.right).keys()
    for part in walk(claim) if symbol.family else ():
        indexed = root_variable(part.variable) if isinstance(part, t.Derivative) else part
        if isinstance(indexed, t.Var | t.Call | t.Entry):
            letters = [one for index in indexed.indices for one in free_symbols(index)]
            if isinstance(indexed, t.Entry) or indexed is not part or indexed.symbol in shared:
                others.update(letters)
            elif indexed.symbol == symbol:
                own.update(letters)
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


def _has_namesake(cx: Context, symbol: Symbol, claim: Term) -> bool:
    """An x̄ₙ is made of the xₙ beside it, an aⱼ or an Aᵢ of A, a plain v of v₁ and v₂; X is any of the Xᵢ."""
    name = cx.run.written[symbol].name
    names = _other_names(cx, symbol, claim)
    if any(
        two.accents and replace(two, accents=()) == name and not _is_explained(cx, one) for one, two in names.items()
    ):
        return True
    namesakes = [one for one, other in names.items() if other.letter.lower() == name.letter.lower()]
    if symbol.family:
        return any(names[one] == name if one.family else names[one].capital for one in namesakes)
    if symbol.random and not symbol.sub:
        return any(one.random and (one.family or one.sub) for one in namesakes)
    return not symbol.sub and sum(one.sub.isdigit() for one in namesakes) > 1


def _is_customary(cx: Context, symbol: Symbol, claim: Term) -> bool:
    """E and O may be the unit and the zero matrix, q is 1 − p, the pᵢ add up to 1, and the k of Var(k) is fixed."""
    letter = cx.run.written[symbol].name.letter
    others = _other_names(cx, symbol, claim).values()
    if symbol.random:
        return not others and not letter.isupper() and letter not in VECTOR_LETTERS
    if (letter in DESCRIBING_LETTERS and not others) or (letter in ("D", r"\Delta") and not symbol.shape):
        return True  # Σ ≻ 0, |ρ| ≤ 1 and (D² + 1) sin x = 0
    if letter in DISTRIBUTION_LETTERS and symbol.family:
        return True
    return any(one.capital for one in others) if letter in NEUTRAL_MATRICES else letter == "q" and Name("p") in others
