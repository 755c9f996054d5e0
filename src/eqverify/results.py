"""What a run found, as plain data: the engine writes it, and every report format reads it.

Formulas are LaTeX strings. Messages are plain text with inline mathematics between dollar signs; a literal dollar
sign is written with a backslash. Lines and columns count from 1.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["proved", "tested", "refuted", "undecided", "error"]
Status = Literal["pass", "erratum", "skipped", "undecided", "fail", "error"]
Kind = Literal["claim", "property", "correction", "transcription", "second-reading", "shape"]
SymbolKind = Literal["number", "vector", "matrix", "function", "distribution"]
Role = Literal["claim", "definition", "condition", "update", "notation"]
Change = Literal["same", "reworded", "changed", "added", "removed"]

STATUSES: tuple[Status, ...] = ("pass", "erratum", "skipped", "undecided", "fail", "error")
"""From best to worst."""


@dataclass(frozen=True)
class Step:
    """One line of a derivation: the rule, and the expression after it."""

    rule: str
    latex: str
    verdict: Verdict | None = None
    """Whether this line follows as its rule says; None on a line that only names what is worked on."""
    relation: str = "="
    """The LaTeX that joins it to the line above: `=`, `\\iff` between equations, or nothing if it starts afresh."""
    node: int | None = None
    """Its place among the nodes of its check's graph, if it works on one of them."""


@dataclass(frozen=True)
class GraphNode:
    """A quantity in a computation."""

    latex: str
    definition: str | None = None
    """What it is computed as; None for an input."""
    value: str | None = None
    """Its number, if the inputs have numbers."""
    slope: str | None = None
    """The output's derivative by it, as the derivation gives it; None if the derivation does not pass through it."""


@dataclass(frozen=True)
class Graph:
    """The computation that a derivation sweeps through. Each node comes after those it is computed from."""

    nodes: tuple[GraphNode, ...]
    edges: tuple[tuple[int, int], ...]
    """(from, to) as places in `nodes`, in the direction of the computation."""


@dataclass(frozen=True)
class Counterexample:
    """A point that meets every hypothesis, and the two sides' values there."""

    values: dict[str, str]
    left: str
    right: str


@dataclass(frozen=True)
class SymbolUse:
    """What a symbol was taken for."""

    latex: str
    kind: SymbolKind
    random: bool = False
    declared: bool = False


@dataclass(frozen=True)
class Guess:
    """Something that the notation leaves open, and how the reader settled it."""

    code: str
    message: str
    declaration: str | None = None
    """A given that settles it as it was guessed."""
    alternative: str | None = None
    """A given that settles it otherwise."""


@dataclass(frozen=True)
class Excerpt:
    """A line of the user's text, and the stretch of it to underline."""

    text: str
    column: int
    length: int = 1


@dataclass(frozen=True)
class Curve:
    label: str
    values: tuple[float | None, ...]
    """None where the curve is undefined."""


@dataclass(frozen=True)
class Plot:
    variable: str
    points: tuple[float, ...]
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class Source:
    """An earlier statement of a document, that a step rests on."""

    file: str
    line: int
    cell: int | None = None
    cell_line: int | None = None


@dataclass(frozen=True)
class Mark:
    """The piece of a document's formula that is wrong."""

    line: int
    """The one that the piece itself stands on."""
    cell_line: int | None
    start: int
    end: int
    """Offsets into the result's `latex`."""
    text: str | None = None
    """What to type in its place, if that is known."""
    expanded: tuple[str, str, str] | None = None
    """What stands before it, the piece, and what stands after it, with the author's macros expanded."""
    expanded_text: str | None = None


@dataclass(frozen=True)
class Remark:
    """A warning: worth a look, but no verdict."""

    code: str
    message: str
    line: int | None = None
    cell_line: int | None = None
    excerpt: Excerpt | None = None
    premises: tuple[Source, ...] = ()
    mark: Mark | None = None


@dataclass(frozen=True)
class Check:
    """One question, and its verdict."""

    kind: Kind
    verdict: Verdict
    read_as: str = ""
    code: str | None = None
    message: str = ""
    assumptions: tuple[str, ...] = ()
    timed_out: bool = False
    steps: tuple[Step, ...] = ()
    counterexample: Counterexample | None = None
    suggestion: str | None = None
    """The whole formula, repaired."""
    hint: str | None = None
    """The cure in words: what the repair changes, or the hypothesis or declaration that would settle the claim."""
    title: str = ""
    """What a property or a correction says, in words."""
    misprint: bool = False
    """This check examines the printed form of a recorded erratum, so it is expected to be refuted."""
    line: int | None = None
    column: int | None = None
    cell: int | None = None
    cell_line: int | None = None
    excerpt: Excerpt | None = None
    plot: Plot | None = None
    term: Any = field(default=None, compare=False, repr=False)
    """The claim as the engine holds it, when the caller asked to keep it. Not part of the public interface."""
    graph: Graph | None = None
    symbols: tuple[SymbolUse, ...] = ()
    guesses: tuple[Guess, ...] = ()
    premises: tuple[Source, ...] = ()
    mark: Mark | None = None
    call: str | None = None
    """In a comparison with code: the call that went wrong, as Python."""
    history: str | None = None
    """With `--since`: when it last held, and the edit to blame."""
    says_how: bool = False
    """Its message is no sentence, but goes on from its verdict: proved for all n, by induction."""

    def to_sympy(self) -> Any:
        """The claim, as it was read, as a SymPy relation."""
        return _sympy(self.term)


