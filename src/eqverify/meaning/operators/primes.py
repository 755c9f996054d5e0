"""Primes and dots with no argument after them: a derivative, a transpose, or only another name."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.terms import Term
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import IMPLICIT_FUNCTIONS, VARIABLE_LETTERS
from ...notation.names import (
    Known,
    Mention,
    mention_of,
    product,
    simple_name,
    spot,
)
from ...notation.records import Head
from ..names.definitions import matching
from ..names.lookup import value_of
from ..names.opaque import opaque
from ..names.symbols import declaration, is_array
from ..state import conventions, shapes
from ..state.context import Context
from .derivatives import read_operator, read_primed, sole_variable

DOTS: dict[tuple[str, ...], int] = {("dot",): 1, ("ddot",): 2}


def primed_name(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """With no argument after it, a prime may transpose, or differentiate, or only make another name."""
    own = matching(cx, Head(mention)) or declaration(cx, mention, "space", "integer") or mention.key in cx.facts.index
    base = replace(mention, name=replace(mention.name, primes=0))
    if own:
        return None
    function = [one.head.arguments for one in cx.scope.definitions.get(base.name, ()) if one.head.arity == 1]
    called: Head | None = cx.facts.usual_call.get(spot(base))
    arguments = function[-1] if function else called.arguments if called and called.arity == 1 else None
    if arguments and (base.name in cx.facts.implicit_function or base.name.bold):
        return read_primed(cx, Head(base, arguments), mention.name.primes, node)
    if arguments and not isinstance(node, Known):
        return cx.read(s.Product((_without_power(node), s.Brackets("(", arguments[0], ")")), (s.Operator(""),)))
    beside_arrays = cx.facts.has_primed_array and base.name.capital and base.name in cx.facts.mentioned
    if beside_arrays and mention.name.primes == 1 and cx.departs(conventions.PRIME, mention.shown()):
        return shapes.transpose(value_of(cx, Head(base), node))
    if not (mention.name.bold or matching(cx, Head(base)) or declaration(cx, base, "space") or is_array(cx, base)):
        return None
    term = value_of(cx, Head(base), node)
    if shape_of(term) and mention.name.primes == 1:
        cx.facts.has_primed_array.set()
        return t.Transpose(term) if cx.departs(conventions.PRIME, mention.shown()) else None
    if not isinstance(term, t.Named):
        return None
    operand = base.name.base if mention_of(base.name.base) == base else Known(term)
    return by_sole_variable(cx, term, operand, mention.name.primes, _without_power(node))


def dotted_name(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """ẋ and ẍ, where x is defined in terms of t."""
    order = DOTS.get(mention.name.accents)
    base = order and replace(mention.name, accents=())
    if not base or not mention.simple or mention.name in cx.scope.definitions or declaration(cx, mention, "space"):
        return None
    time = s.Letter("t")
    if not any(
        time in s.walk(one.body) and one.head.arguments in (None, (time,)) and not one.head.mention.indices
        for one in cx.scope.definitions.get(base, ())
    ):
        return None
    return _by_letter(cx, base.base, time, order or 0, node) if mention_of(base.base) == Mention(base) else None


def _by_letter(cx: Context, operand: s.Node, letter: s.Node, order: int, node: s.Node) -> Term:
    mark = s.Letter("d")
    operator = s.Frac(s.Scripts(mark, None, s.Number(str(order))), product([mark, letter] * order))
    return read_operator(cx, operator, operand, node)


def _without_power(node: s.Node) -> s.Node:
    mention = mention_of(node)
    return replace(node, sup=None) if isinstance(node, s.Scripts) and mention and mention.power else node


def prime_of(cx: Context, term: Term, node: s.Scripts) -> Term:
    bare = replace(node, sup=None)
    if shape_of(term) and node.primes == 1:
        # Beside names whose primes are not known to transpose, this one may be a derivative.
        if cx.facts.has_primed_array and not cx.departs(conventions.PRIME, spell(bare)):
            return opaque(cx, bare, shape=shape_of(term))
        return t.Transpose(term)
    return by_sole_variable(cx, term, node.base, node.primes, bare)


def by_sole_variable(cx: Context, term: Term, operand: s.Node, order: int, node: s.Node) -> Term:
    """(x²)′. In (eᵘ)′ the letter is a function, and in (uv)′ nothing says what varies."""
    # In (Ax + b)′ the prime may transpose, but not in the y′ of y = A cos x.
    small = not isinstance(term, t.Named)
    letter = sole_variable(cx, term, lambda name: name.letter not in VARIABLE_LETTERS and not (small and name.capital))
    if (name := letter and simple_name(letter)) and replace(name, primes=1) in cx.facts.mentioned:
        letter = None
    if letter is None or getattr(letter, "name", "") in IMPLICIT_FUNCTIONS or isinstance(operand, Known):
        return opaque(cx, node)
    return _by_letter(cx, operand, letter, order, node)
