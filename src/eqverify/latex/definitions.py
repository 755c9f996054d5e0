r"""Carrying out `\newcommand`, `\def`, `\let`, `\newenvironment`, `\newif` and their kin."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from . import vocabulary as v
from .conditions import number, switch
from .expansion import EXPANDABLE, Expander
from .limits import fault
from .notations import recognised
from .stream import NO_VALUE, Macro, Parameter, Stream, body_of, supplied, texts
from .tokens import Token

Reader = Callable[[Expander, Token], None]

_GLOBAL = (r"\gdef", r"\xdef", r"\csgdef", r"\csxdef")
_EXPANDING = (r"\edef", r"\xdef", r"\csedef", r"\csxdef", r"\protected@edef")
_OF_LATEX = frozenset(
    {*v.FUNCTIONS, *v.BIG_OPERATORS, *v.SPACES, *(f"\\{name}" for name in (*v.SMALL_GREEK, *v.CAPITAL_GREEK))}
    | {r"\frac", r"\sqrt", r"\vec", r"\hat", r"\bar", r"\mathbf", r"\mathbb", r"\mathcal", r"\boldsymbol", r"\text"}
) - {r"\argmax", r"\argmin", r"\omicron"}
r"""What `\providecommand` finds defined already."""
_WORKINGS = frozenset({r"\mathchar", r"\ClassWarning", r"\PackageWarning"})
_BUILT_IN = v.KNOWN_COMMANDS | v.INVISIBLE_WITH_ARGUMENT | v.CITATIONS | v.ROW_ENDS | {r"\intertext", r"\[", r"\]"}


def _assign(stream: Expander, command: Token, name: str, macro: Macro | None) -> None:
    """A new form of a built-in command that reaches into LaTeX's own workings is about appearance, and is left out."""
    known = stream.table.loaded(name)
    if "provide" in command.text.lower() and ((known and known.body != (r"\relax",)) or name in _OF_LATEX):
        return
    if name in _BUILT_IN and macro and _only_typesets(macro, stream):
        return
    stream.table.assign(name, macro and recognised(name, macro), command.text in _GLOBAL)


def _only_typesets(macro: Macro, stream: Expander) -> bool:
    """Whether it, or a macro that it calls, reaches into the workings of LaTeX, as classes and style files do."""
    called = (stream.table.defined.get(str(part)) for part in macro.body)
    parts = map(str, (*macro.body, *(part for one in called if one for part in one.body if part in _WORKINGS)))
    return any(is_internal(part) or part in _WORKINGS for part in parts)


def is_internal(name: str) -> bool:
    """Whether this command belongs to the workings of LaTeX or of a package, which are not followed."""
    return "@" in name and len(name) > 2 and name not in EXPANDABLE and name not in READERS and name not in v.INVISIBLE


def _name(stream: Expander, command: Token) -> str:
    if command.text.startswith((r"\cs", r"\@name")):
        return "\\" + stream.word(command)
    name = stream.name(command)
    if command.text.endswith(("def", "let")) and len(name) == 1:
        return name  # an active character, which is never looked up
    if name.isascii() and name.isalpha():
        return "\\" + name  # MathJax needs no backslash here
    if not name.startswith("\\") or len(name) < 2:
        raise fault(f"{command.text} must be followed by the name of a command", command)
    return name


def _count(stream: Stream, command: Token) -> int:
    digits = "".join(texts(stream.optional(command) or ())).strip() or "0"
    if digits not in tuple("0123456789"):
        raise fault(f"{command.text} takes 0 to 9 parameters, not {digits}", command)
    return int(digits)


def _parameters(stream: Expander, command: Token) -> tuple[Parameter, ...]:
    """In LaTeX's form, `[2][default]`; or that of xargs, `[3][1=a, 3=b]`; or that of xparse, `{s O{a} m}`."""
    if "Document" in command.text:
        return _specified(stream, command)
    parameters = [Parameter()] * _count(stream, command)
    defaults = stream.optional(command)
    if defaults is not None and command.text.endswith("x"):
        for entry in listed(defaults):
            key, sign, _ = "".join(texts(entry)).partition("=")
            if sign and key.strip().isdecimal() and 0 < int(key) <= len(parameters):
                parameters[int(key) - 1] = Parameter(default=texts(_bare(entry[texts(entry).index("=") + 1 :])))
    elif defaults is not None and parameters:
        parameters[0] = Parameter(default=texts(defaults))
    return tuple(parameters)


def listed(tokens: list[Token]) -> list[list[Token]]:
    """The items of a list with commas."""
    items: list[list[Token]] = [[]]
    level = 0
    for token in tokens:
        level += (token.text == "{") - (token.text == "}")
        if token.text == "," and not level:
            items.append([])
        else:
            items[-1].append(token)
    return [bare for item in items if (bare := _bare(item))]


