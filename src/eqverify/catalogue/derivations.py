"""Deriving an entry: answering the question that leads to it, and comparing the answer with what it says."""

from __future__ import annotations

from dataclasses import replace

from ..core.printing import to_latex
from ..core.terms import And, Rel
from ..meaning import Scope, read_links, read_question
from ..options import Options
from ..results import Check
from ..verdict import check_formula
from ..verdict.answers import Answer, answer
from ..workers import stage
from .model import Derivation


def derived(derivation: Derivation, scope: Scope, options: Options) -> Answer:
    """The answer. Its check holds only if every step does, and the steps end at what the derivation `gives`."""
    with stage():
        question, read = read_question(derivation.question.text, [one.text for one in derivation.unknowns], scope)
    found = answer(question, options)
    check = replace(found.check, title=derivation.title, symbols=read.symbols, guesses=read.guesses)
    if found.latex is not None:
        check = _compared(check, _values(found), derivation, scope, options)
    return replace(found, check=replace(check, line=derivation.question.line))


def _values(found: Answer) -> list[str]:
    if isinstance(found.term, And):
        return [to_latex(one.right) for one in found.term.conditions if isinstance(one, Rel)]
    return [found.latex or ""]


def _compared(check: Check, values: list[str], derivation: Derivation, scope: Scope, options: Options) -> Check:
    if len(values) != len(derivation.gives):
        message = f"the steps end at {len(values)} values, and 'gives' lists {len(derivation.gives)}"
        return replace(check, verdict="undecided", code="other-answer", message=message)
    quiet = replace(options, steps=False, repairs=False)
    for value, wanted in zip(values, derivation.gives, strict=True):
        claim = rf"\left( {value} \right) = {wanted.text}"
        for same in check_formula(claim, lambda latex: read_links(latex, scope), quiet):
            if same.verdict == "tested":
                check = replace(check, verdict="tested")
            elif same.verdict != "proved":
                message = f"the steps end at ${value}$, which was not found to be what the entry says: {same.message}"
                return replace(
                    check, verdict=same.verdict, code=same.code, message=message, counterexample=same.counterexample
                )
    return replace(check, message=f"{check.message}; the steps end at what the entry says")
