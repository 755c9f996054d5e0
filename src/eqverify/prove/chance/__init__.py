"""Probability and the inequalities that have names.

`claims` restates what is no plain relation. `means` takes means under named laws, and `variables` writes those under
unknown distributions as finite sums. `instances` takes the known inequalities at the terms that occur, and
`combining` looks for a way to add them up.
"""

from .claims import restatements
from .inequalities import by_known_inequalities
from .variables import without_chance

__all__ = ["by_known_inequalities", "restatements", "without_chance"]
