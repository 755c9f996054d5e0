"""What each statement of a formula is for, as far as its form and the scope can tell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..latex import syntax as s
from ..record import record
from ..results import Role
from .names import items_of, mention_of, mentions, offset_of
from .outline import Part, is_goal, objective_of
from .phrases import declarations, only_declares, phrase
from .records import Definition, Head, definable, head_of, is_standard, mentions_itself
from .rows import Row, base_of, differential_at, is_derivative
from .scope import Scope
from .stepping import is_stepping

Basis = Literal[
    "forced",
    "marked",
    "new-name",
    "both-sides",
    "declaration",
    "expression",
    "arithmetic",
    "derivative",
    "chain",
    "redefinition",
    "unsure",
]
_ORDERS = ("<", "<=", ">", ">=", "!=", "succ", "succeq")
_CHECKABLE = ("=", "approx", "simeq", "equiv", "<", "<=", ">", ">=", "!=", "propto")
_CONSTANTS = {"e": "2.", r"\pi": "3."}
"""How the decimals of each begin."""
_RESERVED = ("E", "V", "Var", "Cov", "var", "cov", r"\Gamma")


@record
class Judged:
    part: Part
    role: Role
    basis: Basis
    definitions: tuple[Definition, ...] = ()
    """Those that enter the scope."""


def assign_roles(scope: Scope, parts: Sequence[Part], forced: Role | None) -> tuple[list[Judged], Scope]:
    """The roles, and the scope after the formula. A forced role does not reach "where" and "subject to"."""
    judged: list[Judged] = []
    known = scope.with_definitions(one for part in parts for one in _natural(scope, scope, part).definitions)
    for part in parts:
        one = _natural(scope, known, part)
        if one.basis == "new-name" and any(_undoes(one, earlier) for earlier in judged):
            one = Judged(part, "claim", "unsure")
        if forced and not part.keyword and not isinstance(part.node, s.Clause):
            found = tuple(scope.definitions_of(part)) if forced == "definition" else ()
            one = Judged(part, forced, "forced", found) if found or forced != "definition" else one
        judged.append(one)
    for one in judged:
        if one.definitions:
            scope = scope.with_definitions(one.definitions)
        elif one.role == "condition" and one.part.keyword != "subject to":
            scope = scope.assuming(one.part)
    return judged, scope


def _undoes(later: Judged, earlier: Judged) -> bool:
    """After γ = log σ², the statement σ = exp(γ/2) solves a definition for one of its parts, and defines nothing."""
    return any(
        old.head.mention.simple and mentions_itself(new.head, old.body) and mentions_itself(old.head, new.body)
        for old in earlier.definitions
        for new in later.definitions
    )


def _natural(scope: Scope, known: Scope, part: Part) -> Judged:
    node = part.node
    if isinstance(node, s.Clause):
        return (
            Judged(part, "condition", "declaration")
            if phrase(node.parts, part.source)
            else Judged(part, "notation", "expression")
        )
    if isinstance(node, s.Logic | s.Not):
        return Judged(part, "condition", "marked") if part.keyword else Judged(part, "claim", "unsure")
    if not isinstance(node, s.Chain):
        return Judged(part, "notation", "expression")
    signs = [sign.name for sign in node.relations]
    if part.keyword == "subject to" or any(sign.note.strip() == "!" for sign in node.relations):
        return Judged(part, "condition", "marked")
    if declarations(node, part.source) or only_declares(node) or signs[0] in ("in", "sim"):
        return Judged(part, "condition", "declaration")
    if naming := _naming(scope, part, node):
        return naming
    if part.keyword:
        return Judged(part, "condition", "marked")
    if not any(sign in _CHECKABLE for sign in signs):
        return Judged(part, "notation", "marked")
    if all(map(_is_closed, node.sides)):
        return Judged(part, "claim", "arithmetic")
    if all(sign in _ORDERS for sign in signs) and all(
        _is_closed(side) or _are_free(known, side) for side in node.sides
    ):
        return Judged(part, "condition", "declaration")
    zero = any(isinstance(end, s.Number) and end.digits == "0" for end in (node.sides[0], node.sides[-1]))
    if not zero and signs[0] == "=" and _is_worked(known, node.sides[0]):
        return Judged(part, "claim", "derivative")
    return Judged(part, "claim", "chain" if len(signs) > 1 and not zero and set(signs) <= {"=", "approx"} else "unsure")


def _naming(scope: Scope, part: Part, node: s.Chain) -> Judged | None:
    """A statement with a name alone on its left."""
    sign, found = node.relations[0].name, tuple(scope.definitions_of(part))
    if sign in ("+=", "-=") or (sign == "gets" and not found):
        return Judged(part, "update", "marked")
    if not found:
        return None
    head = found[0].head
    name = head.mention.name
    stepping = any((letter := offset_of(index)) and letter[1] > 0 for index in head.mention.indices)
    if sign == "gets":
        return Judged(part, "update", "marked", found if stepping else ())
    if name.letter in _RESERVED and head.arguments is not None and (name.letter != "V" or name.font) and sign == "=":
        return None
    if name.bare and head.mention.simple and name.letter in _CONSTANTS and _is_closed(node.sides[1]) and sign == "=":
        value = node.sides[1]  # in "episode e = 1" and "the weight π = 0.5" the letter is a variable
        variable = len(node.sides) == 2 and isinstance(value, s.Number) and value.digits[:2] != _CONSTANTS[name.letter]
        return Judged(part, "notation", "marked") if variable else None
    if is_standard(name) and head.arguments and all(map(_is_closed, node.sides)) and sign == "=" and not part.keyword:
        return None  # sin(30) = 0.5 gives a value of a function that has a meaning already
    again = any(one.key == head.mention.key for one in mentions(found[0].body))
    if head.arguments and again and sign == "=" and not is_stepping(found[0]):
        return None  # f(x) = f(0) + ... and p(a, b) = p(a | b) p(b) say something about f and p
    if mentions_itself(head, found[0].body) and not head.arguments:
        return Judged(part, "condition" if part.keyword else "update", "both-sides")
    if is_next_step(head):
        return Judged(part, "update", "marked", found)
    if sign != "=" or (part.keyword and not is_standard(name)):
        return Judged(part, "definition", "marked", found)
    return (
        Judged(part, "definition", "new-name", found) if scope.is_new(head) else Judged(part, "claim", "redefinition")
    )


def is_next_step(head: Head) -> bool:
    return any(word in head.mention.name.sup + head.mention.name.sub for word in ("next", "new"))


def _is_closed(node: s.Node) -> bool:
    bound = {
        part.sub.sides[0] for part in s.walk(node) if isinstance(part, s.Scripts) and isinstance(part.sub, s.Chain)
    }
    for row in (Row.of(part) for part in s.walk(node) if isinstance(part, s.Product)):
        if isinstance(sign := row.factors[0], s.Scripts) and sign.base == s.Mark("int") and sign.sup:
            bound.update(*(row.factors[at : at + 2] for at in range(len(row)) if differential_at(row, at)))
    return all(
        is_standard(one.name) or (one.name.bare and (one.name.letter in ("e", r"\pi") or one.name.base in bound))
        for one in mentions(node)
    )


def _are_free(scope: Scope, node: s.Node) -> bool:
    names = [mention_of(item) for item in items_of(node)]
    return all(one and not one.power and one.name not in scope.definitions for one in names)


def _is_worked(scope: Scope, node: s.Node) -> bool:
    """Whether this is a derivative of something that can be differentiated: a defined name, or an expression."""
    row = Row.of(node)
    first = row.factors[0]
    if isinstance(first, s.Frac) and is_derivative(first):
        top = Row.of(first.numerator)
        operand = top.part(1) if len(top) > 1 else row.part(1) if len(row) > 1 else None
    elif base_of(first) in (s.Mark("nabla"), s.Mark("partial")) and len(row) > 1:
        operand = row.part(1)
    else:
        name = mention_of(first)
        return bool(name and name.name.primes and any(key.letter == name.name.letter for key in scope.definitions))
    head = operand and (definable(operand) or head_of(operand))
    return operand is not None and (
        not head or head.mention.name in scope.definitions or is_standard(head.mention.name)
    )


def sides_of(part: Part) -> tuple[s.Node, ...]:
    """The sides of a statement. "Minimize f" has the one side f."""
    objective = objective_of(part.node) if is_goal(part.node) else None
    return (objective,) if objective else part.sides
