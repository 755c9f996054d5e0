"""A seeded slice of the reader's four properties, and checks that each can fail."""

from dataclasses import replace
from functools import cache

import pytest

from benchmarks.guesses import checked, trials

SEEDS = range(24)
remembered = cache(checked)

pytestmark = pytest.mark.xdist_group("guesses")


def check_once(latex, given):
    return remembered(latex, tuple(given))


def test_no_property_is_broken():
    outcomes = [outcome for seed in SEEDS for outcome in trials(seed, check_once)]
    assert [fault for _, fault in outcomes if fault] == []
    assert {name for name, _ in outcomes} == {"declaring", "renaming", "chaining", "repairing"}


@pytest.mark.parametrize("name", ["declaring", "renaming", "chaining", "repairing"])
def test_a_checker_that_changes_its_mind_is_caught(name):
    def fickle():
        first = []

        def check(latex, given):
            if not first:
                first.append(check_once(latex, given))
                return first[0]
            return replace(first[0], status="fail" if first[0].status == "pass" or name == "repairing" else "pass")

        return check

    assert any(fault for seed in SEEDS for broken, fault in trials(seed, fickle()) if broken == name)
