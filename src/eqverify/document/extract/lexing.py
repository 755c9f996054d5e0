"""A file as a stream of tokens, cut only as far as it is read: what is a token depends on what came before."""

from __future__ import annotations

import operator
import re
from collections import deque
from collections.abc import Callable

from ...latex.characters import SUBSCRIPTS, SUPERSCRIPTS
from ...latex.expansion import Expander
from ...latex.limits import MAX_TOKENS, fault
from ...latex.stream import Macro
from ...latex.table import Table
from ...latex.tokens import Token, tokenize
from .pieces import Source

LETTERS, INTERNALS, EXPL3 = "A-Za-z", "A-Za-z@", "A-Za-z@_:"
"""What the name of a command may be made of."""

_COMMON = r"(?P<par>\n[ \t]*+\n\s*+)|(?P<comment>%[^\n]*+(?:\n(?![ \t]*+\n)[ \t]*+)?)|(?P<blank>\\\s)"
_FINE = rf"(?P<space>(?:[^\S\n]++|\n(?![ \t]*+\n))++)|(?P<scripts>[{SUPERSCRIPTS}{SUBSCRIPTS}]++)"
_COARSE = r"(?:[^\\{}$%\n]++|\n(?![ \t]*+\n))++"
_PATTERNS = {
    letters: [re.compile(rf"\\[{letters}]++|{_COMMON}|{rest}|\\?.", re.DOTALL) for rest in (_FINE, _COARSE)]
    for letters in (LETTERS, INTERNALS, EXPL3)
}
_TEXTS = {"par": r"\par", "space": " ", "blank": "\\ "}


def _is_run(token: Token) -> bool:
    return len(token.text) > 1 and token.text[0] not in "\\%"


def _characters(run: Token) -> list[Token]:
    return [Token(one.text, run.start + one.start, run.start + one.end) for one in tokenize(run.text)]


