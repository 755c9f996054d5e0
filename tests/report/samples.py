"""Results for the formats' tests, made without the engine."""

import io

from eqverify.report import Report, write
from eqverify.results import Check, Counterexample, Excerpt, Remark, Result, Step

HOSTILE = ["<img onerror=alert(1) src=x>", "</script>", "]]>", "a | b", "[bold red]"]

REFUTED = Check(
    "claim",
    "refuted",
    r"\sqrt{x^2} = x",
    "false-claim",
    "there is a counterexample",
    counterexample=Counterexample({"x": "-1"}, "1", "-1"),
    hint="it holds if $x$ is positive",
    line=7,
    excerpt=Excerpt(r"\sqrt{x^2} = x", 14),
)
MIXED = [
    Result("good", "pass", (Check("claim", "proved", "x = x"),), latex="x = x", file="my notes.md", line=3),
    Result("bad", "fail", (REFUTED,), latex=r"\sqrt{x^2} = x", file="my notes.md", line=6, role="claim"),
    Result("open", "undecided", (Check("claim", "undecided", message="why"),), latex="y", file="my notes.md", line=9),
]


def hostile(text):
    formula = rf"x = \text{{{text}}}"
    steps = (Step("", formula, relation=""), Step(text, formula + " + 0"))
    check = Check("claim", "refuted", formula, "false-claim", text, (formula,), steps=steps, suggestion=formula)
    warnings = (Remark("odd", text, 1),)
    return Result(
        text, "fail", (check,), text, formula, file="f", line=1, warnings=warnings, chapter=text, notes=(text,)
    )


def rendered(results, form, command="eq", **settings):
    stream = io.StringIO()
    write(Report(command, results, **settings), stream, form)
    return stream.getvalue()
