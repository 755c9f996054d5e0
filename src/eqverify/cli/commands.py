"""From a parsed command line to a written report and an exit code."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib.util import find_spec
from io import BufferedReader, StringIO, TextIOWrapper
from itertools import chain
from typing import TYPE_CHECKING, TextIO, cast

from ..errors import InputError
from ..files import decoded_lines, read_lines, replacing
from ..options import Options
from ..report import Report, write
from ..report.wording import counted, visible
from ..results import Result
from ..workers import Pool
from .arguments import LIBRARIES
from .inputs import protect_inputs
from .progress import tracked

if TYPE_CHECKING:
    from ..catalogue import Catalogue


def _options(request: Namespace) -> Options:
    illustrated = request.format in ("html", "markdown", "latex")
    return Options(
        timeout=request.timeout,
        jobs=request.jobs,
        strict=request.strict,
        literal=request.literal,
        require_proof=request.require == "proved",
        steps=illustrated or (request.command in ("eq", "check", "derive") and not request.batch),
        second_reading=request.command == "all",
        brief=request.command == "all" and request.format == "text",
        plots=request.format == "html",
        keep_terms=request.format in LIBRARIES,
    )


def _claims(request: Namespace, options: Options, pool: Pool) -> Iterable[Result]:
    from ..runs.batches import read_batch
    from ..runs.claims import Claim, check_claims, derive, loader

    claim = Claim(request.latex or "", tuple(request.given), tuple(request.define), tuple(request.uses))
    catalogue = loader(request.catalogue)
    if request.command == "derive":
        return derive(replace(claim, id="expression", unknowns=tuple(request.unknowns)), catalogue, options, pool)
    if request.batch is None:
        return list(check_claims([claim], catalogue, options, pool))
    name = "<stdin>" if request.batch == "-" else request.batch
    if request.batch == "-" and not sys.stdin:
        raise InputError("standard input is closed", "unreadable-file", file=name)
    lines = decoded_lines(cast(BufferedReader, sys.stdin.buffer), name) if request.batch == "-" else read_lines(name)
    claims = read_batch(lines, name, claim)
    first = next(claims, None)  # so that a missing file is reported before any report begins
    return check_claims(chain([first], claims), catalogue, options, pool) if first else []


def _documents(request: Namespace, options: Options, pool: Pool) -> Iterable[Result]:
    from ..document import find_documents
    from ..runs.documents import check_formulas, find_formulas, unread_results

    def is_shown_at_once(result: Result) -> bool:
        return request.format == "text" and result.status == "fail"

    paths = find_documents(request.paths)
    formulas = find_formulas(paths, options, pool)
    if request.since is not None:
        from ..runs.regressions import since

        formulas = since(request.since, paths, formulas, options, pool)
    results = tracked(check_formulas(formulas, options, pool), len(formulas), "formulas", is_shown_at_once)
    return chain(results, unread_results(request.paths))


def _entries(request: Namespace, options: Options, pool: Pool) -> Iterable[Result]:
    from ..catalogue import load

    if request.command == "list":
        return [entry.describe() for entry in load(request.catalogue)]
    from ..runs.entries import check_entries

    catalogue = load(request.catalogue)
    names = [entry.id for entry in (catalogue if request.command == "all" else map(catalogue.__getitem__, request.ids))]
    return tracked(check_entries(catalogue, names, options, pool), len(names), "entries")


def _changes(request: Namespace, options: Options, pool: Pool) -> Iterable[Result]:
    from ..runs.changes import compare
    from ..runs.revisions import versions

    old, new = versions(request.old, request.new, request.catalogue)
    return compare(old, new, options, pool, everything=request.format in ("json", "junit"))


_WORK = {"check": _claims, "derive": _claims, "doc": _documents, "diff": _changes}


def _destination(request: Namespace) -> AbstractContextManager[TextIO]:
    if request.output:
        return replacing(request.output)
    if request.format != "text" and isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    return nullcontext(sys.stdout)


def _publish(report: Report, request: Namespace) -> None:
    with _destination(request) as stream:
        write(report, stream, request.format)


def _publish_code(report: Report, request: Namespace) -> None:
    """Only code goes to the output. Where there is no answer to write, standard error gets the reason."""
    from ..code.writing import write_module

    if any(map(report.counts_against, report.results)):
        write(report, sys.stderr, "text")
        return
    module = write_module(list(report), request.format, request.timeout)
    with _destination(request) as stream:
        stream.write(module)


def complain(error: InputError) -> None:
    print(visible(f"error: {error}"), file=sys.stderr, flush=True)


def _watch_documents(request: Namespace, options: Options, pool: Pool) -> Iterator[str]:
    """After each save, the whole report. The cache spares the steps that the edit did not touch."""
    from ..runs.watching import document_saves

    for _ in document_saves(request.paths):
        try:
            protect_inputs(request)
            report = Report("doc", _documents(request, options, pool), request.strict, request.everything)
            _publish(report, request)
        except InputError as error:
            complain(error)
            yield "the documents cannot be checked"
        else:
            yield counted(report.tally.verdicts["refuted"], "false step")


def _serve(options: Options, pool: Pool) -> int:
    if find_spec("pygls") is None:
        raise InputError("the language server needs the extra lsp: pip install 'eqverify[lsp]'", "missing-extra")
    from ..editor.server import serve

    serve(options, pool)
    return 0


def _watch_entries(request: Namespace, options: Options, pool: Pool) -> Iterator[str]:
    """After each save, report on what it affected; then say how the whole catalogue stands."""
    from ..runs.entries import check_entries
    from ..runs.watching import rounds

    def check(catalogue: Catalogue, names: Sequence[str]) -> Iterable[Result]:
        return tracked(check_entries(catalogue, names, options, pool), len(names), "entries")

    for outcome in rounds(request.catalogue, check, renumber=bool(request.output)):
        if isinstance(outcome, InputError):
            complain(outcome)
            yield "the catalogue cannot be loaded"
            continue
        fresh, whole = outcome
        if request.output or len(fresh) == len(whole):
            _publish(Report("all", whole, request.strict), request)
        elif fresh:
            _publish(Report("watch", fresh, request.strict), request)
        broken = [result.id for result in whole if result.status in ("fail", "error", "undecided")]
        standing = f"not passing: {', '.join(broken)}" if broken else "nothing fails"
        yield f"checked {counted(len(fresh), 'entry', 'entries')}; {standing}"


def execute(request: Namespace, pool: Pool) -> int:
    protect_inputs(request)
    options = _options(request)
    sys.stdout = sys.stdout or StringIO()  # whoever closed it wants only the exit code
    if request.command == "lsp":
        return _serve(options, pool)
    if request.watch:
        for state in (_watch_documents if request.command == "doc" else _watch_entries)(request, options, pool):
            sys.stdout.flush()
            print(visible(f"{time.strftime('%X')} {state}. Watching; Ctrl-C stops."), file=sys.stderr, flush=True)
    results = _WORK.get(request.command, _entries)(request, options, pool)
    report = Report("batch" if request.batch else request.command, results, request.strict, request.everything)
    (_publish_code if request.format in LIBRARIES else _publish)(report, request)
    return report.exit_code
