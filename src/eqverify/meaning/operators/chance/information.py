"""Entropy, cross-entropy, the divergences of Kullback and Leibler and of Jensen and Shannon, and mutual information."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.functions import apply
from ....core.shapes import is_column, shape_of
from ....core.terms import ONE, TWO, ZERO, Symbol, Term
from ....core.tree import free_symbols, substitute
from ....latex import syntax as s
from ....notation.chance import Variable, call_of, is_usual_distribution, variables_of
from ....notation.letters import DISTRIBUTION_LETTERS
from ....notation.names import Known, Mention, Name, items_of, mention_of, mentions
from ....notation.records import Head
from ....notation.survey import survey
from ...names.definitions import matching, passed
from ...names.opaque import shown_as
from ...names.ranges import implied_range
from ...names.symbols import declaration, is_array
from ...state import conventions, shapes
from ...state.context import Context
from .densities import density
from .distributions import true_distribution
from .laws import named_law, parameters_of, stated_after_tilde
from .measures import drawn_by, is_too_early, measure, weight_at
from .variables import Unmodelled, bind

Averaging = Callable[[Term, Term], Term]
"""The mean under the first density, or mass, of the second term."""


def kind_of_information(cx: Context, mention: Mention, body: s.Node) -> str | None:
    """KL, JS, H or I, if that is what a name before these brackets is."""
    name = mention.frozen().name
    if name in cx.scope.definitions or declaration(cx, mention, "function", "space") or mention.members:
        return None
    letters = "".join(re.findall(r"[A-Z]", re.sub(r"\\[a-z]+", "", name.letter + name.sub)))
    signs = {sign.name for sign in body.separators} if isinstance(body, s.Listing) else set()
    if letters in ("KL", "DKL", "KLD", "JS", "DJS", "JSD") or (letters == "D" and signs == {"‖"} and not name.sub):
        return ("JS" if "JS" in letters else "KL") if len(items_of(body)) == 2 else None
    if name.letter == "I" and not name.sub and ";" in signs:
        return "I"
    return "H" if name.letter == "H" and not name.bold and not name.sub and _suits_entropy(cx, body) else None


def _suits_entropy(cx: Context, body: s.Node) -> bool:
    """H(x) is as often a Hessian or a step function."""
    first = items_of(body)[0]
    call = call_of(first)
    name = call and mention_of(call[0])
    if _has_random_letter(body):
        return True
    if not name:
        return not mentions(first) or any(is_usual_distribution(one.name) for one in mentions(first))
    usual = name.name.letter in (*DISTRIBUTION_LETTERS, "y") or name.name.capital
    return usual or name.name in cx.facts.distribution or named_law(cx, first) is not None or _is_sequence(cx, name)


def read_information(cx: Context, mention: Mention, body: s.Node, whole: s.Node) -> Term | None:
    """None if it is none of them. Raises `Unmodelled` if it is, and cannot be read."""
    kind, items = kind_of_information(cx, mention, body), items_of(body)
    signs = [sign.name for sign in body.separators] if isinstance(body, s.Listing) else []
    if kind is None:
        return None
    if kind == "I" or (kind == "H" and _are_random(cx, items, signs)):
        return _in_units(cx, whole, _of_variables(cx, kind, items, signs))
    if kind == "H" and _has_random_letter(body) and not any(is_usual_distribution(one.name) for one in mentions(body)):
        raise Unmodelled
    if len(items) > 2 or (kind == "H" and set(signs) - {","}):
        raise Unmodelled
    weights, mean = _of_numbers(cx, items) or _of_sequences(cx, items, whole) or _of_distributions(cx, kind, items)
    first, last = weights[0], weights[-1]
    if kind == "JS":
        middle = t.Div(t.Add((first, last)), TWO)
        term: Term = t.Div(t.Add(tuple(mean(one, apply("log", t.Div(one, middle))) for one in weights)), TWO)
    else:
        term = mean(first, apply("log", t.Div(first, last))) if kind == "KL" else t.Neg(mean(first, apply("log", last)))
    return _in_units(cx, whole, term)


def _in_units(cx: Context, whole: s.Node, term: Term) -> Term:
    bits = cx.facts.may_count_bits and cx.departs(conventions.BITS)
    return shown_as(cx, whole, t.Div(term, apply("log", TWO)) if bits else term)


def _has_random_letter(node: s.Node) -> bool:
    return any(one.name.letter in "XYZ" and not one.name.bold for one in mentions(node))


def _are_random(cx: Context, items: Sequence[s.Node], signs: Sequence[str]) -> bool:
    """Capitals are random variables, but for the P and Q of distributions."""
    variables = variables_of(items) or []
    names = [one.mention.name for one in variables]
    return (
        bool(names)
        and not any(
            name.letter in "pqPQ" or name.letter == r"\pi" or name in cx.facts.distribution for name in names[:1]
        )
        and ("|" in signs or all(name.capital for name in names))
    )


def _of_variables(cx: Context, kind: str, items: Sequence[s.Node], signs: Sequence[str]) -> Term:
    groups: dict[str, list[s.Node]] = {"": [items[0]], ";": [], "|": []}
    place = ""
    for sign, item in zip(signs, items[1:], strict=True):
        if sign != "," and (sign not in groups or groups[sign] or place == "|"):
            raise Unmodelled
        place = place if sign == "," else sign
        groups[place].append(item)
    first, second, given = (variables_of(group) for group in groups.values())
    if first is None or second is None or given is None or bool(second) != (kind == "I"):
        raise Unmodelled
    if any(one.is_set for one in (*first, *second)) or any(
        one.mention.name in cx.scope.definitions for one in (*first, *second, *given)
    ):
        raise Unmodelled
    if len(first) == 1 and not second and not given and (stated := stated_after_tilde(cx, first[0].mention)):
        weights, mean = _of_distributions(stated[0], kind, [stated[1]])
        return t.Neg(mean(weights[0], apply("log", weights[0])))
    fixed = [one for one in given if one.is_set]
    drawn = list(dict.fromkeys((*first, *second, *(one for one in given if not one.is_set))))
    inner, bounds = bind(cx, drawn)

    def chance(own: Sequence[Variable], known: Sequence[Variable]) -> Term:
        new = [one for one in dict.fromkeys(own) if one not in known]
        return density(inner, *true_distribution(cx), new, list(dict.fromkeys(known))) if new else ONE

    _take_for_discrete(cx, drawn)
    surprise = t.Div(chance(first, [*second, *given]), chance(first, given)) if second else chance(first, given)
    mean_term = c.Mean(bounds, chance(drawn, fixed), apply("log", surprise))
    return mean_term if second else t.Neg(mean_term)


def _take_for_discrete(cx: Context, variables: Sequence[Variable]) -> None:
    """An entropy is Shannon's, unless its variable is integrated over."""
    for one in (one for one in variables if one.stem not in cx.facts.continuous_variable):
        if one.mention.name.unbolded not in cx.facts.differentiated_by:
            cx.run.implied[c.Values(one.stem)] = None


