"""Any side of a step as a number, in a small special case. It proposes, and never gives a verdict.

Every array is 1 × 1, each name has some value, an unknown function is some smooth one, and a sum, an integral or a
mean runs over a few points. An identity holds in such a case too, and two unrelated expressions do not agree in it. So
the miniature shows in a fraction of a millisecond which premises a step uses, or which edit it lacks, whatever its
notation. The evaluator, which must be faithful and certain, takes twenty times as long and stops at what is undefined.
"""

from .cases import Miniature, agree, holds_in_miniature, miniatures
from .chance import arguments_of, is_density

__all__ = ["Miniature", "agree", "arguments_of", "holds_in_miniature", "is_density", "miniatures"]
