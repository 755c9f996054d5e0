"""Syntax as a tree. It goes by form alone, and is the same for a text and for the library.

Factors commute, and only a matrix keeps its transpose. So xᵀx, ‖x‖² and x² are alike, and one known formula serves
for numbers and for vectors.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .....latex import syntax as s
from .....notation.names import Mention, is_dots, is_transpose, mention_of
from .....notation.rows import Row
from ...likeness import ONE, look, looks_in
from ...operands import Operand, bound_by, bracketed, operands, standing_alone, word_of
from .trees import NOTHING, Factor, Span, Tree, added, multiplied, number, scaled

_SAME = {r"\varepsilon": r"\epsilon", r"\varphi": r"\phi", r"\vartheta": r"\theta", "Pr": "P", "Prob": "P"}
_FUNCTIONS = {
    spelling: name
    for name, spellings in {
        "log": "log ln lg",
        "abs": "det abs",
        "var": "var variance",
        "cov": "cov covariance",
        "corr": "corr cor",
        "sd": "sd std se",
        "kl": "kl dkl",
        "tr": "tr trace",
        "sign": "sign sgn",
        "max": "max sup",
        "min": "min inf",
        "normal": "normal norm gaussian",
        "sigmoid": "sigmoid sigm expit logistic",
        **{name: name for name in ("exp", "sin", "cos", "tan", "tanh", "sinh", "cosh", "softmax", "argmax", "argmin")},
        **{name: name for name in ("lim", "clip", "erf", "logit", "relu")},
    }.items()
    for spelling in spellings.split()
}
WORDS = frozenset({*_FUNCTIONS, *map(str.capitalize, _FUNCTIONS), "SE", "SD", "SSR", "SST", "TSS", "ReLU"}) - {
    "lg",
    "se",
}
"""Runs of plain letters that are taken for one name."""
_RELATIONS = {"=": "=", ":=": "=", "=:": "=", "equiv": "=", "gets": "=", "approx": "=", "simeq": "=", "sim": "sim"}
_RELATIONS |= {"<": "<", "<=": "<", ">": ">", ">=": ">"}
_TIMES = ("", " ", "cdot", "times", "*", "/", "odot", "circ")


def related(left: Tree, sign: str, right: Tree) -> Tree:
    """Strict and weak bounds are alike, and each has its lesser side first."""
    head, span = _RELATIONS.get(sign, "other"), (min(left.span[0], right.span[0]), max(left.span[1], right.span[1]))
    return Tree("<", (right, left), span) if head == ">" else Tree(head, (left, right), span, sign * (head == "other"))


def trees_of(sides: Sequence[s.Node], *, known: bool = False) -> list[Tree]:
    """In a `known` formula each letter that is not upright is free."""
    reader = _Reader(standing_alone(sides), known)
    return [reader.read(bracketed(side)) for side in sides]


def _span(node: s.Node) -> Span:
    return node.start, node.end


class _Reader:
    def __init__(self, alone: frozenset[str], known: bool) -> None:
        self._alone, self._known = alone, known
        self._counter: s.Node | None = None
        """The index of the first sum or product."""

    def read(self, node: s.Node) -> Tree:
        span = _span(node)
        if mention := mention_of(node):
            return self._mention(mention, span)
        match node:
            case s.Number(digits) if len(digits) < 16 and digits.replace(".", "", 1).isdecimal():
                return number(float(digits), span)
            case s.Sum(signs, terms) if all(sign.name in ("", "+", "-") for sign in signs):
                return added(self._terms(signs, terms), span)
            case s.Product(_, signs) if all(sign.name in _TIMES for sign in signs):
                return self._row(Row.of(node), span)
            case s.Frac(top, bottom):
                if (first := next(operands(Row.of(node), self._alone))).kind == "derivative":
                    return self._derivative(first, span)
                return multiplied([(self.read(top), 1.0), (self.read(bottom), -1.0)], span)
            case s.Root(body, None):
                return multiplied([(self.read(body), 0.5)], span)
            case s.Binom(top, bottom) | s.Matrix(((top,), (bottom,)), "("):
                return Tree("binomial", (self.read(top), self.read(bottom)), span)
            case s.Postfix(operand, "!"):
                return Tree("factorial", (self.read(operand),), span)
            case s.Brackets("(" | "[" | "{", body, ")" | "]" | "}"):
                return self.read(body)
            case s.Brackets("|" | "‖", body):
                return Tree("abs", (self.read(body),), span)
            case s.Brackets("⟨", s.Listing((first_item, second_item))):
                return multiplied([(self.read(first_item), 1.0), (self.read(second_item), 1.0)], span)
            case s.Scripts():
                return self._scripted(self.read(node.base), node, span)
            case s.Listing(items, separators):
                bar = next((at + 1 for at, sign in enumerate(separators) if sign.name in ("|", ";")), 0)
                groups = [self._list(group) for group in (items[:bar], items[bar:]) if group]
                return Tree("given", tuple(groups), span) if bar else groups[0]
            case s.Chain((left, right), (sign,)):
                return related(self.read(left), sign.name, self.read(right))
            case s.Cases(rows):
                branches = [self.read(row[0].parts[0]) for row in rows if row and row[0].parts]
                branches = [one for one in branches if not (one.is_number and one.scale == 0)]
                return branches[0] if len(branches) == 1 else Tree("other", tuple(branches), span)
            case s.Mark("infty"):
                return Tree("name", span=span, label=r"\infty")
        inner = (child for child in s.children(node) if not isinstance(child, s.Operator))
        return Tree("other", tuple(map(self.read, inner)), span, look(node))

    def _list(self, items: Sequence[s.Node]) -> Tree:
        members = tuple(map(self.read, items))
        return members[0] if len(members) == 1 else Tree("list", members, (items[0].start, items[-1].end))

    def _terms(self, signs: Sequence[s.Operator], terms: Sequence[s.Node]) -> Iterator[Tree]:
        for sign, term in zip(signs, terms, strict=True):
            if not is_dots(term):
                yield scaled(self.read(term), -1 if sign.name == "-" else 1)

    def _name(self, mention: Mention, span: Span) -> Tree:
        name = mention.name
        letter = _SAME.get(name.letter, name.letter.lower() if name.word else name.letter)
        marks = tuple(filter(None, (*name.accents, "'" * name.primes, name.sub, name.sup.replace(r"\star", "*"))))
        constant = letter in (r"\pi", "e") and mention.plain.simple and not marks
        free = self._known and not name.word and getattr(name.base, "font", "") != "rm" and not constant
        return Tree("name", tuple(map(self.read, mention.indices)), span, letter, marks, free=free)

    def _mention(self, mention: Mention, span: Span) -> Tree:
        name = self._name(mention, span)
        if name.label == "I" and mention.name.unbolded.bare and not mention.power:
            return number(1, span)
        return self._raised(name, mention.power, span) if mention.power else name

    def _raised(self, base: Tree, sup: s.Node, span: Span) -> Tree:
        if base.label == "e" and not base.parts and not base.marks:
            return Tree("exp", (self.read(sup),), span)
        if is_transpose(sup):
            return _transposed(base, span)
        exponent = self.read(sup)
        if exponent.is_number and exponent.scale:
            return multiplied([(base, exponent.scale)], span)
        return Tree("power", (base, exponent), span)

    def _scripted(self, base: Tree, scripts: s.Scripts, span: Span) -> Tree:
        if scripts.sub == s.Mark("+") or scripts.sup == s.Mark("+"):
            return Tree("max", (number(0, span), base), span)
        if scripts.sub and not (base.head == "abs" and look(scripts.sub).strip() in ("2", "F")):
            base = Tree("other", (base,), span, look(scripts.sub))
        if scripts.primes:
            base = Tree("other", (base,), span, "'") if base.head == "call" else _transposed(base, span)
        return self._raised(base, scripts.sup, span) if scripts.sup else base

    def _row(self, row: Row, span: Span) -> Tree:
        row = _with_nested_calls(row)
        found = list(operands(row, self._alone))
        divisors = [one for one in found if one.divides and one.kind not in ("sum", "prod", "integral", "mean")]
        # 1/2x and a/b c may mean either of two things, but nobody means (x²/2)σ².
        led = divisors and isinstance(divisors[0].head, s.Number) and found[0].head != s.Number("1")
        if sum(row.beside(one.start) for one in divisors) > bool(led):
            return Tree("other", tuple(map(self.read, row.factors)), span, look(row.part(0)))
        factors: list[Factor] = []
        for one in found:
            divides = one.divides and (one in divisors or not row.beside(one.start))
            tree = self._operand(one, (row.factors[one.start].start, row.factors[one.end - 1].end))
            if tree.head == "name" and "'" in tree.marks and row.beside(one.end) and not row.brackets(one.end):
                tree = _transposed(replace(tree, marks=tuple(mark for mark in tree.marks if mark != "'")), tree.span)
            factors.append((tree, -1.0 if divides else 1.0))
        return multiplied(factors, span)

    def _operand(self, one: Operand, span: Span) -> Tree:
        if one.kind == "plain":
            return self.read(one.head)
        if one.kind == "derivative":
            return self._derivative(one, span)
        one = self._with_first_index(one)
        body = self.read(one.body)
        if one.kind in ("sum", "prod", "integral"):
            return self._fold(one, body, span)
        if one.kind == "extremum":
            word = word_of(one.head)
            return Tree(_FUNCTIONS.get(word, word), (body,), span)
        if isinstance(one.closing, s.Postfix):
            return Tree("other", (body,), span, look(one.head))
        if isinstance(one.closing, s.Scripts) and one.kind == "mean" and body.head == "add":
            return Tree("mean", (self._scripted(body, one.closing, span),), span)  # E(X − μ)²
        if _only_multiplies(one, body):
            factor = self._scripted(body, one.closing, span) if isinstance(one.closing, s.Scripts) else body
            return multiplied([(self.read(one.head), 1.0), (factor, 1.0)], span)
        tree = self._applied(one, body, span)
        return self._scripted(tree, one.closing, span) if isinstance(one.closing, s.Scripts) else tree

    def _with_first_index(self, one: Operand) -> Operand:
        """Σᵢ xᵢ yᵢ / Σⱼ xⱼ² is the same with i for j."""
        if one.kind not in ("sum", "prod") or len(one.variables) != 1:
            return one
        own, first = one.variables[0], self._counter or one.variables[0]
        self._counter = first
        if look(first) in looks_in(s.transform(one.body, lambda node: ONE if node == own else None)):
            return one
        body = s.transform(
            one.body, lambda node: replace(first, start=node.start, end=node.end) if node == own else None
        )
        return replace(one, variables=(first,), body=body)

    def _applied(self, one: Operand, body: Tree, span: Span) -> Tree:
        mention = mention_of(one.head)
        if mention is None:
            return Tree("other", (body,), span, look(one.head))
        head, power = _function(one, mention), mention.power
        if head:
            tree = Tree(head, body.parts if body.head == "list" and head != "mean" else (body,), span)
        else:
            name = self._name(mention, _span(one.head))
            tree = Tree("call", (replace(name, free=name.free or (self._known and name.label == r"\pi")), body), span)
        if power is None:
            return tree
        if (exponent := self.read(power)).is_number and exponent.scale > 0:
            return self._raised(tree, power, span)
        return tree if head == "mean" else Tree("other", (tree,), span, look(power))

    def _derivative(self, one: Operand, span: Span) -> Tree:
        """∇ log π Q is taken to differentiate its first factor only."""
        row = Row.of(one.body)
        end = next(operands(row, self._alone)).end
        inner = Tree("slope" if len(one.variables) < 2 else "curvature", (self.read(row.part(0, end)),), span)
        return multiplied([(inner, 1.0), (self.read(row.part(end)), 1.0)], span) if end < len(row) else inner

    def _fold(self, one: Operand, body: Tree, span: Span) -> Tree:
        head = "prod" if one.kind == "prod" else "sum"
        sub, sup = (one.head.sub, one.head.sup) if isinstance(one.head, s.Scripts) else (None, None)
        counted = isinstance(sub, s.Chain) and len(sub.sides) == 2 and sub.relations[0].name == "="
        start = (
            sub.sides[1] if isinstance(sub, s.Chain) and counted else sub if sup and one.kind == "integral" else None
        )
        variables = tuple(map(self.read, one.variables or bound_by(sub)))
        if body.head == head:
            return Tree(head, (body.parts[0], NOTHING, NOTHING, Tree("list", variables + body.parts[3].parts)), span)
        limits = (self.read(limit) if limit else NOTHING for limit in (start, sup))
        return Tree(head, (body, *limits, Tree("list", variables)), span)


def _with_nested_calls(row: Row) -> Row:
    """The brackets of D(G(z)) hold a list of one argument, which shows that they are a call's."""

    def marked(factor: s.Node) -> s.Node:
        match factor:
            case s.Brackets("(", s.Product((inner, s.Brackets("(", argument))) as body) if mention_of(inner):
                return factor if isinstance(argument, s.Sum) else replace(factor, body=s.Listing((body,), ()))
        return factor

    return Row(tuple(map(marked, row.factors)), row.signs)


def _only_multiplies(one: Operand, body: Tree) -> bool:
    """σ² (XᵀX)⁻¹ and π (1 + x²) are no calls."""
    mention = mention_of(one.head)
    if mention is None or mention.name.letter not in (r"\sigma", r"\pi", "p", "q"):
        return False
    summed = body.head == "add" and (body.parts[0].is_number or mention.name.letter == r"\pi")
    return summed or bool(mention.power and one.closing)


def _function(one: Operand, mention: Mention) -> str:
    """The known function that this name stands for, if any."""
    name = mention.name
    below = "".join(map(word_of, mention.below)) + name.sub
    if one.kind == "mean":
        return "mean"
    if "KL" in below.replace(" ", "").upper() or name.letter == "KL":
        return "kl"
    if name.letter == "N" and (name.font == "cal" or isinstance(one.body, s.Listing)):
        return "normal"
    if name.letter == r"\Gamma":
        return "gamma"
    return _FUNCTIONS.get(name.letter.lower(), "var" if one.kind == "variance" else "")


def _transposed(tree: Tree, span: Span) -> Tree:
    matrix = tree.head == "name" and tree.label.lstrip("\\")[0].isupper()
    return Tree("transpose", (tree,), span) if matrix else tree
