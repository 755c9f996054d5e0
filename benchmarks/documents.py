"""How much of a set of documents `verify doc` reads, what it reports, and how many planted errors it finds.

usage: python benchmarks/documents.py [--flips N] [--seed N] DOCUMENT...

A flip changes one + to − or one − to + in the right side of one `=` of a chain of three or more sides. The links are
drawn from all the chains that parse, whether or not the checker can decide them. A flip is found if its formula gains
a refuted check at that link or the next.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Formula, Piece
from eqverify.document.settings import Settings
from eqverify.document.verify import verify_pieces
from eqverify.errors import InputError
from eqverify.latex import syntax as s
from eqverify.latex.parser import parse
from eqverify.options import Options
from eqverify.results import Check, Result


@dataclass(frozen=True)
class Site:
    """A link with a sign in its right side."""

    path: str
    piece: int
    side: int
    following: int
    """The offsets of that side and of the next, or the same again at the end of the chain."""
    signs: tuple[int, ...]


def sites(path: str, place: int, formula: Formula) -> Iterator[Site]:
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
                following = chain.sides[min(number + 1, len(chain.sides) - 1)]
                yield Site(path, place, side.start, following.start, typed)


def by_piece(pieces: tuple[Piece, ...]) -> dict[int, Result]:
    results = [result for result in verify_pieces(pieces, Settings(), Options()) if result.role]
    return dict(zip([n for n, piece in enumerate(pieces) if isinstance(piece, Formula)], results, strict=True))


def near(site: Site, formula: Formula, result: Result) -> list[Check]:
    lines = range(formula.place(site.side).line, formula.place(site.following).line + 1)
    return [check for check in result.checks if check.line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--flips", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    request = parser.parse_args()
    documents = {path: extract(path).pieces for path in request.paths}
    before = {path: by_piece(pieces) for path, pieces in documents.items()}
    tally: Counter[str] = Counter()
    population: list[Site] = []
    for path, pieces in documents.items():
        for place, result in before[path].items():
            formula = pieces[place]
            assert isinstance(formula, Formula)
            population += sites(path, place, formula)
            tally["displays"] += formula.display
            tally["displays read"] += formula.display and all(check.verdict != "error" for check in result.checks)
            tally.update(f"links {check.verdict}" for check in result.checks if check.verdict != "error")
            tally["warnings"] += len(result.warnings)
            for check in (check for check in result.checks if check.verdict == "refuted"):
                print(f"finding {result.file}:{check.line}: {check.read_as} [{check.hint}]")
    draw = random.Random(request.seed)
    for site in draw.sample(population, min(request.flips, len(population))):
        pieces, offset = documents[site.path], draw.choice(site.signs)
        formula = pieces[site.piece]
        assert isinstance(formula, Formula)
        latex = formula.latex[:offset] + {"+": "-", "-": "+"}[formula.latex[offset]] + formula.latex[offset + 1 :]
        edited = (*pieces[: site.piece], replace(formula, latex=latex), *pieces[site.piece + 1 : site.piece + 40])
        result = by_piece(edited)[site.piece]
        old, new = (Counter(c.verdict for c in near(site, formula, r)) for r in (before[site.path][site.piece], result))
        found = new["refuted"] > old["refuted"]
        warned = len(result.warnings) > len(before[site.path][site.piece].warnings)
        decided = bool(old["proved"] or old["tested"])
        tally.update({"flips": 1, "flips found": found, "flips only warned of": warned and not found})
        tally.update({"flips beside a passing link": decided, "flips found beside a passing link": decided and found})
        outcome = "found" if found else "warned" if warned else "missed"
        print(f"{outcome} {formula.source.file}:{formula.place(offset).line}:{formula.place(offset).column}")
    print(f"{len(population)} links could be flipped")
    for name, count in sorted(tally.items()):
        print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
