"""The grammar of a product: what each factor is, and how far an operator or a function reaches to its right."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from ...core.functions import SPELLINGS
from ...latex import syntax as s
from ...latex.spelling import spell
from ...memory import remembered
from ...notation.chance import stem_of
from ...notation.letters import FUNCTION_LETTERS, ORDERS, SPECIAL_FUNCTIONS, VARIABLE_LETTERS
from ...notation.names import Mention, Name, is_index, items_of, literal_of, mention_of, mentions, spot
from ...notation.records import Head
from ...notation.rows import GOALS, Row, base_of, bound_letters, end_of_integral, extremum, is_derivative
from ..names.definitions import matching
from ..names.summaries import is_summary
from ..names.symbols import declaration, is_array
from ..names.usual_meanings import is_spectral
from ..state import conventions
from ..state.context import Context, Value
from .chance.distributions import is_density_call
from .chance.information import kind_of_information

Kind = Literal["big", "integral", "limit", "derivative", "function", "statistic", "indicator", "operand"]
_STATISTICS = {"e": "E", "var": "Var", "cov": "Cov", "corr": "Corr", "sd": "SD", "std": "SD"}
_OPERATORS: tuple[Kind, ...] = ("big", "integral", "limit", "derivative", "function", "statistic", "indicator")
_D = s.Letter("D")


def _is_taken(cx: Context, name: Name) -> bool:
    declared = cx.run.scope.declarations.get(name, ())
    return name in cx.scope.definitions or bool(declared) or spot(Mention(name)) in cx.names


def is_redefined(cx: Context, word: s.Node) -> bool:
    definitions = cx.scope.definitions.get(Name(word.text), ()) if isinstance(word, s.Word) else ()
    return any(one not in cx.expanding and not one.literal() for one in definitions)


def standard_function(cx: Context, row: Row, place: int) -> str | None:
    """The name in the table of functions, unless this is a call of the author's own function of that name."""
    base, brackets = base_of(row.factors[place]), row.brackets(place + 1)
    if isinstance(base, s.Word):
        name = Name(base.text)
        if is_redefined(cx, base) and (brackets or not (base.operator and row.beside(place + 1))):
            return None
        if len(base.text) == 2 and base.text.isupper():
            return None  # initials, as LN is for a layer norm
        if base.text.lower() in ("lg", "argmax", "argmin", "sum"):
            return base.text.lower() if base.text != "sum" or brackets else None
        if base.text in ("Re", "Im") and row.beside(place + 1) and not _is_taken(cx, name):
            return base.text
        found = SPELLINGS.get(base.text.lower())
        return found.name if found and (base.operator or row.beside(place + 1)) else None
    if (
        brackets
        and brackets.left == "("
        and isinstance(base, s.Letter)
        and not base.font
        and not _is_taken(cx, Name(base.name))
    ):
        alone = (Name(base.name), ()) in cx.facts.stands_alone
        if base.name == r"\Gamma" and base is row.factors[place] and not isinstance(brackets.body, s.Listing):
            return None if alone else "gamma"
        if base.name == r"\psi" and not alone and Name(r"\Gamma") in cx.facts.mentioned:
            return "polygamma"
    return None


def is_unknown_operator(cx: Context, row: Row, place: int) -> bool:
    """Whether this is a word that is set as an operator, and acts on what follows it without brackets: rk A."""
    base = base_of(row.factors[place])
    if not isinstance(base, s.Word) or not base.operator or not row.beside(place + 1) or row.brackets(place + 1):
        return False
    return not _is_taken(cx, Name(base.text))


