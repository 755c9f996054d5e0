"""A seeded slice of the soundness benchmark, and checks that the benchmark itself can fail."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from benchmarks.soundness import trial as trials
from benchmarks.soundness.chance.oracle import gaps
from benchmarks.soundness.chance.trees import density
from benchmarks.soundness.identities import pair
from benchmarks.soundness.laws import absolute, d, det, log, sqrt
from benchmarks.soundness.oracle import comparisons
from benchmarks.soundness.trees import var
from eqverify.core.problem import Proof

x, p, A, B, S = map(var, "xpABS")


def agreements(left, right, *hypotheses):
    return set(comparisons(left, right, frozenset(hypotheses), Random(0), 24))


def test_no_verdict_is_wrong_and_most_are_decided():
    outcomes = [trials.trial(seed) for seed in range(60)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    assert Counter(outcome.true for outcome in outcomes)["proved"] >= 54
    assert Counter(outcome.false for outcome in outcomes)["refuted"] >= 57


def test_a_prover_that_accepts_everything_is_caught(monkeypatch):
    monkeypatch.setattr(trials, "prove", lambda problem: Proof("by fiat"))
    outcome = trials.trial(1)
    assert outcome.faults == [("the prover proved a false claim", outcome.pair.false)]


@pytest.mark.parametrize("wrong", [{"true": "refuted"}, {"false": "proved"}, {"false": "internal-error"}])
def test_a_wrong_verdict_is_a_fault(wrong):
    right = trials.Outcome(0, pair(0), "tested", "tested", "no proof")
    assert (len(right.faults), len(replace(right, **wrong).faults)) == (0, 1)


def test_the_oracle_tells_true_from_false():
    assert agreements(sqrt(x**2), absolute(x)) == {True}
    assert agreements(sqrt(p**2), p) == {True, False}
    assert agreements(sqrt(p**2), p, "p") == {True}
    assert agreements(d(log(det(A)), A), A.inv.T) == {True}
    assert False in agreements(d(log(det(A)), A), A.inv)
    assert False in agreements((S @ B).T, B.T @ S)
    assert agreements((S @ B).T, B.T @ S, "S") == {True}


def test_the_oracle_has_no_opinion_where_a_side_is_undefined():
    assert agreements(log(-absolute(x)), x) == set()
    assert agreements(d(absolute(x), x) ** 2, x**2 + 1 - x**2) == {True}


def test_no_verdict_on_probability_is_wrong():
    outcomes = [trials.trial(seed, "probability") for seed in range(12)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    # π(s, a) is as often π(a | s), so that letter refutes nothing.
    assert {outcome.false for outcome in outcomes if r"\pi" not in outcome.pair.false.latex} == {"refuted"}


def test_the_oracle_of_probability_tells_true_from_false():
    def is_identity(left, right, independence=None):
        return all(abs(gap) < 1e-9 for gap in gaps(left, right, independence, Random(0), 4))

    assert is_identity(density("p", "xy"), density("p", "x") * density("p", "y", "x"))
    assert not is_identity(density("p", "x", "yz"), density("p", "x", "z"))
    assert is_identity(density("p", "x", "yz"), density("p", "x", "z"), ("x", "y", "z"))
