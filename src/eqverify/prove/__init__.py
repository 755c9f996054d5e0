"""Proofs for all sizes and values. The prover is sound and incomplete: failing to prove a claim refutes nothing.

`goals` takes a claim's logic apart. `lowering` turns each side into a polynomial over atoms (`algebra`), whose
constructors keep it in normal form: `elementary`, `sums`, `binders`, `arrays`. The hypotheses live in a `context`, as
signs and rewrite rules. What does not cancel goes to `deciding`, which splits cases, opens sums and inducts. `matrix`
reasons about whole arrays instead, and `analysis` removes integrals, limits and series first. Those two share
`scalars`, their field of coefficients, and `problems`. If all that fails, `powers` and `laws` restate the claim.

Before all this, `chance` turns means and variables into sums, in which `marginals` keeps densities in normal form. It
also knows the inequalities that have names.
"""

from .prover import prove

__all__ = ["prove"]
