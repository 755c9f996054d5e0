"""From the neutral syntax tree to well-shaped terms: what the notation means, given what is declared and defined.

A `Scope` holds declarations, definitions and hypotheses as syntax. Each statement is read against it in passes
(`passes`), until its names and sizes are settled; ambiguous notation gives several readings (`readings`).
"""

from ..notation.scope import Scope
from .formulas import (
    Expression,
    Formula,
    Side,
    Statement,
    read_expression,
    read_formula,
    read_links,
    read_part,
    read_sides,
)
from .questions import read_question
from .state.context import Lint

__all__ = [
    "Expression",
    "Formula",
    "Lint",
    "Scope",
    "Side",
    "Statement",
    "read_expression",
    "read_formula",
    "read_links",
    "read_part",
    "read_question",
    "read_sides",
]