def statistic(cx: Context, row: Row, place: int) -> str | None:
    """E, Var, Cov and their kin."""
    base, brackets = base_of(row.factors[place]), row.brackets(place + 1)
    if isinstance(base, s.Word):
        return _STATISTICS.get(base.text.lower()) if row.beside(place + 1) and base.text != "e" else None
    if not isinstance(base, s.Letter) or base.name not in ("E", "V", "D") or not row.beside(place + 1):
        return None
    word = "E" if base.name == "E" else "Var"
    if base.font == "bb":
        return word if base.name != "D" else None
    name = mention_of(base)
    if name is None or _is_taken(cx, name.name):
        return None
    operand = brackets or base_of(row.factors[place + 1])
    capital = any(one.name.capital and not one.name.bold for one in mentions(operand))
    if brackets and base.name != "D" and name.key not in cx.facts.stands_alone:
        spread = any(Name(other) in cx.facts.mentioned for other in ("Var", "Cov", "var", "cov"))
        if word == "E" and (brackets.left != "(" or base.font in ("rm", "sf") or capital or spread):
            return word
        if brackets.left != "(" and capital:
            return word
    plain = base.font in ("", "rm", "sf") and (word == "E" or row.factors[place] is base)
    random = capital and (brackets or (word == "E" and getattr(operand, "name", "") in ("X", "Y", "Z")))
    usual = word == "E" or Name("E") in cx.facts.mentioned or Name("E", "bb") in cx.facts.mentioned
    if word == "E" and Name("E", "bb") in cx.facts.mentioned:
        return None  # beside 𝔼, it is an energy or an error
    possible = plain and usual and (random or (brackets and word == "E"))
    return word if possible and cx.departs(conventions.PLAIN_MEAN) else None


def _is_indicator(row: Row, place: int) -> bool:
    factor = row.factors[place]
    base = base_of(factor)
    one = isinstance(base, s.Number) and base.digits == "1"
    if not one and not (isinstance(base, s.Letter) and base.name in ("I", r"\chi", r"\delta")):
        return False
    sub = factor.sub if isinstance(factor, s.Scripts) else None
    inside = sub or row.brackets(place + 1)
    inside = inside.body if isinstance(inside, s.Brackets) else inside
    return inside is not None and all(isinstance(item, s.Chain | s.Logic | s.Not) for item in items_of(inside))


def _is_operator_d(cx: Context, row: Row, place: int) -> bool:
    """Dₓ before anything, or D before a function."""
    mention = mention_of(row.factors[place]) if base_of(row.factors[place]) == _D else None
    if mention is None or not row.beside(place + 1) or mention.name != Name("D") or _is_taken(cx, mention.name):
        return False
    operand = mention_of(row.factors[place + 1])
    by_variable = len(mention.indices) == 1 and getattr(mention.indices[0], "name", "") in VARIABLE_LETTERS
    of_function = not mention.indices and operand is not None and operand.name.letter in FUNCTION_LETTERS
    return (by_variable or of_function) and cx.departs(conventions.OPERATOR_D)


def kind_of(cx: Context, row: Row, place: int) -> Kind:
    factor = row.factors[place]
    base = base_of(factor)
    scripted = isinstance(factor, s.Scripts) and factor.sub is not None
    match base:
        case s.Mark("sum" | "prod"):
            return "big"
        case s.Mark("int" | "iint" | "iiint" | "oint"):
            return "integral"
        case s.Mark("nabla"):
            return "derivative"
        case s.Mark("partial") if scripted:
            return "derivative"
        case s.Frac(numerator) if base is factor and is_derivative(base) and len(Row.of(numerator)) == 1:
            return "derivative"
        case s.Word("lim"):
            return "limit"
        case s.Word(text) if extremum(base) and (scripted or text.lower() in GOALS):
            return "big"
    if _is_operator_d(cx, row, place):
        return "derivative"
    if _is_indicator(row, place):
        return "indicator"
    if statistic(cx, row, place):
        return "statistic"
    return "function" if standard_function(cx, row, place) else "operand"


