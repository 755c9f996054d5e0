"""Means, variances, entropies and laws."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.chance import Pdf
from ...core.functions import apply
from ...core.shapes import dimensions, is_column, is_matrix, shape_of
from ...core.terms import TWO, Symbol, Term
from ...core.tree import free_symbols, fresh
from ...latex import syntax as s
from ...notation.names import Known, Mention, Name, items_of, mention_of, product
from ...notation.records import SQUARED, Head, head_of
from ...notation.rows import Row, base_of, peel
from ...notation.survey import survey
from ..names.definitions import passed
from ..names.opaque import opaque
from ..names.ranges import implied_range
from ..names.symbols import declaration
from ..state import conventions, shapes
from ..state.context import Context
from .reach import statistic

_LAWS = {
    **dict.fromkeys(("n", "normal", "gaussian"), ("normal", 2)),
    **dict.fromkeys(("u", "unif", "uniform"), ("uniform", 2)),
    **dict.fromkeys(("ber", "bern", "bernoulli"), ("bernoulli", 1)),
    **dict.fromkeys(("bin", "binom", "binomial"), ("binomial", 2)),
    **dict.fromkeys(("poi", "pois", "poiss", "poisson"), ("poisson", 1)),
    **dict.fromkeys(("exp", "exponential"), ("exponential", 1)),
    **dict.fromkeys(("gam", "gamma"), ("gamma", 2)),
    **dict.fromkeys(("bet", "beta"), ("beta", 2)),
}
_NOISE = ("x", "y", "z", r"\epsilon", r"\varepsilon", r"\xi")
_FIXED = ("a", "b", "c", "A", "B", "C", "I", "K", "M", "N")
_TEMPLATES = {"Var": r"\operatorname{Var}(#1)", "Cov": r"\operatorname{Cov}(#1, #2)"}


def outside_means(node: s.Node) -> list[Name]:
    """The names that a formula has outside the brackets of E, Var and Cov."""

    def emptied(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Product):
            return None
        means = [_is_mean(base_of(factor)) for factor in part.factors]
        kept = [
            s.Blank() if own or before else s.transform(factor, emptied)
            for factor, own, before in zip(part.factors, means, [False, *means], strict=False)
        ]
        return replace(part, factors=tuple(kept))

    return list(survey(s.transform(node, emptied)).names)


def _is_mean(node: s.Node) -> bool:
    word = node.name if isinstance(node, s.Letter) else node.text.capitalize() if isinstance(node, s.Word) else ""
    return word in ("E", "V", "D", "Var", "Cov", "Corr")


def read_statistic(cx: Context, row: Row) -> Term:
    kind, operator, whole = statistic(cx, row, 0), row.factors[0], row.part(0)
    brackets, wrap = peel(row.factors[1]) if len(row) == 2 else (None, lambda core: core)
    squared = brackets is not None and row.factors[1] == s.Scripts(brackets, None, SQUARED)
    left_open = kind == "E" and squared and brackets and brackets.left == "(" and isinstance(brackets.body, s.Sum)
    if left_open and cx.departs(conventions.SQUARE_INSIDE_MEAN):
        brackets, wrap = peel(s.Brackets("[", row.factors[1], "]"))
    bare = product([operator, brackets]) if brackets else whole
    nodes, condition = _conditioned(brackets.body) if brackets else ((row.part(1),), None)
    scripts = operator if isinstance(operator, s.Scripts) else s.Scripts(operator)
    counts = {"Cov": (1, 2), "Corr": (2,)}.get(kind or "", (1,))
    term = None
    if len(nodes) in counts and not any(isinstance(node, s.Chain | s.Logic) for node in nodes):
        if condition is None:
            term = _over_law(cx, kind, scripts.sub, nodes, bare) if scripts.sub else _statistic(cx, kind, nodes)
        if term is None and (condition or scripts.sub):
            term = _reweighted(cx, kind, nodes, scripts.sub, condition, bare)
    known = Known(term or opaque(cx, bare), start=whole.start, end=whole.end)
    raised = s.Scripts(known, None, scripts.sup) if scripts.sup else known
    return cx.read(wrap(raised) if brackets else raised)


def _conditioned(body: s.Node) -> tuple[tuple[s.Node, ...], s.Node | None]:
    """What is averaged, and what follows the bar. Nothing is made of E[X; A]."""
    for place, sign in enumerate(body.separators) if isinstance(body, s.Listing) else ():
        if sign.name != "," and isinstance(body, s.Listing):
            if sign.name != "|":
                return (), None
            return body.items[: place + 1], s.Listing((s.Blank(), *body.items[place + 1 :]), body.separators[place:])
    return items_of(body), None


def _reweighted(
    cx: Context,
    kind: str | None,
    nodes: tuple[s.Node, ...],
    law: s.Node | None,
    condition: s.Node | None,
    whole: s.Node,
) -> Term | None:
    """A mean under a condition or another law is E[wX]/E[w] for some random weight w, and so is still linear.

    Inside another mean it is not: there E[Y | X] is itself random."""
    drawn = survey(law.sides[0] if isinstance(law, s.Chain) else law).letters if law else {}
    if cx.averaging or kind not in ("E", "Var", "Cov") or any(key[0].letter.lower() in drawn for key in cx.names):
        return None
    inner = replace(cx, averaging=True)
    values = [inner.read(node) for node in nodes]
    for symbol in (symbol for value in values for symbol in free_symbols(value) if symbol.domain == "real"):
        if isinstance(law, s.Chain) and (key := cx.run.key_of(symbol)) and key[0].letter.lower() in drawn:
            cx.facts.random.add(key)
    if not all(_guess_random(cx, value) for value in values) or (kind != "E" and any(map(is_matrix, values))):
        return None
    weight = opaque(inner, product([s.Scripts(s.Letter("w"), law), s.Brackets("(", condition or s.Blank(), ")")]))

    def mean(value: Term) -> Term:
        return t.Div(t.Expect(t.Mul((weight, value))), t.Expect(weight))

    body = values[0]
    if kind != "E":
        centred = [t.Add((value, t.Neg(mean(value)))) for value in values]
        body = shapes.multiply(cx, (centred[0], shapes.transpose(centred[-1])))
    return t.Named(opaque(cx, whole, shape=shape_of(body)), mean(body))


def _over_law(cx: Context, kind: str | None, sub: s.Node, nodes: tuple[s.Node, ...], whole: s.Node) -> Term | None:
    """E with a subscript. If that names a mass function, the mean is a sum; otherwise only one law may be in play."""
    if kind == "E" and isinstance(sub, s.Chain) and [sign.name for sign in sub.relations] == ["sim"]:
        letter, law = sub.sides[0], head_of(sub.sides[1])
        if law and mention_of(letter) and law.mention.key in cx.facts.summed_over:
            mass = sub.sides[1] if law.arguments else product([sub.sides[1], s.Brackets("(", letter, ")")])
            factors = (s.Scripts(s.Mark("sum"), letter), mass, s.Brackets("(", nodes[0], ")"))
            flat = (factors[0], *Row.of(mass).factors, factors[2])
            signs = (*[s.Operator("")] * (len(flat) - 2), s.Operator("cdot"))
            return cx.read(s.Product(flat, signs, start=whole.start, end=whole.end))
    if cx.facts.measure.learn(None, sub) != sub:
        cx.facts.several_measures.set()
    if cx.facts.several_measures or cx.averaging or any(key[0] in survey(sub).names for key in cx.names):
        return None
    if isinstance(sub, s.Chain) and sub.relations[0].name == "sim" and (name := mention_of(sub.sides[0])):
        cx.facts.random.add(name.key)
        if name.name not in cx.facts.outside_means and (stated := distributed(cx, *sub.sides[:2])):
            cx.run.implied[stated] = None
            return _statistic(cx, kind, nodes)
    if cx.varying:
        return None
    drawn = sub.sides[0] if isinstance(sub, s.Chain) else sub
    term = _statistic(cx, kind, nodes)
    for key, symbol in cx.run.symbols.items():
        named = key[0] in survey(drawn).names and symbol.domain == "real"
        if named and isinstance(sub, s.Chain):
            cx.facts.random.add(key)
        if symbol.random:
            cx.facts.opaque.add(key)  # the law is a particular one, which is not known
    return term


def _statistic(cx: Context, kind: str | None, nodes: tuple[s.Node, ...]) -> Term | None:
    inner = replace(cx, averaging=True)
    values = [inner.read(node) for node in nodes]
    if not all(_guess_random(cx, value) for value in values):
        return None
    if kind == "E":
        return t.Expect(values[0])
    if any(map(is_matrix, values)) or (kind in ("Corr", "SD") and any(map(shape_of, values))):
        return None
    if kind == "Corr":
        spreads = t.Mul(tuple(_covariance(cx, [value]) for value in values))
        return t.Div(_covariance(cx, values), apply("sqrt", spreads))
    return apply("sqrt", _covariance(cx, values)) if kind == "SD" else _covariance(cx, values)


def _covariance(cx: Context, values: list[Term]) -> Term:
    centred = [t.Add((value, t.Neg(t.Expect(value)))) for value in values]
    if len(values) == 1 and not shape_of(values[0]):
        body: Term = t.Pow(centred[0], TWO)
    else:
        body = shapes.multiply(cx, (centred[0], shapes.transpose(centred[-1])))
    template = _TEMPLATES["Var" if len(values) == 1 else "Cov"]
    symbol = Symbol(template, shape_of(body), arguments=tuple(map(shape_of, values)), template=template, opaque=True)
    return t.Named(t.Call(symbol, tuple(values)), t.Expect(body))


def _guess_random(cx: Context, value: Term) -> bool:
    """Undeclared, a letter is random if it is all that is averaged, or is a capital or a usual name for data that
    never stands outside a mean. False if it stays unclear what varies."""
    run = cx.run
    keys = [key for symbol in free_symbols(value) if symbol.domain == "real" and (key := run.key_of(symbol))]
    letters = {key[0].letter for key in run.symbols if not key[0].bold}
    for key in keys:
        name = key[0]
        twin = name.letter.upper() in letters and not name.capital and not name.bold
        usual = (name.capital and not name.bold and not name.letter.startswith("\\")) or (
            name.letter in _NOISE and not twin
        )
        estimate = "hat" in name.accents
        if declaration(cx, Mention(name), "random", "constant"):
            continue
        if name.letter in _FIXED:
            # In E[AX] it is a coefficient, but E[AB] = E[A] E[B] is not about constants.
            alone = all(other[0].letter in _FIXED for other in keys) and name not in cx.facts.outside_means
            unsure = alone and len(keys) > 1 and not name.capital and not cx.prose
            if (alone and name.capital and name.letter not in ("C", "I")) or (
                unsure and cx.departs(conventions.RANDOM_COEFFICIENTS)
            ):
                cx.facts.random.add(key)
            continue
        if "bar" in name.accents:
            cx.facts.opaque.add(key)  # a sample's mean, whose law follows from the sample's
        if name not in cx.facts.outside_means:
            random = usual or estimate or len(keys) == 1
        elif name.letter in ("X", "Y", "Z") and usual and len(keys) > 1 and not declaration(cx, Mention(name), "space"):
            random = not cx.departs(conventions.RANDOM_CAPITAL, name.shown(), at=key)
        else:
            random = len(keys) == 1 and (usual or estimate)
        if random:
            cx.facts.random.add(key)
    varies = any(symbol.random for symbol in free_symbols(value)) or any(key in cx.facts.random for key in keys)
    unclear = [key for key in keys if key[0].letter not in _FIXED and not run.declared(key[0], "constant")]
    if cx.prose and not varies:
        # What is proved with every letter random holds whichever of them are.
        for key in unclear:
            cx.facts.random.add(key)
    return varies or cx.prose or not unclear


def law_of(node: s.Node) -> tuple[str, list[s.Node]] | None:
    """The name and the parameters of a known distribution."""
    row = Row.of(node)
    brackets = row.factors[-1]
    word = "".join(getattr(factor, "text", None) or getattr(factor, "name", "?") for factor in row.factors[:-1])
    found = _LAWS.get(word.lstrip("\\").lower())
    if found is None or not isinstance(brackets, s.Brackets) or len(items_of(brackets.body)) != found[1]:
        return None
    return found[0], list(items_of(brackets.body))


def distributed(cx: Context, subject: s.Node, law: s.Node) -> Term | None:
    found, variable = law_of(law), cx.read(subject)
    if found is None or not isinstance(variable, t.Var):
        return None
    parameters = [cx.read(node) for node in found[1]]
    # Texts differ on the last parameter, and its letter is the only sign.
    last = mention_of(found[1][-1])
    letter = found[0], last.name.letter if last and not last.power and not shape_of(parameters[-1]) else ""
    if letter in (("exponential", r"\theta"), ("exponential", r"\beta"), ("gamma", r"\theta")):
        parameters[-1] = t.Div(t.ONE, parameters[-1]) if cx.departs(conventions.SCALE_PARAMETER) else parameters[-1]
    elif letter == ("normal", r"\sigma") and cx.departs(conventions.DEVIATION_PARAMETER):
        parameters[-1] = t.Pow(parameters[-1], TWO)
    if shape_of(variable):
        if found[0] != "normal" or not is_column(variable):
            return None
        rows = dimensions(variable)[0]
        parameters[0] = shapes.relate(cx, ">=", variable, parameters[0]).right
        spread = parameters[1]
        if not shape_of(spread):
            shapes.notice_arrays(cx, (t.Filled("identity", (rows, rows)), spread))
            return None
        shapes.relate(cx, "=", t.Filled("identity", (rows, rows)), spread)
    elif any(map(shape_of, parameters)):
        if key := cx.run.key_of(variable.symbol):
            cx.facts.array.add(key)
        return None
    for symbol in (symbol for parameter in parameters for symbol in free_symbols(parameter)):
        cx.facts.law_parameter.add(symbol.name)
    return t.Distributed(variable, found[0], tuple(parameters))


def read_information(cx: Context, head: Head, node: s.Node) -> Term | None:
    """The normal density, and the entropies and the divergence of distributions that are vectors or sequences."""
    mention, arguments = head.mention, head.arguments or ()
    name = mention.frozen().name
    if declaration(cx, mention, "function") or mention.members:
        return None
    if name == Name("N", "cal") and len(arguments) == 3 and head.separators in ((";", ","), ("|", ",")):
        point, mean, spread = map(cx.read, arguments)
        density = _density(cx, point, mean, spread)
        return t.Named(Pdf("normal", point, (mean, spread)), density) if density else opaque(cx, node)
    divergence = "KL" in name.letter + name.sub.replace(",", "") and len(arguments) == 2
    entropy = name.letter == "H" and not name.sub and len(arguments) <= 2 and not set(head.separators) - {","}
    if not divergence and not entropy:
        return None
    index = Symbol("k", domain="integer", tag=len(cx.bound) + 1)
    inner = replace(cx, bound=(*cx.bound, index))
    start = len(cx.run.uses)
    masses = [_mass(inner, argument, t.Var(index)) for argument in arguments]
    if not all(masses):
        del cx.run.uses[start:]
        laws = [law_of(argument) for argument in arguments]
        if all(law and law[0] == "normal" for law in laws):
            return _between_normals(
                cx, [[cx.read(one) for one in law[1]] for law in laws if law], divergence
            ) or opaque(cx, node)
        random = all((one := mention_of(argument)) and one.name.capital for argument in arguments)
        return opaque(cx, node) if divergence or random else None
    first, last = masses[0], masses[-1]
    assert first is not None and last is not None
    over = t.Over(index, *implied_range(cx, index, start, node, None))
    total = t.Big("sum", over, t.Mul((first, apply("log", t.Div(first, last) if divergence else last))))
    return total if divergence else t.Neg(total)


def _mass(cx: Context, node: s.Node, index: Term) -> Term | None:
    """Entry `index` of a distribution, however the formula writes its entries."""
    mention = mention_of(node)
    if mention and not mention.power and not mention.name.bold:
        indexed = replace(mention, below=(*mention.below, Known(index)))
        if mention.key in cx.facts.summed_over:
            return cx.named(Head(mention, (Known(index),)), node)
        if indexed.key in cx.facts.family or cx.definitions(Head(indexed)):
            return cx.named(Head(indexed), node)
    if law_of(node) or isinstance(node, s.Chain) or (head_of(node) and not mention and not survey(node).linear):
        return None
    value = passed(cx, node).term
    return shapes.entry(cx, value, (index,)) if value is not None and is_column(value) else None


def _density(cx: Context, point: Term, mean: Term, spread: Term) -> Term | None:
    centred = shapes.add(cx, (point, t.Neg(mean)))
    circle = t.Mul((TWO, t.Const("pi")))
    if not shape_of(centred) and not shape_of(spread):
        if cx.prose and not (isinstance(spread, t.Pow | t.Num)):
            return None
        exponent = t.Neg(t.Div(t.Pow(centred, TWO), t.Mul((TWO, spread))))
        return t.Div(apply("exp", exponent), apply("sqrt", t.Mul((circle, spread))))
    if not is_column(centred) or not is_matrix(spread):
        return None
    form = shapes.multiply(cx, (t.Transpose(centred), t.Inverse(shapes.square(cx, spread, "an inverse")), centred))
    volume = t.Mul((t.Pow(circle, dimensions(centred)[0]), apply("det", spread)))
    return t.Div(apply("exp", t.Neg(t.Div(form, TWO))), apply("sqrt", volume))


def _between_normals(cx: Context, laws: list[list[Term]], divergence: bool) -> Term | None:
    if any(shape_of(parameter) for law in laws for parameter in law):
        return None
    point = fresh(Symbol("x"), [symbol for law in laws for parameter in law for symbol in free_symbols(parameter)])
    first, last = (_density(cx, t.Var(point), *law) for law in (laws[0], laws[-1]))
    if first is None or last is None:
        return None
    body = t.Mul((first, apply("log", t.Div(first, last) if divergence else last)))
    total = t.Integral(point, t.Neg(t.Const("infinity")), t.Const("infinity"), body)
    return total if divergence else t.Neg(total)
