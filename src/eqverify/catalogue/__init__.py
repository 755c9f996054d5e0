"""Catalogues: TOML files of equations, each with what it uses and the properties that guard it.

`model`, `places`, `tables` and `loading` read the files and never import the engine, so listing a catalogue is quick.
`scopes` gives each entry its context, and `verify` checks it. `transcription` cross-checks how the LaTeX was read,
against the SymPy form (`sympy_syntax`, `sympy_form`) and against `second_reading`. `comparison` serves `verify diff`.
"""

from .loading import load, locate, parse
from .model import Catalogue, Entry

__all__ = ["Catalogue", "Entry", "load", "locate", "parse"]
