"""Factors side by side: which are called, and how far each operator reaches."""

from __future__ import annotations

from collections.abc import Callable

from ...latex import syntax as s
from ...notation.names import Mention, is_dots, literal_of, mention_of, unbracketed
from ...notation.rows import Row, base_of, differential_at, end_of_integral, extremum, is_derivative, peel
from . import operators
from .calls import FUNCTIONS, applied, is_call, split_arguments, word_of
from .reading import Reader, constant
from .worlds import Value, World

_STATISTICS = {"e": "E", "v": "Var", "var": "Var", "cov": "Cov", "sd": "SD", "std": "SD"}


def read_product(reader: Reader, node: s.Node) -> Value:
    row = Row.of(node)
    above: list[Value] = []
    below: list[Value] = []
    place, dividing = 0, False
    while place < len(row):
        dividing = row.signs[place].name == "/" or (dividing and row.beside(place))
        value, end = _item(reader, row, place)
        item = row.part(place, end)
        if end > place + 1 or isinstance(item, s.Frac):
            value = reader.noted(item, reader.substituted(item, value))
        (below if dividing else above).append(value)
        place = end

    def product(world: World) -> float:
        result = 1.0
        for factor in above:
            result *= factor(world)
        for factor in below:
            result /= factor(world)
        return result

    return above[0] if len(above) == 1 and not below else product


def _item(reader: Reader, row: Row, place: int) -> tuple[Value, int]:
    """One operand, or an operator with all that it acts on; and where that ends."""
    factor = row.factors[place]
    base, word = base_of(factor), word_of(factor)
    scripts = factor if isinstance(factor, s.Scripts) else s.Scripts(factor)
    if is_dots(factor):
        return constant(1), place + 1
    if isinstance(factor, s.Frac):
        return _fraction(reader, row, place, factor)
    if not row.beside(place + 1):
        return reader.read(factor), place + 1
    rest = row.part(place + 1)
    match base:
        case s.Mark("sum" | "prod" as name):
            return operators.big(reader, name, scripts.sub, scripts.sup, rest), len(row)
        case s.Letter(r"\Sigma" | r"\Pi") if isinstance(scripts.sub, s.Chain):
            name = "sum" if word == r"\Sigma" else "prod"
            return operators.big(reader, name, scripts.sub, scripts.sup, rest), len(row)
        case s.Mark("int" | "iint" | "oint"):
            return _integral(reader, row, place)
        case s.Mark("nabla" | "partial"):
            end = _operand_end(reader, row, place + 1, wide=scripts.sub is not None)
            variable = mention_of(scripts.sub) if scripts.sub else None
            order = 2 if scripts.sup == s.Number("2") else 1
            return operators.derivative(reader, [variable] * order, row.part(place + 1, end)), end
        case s.Word() if scripts.sub and (word == "lim" or extremum(factor)):
            return operators.extremum(reader, extremum(factor) or word, scripts.sub, rest), len(row)
    if differential_at(row, place) or (base == s.Letter("d") and base is factor):
        return _differential(reader, row, place)
    if kind := _statistic(row, place):
        return _mean(reader, row, place, kind)
    if isinstance(base, s.Word) and (base.operator or word.lower() in FUNCTIONS) and not row.brackets(place + 1):
        end = _argument_end(reader, row, place + 1)
        return reader.scripted(factor, applied(reader, factor, row.part(place + 1, end))), end
    if is_call(reader, row, place):
        return _with_scripts(reader, row, place, lambda body: applied(reader, factor, body)), place + 2
    return reader.read(factor), place + 1


def _differential(reader: Reader, row: Row, place: int) -> tuple[Value, int]:
    reader.features.add("differentials")
    first = row.factors[place + 1]
    end = place + 2 if mention_of(first) and not isinstance(first, s.Word) else _argument_end(reader, row, place + 1)
    operand = row.part(place + 1, end)
    change = operators.derivative(reader, [None], operand)
    letter, rest = reader.read(row.factors[place]), reader.read(operand)
    return lambda world: change(world) if world.differentials else letter(world) * rest(world), end


