"""A product cut into its operands by form alone: each operator or function together with what it acts on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from ...core.functions import SPELLINGS
from ...latex import syntax as s
from ...meaning.operators.reach import is_order_of_growth
from ...memory import remembered
from ...notation.names import Name, items_of, literal_of, mention_of, mentions, subscripts, unbracketed
from ...notation.rows import (
    Row,
    base_of,
    closes_integral,
    differential_at,
    enclosed,
    end_of_integral,
    extremum,
    is_derivative,
    is_differential,
    is_open_integral,
    peel,
    sum_reach,
)
from ...record import record
from .likeness import ONE, ZERO, called, label, labels, look, mapped, row_of, signed_terms, total

_USUAL_FUNCTIONS = frozenset("fghpqFGHLJPQ") | {r"\sigma", r"\phi", r"\psi", r"\ell", r"\Phi", r"\Gamma", r"\pi"}
_USUAL_NAMES = frozenset({"e", "d", "E", "P"})
_STATISTICS = {"e": "mean", "v": "variance", "var": "variance", "cov": "variance"}

OperandKind = Literal["plain", "call", "sum", "prod", "integral", "mean", "variance", "derivative", "extremum"]
Alone = frozenset[str]
"""The names that somewhere stand with no bracket after them, and so are no functions."""


@record
class Operand:
    kind: OperandKind
    head: s.Node
    start: int
    end: int
    """Places in the row."""
    body: s.Node = ONE
    variables: tuple[s.Node, ...] = ()
    """Those that it binds, or differentiates by."""
    closing: s.Node | None = None
    """The brackets round its body, if they carry scripts: those of f(x)²."""
    divides: bool = False


def word_of(node: s.Node) -> str:
    base = base_of(node)
    return base.text if isinstance(base, s.Word) else base.name if isinstance(base, s.Letter | s.Mark) else ""


def standing_alone(nodes: Iterable[s.Node]) -> Alone:
    return frozenset().union(*map(_alone, nodes))


@remembered
def _alone(node: s.Node) -> Alone:
    if mention := mention_of(node):
        return frozenset({label(mention)})
    if isinstance(node, s.Product):
        row = Row.of(node)
        free = (one for at, one in enumerate(row.factors) if not (mention_of(one) and row.brackets(at + 1)))
        return standing_alone(free)
    return standing_alone(s.children(node))


def operands(row: Row, alone: Alone) -> Iterator[Operand]:
    place, divides = 0, False
    while place < len(row):
        divides = row.signs[place].name == "/" or (divides and row.beside(place))
        operand = _operand(row, place, alone)
        yield replace(operand, divides=True) if divides else operand
        place = operand.end


def every_operand(node: s.Node, alone: Alone) -> Iterator[Operand]:
    """Those of the node, and of all that is inside it."""
    if not isinstance(node, s.Product) and not (isinstance(node, s.Frac) and is_derivative(node)):
        for child in s.children(node):
            yield from every_operand(child, alone)
        return
    for one in operands(Row.of(node), alone):
        yield one
        if one.kind != "plain":
            yield from every_operand(one.body, alone)
        elif not is_derivative(one.head):
            yield from every_operand(one.head, alone)


def _operand(row: Row, place: int, alone: Alone) -> Operand:
    head = row.factors[place]
    if isinstance(head, s.Frac) and is_derivative(head):
        return _derivative(row, place, head, alone)
    if not row.beside(place + 1):
        return Operand("plain", head, place, place + 1)
    base, word = base_of(head), word_of(head)
    sub = head.sub if isinstance(head, s.Scripts) else None
    if base in (s.Mark("sum"), s.Mark("prod")) or (word in (r"\Sigma", r"\Pi") and isinstance(sub, s.Chain)):
        kind: OperandKind = "sum" if word in ("sum", r"\Sigma") else "prod"
        return Operand(kind, head, place, len(row), row.part(place + 1), bound_by(sub))
    if isinstance(base, s.Mark) and word in ("int", "iint", "oint"):
        return _integral(row, place)
    if isinstance(base, s.Mark) and word in ("nabla", "partial"):
        end = _reach(row, place + 1, alone, wide=sub is not None)
        order = 2 if isinstance(head, s.Scripts) and literal_of(head.sup or ZERO) == 2 else 1
        return Operand("derivative", head, place, end, row.part(place + 1, end), (sub or s.Blank(),) * order)
    if sub and isinstance(base, s.Word) and (word == "lim" or extremum(head)):
        return Operand("extremum", head, place, len(row), row.part(place + 1), bound_by(sub))
    statistic = _statistic(row, place)
    if (brackets := row.brackets(place + 1)) and (statistic or _is_call(row, place, alone)):
        closing = row.factors[place + 1]
        scripted = None if closing is brackets else closing
        return Operand(statistic or "call", head, place, place + 2, brackets.body, (), scripted)
    if statistic:
        return Operand(statistic, head, place, len(row), row.part(place + 1))
    if isinstance(base, s.Word) and (base.operator or word.lower() in SPELLINGS):
        end = _argument_end(row, place + 1, alone)
        return Operand("call", head, place, end, row.part(place + 1, end))
    return Operand("plain", head, place, place + 1)


def bound_by(sub: s.Node | None) -> tuple[s.Node, ...]:
    """The names that the subscript of a big operator introduces."""
    found: dict[str, s.Node] = {}
    for place, item in enumerate(items_of(sub) if sub else ()):
        if isinstance(item, s.Chain):
            if place and item.relations[0].name not in ("=", "in"):
                continue
            inner = item.sides[1:-1] if literal_of(item.sides[0]) is not None else item.sides[:1]
            names = [one for side in inner for one in items_of(unbracketed(side))]
        else:
            names = [item] if mention_of(item) else subscripts(item)
        found |= {look(one): one for one in names if (name := mention_of(one)) and not name.name.word}
    return tuple(found.values())


def _statistic(row: Row, place: int) -> OperandKind | None:
    base, brackets = base_of(row.factors[place]), row.brackets(place + 1)
    word = word_of(base).lower()
    if isinstance(base, s.Letter):
        averaged = brackets is not None and (brackets.left != "(" or base.name == "E")
        word = word if base.name in ("E", "V") and (base.font == "bb" or averaged) else ""
    kind = _STATISTICS.get(word)
    return None if kind is None else "mean" if kind == "mean" else "variance"


def _is_call(row: Row, place: int, alone: Alone) -> bool:
    mention, brackets = mention_of(row.factors[place]), row.brackets(place + 1)
    if mention is None or brackets is None:
        return False
    body, inner = brackets.body, mention_of(brackets.body)
    if isinstance(body, s.Listing | s.Chain | s.Logic) or mention.name.word or body == ZERO:
        return True
    if is_order_of_growth(mention) and label(mention) not in alone:
        return True
    usual = (mention.name.letter in _USUAL_FUNCTIONS or mention.name.font == "rm") and not mention.name.bold
    if mention.power and literal_of(mention.power) != -1:
        return usual and not isinstance(body, s.Sum) and label(mention) not in alone
    if inner and not inner.power and label(inner) != label(mention):
        return True
    single = usual or bool(mention.name.primes) or isinstance(body, s.Number)
    return brackets.left == "(" and single and label(mention) not in alone


def _derivative(row: Row, place: int, head: s.Frac, alone: Alone) -> Operand:
    variables: list[s.Node] = []
    for factor in Row.of(head.denominator).factors:
        twice = isinstance(factor, s.Scripts) and literal_of(factor.sup or ZERO) == 2
        if isinstance(factor, s.Scripts) and twice and not is_differential(factor):
            variables += [unbracketed(replace(factor, sup=None) if factor.sub else factor.base)] * 2
        elif not is_differential(factor):
            variables.append(unbracketed(factor))
    top = Row.of(head.numerator)
    if len(top) > 1:
        return Operand("derivative", head, place, place + 1, top.part(1), tuple(variables))
    if not row.beside(place + 1):
        return Operand("plain", head, place, place + 1)
    end = _reach(row, place + 1, alone, wide=True)
    return Operand("derivative", head, place, end, row.part(place + 1, end), tuple(variables))


def _reach(row: Row, start: int, alone: Alone, *, wide: bool) -> int:
    """Where a derivative's operand ends: after one bracket or call, or if it is `wide`, at the next derivative."""
    end = _argument_end(row, start, alone)
    if not wide or (isinstance(row.factors[start], s.Brackets) and not row.brackets(end)):
        return end
    while row.beside(end) and not is_derivative(row.factors[end]) and word_of(row.factors[end]) != "nabla":
        end += 1
    return end


