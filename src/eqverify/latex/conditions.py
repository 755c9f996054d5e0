"""The tests of TeX's conditionals, and of those that packages add. None stands for what cannot be known."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from .stream import NO_VALUE, Macro, supplied, texts
from .tokens import Token
from .vocabulary import KNOWN_COMMANDS

if TYPE_CHECKING:
    from .expansion import Expander

Test = Callable[["Expander", Token], bool | None]
Choice = Callable[["Expander", Token], tuple[bool | None, list[Token], list[Token]]]
"""Reads a test and its branches, and gives all three."""

_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_CONSTANTS = {r"\z@": 0, r"\@ne": 1, r"\tw@": 2, r"\m@ne": -1}
_IN_EVERY_DOCUMENT = KNOWN_COMMANDS | {r"\section", r"\documentclass", r"\input", r"\newcommand", r"\\", r"\par"}
_UP_TO_THE_SETUP = re.compile(r"\\(?:chapter|pdf\w+|XeTeX\w+|directlua|luatexversion|HCode|hypersetup|href|url)")
"""Commands that the class, the engine or a package may have defined."""
_UNDEFINED = "undefined"


def switch(name: str) -> str:
    r"""The name under which a toggle of etoolbox is kept."""
    return rf"\iftoggle@{name}"


def _meaning(stream: Expander, name: str) -> Macro | str | None:
    if macro := stream.table.loaded(name):
        return None if macro.doubt else str(macro.body[0]) if macro.primitive else macro
    if name in (r"\empty", r"\@empty"):
        return Macro(())
    if name[:1] != "\\" or name in _IN_EVERY_DOCUMENT:
        return name
    return None if _UP_TO_THE_SETUP.fullmatch(name) else r"\relax" if name in stream.made else _UNDEFINED


def _is_defined(stream: Expander, name: str, relax: bool = False) -> bool | None:
    r"""With `relax`, a name that means `\relax` counts."""
    if (macro := stream.table.loaded(name)) and macro.doubt:
        return True
    meaning = _meaning(stream, name)
    return None if meaning is None else meaning != _UNDEFINED and (relax or meaning != r"\relax")


def _same_meaning(stream: Expander, call: Token) -> bool | None:
    first, second = stream.operand().text, stream.operand().text
    meanings = _meaning(stream, first), _meaning(stream, second)
    return first == second or (None if None in meanings else meanings[0] == meanings[1])


def _character(stream: Expander) -> str:
    """The next token after expansion; a lone backslash for any command."""
    while (token := stream.operand()).text != r"\noexpand":
        if not (macro := stream.macro(token)):
            return token.text[:1]
        stream.push(stream.expansion(token, macro))
    return stream.operand().text[:1]


def _category(character: str) -> str:
    return "a" if character.isalpha() else character if character in "\\{}$&#^_~" else "."


def _plain(stream: Expander) -> Token:
    """The next token that is no macro of the author's."""
    while (macro := stream.table.defined.get((token := stream.raw()).text)) and not macro.primitive:
        if macro.doubt:
            break
        stream.push(stream.expansion(token, macro))
    return token


def number(stream: Expander) -> int | None:
    sign, digits = 1, ""
    while (token := _plain(stream)).text in (" ", "+", "-"):
        sign *= -1 if token.text == "-" else 1
    if token.text == r"\value":
        counter = stream.table.defined.get(rf"\c@{stream.word(token)}")
        return (
            sign * int("".join(map(str, counter.body))) if counter and counter.register and not counter.doubt else None
        )
    if token.text in (r"\pdfstrcmp", r"\strcmp"):
        first, second = stream.word(token), stream.word(token)
        return (first > second) - (first < second)
    while token.text.isascii() and token.text.isdigit() and len(digits) < 10:
        digits, token = digits + token.text, _plain(stream)
    if not digits and token.text in _CONSTANTS:
        return _CONSTANTS[token.text]
    stream.push([token] * (token.text not in (" ", "")))
    return sign * int(digits) if digits else None


def _comparison(stream: Expander, call: Token) -> bool | None:
    first = number(stream)
    order = next((sign for sign in _ORDERS if first is not None and stream.accept(sign)), None)
    second = number(stream) if order else None
    return None if first is None or order is None or second is None else bool(_ORDERS[order](first, second))


