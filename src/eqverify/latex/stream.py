"""A stream of tokens that reads arguments as TeX does, and expands macros on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .limits import MAX_DEPTH, MAX_TOKENS, fault
from .tokens import Token


@dataclass(frozen=True)
class Parameter:
    until: tuple[str, ...] = ()
    r"""The tokens that end a delimited parameter, as the comma in `\def\pair#1,#2`."""
    default: tuple[str, ...] | None = None
    """If set, the argument is optional, in square brackets."""
    star: bool = False
    """The argument is a star if one follows, and otherwise empty."""


@dataclass(frozen=True)
class Macro:
    body: tuple[str | int, ...]
    """Tokens, and the numbers of parameters counted from 0."""
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    """The tokens that must follow the name."""
    starred: bool = False
    """A star may follow the name. It only changes a size, so it is passed over."""
    primitive: bool = False
    r"""The body is one built-in command that `\let` saved, and later definitions do not reach it."""
    chooses: bool = False
    r"""It is `\ifthenelse`: the first argument is a test, which picks one of the other two."""


class Stream:
    def __init__(self, tokens: Sequence[Token], lookup: Callable[[str], Macro | None] = lambda _: None) -> None:
        self._pending = list(reversed(tokens))
        self._produced = len(tokens)
        self._lengths: dict[str, int] = {}
        self.lookup = lookup
        self.end = Token("", tokens[-1].end, tokens[-1].end) if tokens else Token("", 0, 0)
        """What the stream gives once it is empty."""

    def push(self, tokens: Sequence[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def raw(self) -> Token:
        return self._pending.pop() if self._pending else self.end

    def ahead(self, count: int = 0) -> Token:
        """A coming token, unexpanded."""
        return self._pending[-1 - count] if count < len(self._pending) else self.end

    def skip_spaces(self) -> None:
        while self._pending and self._pending[-1].text == " ":
            self._pending.pop()

    def accept(self, text: str) -> bool:
        """Take the next token, and the spaces before it, if it is this one."""
        spaces = 0
        while self.ahead(spaces).text == " ":
            spaces += 1
        if self.ahead(spaces).text != text:
            return False
        del self._pending[-1 - spaces :]
        return True

    def macro(self, token: Token) -> Macro | None:
        return self.lookup(token.text) if token.text[:1] == "\\" and token.depth >= 0 else None

    def next(self) -> Token:
        """The next token that is no macro."""
        while macro := self.macro(token := self.raw()):
            self.push(self.expansion(token, macro))
        return token

    def peek(self) -> Token:
        """The next token that is neither a macro nor a space. It stays in the stream; the spaces do not."""
        while (token := self.next()).text == " ":
            pass
        if token.text:
            self._pending.append(token)
        return token

    def argument(self, command: Token) -> list[Token]:
        """One token or the inside of a braced group, unexpanded."""
        self.skip_spaces()
        token = self.raw()
        if token.text in ("", "}"):
            raise fault(f"{command.text} is missing an argument", command)
        return self.until(("}",), token) if token.text == "{" else [token]

    def name(self, command: Token) -> str:
        """An argument as plain text."""
        return "".join(token.text for token in self.argument(command)).strip()

    def optional(self, command: Token) -> list[Token] | None:
        return self.until(("]",), command) if self.accept("[") else None

    def until(self, ending: tuple[str, ...], opening: Token) -> list[Token]:
        """The tokens before `ending`, which is taken too; inside braces it does not count."""
        tokens: list[Token] = []
        level = 0
        while (token := self.raw()).text:
            if level == 0 and token.text == ending[0] and self._takes(ending[1:]):
                return tokens
            level += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        if opening.text == "{":
            raise fault("this { is never closed", opening, "unclosed-bracket")
        raise fault(f"the {''.join(ending)} that ends the argument of {opening.text} is missing", opening)

    def _takes(self, texts: tuple[str, ...]) -> bool:
        if any(self.ahead(count).text != text for count, text in enumerate(texts)):
            return False
        del self._pending[len(self._pending) - len(texts) :]
        return True

    def expansion(self, call: Token, macro: Macro) -> list[Token]:
        """Take the call's arguments, and give what replaces it."""
        if call.depth >= MAX_DEPTH:
            message = f"{call.text} is a macro loop: its expansion is nested past the limit of {MAX_DEPTH} deep"
            raise fault(message, call, "limit")
        if macro.starred:
            self.accept("*")
        if not all(self.accept(text) for text in macro.prefix):
            raise fault(f"{call.text} must be followed by {''.join(macro.prefix)}", call)
        before = len(self._pending)
        ends = [token.end for token in self._pending[-1:]]
        arguments = [self._parameter(call, parameter) for parameter in macro.parameters]
        end = call.end
        if len(self._pending) < before:
            last = max((argument[-1].end for argument in arguments if argument), default=ends[0])
            end = max(end, last, min(self.ahead().start, last + 1))
        depth = -1 if macro.primitive else call.depth + 1
        body = (1 if _holds(call, arguments[0]) else 2,) if macro.chooses else macro.body
        self._produced += 1 + sum(1 if isinstance(part, str) else len(arguments[part]) for part in body)
        if self._produced + (0 if call.depth else self._length(call.text, 0)) > MAX_TOKENS:
            raise fault(f"expanding {call.text} passes the limit of a million tokens", call, "limit")
        tokens: list[Token] = []
        for part in body:
            if isinstance(part, str):
                tokens.append(Token(part, call.start, end, depth))
            else:
                tokens += arguments[part]
        return tokens

    def _length(self, name: str, depth: int) -> int:
        """How many tokens a command comes to, arguments aside: macros that double are refused before they are run."""
        if name not in self._lengths:
            self._lengths[name] = 1
            macro = self.lookup(name) if name[0] == "\\" and depth < MAX_DEPTH else None
            if macro and not macro.primitive:
                self._lengths[name] = sum(self._length(part, depth + 1) for part in macro.body if isinstance(part, str))
        return self._lengths[name]

    def _parameter(self, call: Token, parameter: Parameter) -> list[Token]:
        if parameter.star:
            return [call._replace(text="*")] * self.accept("*")
        if parameter.default is None:
            return self.until(parameter.until, call) if parameter.until else self.argument(call)
        given = self.optional(call)
        if given is None:
            return [Token(text, call.start, call.end, call.depth + 1) for text in parameter.default]
        return given


def _holds(call: Token, test: list[Token]) -> bool:
    stream = Stream([token for token in test if token.text != " "])
    command = stream.raw()
    if command.text not in (r"\equal", r"\isempty"):
        raise fault(rf"only the tests \equal and \isempty of {call.text} can be read", call)
    return stream.name(command) == (stream.name(command) if command.text == r"\equal" else "")
