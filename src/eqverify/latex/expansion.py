r"""What TeX does besides replacing macros: conditionals, `\csname`, `\expandafter` and their kin."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..errors import InputError
from .conditions import CHOICES, TESTS, number
from .limits import MAX_DEPTH, MAX_TOKENS, fault, too_deep
from .stream import Macro, Stream, supplied, texts
from .table import Table
from .tokens import Token

ACTION = Macro(())
"""Stands for any command that is expanded by a function, not by a body."""

_TAKE_NO_FI = frozenset({r"\iff", r"\ifthispageodd", *CHOICES})
_TAKE_A_NAME = (r"\newif", r"\ifdefined", r"\ifx", r"\let", r"\def")
_STOP = "\\stop here"
_NUMERALS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_NUMERALS |= {"v": 5, "iv": 4, "i": 1}


class Expander(Stream):
    def __init__(self, tokens: Sequence[Token], table: Table) -> None:
        super().__init__(tokens, table.get)
        self.table = table
        self.in_formula: bool = True
        self.made: set[str] = set()
        r"""The names that `\csname` has made. Until they are defined, they mean `\relax`."""
        self._nesting = 0

    def chunk(self) -> Token:
        """The next token; or, from a file, a whole run of ordinary characters."""
        return self.raw()

    def undecided(self, call: Token, condition: str) -> None:
        """Called where what is printed depends on a condition that cannot be known. If it returns, all is read."""
        subject = "what is printed here" if call.text == condition else f"the meaning of {call.text}"
        raise fault(f"{subject} depends on {condition}, which cannot be known", call, "unknown-condition")

    def macro(self, token: Token) -> Macro | None:
        text = token.text
        if text[:1] != "\\":
            return None
        macro = self.lookup(text) if token.depth >= 0 else None
        if macro is None:
            return ACTION if text in _ACTIONS or text in CHOICES or self.opens_condition(token) else None
        return ACTION if macro.primitive and self.opens_condition(token) else macro

    def expansion(self, call: Token, macro: Macro) -> list[Token]:
        if macro is not ACTION:
            if macro.doubt:
                self.undecided(call, macro.doubt)
            return super().expansion(call, macro)
        if self._nesting > MAX_DEPTH:
            raise too_deep(call)
        self._nesting += 1
        try:
            if self.opens_condition(call):
                return self._conditional(call)
            if test := CHOICES.get(call.text):
                return self.choose(call, *test(self, call))
            return _ACTIONS[call.text](self, call)
        finally:
            self._nesting -= 1

    def meant(self, token: Token) -> str:
        r"""The built-in command that this is, perhaps through `\let`; or nothing, if it is a macro."""
        macro = self.table.defined.get(token.text) if token.depth >= 0 else None
        return token.text if macro is None else str(macro.body[0]) if macro.primitive else ""

    def opens_condition(self, token: Token) -> bool:
        r"""Whether a `\fi` belongs to it. A package's switch is known only by its name, and by having no argument."""
        name = self.meant(token)
        if not name.startswith(r"\if") or name in _TAKE_NO_FI:
            return False
        return name in TESTS or self.ahead().text != "{"

    def choose(self, call: Token, holds: bool | None, yes: list[Token], no: list[Token]) -> list[Token]:
        if holds is not None:
            return yes if holds else no
        self.undecided(call, call.text)
        self.table.conditions.append(call.text)
        return [*yes, *no, call._replace(text=r"\fi", depth=-1)]

    def _conditional(self, call: Token, negated: bool = False) -> list[Token]:
        name, switch = self.meant(call), self.table.defined.get(call.text)
        value = TESTS[name](self, call) if name in TESTS and not (switch and switch.doubt) else None
        if value is None:
            self.undecided(call, call.text)
            self.table.conditions.append(call.text)
            return []
        passed = (value if value >= 0 else MAX_TOKENS) if name == r"\ifcase" else int(bool(value) == negated)
        for _ in range(passed):
            if (stop := self._skip(call, (r"\else", r"\or") if name == r"\ifcase" else (r"\else",))) == r"\fi":
                return []
            if stop == r"\else":
                break
        self.table.conditions.append("")
        return []

    def _skip(self, call: Token, stops: tuple[str, ...]) -> str:
        r"""Pass over a branch, and give the command that ends it: `\fi`, or one of `stops`."""
        passed: list[Token] = []
        level, before = 0, ""
        while (token := self.chunk()).text:
            passed.append(token)
            if token.text[0] != "\\":
                continue
            name = self.meant(token)
            if level == 0 and (name == r"\fi" or name in stops):
                return name
            only_named = before in _TAKE_A_NAME and name not in TESTS
            level += (not only_named and self.opens_condition(token)) - (name == r"\fi")
            before = name
        self.restore(passed)
        raise fault(rf"this {call.text} has no \fi", call, "unclosed-environment")

    def end_branch(self, call: Token) -> list[Token]:
        conditions = self.table.conditions
        if not conditions:
            raise fault(f"this {call.text} belongs to no conditional", call)
        if call.text == r"\fi":
            conditions.pop()
        elif not conditions[-1]:
            conditions.pop()
            self._skip(call, ())
        return []

    def unless(self, call: Token) -> list[Token]:
        return self._conditional(self.operand(), negated=True)

    def operand(self) -> Token:
        """The next token that is no space, unexpanded."""
        self.skip_spaces()
        return self.raw()

    def expanded(self, tokens: list[Token]) -> list[Token]:
        r"""The tokens with the author's macros expanded, as by `\edef`. If that fails, they stay as they are."""
        found: list[Token] = []
        inner = Expander([*tokens, Token(_STOP, 0, 0)], self.table)
        inner.in_formula, inner._nesting, inner._produced = self.in_formula, self._nesting + 1, self._produced
        inner.deepest = self.deepest
        conditions = len(self.table.conditions)
        try:
            while (token := inner.raw()).text not in (_STOP, ""):
                macro = inner.macro(token)
                if token.text in (r"\noexpand", r"\protect", r"\unexpanded"):
                    found += inner.argument(token)
                elif macro is ACTION or (macro and _is_expandable(macro) and token.text in self.table.defined):
                    inner.push(inner.expansion(token, macro))
                else:
                    found.append(token)
        except InputError as error:
            if error.code == "limit":
                raise
            return tokens
        finally:
            self._produced = inner._produced
            del self.table.conditions[conditions:]
        return found if token.text else tokens

    def word(self, call: Token) -> str:
        """The next argument as plain text, with its macros expanded."""
        return self.spelt(self.argument(call))

    def spelt(self, tokens: list[Token]) -> str:
        if any(token.text[0] == "\\" for token in tokens):
            spaced = zip(tokens, ["", *texts(tokens)], strict=False)
            tokens = self.expanded([one for one, before in spaced if one.text != " " or not before[1:].isalpha()])
        return "".join(texts(tokens)).strip()

    def named(self, call: Token, name: str) -> list[Token]:
        r"""The command of this name, as `\csname` makes it."""
        self.made.add("\\" + name)
        return supplied(call, "\\" + name)