def is_call(cx: Context, row: Row, place: int) -> bool:
    """Whether the name at this place is applied to the brackets after it, or multiplies them."""
    mention, brackets = mention_of(row.factors[place]), row.brackets(place + 1)
    if mention is None or brackets is None:
        return False
    arguments = items_of(brackets.body)
    plain = mention.plain
    binding = cx.names.get(spot(plain))
    if isinstance(binding, Value):
        if binding.alias is None or binding.caller is None:
            return len(arguments) > 1 and any(sign.name != "," for sign in getattr(brackets.body, "separators", ()))
        cx, plain = binding.caller, binding.alias
    known = any(
        matching(cx, Head(one, arguments)) or declaration(cx, one, "function", "depends") for one in _callees(plain)
    )
    if known and not matching(cx, Head(plain)):
        if brackets.left != "(":
            return not declaration(cx, plain, "space")
        # σ(1 − σ) is the product that it looks like.
        inner = Row.of(brackets.body.terms[-1]) if isinstance(brackets.body, s.Sum) else None
        repeats = inner is not None and len(inner) == 1 and mention_of(inner.factors[0]) == mention
        return not repeats and not (cx.prose and mention.power and isinstance(brackets.body, s.Sum))
    if (
        is_density_call(cx, plain, brackets.body)
        and not matching(cx, Head(plain))
        and (brackets.left == "(" or plain.name.letter in ("P", "Pr"))
    ):
        return True
    if kind_of_information(cx, plain, brackets.body) and plain.key not in cx.facts.stands_alone:
        return True
    if brackets.left != "(":
        events = any(isinstance(item, s.Chain) for item in arguments)
        return events and (mention.name.letter in ("P", "Pr", "p") or mention.name.word)
    if known:
        return not isinstance(brackets.body, s.Sum)
    if plain.name.letter in ("f", "F", "M") and is_summary(cx, Head(plain, arguments)):
        return True
    return _is_unknown_call(cx, plain, mention, brackets)


@remembered
def _callees(plain: Mention) -> list[Mention]:
    """The functions that a call of this name may be a derivative, a member or an entry of."""
    accents = tuple(accent for accent in plain.name.accents if accent not in ("dot", "ddot"))
    unprimed = replace(plain, name=replace(plain.name, primes=0, accents=accents))
    wholes = (
        replace(unprimed, members=()),
        replace(unprimed, name=replace(unprimed.name, font="bold"), below=()),
        replace(unprimed, below=()),
    )
    return [plain, unprimed, *(one for one in wholes if not plain.name.bold or one.name == plain.name)]


def is_order_of_growth(mention: Mention) -> bool:
    """With a p below, it is one in probability."""
    marks = "".join(getattr(index, "name", "?") for index in mention.indices)
    return marks in ("", "p", "P") and not mention.name.bold and mention.name.letter in ORDERS


