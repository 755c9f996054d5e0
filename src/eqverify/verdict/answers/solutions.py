"""The solutions of equations. Each move is checked as an identity, so no solution is lost; and each solution is put
back into the equations, so none is spurious."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.functions import apply
from ...core.printing import to_latex
from ...core.printing.pieces import enclose
from ...core.questions import mentions_any, put
from ...core.shapes import shape_of
from ...core.terms import Term
from ...core.tree import free_symbols, substitute
from ...explain.solving import Elimination, Move, eliminate
from ...record import record
from ...results import Verdict
from ..assumptions import domain
from ..board import Board, Unconfirmed
from ..derivation import has_derivative, shortest

_NEXT = "the next equation"

Point = tuple[tuple[Term, Term], ...]
"""Unknowns with their values."""


class Contradiction(Unconfirmed):
    """The equations are proved to have no solution."""


@record
class Solutions:
    points: tuple[Point, ...]
    """All of them. An unknown that they leave out may have any value."""
    eigenvectors: tuple[Term, Term] | None = None
    """If there are no points: the eigenvector equation that the first equation comes to, and its eigenvalue."""
    conditions: tuple[Term, ...] = ()
    """The equations that turned out to have no unknown. They follow from the givens, or have been assumed."""


def solve(
    board: Board, equations: Mapping[Term, str], unknowns: Sequence[Term], *, conditional: bool = False
) -> Solutions:
    """`equations` gives the reason for each. If `conditional`, one that turns out to have no unknown is assumed."""
    inside = [board.closed(one) for one in domain(t.And(tuple(equations))) if mentions_any(one, unknowns)]
    inner = board.within([*board.givens, *inside])
    found = board.propose(lambda: eliminate(list(equations), unknowns, inner.givens, board.overs))
    _write_moves(inner, found, equations, unknowns)
    if found.eigenvalue:
        return Solutions((), (found.left[0], found.eigenvalue))
    standing = [*found.solved, *found.left]
    if any(isinstance(one, t.Or) for one in standing) and any(mentions_any(one, unknowns) for one in found.left):
        return Solutions(_by_cases(board, found, unknowns))
    conditions = tuple(map(_unsigned, found.left))
    for left in conditions:
        if board.proves(t.Not(left)):
            raise Contradiction(f"there is no solution, since ${to_latex(left)}$ never holds", "no-solution")
        if mentions_any(left, unknowns):
            raise Unconfirmed(f"no way was found to solve ${to_latex(left)}$", "not-solved")
        if not board.proves(left):
            if not conditional:
                raise Unconfirmed(f"the unknown drops out, and ${to_latex(left)}$ is left", "no-solution")
            board.assumed.append(left)
    if not found.solved:
        raise Unconfirmed("this holds whatever the unknown is", "not-solved")
    points = tuple(_substituted_back(board, found.solved, option, unknowns) for option in _options(found.solved[-1]))
    for point in points:
        _put_back(board, point, list(equations), inside)
    return Solutions(points, conditions=conditions)


def _by_cases(board: Board, found: Elimination, unknowns: Sequence[Term]) -> tuple[Point, ...]:
    """The solutions in each case of the one disjunction. A case is worked out and checked aside, and takes one line."""
    [cases] = (one for one in (*found.solved, *found.left) if isinstance(one, t.Or))
    known = [one for one in found.solved if isinstance(one, t.Rel)]
    order = list(dict.fromkeys([*(one.left for one in known), *unknowns]))
    points: list[Point] = []
    for case in _options(cases):
        equations = dict.fromkeys([*known, case, *(one for one in found.left if one != cases)], "")
        aside = replace(board, steps=[], verdicts=set())
        try:
            values = [dict(point) for point in solve(aside, equations, order).points]
        except Contradiction:
            board.write(
                "this case contradicts the other equations", to_latex(case), max(aside.verdicts, default="proved")
            )
            continue
        if not values or any(len(one) < len(unknowns) for one in values):
            raise Unconfirmed(f"the case that ${to_latex(case)}$ was not settled", "not-solved")
        new = [tuple((unknown, one[unknown]) for unknown in unknowns) for one in values]
        listed = r" \lor ".join(values_of(unknowns, point, named=True) for point in new)
        board.write(f"if ${to_latex(case)}$", listed, max(aside.verdicts))
        points += new
    if not points:
        raise Contradiction("there is no solution in any of the cases", "no-solution")
    return tuple(dict.fromkeys(points))


def _unsigned(equation: Term) -> Term:
    match equation:
        case t.Rel("=", t.Neg(left), t.ZERO):
            return t.Rel("=", left, t.ZERO)
    return equation


def _options(statement: Term) -> list[t.Rel]:
    options = statement.conditions if isinstance(statement, t.Or) else (statement,)
    if not all(isinstance(option, t.Rel) and option.operator == "=" for option in options):
        raise Unconfirmed
    return [option for option in options if isinstance(option, t.Rel)]


def _write_moves(board: Board, found: Elimination, equations: Mapping[Term, str], unknowns: Sequence[Term]) -> None:
    standing: list[Term] = list(equations)
    unwritten = dict(equations)
    last = None
    for move in found.moves:
        if move.source not in standing or any(one not in standing or one == move.source for one in move.putting):
            raise Unconfirmed
        verdict = _checked(board, move, unknowns)
        standing[standing.index(move.source)] = move.statement
        text, [source, *_] = to_latex(move.statement), _options(move.source)
        if (reason := unwritten.pop(move.source, None)) is not None:
            if len(equations) > 1 and has_derivative(source.left) and source.right == _options(move.statement)[0].right:
                board.write(reason or move.rule, f"{to_latex(source.left)} = {text}", verdict)
                last = move.statement
                continue
            board.write(reason or _NEXT * bool(last), to_latex(move.source))
            last = move.source
        board.write(move.rule, text, verdict, r"\iff" * (move.source == last))
        last = move.statement
    for equation, reason in unwritten.items():
        board.write(reason or _NEXT * bool(last), to_latex(equation))
    if sorted(map(id, standing)) != sorted(map(id, (*found.solved, *found.left))):
        raise Unconfirmed


def _gap(equation: t.Rel) -> Term:
    return t.Add((equation.left, t.Neg(equation.right)))


def _checked(board: Board, move: Move, unknowns: Sequence[Term]) -> Verdict:
    """The verdict on whether the move's statement follows from its source."""
    sources, options = _options(move.source), _options(move.statement)
    if len(sources) > 1:
        ruled_out = [replace(one, operator="!=") for one in sources if one not in options]
        return board.confirm(t.And(tuple(ruled_out)))
    [source] = sources
    if move.function:
        [option], [side] = options, move.function.parameters
        pairs = ((source.left, option.left), (source.right, option.right))
        board.assumed += filter(None, [move.condition])
        return board.confirm(
            t.And(tuple(t.Rel("=", substitute(move.function.body, {side: old}), new) for old, new in pairs))
        )
    old = put(_gap(source), [(one.left, one.right) for one in move.putting], board.overs)
    for place, (base, exponent) in enumerate((*move.before, *move.after)):
        if exponent < 0:
            _divide_by(board, base, _gap(source), unknowns)
        if not shape_of(base):
            old = t.Mul((t.Pow(base, t.Num(exponent)), old))
        else:
            matrix = base if exponent > 0 else t.Inverse(base)
            old = t.MatMul((matrix, old) if place < len(move.before) else (old, matrix))
    degrees = move.degrees or (1,) * len(options)
    new = t.Mul(tuple(_gap(one) for one, times in zip(options, degrees, strict=True) for _ in range(times)))
    return board.confirm(t.Rel("=", new, old))


