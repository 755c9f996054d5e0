"""The verdict on a function, over every way to read the formula and to pass its symbols. No guess refutes alone."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core import terms as t
from ..core.printing import to_latex
from ..core.terms import Symbol
from ..core.tree import unknowns, walk
from ..errors import InputError
from ..record import record
from ..results import Check, Excerpt, Remark, Result, status_of
from . import findings
from .binding import Binding, bindings
from .calling import Callee, Library
from .equation import Equation, Source
from .layout import spellings
from .samples import Sampler
from .sequences import as_sequences
from .shrinking import is_homely, shrunk
from .trial import Fit, Outcome, Trial

ENGINE = threading.RLock()
"""The evaluator's precision is global, so the threads of one process take turns."""


@record
class Attempt:
    """One reading with one binding. `check` is not yet shrunk or explained."""

    equation: Equation
    check: Check
    trial: Trial | None = None
    outcome: Outcome | None = None

    @property
    def holds(self) -> bool:
        return self.check.verdict == "tested"

    @property
    def remarks(self) -> tuple[str, ...]:
        steps = " and ".join(f"${to_latex(t.Var(step))}$" for step in self.equation.steps)
        return (
            self.equation.reading.remark,
            f"for every {steps} at once" * bool(steps),
            *(self.trial.sampler.binding.remarks if self.trial else ()),
        )


def attempt(
    equation: Equation, binding: Binding, callee: Callee, libraries: Sequence[Library], deadline: float
) -> Attempt:
    trial = Trial(Sampler(binding), callee, libraries, deadline)
    outcome = trial.run()
    broken = [one for one in trial.seen if one.fit is Fit.NOT_FINITE and not one.sample.is_thin]
    if broken and outcome.kind != "fails" and is_homely(trial, small := shrunk(trial, broken[0])):
        outcome = Outcome("fails", small)
    witness = outcome.witness
    if outcome.kind in ("fails", "slight") and witness and (lost := trial.sampler.unpassed(witness.sample)):
        return Attempt(equation, _unpassed(lost))
    if outcome.kind == "holds":
        check = findings.agreement(trial)
    elif outcome.kind == "fails" and witness:
        check = findings.refutation(trial, witness)
    elif outcome.kind == "raises" and witness:
        check = findings.raising(trial, witness)
    else:
        check = findings.doubt(trial, outcome)
    return Attempt(equation, check, trial, outcome)


def _unpassed(symbols: Sequence[Symbol]) -> Check:
    shown = [f"${to_latex(t.Var(Symbol(symbol.name, sub=symbol.sub, sup=symbol.sup)))}$" for symbol in symbols]
    message = f"the equation depends on {' and '.join(shown)}, which the function is not given"
    hint = f"name a parameter {spellings(symbols[0])[0]}, map one to it in `arguments`, or fix its value with a given"
    return Check("claim", "error", code="unpassed-symbol", message=message, hint=hint)


def unknown_notation(equation: Equation) -> str | None:
    """The LaTeX of something in the formula that has no value at a point, which a function could be given."""
    strange = [s for s in unknowns(equation.value, *equation.arguments.values()) if s.opaque or s.random or s.arguments]
    if not strange:
        return None
    shown = next((part for part in walk(equation.value) if getattr(part, "symbol", None) in strange), None)
    return to_latex(shown or t.Var(Symbol(strange[0].name)))


