"""What each symbol of a reading was taken for, and which of that is a guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_matrix
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, general_member, root_variable, walk
from ..notation.names import Mention
from ..results import Guess, SymbolKind, SymbolUse
from .capitals import undeclared_capitals
from .names.symbols import declaration, is_declared, is_random
from .state import conventions
from .state.context import Context
from .state.conventions import worded


@lru_cache(maxsize=1024)
def _spelt(symbol: Symbol) -> str:
    """With the usual letters for its indices, and without arguments."""
    bare = Symbol(symbol.name, family=symbol.family, slots=symbol.slots, sub=symbol.sub, sup=symbol.sup)
    return to_latex(general_member(bare))


def _kind(symbol: Symbol) -> SymbolKind:
    if symbol.arguments is not None:
        return "function"
    return "matrix" if is_matrix(t.Var(symbol)) else "vector" if symbol.shape else "number"


def _is_random(cx: Context, symbol: Symbol) -> bool:
    key = cx.run.key_of(symbol)
    return symbol.random or (key is not None and is_random(cx, cx.run.written[symbol], key))


def _use(cx: Context, symbol: Symbol) -> SymbolUse:
    written = cx.run.written[symbol]
    declared = is_declared(cx, written) or _has_stated_chance(cx, written) or _is_stated_size(cx, written)
    return SymbolUse(_spelt(symbol), _kind(symbol), _is_random(cx, symbol), declared)


def symbols_met(cx: Context) -> tuple[SymbolUse, ...]:
    """All that the reader came to, for a formula that has no term because its shapes clash."""
    return tuple(dict.fromkeys(_use(cx, symbol) for symbol in cx.run.written))


def symbols_of(cx: Context, term: Term, givens: Sequence[Term]) -> tuple[SymbolUse, ...]:
    """The author's symbols in the order of their first use, then the defined names."""
    uses: dict[str, SymbolUse] = {}
    for symbol in (symbol for part in (term, *givens) for symbol in free_symbols(part)):
        if symbol in cx.run.written:
            use = _use(cx, symbol)
            uses.setdefault(use.latex, use)
        elif symbol in cx.run.distributions:
            latex = cx.run.distributions[symbol].shown()
            uses.setdefault(latex, SymbolUse(latex, "distribution", False, False))
    for part in walk(term):
        if isinstance(part, t.Named) and isinstance(part.label, t.Var | t.Call) and not part.label.symbol.template:
            latex, random = _spelt(part.label.symbol), any(symbol.random for symbol in free_symbols(part.value))
            uses.setdefault(latex, SymbolUse(latex, _kind(part.label.symbol), random, True))
    return tuple(uses.values())


def _has_stated_chance(cx: Context, written: Mention) -> bool:
    return bool(declaration(cx, written, "random", "constant")) or written.name.hint.startswith("random")


def _is_stated_size(cx: Context, written: Mention) -> bool:
    return written.frozen().key in cx.facts.dimension


def guesses_at_kinds(cx: Context, term: Term, givens: Sequence[Term]) -> Iterator[Guess]:
    """Each undeclared letter that was taken for something which its font does not show."""
    symbols = {one: written for one in free_symbols(term) if (written := cx.run.written.get(one))}
    capitals = undeclared_capitals(cx, term, givens)
    doubtful = capitals if len(capitals) > 1 or any(symbol.shape for symbol in symbols) else []
    averaged = {one for part in walk(term) if isinstance(part, t.Expect) for one in free_symbols(part)}
    held = dict(held_constant(cx, term))
    for symbol, written in symbols.items():
        latex = _spelt(symbol)
        if not is_declared(cx, written):
            if cx.facts.depends_on.get((written.name, 0)):
                called = next(part for part in walk(term) if getattr(part, "symbol", None) == symbol)
                shown = ", ".join(map(to_latex, getattr(called, "arguments", ())))
                if shown:
                    yield worded("dependent", conventions.DEPENDENT, conventions.CONSTANT, latex, shown)
            elif symbol.arguments is not None:
                yield worded("function", conventions.FUNCTION, conventions.NUMBER, latex)
            elif symbol.shape and not written.name.bold:
                way = conventions.MATRIX if _kind(symbol) == "matrix" else conventions.VECTOR
                yield worded("array", way, conventions.NUMBER, latex)
            elif symbol in doubtful:
                yield worded(conventions.CAPITAL.code, conventions.NUMBER, conventions.MATRIX, latex)
        if symbol in held:
            yield worded("constant", conventions.CONSTANT, conventions.DEPENDENT, latex, to_latex(held[symbol]))
        elif symbol in averaged and symbol.domain == "real" and not _has_stated_chance(cx, written):
            ways = (conventions.CONSTANT, conventions.RANDOM)[:: -1 if symbol.random else 1]
            yield worded("random" if symbol.random else "constant", ways[0], ways[1], latex)


def held_constant(cx: Context, term: Term) -> Iterator[tuple[Symbol, Term]]:
    """The undeclared symbols of each derivative that is 0 because they were held fixed, each with its variable."""
    for part in walk(term):
        if isinstance(part, t.Derivative) and root_variable(part.variable).symbol not in free_symbols(part.body):
            for symbol in free_symbols(part.body):
                written = cx.run.written.get(symbol)
                unexplained = written and not is_declared(cx, written) and not _has_stated_chance(cx, written)
                number = unexplained and symbol.domain == "real" and symbol.arguments is None
                if number or symbol in cx.run.distributions:
                    yield symbol, part.variable


def says_nothing(cx: Context, claim: Term) -> bool:
    """Whether both sides are 0 on their face, by a guess that something is constant."""
    sides = (claim.left, claim.right) if isinstance(claim, t.Rel) else ()
    return bool(sides) and all(map(_vanishes, sides)) and any(held_constant(cx, claim))


def _vanishes(term: Term) -> bool:
    match term:
        case t.Derivative(body, variable):
            return root_variable(variable).symbol not in free_symbols(body) or _vanishes(body)
        case t.Add(terms):
            return all(map(_vanishes, terms))
        case t.Mul(factors) | t.MatMul(factors):
            return any(map(_vanishes, factors))
        case t.Neg(part) | t.Transpose(part) | t.Named(_, part) | t.Div(part) | t.Entry(part) | t.At(part):
            return _vanishes(part)
        case t.Big("sum", _, part) | t.Pow(part, t.Num()) | c.Mean(_, _, part) | c.Across("sum" | "integral", _, part):
            return _vanishes(part)
    return term == t.ZERO or (isinstance(term, t.Filled) and term.kind == "zeros")
