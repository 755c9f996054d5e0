"""Bounded Gröbner completion in the free algebra: turn relations into rules, and resolve the rules' overlaps.

Every rule is a consequence of the relations, so stopping early costs proofs, never soundness.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..scalars import ONE
from .algebra import Algebra, Poly, Word, order

_MOST_RULES = 120
_MOST_OVERLAPS = 1500


class Completion:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._resolved: set[tuple[Word, Word, int]] = set()
        self.waiting: list[Poly] = []

    def retry(self) -> None:
        """Take up again the relations whose leading coefficient might have been zero."""
        self.algebra.relations += self.waiting
        self.waiting = []

    def orient(self) -> bool:
        """Make each relation a rule that rewrites its largest word. Says whether any rule is new."""
        algebra, changed = self.algebra, False
        while algebra.relations and len(algebra.rules) < _MOST_RULES:
            zero = algebra.reduce(algebra.relations.pop(0))
            if not zero:
                continue
            lead = zero.lead
            if not lead:
                algebra.field.assume_zero(zero.terms[lead])
            elif algebra.field.nonzero(zero.terms[lead], ask=len(self.waiting) < 4):
                self._adopt(lead, zero.times(ONE / zero.terms[lead]))
                changed = True
            else:
                self.waiting.append(zero)
        return changed

    def _adopt(self, lead: Word, zero: Poly) -> None:
        rules = self.algebra.rules
        for old in [old for old in rules if _contains(old, lead)]:
            right = rules.pop(old)
            self.algebra.relations.append(Poly(right.rows, right.columns, {old: ONE}) - right)
        rules[lead] = Poly(zero.rows, zero.columns, {word: -c for word, c in zero.terms.items() if word != lead})
        self.algebra.forget()

    def complete(self, longest: int) -> bool:
        """Resolve the overlaps of at most this many letters, shortest first. Says whether any rule is new."""
        algebra, changed = self.algebra, self.orient()
        while len(algebra.rules) < _MOST_RULES and len(self._resolved) < _MOST_OVERLAPS:
            overlaps = sorted(self._overlaps(longest), key=lambda o: order(o[0] + o[1][o[2] :]))
            if not overlaps:
                break
            for left, right, shared in overlaps[:30]:
                self._resolved.add((left, right, shared))
                if left in algebra.rules and right in algebra.rules:
                    first, second = algebra.rules[left], algebra.rules[right]
                    one = {word + right[shared:]: c for word, c in first.terms.items()}
                    other = {left[:-shared] + word: c for word, c in second.terms.items()}
                    sizes = first.rows, second.columns
                    algebra.relations.append(Poly(*sizes, one) - Poly(*sizes, other))
                    changed |= self.orient()
        return changed

    def _overlaps(self, longest: int) -> Iterator[tuple[Word, Word, int]]:
        starting: dict[Word, list[Word]] = {}
        for lead in self.algebra.rules:
            for shared in range(1, len(lead)):
                starting.setdefault(lead[:shared], []).append(lead)
        for left in self.algebra.rules:
            for shared in range(1, len(left)):
                for right in starting.get(left[-shared:], ()):
                    if len(left) + len(right) - shared <= longest and (left, right, shared) not in self._resolved:
                        yield left, right, shared


def _contains(word: Word, part: Word) -> bool:
    return any(word[start : start + len(part)] == part for start in range(len(word) - len(part) + 1))
