"""The logic of a claim: connectives and quantifiers are taken apart, down to single relations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..core import terms as t
from ..core.problem import Problem, Proof
from ..core.shapes import dimensions, shape_of
from ..core.sizes import whole
from ..core.tree import bare, free_symbols, reference, substitute, walk
from ..record import record, replace
from . import hypotheses, lemmas, optima
from .algebra import GiveUp, Poly, Table
from .context import Context
from .deciding import Method, Search
from .facts import NONZERO, Contradiction
from .hypotheses import negation
from .lowering import RELATIONS, Findings, Lowering, squared_distance

Leaf = Callable[["Goal", t.Term], bool]

_STEPS = 100_000
_SEARCH_STEPS = 15_000
"""Of those, how many may go on a remainder that did not cancel: most such claims are false."""


@dataclass
class Record:
    """What a proof has used so far."""

    last_tag: int
    """No symbol in sight has a higher one."""
    methods: list[Method] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    """Those that other provers supplied."""
    assumptions: list[t.Term] = field(default_factory=list)
    steps: int = 2 * _STEPS
    search_steps: int = _SEARCH_STEPS


@record
class Goal:
    givens: tuple[t.Term, ...]
    leaf: Leaf
    """Proves a statement that has no logical structure left."""
    record: Record
    premises: tuple[t.Term, ...] = ()

    def problem(self, claim: t.Term) -> Problem:
        return Problem(claim, self.givens + self.premises)

    def assuming(self, *premises: t.Term) -> Goal:
        return replace(self, premises=self.premises + premises)

    def new(self, symbol: t.Symbol) -> t.Symbol:
        self.record.last_tag += 1
        return replace(symbol, tag=self.record.last_tag)

    def prove(self, claim: t.Term) -> bool:
        match claim:
            case t.Named(_, inner):
                return self.prove(inner)
            case t.And(parts):
                return all(map(self.prove, parts))
            case t.Implies(premise, conclusion):
                return self.assuming(premise).prove(conclusion)
            case t.Iff(left, right):
                return self.assuming(left).prove(right) and self.assuming(right).prove(left)
            case t.Or(parts) if parts:
                rivals = [tuple(map(negation, parts[:k] + parts[k + 1 :])) for k in range(len(parts))]
                return any(self.assuming(*rest).prove(part) for part, rest in zip(parts, rivals, strict=True))
            case t.OneOf(element, values) if not shape_of(element):
                return self.prove(t.Or(tuple(t.Rel("=", element, value) for value in values)))
            case t.Not(inner):
                opposite = negation(inner)
                return self.assuming(inner).prove(t.FALSE) if opposite == claim else self.prove(opposite)
            case t.Or(()):
                return self.prove(t.Rel("=", t.ZERO, t.ONE))
            case t.ForAll(over, body):
                return self.for_all(over, body)
        ways: list[Callable[[t.Term], bool]] = [
            partial(self.leaf, self),
            self.by_members,
            self.by_objectives,
            self.by_alternatives,
        ]
        if isinstance(claim, t.Rel) and claim.operator != "=":
            ways[:2] = ways[1::-1]  # an inequality between sums is best seen before they are rearranged
        return any(way(claim) for way in ways)

    def for_all(self, over: t.Over, body: t.Term) -> bool:
        body = body if over.where is None else t.Implies(over.where, body)
        low, high = (None if limit is None else whole(limit) for limit in (over.low, over.high))
        if (
            over.symbol.domain == "integer"
            and low is not None
            and high is not None
            and high - low < hypotheses.LONGEST_LISTED
        ):
            return all(self.prove(substitute(body, {over.symbol: t.number(k)})) for k in range(low, high + 1))
        symbol = over.symbol
        if any(
            symbol in free_symbols(known)
            for known in (*self.givens, *self.premises, *filter(None, (over.low, over.high)))
        ):
            symbol = self.new(symbol)
            body = substitute(body, {over.symbol: reference(symbol)})
        limits = [t.Rel("<=", over.low, t.Var(symbol))] if over.low is not None else []
        limits += [t.Rel("<=", t.Var(symbol), over.high)] if over.high is not None else []
        return self.assuming(*limits).prove(body)

    def by_members(self, claim: t.Term) -> bool:
        """Sums, and maxima, over one range are in the same order as their members."""
        if not isinstance(claim, t.Rel) or claim.operator not in ("=", "<=", ">="):
            return False
        match bare(claim.left), bare(claim.right):
            case t.Big(operator, over, left), t.Big(other, rival, right) if operator == other:
                if operator not in ("sum", "max", "min") and claim.operator != "=":
                    return False
                symbol = self.new(over.symbol)
                first, second = (substitute(o.where or t.TRUE, {o.symbol: t.Var(symbol)}) for o in (over, rival))
                if (over.low, over.high, first) == (rival.low, rival.high, second):
                    left, right = (
                        substitute(left, {over.symbol: t.Var(symbol)}),
                        substitute(right, {rival.symbol: t.Var(symbol)}),
                    )
                    return self.for_all(t.Over(symbol, over.low, over.high, first), t.Rel(claim.operator, left, right))
        return False

    def by_objectives(self, claim: t.Term) -> bool:
        found = optima.restated(claim, self.new)
        if found is None or not self.prove(found[0]):
            return False
        self.record.proofs.append(Proof("by comparing values of the objective", proposed=found[1]))
        return True

    def by_alternatives(self, claim: t.Term) -> bool:
        """Split a hypothesis that offers a choice."""
        for place, known in enumerate(self.premises):
            known = bare(known)
            rest = replace(self, premises=self.premises[:place] + self.premises[place + 1 :])
            if isinstance(known, t.Or) and known.conditions:
                return all(rest.assuming(part).prove(claim) for part in known.conditions)
        return False


def by_normal_form(goal: Goal, claim: t.Term) -> bool:
    if isinstance(claim, t.Definite) and not claim.strict:
        v = t.Var(goal.new(t.Symbol("v", shape_of(t.Filled("ones", (dimensions(claim.matrix)[0], t.ONE))))))
        form = t.Rel(">=", t.MatMul((t.Transpose(v), claim.matrix, v)), t.ZERO)
        return by_normal_form(goal, t.Rel("=", claim.matrix, t.Transpose(claim.matrix))) and by_normal_form(goal, form)
    if not isinstance(claim, t.Rel) or claim.operator not in RELATIONS:
        return False
    if unit := next((symbol for symbol in free_symbols(claim) if symbol.domain == "dual"), None):
        return claim.operator == "=" and _by_parts(goal, claim, unit)
    table = Table(allowed := min(_STEPS, goal.record.steps))
    try:
        return _relation(goal, table, claim)
    except (GiveUp, Contradiction, RecursionError):
        return False
    finally:
        goal.record.steps -= allowed - table.budget


def _by_parts(goal: Goal, claim: t.Rel, unit: t.Symbol) -> bool:
    """With ε² = 0, f(ε) is f(0) + f′(0)ε."""
    real = goal.new(replace(unit, domain="real"))
    gap = substitute(t.Add((claim.left, t.Neg(claim.right))), {unit: t.Var(real)})
    parts = gap, t.Derivative(gap, t.Var(real))
    return all(by_normal_form(goal, t.Rel("=", t.At(part, real, t.ZERO), t.ZERO)) for part in parts)


def _usable(conditions: tuple[t.Term, ...]) -> list[t.Term]:
    """A dual unit is no real number, so what is said of it must not be read as if it were."""
    return [part for part in conditions if all(symbol.domain != "dual" for symbol in free_symbols(part))]


def _is_large_matrix(symbol: t.Symbol) -> bool:
    """Sums over its sizes are better left as sums, as they are for m × n."""
    sizes = [size.value for size in symbol.shape if isinstance(size, t.Num)]
    return t.ONE not in symbol.shape and any(size > 2 * hypotheses.LONGEST_LISTED for size in sizes)


def _relation(goal: Goal, table: Table, claim: t.Rel) -> bool:
    findings, givens = Findings(), _usable(goal.givens)
    _choose_tops(table, claim, *givens, *goal.premises)
    if any(map(_is_large_matrix, free_symbols(claim))):
        table.longest = hypotheses.LONGEST_LISTED
    try:
        context = hypotheses.assume(table, givens, _usable(goal.premises), findings)
    except Contradiction:
        # The premises of an implication may be impossible, but the givens must not be.
        hypotheses.assume(table, givens, (), findings)
        return True
    signs = RELATIONS[claim.operator]
    left, right = claim.left, claim.right
    if signs == NONZERO and (shape_of(left) or shape_of(right)):
        left, right = squared_distance(left, right), t.ZERO
    search = Search(context, goal.record.methods)
    for last in (False, True):
        # The first pass may learn, from one part's being defined, what simplifies another part.
        known = len(context.facts)
        try:
            gaps = _gaps(Lowering(context, findings=findings), left, right)
        except GiveUp:
            if last or len(context.facts) == known:
                raise
            continue
        goal.record.assumptions += _edges(findings.kinks)
        gaps = [gap for gap in gaps if not search.evident(gap, signs)]
        if not gaps:
            return True
        if len(context.facts) == known and not table.angles:
            break
        context.forget()
    goal.record.steps += max(0, table.budget - goal.record.search_steps)
    table.budget = min(table.budget, goal.record.search_steps)
    if more := lemmas.helpful(context, findings, gaps, signs):
        search = replace(search, context=context.assuming(more))
    return all(search.holds(search.context.rebuild(gap), signs) for gap in gaps)


def _choose_tops(table: Table, *terms: t.Term) -> None:
    """Where arrays have n + 1 entries, sums should end there rather than at n."""
    lowering = Lowering(Context(table))
    for symbol in dict.fromkeys(symbol for term in terms for symbol in free_symbols(term)):
        for size in symbol.shape:
            if isinstance(size, t.Add) and (length := lowering.entry(size)).offset > 0:
                table.tops.setdefault(length - length.offset, length.offset)


def _edges(derivatives: list[t.Term]) -> list[t.Term]:
    """The boundaries between the branches that were differentiated across."""
    tests = [part for cases in walk(*derivatives) if isinstance(cases, t.Cases) for _, part in cases.branches]
    return [
        t.Rel("!=", part.left, part.right)
        for part in walk(*tests)
        if isinstance(part, t.Rel) and any(symbol.domain == "real" for symbol in free_symbols(part))
    ]


def _gaps(lowering: Lowering, left: t.Term, right: t.Term) -> list[Poly]:
    """Left less right, at each entry. The side without derivatives goes first: it says more of the domain."""
    order = (right, left) if any(isinstance(part, t.Derivative) for part in walk(left)) else (left, right)
    gaps = []
    for inner, i, j in hypotheses.entries(lowering, left, right):
        values = {side: inner.entry(side, i, j) for side in order}
        gaps.append(values[left] - values[right])
    return gaps
