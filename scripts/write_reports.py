"""Write the Markdown reports in `reports/`; with --check, only say whether they are current."""

import argparse
import io
import sys
from dataclasses import replace
from pathlib import Path

from eqverify.catalogue import load
from eqverify.options import Options
from eqverify.report import Report, markdown
from eqverify.runs.entries import check_entries
from eqverify.workers import Pool

FOLDER = Path(__file__).resolve().parent.parent / "reports"


def with_checks(result, checks):
    return replace(result, checks=tuple(checks))


def without_steps(result):
    return with_checks(result, (replace(check, steps=()) for check in result.checks))


def derivations(result):
    return [
        check
        for check in result.checks
        if check.kind == "claim"
        and check.steps
        and not check.misprint
        and any(sign in check.steps[0].latex for sign in (r"\nabla", r"\partial"))
    ]


def pages():
    catalogue = load()
    # A generous limit keeps a busy machine from changing a verdict.
    with Pool() as pool:
        results = list(check_entries(catalogue, [entry.id for entry in catalogue], Options(timeout=120), pool))
    errata = [without_steps(result) for result in results if result.erratum]
    gradients = [with_checks(result, derivations(result)) for result in results if derivations(result)]
    yield "catalogue.md", "The catalogue", Report("all", map(without_steps, results))
    yield "errata.md", "Errata", Report("eq", errata)
    yield "gradients.md", "Gradient derivations", Report("eq", gradients)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    stale = []
    for name, title, report in pages():
        text = io.StringIO()
        markdown.write(report, text, title)
        path = FOLDER / name
        if not check:
            path.write_text(text.getvalue(), "utf-8", newline="\n")
        elif not path.exists() or path.read_text("utf-8") != text.getvalue():
            stale.append(f"reports/{name}")
    if stale:
        sys.exit(f"stale: {', '.join(stale)}; run python scripts/write_reports.py")


if __name__ == "__main__":
    main()
