"""The small slips that authors make, as edits to their own LaTeX, likeliest first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from ..record import record

_FONT = r"\\(?:math(?:bf|cal|bb|rm|sf|it)|boldsymbol|bm|vec|hat|bar|tilde|text|operatorname\*?)"
_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi varphi chi psi "
    "omega ell Delta Theta Lambda Sigma Phi Psi Omega"
)
_TOKEN = re.compile(
    rf"(?P<skip>\\(?:begin|end|label|tag|eqref|ref)\s*\{{(?![pb]matrix)[^{{}}]*\}}|\\[,;:! ]|\\q?quad\b|\s+"
    r"|\\text\s*\{[^{}]*\s[^{}]*\})"
    rf"|(?P<open>(?:\\(?:left|[bB]igg?l?)\s*)?(?:[(\[]|\\\{{)|\{{|\\begin\s*\{{\w+\}})"
    rf"|(?P<close>(?:\\(?:right|[bB]igg?r?)\s*)?(?:[)\]]|\\\}})|\}}|\\end\s*\{{\w+\}})"
    rf"|(?P<symbol>{_FONT}\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|{_FONT}\s+\w|\\(?:{'|'.join(_GREEK.split())})(?![a-zA-Z])|[^\W\d_])"
    r"|(?P<number>\d+(?:\.\d+)?)|(?P<sign>[-+−–—‐‑‒―])|(?P<script>[_^])"
    r"|(?P<relation>[<>]|\\[lg]eq?(?![a-zA-Z]))|(?P<other>\\[a-zA-Z]+|\\?.)",
    re.DOTALL,
)
_TRANSPOSE = re.compile(r"\^\s*\{?\s*(?:T|\\top|\\intercal|\\math(?:rm|sf)\{T\})\s*\}?")
_OPPOSITE = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\leq": r"\geq", r"\geq": r"\leq"}
_LEADING = frozenset((r"\sum", r"\prod", r"\int", r"\sqrt", r"\log", r"\ln", r"\exp", r"\nabla"))
"""Commands that begin a factor."""
_NORM = re.compile(r"(?:\||Vert)\s*(?:\^\s*\{?\w\}?\s*)?_\s*\{?\s*$")
"""What stands before the F of a Frobenius norm, which names no quantity."""
_SIBLINGS = {
    r"\sin": r"\cos",
    r"\cos": r"\sin",
    r"\max": r"\min",
    r"\min": r"\max",
    r"\sum": r"\prod",
    r"\prod": r"\sum",
}


EditKind = Literal[
    "value", "sign", "relation", "number", "transpose", "inverse", "exponent", "index", "symbol", "function",
    "factor", "order", "term",
]  # fmt: skip


@record
class Edit:
    start: int
    end: int
    text: str
    words: str
    """What changes, as it follows "it holds"."""
    kind: EditKind = "value"

    def applied(self, source: str) -> str:
        before, after = source[: self.start], source[self.end :]
        return _joined(_joined(before, self.text), after)


def _joined(left: str, right: str) -> str:
    """Keep a command's name from running into a letter."""
    return left + " " * bool(re.search(r"\\[a-zA-Z]+$", left[-40:]) and right[:1].isalpha()) + right


@record
class _Piece:
    """A token, or a bracketed group of pieces, and the scripts attached to it."""

    kind: str
    start: int
    end: int
    inner: tuple[_Piece, ...] = ()
    scripts: tuple[_Piece, ...] = ()
    """Each runs from its `_` or `^` to its end, with its content as `inner`."""

    @property
    def last(self) -> int:
        return self.scripts[-1].end if self.scripts else self.end


