"""What a text's primes and bare superscripts mean, where its formulas show it: X′X has a transpose in it, and a
derivative by yᵏ makes k an index. A scope remembers these among its words."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from ..latex import syntax as s
from .letters import PRIMED_FUNCTIONS, STEP_LETTERS
from .names import Mention, Name, is_transpose, literal_of, mention_of, mentions, offset_of

_PRIME = "'"
Owned = Callable[[Name], bool]
"""Whether a name has a meaning of its own, as a defined A′ has."""


def script_meanings_in(formula: s.Node, source: str, owned: Owned, *, prose: bool) -> list[str]:
    """The words that stand for what this formula shows about its primes and superscripts."""
    found = (
        list(_index_scripts(formula, prose)) if "^" in source and any(sign in source for sign in ("frac", "+")) else []
    )
    return [*found, _PRIME] if _has_primes(source) and _transposes(formula, owned, prose) else found


def with_script_meanings(formula: s.Node, source: str, words: frozenset[str], owned: Owned) -> s.Node:
    if _PRIME in words and _has_primes(source) and not _rules_out_transposes(formula):
        formula = _transposed(formula, owned)
    if "^" in source and any("^" in word[1:] for word in words):
        formula = s.transform(formula, lambda node: _indexed(node, words))
    return formula


def _has_primes(source: str) -> bool:
    return "'" in source or "prime" in source or "′" in source


def _pairs(formula: s.Node) -> Iterator[tuple[s.Node, s.Node]]:
    """The factors that stand side by side."""
    for node in s.walk(formula):
        if isinstance(node, s.Product):
            yield from (
                pair for pair, sign in zip(pairwise(node.factors), node.operators, strict=True) if not sign.name.strip()
            )


def _unprimed(node: s.Node) -> s.Node | None:
    if not isinstance(node, s.Scripts) or node.primes != 1:
        return None
    return replace(node, primes=0) if node.sub or node.sup else node.base


def _is_argument(node: s.Node | None) -> bool:
    return isinstance(node, s.Brackets) and node.left == "(" and mention_of(node.body) is not None


def _rules_out_transposes(formula: s.Node) -> bool:
    """A formula with another sign for a transpose, a second derivative, or a rule's u′v + uv′ or A⁻¹A′A⁻¹."""
    scripts = [node for node in s.walk(formula) if isinstance(node, s.Scripts)]
    if any(node.primes > 1 or node.sup == s.Mark("top") for node in scripts):
        return True
    if any(node.primes for node in scripts) and any(is_transpose(node.sup) for node in scripts):
        return True
    pairs = list(_pairs(formula))
    leading = {(first, right) for left, right in pairs if (first := _unprimed(left)) and first != right}
    inverses = {(node, node.base) for node in scripts if node.sup and literal_of(node.sup) == -1}
    return any(
        (left, _unprimed(right)) in leading or ((left, _unprimed(right)) in inverses and (right, left) in pairs)
        for left, right in pairs
    )


def _transposes(formula: s.Node, owned: Owned, prose: bool) -> bool:
    """Outside a text, plain capitals are as often events, whose primes are complements."""

    def is_array(mention: Mention | None) -> bool:
        return mention is not None and (mention.name.bold or (prose and mention.name.capital))

    def shows(primed: s.Node, other: s.Node, *, leads: bool) -> bool:
        mention, bare = mention_of(primed), _unprimed(primed)
        if bare is None or (leads and _is_argument(other)):
            return False
        if mention is None:
            return any(is_array(one) and one.name.letter not in PRIMED_FUNCTIONS for one in mentions(bare))
        name = mention.name
        if owned(name) or name.letter in (*PRIMED_FUNCTIONS, "I"):
            return False
        if bare == other:
            return name.bold or (name.capital and (leads or prose))
        if name.bold:
            return leads and any(one.name.bold for one in mentions(other))
        beside = mention_of(other) if leads and prose and name.letter not in ("s", "a", "t") else None
        return beside is not None and (name.capital or is_array(beside))

    pairs = [] if _rules_out_transposes(formula) else _pairs(formula)
    return any(shows(left, right, leads=True) or shows(right, left, leads=False) for left, right in pairs)


def _turned(node: s.Scripts, bare: s.Node) -> s.Node:
    top = s.Mark("top", start=node.start, end=node.end)
    mention = mention_of(bare)
    if node.sup is None:
        return replace(node, sup=top, primes=0)
    if mention and not mention.power:
        return s.Scripts(bare, None, top, start=node.start, end=node.end)
    return s.Scripts(replace(node, sup=top, primes=0), None, node.sup, start=node.start, end=node.end)


def _transposed(formula: s.Node, owned: Owned) -> s.Node:
    """Each prime as a transpose, except those of functions, of indices, and of small letters that stand alone."""

    def turn(node: s.Node, after: s.Node | None, *, accompanied: bool) -> s.Node:
        mention, bare = mention_of(node), _unprimed(node)
        if bare is None or not isinstance(node, s.Scripts):
            return node if mention else s.transform(node, lambda part: None if part is node else visit(part))
        if mention is None:
            inner = replace(node, base=visit(node.base) or turn(node.base, None, accompanied=False))
            return _turned(inner, inner.base)
        name = mention.name
        function = not name.bold and (name.letter in PRIMED_FUNCTIONS or _is_argument(after))
        small = not name.bold and not name.capital and (not accompanied or name.letter in (*STEP_LETTERS, "s"))
        return node if owned(name) or function or small or name.letter == "I" else _turned(node, bare)

    def visit(node: s.Node) -> s.Node | None:
        if isinstance(node, s.Product):
            followers = (*node.factors[1:], None)
            factors = (turn(one, after, accompanied=True) for one, after in zip(node.factors, followers, strict=True))
            return replace(node, factors=tuple(factors))
        return turn(node, None, accompanied=False) if isinstance(node, s.Scripts) else None

    return s.transform(formula, visit)


def _script_of(node: s.Node) -> tuple[str, int] | None:
    """For ŷⱼᵏ⁺¹, the word `y^k` and the step."""
    mention = mention_of(node)
    step = offset_of(mention.power) if mention and mention.power and isinstance(node, s.Scripts) else None
    if mention is None or step is None or step[0].letter not in STEP_LETTERS or mention.name.letter == "e":
        return None
    return f"{mention.name.letter}^{step[0].letter}", step[1]


def _index_scripts(formula: s.Node, prose: bool) -> Iterator[str]:
    """The superscripts that are indices: that of a derivative's variable, and that of an update xᵗ⁺¹ = xᵗ + ...."""
    for node in s.walk(formula):
        match node:
            case s.Frac(
                s.Mark("partial") | s.Product((s.Mark("partial"), *_)), s.Product((s.Mark("partial"), variable))
            ):
                if found := _script_of(variable):
                    yield found[0]
            case s.Chain((left, right, *_), (s.Operator("=" | ":=" | "gets"), *_)) if found := _script_of(left):
                own = [one for one in mentions(right) if found[0].startswith(one.name.letter + "^")]
                earlier = (found[0], 0) in map(_script_of, s.walk(right))
                if prose and found[1] == 1 and earlier and isinstance(right, s.Sum) and all(one.power for one in own):
                    yield found[0]


def _indexed(node: s.Node, words: frozenset[str]) -> s.Node | None:
    found = _script_of(node)
    if found is None or found[0] not in words or not isinstance(node, s.Scripts) or node.sup is None:
        return None
    return replace(node, sup=s.Brackets("(", node.sup, ")", start=node.sup.start, end=node.sup.end))
