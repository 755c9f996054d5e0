"""Checking an editor's open files again after each edit, starting where the edit is."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import field, replace
from pathlib import Path

from ..document.extract.shelf import Unsaved
from ..document.placing import Site
from ..options import Options
from ..record import record
from ..results import Result
from ..runs import DECIDING
from ..runs.documents import answers
from ..runs.outcomes import unfinished
from ..steps import Answer, Step
from ..workers import Pool, Task
from .retyping import first_difference, retyped

_FINDER = "eqverify.document.parts"
_Found = dict[Path, list[Site | Result]]
_FEW = 8
"""With no more steps than this to go, the editor hears of them all at once."""


@record
class View:
    """What is known of the open files, as they were at one edit."""

    edit: int
    texts: Mapping[Path, str]
    found: Mapping[Path, list[Site | Result]] = field(default_factory=dict)
    answers: Mapping[Step, Answer] = field(default_factory=dict)
    complete: bool = True

    def answered(self, path: Path) -> Iterator[tuple[Site, Answer]]:
        for one in self.found.get(path, ()):
            if isinstance(one, Site) and (answer := self.answers.get(one.step)):
                yield one, answer


class Session:
    def __init__(self, options: Options, pool: Pool, show: Callable[[View], None]) -> None:
        """`show` is called from another thread."""
        self._options, self._show = options, show
        # The worker that finds steps remembers what it has read, so it is never killed for being out of date.
        self._finder, self._deciders = Pool(), pool
        self._edited = threading.Event()
        self._wanted: View | None = View(0, {})
        self._last = View(0, {})
        self._answers: dict[Step, Answer] = {}
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def check(self, edit: int, texts: Mapping[Path, str]) -> None:
        """Drop the work on earlier texts, and start on these. They are by real path."""
        self._wanted = View(edit, texts)
        self._edited.set()

    def close(self) -> None:
        self._wanted = None
        self._edited.set()
        self._thread.join(2)

    def _work(self) -> None:
        with self._finder:
            self._finder.prepare(_FINDER)
            while True:
                self._deciders.prepare(DECIDING)
                self._edited.wait()
                self._edited.clear()
                if (wanted := self._wanted) is None:
                    return
                for view in self._views(wanted):
                    self._last = view
                    self._show(view)

    def _views(self, wanted: View) -> Iterator[View]:
        """Fuller and fuller, until all is checked or there is another edit."""
        found, glimpses = self._find_and_foresee(wanted.texts)
        if self._edited.is_set():
            return
        sites = [(path, one) for path, ones in found.items() for one in ones if isinstance(one, Site)]
        self._answers = {site.step: self._answers[site.step] for _, site in sites if site.step in self._answers}
        places = {path: _edited_at(self._last.texts.get(path), text) for path, text in wanted.texts.items()}
        waiting = sorted(
            ((_distance(site, places[path]), site) for path, site in sites if site.step not in self._answers),
            key=lambda item: item[0],
        )
        steps = list(dict.fromkeys(site.step for _, site in waiting))
        # A step that waits only because a premise has changed keeps its marks meanwhile, so that they do not flicker.
        earlier = {step.latex: answer for step, answer in self._last.answers.items()}
        meanwhile = {step: _without_premises(earlier[step.latex]) for step in steps if step.latex in earlier}
        meanwhile |= {step: glimpses[step] for step in steps if step in glimpses}
        view = replace(wanted, found=found, complete=False)
        typed = [site.step for path, site in sites if _distance(site, places[path]) == 0]
        if steps and typed and all(step in self._answers or step in glimpses for step in typed):
            yield replace(view, answers=meanwhile | self._answers)  # the step that was typed in is known already
        for left, (step, answer) in enumerate(
            zip(steps, answers(steps, self._options, self._deciders, self._edited.is_set), strict=False), 1 - len(steps)
        ):
            self._answers[step] = answer
            typed_in = step is steps[0] and waiting[0][0] == 0
            if left and (typed_in or (-left > _FEW and _is_noteworthy(answer))):
                yield replace(view, answers=meanwhile | self._answers)
        if not self._edited.is_set():
            yield replace(view, answers=dict(self._answers), complete=True)

    def _find_and_foresee(self, texts: Mapping[Path, str]) -> tuple[_Found, dict[Step, Answer]]:
        """While the steps are found, the one that was typed in is checked with the premises that it had before.

        Its edited link comes first. News of that is a glimpse of the answer, and the other links can wait."""
        edits = [
            edit
            for path, text in texts.items()
            if path in self._last.texts and (edit := retyped(self._last.found[path], self._last.texts[path], text))
        ]
        guesses = [edit.new for edit in edits]
        with ThreadPoolExecutor(1) as beside:
            finding = beside.submit(self._find, texts)

            def is_vain() -> bool:
                found = (one for ones in finding.result().values() for one in ones) if finding.done() else None
                wrong = found is not None and not any(isinstance(one, Site) and one.step in guesses for one in found)
                return wrong or self._edited.is_set()

            edits = [edit for edit in edits if self._is_quiet(edit.old) and edit.new not in self._answers]
            tasks = [Task(f"{DECIDING}:answer", (edit.new, self._options, edit.at), notes=True) for edit in edits]
            seen = zip(edits, list(self._deciders.run(tasks, self._options, is_vain)), strict=False)
            glimpses = {edit.new: one for edit, one in seen if isinstance(one, Answer) and _is_noteworthy(one)}
            rest = [step for step in guesses if step not in glimpses]
            self._answers.update(zip(rest, list(answers(rest, self._options, self._deciders, is_vain)), strict=False))
            return finding.result(), glimpses

    def _is_quiet(self, step: Step) -> bool:
        """Only then can a link be judged alone: one that follows a wrong line is checked from the mended one."""
        return step in self._answers and not _is_noteworthy(self._answers[step])

    def _find(self, texts: Mapping[Path, str]) -> _Found:
        task = Task(f"{_FINDER}:find_steps_of_parts", (list(texts), Unsaved(texts)))
        [found] = self._finder.run([task], self._options)
        if isinstance(found, dict):
            return found
        return {path: [unfinished(Result(str(path), "skipped", file=str(path)), found)] for path in texts}


def _edited_at(old: str | None, new: str) -> int | None:
    if old is None or old == new:
        return None
    return first_difference(old, new)


def _distance(site: Site, offset: int | None) -> float:
    """From the edit, in characters. The steps of a file that was not edited come last."""
    return float("inf") if offset is None else max(site.formula.start - offset, offset - site.formula.end, 0)


def _is_noteworthy(answer: Answer) -> bool:
    return bool(answer.doubts) or any(one.check.verdict == "refuted" for one in answer.findings)


def _without_premises(answer: Answer) -> Answer:
    findings = tuple(replace(one, premises=()) for one in answer.findings)
    return replace(answer, findings=findings, doubts=tuple(replace(one, premises=()) for one in answer.doubts))