def _pieces(tokens: list[re.Match[str]], depth: int = 0) -> tuple[_Piece, ...]:
    """Consume `tokens`, which are in reverse order, up to the bracket that closes this group."""
    found: list[_Piece] = []
    while tokens and not (depth and tokens[-1].lastgroup == "close"):
        if tokens[-1].lastgroup == "script" and found and len(tokens) > 1:
            mark, content, base = tokens.pop(), _piece(tokens, depth), found.pop()
            script = _Piece(mark[0], mark.start(), content.end, content.inner or (content,))
            found.append(_Piece(base.kind, base.start, base.end, base.inner, (*base.scripts, script)))
        else:
            found.append(_piece(tokens, depth))
    return tuple(found)


def _piece(tokens: list[re.Match[str]], depth: int) -> _Piece:
    token = tokens.pop()
    if token.lastgroup != "open":
        return _Piece(token.lastgroup or "other", *token.span())
    inner = _pieces(tokens, depth + 1)
    end = tokens.pop().end() if tokens else inner[-1].last if inner else token.end()
    return _Piece("braces" if token[0] == "{" else "group", token.start(), end, inner)


def _rows(row: tuple[_Piece, ...], script: str = "") -> Iterator[tuple[tuple[_Piece, ...], str]]:
    """Every run of neighbouring pieces, with the kind of script that it lies in."""
    yield row, script
    for piece in row:
        if piece.inner:
            yield from _rows(piece.inner, script)
        for attached in piece.scripts:
            # Nothing may be put into a script without braces, nor scale a sum's limit: both count as subscripts.
            bare = attached.inner[-1].last == attached.end
            yield from _rows(attached.inner, "_" if bare or piece.kind == "other" else attached.kind)


