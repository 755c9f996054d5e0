r"""The neutral syntax tree: what is on the page, with no decision about what it means.

`parser.parse(source, macros)` returns a `Formula`. Every node has `start` and `end`, offsets into that source (for
text that came from a macro, those of the call). Spans take no part in equality, so equal notation compares equal.

From loosest to tightest: `Formula` > `Clause` > `Listing` > `Logic` > `Chain` > `Sum` > `Product` > `Scripts` and
`Postfix` > atoms. A level with one member is left out, except the first two.

Braces are invisible on the page, so they leave no node and group only where TeX needs them to: `2{x+1}` is `2x+1`.
Sizes (`\left`, `\big`), styles, colours, labels, tags, `\limits` and `\underbrace` captions leave no node either.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field
from operator import is_
from typing import Any, Literal

from ..memory import remembered
from ..record import record, replace

Font = Literal["", "bf", "bm", "rm", "cal", "bb", "sf", "bsf", "frak", "scr", "tt"]
r"""`bf` is `\mathbf`; `bm` is `\boldsymbol`, `\bm` or `\pmb`; `rm` is upright (`\mathrm`, `\text`, `\operatorname`);
`bb` is `\mathbb`, `\mathbbm` or `\mathds`; `bsf` is bold sans, a tensor."""

Hint = Literal["", "vector", "matrix", "tensor", "entry", "random", "random vector", "random matrix", "set", "constant"]
r"""What the name of a notation's macro says and its expansion would lose: `\vA` is a vector, `\mA` a matrix, `\rd` is
random (not a differential), and `\E` and `\I` in mlmath are the constants e and i."""


@record
class Node:
    start: int = field(default=0, compare=False, repr=False, kw_only=True)
    end: int = field(default=0, compare=False, repr=False, kw_only=True)


# Atoms


@record
class Number(Node):
    r"""`digits` is what `Fraction` reads: `1416` for `1{,}416`, `0.50`, `1e-3`. `\mathbf{0}` and `\mathbb{1}` are
    numbers with a font. A plain comma groups thousands (`156,400`) only outside brackets and scripts."""

    digits: str
    font: Font = ""


@record
class Letter(Node):
    r"""`x`, or a command with its backslash: `\theta`, `\varepsilon`, `\ell`. Unicode arrives in this form too.

    Fonts apply letter by letter, so `\mathbf{Ax}` is two letters. `\mathrm{d}` and `\text{J}` are upright letters.
    Plain letters stay apart: `TP` is a product of two whose spans touch.
    """

    name: str
    font: Font = ""
    hint: Hint = field(default="", compare=False)


@record
class Word(Node):
    r"""A name of several letters: `\text{precision}`, `\mathrm{KL}`, `{\rm in}` or `\text{next step}`.

    It is an `operator` if it is written as `\operatorname{tr}`, `\sin`, `\max`, `\Pr`, or a bare `log`, `exp`, `max`...
    `\arg\max`, `arg\,max` and the like are all `argmax`."""

    text: str
    operator: bool = False


@record
class Mark(Node):
    r"""Any other sign that stands as an operand or a prefix. It is a factor of its `Product`, like a letter.

    Big operators: `sum prod int iint iiint oint bigcup bigcap bigoplus bigotimes bigodot`. Others: `partial nabla infty
    top emptyset # exists`, `dots` (`\dots`, `\ldots`, `\cdots`, `...`), `vdots`, `ddots`. Also an operator with no
    operands, under its name in `Operator`: the `*` of `V^*`, `A^+`, `A^\dagger`, `f(\cdot)`, `A_{i,:}`, and `|` or
    `-` as a matrix cell. `\intercal` is `top`.
    """

    name: str


@record
class Blank(Node):
    """Nothing: an empty matrix cell, the inside of `()`, an open end of a slice, or the left of a leading relation."""


@record
class Accent(Node):
    r"""`name` is `hat tilde bar vec backvec dot ddot dddot check breve acute grave ring underline`; wide forms
    (`\widehat`, `\overline`, `\overrightarrow`) have the same names."""

    name: str
    body: Node


@record
class Frac(Node):
    r"""Any of `\frac`, `\dfrac`, `\tfrac`, `\cfrac`, `\nicefrac`, `\over`. Derivatives are fractions here, and the
    physics package's `\dv` and `\pdv` arrive as such."""

    numerator: Node
    denominator: Node


