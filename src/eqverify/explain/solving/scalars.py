"""Equations in a scalar: clear the denominators, gather, and undo one function after another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ...core import terms as t
from ...core.functions import apply
from ...core.printing import to_latex
from ...core.shapes import shape_of
from ...core.terms import ONE, TWO, ZERO, Symbol, Term, number
from ...core.tree import free_symbols
from ..algebra import Product, add, div, mul, neg, negated, power, split, sub, summands, tidy, value_of
from ..keys import exponent_of, key, with_exponent
from ..laws import undone
from ..layout import Power
from ..ranges import Ranges, upward
from ..rational import lowest_terms
from ..rules import logistic_argument
from ..sums import spread
from .moves import Equation, Move, common_factor, neatest, powers_of, reciprocal, upright

_SIDE = Symbol("s", tag=1 << 20)
"""Stands for either side of an equation, in the function that is applied to both."""

_INVERSES = {
    "log": "exp",
    "logit": "sigmoid",
    "tanh": "artanh",
    "artanh": "tanh",
    "sinh": "arsinh",
    "arsinh": "sinh",
}

_Groups = dict[str, tuple[Term, Term]]
"""Each distinct product that holds the unknown, with its coefficient. The constant term goes with 1."""


def advance(equation: Equation) -> bool:
    """Take one step towards the solution; False if there is none to take."""
    done = len(equation.moves)
    for tactic in (
        _undo,
        _drop_logistic_slope,
        _isolate,
        _out_of_sums,
        _join_logarithms,
        _clear_denominators,
        _gather,
        _take_roots,
    ):
        tactic(equation)
        if len(equation.moves) > done:
            return True
    return False


def _groups(equation: Equation, terms: Sequence[Term]) -> _Groups:
    groups: _Groups = {}
    for term in terms:
        product = split(term)
        kernel = Product(powers=tuple(item for item in product.powers if equation.holds(item[0]))).term()
        rest = replace(product, powers=tuple(item for item in product.powers if not equation.holds(item[0]))).term()
        groups[key(kernel)] = kernel, add(groups.get(key(kernel), (kernel, ZERO))[1], rest)
    groups = {name: (kernel, neatest(size)) for name, (kernel, size) in groups.items()}
    return {name: group for name, group in groups.items() if group[1] != ZERO}


def _isolate(equation: Equation) -> None:
    """Where the unknown stands in one function only, nothing need be multiplied out."""
    kernels = [kernel for kernel, _ in _groups(equation, summands(equation.gap)).values() if kernel != ONE]
    if len(kernels) == 1 and _inverse(equation, kernels[0], t.Var(_SIDE)):
        _gather(equation, summands(equation.gap))


def _drop_logistic_slope(equation: Equation) -> None:
    """The σ(1 − σ) that the chain rule leaves in front is never 0."""
    product = split(equation.gap)
    logistic = [base for base, _ in product.powers if logistic_argument(base)]
    factors = [key(one) for base in logistic for one in (base, sub(ONE, base))]
    slope = Product(powers=tuple(item for item in product.powers if key(item[0]) in factors))
    if slope.powers and equation.holds(rest := div(equation.gap, slope.term())):
        equation.scaled(equation.dividing(slope.term()), equation.equal(rest, ZERO), powers_of(reciprocal(slope)))


def _out_of_sums(equation: Equation) -> None:
    """Σ exp(zₖ − λ) is exp(−λ) Σ exp(zₖ)."""

    def parted(part: Term, _: Ranges) -> Term:
        if not isinstance(part, t.Big) or part.operator != "sum" or not (exponent := exponent_of(part.body)):
            return part
        terms = summands(spread(exponent))
        varying = add(*(term for term in terms if part.over.symbol in free_symbols(term)))
        if equation.holds(varying) or not equation.holds(exponent):
            return part
        outside, inside = (with_exponent(part.body, one) for one in (neatest(sub(add(*terms), varying)), varying))
        return mul(outside, replace(part, body=inside))

    sides = [upward(side, parted) for side in equation.sides]
    if sides != list(equation.sides):
        equation.scaled(f"take what has {equation.name} out of the sum", equation.equal(*sides), [])


def _gather(equation: Equation, terms: Sequence[Term] = ()) -> None:
    terms = terms or equation.terms()
    if not any(map(equation.holds, terms)):
        return
    scale = reciprocal(common_factor(terms, equation.unknown.symbol))
    scale = upright(scale, [term for term in terms if equation.holds(term)])
    groups = _groups(equation, [mul(scale.term(), term) for term in terms])
    constant = negated(groups.pop(key(ONE), (ONE, ZERO))[1])
    if len(groups) != 1:
        return
    [(kernel, size)] = groups.values()
    if isinstance(constant, t.Neg) and isinstance(size, t.Add) and any(isinstance(one, t.Neg) for one in size.terms):
        scale, size, constant = replace(scale, coefficient=-scale.coefficient), negated(size), negated(constant)
    if kernel != equation.unknown and not _inverse(equation, kernel, t.Var(_SIDE)):
        return
    gathered = equation.equal(mul(size, kernel), constant)
    solved = equation.equal(kernel, neatest(div(constant, size)))
    divisor = split(size)
    rule = equation.dividing(size)
    equation.divide(gathered, scale, solved, rule, [] if size == ONE else powers_of(reciprocal(divisor)), [])


def _clear_denominators(equation: Equation) -> None:
    """Multiply by the unknown's denominators, and divide by the exponentials that every term has."""
    terms = equation.terms()
    products = [split(term) for term in terms]
    scale: dict[str, Power] = {}
    for base, _ in (item for product in products for item in product.powers if equation.holds(item[0])):
        least = min(next((e for b, e in one.powers if key(b) == key(base)), Fraction(0)) for one in products)
        if least < 0 or (least > 0 and exponent_of(base)):
            scale[key(base)] = base, -least
    if not scale:
        return
    size = 1 / common_factor(terms, equation.unknown.symbol).coefficient
    multiplier = Product(size, tuple(scale.values()))
    cleared = [mul(multiplier.term(), term) for term in terms]
    left = add(*(term for term in cleared if not isinstance(term, t.Neg)))
    right = add(*(neg(term) for term in cleared if isinstance(term, t.Neg)))
    if left == ZERO or (equation.holds(right) and not equation.holds(left)):
        left, right, multiplier = right, left, replace(multiplier, coefficient=-size)
    rule = f"multiply by ${to_latex(replace(multiplier, coefficient=size).term())}$"
    equation.scaled(rule, equation.equal(left, right), powers_of(multiplier))