def _argument_end(row: Row, start: int, alone: Alone) -> int:
    """Where the argument of a `log` without brackets ends: after one operand, or a run of letters and numbers."""
    first = _operand(row, start, alone)
    end = first.end
    while first.kind == "plain" and isinstance(base_of(first.head), s.Letter | s.Number) and end < len(row):
        if row.signs[end].name or not isinstance(base_of(row.factors[end]), s.Letter):
            break
        if _operand(row, end, alone).kind != "plain" or differential_at(row, end):
            break
        end += 1
    return end


def _integral(row: Row, place: int) -> Operand:
    end = end_of_integral(row, place) or len(row)
    inner = sum(word_of(factor) == "int" for factor in row.factors[place + 1 : end])
    pairs = 0
    while end - 2 * pairs - 2 > place and differential_at(row, end - 2 * pairs - 2):
        pairs += 1
    last = end - 2 * min(pairs, max(pairs - inner, 1))
    body = row.part(place + 1, last) if last > place + 1 else ONE
    return Operand("integral", row.factors[place], place, end, body, row.factors[last + 1 : end : 2])


@remembered
def bracketed(node: s.Node) -> s.Node:
    """The node with the brackets that authors leave out: those of Σᵢ aᵢ + bᵢ, ∫ a + b dx and argmax a + b."""
    for first, term in enumerate(node.terms[:-1] if isinstance(node, s.Sum) else ()):
        assert isinstance(node, s.Sum)
        row = Row.of(term)
        if reach := sum_reach(node, first):
            return bracketed(enclosed(node, first, *reach))
        if len(row) > 1 and (extremum(row.factors[0]) or "").startswith("arg"):
            return bracketed(enclosed(node, first, 0, len(node.terms)))
        last = next((end for end in range(first + 1, len(node.terms)) if closes_integral(node.terms[end])), None)
        signs = [place for place, factor in enumerate(row.factors[:-1]) if word_of(factor) == "int"]
        if last and signs and is_open_integral(term):
            return bracketed(enclosed(node, first, signs[0], last + 1, tail=2))
    return node if mention_of(node) else mapped(node, bracketed)


