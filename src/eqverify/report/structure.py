"""LaTeX as nested rows of atoms, with their offsets: enough to know what can be wrapped or broken. Any text parses."""

from __future__ import annotations

import re

from ..record import record

_TOKEN = re.compile(
    r"(?P<space>\s+|%[^\n]*)|\\(?:left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)"
    r"|\\(?:begin|end)\s*\{[\w*]+\}|\\\\(?:\[[-.\d]+\s*[a-z]{2}\])?|\\[a-zA-Z]+\*?|\\?.",
    re.DOTALL,
)
_LITERAL = re.compile(r"\\(text\w*|mbox|\w*intertext|operatorname\*?|label|tag\*?|\w*ref|\w*color|hspace|htmlClass)")
"""Its first argument is no formula."""
_LETTER = re.compile(r"\\(math[a-z]{2,4}|boldsymbol|bm|vec|hat|bar|tilde|d?dot|check|not)")
"""It makes one symbol of its argument."""
_TWO = re.compile(r"\\([dtc]?frac|[dt]?binom|overset|underset|stackrel)")
_ONE = re.compile(r"\\(sqrt|wide[a-z]+|(?:over|under)(?:line|brace))")
SIGN = re.compile(
    r"[-+=<>]|\\(?:[lgn]eq?|approx|propto|sim|in|iff|implies|(?:[Ll]eft|[Rr]ight)arrow|to|gets|times|cdot|odot|otimes)"
)
_DEEPEST = 100


@record
class Row:
    start: int
    end: int
    atoms: tuple[Atom, ...]
    bare: bool = False
    """It is an argument or a script that has no braces."""


@record
class Atom:
    """A token or a group, with its arguments, scripts and primes."""

    head: str
    start: int
    end: int
    rows: tuple[Row, ...] = ()
    """The formulas inside it. That of a group, of `\\left` or of an environment comes first."""


def _closer(head: str) -> str | None:
    if head == "{":
        return r"\}"
    return r"\\right\b" if re.match(r"\\left\b", head) else r"\\end\b" if re.match(r"\\begin\b", head) else None


class _Parser:
    def __init__(self, latex: str) -> None:
        self.tokens = [token for token in _TOKEN.finditer(latex) if not token["space"]][::-1]
        self.length, self.at = len(latex), 0

    def ahead(self) -> str:
        return self.tokens[-1][0] if self.tokens else ""

    def take(self) -> re.Match[str]:
        self.at = self.tokens[-1].end()
        return self.tokens.pop()

    def row(self, closer: str | None, depth: int) -> Row:
        """Up to the closing token, which is taken too."""
        start, atoms = self.at, []
        while self.tokens and not (closer and re.match(closer, self.ahead())):
            atoms.append(self.atom(depth))
        return Row(start, self.take().start() if self.tokens else self.length, tuple(atoms))

    def argument(self, depth: int) -> list[Row]:
        if self.ahead() in ("", "}") or depth > _DEEPEST:
            return []
        atom = self.nucleus(depth + 1)
        return [atom.rows[0] if atom.head == "{" and atom.rows else Row(atom.start, atom.end, (atom,), bare=True)]

    def nucleus(self, depth: int) -> Atom:
        token, rows = self.take(), []
        head = token[0]
        if depth > _DEEPEST:
            pass
        elif closer := _closer(head):
            rows.append(self.row(closer, depth + 1))
        elif head[1:2].isalpha() and not SIGN.fullmatch(head):
            if head in (r"\sqrt", r"\dv", r"\pdv") and self.ahead() == "[":
                self.take()
                self.row(r"\]", depth + 1)
            if _LITERAL.fullmatch(head) or _LETTER.fullmatch(head):
                self.argument(depth)
            for _ in range(2 if _TWO.fullmatch(head) else 1 if _ONE.fullmatch(head) else 0):
                rows += self.argument(depth)
            while self.ahead() == "{" and self.tokens[-1].start() == self.at:  # perhaps arguments too
                rows += self.argument(depth)
        return Atom(head, token.start(), self.at, tuple(rows))

    def atom(self, depth: int) -> Atom:
        core = self.nucleus(depth)
        rows = list(core.rows)
        while self.ahead() in ("^", "_", "'", r"\limits", r"\nolimits"):
            rows += self.argument(depth) if self.take()[0] in "^_" else []
        return Atom(core.head, core.start, self.at, tuple(rows))


def parse(latex: str) -> Row:
    return _Parser(latex).row(None, 0)
