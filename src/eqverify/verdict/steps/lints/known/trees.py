"""Expressions in a form that hides how they were spelt: quotients and roots are powers, and differences are sums."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .....memory import kept
from .....record import record

Span = tuple[int, int]
Factor = tuple["Tree", float]
UNORDERED = frozenset({"add", "mul", "max", "min", "=", "cov"})
_LARGEST = 1e12


@record(eq=False)
class Tree:
    """`head` is one of these, or the name of a function that is known, such as `log`.

    | Head | Parts |
    |---|---|
    | `name` | its indices |
    | `mul` | the bases, raised to `powers` and multiplied by `scale`; a number has none |
    | `add`, `list` | the terms or members |
    | `group` | a product whose factors cannot take a power each by itself |
    | `power` | a base, and an exponent that is no number |
    | `call` | a name and its argument |
    | `given` | what stands before a bar, and after it |
    | `sum`, `prod` | the body, the lower and upper limits, and the list of variables; an integral is a `sum` |
    """

    head: str
    parts: tuple[Tree, ...] = ()
    span: Span = (0, 0)
    label: str = ""
    marks: tuple[str, ...] = ()
    """The accents, primes and words that tell a name from others of its letter."""
    scale: float = 1.0
    powers: tuple[float, ...] = ()
    free: bool = False
    """Whether it is a letter of a known formula, for which a text may have another."""

    @kept
    def key(self) -> str:
        """The same for equal expressions."""
        inner = [part.key for part in self.parts]
        if self.head == "mul":
            inner = [f"{key}^{power:.4g}" for key, power in zip(inner, self.powers, strict=True)]
        inner = sorted(inner) if self.head in UNORDERED else inner
        return f"{self.head} {self.label}{self.marks or ''}{self.scale:.6g}({','.join(inner)})"

    @kept
    def stem(self) -> str:
        """The same for xᵢ, x̄ and Xₜ₊₁, and for f(x) and f(y)."""
        if self.head == "name":
            return self.label.lower()
        if self.head in ("call", "given") or (self.head == "power" and self.parts[0].head == "name"):
            return self.parts[0].stem
        return f"{self.head}{self.scale:.6g}{sorted(self.powers)}({','.join(sorted(one.stem for one in self.parts))})"

    @kept
    def nodes(self) -> tuple[Tree, ...]:
        """Itself and all inside it, but for indices."""
        return (self,) if self.head == "name" else (self, *(node for part in self.parts for node in part.nodes))

    @kept
    def operands(self) -> tuple[Tree, ...]:
        """Its names, but for those in indices and limits."""
        inner = self.parts[:1] if self.head in ("sum", "prod") else self.parts
        return (self,) if self.head == "name" else tuple(name for part in inner for name in part.operands)

    @kept
    def letters(self) -> frozenset[str]:
        """Those of indices too."""
        return frozenset([self.label] if self.head == "name" else []).union(*(part.letters for part in self.parts))

    @kept
    def factors(self) -> tuple[Factor, ...]:
        return tuple(zip(self.parts, self.powers, strict=True)) if self.head == "mul" else ((self, 1.0),)

    @property
    def terms(self) -> tuple[Tree, ...]:
        return self.parts if self.head == "add" else (self,)

    @property
    def is_number(self) -> bool:
        return self.head == "mul" and not self.parts


NOTHING = Tree("list")


def number(value: float, span: Span = (0, 0)) -> Tree:
    return Tree("mul", span=span, scale=value)


def added(terms: Iterable[Tree], span: Span) -> Tree:
    flat = tuple(one for term in terms for one in term.terms)
    return flat[0] if len(flat) == 1 else Tree("add", flat, span) if flat else number(0, span)


def scaled(tree: Tree, scale: float, span: Span | None = None) -> Tree:
    return tree if scale == 1 else multiplied([(tree, 1.0)], span or tree.span, scale)


def multiplied(factors: Iterable[Factor], span: Span, scale: float = 1.0) -> Tree:
    """The product. A number goes into each term of a sum, and whatever multiplies a Σ goes under it."""
    merged: dict[tuple[str, bool], Factor] = {}
    for base, power in _flattened(factors):
        if base.is_number:
            scale *= base.scale
        else:
            first, before = merged.get((base.key, power > 0), (base, 0.0))
            merged[base.key, power > 0] = first, before + power
    flat = list(merged.values())
    sums = [one for one in flat if one[0].head == "sum" and one[1] == 1]
    if len(sums) == 1 and (len(flat) > 1 or scale != 1):
        body, *limits = sums[0][0].parts
        inner = multiplied([(body, 1.0), *(one for one in flat if one is not sums[0])], span, scale)
        return Tree("sum", (inner, *limits), span)
    match flat:
        case [(base, 1.0)] if scale == 1:
            return base
        case [(base, 1.0)] if base.head == "add":
            return Tree("add", tuple(scaled(term, scale) for term in base.parts), span)
    return Tree("mul", tuple(base for base, _ in flat), span, scale=scale, powers=tuple(power for _, power in flat))


def _flattened(factors: Iterable[Factor]) -> Iterator[Factor]:
    for base, power in factors:
        if power == 1 and base.head != "mul":
            yield base, power
        elif base.head == "mul" and _can_raise(base, power):
            yield number(base.scale**power), 1.0
            yield from _flattened((inner, own * power) for inner, own in base.factors)
        elif base.head == "mul":
            yield Tree("group", (base,), base.span), power
        elif base.head in ("exp", "power"):
            yield replace(base, parts=(*base.parts[:-1], scaled(base.parts[-1], power))), 1.0
        elif base.head == "abs" and power % 2 == 0:
            yield from _flattened([(base.parts[0], power)])
        else:
            yield base, power


def _can_raise(product: Tree, power: float) -> bool:
    """Whether each factor can take the power by itself. Those of (XᵀX)⁻¹ cannot."""
    if power == 1:
        return True
    if abs(power) > 20 or not 1 / _LARGEST < abs(product.scale) < _LARGEST:
        return False
    return (product.scale > 0 or power % 1 == 0) and not any(one.head == "transpose" for one in product.parts)


def unaveraged(tree: Tree) -> Tree:
    """A loss for one example: without the sums and means round its terms, or the counts that divide them."""
    if tree.head == "add":
        return added(map(unaveraged, tree.parts), tree.span)
    if tree.head in ("sum", "mean", "given"):
        return unaveraged(tree.parts[0])
    kept = [(base, power) for base, power in tree.factors if power != -1 or not _is_count(base)]
    if len(kept) == 1 and kept[0][0].head == "mean" and kept[0][1] == 1:
        return scaled(unaveraged(kept[0][0]), tree.scale)
    return tree if len(kept) == len(tree.factors) else unaveraged(multiplied(kept, tree.span, tree.scale))


def _is_count(tree: Tree) -> bool:
    return tree.head == "abs" or (tree.head == "name" and tree.label.lower() in (*"nmbtl", r"\ell"))
