"""Derivations that run through a computation one defined quantity at a time: forwards with numbers, and backwards with
a δ for each quantity, through layers or through time."""

from .backward import sweep
from .network import Network, network_of
from .recurrent import through_time

__all__ = ["Network", "network_of", "sweep", "through_time"]