class Side:
    """The edits to one stretch of a formula. `names` are symbols that might have been meant in another's place."""

    def __init__(self, source: str, start: int, end: int, names: Sequence[str] = ()) -> None:
        self.source = source
        tokens = [token for token in _TOKEN.finditer(source, start, end) if token.lastgroup != "skip"]
        while tokens and tokens[-1][0] in (".", ",", "&", "\\\\", "$"):
            tokens.pop()
        self.top = _pieces(tokens[::-1])
        self.rows = list(_rows(self.top))
        self.pieces = [(piece, script) for row, script in self.rows for piece in row]
        everywhere = [
            token[0]
            for token in _TOKEN.finditer(source)
            if token.lastgroup == "symbol" and not _NORM.search(source[max(token.start() - 12, 0) : token.start()])
        ]
        self.names = list(dict.fromkeys([*everywhere, *names]))
        found = _TRANSPOSE.search(source)
        self.transpose = r"^\top" if found and "top" in found[0] else "^T"

    def text(self, piece: _Piece) -> str:
        return self.source[piece.start : piece.end]

    def whole(self, piece: _Piece) -> str:
        return self.source[piece.start : piece.last]

    def scaled(self, factor: str, words: str) -> Iterator[Edit]:
        """The whole side times `factor`."""
        if self.top:
            start, end = self.top[0].start, self.top[-1].last
            body = self.source[start:end]
            if any(piece.kind == "sign" for piece in self.top):
                body = rf"\left({body}\right)"
            elif body[0].isdigit() and factor != "-":
                body = rf"\cdot {body}"
            yield Edit(start, end, factor + " " * (factor != "-") + body, words, "sign" if factor == "-" else "factor")

    def signs(self) -> Iterator[Edit]:
        for row, _ in self.rows:
            for place, piece in enumerate(row):
                if piece.kind == "sign" and self.text(piece) == "+":
                    yield Edit(piece.start, piece.end, "-", "with − here", "sign")
                elif piece.kind == "sign":
                    yield Edit(
                        piece.start, piece.end, "+" * bool(place), "with + here" if place else "without this −", "sign"
                    )
                elif piece.kind == "relation":
                    yield Edit(piece.start, piece.end, _OPPOSITE[self.text(piece)], "the other way round", "relation")
        for row, script in self.rows:
            terms = self._terms(row)
            if len(terms) == 2 and row[0].kind != "sign" and self.text(row[len(terms[0])]) == "-" and script != "_":
                first, second = (self.source[term[0].start : term[-1].last] for term in terms)
                yield Edit(row[0].start, row[-1].last, f"{second} - {first}", "with this difference reversed", "sign")
        yield from self.scaled("-", "with the opposite sign")
        for row, script in self.rows[1:]:
            if row and row[0].kind != "sign" and script != "_":
                yield Edit(row[0].start, row[0].start, "-", "with a − here", "sign")

    def _terms(self, row: tuple[_Piece, ...]) -> list[list[_Piece]]:
        terms: list[list[_Piece]] = [[]]
        for piece in row:
            if piece.kind == "sign":
                terms.append([])
            else:
                terms[-1].append(piece)
        return [term for term in terms if term]

    def numbers(self) -> Iterator[Edit]:
        for row, script in self.rows:
            for place, piece in enumerate(row):
                if piece.kind == "number" and (old := self.text(piece)).isdecimal() and len(old) < 20:
                    value = int(old)
                    for new in dict.fromkeys((value + 1, value - 1, value * 2, value // 2)):
                        if new >= 0 and new != value:
                            bare = script and new > 9 and self.source[piece.start - 1] in "^_"
                            text, words = f"{{{new}}}" if bare else str(new), f"with {new} for {old}"
                            yield self._left_out(row, place, new) or Edit(piece.start, piece.end, text, words, "number")

    def _left_out(self, row: tuple[_Piece, ...], place: int, new: int) -> Edit | None:
        """The edit that deletes a number, where nobody would write the new one: a term 0, a factor or a power 1."""
        piece, old = row[place], self.text(row[place])
        before, after = row[place - 1] if place else None, row[place + 1] if place + 1 < len(row) else None
        if piece.scripts or (before and before.kind != "sign" and self.text(before) not in ("=", "&")):
            return None
        if new == 0 and before and before.kind == "sign" and place > 1 and (after is None or after.kind == "sign"):
            return Edit(row[place - 2].last, piece.end, "", f"without this term ${old}$", "number")
        if new == 1 and after and (after.kind in ("symbol", "group") or self.text(after) in _LEADING):
            return Edit(piece.start, after.start, "", f"without the factor ${old}$", "number")
        for base, _ in self.pieces if new == 1 and len(row) == 1 else ():
            for power in base.scripts:
                if power.kind == "^" and power.inner == row and self.text(base) not in _LEADING:
                    return Edit(power.start, power.end, "", "without this exponent", "number")
        return None

    def transposes(self) -> Iterator[Edit]:
        for piece, script in self.pieces:
            if piece.kind not in ("symbol", "group") or script == "_":
                continue
            upper = next((attached for attached in piece.scripts if attached.kind == "^"), None)
            if upper is None:
                yield Edit(piece.last, piece.last, self.transpose, "with a transpose here", "transpose")
                yield Edit(piece.last, piece.last, "^{-1}", "with an inverse here", "inverse")
            elif _TRANSPOSE.fullmatch(self.text(upper)):
                yield Edit(upper.start, upper.end, "", "without this transpose", "transpose")
                yield Edit(upper.start, upper.end, "^{-1}", "with an inverse for this transpose", "inverse")
            else:
                if re.fullmatch(r"\^\{\s*-\s*1\s*\}", self.text(upper)):
                    yield Edit(
                        upper.start,
                        upper.end,
                        f"^{{-{self.transpose[1:]}}}",
                        "with this inverse transposed",
                        "transpose",
                    )
                yield Edit(
                    piece.start,
                    piece.last,
                    f"({self.whole(piece)}){self.transpose}",
                    "with a transpose here",
                    "transpose",
                )

    def exponents(self) -> Iterator[Edit]:
        """Powers, and the limits of sums, which are written alike."""
        for piece, script in self.pieces:
            base = piece.kind in ("symbol", "group") or self.text(piece) in ("|", r"\|", r"\rVert", r"\rvert")
            if base and script != "_" and all(s.kind != "^" for s in piece.scripts):
                yield Edit(piece.last, piece.last, "^2", "with a square here", "exponent")
            for attached in piece.scripts:
                if _TRANSPOSE.fullmatch(self.text(attached)) or not attached.inner:
                    continue
                if attached.kind == "^" and piece.kind != "other":
                    yield Edit(attached.start, attached.end, "", "without this exponent", "exponent")
                content = self.source[attached.inner[0].start : attached.inner[-1].last]
                if not content.isdigit():
                    options = [content + "+1", content + "-1", re.sub(r"\s*[-+]\s*1\s*$", "", content)]
                    for new in options[::-1]:
                        if new != content:
                            words = f"with ${new}$ for ${content}$"
                            yield Edit(
                                attached.start,
                                attached.end,
                                f"{attached.kind}{{{new}}}",
                                words,
                                "exponent" if attached.kind == "^" else "index",
                            )

    def symbols(self, *, in_scripts: bool) -> Iterator[Edit]:
        for piece, script in self.pieces:
            old = self.text(piece)
            if old in _SIBLINGS and not in_scripts:
                yield Edit(piece.start, piece.end, _SIBLINGS[old], f"with ${_SIBLINGS[old]}$ for ${old}$", "function")
            if piece.kind == "symbol" and bool(script) == in_scripts and old != "T":
                for new in self.names:
                    if new not in (old, "T") and _style(new) == _style(old):
                        yield Edit(
                            piece.start, piece.end, new, f"with ${new}$ for ${old}$", "index" if script else "symbol"
                        )

    def factors(self, sizes: Sequence[str]) -> Iterator[Edit]:
        terms = [term for row, script in self.rows if script != "_" for term in self._terms(row)]
        for term in terms:
            for place, piece in enumerate(term):
                if len(term) > 1 and piece.kind in ("number", "symbol", "group"):
                    yield Edit(piece.start, piece.last, "", f"without the factor ${self.whole(piece)}$", "factor")
                elif self.text(piece).endswith("frac") and len(term) > place + 3:
                    end = term[place + 2].last
                    yield Edit(piece.start, end, "", f"without the factor ${self.source[piece.start : end]}$", "factor")
        for factor in ("2", r"\frac{1}{2}", *sizes, *(rf"\frac{{1}}{{{size}}}" for size in sizes)):
            for term in terms:
                glue = r" \cdot " if term[0].kind == "number" else " "
                yield Edit(term[0].start, term[0].start, factor + glue, f"with a factor ${factor}$ here", "factor")

    def orders(self) -> Iterator[Edit]:
        for row, _ in self.rows:
            for place, (a, b) in enumerate(pairwise(row)):
                fraction = place > 0 and self.text(row[place - 1]).endswith("frac")
                if {a.kind, b.kind} <= ({"braces"} if fraction else {"symbol", "group"}):
                    text = self.whole(b) + (self.source[a.last : b.start] or " ") + self.whole(a)
                    yield Edit(a.start, b.last, text, "with these two swapped", "order")

    def terms(self) -> Iterator[Edit]:
        for row, script in self.rows:
            if script or not row:
                continue
            for place, piece in enumerate(row[:-1]):
                if piece.kind == "sign" and place and (rest := self._terms(row[place:])):
                    yield Edit(piece.start, rest[0][-1].last, "", "without this term", "term")
            glue = " " if row[0].kind == "sign" else " + "
            yield Edit(row[0].start, row[0].start, "1" + glue, "with a term 1 here", "term")
            if [self.whole(piece) for piece in row[-2:]] != ["+", "1"]:
                yield Edit(row[-1].last, row[-1].last, " - 1", "with a term −1 here", "term")

    def _enclosures(self) -> Iterator[tuple[tuple[_Piece, ...], int, int, str]]:
        """Each root, denominator and pair of brackets: its row, its first and last place there, and its name."""
        for row, script in self.rows:
            for place, piece in enumerate(row if script != "_" else ()):
                before = [self.text(other) for other in row[max(place - 2, 0) : place]]
                if piece.kind == "braces" and before[-1:] == [r"\sqrt"]:
                    yield row, place - 1, place, "root"
                elif piece.kind == "braces" and len(before) == 2 and before[0].endswith("frac"):
                    yield row, place - 2, place, "denominator"
                elif piece.kind == "group" and piece.inner:
                    yield row, place, place, "brackets"

    def regroupings(self) -> Iterator[Edit]:
        """A term on the wrong side of a root, a fraction's bar or a bracket."""
        for row, first, last, name in self._enclosures():
            piece, start = row[last], row[first].start
            if not piece.inner:
                continue
            opening, closing = self.source[start : piece.inner[-1].last], self.source[piece.inner[-1].last : piece.last]
            if row[last + 1 : -1] and row[last + 1].kind == "sign" and (rest := self._terms(row[last + 1 :])):
                term, sign = self.source[rest[0][0].start : rest[0][-1].last], self.text(row[last + 1])
                text = f"{opening} {sign} {term}{closing}"
                yield Edit(start, rest[0][-1].last, text, f"with ${term}$ inside the {name}", "term")
            if first > 1 and self.text(row[first - 1]) == "+" and (earlier := self._terms(row[:first])):
                term = self.source[earlier[-1][0].start : earlier[-1][-1].last]
                text = f"{opening} + {term}{closing}"
                yield Edit(earlier[-1][0].start, piece.last, text, f"with ${term}$ inside the {name}", "term")
            signs = [place for place, part in enumerate(piece.inner[:-1]) if part.kind == "sign" and place]
            if signs:
                kept, moved = piece.inner[signs[-1] - 1], piece.inner[signs[-1] :]
                term = self.source[moved[1].start : moved[-1].last]
                text = f"{self.source[start : kept.last]}{closing} {self.text(moved[0])} {term}"
                for spelt in (text, f"({text})"):
                    yield Edit(start, piece.last, spelt, f"with ${term}$ outside the {name}", "term")

    def unwrappings(self) -> Iterator[Edit]:
        """A root or a denominator that is not there."""
        for row, first, last, name in self._enclosures():
            start, end = row[first].start, row[last].last
            if name != "brackets":
                kept = row[first + 1]
                inner = self.source[kept.start + 1 : kept.end - 1] if kept.kind == "braces" else self.text(kept)
                text = f"({inner})" if len(self._terms(kept.inner)) > 1 else inner
                yield Edit(start, end, text, f"without this {name}", "function" if name == "root" else "factor")
            elif first and self.text(row[first - 1]) == "/":
                yield Edit(row[first - 1].start, end, "", "without this denominator", "factor")

    def additions(self, term: str) -> Iterator[Edit]:
        """This term added inside a root, a denominator or brackets."""
        for row, _, last, name in self._enclosures():
            if inner := row[last].inner:
                yield Edit(inner[-1].last, inner[-1].last, f" + {term}", f"with ${term}$ added in the {name}", "term")

    def counts(self, sizes: Sequence[str]) -> Iterator[Edit]:
        """One fewer or one more than a size, as in a variance over n − 1."""
        for row, script in self.rows:
            for piece in row if not script else ():
                for new in (f"{self.text(piece)} {sign} 1" for sign in "-+" if self.text(piece) in sizes):
                    text = new if len(row) == 1 and self.source[piece.start - 1] in "{(" else f"({new})"
                    text = f"{{{new}}}" if re.search(r"frac\s*\d\s*$", self.source[: piece.start]) else text
                    yield Edit(piece.start, piece.end, text, f"with ${new}$ for ${self.text(piece)}$", "number")


def _style(name: str) -> bool:
    return bool(re.search(r"\\(mathbf|boldsymbol|bm|vec)\b", name))
