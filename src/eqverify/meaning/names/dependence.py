"""The y of dy/dx, where nothing says what y is. Nobody differentiates a constant so, and taking y for one would make
every chain rule 0 = 0, the false ones too. It is some particular function, which can cancel but refutes nothing."""

from __future__ import annotations

from collections.abc import Iterator

from ...latex import syntax as s
from ...notation.letters import CONSTANT_LETTERS
from ...notation.names import Mention, Name, mention_of, mentions, spot
from ...notation.records import Head
from ..state.context import Context

_COORDINATES = {(Mention(Name(top)), Mention(Name(bottom))) for top in "xy" for bottom in "xyz"}


def _is_unexplained(cx: Context, mention: Mention) -> bool:
    name = mention.name
    if name in cx.scope.definitions or spot(mention) in cx.names or mention.key in cx.names:
        return False
    kinds = {one.kind for one in cx.run.scope.declarations.get(name, ())}
    equations = (given.equation for given in cx.run.scope.givens.values())
    given = any(one and one.head.mention.name == name for one in equations)
    return not given and not kinds & {"function", "depends", "constant"} and name not in (Name("e"), Name(r"\pi"))


def is_dependent(cx: Context, operand: Mention, variable: Mention, *, partial: bool) -> bool:
    """Whether a name that is differentiated all by itself must be a function of the variable."""
    name = operand.name
    if name.letter.lower() == variable.name.letter.lower() and name.accents == variable.name.accents:
        return False
    constant = name.letter in CONSTANT_LETTERS or operand.key in cx.facts.function
    coordinates = partial and (operand, variable) in _COORDINATES and name not in cx.facts.intermediate
    constant = constant or coordinates
    return _is_unexplained(cx, operand) and (not constant or bool(_variables(cx, name)))


def notice_dependence(cx: Context, name: Name, variable: s.Node) -> None:
    known = _variables(cx, name)
    mention = mention_of(variable)
    if mention:
        cx.facts.intermediate.add(mention.name)
    if variable not in known and not (mention and name in _sources(cx, mention.name)):
        cx.facts.depends_on.learn((name, len(known)), variable)


def _variables(cx: Context, name: Name) -> list[s.Node]:
    found: list[s.Node] = []
    while variable := cx.facts.depends_on.get((name, len(found))):
        found.append(variable)
    return found


def _sources(cx: Context, name: Name) -> set[Name]:
    """Every name that this one depends on, by a derivative or through definitions."""
    found: set[Name] = set()
    pending = [name]
    while pending:
        new = set(_direct(cx, pending.pop())) - found
        found |= new
        pending += new
    return found


def _direct(cx: Context, name: Name) -> Iterator[Name]:
    for node in (*_variables(cx, name), *(one.body for one in cx.scope.definitions.get(name, ()))):
        yield from (mention.name for mention in mentions(node))


def as_function(cx: Context, mention: Mention) -> Head | None:
    """The call that a dependent name stands for. With dy/du, du/dx and dy/dx, it is y(u): x acts through u."""
    variables = _variables(cx, mention.name) if mention.simple else []
    if not variables:
        return None
    names = {one: found.name for one in variables if (found := mention_of(one))}
    indirect = {source for name in names.values() for source in _sources(cx, name) if source != name}
    arguments = tuple(one for one, name in names.items() if name not in indirect)
    return Head(mention, arguments, (",",) * (len(arguments) - 1)) if arguments else None
