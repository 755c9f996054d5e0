"""Several equations: work out each, put in what is known, and solve it for one more unknown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeGuard

from ...core import terms as t
from ...core.printing import to_latex
from ...core.problem import Problem
from ...core.questions import mentions_any, put, symbol_of
from ...core.shapes import shape_of
from ...core.terms import Over, Symbol, Term
from ...core.tree import for_all, free_symbols, map_children, substitute
from ...prove import prove
from ...record import record
from ..algebra import split, sub, summands, tidy
from ..arrays import entry
from ..calculus import has_open, swapped
from ..derivation import derive
from ..design import with_data_matrix
from ..ink import shown
from ..lines import definition, equation
from ..polish import polished
from ..ranges import upward
from ..rational import lowest_terms
from ..rules import logistic_argument
from ..setting import Setting
from ..simplify import simplify
from ..sums import spread
from . import matrices, scalars
from .moves import Equation, Move, equated, powers_of, reciprocal

_MOST_MOVES = 10


@record
class Elimination:
    """Moves that leave each equation solved for an unknown, in terms of those that are solved after it."""

    moves: tuple[Move, ...]
    solved: tuple[Term, ...]
    """In the order in which they were found. Only the last may be a disjunction."""
    left: tuple[Term, ...]
    """The equations that were not solved for anything. One may be a disjunction, if none of the solved is."""
    eigenvalue: Term | None = None
    """Set if the first of those is Aw = λBw."""


def eliminate(
    equations: Sequence[Term], unknowns: Sequence[Term], givens: Sequence[Term], overs: Sequence[Over]
) -> Elimination:
    """Each equation is tried first on the unknown that has the same place."""
    setting = replace(Setting.of(equations, givens, tuple(overs)), names=())
    system = _System(list(unknowns), setting, tuple(overs), brief=len(equations) > 1)
    left = []
    for place, stated in enumerate(equations):
        own = unknowns[place : place + 1]
        left.append(system.solve(system.worked_out(stated), own))
    for _ in equations:
        left = [system.solve(one, ()) for one in left if one is not None]
    return Elimination(tuple(system.moves), tuple(system.solved), tuple(filter(None, left)), system.eigenvalue)


@dataclass
class _System:
    unknowns: list[Term]
    setting: Setting
    overs: tuple[Over, ...]
    brief: bool
    moves: list[Move] = field(default_factory=list)
    solved: list[Term] = field(default_factory=list)
    eigenvalue: Term | None = None
    has_cases: bool = False

    def write(self, rule: str, source: Term, statement: Term, putting: Sequence[t.Rel] = ()) -> Term:
        if statement != source:
            self.moves.append(Move(rule, source, statement, tuple(putting)))
        return statement

    def worked_out(self, stated: Term) -> Term:
        """The equation with no derivative in it, and no name that hides an unknown."""
        for side in ("left", "right"):
            if has_open(term := getattr(stated, side)):
                lines = derive(term, self.setting.givens, None, self.overs, names=None, most=5)[1:]
                if (
                    self.brief
                    and len(lines) > 1
                    and not has_open(lines[-2].term)
                    and not summands(tidy(lines[-1].term))
                ):
                    del lines[-1]  # what the givens make vanish is worth seeing
                for line in lines[-1:] if self.brief else lines:
                    rule = "differentiate" if self.brief else line.rule
                    stated = self.write(rule, stated, replace(stated, **{side: line.term}))  # type: ignore[type-var]
        assert isinstance(stated, t.Rel)
        left, used = with_data_matrix(stated.left)
        if used:
            rule = "matrix form, as the rows of ${}$ are the ${}$".format(*map(to_latex, used[0]))
            stated = self.write(rule, stated, replace(stated, left=polished(left, self.setting)))
        opened = stated
        names: list[t.Named] = []
        while new := [one for one in shown(opened) if _hides(one, self.unknowns)]:
            opened, names = swapped(opened, {name: name.value for name in new}), names + new
        return self.write(definition(names), stated, opened) if names else stated

    def with_known(self, stated: Term) -> Term:
        known: list[t.Rel] = []
        result = stated
        for one in self.solved:
            if isinstance(one, t.Rel) and mentions_any(result, [one.left]):
                known.append(one)
                result = put(result, [(one.left, one.right)], self.overs)
        if not known:
            return stated
        assert isinstance(result, t.Rel)
        left, right = self.shortened(result.left), self.shortened(result.right)
        rule = "put in " + " and ".join(f"${to_latex(one.left)}$" for one in known)
        return self.write(rule, stated, equated(left, right, shape_of(result.left), self.setting), known)

    def shortened(self, term: Term) -> Term:
        term = upward(tidy(term), lambda part, _: _entry_of_stack(part))
        lines = simplify(term, self.setting, unfolding=True)
        return lines[-1].term if lines else term

    def solve(self, stated: Term, preferred: Sequence[Term]) -> Term | None:
        """None if the equation was solved for an unknown; else the equation as it now stands."""
        if self.eigenvalue or self.has_cases:
            return stated
        stated = self.with_known(stated)
        assert isinstance(stated, t.Rel)
        if mentions_any(stated, self.unknowns) and not mentions_any(
            gap := spread(sub(tidy(stated.left), tidy(stated.right))), self.unknowns
        ):
            return self.write("simplify", stated, equated(gap, t.ZERO, shape_of(stated.left), self.setting))
        if cases := self.factored(stated):
            self.moves.append(cases)
            self.has_cases = True
            return cases.statement
        wanted = [
            unknown
            for unknown in dict.fromkeys([*preferred, *self.unknowns])
            if unknown in self.unknowns and mentions_any(stated, [unknown])
            if bool(shape_of(unknown)) == bool(shape_of(stated.left))
        ]
        if not (best := self.easiest(stated, wanted)):
            return stated
        unknown, found = best
        self.moves += found.moves
        if found.eigenvalue:
            self.eigenvalue = found.eigenvalue
            return found.statement
        self.solved.append(found.statement)
        self.unknowns.remove(unknown)
        self.has_cases = isinstance(found.statement, t.Or)
        return None

    def easiest(self, stated: t.Rel, unknowns: Sequence[Term]) -> tuple[Term, Equation] | None:
        """The first unknown that can be isolated, unless a later one can without dividing by another, as y can in
        y = 2λx."""
        first = None
        for unknown in unknowns:
            if found := self.isolated(stated, unknown):
                divisors = [base for move in found.moves for base, times in move.before if times < 0]
                # An equation for each i says nothing of an unknown that has no i.
                if self.overs or not any(mentions_any(base, self.unknowns) for base in divisors):
                    return unknown, found
                first = first or (unknown, found)
        return first

    def factored(self, stated: t.Rel) -> Move | None:
        """The move from 2x(1 − λ) = 0 to its cases. To divide by either factor would lose one."""
        several = sum(mentions_any(stated, [unknown]) for unknown in self.unknowns) > 1
        if self.overs or shape_of(stated.left) or not several:
            return None
        product = split(next(iter(lowest_terms(sub(tidy(stated.left), tidy(stated.right)))), t.ONE))
        zeros = [
            (base, times)
            for base, times in product.powers
            if times > 0 and times.denominator == 1 and mentions_any(base, self.unknowns)
            if not prove(Problem(t.Rel("!=", base, t.ZERO), self.setting.givens))
        ]
        if len(zeros) < 2:
            return None
        rest = replace(product, powers=tuple(item for item in product.powers if item not in zeros))
        cases = t.Or(tuple(t.Rel("=", base, t.ZERO) for base, _ in zeros))
        degrees = tuple(int(times) for _, times in zeros)
        return Move("factor", stated, cases, before=tuple(powers_of(reciprocal(rest))), degrees=degrees)

    def isolated(self, stated: t.Rel, unknown: Term) -> Equation | None:
        """The equation solved for an unknown. An entry or a member is solved for under a symbol of its own."""
        plain = isinstance(unknown, t.Var) and not unknown.indices
        own = symbol_of(unknown) if plain else Symbol(to_latex(unknown), shape_of(unknown), tag=1 << 20)
        start = stated if plain else _replaced(stated, unknown, t.Var(own))
        if not plain and mentions_any(start, [unknown]):
            return None
        work = Equation(start, t.Var(own), self.setting, self.brief)

        def restored(term: Term) -> Term:
            return stated if term == start else substitute(term, {own: unknown})

        for _ in range(_MOST_MOVES):
            if isinstance(work.statement, t.Or):
                self.rule_out(work, restored)
            if work.is_solved or work.eigenvalue:
                moves = [_mapped(move, restored) for move in work.moves]
                return replace(work, statement=restored(work.statement), moves=moves)
            if isinstance(work.statement, t.Or) or not (matrices if shape_of(unknown) else scalars).advance(work):
                break
        return None

    def rule_out(self, work: Equation, restored: Callable[[Term], Term]) -> None:
        assert isinstance(work.statement, t.Or)
        kept: list[t.Rel] = []
        dropped: list[t.Rel] = []
        for option in work.statement.conditions:
            assert isinstance(option, t.Rel)
            never = for_all(self.overs, restored(replace(option, operator="!=")))
            (dropped if prove(Problem(never, self.setting.givens)) else kept).append(option)
        if kept and dropped:
            rule = f"{equation(dropped[0].left, dropped[0].right)} is ruled out"
            work.write(Move(rule, work.statement, t.Or(tuple(kept)) if len(kept) > 1 else kept[0]))


def _hides(term: Term, unknowns: Sequence[Term]) -> TypeGuard[t.Named]:
    """Whether this name must be opened to reach an unknown. A logistic function is inverted as it stands."""
    return isinstance(term, t.Named) and mentions_any(term, unknowns) and not _is_logistic_call(term)


def _is_logistic_call(name: t.Named) -> bool:
    return isinstance(name.label, t.Call) and logistic_argument(name) is not None


def _entry_of_stack(term: Term) -> Term:
    return entry(term.array, term.indices, term.origins) if isinstance(term, t.Entry) else term


def _replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for each occurrence of `old` whose indices are not bound."""
    if term == old:
        return new
    if isinstance(term, t.Big | t.Stack) and term.over.symbol in free_symbols(old):
        return term
    return map_children(term, lambda part: _replaced(part, old, new))


def _mapped(move: Move, change: Callable[[Term], Term]) -> Move:
    before, after = (tuple((change(base), times) for base, times in side) for side in (move.before, move.after))
    return replace(move, source=change(move.source), statement=change(move.statement), before=before, after=after)
