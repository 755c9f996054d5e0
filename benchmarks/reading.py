"""How many of the displays of some documents can be read, by extraction and the parser alone.

usage: python benchmarks/reading.py [--list] DOCUMENT...

A display counts as read only if all its rows are. `--list` also prints each error and warning that reading gives.
"""

from __future__ import annotations

import argparse
import time
from collections import Counter

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Fault, Formula
from eqverify.document.extract.salvage import salvaged
from eqverify.document.extract.strays import without_stray
from eqverify.errors import InputError
from eqverify.latex.parser import parse


def error_of(formula: Formula) -> InputError | None:
    try:
        parse(formula.latex, formula.macros)
    except InputError as error:
        return error
    return None


def measure(path: str, listing: bool) -> Counter[str]:
    start = time.process_time()
    pieces = extract(path).pieces
    counts = Counter({"ms to extract": round(1000 * (time.process_time() - start))})
    displays = [piece for piece in pieces if isinstance(piece, Formula) and piece.display]
    unread = [piece for piece in displays if error_of(piece)]
    mended = sum(without_stray(piece) is not None for piece in unread)
    counts.update({"displays": len(displays), "read": len(displays) - len(unread) + mended, "past a stray": mended})
    for piece in salvaged(pieces):
        if isinstance(piece, Fault):
            place, said = piece.place(), f"{piece.code}: {piece.message}"
        elif isinstance(piece, Formula) and (error := error_of(piece)):
            at = error.start or 0
            near = " ".join(f"{piece.latex[max(at - 50, 0) : at]}»{piece.latex[at : at + 60]}".split())
            place, said = piece.place(at), f"{'display' if piece.display else 'inline'} {error.message} | {near}"
        elif isinstance(piece, Formula) and piece.stray:
            place, said = piece.place(piece.stray.at), piece.stray.message
        else:
            continue
        counts["findings"] += 1
        if listing:
            print(f"  {place.file}:{place.line}: {said}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true")
    parser.add_argument("documents", nargs="+")
    request = parser.parse_args()
    total: Counter[str] = Counter()
    for path in request.documents:
        counts = measure(path, request.list)
        total += counts
        print(path, dict(counts))
    print(f"{total['read']} of {total['displays']} displays read, {total['findings']} errors and warnings")


if __name__ == "__main__":
    main()
