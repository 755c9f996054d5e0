"""Terms: immutable, inert trees. Nothing simplifies on construction, so `x/x` keeps its domain.

A value is a scalar or a two-dimensional array; a vector is an array with one column. An array whose sizes are both
literally 1 is a scalar, so `xᵀy` is one. Anything with more axes is a family (see `Symbol.family`). Terms are
self-contained: a defined name carries its meaning with it (`Named`), so no back end needs a table of definitions.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

from .nodes import Node as Node
from .nodes import node


class Term(Node):
    """A number, an array or a condition."""


Shape: TypeAlias = tuple[()] | tuple[Term, Term]
Domain = Literal["real", "integer", "size", "dual"]
Slot = Literal["_", "_()", "^", "^()", "^[]", "(", ";", "|", "‖"]


@node
class Symbol(Node):
    """An unknown: a scalar, an array, a family of either, or a function. Binders bind symbols too."""

    name: str
    """The LaTeX of the base, accents included: `\\hat{\\mathbf{w}}`, `\\text{MSE}`, `k'`."""
    shape: Shape = ()
    """Of one member, or of the function's value. It may mention the indices of `family`."""
    domain: Domain = "real"
    """Of every entry. A `size` is a positive integer; a `dual` unit is a formal element whose square is 0."""
    family: tuple[Over, ...] = ()
    """The indices that pick a member. A missing limit means a member at every integer on that side."""
    arguments: tuple[Shape, ...] | None = None
    """The shapes that an unknown function takes; None if this is no function. Unknown functions are smooth."""
    slots: tuple[Slot, ...] = ()
    """Where each index, then each argument, is written. `;`, `|` and `‖` are arguments after that separator."""
    sub: str = ""
    """A subscript that is part of the name, as in `m_{\\text{left}}`."""
    sup: str = ""
    entry: str = ""
    """The base that an array's entries are written with: `x` for `\\mathbf{x}`."""
    random: bool = False
    opaque: bool = False
    """Notation that was not interpreted. It may cancel in a proof, but values chosen for it refute nothing."""
    template: str = ""
    """If set, the whole LaTeX, with `#1`, `#2`... for the indices and then the arguments."""
    tag: int = 0
    """Tells apart symbols that are spelt alike."""
    order: bool = False
    """An order of growth, such as O(h): opaque, and another function in each place where it is written."""

    def __repr__(self) -> str:
        return self.name + (self.sub and f"_{self.sub}") + (self.sup and f"^{self.sup}") + "'" * self.tag


@node
class Over(Node):
    """The integers from `low` to `high` at which `where` holds, as values of `symbol`; none if `high < low`."""

    symbol: Symbol
    low: Term | None
    high: Term | None
    """None is unbounded, as in a series."""
    where: Term | None = None


# Leaves


@node
class Num(Term):
    value: Fraction
    places: int | None = None
    """For a decimal, the places that were printed: 2 for 0.50, and 4 for 0.98%. The value is exact all the same."""


@node
class Const(Term):
    name: Literal["e", "pi", "i", "infinity"]


@node
class Var(Term):
    """A symbol, or one member of a family."""

    symbol: Symbol
    indices: tuple[Term, ...] = ()


@node
class Call(Term):
    """An unknown function's value."""

    symbol: Symbol
    arguments: tuple[Term, ...]
    indices: tuple[Term, ...] = ()


@node
class Named(Term):
    """Shows as `label` and means `value`: a use of a definition. Only printing looks at the label."""

    label: Term
    value: Term


# Arithmetic. All of it is entrywise, and a scalar operand is broadcast.


@node
class Add(Term):
    terms: tuple[Term, ...]


@node
class Neg(Term):
    operand: Term


@node
class Mul(Term):
    """Between two arrays this is the entrywise product."""

    factors: tuple[Term, ...]


@node
class Div(Term):
    numerator: Term
    denominator: Term


@node
class Pow(Term):
    """Defined for a positive base; for base 0 and exponent ≥ 0 (0⁰ = 1); and for a negative base where the
    exponent is an integer, or is written as a constant fraction with an odd denominator."""

    base: Term
    exponent: Term


@node
class Apply(Term):
    """A function from the table in `functions`."""

    function: str
    arguments: tuple[Term, ...]


@node
class Delta(Term):
    left: Term
    right: Term


@node
class Indicator(Term):
    condition: Term


@node
class Cases(Term):
    """The value of the first branch whose condition holds. Undefined if none does and there is no `otherwise`."""

    branches: tuple[tuple[Term, Term], ...]
    """(value, condition) pairs."""
    otherwise: Term | None = None


# Arrays


@node
class Entry(Term):
    """One entry: two indices, or one for a row or a column. `origins` are the first index on each axis."""

    array: Term
    indices: tuple[Term, ...]
    origins: tuple[int, ...]


