"""Expression trees, their shapes and their LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Shape = tuple[str, str]
SCALAR, VECTOR, SQUARE, WIDE, TALL_VECTOR = ("1", "1"), ("n", "1"), ("n", "n"), ("m", "n"), ("m", "1")

SYMBOLS: dict[str, Shape] = {
    **dict.fromkeys("abcxyprt", SCALAR),
    **dict.fromkeys("uvwqh", VECTOR),
    **dict.fromkeys("ABSPQ", SQUARE),
    "W": WIDE,
    "z": TALL_VECTOR,
}
HYPOTHESES = {
    "p": "p > 0",
    "r": r"r \in \{0, 1\}",
    "t": "t^2 = 1",
    "q": r"\sum_{k=1}^{n} q_k = 1",
    "h": r"\mathbf{h}^T \mathbf{h} = 1",
    "S": r"\mathbf{S} = \mathbf{S}^T",
    "P": r"\mathbf{P} \succ 0",
    "Q": r"\mathbf{Q}^T \mathbf{Q} = \mathbf{I}_n",
}


@dataclass(frozen=True)
class Tree:
    """An operator, its operands, and what else it needs: a name, a number or a shape."""

    op: str
    args: tuple[Tree, ...] = ()
    data: Any = None

    def __add__(self, other: Tree | int) -> Tree:
        return node("+", self, other)

    def __radd__(self, other: int) -> Tree:
        return node("+", other, self)

    def __sub__(self, other: Tree | int) -> Tree:
        return node("-", self, other)

    def __rsub__(self, other: int) -> Tree:
        return node("-", other, self)

    def __mul__(self, other: Tree | int) -> Tree:
        """A scalar times anything."""
        return node("*", self, other)

    def __rmul__(self, other: int) -> Tree:
        return node("*", other, self)

    def __truediv__(self, other: Tree | int) -> Tree:
        return node("/", self, other)

    def __rtruediv__(self, other: int) -> Tree:
        return node("/", other, self)

    def __matmul__(self, other: Tree) -> Tree:
        return node("@", self, other)

    def __pow__(self, exponent: Tree | int) -> Tree:
        return node("^", self, exponent)

    def __neg__(self) -> Tree:
        return node("neg", self)

    def __getitem__(self, at: Any) -> Tree:
        return node("entry", self, *(at if isinstance(at, tuple) else (at,)))

    @property
    def T(self) -> Tree:
        return node("T", self)

    @property
    def inv(self) -> Tree:
        return node("inv", self)


def num(value: int) -> Tree:
    return Tree("num", (), value) if value >= 0 else -num(-value)


def node(op: str, *args: Tree | int, data: Any = None) -> Tree:
    return Tree(op, tuple(num(arg) if isinstance(arg, int) else arg for arg in args), data)


def operator(op: str) -> Callable[..., Tree]:
    return lambda *args: node(op, *args)


def var(name: str) -> Tree:
    return Tree("var", (), name)


def index(name: str) -> Tree:
    """A bound index, or a size."""
    return Tree("index", (), name)


def total(i: Tree, low: Tree | int, high: Tree | int, body: Tree | int, op: str = "sum") -> Tree:
    return node(op, low, high, body, data=i.data)


def cases(left: Tree | int, relation: str, right: Tree | int, then: Tree | int, otherwise: Tree | int) -> Tree:
    return node("cases", left, right, then, otherwise, data=relation)


def indicator(left: Tree | int, relation: str, right: Tree | int) -> Tree:
    return node("indicator", left, right, data=relation)


def shape(tree: Tree) -> Shape:
    match tree.op:
        case "var":
            return SYMBOLS[tree.data]
        case "hole":
            return tree.data[1]
        case "eye":
            return tree.data, tree.data
        case "+" | "-" | "neg" | "inv" | "hadamard":
            return shape(tree.args[0])
        case "*" | "sum" | "d":
            return shape(tree.args[-1])
        case "@":
            return shape(tree.args[0])[0], shape(tree.args[1])[1]
        case "T":
            return shape(tree.args[0])[::-1]
        case "diag":
            return (shape(tree.args[0])[0],) * 2
    return SCALAR


def subtrees(tree: Tree) -> Iterator[Tree]:
    yield tree
    for arg in tree.args:
        yield from subtrees(arg)


def names(*trees: Tree) -> list[str]:
    return sorted({part.data for tree in trees for part in subtrees(tree) if part.op == "var"})


def replaced(tree: Tree, path: tuple[int, ...], new: Tree) -> Tree:
    if not path:
        return new
    args = [replaced(arg, path[1:], new) if k == path[0] else arg for k, arg in enumerate(tree.args)]
    return Tree(tree.op, tuple(args), tree.data)


def substituted(tree: Tree, values: dict[Tree, Tree]) -> Tree:
    return values.get(tree) or Tree(tree.op, tuple(substituted(arg, values) for arg in tree.args), tree.data)


_RELATIONS = {"<": "<", "<=": r"\leq", ">": ">", ">=": r"\geq", "=": "=", "!=": r"\neq"}
_FORMS = {
    "/": r"\frac{%s}{%s}",
    "exp": r"\exp\left(%s\right)",
    "log": r"\log\left(%s\right)",
    "sin": r"\sin\left(%s\right)",
    "cos": r"\cos\left(%s\right)",
    "tanh": r"\tanh\left(%s\right)",
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s \right\rfloor",
    "sign": r"\operatorname{sign}\left(%s\right)",
    "max": r"\max\left(%s, %s\right)",
    "min": r"\min\left(%s, %s\right)",
    "tr": r"\operatorname{tr}\left(%s\right)",
    "det": r"\det\left(%s\right)",
    "diag": r"\operatorname{diag}\left(%s\right)",
    "norm": r"\left\|%s\right\|",
    "delta": r"\delta_{%s,%s}",
}
_SUM, _PRODUCT, _FACTOR, _ATOM = range(4)


def latex(tree: Tree, needed: int = _SUM) -> str:
    text, level = _written(tree)
    return text if level >= needed else rf"\left({text}\right)"


def _written(tree: Tree) -> tuple[str, int]:
    args = tree.args
    match tree.op:
        case "num" | "index":
            return str(tree.data), _ATOM
        case "var":
            return tree.data if SYMBOLS[tree.data] == SCALAR else rf"\mathbf{{{tree.data}}}", _ATOM
        case "eye":
            return rf"\mathbf{{I}}_{{{tree.data}}}", _FACTOR
        case "+" | "-":
            return f"{latex(args[0], _PRODUCT if args[0].op in ('sum', 'prod', 'd') else _SUM)} {tree.op} " + latex(
                args[1], _PRODUCT
            ), _SUM
        case "neg":
            return f"-{latex(args[0], _PRODUCT)}", _SUM
        case "*":
            return rf"{latex(args[0], _FACTOR)} \cdot {latex(args[1], _FACTOR)}", _PRODUCT
        case "hadamard":
            return rf"{latex(args[0], _FACTOR)} \odot {latex(args[1], _FACTOR)}", _SUM
        case "@":
            return f"{latex(args[0], _PRODUCT if args[0].op == '@' else _FACTOR)} {latex(args[1], _FACTOR)}", _PRODUCT
        case "^" | "T" | "inv":
            power = {"T": r"\top", "inv": "-1"}.get(tree.op) or latex(args[1])
            return f"{latex(args[0], _ATOM)}^{{{power}}}", _FACTOR
        case "entry":
            base = args[0].data if args[0].op == "var" else rf"\left({latex(args[0])}\right)"
            return f"{base}_{{{','.join(map(latex, args[1:]))}}}", _FACTOR
        case "sum" | "prod":
            return rf"\{tree.op}_{{{tree.data}={latex(args[0])}}}^{{{latex(args[1])}}} {latex(args[2], _FACTOR)}", _SUM
        case "indicator":
            return rf"\mathbb{{1}}\left[{latex(args[0])} {_RELATIONS[tree.data]} {latex(args[1])}\right]", _FACTOR
        case "cases":
            condition = f"{latex(args[0])} {_RELATIONS[tree.data]} {latex(args[1])}"
            rows = rf"{latex(args[2])} & \text{{if }} {condition} \\ {latex(args[3])} & \text{{otherwise}}"
            return rf"\begin{{cases}} {rows} \end{{cases}}", _SUM
        case "d":
            by = latex(args[1])
            sign = rf"\frac{{\partial}}{{\partial {by}}}" if shape(args[1]) == SCALAR else rf"\nabla_{{{by}}}"
            return rf"{sign} \left({latex(args[0])}\right)", _SUM
    frobenius = "_F" if tree.op == "norm" and "1" not in shape(args[0]) else ""
    return _FORMS[tree.op] % tuple(map(latex, args)) + frobenius, _FACTOR


def declaration(name: str) -> str:
    rows, columns = SYMBOLS[name]
    size = "" if (rows, columns) == SCALAR else f"^{rows}" if columns == "1" else rf"^{{{rows} \times {columns}}}"
    return rf"{latex(var(name))} \in \mathbb{{R}}{size}"
