"""The rules of differentiation, one layer at a time: each gives a term's change from the changes of its parts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..core import terms as t
from ..core.functions import FUNCTIONS, apply
from ..core.printing import to_latex
from ..core.shapes import dimensions, is_column, is_row, shape_of
from ..core.sizes import whole
from ..core.terms import ONE, TWO, ZERO, Symbol, Term, number
from ..core.tree import bare, free_symbols, fresh, substitute
from .algebra import (
    add,
    broadcast,
    div,
    hadamard_factors,
    inverse,
    matmul,
    mul,
    neg,
    negated,
    power,
    rebuilt,
    split,
    sub,
    tidy,
    total,
    trace,
    transpose,
)
from .arrays import Unsupported, apart, entry, inner, selector
from .ink import shows
from .keys import exponent_of, key
from .lines import definition

_HALF = Fraction(1, 2)
_POWER_RULE = "$(u^n)' = n u^{n-1}$"

# Each slope is a function of the argument u and of the function's own value f.
_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "exp": lambda u, f: f,
    "log": lambda u, f: div(ONE, u),
    "abs": lambda u, f: apply("sign", u),
    "sign": lambda u, f: ZERO,
    "floor": lambda u, f: ZERO,
    "ceil": lambda u, f: ZERO,
    "sin": lambda u, f: apply("cos", u),
    "cos": lambda u, f: neg(apply("sin", u)),
    "tan": lambda u, f: power(apply("cos", u), -2),
    "cot": lambda u, f: neg(power(apply("sin", u), -2)),
    "sec": lambda u, f: mul(f, apply("tan", u)),
    "csc": lambda u, f: neg(mul(f, apply("cot", u))),
    "arcsin": lambda u, f: power(sub(ONE, power(u, 2)), -_HALF),
    "arccos": lambda u, f: neg(power(sub(ONE, power(u, 2)), -_HALF)),
    "arctan": lambda u, f: div(ONE, add(ONE, power(u, 2))),
    "sinh": lambda u, f: apply("cosh", u),
    "cosh": lambda u, f: apply("sinh", u),
    "tanh": lambda u, f: sub(ONE, power(f, 2)),
    "coth": lambda u, f: sub(ONE, power(f, 2)),
    "sech": lambda u, f: neg(mul(f, apply("tanh", u))),
    "csch": lambda u, f: neg(mul(f, apply("coth", u))),
    "arsinh": lambda u, f: power(add(power(u, 2), ONE), -_HALF),
    "arcosh": lambda u, f: power(sub(power(u, 2), ONE), -_HALF),
    "artanh": lambda u, f: div(ONE, sub(ONE, power(u, 2))),
    "erf": lambda u, f: mul(TWO, power(t.Const("pi"), -_HALF), t.Pow(t.Const("e"), neg(power(u, 2)))),
    "erfc": lambda u, f: neg(_SLOPES["erf"](u, f)),
    "gamma": lambda u, f: mul(f, apply("polygamma", ZERO, u)),
    "sigmoid": lambda u, f: mul(f, sub(ONE, f)),
    "softplus": lambda u, f: apply("sigmoid", u),
    "logit": lambda u, f: div(ONE, mul(u, sub(ONE, u))),
    "relu": lambda u, f: _step(u),
}


def _step(u: Term) -> Term:
    """1 where u is positive, and 0 elsewhere."""
    step = t.Indicator(t.Rel(">", u, ZERO))
    return t.Named(step, apply("sign", apply("relu", u))) if shape_of(u) else step


def logistic_argument(term: Term) -> Term | None:
    """u, if the term is 1/(1 + e⁻ᵘ) or eᵘ/(1 + eᵘ), under whatever names."""
    term = bare(term)
    if isinstance(term, t.Apply) and term.function == "sigmoid":
        return term.arguments[0]
    match term:
        case t.Div(top, t.Add((one, growth) | (growth, one))) | t.Pow(t.Add((one, growth)), t.Neg(t.Num() as top)):
            one, growth = (one, growth) if one == ONE else (growth, one)
            if one == ONE and (exponent := exponent_of(growth)):
                if top == ONE:
                    return negated(tidy(exponent))
                if key(top) == key(growth):
                    return tidy(exponent)
    return None


def is_formal(term: Term) -> bool:
    """Whether this is a derivative of an unknown function by its own arguments, which no rule can take further."""
    if not isinstance(term, t.Derivative):
        return False
    symbols = []
    while isinstance(term, t.Derivative):
        symbols += list(free_symbols(term.variable))
        term = term.body
    if not isinstance(term, t.Call):
        return False
    holders = [[part for part in term.arguments if symbol in free_symbols(part)] for symbol in symbols]
    return any(holders) and all(len(parts) < 2 and all(isinstance(p, t.Var) for p in parts) for parts in holders)


@dataclass
class Rules:
    """Differentiation by one variable. `used` collects the rules' names, for the margin."""

    variable: Term
    symbol: Symbol
    used: list[str] = field(default_factory=list)

    def moves(self, term: Term) -> bool:
        return self.symbol in free_symbols(term)

    def note(self, *names: str) -> None:
        self.used += [name for name in names if name not in self.used]

    def open(self, name: Term) -> None:
        if isinstance(name, t.Named) and not isinstance(name.value, t.Var | t.Entry | t.Stack):
            self.note(definition([name]))

    def chain(self, inside: Term, rule: str) -> None:
        plain = isinstance(inside, t.Var) or (isinstance(inside, t.Entry) and isinstance(inside.array, t.Var))
        self.note(rule if plain else f"chain rule, with {rule}")

    def apply(self, term: Term, d: Callable[[Term], Term], own: Term | None = None) -> Term:
        """The change in a tidy term, given `d` for its parts. `own` is the name that the term goes by."""
        own = own or term
        if exponent := exponent_of(term):
            self.chain(exponent, r"$(e^u)' = e^u$")
            return mul(own, d(exponent))
        if (argument := logistic_argument(term)) and (own is not term or isinstance(term, t.Named)):
            self.chain(argument, r"$\sigma' = \sigma (1 - \sigma)$")
            return mul(own, sub(ONE, own), d(argument))
        match term:
            case t.Add(terms):
                return add(*map(d, terms))
            case t.Neg(operand):
                return neg(d(operand))
            case t.Pow(t.Apply("norm", (operand,)), t.Num(degree)) if degree == 2 and shape_of(operand):
                matrix = not is_column(operand) and not is_row(operand)
                formula = r"d\|U\|_F^2 = 2 \operatorname{tr}(U^\top dU)" if matrix else r"\nabla_u \|u\|^2 = 2 u"
                self.chain(operand, f"${formula}$")
                return mul(TWO, inner(operand, d(operand)))
            case t.Pow(base, degree) if split(degree).powers or split(degree).chain:
                self.note("power rule" if not self.moves(degree) else r"$a^u = e^{u \log a}$")
                by_base = mul(degree, power(base, sub(degree, ONE)), d(base))
                return add(by_base, mul(own, rebuilt(apply("log", base)), d(degree)))
            case t.Mul() | t.Div() | t.Pow() | t.MatMul() | t.Apply("sqrt"):
                return self.product(term, d)
            case t.Transpose(operand):
                return transpose(d(operand))
            case t.Inverse(operand):
                self.note(r"$d(M^{-1}) = -M^{-1} \, dM \, M^{-1}$")
                return neg(matmul(own, d(operand), own))
            case t.MatPow(base, degree) if (times := whole(degree)) and abs(times) <= 6:
                return self.links((base if times > 0 else inverse(base),) * abs(times), d)
            case t.Entry(array, indices, origins):
                change = d(array)
                if shows(change, lambda part: isinstance(part, t.Derivative)):
                    return inner(selector(term), change)
                return entry(change, indices, origins)
            case t.Apply(function, arguments):
                return self.function(function, arguments, own, d)
            case t.Call() | t.Derivative() | t.At():
                return self.unknown(term, d)
            case t.Big("sum" | "prod"):
                big = apart(term, self.variable)
                if big.operator == "sum":
                    return total(big.over, d(big.body))
                self.note("product rule")
                return mul(own, total(big.over, div(d(big.body), big.body)))
            case t.Big("max" | "min" as operator) if not shape_of(term):
                self.note(f"only the {'largest' if operator == 'max' else 'smallest'} term counts")
                big = apart(term, self.variable)
                winner = t.Big("argmax" if operator == "max" else "argmin", big.over, big.body)
                return total(big.over, mul(t.Indicator(t.Rel("=", t.Var(big.over.symbol), winner)), d(big.body)))
            case t.Cases(branches, otherwise) if not any(self.is_isolated(test) for _, test in branches):
                self.note("differentiate each piece")
                size = shape_of(term) or shape_of(self.variable)
                pieces = [d(value) for value, _ in branches] + ([d(otherwise)] if otherwise else [])
                pieces = [broadcast(piece, size if any(map(shape_of, pieces)) else ()) for piece in pieces]
                tests = [test for _, test in branches]
                return t.Cases(tuple(zip(pieces, tests, strict=False)), pieces[-1] if otherwise else None)
            case t.Indicator(test) if not self.is_isolated(test):
                return ZERO
            case t.Integral(symbol, low, high, body):
                self.note("Leibniz's rule")
                within = d(body)
                ends = [
                    mul(tidy(substitute(body, {symbol: end})), d(end)) if self.moves(end) else ZERO
                    for end in (high, low)
                ]
                return add(sub(*ends), ZERO if within == ZERO else replace(term, body=within))
            case t.Expect(body) if not self.symbol.random:
                return t.Expect(d(body))
            case t.Stack() if (found := _entrywise_slope(term, ())) and not self.moves(found[0].body):
                self.note("chain rule")
                return mul(t.Named(*found), d(found[0].value))
            case t.Matrix(rows) if not shape_of(self.variable):
                return t.Matrix(tuple(tuple(broadcast(d(cell), shape_of(cell)) for cell in row) for row in rows))
            case t.Stack(over, body) if not shape_of(self.variable) and over.symbol not in free_symbols(self.variable):
                return replace(term, body=broadcast(d(body), shape_of(body)))
        raise Unsupported

    def is_isolated(self, condition: Term) -> bool:
        """Whether a piece may be a single point, where its own formula says nothing about the slope."""
        if isinstance(condition, t.And | t.Or):
            return any(map(self.is_isolated, condition.conditions))
        return self.moves(condition) and not (isinstance(condition, t.Rel) and condition.operator[0] in "<>")

    def product(self, term: Term, d: Callable[[Term], Term]) -> Term:
        if isinstance(term, t.MatMul):
            return self.links(term.factors, d)
        product = split(term)
        powers = list(product.powers)
        if product.array() == term:
            powers = hadamard_factors(term)
        elif product.chain:
            powers.append((product.array(), Fraction(1)))
        if powers == [(term, Fraction(1))]:
            raise Unsupported
        moving = [place for place, (base, _) in enumerate(powers) if self.moves(base)]
        if len(moving) > 1:
            quotient = any(powers[place][1] < 0 and not exponent_of(powers[place][0]) for place in moving)
            self.note("quotient rule" if quotient else "product rule")
        terms = []
        for place in moving:
            base, degree = powers[place]
            if degree == 1 or exponent_of(base) or (degree > 0 and len(powers) + (product.coefficient != 1) > 1):
                change = d(power(base, degree))
            else:
                if len(moving) == 1:
                    self.chain(base, _POWER_RULE)
                change = mul(number(degree), power(base, degree - 1), d(base))
            factors = [change if other == place else power(*item) for other, item in enumerate(powers)]
            terms.append(mul(number(product.coefficient), *factors))
        return add(*terms)

    def links(self, chain: tuple[Term, ...], d: Callable[[Term], Term]) -> Term:
        terms = [matmul(*chain[:place], d(link), *chain[place + 1 :]) for place, link in enumerate(chain)]
        if sum(term != ZERO for term in terms) > 1:
            self.note("product rule")
        return add(*terms)

    def function(self, name: str, arguments: tuple[Term, ...], own: Term, d: Callable[[Term], Term]) -> Term:
        u = arguments[0]
        match name, arguments:
            case "log", (t.Apply("det", (matrix,)) | t.Apply("abs", (t.Apply("det", (matrix,)),)),):
                self.note(r"$d \log \det M = \operatorname{tr}(M^{-1} dM)$")
                return trace(matmul(inverse(matrix), d(matrix)))
            case "log", (t.Big("prod", over, body),):
                self.note("the logarithm of a product is a sum")
                big = apart(t.Big("sum", over, body), self.variable)
                return total(big.over, div(d(big.body), big.body))
            case _ if name in _SLOPES:
                letter = t.Var(Symbol("u"))
                call = apply(name, letter)
                self.chain(u, f"$({to_latex(call)})' = {to_latex(_SLOPES[name](letter, call))}$")
                return mul(_SLOPES[name](u, own), d(u))
            case "max" | "min", (left, right):
                self.note(f"the derivative of the {'larger' if name == 'max' else 'smaller'} argument")
                high, low = (left, right) if self.moves(left) else (right, left)
                lead = _step(sub(high, low) if name == "max" else sub(low, high))
                return add(mul(lead, d(high)), mul(sub(ONE, lead), d(low)))
            case "root", (_, degree) if not self.moves(degree):
                self.chain(u, _POWER_RULE)
                return mul(div(own, mul(degree, u)), d(u))
            case "polygamma", (order, argument):
                self.chain(argument, "the derivative of the polygamma function")
                return mul(apply(name, add(order, ONE), argument), d(argument))
            case "trace", _:
                return trace(d(u))
            case "diag" | "diagonal" | "vec", _:
                return rebuilt(apply(name, broadcast(d(u), shape_of(u))))
            case "kron", (left, right):
                pairs = [(d(left), right), (left, d(right))]
                return add(*(apply(name, *pair) for pair in pairs if ZERO not in pair))
            case "det", _:
                self.note(r"Jacobi's formula, $d \det M = \det(M) \operatorname{tr}(M^{-1} dM)$")
                return mul(own, trace(matmul(inverse(u), d(u))))
            case "norm", _:
                self.chain(u, r"$\nabla_u \|u\| = u / \|u\|$")
                return div(inner(u, d(u)), own)
            case "pnorm", (_, t.Num(degree)) if degree == 1:
                self.chain(u, r"$\nabla_u \|u\|_1 = \operatorname{sign}(u)$")
                return inner(apply("sign", u), d(u))
            case "pnorm", (_, t.Num(degree)) if degree == 2:
                return self.function("norm", (u,), own, d)
            case "logsumexp", _:
                self.chain(u, r"$\nabla \operatorname{logsumexp} = \operatorname{softmax}$")
                return inner(apply("softmax", u), d(u))
            case "softmax", _:
                self.chain(u, r"the Jacobian of softmax, $\operatorname{diag}(p) - p p^\top$")
                if is_column(u):
                    return matmul(sub(apply("diag", own), matmul(own, transpose(own))), d(u))
                ones = t.Filled("ones", (dimensions(u)[1], ONE))
                return mul(own, sub(d(u), matmul(mul(own, d(u)), ones, transpose(ones))))
        if meaning := FUNCTIONS[name].meaning:
            return self.apply(tidy(meaning(*arguments)), d)
        raise Unsupported

    def unknown(self, term: Term, d: Callable[[Term], Term]) -> Term:
        """The chain rule through an unknown function, or through one of its derivatives."""
        self.note("chain rule")
        if isinstance(term, t.At):
            if self.symbol in free_symbols(term.body) and term.symbol != self.symbol:
                held = replace(term, body=broadcast(self.unknown(term.body, d), shape_of(term.body)))
            else:
                held = None
            return add(held or ZERO, _pushed(term.body, term.symbol, term.value, d(term.value)))
        if isinstance(term, t.Derivative):
            if not is_formal(term):
                raise Unsupported
            return _pushed(term, self.symbol, t.Var(self.symbol), d(t.Var(self.symbol)))
        if not isinstance(term, t.Call):
            return d(term)
        terms = []
        for place, argument in enumerate(term.arguments):
            if self.moves(argument):
                others = term.arguments[:place] + term.arguments[place + 1 :]
                if argument == t.Var(self.symbol) and not any(map(self.moves, others)):
                    terms.append(_pushed(term, self.symbol, argument, d(argument)))
                    continue
                point = fresh(
                    Symbol(r"\mathbf{u}" if shape_of(argument) else "u", shape_of(argument)), free_symbols(term)
                )
                call = replace(term, arguments=(*others[:place], t.Var(point), *others[place:]))
                terms.append(_pushed(call, point, argument, d(argument)))
        return add(*terms)


