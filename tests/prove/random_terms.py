"""Seeded random scalar terms with sums, products, pieces and derivatives, over a fixed cast of symbols."""

from collections.abc import Callable
from random import Random

from eqverify.core import terms as t
from eqverify.core.functions import apply
from eqverify.core.problem import Problem
from eqverify.core.tree import rewrite, walk

n, m = (t.Var(t.Symbol(name, domain="size")) for name in "nm")
a, b = (t.Var(t.Symbol(name)) for name in "ab")
_AXIS = (t.Over(t.Symbol("r", domain="integer"), None, None),)
x, y = (t.Symbol(name, family=_AXIS) for name in "xy")
w = t.Symbol("w", family=(*_AXIS, t.Over(t.Symbol("s", domain="integer"), None, None)))


def plus(term: t.Term, k: int) -> t.Term:
    return t.Add((term, t.number(k))) if k else term


def random_index(random: Random, scope: tuple[t.Term, ...]) -> t.Term:
    if not scope or random.random() < 0.1:
        return random.choice((t.ONE, t.TWO, n))
    return plus(random.choice(scope), random.choice((0, 0, 0, 0, 0, 1, -1)))


def random_condition(random: Random, depth: int, scope: tuple[t.Term, ...]) -> t.Term:
    operator = random.choice(("=", "!=", "<", "<=", ">", ">="))
    if scope and random.random() < 0.6:
        return t.Rel(operator, random.choice(scope), random_index(random, scope))
    return t.Rel(operator, random_term(random, min(depth, 1), scope), random.choice((t.ZERO, t.ZERO, t.ONE, a)))


def random_range(random: Random, scope: tuple[t.Term, ...]) -> t.Over:
    index = t.Symbol("ijklpq"[len(scope)], domain="integer")
    low = random.choice((t.ONE, t.ONE, t.ONE, t.ONE, t.ZERO, t.TWO, *scope))
    high = random.choice((n, n, n, m, m, plus(n, 1), plus(n, -1), t.TWO, *scope))
    where = random_condition(random, 0, (*scope, t.Var(index))) if random.random() < 0.15 else None
    return t.Over(index, low, high, where)


def random_leaf(random: Random, scope: tuple[t.Term, ...]) -> t.Term:
    i, j = random_index(random, scope), random_index(random, scope)
    members = (t.Var(x, (i,)), t.Var(x, (i,)), t.Var(y, (i,)), t.Var(w, (i, j)))
    return random.choice(
        (a, b, t.number(random.randint(1, 3)), *members, *((*members, i, t.Delta(i, j)) if scope else ()))
    )


def random_term(random: Random, depth: int, scope: tuple[t.Term, ...] = ()) -> t.Term:
    if depth <= 0:
        return random_leaf(random, scope)

    def part(inner: tuple[t.Term, ...] = scope) -> t.Term:
        return random_term(random, depth - random.choice((1, 1, 2)), inner)

    kind = random.choice("+++-***//^^ffffSSSSSPMcD")
    if kind in "SPM":
        over = random_range(random, scope)
        if kind == "M":
            over = t.Over(over.symbol, t.ONE, n)
        operator = {"S": "sum", "P": "prod", "M": random.choice(("max", "min", "argmax"))}[kind]
        return t.Big(operator, over, part((*scope, t.Var(over.symbol))))
    match kind:
        case "+":
            return t.Add((part(), part()))
        case "-":
            return t.Add((part(), t.Neg(part())))
        case "*":
            return t.Mul((part(), part()))
        case "/":
            return t.Div(part(), part())
        case "^":
            half = t.Div(t.ONE, t.TWO)
            return t.Pow(part(), random.choice((t.TWO, t.TWO, t.number(3), t.Neg(t.ONE), half, b, n, *scope)))
        case "c":
            return t.Cases(((part(), random_condition(random, depth - 1, scope)),), part())
        case "D":
            return t.Derivative(part(), random_variable(random, scope))
    name = random.choice(("exp", "exp", "log", "log", "sqrt", "abs", "sigmoid", "tanh", "sin", "relu", "max", "sign"))
    return apply(name, part(), part()) if name == "max" else apply(name, part())


def random_variable(random: Random, scope: tuple[t.Term, ...] = ()) -> t.Term:
    return random.choice((a, t.Var(x, (random_index(random, scope),))))


def _each(statement: Callable[[t.Term], t.Term], low: t.Term = t.ONE) -> t.Term:
    index = t.Symbol("h", domain="integer")
    return t.ForAll(t.Over(index, low, n), statement(t.Var(index)))


def random_givens(random: Random) -> tuple[t.Term, ...]:
    k = t.Symbol("k", domain="integer")
    total = t.Big("sum", t.Over(k, t.ONE, n), t.Var(x, (t.Var(k),)))
    mirror = t.Over(k, t.ONE, n)
    choices = (
        t.Rel(">", a, t.ZERO),
        t.Rel(">=", a, t.ZERO),
        t.Rel("<", b, t.ONE),
        t.Rel("<=", a, b),
        t.Rel("=", a, t.Neg(b)),
        t.Rel("=", t.Mul((a, b)), t.ONE),
        t.Rel("=", m, n),
        t.Rel(">=", n, t.TWO),
        t.Rel("=", total, t.ONE),
        t.OneOf(b, (t.ZERO, t.ONE)),
        _each(lambda i: t.Rel(">", t.Var(x, (i,)), t.ZERO)),
        _each(lambda i: t.Rel(">=", t.Var(x, (i,)), t.ZERO), t.TWO),
        _each(lambda i: t.OneOf(t.Var(y, (i,)), (t.ZERO, t.ONE))),
        _each(lambda i: t.OneOf(t.Var(y, (i,)), (t.Neg(t.ONE), t.ONE))),
        _each(lambda i: t.Implies(t.Rel(">", t.Var(x, (i,)), t.ZERO), t.Rel("=", t.Var(y, (i,)), a))),
        _each(lambda i: t.ForAll(mirror, t.Rel("=", t.Var(w, (i, t.Var(k))), t.Var(w, (t.Var(k), i))))),
    )
    return tuple(random.sample(choices, random.randint(0, 3)))


def mutant(random: Random, term: t.Term) -> t.Term:
    """The term with one small change, of the kind that a slip of the pen makes."""
    target = random.choice(list(walk(term)))
    match target:
        case t.Num(value):
            changed: t.Term = t.number(value + random.choice((1, -1)))
        case t.Rel(_, left, right):
            changed = t.Rel(random.choice(("=", "!=", "<", "<=", ">", ">=")), left, right)
        case t.Var(symbol) if symbol.domain != "real":
            changed = random.choice((plus(target, 1), plus(target, -1), n, m, t.ONE))
        case _:
            square = t.Mul((target, target))
            changed = random.choice((apply("abs", target), t.Neg(target), square, apply("relu", target), a, t.ONE))
    fixed = {part.variable for part in walk(term) if isinstance(part, t.Derivative)}
    return term if target in fixed else rewrite(term, lambda part: changed if part == target else part)


def random_problem(random: Random) -> Problem:
    """A claim that is close to being true, or is true for a reason that the prover may find."""
    left = random_term(random, random.choice((1, 2, 2, 3)))
    right = random.choice((mutant(random, left), mutant(random, left), t.ZERO))
    claim: t.Term = t.Rel(random.choice(("=", "=", "=", ">=", "<=", ">", "!=")), left, right)
    if random.random() < 0.2:
        claim = random.choice((t.Implies, t.Iff))(random_condition(random, 1, ()), claim)
    return Problem(claim, random_givens(random))
