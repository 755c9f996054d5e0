"""The named laws: one row each for spellings, parameters, support, density and moments. Every back end reads it."""

from __future__ import annotations

from collections.abc import Callable
from math import comb, factorial, prod

from ..record import record
from . import terms as t
from .chance import Mean, Pdf
from .functions import apply
from .shapes import dimensions, shape_of
from .terms import ONE, TWO, ZERO, Symbol, Term, minus
from .tree import bare, free_symbols, fresh

Ends = tuple[Term | None, Term | None]
CIRCLE = t.Mul((TWO, t.Const("pi")))


@record
class Law:
    """Each callable takes the law's parameters last."""

    name: str
    latex: str
    spellings: tuple[str, ...]
    """The words that authors write for it, in lower case."""
    arity: int
    admissible: Callable[..., tuple[Term, ...]]
    ends: Callable[..., Ends]
    """The least and the greatest value, or entry; None where there is none."""
    density: Callable[..., Term]
    """At a point. It is a product of factors that are positive inside the support."""
    moment: Callable[..., Term] | None = None
    """The mean of a whole power of a number that has this law."""
    vector_moments: Callable[..., tuple[Term, Term]] | None = None
    """The means of x and of x xᵀ, for a vector that has this law."""
    counted: bool = False
    """Its values are integers."""
    located: bool = False
    """Its first parameter only shifts it."""


def _power(base: Term, order: int) -> Term:
    return t.Pow(base, t.number(order))


def _steps(base: Term, count: int, step: int = 1) -> Term:
    """x (x + 1) ⋯, or x (x − 1) ⋯ with a step of −1."""
    return t.Mul(tuple(t.Add((base, t.number(place * step))) for place in range(count)))


def _gamma(x: Term) -> Term:
    return apply("gamma", x)


def _decay(rate: Term) -> Term:
    return apply("exp", t.Neg(rate))


def _positive(*parameters: Term) -> tuple[Term, ...]:
    return tuple(t.Rel(">", one, t.Filled("zeros", shape_of(one)) if shape_of(one) else ZERO) for one in parameters)


def _chance(p: Term) -> tuple[Term, ...]:
    return t.Rel(">=", p, ZERO), t.Rel("<=", p, ONE)


def _along(operator: str, body: Callable[..., Term], *vectors: Term) -> Term:
    """The sum or the product over the entries of vectors."""
    index = fresh(Symbol("k", domain="integer"), free_symbols(t.Add(vectors)))
    entries = (t.Entry(vector, (t.Var(index),), (1,)) for vector in vectors)
    return t.Big(operator, t.Over(index, ONE, dimensions(vectors[0])[0]), body(*entries))  # type: ignore[arg-type]


def _total(vector: Term) -> Term:
    return _along("sum", lambda entry: entry, vector)


def _simplex(vector: Term) -> tuple[Term, ...]:
    return *_positive(vector), t.Rel("=", _total(vector), ONE)


def _outer(vector: Term) -> Term:
    return t.MatMul((vector, t.Transpose(vector)))


def _normal(x: Term, mean: Term, spread: Term) -> Term:
    centred = minus(x, mean)
    if not shape_of(spread):
        return t.Div(_decay(t.Div(t.Pow(centred, TWO), t.Mul((TWO, spread)))), apply("sqrt", t.Mul((CIRCLE, spread))))
    form = t.MatMul((t.Transpose(centred), t.Inverse(spread), centred))
    volume = t.Mul((t.Pow(CIRCLE, dimensions(spread)[0]), apply("det", spread)))
    return t.Div(_decay(t.Div(form, TWO)), apply("sqrt", volume))