def _with_scripts(reader: Reader, row: Row, place: int, read: Callable[[s.Node], Value]) -> Value:
    """f(x)² and f²(x) are both the square of f(x)."""
    name, outer = row.factors[place : place + 2]
    brackets = peel(outer)[0]
    assert brackets is not None
    value = read(brackets.body)
    if outer is not brackets:
        value = reader.substituted(s.Product((name, brackets), (s.Operator(""),)), value)
    mention = mention_of(name)
    if mention and mention.power and literal_of(mention.power) == 2:
        value = reader.raised(value, mention.power)
    return reader.scripted(outer, value)


def _statistic(row: Row, place: int) -> str | None:
    base, brackets = base_of(row.factors[place]), row.brackets(place + 1)
    if isinstance(base, s.Word):
        return _STATISTICS.get(base.text.lower())
    if not isinstance(base, s.Letter) or base.name not in ("E", "V"):
        return None
    averaged = brackets and (brackets.left != "(" or base.name == "E")
    return _STATISTICS[base.name.lower()] if base.font == "bb" or averaged else None


def _mean(reader: Reader, row: Row, place: int, kind: str) -> tuple[Value, int]:
    if row.brackets(place + 1):
        return _with_scripts(
            reader, row, place, lambda body: operators.mean(reader, kind, *split_arguments(body))
        ), place + 2
    return operators.mean(reader, kind, [row.part(place + 1)], []), len(row)


def _fraction(reader: Reader, row: Row, place: int, fraction: s.Frac) -> tuple[Value, int]:
    if not is_derivative(fraction):
        return reader.plain(fraction), place + 1
    top = Row.of(fraction.numerator)
    variables = variables_of(fraction)
    if len(top) > 1:
        return operators.derivative(reader, variables, top.part(1)), place + 1
    if not row.beside(place + 1):
        return reader.unknown("derivative", [fraction.denominator]), place + 1
    end = _operand_end(reader, row, place + 1, wide=True)
    return operators.derivative(reader, variables, row.part(place + 1, end)), end


def variables_of(fraction: s.Frac) -> list[Mention | None]:
    named = [mention_of(unbracketed(one)) for one in Row.of(fraction.denominator).factors[1::2]]
    return [one for one in named for _ in range(2 if one and one.power == s.Number("2") else 1)][:2]


def _operand_end(reader: Reader, row: Row, start: int, *, wide: bool) -> int:
    """A derivative takes one bracket or call; or, if `wide`, a product up to the next derivative."""
    if word_of(row.factors[start]) in ("sum", "prod", "int"):
        return len(row)
    end = _argument_end(reader, row, start)
    if not wide or (isinstance(row.factors[start], s.Brackets) and not row.brackets(end)):
        return end
    while row.beside(end) and not is_derivative(row.factors[end]) and word_of(row.factors[end]) != "nabla":
        end += 1
    return end


def _argument_end(reader: Reader, row: Row, start: int) -> int:
    """What `log` takes when it has no brackets: one call or fraction, or a run of letters and numbers."""
    base = base_of(row.factors[start])
    if isinstance(base, s.Mark):
        return len(row)
    if is_call(reader, row, start) or (_statistic(row, start) and row.brackets(start + 1)):
        return start + 2
    if isinstance(base, s.Word) and base.operator and row.beside(start + 1):
        return _argument_end(reader, row, start + 1)
    end = start + 1
    while isinstance(base, s.Letter | s.Number) and end < len(row) and not row.signs[end].name:
        if not isinstance(base_of(row.factors[end]), s.Letter) or is_call(reader, row, end):
            break
        end += 1
    return end


def _integral(reader: Reader, row: Row, place: int) -> tuple[Value, int]:
    end = last = end_of_integral(row, place) or len(row)
    inner = sum(word_of(factor) == "int" for factor in row.factors[place + 1 : end])
    pairs = 0
    while end - 2 * pairs - 2 > place and differential_at(row, end - 2 * pairs - 2):
        pairs += 1
    last -= 2 * min(pairs, max(pairs - inner, 1))
    variables = [mention for factor in row.factors[last + 1 : end : 2] if (mention := mention_of(factor))]
    body = reader.read(row.part(place + 1, last)) if last > place + 1 else constant(1)
    return operators.integral(reader, row.factors[place], variables, body), end
