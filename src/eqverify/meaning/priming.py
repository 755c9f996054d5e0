"""Before the first pass: gather all that a statement can reach, and note what its form says about the names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..latex import syntax as s
from .context import Choice, Context, spot
from .names import Mention, Name, items_of, mention_of, mentions, simple_name
from .probability import outside_means
from .quotations import find_entry, quoted
from .records import Definition
from .scope import Entry, Scope
from .survey import SIZE_LETTERS, Survey, survey
from .symbols import declaration, is_array

_PLAIN = Choice("rescue", "neighbours")
_CAPITALS = Choice("rescue", "capitals", ("", "with every undeclared capital read as a matrix"))
Surveyed = tuple[Survey, frozenset[Name]]
"""A formula's survey, and its parameters."""


def reachable(scope: Scope, nodes: Sequence[s.Node]) -> tuple[Scope, list[Surveyed], list[Definition]]:
    """The scope with the declarations and givens of every entry that is quoted; and the formulas that may be read."""
    surveys: list[Surveyed] = [
        (survey(node), frozenset()) for node in (*nodes, *(g.node for g in scope.givens.values()))
    ]
    waiting = [one for group in scope.definitions.values() for one in group]
    definitions: list[Definition] = []
    entries: set[Entry] = set()
    letters: set[str] = set()
    for found, _ in surveys:
        for reference in found.references:
            entry = find_entry(scope, reference)
            if entry and entry[0] not in entries:
                entries.add(entry[0])
                own = quoted(entry[0])
                surveys += [(survey(one.part.node), _parameters(one.definitions)) for one in own.statements]
                surveys += [
                    (survey(g.node), frozenset()) for key, g in own.after.givens.items() if key not in scope.givens
                ]
                waiting += [one for group in own.after.definitions.values() for one in group]
                # What the entry states as a condition is for \holds to quote, not to be taken for granted.
                shared = replace(own.before, declarations=own.after.declarations, definitions={})
                scope = replace(shared.merge(scope), definitions=scope.definitions)
        letters.update(name.letter.lower() for name in found.names)
        reached = [one for one in dict.fromkeys(waiting) if one.head.mention.name.letter.lower() in letters]
        if reached:
            waiting = [one for one in waiting if one not in reached]
            definitions += [one for one in reached if one not in definitions]
            surveys += [(survey(one.body), _parameters([one])) for one in reached]
    return scope, surveys, definitions


def _parameters(definitions: Sequence[Definition]) -> frozenset[Name]:
    return frozenset(
        found.name for one in definitions for node in one.head.arguments or () if (found := mention_of(node))
    )


def prime(cx: Context, nodes: Sequence[s.Node], surveys: Sequence[Surveyed]) -> list[Choice]:
    """Returns the choices that were made."""
    run = cx.run
    for group in run.scope.declarations.values():
        for one in group:
            for name in (one.mention.name, *(name for size in one.sizes for name in survey(size).names)):
                run.learn("mentioned", name)
            patterns = {name for index in one.mention.indices for name in survey(index).names}
            for size in (size for node in one.sizes if one.kind == "space" for size in mentions(node)):
                if all(simple_name(index) not in (None, *patterns) for index in size.below):
                    run.learn("label", spot(size))
                    if size.name.letter in SIZE_LETTERS and size.name not in patterns:
                        run.learn("size", size.frozen().key)
                        run.learn("dimension", size.frozen().key)
            if one.mention.name.bold and one.kind != "function":
                run.learn("array", one.mention.key)
    for given in run.scope.givens.values():
        _compared(cx, given.node)
    number_t = any(found.number_t for found, _ in surveys) or bool(run.scope.declarations.get(Name("T")))
    if number_t:
        run.learn("number t")
    declared = any(one.sizes or one.kind != "space" for group in run.scope.declarations.values() for one in group)
    if any(found.inverts for found, _ in surveys) and not declared and not any(found.linear for found, _ in surveys):
        run.learn("unit")
    for found, parameters in surveys:
        for mention in (mention for mention in found.bold if mention.indices or mention.name not in parameters):
            run.learn("array", mention.key)
    choices = []
    for found, parameters in surveys:
        for name in found.names:
            run.learn("mentioned", name)
        for size in found.limits:
            run.learn("label", spot(size))
            if size.name not in parameters and size.name not in found.subscripts:
                run.learn("size", size.frozen().key)
        for name in (name for name in (Name("i"), Name("j")) if name in found.subscripts):
            run.learn("letter", name)
            run.learn("integer", Mention(name).key)
            run.learn("index", Mention(name).key)
        arrays = list(found.arrays)
        if any(_may_be_array(cx, mention) for mention, _ in found.neighbours):
            choices.append(_PLAIN)
            arrays += [] if _PLAIN in run.flips else found.neighbours
        for mention, by_t in arrays:
            power = by_t and number_t and not (cx.prose and not mention.name.letter.startswith("\\"))
            own = mention.name in parameters and not mention.indices
            if not own and not power and _may_be_array(cx, mention):
                run.learn("array", mention.key)
    if any(key[0] == "array" and not key[1][0].bold for key in run.facts if isinstance(key, tuple)):
        run.learn("plain arrays")
        choices.append(_CAPITALS)
        names = [name for found, _ in surveys for name in found.names if name.capital and _CAPITALS in run.flips]
        for mention in (Mention(name) for name in names if name.letter not in (*SIZE_LETTERS, "T")):
            if _may_be_array(cx, mention) and mention.name not in cx.scope.definitions:
                run.learn("array", mention.key)
    if any(name.letter.lower() in ("e", "var", "cov", "v") for found, _ in surveys for name in found.names):
        for name in (name for node in nodes for name in outside_means(node)):
            run.learn("outside", name)
    return choices


def _may_be_array(cx: Context, mention: Mention) -> bool:
    constant = (mention.simple and mention.name in (Name("e"), Name(r"\pi"))) or (
        mention.name == Name("e") and mention.power == s.Letter("T")
    )
    fixed = declaration(cx, mention, "space", "integer") or cx.run.facts.get(("scalar", mention.name))
    wholes = [Mention(name) for name in (mention.name, *mention.name.arrays(2))] if len(mention.below) == 2 else []
    wholes += [Mention(name, (), mention.members) for name in mention.name.arrays(1)] if len(mention.below) == 1 else []
    entry = any(is_array(cx, whole) for whole in wholes)
    return not constant and not fixed and not entry and not mention.name.bold


def _compared(cx: Context, node: s.Node) -> None:
    """A given such as 0 < π < 1 makes its letter a variable, and a number."""
    if isinstance(node, s.Chain) and all(sign.name in ("<", "<=", ">", ">=") for sign in node.relations):
        names = [
            found for side in node.sides for item in items_of(side) if (found := mention_of(item)) and found.simple
        ]
        if len(names) == len(list(mentions(node))) and (len(names) == 1 or isinstance(node.sides[0], s.Listing)):
            for found in names:
                cx.run.learn("letter", found.name)
                if len(node.sides) == 3 or found.name.letter.startswith("\\"):
                    cx.run.learn("scalar", found.name)
