"""The matrix prover alone, with no evaluator to hide its mistakes."""

import re
from functools import reduce
from pathlib import Path

import pytest

from eqverify.meaning import Scope, read_links
from eqverify.prove import prove
from eqverify.prove.matrix import prove_matrix

LINES = [
    line for line in Path(__file__).with_name("identities.txt").read_text("utf-8").splitlines() if line[:1] not in "#"
]
SIZES = {"ABCDPQSX": r"n \times n", "UV": r"n \times k", "K": r"k \times k", "W": r"m \times n", "uvxyw": "n", "z": "m"}


def problem_of(line):
    claim, *givens = line.removeprefix("! ").split(" ;; ")
    letters = set(re.sub(r"\\(operatorname|begin|end)\{\w+\}|\\[a-zA-Z]+", "", line))
    shapes = [
        rf"{name} \in \mathbb{{R}}^{{{size}}}" for names, size in SIZES.items() for name in names if name in letters
    ]
    (link,) = read_links(claim, reduce(Scope.given, shapes + givens, Scope()))
    problem = link.readings[0].problem
    assert problem is not None, link.readings[0].clash
    return problem


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("!")])
def test_a_true_claim_is_proved(line):
    proof = prove_matrix(problem_of(line), prove)
    assert proof is not None
    assert not proof.proposed


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("!")])
def test_a_false_claim_is_not(line):
    assert prove_matrix(problem_of(line), prove) is None
