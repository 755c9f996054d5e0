"""The search for one small edit with which the formula says what the function does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice

import numpy as np

from ..core import terms as t
from ..core.printing import to_latex
from ..core.terms import Term
from ..core.tree import free_symbols, rewrite, unknowns
from ..errors import InputError
from ..evaluate.points import Key
from ..record import record
from ..verdict.edits import Edit, Side
from .equation import Equation, Source
from .sequences import as_sequences
from .trial import Fit, Observation, Trial, tolerance

_MOST_EDITS = 90
_MOST_CHARACTERS = 30_000
"""Read in all, so that the search of a long formula ends as soon as that of a short one."""
_MARK = "0.000271828"
"""Stands for an ε of the function's own, until its size is known."""
_EPSILONS = (8, 5, 6, 7, 12, 10, 9, 4, 3)


@record
class Explanation:
    edit: Edit
    text: str
    """The formula or the definition that the edit is to."""


class _Search:
    def __init__(self, source: Source, equation: Equation, trial: Trial, witness: Observation) -> None:
        self.source, self.equation, self.trial = source, equation, trial
        for _ in islice(trial.more(), 12):
            pass
        usable = [one for one in trial.seen if one.fit in (Fit.AGREES, Fit.SLIGHT, Fit.WRONG, Fit.SHAPE)]
        usable.sort(key=lambda one: one.fit is Fit.AGREES)
        self.observations = [witness, *usable[:12], *usable[12:][-4:]]
        self.symbols = unknowns(equation.value)
        self.sizes = {to_latex(t.Var(s)): s for s in self.symbols if s.domain == "size" and not s.family and not s.tag}

    def matches(self, value: Term) -> bool:
        """Whether the function computes this at every point that was tried where it is defined."""
        trial, compared = self.trial, 0
        output = replace(trial.sampler.binding.output, term=value)
        for one in self.observations:
            found, values = trial.sampler.value(output, one.sample.point), one.answer.values
            if found is None and one is not self.observations[0]:
                continue
            if found is None or values is None or found.size != values.size:
                return False
            if found.shape != values.shape and not one.sample.is_thin:
                return False
            size, difference = np.abs(found).max(), np.abs(found.ravel() - values.ravel()).max()
            scale = max(size, trial.scale(one.sample, one.answer.bits) or np.inf)
            if not difference <= max(tolerance(one.answer.bits) * scale, 8 * trial.noise * size):
                return False
            compared += 1
        return compared >= 4

    def read(self, place: int, text: str) -> Term | None:
        """The value, with the formula (at place 0) or a definition replaced. It must bring in no new symbol."""
        texts = [self.source.latex, *self.source.define]
        texts[place] = text
        edited = replace(self.source, latex=texts[0], define=tuple(texts[1:]))
        try:
            alike = (one for one in edited.equations() if one.reading.remark == self.equation.reading.remark)
            found = next(alike, None)
        except InputError:
            return None
        if found and self.equation.steps:
            found = as_sequences(found, self.trial.callee.parameters.names)
        indices = [over.symbol for over in self.equation.indices]
        if found is None or not unknowns(found.value).keys() <= self.symbols.keys():
            return None
        return found.value if all(index in free_symbols(found.value) for index in indices) else None

    def sides(self) -> Iterator[tuple[int, Side]]:
        names = [name for s in self.symbols if not s.template for name in (s.name, s.entry) if name and "#" not in name]
        link = self.source.link
        yield 0, Side(self.source.latex, link.right, link.end, names)
        for place, text in enumerate(self.source.define, 1):
            yield place, Side(text, text.find("=") + 1, len(text), names)

    def factors(self, side: Side) -> Iterator[Edit]:
        """What the function's values are, as a multiple of the formula's: a simple fraction, or a size."""
        sample, values = self.observations[1].sample, self.observations[1].answer.values
        if values is None or values.shape != sample.expected.shape or not np.any(sample.expected):
            return
        place = np.abs(sample.expected).argmax()
        ratio = float((values.flat[place] / sample.expected.flat[place]).real)
        options = {"": 1.0}
        for name, size in self.sizes.items():
            number = float(sample.point.values[Key(size)])
            options |= {name: number, rf"\frac{{1}}{{{name}}}": 1 / number, rf"\sqrt{{{name}}}": number**0.5}
        for name, number in options.items():
            simple = Fraction(ratio / number).limit_denominator(12)
            if simple and abs(simple - ratio / number) < 1e-5 and (simple == 1) == bool(name):
                text = (
                    str(abs(simple))
                    if simple.denominator == 1
                    else rf"\frac{{{abs(simple.numerator)}}}{{{simple.denominator}}}"
                )
                factor = name or ("-" if simple == -1 else "-" * (simple < 0) + text)
                yield from side.scaled(
                    factor, "with the opposite sign" if factor == "-" else f"with a factor ${factor}$"
                )

    def edits(self) -> Iterator[tuple[int, Side, Edit]]:
        """Kind by kind, those that programs most often differ by first."""
        sides, sizes = list(self.sides()), list(self.sizes)[:3]
        slight = any(one.fit is Fit.SLIGHT or (one.fit is Fit.WRONG and one.error < 1e-2) for one in self.observations)
        arrays = any(symbol.shape for symbol in self.symbols)
        kinds = [
            [self.factors(side) if not place else (), side.regroupings(), side.additions(_MARK) if slight else (),
             side.counts(sizes), _exchanges(side), side.signs(), _with_pairs(side), side.numbers(),
             side.transposes() if arrays else (), side.terms(), side.exponents(), side.orders(),
             side.symbols(in_scripts=False), side.symbols(in_scripts=True), side.factors(sizes)]
            for place, side in sides
        ]  # fmt: skip
        for kind in zip(*kinds, strict=True):
            for (place, side), edits in zip(sides, kind, strict=True):
                yield from ((place, side, edit) for edit in edits)

    def run(self) -> Explanation | None:
        length = sum(map(len, chain([self.source.latex], self.source.define, self.source.given)))
        seen = {self.source.latex, *self.source.define}
        for place, side, edit in islice(self.edits(), min(_MOST_EDITS, _MOST_CHARACTERS // length)):
            text = edit.applied(side.source)
            if self.trial.is_late():
                break
            if text not in seen and (value := self.read(place, text)):
                for sized, term in _sized(edit, value):
                    if self.matches(term):
                        return Explanation(sized, side.source)
            seen.add(text)
        return None


def _with_pairs(side: Side) -> Iterator[Edit]:
    """A root or a denominator left out, and then two of one kind, as both of Adam's bias corrections are."""
    singles = sorted(side.unwrappings(), key=lambda edit: edit.start)
    yield from singles
    for first, second in combinations(singles, 2):
        if first.kind == second.kind == "factor" and first.end <= second.start:
            text = first.text + side.source[first.end : second.start] + second.text
            yield Edit(first.start, second.end, text, "without two denominators here", "factor")


def _exchanges(side: Side) -> Iterator[Edit]:
    """Two symbols in each other's places throughout, as when arguments are passed in the wrong order."""
    letters = [piece for piece, script in side.pieces if piece.kind == "symbol" and not script]
    letters.sort(key=lambda piece: piece.start)
    for first, second in islice(combinations(dict.fromkeys(map(side.text, letters)), 2), 6):
        other = {first: second, second: first}
        moved = [piece for piece in letters if side.text(piece) in other]
        text = side.source[: moved[-1].end]
        for piece in reversed(moved):
            text = Edit(piece.start, piece.end, other[side.text(piece)], "").applied(text)
        words = f"with ${first}$ and ${second}$ exchanged"
        yield Edit(moved[0].start, moved[-1].end, text[moved[0].start :], words, "symbol")


def _sized(edit: Edit, value: Term) -> Sequence[tuple[Edit, Term]]:
    """The edit; or, if it adds an ε, one for each usual size."""
    if _MARK not in edit.text:
        return [(edit, value)]

    def sized(power: int) -> tuple[Edit, Term]:
        latex, number = f"10^{{-{power}}}", t.number(Fraction(1, 10**power))
        term = rewrite(
            value, lambda part: number if isinstance(part, t.Num) and part.value == Fraction(_MARK) else part
        )
        return replace(edit, text=edit.text.replace(_MARK, latex), words=edit.words.replace(_MARK, latex)), term

    return list(map(sized, _EPSILONS))


def explanation(source: Source, equation: Equation, trial: Trial, witness: Observation) -> Explanation | None:
    search = _Search(source, equation, trial, witness)
    return search.run() if len(search.observations) > 4 else None