def _is_number(cx: Context, mention: Mention) -> bool:
    if mention.name.bold or is_array(cx, mention) or _is_sequence(cx, mention):
        return False
    stated = mention.name in cx.facts.scalar or bool(declaration(cx, mention, "space"))
    return stated or mention.key in cx.facts.stands_alone


def _of_numbers(cx: Context, items: Sequence[s.Node]) -> tuple[list[Term], Averaging] | None:
    """A number between 0 and 1 stands for a coin."""

    def is_number(node: s.Node) -> bool:
        called = named_law(cx, node) is not None or bool((call := call_of(node)) and call[1])
        return not called and all(_is_number(cx, one) for one in mentions(node))

    for item in (item for item in items if isinstance(item, s.Sum) and s.Number("1") in item.terms):
        for one in (one for one in mentions(item) if one.simple and not one.name.bold):
            cx.facts.scalar.add(one.name)  # 1 − p is no distribution
    if not all(map(is_number, items)):
        return None
    side = Symbol("side", tag=-1)
    values = [cx.read(item) for item in items]
    coins = [t.Var(replace(side, tag=-1 - place)) for place in range(len(values))]
    for value in (value for value in values if free_symbols(value)):
        cx.run.implied[t.And((t.Rel(">", value, ZERO), t.Rel("<", value, ONE)))] = None

    def mean(weight: Term, body: Term) -> Term:
        faces = (values, [t.Add((ONE, t.Neg(value))) for value in values])
        return t.Add(
            tuple(
                substitute(t.Mul((weight, body)), {coin.symbol: value for coin, value in zip(coins, face, strict=True)})
                for face in faces
            )
        )

    return list(coins), mean


