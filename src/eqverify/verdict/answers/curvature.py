"""Why a stationary point is the optimum.

A smooth convex function on a convex region is least wherever it is stationary. So is a function on an interval at its
only stationary point, if it curves upwards there. And a point that meets the constraints is least among those that do,
if it makes the Lagrangian least.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.printing.symbols import visible
from ...core.questions import mentions_any, put, symbol_of
from ...core.shapes import is_column, is_matrix, shape_of
from ...core.sizes import whole
from ...core.terms import ZERO, Symbol, Term
from ...core.tree import children, free_symbols, opened, walk
from ...evaluate.structure import degree
from ...record import record
from ..assumptions import domain
from ..board import Board
from ..derivation import shortest
from .solutions import Point, is_zero

_SMOOTH = frozenset(
    "exp log logb sin cos arctan sinh cosh tanh arsinh erf erfc sigmoid softplus softmax logsumexp sqrt "  # noqa: SIM905
    "logit artanh trace det diag diagonal vec kron".split()
)
_ALGEBRA = (t.Var, t.Named, t.Add, t.Neg, t.Mul, t.Div, t.Entry, t.MatMul, t.Transpose, t.Inverse, t.MatPow, t.Matrix)


@record
class Candidate:
    """A stationary point of `function`, which is to be least there if `sign` is 1, and greatest if it is −1."""

    function: Term
    unknowns: tuple[Term, ...]
    sign: int
    point: Point
    """With the multipliers' values, if the function is a Lagrangian."""
    constraints: tuple[Term, ...]
    only: bool
    """Whether there is no other stationary point."""

    @property
    def optimum(self) -> str:
        return "minimum" if self.sign > 0 else "maximum"

    @property
    def convex(self) -> str:
        return "convex" if self.sign > 0 else "concave"

    def curving(self, bend: Term, *, strict: bool = False) -> Term:
        if is_matrix(bend):
            return t.Definite(bend if self.sign > 0 else _negative(bend), strict)
        if self.sign > 0:
            return t.Rel(">" if strict else ">=", bend, ZERO)
        return t.Rel("<" if strict else "<=", bend, ZERO)

    def sign_of(self, bend: Term, *, strict: bool = False) -> str:
        signs = (r"\succ", r"\prec", "eq") if is_matrix(bend) else (">", "<", "") if strict else (r"\ge", r"\le", "")
        return f"{to_latex(bend)} {signs[self.sign < 0]}{'' if strict else signs[2]} 0"


def _negative(term: Term) -> Term:
    return term.operand if isinstance(term, t.Neg) else t.Neg(term)


def write_reason(board: Board, candidate: Candidate, *, assuming: bool = False) -> bool:
    """Whether the point is shown to be the optimum; if so, the step that says why is written.

    If `assuming`, a curvature whose sign depends on the data is made a condition of the answer.
    """
    region = _region(board, candidate)
    if region is None:
        return False
    # The region is wider than the givens allow, so it may hold stationary points that they ruled out.
    dropped = [given for given in board.givens if given not in region.givens]
    if candidate.only and not all(map(region.proves, dropped)):
        candidate = replace(candidate, only=False)
    if assuming:
        return _by_assumption(region, candidate)
    return any(
        reason(region, candidate) for reason in (_one_at_a_time, _in_the_inverse, _by_convexity, _by_being_alone)
    )


def is_affine(term: Term, unknowns: Sequence[Term]) -> bool:
    symbols = {symbol_of(one) for one in unknowns}
    products = [part for part in walk(term) if isinstance(part, t.Mul | t.MatMul)]
    mixed = any(sum(mentions_any(factor, unknowns) for factor in part.factors) > 1 for part in products)
    return not mixed and all(degree(term, symbol) <= 1 for symbol in symbols)