def _is_unknown_call(cx: Context, plain: Mention, written: Mention, brackets: s.Brackets) -> bool:
    name, body = plain.name, brackets.body
    arguments = items_of(body)
    if any(isinstance(item, s.Chain | s.Blank | s.Mark) for item in arguments) or isinstance(body, s.Logic):
        return True
    number = plain.key in cx.facts.stands_alone or declaration(
        cx, plain, "space", "integer", "vector", "matrix", "square"
    )
    defined = matching(cx, Head(plain))
    if is_order_of_growth(plain) and not number and not defined:
        return True
    if isinstance(body, s.Listing):
        return (
            not number
            or (cx.prose and not is_array(cx, plain))
            or bool(defined)
            or name.letter in FUNCTION_LETTERS
            or any(sign.name != "," for sign in body.separators)
        )
    argument = mention_of(body)
    if argument and argument.name == name:
        return False  # x (x)ᵀ
    bare = argument is not None and not argument.power
    inverse = written.power is not None and literal_of(written.power) == -1
    if inverse and cx.prose and name.bare and name.letter in ("f", "g", "h", "F", r"\Phi") and not is_array(cx, plain):
        return True
    if isinstance(name.base, s.Word) and (name.base.operator or (bare and not number)):
        return True
    if defined and isinstance(body, s.Number) and not written.power and any(mentions(defined[-1].body)):
        return cx.departs(conventions.CALLED_VALUE, plain.shown(), at=plain.key)
    if defined:
        return bare and not written.power
    special = name.bare and not plain.indices and name.letter in SPECIAL_FUNCTIONS
    usual = name.letter in FUNCTION_LETTERS or special
    if (
        cx.prose
        and (bare or isinstance(body, s.Number))
        and not written.power
        and (usual or not declaration(cx, plain, "space"))
    ):
        return True
    if number or (plain.simple and name in (Name("e"), Name("i"), Name(r"\pi"))):
        return False
    if is_spectral(Head(plain, arguments)) and (bare or plain != Mention(Name(r"\lambda"))):
        cx.facts.surely_called.add(plain.key)  # but λ(A + B) is a multiple
    unprimed = replace(plain, name=replace(name, primes=0)).key
    if name.primes and (not name.bold or unprimed in cx.facts.function):
        cx.facts.surely_called.add(unprimed)
        return True
    binding = cx.names.get(spot(argument)) if argument and bare else None
    parametric = any(not is_index(sub) and mention_of(sub) for sub in plain.below)
    if (bare and parametric and not name.bold) or (isinstance(binding, Value) and not binding.parameter and usual):
        cx.facts.surely_called.add(plain.key)  # p_θ(x); and nobody writes p x as p(x) under a sum over x
    if argument and bare and not name.bold and stem_of(argument.name) in cx.facts.chance_variable:
        cx.facts.surely_called.add(plain.key)  # V(s), where s is a variable
    if plain.key in cx.facts.surely_called:
        return True
    if bare or isinstance(body, s.Number) or (usual and inverse):
        cx.facts.lone_argument.add(plain.key)
    additive = isinstance(body, s.Sum)
    if written.power or (additive and (plain.key in cx.facts.parameter or (cx.prose and not usual))):
        return usual and bare
    factor = (conventions.MATRIX if name.capital else conventions.VECTOR) if name.bold else conventions.NUMBER
    subjects = plain.shown(), factor.declaration.replace("#1", plain.shown())
    if not usual and not name.word:
        # η(y − p) is a product. It is u(x), whose brackets a product would not need, that leaves room for doubt.
        return plain.key in cx.facts.lone_argument and cx.departs(conventions.LONE_ARGUMENT, *subjects, at=plain.key)
    return not cx.departs(conventions.USUAL_FUNCTION, *subjects, at=plain.key)


def _wider(cx: Context, row: Row, start: int, narrow: int, wide: int) -> int:
    """Either reach is a reading; the wider is the likelier."""
    if narrow >= wide:
        return wide
    operator = row.factors[start]
    subjects = map(spell, (operator, row.part(start + 1, wide), row.part(start + 1, narrow)))
    return narrow if cx.departs(conventions.REACH, *subjects, at=(cx.source, operator.start)) else wide


def end_of(cx: Context, row: Row, place: int) -> int:
    """Where the item that starts here ends."""
    kind = kind_of(cx, row, place)
    if kind == "operand" and not is_unknown_operator(cx, row, place):
        return place + 1 + is_call(cx, row, place)
    if kind == "indicator":
        return place + 1 + (getattr(row.factors[place], "sub", None) is None)
    if place + 1 == len(row):
        return place + 1
    if kind in ("big", "limit"):
        return _end_of_big(cx, row, place)
    if kind == "integral":
        return end_of_integral(row, place) or len(row)
    if kind == "derivative":
        return _end_of_derivative(cx, row, place) if row.beside(place + 1) else place + 1
    if not row.beside(place + 1):
        return place + 1
    return _end_of_brackets(cx, row, place) if row.brackets(place + 1) else _end_of_argument(cx, row, place)


def _end_of_brackets(cx: Context, row: Row, place: int) -> int:
    """In log (1 − p)(1 − q) and log (2π)ⁿσⁿ, the brackets may only be the first factor's."""
    if getattr(row.factors[place], "text", "") not in ("log", "ln") or not row.beside(place + 2):
        return place + 2
    first, second = row.factors[place + 1 : place + 3]
    sums = all(isinstance(getattr(one, "body", None), s.Sum) for one in (first, second))
    runs_on = (sums or isinstance(first, s.Scripts)) and kind_of(cx, row, place + 2) == "operand"
    if not runs_on or row.signs[place + 2].name or not cx.departs(conventions.LONG_LOGARITHM):
        return place + 2
    return _run_end(cx, row, place + 1, _OPERATORS, spaces=False)[-1]