def _bare(tokens: list[Token]) -> list[Token]:
    """Without the spaces and the braces around them."""
    solid = [at for at, token in enumerate(tokens) if token.text != " "]
    tokens = tokens[solid[0] : solid[-1] + 1] if solid else []
    if not tokens or tokens[0].text != "{":
        return tokens
    stream = Stream(tokens)
    inside = stream.argument(tokens[0])
    return tokens if stream.ahead().text else inside


def _specified(stream: Expander, command: Token) -> tuple[Parameter, ...]:
    letters = Stream([token for token in stream.argument(command) if token.text not in (" ", "+", "!")])
    parameters: list[Parameter] = []
    while kind := (letter := letters.raw()).text:
        if kind in ("m", "s", "t", "b"):
            flag = "*" if kind == "s" else letters.raw().text if kind == "t" else ""
            parameters.append(Parameter(flag=flag, until=(r"\BODY",) * (kind == "b")))
        elif kind in tuple("oOgGdDrR"):
            brackets = {"o": ("[", "]"), "g": ("{", "}")}.get(kind.lower()) or (letters.raw().text, letters.raw().text)
            default = texts(letters.argument(letter)) if kind.isupper() else tuple(NO_VALUE)
            parameters.append(Parameter(default=default, brackets=brackets))
        elif kind in ("e", "E"):
            signs = texts(letters.argument(letter))
            defaults = Stream(letters.argument(letter) if kind == "E" else [])
            for sign in signs:
                default = texts(defaults.argument(letter)) if defaults.ahead().text else tuple(NO_VALUE)
                parameters.append(Parameter(default=default, scripts=(sign, *signs)))
        else:
            stream.argument(command)
            raise fault(f"the argument type {kind} of {command.text} cannot be read", letter)
    return tuple(parameters)


def _command(stream: Expander, command: Token) -> None:
    stream.accept("*")
    name = _name(stream, command)
    parameters = _parameters(stream, command)
    _assign(stream, command, name, Macro(body_of(stream.argument(command), len(parameters)), parameters))


def _environment(stream: Expander, command: Token) -> None:
    r"""As in LaTeX, it is the commands `\name` and `\endname`. One that takes its body reads it up to the second."""
    stream.accept("*")
    name = stream.word(command)
    parameters, end = _parameters(stream, command), rf"\end{name}"
    opening = body_of(stream.argument(command), len(parameters))
    if command.text.endswith("Environ"):
        closing = body_of(stream.optional(command) or (), len(parameters))
        opening = tuple(len(parameters) if part == r"\BODY" else part for part in opening)
        parameters += (Parameter(until=(r"\BODY",)),)
    else:
        closing = body_of(stream.argument(command), len(parameters))
    if parameters and parameters[-1].until:
        opening, closing, parameters = opening + closing, (), (*parameters[:-1], Parameter(until=(end,)))
    elif any(isinstance(part, int) for part in closing):
        opening, closing = (r"\def", end, "{", *closing, "}", *opening), ()
    if name.removesuffix("*") not in v.ENVIRONMENTS:
        _assign(stream, command, end, Macro(closing))
        _assign(stream, command, "\\" + name, Macro(opening, parameters))


def _def(stream: Expander, command: Token) -> None:
    name = _name(stream, command)
    delimiters: list[list[str]] = [[]]
    while stream.ahead().text not in ("{", ""):
        token = stream.raw()
        if token.text == "#" and stream.ahead().text == str(len(delimiters)):
            stream.raw()
            delimiters.append([])
        elif token.text != " ":
            delimiters[-1].append(token.text)
    prefix, *endings = map(tuple, delimiters)
    tokens = stream.argument(command)
    body = body_of(stream.expanded(tokens) if command.text in _EXPANDING else tokens, len(endings))
    _assign(stream, command, name, Macro(body, tuple(map(Parameter, endings)), prefix))


def _let(stream: Expander, command: Token) -> None:
    name = _name(stream, command)
    stream.accept("=")
    target = stream.operand().text if command.text == r"\let" else stream.name(command)
    if not target:
        raise fault(f"{command.text} is missing an argument", command)
    macro = stream.table.get(target) or Macro((target,), primitive=True)
    _assign(stream, command, name, None if target in (r"\undefined", r"\@undefined") else macro)


def _operator(stream: Expander, command: Token) -> None:
    stream.accept("*")
    name = _name(stream, command)
    _assign(stream, command, name, Macro((r"\operatorname", "{", *body_of(stream.argument(command), 0), "}")))


def _alphabet(stream: Expander, command: Token) -> None:
    """A font of the author's own is taken for the usual one that is most like it."""
    name = _name(stream, command)
    font = " ".join(stream.name(command) for _ in range(4))
    looks = {
        r"bb|dsrom|ds ": r"\mathbb",
        r" bx? ": r"\mathbf",
        "OMS|pzc|cal|rsfs|eus": r"\mathcal",
        "ss|sf": r"\mathsf",
    }
    like = next((usual for pattern, usual in looks.items() if re.search(pattern, font)), None)
    if like and name not in v.FONTS:
        _assign(stream, command, name, Macro((like, "{", 0, "}"), (Parameter(),)))


