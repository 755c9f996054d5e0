"""Authors' other spellings of standard notation, put in the standard form before anything is read."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from ..latex import syntax as s
from ..latex.vocabulary import SMALL_GREEK
from .chance import with_points
from .letters import INDEX_LETTERS, SIZE_LETTERS
from .names import (
    are_indices,
    is_index,
    items_of,
    letters_of_word,
    mention_of,
    mentions,
    product,
    subscripts,
    with_letters_apart,
)

_DIFFERENTIALS = (s.Mark("partial"), s.Letter("d"), s.Letter("d", "rm"))
_TYPED = re.compile(r"\d x \d|(?<!\\)log(2|10)\(")
_GREEK = re.compile(rf"(?<![\\a-zA-Z])(pi|{'|'.join(name for name in SMALL_GREEK if len(name) > 2)})(?![a-zA-Z])")
"""Greek letters that are typed by name. Of the shortest, xi and mu are as often products."""
_PHASE = re.compile(r"[a-z]\d+\s*\\pi")
_LONG_SUBSCRIPT = re.compile(r"_\s*\{\s*(?:(?:[a-zA-Z]|\\[a-z]+\b)\s*){3,5}\}")
_WIDE = re.compile(r"\\[;: ]|\\q?quad|~|\\,\s*\\,")
_INLINE = re.compile(rf"\[[^\]]{{1,200}}?(;|{_WIDE.pattern})")
_RANGING = (s.Mark("sum"), s.Mark("prod"))
_STATING = ("=", "!=", "<", "<=", ">", ">=")


def respelt(node: s.Node, source: str) -> s.Node:
    node = s.transform(node, _slashed_derivative) if "/" in source else node
    node = s.transform(node, _variation) if r"\delta" in source else node
    node = s.transform(node, lambda part: _typed(part, source)) if _TYPED.search(source) else node
    node = s.transform(node, lambda part: _phase(part, source)) if _PHASE.search(source) else node
    node = _with_greek(node, source) if _GREEK.search(source) else node
    node = _with_subscripts(node) if "[" in source else node
    node = s.transform(node, lambda part: _inline_matrix(part, source)) if _INLINE.search(source) else node
    node = _with_summed_letters_apart(node) if _LONG_SUBSCRIPT.search(source) else node
    return _with_implications(_with_modulus(with_points(node))) if isinstance(node, s.Chain) else node


def _joined(factors: tuple[s.Node, ...], signs: tuple[s.Operator, ...]) -> s.Node:
    return s.Product(factors, signs, start=factors[0].start, end=factors[-1].end) if signs else factors[0]


def _typed(node: s.Node, source: str) -> s.Node | None:
    """28 x 28 and log2(8), as they are typed on a keyboard."""
    if not isinstance(node, s.Product):
        return None
    factors, signs = node.factors, node.operators
    for place, (left, middle, right) in enumerate(zip(factors, factors[1:], factors[2:], strict=False)):
        number = isinstance(right, s.Number) or getattr(right, "base", None) == s.Number("10")
        merged: tuple[tuple[s.Node, ...], tuple[s.Operator, ...]]
        if isinstance(left, s.Number) and number and source[left.end : right.start] == " x ":
            merged = (left, right), (s.Operator("times"),)
        elif source[left.start : right.start] in ("log2", "log10") and isinstance(right, s.Brackets):
            merged = (s.Scripts(left, middle, start=left.start, end=middle.end), right), (s.Operator(""),)
        else:
            continue
        rest = _joined(
            (*factors[:place], *merged[0], *factors[place + 3 :]), (*signs[:place], *merged[1], *signs[place + 2 :])
        )
        return s.transform(rest, lambda part: _typed(part, source))
    return None


def _phase(node: s.Node, source: str) -> s.Node | None:
    """The 2 of i2π is a factor, where that of x2 is a subscript."""
    for place, factor in enumerate(node.factors) if isinstance(node, s.Product) else ():
        if (
            isinstance(node, s.Product)
            and isinstance(factor, s.Scripts)
            and factor.sub
            and _PHASE.match(source, factor.start)
        ):
            factors = (*node.factors[:place], factor.base, factor.sub, *node.factors[place + 1 :])
            signs = (*node.operators[:place], s.Operator(""), *node.operators[place:])
            return _joined(factors, signs)
    return None


def _with_greek(formula: s.Node, source: str) -> s.Node:
    """`pi` is π, unless it is a pair of indices, or p stands elsewhere."""
    found = list(_GREEK.finditer(source))
    apart = any(
        isinstance(part, s.Letter)
        and part.name == "p"
        and not any(one.start() <= part.start < one.end() for one in found)
        for part in s.walk(formula)
    )
    names = {
        one.start(): one[0] for one in found if one[0] != "pi" or not (apart or source[: one.start()].endswith("_{"))
    }

    def joined(node: s.Node) -> s.Node | None:
        factors = node.factors if isinstance(node, s.Product) else ()
        for place, first in enumerate(factors):
            name = names.get(first.start, "") if isinstance(first, s.Letter) and not first.font else ""
            if name and first == s.Letter(name[0]) and (end := place + len(name)) <= len(factors):
                assert isinstance(node, s.Product)
                last, letter = factors[end - 1], s.Letter(f"\\{name}", start=first.start, end=first.start + len(name))
                whole = replace(last, base=letter, start=first.start) if isinstance(last, s.Scripts) else letter
                signs = (*node.operators[:place], *node.operators[end - 1 :])
                return s.transform(_joined((*factors[:place], whole, *factors[end:]), signs), joined)
        return None

    return s.transform(formula, joined)


def _is_differential(node: s.Node) -> bool:
    raised = isinstance(node, s.Scripts) and not node.sub and not node.primes
    return (node.base if raised and isinstance(node, s.Scripts) else node) in _DIFFERENTIALS


def _slashed_derivative(node: s.Node) -> s.Node | None:
    """dy/dx, ∂²f/∂x∂y and d/dx as fractions."""
    if not isinstance(node, s.Product):
        return None
    factors, signs = node.factors, node.operators
    for slash in (place for place, sign in enumerate(signs) if sign.name == "/"):
        end = slash + 1
        while end + 1 < len(factors) and factors[end] in _DIFFERENTIALS and mention_of(factors[end + 1]):
            if signs[end].name.strip() or (end > slash + 1 and factors[end] != s.Mark("partial")):
                break
            end += 2
        first = slash
        while first and not _is_differential(factors[first]) and not signs[first - 1].name.strip():
            first -= 1
        if end > slash + 1 and _is_differential(factors[first]):
            # The second ∂ of ∂y/∂u ∂u/∂x starts another derivative.
            end = slash + 3 if factors[first] in _DIFFERENTIALS else end
            top, bottom = product(factors[first : slash + 1]), product(factors[slash + 1 : end])
            fraction = s.Frac(top, bottom, start=top.start, end=bottom.end)
            rest = _joined((*factors[:first], fraction, *factors[end:]), (*signs[:first], *signs[end - 1 :]))
            return s.transform(rest, _slashed_derivative)
    return None


def _variation(node: s.Node) -> s.Node | None:
    """δL/δw as ∂L/∂w. δy/δx is as often a ratio of increments."""
    delta, mark = s.Letter(r"\delta"), s.Mark("partial")
    match node:
        case s.Frac(top, s.Product((first, variable)) as bottom) if first == delta and mention_of(variable):
            leading = top.factors[0] if isinstance(top, s.Product) else top
            names = [getattr(one, "name", "") for one in s.walk(top) if isinstance(one, s.Letter)][1:2]
            if leading == delta and all(name.isupper() or name in ("f", r"\ell") for name in names):
                mark = replace(mark, start=leading.start, end=leading.end)
                top = replace(top, factors=(mark, *top.factors[1:])) if isinstance(top, s.Product) else mark
                return replace(node, numerator=top, denominator=replace(bottom, factors=(mark, variable)))
    return None


def _inline_matrix(node: s.Node, source: str) -> s.Node | None:
    """[a, b; c, d] and, with wide spaces, [A  B]."""
    if not isinstance(node, s.Brackets) or node.left + node.right != "[]":
        return None
    rows: list[list[s.Node]] = [[]]
    signs = node.body.separators if isinstance(node.body, s.Listing) else ()
    for item, sign in zip(items_of(node.body), (",", *(sign.name for sign in signs)), strict=True):
        cells = item.factors if isinstance(item, s.Product) else (item,)
        spaced = all(_WIDE.search(source, one.end, other.start) for one, other in pairwise(cells))
        rows += [[]] * (sign == ";")
        rows[-1] += cells if spaced and all(mention_of(one) or isinstance(one, s.Number) for one in cells) else [item]
    grid = len({len(row) for row in rows}) == 1 and len(rows[0]) > 1 and {sign.name for sign in signs} <= {",", ";"}
    if not grid or (signs and not rows[1:]) or any(isinstance(cell, s.Chain) for row in rows for cell in row):
        return None
    return s.Matrix(tuple(map(tuple, rows)), "[", start=node.start, end=node.end)


def _bracketed_index(factor: s.Node, after: s.Node) -> tuple[s.Letter, s.Brackets] | None:
    brackets = after.base if isinstance(after, s.Scripts) and not after.sub else after
    if (
        not isinstance(factor, s.Letter)
        or not isinstance(brackets, s.Brackets)
        or brackets.left + brackets.right != "[]"
    ):
        return None
    operator = factor.font not in ("", "bf", "bm") or factor.name in ("E", "V", "P", "H", "I", "d", *INDEX_LETTERS)
    return None if operator or not all(map(is_index, items_of(brackets.body))) else (factor, brackets)


def _with_subscripts(node: s.Node) -> s.Node:
    """x[n] and A[i, j] as entries. Nobody brackets one letter or number to multiply by it; h[n − k] follows suit."""
    products = [part for part in s.walk(node) if isinstance(part, s.Product)]
    pairs = filter(None, (_bracketed_index(*pair) for one in products for pair in pairwise(one.factors)))
    counted = [
        (letter, not isinstance(brackets.body, s.Sum | s.Product) or letter == s.Letter(r"\delta"))
        for letter, brackets in pairs
        if all(one.name.letter in INDEX_LETTERS | SIZE_LETTERS for one in mentions(brackets.body))
    ]
    indexed = {letter for letter, _ in counted} if any(sure for _, sure in counted) else set()

    def change(part: s.Node) -> s.Node | None:
        for place, sign in enumerate(part.operators) if isinstance(part, s.Product) else ():
            assert isinstance(part, s.Product)
            after = part.factors[place + 1]
            found = _bracketed_index(part.factors[place], after)
            if found and found[0] in indexed and not sign.name:
                base, power = replace(found[0], font=""), getattr(after, "sup", None)
                entry = s.Scripts(base, found[1].body, power, start=base.start, end=after.end)
                factors = (*part.factors[:place], entry, *part.factors[place + 2 :])
                return s.transform(_joined(factors, (*part.operators[:place], *part.operators[place + 1 :])), change)
        return None

    return s.transform(node, change) if indexed else node


def _with_summed_letters_apart(node: s.Node) -> s.Node:
    """The subscript of x_{abc} looks like a word, but under a sum over its letters it is three indices."""
    scripted = [part for part in s.walk(node) if isinstance(part, s.Scripts)]
    limits = [part.sub for part in scripted if part.base in _RANGING and part.sub]
    heads = [item.sides[0] if isinstance(item, s.Chain) else item for limit in limits for item in items_of(limit)]
    spelt = [head.factors if isinstance(head, s.Product) else (head,) for head in heads]
    summed = {letter.name for letters in spelt for letter in letters if isinstance(letter, s.Letter)}
    below = [part.sub for part in scripted if part.base not in _RANGING and part.sub]
    used = {index.name for sub in below for index in subscripts(sub) if isinstance(index, s.Letter)}

    def change(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Scripts) or not (letters := letters_of_word(part.sub)):
            return None
        return with_letters_apart(part) if are_indices(letters, summed, used) else None

    return s.transform(node, change) if summed else node


def shared_bounds(first: s.Clause, second: s.Clause, source: str) -> s.Clause | None:
    """0 < a, b < 1 bounds both letters on both sides."""
    if second.keyword or second.after != "," or "quad" in source[first.end : second.start]:
        return None
    match first.parts, second.parts:
        case (s.Chain((s.Number() | s.Sum() as low, name), (below,)),), (s.Chain((names, high), (above,)),):
            items = (*items_of(name), *items_of(names))
            if {below.name, above.name} <= {"<", "<="} and all(map(mention_of, items)):
                listing = s.Listing(items, (s.Operator(","),) * (len(items) - 1), start=name.start, end=names.end)
                chain = s.Chain((low, listing, high), (below, above), start=low.start, end=high.end)
                return replace(first, parts=(chain,), end=second.end)
    return None


def split_modulus(side: s.Node) -> tuple[s.Node, s.Node | None]:
    """`a + b mod n` as a + b and n."""
    if isinstance(side, s.Sum):
        last, modulus = split_modulus(side.terms[-1])
        return (replace(side, terms=(*side.terms[:-1], last)) if modulus else side), modulus
    for place, sign in enumerate(side.operators) if isinstance(side, s.Product) else ():
        if sign.name == "mod" and isinstance(side, s.Product):
            value = _joined(side.factors[: place + 1], side.operators[:place])
            return value, _joined(side.factors[place + 1 :], side.operators[place + 1 :])
    return side, None


def _with_modulus(chain: s.Chain) -> s.Chain:
    """In a ≡ b = c (mod n), the modulus belongs to every link."""
    modulus = split_modulus(chain.sides[-1])[1]
    if modulus is None or len(chain.sides) < 3 or s.Operator("equiv") not in chain.relations:
        return chain
    if any(sign.name not in ("equiv", "=") for sign in chain.relations):
        return chain
    middle = (
        _joined((s.Brackets("(", side, ")", start=side.start, end=side.end), modulus), (s.Operator("mod"),))
        for side in chain.sides[1:-1]
    )
    relations = tuple(replace(sign, name="equiv") for sign in chain.relations)
    return replace(chain, sides=(chain.sides[0], *middle, chain.sides[-1]), relations=relations)


def _with_implications(chain: s.Chain) -> s.Node:
    """An arrow between two statements, as in 2x = 4 → x = 2, says "implies"."""
    names = [sign.name for sign in chain.relations]
    if len(names) < 3 or len(names) % 2 == 0 or set(names[1::2]) != {"to"} or not set(names[::2]) <= set(_STATING):
        return chain
    statements = tuple(
        s.Chain((left, right), (sign,), start=left.start, end=right.end)
        for left, sign, right in zip(chain.sides[::2], chain.relations[::2], chain.sides[1::2], strict=True)
    )
    arrows = tuple(replace(sign, name="implies") for sign in chain.relations[1::2])
    return s.Logic(statements, arrows, start=chain.start, end=chain.end)
