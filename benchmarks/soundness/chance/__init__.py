"""Identities and inequalities between densities, means and entropies, with an oracle that sums over small tables."""

from .pairs import TOPICS, ChancePair, pair

__all__ = ["TOPICS", "ChancePair", "pair"]
