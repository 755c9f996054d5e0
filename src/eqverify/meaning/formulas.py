"""The ways in: a claim as links, an expression as a term, a formula as statements with roles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import cache

from ..core import terms as t
from ..core.densities import with_formulas
from ..core.printing import to_latex
from ..core.problem import Link
from ..core.shapes import shape_of
from ..core.terms import Term
from ..core.tree import free_symbols
from ..errors import InputError
from ..latex import syntax as s
from ..notation.chance import is_one_statement
from ..notation.letters import IMPLICIT_FUNCTIONS, VARIABLE_LETTERS
from ..notation.names import Name, mention_of
from ..notation.outline import Part
from ..notation.phrases import phrase, space
from ..notation.records import Definition, head_of
from ..notation.roles import Basis, Judged, assign_roles, sides_of
from ..notation.rows import base_of, bound_letters
from ..notation.scope import Scope
from ..notation.survey import survey
from ..record import record
from ..results import Guess, Role, SymbolUse
from .operators.conditions import read_relation
from .passes import Piece, Read, Task
from .readings import Readings
from .state.context import Clash, Lint

_BIG = (s.Mark("sum"), s.Mark("prod"))


@record
class Expression:
    """A side of a formula. Its free indices stay free, and `indices` has their ranges."""

    term: Term
    givens: tuple[Term, ...] = ()
    indices: tuple[t.Over, ...] = ()
    symbols: tuple[SymbolUse, ...] = ()
    guesses: tuple[Guess, ...] = ()
    names: tuple[t.Named, ...] = ()


@record
class Side:
    expression: Expression | None
    error: InputError | None
    start: int
    end: int
    statement: int
    """Which statement of the formula it is in, from 1."""
    relation: str | None
    """What joins it to the side before."""


@record
class Statement:
    role: Role
    basis: Basis
    """Why it has that role."""
    start: int
    end: int
    links: tuple[Link, ...]
    """What it claims. A definition `a = b = c` claims that b = c; one whose shapes clash has a link that says so."""
    sides: tuple[tuple[int, int], ...]
    name: str
    """The LaTeX of what it defines or updates."""
    error: InputError | None
    part: Part = field(repr=False)
    words: frozenset[str] = field(repr=False)

    def added_to(self, scope: Scope) -> Scope:
        """The scope with this statement: as a definition if it is or replaces one, and otherwise as a hypothesis."""
        defining = self.role == "definition" or self.basis == "redefinition"
        scope = replace(scope, words=scope.words | self.words)
        found = scope.definitions_of(self.part) if defining else []
        return scope.with_definitions(found) if found else scope.assuming(self.part)


@record
class Formula:
    statements: tuple[Statement, ...]
    scope: Scope
    """With the formula's definitions and declarations."""
    warnings: tuple[Lint, ...]
    sides: Callable[[], list[Side]] = field(repr=False, compare=False)
    """As `read_sides` gives them."""

    @property
    def links(self) -> list[Link]:
        return [link for statement in self.statements for link in statement.links]


@record
class _Step:
    """A link before it is read."""

    piece: Piece
    start: int
    right: int
    end: int


def _relation(left: s.Node, sign: s.Operator, right: s.Node) -> _Step:
    return _Step(lambda cx: read_relation(cx, left, sign, right), left.start, right.start, right.end)


def _whole(node: s.Node, right: s.Node) -> _Step:
    return _Step(lambda cx: cx.condition(node), node.start, right.start, node.end)


def _steps(node: s.Node) -> list[_Step]:
    if isinstance(node, s.Chain) and node.relations[0].name != ":" and not is_one_statement(node):
        return [_relation(*link) for link in zip(node.sides, node.relations, node.sides[1:], strict=False)]
    if isinstance(node, s.Logic) and node.connectives[0].name not in ("and", "or"):
        pairs = zip(node.operands, node.connectives, node.operands[1:], strict=False)
        return [_whole(s.Logic((a, b), (sign,), start=a.start, end=b.end), b) for a, sign, b in pairs]
    return [_whole(node, node)]


def _readings(scope: Scope, part: Part, pieces: Sequence[Piece]) -> Readings:
    return Readings(Task(scope, part.source, [part.node], pieces, part.guards))


