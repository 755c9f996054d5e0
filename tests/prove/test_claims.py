"""The claims of `claims.txt`, put to the prover alone."""

import re
from pathlib import Path

import pytest

from eqverify.core.problem import Problem
from eqverify.meaning import Scope, read_links
from eqverify.prove import prove

LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()


def problems(line: str) -> list[Problem]:
    claim, *clauses = re.split(r"  (given|where)  ", line)
    scope = Scope()
    for word, latex in zip(clauses[::2], clauses[1::2], strict=True):
        scope = scope.given(latex) if word == "given" else scope.define(latex)
    found = [link.readings[0].problem for link in read_links(claim, scope)]
    assert found and None not in found
    return found


@pytest.mark.parametrize("line", [line[2:] for line in LINES if line.startswith("+")])
def test_a_true_claim_is_proved(line):
    assert all(map(prove, problems(line)))


@pytest.mark.parametrize("line", [line[2:] for line in LINES if line.startswith("-")])
def test_a_false_claim_is_not(line):
    assert not all(map(prove, problems(line)))


def test_a_proof_names_its_method():
    (problem,) = problems(r"x_t = 2^t  given  t \in \mathbb{N}  where  x_0 = 1  where  x_{t+1} = 2 x_t")
    assert prove(problem).method == "by induction on $t$"


def test_a_kink_between_branches_is_listed_as_an_assumption():
    step = r"g(x) = \begin{cases} x & x > 1 \\ 1 & \text{otherwise} \end{cases}"
    (problem,) = problems(rf"\frac{{d}}{{dx}} g(x) = \mathbb{{1}}(x > 1)  where  {step}")
    (assumption,) = prove(problem).assumptions
    assert assumption.operator == "!="