class _Comparison:
    def __init__(self, function: Callable[..., Any], source: Source, timeout: float) -> None:
        self.callee, self.source, self.deadline = Callee(function), source, time.monotonic() + timeout
        self.libraries, self.library_is_known = self.callee.libraries()

    def with_sequences(self, equations: Iterable[Equation]) -> Iterator[Equation]:
        for equation in equations:
            yield equation
            yield from filter(None, [as_sequences(equation, self.callee.parameters.names)])

    def attempts(self, equations: Iterable[Equation]) -> Iterator[Attempt]:
        for equation in self.with_sequences(equations):
            if (notation := unknown_notation(equation)) is not None:
                message = f"the equation's value depends on what ${notation}$ is"
                random = any(symbol.random for symbol in unknowns(equation.value))
                hint = "write a mean over data as a sum" if random else "say what it is in `define`"
                yield Attempt(equation, Check("claim", "undecided", code="opaque-notation", message=message, hint=hint))
                continue
            try:
                for binding in bindings(equation, self.callee.parameters):
                    yield attempt(equation, binding, self.callee, self.libraries, self.deadline)
            except InputError as error:
                yield Attempt(equation, _error(error))

    def kindest(self, equations: Iterable[Equation]) -> Attempt | None:
        """The first attempt that holds; else the one that is likeliest to be what the author meant."""
        made = []
        for one in self.attempts(equations):
            if one.holds:
                return one
            made.append(one)
        return min(made, key=lambda one: _rank(one, one is made[0]), default=None)

    def challenged(self, found: Attempt) -> Attempt:
        """A pass must not need a guess that could as well have gone the other way."""
        link = self.source.link
        for challenge in link.challenges if found.equation.reading in link.readings else ():
            other = self.kindest(self.source.equations(link.under(challenge)))
            if other and not other.holds and (theirs := other.equation.reading.distinctions):
                ours = " and ".join(f"${guess.alternative}$" for guess in theirs if guess.alternative)
                message = f"the code agrees with the equation as it was read, but not {other.equation.reading.remark}"
                return _ambiguous(found, message, f"for it to pass, declare {ours}" if ours else None)
        return found

    def reconsidered(self, found: Attempt) -> Attempt:
        """A refutation must stand with each guess at a symbol's kind made the other way.

        A number is an array of one entry, so that a function is right for numbers does not excuse its wrong values.
        """
        reading = found.equation.reading
        for guess in reading.guesses:
            excuses = guess.code != "array" or found.check.code == "shape-mismatch"
            if guess.alternative and guess not in reading.distinctions and excuses:
                try:
                    other = self.kindest(
                        replace(self.source, given=(*self.source.given, guess.alternative)).equations()
                    )
                except InputError:
                    continue
                if other and other.holds and guess.code == "array":  # the function's own shapes settle it
                    return replace(other, check=findings.with_remarks(other.check, f"taking ${guess.alternative}$"))
                if other and other.check.verdict in ("tested", "undecided"):
                    hint = f"declare ${guess.declaration}$ or ${guess.alternative}$"
                    return _ambiguous(found, f"the code differs only {guess.message}", hint)
        return found

    def in_either_library(self, found: Attempt) -> Attempt:
        """`x.var()` divides by n in NumPy and by n − 1 in PyTorch, so it may matter which the function is for."""
        if self.library_is_known or not found.trial or found.trial.convention.library != "numpy":
            return found
        other = attempt(found.equation, found.trial.sampler.binding, self.callee, ["torch"], self.deadline)
        if {found.check.verdict, other.check.verdict} != {"tested", "refuted"}:
            return found
        right, wrong = ("NumPy", "PyTorch") if found.holds else ("PyTorch", "NumPy")
        message = f"the code agrees with the equation on {right}'s arrays, but not on {wrong}'s"
        return _ambiguous(found, message, "annotate a parameter as `np.ndarray` or `torch.Tensor`")

    def presented(self, found: Attempt) -> tuple[Check, list[Remark]]:
        """With the smallest inputs, and the edit that describes the function."""
        trial, outcome = found.trial, found.outcome
        if trial is None or outcome is None:
            return found.check, []
        check, witness = found.check, outcome.witness
        if witness and outcome.kind == "raises":
            check = findings.raising(trial, shrunk(trial, witness))
        elif witness and outcome.kind in ("fails", "slight"):
            from .explaining import explanation  # it brings in the prover, which a pass should not wait for

            witness = shrunk(trial, witness)
            explained = explanation(self.source, found.equation, trial, witness)
            # Where another formula matches to every digit, a slight difference is no rounded constant.
            check = findings.refutation(trial, witness) if explained or outcome.kind == "fails" else check
            if explained:
                edit, text = explained.edit, explained.text
                marked = Excerpt(re.sub(r"\s", " ", text), edit.start + 1, max(edit.end - edit.start, 1))
                hint = f"the code computes this {edit.words}"
                check = replace(check, suggestion=edit.applied(text), hint=hint, excerpt=marked)
        check = findings.with_remarks(replace(check, timed_out=trial.timed_out), *found.remarks)
        return check, list(findings.warnings(trial, outcome))

    def on_arrays(self, found: Attempt) -> Iterator[Remark]:
        """A warning if zᵢ = xᵢyᵢ was tried on single numbers, and arrays give something else, as with `np.dot`."""
        if not (found.holds and found.trial) or any(one.lengths for one in found.trial.sampler.binding.inputs.values()):
            return
        other = self.kindest(filter(None, [as_sequences(found.equation, self.callee.parameters.names)]))
        if other and other.check.verdict == "refuted":
            yield Remark("single-numbers", "the code agrees for one entry at a time, but not when it is given arrays")

    def run(self) -> tuple[Equation, Check, list[Remark]]:
        found = self.kindest(self.source.equations())
        assert found is not None
        if found.holds or found.check.verdict == "refuted":
            found = self.in_either_library(self.challenged(found) if found.holds else self.reconsidered(found))
        check, warnings = self.presented(found)
        return found.equation, check, [*warnings, *self.on_arrays(found)]


def _error(error: InputError) -> Check:
    from ..verdict import error_check

    return error_check(error)


def _ambiguous(found: Attempt, message: str, hint: str | None) -> Attempt:
    return Attempt(found.equation, Check("claim", "undecided", code="ambiguous", message=message, hint=hint))


def _rank(one: Attempt, likeliest: bool) -> int:
    """Doubt comes before a refutation. A wrong shape or an exception more often speaks against an unlikely reading."""
    agreed = one.trial is not None and any(seen.fit is Fit.AGREES for seen in one.trial.seen)
    if one.check.verdict == "undecided" and (agreed or likeliest or one.trial is None or one.trial.timed_out):
        return 0
    if one.check.code == "code-raises" and agreed:
        return 1
    if one.check.code == "code-differs":
        return 2
    return 3 if likeliest and one.trial else 4 if one.check.code == "shape-mismatch" else 5 if one.trial else 6


def compare(function: Callable[..., Any], source: Source, blank: Result, timeout: float) -> Result:
    with ENGINE:
        try:
            equation, check, warnings = _Comparison(function, source, timeout).run()
        except InputError as error:
            return replace(blank, status="error", checks=(_error(error),))
        reading = equation.reading
        check = replace(check, read_as=to_latex(equation.value), symbols=reading.symbols, guesses=reading.guesses)
        check = replace(check, assumptions=tuple(map(to_latex, equation.givens)))
        found = replace(blank, status=status_of([check]), checks=(check,), warnings=tuple(warnings))
        return replace(found, term=equation.value, domain=(equation.indices, equation.givens))
