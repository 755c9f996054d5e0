"""Notation so usual that texts define it only in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...latex import syntax as s
from ...latex.macros import Macros
from ...latex.spelling import spell
from ...memory import remembered
from ...notation.names import Name, is_usual_index, items_of, mention_of, mentions, simple_name
from .facts import Fact, stated_fact
from .likeness import ZERO


def sample_means(formula: s.Node) -> Iterator[str]:
    """Where a formula has both x̄ and a sum of xᵢ from 1 to n: the definition of x̄ as their mean."""
    nodes = list(s.walk(formula))
    limits: dict[s.Node, s.Node] = {}
    for node in nodes:
        match node:
            case s.Scripts(s.Mark("sum"), s.Chain((s.Letter() as index, s.Number("1"))), s.Letter() as count):
                limits.setdefault(index, count)
    if not limits:
        return
    members: dict[Name, tuple[s.Node, s.Node]] = {}
    for node in nodes:
        member = mention_of(node) if isinstance(node, s.Scripts) else None
        if member and not member.power and len(member.indices) == 1 and member.indices[0] in limits:
            members.setdefault(member.name, (node, member.indices[0]))
    means = {found.name for found in mentions(formula) if found.name.accents == ("bar",)}
    for name, (node, running) in members.items():
        if replace(name, accents=("bar",)) in means:
            size, bar = spell(limits[running]), spell(s.Accent("bar", name.base))
            numbered = any(found.name in means and found.indices == (limits[running],) for found in mentions(formula))
            head = f"{bar}_{{{size}}}" if numbered else bar
            yield rf"{head} = \frac{{1}}{{{size}}} \sum_{{{spell(running)}=1}}^{{{size}}} {spell(node)}"


def spelt_out_vectors(formula: s.Node) -> Iterator[str]:
    """Where a formula has both the column (a₁, a₂) and a bold a: the declaration that a has just those entries."""
    bold = {found.name.letter: found.name for found in mentions(formula) if found.name.bold and found.simple}
    for node in s.walk(formula) if bold else ():
        if isinstance(node, s.Matrix) and all(len(row) == 1 for row in node.rows):
            match node.rows[0][0]:
                case s.Scripts(s.Letter(letter) as base) if letter in bold and not bold[letter].accents:
                    if node.rows == tuple((s.Scripts(base, s.Number(str(k + 1))),) for k in range(len(node.rows))):
                        yield rf"{spell(bold[letter].base)} \in \mathbb{{R}}^{{{len(node.rows)}}}"


@remembered
def zero_origins(formula: s.Node) -> list[str]:
    """A text that speaks of β₀, or sums βⱼ from j = 0, may count the entries of the bold β from 0."""
    limits = (node.sub for node in s.walk(formula) if isinstance(node, s.Scripts) and node.base == s.Mark("sum"))
    starts = [limit.sides[0] for limit in limits if isinstance(limit, s.Chain) and limit.sides[-1] == ZERO]
    firsts = [(ZERO,), *((index,) for start in starts for index in items_of(start))]
    givens = []
    for name in dict.fromkeys(found.name for found in mentions(formula) if found.below in firsts):
        if isinstance(name.base, s.Letter) and not name.font:
            vector: s.Node = replace(name.base, font="bm")
            for accent in name.accents:
                vector = s.Accent(accent, vector)
            givens.append(rf"{spell(vector)} \text{{ counts from 0}}")
    return givens


def counted_powers(formula: s.Node) -> Iterator[str]:
    """The i of Aⁱ counts factors, though the sum over it may stand in another formula."""
    powers = (one.power for one in mentions(formula) if one.name.bold and one.name.capital)
    for letter in dict.fromkeys(one for one in powers if one and is_usual_index(one) and simple_name(one)):
        yield rf"{spell(letter)} \in \mathbb{{N}}"


def implied_facts(formula: s.Node, macros: Macros, facts: list[Fact]) -> list[Fact]:
    """The facts, with what the formula's own notation adds to them."""
    defined = {name for fact in facts if fact.kind in ("function", "abbreviation") for name in fact.subjects}
    means = (stated_fact(definition, macros, "abbreviation") for definition in sample_means(formula))
    facts = [*facts, *(mean for mean in means if not mean.subjects & defined)]
    declared = {name for fact in facts if fact.kind == "declaration" for name in fact.subjects}
    counts = (stated_fact(declaration, macros, "declaration") for declaration in counted_powers(formula))
    facts += (count for count in counts if not count.subjects & declared)
    for declaration in spelt_out_vectors(formula):
        new = stated_fact(declaration, macros, "declaration")
        facts = [*(fact for fact in facts if not fact.subjects & new.subjects), new]
    return facts
