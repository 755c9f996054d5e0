"""A true claim about probability and a false mutant of it, from a seed."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from ..identities import BrokenLaw, Claim
from .laws import rewritings, slips
from .oracle import Independence, gaps
from .trees import FAMILIES, VARIABLES, Style, Tree, density, grad, log, mean, number, places, replaced

TOPICS = ("densities", "means", "information", "gradients", "independence", "inequalities")
_EQUAL, _DIFFERENT = 1e-9, 1e-5


@dataclass(frozen=True)
class ChancePair:
    topic: str
    true: Claim
    false: Claim

    def is_mislabelled(self) -> bool:
        """Positive tables have no ties, so a law that held in the oracle's worlds is right."""
        return False


def _density(random: Random, name: str, own: str = "") -> Tree:
    own = own or "".join(random.sample(VARIABLES, random.choice((1, 1, 2))))
    others = [one for one in VARIABLES if one not in own]
    return density(name, own, "".join(random.sample(others, random.choice((0, 1, 1, 2)))))


def _body(random: Random, variables: str) -> Tree:
    first, other = random.choice(variables), random.choice(VARIABLES)
    call = Tree("call", name="g", own=first + other) if other != first else Tree("call", name="f", own=first)
    logged = log(_density(random, random.choice(FAMILIES), first))
    return random.choice([call, call, logged, call + logged, Tree("value", name=first) * call])


def _mean(random: Random, name: str) -> Tree:
    weight = _density(random, name)
    return mean(weight, _body(random, weight.own))


def _divergence(random: Random, name: str) -> Tree:
    first = _density(random, name)
    return Tree("kl", (first, _density(random, random.choice([one for one in FAMILIES if one != name]), first.own)))


def _information(random: Random) -> Tree:
    a, b, c, d = random.sample(VARIABLES, 4)
    return Tree("information", own=a, other=random.choice((b, b, b + d)), given=random.choice(("", c)))


def _sides(random: Random, topic: str, independence: Independence | None) -> tuple[Tree, Tree]:
    """Before any rewriting. For an inequality the first is the larger."""
    name, entropy = random.choice(FAMILIES), _density(random, "")
    options: list[Tree]
    if topic == "inequalities":
        inside = _mean(random, name)
        weight, body = inside.operands
        jensen = log(mean(weight, Tree("exp", (body,)))), inside
        square = mean(weight, body * body), inside * inside
        return random.choice(
            [jensen, square, (_divergence(random, name), number(0)), (_information(random), number(0))]
        )
    if independence:
        first, second, given = independence
        options = [
            density("p", first, given + second),
            density("p", first + second, given),
            density("p", second, given),
        ]
        options.append(Tree("information", own=first, other=second, given=given))
    elif topic == "densities":
        options = [_density(random, name), log(_density(random, name) * _density(random, name))]
    elif topic == "means":
        options = [_mean(random, name)]
    elif topic == "information":
        options = [
            _divergence(random, name),
            _information(random),
            Tree("entropy", own=entropy.own, given=entropy.given),
        ]
    else:
        options = [grad(one(random, FAMILIES[-1])) for one in (_density, _mean, _mean, _divergence)]
    return (tree := random.choice(options)), tree


def _rewritten(tree: Tree, random: Random, independence: Independence | None) -> Tree:
    options = [(path, list(rewritings(part, independence))) for path, part, fixed in places(tree) if not fixed]
    options = [(path, found) for path, found in options if found]
    if not options:
        return tree
    path, found = random.choice(options)
    return replaced(tree, path, random.choice(found))


def _has_nested_derivatives(tree: Tree) -> bool:
    """One complex step cannot be taken inside another."""
    inner = (part for _, outer, _ in places(tree) if outer.op == "grad" for _, part, _ in places(outer.operands[0]))
    return any(part.op == "grad" for part in inner)


def _attempt(random: Random, topic: str) -> ChancePair | None:
    a, b, c = random.sample(VARIABLES, 3)
    independence = (a, b, random.choice(("", c))) if topic == "independence" else None
    left, right = _sides(random, topic, independence)
    is_order = topic == "inequalities"
    for _ in range(random.randint(1, 3)):
        right = _rewritten(right, random, independence)
    left = _rewritten(left, random, independence) if random.random() < 0.4 else left
    if left == right or _has_nested_derivatives(left + right):
        return None

    def fails(first: Tree, second: Tree, margin: float) -> bool:
        return any((-gap if is_order else abs(gap)) > margin for gap in gaps(first, second, independence, random, 6))

    if fails(left, right, _EQUAL):
        raise BrokenLaw(left, right)
    path, part, fixed = random.choice(list(places(right)))
    mutants = [(left, replaced(right, path, slip)) for slip in slips(part, random, stays_density=fixed)]
    mutants += [(right, left)] * is_order
    if not mutants or not fails(*(mutant := random.choice(mutants)), _DIFFERENT):
        return None
    style = Style(random.random() < 0.4, random.choice((r"\mid", "|")), random.random() < 0.5)
    givens = [r"f, g \text{ are functions}"]
    if independence:
        givens.append(rf"{a} \perp {b}" + (rf" \mid {c}" if independence[2] else ""))
    sign = r" \ge " if is_order else " = "
    true, false = (Claim(sign.join(map(style.latex, sides)), tuple(givens)) for sides in ((left, right), mutant))
    return ChancePair(topic, true, false)


def pair(seed: int) -> ChancePair:
    random, found = Random(seed), None
    while found is None:
        found = _attempt(random, TOPICS[seed % len(TOPICS)])
    return found
