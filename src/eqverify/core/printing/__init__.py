"""Terms as LaTeX that a textbook would print, that KaTeX renders, and that reads back as the same term."""

from .latex import to_latex

__all__ = ["to_latex"]