@record
class Binom(Node):
    top: Node
    bottom: Node


@record
class Root(Node):
    body: Node
    index: Node | None = None


@record
class Brackets(Node):
    r"""`left` and `right` are among `( ) [ ] { } | ‖ ⟨ ⟩ ⌊ ⌋ ⌈ ⌉ ⟦ ⟧`, and need not match: `[0, 1)`.

    An evaluation bar, `\left. f \right|` or `f \big|` or `f|` before a subscript, has `left == ""` and `right == "|"`;
    without `\left.` its body is the whole product before it. `\left[ \begin{matrix}...\right]` is a `Matrix`, and
    `\left\{ \begin{array}...\right.` is `Cases`.
    """

    left: str
    body: Node
    right: str


@record
class Matrix(Node):
    r"""Rows may be ragged. `bracket` is the opening one: `(`, `[`, `{`, `|` (a determinant), `‖`, or empty.
    `[X \quad Y]` and `[1 \; 2]` are matrices of one row."""

    rows: tuple[tuple[Node, ...], ...]
    bracket: str = ""


@record
class Cases(Node):
    r"""Rows behind a left brace: branches, or a system of statements. `0 & \text{if } x < 0` is two clauses."""

    rows: tuple[tuple[Clause, ...], ...]


@record
class Reference(Node):
    r"""`\eq{ID}{body}`, `\after{ID}{body}`, `\side{ID}{n}`, and with no body `\rhs`, `\holds`, `\objective`,
    `\constraints`: a part of a catalogue entry. `command` has no backslash; `entry` is the ID as typed."""

    command: str
    entry: str
    body: Node | None = None


# Operators


@record
class Scripts(Node):
    r"""Scripts in either order, or set with `\underset` and `\overset`; `primes` counts `'` and `^\prime`.

    `x_j^{(i)}` is one node; `{x_j}^2` is one inside another. `\sum_{i=1}^n` has the base `Mark("sum")` and the
    subscript `Chain(i = 1)`. `\atop` and `\substack` give a `Listing` with the separator `\\`. `0^+` has the script
    `Mark("+")`.
    """

    base: Node
    sub: Node | None = None
    sup: Node | None = None
    primes: int = 0


@record
class Postfix(Node):
    """`!`, `!!` or `%`."""

    operand: Node
    name: str


@record
class Operator(Node):
    r"""A sign between operands. Its name is empty where there is no sign.

    In a `Product`: `cdot` (also `\gamma . V`), `times`, `*`, `/` (also `\div`), `odot`, `otimes`, `oslash`, `circ`,
    `star`, `bullet`, `mod`. In a `Sum`: `+ - pm mp oplus ominus cup cap setminus`. In a `Chain`: `= != < <= > >= approx
    equiv sim simeq cong propto ll gg lesssim gtrsim in notin ni subset subseteq supset supseteq succ succeq prec preceq
    perp to mapsto gets`, `:=` (also `\triangleq`, `\doteq`, `\overset{def}{=}`), `=:`, `+=`, `-=`, a negated one as
    `not sim`, and outside brackets `:` and `|`. In a `Logic`: `iff implies impliedby and or`. In a `Listing`:
    `, ; | ‖ : \\`.
    """

    name: str
    note: str = ""
    r"""What is written over a relation, as typed: the `!` of `\overset{!}{=}`."""


@record
class Product(Node):
    r"""Factors side by side or joined by multiplicative signs, flat: `operators[k]` follows `factors[k]`.

    Nothing is applied to anything. `\sum_i a_i \cdot \log b(x) \, dx` has the factors `\sum_i`, `a_i`, `\log`, `b`,
    `(x)`, `d`, `x`. An empty operator has the name `""`, or `" "` where the author put a space such as `\,`. A sign
    after a multiplicative sign, a big operator or a function's name (`a \cdot -b c`, `\sum_i -x_i y_i`) makes the rest
    of the product one last factor: a `Sum` of one term.
    """

    factors: tuple[Node, ...]
    operators: tuple[Operator, ...]


