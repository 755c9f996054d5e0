"""Catalogues: TOML files of equations, each with what it uses and the properties that guard it.

`model`, `places` and `loading` read the files and never import the engine, so listing a catalogue is quick. `scopes`
gives each entry its context, and `verify` checks it, with `transcription` and `second_reading` as cross-checks on
how the LaTeX was read.
"""

from .loading import load, locate, parse
from .model import Catalogue, Entry

__all__ = ["Catalogue", "Entry", "load", "locate", "parse"]