def _divide_by(board: Board, divisor: Term, gap: Term, unknowns: Sequence[Term]) -> None:
    """A divisor that is not 0 is a condition of the answer. One that holds an unknown could hide a solution."""
    condition = t.Rel("!=", apply("det", divisor) if shape_of(divisor) else divisor, t.ZERO)
    if not mentions_any(divisor, unknowns):
        board.assumed.append(condition)
        return
    if board.proves(condition):
        return
    # In λp = c, the λ is not 0 unless c is.
    rest = shortest(board, put(gap, [(divisor, t.ZERO)], board.overs)) if divisor in unknowns else gap
    if mentions_any(rest, unknowns) or board.proves(is_zero(rest)):
        raise Unconfirmed(f"the case that ${to_latex(replace(condition, operator='='))}$ was not settled", "not-solved")
    board.assumed.append(replace(is_zero(rest.operand if isinstance(rest, t.Neg) else rest), operator="!="))


def is_zero(term: Term) -> t.Rel:
    return t.Rel("=", term, t.Filled("zeros", shape_of(term)) if shape_of(term) else t.ZERO)


def _substituted_back(board: Board, solved: Sequence[Term], last: t.Rel, unknowns: Sequence[Term]) -> Point:
    values = [(last.left, last.right)]
    for statement in reversed(solved[:-1]):
        [one] = _options(statement)
        value = one.right
        if used := [(unknown, known) for unknown, known in values if mentions_any(value, [unknown])]:
            value = shortest(board, put(value, used, board.overs))
            told = [t.Rel("=", *pair) if isinstance(solved[-1], t.Or) else pair[0] for pair in used]
            rule = "put in " + " and ".join(f"${to_latex(term)}$" for term in told)
            board.write(rule, to_latex(t.Rel("=", one.left, value)), "proved")
        values.append((one.left, value))
    found = dict(values)
    if len(found) < len(values) or any(mentions_any(value, found) for value in found.values()):
        raise Unconfirmed
    return tuple((unknown, found[unknown]) for unknown in unknowns if unknown in found)


