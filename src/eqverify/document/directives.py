"""The author's instructions, in comments: `% eqverify: assume x > 0`."""

from __future__ import annotations

import re
from difflib import get_close_matches
from pathlib import PurePath

from ..errors import InputError
from ..record import record
from .settings import ROLES

_NEEDS = {
    "declare": "what a symbol is, as in declare x \\in \\mathbb{R}^n",
    "assume": "a condition, as in assume x > 0",
    "define": "a definition, as in define f(x) = x^2",
    "forget": "a symbol, as in forget x",
    "role": f"one of {', '.join(ROLES)}",
}
_VERBS = (*_NEEDS, "ignore", "off", "on")
_DIRECTIVE = re.compile(r"^[ \t%]*eqverify[ \t]*:[ \t]*(\S*)[ \t]*(.*)", re.MULTILINE | re.IGNORECASE)


@record
class Directive:
    verb: str
    argument: str

    def validate(self) -> None:
        if self.verb not in _VERBS:
            close = get_close_matches(self.verb, _VERBS, 1)
            cure = f"did you mean {close[0]}?" if close else f"the directives are {', '.join(_VERBS)}"
            raise InputError(f'unknown directive "{self.verb}"; {cure}', "bad-directive")
        if self.verb in _NEEDS and not (self.argument in ROLES if self.verb == "role" else self.argument):
            raise InputError(f"the directive {self.verb} needs {_NEEDS[self.verb]}", "bad-directive")


def directives_in(comment: str) -> list[Directive]:
    """One for each line of the comment that starts with `eqverify:`."""
    return [Directive(verb.lower(), rest.strip()) for verb, rest in _DIRECTIVE.findall(comment)]


def written(file: str, verb: str, argument: str = "") -> str:
    """The comment to paste into this file, as it goes into a message."""
    text = f"eqverify: {verb} {argument}".rstrip().replace("$", "")
    return f"% {text}" if PurePath(file).suffix.lower() == ".tex" else f"<!-- {text} -->"
