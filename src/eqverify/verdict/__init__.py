"""From readings to verdicts: the policy that weighs proof against evidence, and the search for a cure."""

from .links import check_formula, check_link, check_links, check_problem, error_check, stopped_check
from .plots import function_plot

__all__ = [
    "check_formula",
    "check_link",
    "check_links",
    "check_problem",
    "error_check",
    "function_plot",
    "stopped_check",
]
