"""Problems from a course, each with the answer that a textbook prints (model-labelled)."""

import json
import re
from pathlib import Path

import pytest

import eqverify

PROBLEMS = [json.loads(line) for line in Path(__file__).with_name("course.jsonl").read_text("utf-8").splitlines()]


def length(latex):
    return len(
        re.findall(r"\\[a-zA-Z]+|[^\s{}]", re.sub(r"\\(mathbf|boldsymbol|left|right|operatorname|,)", "", latex))
    )


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_the_answer_is_the_textbooks(problem):
    context = {"given": problem["given"], "define": problem["define"], "timeout": 120}
    result = eqverify.derive(problem["expression"], solve_for=problem.get("for", ()), **context).require()
    steps = result.checks[0].steps
    assert 1 < len(steps) <= 15
    assert all(step.rule for step in steps[1:])
    assert not re.search(r"\\(partial|nabla|min|max)", result.answer)
    assert length(result.answer) <= 1.6 * length(problem["textbook"]) + 4
    eqverify.check(rf"\left({result.answer}\right) = {problem['textbook']}", **context).require()
