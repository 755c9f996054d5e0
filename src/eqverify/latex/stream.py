"""A stream of tokens that reads arguments as TeX does, and puts them into a macro's body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..record import record
from .limits import MAX_DEPTH, MAX_TOKENS, fault
from .tokens import Token, tokenize

NO_VALUE = "-NoValue-"
"""What xparse gives for an optional argument that is absent."""


@record
class Parameter:
    until: tuple[str, ...] = ()
    r"""The tokens that end a delimited parameter, as the comma in `\def\pair#1,#2`."""
    default: tuple[str, ...] | None = None
    """If set, the argument is optional."""
    brackets: tuple[str, str] = ("[", "]")
    """What encloses an optional argument."""
    flag: str = ""
    """The argument is a star if this token follows, and otherwise empty."""
    scripts: tuple[str, ...] = ()
    """The signs, such as `_`, that may each lead an optional argument here in any order. This one's comes first."""


@record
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
    register: bool = False
    """It is a counter, and the body is its value."""
    doubt: str = ""
    """A condition that cannot be known, on which it depends whether this is the definition in force."""


def texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def body_of(tokens: Iterable[Token], parameters: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    after_hash = False
    for token in tokens:
        text = token.text
        if after_hash and text in tuple("123456789"):
            if int(text) > parameters:
                raise fault(f"#{text} is used by a macro with {parameters} parameters", token)
            body[-1] = int(text) - 1
        elif not (after_hash and text == "#") and (text[0] != "%" or text == "%"):
            body.append(text)
        after_hash = text == "#" and not after_hash
    return tuple(body)


def template(latex: str, parameters: int = 0) -> Macro:
    """The macro with this body."""
    return Macro(body_of(tokenize(latex, internals=True), parameters), (Parameter(),) * parameters)


def supplied(call: Token, *parts: str) -> list[Token]:
    """Tokens that a call puts in its own place."""
    return [Token(text, call.start, call.end, max(call.depth, 0) + 1) for text in parts]


class Stream:
    deepest = MAX_DEPTH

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
        while self.ahead().text == " ":
            self._pending.pop()

    def follows(self, text: str) -> bool:
        """Whether the next token, spaces aside, is this one."""
        spaces = 0
        while self.ahead(spaces).text == " ":
            spaces += 1
        return self.ahead(spaces).text == text

    def accept(self, text: str) -> bool:
        """Take the next token, and the spaces before it, if it is this one."""
        if not self.follows(text):
            return False
        self.skip_spaces()
        self._pending.pop()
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
            self.push([token] * len(token.text))
            raise fault(f"{command.text} is missing an argument", command)
        return self.until(("}",), token) if token.text == "{" else [token]

    def passed(self, call: Token) -> list[Token]:
        """An argument that is only to be put into a body."""
        return self.argument(call)

    def name(self, command: Token) -> str:
        """An argument as plain text."""
        return "".join(token.text for token in self.argument(command)).strip()

    def optional(self, command: Token) -> list[Token] | None:
        return self.until(("]",), command) if self.accept("[") else None

    def until(self, ending: tuple[str, ...], opening: Token) -> list[Token]:
        """The tokens before `ending`, which is taken too; inside braces it does not count."""
        tokens: list[Token] = []
        level = 0
        while len(tokens) < MAX_TOKENS and (token := self.raw()).text:
            if level == 0 and token.text == ending[0] and self._takes(ending[1:]):
                return tokens
            level += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        self.restore([opening, *tokens] if opening.text == "{" else tokens)
        if opening.text == "{":
            raise fault("this { is never closed", opening, "unclosed-bracket")
        raise fault(f"the {''.join(ending)} that ends the argument of {opening.text} is missing", opening)

    def environment(self, name: str, opening: Token) -> tuple[list[Token], Token]:
        r"""The tokens before the end of the environment that is open, and the `\end` itself. Its name is taken too."""
        tokens: list[Token] = []
        wanted, level = ("{", *name, "}"), 0
        while len(tokens) < MAX_TOKENS and (token := self.raw()).text:
            if token.text == r"\end" and not level and self._takes(wanted):
                return tokens, token
            if token.text in (r"\begin", r"\end") and self._comes(wanted):
                level += 1 if token.text == r"\begin" else -1
            tokens.append(token)
        self.restore(tokens)
        raise fault(rf"this \begin{{{name}}} is never closed", opening, "unclosed-environment")

    def restore(self, tokens: list[Token]) -> None:
        """Put back what was taken in a search that failed."""
        self.push(tokens)

    def _comes(self, wanted: tuple[str, ...]) -> bool:
        return all(self.ahead(count).text == text for count, text in enumerate(wanted))

    def _takes(self, wanted: tuple[str, ...]) -> bool:
        if not self._comes(wanted):
            return False
        del self._pending[len(self._pending) - len(wanted) :]
        return True

    def expansion(self, call: Token, macro: Macro) -> list[Token]:
        """Take the call's arguments, and give what replaces it."""
        if call.depth >= self.deepest:
            message = f"{call.text} is a macro loop: its expansion is nested past the limit of {self.deepest} deep"
            raise fault(message, call, "limit")
        if macro.starred:
            self.accept("*")
        if not all(self.accept(text) for text in macro.prefix):
            raise fault(f"{call.text} must be followed by {''.join(macro.prefix)}", call)
        before = len(self._pending)
        ends = [token.end for token in self._pending[-1:]]
        arguments = self._arguments(call, macro.parameters)
        end = call.end
        if len(self._pending) < before:
            last = max((argument[-1].end for argument in arguments if argument), default=ends[0])
            end = max(end, last, min(self.ahead().start, last + 1))
        depth = -1 if macro.primitive else call.depth + 1
        body = macro.body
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

    def _arguments(self, call: Token, parameters: Sequence[Parameter]) -> list[list[Token]]:
        arguments: list[list[Token]] = []
        scripts: dict[str, list[Token]] = {}
        for parameter in parameters:
            given: list[Token] | None
            if parameter.flag:
                given = supplied(call, "*") * self.accept(parameter.flag)
            elif parameter.until == ("#",):  # TeX's `#1#{`: it lasts until a brace, which stays
                given = []
                while self.ahead().text not in ("{", ""):
                    given.append(self.raw())
            elif parameter.default is None:
                given = self.until(parameter.until, call) if parameter.until else self.passed(call)
            elif parameter.scripts:
                while sign := next((one for one in parameter.scripts if one not in scripts and self.accept(one)), None):
                    scripts[sign] = self.argument(call)
                given = scripts.get(parameter.scripts[0])
            else:
                given = self._enclosed(call, *parameter.brackets)
            arguments.append(supplied(call, *parameter.default or ()) if given is None else given)
        return arguments

    def _enclosed(self, call: Token, left: str, right: str) -> list[Token] | None:
        if not self.accept(left):
            return None
        tokens = self.until((right,), call)
        # Only LaTeX's square brackets end at the first closer.
        while left not in ("[", "{", right) and texts(tokens).count(left) > texts(tokens).count(right):
            tokens += [*supplied(call, right), *self.until((right,), call)]
        return tokens
