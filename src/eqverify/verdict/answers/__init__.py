"""Answers to what `derive` is asked. `explain/` proposes the steps; here they are checked, and conclusions drawn."""

from .questions import Answer, answer

__all__ = ["Answer", "answer"]
