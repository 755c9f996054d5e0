"""From a correct expression to the one that a textbook would print, by moves that a student can follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import dimensions, shape_of
from ..core.sizes import whole
from ..core.terms import ONE, Term, number
from ..core.tree import free_symbols, map_children
from .algebra import (
    Product,
    add,
    div,
    is_closed,
    matmul,
    mul,
    negated,
    power,
    split,
    sub,
    summands,
    tidy,
    total,
    transpose,
)
from .arrays import apart, entry, unit_parts
from .facts import Fact, opened, use
from .ink import cost, shown, shows
from .keys import exponent_of, key, outline
from .laws import sum_outside, undone
from .layout import Power
from .lines import Line, equation, together
from .polish import polished
from .ranges import Ranges, upward
from .rational import cancel, collect, distribute, factor, factored
from .rules import logistic_argument
from .setting import Setting
from .sums import contract, isolate_deltas, join_sums, spread, sums_first

_MOST_MOVES = 12


def simplify(term: Term, setting: Setting, *, unfolding: bool = False) -> list[Line]:
    """The lines that shorten a tidy term. They stop at its shortest form. While `unfolding`, nothing is folded or
    factored."""
    moves = (_hypotheses, _deltas, _known_sums) if unfolding else _MOVES
    lines: list[Line] = []
    seen = {key(term)}
    shortest, kept = cost(term), 0

    def is_new(result: Term) -> bool:
        return key(result) not in seen or cost(result) < shortest

    for _ in range(_MOST_MOVES):
        options = ((move, move(term, setting)) for move in moves)
        move, found = next((one for one in options if one[1] and is_new(one[1][-1].term)), (None, []))
        if not found:
            break
        lines += found
        term = found[-1].term
        seen.add(key(term))
        if cost(term) <= shortest or move in (_as_matrix, _constants, _deltas):
            shortest, kept = cost(term), len(lines)
        if move is _double_sums:  # to join or factor these would hide their symmetry
            break
    return lines if unfolding else lines[:kept]


def simplified(term: Term, setting: Setting) -> Term:
    lines = simplify(term, setting)
    return lines[-1].term if lines else term


def _deltas(term: Term, setting: Setting) -> list[Line]:
    if not shows(term, lambda part: isinstance(part, t.Big)):
        return []
    isolated = upward(term, isolate_deltas, setting.ranges)
    cited: list[str] = []

    def pick(part: Term, ranges: Ranges) -> Term:
        result = contract(part, ranges)
        if result is not part:
            assert isinstance(part, t.Big)
            deltas = [base for base, _ in split(part.body).powers if isinstance(base, t.Delta)]
            cited.append(f"${to_latex(deltas[0])}$ keeps one term of the sum" if deltas else "write without indices")
        return result

    picked = upward(isolated, pick, setting.ranges)
    if not cited:
        return []
    rule = "each delta keeps one term of its sum" if len(set(cited)) > 1 else cited[0]
    return [*([Line("split the sum", isolated)] if key(isolated) != key(term) else []), Line(rule, picked)]


def _hypotheses(term: Term, setting: Setting) -> list[Line]:
    if not setting.facts:
        return []
    cited: list[str] = []
    result = upward(term, lambda part, ranges: use(setting.facts, part, ranges, cited), setting.ranges)
    return [Line(together(cited), result)] if cited else []


def _mirrors(term: Term, setting: Setting) -> list[Line]:
    """yᵀAx is xᵀAy for a symmetric A, which is worth using where the term has both."""
    forms = [part for part in shown(term) if isinstance(part, t.MatMul) and not shape_of(part)] if setting.facts else []
    for place, form in enumerate(forms):
        cited: list[str] = []
        links = [use(setting.facts, transpose(link), setting.ranges, cited) for link in reversed(form.factors)]
        if cited and key(mirror := matmul(*links)) in map(key, forms[:place]):
            result = upward(term, lambda part, _: mirror if part == form else part)  # noqa: B023
            return [Line(together(cited), result)]
    return []


def _fold(term: Term, setting: Setting) -> list[Line]:
    if not setting.names:
        return []
    cited: list[str] = []

    def fold(part: Term, ranges: Ranges) -> Term:
        if is_closed(part) and not isinstance(part, t.Named):
            return part
        part = use(setting.names, part, ranges, cited)
        for folded, inner in _folded_across(part, setting.names, ranges):
            if inner and cost(folded) < cost(part):
                cited.extend(inner)
                return folded
        return part

    result = upward(term, fold, setting.ranges)
    return [Line(together(cited), result)] if cited else []


def _folded_across(term: Term, names: Sequence[Fact], ranges: Ranges) -> Iterator[tuple[Term, list[str]]]:
    """A name such as eᶻ/S may be cut in two by a summation sign or a bracket. This puts its halves together."""
    product = split(term)
    below = tuple(item for item in product.powers if item[1] < 0 and not exponent_of(item[0]))
    divisor = Product(powers=below).term()
    for part in [*(base for base, exponent in product.powers if exponent == 1), *product.chain] if below else ():
        cited: list[str] = []
        if isinstance(part, t.Add):
            new = factor(add(*(use(names, mul(piece, divisor), ranges, cited) for piece in part.terms)))
        elif isinstance(part, t.Big) and part.operator == "sum":
            big = apart(part, divisor)
            new = total(big.over, use(names, mul(big.body, divisor), ranges, cited))
        else:
            continue
        rest = replace(product, powers=tuple(item for item in product.powers if item not in (*below, (part, 1))))
        links = [new if link == part else link for link in rest.chain]
        yield matmul(rest.scalar(), *links, *([] if shape_of(part) else [new])), cited


def _known_sums(term: Term, setting: Setting) -> list[Line]:
    """Replace a sum by its value, where definitions and hypotheses give one: Σ(xᵢ − μ) = 0, Σpₖ = 1."""
    cited: list[str] = []

    def value(part: Term, ranges: Ranges) -> Term:
        if isinstance(part, t.MatMul) and not shape_of(part) and shows(part, _is_ones):
            result = spread(opened(part, [name for name in shown(part) if not shape_of(name)]))
        elif isinstance(part, t.Big) and part.operator == "sum":
            result = _summed(part, setting, ranges, 2)
        else:
            return part
        if cost(result) >= cost(part) or shows(result, lambda piece: isinstance(piece, type(part))):
            return part
        cited.append(equation(polished(part, setting), result))
        return result

    result = upward(term, value, setting.ranges)
    return [Line(together(cited), result)] if cited and cost(result) < cost(term) else []


def _summed(term: t.Big, setting: Setting, ranges: Ranges, depth: int) -> Term:
    index = term.over.symbol
    facts = (*setting.facts, *setting.names)

    def value(part: Term, ranges: Ranges) -> Term:
        part = use(facts, part, ranges, [])
        if depth and isinstance(part, t.Big) and part.operator == "sum" and len(split(part.body).powers) == 1:
            name = split(part.body).powers[0][0]
            if isinstance(name, t.Named) and not is_closed(name.value):
                unfolded = total(part.over, opened(part.body, [name]))
                inner = upward(unfolded, lambda p, r: _deeper(p, part, setting, r, depth), ranges)
                return inner if cost(inner) < cost(part) else part
        return part

    pieces = spread(term, lambda part: index in free_symbols(part))
    return cancel(upward(pieces, value, ranges))


def _deeper(part: Term, whole: t.Big, setting: Setting, ranges: Ranges, depth: int) -> Term:
    if isinstance(part, t.Big) and part.operator == "sum" and part.over == whole.over and shows(part, _is_bracket):
        return _summed(part, setting, ranges, depth - 1)
    return part


def _is_ones(term: Term) -> bool:
    return isinstance(term, t.Filled) and term.kind == "ones"


def _is_bracket(term: Term) -> bool:
    return isinstance(term, t.Add)


def _reflect(term: Term, setting: Setting) -> list[Line]:
    """1 − σ(−u) is σ(u), and 1 − σ(u) stays."""
    cited: list[str] = []

    def reflect(part: Term, ranges: Ranges) -> Term:
        match part:
            case t.Named(t.Call(_, (t.Neg(u),)) as label, _) if (v := logistic_argument(part)) and key(v) == key(
                negated(tidy(u))
            ):
                mirror: Term = t.Named(replace(label, arguments=(u,)), t.Div(ONE, t.Add((ONE, t.Apply("exp", (v,))))))
            case t.Apply("sigmoid", (t.Neg(u),)):
                mirror = t.Apply("sigmoid", (u,))
            case _:
                return part
        cited.append(equation(part, sub(ONE, mirror)))
        return sub(ONE, mirror)

    result = upward(term, reflect)
    return [Line(together(cited), result)] if cost(result) < cost(term) else []


def _in_logistic(term: Term, setting: Setting) -> list[Line]:
    """Where σ(u) has a name, eᵘ is σ/(1 − σ), and a fraction in eᵘ may be a polynomial in σ."""
    for fact in setting.names:
        if (argument := logistic_argument(fact.result)) and len(
            growth := split(t.Apply("exp", (argument,))).powers
        ) == 1:
            odds = div(fact.result, sub(ONE, fact.result))
            result = upward(term, partial(_as_power_of, growth[0], odds))
            if result != term and cost(result := upward(result, lambda part, _: cancel(part))) < cost(term):
                return [Line(fact.cited(), result)]
    return []


def _as_power_of(growth: Power, value: Term, term: Term, _: Ranges) -> Term:
    if exponent_of(term) and len(powers := split(term).powers) == 1 and key(powers[0][0]) == key(growth[0]):
        degree = powers[0][1] / growth[1]
        return power(value, degree) if degree.denominator == 1 else term
    return term


def _cancel(term: Term, setting: Setting) -> list[Line]:
    cited: list[str] = []

    def is_fraction(part: Term) -> bool:
        return isinstance(part, t.Div) and bool(free_symbols(part.denominator))

    def reduce(part: Term, ranges: Ranges) -> Term:
        result = cancel(part)
        if result is not part:
            joined = isinstance(part, t.Add) and shows(result, is_fraction)
            cited.append(
                "common denominator" if joined else "cancel" if shows(part, is_fraction) else "collect and factor"
            )
        return result

    result = upward(term, reduce)
    return [Line(together(cited), result)] if cited else []


def _entries(term: Term, setting: Setting) -> list[Line]:
    def pick(part: Term, ranges: Ranges) -> Term:
        if isinstance(part, t.MatMul) and not shape_of(part) and (found := _picked_entry(part)):
            picked.append(part)
            return found
        return entry(part.array, part.indices, part.origins) if isinstance(part, t.Entry) else part

    picked: list[Term] = []
    result = upward(term, pick)
    return [Line("take the entry of each term", result)] if picked or cost(result) <= cost(term) else []


def _picked_entry(product: t.MatMul) -> Term | None:
    """eᵢᵀ M eⱼ is Mᵢⱼ."""
    first, *middle, last = product.factors
    ends = [unit_parts(first.operand) if isinstance(first, t.Transpose) else None, unit_parts(last)]
    picks = [(index, whole(over.low or ONE) or 0) for index, over in filter(None, ends)]
    if len(picks) < 2 or len(middle) != 1:
        return None
    return entry(middle[0], tuple(index for index, _ in picks), tuple(origin for _, origin in picks))


def _as_matrix(term: Term, setting: Setting) -> list[Line]:
    """A few multiples of basis vectors, written out as the array that they add up to."""
    rows, columns = (whole(size) or 0 for size in dimensions(term))
    if not 1 < rows * columns <= 16 or not shows(term, lambda part: unit_parts(part) is not None):
        return []

    def cell(row: int, column: int) -> Term:
        at = tuple(number(place) for place, size in ((row, rows), (column, columns)) if size > 1)
        return simplified(entry(term, at, (1,) * len(at)), setting)

    cells = tuple(tuple(cell(row, column) for column in range(1, columns + 1)) for row in range(1, rows + 1))
    return [Line("collect the entries", t.Matrix(cells))]


def _everywhere(rule: str, move: Callable[[Term], Term]) -> Callable[[Term, Setting], list[Line]]:
    def everywhere(term: Term, setting: Setting) -> list[Line]:
        result = upward(term, lambda part, _: move(part))
        return [Line(rule, result)] if cost(result) <= cost(term) else []

    return everywhere


def _expand(term: Term, setting: Setting) -> list[Line]:
    def expand(part: Term, ranges: Ranges) -> Term:
        if not isinstance(part, t.Add | t.MatMul | t.Mul) or not shows(part, lambda p: bool(shape_of(p))):
            return part
        expanded = factor(spread(part))
        return expanded if cost(expanded) < cost(factored(part)) else part

    if setting.facts and (known := _hypotheses(wide := spread(term), setting)) and cost(known[-1].term) < cost(term):
        return [Line("multiply out", wide), *known]
    result = upward(term, expand)
    return [Line("multiply out and collect", result)] if cost(result) < cost(term) else []


def _constants(term: Term, setting: Setting) -> list[Line]:
    """Σᵢ (aᵢ − c) is Σᵢ aᵢ − nc, unless the author wrote that bracket."""

    def summed(part: Term, ranges: Ranges) -> Term:
        if not isinstance(part, t.Big) or part.operator != "sum" or outline(part.body) in setting.brackets:
            return part
        constant = [one for one in summands(part.body) if part.over.symbol not in free_symbols(one)]
        varying = [one for one in summands(part.body) if one not in constant]
        if not constant or shows(counted := total(part.over, add(*constant)), lambda one: isinstance(one, t.Big)):
            return part
        return add(total(part.over, add(*varying)), counted)

    result = upward(term, summed)
    return [Line("a constant is summed as often as there are terms", result)] if result != term else []


def _double_sums(term: Term, setting: Setting) -> list[Line]:
    """Multiply out products of sums of vectors, where that brings like terms to light."""
    if not shows(term, lambda part: isinstance(part, t.Big) and bool(shape_of(part))) or shape_of(term):
        return []
    wide = add(*(tidy(sums_first(part)) for part in summands(upward(spread(term), lambda p, _: sum_outside(p) or p))))
    lines = [Line("multiply out and collect", wide)]
    lines += _hypotheses(wide, setting)
    lines = [Line(line.rule, _with_sums_first(line.term)) for line in lines]
    return (
        lines
        if len(summands(lines[-1].term)) < len(summands(spread(term))) and cost(lines[-1].term) < cost(term)
        else []
    )


def _with_sums_first(term: Term) -> Term:
    def front(part: Term) -> Term:
        if isinstance(part, t.Big):
            return replace(part, body=sums_first(part.body))
        return part if is_closed(part) else map_children(part, front)

    return front(term)


def _join(term: Term, setting: Setting) -> list[Line]:
    result = upward(term, join_sums)
    return [Line("join the sums", result)] if cost(result) < cost(term) else []


_MOVES: tuple[Callable[[Term, Setting], list[Line]], ...] = (
    _as_matrix,
    _hypotheses,
    _mirrors,
    _fold,
    _everywhere("exp and log undo each other", undone),
    _reflect,
    _in_logistic,
    _cancel,
    _entries,
    _deltas,
    _known_sums,
    _constants,
    _double_sums,
    _everywhere("collect like terms", collect),
    _everywhere("multiply out", distribute),
    _expand,
    _join,
    _everywhere("take out the common factor", factor),
)
