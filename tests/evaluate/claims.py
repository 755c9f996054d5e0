"""Claims for the evaluator's tests, read from LaTeX."""

from eqverify.core.problem import Evidence, Problem
from eqverify.evaluate import search
from eqverify.meaning import Scope, read_links


def problem(claim: str, context: str = "") -> Problem:
    """`context` holds givens and definitions, parted by " ; ". A definition is written with `:=`."""
    scope = Scope()
    for item in filter(None, context.split(" ; ")):
        scope = scope.define(item.replace(":=", "=")) if ":=" in item else scope.given(item)
    (link,) = read_links(claim, scope)
    return next(reading.problem for reading in link.readings if reading.problem)


def evidence(claim: str, context: str = "", *, quick: bool = False) -> Evidence:
    return search(problem(claim, context), quick=quick)
