"""Operations on terms that check their operands' shapes, and settle unknown sizes on the way."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core import terms as t
from ...core.functions import FUNCTIONS
from ...core.printing import to_latex
from ...core.shapes import dimensions, is_column, is_matrix, is_row, shape_of
from ...core.sizes import whole
from ...core.terms import ONE, ZERO, Symbol, Term
from ...core.tree import bare, free_symbols, fresh, substitute, walk
from ...notation.letters import MATRIX_LETTERS, RANDOM_CAPITALS, TRAILING_VECTORS, VECTORS_IN_TEXT
from ...notation.names import Name
from . import conventions
from .context import Clash, Context, Restart, Use
from .sizes import Firmness, gap, shifted

_LONGEST = 60
_OF_MATRICES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda matrix: t.Apply("expm", (matrix,)),
    "log": lambda matrix: t.Apply("logm", (matrix,)),
    "sqrt": lambda matrix: t.MatPow(matrix, t.Div(ONE, t.TWO)),
}
ENTRY = Symbol("u", tag=-1)
"""Stands for any one entry of an array, until the array is put in its place."""


def describe(cx: Context, term: Term, otherwise: str = "the expression") -> str:
    """`$A$ is $m × n$`, for a message. A term too long to quote is called `otherwise`."""
    text = to_latex(term)
    subject = f"${text}$" if len(text) <= _LONGEST else otherwise
    if not shape_of(term):
        return f"{subject} is a scalar"
    sizes = [cx.run.sizes.resolve(size) for size in dimensions(term)]
    rows, columns = (f"({to_latex(size)})" if isinstance(size, t.Add) else to_latex(size) for size in sizes)
    return rf"{subject} is ${rows} \times {columns}$"


def clash(cx: Context, what: str, *terms: Term) -> Clash:
    """In a text, only declared shapes can clash: a plain letter may be a matrix there, and a bold one a row."""
    symbols = [symbol for term in terms for symbol in free_symbols(term) if symbol.domain == "real"]
    declared = {symbol for key, symbol in cx.run.symbols.items() if cx.run.declared(key[0], "space")}
    certain = not cx.prose or (
        all(map(shape_of, terms))
        and all(one in declared or (not one.shape and not one.name.isupper()) for one in symbols)
    )
    # Where arrays are written with plain letters, any undeclared letter may be one.
    loose = [one for one in symbols if one not in declared and not one.shape]
    if cx.facts.has_plain_arrays and any(one.name.isupper() or not all(map(shape_of, terms)) for one in loose):
        certain = False
    if cx.facts.declares_plain_arrays and any(one.name in VECTORS_IN_TEXT or one.family for one in loose):
        certain = False
    # A random capital is as often a vector as a matrix.
    if cx.averaging and any(one.name in RANDOM_CAPITALS and one not in declared for one in symbols):
        certain = False
    names = ("the first", "the second") if len(terms) == 2 else ("the expression",) * len(terms)
    told = (describe(cx, term, name) for term, name in zip(terms, names, strict=True))
    return Clash(f"{what}: " + ", but ".join(told), certain=certain)


def _may_be_row_or_column(cx: Context) -> bool:
    return cx.departs(conventions.THIN_MATRIX) or (cx.prose and cx.departs(conventions.LOOSE_SHAPES))


def agree(cx: Context, left: Term, right: Term, *, thin: bool = True) -> bool:
    """Make two sizes equal if that can be done. With `thin`, an undeclared matrix may become a row or a column."""
    sizes = cx.run.sizes

    def may_be_one(firmness: Firmness) -> bool:
        return firmness == Firmness.FREE or (firmness == Firmness.MATRIX and thin and _may_be_row_or_column(cx))

    before = sizes.changes
    if not sizes.unify(left, right, may_be_one):
        return False
    bound = list(sizes.values.items())[len(sizes.values) - (sizes.changes - before) :]
    if any(symbol in cx.bound for _, value in bound for symbol in free_symbols(value)):
        raise Clash("a size that differs from member to member must be declared", certain=False)
    if any(value == ONE for _, value in bound):
        raise Restart  # what was taken for a matrix is a vector, and the terms built so far do not know it
    return True


def _kronecker_sizes(term: Term, axis: int) -> tuple[Term, Term] | None:
    """An axis as its number of blocks and the length of each, where a Kronecker product or vec shows them."""
    match term:
        case t.Apply("kron", (outer, inner)):
            return dimensions(outer)[axis], dimensions(inner)[axis]
        case t.Apply("vec", (matrix,)) if axis == 0:
            return dimensions(matrix)[1], dimensions(matrix)[0]
        case t.Transpose(part) | t.Inverse(part):
            return _kronecker_sizes(part, 1 - axis)
        case t.MatMul(factors):
            return _kronecker_sizes(factors[-axis], axis)
        case t.Add(parts) | t.Mul(parts):
            return next(filter(None, (_kronecker_sizes(part, axis) for part in parts if shape_of(part))), None)
        case t.Neg(part) | t.Named(_, part) | t.MatPow(part) | t.Div(part):
            return _kronecker_sizes(part, axis)
    return None


def _axes_agree(cx: Context, left: Term, ours: int, right: Term, theirs: int, *, thin: bool = True) -> bool:
    """A product of sizes forgets their order, so blocks are matched with blocks first."""
    lengths = dimensions(left)[ours], dimensions(right)[theirs]
    if all(isinstance(length, t.Mul) for length in lengths):
        for pair in zip(_kronecker_sizes(left, ours) or (), _kronecker_sizes(right, theirs) or (), strict=False):
            if not agree(cx, *pair, thin=False):
                break
    return agree(cx, *lengths, thin=thin)


def same_shape(cx: Context, left: Term, right: Term, *, thin: bool = True) -> bool:
    return all(_axes_agree(cx, left, axis, right, axis, thin=thin) for axis in (0, 1))


def conform(cx: Context, operands: Sequence[Term], what: str) -> list[Term]:
    """Operands of an entrywise operation: scalars, and arrays of one shape."""
    result = list(operands)
    arrays = [operand for operand in result if shape_of(operand)]
    if not arrays:
        return result
    model = next((array for array in arrays if is_matrix(array)), arrays[0])
    for place, operand in enumerate(result):
        if shape_of(operand) and operand is not model:
            result[place] = operand = _stretched(cx, operand, model)
            if not same_shape(cx, model, operand):
                raise clash(cx, what, *((model, operand) if result.index(model) < place else (operand, model)))
    return result


def _stretched(cx: Context, operand: Term, model: Term) -> Term:
    """A vector that is declared to broadcast is repeated on every row of a matrix."""
    if not is_matrix(model) or is_matrix(operand):
        return operand
    if isinstance(operand, t.Filled) and operand.kind == "ones":
        unit = cx.departs(conventions.USUAL_MEANING, r"\mathbf{1}", "the identity", at="ones")
        return (
            t.Filled("identity", shape_of(square(cx, model, "an identity")))
            if unit
            else t.Filled("ones", shape_of(model))
        )
    names = [key[0] for key, symbol in cx.run.symbols.items() if symbol in free_symbols(operand)]
    loose = cx.prose and is_row(operand) and cx.run.sizes.is_settled(dimensions(model)[0])
    if not (loose and cx.departs(conventions.LOOSE_SHAPES)) and not any(
        cx.run.declared(name, "broadcast") for name in names
    ):
        return operand
    rows, columns = dimensions(model)
    if is_column(operand) and dimensions(operand)[0] == rows != columns and cx.run.sizes.is_settled(columns):
        return t.MatMul((operand, t.Filled("ones", (ONE, columns))))
    return t.MatMul((t.Filled("ones", (rows, ONE)), operand if is_row(operand) else t.Transpose(operand)))


def notice_identity(cx: Context, operands: Sequence[Term]) -> None:
    """Beside an array, a plain I is the identity."""
    for operand in operands:
        while isinstance(operand, t.Neg | t.Mul):
            operand = operand.operand if isinstance(operand, t.Neg) else operand.factors[-1]
        if isinstance(operand, t.Var) and operand.symbol.name == "I" and not operand.symbol.shape:
            cx.facts.i_is_identity.set()


def notice_arrays(cx: Context, operands: Sequence[Term]) -> None:
    """Beside a matrix, a plain I is the identity; and in a text, an undeclared letter beside an array is one."""
    model = next((operand for operand in operands if shape_of(operand)), None)
    if model is None:
        return
    for operand in operands:
        if shape_of(operand):
            continue
        last = operand
        while isinstance(last, t.Neg | t.Mul | t.Div):
            last = (
                last.operand
                if isinstance(last, t.Neg)
                else last.factors[-1]
                if isinstance(last, t.Mul)
                else last.numerator
            )
        if is_matrix(model) and any(s.name == "I" and not s.shape for s in free_symbols(operand)):
            cx.facts.i_is_identity.set()
        elif cx.prose and last == t.Const("e") and is_column(model):
            notice_vector(cx, last)
        elif cx.prose and isinstance(last, t.Var | t.Call):
            cx.run.unsure_shapes += 1
            for key, symbol in cx.run.symbols.items():
                if symbol == last.symbol and not cx.run.declared(key[0], "space"):
                    cx.facts.opaque.add(key)
                    if isinstance(last, t.Var) and symbol.domain == "real" and cx.departs(conventions.LOOSE_SHAPES):
                        cx.facts.array.add(key)


def _is_written_plainly(cx: Context, array: Term) -> bool:
    """Whether a plain letter beside this array may be one too. An author who sets arrays in bold would have."""
    names = [cx.run.written[one].name for one in free_symbols(array) if one.shape and one in cx.run.written]
    return not isinstance(array, t.Filled) and (cx.prose or (bool(names) and not any(name.bold for name in names)))


def _needs_column(cx: Context, first: Term, last: Term) -> bool:
    if is_matrix(first):
        return _is_written_plainly(cx, first)
    return is_row(first) and not cx.prose and _variable_of_gradient(last) is not None


def _variable_of_gradient(term: Term) -> Term | None:
    match bare(term):
        case t.Derivative(_, variable, "nabla") | t.At(t.Derivative(_, _, "nabla"), _, variable):
            return variable
    return None


def notice_vector(cx: Context, term: Term) -> None:
    """Coefficients come first, so the w of Xw is a vector; and the e of Xᵀe is no constant."""
    term = _variable_of_gradient(term) or term
    key = cx.run.key_of(term.symbol) if isinstance(term, t.Var) and term.symbol.domain == "real" else None
    key = (Name("e"), ()) if term == t.Const("e") else key
    letters = VECTORS_IN_TEXT if cx.prose else TRAILING_VECTORS
    if key is None or shape_of(term) or key[0].letter not in letters or cx.run.declared(key[0], "space"):
        return
    if key[0] in cx.facts.scalar:
        return
    if not cx.departs(conventions.TRAILING_VECTOR):
        cx.facts.variable.add(key[0])
        cx.facts.array.add(cx.run.written[term.symbol].key if isinstance(term, t.Var) else key)


def notice_entry(cx: Context, term: Term, axes: int) -> None:
    """(AB)ᵢⱼ and (Ax)ᵢ are entries, so their plain letters are arrays."""
    for part in walk(term):
        factors = part.factors if isinstance(part, t.Mul) else (part,)
        keys = [cx.run.key_of(one.symbol) if isinstance(one, t.Var) and not one.indices else None for one in factors]
        last = axes == 1 and len(keys) > 1 and keys[-2] is not None and keys[-2][0].capital
        for key in filter(None, keys):
            array = (axes == 2 or last) and (key[0].capital or (last and key is keys[-1]))
            if array and cx.run.symbols[key].domain == "real" and not cx.run.declared(key[0], "space"):
                cx.facts.array.add(key)


def add(cx: Context, terms: Sequence[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    notice_arrays(cx, terms)
    matrix = next(filter(is_matrix, terms), None)
    if matrix and not all(map(shape_of, terms)) and cx.departs(conventions.SCALED_IDENTITY):
        identity = t.Filled("identity", shape_of(square(cx, matrix, "a multiple of the identity added to it")))
        terms = [term if shape_of(term) else _scaled(term, identity) for term in terms]
    return t.Add(tuple(conform(cx, terms, "these cannot be added")))


def _scaled(number: Term, array: Term) -> Term:
    return t.Neg(_scaled(number.operand, array)) if isinstance(number, t.Neg) else t.Mul((number, array))


def function_of(cx: Context, name: str, arguments: Sequence[Term]) -> Term:
    """A function of numbers, on arrays entry by entry. Three of them are also functions of a square matrix."""
    if name in _OF_MATRICES and is_matrix(arguments[0]) and cx.departs(conventions.MATRIX_FUNCTION):
        return _OF_MATRICES[name](square(cx, arguments[0], "an exponential, a logarithm or a root"))
    return t.Apply(name, tuple(conform(cx, arguments, f"{name} acts entry by entry")))


def entrywise(cx: Context, left: Term, right: Term) -> Term:
    return t.Mul(tuple(conform(cx, (left, right), "these cannot be multiplied entry by entry")))


def divide(cx: Context, top: Term, bottom: Term) -> Term:
    return t.Div(*conform(cx, (top, bottom), "these cannot be divided entry by entry"))


def multiply(cx: Context, factors: Sequence[Term]) -> Term:
    """Factors side by side. A row and the column that follows it close to a scalar wherever they stand: A xᵀy."""
    scalars: list[Term] = []
    runs: list[list[Term]] = []
    position = 0
    if any(map(is_matrix, factors)) or (len(factors) > 1 and is_column(factors[-1])):
        notice_identity(cx, factors)
    if len(factors) > 1 and _needs_column(cx, *factors[-2:]):
        notice_vector(cx, factors[-1])
    for place, factor in enumerate(factors):
        if not shape_of(factor):
            scalars.append(factor)
            continue
        if not runs:
            position = len(scalars)
        closes = runs and is_row(factor) and any(map(is_column, factors[place + 1 :]))
        if runs and not (closes and dimensions(runs[-1][-1])[1] != ONE):
            if not _axes_agree(cx, runs[-1][-1], 1, factor, 0):
                raise clash(cx, "these cannot be multiplied", _chained(runs[-1]), factor)
            runs[-1].append(factor)
        else:
            runs.append([factor])
        if not shape_of(closed := _chained(runs[-1])):
            scalars.append(closed)
            runs.pop()
    if len(runs) > 1:
        raise clash(cx, "these cannot be multiplied", _chained(runs[0]), runs[1][0])
    if runs:
        scalars.insert(position, _chained(runs[0]))
    return scalars[0] if len(scalars) == 1 else t.Mul(tuple(scalars))


def _chained(run: Sequence[Term]) -> Term:
    return run[0] if len(run) == 1 else t.MatMul(tuple(run))


def dot(cx: Context, left: Term, right: Term) -> Term:
    if is_column(left) and is_column(right):
        return multiply(cx, (t.Transpose(left), right))
    if is_row(left) and is_row(right):
        return multiply(cx, (left, t.Transpose(right)))
    product = multiply(cx, (left, right))
    if isinstance(product, t.Mul) and isinstance(product.factors[0], t.Mul) and not shape_of(product):
        return t.Mul((*product.factors[0].factors, *product.factors[1:]))
    return product


def transpose(term: Term) -> Term:
    return t.Transpose(term) if shape_of(term) else term


def square(cx: Context, term: Term, what: str) -> Term:
    if not _axes_agree(cx, term, 0, term, 1):
        raise clash(cx, f"only a square matrix has {what}", term)
    return term


def power(cx: Context, base: Term, exponent: Term) -> Term:
    if base == t.Const("e") and is_matrix(exponent) and cx.departs(conventions.MATRIX_FUNCTION):
        return function_of(cx, "exp", [exponent])
    if not is_matrix(base) or shape_of(exponent):
        return t.Pow(*conform(cx, (base, exponent), "a power is taken entry by entry"))
    if exponent == t.Neg(ONE):
        return t.Inverse(square(cx, base, "an inverse"))
    return t.MatPow(square(cx, base, "powers"), exponent)


def filled(term: Term, shape: t.Shape) -> Term:
    """A scalar repeated over an array."""
    return t.Filled("zeros", shape) if term == ZERO else t.Mul((term, t.Filled("ones", shape)))


def relate(cx: Context, operator: str, left: Term, right: Term) -> t.Rel:
    """A number compares with every entry of an array, but equals none; 0 is the exception."""
    notice_arrays(cx, (left, right))
    ordered = operator not in ("=", "!=", "approx")
    for side, other in () if ordered or cx.prose else ((left, right), (right, left)):
        if is_column(side) and _is_written_plainly(cx, side):
            notice_vector(cx, other)
        key = cx.run.key_of(other.symbol) if isinstance(other, t.Var) and isinstance(side, t.Matrix) else None
        if key and shape_of(side) and not cx.claiming and not cx.run.declared(key[0], "space"):
            cx.facts.array.add(key)  # a given writes out its entries
    if shape_of(left) and not shape_of(right) and (ordered or right == ZERO):
        right = filled(right, shape_of(left))
    elif shape_of(right) and not shape_of(left) and (ordered or left == ZERO):
        left = filled(left, shape_of(right))
    if isinstance(right, t.Filled) and right.kind == "ones":
        right = _stretched(cx, right, left)
    # A capital X or Y is often a vector, but Aᵀx = xᵀA is a slip, and no sign that A is one.
    matrices = any(symbol.entry in MATRIX_LETTERS for side in (left, right) for symbol in free_symbols(side))
    if not same_shape(cx, left, right, thin=cx.prose or not matrices or t.Var in (type(left), type(right))):
        raise clash(cx, "the two sides differ in shape", left, right)
    return t.Rel(operator, left, right)  # type: ignore[arg-type]


def use(cx: Context, index: Term, low: Term | None, high: Term | None, *, soft: bool = False) -> None:
    """Note the range that an index must stay in, if it is one symbol, perhaps shifted."""
    symbols = list(free_symbols(index))
    if len(symbols) == 1 and not symbols[0].family and (step := gap(index, t.Var(symbols[0]))) is not None:
        cx.run.uses.append(Use(symbols[0], low and shifted(low, -step), high and shifted(high, -step), soft))


def span_of(cx: Context, index: Term) -> tuple[Term | None, Term | None] | None:
    """The lowest and highest values of an index that a sum with limits binds."""
    symbols = [symbol for symbol in free_symbols(index) if symbol in cx.bound]
    if len(symbols) != 1 or symbols[0] not in cx.run.ranges or (step := gap(index, t.Var(symbols[0]))) is None:
        return None
    low, high = cx.run.ranges[symbols[0]]
    return low and shifted(low, step), high and shifted(high, step)


def is_fixed(size: Term | None) -> bool:
    """Whether a limit is made of sizes and numbers alone."""
    return size is not None and all(symbol.domain == "size" and not symbol.family for symbol in free_symbols(size))


def origin_of(cx: Context, array: Term, length: Term) -> int:
    """An expression counts its entries as the vectors of the same length in it do."""
    lengths = {cx.run.sizes.resolve(length)}
    found = [
        cx.run.origins[symbol]
        for symbol in free_symbols(array)
        if symbol in cx.run.origins and lengths & set(map(cx.run.sizes.resolve, symbol.shape))
    ]
    return min(found, default=1)


def entry(cx: Context, array: Term, indices: Sequence[Term | None], origin: int | None = None) -> Term:
    """An entry; or a row or a column, where one of two indices is None."""
    if not shape_of(array):
        return array
    rows, columns = dimensions(array)
    lengths = [rows, columns] if len(indices) == 2 else [columns if is_row(array) else rows]
    if len(indices) > 2 or (len(indices) == 1 and is_matrix(array)):
        raise Clash(f"{describe(cx, array)}, and has no entry with {len(indices)} indices", certain=False)
    origins = [origin_of(cx, array, length) if origin is None else origin for length in lengths]
    for index, length, first in zip(indices, lengths, origins, strict=True):
        if index is None:
            continue
        use_axis(cx, index, length, first)
    if None not in indices:
        return t.Entry(array, tuple(index for index in indices if index), tuple(origins))
    axis = list(indices).index(None)
    running = index_symbol(array, *filter(None, indices))
    whole_entry = t.Entry(array, tuple(index or t.Var(running) for index in indices), tuple(origins))
    over = t.Over(running, t.number(origins[axis]), shifted(lengths[axis], origins[axis] - 1))
    return t.Stack(over, whole_entry, "across" if axis else "down")


def index_symbol(*beside: Term) -> Symbol:
    """An index that is free in none of these."""
    taken = [symbol for term in beside for symbol in free_symbols(term)]
    letter = next((letter for letter in "kjilr" if all(symbol.name != letter for symbol in taken)), "k")
    symbol = Symbol(letter, domain="integer")
    return fresh(symbol, taken) if symbol in taken else symbol


def each_entry(scalar: Term, values: dict[Symbol, Term]) -> Term:
    """A scalar formula applied to arrays of one shape, entry by entry."""
    moving = [part for part in walk(scalar) if values.keys() & free_symbols(part).keys()]
    direct = (t.Add, t.Neg, t.Mul, t.Div, t.Pow, t.Named, t.Var)
    model = next(iter(values.values()))
    if moving and all(isinstance(part, direct) or _is_entrywise(part) for part in moving):
        return substitute(scalar, values)
    if not moving:
        return filled(scalar, shape_of(model))
    rows, columns = dimensions(model)
    down = index_symbol(scalar, *values.values())
    across = index_symbol(scalar, *values.values(), t.Var(down))
    at = tuple(t.Var(index) for index, size in ((down, rows), (across, columns)) if size != ONE)
    body = substitute(scalar, {symbol: t.Entry(array, at, (1,) * len(at)) for symbol, array in values.items()})
    body = body if columns == ONE else t.Stack(t.Over(across, ONE, columns), body, "across")
    return body if rows == ONE else t.Stack(t.Over(down, ONE, rows), body, "down")


def _is_entrywise(term: Term) -> bool:
    return isinstance(term, t.Apply) and FUNCTIONS[term.function].result == "entrywise"


def total(array: Term, operator: str = "sum") -> Term:
    """A sum or an extremum over all entries."""
    rows, columns = dimensions(array)
    down = index_symbol(array)
    across = index_symbol(array, t.Var(down))
    axes = [t.Over(index, ONE, size) for index, size in ((down, rows), (across, columns)) if size != ONE]
    body: Term = t.Entry(array, tuple(t.Var(over.symbol) for over in axes), (1,) * len(axes))
    for over in reversed(axes):
        body = t.Big(operator, over, body)  # type: ignore[arg-type]
    return body


def use_axis(cx: Context, index: Term, length: Term, first: int = 1) -> None:
    """Note that an index runs along an axis, whose length is then by default where the index ends."""
    use(cx, index, t.number(first), shifted(length, first - 1))
    span = span_of(cx, index)
    if span and span[1] is not None and is_fixed(span[1]):
        cx.run.default_sizes.append((length, shifted(span[1], 1 - first)))
    elif (literal := whole(index)) is not None:
        cx.run.entries.append((length, literal + 1 - first))


def indicator(test: Term) -> Term:
    """That of z > 0 is a mask, if z is an array."""
    if not isinstance(test, t.Rel) or test.operator in ("=", "!=") or not shape_of(test.left):
        return t.Indicator(test)
    difference = (
        test.left if isinstance(test.right, t.Filled) and test.right.kind == "zeros" else t.minus(test.left, test.right)
    )
    return each_entry(t.Indicator(t.Rel(test.operator, t.Var(ENTRY), ZERO)), {ENTRY: difference})
