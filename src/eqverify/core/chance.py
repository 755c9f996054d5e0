"""The terms of probability: densities, the sums and means over their variables, and what is stated of them.

A *variable* is a name and has no value: the x of p(x) is the variable x, at the value of the symbol x. Variables with
one `stem`, as x₀, xₜ and x′ have, take their values in one set, of which nothing is known unless `Values` says so.
"""

from __future__ import annotations

from typing import Literal

from .nodes import Node, node
from .terms import Symbol, Term


@node
class Outcome(Node):
    """A variable at a value. With `last`, it is all those from its one index to `last`, and `value` is a `Lambda`."""

    stem: str
    name: str
    indices: tuple[Term, ...]
    value: Term
    last: Term | None = None
    spelling: str = ""
    """The variable's letter, where it is written beside its value as in X = x, or instead of one."""


@node
class Bound(Node):
    """`symbol` runs over all values of a stem. If it is a family, its members from `first` to `last` do, and the
    others are those of the `Lambda` `outside`."""

    symbol: Symbol
    stem: str
    first: Term | None = None
    last: Term | None = None
    outside: Term | None = None


@node
class Density(Term):
    """The density or the probability of `outcomes`, given others, in the one joint distribution that `symbol` has at
    these parameters. It is positive, and smooth in the parameters. A variable that is named twice counts once."""

    symbol: Symbol
    parameters: tuple[Term, ...]
    outcomes: tuple[Outcome, ...]
    given: tuple[Outcome, ...] = ()
    below: int = 0
    """How many of the parameters are written as subscripts."""


@node
class Pdf(Term):
    """The density of a law from the table in `laws`. It is 0 outside the law's support."""

    law: str
    point: Term
    parameters: tuple[Term, ...]


Operator = Literal["sum", "integral", "max", "min", "argmax", "argmin"]


@node
class Across(Term):
    """A sum, an integral or an extremum over all values of variables."""

    operator: Operator
    bounds: tuple[Bound, ...]
    body: Term


@node
class Mean(Term):
    """The sum or integral of `weight` times `body`, where the weight is a density of the bound variables. If that is
    a `Pdf` at the one bound symbol, the symbol runs over the support of its law."""

    bounds: tuple[Bound, ...]
    weight: Term
    body: Term


@node
class Always(Term):
    """A condition that holds at all values of single variables."""

    bounds: tuple[Bound, ...]
    body: Term


@node
class Values(Term):
    """A stem's variables are discrete. They take the `listed` values, or the integers from `low` to `high`."""

    stem: str
    listed: tuple[Term, ...] = ()
    low: Term | None = None
    high: Term | None = None
    of_events: bool = False
    """They are the indicators of named events, so that their values go without saying."""


@node
class Separate(Term):
    """The variables on the `left` are independent of those on the `right`, `given` others. Values play no part."""

    left: tuple[Outcome, ...]
    right: tuple[Outcome, ...]
    given: tuple[Outcome, ...] = ()
    under: Symbol | None = None
    """The distribution that it is said of; None for the one that the variables really have."""


@node
class Copies(Term):
    """The variables of these stems at different indices are independent, given all variables that have no index.
    If they are `identical`, they also have one distribution, which a variable of the stem with no index has too."""

    stems: tuple[str, ...]
    identical: bool = True


@node
class SameLaw(Term):
    """Two random terms are equal in distribution."""

    left: Term
    right: Term


@node
class UpTo(Term):
    """The sides are equal but for a factor, or a term, that stays the same as the free `variables` change."""

    freedom: Literal["factor", "term"]
    left: Term
    right: Term
    variables: tuple[Term, ...]


Quality = Literal["convex", "concave", "smooth", "lipschitz"]


@node
class Regular(Term):
    """The `Lambda` of one argument has a quality. A `constant` makes it strongly convex or concave, or is the
    Lipschitz constant of the gradient (`smooth`) or of the function."""

    function: Term
    quality: Quality
    constant: Term | None = None
