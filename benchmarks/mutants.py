"""Mistype the LaTeX of every catalogue entry, and count how many of the slips are caught.

    python benchmarks/mutants.py [--each N] [--seed S] [--first F] [--count C] [--jobs J] [ID...]

A mutant is caught if its entry, or one that depends on it, then fails or can no longer be read. Mutants that are
themselves unreadable, or that `verify diff` would call reworded, are left out of both figures. Each mutant that
the mathematics alone does not catch is listed, with its fate without the SymPy forms and with them. One that leaves an
entry undecided is not counted as caught, although `verify all` then exits 3.
"""

from __future__ import annotations

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from multiprocessing import Pool

from eqverify.catalogue import Catalogue, load
from eqverify.catalogue.comparison import compare_entry
from eqverify.catalogue.loading import built_in
from eqverify.catalogue.model import Text
from eqverify.catalogue.scopes import reader_of
from eqverify.catalogue.verify import verify_entry
from eqverify.options import Options
from eqverify.results import Result
from eqverify.verdict.edits import Edit, Side

OPTIONS = Options(steps=False, repairs=False, second_reading=False)


@dataclass(frozen=True)
class Mutant:
    id: str
    kind: str
    edit: Edit


@cache
def book() -> Catalogue:
    return load(built_in())


def slips(latex: str, start: int, end: int) -> Iterator[tuple[str, Edit]]:
    side = Side(latex, start, end)
    yield from (("sign", edit) for edit in side.signs())
    yield from (("factor", edit) for edit in (*side.numbers(), *side.factors(())))
    yield from (("index", edit) for edit in side.symbols(in_scripts=True))
    for edit in side.exponents():
        yield "limit" if re.search(r"\\(sum|prod)(\\limits)?(_\{[^^]*\})?$", latex[: edit.start]) else "exponent", edit
    for edit in side.transposes():
        # A transpose is dropped wherever it stands, but added only to an array.
        if edit.words == "without this transpose" or (
            edit.text == "^T" and re.search(r"(bf|symbol)\{[^{}]*\}$", latex[: edit.start])
        ):
            yield "transpose", edit
    yield from (("symbol", edit) for edit in side.symbols(in_scripts=False))


def mutants(name: str, each: int, seed: int) -> Iterator[Mutant]:
    """Up to `each` of every kind, drawn from all sides of the formula."""
    entry = book()[name]
    latex = entry.formula.text
    spans = [span for statement in reader_of(book()).printed(name).formula.statements for span in statement.sides]
    kinds: dict[str, list[Edit]] = {}
    for kind, edit in dict.fromkeys(slip for span in spans for slip in slips(latex, *span)):
        kinds.setdefault(kind, []).append(edit)
    for kind, edits in kinds.items():
        for edit in random.Random(f"{seed} {name} {kind}").sample(edits, min(each, len(edits))):
            yield Mutant(name, kind, edit)


def mutated(mutant: Mutant, *, forms: bool) -> Catalogue:
    latex = Text(mutant.edit.applied(book()[mutant.id].formula.text))
    entries = (replace(entry, latex=latex, gaps=()) if entry.id == mutant.id else entry for entry in book())
    catalogue = Catalogue(tuple(one if forms else replace(one, sympy=None) for one in entries), repr((mutant, forms)))
    # What the slip cannot reach need not be read again.
    known, reached = reader_of(book()).versions, catalogue.affected_by([mutant.id])
    reader_of(catalogue).versions.update({key: version for key, version in known.items() if key[0] not in reached})
    return catalogue


def fate(mutant: Mutant) -> tuple[str, str]:
    """What becomes of a mutant without the SymPy forms, and with them."""
    bare = mutated(mutant, forms=False)
    own = verify_entry(bare, mutant.id, OPTIONS)
    if any(check.verdict == "error" and check.kind == "claim" for check in own.checks):
        return "unreadable", "unreadable"
    # Sameness comes first, since a failure caused by a harmless rewrite would be no catch.
    if compare_entry(book(), bare, mutant.id, OPTIONS).verdict in ("proved", "tested"):
        return "same", "same"
    others = (verify_entry(bare, name, OPTIONS) for name in bare.affected_by([mutant.id]) if name != mutant.id)
    without = noticed(chain([own], others))
    if without == "caught":
        return without, without
    helped = noticed([verify_entry(mutated(mutant, forms=True), mutant.id, OPTIONS)])
    return without, without if helped == "survived" else helped


def fate_or_crash(mutant: Mutant) -> tuple[str, str]:
    try:
        return fate(mutant)
    except Exception:  # a defect of the engine is no catch, and must not cost the whole run
        return "crashed", "crashed"


def noticed(results: Iterable[Result]) -> str:
    outcome = "survived"
    for result in results:
        if result.status in ("fail", "error"):
            return "caught"
        outcome = "undecided" if result.status == "undecided" else outcome
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--each", type=int, default=1, help="mutants of each kind for each entry")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="skip this many of the shuffled mutants")
    parser.add_argument("--count", type=int, help="stop after this many")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    names = arguments.ids or [entry.id for entry in book() if entry.sympy]
    drawn = [mutant for name in names for mutant in mutants(name, arguments.each, arguments.seed)]
    random.Random(arguments.seed).shuffle(drawn)
    drawn = drawn[arguments.first :][: arguments.count]
    tallies: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    with Pool(arguments.jobs) as pool:
        for number, (mutant, outcomes) in enumerate(zip(drawn, pool.imap(fate_or_crash, drawn), strict=True)):
            for tally, outcome in zip(tallies, outcomes, strict=True):
                tally[outcome] += 1
            if outcomes[0] in ("undecided", "survived", "crashed"):
                edit, latex = mutant.edit, book()[mutant.id].formula.text
                place = f"{latex[max(edit.start - 25, 0) : edit.start]}«{edit.text}»{latex[edit.end : edit.end + 15]}"
                print(f"{number:4} {outcomes[0]:9} {outcomes[1]:9} {mutant.id:24}", *place.split(), flush=True)
    same, unreadable = tallies[0]["same"], tallies[0]["unreadable"]
    counted = len(drawn) - same - unreadable
    print(f"\n{len(drawn)} mutants: {same} mean the same, {unreadable} are unreadable, {counted} count")
    for label, tally in zip(("without", "with"), tallies, strict=True):
        caught = f"{tally['caught']} caught ({tally['caught'] / max(counted, 1):.1%})"
        print(f"{label} the SymPy forms: {caught}, {tally['undecided']} undecided, {tally['survived']} survived")


if __name__ == "__main__":
    main()