def _put_back(board: Board, point: Point, equations: Sequence[Term], inside: Sequence[Term]) -> None:
    """Check that the point solves the equations. What the givens ask of it becomes a condition of the answer."""
    about = [given for given in (*board.givens, *inside) if mentions_any(given, dict(point))]
    free = board.within([given for given in board.givens if given not in about])
    asked = [at_point(free, given, point) for given in about]
    verdict = free.verdict_on(put(t.And(tuple(equations)), point, board.overs), *board.assumed, *asked)
    if verdict is None:
        told = ", ".join(f"${to_latex(t.Rel('=', *pair))}$" for pair in point)
        raise Unconfirmed(f"the steps lead to {told}, which was not found to meet the conditions", "no-solution")
    board.verdicts.add(verdict)
    board.assumed += asked


def at_point(board: Board, condition: Term, point: Point) -> Term:
    """What a condition on the unknowns says of their values."""
    match condition:
        case t.ForAll(over, body):
            inner = at_point(board.within(board.givens, [over]), body, point)
            return replace(condition, body=inner) if over.symbol in free_symbols(inner) else inner
        case t.Rel(operator, left, right):
            return t.Rel(operator, *(shortest(board, put(side, point, board.overs)) for side in (left, right)))
    return put(condition, point, board.overs)


def values_of(unknowns: Sequence[Term], point: Point, *, named: bool = False) -> str:
    """The unknowns' values in LaTeX, as a tuple if there are several. One that has none stands for itself."""

    def listed(terms: Sequence[Term]) -> str:
        return to_latex(terms[0]) if len(terms) == 1 else enclose(", ".join(map(to_latex, terms)))

    return f"{listed(unknowns)} = " * named + listed([dict(point).get(unknown, unknown) for unknown in unknowns])


def as_set(texts: Sequence[str]) -> str:
    return enclose(", ".join(texts), r"\{", r"\}")


def as_term(unknowns: Sequence[Term], point: Point) -> Term:
    """The value of one unknown; for several, the equations that give theirs."""
    stated = tuple(t.Rel("=", unknown, dict(point)[unknown]) for unknown in unknowns if unknown in dict(point))
    return stated[0].right if len(unknowns) == 1 else t.And(stated)
