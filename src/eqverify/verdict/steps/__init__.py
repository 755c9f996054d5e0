"""The policy for a step of a text, which leaves most of its hypotheses unsaid.

`questions` says what each link of a formula is to its text. `support` looks for the premises with which a link holds,
and `slips` for the small edit that it lacks; the `miniature` shows both what is worth the engine's time. `weighing`
turns that evidence into a verdict. `lints` warns of what looks mistyped, whatever it means.
"""

from .answering import answer

__all__ = ["answer"]
