"""Relations, memberships, properties and connectives: everything that is true or false."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import dimensions, is_matrix, shape, shape_of
from ...core.terms import ONE, TRUE, ZERO, Symbol, Term
from ...core.tree import free_symbols, substitute, walk
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.chance import is_one_statement, stem_of, variables_of
from ...notation.names import Known, Name, is_dots, items_of, mention_of, mentions
from ...notation.phrases import phrase, sizes_in, space
from ...notation.records import Head, Property, Quality, head_of, listed
from ...notation.respelling import split_modulus
from ...notation.rows import base_of
from ...notation.survey import survey
from ..names.definitions import matching
from ..names.indices import read_size
from ..names.opaque import opaque_condition, read_or_opaque
from ..names.quotations import read_quotation
from ..names.ranges import enumerated
from ..state import conventions, shapes
from ..state.closing import conjunction
from ..state.context import Clash, Context
from .binders import membership
from .calculus import antiderivative
from .chance import statements
from .chance.distributions import make_vague
from .chance.events import excludes
from .chance.freedom import read_up_to
from .chance.variables import Unmodelled
from .ellipses import progression
from .qualities import read_quality

_RELATIONS = {name: name for name in ("=", "!=", "<", "<=", ">", ">=", "approx")}
_RELATIONS |= {"equiv": "=", ":=": "=", "=:": "=", "gets": "=", "simeq": "approx"}
_DEFINITE = {"succ": (1, True), "succeq": (1, False), "prec": (-1, True), "preceq": (-1, False)}
_IN_LAW = ("d", "D", "mathrmd", "textd", "mathcalD", "mathcalL", "textlaw", "textdist")
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonzero": "!="}


def read_condition(cx: Context, node: s.Node) -> Term:
    match node:
        case s.Chain((_, _, _), (s.Operator(":"), s.Operator("to" | "mapsto"))):
            return _signature(cx, node)
        case s.Chain(sides, relations) if is_one_statement(node):
            return _of_chance(cx, node, sides[0], lambda: _stated(cx, sides, [sign.name for sign in relations]))
        case s.Chain(sides, relations):
            links = zip(sides, relations, sides[1:], strict=False)
            return conjunction([read_relation(cx, left, sign, right) for left, sign, right in links])
        case s.Logic(operands, connectives):
            terms = [cx.condition(operand) for operand in operands]
            if connectives[0].name in ("and", "or"):
                return t.And(tuple(terms)) if connectives[0].name == "and" else t.Or(tuple(terms))
            return conjunction([_connected(*step) for step in zip(terms, connectives, terms[1:], strict=False)])
        case s.Not(operand):
            return t.Not(cx.condition(operand))
        case s.Brackets("(" | "[" | "{", body) if not isinstance(body, s.Sum | s.Product):
            return conjunction([cx.condition(item) for item in items_of(body)])
        case s.Reference():
            term = read_quotation(cx, node)
            if isinstance(term, t.Rel | t.And | t.Or | t.Not | t.ForAll | t.Implies | t.Iff | t.OneOf | t.Definite):
                return term
        case Property(subjects, word):
            return _property(cx, subjects, word)
        case Quality(subject):
            return read_quality(cx, node) or _unknown_quality(cx, subject)
        case s.Clause(parts):
            found = phrase(parts, cx.source)
            return conjunction(list(map(cx.condition, found[1]))) if found and found[1] else opaque_condition(cx, node)
        case s.Word("true" | "false" as word):
            return TRUE if word == "true" else t.FALSE
        case s.Word() | s.Text():
            return opaque_condition(cx, node)
    if cx.prose:
        return opaque_condition(cx, node)
    raise cx.error("a condition is needed here, such as $x > 0$", node)


def _of_chance(cx: Context, whole: s.Node, subject: s.Node, read: Callable[[], Term]) -> Term:
    try:
        return read()
    except Unmodelled:
        return _unknown(cx, whole, items_of(subject))


def _stated(cx: Context, sides: Sequence[s.Node], signs: Sequence[str]) -> Term:
    """X ⊥ Y | Z, the chain X → Y → Z, or X | Z ∼ 𝒩(Z, 1)."""
    if signs[0] == "perp":
        return statements.separate(cx, *sides)
    if signs[0] == "to":
        return statements.markov_chain(cx, sides)
    for condition in filter(None, map(mention_of, items_of(sides[1]))):
        if condition.name.capital:
            cx.facts.random.add(condition.key)
    return statements.drawn_from(cx, sides[0], sides[2])


def _unknown_quality(cx: Context, subject: s.Node) -> Term:
    """No function is known to have it."""
    for mention in mentions(subject):
        cx.facts.particular.add(mention.key)
    shown = s.Listing((subject, s.Word("has that quality")), (s.Operator(","),))
    return opaque_condition(cx, shown)


def _connected(left: Term, sign: s.Operator, right: Term) -> Term:
    if sign.name == "iff":
        return t.Iff(left, right)
    return t.Implies(left, right) if sign.name == "implies" else t.Implies(right, left)


def read_relation(cx: Context, left: s.Node, sign: s.Operator, right: s.Node) -> Term:
    name = sign.name
    whole = s.Chain((left, right), (sign,), start=left.start, end=right.end)
    if excludes(cx, left, name, right):
        return TRUE
    if name == "ni":
        return read_relation(cx, right, s.Operator("in"), left)
    if name in ("in", "notin") or (name == "=" and isinstance(right, s.Listing | s.Product) and _is_range(right)):
        inside = _each(cx, items_of(left), lambda inner, item: _member(inner, item, right))
        return t.Not(inside) if name == "notin" else inside
    if name in ("equiv", "=", "not equiv") and (congruence := _congruence(cx, left, name, right)):
        return congruence
    if isinstance(left, s.Listing) and name == "=" and any(isinstance(item, s.Number) for item in left.items):
        raise cx.error("this comma may be a decimal mark; write a point, or {,}", left)
    if isinstance(left, s.Listing) and name in (*_RELATIONS, *_DEFINITE, "sim") and not isinstance(right, s.Listing):
        each = _each(cx, left.items, lambda inner, item: read_relation(inner, item, replace(sign, note=""), right))
        return conjunction([each, _property(cx, left.items, "iid")]) if statements.is_iid(sign) else each
    if isinstance(right, s.Listing) and name in _RELATIONS and not isinstance(left, s.Listing):
        if name == "=":
            return t.OneOf(cx.read(left), tuple(map(cx.read, right.items)))
        return _each(cx, right.items, lambda inner, item: read_relation(inner, left, sign, item))
    if name == "=" and isinstance(right, s.Sum) and [one.name for one in right.signs] == ["pm"]:
        value = cx.read(right.terms[0])
        return t.OneOf(cx.read(left), (t.Neg(value), value))
    if name == "=" and mention_of(left) and space(right) and getattr(base_of(right), "font", "") == "bb":
        if not cx.prose:
            raise Clash(f"{shapes.describe(cx, cx.read(left))}, and cannot equal a set; membership is written $\\in$")
        return opaque_condition(cx, whole)
    if name == "=" and "".join(filter(str.isalpha, sign.note)) in _IN_LAW:
        return _of_chance(cx, whole, left, lambda: statements.same_law(cx, left, right))
    if name in ("<", "<=", ">", ">=", *_DEFINITE) and sign.note.startswith("_"):
        raise cx.error("an order with a subscript, such as a stochastic one, cannot be read; write it out", sign)
    if name == "=" and (pair := antiderivative(cx, left, right) or antiderivative(cx, right, left)):
        return shapes.relate(cx, "=", *pair)
    try:
        if up_to := read_up_to(cx, left, sign, right):
            return up_to
    except Unmodelled:
        return _unknown(cx, whole, [])
    if name in _RELATIONS:
        posed = read_or_opaque(cx, left)
        try:
            relation = shapes.relate(cx, _RELATIONS[name], posed, read_or_opaque(cx, right))
        except Clash as clash:
            clash.left = posed
            raise
        statements.notice_order(cx, relation)
        return relation
    if name in _DEFINITE:
        cx.facts.orders_matrices.set()
        return _definite(cx, cx.read(left), cx.read(right), *_DEFINITE[name])
    if name == "sim":
        law = _of_chance(cx, whole, left, lambda: statements.drawn_from(cx, left, right))
        return conjunction([law, _property(cx, [left], "iid")]) if statements.is_iid(sign) else law
    if name == "perp":
        return _of_chance(cx, whole, left, lambda: _perpendicular(cx, left, right))
    return _unknown(cx, whole, [left])


def _perpendicular(cx: Context, left: s.Node, right: s.Node) -> Term:
    """Vectors that are not random are orthogonal, and anything else is independent."""
    several = not all(map(mention_of, (left, right))) and variables_of([left, right]) is not None
    if several or (statements.are_variables(cx, [left, right]) and not (cx.claiming and survey(left).linear)):
        if cx.claiming and not several and any(one.name.letter in "uvwab" for one in mentions(left)):
            make_vague(cx, Name("P"))  # they are as often orthogonal vectors
        return statements.separate(cx, left, right)
    ours, theirs = cx.read(left), cx.read(right)
    if shape_of(ours) and not any(symbol.random for symbol in free_symbols(ours)):
        return t.Rel("=", shapes.dot(cx, ours, theirs), ZERO)
    return _property(cx, [left, right], "independent")


def _congruence(cx: Context, left: s.Node, sign: str, right: s.Node) -> Term | None:
    """a ≡ b (mod n). With a plain =, the right side may as well be a remainder."""
    value, modulus = split_modulus(right)
    if modulus is None:
        return None
    bare, own = split_modulus(left)
    if sign == "=" and (own is not None or not cx.departs(conventions.CONGRUENCE)):
        return None
    sides = (bare if own == modulus else left, value, modulus)
    for mention in (mention for side in sides for mention in mentions(side) if mention.name.bare):
        if not mention.indices and not mention.name.word and not mention.name.letter.startswith("\\"):
            cx.facts.variable.add(mention.name)
            cx.facts.integer.add(mention.key)
    ours, theirs, period = map(cx.read, sides)
    remainder = apply("mod", shapes.add(cx, (ours, t.Neg(theirs))), period)
    return shapes.relate(cx, "!=" if sign == "not equiv" else "=", remainder, ZERO)


def _unknown(cx: Context, node: s.Node, subjects: Sequence[s.Node]) -> Term:
    """A condition that is not interpreted. No value chosen for its subjects is known to meet it."""
    for subject in subjects:
        head = head_of(subject)
        if (head and head.arguments is None) or (
            isinstance(subject, s.Brackets) and isinstance(subject.body, s.Listing)
        ):
            for symbol in free_symbols(cx.read(subject)):
                if (key := cx.run.key_of(symbol)) and symbol.domain == "real":
                    cx.facts.opaque.add(key)
    for mention in mentions(node):
        cx.facts.vague_variable.add(stem_of(mention.name))
        make_vague(cx, mention.name)
    return opaque_condition(cx, node)


def _is_range(node: s.Node) -> bool:
    items = node.factors if isinstance(node, s.Product) else items_of(node)
    return any(map(is_dots, items)) and (
        isinstance(node, s.Listing) or (len(items) == 3 and isinstance(items[0], s.Number))
    )


def _each(cx: Context, items: Sequence[s.Node], say: Callable[[Context, s.Node], Term]) -> Term:
    """The same thing said of each item of a list such as `x_1, ..., x_n`."""
    dots = next(filter(is_dots, items), None)
    if dots is None:
        return conjunction([say(cx, item) for item in items])
    run = progression(cx, items, dots)
    general = say(replace(cx, bound=(*cx.bound, run.over.symbol)), Known(run.body, start=dots.start, end=dots.end))
    every = TRUE if general == TRUE else t.ForAll(run.over, general)
    return conjunction([*(say(cx, item) for item in run.before), every, *(say(cx, item) for item in run.after)])


def _definite(cx: Context, left: Term, right: Term, direction: int, strict: bool) -> Term:
    larger, smaller = (left, right) if direction > 0 else (right, left)
    if smaller == ZERO or (isinstance(smaller, t.Filled) and smaller.kind == "zeros"):
        if shape_of(smaller):
            shapes.same_shape(cx, larger, smaller)
        difference = larger
    else:
        difference = t.Neg(smaller) if larger == ZERO else shapes.add(cx, (larger, t.Neg(smaller)))
    if not is_matrix(difference):
        return shapes.relate(cx, ">" if strict else ">=", difference, ZERO)
    return t.Definite(shapes.square(cx, difference, "a definite sign"), strict)


def _member(cx: Context, node: s.Node, among: s.Node) -> Term:
    named = mention_of(among)
    if named and (definitions := matching(cx, Head(named))):
        return _member(replace(cx, source=definitions[-1].source), Known(cx.read(node)), definitions[-1].body)
    if isinstance(among, s.Sum) and [sign.name for sign in among.signs] in (["", "setminus"], ["", "cup"], ["", "cap"]):
        first, second = (_member(cx, node, part) for part in among.terms)
        operation = among.signs[1].name
        return (
            t.Or((first, second))
            if operation == "cup"
            else conjunction([first, t.Not(second) if operation == "setminus" else second])
        )
    found = space(among) or ((among, ()) if _is_range(among) else None)
    whole = s.Chain((node, among), (s.Operator("in"),), start=node.start, end=among.end)
    term = cx.read(node)
    if found is None:
        if base_of(among) == s.Letter("C", "bb") and free_symbols(term):
            if (subject := mention_of(node)) and among == base_of(among):
                cx.facts.complex.add(subject.key)
                cx.facts.has_complex.set()
                return TRUE
            if not cx.prose:
                raise cx.error("arrays are real; write a complex one as $A + B i$", among, "unsupported")
        if isinstance(term, t.Var) and term.symbol.domain == "integer" and named:
            return membership(cx, term, among)
        return _unknown(cx, whole, [node])
    entries, sizes = found
    if len(sizes) > 2:
        raise cx.error("arrays of more than two axes are not supported; write their entries", among, "unsupported")
    if isinstance(term, t.Filled) and sizes and not cx.claiming:
        cx.facts.filled_length.learn(term.kind, sizes[0])
    if sizes or isinstance(entries, s.Scripts):
        wanted = shape(*(read_size(cx, size, dimension=True) for size in sizes)) if sizes else ()
        if not shapes.same_shape(cx, term, t.Filled("zeros", wanted)):
            space_of = t.Var(Symbol(r"\text{a member of the set}", wanted))
            raise shapes.clash(cx, "the shapes differ", term, space_of)
    if isinstance(entries, s.Scripts) and entries.base == s.Letter("S", "bb"):
        marks = _pluses(entries.sub)
        return t.Definite(term, marks > 1) if marks else t.Rel("=", term, shapes.transpose(term))
    if not shape_of(term):
        return statements.with_values(cx, node, _number_in(cx, term, entries, node), enumerated(cx, entries))
    test = _number_in(cx, t.Var(shapes.ENTRY), entries, None)
    return TRUE if test == TRUE else _every_entry(term, test)


def _pluses(script: s.Node | None) -> int:
    return spell(script).count("+") if script else 0


def _every_entry(array: Term, test: Term) -> Term:
    rows, columns = dimensions(array)
    down = shapes.index_symbol(array, test)
    across = shapes.index_symbol(array, test, t.Var(down))
    axes = [t.Over(index, ONE, size) for index, size in ((down, rows), (across, columns)) if size != ONE]
    body = substitute(
        test, {shapes.ENTRY: t.Entry(array, tuple(t.Var(over.symbol) for over in axes), (1,) * len(axes))}
    )
    for over in reversed(axes):
        body = t.ForAll(over, body)
    return body


def _number_in(cx: Context, term: Term, entries: s.Node, node: s.Node | None) -> Term:
    if limits := enumerated(cx, entries):
        declared = isinstance(term, t.Var) and term.symbol.domain != "real"
        tests: list[Term] = [] if declared else [t.Rel("=", apply("floor", term), term)]
        tests += [t.Rel("<=", limits[0], term)] if limits[0] else []
        return conjunction(tests + ([t.Rel("<=", term, limits[1])] if limits[1] else []))
    match entries:
        case s.Scripts(s.Letter("Q") as rationals, mark):
            real = _number_in(cx, term, s.Scripts(s.Letter("R", "bb"), mark), node)
            unknown = opaque_condition(cx, s.Chain((Known(term), rationals), (s.Operator("in"),)))
            return conjunction([real, TRUE if _is_rational(term) else unknown])
        case s.Scripts(_, None):
            return TRUE
        case s.Scripts(_, s.Chain((s.Blank(), bound), (s.Operator("<" | "<=" | ">" | ">=" | "!=" as sign),))):
            return shapes.relate(cx, sign, term, cx.read(bound))
        case s.Scripts(_, s.Mark("+" | "-" | "*" as mark)):
            return shapes.relate(cx, {"+": ">", "-": "<", "*": "!="}[mark], term, ZERO)
        case s.Scripts(_, sub) if _pluses(sub) == 2:
            return t.Rel(">", term, ZERO)
        case s.Brackets("{", body):
            values = [value for item in items_of(body) for value in _signed(cx, item)]
            return t.OneOf(term, tuple(values))
        case s.Brackets(left, s.Listing((low, high)), right):
            infinite = [s.Mark("infty") in s.walk(end) for end in (low, high)]
            above = TRUE if infinite[0] else shapes.relate(cx, "<=" if left == "[" else "<", cx.read(low), term)
            below = TRUE if infinite[1] else shapes.relate(cx, "<=" if right == "]" else "<", term, cx.read(high))
            return conjunction([above, below])
    return _unknown(cx, s.Chain((Known(term), entries), (s.Operator("in"),)), [node] if node else [])


def _is_rational(term: Term) -> bool:
    arithmetic = all(isinstance(part, t.Num | t.Var | t.Add | t.Neg | t.Mul | t.Div) for part in walk(term))
    return arithmetic and all(symbol.domain in ("integer", "size") for symbol in free_symbols(term))


def _signed(cx: Context, node: s.Node) -> list[Term]:
    if isinstance(node, s.Sum) and [sign.name for sign in node.signs] == ["pm"]:
        return [t.Neg(value := cx.read(node.terms[0])), value]
    return [cx.read(node)]


def _signature(cx: Context, node: s.Chain) -> Term:
    """f : ℝ → ℝ⁺ says that every value of f is positive."""
    name, domain, value = node.sides
    spaces = [space(factor) for factor in (sizes_in(domain) if isinstance(domain, s.Product) else (domain,))]
    if space(value) is None or not all(spaces):
        return TRUE if space(value) is None else opaque_condition(cx, node)
    points, tests = [], []
    for place, found in enumerate(filter(None, spaces)):
        sizes = [read_size(cx, size, dimension=True) for size in found[1][:2]]
        symbol = Symbol(r"\mathbf{u}" if sizes else "u", shape(*sizes) if sizes else (), tag=len(cx.bound) + place + 1)
        points.append(symbol)
        tests += [] if sizes else [_number_in(cx, t.Var(symbol), found[0], None)]
    arguments = s.Listing(tuple(Known(t.Var(one)) for one in points), (s.Operator(","),) * (len(points) - 1))
    inner = replace(cx, bound=(*cx.bound, *points))
    results = []
    for subject in items_of(name):
        head = head_of(subject)
        if head is None:
            return opaque_condition(cx, node)
        term = inner.named(Head(head.mention, arguments.items, (",",) * (len(points) - 1)), subject)
        results.append(_member(inner, Known(term), value))
    body = conjunction(results)
    if body == TRUE:
        return TRUE
    body = t.Implies(premise, body) if (premise := conjunction(tests)) != TRUE else body
    for point in reversed(points):
        body = t.ForAll(t.Over(point, None, None), body)
    return body


def _property(cx: Context, subjects: Sequence[s.Node], word: str) -> Term:
    several = listed(s.Listing(tuple(subjects), ()))
    if word == "orthogonal" and not all((m := mention_of(x)) and m.name.capital for x in several):
        # Vectors are orthogonal to each other, which is not what is said of matrices.
        return _unknown(cx, s.Listing((*several, s.Word(word)), (s.Operator(","),) * len(several)), several)
    if word in ("discrete", "continuous"):
        return statements.of_kind(cx, several, discrete=word == "discrete")
    if word not in ("independent", "iid", "markov"):
        return _each(cx, subjects, lambda inner, subject: _has(inner, inner.read(subject), word))
    try:
        if word == "markov":
            return statements.markov_chain(cx, subjects)
        return statements.independent(cx, subjects, identical=word == "iid")
    except Unmodelled:
        return _unknown(cx, s.Listing((*several, s.Word(word)), (s.Operator(","),) * len(several)), several)


def _has(cx: Context, term: Term, word: str) -> Term:
    if word in _SIGNS:
        return shapes.relate(cx, _SIGNS[word], term, ZERO)
    if word == "unit":
        return t.Rel("=", shapes.dot(cx, term, term), ONE)
    turned = shapes.transpose(shapes.square(cx, term, "this property"))
    match word:
        case "symmetric":
            return t.Rel("=", term, turned)
        case "skew symmetric" | "antisymmetric":
            return t.Rel("=", term, t.Neg(turned))
        case "orthogonal":
            identity = t.Filled("identity", shape_of(term)) if shape_of(term) else ONE
            return t.Rel("=", shapes.multiply(cx, (turned, term)), identity)
        case "diagonal":
            return t.Rel("=", term, apply("diag", apply("diagonal", term))) if shape_of(term) else TRUE
        case "invertible":
            return t.Rel("!=", apply("det", term) if shape_of(term) else term, ZERO)
        case "idempotent":
            return t.Rel("=", shapes.multiply(cx, (term, term)), term)
    return _definite(cx, term, ZERO, -1 if word.startswith("negative") else 1, "semi" not in word)


def read_cases(cx: Context, node: s.Cases) -> Term:
    branches: list[tuple[Term, Term | None]] = []
    start = len(cx.run.uses)
    for row in filter(None, node.rows):
        if len(row[0].parts) != 1 or (branches and branches[-1][1] is None):
            raise cx.error("each case needs one value, then its condition", row[0])
        test: Term | None = None
        for clause in (clause for clause in row[1:] if clause.parts and clause.keyword not in ("otherwise", "remark")):
            condition = cx.condition(clause.parts[0] if len(clause.parts) == 1 else clause)
            test = (
                condition
                if test is None
                else t.Or((test, condition))
                if clause.keyword == "or"
                else conjunction([test, condition])
            )
        if test is None and not any(clause.keyword == "otherwise" for clause in row):
            raise cx.error("this case has no condition", row[0])
        branches.append((cx.read(row[0].parts[0]), test))
    # x_{i−1} "if i > 1" must not keep i from being 1.
    uses = cx.run.uses[start:]
    cx.run.uses[start:] = [
        use for use in uses if (use.low in (ONE, ZERO) and not isinstance(use.high, t.Add)) or use.low == ZERO
    ]
    values = shapes.conform(cx, [value for value, _ in branches], "the cases differ in shape")
    tested = tuple((value, test) for value, (_, test) in zip(values, branches, strict=True) if test is not None)
    return t.Cases(tested, values[-1] if len(tested) < len(values) else None)
