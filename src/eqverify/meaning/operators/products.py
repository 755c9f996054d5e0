"""Products: factors side by side, and the signs that bind more loosely than that."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import is_column, is_matrix, shape_of
from ...core.terms import Term
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import ENTRY_INDICES
from ...notation.names import Known, Name, is_dots, items_of, literal_of, mention_of, spot
from ...notation.phrases import ENTRYWISE
from ...notation.records import Head
from ...notation.rows import Row, base_of, peel, with_differentials
from ..names.indices import read_index
from ..names.opaque import opaque
from ..names.symbols import declaration, is_array, is_matrix_name, origin
from ..names.usual_meanings import notice_operator, notice_unit
from ..state import conventions, shapes
from ..state.context import Clash, Context
from .binders import read_big
from .calculus import read_integral, read_limit
from .calls import read_call, read_combination, read_composition, read_enclosed, read_function
from .chance.means import read_statistic
from .chance.sums import read_across, read_marginal_integral
from .chance.variables import modelled
from .derivatives import read_at_point, read_operator
from .ellipses import dotted_product
from .reach import end_of, is_call, is_unknown_operator, kind_of

_LOOKALIKES: dict[s.Node, str] = {s.Letter(r"\Sigma"): "sum", s.Letter(r"\Pi"): "prod"}
_D = Name("d")
_UNINTERPRETED = {s.Mark(name) for name in ("angle", "coprod", "bigsqcup", "biguplus", "bigcup", "bigcap")}


def read_product(cx: Context, node: s.Node) -> Term:
    row = Row.of(node)
    if any(map(is_dots, row.factors)):
        return dotted_product(cx, row, node)
    if any(isinstance(base, s.Mark) and base in _UNINTERPRETED for base in map(base_of, row.factors)):
        return opaque(cx, node)
    row = _composed(cx, with_differentials(row))
    groups: list[tuple[s.Operator, list[Term]]] = []
    place = 0
    while place < len(row):
        if not place or not row.beside(place):
            groups.append((row.signs[place], []))
        elif all(isinstance(one, s.Number) and not one.font for one in row.factors[place - 1 : place + 1]):
            raise cx.error("two numbers stand side by side with no sign between them", row.factors[place])
        else:
            notice_unit(cx, row.factors[place - 1], row.factors[place])
            notice_operator(cx, row.factors[place - 1])
        special = read_at_point(cx, row, place) or read_composition(cx, row, place) or _mixed_number(cx, row, place)
        special = special or read_combination(cx, row, place) or _differential(cx, row, place)
        term, place = special or _item(cx, row, place)
        groups[-1][1].append(term)
    value = shapes.multiply(cx, groups[0][1])
    for sign, factors in groups[1:]:
        if sign.name == "/" and len(factors) > 1 and cx.departs(conventions.SLASH, at=(cx.source, sign.start)):
            value = shapes.multiply(cx, (shapes.divide(cx, value, factors[0]), *factors[1:]))
        else:
            value = _joined(cx, sign, value, shapes.multiply(cx, factors), node)
    return value


def _mixed_number(cx: Context, row: Row, place: int) -> tuple[Term, int] | None:
    """2½ is two and a half, or one."""
    fraction = row.factors[place + 1] if row.beside(place + 1) and not row.signs[place + 1].name else None
    if not isinstance(fraction, s.Frac) or not literal_of(row.factors[place]):
        return None
    top, bottom = literal_of(fraction.numerator), literal_of(fraction.denominator)
    if top is None or bottom is None or not 0 < top < bottom:
        return None
    if not cx.departs(conventions.MIXED_NUMBER, spell(row.part(place, place + 2))):
        return None
    return t.Add((cx.read(row.factors[place]), cx.read(fraction))), place + 2


def _differential(cx: Context, row: Row, place: int) -> tuple[Term, int] | None:
    """In d(xy) = x dy + y dx, where d always leads something, it may be no number."""
    mention = mention_of(row.factors[place])
    if cx.prose or mention is None or mention.name != _D or not mention.simple:
        return None
    after = row.factors[place + 1] if row.beside(place + 1) and not row.signs[place + 1].name else None
    if after is None or isinstance(getattr(after, "body", None), s.Listing):
        return None
    name = mention.name
    if name in cx.scope.definitions or name in cx.run.scope.declarations:
        return None
    if mention.key in cx.facts.stands_alone or spot(mention) in cx.names or name in cx.facts.distribution:
        return None
    if not cx.departs(conventions.DIFFERENTIAL):
        return cx.named(Head(mention), row.factors[place]), place + 1
    shape = shape_of(cx.read(after)) if mention_of(after) else ()
    return opaque(cx, row.part(place, place + 2), shape=shape), place + 2


def _composed(cx: Context, row: Row) -> Row:
    """σ ∘ (x) applies σ to each entry of x."""
    signs, factors = list(row.signs), list(row.factors)
    for place in range(1, len(row)):
        letter = factors[place - 1]
        if isinstance(letter, s.Scripts) and isinstance(letter.sub, s.Chain) and letter.base in _LOOKALIKES:
            factors[place - 1] = replace(letter, base=s.Mark(_LOOKALIKES[letter.base]))
        if isinstance(letter, s.Letter) and letter.font in ("bf", "bm") and row.brackets(place):
            # A bold group that straddles a bracket sets a function's name in bold too.
            bold, plain = mention_of(letter), mention_of(replace(letter, font=""))
            assert bold is not None and plain is not None
            functions = [one for one in cx.scope.definitions.get(plain.name, ()) if one.head.arguments]
            own = bold.name in cx.scope.definitions or bold.name in cx.run.scope.declarations
            if any(one.head.mention.simple for one in functions) and not own and letter.name == r"\sigma":
                factors[place - 1] = replace(letter, font="")
        if signs[place].name == "circ" and (name := mention_of(row.factors[place - 1])):
            defined = any(one.head.arguments for one in cx.scope.definitions.get(name.name, ()))
            known = defined or declaration(cx, name, "function") or name.name.letter == r"\sigma"
            if known and isinstance(row.factors[place], s.Brackets):
                cx.facts.surely_called.add(name.key)
                signs[place] = s.Operator("")
    return Row(tuple(factors), tuple(signs))


def _item(cx: Context, row: Row, place: int) -> tuple[Term, int]:
    kind, factor = kind_of(cx, row, place), row.factors[place]
    if kind == "operand" and _draws(factor):
        return opaque(cx, row.part(place)), len(row)
    if kind == "operand" and not is_unknown_operator(cx, row, place):
        if is_call(cx, row, place):
            return read_call(cx, row, place), place + 2
        if entry := _bracketed_entry(cx, row, place):
            return entry, place + 2
        return _factor(cx, factor, bracketed=getattr(row.brackets(place + 1), "left", "") == "("), place + 1
    end = end_of(cx, row, place)
    whole = row.part(place, end)
    if kind == "indicator":
        inside = factor.sub if isinstance(factor, s.Scripts) and factor.sub else row.factors[place + 1]
        body = inside.body if isinstance(inside, s.Brackets) else inside
        tests = tuple(map(cx.condition, items_of(body)))
        return shapes.indicator(tests[0] if len(tests) == 1 else t.And(tests)), end
    if end == place + 1:
        raise cx.error(f"${spell(factor)}$ has nothing to act on", factor)
    operand = row.part(place + 1, end)
    match kind:
        case "big":
            return modelled(cx, whole, read_across, factor, operand) or read_big(cx, factor, operand, whole), end
        case "integral":
            return modelled(cx, whole, read_marginal_integral, whole) or read_integral(cx, whole), end
        case "limit":
            return read_limit(cx, factor, operand, whole), end
        case "derivative":
            return read_operator(cx, factor, operand, whole), end
        case "statistic":
            return read_statistic(cx, Row.of(whole)), end
        case "operand":
            return read_enclosed(cx, factor, operand), end
    return read_function(cx, Row.of(whole)), end


def _draws(factor: s.Node) -> bool:
    """Whatever has x ∼ p below it is some kind of mean, of all that follows."""
    sub = factor.sub if isinstance(factor, s.Scripts) else None
    return isinstance(sub, s.Chain) and sub.relations[0].name == "sim"


def _bracketed_entry(cx: Context, row: Row, place: int) -> Term | None:
    """**x**(i), where **x** also stands alone. Nobody brackets one index to multiply by it."""
    brackets = row.brackets(place + 1)
    mention = brackets and brackets.left == "(" and mention_of(row.factors[place])
    if not brackets or not mention or not mention.simple or mention.power or not is_array(cx, mention):
        return None
    indices = items_of(brackets.body)
    if not all(literal_of(one) or getattr(one, "name", "") in ENTRY_INDICES for one in indices):
        return None
    if len(indices) != 1 + is_matrix_name(cx, mention) or not cx.departs(conventions.BRACKETED_ENTRY):
        return None
    whole = row.part(place, place + 2)
    array = cx.read(row.factors[place])
    entry = shapes.entry(cx, array, [read_index(cx, one) for one in indices], origin(cx, mention.name))
    return cx.read(peel(row.factors[place + 1])[1](Known(entry, start=whole.start, end=whole.end)))


def _factor(cx: Context, node: s.Node, *, bracketed: bool) -> Term:
    """The u of u(x + y), read as a factor, does not thereby stand alone: it may still be a function."""
    mention = mention_of(node)
    if bracketed and mention and not mention.power and not mention.members and not mention.name.primes and not cx.prose:
        return cx.named(Head(mention), node)
    return cx.read(node)


def _notice_vectors(cx: Context, operands: tuple[Term, Term]) -> None:
    """w · x, in a formula that has wᵢ and xᵢ too."""
    keys = [cx.run.key_of(one.symbol) if isinstance(one, t.Var) and not one.indices else None for one in operands]
    plain = [key for key in keys if key and not cx.run.declared(key[0], "space") and not key[0].capital]
    if len(plain) == 2 and all((key[0], ("_",)) in cx.facts.family for key in plain):
        for key in plain if cx.departs(conventions.DOTTED_VECTORS) else ():
            cx.facts.array.add(key)


def _joined(cx: Context, sign: s.Operator, left: Term, right: Term, node: s.Node) -> Term:
    arrays = bool(shape_of(left) and shape_of(right))
    match sign.name:
        case "cdot" | "bullet":
            if not arrays:
                _notice_vectors(cx, (left, right))
            cx.run.unsure_shapes += is_matrix(left) and shape_of(left) == shape_of(right)  # it may be tr AᵀB
            return shapes.dot(cx, left, right)
        case "/" | "oslash":
            return shapes.divide(cx, left, right)
        case "mod":
            return apply("mod", *shapes.conform(cx, (left, right), "a remainder is taken entry by entry"))
        case "times" if is_column(left) and is_matrix(right):
            cx.facts.has_cross_product.set()
            raise shapes.clash(cx, "these cannot be multiplied", left, right)
        case "times" if is_column(left) and is_column(right):
            return _cross(cx, left, right, sign)
        case "times":
            return shapes.multiply(cx, (left, right))
        case "*" if not arrays:
            return shapes.multiply(cx, (left, right))
        case "otimes" if arrays and not cx.run.declared(ENTRYWISE, "entrywise"):
            cx.run.unsure_shapes += cx.prose or (is_column(left) and is_column(right))  # it may be the outer product
            return opaque(cx, node) if cx.prose and is_column(left) else apply("kron", left, right)
        case "odot" if not (shape_of(left) or shape_of(right) or cx.prose) and cx.departs(conventions.NEIGHBOURS):
            raise Clash(r"nobody writes $\odot$ between numbers", certain=False)
        case "odot" | "otimes":
            return shapes.entrywise(cx, left, right)
        case "circ" if arrays:
            return shapes.entrywise(cx, left, right)
    return opaque(cx, node)


def _cross(cx: Context, left: Term, right: Term, sign: s.Operator) -> Term:
    three = t.Filled("zeros", (t.number(3), t.ONE))
    if not shapes.same_shape(cx, left, three) or not shapes.same_shape(cx, right, three):
        message = r"between vectors, $\times$ needs three entries; write $\cdot$ or $\odot$ for the other products"
        raise cx.error(message, sign, "unsupported")

    def part(first: int, second: int) -> Term:
        return t.Mul((t.Entry(left, (t.number(first),), (1,)), t.Entry(right, (t.number(second),), (1,))))

    return t.Matrix(tuple((t.Add((part(a, b), t.Neg(part(b, a)))),) for a, b in ((2, 3), (3, 1), (1, 2))))
