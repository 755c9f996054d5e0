"""Comparing a function with a formula. It runs in the caller's process, since the function cannot leave it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..catalogue import Catalogue
from ..catalogue.scopes import reader_of, scope_for
from ..code.comparing import compare
from ..code.equation import Source
from ..meaning import Scope
from ..results import Result
from .claims import Claim, names_entry


def compare_function(
    function: Callable[..., Any],
    claim: Claim,
    arguments: Mapping[str, str],
    catalogue: Callable[[], Catalogue],
    timeout: float,
) -> Result:
    """An entry's id stands for its formula, corrected if it is an erratum."""
    blank = replace(claim.blank(), id="code", supplied=(*claim.given, *claim.define))
    latex, scope = claim.latex, scope_for(catalogue(), claim.uses) if claim.uses else Scope()
    if names_entry(latex, catalogue):
        version = reader_of(catalogue()).meant(latex)
        latex, scope = version.text.text, version.before.merge(scope)
        blank = replace(blank, id=catalogue()[claim.latex].id, latex=latex)
    return compare(function, Source(latex, scope, claim.given, claim.define, arguments), blank, timeout)
