"""P(A ∪ B | C) and P(X ≥ a). A named event is a variable that is 1 or 0, and any other is the mean of its indicator."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from ....core import chance as c
from ....core import terms as t
from ....core.terms import ONE, ZERO, Term
from ....latex import syntax as s
from ....notation.chance import Arguments, Variable, call_of, complemented, stem_of, variables_of
from ....notation.letters import EVENT_LETTERS
from ....notation.names import Mention, Name, is_usual_index, literal_of, mention_of, spot
from ....notation.rows import Row
from ...names.opaque import shown_as
from ...state import conventions
from ...state.context import Context
from .distributions import family_of, joint, make_vague, notice_use
from .randomness import averaging
from .variables import Unmodelled, named, notice, outcomes

_TESTS = frozenset({"<", "<=", ">", ">=", "!=", "=", "in"})
_MOST_EVENTS = 5
_PROBABILITIES = (Name("P"), Name("Pr"), Name("P", "bb"))


def _parts(node: s.Node) -> tuple[str, Sequence[s.Node]] | None:
    """The operation on events that a node is, and its operands."""
    if inner := complemented(node):
        return "not", (inner,)
    match node:
        case s.Mark("emptyset"):
            return "or", ()
        case s.Brackets("(", body, ")") if not isinstance(body, s.Listing):
            return "and", (body,)
        case s.Logic(operands, (s.Operator("and" | "or" as word), *_)):
            return word, operands
        case s.Sum(signs, terms) if not signs[0].name and len({sign.name for sign in signs}) == 2:
            if signs[1].name == "setminus":
                return "and", (terms[0], *map(s.Not, terms[1:]))
            return {"cap": ("and", terms), "cup": ("or", terms)}.get(signs[1].name)
        case s.Product((first, s.Letter(r"\Delta"), second)) if _is_event(first) and _is_event(second):
            return "either", (first, second)
        case s.Product(factors, signs) if not any(sign.name for sign in signs):
            tosses = len(set(factors)) < len(factors) or s.Letter("T") in factors  # HH and HT are sequences
            return ("and", factors) if not tosses and all(_is_event(one) for one in factors) else None
    return None


def _atoms(node: s.Node) -> Iterator[s.Node]:
    if found := _parts(node):
        for operand in found[1]:
            yield from _atoms(operand)
    else:
        yield node


def _is_event(node: s.Node) -> bool:
    return all(
        (one := mention_of(atom)) and one.name.capital and not one.name.bold and not one.power for atom in _atoms(node)
    )


def _holds(node: s.Node, truths: Mapping[Mention | None, bool]) -> bool:
    found = _parts(node)
    if found is None:
        return truths[mention_of(node)]
    results = [_holds(operand, truths) for operand in found[1]]
    if found[0] == "either":
        return results[0] != results[1]
    return not results[0] if found[0] == "not" else all(results) if found[0] == "and" else any(results)


def _is_test(node: s.Node) -> bool:
    return all(isinstance(atom, s.Chain) and {sign.name for sign in atom.relations} <= _TESTS for atom in _atoms(node))


def _is_certain(cx: Context, event: Mention) -> bool:
    """Ω is the sample space, and by one convention so are S and U."""
    name = event.name
    if not event.simple or not name.bare or name.letter not in (r"\Omega", "S", "U"):
        return False
    return name.letter == r"\Omega" or cx.departs(conventions.USUAL_MEANING, name.shown(), "the sample space", at=name)


def _is_named_event(cx: Context, node: s.Node) -> bool:
    mention = mention_of(node)
    if not _is_event(node) or mention is None or _parts(node):
        return _is_event(node)
    if _is_certain(cx, mention):
        return True
    stem = stem_of(mention.name)
    usual = mention.name.letter in EVENT_LETTERS and stem not in cx.facts.has_values and spot(mention) not in cx.names
    numbered = all(literal_of(index) is not None for index in mention.indices)
    return stem in cx.facts.event or (usual and numbered and not cx.facts.lists_values)


def excludes(cx: Context, left: s.Node, sign: str, right: s.Node) -> bool:
    """Whether a given says that some event cannot happen, as A ∩ B = ∅ and A ⊆ B do. If so, that is learnt."""
    if cx.claiming or cx.averaging or not any(name in cx.facts.mentioned for name in _PROBABILITIES):
        return False
    call = call_of(left) if sign == "=" and right == s.Number("0") else None
    if call and (name := mention_of(call[0])) and name.simple and name.name.letter in ("P", "Pr"):
        event = getattr(Row.of(left).factors[-1], "body", left)
    elif sign == "=" and right == s.Mark("emptyset"):
        event = left
    elif sign in ("subset", "subseteq"):
        event = s.Logic((left, s.Not(right)), (s.Operator("and"),))
    else:
        return False
    atoms = list(_atoms(event))
    if len(atoms) < 2 or not all(_is_named_event(cx, atom) for atom in atoms):
        return False
    cx.facts.impossible_events.add(None, event)
    make_vague(cx, Name("P"))  # a counterexample would show the distribution before it is conditioned
    return True


def with_complements(cx: Context, mention: Mention, arguments: Arguments) -> Arguments:
    """By one convention, the A′ of P(A′) and the (A ∪ B)′ of P((A ∪ B)′) are complements."""

    def unprimed(node: s.Node) -> s.Node | None:
        if not isinstance(node, s.Scripts) or node.primes != 1 or node.sup:
            return None
        event = s.transform(replace(node, primes=0) if node.sub else node.base, unprimed)
        if not _is_event(event) or (not _parts(event) and not cx.departs(conventions.PRIMED_EVENT)):
            return None
        return s.Not(event, start=node.start, end=node.end)

    if family_of(mention.name).letter != "P":
        return arguments
    own, given = (tuple(s.transform(item, unprimed) for item in part) for part in (arguments.own, arguments.given))
    return replace(arguments, own=own, given=given)


def are_events(cx: Context, mention: Mention, arguments: Arguments) -> bool:
    items = (*arguments.own, *arguments.given)
    if family_of(mention.name).letter not in "pP":
        return False
    if any(_is_test(item) and variables_of([item]) is None for item in items) or any(map(_compares_two, items)):
        return True
    if mention.name.letter == "p":
        return any(_parts(item) and _is_event(item) and not mention_of(item) for item in items)
    return any(_is_named_event(cx, item) for item in items)


def _compares_two(item: s.Node) -> bool:
    """P(X = Y) is about two random variables."""
    names = [mention_of(side) for side in item.sides] if isinstance(item, s.Chain) else [None]
    return all(one and one.name.letter in "XYZ" for one in names)


def read_events(cx: Context, name: s.Node, arguments: Arguments, whole: s.Node) -> Term:
    mention = mention_of(name)
    assert mention is not None
    if all(map(_is_test, arguments.own)):
        if mention.indices or mention.name.sub or arguments.parameters:
            raise Unmodelled
        inner = replace(cx, averaging=True)
        tests = tuple(_condition(inner, item) for item in arguments.own)
        indicator = t.Indicator(tests[0] if len(tests) == 1 else t.And(tests))
        term = averaging(cx, [indicator], arguments.given)(indicator)
        return shown_as(cx, whole, term)
    items = (*arguments.own, *arguments.given)
    named_events = [item for item in items if _is_event(item) and (_parts(item) or _is_named_event(cx, item))]
    others = [
        variables_of([item for item in part if item not in named_events]) for part in (arguments.own, arguments.given)
    ]
    if others[0] is None or others[1] is None or any(one.last for part in others for one in part or ()):
        raise Unmodelled
    notice_use(cx, name, arguments)
    own, given = ([item for item in part if item in named_events] for part in (arguments.own, arguments.given))
    # A distribution in which an event is impossible is any distribution, given that it does not happen.
    given += map(s.Not, cx.facts.impossible_events.of(None))
    probability = _Cells(cx, mention.plain, arguments.parameters)
    both, conditions = probability.of([*own, *given], [*others[0], *others[1]]), probability.of(given, others[1])
    if isinstance(both, c.Density) and (isinstance(conditions, c.Density) or conditions == ONE):
        known = conditions.outcomes if isinstance(conditions, c.Density) else ()
        new = tuple(one for one in both.outcomes if one not in known)
        return shown_as(cx, whole, replace(both, outcomes=new, given=known) if new else ONE)
    return shown_as(cx, whole, both if conditions == ONE else t.Div(both, conditions))


def _condition(cx: Context, node: s.Node) -> Term:
    found = _parts(node)
    if found is None:
        return cx.condition(node)
    parts = tuple(_condition(cx, operand) for operand in found[1])
    return t.Not(parts[0]) if found[0] == "not" else t.And(parts) if found[0] == "and" else t.Or(parts)


class _Cells:
    """A compound event's probability, as a sum over the ways in which its named events can make it true."""

    def __init__(self, cx: Context, mention: Mention, parameters: Sequence[s.Node]) -> None:
        self.cx, self.mention, self.parameters = cx, mention, parameters

    def of(self, events: Sequence[s.Node], others: Sequence[Variable]) -> Term:
        cx, family = self.cx, family_of(self.mention.name)
        atoms = list(dict.fromkeys(filter(None, (mention_of(atom) for event in events for atom in _atoms(event)))))
        certain: dict[Mention | None, bool] = {atom: True for atom in atoms if _is_certain(cx, atom)}
        atoms = [atom for atom in atoms if atom not in certain]
        if not atoms and not others:
            return ONE if all(_holds(event, certain) for event in events) else ZERO
        if len(atoms) > _MOST_EVENTS or any(one.name in cx.scope.definitions for one in atoms):
            raise Unmodelled
        # Ã may be the complement, the Aᵢ a partition, and P_B conditional.
        if any(one.name.accents or any(map(is_usual_index, one.indices)) for one in atoms) or self.mention.below:
            make_vague(cx, family)
        notice(cx, family, [*(Variable(one, one.name.base) for one in atoms if one.simple and one.name.bare), *others])
        variables = []
        for atom in atoms:
            stem = stem_of(atom.name)
            cx.facts.event.add(stem)
            cx.facts.listed.add(stem)
            cx.facts.chance_variable.add(stem)
            cx.run.implied[c.Values(stem, (ONE, ZERO), of_events=True)] = None
            variables.append(c.Outcome(stem, *named(cx, atom), ONE, None, atom.name.shown()))
        symbol, values, below = joint(cx, self.mention, self.parameters)
        rest, cells = outcomes(cx, family, others), []
        for truths in product((True, False), repeat=len(atoms)):
            if all(_holds(event, certain | dict(zip(atoms, truths, strict=True))) for event in events):
                cell = (replace(one, value=ONE if true else ZERO) for one, true in zip(variables, truths, strict=True))
                cells.append(c.Density(symbol, values, (*cell, *rest), (), below))
        return cells[0] if len(cells) == 1 else t.Add(tuple(cells)) if cells else ZERO
