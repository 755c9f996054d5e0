"""One case for each kind of node: the term that it means."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import is_column, is_matrix, shape_of
from ...core.terms import ONE, ZERO, Term
from ...core.tree import free_symbols
from ...latex import syntax as s
from ...latex.limits import MAX_DIGITS
from ...latex.spelling import spell
from ...notation.chance import stem_of
from ...notation.names import (
    Known,
    Mention,
    Name,
    is_index,
    is_usual_index,
    items_of,
    letters_of_word,
    literal_of,
    mention_of,
    mentions,
    spot,
    subscripts,
    unbracketed,
    with_letters_apart,
)
from ...notation.records import SQUARED, Head
from ...notation.rows import Row, base_of, is_derivative
from ...notation.survey import transposing
from ..names.conjugates import read_conjugate
from ..names.definitions import matching
from ..names.indices import read_whole
from ..names.lookup import entry_of, filled_constant, value_of
from ..names.opaque import opaque
from ..names.quotations import read_quotation
from ..names.symbols import declaration, is_array
from ..names.usual_meanings import usual_pair
from ..state import conventions, shapes
from ..state.context import Context, Value
from .binders import membership
from .conditions import read_cases
from .derivatives import read_fraction
from .matrices import read_matrix, read_tuple
from .primes import by_sole_variable, dotted_name, prime_of, primed_name
from .products import read_product
from .reach import kind_of
from .substitutions import read_evaluated
from .sums import read_sum


def read_expression(cx: Context, node: s.Node) -> Term:
    if isinstance(node, Known):
        return node.term
    if isinstance(node, s.Product) or (isinstance(node, s.Scripts | s.Word) and _is_operator(cx, node)):
        return read_product(cx, node)
    if (conjugated := read_conjugate(cx, node)) is not None:
        return conjugated
    if mention := mention_of(node):
        return _name(cx, mention, node)
    match node:
        case s.Number():
            return _number(cx, node)
        case s.Sum():
            return read_sum(cx, node)
        case s.Frac(numerator, denominator):
            return read_fraction(cx, node) if is_derivative(node) else _fraction(cx, numerator, denominator)
        case s.Scripts():
            return _scripted(cx, node)
        case s.Brackets():
            return _bracketed(cx, node)
        case s.Root(body, index):
            if index is None or index == SQUARED:
                return shapes.function_of(cx, "sqrt", [cx.read(body)])
            return apply("root", *shapes.conform(cx, (cx.read(body), cx.read(index)), "a root is taken entry by entry"))
        case s.Binom(top, bottom):
            return _binomial(cx, top, bottom)
        case s.Postfix(operand, "%"):
            value = cx.read(operand)
            return (
                t.Num(value.value / 100, (value.places or 0) + 2)
                if isinstance(value, t.Num)
                else t.Div(value, t.number(100))
            )
        case s.Postfix(operand, "!"):
            counted = isinstance(unbracketed(operand), s.Letter | s.Sum | s.Product | s.Scripts)
            return apply("factorial", read_whole(cx, operand, natural=True) if counted else cx.read(operand))
        case s.Matrix():
            return read_matrix(cx, node)
        case s.Cases():
            return read_cases(cx, node)
        case s.Reference():
            return read_quotation(cx, node)
        case s.Mark("infty"):
            return t.Const("infinity")
        case s.Accent() | s.Postfix():
            return opaque(cx, node)
        case s.Blank():
            raise cx.error("something is missing here", node)
        case s.Chain() | s.Logic() | s.Not():
            raise cx.error("a condition stands where a value is needed", node)
        case s.Listing():
            raise cx.error("a list stands where one value is needed", node)
    raise cx.error(f"${spell(node)}$ has no value here", node)


def _is_operator(cx: Context, node: s.Node) -> bool:
    base = base_of(node)
    indicator = isinstance(node, s.Scripts) and isinstance(unbracketed(node.sub or node), s.Chain | s.Logic)
    operator = isinstance(base, s.Mark) or (isinstance(base, s.Word) and base.operator)
    return (operator or indicator) and kind_of(cx, Row.of(node), 0) != "operand"


def _number(cx: Context, node: s.Number) -> Term:
    if node.font in ("bf", "bm", "bb", "bsf") and node.digits in ("0", "1"):
        return filled_constant(cx, "zeros" if node.digits == "0" else "ones", None, node)
    mantissa, _, exponent = node.digits.lower().partition("e")
    if len(mantissa) > MAX_DIGITS or len(exponent) > 5 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise cx.error(f"this number is longer than the limit of {MAX_DIGITS:,} digits", node, "limit")
    if node.digits.isdigit():
        return t.number(int(node.digits))
    places = len(mantissa.partition(".")[2]) - int(exponent or 0)
    return t.Num(Fraction(node.digits), places if places > 0 or "." in mantissa else None)


def _binomial(cx: Context, top: s.Node, bottom: s.Node) -> Term:
    if literal_of(bottom) is not None:
        return apply("binom", cx.read(top), cx.read(bottom))
    counts = isinstance(top, s.Letter | s.Sum | s.Product) and not any(
        getattr(part, "name", "").startswith("\\") for part in s.walk(top)
    )
    return apply(
        "binom", read_whole(cx, top, natural=True) if counts else cx.read(top), read_whole(cx, bottom, natural=True)
    )


def _fraction(cx: Context, numerator: s.Node, denominator: s.Node) -> Term:
    if isinstance(numerator, s.Sum) and len(numerator.terms) == 1 and numerator.signs[0].name == "-":
        inner = s.Frac(numerator.terms[0], denominator, start=numerator.start, end=denominator.end)
        if is_derivative(inner):
            return t.Neg(read_fraction(cx, inner))
    return shapes.divide(cx, cx.read(numerator), cx.read(denominator))


def _name(cx: Context, mention: Mention, node: s.Node) -> Term:
    plain = mention.plain
    binding = cx.names.get(spot(mention)) if mention.power else None
    if isinstance(binding, Value) and binding.term is not None:
        return binding.term
    if (special := usual_pair(cx, mention) or _otherwise_scripted(cx, mention, node)) is not None:
        return special
    if spot(plain) not in cx.names:
        cx.facts.stands_alone.add(plain.key)
        rate = primed_name(cx, plain, node) if plain.name.primes else dotted_name(cx, plain, node)
        if rate is not None:
            return _raised(cx, rate, mention.power, node) if mention.power else rate
    if len(plain.members) == 1 and _is_exponent(cx, plain):
        return _raised(cx, value_of(cx, Head(replace(plain, members=())), node), plain.members[0][1], node)
    term = value_of(cx, Head(plain), node)
    if not mention.power:
        return term
    inner = term.value if isinstance(term, t.Named) else term
    halves = literal_of(mention.power)
    if (
        isinstance(inner, t.Apply)
        and inner.function == "sqrt"
        and halves
        and not halves % 2
        and _is_deviation(cx, plain)
    ):
        variance = inner.arguments[0]
        variance = t.Named(t.Pow(term.label, t.TWO), variance) if isinstance(term, t.Named) else variance
        return (
            variance
            if halves == 2
            else t.Pow(variance, t.number(halves // 2) if halves > 0 else t.Neg(t.number(-halves // 2)))
        )
    scalar = bool(declaration(cx, plain, "space") or plain.name in cx.facts.scalar or isinstance(term, t.Const))
    return _raised(cx, term, mention.power, node, scalar)


def _otherwise_scripted(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """Other ways to take a name's scripts: a word as indices, **x**ᵗ as a transpose, A⁻¹ᵢⱼ as an entry of A⁻¹."""
    name = mention.name
    if name.sub and isinstance(node, s.Scripts) and (letters := letters_of_word(node.sub)):
        if any(spot(Mention(Name(letter))) in cx.names for letter in letters):
            cx.facts.summed_in_word.add(name)
        if name in cx.facts.summed_in_word and cx.departs(conventions.LONG_SUBSCRIPT, name.shown(), at=name):
            return cx.read(with_letters_apart(node))
    stepped = mention.members and mention.members[-1] == ("^", s.Letter("t"))
    turns = (conventions.STEP_TRANSPOSE, conventions.LETTER_TRANSPOSE)
    if stepped and not cx.facts.small_t_is_number and any(map(cx.departs, turns)):
        return shapes.transpose(value_of(cx, Head(replace(mention, members=mention.members[:-1])), node))
    if len(mention.below) != 2 or not name.capital or mention.members or not all(map(is_usual_index, mention.below)):
        return None
    whole = Mention(name)
    power = mention.power if mention.power and (transposing(mention.power) or literal_of(mention.power) == -1) else None
    if power or (name.bold and not is_array(cx, whole)):
        cx.facts.has_entries.add(name)
    if name not in cx.facts.has_entries or matching(cx, Head(mention.plain)) or declaration(cx, mention.plain, "space"):
        return None
    # Nobody transposes one entry.
    certain = transposing(power) and not cx.prose and is_array(cx, whole) and not cx.facts.t_is_number
    if not certain and not cx.departs(conventions.ENTRY_OF_POWER, name.shown(), at=name):
        return None
    cx.facts.array.add(whole.key)
    matrix = value_of(cx, Head(whole), node)
    if power:
        return entry_of(cx, _raised(cx, matrix, power, node), mention.below)
    entry = entry_of(cx, matrix, mention.below)
    return _raised(cx, entry, mention.power, node) if mention.power else entry


