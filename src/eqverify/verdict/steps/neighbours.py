"""The small edits that might bring a line into agreement with its neighbour.

What the two lines share was copied, and is looked at last. The names, indices, numbers and factors that are tried in
the rest are those that the neighbour has.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import (
    is_transpose,
    is_usual_index,
    literal_of,
    mention_of,
    mentions,
    simple_name,
    subscripts,
    unbracketed,
)
from ...notation.rows import Row, base_of, is_derivative, is_differential
from ...record import record
from ..edits import EditKind
from .likeness import (
    BESIDE,
    MINUS,
    ONE,
    PLUS,
    TWO,
    grouped,
    label,
    look,
    looks_in,
    row_of,
    signed_terms,
    size,
    total,
    with_child,
    without_power,
)
from .operands import Alone, Operand, every_operand, has_names, operands, spliced, standing_alone, word_of

_LOG, _EXP = s.Word("log", True), s.Word("exp", True)
_HALF, _INVERSE, _TRANSPOSE = s.Frac(ONE, TWO), s.Sum((MINUS,), (ONE,)), s.Mark("top")
_SIBLINGS = {"sin": "cos", "cos": "sin", "max": "min", "min": "max", "sinh": "cosh", "cosh": "sinh", "log": "exp"}
_SIBLINGS |= {"exp": "log", "argmax": "argmin", "argmin": "argmax", "sum": "prod", "prod": "sum"}
_REMOVABLE = ("log", "ln", "exp")
_ORDER: tuple[EditKind, ...] = (
    "sign", "transpose", "exponent", "function", "number", "index", "symbol", "inverse", "factor", "order", "term",
)  # fmt: skip
_MOST_CANDIDATES = 8


@record
class Change:
    kind: EditKind
    old: s.Node
    new: s.Node
    words: str
    """What changes, as it follows "it holds"."""
    piece: s.Node | None = None
    """The part of `old` that is wrong, if it is not all of it."""
    within: frozenset[str] = frozenset()
    """What it lies in: an `index`, the `argument` of an unknown function, a `mean`, or a part that was `copied`."""
    named: bool = False
    """Whether the factor or the term that comes or goes has a name in it."""
    throughout: bool = False
    """Whether it is made at every use of a name."""

    @property
    def is_renaming(self) -> bool:
        """Whether it changes what the formula is about, and not its form."""
        return self.named or self.kind in ("symbol", "index", "number")

    @property
    def letters_moved(self) -> set[str]:
        """Those that come or go."""
        old, new = ({one.name.letter for one in mentions(node)} for node in (self.old, self.new))
        return old ^ new

    @property
    def keeps_letters(self) -> bool:
        return not self.letters_moved


def _for(new: s.Node, old: s.Node) -> str:
    return f"with ${spell(new)}$ for ${spell(old)}$"


def unpowered(node: s.Node) -> s.Node:
    """A name without its power."""
    mention = mention_of(node)
    if isinstance(node, s.Scripts) and mention and mention.power is node.sup:
        return without_power(node)
    return node


def _negated(node: s.Node) -> s.Node:
    return total((PLUS if sign.name == "-" else MINUS, term) for sign, term in signed_terms(node))


def _raised(node: s.Node, power: s.Node) -> s.Node:
    if isinstance(node, s.Scripts) and node.sup is None:
        return replace(node, sup=power)
    plain = isinstance(node, s.Letter | s.Accent | s.Brackets | s.Matrix | s.Number)
    return s.Scripts(node if plain else s.Brackets("(", node, ")"), None, power)


def _places(
    node: s.Node, copied: frozenset[str], alone: Alone, within: frozenset[str]
) -> Iterator[tuple[s.Node, frozenset[str]]]:
    """Every node that could be edited, with what it lies in."""
    yield node, within
    within |= {"copied"} if size(node) > 1 and look(node) in copied else set()
    marks: dict[int, str] = {}
    if isinstance(node, s.Scripts) and word_of(node) == "E" and isinstance(node.sub, s.Product | s.Chain):
        return  # the law of a mean is no index
    if isinstance(node, s.Product):
        for one in operands(Row.of(node), alone):
            unknown = one.kind == "call" and not isinstance(base_of(one.head), s.Word)
            mark = "mean" if one.kind in ("mean", "variance") else "argument" if unknown else ""
            marks |= {id(factor): mark for factor in node.factors[one.start + 1 : one.end] if mark}
    elif isinstance(node, s.Scripts):
        mention = mention_of(node)
        limit = isinstance(node.base, s.Mark) or (mention is not None and mention.power is None)
        marks = {id(node.sub): "index"} | ({id(node.sup): "index"} if limit else {})
    for child in s.children(node):
        if not isinstance(child, s.Operator) and not (isinstance(node, s.Scripts) and is_transpose(child)):
            yield from _places(child, copied, alone, within | {marks[id(child)]} if id(child) in marks else within)


class Comparison:
    """One side beside the lines that it should agree with: its neighbour, and the premises that are substituted."""

    def __init__(self, side: s.Node, others: Sequence[s.Node], *, arrays: bool) -> None:
        self.side, self._arrays, self._alone = side, arrays, standing_alone([side, *others])
        self._parents = {id(child): node for node in s.walk(side) for child in s.children(node)}
        copied = frozenset().union(*map(looks_in, others[:1]))
        self._places = list(_places(side, copied, self._alone, frozenset()))
        theirs = [place for other in others for place in _places(other, frozenset(), self._alone, frozenset())]
        self._surplus = Counter(look(unpowered(node)) for node, _ in theirs)
        self._surplus.subtract(look(unpowered(node)) for node, _ in self._places)
        everywhere = [*theirs, *self._places]
        inner = {id(base_of(node)) for node, _ in everywhere if isinstance(node, s.Scripts)}
        inner |= {id(node.body) for node, _ in everywhere if isinstance(node, s.Accent)}
        self._inner = inner
        named = [(n, at) for n, at in everywhere if mention_of(n) and id(n) not in inner and _is_name(n)]
        self._names = self._likeliest(unpowered(node) for node, at in named if "index" not in at)
        self._counters = self._likeliest(node for node, at in named if "index" in at and simple_name(node))
        self._numbers = self._likeliest(node for node, _ in theirs if isinstance(node, s.Number))
        rows = [Row.of(term) for other in others[:1] for _, term in signed_terms(other)]
        factors = (row.part(one.start, one.end) for row in rows for one in operands(row, self._alone))
        self._factors = self._likeliest(one for one in factors if size(one) < 4 and look(one) not in looks_in(side))
        gradients = (node for node in s.walk(others[-1]) if base_of(node) == s.Mark("nabla") and id(node) not in inner)
        self._operators = [node for node in self._likeliest(gradients)[:1] if self._surplus[look(node)] > 0]
        called = (one.head for other in others for one in every_operand(other, self._alone) if one.kind == "call")
        words = (node for node, _ in everywhere if isinstance(node, s.Word))
        self._functions = set(map(word_of, (*words, *called)))

    def edited(self, change: Change) -> s.Node:
        """The side with this change."""
        old, new = change.old, change.new
        while parent := self._parents.get(id(old)):
            old, new = parent, with_child(parent, old, new)
        return new

    def terms(self) -> list[s.Node]:
        """The side, and the terms of its sums."""
        sums = (node for node, within in self._places if isinstance(node, s.Sum) and not within - {"mean"})
        return [self.side, *(term for node in sums if len(node.terms) > 1 for term in node.terms)]

    def _likeliest(self, nodes: Iterable[s.Node]) -> list[s.Node]:
        """Those that the neighbour has more of come first."""
        distinct = {look(node): node for node in nodes}
        return [distinct[key] for key in sorted(distinct, key=lambda key: -self._surplus[key])][:_MOST_CANDIDATES]

    def changes(self) -> list[Change]:
        """Likeliest first."""
        found = [replace(one, within=within) for node, within in self._places for one in self._at(node, within)]
        found += self._as_a_whole(self.side)
        found += self._throughout()
        distinct: dict[tuple[int, str], Change] = {}
        for one in found:
            if look(one.new) != look(one.old):
                distinct.setdefault((id(one.old), look(one.new)), one)
        return sorted(distinct.values(), key=lambda one: ("copied" in one.within, _ORDER.index(one.kind)))

    def _throughout(self) -> Iterator[Change]:
        """The slips that were made at every use of a name."""
        uses = Counter(look(node) for node, at in self._places if id(node) not in self._inner and "index" not in at)
        lacking = [one for one in self._names if look(one) not in looks_in(self.side) and size(one) == 1][:3]
        for name in (one for one in self._names if 1 < uses[look(one)] <= 4 and size(one) == 1):
            for other in lacking:
                product = s.Brackets("(", row_of([other, name], [BESIDE] * 2), ")")
                for kind, new in (("symbol", other), ("factor", product)):
                    edited = s.transform(self.side, lambda node: new if node == name else None)  # noqa: B023
                    words = f"{_for(unbracketed(new), name)} throughout"
                    yield Change(kind, self.side, edited, words, named=True, throughout=True)  # type: ignore[arg-type]

    def _at(self, node: s.Node, within: frozenset[str]) -> Iterator[Change]:
        if isinstance(node, s.Number):
            yield from self._other_numbers(node, within)
        if "index" in within:
            yield from self._indices(node)
            return
        if isinstance(node, s.Sum):
            yield from self._signs(node)
        if isinstance(node, s.Product):
            yield from self._in_row(node)
        if isinstance(node, s.Word | s.Mark) and (sibling := _SIBLINGS.get(word_of(node))):
            new = s.Mark(sibling) if isinstance(node, s.Mark) else s.Word(sibling, True)
            yield Change("function", node, new, _for(new, node))
        if isinstance(node, s.Listing) and len(node.items) == 2:
            yield Change("order", node, replace(node, items=node.items[::-1]), "with these two swapped")
        if isinstance(node, s.Frac) and not is_derivative(node):
            yield Change("order", node, s.Frac(node.denominator, node.numerator), "with this fraction upside down")
            for part in (node.numerator, node.denominator):
                yield from self._as_a_whole(part, signed=False)
        if isinstance(node, s.Frac) and node.numerator == ONE:
            yield Change("factor", node, grouped(node.denominator), _for(node.denominator, node))
        if isinstance(node, s.Root):
            yield Change("exponent", node, grouped(node.body), "without this root")
        if isinstance(node, s.Brackets) and not isinstance(node.body, s.Listing | s.Chain | s.Blank):
            yield from self._as_a_whole(node.body)
        if id(node) not in self._inner and (
            _is_name(node) or isinstance(base_of(node), s.Brackets | s.Frac | s.Matrix)
        ):
            yield from self._powers(node)
        if id(node) not in self._inner and mention_of(node) and _is_name(node):
            yield from self._other_names(node)

    def _signs(self, node: s.Sum) -> Iterator[Change]:
        terms = signed_terms(node)
        for at, (sign, term) in enumerate(terms):
            if sign.name in ("", "+", "-"):
                new = total([*terms[:at], (PLUS if sign.name == "-" else MINUS, term), *terms[at + 1 :]])
                words = "with − here" if sign.name != "-" else "with + here" if at else "without this −"
                yield Change("sign", node, new, words, sign if sign.name else term)
            # A step may know that a term vanishes, so only a number that is left over shows a slip.
            if len(terms) > 1 and not has_names(term):
                rest = total([*terms[:at], *terms[at + 1 :]])
                yield Change("term", node, rest, "without this term", term)
        if len(terms) == 2 and (terms[0][0].name, terms[1][0].name) == ("", "-"):
            yield Change("sign", node, replace(node, terms=node.terms[::-1]), "with this difference reversed")

    def _as_a_whole(self, node: s.Node, *, signed: bool = True) -> Iterator[Change]:
        """The edits to a whole side, bracket, numerator or denominator."""
        terms = signed_terms(node)
        if signed:
            yield Change("sign", node, _negated(node), "with the opposite sign")
        whole = node is self.side
        for _, term in [*terms, *[(BESIDE, node)] * (len(terms) > 1 and whole)]:
            yield from self._scaled(term)
            for function in self._missing_functions():
                single = len(list(operands(Row.of(term), self._alone))) == 1 and not isinstance(term, s.Sum)
                new = spliced(Row.of(term if single else grouped(term)), 0, 0, function)
                yield Change("function", term, new, f"with ${spell(function)}$ here")
        for sign in (PLUS, MINUS):
            yield Change("term", node, total([*terms, (sign, ONE)]), f"with a term ${'-' * (sign is MINUS)}1$ here")

    def _missing_functions(self) -> list[s.Node]:
        logarithm = [_LOG] * bool(self._functions & {"log", "ln", "exp", "H", "I", "KL"})
        return [*logarithm, *[_EXP] * ("exp" in self._functions), *self._operators]

    def _scaled(self, term: s.Node) -> Iterator[Change]:
        lacking = sorted((one for one in (*self._names, *self._counters) if self._surplus[look(one)] > 0), key=size)[:4]
        row = Row.of(grouped(term) if isinstance(term, s.Sum) else term)
        for factor in (TWO, _HALF, *lacking, *(s.Frac(ONE, name) for name in lacking), *self._factors[:3]):
            if (isinstance(term, s.Number) and not has_names(factor)) or self._acts(factor):
                continue  # another number is tried in its place
            new = spliced(row, 0, 0, factor)
            if isinstance(new, s.Product) and isinstance(row.factors[0], s.Number):
                new = replace(new, operators=(s.Operator("cdot"), *new.operators[1:]))
            yield Change("factor", term, new, f"with a factor ${spell(factor)}$ here", named=has_names(factor))

    def _acts(self, factor: s.Node) -> bool:
        """A name with a word or a name below it, that always has brackets after it, is as likely a function."""
        mention = mention_of(factor.denominator if isinstance(factor, s.Frac) else factor)
        labelled = mention is not None and bool(mention.name.sub or not all(map(is_usual_index, mention.below)))
        return labelled and mention is not None and label(mention) not in self._alone

    def _in_row(self, node: s.Product) -> Iterator[Change]:
        row = Row.of(node)
        if is_differential(row.factors[0]):
            return
        for one in self._operands(row):
            piece = row.part(one.start, one.end)
            if one.kind == "call" and word_of(one.head) in _REMOVABLE:
                words = f"without this ${spell(one.head)}$"
                yield Change("function", node, spliced(row, one.start, one.start + 1), words, one.head)
            elif one.kind != "plain" or not isinstance(one.head, s.Number):
                for function in self._missing_functions()[:1]:
                    new = spliced(row, one.start, one.start, function)
                    yield Change("function", node, new, f"with ${spell(function)}$ here", piece)
            if len(piece.factors if isinstance(piece, s.Product) else [piece]) < len(row) and not self._acts(piece):
                words = f"without the factor ${spell(piece)}$" if size(piece) < 6 else "without this factor"
                yield Change("factor", node, spliced(row, one.start, one.end), words, piece, named=has_names(piece))
            if one.kind in ("sum", "integral") and one.start + 1 < one.end:
                inner = Row.of(row.part(one.start + 1))
                for factor in (TWO, _HALF):
                    new = spliced(row, one.start + 1, len(row), spliced(inner, 0, 0, factor))
                    yield Change("factor", node, new, f"with a factor ${spell(factor)}$ here", one.body)
        for at in range(len(row) - 1) if self._arrays else ():
            pair = row.factors[at : at + 2]
            if row.beside(at + 1) and all(_is_name(one) or isinstance(base_of(one), s.Brackets) for one in pair):
                yield Change(
                    "order", node, spliced(row, at, at + 2, *pair[::-1]), "with these two swapped", row.part(at, at + 2)
                )

    def _operands(self, row: Row, shift: int = 0) -> Iterator[Operand]:
        """Those of the row, and those inside an operator that runs on without brackets."""
        for one in operands(row, self._alone):
            yield replace(one, start=one.start + shift, end=one.end + shift)
            if one.kind != "plain" and one.end - one.start > 1 and not row.brackets(one.start + 1):
                yield from self._operands(Row.of(row.part(one.start + 1, one.end)), shift + one.start + 1)

    def _powers(self, node: s.Node) -> Iterator[Change]:
        mention = mention_of(node)
        power = node.sup if isinstance(node, s.Scripts) and (mention is None or mention.power is node.sup) else None
        if power is None:
            yield Change("exponent", node, _raised(node, TWO), "with a square here")
            yield Change("exponent", node, s.Root(unbracketed(node)), "with a root here")
            if not isinstance(node, s.Frac):
                yield Change("inverse", node, _raised(node, _INVERSE), "with an inverse here")
            if self._arrays:
                yield Change("transpose", node, _raised(node, _TRANSPOSE), "with a transpose here")
            return
        assert isinstance(node, s.Scripts)
        base = without_power(node)
        if isinstance(power, s.Mark) and not is_transpose(power):
            return  # the + of a positive part, or the * of an optimum
        if is_transpose(power):
            yield Change("transpose", node, base, "without this transpose", power)
            return
        yield Change("inverse" if literal_of(power) == -1 else "exponent", node, base, "without this exponent", power)
        yield Change("sign", power, _negated(power), "with the opposite sign")
        if literal_of(power) == -1 and self._arrays:
            yield Change("transpose", power, s.Sum((MINUS,), (_TRANSPOSE,)), "with this inverse transposed")
        if literal_of(power) is None:
            yield from (Change("exponent", power, new, _for(new, power)) for new in _shifted(power))
            yield from self._scaled(power)

    def _other_numbers(self, node: s.Number, within: frozenset[str]) -> Iterator[Change]:
        if (value := literal_of(node)) is not None and not node.font:
            near = [s.Number(str(new)) for new in (value + 1, value - 1, value * 2, value // 2) if new >= 0]
            for new in (*near, *self._numbers[:3]):
                yield Change("index" if "index" in within else "number", node, new, _for(new, node))

    def _indices(self, node: s.Node) -> Iterator[Change]:
        if isinstance(node, s.Letter):
            for new in (*self._counters, *map(grouped, _shifted(node))):
                yield Change("index", node, new, _for(unbracketed(new), node))
        if isinstance(node, s.Sum):
            yield from (Change("index", node, new, _for(new, node)) for new in _shifted(node))
            yield from (replace(one, kind="index") for one in self._signs(node) if one.kind == "sign")
        if len(parts := subscripts(node)) == 2:
            new = (
                replace(node, items=tuple(parts[::-1]))
                if isinstance(node, s.Listing)
                else s.Product(tuple(parts[::-1]), (BESIDE,))
            )
            yield Change("order", node, new, _for(new, node))

    def _other_names(self, node: s.Node) -> Iterator[Change]:
        old = unpowered(node)
        for name in (*self._names, *self._counters[:3]):
            power = node.sup if isinstance(node, s.Scripts) and old is not node else None
            yield Change("symbol", node, _raised(name, power) if power else name, _for(name, old))
        if isinstance(old, s.Scripts) and old.sub:
            for base in {look(base_of(name)): base_of(name) for name in self._names}.values():
                yield Change("symbol", old.base, base, _for(base, old.base))


def _is_name(node: s.Node) -> bool:
    mention = mention_of(node)
    operator = isinstance(base_of(node), s.Word) and getattr(base_of(node), "operator", False)
    return mention is not None and not operator and not is_differential(node) and mention.name.font != "bb"


def _shifted(node: s.Node) -> Iterator[s.Node]:
    """With one more, and one less."""
    terms = signed_terms(node)
    if len(terms) > 1 and literal_of(terms[-1][1]) == 1:
        yield total(terms[:-1])
    else:
        yield from (total([*terms, (sign, ONE)]) for sign in (MINUS, PLUS))
