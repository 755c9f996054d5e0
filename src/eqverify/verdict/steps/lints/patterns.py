"""A member of a series, a list or a matrix that breaks the pattern of the others."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, combinations, groupby, islice, pairwise

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.names import is_dots, literal_of, mention_of, unbracketed
from ....notation.outline import Part
from ....notation.rows import Row, base_of
from ....steps import Doubt
from ..likeness import label, look, signed_terms, size
from .parallels import pattern_of


@dataclass(frozen=True)
class _Member:
    """A piece as its form without indices, and its indices."""

    node: s.Node
    form: tuple[str, ...]
    indices: tuple[str, ...]


def _apart(index: s.Node) -> Sequence[s.Node]:
    """The two indices of i(p − 1), and of an i1 that was read as i₁."""
    match index:
        case s.Scripts(s.Letter() as letter, s.Node() as sub, None):
            return letter, sub
        case s.Product((s.Letter() as letter, s.Brackets() as sub)):
            return letter, sub
    return (index,)


def _member(node: s.Node) -> _Member:
    form: list[str] = []
    indices: list[str] = []

    def visit(part: s.Node) -> None:
        if mention := mention_of(part):
            form.append(label(mention))
            for index in (piece for whole in mention.indices for piece in _apart(whole)):
                digits = index.digits if isinstance(index, s.Number) and index.digits.isdigit() else ""
                indices.extend(digits or [look(unbracketed(index)).strip()])
            if mention.power:
                form.append("^")
                visit(mention.power)
        elif isinstance(part, s.Number | s.Operator | s.Mark):
            form.extend(filter(None, [look(part)]))
        else:
            form.extend([type(part).__name__] * (not isinstance(part, s.Product | s.Sum | s.Brackets | s.Listing)))
            for child in s.children(part):
                visit(child)

    visit(node)
    return _Member(node, tuple(form), tuple(indices))


def broken_patterns(parts: Sequence[Part]) -> Iterator[Doubt]:
    for node in (node for part in parts for node in s.walk(part.node)):
        match node:
            case s.Matrix(rows):
                yield from _in_matrix(rows)
            case s.Sum(signs, items) if any(map(is_dots, items)) or all(sign.name != "-" for sign in signs):
                yield from _in_line(items)
            case s.Listing(items) if all(sign.name == "," for sign in node.separators):
                yield from _in_line(items)
            case s.Frac(top, bottom):
                yield from _in_share(top, bottom)


def _odd(member: _Member, what: str) -> Doubt:
    message = f"${spell(member.node)}$ breaks the pattern of {what}"
    return Doubt("broken-pattern", message, member.node.start, member.node.end)


def _alike(nodes: Sequence[s.Node]) -> list[_Member]:
    """Those that have the commonest form."""
    members = [_member(node) for node in nodes]
    forms = Counter((one.form, len(one.indices)) for one in members if one.indices)
    usual = max(forms, key=forms.__getitem__, default=None)
    return [one for one in members if (one.form, len(one.indices)) == usual]


def _in_line(items: Sequence[s.Node]) -> Iterator[Doubt]:
    if len(items) > 2:
        gaps = (found for place, item in enumerate(items) if is_dots(item) for found in _in_series(items, place))
        yield from islice(chain(gaps, _repeated(items), _in_run(items)), 1)


def _in_run(items: Sequence[s.Node]) -> Iterator[Doubt]:
    """In a₁x₁² + a₂x₂² + a₃x₃², where one place counts, each other one counts too or stays as it is."""
    for _, alike in groupby(map(pattern_of, items), lambda one: one.frame):
        run = list(alike)
        columns = list(zip(*(one.fillers for one in run), strict=True)) if len(run) > 2 else []
        scripted = {id(one) for part in s.walk(run[0].node) if isinstance(part, s.Scripts) for one in s.walk(part)}
        columns = [column for column in columns if id(column[0]) in scripted]
        if any(map(_counts, columns)):
            for column in columns:
                (usual, times), *rest = Counter(map(look, column)).most_common()
                if len(rest) == 1 and times == len(run) - 1:
                    odd = next(one for one, filler in zip(run, column, strict=True) if look(filler) != usual)
                    yield _odd(_member(odd.node), "its series")


def _counts(column: Sequence[s.Node]) -> bool:
    numbers = [number for number in map(literal_of, column) if number is not None]
    return len(numbers) == len(column) and {b - a for a, b in pairwise(numbers)} in ({1}, {-1})


def _in_series(items: Sequence[s.Node], place: int) -> Iterator[Doubt]:
    """In w₁x₁ + w₂x₂ + ⋯ + wₙxₙ each index stays as it is, or changes from each term to the next."""
    if any(map(is_dots, (*items[max(place - 2, 0) : place], *items[place + 1 : place + 3]))):
        return
    members = _alike([*items[max(place - 3, 0) : place], *items[place + 1 : place + 2]])
    if not any(index.isdigit() for one in members for index in one.indices) and _is_constant(items, place):
        return
    columns = list(zip(*(one.indices for one in members), strict=True)) if len(members) > 2 else []
    for column in columns:
        counting = [one for one in columns if len(set(one)) == len(one)]
        if 1 < len(set(column)) == len(column) - 1 and (len(columns) == 1 or counting):
            twice = [at for at, value in enumerate(column) if column.count(value) > 1]
            repeated = next((at for at in twice for one in counting[:1] if one[at] != column[at]), twice[-1])
            yield _odd(members[repeated], "its series")
            return
    ending = place + 1 < len(items) and members and members[-1].node is items[place + 1]
    for ours, theirs in combinations(columns, 2) if ending else ():
        if ours[:-1] == theirs[:-1] and ours[-1] != theirs[-1] and len(set(ours)) == len(ours):
            yield _odd(members[-1], "its series")
            return
    if place > 1 and place + 1 < len(items):
        first, second, last = (_member(items[at]) for at in (place - 2, place - 1, place + 1))
        differences = Counter(second.form) - Counter(last.form), Counter(last.form) - Counter(second.form)
        named = [name for names in differences for name in names if name.strip()[-1:].isalpha()]
        if (
            first.form == second.form
            and last.indices
            and first.indices != second.indices
            and len(named) in (1, 2)
            and {"^", s.Scripts.__name__}.isdisjoint(last.form + first.form)
        ):
            yield _odd(last, "its series")


def _is_constant(items: Sequence[s.Node], place: int) -> bool:
    """In a, b, …, b the dots stand for more of the same."""
    return 0 < place < len(items) - 1 and look(items[place - 1]) == look(items[place + 1])


def _in_matrix(rows: Sequence[Sequence[s.Node]]) -> Iterator[Doubt]:
    """Each index of an entry is given by its row or by its column, or is the same throughout."""
    places = {id(cell): (r, c) for r, row in enumerate(rows) for c, cell in enumerate(row)}
    cells = [cell for row in rows for cell in row if not is_dots(cell)]
    members = _alike(cells)
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        line = [cell for row in rows for cell in row]
        yield from _in_line(line) if any(map(is_dots, line)) else _in_run(line)
    elif len(members) == len(cells) >= 4 and len({len(row) for row in rows}) == 1:
        faults = [_misplaced(members, slot, places) for slot in range(len(members[0].indices))]
        odd = {id(one): one for found in faults for one in found}
        mirrored = all(one.indices == tuple(sorted(one.indices)) for one in members) or _is_symmetric(members, places)
        twice = len({one.indices for one in members}) < len(members)
        mirrored = _is_symmetric(members, places) or (mirrored and not twice)
        if len(odd) == 1 and not mirrored and (len(members) > 4 or twice):
            yield _odd(odd.popitem()[1], "its matrix")


def _is_symmetric(members: list[_Member], places: dict[int, tuple[int, int]]) -> bool:
    grid = {places[id(one.node)]: one.indices for one in members}
    return all(grid.get((c, r)) == indices for (r, c), indices in grid.items())


def _misplaced(members: list[_Member], slot: int, places: dict[int, tuple[int, int]]) -> list[_Member]:
    """The fewest members that must change for this index to go by rows, or by columns."""
    found = []
    for axis in (0, 1):
        lines: defaultdict[int, list[_Member]] = defaultdict(list)
        for one in members:
            lines[places[id(one.node)][axis]].append(one)
        everywhere = Counter(one.indices[slot] for one in members)
        odd = []
        for line in lines.values():
            values = Counter(one.indices[slot] for one in line)
            usual = max(values, key=lambda value: (values[value], -everywhere[value]))
            odd += [one for one in line if one.indices[slot] != usual]
        found.append(odd)
    times = Counter(one.indices for one in members)
    return min(found, key=lambda odd: (len(odd), -sum(times[one.indices] for one in odd)))


def _in_share(top: s.Node, bottom: s.Node) -> Iterator[Doubt]:
    """The numerator of a softmax, or of Bayes's rule, is one term of its denominator."""
    row = Row.of(bottom)
    summed = base_of(row.factors[0]) == s.Mark("sum") and len(row) > 1
    terms = [row.part(1)] if summed else [term for _, term in signed_terms(bottom)]
    forms = {_member(term).form for term in terms}
    if len(forms) > 1 or not (summed or len(terms) > 1) or size(top) < 4 or s.Mark("sum") in s.walk(top):
        return
    if not summed and any(sign.name == "-" for sign, _ in signed_terms(bottom)):
        return
    ours, theirs = _member(top).form, forms.pop()
    changes = [one for one in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes() if one[0] != "equal"]
    differing = [token for _, a, b, c, d in changes for token in (*ours[a:b], *theirs[c:d])]
    names = [token for token in differing if token.strip()[-1:].isalpha() or token.strip().endswith("'")]
    reordered = Counter(ours) == Counter(theirs)
    unraised = [name.strip() for name in names] == ["exp"]
    if differing and len(differing) <= 4 and not reordered and (not names or unraised or _same_names(ours, theirs)):
        message = "this numerator is not quite a term of its denominator"
        yield Doubt("broken-pattern", message, top.start, top.end)


def _same_names(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    return Counter(one for one in ours if one.strip()[-1:].isalpha()) == Counter(
        one for one in theirs if one.strip()[-1:].isalpha()
    )


def _repeated(items: Sequence[s.Node]) -> Iterator[Doubt]:
    """The same numbered member twice, as in p(x₁, x₂, x₂)."""
    members = [_member(item) for item in items]
    # The states that a chain visits, and the entries of a vector, may well repeat; a list that is numbered does not.
    if {"0", "1"}.isdisjoint((*members[0].indices, *members[1].indices)):
        return
    for first, second in pairwise(members):
        numbered = any(index.isdigit() for index in first.indices)
        if numbered and look(first.node) == look(second.node) and list(map(look, items)).count(look(first.node)) == 2:
            yield _odd(second, "its list")