def _is_deviation(cx: Context, mention: Mention) -> bool:
    """Whether it is the square of this name that was defined or bound."""
    bound = spot(replace(mention, power=SQUARED)) in cx.names
    return bound or any(one.head.mention.power for one in matching(cx, Head(mention)))


def _is_exponent(cx: Context, mention: Mention) -> bool:
    """β^{(t − i)} is a power if β is a number elsewhere, and never has a simple index."""
    slot, index = mention.members[0]
    if slot != "^()" or mention.name.bold or mention.power:
        return False
    if not isinstance(index, s.Sum | s.Product):
        cx.facts.plainly_numbered.add(mention.key)
        return False
    base = replace(mention, members=())
    own = mention.key in cx.facts.plainly_numbered or declaration(cx, mention, "space") or matching(cx, Head(mention))
    if own or not (base.key in cx.facts.stands_alone or spot(base) in cx.names):
        return False
    return not cx.departs(conventions.BRACKETED_POWER, mention.shown(), at=mention.key)


def _is_number(cx: Context, symbol: t.Symbol) -> bool:
    key = None if symbol.shape or cx.prose else cx.run.key_of(symbol)
    return key is not None and bool(key[0] in cx.facts.scalar or cx.run.declared(key[0], "space"))


def _is_power_t(cx: Context) -> bool:
    """Σₜ₌₁ᵀ AᵀA is common, so a T that counts elsewhere is a matrix's power only by way of a fallback."""
    if cx.facts.t_is_exponent:
        return not cx.departs(conventions.DECLARED_T)
    return bool(cx.facts.t_is_number) and cx.departs(conventions.POWER_T)


