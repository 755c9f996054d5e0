r"""Reading `\newcommand`, `\def`, `\let` and their kin."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .limits import fault
from .stream import Macro, Parameter, Stream
from .tokens import Token, tokenize

Definition = tuple[str, Macro]

NO_VALUE = "-NoValue-"
_ARGUMENT_TYPES = {"m": Parameter(), "o": Parameter(default=tuple(NO_VALUE)), "s": Parameter(star=True)}


def template(latex: str, parameters: int = 0) -> Macro:
    """The macro with this body."""
    return Macro(_body(tokenize(latex), parameters), (Parameter(),) * parameters)


def _texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _body(tokens: list[Token], parameters: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    after_hash = False
    for token in tokens:
        if after_hash and token.text in tuple("123456789"):
            if int(token.text) > parameters:
                raise fault(f"#{token.text} is used by a macro with {parameters} parameters", token)
            body[-1] = int(token.text) - 1
        elif not (after_hash and token.text == "#"):
            body.append(token.text)
        after_hash = token.text == "#" and not after_hash
    return tuple(body)


def _name(stream: Stream, command: Token) -> str:
    name = stream.name(command)
    if name.isascii() and name.isalpha() and "def" not in command.text and command.text != r"\let":
        return "\\" + name  # MathJax needs no backslash here
    if not name.startswith("\\") or len(name) < 2:
        raise fault(f"{command.text} must be followed by the name of a command", command)
    return name


def _count(stream: Stream, command: Token) -> int:
    digits = "".join(_texts(stream.optional(command) or ())).strip() or "0"
    if digits not in tuple("0123456789"):
        raise fault(f"{command.text} takes 0 to 9 parameters, not {digits}", command)
    return int(digits)


def _newcommand(stream: Stream, command: Token) -> Definition:
    stream.accept("*")
    name = _name(stream, command)
    parameters = [Parameter()] * _count(stream, command)
    if (default := stream.optional(command)) is not None and parameters:
        parameters[0] = Parameter(default=_texts(default))
    return name, Macro(_body(stream.argument(command), len(parameters)), tuple(parameters))


def _providecommand(stream: Stream, command: Token) -> Definition:
    name, macro = _newcommand(stream, command)
    return name, stream.lookup(name) or macro


def _def(stream: Stream, command: Token) -> Definition:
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
    return name, Macro(_body(stream.argument(command), len(endings)), tuple(map(Parameter, endings)), prefix)


def _let(stream: Stream, command: Token) -> Definition:
    name = _name(stream, command)
    stream.accept("=")
    target = stream.name(command)
    return name, stream.lookup(target) or Macro((target,), primitive=True)


def _operator(stream: Stream, command: Token) -> Definition:
    stream.accept("*")
    name = _name(stream, command)
    return name, Macro((r"\operatorname", "{", *_texts(stream.argument(command)), "}"))


def _paired(stream: Stream, command: Token) -> Definition:
    """The optional first argument of a paired delimiter is its size."""
    name = _name(stream, command)
    extended = command.text.endswith("X")
    count = _count(stream, command) if extended else 1
    left, right = _texts(stream.argument(command)), _texts(stream.argument(command))
    inside = _body(stream.argument(command), count) if extended else (0,)
    shifted = (part + 1 if isinstance(part, int) else part for part in inside if part != r"\delimsize")
    body = (r"\left", *(left or "."), *shifted, r"\right", *(right or "."))
    return name, Macro(body, (Parameter(default=()), *[Parameter()] * count), starred=True)


def _document_command(stream: Stream, command: Token) -> Definition:
    name = _name(stream, command)
    letters = Stream([token for token in stream.argument(command) if token.text not in (" ", "+")])
    parameters = []
    while (letter := letters.raw()).text:
        if letter.text == "O":
            parameters.append(Parameter(default=_texts(letters.argument(letter))))
        elif letter.text in _ARGUMENT_TYPES:
            parameters.append(_ARGUMENT_TYPES[letter.text])
        else:
            raise fault(f"the argument types m, o, O and s of {command.text} can be read, not {letter.text}", letter)
    return name, Macro(_body(stream.argument(command), len(parameters)), tuple(parameters))


READERS: dict[str, Callable[[Stream, Token], Definition]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\DeclareRobustCommand", r"\newrobustcmd"), _newcommand),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **dict.fromkeys((r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"), _paired),
    **dict.fromkeys((r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"), _document_command),
    r"\providecommand": _providecommand,
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
}
"""For each defining command, what reads the rest of the definition."""