def _end_of_big(cx: Context, row: Row, place: int) -> int:
    letters = bound_letters(row.factors[place])
    # A factor with no index may as well stand inside a sum, unless the sum is a function's argument.
    argument = place > 0 and row.beside(place) and kind_of(cx, row, place - 1) == "function"
    summing = base_of(row.factors[place]) == s.Mark("sum") and not argument
    end = end_of(cx, row, place + 1)
    while end < len(row):
        rest = row.part(end)
        free = bool(letters & {mention.name for mention in mentions(rest)}) or not letters
        another = kind_of(cx, row, end) in ("big", "limit")
        defined = any(mention.name in cx.scope.definitions for mention in mentions(rest))
        if another and (letters & bound_letters(row.factors[end]) or not (free or (summing and defined))):
            break
        if not summing and not row.beside(end) and not free and not defined:
            return _wider(cx, row, place, end, len(row))
        end = end_of(cx, row, end)
    return end


def _run_end(cx: Context, row: Row, start: int, stops: tuple[Kind, ...], *, spaces: bool) -> list[int]:
    """The ends of the items that stand side by side from here on."""
    ends = [end_of(cx, row, start)]
    while row.beside(ends[-1]) and (spaces or not row.signs[ends[-1]].name):
        if kind_of(cx, row, ends[-1]) in stops or is_derivative(base_of(row.factors[ends[-1]])):
            break
        ends.append(end_of(cx, row, ends[-1]))
    return ends


def _end_of_argument(cx: Context, row: Row, place: int) -> int:
    """The argument of `sin 2x` or `log p`, written with no brackets."""
    ends = _run_end(cx, row, place + 1, _OPERATORS, spaces=False)
    atoms = all(
        isinstance(base_of(one), s.Letter | s.Number | s.Accent | s.Root) for one in row.factors[place + 1 : ends[-1]]
    )
    end = (
        ends[-1] if atoms or isinstance(row.factors[place + 1], s.Number) else _wider(cx, row, place, ends[0], ends[-1])
    )
    divided = end < len(row) and row.signs[end].name == "/" and kind_of(cx, row, end) == "operand"
    if divided and atoms and row.factors[end] != row.part(place + 1, end):
        return _wider(cx, row, place, end, end_of(cx, row, end))
    return end


def _end_of_derivative(cx: Context, row: Row, place: int) -> int:
    first = row.factors[place + 1]
    nabla = base_of(row.factors[place]) == s.Mark("nabla")
    if nabla and getattr(first, "text", "") in ("log", "ln") and row.beside(place + 2) and is_call(cx, row, place + 2):
        return place + 4  # the score function: ∇ log π(a) R
    ends = _run_end(cx, row, place + 1, ("derivative",), spaces=True)
    name = mention_of(first)
    called = name is not None and (ends[0] == place + 3 or name.name in cx.scope.definitions)
    if nabla and name and (called or getattr(row.factors[place], "sub", None) is None) and not name.name.bold:
        return ends[0]
    last = ends[-1]
    while (
        last < len(row)
        and row.signs[last].name in ("cdot", "times", "/", "*")
        and kind_of(cx, row, last) != "derivative"
    ):
        if is_derivative(base_of(row.factors[last])):
            break
        last = _run_end(cx, row, last, ("derivative",), spaces=True)[-1]
    closed = isinstance(first, s.Brackets) and first.left in "([{" and not row.brackets(place + 2)
    spaced = called and row.beside(ends[0]) and bool(row.signs[ends[0]].name)
    if closed or spaced or (nabla and called) or (nabla and kind_of(cx, row, place + 1) == "function"):
        return _wider(cx, row, place, ends[0], last)
    constant = all(not list(mentions(factor)) for factor in row.factors[place + 1 : ends[-1]])
    return last if constant else _wider(cx, row, place, ends[-1], last)
