"""Which method is tried on which claim, and what the proof then says of itself."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..core import terms as t
from ..core.chance import Regular
from ..core.jumps import moves_an_event
from ..core.problem import Problem, Proof
from ..core.recall import recalling
from ..core.shapes import shape_of
from ..core.spaces import has_variables
from ..core.tree import free_symbols, unknowns, walk
from .algebra import GiveUp
from .chance import by_known_inequalities, restatements, without_chance
from .deciding import BY_ALGEBRA, Method
from .goals import Goal, Leaf, Record, by_normal_form
from .laws import written_out
from .powers import merged
from .problems import is_analytic
from .recurrences import unrolled

_Prover = Callable[[Problem, Callable[[Problem], Proof | None]], Proof | None]
_UNUSED_TAGS = 1000
"""Room left for the bound symbols that substitution renames."""
_SEARCH_AGAIN = 3000
"""Merging powers helps by what it cancels. The search of the rest has failed once already."""
_WHOLE_ARRAY_FUNCTIONS = ("det", "kron", "vec", "pinv", "rank", "spectral", "expm", "logm")


@recalling
def prove(problem: Problem) -> Proof | None:
    """A proof that the claim holds wherever the givens do and it is defined; None if none is found."""
    if moves_an_event(problem.claim, *problem.givens):
        return None
    problem = unrolled(problem)
    for stronger, method in restatements(problem):
        if proof := _prove_restated(stronger):
            return replace(proof, method=method or proof.method)
    return None


def _prove_restated(problem: Problem) -> Proof | None:
    qualities = any(isinstance(part, Regular) for part in walk(*problem.givens))
    if qualities and (proof := by_known_inequalities(problem, _prove_plainly)):
        return proof
    return _prove_plainly(problem) or (None if qualities else by_known_inequalities(problem, _prove_plainly))


def _prove_plainly(problem: Problem) -> Proof | None:
    try:
        plain = without_chance(problem)
    except GiveUp:
        return None
    proof = _prove_plain(plain)
    if proof is None or plain is problem:
        return proof
    known = unknowns(problem.claim, *problem.givens).keys()
    assumptions = tuple(one for one in proof.assumptions if free_symbols(one).keys() <= known)
    algebraic = proof.method == BY_ALGEBRA.words and has_variables(problem.claim)
    return Proof("by the sum and product rules" if algebraic else proof.method, assumptions, proof.proposed)


def _prove_plain(problem: Problem) -> Proof | None:
    if proof := _prove(problem, _by_any_method):
        return proof
    # SymPy is slow to fail, and was either asked already or would be asked about a density that nobody wrote.
    own_rules = partial(_by_any_method, proposals=False)
    if (claim := merged(problem.claim)) != problem.claim and (
        proof := _prove(replace(problem, claim=claim), own_rules, search_steps=_SEARCH_AGAIN)
    ):
        return proof
    means = written_out(problem)
    with suppress(GiveUp):
        return _prove(without_chance(means), own_rules) if means else None
    return None


def _prove(problem: Problem, leaf: Leaf, search_steps: int = Record.search_steps) -> Proof | None:
    tags = [part.symbol.tag for part in walk(problem.claim, *problem.givens) if isinstance(part, t.Var | t.Call)]
    goal = Goal(problem.givens, leaf, Record(max(tags, default=0) + _UNUSED_TAGS, search_steps=search_steps))
    if not goal.prove(problem.claim):
        return None
    proofs = goal.record.proofs
    assumptions = dict.fromkeys([*goal.record.assumptions, *[part for proof in proofs for part in proof.assumptions]])
    method = proofs[0].method if proofs else _described(goal.record.methods)
    return Proof(method, tuple(assumptions), any(proof.proposed for proof in proofs))


def _described(methods: list[Method]) -> str:
    """Of two inductions, the outer one, which ends last."""
    return max(reversed(methods), key=lambda method: method.weight, default=BY_ALGEBRA).words


def _delegated(goal: Goal, claim: t.Term, prover: _Prover, leaf: Leaf) -> bool:
    def fallback(problem: Problem) -> Proof | None:
        # What comes back as a given may be a premise, which must keep its lesser standing.
        premises = tuple(part for part in problem.givens if part in goal.premises)
        givens = tuple(part for part in problem.givens if part not in premises)
        return _prove(Problem(t.Implies(t.And(premises), problem.claim), givens), leaf)

    # A premise holds at one outcome, and a given at all of them; a prover that restates premises would mix them up.
    if goal.premises and any(isinstance(part, t.Expect) for part in walk(claim)):
        return False
    proof = prover(goal.problem(claim), fallback)
    goal.record.proofs += [proof] if proof else []
    return proof is not None


def _by_any_method(goal: Goal, claim: t.Term, proposals: bool = True) -> bool:
    if _by_algebra(goal, claim):
        return True
    if not any(map(is_analytic, walk(claim))):
        return False
    from .analysis import prove_analysis  # few claims need it, and importing takes time

    return _delegated(goal, claim, partial(prove_analysis, proposals=proposals), _by_algebra)


def _by_algebra(goal: Goal, claim: t.Term) -> bool:
    methods: list[Leaf] = [by_normal_form]
    parts = list(walk(claim))
    if any(map(shape_of, parts)):
        first = any(map(_favours_wholes, parts))
        methods.insert(0 if first else 1, _by_whole_arrays)
    return any(method(goal, claim) for method in methods)


def _favours_wholes(term: t.Term) -> bool:
    return isinstance(term, t.Inverse | t.MatPow) or (
        isinstance(term, t.Apply) and term.function in _WHOLE_ARRAY_FUNCTIONS
    )


def _by_whole_arrays(goal: Goal, claim: t.Term) -> bool:
    from .matrix import prove_matrix  # most claims never get here, and importing takes time

    return _delegated(goal, claim, prove_matrix, by_normal_form)
