"""How much of a set of documents `verify doc` reads, what it reports, and how many planted errors it finds.

usage: python benchmarks/documents.py [--flips N] [--seed N] DOCUMENT...

A flip changes one + to − or one − to + in the right side of one `=` of a chain of three or more sides. The links are
drawn from all the chains that parse, whether or not the checker can decide them. A flip is found if its formula gains
a refuted check at that link or the next, and warned of if it gains a `probable-slip` on those lines.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

from eqverify.document.context import Context
from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Formula
from eqverify.document.passages import Passage
from eqverify.document.settings import Settings
from eqverify.document.verify import verify_passage, verify_pieces
from eqverify.errors import InputError
from eqverify.latex import syntax as s
from eqverify.latex.parser import parse
from eqverify.options import Options
from eqverify.results import Result


@dataclass(frozen=True)
class Site:
    """A link with a sign in its right side."""

    side: int
    following: int
    """The offsets of that side and of the next, or the same again at the end of the chain."""
    signs: tuple[int, ...]


def sites(formula: Formula) -> Iterator[Site]:
    try:
        clauses = parse(formula.latex, formula.macros).clauses
    except InputError:
        return
    for chain in (part for clause in clauses for part in clause.parts if isinstance(part, s.Chain)):
        for number, side in enumerate(chain.sides[1:], 1):
            sums = [node for node in s.walk(side) if isinstance(node, s.Sum)]
            signs = [sign.start for node in sums for sign in node.signs if sign.name in ("+", "-")]
            typed = tuple(offset for offset in signs if formula.latex[offset] in "+-")
            if len(chain.sides) > 2 and chain.relations[number - 1].name == "=" and typed:
                yield Site(side.start, chain.sides[min(number + 1, len(chain.sides) - 1)].start, typed)


def flipped(formula: Formula, offset: int) -> Formula:
    sign = "+" if formula.latex[offset] == "-" else "-"
    return replace(formula, latex=formula.latex[:offset] + sign + formula.latex[offset + 1 :])


def near(site: Site, formula: Formula, result: Result) -> Counter[str]:
    lines = range(formula.place(site.side).line, formula.place(site.following).line + 1)
    span = range(lines.start, max(lines.stop, formula.place(max(site.signs)).line + 1))
    slips = ["slip" for warning in result.warnings if warning.code == "probable-slip" and warning.line in span]
    return Counter([*slips, *(check.verdict for check in result.checks if check.line in lines)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--flips", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=Options().timeout)
    parser.add_argument("--part", default="1/1", help="K/N: run every Nth document, to share the work among processes")
    request = parser.parse_args()
    documents = [extract(path).pieces for path in request.paths]
    formulas = [piece for pieces in documents for piece in pieces if isinstance(piece, Formula)]
    population = [(formula, site) for formula in formulas for site in sites(formula)]
    draw = random.Random(request.seed)
    sample = draw.sample(population, min(request.flips, len(population)))
    flips = [(formula, site, draw.choice(site.signs)) for formula, site in sample]
    tally: Counter[str] = Counter()

    def verify(passage: Passage, ahead: list[Passage], context: Context, options: Options) -> Result:
        formula, before = passage.formula, copy(context)
        result = verify_passage(passage, ahead, context, options)
        tally["displays"] += formula.display
        tally["displays read"] += formula.display and all(check.verdict != "error" for check in result.checks)
        tally.update(f"links {check.verdict}" for check in result.checks if check.verdict != "error")
        tally.update(f"warnings {warning.code}" for warning in result.warnings)
        for check in (check for check in result.checks if check.verdict == "refuted"):
            print(f"finding {result.file}:{check.line}: {check.read_as} [{check.hint}]")
        for warning in result.warnings:
            print(f"warning {result.file}:{warning.line}: {warning.message} [{warning.code}]")
        for site, offset in [(site, offset) for chosen, site, offset in flips if chosen is formula]:
            edited = verify_passage(replace(passage, formula=flipped(formula, offset)), ahead, copy(before), options)
            old, new = near(site, formula, result), near(site, formula, edited)
            outcome = (
                "found" if new["refuted"] > old["refuted"] else "warned" if new["slip"] > old["slip"] else "missed"
            )
            beside = "beside a passing link" if old["proved"] or old["tested"] else "where no link passed"
            tally[f"flips {outcome}, {beside}"] += 1
            print(f"{outcome}, {beside}: {result.file}:{formula.place(offset).line}:{formula.place(offset).column}")
        return result

    part, parts = map(int, request.part.split("/"))
    for pieces in documents[part - 1 :: parts]:
        verify_pieces(pieces, Settings(), Options(timeout=request.timeout), verify)
    print(f"{len(population)} links could be flipped")
    for name, count in sorted(tally.items()):
        print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