def _may_transpose(cx: Context, power: s.Node) -> bool:
    if power == s.Letter("t"):
        return not cx.facts.small_t_is_number
    return power in (s.Letter("H"), s.Letter("H", "rm"), s.Mark("dagger"))


def _raised(cx: Context, base: Term, power: s.Node, node: s.Node, scalar: bool = False) -> Term:
    if sign := transposing(power):
        number = (
            sign == s.Letter("T")
            and not shape_of(base)
            and (scalar or cx.facts.t_is_number or all(_is_number(cx, one) for one in free_symbols(base)))
        ) or (sign == s.Letter("T") and is_matrix(base) and _is_power_t(cx))
        if not number or any(one.head.arguments for one in cx.scope.definitions.get(Name("T"), ())):
            inverse = base if sign is power else shapes.power(cx, shapes.square(cx, base, "an inverse"), t.Neg(ONE))
            return shapes.transpose(inverse)
    if shape_of(base) and _may_transpose(cx, power):
        if cx.departs(conventions.LETTER_TRANSPOSE):
            return t.Transpose(base)
    elif is_column(base) and power == SQUARED and cx.departs(conventions.SQUARED_LENGTH):
        return shapes.dot(cx, base, base)
    if cx.prose and is_column(base):
        cx.run.unsure_shapes += 1  # an author who raises it to a power may not take it for a vector
    match power:
        case s.Mark("+" | "dagger") if shape_of(base) and (is_matrix(base) or power == s.Mark("dagger")):
            return apply("pinv", base)
        case s.Mark("+") if isinstance(node, s.Scripts) and isinstance(node.base, s.Brackets):
            return apply("max", base, ZERO)
        case s.Mark("circ"):
            return t.Div(t.Mul((base, t.Const("pi"))), t.number(180))
        case s.Product((s.Mark("odot" | "circ"), _, *_)):
            return t.Pow(base, cx.read(Row.of(power).part(1)))
        case s.Sum(signs, (s.Mark("odot" | "circ"), exponent)) if signs[1].name == "-":
            return t.Pow(base, t.Neg(cx.read(exponent)))
        case s.Mark():
            return opaque(cx, node)
    if base == t.Neg(ONE):
        for counted in (one for one in mentions(power) if one.simple and one.name.letter in ("n", "m", "k")):
            cx.facts.integer.add(counted.key)  # (−1)ⁿ is a sign
    return shapes.power(cx, base, cx.read(power))


