"""The slips that authors make with densities, as edits to their own LaTeX, likeliest first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..record import record
from .edits import Edit, EditKind

_SCRIPT = r"(?:[_^]\s*(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\\[a-zA-Z]+|[^\\{]))*"
_NAME = re.compile(
    rf"(?P<log>\\(?:log|ln)\s*)?(?P<name>(?<![\\a-zA-Z])[pqPHID]|\\pi|\\Pr|\\[a-z]+\{{(?:KL|P)\}})\s*{_SCRIPT}\s*"
    r"(?:\\(?:left|[bB]igg?l?))?[(\[]"
)
_PIECE = re.compile(
    r"(?P<bar>\\mid(?![a-z])|(?:\\,\s*)?(?:\\middle)?(?:\\\||\\Vert|\|\|?)(?:\s*\\,)?|;)|(?P<comma>,)"
    r"|(?P<open>[(\[{])|(?P<close>(?:\\(?:right|[bB]igg?r?))?[)\]]|\})|\\[a-zA-Z]+|\\?."
)


@record
class _Call:
    """p(own | given), or an entropy or a divergence, by its places in the source."""

    start: int
    name: int
    """Where the name begins, after any logarithm."""
    opening: int
    closing: int
    bar: str
    own: tuple[str, ...]
    given: tuple[str, ...]
    is_density: bool

    def written(self, own: tuple[str, ...], given: tuple[str, ...], words: str, kind: EditKind = "symbol") -> Edit:
        bar = self.bar or r"\mid"
        text = ", ".join(own) + (f" {bar} {', '.join(given)}" if given else "")
        return Edit(self.opening, self.closing, text, words, kind)


def _calls(source: str, start: int, end: int) -> Iterator[_Call]:
    for found in _NAME.finditer(source, start, end):
        groups, bar, depth, last = [list[str]()], "", 0, found.end()
        for piece in _PIECE.finditer(source, last, end):
            depth += (piece.lastgroup == "open") - (piece.lastgroup == "close")
            if depth < 0 or (not depth and piece.lastgroup in ("bar", "comma")):
                groups[-1].append(source[last : piece.start()].strip())
                last = piece.end()
            if not depth and piece.lastgroup == "bar":
                groups.append([])
                bar = piece[0].strip()
            if depth < 0:
                own, *rest = map(tuple, groups)
                is_density = found["name"] not in "HID" and "KL" not in found["name"] and bar != ";"
                if len(rest) < 2:
                    places = found.start(), found.start("name"), found.end(), piece.start()
                    yield _Call(*places, bar, own, rest[0] if rest else (), is_density)
                break


def density_edits(source: str, start: int, end: int) -> Iterator[Edit]:
    """Swapped arguments, a lost or an extra logarithm, and a conditioning variable that is lost, extra or wrong."""
    calls = list(_calls(source, start, end))[::-1]
    densities = [call for call in calls if call.is_density]
    variables = dict.fromkeys(one for call in densities for one in (*call.own, *call.given) if "cdot" not in one)
    for call in calls:
        if call.given or (len(call.own) == 2 and not call.is_density):
            own, given = (call.given, call.own) if call.given else (call.own[::-1], ())
            yield call.written(own, given, "with these arguments swapped", "order")
    for call in densities:
        if call.start == call.name:
            yield Edit(call.name, call.name, r"\log ", "with a logarithm here", "function")
        else:
            yield Edit(call.start, call.name, "", "without this logarithm", "function")
    for call in densities:
        others = [one for one in variables if one not in (*call.own, *call.given)]
        for new in others:
            yield call.written(
                call.own, (*call.given, new), f"with this conditioned on ${new}$" + " too" * bool(call.given)
            )
        for old in call.given:
            kept = tuple(one for one in call.given if one != old)
            yield call.written(call.own, kept, f"without the condition on ${old}$")
            for new in others:
                yield call.written(call.own, (*kept, new), f"with this conditioned on ${new}$, not ${old}$")
