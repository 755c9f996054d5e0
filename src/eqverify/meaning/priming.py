"""Before the first pass: gather all that a statement can reach, and note what its form says about the names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..latex import syntax as s
from ..notation.chance import law_of
from ..notation.letters import COST_LETTERS, DESCRIBING_LETTERS, SIZE_LETTERS
from ..notation.names import Key, Mention, Name, items_of, mention_of, mentions, simple_name, spot
from ..notation.records import Definition, Head
from ..notation.scope import Entry, Scope
from ..notation.stepping import is_label
from ..notation.survey import Survey, survey
from .names.quotations import find_entry, quoted
from .names.symbols import declaration, is_array, is_declared
from .operators.chance.randomness import outside_means
from .state import conventions
from .state.context import Context

_I, _T, _E = Name("I"), Name("T"), Name("e")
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


def prime(cx: Context, nodes: Sequence[s.Node], surveys: Sequence[Surveyed], definitions: Sequence[Definition]) -> None:
    run, defined = cx.run, {one.head.mention.name for one in definitions}
    for group in run.scope.declarations.values():
        for one in group:
            for name in (one.mention.name, *(name for size in one.sizes for name in survey(size).names)):
                cx.facts.mentioned.add(name)
            patterns = {name for index in one.mention.indices for name in survey(index).names}
            for size in (size for node in one.sizes if one.kind == "space" for size in mentions(node)):
                if all(simple_name(index) not in (None, *patterns) for index in size.below):
                    cx.facts.label.add(spot(size))
                    if size.name.letter in SIZE_LETTERS and size.name not in patterns:
                        cx.facts.size.add(size.frozen().key)
                        cx.facts.dimension.add(size.frozen().key)
            if one.mention.name.bold and one.kind != "function":
                _take_for_array(cx, one.mention.key)
            elif one.kind in ("vector", "matrix", "square") or (one.kind == "space" and one.sizes):
                cx.facts.declares_plain_arrays.set()
    for given in run.scope.givens.values():
        _compared(cx, given.node)
        for name in survey(given.node).names:
            if (name.bare and name.letter not in DESCRIBING_LETTERS) or not _only_bounds(given.node):
                cx.facts.in_givens.add(name)
    if any(found.may_count_bits for found, _ in surveys[: len(nodes)]):
        cx.facts.may_count_bits.set()
    for head in (one.head for one in definitions if one.head.mention.indices and not one.literal()):
        cx.facts.has_members.add(head.mention.key)
    for definition in definitions:
        if definition.head.mention.key in survey(definition.body).general and is_label(definition):
            cx.facts.label.add(spot(definition.head.mention))
    number_t = _superscript_letters(cx, surveys, len(nodes))
    declared = any(one.sizes or one.kind != "space" for group in run.scope.declarations.values() for one in group)
    scalars = not declared and not any(found.linear for found, _ in surveys)
    inverts = any(found.inverts for found, _ in surveys)
    if scalars and inverts and cx.prose:
        cx.facts.i_is_one.set()
    for found, parameters in surveys:
        for mention in (mention for mention in found.bold if mention.indices or mention.name not in parameters):
            _take_for_array(cx, mention.key)
    for found, parameters in surveys:
        for name in found.names:
            cx.facts.mentioned.add(name)
        errors = [one for one, _ in (*found.arrays, *found.neighbours) if one.name == _E]
        if errors and ((_E, 1) in found.entries or (not cx.prose and any(one.simple for one in errors))):
            cx.facts.variable.add(_E)  # ‖e‖² and pᵀe
        for name in () if cx.prose or found.linear else found.primed:
            if name not in cx.scope.definitions and not is_declared(cx, Mention(name)):
                cx.facts.usual_call.learn(spot(Mention(name)), Head(Mention(name), (s.Letter("x"),)))
                cx.facts.implicit_function.add(name)
        for called, stem in found.variables:
            if called is None or (called.name not in defined and _is_undeclared_distribution(cx, called)):
                cx.facts.chance_variable.add(stem)
        for name in (name for name in found.names if name.sup in ("*", r"\ast", r"\star")):
            cx.facts.starred.add(None, name)
        for key in found.general:
            cx.facts.has_members.add(key)
        for size in found.limits:
            cx.facts.label.add(spot(size))
            if size.name not in parameters and size.name not in found.subscripts:
                cx.facts.size.add(size.frozen().key)
        for name in (name for name in (Name("i"), Name("j")) if name in found.subscripts):
            cx.facts.variable.add(name)
            cx.facts.integer.add(Mention(name).key)
            cx.facts.index.add(Mention(name).key)
        for mention, by_t in _arrays(cx, found):
            power = by_t and number_t and not (cx.prose and not mention.name.letter.startswith("\\"))
            own = mention.name in parameters and not mention.indices
            if not own and _may_be_array(cx, mention) and (not power or cx.departs(conventions.COUNTING_T)):
                _take_for_array(cx, mention.key)
    if not cx.prose:
        _summed_indices(cx, surveys)
        _acting(cx, surveys)
        _wholes(cx, surveys)
        _possible_arrays(cx, surveys)
        if scalars:
            _beside_identity(cx, surveys, certain=inverts)
    if run.facts.has_plain_arrays and cx.departs(conventions.PLAIN_CAPITALS):
        names = [name for found, _ in surveys for name in found.names if name.capital]
        for mention in (Mention(name) for name in names if name.letter not in (*SIZE_LETTERS, "T")):
            if _may_be_array(cx, mention) and mention.name not in cx.scope.definitions:
                _take_for_array(cx, mention.key)
    if any(name.letter.lower() in ("e", "var", "cov", "v", "p", "pr") for found, _ in surveys for name in found.names):
        for name in (name for node in nodes for name in outside_means(node)):
            cx.facts.outside_means.add(name)


def _is_undeclared_distribution(cx: Context, mention: Mention) -> bool:
    lawful = any(isinstance(one.node, s.Chain) and law_of(one.node.sides[-1]) for one in cx.run.scope.givens.values())
    known = is_declared(cx, mention)
    return not known and not (lawful and mention.name.letter == "P")


def _superscript_letters(cx: Context, surveys: Sequence[Surveyed], own: int) -> bool:
    """Whether T is a number; that of t is learnt too. The surveys are the statement's `own`, then the givens'."""
    declarations, givens = cx.run.scope.declarations, len(cx.run.scope.givens)
    sizes = [size for group in declarations.values() for one in group for size in one.sizes]
    if Name("t") in declarations or any(found.number_small_t for found, _ in surveys):
        cx.facts.small_t_is_number.set()
    declared = any(one.kind != "function" for one in declarations.get(_T, ()))
    used = any(found.number_t for found, _ in (*surveys[:own], *surveys[own + givens :]))
    if (declared or _T in cx.facts.variable) and not (
        cx.prose or used or any(_T in survey(one).names for one in sizes)
    ):
        cx.facts.t_is_exponent.set()
    if declared or any(found.number_t for found, _ in surveys):
        cx.facts.t_is_number.set()
    return bool(cx.facts.t_is_number)


def _arrays(cx: Context, found: Survey) -> list[tuple[Mention, bool]]:
    """The plain letters to take for arrays, each with whether only a plain `T` says so."""
    certain = [one for one in found.vectors if not cx.prose and one[0].name not in cx.facts.variable]
    arrays = [*found.arrays, *certain]
    for callee, argument in found.arguments:
        if any(one.head.arguments for one in cx.scope.definitions.get(callee, ())) or cx.run.declared(
            callee, "function"
        ):
            arrays = _without(arrays, argument)
    trailing = [last for first, last in found.endings if any(first.key == one.key for one, _ in arrays)]
    if any(_may_be_array(cx, mention) for mention in trailing) and cx.departs(conventions.TRAILING_NUMBER):
        arrays = [one for one in arrays if one[0] not in trailing]
    squares = [one for one in found.squares if _may_be_array(cx, one) and one.name not in cx.scope.definitions]
    if squares and not cx.departs(conventions.SMALL_MATRIX):
        for mention in squares:
            cx.facts.matrix.add(mention.key)
            arrays.append((mention, False))
    if any(_may_be_array(cx, mention) for mention, _ in found.neighbours):
        # In ‖x − μ‖² = Σ (xᵢ − μ)², only the letter whose entries are written is a vector.
        keys = {mention.key for mention, _ in found.neighbours}
        entries = {name for name, slots in found.indexed if slots == ("_",) and (name, slots) not in keys}
        indexed = [one for one in found.neighbours if one[0].name in entries]
        fewer = 0 < len(indexed) < len(found.neighbours) and cx.departs(conventions.INDEXED_NEIGHBOURS)
        arrays += [] if cx.departs(conventions.NEIGHBOURS) else indexed if fewer else found.neighbours
    return arrays


def _without(arrays: list[tuple[Mention, bool]], mention: Mention) -> list[tuple[Mention, bool]]:
    """Less one of its occurrences."""
    place = next((place for place, (one, _) in enumerate(arrays) if one == mention), len(arrays))
    return [*arrays[:place], *arrays[place + 1 :]]


def _summed_indices(cx: Context, surveys: Sequence[Surveyed]) -> None:
    """A letter that is summed over, and is only ever a subscript, is an index in the givens too: Var(T_b) = σ²."""
    summed = {name for found, _ in surveys for name in found.summed}
    for name in summed.difference(*(found.alone for found, _ in surveys)) if cx.run.scope.givens else ():
        cx.facts.index.add(Mention(name).key)


def _acting(cx: Context, surveys: Sequence[Surveyed]) -> None:
    """The plain A of A**x** is a matrix if its entries are written."""
    for found, parameters in surveys:
        for one in found.acting:
            taken = one.name in parameters or one.name in cx.scope.definitions
            if not taken and _may_be_array(cx, one.plain) and _has_entries(one.name, surveys):
                _take_for_array(cx, one.key)


def _has_entries(name: Name, surveys: Sequence[Surveyed]) -> bool:
    wanted = {(name, 2), (Name(name.letter.lower()), 2)} if name.capital else {(name, 1)}
    return any(wanted & found.entries for found, _ in surveys)


def _undeclared(cx: Context, surveys: Sequence[Surveyed]) -> list[Name]:
    """The plain letters that stand alone, and are not yet known to be arrays or numbers."""
    names = dict.fromkeys(name for found, parameters in surveys for name in found.alone if name not in parameters)
    letters = (name for name in names if not name.word and name.letter not in (*SIZE_LETTERS, "T"))
    mentioned = (Mention(name) for name in letters if name not in cx.scope.definitions)
    return [one.name for one in mentioned if _may_be_array(cx, one) and not is_array(cx, one)]


def _wholes(cx: Context, surveys: Sequence[Surveyed]) -> None:
    """A plain w beside wᵢ is a number of its own, or else the vector that they make up."""
    if not any(found.entries for found, _ in surveys):
        return
    names = [
        name for name in _undeclared(cx, surveys) if name.letter not in COST_LETTERS and _has_entries(name, surveys)
    ]
    for name in names if names and cx.departs(conventions.WHOLE_ARRAY) else ():
        _take_for_array(cx, Mention(name).key)


def _possible_arrays(cx: Context, surveys: Sequence[Surveyed]) -> None:
    """u × v, |A|, ∇ₓ f(Ax) and Aᵗ make sense of numbers, and another sense of arrays."""
    for found, parameters in surveys:
        for convention, written in (
            (conventions.CROSSED_VECTORS, found.crossed),
            (conventions.BARRED_CAPITAL, found.barred),
            (
                conventions.PLAIN_GRADIENT,
                [one for pair in found.mapped if pair[1].name in found.by_nabla for one in pair],
            ),
            (conventions.LETTER_TRANSPOSE, () if cx.facts.small_t_is_number else found.lettered),
        ):
            free = (one for one in written if one.name not in parameters and one.name not in cx.scope.definitions)
            for one in free:
                if _may_be_array(cx, one) and not is_array(cx, one) and cx.departs(convention):
                    _take_for_array(cx, one.key)


def _beside_identity(cx: Context, surveys: Sequence[Surveyed], *, certain: bool) -> None:
    """Beside a plain I, capitals may be matrices. If one of them is inverted, they are."""
    if not any(_I in found.alone for found, _ in surveys):
        return
    names = [name for name in _undeclared(cx, surveys) if name.capital]
    if _I in names and len(names) > 1 and (certain or cx.departs(conventions.PLAIN_IDENTITY)):
        for name in names:
            _take_for_array(cx, Mention(name).key)


def _may_be_array(cx: Context, mention: Mention) -> bool:
    constant = mention.simple and mention.name in (_E, Name(r"\pi")) and mention.name not in cx.facts.variable
    fixed = declaration(cx, mention, "space", "integer") or mention.name in cx.facts.scalar
    wholes = [Mention(name) for name in (mention.name, *mention.name.arrays(2))] if len(mention.below) == 2 else []
    wholes += [Mention(name, (), mention.members) for name in mention.name.arrays(1)] if len(mention.below) == 1 else []
    entry = any(is_array(cx, whole) for whole in wholes)
    return not constant and not fixed and not entry and not mention.name.bold


def _only_bounds(node: s.Node) -> bool:
    """σ > 0 and x̄ > 0 do not say what these describe."""
    if not isinstance(node, s.Chain) or any(sign.name not in ("<", "<=", ">", ">=", "!=") for sign in node.relations):
        return False
    named = [side for side in node.sides if any(one.name != Name(r"\pi") for one in mentions(side))]
    return len(named) == 1 and all(map(mention_of, items_of(named[0])))


def _compared(cx: Context, node: s.Node) -> None:
    """A given such as 0 < π < 1 makes its letter a variable, and a number."""
    if isinstance(node, s.Chain) and all(sign.name in ("<", "<=", ">", ">=") for sign in node.relations):
        names = [
            found for side in node.sides for item in items_of(side) if (found := mention_of(item)) and found.simple
        ]
        if len(names) == len(list(mentions(node))) and (len(names) == 1 or isinstance(node.sides[0], s.Listing)):
            for found in names:
                cx.facts.variable.add(found.name)
                if len(node.sides) == 3 or found.name.letter.startswith("\\"):
                    cx.facts.scalar.add(found.name)


def _take_for_array(cx: Context, key: Key) -> None:
    cx.facts.array.add(key)
    if not key[0].bold:
        cx.facts.variable.add(key[0])
        cx.facts.has_plain_arrays.set()
