"""Named laws: their parameters, their densities, and the givens that state them."""

from __future__ import annotations

from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.laws import LAWS
from ....core.shapes import dimensions, is_column, is_matrix, shape_of
from ....core.terms import ONE, TWO, Term
from ....core.tree import for_all, free_symbols
from ....latex import syntax as s
from ....notation.chance import NamedLaw, law_of, stem_of
from ....notation.names import Mention, Name, mention_of, mentions
from ....notation.records import listed
from ....notation.rows import Row
from ...names.indices import read_size, read_whole
from ...names.symbols import declaration, is_array
from ...state import conventions, shapes
from ...state.context import Context
from .variables import Unmodelled

_SCALES = frozenset((law, letter) for law in ("exponential", "gamma") for letter in (r"\theta", r"\beta", r"\mu"))
_OF_VECTORS = ("dirichlet", "categorical")


def named_law(cx: Context, node: s.Node) -> NamedLaw | None:
    """Unless the author has given its name another meaning. A plain N(x; a, b) may be any function."""
    found, name = law_of(node), mention_of(Row.of(node).factors[0])
    if found is None or name is None or name.name in cx.scope.definitions or declaration(cx, name, "function"):
        return None
    return found


def _take_for_array(cx: Context, node: s.Node) -> None:
    """A sum's terms each end on their vector."""
    for term in node.terms if isinstance(node, s.Sum) else (node,):
        factors = Row.of(term).factors
        called = len(factors) > 1 and isinstance(factors[-1], s.Brackets) and not isinstance(factors[-1].body, s.Sum)
        mention = mention_of(factors[-1 - called])
        if isinstance(factors[-1], s.Brackets) and not called:
            _take_for_array(cx, factors[-1].body)
        elif (
            mention
            and not mention.power
            and not declaration(cx, mention, "space")
            and mention.name not in cx.facts.scalar
        ):
            cx.facts.variable.add(mention.name)
            cx.facts.array.add(mention.key)


def parameters_of(cx: Context, found: NamedLaw, subject: s.Node | None = None) -> tuple[Term, ...]:
    """With the shapes that the law needs. If those show that the `subject` is a vector, that is learnt."""
    name, nodes = found.law.name, found.parameters
    if name == "integers":
        return read_whole(cx, nodes[0]), read_size(cx, nodes[1])
    if name in _OF_VECTORS:
        _take_for_array(cx, nodes[0])
    if name == "normal" and any(one.name == Name("I") for one in mentions(nodes[1])):
        cx.facts.i_is_identity.set()
    values = [cx.read(node) for node in nodes]
    # Texts differ on the last parameter, and its letter is the only sign.
    last = mention_of(nodes[-1])
    letter = name, last.name.letter if last and not last.power and not shape_of(values[-1]) else ""
    if letter in _SCALES and cx.departs(conventions.SCALE_PARAMETER):
        values[-1] = t.Div(ONE, values[-1])
    elif letter == ("normal", r"\sigma") and cx.departs(conventions.DEVIATION_PARAMETER):
        values[-1] = t.Pow(values[-1], TWO)
    if name == "normal":
        values = _of_normal(cx, nodes, *values)
    elif not (is_column(values[0]) if name in _OF_VECTORS else not any(map(shape_of, values))):
        raise Unmodelled
    if subject is not None and shape_of(values[0]) and name != "categorical":
        _take_for_array(cx, subject)
    return tuple(values)


def _of_normal(cx: Context, nodes: tuple[s.Node, ...], mean: Term, spread: Term) -> list[Term]:
    """A vector of variances is a diagonal, and a number beside a vector that multiple of the identity."""
    if isinstance(mean, t.Filled):
        shapes.agree(cx, dimensions(mean)[1], ONE)
    if is_matrix(mean) or (shape_of(mean) and not is_column(mean)):
        raise Unmodelled
    if is_column(spread):
        spread = t.Apply("diag", (spread,))
    if shape_of(mean) and not shape_of(spread):
        lone = mention_of(nodes[1])
        if lone and lone.name.capital and not lone.power:
            _take_for_array(cx, nodes[1])
        spread = t.Mul((spread, t.Filled("identity", (dimensions(mean)[0],) * 2)))
    if not shape_of(spread):
        return [mean, spread]
    column = t.Filled("zeros", (dimensions(shapes.square(cx, spread, "the role of a covariance"))[0], ONE))
    if not shape_of(mean):
        _take_for_array(cx, nodes[0])
    return [shapes.relate(cx, ">=", column, mean).right, spread]


