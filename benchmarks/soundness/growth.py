"""Random terms of a given shape."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

from .trees import SCALAR, SQUARE, SYMBOLS, VECTOR, Shape, Tree, cases, index, indicator, node, num, total, var

RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
TOPICS = ("sums", "matrices", "derivatives", "pieces", "hypotheses")
_PLAIN = "abcxyuvwABWz"


@dataclass(frozen=True)
class Grower:
    """`indices` are bound here and lie between 1 and n; `taken` are the index names that may not be bound again."""

    rng: Random
    topics: frozenset[str]
    indices: tuple[Tree, ...] = ()
    taken: frozenset[str] = frozenset()
    without: str = ""

    def bind(self) -> tuple[Tree, Grower]:
        """A new index, and the grower of terms that may use it."""
        name = next(
            name for name in ("i", "j", "k", "l", "s", "g", *(f"i_{k}" for k in range(99))) if name not in self.taken
        )
        return index(name), replace(self, indices=(*self.indices, index(name)), taken=self.taken | {name})

    def _symbol(self, shape: Shape) -> Tree:
        allowed = SYMBOLS if "hypotheses" in self.topics else _PLAIN
        choices = [name for name in allowed if SYMBOLS[name] == shape and name not in self.without]
        return var(self.rng.choice(choices))

    def _leaf(self, shape: Shape) -> Tree:
        rng = self.rng
        if shape != SCALAR:
            return self._symbol(shape) if shape in SYMBOLS.values() else self._symbol(shape[::-1]).T
        if self.indices and rng.random() < 0.75:
            i, j = self.indices[-1], rng.choice(self.indices)
            vector, matrix = self._symbol(VECTOR), self._symbol(SQUARE)
            return rng.choice([vector[i], vector[i], vector[j], matrix[i, j], matrix[j, i], i])
        return num(rng.randint(1, 3)) if rng.random() < 0.2 else self._symbol(SCALAR)

    def term(self, shape: Shape = SCALAR, depth: int = 1) -> Tree:
        if shape == ("m", "m"):
            return self.term(("m", "n"), depth - 1) @ self.term(("n", "m"), 0)
        if depth <= 0 or self.rng.random() < 0.15:
            return self._leaf(shape)
        return self._scalar(depth - 1) if shape == SCALAR else self._array(shape, depth - 1)

    def _array(self, shape: Shape, depth: int) -> Tree:
        match self.rng.choice(["+", "-", "*", "@", "@", "T", "inv", "hadamard", "diag"]):
            case "+" | "-" | "hadamard" as op:
                return node(op, self.term(shape, depth), self.term(shape, depth))
            case "*":
                return self.term(SCALAR, depth) * self.term(shape, depth)
            case "T" if shape == SQUARE:
                return self.term(shape, depth).T
            case "inv" if shape == SQUARE:
                return self.term(shape, depth).inv
            case "diag" if shape == SQUARE:
                return node("diag", self.term(VECTOR, depth))
        inner = self.rng.choice("nnnm" if "1" in shape or shape != SQUARE else "nnnm1")
        return self.term((shape[0], inner), depth) @ self.term((inner, shape[1]), depth)

    def _scalar(self, depth: int) -> Tree:
        rng = self.rng

        def part(shape: Shape = SCALAR) -> Tree:
            return self.term(shape, depth)

        match rng.choice(["arithmetic", "arithmetic", "arithmetic", "functions", *sorted(self.topics)]):
            case "functions":
                return node(rng.choice(["exp", "log", "sqrt", "sin", "cos", "tanh"]), part())
            case "sums":
                i, inner = self.bind()
                low, high = rng.choice([(1, index("n"))] * 5 + [(2, index("n"))] + [(1, j) for j in self.indices])
                return total(i, low, high, inner.term(SCALAR, depth), "prod" if rng.random() < 0.15 else "sum")
            case "matrices":
                op = rng.choice(["@", "@", "tr", "det", "norm"])
                if op == "@":
                    return part(VECTOR).T @ part(VECTOR)
                return node(op, part(VECTOR if op == "norm" else SQUARE))
            case "pieces":
                relation, op = rng.choice(RELATIONS), rng.choice(["max", "min", "abs", "sign", "cases", "indicator"])
                if op == "cases":
                    return cases(self.term(SCALAR, 0), relation, self.term(SCALAR, 0), part(), part())
                if op == "indicator":
                    return indicator(part(), relation, self.term(SCALAR, 0))
                return node(op, part(), part()) if op in ("max", "min") else node(op, part())
        op = rng.choice("++--***/^")
        return part() ** rng.choice((2, 2, 3)) if op == "^" else node(op, part(), part())
