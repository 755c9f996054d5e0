"""Proofs that treat arrays as wholes: inverses, determinants, blocks, Kronecker products and matrix differentials.

Terms are lowered to polynomials in letters that do not commute. The givens, and the meaning of each inverse, become
rewrite rules, which a bounded Gröbner completion extends until the claim reduces to zero.
"""

from .prover import prove_matrix

__all__ = ["prove_matrix"]