def _is_convex(condition: Term, unknowns: Sequence[Term]) -> bool:
    match opened(condition)[1]:
        case t.And(parts):
            return all(_is_convex(part, unknowns) for part in parts)
        case t.Rel(operator, left, right) if operator not in ("!=", "approx"):
            return is_affine(t.Add((left, right)), unknowns)
        case t.Definite(matrix):
            return is_affine(matrix, unknowns)
    return not mentions_any(condition, unknowns)


def _corners(term: Term, unknowns: Sequence[Term]) -> list[Term] | None:
    """Conditions that keep a function away from where a root has no slope; None if it may have other corners."""
    found: list[Term] = []
    pending, seen = [term], set()
    while pending:
        if (part := pending.pop()) in seen or not mentions_any(part, unknowns):
            continue
        seen.add(part)
        match part:
            case t.Pow(t.Apply("norm", (inner,)), t.TWO) | t.Pow(t.Apply("pnorm", (inner, t.TWO)), t.TWO):
                pending.append(inner)
            case t.Pow(base, exponent):
                fractional = not free_symbols(exponent) and whole(exponent) is None
                found += [t.Rel(">", base, ZERO)] * fractional
                pending += (base, exponent)
            case t.Apply(function, arguments) if function in _SMOOTH:
                found += [t.Rel(">", arguments[0], ZERO)] * (function == "sqrt")
                pending += arguments
            case t.Big("sum" | "prod", over, body) | t.Stack(over, body) if not over.where or not mentions_any(
                over.where, unknowns
            ):
                if (inside := _corners(body, unknowns)) is None:
                    return None
                found += [t.ForAll(over, one) for one in inside]
            case t.Expect(body):
                pending.append(body)
            case _ if isinstance(part, _ALGEBRA):
                pending += children(part)
            case _:
                return None
    return found


def _region(board: Board, candidate: Candidate) -> Board | None:
    """The board with a convex region as its givens, if there is one that holds every allowed point, and throughout
    which the function is smooth."""
    unknowns = candidate.unknowns
    corners = _corners(candidate.function, unknowns)
    if corners is None:
        return None
    needed = [board.closed(one) for one in domain(candidate.function) if mentions_any(one, unknowns)]
    region = board.within([one for one in (*board.givens, *needed) if _is_convex(one, unknowns)])
    others = [one for one in (*needed, *corners) if one not in region.givens]
    known = _known(board, candidate)
    return region if all(region.proves(one, *known) for one in others) else None


def _known(board: Board, candidate: Candidate) -> list[Term]:
    """What the answer assumes of the data."""
    data = [one for one in domain(candidate.function) if not mentions_any(one, dict(candidate.point))]
    return [*board.assumed, *(one for one in data if not mentions_any(one, candidate.unknowns))]


def _hessian(board: Board, candidate: Candidate) -> tuple[str, Term] | None:
    """How the second derivative is written, and what it is; None where it has more than two axes."""
    function, unknowns = candidate.function, candidate.unknowns
    if any(over.symbol in free_symbols(one) for over in board.overs for one in unknowns):
        return None
    if len(unknowns) == 1 and (is_column(unknowns[0]) or not shape_of(unknowns[0])):
        slope = t.Derivative(function, unknowns[0], "nabla" if shape_of(unknowns[0]) else "partial")
        return to_latex(second := replace(slope, body=slope)), shortest(board, second)
    if any(map(shape_of, unknowns)):
        return None
    rows = (tuple(shortest(board, t.Derivative(t.Derivative(function, a), b)) for b in unknowns) for a in unknowns)
    return rf"\nabla^2 {to_latex(function)}", t.Matrix(tuple(rows))