@node
class MatMul(Term):
    """The matrix product of two or more arrays."""

    factors: tuple[Term, ...]


@node
class Transpose(Term):
    operand: Term


@node
class Inverse(Term):
    operand: Term


@node
class MatPow(Term):
    """A square matrix to an integer power, or a positive definite one to any power."""

    base: Term
    exponent: Term


@node
class Filled(Term):
    kind: Literal["identity", "zeros", "ones"]
    shape: Shape


@node
class Matrix(Term):
    """A literal matrix whose cells are scalars or blocks. Each row's cells are equally high."""

    rows: tuple[tuple[Term, ...], ...]


@node
class Stack(Term):
    """`body` for each index in turn, one below another or side by side: a vector or matrix written with dots."""

    over: Over
    body: Term
    direction: Literal["down", "across"] = "down"


# Binders


@node
class Big(Term):
    """A sum, product or extremum over integers. Products and extrema of arrays are entrywise. Of tied indices,
    `argmax` and `argmin` take the first."""

    operator: Literal["sum", "prod", "max", "min", "argmax", "argmin"]
    over: Over
    body: Term


@node
class Optimum(Term):
    """An extremum over all real values of `symbol` at which `where` holds."""

    operator: Literal["max", "min", "argmax", "argmin"]
    symbol: Symbol
    body: Term
    where: Term | None = None


@node
class Integral(Term):
    """A definite integral. For an array `symbol`, every entry runs between the limits."""

    symbol: Symbol
    low: Term
    high: Term
    body: Term


@node
class Limit(Term):
    symbol: Symbol
    target: Term
    body: Term
    side: Literal["both", "above", "below"] = "both"


@node
class Derivative(Term):
    """`variable` is a `Var`, or an `Entry` of one; all other symbols, members and entries are held fixed, whatever
    the hypotheses say. A scalar's derivative has the variable's shape, a derivative by a scalar has the body's, and
    that of a vector by a vector is the Jacobian (∂yᵢ/∂xⱼ). A Hessian is two of these."""

    body: Term
    variable: Term
    style: Literal["partial", "d", "nabla"] = "partial"


@node
class Lambda(Term):
    """What replaces a family or a function, in `At` or in a substitution: indices first, then arguments."""

    parameters: tuple[Symbol, ...]
    body: Term


@node
class At(Term):
    """`body` where `symbol` has `value`, derivatives being taken first: g′(2) is At(dg(t)/dt, t, 2)."""

    body: Term
    symbol: Symbol
    value: Term


@node
class Rule(Node):
    """`symbol`'s member at these indices is `body`. The first index is the one that the recurrence steps."""

    symbol: Symbol
    over: tuple[Over, ...]
    body: Term


@node
class Recur(Term):
    """A member of a sequence that `rules` define. In their bodies a plain `Var` of a rule's symbol refers back to
    the rules. The first rule that covers a member gives it; one that none covers is a free starting value."""

    member: Var
    rules: tuple[Rule, ...]


@node
class Expect(Term):
    """The mean over the joint law of all random symbols."""

    body: Term


# Conditions


@node
class Rel(Term):
    """Between arrays, `!=` says that some entry differs, and the others hold of every entry."""

    operator: Literal["=", "!=", "<", "<=", ">", ">=", "approx"]
    left: Term
    right: Term


@node
class OneOf(Term):
    element: Term
    values: tuple[Term, ...]


@node
class Definite(Term):
    """Symmetric, and positive definite (`strict`) or semidefinite."""

    matrix: Term
    strict: bool = True


@node
class Distributed(Term):
    """A law from the table in `laws`: of a random symbol in a given, and of any random term in a claim."""

    variable: Term
    law: str
    parameters: tuple[Term, ...]


@node
class Independent(Term):
    """These random symbols, and all the members of those that are families, are mutually independent."""

    symbols: tuple[Symbol, ...]


@node
class And(Term):
    conditions: tuple[Term, ...]


@node
class Or(Term):
    conditions: tuple[Term, ...]


@node
class Not(Term):
    condition: Term


@node
class Implies(Term):
    premise: Term
    conclusion: Term


@node
class Iff(Term):
    left: Term
    right: Term


@node
class ForAll(Term):
    """Closes a free index. If `over.symbol` is not an integer, it runs over the reals (or arrays of them)."""

    over: Over
    body: Term


@lru_cache(maxsize=256)
@lru_cache(maxsize=256)  # a fraction is slow to make and to hash
def number(value: int | Fraction) -> Num:
    return Num(Fraction(value))


ZERO, ONE, TWO = number(0), number(1), number(2)
TRUE, FALSE = And(()), Or(())


def minus(left: Term, right: Term) -> Term:
    return Add((left, Neg(right)))