def _is_expandable(macro: Macro) -> bool:
    return not macro.primitive and all(one.default is None and not one.flag for one in macro.parameters)


def _csname(stream: Expander, call: Token) -> list[Token]:
    return stream.named(call, stream.spelt(stream.until((r"\endcsname",), call)))


def _expandafter(stream: Expander, call: Token) -> list[Token]:
    first, second = stream.operand(), stream.operand()
    macro = stream.macro(second)
    rest = stream.expansion(second, macro) if macro else [second]
    return [token for token in (first, *rest) if token.text]


def _characters(call: Token, tokens: Iterable[Token]) -> list[Token]:
    return supplied(call, *"".join(texts(tokens)).replace("\\", "/"))


def _digits(stream: Expander, call: Token) -> list[Token]:
    value = number(stream)
    if value is None:
        return supplied(call, "?")
    return supplied(call, *(roman(value) if call.text == r"\romannumeral" else str(value)))


def roman(value: int) -> str:
    letters = ""
    for numeral, worth in _NUMERALS.items() if 0 < value < 5000 else ():
        letters, value = letters + numeral * (value // worth), value % worth
    return letters


def _picking(count: int, *kept: int) -> Callable[[Expander, Token], list[Token]]:
    def pick(stream: Expander, call: Token) -> list[Token]:
        arguments = [stream.argument(call) for _ in range(count)]
        return [token for at in kept for token in arguments[at]]

    return pick


_ACTIONS: dict[str, Callable[[Expander, Token], list[Token]]] = {
    **dict.fromkeys((r"\else", r"\or", r"\fi"), Expander.end_branch),
    r"\unless": Expander.unless,
    r"\csname": _csname,
    **dict.fromkeys((r"\csuse", r"\@nameuse"), lambda stream, call: stream.named(call, stream.word(call))),
    r"\expandafter": _expandafter,
    r"\noexpand": lambda stream, call: [],
    r"\detokenize": lambda stream, call: _characters(call, stream.argument(call)),
    r"\expanded": lambda stream, call: stream.expanded(stream.argument(call)),
    **dict.fromkeys((r"\number", r"\romannumeral"), _digits),
    **dict.fromkeys((r"\@firstofone", r"\unexpanded"), _picking(1, 0)),
    r"\@firstoftwo": _picking(2, 0),
    r"\@secondoftwo": _picking(2, 1),
    r"\@gobble": _picking(1),
    r"\@gobbletwo": _picking(2),
    r"\@empty": _picking(0),
}
EXPANDABLE = frozenset({*_ACTIONS, *CHOICES, *TESTS})
