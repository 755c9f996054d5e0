"""Least and greatest values: set the derivatives of the objective, or of its Lagrangian, to zero; solve; say why."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from ...core import terms as t
from ...core.functions import apply
from ...core.printing import to_latex
from ...core.printing.symbols import visible
from ...core.questions import Question, axes, mentions_any, put, symbol_of, whole_value
from ...core.shapes import is_column, shape_of
from ...core.terms import ZERO, Symbol, Term
from ...core.tree import bare, free_symbols, opened, walk
from ...evaluate.structure import degree
from ...explain.algebra import add, summands
from ...explain.arrays import new_index
from ...explain.gathering import gathered
from ...explain.rational import positive_first
from ...record import record
from ..assumptions import domain
from ..board import Board, Unconfirmed
from ..derivation import shortest, work_out
from .curvature import Candidate, write_reason
from .solutions import Contradiction, Point, Solutions, as_set, as_term, at_point, is_zero, solve, values_of

_MULTIPLIERS = (r"\lambda", r"\nu", r"\alpha", r"\beta", r"\mu", r"\eta", r"\gamma", r"\rho", r"\xi", r"\zeta")


@record
class Found:
    asked: str
    """The question, in LaTeX."""
    latex: str
    term: Term | None
    remark: str = ""
    """Set if the answer is an equation that the optimum meets, and not its value."""


def optimum(board: Board, question: Question) -> Found:
    """Equations among the givens constrain the unknowns as those after "subject to" do."""
    about = [given for given in board.givens if mentions_any(given, question.unknowns)]
    stated = [given for given in about if _is_equation(given) and not _is_symmetry(given)]
    constraints = tuple(map(_squared, (*question.constraints, *stated)))
    board = board.within([given for given in board.givens if given not in stated])
    board, unknowns = _by_entries(board, question)
    objective = _named(board, question, "fgJF", question.term, "the objective")
    function = _logarithm(board, question, objective) if not constraints else objective
    multipliers = tuple(_multipliers(board, question, constraints))
    if constraints:
        function = _lagrangian(board, question, function, constraints, multipliers)
    sign = 1 if question.goal.endswith("min") else -1
    equations: dict[Term, str] = {}
    for unknown in unknowns:
        body = function if function == question.term or len(unknowns) + len(constraints) > 1 else bare(function)
        slope = t.Derivative(body, unknown, "nabla" if shape_of(unknown) else "partial")
        equations[is_zero(slope)] = f"stationary in ${to_latex(unknown)}$"
    equations |= dict.fromkeys(constraints, "the constraint")
    try:
        found = solve(board, equations, (*unknowns, *multipliers), conditional=len(equations) > 1)
    except Contradiction as failure:
        raise Unconfirmed("there is no stationary point", failure.code) from failure
    asked = _asked(question, objective, constraints)
    if found.eigenvectors:
        return _eigenvectors(board, asked, question, objective, function, constraints, found)
    # Where the function does not vary with an unknown once the others are best, only those others need a reason.
    fixed = tuple(one for one in unknowns if one in dict(found.points[0]))
    candidates = [Candidate(function, fixed, sign, one, constraints, len(found.points) == 1) for one in found.points]
    points = _best(board, candidates)
    for given, point in product((one for one in about if one not in stated and _has_boundary(one)), points):
        if not board.proves(
            condition := at_point(board, given, point), *(c for c in board.assumed if not _has_boundary(c))
        ):
            message = f"the stationary point may not meet ${to_latex(condition)}$, and boundaries are not searched"
            raise Unconfirmed(message, "stationary-point")
    if question.goal.startswith("arg"):
        return _places(board, asked, question, points)
    value = put(bare(question.term), points[0], board.overs)
    board.write("put in the stationary point", f"{asked} = {to_latex(value)}")
    settled = [board.closed(one) for one in found.conditions]
    board = board.within([*board.givens, *settled])
    value = _without(board, work_out(board, value, most=4), unknowns)
    return Found(asked, to_latex(value), value)


def _without(board: Board, value: Term, unknowns: Sequence[Term]) -> Term:
    """The value without the unknowns that make no difference to it, as the slacks of a soft margin make none."""
    left = [one for one in unknowns if mentions_any(value, [one])]
    if not left:
        return value
    rest = positive_first(add(*(part for part in summands(value) if not mentions_any(part, left))))
    rule = "the terms in " + " and ".join(f"${to_latex(one)}$" for one in left) + " cancel"
    board.write(rule, to_latex(rest), board.confirm(t.Rel("=", value, rest)), "=")
    return rest


def _is_equation(condition: Term) -> bool:
    return isinstance(stated := opened(condition)[1], t.Rel) and stated.operator == "="


def _is_symmetry(condition: Term) -> bool:
    return isinstance(condition, t.Rel) and t.Transpose(condition.left) == condition.right


def _has_boundary(condition: Term) -> bool:
    """Whether an optimum may lie on the edge of where this holds, and so need not be stationary."""
    match opened(condition)[1]:
        case t.And(parts):
            return any(map(_has_boundary, parts))
        case t.Rel("<" | ">" | "!=") | t.Definite(_, True):
            return False
    return True


def _squared(constraint: Term) -> t.Rel:
    """‖w‖ = 1 as ‖w‖² = 1, which is smooth."""
    match constraint:
        case t.Rel("=", t.Apply("norm") | t.Apply("pnorm", (_, t.TWO)) as length, t.Num(value)) if value > 0:
            return t.Rel("=", t.Pow(length, t.TWO), t.Num(value**2))
        case t.Rel():
            return constraint
    raise Unconfirmed(
        "a constraint for each value of an index cannot be worked out; write it with arrays", "not-solved"
    )


def _by_entries(board: Board, question: Question) -> tuple[Board, tuple[Term, ...]]:
    """A vector whose entries the objective takes one by one, and not as a quadratic, is solved for entry by entry."""
    unknowns: list[Term] = []
    for unknown in question.unknowns:
        entries = [part for part in walk(question.term) if isinstance(part, t.Entry) and part.array == unknown]
        whole = [part for part in walk(question.term) if isinstance(part, t.MatMul) and mentions_any(part, [unknown])]
        if is_column(unknown) and entries and not whole and (question.constraints or _is_curved(question, unknown)):
            index = new_index(question.term, *question.constraints)
            unknown = replace(entries[0], indices=(t.Var(index),))
            board = board.within(board.givens, axes(unknown, [index]))
        unknowns.append(unknown)
    return board, tuple(unknowns)


def _is_curved(question: Question, unknown: Term) -> bool:
    return degree(question.term, symbol_of(unknown)) > 2


def _taken(board: Board, question: Question) -> set[str]:
    parts = t.And((question.term, *question.constraints, *board.givens, *board.names))
    labels = [part.label for part in walk(parts) if isinstance(part, t.Named)]
    return {name for symbol in visible(t.And((parts, *labels))) for name in (symbol.name, symbol.entry)}


def _named(board: Board, question: Question, names: Sequence[str], value: Term, rule: str, *more: Term) -> Term:
    """The value under a new name, unless it has one."""
    if isinstance(value, t.Named):
        return value
    taken = _taken(board, question)
    name = next((one for one in names if one not in taken), names[0] + "'")
    arguments = (*question.unknowns, *more)
    indexed = any(over.symbol in free_symbols(one) for over in board.overs for one in arguments)
    symbol = Symbol(name, arguments=None if indexed else tuple(map(shape_of, arguments)))
    named = t.Named(t.Var(symbol) if indexed else t.Call(symbol, arguments), value)
    board.write(rule, to_latex(t.Rel("=", named, value)))
    return named


def _logarithm(board: Board, question: Question, objective: Term) -> Term:
    """A positive product, such as a likelihood, has its optimum where its logarithm has."""
    body = bare(objective)
    factors = [bare(one) for one in (body.factors if isinstance(body, t.Mul) else [body])]
    powers = sum(isinstance(one, t.Pow) and bool(free_symbols(one.exponent)) for one in factors)
    multiplied = powers > 1 or any(isinstance(one, t.Big) and one.operator == "prod" for one in factors)
    if not multiplied or not board.proves(t.Rel(">", objective, ZERO), *domain(objective)):
        return objective
    rule = "the logarithm is increasing, so it has the same optimum"
    return _named(board, question, (r"\ell", "g", "G"), apply("log", body), rule)


def _multipliers(board: Board, question: Question, constraints: Sequence[t.Rel]) -> Iterator[Term]:
    taken = _taken(board, question)
    letters = [letter for letter in _MULTIPLIERS if not taken & {letter, rf"\boldsymbol{{{letter}}}"}]
    for place, constraint in enumerate(constraints):
        letter, sub = (letters[place], "") if len(constraints) <= len(letters) else (r"\lambda", str(place + 1))
        shape = shape_of(constraint.left) or shape_of(constraint.right)
        yield t.Var(Symbol(rf"\boldsymbol{{{letter}}}" if shape else letter, shape, sub=sub, entry=letter, tag=1 << 19))


def _gap(constraint: t.Rel) -> Term:
    if constraint.right == ZERO or (isinstance(constraint.right, t.Filled) and constraint.right.kind == "zeros"):
        return constraint.left
    left = constraint.left.terms if isinstance(constraint.left, t.Add) else (constraint.left,)
    return t.Add((*left, t.Neg(constraint.right)))


def _lagrangian(
    board: Board, question: Question, objective: Term, constraints: Sequence[t.Rel], multipliers: Sequence[Term]
) -> Term:
    terms = list(body.terms if isinstance(body := bare(objective), t.Add) else [body])
    for multiplier, gap in zip(multipliers, map(_gap, constraints), strict=True):
        price = t.MatMul((t.Transpose(multiplier), gap)) if shape_of(gap) else t.Mul((multiplier, gap))
        terms.append(t.Neg(apply("trace", price) if shape_of(price) else price))
    names = (r"\mathcal{L}", r"\Lambda", r"\mathcal{G}")
    return _named(board, question, names, t.Add(tuple(terms)), "the Lagrangian", *multipliers)


def _asked(question: Question, objective: Term, constraints: Sequence[Term]) -> str:
    operator = rf"\operatorname*{{{question.goal}}}" if question.goal.startswith("arg") else f"\\{question.goal}"
    below = ", ".join(map(to_latex, question.unknowns))
    below += r" \,:\, " + r",\; ".join(map(to_latex, constraints)) if constraints else ""
    return f"{operator}_{{{below}}} {to_latex(objective)}"


def _best(board: Board, candidates: Sequence[Candidate]) -> list[Point]:
    """The points that are shown to be best: the first that has a reason, and those where the value is the same."""
    for candidate in candidates:
        if write_reason(board, candidate):
            values = [put(one.function, one.point, board.overs) for one in (candidate, *candidates)]
            ties = [board.proves(t.Rel("=", values[0], value), *board.assumed) for value in values[1:]]
            return [one.point for one, tied in zip(candidates, ties, strict=True) if tied or one == candidate]
    first = candidates[0]
    places = " and ".join(f"${values_of(one.unknowns, one.point, named=True)}$" for one in candidates)
    if len(candidates) > 1:
        message = f"the stationary points are {places}; none was shown to be the {first.optimum}"
    elif write_reason(board, other := replace(first, sign=-first.sign)):
        message = f"the only stationary point, {places}, is the {other.optimum} and not the {first.optimum}"
    elif write_reason(board, first, assuming=True):
        return [first.point]
    else:
        message = f"{places} is a stationary point, but it was not shown to be the {first.optimum}"
    raise Unconfirmed(message, "stationary-point")


def _places(board: Board, asked: str, question: Question, points: Sequence[Point]) -> Found:
    points = [_whole(board, question, point) for point in points]
    texts = list(dict.fromkeys(values_of(question.unknowns, point) for point in points))
    if len(texts) > 1:
        board.write("the stationary points with this value", f"{asked} = {as_set(texts)}")
        return Found(asked, as_set(texts), None)
    board.write("the stationary point", f"{asked} = {texts[0]}")
    return Found(asked, texts[0], as_term(question.unknowns, points[0]))


def _whole(board: Board, question: Question, point: Point) -> Point:
    """The point with a value for each unknown as it was asked for: for a vector, not for its entries."""
    values = dict(point)
    for entry, value in point:
        if isinstance(entry, t.Entry) and entry.array in question.unknowns:
            stack = whole_value(entry, value, board.overs)
            assert isinstance(stack, t.Stack)
            values[entry.array] = gathered(stack.over, stack.body)
            board.confirm(t.Rel("=", stack, values[entry.array]))
    if free := [unknown for unknown in question.unknowns if unknown not in values]:
        raise Unconfirmed(f"every value of ${to_latex(free[0])}$ is as good as any other", "not-solved")
    return tuple(values.items())


def _eigenvectors(
    board: Board,
    asked: str,
    question: Question,
    objective: Term,
    lagrangian: Term,
    constraints: Sequence[t.Rel],
    found: Solutions,
) -> Found:
    """For a quadratic form under one such constraint, the objective's value at a stationary point is the eigenvalue."""
    assert found.eigenvectors
    (equation, eigenvalue), vector = found.eigenvectors, question.unknowns[0]
    if len(constraints) == len(question.unknowns) == 1:
        value = shortest(board, t.Mul((eigenvalue, constraints[0].right)))
        slope = t.Div(t.MatMul((t.Transpose(vector), t.Derivative(lagrangian, vector))), t.TWO)
        euler = t.Rel("=", objective, t.Add((value, slope, t.Mul((eigenvalue, _gap(constraints[0]))))))
        if board.proves(euler) and board.proves(t.Rel(">", constraints[0].right, ZERO)):
            rule = f"multiply by ${to_latex(t.Transpose(vector))}$, and use the constraint"
            board.write(rule, to_latex(t.Rel("=", objective, value)), "proved")
            extreme = "smallest" if question.goal.endswith("min") else "largest"
            remark = (
                f"an optimum is the eigenvector that meets the constraint with the {extreme} ${to_latex(eigenvalue)}$"
            )
            board.write(f"so take the {extreme} eigenvalue", to_latex(equation))
            return Found(asked, to_latex(equation), equation, remark)
    raise Unconfirmed(f"the stationary points meet ${to_latex(equation)}$, which was not solved", "stationary-point")
