"""Names that are applied to arguments."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...latex import syntax as s
from ...notation.names import items_of, literal_of, mention_of
from ...notation.rows import Row, base_of
from .reading import Reader, label_of
from .worlds import Value, World, logistic

FUNCTIONS: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("log", "ln"), lambda x: math.log(abs(x))),
    **dict.fromkeys(("tr", "trace", "det", "diag", "vec"), lambda x: x),
    **dict.fromkeys(("sigmoid", "logistic", "expit", r"\sigma"), logistic),
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf")},
    "lg": lambda x: math.log2(abs(x)),
    "arctan": math.atan,
    "logit": lambda x: math.log(abs(x / (1 - x))),
    r"\Gamma": math.gamma,
    r"\Phi": lambda x: (1 + math.erf(x / math.sqrt(2))) / 2,
}
"""σ and Φ may mean something else, but their usual meanings are as good a special case as any."""
_USUAL_FUNCTIONS = frozenset("fghpqFGHLJPQO") | {r"\sigma", r"\phi", r"\psi", r"\ell", r"\Phi", r"\Gamma"}
_SPECIAL: dict[tuple[str, int], Callable[..., float]] = {
    ("n", 3): lambda x, mean, spread: math.exp(-((x - mean) ** 2) / spread / 2) / math.sqrt(abs(math.tau * spread)),
    ("b", 2): lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
}
_DENSITIES = frozenset({"p", "P", "q", "Q", "Pr", "f", r"\pi"})


def word_of(node: s.Node) -> str:
    base = base_of(node)
    return base.text if isinstance(base, s.Word) else base.name if isinstance(base, s.Letter | s.Mark) else ""


def split_arguments(body: s.Node) -> tuple[Sequence[s.Node], Sequence[s.Node]]:
    """The arguments before a bar or a semicolon, and those after it."""
    signs = [sign.name for sign in getattr(body, "separators", ())]
    cut = next((place + 1 for place, sign in enumerate(signs) if sign in ("|", ";")), len(signs) + 1)
    return items_of(body)[:cut], items_of(body)[cut:]


def is_call(reader: Reader, row: Row, place: int) -> bool:
    mention, brackets = mention_of(row.factors[place]), row.brackets(place + 1)
    if mention is None or brackets is None:
        return False
    body, name = brackets.body, mention.name
    if isinstance(body, s.Listing | s.Chain | s.Logic) or isinstance(name.base, s.Word):
        return True
    if mention.power and literal_of(mention.power) != -1:
        return name.letter in _USUAL_FUNCTIONS and not isinstance(body, s.Sum)
    if mention_of(body):
        return True
    called, alone = reader.calls
    label = label_of(mention, primes=False)
    usual = name.letter in _USUAL_FUNCTIONS and not name.bold
    return brackets.left == "(" and (label in called or (usual and label not in alone))


def applied(reader: Reader, factor: s.Node, body: s.Node) -> Value:
    mention, word = mention_of(factor), word_of(factor)
    function = FUNCTIONS.get(word if word.startswith("\\") else word.lower())
    if mention is None:
        return reader.unknown(word, items_of(body))
    inverse = mention.power is not None and literal_of(mention.power) != 2
    if function and not isinstance(body, s.Listing) and not inverse:
        argument, base = reader.read(body), reader.read(mention.below[0]) if mention.below else None
        slope = _slope(function, mention.name.primes)
        if word == "log" and base:
            return lambda world: slope(argument(world)) / math.log(base(world))
        return lambda world: slope(argument(world))
    arguments = items_of(body)
    if special := _SPECIAL.get((word.lower(), len(arguments))):
        values = [reader.read(node) for node in arguments]
        return lambda world: special(*[value(world) for value in values])
    if word in ("P", "Pr") and isinstance(body, s.Chain) and body.relations[0].name != "=":
        return reader.read(body)
    label = label_of(mention, primes=False) + "()"
    reader.names.append(label)
    spot = reader.spot(replace(mention, power=None), primes=False)
    exponent = [reader.read(mention.power)] if inverse and mention.power else []
    own, given = ([reader.read(node) for node in nodes] for nodes in split_arguments(body))
    density = mention.name.letter in _DENSITIES and not exponent and (word != "f" or bool(given))

    def value(world: World) -> float:
        name, indices = here = spot(world)
        first, *others = [one(world) for one in (*own, *given, *exponent)]
        if density:
            # One joint law, of the variables in any order, gives the product rule and Bayes's.
            marks = [world.generic("variable", [one]) for one in (first, *others)]
            result = world.generic(name, [*indices, sum(marks)])
            result /= world.generic(name, [*indices, sum(marks[len(own) :])]) if given else 1
        else:
            result = _slope(lambda x: world.generic(name + "()", [*indices, x, *others]), mention.name.primes)(first)
        if label in world.shifts:
            result += world.shifts[label] * world.rate((label, (*here[1], first, *others)))
        return result

    return value


def _slope(function: Callable[[float], float], order: int) -> Callable[[float], float]:
    if not order:
        return function
    lower = _slope(function, min(order, 2) - 1)
    return lambda x: (lower(x + 1e-4) - lower(x - 1e-4)) / 2e-4