def _paired(stream: Expander, command: Token) -> None:
    """The optional first argument of a paired delimiter is its size."""

    def shifted() -> list[str | int]:
        parts = body_of(stream.argument(command), count)
        return [part + 1 if isinstance(part, int) else part for part in parts if part != r"\delimsize"]

    name = _name(stream, command)
    extended, flanked = "X" in command.text, command.text.endswith("PP")
    count = _count(stream, command) if extended else 1
    before = shifted() if flanked else []
    left, right = shifted() or ["."], shifted() or ["."]
    after = shifted() if flanked else []
    body = (*before, r"\left", *left, *(shifted() if extended else [1]), r"\right", *right, *after)
    _assign(stream, command, name, Macro(body, (Parameter(default=()), *[Parameter()] * count), starred=True))


def _turn(stream: Expander, name: str, on: bool) -> None:
    stream.table.assign(name, Macro((r"\iftrue" if on else r"\iffalse",), primitive=True))


def _new_switch(stream: Expander, command: Token) -> None:
    word = stream.operand().text[3:] if command.text == r"\newif" else stream.word(command)
    name = switch(word) if "toggle" in command.text else rf"\if{word}"
    if "provide" not in command.text or name not in stream.table.defined:
        _turn(stream, name, False)
    for value in ("true", "false") if "toggle" not in command.text else ():
        stream.table.assign(f"\\{word}{value}", Macro((r"\let", name, rf"\if{value}")))


def _set_switch(stream: Expander, command: Token) -> None:
    word = stream.word(command)
    value = stream.word(command).lower() if command.text.startswith(r"\set") else command.text
    _turn(stream, switch(word) if "toggle" in command.text else rf"\if{word}", value.endswith("true"))


def set_register(stream: Expander, name: str, value: int | None, everywhere: bool = False) -> None:
    counter = Macro(tuple(str(value or 0)), register=True)
    stream.table.assign(name, counter if value is not None else replace(counter, doubt=name), everywhere)


def _new_counter(stream: Expander, command: Token) -> None:
    if command.text == r"\newcount":
        set_register(stream, stream.operand().text, 0, everywhere=True)
    else:
        name = stream.word(command)
        # One that another counter resets cannot be followed.
        set_register(stream, rf"\c@{name}", None if stream.optional(command) else 0, everywhere=True)


def _set_counter(stream: Expander, command: Token) -> None:
    name = rf"\c@{stream.word(command)}"
    amount = supplied(command, "1") if "step" in command.text else stream.argument(command)
    if (counter := stream.table.defined.get(name)) and counter.register and not counter.doubt:
        reader = Expander(amount, stream.table)
        value, old = number(reader), int("".join(map(str, counter.body))) * (command.text != r"\setcounter")
        set_register(stream, name, None if value is None or reader.ahead().text else old + value, everywhere=True)


def _global(stream: Expander, command: Token) -> None:
    stream.skip_spaces()
    following = stream.ahead().text
    stream.table.is_global = following in READERS or following in EXPANDABLE or following in stream.table.defined


def _each(reader: Reader, names: str) -> dict[str, Reader]:
    return dict.fromkeys(("\\" + name for name in names.split()), reader)


DEFINERS: dict[str, Reader] = {
    **_each(_command, "newcommand renewcommand providecommand newcommandx renewcommandx providecommandx"),
    **_each(_command, "DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd"),
    **_each(_command, "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand"),
    **_each(_command, "NewExpandableDocumentCommand DeclareExpandableDocumentCommand"),
    **_each(_environment, "newenvironment renewenvironment newenvironmentx NewEnviron RenewEnviron"),
    **_each(_environment, "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment"),
    **_each(_environment, "ProvideDocumentEnvironment"),
    **_each(_def, "def gdef edef xdef csdef csgdef csedef csxdef @namedef protected@edef"),
    **_each(_let, "let cslet LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy"),
    **_each(_paired, "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP"),
    r"\DeclareMathOperator": _operator,
    r"\DeclareMathAlphabet": _alphabet,
}
"""For each command that defines a macro, what reads the rest of the definition and puts it in the table."""
READERS: dict[str, Reader] = {
    **DEFINERS,
    **_each(_new_switch, "newif newboolean provideboolean newbool providebool newtoggle providetoggle"),
    **_each(_set_switch, "setboolean setbool booltrue boolfalse settoggle toggletrue togglefalse"),
    **_each(_new_counter, "newcount newcounter"),
    **_each(_set_counter, "setcounter addtocounter stepcounter refstepcounter"),
    r"\global": _global,
}
"""The same for every command that changes the table."""
