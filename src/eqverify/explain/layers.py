"""One pass of differentiation: as many rules as fit on a line, leaving the inner derivatives standing."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_column, is_matrix, is_row, shape_of
from ..core.terms import ONE, ZERO, Symbol, Term
from ..core.tree import bare, children, rewrite, root_variable, unfold, walk
from ..record import record
from .algebra import broadcast, delta, matmul, mul, power, split, tidy, transpose
from .arrays import Unsupported, entry, gradient, inner, jacobian, selector
from .ink import cost, shows
from .keys import exponent_of
from .rules import Rules, is_formal, logistic_argument

ALL = 1000
"""A depth that no formula reaches."""
_STEP_TAG = 1 << 20
_LONGEST_DIFFERENTIAL = 90
"""The cost of a differential that still fits in the margin."""


@record
class Layers:
    """Differentiates by the variable of `question`. `depth` counts the nonlinear rules that may still be used."""

    question: t.Derivative
    rules: Rules
    step: Symbol | None = None
    """While this is set, the change in the variable is this symbol, and every result is linear in it."""
    patient: bool = False
    """Whether even a linear inner function gets a line of its own."""

    @staticmethod
    def of(question: t.Derivative, *, patient: bool = False) -> Layers:
        rules = Rules(unfold(question.variable), root_variable(question.variable).symbol)
        return Layers(question, rules, patient=patient)

    def pending(self, term: Term) -> Term:
        variable, style = self.question.variable, self.question.style
        if shape_of(variable) and bool(shape_of(term)) != bool(shape_of(self.question.body)):
            style = "partial" if shape_of(term) else "nabla"
        standing = t.Derivative(term, variable, style)
        if self.step is None:
            return standing
        return matmul(standing, t.Var(self.step)) if shape_of(term) else inner(standing, t.Var(self.step))

    def may_stand(self, term: Term) -> bool:
        """Whether the term's derivative can be written down unevaluated. That of a matrix by an array cannot."""
        variable = self.rules.variable
        if self.step is None:
            return True
        if not shape_of(variable):
            return False
        if not shape_of(term):
            return True
        flat = not any(is_matrix(part) and self.rules.moves(part) for part in walk(term))
        return is_column(term) and is_column(variable) and flat

    def is_leaf(self, term: Term) -> bool:
        while isinstance(term, t.Named | t.Transpose | t.Entry):
            term = children(term)[0]
        return isinstance(term, t.Var)

    def is_linear(self, term: Term) -> bool:
        """Whether the derivative just passes through the top of the term."""
        if isinstance(term, t.Add | t.Neg | t.Transpose | t.Expect | t.Matrix | t.Stack):
            return True
        if isinstance(term, t.Big):
            return term.operator == "sum"
        if isinstance(term, t.MatMul):
            return bool(shape_of(term)) and sum(map(self.rules.moves, term.factors)) == 1
        if not isinstance(term, t.Mul | t.Div):
            return False
        product = split(term)
        moving = [item for item in (*product.powers, (product.array(), Fraction(1))) if self.rules.moves(item[0])]
        if len(moving) != 1 or (moving[0][1] < 0 and not exponent_of(moving[0][0])):
            return False
        return power(*moving[0]) != term

    def is_plain(self, term: Term) -> bool:
        """Whether the term is a linear combination of names, whose derivative needs no line of its own."""
        if not self.rules.moves(term) or self.is_leaf(term) or isinstance(term, t.Named):
            return True
        return self.is_linear(term) and all(map(self.is_plain, children(term)))

    def peeled(self, depth: int) -> Term:
        return self.change(tidy(self.question.body), depth)

    def change(self, term: Term, depth: int, own: Term | None = None) -> Term:
        if not self.rules.moves(term):
            return ZERO
        result = self._change(term, depth, own)
        return result if result == ZERO else broadcast(result, shape_of(term))

    def _change(self, term: Term, depth: int, own: Term | None) -> Term:
        if isinstance(term, t.Named) and not (own is term and logistic_argument(term)):
            if self.is_leaf(term) or not self.may_stand(term):
                self.rules.open(term)
                return self.change(term if logistic_argument(term) else tidy(term.value), depth, term)
            return self.pending(term)
        variable = self.rules.variable
        parts = [part for part in children(term) if self.rules.moves(part)]
        if self.step is None and shape_of(variable) and shape_of(term):
            return self.by_differential(term, depth, own)
        if isinstance(term, t.Var):
            return self.leaf(term)
        if isinstance(term, t.Entry) and not self.is_leaf(term):
            inside = entry(tidy(bare(term.array)), term.indices, term.origins)
            if not isinstance(inside, t.Entry):
                self.rules.open(term.array)
                return self.change(inside, depth, term if isinstance(term.array, t.Named) else own)
        linear = self.is_linear(term) or self.is_leaf(term)
        if not linear and depth <= 0 and self.may_stand(term) and not is_formal(term):
            return self.pending(term)
        by_array = shape_of(variable) or (isinstance(variable, t.Entry) and not isinstance(term, t.Entry))
        if self.step is None and by_array and not shape_of(term) and _takes_arrays(term, parts):
            return self.by_differential(term, depth, own)

        def inside_change(part: Term) -> Term:
            if linear or not self.rules.moves(part):
                return self.change(part, depth)
            if depth == 1 and self.patient and self.may_stand(part) and shows(part, lambda p: isinstance(p, t.MatMul)):
                return self.pending(part)
            if depth == 1 and not self.is_plain(part) and self.may_stand(part):
                elementary = not shape_of(part) and all(map(self.is_constant_or_scalar_leaf, children(part)))
                return self.change(part, 1) if elementary else self.pending(part)
            return self.change(part, depth - 1)

        return self.rules.apply(term, inside_change, own)

    def is_constant_or_scalar_leaf(self, term: Term) -> bool:
        return not self.rules.moves(term) or (self.is_leaf(term) and not shape_of(term))

    def leaf(self, term: t.Var) -> Term:
        variable = self.rules.variable
        pairs = zip(term.indices, root_variable(variable).indices, strict=True)
        same = mul(*(delta(mine, other) for mine, other in pairs))
        if self.step is not None:
            return mul(same, t.Var(self.step))
        return mul(same, selector(variable) if isinstance(variable, t.Entry) else ONE)

    def by_differential(self, term: Term, depth: int, own: Term | None) -> Term:
        """Find the differential, which is linear in the change in the variable, and read the derivative off that."""
        variable = self.rules.variable
        whole = root_variable(variable)
        step = Symbol("d", shape_of(whole), template=f"d{to_latex(whole)}", tag=_STEP_TAG)
        before = len(self.rules.used)
        direct = is_matrix(whole) or isinstance(variable, t.Entry)
        linear = replace(self, step=step).change(term, ALL if direct else depth, own)
        if shape_of(term):
            if is_matrix(term) or not is_column(variable):
                raise Unsupported
            return jacobian(transpose(linear) if is_row(term) else linear, step)
        result = gradient(linear, step)
        if isinstance(variable, t.Entry):
            return entry(result, variable.indices, variable.origins)
        if is_matrix(variable) and len(self.rules.used) > before and depth < ALL // 2 and result != ZERO:
            self.rules.used[before:before] = _reading_off(linear, result, step)
        return result


