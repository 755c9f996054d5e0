"""Make random edits, one on top of another, and compare the cached output with the uncached after each.

usage: python -m benchmarks.cached [--edits N] [--seed N] PATH...

A path is a document or a catalogue's file. They take turns.
"""

from __future__ import annotations

import argparse
import io
import re
import shutil
import sys
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from eqverify.catalogue import load
from eqverify.errors import InputError
from eqverify.options import Options
from eqverify.report import Report, write
from eqverify.runs.documents import check_documents
from eqverify.runs.entries import check_entries
from eqverify.workers import Cache, Pool

from .editing import SLIPS

OPTIONS = Options(timeout=60, steps=False)


def edited(text: str, original: str, random: Random) -> str:
    """With a slip, or a line added, dropped or moved; now and then, as it was at first."""
    lines, roll = text.splitlines(keepends=True), random.random()
    if roll < 0.6:
        old, new = random.choice([rule for rules in SLIPS.values() for rule in rules if re.search(rule[0], text)])
        found = random.choice(list(re.finditer(old, text)))
        return text[: found.start()] + (new(found) if callable(new) else found.expand(new)) + text[found.end() :]
    if roll < 0.9:
        line = "\n" if roll < 0.7 else lines.pop(random.randrange(len(lines)))
        lines.insert(random.randrange(len(lines)), line * (roll < 0.8))
        return "".join(lines)
    return original


def output(path: Path, pool: Pool) -> str:
    """Raises `InputError` if a catalogue cannot be loaded."""
    if path.suffix == ".toml":
        catalogue = load(path)
        report = Report("all", list(check_entries(catalogue, [entry.id for entry in catalogue], OPTIONS, pool)))
    else:
        report = Report("doc", list(check_documents([path], OPTIONS, pool)), everything=True)
    stream = io.StringIO()
    for form in ("json", "text"):
        write(Report(report.command, report.results, everything=report.everything), stream, form)
    return stream.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("paths", nargs="+", type=Path)
    request = parser.parse_args()
    random, different = Random(request.seed), 0
    with TemporaryDirectory() as home, Pool(Cache(Path(home, "cache"))) as cached, Pool() as uncached:
        originals = {Path(shutil.copy(path, home)): path.read_text("utf-8") for path in request.paths}
        for number, path in enumerate(islice(cycle(originals), request.edits)):
            text = path.read_text("utf-8")
            while True:
                path.write_text(edited(text, originals[path], random), "utf-8")
                try:
                    ours, theirs = output(path, cached), output(path, uncached)
                    break
                except InputError:  # the edit broke the TOML, so there is nothing to compare
                    continue
            if ours != theirs:
                different += 1
                first = next(
                    pair for pair in zip(ours.splitlines(), theirs.splitlines(), strict=False) if len({*pair}) > 1
                )
                print(f"edit {number}, of {path.name}: {first}", flush=True)
    print(f"{request.edits} edits, {different} with different output")
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
