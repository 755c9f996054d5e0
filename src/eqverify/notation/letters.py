"""What letters usually stand for. These lists steer only what nothing declares, and each says why it is as it is."""

from __future__ import annotations

# Indices and sizes

INDEX_LETTERS = frozenset({"i", "j", "k", "l", "m", "n", "t", r"\ell"})
"""A subscript with one of these is an index unless something says otherwise."""
STEP_LETTERS = frozenset({"i", "j", "k", "l", "t", r"\ell"})
"""Indices that count steps or layers, and so may stand above a name. n and m there are powers."""
ENTRY_INDICES = frozenset("ijk")
"""Those that pick entries of arrays, where t and l pick members of sequences."""
SIZE_LETTERS = frozenset("nNmMdDK")
COUNT_LETTERS = frozenset("nmkrijN")
"""What binomial coefficients and arrangements are taken of."""
QUANTITY_LETTERS = frozenset("xyzwh")
"""As a subscript, one of these names a quantity, as in μₓ, and picks no member."""
VARIABLE_LETTERS = frozenset({*"xyztuvw", r"\theta"})
"""What functions are defined in terms of. f(a) = b speaks of one point."""

# Arrays

VECTOR_LETTERS = frozenset("xyzuvw")
"""After a row or a matrix, nobody means one of these as a number."""
VECTORS_IN_TEXT = VECTOR_LETTERS | {"b", "e", r"\beta", r"\theta", r"\mu", r"\epsilon", r"\varepsilon"}
"""A text may have said in words that these are vectors too."""
TRAILING_VECTORS = VECTORS_IN_TEXT | frozenset("adghpqrs")
"""In a claim these are no numbers after a plain matrix, as the h of Wh is not."""
MAP_LETTERS = frozenset("AWX")
"""Capitals that act on a vector inside a norm. Others there are as often constants."""
MATRIX_LETTERS = frozenset("ABM")
"""Capitals that are never vectors, as X and Y often are."""
CONSTANT_CAPITALS = SIZE_LETTERS | frozenset("CILT")
"""Capitals that stand before vectors as counts and as constants of bounds."""
NEUTRAL_MATRICES = frozenset("EO")
"""Beside other capitals, these may be the identity and the zero matrix."""
COEFFICIENT_LETTERS = frozenset({r"\lambda", r"\eta", r"\gamma", "c"})
"""Numbers, even in the middle of xᵀλx."""
SMALL_NUMBERS = frozenset("cdeiknm")
"""Small letters that stay numbers under a determinant or a trace."""

# Numbers

CONSTANT_LETTERS = frozenset("bc")
"""The db/dx of d(ax + b)/dx is meant to be 0. Any other letter that is differentiated by itself is a function."""
COMPLEX_LETTERS = frozenset("zw")
"""A bar or a star on one of these may conjugate it."""
GOLDEN_LETTERS = frozenset({r"\phi", r"\varphi"})
"""All alone in an equation, one of these may be the golden ratio."""
DEVIATION_LETTERS = frozenset({r"\sigma", r"\tau", "s", "S"})
"""Their squares are defined as wholes."""

# Functions

FUNCTION_LETTERS = frozenset({*"fghpqFGHLJPQ", r"\sigma", r"\phi", r"\varphi", r"\psi", r"\ell", r"\Phi"})
"""Before brackets, one of these is more often called than multiplied."""
COST_LETTERS = frozenset({*"fghJL", r"\ell"})
"""Beside its indexed form, as L is beside Lᵢ, one of these is a total and not the vector of its terms."""
PRIMED_FUNCTIONS = frozenset({*"fghFG", r"\sigma", r"\phi", r"\varphi", r"\psi", r"\ell", r"\Phi", r"\pi"})
"""Their primes are derivatives, even where other primes transpose."""
IMPLICIT_FUNCTIONS = frozenset("fguvy")
"""In primed brackets, as in (uv)′, these are functions of x."""
VALUE_FUNCTIONS = frozenset({*"VQAJPRTGvqdpr", r"\rho", r"\mu"})
"""A policy above one of these, as in V^π, is a parameter and no power."""
OPERATOR_LETTERS = frozenset({"d", "D", "E", r"\delta", r"\Sigma", r"\Pi"})
"""Before another factor, these may be a differential, a derivative, a mean, a variation, a sum and a product."""
SPECIAL_FUNCTIONS = frozenset({r"\delta", r"\zeta"})
"""Called, these are Dirac's and Riemann's, which a counterexample may not choose."""
SPECTRAL_FUNCTIONS = frozenset({r"\lambda", r"\sigma", r"\rho", r"\kappa"})
"""Of a matrix, these are its eigenvalues, singular values, spectral radius and condition number."""

# Chance

DISTRIBUTION_LETTERS = frozenset({"p", "q", "P", "Pr", r"\pi"})
"""Applied to variables, these are densities."""
EVENT_LETTERS = frozenset("ABCDEFH")
"""Inside P(·) these are events, where X and Y are variables at a value that is not written."""
CLASS_LETTERS = frozenset({*"ABCHMc", r"\omega"})
"""Numbered, these may be the classes, hypotheses or models that one variable chooses among."""
NOISE_LETTERS = frozenset({*"xyz", r"\epsilon", r"\varepsilon", r"\xi"})
"""Small letters that are random, if they stand only under means."""
RANDOM_CAPITALS = frozenset("XYZUVW")
"""As the subscript of p, F, μ or σ, these are random variables."""
FIXED_LETTERS = frozenset("abcABCIKMN")
"""Coefficients under a mean."""
DATA_LETTERS = frozenset({"D", r"\tau"})
"""A data set and a trajectory, which are made of the indexed variables beside them."""
PARAMETER_LETTERS = frozenset({r"\theta", r"\phi", r"\mu", r"\lambda", r"\beta", "w"})
"""What a likelihood is a function of."""
WHOLE_SET_LETTERS = frozenset({r"\Omega", "V"})
"""A sample space and a vocabulary: a sum over one of these is over all values."""
STANDARDISED_LETTERS = frozenset({"Z", r"\epsilon", r"\varepsilon"})
"""Random variables whose mean is 0 by custom."""
DESCRIBING_LETTERS = frozenset({r"\mu", r"\sigma", r"\rho", r"\Sigma"})
"""A mean, a deviation, a correlation and a covariance."""
ORDERS = frozenset({"O", "o", r"\Theta", r"\Omega"})
"""The letters of orders of growth."""