def _reading_off(differential: Term, slope: Term, step: Symbol) -> list[str]:
    """The reason for a gradient G by a matrix W: the differential, brought to the form tr(Gᵀ dW)."""
    product, change = split(slope), t.Var(step)
    links = (*split(transpose(product.array())).chain, change)
    traced = mul(product.scalar(), t.Apply("trace", (t.MatMul(links),)))
    if cost(traced) > _LONGEST_DIFFERENTIAL:
        return []
    enclosed = t.Var(replace(step, template=f"({step.template})"))

    def unambiguous(term: Term) -> Term:
        """(dW) x, since dW x may be taken for d(W x)."""
        if not isinstance(term, t.MatMul):
            return term
        return t.MatMul((*(enclosed if one == change else one for one in term.factors[:-1]), term.factors[-1]))

    forms = [differential, traced] if cost(differential) + cost(traced) < _LONGEST_DIFFERENTIAL else [traced]
    written = " = ".join(dict.fromkeys(to_latex(rewrite(form, unambiguous)) for form in forms))
    return [f"the differential is ${written}$; transpose the factor of ${step.template}$"]


def _takes_arrays(term: Term, moving: list[Term]) -> bool:
    """Whether the rule for this scalar needs the change in an array. ‖u‖² and log det M have rules of their own."""
    match term:
        case t.Pow(t.Apply("norm")) | t.Apply("log", (t.Apply("det") | t.Apply("abs", (t.Apply("det"),)),)):
            return True
        case t.At(body, symbol):
            return bool(symbol.shape) or any(_takes_arrays(part, list(children(part))) for part in walk(body))
    return any(map(shape_of, moving))
