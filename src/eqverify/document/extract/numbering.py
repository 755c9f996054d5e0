"""The numbers and labels by which a text refers to its displays."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from string import ascii_uppercase

from ...latex.expansion import roman
from .pieces import Tag

SECTIONS = ("chapter", "section", "subsection")

_BY_ROW = frozenset({"align", "alignat", "xalignat", "flalign", "gather", "eqnarray", "IEEEeqnarray", "numcases"})
_AS_ONE = frozenset({"equation", "multline", "dmath", "empheq", "subnumcases"})
_MARK = re.compile(
    r"\\(?P<mark>label|tag)\*?\s*\{(?P<text>(?:[^{}]|\{[^{}]*\})*)\}|\\[a-zA-Z]+|\\.|[{}]",
)
_COUNTER = re.compile(r"\\(arabic|[aA]lph|[rR]oman)\s*\{(\w+)\}|\\the([a-z]+)")


def _letter(value: int) -> str:
    return ascii_uppercase[(value - 1) % 26]


_STYLES: dict[str, Callable[[int], str]] = {
    "arabic": str,
    "Alph": _letter,
    "alph": lambda value: _letter(value).lower(),
    "roman": roman,
    "Roman": lambda value: roman(value).upper(),
}


class Numbering:
    """LaTeX's counters of sections and equations."""

    def __init__(self, spelt: Callable[[str], str] = lambda name: "") -> None:
        self.counts: Counter[str] = Counter()
        self.within = ""
        """The kind of section that starts the count of equations afresh."""
        self.top = "section"
        self._spelt = spelt
        self._appendix = False
        self._parent: str | None = None

    def step(self, kind: str) -> None:
        if kind == "chapter" and self.top != kind:
            self.top, self.within = kind, self.within or kind
        self.counts[kind] += 1
        for lower in SECTIONS[SECTIONS.index(kind) + 1 :]:
            self.counts[lower] = 0
        if self.within in SECTIONS[SECTIONS.index(kind) :]:
            self.counts["equation"] = 0

    def start_appendix(self) -> None:
        self._appendix, self.counts[self.top] = True, 0

    def subequations(self, opens: bool) -> None:
        self._parent = None
        self._parent, self.counts["subequation"] = self._next() if opens else None, 0

    def _next(self) -> str:
        self.counts["equation" if self._parent is None else "subequation"] += 1
        if self._parent is not None:
            return self._parent + _letter(self.counts["subequation"]).lower()
        return self._printed("equation")

    def _printed(self, kind: str, depth: int = 0) -> str:
        def value(found: re.Match[str]) -> str:
            return _STYLES[found[1]](self.counts[found[2]]) if found[1] else self._printed(found[3], depth + 1)

        if depth < len(SECTIONS) and (form := self._spelt(rf"\the{kind}")):
            return re.sub(r"[{}\s]", "", _COUNTER.sub(value, form))
        if kind == self.top:
            return _STYLES["Alph" if self._appendix else "arabic"](self.counts[kind])
        parent = self.within if kind == "equation" else {"section": "chapter", "subsection": "section"}.get(kind)
        return f"{self._printed(parent, depth + 1)}.{self.counts[kind]}" if parent else str(self.counts[kind])

    def tags(self, latex: str, environment: str = "") -> tuple[Tag, ...]:
        """Of a display in this environment, which takes the next numbers."""
        counted = environment in _BY_ROW or environment in _AS_ONE
        if not counted and "\\" not in latex:
            return ()
        found = []
        for start, end, marks in self._rows(latex, environment.removesuffix("*") in _BY_ROW or not environment):
            given = [text.strip("$ ") for mark, text in marks if mark == "tag"]
            if given:
                number = self._next() if r"\theequation" in given[0] else given[0]
            else:
                number = self._next() if counted and ("nonumber", "") not in marks else ""
            labels = tuple(text.strip() for mark, text in marks if mark == "label")
            found += [Tag(start, end, number, labels)] * bool(number or labels)
        return tuple(found)

    def _rows(self, latex: str, by_row: bool) -> Iterator[tuple[int, int, list[tuple[str, str]]]]:
        r"""Each row that may have a number, with the `\label`, `\tag` and `\nonumber` in it."""
        marks: list[tuple[str, str]] = []
        start, level = 0, -bool(re.match(rf"\s*\\begin\{{(?:{'|'.join(_BY_ROW)})\*?\}}", latex))
        for sign in _MARK.finditer(latex):
            level += (sign[0] in ("{", r"\begin")) - (sign[0] in ("}", r"\end"))
            if sign[0] == "\\\\" and by_row and level <= 0:
                yield start, sign.end(), marks
                start, marks = sign.end(), []
            for inner in _MARK.finditer(meant) if len(sign[0]) > 1 and (meant := self._spelt(sign[0])) else [sign]:
                if inner["mark"] and "#" not in inner["text"]:
                    marks.append((inner["mark"], inner["text"]))
                elif inner[0] in (r"\nonumber", r"\notag", r"\IEEEnonumber"):
                    marks.append(("nonumber", ""))
        yield start, len(latex), marks