def _join_logarithms(equation: Equation) -> None:
    groups = _groups(equation, equation.terms())
    constant = groups.pop(key(ONE), (ONE, ZERO))[1]
    logarithms = [
        (k.arguments[0], size) for k, size in groups.values() if isinstance(k, t.Apply) and k.function == "log"
    ]
    if len(logarithms) < max(len(groups), 2):
        return
    unit = logarithms[0][1]
    ratios = [value_of(neatest(div(size, unit))) for _, size in logarithms]
    if all(ratio is not None and ratio.denominator == 1 for ratio in ratios):
        joined = mul(*(power(inner, ratio or 0) for (inner, _), ratio in zip(logarithms, ratios, strict=True)))
        equation.scaled("laws of logarithms", equation.equal(mul(unit, apply("log", joined)), negated(constant)), [])


def _logarithm(value: Term) -> Term:
    return undone(tidy(apply("log", value)))


def _exponential(value: Term) -> Term:
    return ONE if value == ZERO else undone(t.Pow(t.Const("e"), value))


def _inverse(equation: Equation, kernel: Term, value: Term) -> tuple[str, Term, Term] | None:
    """If the kernel is a one-to-one f(u): the rule, u, and f⁻¹(value)."""
    if inner := exponent_of(kernel):
        return "take logarithms", inner, _logarithm(value)
    if isinstance(kernel, t.Named | t.Apply) and (inner := logistic_argument(kernel)):
        return "take the log-odds", inner, _logarithm(neatest(div(value, sub(ONE, value))))
    match kernel:
        case t.Apply("log", (inner,)):
            return "exponentiate", inner, _exponential(value)
        case t.Apply("logb", (inner, base)) if not equation.holds(base):
            return "exponentiate", inner, power(base, value)
        case t.Apply("sqrt", (inner,)):
            return "square both sides", inner, power(value, 2)
        case t.Apply(function, (inner,)) if function in _INVERSES:
            return f"apply {_INVERSES[function]}, the inverse of {function}", inner, apply(_INVERSES[function], value)
        case t.Pow(base, exponent) if not equation.holds(base):
            return "take logarithms", exponent, div(_logarithm(value), _logarithm(base))
        case t.Pow(base, exponent) if not equation.holds(exponent):
            degree = value_of(exponent)
            if degree is not None and degree.denominator == 1:
                odd = degree > 1 and degree % 2 == 1
                return ("take the root", base, apply("root", value, exponent)) if odd else None
            return f"raise to the power ${to_latex(div(ONE, exponent))}$", base, t.Pow(value, div(ONE, exponent))
    return None