def _links(readings: Readings, steps: Sequence[_Step]) -> list[Link]:
    return [readings.link(place, step.start, step.right, step.end) for place, step in enumerate(steps)]


def error_in(message: str, part: Part, code: str = "unreadable") -> InputError:
    return InputError(message, code, part.source, part.node.start, part.node.end)


def with_asides(latex: str, scope: Scope, without: Sequence[Part] = ()) -> tuple[Scope, list[Part]]:
    """The main statements, and the scope with what "where" adds, less the asides that the caller reads itself."""
    scope, parts = scope.parse(latex, introducing=False)
    for part in parts:
        if isinstance(part.node, s.Clause) and not phrase(part.node.parts, latex):
            raise error_in("these words cannot be read as mathematics", part)
        if part.keyword and part not in without:
            definitions = assign_roles(scope, [part], None)[0][0].definitions
            scope = scope.with_definitions(definitions) if definitions else scope.assuming(part)
    main = [part for part in parts if not part.keyword]
    if not main:
        raise InputError("there is no formula here", source=latex, start=0, end=len(latex))
    return scope, main


def read_links(latex: str, scope: Scope) -> list[Link]:
    """Every relation of the formula as a claim."""
    scope, parts = with_asides(latex, scope)
    links = []
    for part in parts:
        if not isinstance(part.node, s.Chain | s.Logic | s.Not | s.Clause | s.Reference):
            raise error_in("this claims nothing: a claim needs a relation, such as $=$", part, "no-claim")
        inner, part = _with_premise_defined(scope, part)
        steps = _steps(part.node)
        links += _links(_readings(inner, part, [step.piece for step in steps]), steps)
    return links


def _with_premise_defined(scope: Scope, part: Part) -> tuple[Scope, Part]:
    """In f(x) = x² ⟹ f′(x) = 2x the premise says what f is, and not only what it is at x."""
    match part.node:
        case s.Logic((premise, conclusion), (s.Operator("implies"),)):
            found = assign_roles(scope, [replace(part, node=premise)], None)[0][0]
            if found.basis == "new-name" and _is_of_function(found.definitions[0]):
                return scope.with_definitions(found.definitions), replace(part, node=conclusion)
    return scope, part


def _is_of_function(definition: Definition) -> bool:
    head = definition.head
    if head.arguments is None:
        return head.mention.name.letter in IMPLICIT_FUNCTIONS and Name("x") in survey(definition.body).names
    return all(getattr(one, "name", "") in VARIABLE_LETTERS for one in head.arguments)


def read_part(part: Part, scope: Scope, beside: Sequence[s.Node] = ()) -> list[Link]:
    """Every relation of one statement as a claim. The form of the nodes `beside` it also says what its names are."""
    steps = _steps(part.node)
    task = Task(scope, part.source, [part.node, *beside], [step.piece for step in steps], part.guards)
    return _links(Readings(task), steps)


def _side(node: s.Node, source: str) -> Piece:
    return lambda cx: replace(cx, source=source).read(node)


def _expression(result: Read | Clash | InputError, node: s.Node, source: str) -> Expression | InputError:
    if isinstance(result, Clash):
        return InputError(str(result), "shape", source, node.start, node.end)
    if isinstance(result, InputError):
        return result
    overs, term = [], result.term
    while term is not result.open and isinstance(term, t.ForAll):
        overs.append(term.over)
        term = term.body
    return Expression(with_formulas(result.open, result.givens), result.givens, tuple(overs))


def read_expression(latex: str, scope: Scope) -> Expression:
    """A formula with no relation, in its likeliest reading, and with the guesses that make it that."""
    scope, parts = with_asides(latex, scope)
    part = parts[-1]
    if len(parts) > 1 or isinstance(part.node, s.Chain | s.Logic | s.Clause):
        raise error_in("one expression is needed here, with no relation in it", part)
    return read_together([part], _side(part.node, latex), scope)


