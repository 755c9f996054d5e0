"""Using what the author has said: folding a definition back into its name, and applying hypotheses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from itertools import product as choices

from ..core import terms as t
from ..core.chance import Pdf
from ..core.printing import to_latex
from ..core.shapes import shape_of
from ..core.terms import ONE, ZERO, Over, Term
from ..core.tree import bare, free_symbols, substitute, walk
from ..record import record
from .algebra import Product, add, div, matmul, mul, power, split, summands, tidy, transpose, value_of
from .gathering import gathered
from .ink import cost, shown
from .keys import key
from .lines import definition, equation
from .ranges import Ranges, at_most, upward


@record
class Fact:
    """`pattern` equals the shorter `result`, for every value of the indices in `overs`."""

    overs: tuple[Over, ...]
    pattern: Term
    result: Term
    rule: str = ""
    """Empty for a definition, which is cited by the name that it brings back."""

    def cited(self) -> str:
        return self.rule or definition([self.result])


def definitions(*terms: Term) -> list[Fact]:
    """The names in these terms that are worth folding back, longest definition first."""
    found: dict[Term, Fact] = {}
    for name in walk(*terms):
        if isinstance(name, t.Named) and isinstance(name.label, t.Var | t.Call | Pdf):
            overs = tuple(Over(symbol, None, None) for symbol in free_symbols(name.label) if symbol.domain == "integer")
            for pattern in (tidy(bare(name)), tidy(name.value)):
                if cost(pattern) > cost(name):
                    found.setdefault(pattern, Fact(overs, pattern, name))
    return sorted(found.values(), key=lambda fact: -cost(fact.pattern))


def _statements(givens: Iterable[Term], overs: tuple[Over, ...] = ()) -> Iterator[tuple[tuple[Over, ...], Term]]:
    for given in givens:
        if isinstance(given, t.ForAll):
            if given.over.where is None:
                yield from _statements([given.body], (*overs, given.over))
        elif isinstance(given, t.And):
            yield from _statements(given.conditions, overs)
        else:
            yield overs, given


def hypotheses(givens: Iterable[Term]) -> list[Fact]:
    """The equations among the givens, each directed towards its shorter side."""
    facts = []
    for overs, given in _statements(givens):
        match given:
            case t.Definite(matrix) | t.Rel("=", matrix, t.Transpose()) | t.Rel("=", t.Transpose(), matrix) if (
                isinstance(given, t.Definite) or {given.left, given.right} == {matrix, t.Transpose(matrix)}
            ):
                rule = f"${to_latex(matrix)}$ is symmetric"
                facts += [Fact(overs, t.Transpose(side), side, rule) for side in (matrix, t.Inverse(matrix))]
            case t.Rel("=", left, right) if cost(left) != cost(right):
                long, short = sorted((tidy(left), tidy(right)), key=cost, reverse=True)
                facts.append(Fact(overs, long, short, equation(left, right)))
                if isinstance(long, t.Big) and long.operator == "sum" and (vector := _summed_vector(long)):
                    ones = t.Filled("ones", shape_of(transpose(vector)))
                    facts.append(Fact(overs, matmul(ones, vector), short, equation(left, right)))
                if isinstance(long, t.MatMul) and short == t.Filled("identity", shape_of(long.factors[0])):
                    # A square matrix's left inverse is its right inverse too.
                    turned = matmul(*long.factors[1:], long.factors[0])
                    facts.append(Fact(overs, turned, short, equation(turned, short)))
            case t.OneOf(element, values) if (members := set(map(value_of, values))) in ({0, 1}, {-1, 1}):
                square = power(element, 2)
                result = element if 0 in members else ONE
                facts.append(Fact(overs, square, result, equation(square, result)))
    return facts


def _summed_vector(term: t.Big) -> Term | None:
    over = term.over
    if over.low is None or over.high is None or over.where or shape_of(term):
        return None
    return None if isinstance(vector := gathered(over, term.body), t.Stack) else vector


@lru_cache(maxsize=1 << 9)
def _instance(fact: Fact, values: tuple[Term, ...]) -> Fact:
    at = {over.symbol: value for over, value in zip(fact.overs, values, strict=True)}
    return Fact((), tidy(substitute(fact.pattern, at)), substitute(fact.result, at), fact.rule)


def _instances(fact: Fact, term: Term, ranges: Ranges) -> Iterator[Fact]:
    indices: list[Term] = [t.Var(symbol) for symbol in free_symbols(term) if symbol.domain == "integer"]
    members = (
        [part.label if isinstance(part, t.Named) else getattr(part, "member", part) for part in shown(term)]
        if fact.overs
        else []
    )
    written = [index for one in members if isinstance(one, t.Var | t.Entry) for index in one.indices]
    indices += dict.fromkeys(index for index in written if index not in indices)
    options = [
        [index for index in indices if at_most(over.low, index, ranges) and at_most(index, over.high, ranges)]
        for over in fact.overs
    ]
    return (_instance(fact, values) for values in islice(choices(*options), 32))


def use(facts: Sequence[Fact], term: Term, ranges: Ranges, cited: list[str]) -> Term:
    """Apply facts at the top of a term for as long as it gets shorter."""
    for fact in facts:
        indices = {over.symbol for over in fact.overs}
        needed = [s for s in free_symbols(fact.pattern) if s not in indices and s.domain != "size"]
        if all(symbol in free_symbols(term) for symbol in needed):
            for instance in _instances(fact, term, ranges):
                result = _replaced(term, instance)
                if result is not None and cost(result) < cost(term):
                    cited.append(fact.cited())
                    return use(facts, result, ranges, cited)
    return term


def _replaced(term: Term, fact: Fact) -> Term | None:
    if key(term) == key(fact.pattern):
        return fact.result
    if isinstance(term, t.Add):
        wanted = {key(part) for part in summands(fact.pattern)}
        rest = [part for part in term.terms if key(part) not in wanted]
        return add(fact.result, *rest) if len(wanted) > 1 and len(rest) + len(wanted) == len(term.terms) else None
    have, want = split(term), split(fact.pattern)
    if want.chain:
        chain = term.factors if isinstance(term, t.MatMul) and not shape_of(term) else have.chain
        scale = mul(ONE if chain is not have.chain else have.scalar(), div(ONE, want.scalar()))
        if not _shares(have, want):
            return None
        for array, result in ((want.array(), fact.result), (transpose(want.array()), transpose(fact.result))):
            links = list(map(key, split(array).chain))
            for start in range(len(chain) - len(links) + 1):
                if list(map(key, chain[start : start + len(links)])) == links:
                    return matmul(scale, *chain[:start], result, *chain[start + len(links) :])
        return None
    return _divided(have, want, fact.result, 1) or _divided(have, want, fact.result, -1)


def _shares(have: Product, want: Product) -> bool:
    """Whether `have` has each scalar factor of `want`, so that to divide by those brings in nothing new."""
    present = {key(base): exponent for base, exponent in have.powers}
    return all(present.get(key(base), Fraction(0)) / exponent >= 1 or _is_size(base) for base, exponent in want.powers)


def _divided(have: Product, want: Product, result: Term, sign: int) -> Term | None:
    """`have` with the factor `want`, or its reciprocal, replaced by `result`."""
    present = {key(base): exponent for base, exponent in have.powers}
    matched = False
    for base, exponent in want.powers:
        if present.get(key(base), Fraction(0)) / (sign * exponent) >= 1:
            matched = matched or not _is_size(base)
        elif not _is_size(base):  # a size is never 0, so it may be supplied
            return None
    if not matched or not want.coefficient or (sign < 0 and result == ZERO):
        return None
    inverse = [power(base, -sign * exponent) for base, exponent in want.powers]
    return mul(power(result, sign), have.term(), t.Num(want.coefficient**-sign), *inverse)


def _is_size(term: Term) -> bool:
    return isinstance(term, t.Var) and term.symbol.domain == "size"


def opened(term: Term, names: Iterable[Term]) -> Term:
    """The term with these names replaced by their definitions."""
    chosen = set(names)
    return upward(term, lambda part, _: tidy(part.value) if isinstance(part, t.Named) and part in chosen else part)