@dataclass(frozen=True)
class Result:
    """An entry, a claim, or a formula in a document."""

    id: str
    status: Status
    checks: tuple[Check, ...] = ()
    title: str = ""
    latex: str = ""
    """As the author wrote it."""
    expanded: str | None = None
    """The same with the author's macros expanded, where there are any, for typesetting."""
    file: str | None = None
    line: int | None = None
    cell: int | None = None
    cell_line: int | None = None
    warnings: tuple[Remark, ...] = ()
    role: Role | None = None
    chapter: str | None = None
    uses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    supplied: tuple[str, ...] = ()
    """Definitions and hypotheses that the source leaves unsaid, and the catalogue supplies."""
    erratum: str | None = None
    """What is wrong with the printed form, in words."""
    correction: str | None = None
    answer: str | None = None
    change: Change | None = None
    before: Status | None = None
    """In a comparison of catalogues: the status before the edit."""
    old_latex: str | None = None
    difference: Counterexample | None = None
    """In a comparison of catalogues: a point where the old form (left) and the new one (right) differ."""
    broken_by: tuple[str, ...] = ()
    """In a comparison of catalogues: the edited entries that made this one worse."""
    plots: tuple[Plot, ...] = ()
    term: Any = field(default=None, compare=False, repr=False)
    """The answer as the engine holds it, when the caller asked to keep it. Not part of the public interface."""
    domain: Any = field(default=None, compare=False, repr=False)
    """With `term`: the ranges of its free indices, and the givens. Not part of the public interface."""
    reason: str = ""
    """In a document: why the formula has its role."""
    display: bool = False
    """In a document: whether the formula stands on lines of its own."""
    source: str = ""
    """The book or paper that an entry comes from."""

    def to_sympy(self) -> Any:
        """A derivation's answer as a SymPy expression; otherwise what is claimed, as a relation or a conjunction."""
        if self.term is not None:
            return _sympy(self.term)
        return _sympy(*(check.term for check in self.checks if check.kind == "claim" and check.term is not None))

    def to_code(self, library: Literal["numpy", "torch"] = "numpy") -> str:
        """A module whose function `f` computes the answer, and was compared with it; or an `InputError`."""
        from .code.writing import write_module

        return write_module([self], library)

    def require(self) -> Result:
        """This result, if it passed. Otherwise raises an `AssertionError` that holds the report."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if self.status != "pass":
            raise AssertionError(f"the status is {self.status}\n{self}")
        return self

    def __bool__(self) -> bool:
        """Always true. But `assert check(...)` is surely meant to test the status, so a caller is warned."""
        if self.status != "pass" and not sys._getframe(1).f_globals.get("__name__", "").startswith("eqverify."):
            message = f"a Result is always true, but this one's status is {self.status}; use .require() or .status"
            warnings.warn(message, stacklevel=2)
        return True

    def __str__(self) -> str:
        from .report.plain import describe

        return describe(self)

    def _repr_markdown_(self) -> str:
        from .report.markdown import for_notebook

        return for_notebook(self)


def _sympy(*terms: Any) -> Any:
    if not terms or terms[0] is None:
        raise ValueError("there is nothing to convert: no claim was read")
    from .core.terms import And
    from .core.to_sympy import to_sympy

    return to_sympy(terms[0] if len(terms) == 1 else And(terms))


def status_of(checks: Iterable[Check], *, strict: bool = False, require_proof: bool = False) -> Status:
    """The status that a result's checks add up to."""
    counted = [check for check in checks if check.kind != "second-reading"]
    printed = {check.verdict for check in counted if check.misprint}
    others = {check.verdict for check in counted if not check.misprint}
    if "refuted" in others or (printed and printed <= {"proved", "tested"}):
        return "fail"
    if "refuted" in printed:
        if strict:
            return "fail"
    else:
        others |= printed
    if "error" in others:
        return "error"
    if "undecided" in others or (require_proof and "tested" in others):
        return "undecided"
    if printed:
        return "erratum"
    # Two matching copies of a formula, or shapes that fit, are no evidence that it is true.
    return "pass" if any(check.kind not in ("transcription", "shape") for check in counted) else "skipped"
