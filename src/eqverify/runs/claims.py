"""Checking and deriving claims that come from no document."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from ..errors import InputError
from ..latex.limits import MAX_BYTES
from ..options import Options
from ..record import record
from ..results import Remark, Result
from ..workers import Pool, Task
from .outcomes import settled, unfinished

if TYPE_CHECKING:
    from ..catalogue import Catalogue

_QUESTIONS = "eqverify.runs.questions"
_LONGEST = MAX_BYTES + 1


@record
class Claim:
    latex: str
    given: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    id: str = "claim"
    file: str | None = None
    line: int | None = None
    fault: InputError | None = None
    """Why a line of a batch holds no claim."""
    unknowns: tuple[str, ...] = ()
    """What to solve for."""
    warnings: tuple[Remark, ...] = ()

    def __post_init__(self) -> None:
        # What is cut is still past a formula's limit, so it is refused without being copied and typeset whole.
        object.__setattr__(self, "latex", self.latex[:_LONGEST])
        for name in ("given", "define", "unknowns"):
            object.__setattr__(self, name, tuple(latex[:_LONGEST] for latex in getattr(self, name)))

    def blank(self) -> Result:
        return Result(
            self.id, "skipped", latex=self.latex, file=self.file, line=self.line, uses=self.uses, warnings=self.warnings
        )


def loader(path: str | None) -> Callable[[], Catalogue]:
    """Reads the catalogue once, and only if a claim turns out to use it."""

    @cache
    def catalogue() -> Catalogue:
        from ..catalogue import load

        return load(path)

    return catalogue


def check_claims(
    claims: Iterable[Claim], catalogue: Callable[[], Catalogue], options: Options, pool: Pool
) -> Iterator[Result]:
    under_way: deque[Claim] = deque()

    def tasks() -> Iterator[Task]:
        shared = None
        for claim in claims:
            under_way.append(claim)
            shared = catalogue() if claim.uses else shared
            yield Task(f"{_QUESTIONS}:check_claim", (claim, options), (shared,))

    for outcome in pool.run(tasks(), options):
        yield settled(under_way.popleft().blank(), outcome)


def derive(claim: Claim, catalogue: Callable[[], Catalogue], options: Options, pool: Pool) -> list[Result]:
    """One result for an expression; for an entry's id, one for each derivative that the entry states."""
    if names_entry(claim.latex, catalogue):
        task = Task(f"{_QUESTIONS}:derive_entry", (catalogue(), catalogue()[claim.latex].id, options))
    else:
        task = Task(f"{_QUESTIONS}:derive_expression", (catalogue() if claim.uses else None, claim, options))
    [outcome] = pool.run([task], options)
    return outcome if isinstance(outcome, list) else [unfinished(claim.blank(), outcome)]


def names_entry(name: str, catalogue: Callable[[], Catalogue]) -> bool:
    # An id has no backslash, and an expression without one has no derivative unless it has a prime or a Unicode sign.
    if set(name) & set("\\'′∂∇ (^="):
        return False
    entries = catalogue()
    try:
        entries[name]
    except InputError:
        if name[:1].isalnum() and name[1:3].strip("0123456789") in ("-", ".") and name[-1].isdigit():
            raise  # shaped like an equation number, so surely a mistyped one and not a subtraction
        return False
    return True
