"""Turning whatever a worker came back with into a result."""

from __future__ import annotations

from dataclasses import replace

from ..errors import InputError
from ..results import Check, Result
from ..workers import Lost


def unfinished(blank: Result, outcome: Lost | InputError) -> Result:
    """`blank` says which claim, entry or file it was."""
    if isinstance(outcome, Lost):
        timed_out = outcome.code != "internal-error"
        check = Check("claim", "undecided", code=outcome.code, message=outcome.message, timed_out=timed_out)
        return replace(blank, status="undecided", checks=(check,))
    check = Check("claim", "error", code=outcome.code, message=outcome.message, line=outcome.line, column=1)
    return replace(blank, status="error", checks=(check,))


def settled(blank: Result, outcome: Result | Lost | InputError) -> Result:
    return outcome if isinstance(outcome, Result) else unfinished(blank, outcome)
