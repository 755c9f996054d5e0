"""What a trial found, as a check and its warnings."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core import terms as t
from ..core.printing import to_latex
from ..evaluate.display import show
from ..evaluate.ledger import Undefined, working
from ..evaluate.points import Key
from ..report.wording import counted, literal
from ..results import Check, Counterexample, Remark
from .calling import DOUBLE
from .samples import Array, Sample
from .shrinking import shrunk
from .trial import Fit, Observation, Outcome, Trial


def _number(x: complex, digits: int) -> str:
    if isinstance(x, complex):
        return f"{_number(x.real, digits)} {'-' if x.imag < 0 else '+'} {_number(abs(x.imag), digits)} i"
    if not math.isfinite(x):
        return r"\text{NaN}" if math.isnan(x) else r"\infty" if x > 0 else r"-\infty"
    mantissa, _, power = f"{x + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(power)}}}" if power else mantissa


def _latex(array: Array, digits: int) -> str:
    if not array.ndim:
        return _number(array.item(), digits)
    rows = (" & ".join(_latex(np.asarray(x), digits) for x in np.atleast_1d(row)) for row in array)
    return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"


def _digits(error: float) -> int:
    return min(math.floor(-math.log10(max(error, 1e-300))), 15) if error < 1 else 0


def _values(sample: Sample) -> dict[str, str]:
    def name(key: Key) -> str:
        return to_latex(t.Var(key.symbol, tuple(t.number(k) if k >= 0 else t.Neg(t.number(-k)) for k in key.indices)))

    with working(0):
        return {name(key): show(value, exactly=True) for key, value in sample.point.values.items()}


def _call(trial: Trial, observation: Observation) -> str:
    return trial.callee.spell(observation.sample.arguments, trial.convention)


def _exception(observation: Observation) -> str:
    error = observation.answer.error
    return literal(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": "))


def refutation(trial: Trial, observation: Observation) -> Check:
    values, expected = observation.answer.values, observation.sample.expected
    assert values is not None
    if observation.fit is Fit.SHAPE:
        message = f"the code returns shape {values.shape}, and the equation has shape {expected.shape}"
        return Check("claim", "refuted", code="shape-mismatch", message=message, call=_call(trial, observation))
    digits = max(6, _digits(observation.error) + 3)
    example = Counterexample(_values(observation.sample), _latex(values, digits), _latex(expected, digits))
    message = "the code does not compute the equation"
    return Check(
        "claim", "refuted", "", "code-differs", message, counterexample=example, call=_call(trial, observation)
    )


def raising(trial: Trial, observation: Observation) -> Check:
    anywhere = any(one.answer.values is not None for one in trial.seen)
    numbers = [name for name, array in observation.sample.arguments.items() if not array.ndim]
    mistyped = numbers and isinstance(observation.answer.error, TypeError | AttributeError | IndexError | ValueError)
    hint = f"if an array is meant for {' or '.join(numbers)}, declare it, or write it in bold" if mistyped else None
    if observation.answer.returned:
        message, hint = f"the code gives no numbers: {literal(str(observation.answer.error))}", None
    else:
        message = f"the code raised {_exception(observation)}"
    hint = "if it need not take such inputs, rule them out with a given" if anywhere else hint
    return Check("claim", "error", code="code-raises", message=message, hint=hint, call=_call(trial, observation))


def agreement(trial: Trial) -> Check:
    good = [one for one in trial.seen if one.fit in (Fit.AGREES, Fit.SLIGHT)]
    points = len({_call(trial, one) for one in good})
    bits = min(one.answer.bits for one in good)
    digits = _digits(max(2.0 ** (1 - bits), *(one.error for one in good)))
    lengths = [length for one in good for array in one.sample.arguments.values() for length in array.shape]
    sizes = f", with sizes from {min(lengths)} to {max(lengths)}" if lengths and min(lengths) < max(lengths) else ""
    message = f"the code agrees to {digits} digits at {counted(points, 'point')}{sizes}, given {trial.convention}"
    return Check("claim", "tested", message=message)


def doubt(trial: Trial, outcome: Outcome) -> Check:
    """Why a trial decided nothing."""
    witness, hint = outcome.witness, None
    if outcome.kind == "unstable":
        code, message = "not-deterministic", "the code gives different values for the same inputs"
        hint = "turn off its randomness, or give it no state"
    elif outcome.kind == "slight" and witness:
        code = "slight-difference"
        message = f"the code agrees to only {_digits(witness.error)} digits, which float64's rounding does not explain"
        hint = "look for a rounded constant, an approximation or a small ε"
    elif trial.timed_out:
        code, message = "timeout", "the time limit ran out; a larger timeout may help"
    elif not trial.seen:
        failures = trial.sampler.failures
        hard = [failure for failure in failures if not isinstance(failure, Undefined)]
        code = "unsupported" if hard else "no-point"
        message = "no point was found that meets the givens"
        if failures:
            message = f"the equation has no value at any point that was tried: {(hard or failures)[0]}"
    else:
        agreeing = sum(one.fit is Fit.AGREES for one in trial.seen)
        code, message = "too-few", f"the code could be seen to agree at only {agreeing} of {len(trial.seen)} points"
        if witness and not witness.sample.certain:
            message += ", and the equation's value is only an estimate"
            hint = "compare with its closed form, which `derive` may give"
    call = _call(trial, witness) if witness else None
    return Check("claim", "undecided", code=code, message=message, hint=hint, call=call)


def warnings(trial: Trial, outcome: Outcome) -> Iterator[Remark]:
    """One for each way in which the function fell short where that decides nothing."""
    firsts = {one.fit: one for one in reversed(outcome.cautions)}
    for fit, observation in reversed(firsts.items()):
        small = observation if observation.sample.is_thin else shrunk(trial, observation)
        call = literal(_call(trial, small))
        expected = _latex(small.sample.expected, 6)
        gives = (
            f"raises {_exception(small)}"
            if small.answer.values is None
            else f"gives ${_latex(small.answer.values, 6)}$"
        )
        code = "thin-input" if small.sample.is_thin and small in trial.seen else "large-input"
        code = "overflow" if fit is Fit.NOT_FINITE and code == "large-input" else code
        yield Remark(code, f"{call} {gives}, where the equation gives ${expected}$")
    slight = [one for one in trial.seen if one.fit is Fit.SLIGHT and one.answer.bits == DOUBLE]
    if slight and outcome.kind == "holds":
        yield Remark("single-precision", "the code returns float64, but is only as accurate as float32")


def with_remarks(check: Check, *remarks: str) -> Check:
    return replace(check, message=", ".join(filter(None, (check.message, *remarks))))
