"""`verify doc --since`: the steps that held at a revision, and no longer do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..document.discovery import SUFFIXES
from ..document.extract.shelf import real
from ..document.placing import Site
from ..document.succession import Rewording, Span, are_alike, origins, wording_of
from ..options import Options
from ..record import record
from ..report.model import holds
from ..report.wording import literal, places
from ..results import Result, Source
from ..steps import Answer, Doubt, Finding, Mend, Premise
from ..workers import Memo, Pool, Task, digest
from .documents import Formula, answers, find_formulas
from .git import revision_at

_MOST_SUSPECTS = 3


def since(
    revision: str, paths: Sequence[Path], formulas: Sequence[Formula], options: Options, pool: Pool
) -> list[Formula]:
    """The formulas, with a result in place of each step that has changed since the revision."""
    old, new = _sites(_old_formulas(revision, paths, options, pool)), _sites(formulas)
    matches = zip(new, origins([_text(site) for site in old], [_text(site) for site in new]), strict=True)
    pairs = [(old[origin], site) for site, origin in matches if origin is not None and old[origin].step != site.step]
    found = iter(list(answers([site.step for pair in pairs for site in pair], options, pool)))
    edits = [_Edit(before, after, next(found), next(found)) for before, after in pairs]
    tasks = [edit.task(loss, options) for edit in edits for loss in edit.losses]
    retrials = iter(list(pool.run(tasks, options)))
    results: dict[int, Result] = {}
    false: set[Source] = set()
    for edit in edits:
        result = edit.result([next(retrials) for _ in edit.losses], revision, false, options)
        results[id(edit.new)] = result
        if result.status == "fail":
            false.update(edit.new.source(offset) for offset in range(len(edit.new.step.latex)))
    return [[results.get(id(one), one) for one in formula] for formula in formulas]


def _old_formulas(revision: str, paths: Sequence[Path], options: Options, pool: Pool) -> list[Formula]:
    """Of the same documents, and of those that are gone, whose text may have moved into these."""
    homes = dict.fromkeys(real(path).parent for path in paths)
    revisions = {found.root: found for found in (revision_at(home, revision) for home in homes)}
    formulas: list[Formula] = []
    for files in revisions.values():
        gone = [path for path in files.objects if path.suffix.lower() in SUFFIXES and not path.exists()]
        kept = [path for path in paths if real(path) in files.objects]
        formulas += find_formulas([*kept, *gone], options, pool, files)
    return formulas


def _sites(formulas: Sequence[Formula]) -> list[Site]:
    return [one for formula in formulas for one in formula if isinstance(one, Site)]


def _text(site: Site) -> str:
    return site.step.latex


def _statement(premise: Premise) -> str:
    """The statements of one formula differ only in their number."""
    return f"{premise.latex} {'#' * (premise.part or 0)}"


@record
class _Loss:
    """A link that held, and does not now."""

    held: Finding
    span: Span
    """What its right side has become."""
    now: Finding | None
    """None if it is no longer taken for a claim."""


@record
class _Edit:
    """Two versions of one step."""

    old: Site
    new: Site
    was: Answer
    now: Answer

    @cached_property
    def _rewording(self) -> Rewording:
        return Rewording(self.old.step.latex, self.new.step.latex)

    @cached_property
    def _origins(self) -> tuple[int | None, ...]:
        return tuple(origins(*([*map(_statement, site.step.premises)] for site in (self.old, self.new))))

    @cached_property
    def losses(self) -> list[_Loss]:
        found = []
        for held in (one for one in self.was.findings if holds(one.check) and not one.mended):
            if self.new.step.stance != "denied" and (span := self._rewording.successor(held.start, held.end)):
                overlaps = {min(one.end, span[1]) - max(one.start, span[0]): one for one in self.now.findings}
                now = overlaps[max(overlaps)] if max(overlaps, default=0) > 0 else None
                if now is None or not (holds(now.check) or now.check.timed_out):
                    found.append(_Loss(held, span, now))
        return found

    def task(self, loss: _Loss, options: Options) -> Task:
        places = loss.held.start, loss.span, self._origins
        key = digest(options.deciding, self.old.step.digest, self.new.step.digest, places)
        arguments = self.old.step, self.new.step, *places, options
        return Task("eqverify.verdict.steps.relapses:relapse", arguments, memo=Memo((key,)))

    def result(self, retrials: Sequence[object], revision: str, false: set[Source], options: Options) -> Result:
        """`false` has the lines reported so far. What breaks only through one of them is not reported again."""
        findings, doubts, blamed = list(self.now.findings), list(self.now.doubts), list[Source]()
        reported = -1
        for loss, retrial in zip(self.losses, retrials, strict=True):
            own = [span for span in self._rewording.changes(self._beginning(loss), loss.span[1]) if span[0] > reported]
            is_false = bool(loss.now and loss.now.check.verdict == "refuted")
            finding = loss.now if is_false else retrial[0] if isinstance(retrial, tuple) and retrial else None
            causes = [self.new.source(span[0]) for span in own] or list(self._changed_premises(loss.held, finding))
            if not is_false and not own and (reported >= 0 or (causes and false.issuperset(causes))):
                continue
            if finding and holds(finding.check):
                findings = [*(one for one in findings if one is not loss.now), finding]
                continue
            cause = (
                f"the edit to {places(self.new.blank, list(dict.fromkeys(causes)))}" if causes else self._other_cause()
            )
            story = f"this step held at {literal(revision)}, before {cause}"
            if finding:
                check = replace(finding.check, code=finding.check.code if is_false else "regression", history=story)
                mend = finding.mend or (
                    Mend(own[0][0], own[-1][1], None, "as it was", loss.held.check.verdict) if own else None
                )
                findings = [*(one for one in findings if one is not loss.now), replace(finding, check=check, mend=mend)]
                doubts = [one for one in doubts if not self._beginning(loss) <= one.start <= loss.span[1]]
            elif loss.now or are_alike(self.old.step.latex, self.new.step.latex):
                doubts.append(Doubt("proof-lost", f"{story}, and can no longer be decided", *(own or [loss.span])[0]))
            reported = loss.span[1]
            blamed += causes
        answer = replace(self.now, findings=tuple(sorted(findings, key=lambda one: one.start)), doubts=tuple(doubts))
        result = self.new.result(replace(answer, role="claim") if findings else answer, options)
        broken_by = tuple(dict.fromkeys(f"{one.file}:{one.line}" for one in blamed))
        return replace(result, old_latex=self.old.blank.latex, broken_by=broken_by) if reported >= 0 else result

    def _beginning(self, loss: _Loss) -> int:
        """Of the link's left side, which is the right side of the link before."""
        return max((one.start for one in self.now.findings if one.end <= loss.span[0]), default=0)

    def _changed_premises(self, held: Finding, now: Finding | None) -> Iterator[Source]:
        """Of those that it rested on, the ones that read otherwise now; failing those, the new ones that make it false.

        Where nothing shows which of several did the harm, none is named."""
        olds, news = self.old.step.premises, self.new.step.premises
        changed = {
            place: origin
            for place, origin in enumerate(self._origins)
            if origin is None or _meaning(olds[origin]) != _meaning(news[place])
        }
        used = [place for place, origin in changed.items() if origin in held.premises]
        refuting = [place for place in changed if now and place in now.premises]
        intact = set(held.premises) <= set(self._origins)
        suspects = used or refuting or (changed if intact and len(changed) <= _MOST_SUSPECTS else ())
        return filter(None, (self.new.sources[place] for place in suspects))

    def _other_cause(self) -> str:
        if self.old.step.macros != self.new.step.macros:
            return "an edit to its macros"
        return "an edit that changed, moved or took away what it rests on"


def _meaning(premise: Premise) -> object:
    return wording_of(premise.latex), premise.macros
