"""A library's function beside the formula that its manual gives."""

from dataclasses import dataclass, field

import eqverify


@dataclass(frozen=True)
class Documented:
    latex: str
    mutation: tuple[str, str]
    """A piece of the formula, and a wrong one for its place."""
    given: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    arguments: dict[str, str] = field(default_factory=dict)

    def verdicts(self, function):
        """Of the formula, and of its mutant."""
        context = {"given": self.given, "define": self.define, "arguments": self.arguments, "timeout": 120}
        formulas = self.latex, self.latex.replace(*self.mutation, 1)
        return [eqverify.compare(function, latex, **context).checks[0].verdict for latex in formulas]
