"""Expressions in the variables w, x, y and z, and their LaTeX. A set of variables is a string of their letters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

VARIABLES = "wxyz"
FAMILIES = ("p", "q", r"\pi_\theta")


@dataclass(frozen=True)
class Tree:
    """`op` is an arithmetic sign, `log`, `exp`, `grad` (by θ), `number`, `value`, `call`, `density`, `sum`, `mean`,
    `kl` (of its two densities), `entropy` or `information` (between `own` and `other`)."""

    op: str
    operands: tuple[Tree, ...] = ()
    name: str = ""
    """Of a distribution, a function, a variable or a number."""
    own: str = ""
    given: str = ""
    other: str = ""

    def __add__(self, other: Tree) -> Tree:
        return Tree("+", (self, other))

    def __sub__(self, other: Tree) -> Tree:
        return Tree("-", (self, other))

    def __mul__(self, other: Tree) -> Tree:
        return Tree("*", (self, other))

    def __truediv__(self, other: Tree) -> Tree:
        return Tree("/", (self, other))


def number(value: int) -> Tree:
    return Tree("number", name=str(value))


def density(name: str, own: str, given: str = "") -> Tree:
    return Tree("density", name=name, own=own, given=given)


def log(tree: Tree) -> Tree:
    return Tree("log", (tree,))


def total(variables: str, body: Tree) -> Tree:
    for variable in variables:
        body = Tree("sum", (body,), own=variable)
    return body


def mean(weight: Tree, body: Tree) -> Tree:
    return Tree("mean", (weight, body))


def grad(tree: Tree) -> Tree:
    return Tree("grad", (tree,))


def free(tree: Tree) -> set[str]:
    inside = {variable for operand in tree.operands for variable in free(operand)}
    match tree.op:
        case "value":
            return {tree.name}
        case "call" | "density":
            return {*tree.own, *tree.given}
        case "sum":
            return inside - {tree.own}
        case "mean" | "kl":
            return inside - set(tree.operands[0].own)
    return inside


def places(tree: Tree, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Tree, bool]]:
    """Each subtree with its path, and whether it must stay a density."""
    yield path, tree, False
    for place, operand in enumerate(tree.operands):
        if tree.op == "kl" or (tree.op == "mean" and not place):
            yield (*path, place), operand, True
        else:
            yield from places(operand, (*path, place))


def replaced(tree: Tree, path: tuple[int, ...], new: Tree) -> Tree:
    if not path:
        return new
    operands = list(tree.operands)
    operands[path[0]] = replaced(operands[path[0]], path[1:], new)
    return replace(tree, operands=tuple(operands))


@dataclass(frozen=True)
class Style:
    """The choices that an author makes once."""

    continuous: bool
    bar: str
    drawn: bool
    """Whether a mean has x ∼ p(x) under it, or the density alone."""

    def latex(self, tree: Tree) -> str:
        parts = [self.latex(operand) for operand in tree.operands]
        own, given = ", ".join(tree.own), f" {self.bar} {', '.join(tree.given)}" if tree.given else ""
        match tree.op:
            case "number" | "value":
                return tree.name
            case "call" | "density":
                return f"{tree.name}({own}{given})"
            case "+" | "-":
                return rf"\left[{parts[0]} {tree.op} {parts[1]}\right]"
            case "*":
                return rf"\left[{parts[0]} \cdot {parts[1]}\right]"
            case "/":
                return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
            case "log" | "exp":
                return rf"\{tree.op}\left({parts[0]}\right)"
            case "grad":
                return rf"\left[\nabla_\theta \left[{parts[0]}\right]\right]"
            case "sum":
                return (
                    rf"\left[\int {parts[0]} \, d{own}\right]"
                    if self.continuous
                    else rf"\left[\sum_{own} {parts[0]}\right]"
                )
            case "mean":
                letters = ", ".join(tree.operands[0].own) + r" \sim " if self.drawn else ""
                return rf"\mathbb{{E}}_{{{letters}{parts[0]}}}\left[{parts[1]}\right]"
            case "kl":
                return rf"D_{{\mathrm{{KL}}}}({parts[0]} \,\|\, {parts[1]})"
            case "entropy":
                return f"H({own.upper()}{self._capitals(tree.given)})"
        return f"I({own.upper()}; {', '.join(tree.other.upper())}{self._capitals(tree.given)})"

    def _capitals(self, given: str) -> str:
        return f" {self.bar} {', '.join(given.upper())}" if given else ""
