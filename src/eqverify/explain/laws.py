"""Named laws without derivatives. Each rewrites the top of a tidy term, or returns None."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from ..core import terms as t
from ..core.functions import FUNCTIONS, apply
from ..core.shapes import dimensions, is_column, shape_of
from ..core.sizes import count, tidy_size, whole
from ..core.terms import ONE, TWO, ZERO, Term, number
from ..core.tree import free_symbols, substitute
from .algebra import (
    Product,
    add,
    div,
    inverse,
    matmul,
    mul,
    neg,
    power,
    rebuilt,
    split,
    sub,
    summands,
    tidy,
    total,
    transpose,
    value_of,
)
from .arrays import apart, entry, in_indices, new_index
from .keys import exponent_of, key, with_exponent
from .ranges import upward
from .sums import spread

Law = Callable[[Term], Term | None]


def logarithms(term: Term) -> Term | None:
    """These may shrink the domain, as log(ab) is defined for negative a and b; the lines agree wherever both exist."""
    if not isinstance(term, t.Apply) or term.function != "log" or shape_of(term):
        return None
    product = split(term.arguments[0])
    if product.coefficient <= 0:
        return None
    terms = [_log(number(product.coefficient.numerator)), neg(_log(number(product.coefficient.denominator)))]
    return add(*terms, *(mul(number(exponent), _log(base)) for base, exponent in product.powers))


def opened_logarithm(term: Term) -> Term | None:
    """The logarithm of a likelihood as a sum, which is far easier to differentiate. Other factors stay together."""
    if not isinstance(term, t.Apply) or term.function != "log" or shape_of(term):
        return None
    product = split(term.arguments[0])
    loose = [
        (base, exponent)
        for base, exponent in product.powers
        if exponent_of(base) or isinstance(base, t.Pow) or (isinstance(base, t.Big) and base.operator == "prod")
    ]
    if not loose:
        return None
    loose = [item for item in product.powers if item in loose or item[1].denominator != 1]  # a root is positive
    rest = replace(product, powers=tuple(item for item in product.powers if item not in loose))
    flipped = bool(rest.powers) and all(exponent < 0 for _, exponent in rest.powers)
    first = neg(apply("log", div(ONE, rest.term()))) if flipped else rebuilt(apply("log", rest.term()))
    return add(first, *(mul(number(e), _log(b)) for b, e in loose))


def _log(base: Term) -> Term:
    match base:
        case t.Big("prod", over, body):
            return total(over, opened_logarithm(apply("log", body)) or apply("log", body))
        case t.Pow(inner, exponent) if value_of(exponent) is None:
            return mul(exponent, logarithms(apply("log", inner)) or apply("log", inner))
    return exponent_of(base) or rebuilt(apply("log", base))


def exponents(term: Term) -> Term | None:
    """aᵘ⁺ᵛ = aᵘ aᵛ, and exp undoes log."""
    exponent = exponent_of(term) or (term.exponent if isinstance(term, t.Pow) else None)
    if exponent is None or shape_of(term) or value_of(exponent) is not None:
        return None
    factors = []
    for part in summands(spread(exponent)):
        product = split(part)
        match product.powers:
            case ((t.Apply("log", (inner,)), 1),) if exponent_of(term):
                factors.append(power(inner, product.coefficient))
            case _ if isinstance(term, t.Pow) and not exponent_of(term) and product.coefficient.denominator == 1:
                unit = div(part, number(product.coefficient))
                factors.append(power(power(term.base, unit), product.coefficient))
            case _:
                factors.append(with_exponent(term, part))
    return mul(*factors)


def undone(term: Term) -> Term:
    """log eᵘ is u, log(1/u) is −log u, and a multiple of log u in an exponent is a power of u."""
    match term:
        case t.Apply("log", (t.Div(t.ONE, inner),)):
            return neg(apply("log", inner))
        case t.Apply("log", (inner,)):
            return exponent_of(inner) or term
    match split(exponent_of(term) or ZERO):
        case Product(times, ((t.Apply("log", (inner,)), 1),), ()):
            return power(inner, times)
    parts = summands(spread(exponent_of(term) or ZERO))
    powers = {
        part: new for part in parts if len(parts) > 1 and (new := undone(apply("exp", part))) != apply("exp", part)
    }
    if not powers:
        return term
    return mul(with_exponent(term, add(*(part for part in parts if part not in powers))), *powers.values())


def standard_functions(term: Term) -> Term | None:
    if isinstance(term, t.Apply) and term.function != "norm" and (meaning := FUNCTIONS[term.function].meaning):
        return tidy(meaning(*term.arguments))
    return None


def angles(term: Term) -> Term | None:
    """The addition formulas, which include those for a double angle."""
    match term:
        case t.Apply("sin" | "cos" as name, (angle,)):
            parts, multiple = summands(angle), split(angle).coefficient
            if multiple < 0:
                return mul(number(-1 if name == "sin" else 1), _angle(name, neg(angle)))
            first = parts[0] if len(parts) > 1 else div(angle, number(multiple)) if multiple in (2, 3) else None
            if first is not None:
                rest = sub(angle, first)
                sine, cosine = _angle("sin", first), _angle("cos", first)
                if name == "sin":
                    return add(mul(sine, _angle("cos", rest)), mul(cosine, _angle("sin", rest)))
                return sub(mul(cosine, _angle("cos", rest)), mul(sine, _angle("sin", rest)))
    return None


def _angle(name: str, angle: Term) -> Term:
    return angles(apply(name, angle)) or apply(name, angle)


def pythagoras(term: Term) -> Term | None:
    match term:
        case t.Pow(t.Apply("cos", (angle,)), t.Num(degree)) if degree in (2, 4):
            return power(sub(ONE, power(apply("sin", angle), 2)), degree / 2)
    return None


def _square_links(term: Term) -> tuple[Term, ...]:
    links = split(term).chain
    return links if all(dimensions(link)[0] == dimensions(link)[1] for link in links) else ()


def inverse_of_product(term: Term) -> Term | None:
    if isinstance(term, t.Inverse) and (links := _square_links(term.operand)):
        return div(matmul(*map(inverse, reversed(links))), split(term.operand).scalar())
    return None


def determinants(term: Term) -> Term | None:
    if not isinstance(term, t.Apply) or term.function != "det" or not (links := _square_links(term.arguments[0])):
        return None

    def determinant(link: Term) -> Term:
        match link:
            case t.Transpose(operand):
                return determinant(operand)
            case t.Inverse(operand):
                return div(ONE, determinant(operand))
            case t.Filled("identity"):
                return ONE
        return apply("det", link)

    scale = split(term.arguments[0]).scalar()
    return mul(ONE if scale == ONE else power(scale, dimensions(links[0])[0]), *map(determinant, links))


def _low_rank_update(term: Term) -> tuple[Term, Term, tuple[Term, ...]] | None:
    """A⁻¹, c and the links of U…V, if the term is (A + c U…V)⁻¹."""
    if isinstance(term, t.Inverse) and len(parts := summands(term.operand)) == 2:
        base, update = sorted(parts, key=lambda part: len(split(part).chain))
        if len(split(base).chain) == 1 and len(split(update).chain) in (2, 3):
            return div(inverse(split(base).array()), split(base).scalar()), split(update).scalar(), split(update).chain
    return None


def sherman_morrison(term: Term) -> Term | None:
    match _low_rank_update(term):
        case (base, scale, (u, v)) if is_column(u):
            return sub(base, t.Div(matmul(scale, base, u, v, base), add(ONE, matmul(scale, v, base, u))))
    return None


def woodbury(term: Term) -> Term | None:
    if not (found := _low_rank_update(term)) or is_column(found[2][0]):
        return None
    base, scale, (u, *middle, v) = found
    if dimensions(u)[1] != dimensions(v)[0]:
        return None
    core = inverse(middle[0]) if middle else t.Filled("identity", (dimensions(u)[1], dimensions(u)[1]))
    return sub(base, matmul(scale, base, u, inverse(add(core, matmul(scale, v, base, u))), v, base))


def sum_outside(term: Term) -> Term | None:
    links = term.factors if isinstance(term, t.MatMul) else ()
    for place, link in enumerate(links):
        inside = link.operand if isinstance(link, t.Transpose) else link
        if isinstance(inside, t.Big) and inside.operator == "sum" and inside.over.low and inside.over.high:
            big = apart(inside, term)
            body = matmul(*links[:place], big.body if inside is link else transpose(big.body), *links[place + 1 :])
            return total(big.over, upward(body, lambda part, _: sum_outside(part) or part))
    return None


def entries(term: Term) -> Term | None:
    match term:
        case t.MatMul() if not shape_of(term):
            inner = in_indices(term)
            return written_out(inner) or inner
        case t.Entry(t.Named(_, t.Stack() as array) | array, indices, origins):
            return entry(array, indices, origins)
        case t.Apply("trace", (matrix,)):
            index = new_index(matrix)
            return total(t.Over(index, ONE, dimensions(matrix)[0]), entry(matrix, (t.Var(index),) * 2, (1, 1)))
        case t.Pow(t.Apply("norm", (vector,)), t.Num(degree)) if degree == 2 and is_column(vector):
            return in_indices(t.MatMul((transpose(vector), vector)))
    return None


def _plain_sum(term: Term) -> tuple[t.Symbol, Term, Term | None, Term] | None:
    match term:
        case t.Big("sum", t.Over(index, t.Term() as low, high, None), body) if not shape_of(body):
            return index, low, high, body
    return None


def _at(body: Term, index: t.Symbol, place: Term) -> Term:
    value = tidy(substitute(body, {index: tidy_size(place)}))
    return mul(*(_whole_power(base, e) for base, e in split(value).powers), number(split(value).coefficient))


def _whole_power(base: Term, exponent: Fraction) -> Term:
    return power(power(base.base, tidy_size(base.exponent)) if isinstance(base, t.Pow) else base, exponent)


def geometric_series(term: Term) -> Term | None:
    if not (found := _plain_sum(term)):
        return None
    index, low, high, body = found
    rates = []
    for base, exponent in split(body).powers:
        if not isinstance(base, t.Pow) or index in free_symbols(base.base):
            return None
        slope = whole(t.Add((substitute(base.exponent, {index: t.Add((t.Var(index), ONE))}), t.Neg(base.exponent))))
        if slope is None:
            return None
        rates.append((base.base, slope * exponent))
    # Read the series from the end that makes its ratio a positive power.
    backwards = high is not None and all(rate < 0 for _, rate in rates)
    ratio = mul(*(power(base, -rate if backwards else rate) for base, rate in rates))
    if ratio == ONE:
        return None
    top = ONE if high is None else sub(ONE, power(ratio, count(low, high)))
    return mul(_at(body, index, high if high and backwards else low), div(top, sub(ONE, ratio)))


def power_sum(term: Term) -> Term | None:
    match _plain_sum(term):
        case (index, t.Num(low), t.Term() as high, body) if low in (0, 1):
            triangle = div(mul(high, add(high, ONE)), TWO)
            pyramid = div(mul(triangle, add(mul(TWO, high), ONE)), number(3))
            sums = {1: triangle, 2: pyramid, 3: power(triangle, 2)}
            return next((value for n, value in sums.items() if body == power(t.Var(index), n)), None)
    return None


def telescope(term: Term) -> Term | None:
    match _plain_sum(term):
        case (index, low, t.Term() as high, t.Add((first, second))):
            for later, earlier in ((first, neg(second)), (second, neg(first))):
                if key(_at(earlier, index, t.Add((t.Var(index), ONE)))) == key(later):
                    return sub(_at(later, index, high), _at(earlier, index, low))
    return None


def written_out(term: Term) -> Term | None:
    """A sum or product of a few terms."""
    match term:
        case t.Entry(t.Matrix() | t.Transpose(t.Matrix()) as array, indices, origins):
            return entry(array, indices, origins)
        case t.Big("sum" | "prod" as operator, t.Over(index, t.Term() as low, t.Term() as high, None), body):
            start, end = whole(low), whole(high)
            if start is not None and end is not None and end - start < 6:
                values = [
                    upward(tidy(substitute(body, {index: number(place)})), lambda part, _: written_out(part) or part)
                    for place in range(start, end + 1)
                ]
                return add(ZERO, *values) if operator == "sum" else mul(*values)
    return None