def _is_odd(stream: Expander, call: Token) -> bool | None:
    value = number(stream)
    return None if value is None else value % 2 == 1


TESTS: dict[str, Callable[[Expander, Token], int | None]] = {
    r"\iftrue": lambda stream, call: True,
    r"\iffalse": lambda stream, call: False,
    r"\ifmmode": lambda stream, call: stream.in_formula,
    r"\ifx": _same_meaning,
    r"\if": lambda stream, call: _character(stream) == _character(stream),
    r"\ifcat": lambda stream, call: _category(_character(stream)) == _category(_character(stream)),
    r"\ifdefined": lambda stream, call: _is_defined(stream, stream.operand().text, relax=True),
    r"\ifcsname": lambda stream, call: _is_defined(stream, "\\" + stream.spelt(stream.until((r"\endcsname",), call))),
    r"\ifnum": _comparison,
    r"\ifodd": _is_odd,
    r"\ifcase": lambda stream, call: number(stream),
}
r"""The conditionals that end in `\fi`."""


def _is_on(stream: Expander, name: str) -> bool | None:
    macro = stream.table.defined.get(name)
    return (
        {r"\iftrue": True, r"\iffalse": False}.get(str(macro.body[0]))
        if macro and macro.primitive and not macro.doubt
        else None
    )


def _on_arguments(test: Test, *signs: str) -> Test:
    """The test of TeX's kind, on the next arguments with these signs between them."""

    def run(stream: Expander, call: Token) -> bool | None:
        tokens = stream.argument(call)
        for sign in signs:
            tokens += [*supplied(call, *sign), *stream.argument(call)]
        stream.push([*tokens, *supplied(call, r"\end of test")])
        value = test(stream, call)
        stream.until((r"\end of test",), call)
        return value

    return run


def _negation(test: Test) -> Test:
    return lambda stream, call: None if (value := test(stream, call)) is None else not value


def _formula(stream: Expander, call: Token) -> bool | None:
    r"""The test of `\ifthenelse`, whose connectives bind alike, from left to right."""
    value = _atom(stream, call)
    while connective := next((word for word in (r"\and", r"\AND", r"\or", r"\OR") if stream.accept(word)), None):
        value = _combined(value, _atom(stream, call), connective.lower() == r"\or")
    return value


def _combined(first: bool | None, second: bool | None, deciding: bool) -> bool | None:
    """With `deciding` true, either of them; otherwise both."""
    return deciding if deciding in (first, second) else None if None in (first, second) else not deciding


def _atom(stream: Expander, call: Token) -> bool | None:
    negated = False
    while stream.accept(r"\not") or stream.accept(r"\NOT"):
        negated = not negated
    if stream.accept(r"\("):
        value = _formula(stream, call)
        stream.accept(r"\)")
    elif name := next((name for name in _ATOMS if stream.accept(name)), None):
        value = _ATOMS[name](stream, call)
    else:
        value = _comparison(stream, call)
    return None if value is None else value != negated


def _same_words(stream: Expander, call: Token) -> bool | None:
    arguments = stream.argument(call), stream.argument(call)
    macros = (stream.table.defined.get(token.text) for argument in arguments for token in argument)
    return None if any(macro and macro.doubt for macro in macros) else len(set(map(stream.spelt, arguments))) == 1


def _is_blank(stream: Expander, call: Token) -> bool:
    return not stream.name(call)


def _boolean(stream: Expander, call: Token) -> bool | None:
    name = stream.word(call)
    return {"true": True, "false": False, "mmode": stream.in_formula}.get(name, _is_on(stream, rf"\if{name}"))


def _toggle(stream: Expander, call: Token) -> bool | None:
    return _is_on(stream, switch(stream.word(call)))


def _command_exists(stream: Expander, call: Token) -> bool | None:
    return _is_defined(stream, stream.name(call))


def _name_exists(stream: Expander, call: Token) -> bool | None:
    return _is_defined(stream, "\\" + stream.word(call))


def _has_body(stream: Expander, call: Token, given: bool) -> bool | None:
    macro = stream.table.defined.get(stream.name(call))
    body = texts(stream.argument(call)) if given else ()
    return None if macro and macro.doubt else macro is not None and macro.body == body