class FileStream(Expander):
    r"""A blank line is `\par`. A comment is dropped, unless it speaks to eqverify: then it is one token."""

    deepest = 1000  # a loop over an alphabet nests once or twice for each letter

    def __init__(self, source: Source, table: Table, at: int = 0, letters: str = LETTERS) -> None:
        super().__init__((), table)
        self.source = source
        self.in_formula = False
        self.letters = letters
        self.on_doubt: Callable[[Token, str], None] = lambda call, condition: None
        self.end = Token("", len(source.text), len(source.text))
        self._text, self._at, self._stop = source.text, at, len(source.text)
        self._fine, self._coarse = _PATTERNS[letters]
        self._recent: deque[Token] = deque(maxlen=16)
        self._produced = self._retried = -4 * len(source.text)
        self._edition = table.edition

    def _cut(self, pattern: re.Pattern[str]) -> Token:
        """The next token of the file. It belongs after all that are pending."""
        while match := pattern.match(self._text, self._at, self._stop):
            start, self._at = match.span()
            kind = match.lastgroup
            if kind is None:
                return tuple.__new__(Token, (match[0], start, self._at, 0))  # a third of the constructor's time
            if kind == "scripts":
                parts = _characters(Token(match[0], start, self._at))
                self._pending[:0] = parts[::-1]
                return self._pending.pop(len(parts) - 1)
            if kind != "comment":
                return Token(_TEXTS[kind], start, self._at)
            if "eqverify" in match[0].lower():
                return Token(match[0], start, self._at)
        return self.end

    def chunk(self) -> Token:
        return self._pending.pop() if self._pending else self._cut(self._coarse)

    def raw(self) -> Token:
        if not self._pending:
            return self._cut(self._fine)
        token = self._pending.pop()
        if not _is_run(token):
            return token
        self.push(_characters(token))
        return self.raw()

    def ahead(self, count: int = 0) -> Token:
        pending, place = self._pending, 0
        while place <= count:
            if place == len(pending):
                if not (token := self._cut(self._fine)).text:
                    return token
                pending.insert(len(pending) - place, token)
                self._recent.append(token)
            if _is_run(token := pending[at := len(pending) - 1 - place]):
                pending[at : at + 1] = _characters(token)[::-1]
            else:
                place += 1
        return pending[-1 - count]

    def passed(self, call: Token) -> list[Token]:
        """An argument may be pages long, so its runs of characters are left whole."""
        if not self.follows("{"):
            return self.argument(call)
        tokens, level = [self.operand()], 1
        while level and len(tokens) < MAX_TOKENS and (token := self.chunk()).text:
            level += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        if level:
            self.restore(tokens)
            raise fault("this { is never closed", tokens[0], "unclosed-bracket")
        return tokens[1:-1]

    def rewind(self) -> bool:
        """Give back to the file what was only looked at. Whether the next token will come straight from it."""
        is_last = 0 < len(self._pending) <= len(self._recent) and self._pending[0].end == self._at
        if is_last and all(map(operator.is_, self._pending, reversed(self._recent))):
            self._at = self._pending[-1].start
            self._pending.clear()
        return not self._pending

    @property
    def position(self) -> int:
        """The offset up to which the file has been read."""
        self.rewind()
        return self._at

    def name_with(self, letters: str) -> None:
        self.rewind()
        self.letters = letters
        self._fine, self._coarse = _PATTERNS[letters]

    def verbatim(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Take the text that this matches here, uncut. In a macro's argument it is cut already, and none matches."""
        match = pattern.match(self._text, self._at, self._stop) if self.rewind() else None
        self._at = match.end() if match else self._at
        return match

    def text_until(self, closer: str) -> str | None:
        """Take the text up to this, uncut, and leave the closer itself; None if it never comes."""
        self.rewind()
        waiting = "".join(token.text for token in reversed(self._pending))
        if (end := waiting.find(closer)) >= 0:
            taken = 0
            while taken < end:
                taken += len(self._pending.pop().text)
            return waiting[:end]
        if (end := self._text.find(closer, self._at, self._stop)) < 0:
            self.spend((self._stop - self._at) // 100)
            return None
        self._pending.clear()
        text, self._at = self._text[self._at : end], end
        return waiting + text

    def end_with_line(self) -> None:
        end = self._text.find("\n", self.position)
        self._stop = self._stop if end < 0 else min(end, self._stop)

    def close(self) -> None:
        self._pending.clear()
        self._stop = 0

    def abandon_macros(self) -> None:
        """Drop all that macros have supplied and that is still to be read."""
        self._pending[:] = [token for token in self._pending[-MAX_TOKENS // 10 :] if not token.depth]

    @property
    def rest(self) -> str:
        """The text of the file that is still to be cut."""
        return self._text[self._at : self._stop]

    @property
    def is_exhausted(self) -> bool:
        """Its macros have made all the tokens that one file may."""
        return self._produced > MAX_TOKENS

    def restore(self, tokens: list[Token]) -> None:
        self.spend(len(tokens))
        self.push(tokens)

    def spend(self, steps: int) -> None:
        """Count tokens that are read again, so that failed searches and loops cannot take quadratic time."""
        self._retried += steps
        if self._retried > MAX_TOKENS:
            self.close()
            raise fault("reading this file passes the limit of a million tokens read twice", self.end, "too-large")

    def expansion(self, call: Token, macro: Macro) -> list[Token]:
        if self._edition != self.table.edition:
            self._edition, self._lengths = self.table.edition, {}
        return super().expansion(call, macro)

    def undecided(self, call: Token, condition: str) -> None:
        self.on_doubt(call, condition)

    def braced(self) -> tuple[str, list[Token]]:
        """The name in the braces that come next, if they do, and all the tokens that were taken for it."""
        if not self.follows("{"):
            return "", []
        self.skip_spaces()
        opening = self.raw()
        inside = self.until(("}",), opening)
        end = inside[-1].end if inside and not inside[-1].depth else opening.end
        closing = Token("}", end, end + 1) if not opening.depth else opening._replace(text="}")
        return self.spelt(inside), [opening, *inside, closing]

    def skip_arguments(self, call: Token, kinds: str) -> None:
        """`m` is a mandatory argument, `o` an optional one and `s` a star."""
        for kind in kinds:
            if kind == "m":
                self.argument(call)
            elif kind == "o":
                self.optional(call)
            else:
                self.accept("*")