def point_of(cx: Context, law: str, node: s.Node) -> Term:
    """Where a law on the integers is taken at a letter, that is a count."""
    mention = mention_of(node)
    whole = LAWS[law].counted and law != "bernoulli" and mention and not mention.name.bold and not is_array(cx, mention)
    return read_whole(cx, node, natural=law != "categorical") if whole else cx.read(node)


def fitted(cx: Context, found: NamedLaw, point: Term, parameters: tuple[Term, ...]) -> tuple[Term, ...]:
    """The parameters, once they are known to suit the point's shape."""
    if found.law.name == "normal" and is_column(point) and not shape_of(parameters[0]):
        _take_for_array(cx, found.parameters[0])
        return tuple(
            _of_normal(cx, found.parameters, shapes.relate(cx, ">=", point, parameters[0]).right, parameters[1])
        )
    if shape_of(point) and shape_of(parameters[0]):
        shapes.relate(cx, "=", point, parameters[0])
    elif shape_of(point) or (shape_of(parameters[0]) and found.law.name != "categorical"):
        raise Unmodelled
    return parameters


def read_pdf(cx: Context, found: NamedLaw, node: s.Node) -> c.Pdf:
    parameters = parameters_of(cx, found, node)
    point = point_of(cx, found.law.name, node)
    spread = parameters[-1]
    if isinstance(spread, t.Var) and is_matrix(spread) and spread.symbol not in cx.bound and not cx.prose:
        overs = spread.symbol.family
        member = t.Var(spread.symbol, tuple(t.Var(over.symbol) for over in overs))
        cx.run.implied[for_all(overs, t.Definite(member))] = None  # it is a covariance
    return c.Pdf(found.law.name, point, fitted(cx, found, point, parameters))


def read_named_density(cx: Context, node: s.Node) -> Term | None:
    """𝒩(x; μ, σ²). None if it is no law at a point."""
    found = named_law(cx, node)
    return read_pdf(cx, found, found.point) if found and found.point else None


def distributed(cx: Context, subject: s.Node, found: NamedLaw) -> t.Distributed:
    parameters, variable = parameters_of(cx, found, subject), cx.read(subject)
    parameters = fitted(cx, found, variable, parameters)
    for symbol in (symbol for parameter in parameters for symbol in free_symbols(parameter)):
        cx.facts.law_parameter.add(symbol.name)
    return t.Distributed(variable, found.law.name, parameters)


def stated_after_tilde(cx: Context, mention: Mention) -> tuple[Context, s.Node] | None:
    """What a given says that a letter, or its capital, is drawn from; and where to read that."""
    for given in reversed(list(cx.run.scope.givens.values())):
        node = given.node
        if isinstance(node, s.Chain) and [sign.name for sign in node.relations] == ["sim"] and not given.guards:
            for subject in filter(None, map(mention_of, listed(node.sides[0]))):
                if stem_of(subject.name) == stem_of(mention.name) and _is_alike(subject, mention):
                    return replace(cx, source=given.source), node.sides[1]
    return None


def _is_alike(subject: Mention, mention: Mention) -> bool:
    marks = [(one.name.accents, one.name.primes, one.name.sub, one.name.sup, one.indices) for one in (subject, mention)]
    return marks[0] == marks[1]


def stated_law(cx: Context, mention: Mention) -> tuple[str, tuple[Term, ...]] | None:
    """The name and the parameters of the law that a given states of a letter, if those are not random."""
    where, node = stated_after_tilde(cx, mention) or (cx, None)
    found = node and named_law(cx, node)
    if not found or found.point:
        return None
    parameters = parameters_of(where, found)
    if any(symbol.random for symbol in free_symbols(t.Add(parameters))):
        return None
    return found.law.name, parameters
