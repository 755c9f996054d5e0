"""Closed forms alone, with no evaluator to hide their mistakes."""

from functools import reduce
from pathlib import Path

import pytest

from eqverify.meaning import Scope, read_links
from eqverify.prove import prove

LINES = [
    line for line in Path(__file__).with_name("identities.txt").read_text("utf-8").splitlines() if line[:1] not in "#"
]


def proof_of(line):
    claim, *givens = line.lstrip("!? ").split(" ;; ")
    (link,) = read_links(claim, reduce(Scope.given, givens, Scope()))
    assert link.readings[0].problem is not None
    return prove(link.readings[0].problem)


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("!")])
def test_a_true_claim_is_proved(line):
    proof = proof_of(line)
    assert proof is not None
    assert proof.proposed == line.startswith("?")


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("!")])
def test_a_false_claim_is_not(line):
    proof = proof_of(line)
    assert proof is None or proof.proposed