def _scripted(cx: Context, node: s.Scripts) -> Term:
    base, sub, sup = node.base, node.sub, node.sup
    if isinstance(base, s.Brackets) and sub and (not base.left or _is_between(base, sub, sup)):
        return read_evaluated(cx, node)
    if isinstance(base, s.Number) and sub and (event := mention_of(sub)) and stem_of(event.name) in cx.facts.event:
        return opaque(cx, node)  # the event's indicator
    if isinstance(base, s.Number) and base.font and base.digits in ("0", "1") and sub:
        term = filled_constant(cx, "zeros" if base.digits == "0" else "ones", sub, node)
    elif base == s.Number("1") and transposing(sup) and not sub and not cx.facts.t_is_number:
        term = filled_constant(cx, "ones", None, node)
    elif isinstance(base, s.Brackets) and (base.left == "‖" or (base.left == "|" and sub)):
        term = _norm(cx, base, sub)
    elif isinstance(base, s.Brackets) and _is_tuple(base) and transposing(sup) and not sub:
        return t.Transpose(read_tuple(cx, base, transposed=True))
    elif sub:
        term = _subscripted(cx, cx.read(base), sub, replace(node, sup=None))
    else:
        term = cx.read(base)
    if node.primes:
        term = prime_of(cx, term, node)
    elif isinstance(base, s.Brackets) and not sub and not cx.prose and (order := _order_of(sup)):
        times = literal_of(order)
        return by_sole_variable(cx, term, base, times, node) if times and times <= 12 else opaque(cx, node)
    return _raised(cx, term, sup, node) if sup else term


def _order_of(sup: s.Node | None) -> s.Node | None:
    """The n of (uv)⁽ⁿ⁾, which counts derivatives: nobody brackets a lone exponent."""
    lone = isinstance(sup, s.Brackets) and sup.left == "(" and isinstance(sup.body, s.Letter | s.Number)
    return getattr(sup, "body", None) if lone else None


def _is_between(base: s.Brackets, sub: s.Node, sup: s.Node | None) -> bool:
    """Whether this is [F(x)] between limits, or at a point."""
    limits = (
        sup is not None and not transposing(sup) and base.left == "[" and not isinstance(sub, s.Product | s.Listing)
    )
    return base.left in "([" and (isinstance(sub, s.Chain) or (limits and not is_usual_index(sub)))


def _subscripted(cx: Context, term: Term, sub: s.Node, node: s.Node) -> Term:
    if sub == s.Mark("+"):
        return apply("max", term, ZERO)
    indices = subscripts(sub)
    if not shape_of(term) and len(indices) <= 2 and all(map(is_usual_index, indices)):
        shapes.notice_entry(cx, term, len(indices))
    if not shape_of(term) or not all(is_index(index) or isinstance(index, s.Mark) for index in indices):
        return opaque(cx, node)
    if is_matrix(term) and len(indices) == 1 and len(getattr(indices[0], "digits", "")) != 2:
        return opaque(cx, node)
    return entry_of(cx, term, indices)


def _norm(cx: Context, brackets: s.Brackets, kind: s.Node | None) -> Term:
    term = cx.read(brackets.body)
    word = getattr(kind, "name", None) or getattr(kind, "text", None) or getattr(kind, "digits", None)
    whole = s.Scripts(brackets, kind, start=brackets.start, end=brackets.end)
    if not shape_of(term):
        for symbol in free_symbols(term) if cx.prose else ():
            if key := cx.run.key_of(symbol):
                cx.facts.opaque.add(key)
        return opaque(cx, whole) if word == "0" else apply("abs", term)
    if kind is None and is_matrix(term) and cx.departs(conventions.SPECTRAL_NORM):
        return apply("spectral", term)
    if kind is None or word in ("F", "Fro", "fro"):
        return apply("norm", term)
    if is_matrix(term):
        return apply("spectral", term) if word in ("2", "op") else opaque(cx, whole)
    if word == "2":
        return apply("norm", term)
    if word == "0":
        return shapes.total(
            shapes.each_entry(t.Indicator(t.Rel("!=", t.Var(shapes.ENTRY), ZERO)), {shapes.ENTRY: term})
        )
    mention = mention_of(kind)
    if mention and (
        mention.name.word
        or mention.name.font in ("cal", "bb")
        or (mention.name.capital and not mention.name.bold and not is_array(cx, mention))
    ):
        return opaque(cx, whole)
    order = cx.read(kind)
    if shape_of(order):
        return apply("sqrt", shapes.multiply(cx, (t.Transpose(term), order, term)))
    return apply("pnorm", term, order)


