"""A formula's clauses, gathered into statements with the conditions that qualify them. Nothing is read yet."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from ..latex import syntax as s
from ..record import record
from .letters import INDEX_LETTERS
from .names import is_dots, items_of, mention_of, mentions, offset_of, simple_name
from .phrases import phrase, space
from .respelling import respelt, shared_bounds
from .rows import GOALS
from .shorthand import in_full

_ORDER = ("<", "<=", ">", ">=", "!=")
INCREMENT = r"\Delta"
"""Among the words that are joined, it makes Δx one name."""


@record
class Part:
    """One statement. `node` is a `Clause` if it has words in it."""

    node: s.Node
    source: str
    keyword: str = ""
    """`where` for an aside, `subject to` for a constraint."""
    guards: tuple[s.Node, ...] = ()
    row: int = 0

    @property
    def sides(self) -> tuple[s.Node, ...]:
        if isinstance(self.node, s.Clause):
            return ()
        return self.node.sides if isinstance(self.node, s.Chain) else (self.node,)


def outline(formula: s.Formula, source: str) -> list[Part]:
    parts: list[Part] = []
    leading: list[s.Node] = []
    keyword, row = "", 0
    clauses: list[s.Clause] = []
    for clause in _clauses(formula.clauses):
        merged = shared_bounds(clauses[-1], clause, source) if clauses else None
        clauses[len(clauses) - bool(merged) :] = [merged or clause]
    for clause in clauses:
        row += clause.after == "row"
        if clause.keyword in ("label", "remark") or not clause.parts:
            keyword = clause.keyword if clause.keyword in ("where", "subject to") else keyword
            continue
        node = in_full(respelt(_content(clause), source), source)
        guards = (node, *_quantified(node)) if clause.keyword == "for all" else (node,)
        if clause.keyword in ("where", "subject to", "for", "for all", "if"):
            keyword = clause.keyword.removesuffix(" all")
        elif clause.keyword == "then" or (clause.after == "row" and keyword in ("for", "if")):
            keyword = ""
        beside = bool(parts) and parts[-1].row == row
        if keyword in ("for", "if") and leading and not beside and not clause.keyword:
            keyword = "" if clause is clauses[-1] or not is_range(node) else keyword  # what "for all x," leads up to
        if clause.keyword == "and" and isinstance(node, s.Clause) and parts and mention_of(parts[-1].node):
            subjects = (parts[-1].node, s.Text("and"), *node.parts)
            parts[-1] = replace(parts[-1], node=replace(node, parts=subjects, start=parts[-1].node.start))
        elif parts and isinstance(last := parts[-1].node, s.Clause) and _goes_on(node):
            longer = replace(last, parts=(*last.parts, s.Text("and"), *clause.parts), end=node.end)
            parts[-1] = replace(parts[-1], node=longer)
        elif clause.keyword in ("or", "iff") and parts and not (clause.after == "row" and _is_prose(node, source)):
            joined = s.Logic((parts[-1].node, node), (s.Operator(clause.keyword),), start=parts[-1].node.start)
            parts[-1] = replace(parts[-1], node=replace(joined, end=node.end))
        elif keyword in ("for", "if") or (parts and _qualifies(node, parts[-1], beside, keyword)):
            if parts and (beside or clause is clauses[-1]) and not leading:
                own = parts[-1].row
                parts = [replace(part, guards=(*part.guards, *guards)) if part.row == own else part for part in parts]
            else:
                leading += guards
        else:
            if isinstance(node, s.Logic) and isinstance(node.operands[0], s.Blank):
                rest = replace(node, operands=node.operands[1:], connectives=node.connectives[1:])
                node = rest if rest.connectives else rest.operands[0]
            parts.append(Part(_continued(node, parts), source, keyword, tuple(leading), row))
    if leading and not (parts and parts[-1].guards[: len(leading)] == tuple(leading)):
        # Conditions that nothing follows qualify all that went before, or are all that is said.
        parts = [replace(part, guards=(*part.guards, *leading)) for part in parts]
        return parts or [
            Part(node, source, "where") for node in leading if not any(node in _quantified(one) for one in leading)
        ]
    return parts


def _goes_on(node: s.Node) -> bool:
    """Whether a clause is the "L-smooth" of "f is convex and L-smooth"."""
    words = node.parts[1] if isinstance(node, s.Clause) and len(node.parts) > 1 else None
    return isinstance(words, s.Text) and words.text.startswith("-")


def _quantified(node: s.Node) -> tuple[s.Node, ...]:
    """The x of "for all x > 5" or "for all 0 < x < 1", which then is a guard too, as in "for all x"."""
    if not isinstance(node, s.Chain) or any(sign.name not in _ORDER for sign in node.relations):
        return ()
    subject = node.sides[len(node.sides) > 2]
    return (subject,) if all(map(mention_of, items_of(subject))) else ()


def _is_prose(node: s.Node, source: str) -> bool:
    return isinstance(node, s.Text) or (isinstance(node, s.Clause) and not phrase(node.parts, source))


def _clauses(clauses: tuple[s.Clause, ...]) -> Iterator[s.Clause]:
    """A brace that gathers statements is opened up."""
    for clause in clauses:
        if len(clause.parts) == 1 and isinstance(cases := clause.parts[0], s.Cases) and _is_system(cases):
            yield replace(clause, parts=())
            for row in cases.rows:
                if len(row) == 2 and isinstance(row[1].parts[:1] and row[1].parts[0], s.Text) and not row[1].keyword:
                    row = (replace(row[0], parts=row[0].parts + row[1].parts, end=row[1].end),)
                for place, inner in enumerate(row):
                    keyword = inner.keyword or ("" if place else clause.keyword)
                    yield replace(inner, keyword=keyword, after=inner.after if place else "row")
        else:
            yield clause


def _is_system(cases: s.Cases) -> bool:
    firsts = [row[0] for row in cases.rows if row]
    worded = [row for row in cases.rows if any(isinstance(part, s.Text) for cell in row for part in cell.parts)]
    return all(first.parts and isinstance(first.parts[0], s.Chain) for first in firsts) or (
        len(worded) == len(cases.rows) and not any(cell.keyword for row in cases.rows for cell in row)
    )


def _content(clause: s.Clause) -> s.Node:
    *before, last = clause.parts
    if not before and not isinstance(last, s.Text):
        aside = isinstance(last, s.Brackets) and last.left + last.right == "()" and isinstance(last.body, s.Chain)
        return last.body if aside and isinstance(last, s.Brackets) else last
    introduced = isinstance(last, s.Chain) and before and isinstance(before[0], s.Text)
    return last if introduced and not any(isinstance(part, s.Chain) for part in before) else clause


def _qualifies(node: s.Node, main: Part, beside: bool, keyword: str) -> bool:
    """Whether a clause with no "for" is the range of the statement before it."""
    if not isinstance(node, s.Chain) or not isinstance(main.node, s.Chain | s.Clause):
        return False
    if is_range(node) and not is_range(main.node):
        letters = {found.name for side in node.sides for item in items_of(side) if (found := mention_of(item))}
        indices = {simple_name(index) for found in mentions(main.node) for index in found.indices}
        indices |= {inner.name for found in mentions(main.node) for i in found.indices for inner in mentions(i)}
        return bool(letters & indices)
    equation = isinstance(main.node, s.Chain) and main.node.relations[0].name == "=" and not main.keyword
    bare = any(simple_name(side) for side in node.sides)
    return beside and equation and not keyword and bare and all(sign.name in _ORDER for sign in node.relations)


def is_range(node: s.Node) -> bool:
    """`i = 1, ..., m`, `i ∈ {1, ..., m}`, `1 ≤ l ≤ L − 1` or `i ≠ j`."""
    if not isinstance(node, s.Chain):
        return False
    if any(map(is_dots, items_of(node.sides[-1]))):
        return node.relations[0].name == "="
    names = [simple_name(item) for side in node.sides for item in items_of(side)]
    if not any(name and name.letter in INDEX_LETTERS and not name.font for name in names):
        return False
    if node.relations[0].name == "in":
        found = space(node.sides[1])
        return found is not None and not found[1]
    return all(sign.name in _ORDER for sign in node.relations)


def _continued(node: s.Node, parts: list[Part]) -> s.Node:
    """A chain that begins with its relation goes on from the last side of the chain before."""
    if isinstance(node, s.Chain) and isinstance(node.sides[0], s.Blank):
        for part in reversed(parts):
            if part.sides and not part.keyword:
                return replace(node, sides=(part.sides[-1], *node.sides[1:]))
    return node


def objective_of(node: s.Node) -> s.Node | None:
    """What `minimize f`, or `ŵ = argmin f`, asks to be made small or large."""
    if isinstance(node, s.Chain):
        return objective_of(node.sides[-1])
    if isinstance(node, s.Sum) and node.signs[0].name == "" and (first := objective_of(node.terms[0])):
        return replace(node, terms=(first, *node.terms[1:]), start=first.start)
    if isinstance(node, s.Product):
        word = node.factors[0].base if isinstance(node.factors[0], s.Scripts) else node.factors[0]
        extremum = word is not node.factors[0] and getattr(word, "text", "") in ("min", "max", "argmin", "argmax")
        if extremum or is_goal(node):
            rest = replace(node, factors=node.factors[1:], operators=node.operators[1:], start=node.factors[1].start)
            return rest if rest.operators else rest.factors[0]
    return None


def is_goal(node: s.Node) -> bool:
    """Whether this begins with "minimize" or "maximize"."""
    while isinstance(node, s.Sum | s.Product | s.Scripts):
        node = (
            node.terms[0] if isinstance(node, s.Sum) else node.factors[0] if isinstance(node, s.Product) else node.base
        )
    return isinstance(node, s.Word) and node.text.lower() in GOALS


def joined_names(node: s.Node, words: frozenset[str]) -> s.Node:
    """The tree with each run of touching letters that spells one of `words` made one name."""

    def change(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Product):
            return None
        factors, signs = [s.transform(factor, change) for factor in part.factors], list(part.operators)
        for first in range(len(factors)):
            for last in range(min(len(factors), first + 12) - 1, first, -1):
                if word := _run(factors[first : last + 1], signs[first:last], words):
                    factors[first : last + 1], signs[first:last] = [word], []
                    break
        return replace(part, factors=tuple(factors), operators=tuple(signs)) if signs else factors[0]

    return s.transform(node, change) if words else node


def layered(node: s.Node) -> s.Node:
    """The tree with each aˡ made a⁽ˡ⁾."""

    def change(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Scripts) or part.sup is None or not has_layer(part, "L"):
            return None
        return replace(part, sup=s.Brackets("(", part.sup, ")", start=part.sup.start, end=part.sup.end))

    return s.transform(node, change)


def has_layer(node: s.Node, *others: str) -> bool:
    """Whether this is a name with l, perhaps shifted, as its superscript."""
    mention = mention_of(node)
    raised = node.sup if mention and isinstance(node, s.Scripts) and mention.name.letter != "e" else None
    letter = raised and offset_of(raised)
    return bool(letter and letter[0].bare and letter[0].letter in ("l", r"\ell", *others))


def letters_of(factors: list[s.Node] | tuple[s.Node, ...]) -> str:
    """The word that plain letters spell if they touch; the last may carry scripts."""
    last = factors[-1].base if isinstance(factors[-1], s.Scripts) else factors[-1]
    letters = [*factors[:-1], last]
    if not all(isinstance(one, s.Letter) and len(one.name) == 1 and not one.font for one in letters):
        return ""
    touching = all(left.end == right.start for left, right in itertools.pairwise(letters))
    return "".join(getattr(one, "name", "") for one in letters) if touching else ""


def _run(factors: list[s.Node], signs: list[s.Operator], words: frozenset[str]) -> s.Node | None:
    last = factors[-1].base if isinstance(factors[-1], s.Scripts) else factors[-1]
    if (
        INCREMENT in words
        and factors[:-1] == [s.Letter(INCREMENT)]
        and isinstance(last, s.Letter)
        and not last.font + signs[0].name
    ):
        joined = replace(last, name=f"{INCREMENT} {last.name}", start=factors[0].start)
        return replace(factors[-1], base=joined, start=joined.start) if isinstance(factors[-1], s.Scripts) else joined
    if any(sign.name for sign in signs) or (text := letters_of(factors)) not in words:
        return None
    word = s.Word(text, start=factors[0].start, end=factors[-1].end)
    return replace(factors[-1], base=word, start=word.start) if isinstance(factors[-1], s.Scripts) else word
