"""Checking one document in this process. A run hands the same steps to its workers instead."""

from __future__ import annotations

from ..options import Options
from ..results import Result
from ..verdict.steps import answer
from .finding import find_steps
from .placing import Site


def verify_document(path: str, options: Options) -> list[Result]:
    """One result for each formula, and one for each fault of the file. It raises nothing for bad input."""
    found = find_steps(path)
    return [one.result(answer(one.step, options), options) if isinstance(one, Site) else one for one in found]