def _is_tuple(node: s.Brackets) -> bool:
    signs = {sign.name for sign in node.body.separators} if isinstance(node.body, s.Listing) else set()
    listed = signs in ({","}, {";"})
    return (
        listed
        and node.left + node.right in ("()", "[]")
        and not any(isinstance(i, s.Chain) for i in items_of(node.body))
    )


def _bracketed(cx: Context, node: s.Brackets) -> Term:
    body, pair = node.body, node.left + node.right
    if _is_tuple(node):
        return read_tuple(cx, node)
    if pair in ("[]", "⟦⟧") and isinstance(body, s.Chain | s.Logic):
        return shapes.indicator(cx.condition(body))
    if pair == "⟨⟩" and isinstance(body, s.Listing) and [sign.name for sign in body.separators] == [",", ","]:
        return read_tuple(cx, node)
    if pair == "⟨⟩" and len(items := items_of(body)) == 2:
        left, right = map(cx.read, items)
        if is_matrix(left):
            return apply("trace", shapes.square(cx, shapes.multiply(cx, (t.Transpose(left), right)), "a trace"))
        return shapes.dot(cx, left, right) if shape_of(left) and shape_of(right) else opaque(cx, node)
    if isinstance(body, s.Listing | s.Chain) or pair == "⟨⟩":
        if pair == "()" and isinstance(body, s.Chain):
            return cx.read(body)
        return opaque(cx, node)
    match pair:
        case "()" | "[]" | "{}":
            return cx.read(body) if pair == "()" else _grouped(cx, node)
        case "⌊⌋" | "⌈⌉":
            return apply("floor" if pair == "⌊⌋" else "ceil", cx.read(body))
        case "‖‖":
            return _norm(cx, node, None)
        case "||":
            return _bars(cx, node)
    raise cx.error(f"the brackets {node.left} and {node.right} do not make a pair", node, "unclosed-bracket")


def _grouped(cx: Context, node: s.Brackets) -> Term:
    """Square brackets and braces may do more than group, where there is nothing to group: [x] and [xⁿ]."""
    body = node.body
    value = cx.read(body)
    lone = isinstance(body, s.Number) or mention_of(body)
    if not lone or shape_of(value) or cx.varying or not cx.departs(conventions.INTEGER_PART):
        return value
    if isinstance(value, t.Pow):
        return opaque(cx, node)  # it may take a coefficient of a series
    return apply("floor", value) if node.left == "[" else t.minus(value, apply("floor", value))


def _bars(cx: Context, node: s.Brackets) -> Term:
    """Round a number, its absolute value; round a matrix, its determinant; round a set, its size."""
    mention = mention_of(node.body)
    if mention and spot(mention) in cx.facts.index_set:
        index = t.Symbol("i", domain="integer", tag=len(cx.bound) + 1)
        size = cx.run.sizes.unknown((spot(mention), "universe"))
        cx.run.needed.append(size)
        with cx.run.uses_apart():
            over = t.Over(index, ONE, size, membership(cx, t.Var(index), node.body))
        cx.run.implied[t.Rel(">", t.Big("sum", over, ONE), ZERO)] = None  # a set that is counted has members
        return t.Big("sum", over, ONE)
    if mention and mention.name.font == "cal" and mention.name.letter.lower() in cx.facts.chance_variable:
        return opaque(cx, node)  # how many values a variable has
    for matrix in mentions(node.body) if cx.prose else ():
        if matrix.name.letter in (r"\Sigma", r"\Lambda") and len(matrix.below) < 2 and not is_array(cx, matrix):
            cx.facts.array.add(matrix.key)
    term = cx.read(node.body)
    if is_matrix(term):
        return apply("det", shapes.square(cx, term, "a determinant"))
    if not shape_of(term):
        capitals = any(symbol.name.lstrip("\\")[:1].isupper() or symbol.opaque for symbol in free_symbols(term))
        return opaque(cx, node) if cx.prose and capitals else apply("abs", term)
    return apply("abs" if cx.departs(conventions.VECTOR_BARS) else "norm", term)