def _undo(equation: Equation) -> None:
    kernel, value = equation.sides
    if equation.holds(value) or not (found := _inverse(equation, kernel, value)):
        return
    rule, inner, undone = found
    general = _inverse(equation, kernel, t.Var(_SIDE))
    assert general is not None
    rooted = isinstance(kernel, t.Apply) and kernel.function == "sqrt"
    equation.write(
        Move(
            rule,
            equation.statement,
            equation.equal(inner, undone),
            function=t.Lambda((_SIDE,), general[2]),
            condition=t.Rel(">=", value, ZERO) if rooted else None,
        )
    )


def _coefficients(equation: Equation, term: Term, kernel: Term) -> dict[int, Term] | None:
    """The term as a polynomial in `kernel`."""
    [(base, unit)] = split(kernel).powers
    found: dict[int, Term] = {}
    for product, size in _groups(equation, summands(spread(term, equation.holds))).values():
        powers = split(product).powers
        degree = powers[0][1] / unit if powers else Fraction(0)
        if len(powers) > 1 or (powers and key(powers[0][0]) != key(base)) or degree.denominator != 1 or degree < 0:
            return None
        found[int(degree)] = size
    return found


def _square_root(value: Term) -> Term:
    """A square root, with the squares taken out of it. Its sign does not matter, since both signs are used."""
    product = split(min((value, *lowest_terms(value)[:1]), key=lambda form: len(summands(form))))
    outside = [power(base, e // 2 if e > 0 else -(-e // 2)) for base, e in product.powers if e.denominator == 1]
    for whole, sign in ((abs(product.coefficient.numerator), 1), (product.coefficient.denominator, -1)):
        outside.append(power(number(max(n for n in range(1, 200) if whole % n**2 == 0)), sign))
    inside = div(product.term(), power(mul(*outside), 2))
    if isinstance(inside, t.MatMul) and inside.factors == (t.Transpose(inside.factors[-1]), inside.factors[-1]):
        return mul(*outside, apply("norm", inside.factors[-1]))
    return mul(*outside, inside if inside in (ZERO, ONE) else power(inside, Fraction(1, 2)))


def _roots(coefficients: dict[int, Term]) -> list[Term] | None:
    c, b, a = (coefficients.get(degree, ZERO) for degree in range(3))
    if max(coefficients) == 1:
        return [neatest(div(negated(c), b))]
    if max(coefficients) > 2:
        return None
    square = neatest(div(negated(c), a) if b == ZERO else spread(sub(power(b, 2), mul(number(4), a, c))))
    if (value_of(square) or 0) < 0:
        return None
    root = _square_root(square)
    if b == ZERO:
        return [root, neg(root)]
    return [neatest(div(add(negated(b), signed), mul(TWO, a))) for signed in (root, neg(root))]


def _take_roots(equation: Equation) -> None:
    """A polynomial in the unknown, or in one function of it: factor it, and use the quadratic formula."""
    bases = [base for term in equation.terms() for base, _ in split(term).powers if equation.holds(base)]
    whole = bases and not shape_of(equation.gap) and _coefficients(equation, equation.gap, bases[0])
    if not whole or max(whole) < 2:
        return
    roots: dict[Term, int] = {}
    factors = [item for item in split(next(iter(lowest_terms(equation.gap)), equation.gap)).powers if item[1] > 0]
    formula = False
    for base, times in (item for item in factors if equation.holds(item[0])):
        coefficients = _coefficients(equation, base, bases[0])
        if not coefficients or not (found := _roots(coefficients)):
            return
        formula |= len(found) > 1 and 1 in coefficients
        roots |= {root: roots.get(root, 0) + int(times) * found.count(root) for root in found}
    options = tuple(equation.equal(bases[0], root) for root in roots)
    rule = (
        "the quadratic formula" if formula else "take square roots" if max(whole) == 2 and 1 not in whole else "factor"
    )
    statement = t.Or(options) if len(options) > 1 else options[0]
    lead = tuple(powers_of(reciprocal(split(whole[max(whole)]))))
    equation.write(Move(rule, equation.statement, statement, before=lead, degrees=tuple(roots.values())))
