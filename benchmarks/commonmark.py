"""Whether extraction agrees with the CommonMark specification on which text is code.

usage: python benchmarks/commonmark.py SPEC.TXT

Each word of each example that the example's HTML shows is replaced in turn by a formula. The formula must be extracted
unless the HTML has that word in `<code>` or `<pre>`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Formula
from eqverify.document.extract.shelf import Unsaved, real

_EXAMPLE = re.compile(r"^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", re.MULTILINE | re.DOTALL)
_WORD = re.compile(r"(?<![\w&\\#])[a-zA-Z]+(?![\w;])")


class Shown(HTMLParser):
    """The words that a page prints, each with whether it is code."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.words: list[tuple[str, bool]] = []
        self._depth = 0
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._depth += tag in ("code", "pre", "script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag in ("code", "pre", "script", "style")

    def handle_data(self, data: str) -> None:
        self.words += [(word, self._depth > 0) for word in _WORD.findall(data)]


def probes(markdown: str, html: str) -> Iterator[tuple[str, bool]]:
    """The example with a formula for one word, and whether that is code. A word counts if all its uses are shown."""
    shown = Shown(html).words
    typed = list(_WORD.finditer(markdown))
    for word in dict.fromkeys(found[0] for found in typed):
        places = [found for found in typed if found[0] == word]
        kinds = [is_code for other, is_code in shown if other == word]
        if len(places) == len(kinds):
            for found, is_code in zip(places, kinds, strict=True):
                yield f"{markdown[: found.start()]}$x^2${markdown[found.end() :]}", is_code


def is_read(markdown: str) -> bool:
    page = Path("example.md")
    return any(isinstance(piece, Formula) for piece in extract(page, files=Unsaved({real(page): markdown})).pieces)


def main() -> None:
    examples = _EXAMPLE.findall(Path(sys.argv[1]).read_text("utf-8").replace("→", "\t"))
    probed = differing = 0
    for number, example in enumerate(examples, 1):
        tried = list(probes(*example))
        wrong = [(markdown, is_code) for markdown, is_code in tried if is_read(markdown) == is_code]
        probed, differing = probed + bool(tried), differing + bool(wrong)
        for markdown, is_code in wrong[:1]:
            print(f"example {number}: {'code was read' if is_code else 'text was not read'}: {markdown!r}")
    print(f"{probed - differing} of {probed} examples agree; {len(examples) - probed} show no word")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