def _directions(board: Board, candidate: Candidate) -> list[Term]:
    """For each unknown, a symbol like it that is used nowhere."""
    taken = {name for one in visible(t.And((candidate.function, *board.givens))) for name in (one.name, one.entry)}
    letters = (letter for letter in "hdeuvzsrabcfg" if not taken & {letter, letter.upper()})
    found: list[Term] = []
    for place, unknown in enumerate(candidate.unknowns):
        assert isinstance(unknown, t.Var | t.Entry)
        letter = next(letters, "h")
        letter = letter.upper() if is_matrix(unknown) else letter
        family = tuple(over for over in board.overs if t.Var(over.symbol) in unknown.indices)
        name = rf"\mathbf{{{letter}}}" if shape_of(unknown) else letter
        symbol = Symbol(name, shape_of(unknown), family=family, entry=letter, tag=(1 << 19) + place)
        found.append(t.Var(symbol, tuple(t.Var(over.symbol) for over in family)))
    return found


def _along(board: Board, term: Term, candidate: Candidate, directions: Sequence[Term], order: int) -> Term:
    """The derivative of this order in these directions."""
    step = Symbol("t", tag=1 << 19)
    for unknown, direction in zip(candidate.unknowns, directions, strict=True):
        term = put(term, [(unknown, t.Add((unknown, t.Mul((t.Var(step), direction)))))], board.overs)
    for _ in range(order):
        term = t.Derivative(term, t.Var(step), "d")
    return shortest(board, t.At(term, step, ZERO))


def _with_multipliers(board: Board, term: Term, candidate: Candidate) -> Term:
    return put(term, [pair for pair in candidate.point if pair[0] not in candidate.unknowns], board.overs)


def _by_convexity(board: Board, candidate: Candidate) -> bool:
    known = _known(board, candidate)
    hessian = _hessian(board, candidate)
    conclusion = f"{candidate.convex}, so this is the {candidate.optimum}"
    if hessian:
        name, bend = hessian
        at = _with_multipliers(board, bend, candidate)
        shown = f"{name} = {candidate.sign_of(bend)}"
        if at != bend:
            multipliers = [t.Rel("=", *pair) for pair in candidate.point if mentions_any(bend, pair[:1])]
            told = " and ".join(f"${to_latex(one)}$" for one in multipliers if one.left not in candidate.unknowns)
            conclusion = f"at {told} it is {conclusion}"
        if board.proves(candidate.curving(at), *known):
            board.write(conclusion, shown, "proved")
            return True
        if len(candidate.unknowns) == 1 and not candidate.constraints:
            return False
    directions = _directions(board, candidate)
    bend = _along(board, candidate.function, candidate, directions, 2)
    claim = candidate.curving(_with_multipliers(board, bend, candidate))
    names = ", ".join(f"${to_latex(one)}$" for one in directions)
    for unknown, one in zip(candidate.unknowns, directions, strict=True):
        if t.Definite(unknown) in board.givens:  # then H is symmetric, and this trace is ‖U^(−1/2) H U^(−1/2)‖²
            square = t.Apply("trace", (t.MatMul((t.Inverse(unknown), one) * 2),))
            known += [t.Rel("=", one, t.Transpose(one)), t.Rel(">=", square, ZERO)]
    if board.proves(claim, *known):
        shown = f"{hessian[0]} = {candidate.sign_of(hessian[1])}" if hessian else candidate.sign_of(bend)
        board.write(conclusion if hessian else f"its curvature along any {names}: {conclusion}", shown, "proved")
        return True
    gaps = [t.Add((one.left, t.Neg(one.right))) for one in candidate.constraints if isinstance(one, t.Rel)]
    if not gaps or not all(is_affine(gap, candidate.unknowns) for gap in gaps):
        return False
    tangent = [is_zero(_along(board, gap, candidate, directions, 1)) for gap in gaps]
    if not board.proves(claim, *known, *tangent):
        return False
    where = " and ".join(f"${to_latex(one)}$" for one in tangent)
    board.write(f"its curvature along {names} with {where}: {conclusion}", candidate.sign_of(bend), "proved")
    return True


