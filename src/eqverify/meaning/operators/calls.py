"""Functions applied to arguments: the standard ones, and names that are called."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...core import terms as t
from ...core.functions import FUNCTIONS, apply
from ...core.shapes import is_matrix, shape_of
from ...core.terms import Term
from ...core.tree import free_symbols
from ...latex import syntax as s
from ...notation.chance import is_probability
from ...notation.names import (
    Known,
    Mention,
    Name,
    is_dots,
    is_index,
    items_of,
    literal_of,
    mention_of,
    mentions,
    product,
)
from ...notation.records import Head
from ...notation.rows import Row, peel
from ...notation.survey import transposing
from ..names.conjugates import real_or_imaginary
from ..names.definitions import matching
from ..names.indices import read_whole
from ..names.opaque import opaque
from ..names.summaries import is_summary
from ..names.symbols import declaration, is_array
from ..names.usual_meanings import usual_call
from ..state import conventions, shapes
from ..state.context import Context
from .chance.densities import read_density
from .chance.distributions import make_vague
from .chance.information import read_information
from .chance.laws import read_named_density
from .chance.variables import modelled
from .derivatives import read_primed
from .ellipses import dotted_items
from .matrices import stacked
from .primes import DOTS
from .reach import is_order_of_growth, is_redefined, standard_function

_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan", "sinh": "arsinh", "cosh": "arcosh", "tanh": "artanh"}
_OF_SQUARES = {"trace": "a trace", "det": "a determinant", "expm": "an exponential", "logm": "a logarithm"}
_INVERSES |= {"sigmoid": "logit", "logit": "sigmoid"}


def _known(term: Term, node: s.Node) -> Known:
    return Known(term, start=node.start, end=node.end)


def read_call(cx: Context, row: Row, place: int) -> Term:
    mention, (brackets, wrap) = mention_of(row.factors[place]), peel(row.factors[place + 1])
    assert mention is not None and brackets is not None
    bare = Row((row.factors[place], brackets), (row.signs[place], row.signs[place + 1])).part(0)
    separators = tuple(sign.name for sign in getattr(brackets.body, "separators", ()))
    head = Head(mention.plain, items_of(brackets.body), separators)
    outer = row.factors[place + 1]
    transposed = transposing(mention.power) or (isinstance(outer, s.Scripts) and transposing(outer.sup))
    if transposed and mention.name.letter != r"\sigma" and not cx.facts.t_is_number:
        cx.facts.array.add(mention.key)
    if mention.power and literal_of(mention.power) == -1 and not mention.name.bold:
        term = opaque(cx, bare)
    else:
        if mention.power and not transposed and not all(is_index(one.name.base) for one in mentions(mention.power)):
            cx.facts.particular.add(mention.key)  # the μ of Q^μ(s, a) may be a label
            make_vague(cx, mention.name)
        term = _called(cx, head, bare)
        term = cx.read(s.Scripts(_known(term, bare), None, mention.power)) if mention.power else term
    return term if outer is brackets else cx.read(wrap(_known(term, bare)))


def _is_convolution(body: s.Product, brackets: s.Brackets) -> bool:
    """(f * g)(t). A product would need neither pair of brackets."""
    starred = all(sign.name in ("*", "ast", "star") for sign in body.operators)
    return starred and all(map(mention_of, (*body.factors, *items_of(brackets.body))))


def read_composition(cx: Context, row: Row, place: int) -> tuple[Term, int] | None:
    """(f ∘ g)(x), and its derivatives."""
    (group, primes), brackets = _unprimed(row.factors[place]), row.brackets(place + 1)
    body = group.body if isinstance(group, s.Brackets) and group.left == "(" else None
    if brackets and isinstance(body, s.Product) and _is_convolution(body, brackets):
        return opaque(cx, row.part(place, place + 2)), place + 2
    if brackets is None or not isinstance(body, s.Product) or any(sign.name != "circ" for sign in body.operators):
        return None
    names = [mention_of(one) for one in body.factors]
    if not all(name and not name.name.bold and not is_array(cx, name) for name in names) or isinstance(
        brackets.body, s.Listing
    ):
        return None
    whole = row.part(place, place + 2)

    def composed(value: Term, inner: Context) -> Term:
        for one, name in zip(body.factors[::-1], names[::-1], strict=True):
            assert name is not None
            inner.facts.surely_called.add(name.key)
            value = inner.read(product([one, s.Brackets("(", _known(value, whole), ")", start=one.start, end=one.end)]))
        return value

    term = read_primed(cx, composed, primes, whole, brackets.body) if primes else composed(cx.read(brackets.body), cx)
    return cx.read(peel(row.factors[place + 1])[1](_known(term, whole))), place + 2


def read_combination(cx: Context, row: Row, place: int) -> tuple[Term, int] | None:
    """(f + g)(x), (αf)(x) and (f/g)′(x): each function in the first brackets takes the argument."""
    (group, primes), brackets = _unprimed(row.factors[place]), row.brackets(place + 1)
    if not isinstance(group, s.Brackets) or group.left != "(" or brackets is None or brackets.left != "(":
        return None
    whole, lone = row.part(place, place + 2), isinstance(brackets.body, s.Letter | s.Number)

    def is_function(node: s.Node) -> bool:
        mention = mention_of(node)
        if mention is None or mention.power or mention.name.letter not in ("f", "g", "h"):
            return False
        known = declaration(cx, mention, "function") or mention.key in cx.facts.function
        known = known or (lone and mention.name.bare and not cx.prose and not declaration(cx, mention, "space"))
        return bool(known or matching(cx, Head(mention, items_of(brackets.body))))

    def applied(argument: s.Node, node: s.Node) -> s.Node | None:
        if is_function(node) and (mention := mention_of(node)):
            cx.facts.surely_called.add(mention.key)
            return s.Brackets("(", product([node, argument]), ")", start=node.start, end=node.end)
        return node if mention_of(node) or isinstance(node, s.Brackets) else None

    def at(point: Term, inner: Context) -> Term:
        return inner.read(s.transform(group.body, partial(applied, replace(brackets, body=_known(point, whole)))))

    rows = [Row.of(term) for term in (group.body.terms if isinstance(group.body, s.Sum) else (group.body,))]
    lasts = (getattr(one.factors[-1], "denominator", one.factors[-1]) for one in rows)
    composed = any(sign.name == "circ" for one in rows for sign in one.signs)
    if composed or not all(map(is_function, lasts)) or (isinstance(brackets.body, s.Sum) and rows[1:]):
        return (opaque(cx, whole), place + 2) if lone and primes and not cx.prose else None
    if primes:
        term = read_primed(cx, at, primes, whole, brackets.body)
    else:
        term = cx.read(s.transform(group.body, partial(applied, brackets)))
    return cx.read(peel(row.factors[place + 1])[1](_known(term, whole))), place + 2


def _unprimed(factor: s.Node) -> tuple[s.Node, int]:
    primed = isinstance(factor, s.Scripts) and not factor.sub and not factor.sup
    return (factor.base, factor.primes) if primed and isinstance(factor, s.Scripts) else (factor, 0)


def _called(cx: Context, head: Head, node: s.Node) -> Term:
    mention, arguments = head.mention, head.arguments or ()
    if matching(cx, head):
        return cx.named(head, node)
    if chance := usual_call(cx, head) if mention.name.letter == "P" else None:
        return chance
    if chance := modelled(cx, node, _of_chance, mention, node):
        return chance
    if is_order_of_growth(mention) and not declaration(cx, mention, "function"):
        return opaque(cx, node, order=True)
    if any(map(is_dots, arguments)):
        return opaque(cx, node)
    if (order := DOTS.get(mention.name.accents)) and not declaration(cx, mention, "function"):
        undotted = replace(head, mention=replace(mention, name=replace(mention.name, accents=())))
        if matching(cx, undotted):
            return read_primed(cx, undotted, order, node)
    if mention.name.primes:
        unprimed = replace(head, mention=replace(mention, name=replace(mention.name, primes=0)))
        return read_primed(cx, unprimed, mention.name.primes, node)
    if len(mention.members) == 1 and mention.members[0][0] == "^()" and not declaration(cx, mention, "function"):
        plain = replace(head, mention=replace(mention, members=()))
        if matching(cx, plain) or declaration(cx, plain.mention, "function") or plain.mention.key in cx.facts.function:
            order = literal_of(mention.members[0][1])
            return opaque(cx, node) if order is None or order > 12 else read_primed(cx, plain, order, node)
    if matching(cx, Head(mention)):
        # L(w), where L was defined with no arguments: they only say what it depends on.
        value = cx.named(Head(mention), node)
        named = [cx.read(argument) for argument in arguments if mention_of(argument)]
        inside = len(named) == len(arguments) and all(
            free_symbols(one).keys() <= free_symbols(value).keys() for one in named
        )
        return value if inside else opaque(cx, node)
    if any(
        one.head.mention.key == mention.key for one in cx.scope.definitions.get(mention.name, ()) if not one.literal()
    ) and not cx.definitions(head):
        return opaque(cx, node)  # defined with other arguments, so not to be chosen freely
    return usual_call(cx, head) or cx.named(head, node)


def _of_chance(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    name, brackets = Row.of(node).factors
    assert isinstance(brackets, s.Brackets)
    if matching(cx, Head(mention)) and mention.name not in cx.facts.conditioned and not is_probability(node):
        return None
    textbook_density = mention.name == Name("f") and mention.name not in cx.facts.in_givens
    if textbook_density and isinstance(name, s.Scripts) and is_summary(cx, Head(mention, ())):
        name = replace(name, base=s.Letter("p"))
    found = read_named_density(cx, node) or read_information(cx, mention, brackets.body, node)
    return found or read_density(cx, name, brackets.body, node)


def read_enclosed(cx: Context, function: s.Node, argument: s.Node) -> Term:
    """The call of a function whose argument is written without brackets."""
    return cx.read(product([function, s.Brackets("(", argument, ")", start=argument.start, end=argument.end)]))


def read_function(cx: Context, row: Row) -> Term:
    name, factor, whole = standard_function(cx, row, 0), row.factors[0], row.part(0)
    assert name is not None
    scripts = factor if isinstance(factor, s.Scripts) else s.Scripts(factor)
    if is_redefined(cx, scripts.base):
        return read_enclosed(cx, factor, row.part(1))
    brackets, wrap = peel(row.factors[1]) if len(row) == 2 else (None, lambda core: core)
    if brackets and brackets is not row.factors[1] and _takes_scripts(cx, name, brackets, row.factors[1]):
        brackets = None
    nodes = items_of(brackets.body) if brackets else (row.part(1),)
    if brackets and any(sign.name != "," for sign in getattr(brackets.body, "separators", ())):
        return opaque(cx, whole)
    power, sub = scripts.sup, scripts.sub
    term: Term
    if power and literal_of(power) == -1 and name in _INVERSES:
        name, power = _INVERSES[name], None
    if power and literal_of(power) == -1 and name in ("cot", "sec", "csc", "coth", "sech", "csch", "erf", "softplus"):
        return opaque(cx, whole)  # an inverse function, not a reciprocal
    if name in ("Re", "Im") and len(nodes) == 1:
        term = real_or_imaginary(cx, name, nodes[0])
    elif name == "polygamma":
        order = power.body if isinstance(power, s.Brackets) else sub
        term = apply(name, read_whole(cx, order) if order else t.number(scripts.primes), cx.read(nodes[0]))
        power = None if isinstance(power, s.Brackets) else power
    elif scripts.primes and len(nodes) == 1 and not sub:
        term = read_primed(
            cx, lambda point, inner: _applied(inner, name, [point], whole), scripts.primes, whole, nodes[0]
        )
    elif name in ("log", "lg") and (sub or name == "lg") and len(nodes) == 1:
        base = cx.read(sub) if sub else t.TWO
        argument = cx.read(nodes[0])
        term = (
            opaque(cx, whole)
            if not sub
            else apply("log", argument)
            if base == t.Const("e")
            else apply("logb", argument, base)
        )
    else:
        dotted = any(map(is_dots, nodes))
        arguments = (
            [stacked(cx, dotted_items(cx, nodes, "down"), "down", whole)] if dotted else list(map(cx.read, nodes))
        )
        term = _applied(cx, name, arguments, whole)
        if sub:
            term = cx.read(s.Scripts(_known(term, whole), sub)) if shape_of(term) else opaque(cx, whole)
    term = cx.read(s.Scripts(_known(term, whole), None, power)) if power else term
    return cx.read(wrap(_known(term, whole))) if brackets and brackets is not row.factors[1] else term


def _takes_scripts(cx: Context, name: str, brackets: s.Brackets, scripted: s.Node) -> bool:
    """tanh(z)² is the square of a value, but log (1 + x)² is as often the logarithm of a square."""
    if name not in ("log", "lg") or mention_of(brackets.body) or isinstance(brackets.body, s.Number):
        return False
    if not isinstance(scripted, s.Scripts) or scripted.sup != s.Number("2"):
        return True
    return cx.departs(conventions.SQUARED_LOGARITHM, at=(cx.source, scripted.start))


def _applied(cx: Context, name: str, arguments: list[Term], node: s.Node) -> Term:
    first = arguments[0]
    if name in ("diag", "softmax", "logsumexp") and len(arguments) > 1:
        if name == "diag" and any(map(shape_of, arguments)):
            return opaque(cx, node)
        arguments = [first := stacked(cx, arguments, "down", node)]
    if name in ("max", "min", "argmax", "argmin", "sum") and len(arguments) == 1:
        vague = not shape_of(first) or (name.startswith("arg") and is_matrix(first))
        return opaque(cx, node) if vague else shapes.total(first, name)
    if name == "clip" and len(arguments) != 3:
        return opaque(cx, node)  # of a gradient, by its length
    if name not in FUNCTIONS or FUNCTIONS[name].arity not in (None, len(arguments)):
        raise cx.error(f"{name} cannot take {len(arguments)} arguments", node)
    if FUNCTIONS[name].result == "entrywise":
        return shapes.function_of(cx, name, arguments)
    if not shape_of(first):
        if name in ("softmax", "logsumexp", "rank", "diag", "vec", "expm", "logm"):
            return _of_entry(cx, name, first, node)
        return opaque(cx, node) if isinstance(first, t.Entry) and first.indices[1:] else first  # a minor, or a block
    if name in _OF_SQUARES:
        shapes.square(cx, first, _OF_SQUARES[name])
    if name == "diag" and is_matrix(first):
        diagonal = apply("diagonal", shapes.square(cx, first, "a diagonal"))
        return apply("diag", diagonal) if cx.departs(conventions.DIAGONAL_PART) else diagonal
    return opaque(cx, node) if name == "logsumexp" and is_matrix(first) else apply(name, first)


def _of_entry(cx: Context, name: str, argument: Term, node: s.Node) -> Term:
    """A function of vectors that is given a number: softmax(zᵢ) is entry i, and a plain letter is a vector."""
    if name == "softmax" and isinstance(argument, t.Entry) and len(argument.indices) == 1:
        return replace(argument, array=apply(name, argument.array))
    key = cx.run.key_of(argument.symbol) if isinstance(argument, t.Var) and not argument.indices else None
    if key and not cx.run.declared(key[0], "space"):
        cx.facts.array.add(key)
    return opaque(cx, node)
