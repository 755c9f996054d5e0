"""Derivations as a teacher would write them: a few named steps, in the author's own symbols."""

from .derivation import derive
from .lines import Line

__all__ = ["Line", "derive"]
