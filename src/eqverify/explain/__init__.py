"""Derivations as a teacher would write them: a few named steps, in the author's own symbols."""

from .derivation import Line, derive

__all__ = ["Line", "derive"]
