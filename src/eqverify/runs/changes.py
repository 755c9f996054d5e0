"""What an edit did to a catalogue."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..catalogue import Catalogue
from ..options import Options
from ..report.model import substantial
from ..results import Check, Remark, Result
from ..workers import Pool, Task
from .entries import check_entries
from .renaming import renaming


def edited(old: Catalogue, new: Catalogue) -> list[str]:
    """The ids whose entries differ, or are in only one of the two."""
    kept = [entry.id for entry in new if entry.id not in old or entry != old[entry.id]]
    return kept + [entry.id for entry in old if entry.id not in new]


def _classified(result: Result, comparison: object) -> Result:
    if isinstance(comparison, Check) and comparison.verdict in ("proved", "tested"):
        return replace(result, change="reworded")
    if isinstance(comparison, Check) and comparison.verdict == "refuted" and comparison.counterexample:
        return replace(result, change="changed", difference=comparison.counterexample)
    reason = getattr(comparison, "message", "")
    remark = Remark("not-shown-same", f"the two forms could not be shown to mean the same: {reason}", result.line)
    return replace(result, change="changed", warnings=(*result.warnings, remark))


def _renamed(result: Result, names: dict[str, str]) -> Result:
    """A new name that changes the status has changed how the entry is read."""
    note = "renamed " + ", ".join(f"${old}$ to ${new}$" for old, new in names.items())
    return replace(
        result, change="reworded" if result.before == result.status else "changed", notes=(*result.notes, note)
    )


def _tested(result: Result) -> int:
    return sum(check.verdict == "tested" for check in result.checks if substantial(check))


def _against(result: Result, before: Result) -> Result:
    """Mention the losses that leave the status alone."""
    remarks = []
    old, new = ([c for c in side.checks if substantial(c)] for side in (before, result))
    if _tested(result) > _tested(before) and sum(c.verdict == "proved" for c in new) < sum(
        c.verdict == "proved" for c in old
    ):
        remarks.append(Remark("proof-lost", "a check that was proved is now only tested", result.line))
    if len(new) < len(old) and result.status == before.status:
        remarks.append(Remark("check-lost", f"it had {len(old)} checks, and now has {len(new)}", result.line))
    return replace(result, before=before.status, old_latex=before.latex, warnings=(*result.warnings, *remarks))


def compare(old: Catalogue, new: Catalogue, options: Options, pool: Pool, *, everything: bool) -> Iterator[Result]:
    """A result for each entry that the edit can have affected or, with `everything`, for each entry."""
    touched = edited(old, new)
    affected = new.affected_by(touched)
    kept = [name for name in affected if name in old]
    quiet = replace(options, steps=False, repairs=False, second_reading=False, plots=False)
    before = dict(zip(kept, check_entries(old, kept, quiet, pool), strict=True))
    renamed = {name: names for name in kept if name in touched and (names := renaming(old, new, name))}
    rewritten = [name for name in kept if name in touched and name not in renamed]
    tasks = (Task("eqverify.catalogue.comparison:compare_entry", (name, quiet), (old, new)) for name in rewritten)
    comparisons = dict(zip(rewritten, pool.run(tasks, quiet), strict=True))
    for result in check_entries(new, [entry.id for entry in new] if everything else affected, options, pool):
        if result.id not in old:
            yield replace(result, change="added")
        elif result.id not in before:
            yield replace(result, change="same", before=result.status)
        else:
            result = _against(result, before[result.id])
            if result.id in renamed:
                yield _renamed(result, renamed[result.id])
            elif result.id in comparisons:
                yield _classified(result, comparisons[result.id])
            else:
                causes = [name for name in new.needs(result.id) if name in touched and result.before != result.status]
                yield replace(result, change="same", broken_by=tuple(causes))
    yield from (replace(entry.describe(), change="removed") for entry in old if entry.id not in new)
