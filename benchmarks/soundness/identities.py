"""A true identity and a false mutant of it, from a seed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from . import laws
from .growth import RELATIONS, TOPICS, Grower
from .oracle import comparisons
from .trees import (
    HYPOTHESES,
    SCALAR,
    SQUARE,
    SYMBOLS,
    Tree,
    declaration,
    latex,
    names,
    node,
    num,
    replaced,
    shape,
    substituted,
    subtrees,
    var,
)

Path = tuple[int, ...]
_LARGEST = 110
_SWAPS = {"+": "-", "-": "+", "max": "min", "min": "max", "sin": "cos", "cos": "sin", "tr": "det", "abs": "neg"}


@dataclass(frozen=True)
class Claim:
    latex: str
    givens: tuple[str, ...]


@dataclass(frozen=True)
class Pair:
    topic: str
    true: Claim
    false: Claim
    identity: tuple[Tree, Tree, frozenset[str]]

    def is_mislabelled(self) -> bool:
        """Whether a long search by the oracle finds the identity false. A law can fail where two ties coincide."""
        return not all(comparisons(*self.identity, Random(0), 1500))


class BrokenLaw(Exception):
    """The oracle disagrees with an identity that was built to be true, so the benchmark itself is wrong."""


def _places(tree: Tree, path: Path = (), free: bool = True) -> Iterator[tuple[Path, Tree, bool]]:
    """Each operand that is a value, not an index or a limit; and whether it is outside every derivative."""
    yield path, tree, free
    operands = {"sum": [2], "prod": [2], "entry": [], "delta": [], "d": [0], "^": [0]}.get(
        tree.op, range(len(tree.args))
    )
    for k in operands:
        yield from _places(tree.args[k], (*path, k), free and tree.op != "d")


def _matches(pattern: Tree, tree: Tree, found: dict[Tree, Tree]) -> bool:
    if pattern.op == "hole":
        return shape(tree) == shape(pattern) and found.setdefault(pattern, tree) == tree
    same = (pattern.op, pattern.data, len(pattern.args)) == (tree.op, tree.data, len(tree.args))
    return same and all(_matches(p, arg, found) for p, arg in zip(pattern.args, tree.args, strict=True))


def _rewritten(tree: Tree, topics: frozenset[str], rng: Random) -> Tree:
    """One law, applied at one place. A hypothesis says nothing of nearby points, so not under a derivative."""
    options = []
    for path, part, free in _places(tree):
        for topic in ["algebra", *sorted(topics & laws.PATTERNS.keys())]:
            for law in laws.PATTERNS[topic] if free or topic != "hypotheses" else ():
                for old, new in (law, law[::-1]):
                    if old.op == part.op and _matches(old, part, found := {}):
                        options.append((path, substituted(new, found)))
    options = [(path, new) for path, new in options if all(part.op != "hole" for part in subtrees(new))]
    return replaced(tree, *rng.choice(options)) if options else tree


def _identity(topic: str, rng: Random) -> tuple[Tree, Tree]:
    """A law inside a random context, then rewritten a few times."""
    topics = frozenset({topic, rng.choice(TOPICS)})
    g = Grower(rng, topics)
    wrappers = rng.choice((0, 0, 1, 1, 2))
    i, inner = g.bind()
    summed = wrappers and "sums" in topics and rng.random() < 0.5
    left, right = laws.instance(inner if summed else g, topic if rng.random() < 0.85 else "algebra")
    if summed:
        left, right = (node("sum", 1, laws.n, side, data=i.data) for side in (left, right))
    for _ in range(wrappers - bool(summed)):
        context = g.term(shape(left) if rng.random() < 0.5 else SCALAR, 2)
        fits = [path for path, part, _ in _places(context) if shape(part) == shape(left)]
        if fits and not any(part.op in ("sum", "prod") for part in subtrees(context)):
            path = rng.choice(fits)
            left, right = replaced(context, path, left), replaced(context, path, right)
    for _ in range(rng.randint(0, 3)):
        right = _rewritten(right, topics, rng)
    return (left, right) if rng.random() < 0.8 else (right, left)


def _mutations(part: Tree, rng: Random) -> Iterator[Tree]:
    """The slips that people make: a sign, a factor, an index, a limit, a transpose, an order, a symbol, a tie."""
    op, args = part.op, part.args
    if op in _SWAPS:
        yield replace(part, op=_SWAPS[op])
    if op in ("neg", "abs", "inv", "sqrt") or (op == "T" and shape(part) == SQUARE):
        yield args[0]
    if op in ("-", "/") or (op == "@" and shape(args[0]) == shape(args[1])):
        yield replace(part, args=args[::-1])
    match op:
        case "num":
            yield num(part.data + 1)
        case "var":
            yield var(rng.choice([name for name in SYMBOLS if SYMBOLS[name] == shape(part)]))
            yield part.T if shape(part) == SQUARE else rng.choice((-part, 2 * part))
        case "^":
            yield args[0] ** (args[1] + 1 if args[1].op != "num" else args[1].data + 1)
        case "cases" | "indicator":
            yield replace(
                part, data={"<": "<=", "<=": "<", ">": ">=", ">=": ">"}.get(part.data) or rng.choice(RELATIONS)
            )
        case "sum" | "prod":
            yield replace(part, args=(args[0] + 1, *args[1:]))
            yield replace(part, args=(args[0], args[1] - 1, args[2]))
        case "entry":
            yield replace(part, args=(args[0], *args[:0:-1]))
            yield replace(part, args=(*args[:-1], num(1)))
        case "delta":
            yield rng.choice((num(1), 1 - part))


def _mutant(left: Tree, right: Tree, hypotheses: frozenset[str], rng: Random) -> tuple[Tree, Tree, frozenset[str]]:
    if hypotheses and rng.random() < 0.4:
        return left, right, hypotheses - {rng.choice(sorted(hypotheses))}
    side = right if rng.random() < 0.8 else left
    options = [(path, new) for path, part, _ in _places(side) for new in _mutations(part, rng) if new != part]
    changed = replaced(side, *rng.choice(options)) if options else side
    return (left, changed, hypotheses) if side is right else (changed, right, hypotheses)


def _claim(left: Tree, right: Tree, hypotheses: frozenset[str]) -> Claim:
    used = names(left, right)
    givens = [*map(declaration, used), *(HYPOTHESES[name] for name in used if name in hypotheses)]
    if not any("n" in SYMBOLS[name] for name in used) and any(part.data == "n" for part in subtrees(left + right)):
        givens.append(declaration("u"))
    return Claim(f"{latex(left)} = {latex(right)}", tuple(givens))


def pair(seed: int) -> Pair:
    rng, topic = Random(seed), TOPICS[seed % len(TOPICS)]
    while True:
        left, right = _identity(topic, rng)
        hypotheses = frozenset(HYPOTHESES.keys() & names(left, right))
        if left == right or sum(1 for _ in subtrees(left + right)) > _LARGEST:
            continue
        agreements = list(comparisons(left, right, hypotheses, rng, 8))
        if not all(agreements):
            raise BrokenLaw(seed, _claim(left, right, hypotheses))
        for _ in range(6 if len(agreements) >= 3 else 0):
            mutant = _mutant(left, right, hypotheses, rng)
            if not all(comparisons(*mutant, rng, 12)):
                return Pair(topic, _claim(left, right, hypotheses), _claim(*mutant), (left, right, hypotheses))