def _is_sequence(cx: Context, mention: Mention) -> bool:
    indexed = replace(mention, below=(*mention.below, s.Letter("k")))
    return not mention.name.bold and (indexed.key in cx.facts.family or bool(cx.definitions(Head(indexed))))


def _mass(cx: Context, node: s.Node, index: Term) -> Term | None:
    """Entry `index` of a distribution that is a vector or a sequence."""
    mention = mention_of(node)
    if mention and not mention.power and _is_sequence(cx, mention):
        return cx.named(Head(replace(mention, below=(*mention.below, Known(index)))), node)
    arrays = survey(node).linear or any(is_array(cx, one) for one in mentions(node))
    call = call_of(node)
    name = call and call[1] and mention_of(call[0])
    if not arrays or named_law(cx, node) or (name and is_usual_distribution(name.name)):
        return None
    if mention and not mention.name.bold and not is_array(cx, mention):
        return None
    value = passed(cx, node).term
    return shapes.entry(cx, value, (index,)) if value is not None and is_column(value) else None


def _of_sequences(cx: Context, items: Sequence[s.Node], whole: s.Node) -> tuple[list[Term], Averaging] | None:
    """To call a vector a distribution is to say that its entries are not negative, and sum to 1."""
    index = Symbol("k", domain="integer", tag=len(cx.bound) + 1)
    inner, start = replace(cx, bound=(*cx.bound, index)), len(cx.run.uses)
    masses = [mass for item in items if (mass := _mass(inner, item, t.Var(index)))]
    if len(masses) < len(items):
        del cx.run.uses[start:]
        return None
    over = t.Over(index, *implied_range(cx, index, start, whole, None))
    for mass in (mass for mass in masses if isinstance(mass.array if isinstance(mass, t.Entry) else mass, t.Var)):
        if not any(symbol in cx.bound for symbol in free_symbols(mass)):
            cx.run.implied[t.ForAll(over, t.Rel(">=", mass, ZERO))] = None
            cx.run.implied[t.Rel("=", t.Big("sum", over, mass), ONE)] = None
    return masses, lambda weight, body: t.Big("sum", over, t.Mul((weight, body)))


def _of_distributions(cx: Context, kind: str, items: Sequence[s.Node]) -> tuple[list[Term], Averaging]:
    for name in (
        name for item in items if (call := call_of(item)) and (name := mention_of(call[0])) and not named_law(cx, item)
    ):
        if not matching(cx, Head(name)):
            cx.facts.distribution.add(name.name)
    drawn = next(filter(None, (drawn_by(cx, item) for item in items)), None) or (_unused_variable(cx, items),)
    first = measure(cx, items[0], drawn)
    if kind == "H" and not named_law(cx, items[0]):
        _take_for_discrete(cx, variables_of(drawn) or [])
    weights = [first.weight, *(weight_at(first.inner, item, drawn) for item in items[1:])]
    return weights, lambda weight, body: replace(first, weight=weight).mean(body)


def _unused_variable(cx: Context, items: Sequence[s.Node]) -> s.Node:
    """A letter for distributions that show none. A law's takes its shape, and so must be new to the statement."""
    law = named_law(cx, items[0])
    vector = law is not None and law.law.name != "categorical" and bool(shape_of(parameters_of(cx, law)[0]))
    own = {name for item in items for name in survey(item).names}
    if law is None and is_too_early(cx):
        raise Unmodelled

    def is_taken(name: Name) -> bool:
        return name in own or (law is not None and name in cx.facts.mentioned)

    free = (one for one in "xzuvw" if not any(map(is_taken, (Name(one), Name(one, "bold"), Name(one.upper())))))
    return s.Letter(next(free, r"\xi"), "bf" if vector else "")