def cores(left: s.Node, right: s.Node) -> Iterator[tuple[s.Node, s.Node]]:
    """Ever smaller pairs that hold all the difference between two sides: without the terms and factors that they
    share, and inside the operators that they share. If a pair is equal so are the sides, but not conversely."""
    alone = standing_alone((left, right))
    pair: tuple[s.Node, s.Node] | None = bracketed(left), bracketed(right)
    while pair and (pair := _inward(*pair, alone)):
        if not any(isinstance(node, s.Listing | s.Chain | s.Logic | s.Blank | s.Mark) for node in pair):
            yield pair


def without_shared_terms(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    ours, theirs = signed_terms(left), signed_terms(right)
    if any(sign.name not in ("", "+", "-") for sign, _ in (*ours, *theirs)):
        return None
    kept = []
    for sign, term in ours:
        same = (
            at for at, one in enumerate(theirs) if (one[0].name == "-", look(one[1])) == (sign.name == "-", look(term))
        )
        if (at := next(same, None)) is None:
            kept.append((sign, term))
        else:
            del theirs[at]
    return (total(kept), total(theirs)) if len(kept) < len(ours) and (kept or theirs) else None


def _inward(left: s.Node, right: s.Node, alone: Alone) -> tuple[s.Node, s.Node] | None:
    if unbracketed(left) is not left or unbracketed(right) is not right:
        return unbracketed(left), unbracketed(right)
    match left, right:
        case s.Sum((ours,), (inner,)), s.Sum((theirs,), (other,)) if ours == theirs:
            return inner, other
        case (s.Sum(), _) | (_, s.Sum()):
            return without_shared_terms(left, right)
        case s.Product(), s.Product():
            return _without_shared_operands(Row.of(left), Row.of(right), alone)
        case s.Brackets(), s.Brackets() if (left.left, left.right) == (right.left, right.right):
            return left.body, right.body
        case s.Scripts(), s.Scripts() if peel(left)[0] or isinstance(left.base, s.Brackets | s.Matrix):
            return (left.base, right.base) if replace(left, base=right.base) == right else None
        case s.Scripts(s.Letter("e"), None, s.Node() as ours), s.Scripts(s.Letter("e"), None, s.Node() as theirs):
            return ours, theirs
        case s.Frac(), s.Frac() if is_derivative(left) or is_derivative(right):
            return _without_shared_operands(Row.of(left), Row.of(right), alone)
        case (s.Frac(), s.Frac()) | (s.Listing(), s.Listing()) | (s.Root(), s.Root()) | (s.Matrix(), s.Matrix()):
            return _only_difference(s.children(left), s.children(right))
    return None


def _only_difference(ours: tuple[s.Node, ...], theirs: tuple[s.Node, ...]) -> tuple[s.Node, s.Node] | None:
    differing = [pair for pair in zip(ours, theirs, strict=False) if look(pair[0]) != look(pair[1])]
    if len(ours) != len(theirs) or len(differing) != 1 or isinstance(differing[0][0], s.Operator):
        return None
    return differing[0]


def _without_shared_operands(left: Row, right: Row, alone: Alone) -> tuple[s.Node, s.Node] | None:
    ours, theirs = list(operands(left, alone)), list(operands(right, alone))
    if any(sign.name not in ("", " ", "cdot") for sign in (*left.signs, *right.signs)):
        return None
    count = len(ours)
    for end in (0, -1):
        while len(ours) > 1 and len(theirs) > 1:
            if look(left.part(ours[end].start, ours[end].end)) != look(right.part(theirs[end].start, theirs[end].end)):
                break
            del ours[end], theirs[end]
    if len(ours) < count:
        return left.part(ours[0].start, ours[-1].end), right.part(theirs[0].start, theirs[-1].end)
    if len(ours) == len(theirs) == 1 and ours[0].kind != "plain" and _frame(ours[0]) == _frame(theirs[0]):
        return ours[0].body, theirs[0].body
    return None


def _frame(operand: Operand) -> tuple[object, ...]:
    """All of an operand but its body."""
    head = Row.of(operand.head.numerator).factors[0] if isinstance(operand.head, s.Frac) else operand.head
    scripts = operand.closing and look(peel(operand.closing)[1](ONE))
    return operand.kind, look(head), scripts, *map(look, operand.variables)


def free_letters(node: s.Node, alone: Alone) -> dict[str, s.Node]:
    """Each name that no operator in the node binds, by its label, with where it first stands."""
    found: dict[str, s.Node] = {}
    if (mention := mention_of(node)) is not None:
        found[label(mention)] = node
        inner: Iterable[s.Node] = filter(None, (*mention.indices, mention.power))
    elif isinstance(node, s.Product):
        for operand in operands(Row.of(node), alone):
            binds = operand.kind in ("sum", "prod", "integral", "extremum")
            hidden = frozenset().union(*map(labels, operand.variables)) if binds else frozenset()
            if operand.kind in ("mean", "variance") or (binds and not operand.variables):
                hidden = labels(operand.head if operand.kind in ("mean", "variance") else operand.body)
            parts = (operand.head, operand.closing or operand.body) if operand.kind != "plain" else (operand.head,)
            for part in parts:
                found = {name: at for name, at in free_letters(part, alone).items() if name not in hidden} | found
        return found
    else:
        inner = s.children(node)
    for part in inner:
        found = free_letters(part, alone) | found
    return found


def unshared_names(left: s.Node, right: s.Node) -> frozenset[str]:
    """The free names that only one side has. Standard functions, means, densities and constants are no such names."""
    alone = standing_alone((left, right))

    def names(side: s.Node) -> set[str]:
        found = ((name, mention_of(node)) for name, node in free_letters(side, alone).items())
        return {name for name, one in found if one and not one.name.word and name.split()[0] not in _USUAL_NAMES}

    return frozenset(names(left) ^ names(right))


def spliced(row: Row, start: int, end: int, *new: s.Node) -> s.Node:
    """The product with these factors in place of those from `start` to `end`."""
    signs = (*row.signs[: start + bool(new)], *[s.Operator("")] * (len(new) - 1), *row.signs[end:])
    factors = (*row.factors[:start], *new, *row.factors[end:])
    if start == end and new:
        signs = (*row.signs[: start + 1], *[s.Operator("")] * len(new), *row.signs[start + 1 :])[: len(factors)]
    return row_of(factors, signs)


def has_names(node: s.Node) -> bool:
    return any(mention.name.letter.lower() not in SPELLINGS for mention in mentions(node))


def orders_of_growth(node: s.Node, alone: Alone) -> Iterator[tuple[Name, s.Node]]:
    """Each one that is written in it, such as O(h²), with its letter."""
    for one in every_operand(node, alone):
        if one.kind == "call" and (mention := mention_of(one.head)) and is_order_of_growth(mention):
            yield mention.name, called(one.head, one.body)


def is_notation(node: s.Node) -> bool:
    """`p(y | x)`, `E[X]` and `∂L/∂w` may be given a meaning by an equation, as a name is."""
    parts = list(operands(Row.of(node), frozenset()))
    if len(parts) != 1 or parts[0].kind == "plain" or word_of(parts[0].head).lower() in SPELLINGS:
        return False
    inner = parts[0].body
    named = mention_of(inner) is not None or isinstance(inner, s.Listing) or is_notation(inner)
    return parts[0].kind == "call" or (parts[0].kind in ("mean", "variance", "derivative") and named)
