"""Reading what `derive` is asked: an expression, equations with their unknowns, or an optimum with its constraints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from ..core import terms as t
from ..core.printing import to_latex
from ..core.questions import Goal, Question, symbol_of
from ..core.shapes import is_column, is_matrix, shape_of
from ..core.terms import Over, Term
from ..core.tree import bound_symbols, free_symbols, rewrite, substitute, walk
from ..errors import InputError
from ..latex import syntax as s
from ..notation.names import is_dots, items_of, mention_of
from ..notation.outline import Part, objective_of
from ..notation.rows import extremum
from ..notation.scope import Scope
from ..record import record
from .formulas import Expression, error_in, read_expression, read_together, with_asides
from .state import shapes
from .state.closing import close_statement
from .state.context import Context

_MOST_NAMES = 12


@record
class _Outline:
    """A question before it is read."""

    goal: Goal
    main: Sequence[Part]
    unknowns: Sequence[Part]
    constraints: Sequence[Part] = ()


def read_question(latex: str, unknowns: Sequence[str], scope: Scope) -> tuple[Question, Expression]:
    """The question, and how its notation was read. `unknowns` is the LaTeX of what to solve for."""
    named = [Part(item, text) for text in unknowns for part in scope.parse(text)[1] for item in _listed(part.node)]
    parts = scope.parse(latex, introducing=False)[1]
    constraints = [part for part in parts if part.keyword == "subject to" and _is_equation(part.node)]
    inner, main = with_asides(latex, scope, without=constraints)
    if len(main) == 1 and (found := _optimum(main[0], named, constraints, inner)):
        if asked := _read(*found):
            return asked
    elif named or any(isinstance(part.node, s.Chain | s.Logic) for part in main):
        equations = [replace(part, node=node) for part in (*main, *constraints) for node in _equations(part)]
        if not named:
            raise error_in("this is an equation: say what to solve it for, with --for", main[0], "no-unknown")
        if asked := _read(_Outline("solution", equations, named), inner):
            return asked
        raise error_in("only a real symbol, or an entry of one, can be solved for", named[0], "no-unknown")
    expression = read_expression(latex, scope)
    names = _names(expression, main[0], inner)
    return Question("value", expression.term, expression.givens, expression.indices, names=names), expression


def _names(expression: Expression, part: Part, scope: Scope) -> tuple[t.Named, ...]:
    """The defined names that an answer may use: pₖ for any k, although the question has only p₁."""
    definitions = [one for group in scope.definitions.values() for one in group]
    wanted = [one for one in definitions if one.head.arguments is None and not one.literal() and not one.guards]
    if not wanted or len(wanted) > _MOST_NAMES:
        return ()
    try:
        again = read_together([part], lambda cx: cx.read(part.node), scope, wanted)
    except InputError:
        return ()
    return again.names if again.term == expression.term else ()


def _listed(node: s.Node) -> list[s.Node]:
    """The items of a list, however it is nested. Of p₁, …, pₙ the letter stands for all."""
    node = node.body if isinstance(node, s.Brackets) and node.left in "({" else node
    if not isinstance(node, s.Listing):
        return [node]
    if any(map(is_dots, node.items)) and isinstance(node.items[0], s.Scripts):
        return [node.items[0].base]
    return [inner for item in node.items for inner in _listed(item)]


def _is_equation(node: s.Node) -> bool:
    return isinstance(node, s.Chain) and all(sign.name == "=" for sign in node.relations)


def _equations(part: Part) -> Iterator[s.Node]:
    """a = b = c is a = c and b = c."""
    node = part.node
    if isinstance(node, s.Logic) and all(sign.name == "and" for sign in node.connectives):
        yield from (found for operand in node.operands for found in _equations(replace(part, node=operand)))
    elif isinstance(node, s.Chain) and _is_equation(node):
        yield from (
            replace(node, sides=(side, node.sides[-1]), relations=node.relations[:1]) for side in node.sides[:-1]
        )
    else:
        raise error_in("only an equation can be solved: this needs an $=$", part, "no-equation")


def _operator(node: s.Node) -> s.Node:
    while isinstance(node, s.Chain | s.Sum | s.Product):
        node = (
            node.sides[-1]
            if isinstance(node, s.Chain)
            else (node.terms if isinstance(node, s.Sum) else node.factors)[0]
        )
    return node


def _optimum(
    part: Part, named: Sequence[Part], constraints: Sequence[Part], scope: Scope
) -> tuple[_Outline, Scope] | None:
    """The parts of "min over x of f". The objective runs to the end, unless another extremum begins a term of it."""
    node, goal = part.node, extremum(_operator(part.node))
    later = node.terms[1:] if isinstance(node, s.Sum) else ()
    if goal is None or any(extremum(_operator(term)) for term in later) or (named and isinstance(node, s.Chain)):
        return None
    items: list[s.Node] = []
    while extremum(operator := _operator(node)) == goal and (objective := objective_of(node)):
        if isinstance(operator, s.Scripts) and operator.sup:
            return None
        items += _listed(operator.sub) if isinstance(operator, s.Scripts) and operator.sub else []
        node = objective
    unknowns = [item for item in items if not isinstance(item, s.Chain)]
    for item in (item for item in items if isinstance(item, s.Chain)):
        subject = item.sides[len(item.sides) > 2]
        if item.relations[0].name == "in" or all(map(mention_of, items_of(subject))):
            unknowns += [one for one in items_of(subject) if one not in unknowns and mention_of(one)]
        elif not unknowns:
            unknowns += [one for one in s.walk(subject) if mention_of(one)][:1]
        if _is_equation(item):
            constraints = [*constraints, Part(item, part.source)]
        else:
            scope = scope.assuming(Part(item, part.source))
    written = [Part(one, part.source) for one in unknowns] or named
    if node is part.node or not written:
        return None
    equations = [replace(one, node=link) for one in constraints for link in _equations(one)]
    return _Outline(cast(Goal, goal), [replace(part, node=node)], written, equations), scope


def _read(outline: _Outline, scope: Scope) -> tuple[Question, Expression] | None:
    """None if an unknown is no real symbol, as the i of "max over i" is not."""

    def piece(cx: Context) -> Term:
        read = Context.condition if outline.goal == "solution" else Context.read
        main = [read(replace(cx, source=part.source), part.node) for part in outline.main]
        unknowns = [replace(cx, source=part.source).read(part.node) for part in outline.unknowns]
        tests = [close_statement(replace(cx, source=one.source), one.node, one.guards) for one in outline.constraints]
        if outline.goal != "solution" and shape_of(main[0]):
            raise shapes.clash(cx, "only numbers can be compared", main[0])
        if len(main) == len(unknowns) == 1 and isinstance(main[0], t.Rel):
            _as_many_equations(cx, main[0].left, unknowns[0])
        return t.And((t.And(tuple(main)), t.And(tuple(unknowns)), t.And(tuple(tests))))

    expression = read_together([*outline.main, *outline.unknowns, *outline.constraints], piece, scope)
    assert isinstance(expression.term, t.And)
    main, unknowns, tests = (cast(t.And, group).conditions for group in expression.term.conditions)
    term = t.And(main) if outline.goal == "solution" else main[0]
    question = Question(outline.goal, term, expression.givens, expression.indices, (), tests)
    for unknown, part in zip(unknowns, outline.unknowns, strict=True):
        if isinstance(unknown, t.Named) and isinstance(unknown.label, t.Var):
            raise error_in(f"${to_latex(unknown)}$ is defined, so it is no unknown", part, "no-unknown")
        if (found := _with_unknown(question, unknown)) is None:
            return None
        question = found
        if symbol_of(question.unknowns[-1]) not in free_symbols(t.And((question.term, *question.constraints))):
            raise error_in(f"${to_latex(unknown)}$ does not occur in the formula", part, "no-unknown")
    return question, expression


def _as_many_equations(cx: Context, side: Term, unknown: Term) -> None:
    """Where nothing says otherwise, the A of Ax = b is square."""
    if (is_column(side) and is_column(unknown)) or (is_matrix(side) and is_matrix(unknown)):
        shapes.same_shape(cx, side, unknown, thin=False)


def _with_unknown(question: Question, unknown: Term) -> Question | None:
    match unknown:
        case t.Pow(t.Var(symbol, ()), t.TWO) if symbol.domain == "real" and not symbol.shape:
            return _in_square(question, symbol)
        case t.Var(symbol, ()) if symbol not in free_symbols(question.term):
            unknown = _all_members(symbol.name, question.term) or unknown
        case t.Const():  # the π of a mixture's weights πₖ
            unknown = _all_members(to_latex(unknown), question.term) or unknown
    array = unknown.array if isinstance(unknown, t.Entry) else unknown
    if not isinstance(array, t.Var) or array.symbol.domain != "real":
        return None
    assert isinstance(unknown, t.Var | t.Entry)
    if isinstance(unknown, t.Var) and _is_one_of_several(unknown, question):
        return _set_apart(question, unknown)
    overs = {over.symbol: over for over in question.overs}
    for place, index in enumerate(unknown.indices):
        if isinstance(index, t.Var) and (summed := _summed_over(unknown, place, question.term)):
            known = overs.get(index.symbol)
            overs[index.symbol] = known if known and known.high else Over(index.symbol, summed.low, summed.high)
    return replace(question, overs=tuple(overs.values()), unknowns=(*question.unknowns, unknown))


def _is_one_of_several(member: t.Var, question: Question) -> bool:
    """Whether other members of its family occur, as xₜ does beside x₀, and no sum runs over them."""
    whole = t.And((question.term, *question.constraints))
    family = {part for part in walk(whole) if isinstance(part, t.Var) and part.symbol == member.symbol}
    indices = {symbol for part in family for index in part.indices for symbol in free_symbols(index)}
    unbound = indices.isdisjoint(bound_symbols(whole)) and member.symbol not in bound_symbols(whole)
    stated = any(member.symbol in free_symbols(given) for given in question.givens)
    return len(family) > 1 and member in family and unbound and not stated


def _set_apart(question: Question, member: t.Var) -> Question:
    """The question with a symbol of its own for this member."""
    text = to_latex(member)
    own = t.Var(t.Symbol(text, shape_of(member), template=text))

    def changed(term: Term) -> Term:
        return rewrite(term, lambda part: own if part == member else part)

    constraints = tuple(map(changed, question.constraints))
    return replace(question, term=changed(question.term), unknowns=(*question.unknowns, own), constraints=constraints)


def _in_square(question: Question, symbol: t.Symbol) -> Question:
    """The question in terms of σ², for a positive σ."""
    square = t.Var(replace(symbol, sup="2"))

    def changed(term: Term) -> Term:
        return _by_square(substitute(term, {symbol: t.Apply("sqrt", (square,))}), square)

    givens = [changed(given) for given in question.givens if given != t.Rel(">", t.Var(symbol), t.ZERO)]
    return replace(
        question,
        term=changed(question.term),
        givens=(*givens, t.Rel(">", square, t.ZERO)),
        unknowns=(*question.unknowns, square),
        constraints=tuple(map(changed, question.constraints)),
    )


def _by_square(term: Term, square: t.Var) -> Term:
    """The term with (√σ²)² as σ², and with a derivative by σ² taken by this very symbol."""

    def plain(part: Term) -> Term:
        match part:
            case t.Pow(t.Apply("sqrt", (inner,)), t.TWO) if to_latex(inner) == to_latex(square):
                return inner
            case t.Named(label, value):
                return t.Named(_by_square(label, square), value)
            case t.At(body, symbol, value) if value == square:
                return substitute(body, {symbol: square})
        return part

    return rewrite(term, plain)


def _all_members(name: str, term: Term) -> Term | None:
    """pₖ, where "over p" is said of a sum over the pₖ."""
    for part in walk(term):
        if isinstance(part, t.Var | t.Entry) and part.indices and all(isinstance(i, t.Var) for i in part.indices):
            array = part.array if isinstance(part, t.Entry) else part
            if isinstance(array, t.Var) and name in (array.symbol.name, array.symbol.entry):
                return part
    return None


def _summed_over(member: t.Var | t.Entry, place: int, term: Term) -> Over | None:
    """The range of the first sum that runs over this index of the member."""
    for big in (part for part in walk(term) if isinstance(part, t.Big)):
        for part in walk(big.body):
            runs = isinstance(part, t.Var | t.Entry) and part.indices[place : place + 1] == (t.Var(big.over.symbol),)
            if runs and replace(cast(t.Var, part), indices=member.indices) == member:
                return big.over
    return None