_ATOMS: dict[str, Test] = {
    r"\equal": _same_words,
    r"\isempty": _is_blank,
    r"\boolean": _boolean,
    r"\isundefined": _negation(_command_exists),
    r"\isodd": _on_arguments(_is_odd),
}


def _word(stream: Expander, word: str) -> bool:
    """Take this word, if it comes next."""
    stream.skip_spaces()
    found = all(stream.ahead(at).text == letter for at, letter in enumerate(word))
    return found and all(map(stream.accept, word))


def _expression(stream: Expander, call: Token) -> bool | None:
    r"""The test of `\ifboolexpr`."""
    value = _operand(stream, call)
    while (deciding := _word(stream, "or")) or _word(stream, "and"):
        value = _combined(value, _operand(stream, call), deciding)
    return value


def _operand(stream: Expander, call: Token) -> bool | None:
    negated, value = False, None
    while _word(stream, "not"):
        negated = not negated
    if stream.accept("("):
        value = _expression(stream, call)
        stream.accept(")")
    elif _word(stream, "bool"):
        value = _boolean(stream, call)
    elif _word(stream, "togl"):
        value = _toggle(stream, call)
    elif _word(stream, "test"):
        value = _on_arguments(_named_test)(stream, call)
    return None if value is None else value != negated


def _named_test(stream: Expander, call: Token) -> bool | None:
    test = _TWO_BRANCHES.get(stream.operand().text)
    return test(stream, call) if test else None


def _branching(test: Test, branches: str = "TF") -> Choice:
    def choice(stream: Expander, call: Token) -> tuple[bool | None, list[Token], list[Token]]:
        value = test(stream, call)
        yes, no = (stream.argument(call) if branch in branches else [] for branch in "TF")
        return value, yes, no

    return choice


def _next_character(stream: Expander, call: Token) -> tuple[bool, list[Token], list[Token]]:
    wanted = "*" if call.text == r"\@ifstar" else stream.operand().text
    yes, no = stream.argument(call), stream.argument(call)
    return stream.accept("*") if call.text == r"\@ifstar" else stream.follows(wanted.replace(r"\bgroup", "{")), yes, no


_TWO_BRANCHES: dict[str, Test] = {
    r"\ifthenelse": _on_arguments(_formula),
    r"\ifboolexpr": _on_arguments(_expression),
    r"\iftoggle": _toggle,
    r"\nottoggle": _negation(_toggle),
    r"\ifbool": _boolean,
    r"\notbool": _negation(_boolean),
    r"\ifdef": _command_exists,
    r"\ifundef": _negation(_command_exists),
    r"\ifcsdef": _name_exists,
    **dict.fromkeys((r"\ifcsundef", r"\@ifundefined"), _negation(_name_exists)),
    r"\ifdefempty": lambda stream, call: _has_body(stream, call, given=False),
    r"\ifdefstring": lambda stream, call: _has_body(stream, call, given=True),
    r"\ifstrequal": lambda stream, call: stream.name(call) == stream.name(call),
    **dict.fromkeys((r"\IfStrEq", r"\IfEq"), _same_words),
    **dict.fromkeys((r"\ifstrempty", r"\ifblank", r"\@ifmtarg"), _is_blank),
    r"\notblank": _negation(_is_blank),
    r"\ifnumcomp": _on_arguments(_comparison, "", ""),
    r"\ifnumequal": _on_arguments(_comparison, "="),
    r"\ifnumgreater": _on_arguments(_comparison, ">"),
    r"\ifnumless": _on_arguments(_comparison, "<"),
}
_OF_XPARSE: dict[str, Test] = {
    r"\IfNoValue": lambda stream, call: stream.name(call) == NO_VALUE,
    r"\IfValue": lambda stream, call: stream.name(call) != NO_VALUE,
    r"\IfBoolean": lambda stream, call: stream.name(call) in ("*", r"\BooleanTrue"),
    r"\IfBlank": _is_blank,
}
CHOICES: dict[str, Choice] = {
    **{name: _branching(test) for name, test in _TWO_BRANCHES.items()},
    **{name + form: _branching(test, form) for name, test in _OF_XPARSE.items() for form in ("TF", "T", "F")},
    **dict.fromkeys((r"\@ifstar", r"\@ifnextchar", r"\kernel@ifnextchar", r"\new@ifnextchar"), _next_character),
}
"""The conditionals whose branches are arguments."""