@record
class Sum(Node):
    """`signs[k]` precedes `terms[k]`. The first may be empty, and `-x` is a sum of one term."""

    signs: tuple[Operator, ...]
    terms: tuple[Node, ...]


@record
class Chain(Node):
    r"""`relations[k]` follows `sides[k]`. `f : X \to Y` is a chain too.

    Rows that continue one another are one chain. The first side is `Blank` if the formula begins with a relation, or if
    a row does and a condition or another statement stands between it and the row that it continues.
    """

    sides: tuple[Node, ...]
    relations: tuple[Operator, ...]


@record
class Logic(Node):
    r"""`connectives[k]` follows `operands[k]`. `and` binds tighter than `or`, and that than the arrows, so one node
    holds one of those levels. The first operand is `Blank` after a leading `\implies`."""

    operands: tuple[Node, ...]
    connectives: tuple[Operator, ...]


@record
class Not(Node):
    operand: Node


@record
class Listing(Node):
    r"""`separators[k]` follows `items[k]`. Inside brackets and scripts it is flat and binds loosest, as in
    `(y = 1 \mid x; θ)` and `_{i, j = 1}`.

    Outside them, commas gather the names or values on one side of a relation: `u, v \in V` and
    `i = 1, \dots, m` are chains with a listing for a side, while `a = 1, b = 2` is two clauses."""

    items: tuple[Node, ...]
    separators: tuple[Operator, ...]


# Statements


@record
class Text(Node):
    """Prose inside a formula, stripped: `is symmetric`."""

    text: str


Keyword = Literal[
    "",
    "if",
    "otherwise",
    "where",
    "for",
    "for all",
    "subject to",
    "and",
    "or",
    "iff",
    "then",
    "exists",
    "label",
    "remark",
]
r"""`if` is also "when"; `otherwise` "else"; `where` "with", "given", "let"; `for all` "for each", `\forall`;
`subject to` "s.t.", "such that"; `then` "so", "hence", "thus", `\therefore`. A `label` leads a row (`1.`,
`\text{Linear:}`) and a `remark` ends one (`\text{(chain rule)}`); each is one `Text` and states nothing. "Since" is
`if` before a statement, and otherwise starts a remark."""


@record
class Clause(Node):
    r"""A statement, a condition or a phrase. Mostly `parts` is one expression; it is empty for a bare "otherwise", and
    alternates with `Text` in `A \text{ is an } n \times n \text{ matrix}`. Closing punctuation is left out.

    `\underset{w}{\operatorname{minimize}} \quad f(w)` is one expression: a product that starts with a scripted `Word`.
    """

    parts: tuple[Node, ...]
    keyword: Keyword = ""
    after: Literal["", "row", ",", "space"] = ""
    r"""What parts it from the clause before: a new row; a comma, semicolon or full stop; `\quad` or `&`; or nothing."""


@record
class Formula(Node):
    clauses: tuple[Clause, ...]


@remembered
def children(node: Node) -> tuple[Node, ...]:
    """The nodes directly inside, operators included."""
    if isinstance(node, (Letter, Operator, Number, Mark)):
        return ()
    return _nodes_in([getattr(node, name) for name in _parts(node)])


def _parts(node: Any) -> tuple[str, ...]:
    """The names of its fields, but for its span."""
    names: tuple[str, ...] = node.__match_args__
    return names


def _nodes_in(values: Iterable[object]) -> tuple[Node, ...]:
    found: list[Node] = []
    for value in values:
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += _nodes_in(value)
    return tuple(found)


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is inside it, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += children(current)[::-1]


def transform(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with each outermost node for which `change` has an answer replaced by that answer.

    What does not change is shared, with all that has been worked out about it."""
    if found := change(node):
        return found
    old = children(node)
    new = [transform(child, change) for child in old]
    if all(map(is_, old, new)):
        return node
    nodes = iter(new)
    return replace(node, **{name: _filled(getattr(node, name), nodes) for name in _parts(node)})


def _filled(value: Any, nodes: Iterator[Node]) -> Any:
    """The value with each node in it replaced by the next of `nodes`."""
    if isinstance(value, tuple):
        return tuple([_filled(item, nodes) for item in value])
    return next(nodes) if isinstance(value, Node) else value
