"""A run's results as they stream past, and the counts that they add up to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ..results import STATUSES, Check, Result, Status, Verdict

Command = Literal["all", "watch", "eq", "list", "diff", "check", "batch", "derive", "doc"]

VERDICTS: tuple[Verdict, ...] = ("proved", "tested", "refuted", "undecided", "error")
MARKS = {"pass": "✓", "erratum": "!", "skipped": "-", "undecided": "?", "fail": "✗", "error": "✗"}
MARKS |= {"proved": "✓", "tested": "✓", "refuted": "✗"}

_FILE_FAULTS = ("limit", "too-large", "bad-encoding", "bad-notebook", "bad-settings")
_UNREAD = ("not-read", "missing-include", "unclosed-environment")


def substantial(check: Check) -> bool:
    """Is it about the mathematics, and not about how the formula was copied or read?"""
    return check.kind not in ("transcription", "second-reading")


def holds(check: Check) -> bool:
    return check.verdict in ("proved", "tested")


def tone(check: Check) -> str:
    """The verdict or status whose colour a check takes: a recorded misprint is no alarm."""
    return "erratum" if check.misprint and check.verdict == "refuted" else check.verdict


def _refused_file(result: Result) -> bool:
    """In documents: is this a whole file that could not be read, or went past a limit, and not just one formula?"""
    refused = result.id == result.file or any(check.code in _FILE_FAULTS for check in result.checks)
    return result.status == "error" and not result.latex and refused


def _unfinished_file(result: Result) -> bool:
    """In documents: does this stand for the rest of a file whose check was lost?"""
    return result.status == "undecided" and result.id == result.file


def _unread(result: Result) -> list[str]:
    """The files and places that this result says were not read, though they may hold mathematics."""
    if result.chapter is not None or result.latex:
        return []
    codes = [check.code for check in result.checks] + [warning.code for warning in result.warnings]
    return [result.id] * (_unfinished_file(result) or _refused_file(result) or any(map(_UNREAD.__contains__, codes)))


def worsened(result: Result) -> bool:
    """In a comparison of catalogues: did the edit move this entry down, or add one that is broken?"""
    if result.change == "added":
        return result.status in ("fail", "error")
    if result.change == "removed" or result.before is None:
        return False
    return STATUSES.index(result.status) > STATUSES.index(result.before)


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    """Of the substantial checks."""
    copies: Counter[str] = field(default_factory=Counter)
    """The transcriptions and second readings that agree."""
    chapters: dict[str, Counter[Status]] = field(default_factory=dict)
    changes: Counter[str] = field(default_factory=Counter)
    worse: int = 0
    warnings: int = 0
    formulas: int = 0
    read: int = 0
    mathematical: int = 0
    """Entries that are not mere notation."""
    guarded: int = 0
    """Those of them with a check that could fail."""
    unreadable_files: int = 0
    unfinished_files: int = 0
    died: int = 0
    """Checks whose worker died."""
    unread: list[str] = field(default_factory=list)

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.verdicts.update(check.verdict for check in result.checks if substantial(check))
        self.copies.update(c.kind for c in result.checks if not substantial(c) and holds(c))
        self.chapters.setdefault(result.chapter or result.file or "", Counter())[result.status] += 1
        self.changes.update([result.change] if result.change else [])
        self.worse += worsened(result)
        self.warnings += len(result.warnings)
        self.formulas += bool(result.latex)
        self.read += bool(result.latex) and all(check.verdict != "error" for check in result.checks)
        self.unreadable_files += _refused_file(result)
        self.unfinished_files += _unfinished_file(result)
        self.died += sum(check.code == "worker-died" for check in result.checks)
        self.unread += _unread(result)
        guarded = any(substantial(check) and check.verdict != "error" for check in result.checks)
        self.mathematical += guarded or result.role != "notation"
        self.guarded += guarded

    @property
    def holding(self) -> int:
        return self.verdicts["proved"] + self.verdicts["tested"]


@dataclass
class Report:
    """Iterate once; `tally` is complete afterwards. A format that streams keeps memory flat on any input."""

    command: Command
    results: Iterable[Result]
    strict: bool = False
    everything: bool = False
    """Whether a document's text report lists every formula."""
    tally: Tally = field(default_factory=Tally)

    def __iter__(self) -> Iterator[Result]:
        for result in self.results:
            self.tally.add(result)
            yield result

    def worth_showing(self) -> list[Result]:
        """Most formulas of a document are notation, with nothing to say about them."""
        return [result for result in self if self.command != "doc" or result.checks or result.warnings]

    @property
    def title(self) -> str:
        titles = {"all": "Catalogue", "eq": "Equations", "list": "Catalogue entries", "diff": "Catalogue changes"}
        return (titles | {"derive": "Derivation", "doc": "Documents"}).get(self.command, "Claims")

    def counts_against(self, result: Result) -> bool:
        """Does this result keep the run from succeeding?"""
        if self.command == "diff":
            return worsened(result)
        if self.command == "doc" and not self.strict:
            return result.status == "fail" or _refused_file(result) or _unfinished_file(result)
        return result.status in ("fail", "error", "undecided")

    @property
    def exit_code(self) -> int:
        statuses = self.tally.statuses
        if self.command == "diff":
            return int(self.tally.worse > 0)
        lenient = self.command == "doc" and not self.strict
        if self.tally.unreadable_files if lenient else statuses["error"]:
            return 2
        is_lost = self.tally.unfinished_files or self.tally.died > self.tally.holding
        undecided = is_lost if lenient else statuses["undecided"]
        return 1 if statuses["fail"] else 3 if undecided else 0