def _about(centre: Term, order: int, even: Callable[[int], Term]) -> Term:
    """A moment of a symmetric law, from its central moments of order 2j."""
    terms = ((t.number(comb(order, 2 * j)), even(j), _power(centre, order - 2 * j)) for j in range(order // 2 + 1))
    return t.Add(tuple(map(t.Mul, terms)))


def _from_falling(order: int, falling: Callable[[int], Term]) -> Term:
    """A moment from the factorial moments, by Stirling's numbers of the second kind."""

    def stirling(j: int) -> Term:
        return t.number(sum((-1) ** (j - r) * comb(j, r) * r**order for r in range(j + 1)) // factorial(j))

    return t.Add(tuple(t.Mul((stirling(j), falling(j))) for j in range(order + 1)))


def _dirichlet(x: Term, alpha: Term) -> Term:
    scale = t.Div(_gamma(_total(alpha)), _along("prod", _gamma, alpha))
    return t.Mul((scale, _along("prod", lambda entry, power: t.Pow(entry, minus(power, ONE)), x, alpha)))


def _dirichlet_moments(alpha: Term) -> tuple[Term, Term]:
    total = _total(alpha)
    return t.Div(alpha, total), t.Div(t.Add((_outer(alpha), apply("diag", alpha))), _steps(total, 2))


_ROWS = (
    Law(
        "normal",  # the mean, and the variance or the covariance matrix
        r"\mathcal{N}",
        ("n", "normal", "gaussian", "mvn"),
        2,
        lambda _, spread: (t.Definite(spread),) if shape_of(spread) else _positive(spread),
        lambda *_: (None, None),
        _normal,
        lambda k, a, b: _about(a, k, lambda j: t.Mul((t.number(prod(range(1, 2 * j, 2))), _power(b, j)))),
        lambda mean, spread: (mean, t.Add((spread, _outer(mean)))),
        located=True,
    ),
    Law(
        "laplace",  # the centre and the scale
        r"\operatorname{Laplace}",
        ("lap", "laplace"),
        2,
        lambda _, b: _positive(b),
        lambda *_: (None, None),
        lambda x, a, b: t.Div(_decay(t.Div(apply("abs", minus(x, a)), b)), t.Mul((TWO, b))),
        lambda k, a, b: _about(a, k, lambda j: t.Mul((t.number(factorial(2 * j)), _power(b, 2 * j)))),
        located=True,
    ),
    Law(
        "uniform",
        r"\operatorname{Uniform}",
        ("u", "unif", "uniform"),
        2,
        lambda a, b: (t.Rel("<", a, b),),
        lambda a, b: (a, b),
        lambda _, a, b: t.Div(ONE, minus(b, a)),
        lambda k, a, b: t.Div(
            t.Add(tuple(t.Mul((_power(a, j), _power(b, k - j))) for j in range(k + 1))), t.number(k + 1)
        ),
    ),
    Law(
        "exponential",  # the rate
        r"\operatorname{Exponential}",
        ("exp", "expo", "expon", "exponential"),
        1,
        _positive,
        lambda _: (ZERO, None),
        lambda x, rate: t.Mul((rate, _decay(t.Mul((rate, x))))),
        lambda k, rate: t.Div(t.number(factorial(k)), _power(rate, k)),
    ),
    Law(
        "gamma",  # the shape and the rate
        r"\operatorname{Gamma}",
        ("ga", "gam", "gamma"),
        2,
        _positive,
        lambda *_: (ZERO, None),
        lambda x, a, b: t.Mul((t.Div(t.Pow(b, a), _gamma(a)), t.Pow(x, minus(a, ONE)), _decay(t.Mul((b, x))))),
        lambda k, a, b: t.Div(_steps(a, k), _power(b, k)),
    ),
    Law(
        "beta",
        r"\operatorname{Beta}",
        ("bet", "beta"),
        2,
        _positive,
        lambda *_: (ZERO, ONE),
        lambda x, a, b: t.Mul(
            (
                t.Div(_gamma(t.Add((a, b))), t.Mul((_gamma(a), _gamma(b)))),
                t.Pow(x, minus(a, ONE)),
                t.Pow(minus(ONE, x), minus(b, ONE)),
            )
        ),
        lambda k, a, b: t.Div(_steps(a, k), _steps(t.Add((a, b)), k)),
    ),
    Law(
        "dirichlet",
        r"\operatorname{Dir}",
        ("dir", "dirichlet"),
        1,
        _positive,
        lambda _: (ZERO, ONE),
        _dirichlet,
        vector_moments=_dirichlet_moments,
    ),
    Law(
        "bernoulli",
        r"\operatorname{Bernoulli}",
        ("ber", "bern", "bernoulli"),
        1,
        _chance,
        lambda _: (ZERO, ONE),
        lambda x, p: t.Mul((t.Pow(p, x), t.Pow(minus(ONE, p), minus(ONE, x)))),
        lambda k, p: p if k else ONE,
        counted=True,
    ),
    Law(
        "binomial",
        r"\operatorname{Binomial}",
        ("bin", "binom", "binomial"),
        2,
        lambda n, p: (t.Rel(">=", n, ZERO), *_chance(p)),
        lambda n, _: (ZERO, n),
        lambda x, n, p: t.Mul((apply("binom", n, x), t.Pow(p, x), t.Pow(minus(ONE, p), minus(n, x)))),
        lambda k, n, p: _from_falling(k, lambda j: t.Mul((_steps(n, j, -1), _power(p, j)))),
        counted=True,
    ),
    Law(
        "poisson",
        r"\operatorname{Poisson}",
        ("poi", "pois", "poiss", "poisson"),
        1,
        _positive,
        lambda _: (ZERO, None),
        lambda x, rate: t.Div(t.Mul((t.Pow(rate, x), _decay(rate))), apply("factorial", x)),
        lambda k, rate: _from_falling(k, lambda j: _power(rate, j)),
        counted=True,
    ),
    Law(
        "categorical",  # of a number it picks a class, from 1 on; of a vector it is one-hot
        r"\operatorname{Cat}",
        ("cat", "categorical"),
        1,
        _simplex,
        lambda p: (ONE, dimensions(p)[0]),
        lambda x, p: _along("prod", t.Pow, p, x) if shape_of(x) else t.Entry(p, (x,), (1,)),
        vector_moments=lambda p: (p, apply("diag", p)),
        counted=True,
    ),
    Law(
        "integers",  # uniform on those from the first parameter to the second
        r"\operatorname{Uniform}",
        ("integers",),
        2,
        lambda a, b: (t.Rel("<=", a, b),),
        lambda a, b: (a, b),
        lambda _, a, b: t.Div(ONE, t.Add((b, t.Neg(a), ONE))),
        counted=True,
    ),
)

LAWS: dict[str, Law] = {row.name: row for row in _ROWS}
SPELLINGS: dict[str, Law] = {spelling: row for row in _ROWS for spelling in row.spellings}


def formula(pdf: Pdf) -> Term:
    return LAWS[pdf.law].density(pdf.point, *pdf.parameters)


def supported(pdf: Pdf) -> tuple[Term, ...]:
    """The conditions under which a density's point lies in its support, but for being whole."""
    law, x = LAWS[pdf.law], pdf.point
    if shape_of(x):
        if law.counted:
            return _every_entry(x, lambda entry: t.OneOf(entry, (ZERO, ONE))), t.Rel("=", _total(x), ONE)
        return _simplex(x) if law.name == "dirichlet" else ()
    if law.name == "bernoulli":
        return (t.OneOf(x, (ZERO, ONE)),)
    low, high = law.ends(*pdf.parameters)
    closed = law.counted or law.name in ("uniform", "exponential")
    pairs = ((low, x), (x, high))
    return tuple(t.Rel("<=" if closed else "<", a, b) for a, b in pairs if a is not None and b is not None)


def _every_entry(vector: Term, test: Callable[[Term], Term]) -> Term:
    total = _along("sum", test, vector)
    assert isinstance(total, t.Big)
    return t.ForAll(total.over, total.body)


def law_of(mean: Mean) -> Pdf | None:
    """The named law that a mean is taken under, if it is."""
    weight, symbol = bare(mean.weight), mean.bounds[0].symbol
    if not isinstance(weight, Pdf) or len(mean.bounds) > 1 or bare(weight.point) != t.Var(symbol):
        return None
    return None if symbol in free_symbols(t.Add(weight.parameters)) else weight
