"""Integrals, limits and series: replace each by a closed form, and hand the rest to the scalar prover.

An integral is a linear functional on the integrable functions, and so extends to a linear functional on all functions.
It may therefore be split term by term even where the terms diverge: a term with a closed form gets it, and any other
stays as an unknown number. Limits and series are split in the same way.
"""

from .prover import prove_analysis

__all__ = ["prove_analysis"]
