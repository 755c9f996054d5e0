"""The prover against the evaluator, with which it shares no code, on seeded random terms."""

from random import Random

import pytest

from eqverify.core import terms as t
from eqverify.core.printing import to_latex
from eqverify.core.problem import Agreement, Problem, Refutation
from eqverify.core.tree import canonical, rewrite
from eqverify.evaluate import search
from eqverify.prove import prove
from eqverify.prove.algebra import GiveUp
from eqverify.prove.facts import Contradiction
from tests.prove.random_terms import random_givens, random_problem, random_range, random_term, random_variable
from tests.prove.readback import Unreadable, normal_form

COUNT = 120


def random_sum(seed: int) -> t.Term:
    random = Random(seed)
    over = random_range(random, ())
    total = t.Big("sum", over, random_term(random, 2, (t.Var(over.symbol),)))
    return random.choice((t.Mul, t.Add))((total, random_term(random, 2)))


@pytest.mark.parametrize("differentiated", [False, True], ids=["normal form", "derivative"])
def test_the_prover_agrees_with_the_evaluator(differentiated):
    agreed = 0
    for seed in range(COUNT):
        term = t.Derivative(random_sum(seed), random_variable(Random(seed))) if differentiated else random_sum(seed)
        givens = random_givens(Random(seed)) if seed % 2 else ()
        try:
            normal = normal_form(term, givens)
        except (GiveUp, Contradiction, Unreadable):
            continue
        evidence = search(Problem(t.Rel("=", term, normal), givens), quick=True)
        assert not isinstance(evidence, Refutation), f"seed {seed}: {to_latex(term)}"
        agreed += isinstance(evidence, Agreement)
    assert agreed > 0.8 * COUNT


def test_the_comparison_notices_a_wrong_normal_form():
    terms = [random_sum(seed) for seed in range(10)]
    wrong = [Problem(t.Rel("=", term, t.Add((normal_form(term), t.ONE)))) for term in terms]
    assert all(isinstance(search(problem, quick=True), Refutation) for problem in wrong)


def test_nothing_that_is_proved_has_a_counterexample():
    proved = [problem for seed in range(2 * COUNT) if prove(problem := random_problem(Random(seed)))]
    assert len(proved) > 30
    assert [to_latex(p.claim) for p in proved if isinstance(search(p, quick=True), Refutation)] == []


def test_the_order_of_terms_and_the_names_of_indices_leave_no_trace():
    def reversed_operands(part: t.Term) -> t.Term:
        return type(part)(part.parts()[0][::-1]) if isinstance(part, t.Add | t.Mul) else part

    for seed in range(COUNT):
        term = random_sum(seed)
        if prove(Problem(t.Rel("=", term, term))):
            assert prove(Problem(t.Rel("=", term, canonical(rewrite(term, reversed_operands))))), seed