def read_together(parts: Sequence[Part], piece: Piece, scope: Scope, naming: Sequence[Definition] = ()) -> Expression:
    """What `piece` makes of these parts. `naming` are definitions whose names are wanted too, with the same symbols."""
    first = parts[0]
    pieces = [piece, *(_side(one.left, one.source) for one in naming)]
    nodes = [part.node for part in parts]
    readings = Readings(Task(scope, first.source, [*nodes, *(one.left for one in naming)], pieces, first.guards))
    found = _expression(readings.likeliest(0), first.node, first.source)
    if isinstance(found, InputError):
        raise found
    reading = next(reading for reading in readings.of(0) if reading.problem)
    others = [readings.likeliest(place) for place in range(1, len(pieces))]
    names = tuple(one.open for one in others if isinstance(one, Read) and isinstance(one.open, t.Named))
    return replace(found, symbols=reading.symbols, guesses=reading.guesses, names=names)


def _is_filled(node: s.Node) -> bool:
    return (isinstance(node, s.Number) and bool(node.font)) or getattr(node, "name", "") in ("I", "ddots")


def read_sides(latex: str, scope: Scope, role: Role | None = None) -> list[Side]:
    """Every side of every statement in reading order, read together so that they agree on their symbols."""
    scope, parts = scope.parse(latex)
    return _sides(latex, *assign_roles(scope, parts, role))[0]


def _sides(latex: str, judged: Sequence[Judged], after: Scope) -> tuple[list[Side], tuple[Lint, ...]]:
    parts = [one.part for one in judged]
    places = [
        (number, one, place, side)
        for number, one in enumerate(judged, 1)
        for place, side in enumerate(sides_of(one.part))
    ]

    def piece(one: Judged, side: s.Node) -> Piece:
        own = after.with_definitions(one.definitions)
        return lambda cx: replace(cx, scope=own).read(side)

    pieces = [piece(one, side) for _, one, _, side in places]
    # A zero block or an identity takes its size from the other side of its relation.
    chains = [part.node for part in parts if isinstance(part.node, s.Chain) and any(map(_is_filled, s.walk(part.node)))]
    pieces += [step.piece for chain in chains for step in _steps(chain)]
    readings = Readings(Task(after, latex, [part.node for part in parts], pieces))
    sides = []
    for order, (number, one, place, side) in enumerate(places):
        found = _expression(readings.likeliest(order), side, latex)
        relation = one.part.node.relations[place - 1].name if place and isinstance(one.part.node, s.Chain) else None
        expression, error = (None, found) if isinstance(found, InputError) else (found, None)
        sides.append(Side(expression, error, side.start, side.end, number, relation))
    return sides, readings.lints


def read_formula(latex: str, scope: Scope, role: Role | None = None, *, by_sides: bool = False) -> Formula:
    """A formula of a catalogue or a document. `role`, if given, is that of each main statement.

    `by_sides` is for a caller that needs the sides anyway, and no warning of a one-sided index. A statement that only
    names a value is then not read again, if its sides show that it is sound."""
    scope, parts = scope.parse(latex)
    judged, after = assign_roles(scope, parts, role)
    together = cache(lambda: _sides(latex, judged, after))
    statements: list[Statement] = []
    warnings: list[Lint] = []
    for number, one in enumerate(judged, 1):
        node, error = one.part.node, None
        links: list[Link] = []
        try:
            if by_sides and _only_names(one) and _are_sound(together, number):
                lints = [lint for lint in together()[1] if node.start <= lint.start < node.end]
            else:
                links, lints = _examine(after.with_definitions(one.definitions) if one.definitions else after, one)
            warnings += lints
        except InputError as problem:
            error = problem
        head = head_of(node.sides[0]) if isinstance(node, s.Chain) else None
        named = head is not None and (one.role in ("definition", "update") or one.basis == "redefinition")
        name = head.mention.shown() if head and named else ""
        spans = tuple((side.start, side.end) for side in sides_of(one.part))
        statements.append(
            Statement(
                one.role, one.basis, node.start, node.end, tuple(links), spans, name, error, one.part, scope.words
            )
        )
    return Formula(tuple(statements), after, tuple(dict.fromkeys(warnings)), lambda: together()[0])


