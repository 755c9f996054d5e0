"""A rough numerical reading of any notation at all, for finding the sign that was mistyped.

The engine reads faithfully, so it must stop at notation that has no definition. A sketch never stops: every array is
1 × 1, an unknown function is some smooth one, and a sum, an integral or a mean runs over a few points. An identity
holds in such a special case too, and two unrelated expressions do not agree to five digits, twice. So if a step
agrees only once one of its signs is changed, that sign is very likely a slip.

A sketch is evidence, and never a verdict. It tells the engine which edit to try, and else gives a warning.
"""

from .memory import Equations
from .search import Slip, slips

__all__ = ["Equations", "Slip", "slips"]