def _in_the_inverse(board: Board, candidate: Candidate) -> bool:
    """A likelihood is not concave in a covariance, but is in its inverse, which runs over the same matrices."""
    [unknown, *others] = candidate.unknowns
    about = [given for given in board.givens if mentions_any(given, [unknown])]
    if others or candidate.constraints or t.Definite(unknown) not in about:
        return False
    inverse = t.Var(replace(symbol_of(unknown), name=r"\boldsymbol{\Lambda}", sub="", sup="", tag=1 << 19))
    function = put(candidate.function, [(unknown, t.Inverse(inverse))])
    cone = board.within([*(given for given in board.givens if given not in about), t.Definite(inverse)])
    changed = replace(candidate, function=function, unknowns=(inverse,), point=())
    if not _region(cone, changed) or not _by_convexity(cone, changed):
        return False
    told = f"in ${to_latex(t.Rel('=', inverse, t.Inverse(unknown)))}$, {board.steps[-1].rule}"
    board.steps[-1] = replace(board.steps[-1], rule=told)
    return True


def _curvature_there(board: Board, candidate: Candidate) -> tuple[str, Term] | None:
    """The second derivative at the only stationary point of a function of one scalar."""
    alone = candidate.only and not candidate.constraints and len(candidate.unknowns) == 1
    if not alone or shape_of(candidate.unknowns[0]) or not (hessian := _hessian(board, candidate)):
        return None
    return hessian[0], shortest(board, put(hessian[1], candidate.point, board.overs))


def _by_being_alone(board: Board, candidate: Candidate) -> bool:
    found = _curvature_there(board, candidate)
    if not found or not board.proves(candidate.curving(found[1], strict=True), *_known(board, candidate)):
        return False
    rule = f"at the only stationary point, so this is the {candidate.optimum}"
    board.write(rule, f"{found[0]} = {candidate.sign_of(found[1], strict=True)}", "proved")
    return True


def _one_at_a_time(board: Board, candidate: Candidate) -> bool:
    """If one unknown's value is best whatever the others are, as a normal law's mean is, settle that one first."""
    written = len(board.steps)
    if not any(
        isinstance(part, t.Div) and mentions_any(part.denominator, candidate.unknowns)
        for part in walk(candidate.function)
    ):
        return False  # without a scale among the unknowns, convexity in all at once is the simpler reason
    for unknown, value in candidate.point if len(candidate.unknowns) > 1 and not candidate.constraints else ():
        others = tuple(one for one in candidate.unknowns if one != unknown)
        apart = not any(mentions_any(given, [unknown]) and mentions_any(given, others) for given in board.givens)
        slope = put(t.Derivative(candidate.function, unknown), [(unknown, value)], board.overs)
        if apart and board.proves(is_zero(slope), *board.assumed):
            first = replace(candidate, unknowns=(unknown,), point=((unknown, value),))
            function = put(candidate.function, first.point, board.overs)
            rest = replace(candidate, function=function, unknowns=others)
            if _by_convexity(board, first):
                rule = f"{candidate.convex} in ${to_latex(unknown)}$, whose best value needs no other unknown"
                board.steps[-1] = replace(board.steps[-1], rule=rule)
                if write_reason(board, rest):
                    return True
            del board.steps[written:]
    return False


def _by_assumption(board: Board, candidate: Candidate) -> bool:
    hessian = _hessian(board, candidate)
    constant = hessian and not mentions_any(hessian[1], [*dict(candidate.point), *candidate.unknowns])
    found = hessian if constant and candidate.only else _curvature_there(board, candidate)
    if not found or not free_symbols(found[1]):
        return False
    condition = candidate.curving(found[1], strict=True)
    # Only conditions that some data meet get a verdict.
    if not board.verdict_on(t.Rel("=", found[1], found[1]), *_known(board, candidate), condition):
        return False
    board.assumed.append(condition)
    rule = f"assumed; then the only stationary point is the {candidate.optimum}"
    board.write(rule, f"{found[0]} = {candidate.sign_of(found[1], strict=True)}")
    return True
