"""Asking for a derivation in LaTeX, and checking its lines with the evaluator, which shares no rule with it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from eqverify.core.printing import to_latex
from eqverify.core.problem import Agreement, Evidence, Problem
from eqverify.core.terms import ForAll, Over, Rel, Term
from eqverify.evaluate import search
from eqverify.explain import Line, derive
from eqverify.meaning import Scope, read_expression, read_links

LOGISTIC = r"\sigma(t) = \frac{1}{1 + e^{-t}}"


def written(short: str) -> str:
    """`@x` is a bold x, and `RR` the reals."""
    return re.sub(r"@([A-Za-z])", r"\\mathbf{\1}", short).replace("RR", r"\mathbb{R}")


def scope_of(given: Sequence[str] = (), define: Sequence[str] = ()) -> Scope:
    scope = Scope()
    for latex in given:
        scope = scope.given(written(latex))
    for latex in define:
        scope = scope.define(written(latex))
    return scope


def compare(left: Term, right: Term, overs: Sequence[Over], givens: tuple[Term, ...]) -> Evidence:
    claim: Term = Rel("=", left, right)
    for over in reversed(overs):
        claim = ForAll(over, claim)
    return search(Problem(claim, givens), quick=True)


def _checked(lines: list[Line], overs: Sequence[Over], givens: tuple[Term, ...]) -> list[Line]:
    assert len(lines) <= 15
    for above, line in pairwise(lines):
        assert line.rule
        if line.afresh:
            continue
        assert isinstance(compare(above.term, line.term, overs, givens), Agreement), to_latex(line.term)
    return lines


def worked(question: str, scope: Scope) -> list[Line]:
    read = read_expression(written(question), scope)
    lines = derive(read.term, read.givens, None, read.indices)
    assert lines[0] == Line("", read.term)
    return _checked(lines, read.indices, read.givens)


def bridged(claim: str, scope: Scope) -> list[Line]:
    problem = read_links(written(claim), scope)[0].readings[0].problem
    assert problem is not None
    overs, relation = [], problem.claim
    while isinstance(relation, ForAll):
        overs.append(relation.over)
        relation = relation.body
    assert isinstance(relation, Rel)
    lines = derive(relation.left, problem.givens, relation.right, overs)
    assert (lines[0].term, lines[-1].term) == (relation.left, relation.right)
    return _checked(lines, overs, problem.givens)
