"""Solving equations as a teacher would: gather the unknown's terms, undo what stands round it, and eliminate.

Each `Move` says how its equation comes from an earlier one, so that the caller can check it as an identity.
"""

from .moves import Move
from .systems import Elimination, eliminate

__all__ = ["Elimination", "Move", "eliminate"]