def _entrywise_slope(term: Term, indices: tuple[Term, ...]) -> tuple[t.At, Term] | None:
    """If the term is an unknown g applied to each entry of an array Z: g′(Z) as it is written, and its value."""
    if isinstance(term, t.Stack):
        found = _entrywise_slope(term.body, (*indices, t.Var(term.over.symbol)))
        return (found[0], replace(term, body=found[1])) if found else None
    if isinstance(term, t.Call) and len(term.arguments) == 1:
        point = fresh(Symbol("u"), free_symbols(term))
        term = t.At(replace(term, arguments=(t.Var(point),)), point, term.arguments[0])
    match term:
        case t.At(body, point, t.Entry(array, at)) if at == indices and (isinstance(body, t.Call) or is_formal(body)):
            if not any(t.Var(symbol) in indices for part in (array, body) for symbol in free_symbols(part)):
                slope = replace(term, body=t.Derivative(body, t.Var(point)))
                return replace(slope, value=array), slope
    return None


def _pushed(function: Term, point: Symbol, value: Term, change: Term) -> Term:
    """The derivative of `function` by `point`, taken at `value`, applied to `change`."""
    if change == ZERO:
        return ZERO
    if point.family or (shape_of(function) and point.shape and not (is_column(function) and is_column(value))):
        raise Unsupported
    slope: Term = t.Derivative(function, t.Var(point), "nabla" if point.shape and not shape_of(function) else "partial")
    call = function
    while isinstance(call, t.Derivative):
        call = call.body
    if value != t.Var(point) or (isinstance(call, t.Call) and call.arguments == (value,) and not point.shape):
        slope = t.At(slope, point, value)
    if not point.shape:
        return mul(slope, change)
    return matmul(slope, change) if shape_of(function) else inner(slope, change)