def _only_names(one: Judged) -> bool:
    """Whether it claims nothing, and gives its last side to the names before it."""
    node = one.part.node
    if not isinstance(node, s.Chain) or one.part.guards or one.role not in ("definition", "update"):
        return False
    if space(node.sides[-1]):  # only the relation shows that a set is no value
        return False
    if one.role == "update":
        return len(node.sides) == 2
    return len(one.definitions) == len(node.sides) - 1 and one.definitions[0].body is node.sides[-1]


def _are_sound(together: Callable[[], tuple[list[Side], tuple[Lint, ...]]], statement: int) -> bool:
    try:
        sides = together()[0]
    except InputError:  # it may be another statement's
        return False
    own = [side.expression.term for side in sides if side.expression and side.statement == statement]
    understood = not any(symbol.opaque for term in own for symbol in free_symbols(term))
    return understood and not any(side.error for side in sides) and len(set(map(shape_of, own))) == 1


def _examine(scope: Scope, one: Judged) -> tuple[list[Link], list[Lint]]:
    """A statement's links and warnings. What claims nothing is read all the same, for its errors and its shapes."""
    node = one.part.node
    if one.role in ("notation", "condition") or not isinstance(node, s.Chain | s.Logic | s.Not | s.Reference):
        return [], []
    steps = _steps(node)
    naming = 0
    if one.role == "update":
        # In y = h = o ⊙ tanh c, both names get the value.
        names = isinstance(node, s.Chain) and all(map(mention_of, node.sides[:-1]))
        naming = len(steps) if names else 1
    elif one.definitions and isinstance(node, s.Chain):
        body = one.definitions[0].body
        naming = next(place for place, side in enumerate(node.sides) if side is body) or 1
        naming -= (
            naming > 1 and scope.is_alias(node.sides[naming - 1], one.definitions[0].head) and _is_own(node, naming - 1)
        )
    if naming and isinstance(node, s.Chain):
        value = one.definitions[0].body if one.definitions else node.sides[1]
        first = _relation(node.sides[0], s.Operator("="), value)
        steps = [*steps[naming:], first]
    readings = _readings(scope, one.part, [step.piece for step in steps])
    sound = bool(naming) and isinstance(readings.likeliest(len(steps) - 1), Read)
    links = _links(readings, steps[: len(steps) - sound])
    lints = [
        *readings.lints,
        *(lint for place, step in enumerate(steps) for lint in _one_sided(readings, place, step, one)),
    ]
    if naming and not sound:
        fit = links.pop()
        if all(reading.clash and reading.clash.certain for reading in fit.every_reading()):
            links.insert(0, fit)
    return links, lints


def _is_own(node: s.Chain, place: int) -> bool:
    """Whether a side calls the function that the chain defines."""
    heads = head_of(node.sides[0]), head_of(node.sides[place])
    return heads[0] is not None and heads[1] is not None and heads[0].mention == heads[1].mention


def _one_sided(readings: Readings, place: int, step: _Step, one: Judged) -> list[Lint]:
    result = readings.likeliest(place)
    if not isinstance(result, Read) or not isinstance(result.open, t.Rel) or result.open.operator != "=":
        return []
    left, right = result.open.left, result.open.right
    if any(symbol.opaque for symbol in free_symbols(result.open)):
        return []
    shown = free_symbols(left.label if one.definitions and isinstance(left, t.Named) else left)
    lonely = [index for index in result.indices if index in free_symbols(right) and index not in shown]
    stray = [index for index in shown if index.domain == "integer" and index not in free_symbols(right)]
    # A = Uₖ Σₖ Vₖᵀ is as meant. A slip shows in an index of the left side's own, or in a sum over the same letter.
    summed = {name.letter for node in s.walk(one.part.node) if base_of(node) in _BIG for name in bound_letters(node)}
    lonely = [index for index in lonely if stray or (index.name in summed and one.role != "definition")]
    lonely = [index for index in lonely if not index.name.isupper()]  # a last member, such as p_K
    if not shown or not lonely or one.role == "update" or isinstance(right, t.Var):
        return []
    message = f"the index ${to_latex(t.Var(lonely[0]))}$ is free on the right side only"
    return [Lint("one-sided-index", message, step.right, step.end)]
