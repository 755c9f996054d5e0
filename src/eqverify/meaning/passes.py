"""Reading a statement to a fixed point: pass after pass, until no more is learnt about its names and sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count

from .. import work
from ..core import chance as c
from ..core import terms as t
from ..core.sizes import whole
from ..core.spaces import stems_of
from ..core.terms import TRUE, Symbol, Term
from ..core.tree import free_symbols, sizes_of, unknowns, walk
from ..errors import InputError
from ..latex import syntax as s
from ..latex.limits import MAX_DEPTH
from ..notation.letters import SIZE_LETTERS
from ..notation.names import Key, Name
from ..notation.records import Definition
from ..notation.scope import Scope
from ..notation.survey import survey
from ..record import record, replace
from .capitals import offer_capitals, take_capitals
from .names.lookup import is_single_entry, value_of
from .operators.chance.statements import at_all_values, at_plain_values
from .operators.conditions import read_condition
from .operators.expressions import read_expression
from .priming import prime, reachable
from .state import conventions
from .state.closing import (
    close_statement,
    closed,
    free_indices,
    is_constraint,
    read_guards,
    size_bounds,
    statements_of,
    suggest_sizes,
    with_free_arguments,
)
from .state.context import Choice, Clash, Context, Grammar, Restart, Run, Use
from .state.sizes import Sizes, gap

_GRAMMAR = Grammar(read_expression, read_condition, value_of)
_MOST_PASSES = 30
_STEP = 100
"""In units of work."""


Piece = Callable[[Context], Term]


@record
class Read:
    """One link or side. `open` is `term` before its indices were closed."""

    term: Term
    open: Term
    givens: tuple[Term, ...]
    indices: tuple[Symbol, ...]


@record
class Outcome:
    results: tuple[Read | Clash | InputError, ...]
    context: Context
    """As the last pass left it."""

    @property
    def choices(self) -> Iterable[Choice]:
        return self.context.run.choices


@record
class Task:
    """Pieces that are read together, so that they agree on every symbol."""

    scope: Scope
    source: str
    nodes: Sequence[s.Node]
    pieces: Sequence[Piece]
    guards: Sequence[s.Node] = ()


def solve(task: Task, departures: frozenset[Choice]) -> Outcome:
    scope, surveys, definitions = reachable(task.scope, [*task.nodes, *task.guards])
    run = Run(scope, task.source, departures, _GRAMMAR)
    cx = Context(run, run.facts, task.scope, task.source)
    take_capitals(cx)
    prime(cx, task.nodes, surveys, definitions)
    run.lasting_choices.update(run.choices)
    for _ in range(_MOST_PASSES):
        run.begin()
        changes, steps = run.sizes.changes, run.steps
        try:
            finish = _pass(cx, task, definitions)
        except Restart:
            finish = None
        except RecursionError:
            message = f"the formula is nested too deeply to read; the limit is {MAX_DEPTH} deep"
            raise InputError(message, "limit", task.source, 0, 1) from None
        work.spend(_STEP * (run.steps - steps + 5))
        if run.waits_for_uses:
            run.facts.uses_are_known.set()
        if finish and not run.outdated:
            _settle(cx)
        if run.outdated:
            run.sizes = Sizes()
        elif finish and run.sizes.changes == changes:
            results = finish()
            if not run.outdated:
                pieces = [(one.open, one.givens) for one in results if isinstance(one, Read)]
                offer_capitals(cx, pieces, clashing=any(isinstance(one, Clash) for one in results))
                return Outcome(results, cx)
    raise InputError("the sizes in this formula cannot be settled; declare them", "unsupported", task.source, 0, 1)


def _pass(
    cx: Context, task: Task, definitions: Sequence[Definition]
) -> Callable[[], tuple[Read | Clash | InputError, ...]]:
    run = cx.run
    givens, failure = _givens(cx, definitions)
    try:
        guards = read_guards(cx, task.guards)[0]
    except (InputError, Clash) as problem:
        guards, failure = [], failure or problem
    run.uses.clear()
    attempts = [_attempt(replace(cx, claiming=True), piece) for piece in task.pieces]
    suggest_sizes(cx, run.uses, guards)

    def finish() -> tuple[Read | Clash | InputError, ...]:
        if failure is not None:
            return (failure,) * len(attempts)
        return tuple(one if isinstance(one, Exception) else _finished(cx, *one, guards, givens) for one in attempts)

    return finish


def _attempt(cx: Context, piece: Piece) -> tuple[Term, list[Use]] | Clash | InputError:
    start, unsure = len(cx.run.uses), cx.run.unsure_shapes
    try:
        return piece(cx), cx.run.uses[start:]
    except Clash as clash:
        clash.certain &= cx.run.unsure_shapes == unsure
        return clash
    except InputError as error:
        return error


def _givens(cx: Context, definitions: Sequence[Definition]) -> tuple[list[Term], InputError | Clash | None]:
    run = cx.run
    stated = [(given.node, given.guards, given.source) for given in run.scope.givens.values()]
    for one in definitions:
        general = any(not other.literal() for other in cx.definitions(one.head))
        if one.literal() and not general and is_single_entry(cx, one.head):
            stated.append((s.Chain((one.left, one.body), (s.Operator("="),)), one.guards, one.source))
    terms = run.givens
    failure: InputError | None = None
    # The ranges of indices come first, since the other givens are closed over them.
    for node, guards, source in sorted(stated, key=lambda item: bool(item[1]) or bool(survey(item[0]).indexed)):
        try:
            term = close_statement(replace(cx, source=source), node, guards)
        except (InputError, Clash) as problem:
            if isinstance(problem, Clash):
                problem = InputError(f"in a given, {problem}", "shape", source, node.start, node.end)
            failure = failure or (None if cx.prose else problem)
            continue
        for part in statements_of(term):
            (run.constraints if is_constraint(cx, part) else terms).append(at_all_values(cx, part))
    return terms, failure


def _finished(cx: Context, term: Term, uses: list[Use], guards: list[Term], givens: list[Term]) -> Read:
    indices = free_indices(cx, term)
    ranges = [guard for guard in guards if set(free_indices(cx, guard)) & set(indices)]
    local = [guard for guard in guards if not free_indices(cx, guard)]
    claim = closed(cx, term, uses, ranges, assumed=False)
    naturals = [t.Rel(">=", t.Var(one), t.ZERO) for key, one in cx.run.symbols.items() if _is_natural(cx, key, one)]
    implied = [closed(cx, one, [], [], assumed=True) for one in cx.run.implied]
    implied += at_plain_values(cx, claim, givens)
    candidates = dict.fromkeys(
        [*with_free_arguments(cx, claim, givens), *local, *implied, *naturals, *size_bounds(cx, uses)]
    )
    return Read(claim, term, _relevant(claim, [one for one in candidates if one != TRUE]), tuple(indices))


def _is_natural(cx: Context, key: Key, symbol: Symbol) -> bool:
    counted = key in cx.facts.natural and symbol.domain == "integer" and not symbol.family
    return counted and not free_indices(cx, t.Var(symbol)) and not cx.run.declared(key[0], "integer")


def _relevant(claim: Term, givens: list[Term]) -> tuple[Term, ...]:
    """The givens that are tied to the claim by a symbol. Arrays that share only a size are not tied."""
    symbols = _about(claim)
    kept: set[Term] = {given for given in givens if not free_symbols(given) and not stems_of(given)}
    while True:
        new = [given for given in givens if given not in kept and symbols & _ties(given)]
        if not new:
            return tuple(given for given in givens if given in kept)
        kept.update(new)
        symbols.update(*map(_about, new))


def _about(term: Term) -> set[Symbol | str]:
    """Givens about the argument of a function that is called convex say where that is meant."""
    arguments = (part.function.parameters for part in walk(term) if isinstance(part, c.Regular))  # type: ignore[attr-defined]
    return {*unknowns(term), *stems_of(term), *chain(*arguments)}


def _ties(given: Term) -> set[Symbol | str]:
    symbols = free_symbols(given)
    arrays = any(symbol.shape or symbol.family for symbol in symbols if symbol.domain != "size")
    return {*(symbol for symbol in symbols if not arrays or symbol.domain != "size"), *stems_of(given)}


def _settle(cx: Context) -> None:
    """Give the sizes that nothing has decided their default values, or else letters of their own."""
    run, sizes = cx.run, cx.run.sizes
    wanted: dict[Symbol, Term] = {}
    for size, value in run.default_sizes:
        if (symbol := sizes.opening(size)) and (gap(value, wanted.get(symbol, value)) or 0) >= 0:
            wanted[symbol] = value
    for symbol, value in wanted.items():
        if whole(value) != 1:
            sizes.unify(t.Var(symbol), value, lambda _: False)
    symbols = [*run.symbols.values(), *run.functions.values(), *run.variables]
    shown = [*(t.Var(size) for symbol in symbols for size in sizes_of(symbol)), *run.needed]
    found = dict.fromkeys(one for size in shown for one in free_symbols(sizes.resolve(size)))
    unsettled = [one for one in found if one in sizes.open]
    strays = [
        (key, one)
        for key, one in run.symbols.items()
        if one.name in SIZE_LETTERS and not (one.shape or one.family or one.random) and one not in found
    ]
    letters = _unused_letters(cx)
    for place, symbol in enumerate(unsettled):
        # A letter that already ends a sum is not lost; it can only be the end of a sum that has none.
        summed = any(sizes.opening(size) == symbol for size in run.needed)
        lost = [(key, one) for key, one in strays if summed or one.domain == "real" or key in cx.facts.stray_size]
        if symbol.name == "?" and not _conventional(cx, place, symbol, lost):
            vague = any(
                key[0] in cx.facts.unknown_range
                for key, one in sizes.unknowns.items()
                if sizes.opening(t.Var(one)) == symbol and isinstance(key, tuple)
            )
            sizes.rename(symbol, replace(next(letters), opaque=vague or (cx.prose and bool(lost))))


def _conventional(cx: Context, place: int, symbol: Symbol, strays: Sequence[tuple[Key, Symbol]]) -> bool:
    """Two conventions fix an undeclared size: a stray n is that size, and x₁, x₂ are all of x's entries."""
    run = cx.run
    for key, stray in strays[:2] if place < 3 else ():
        if cx.departs(conventions.STRAY_SIZE, stray.name, at=(place, key), lasting=True):
            cx.facts.stray_size.add(key)
            cx.facts.size.add(key)
            return run.outdated or run.sizes.unify(t.Var(symbol), t.Var(stray), lambda _: False)
    most = max((last for size, last in run.entries if run.sizes.opening(size) == symbol), default=0)
    written = most > 1 and cx.departs(conventions.WRITTEN_LENGTH, lasting=True)
    return written and run.sizes.unify(t.Var(symbol), t.number(most), lambda _: False)


def _unused_letters(cx: Context) -> Iterator[Symbol]:
    taken = {symbol.name + symbol.sub for symbol in cx.run.sizes.open}
    for letter in "nmpqrd":
        if Name(letter) not in cx.facts.mentioned and letter not in taken:
            yield Symbol(letter, domain="size")
    yield from (Symbol("n", domain="size", sub=str(place), tag=1) for place in count(1) if f"n{place}" not in taken)
