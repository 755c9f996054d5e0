"""Pairing brackets and bars into groups, and telling a matrix from an alignment."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from . import vocabulary as v
from .items import ENDINGS, OPERANDS, Item, is_sign, neighbour, solid, states, trimmed
from .limits import MAX_DEPTH, fault, too_deep
from .words import join

_SEARCH_STEPS = 20_000


def grouped(items: list[Item]) -> list[Item]:
    """The line with its characters joined, and each pair of brackets made one item."""
    levels: list[list[Item]] = [[]]
    openers: list[Item] = []
    for item in _with_open_ends(join(_with_tables(items))):
        if item.kind == "open":
            if len(openers) >= MAX_DEPTH:
                raise too_deep(item)
            openers.append(item)
            levels.append([])
        elif item.kind == "close":
            if not openers:
                raise fault(f"this {item.text} closes nothing", item, "unclosed-bracket")
            inside = _with_bars(levels.pop())
            levels[-1].append(_group(openers.pop(), inside, item))
        else:
            levels[-1].append(item)
    if openers:
        raise fault(f"this {openers[-1].text or 'bracket'} is never closed", openers[-1], "unclosed-bracket")
    return _with_bars(levels[0])


def _with_open_ends(items: list[Item]) -> list[Item]:
    """The intervals ]a, b], [a, b[ and ]a, b[ with round brackets. Their square ones face the wrong way."""
    squares = [at for at, item in enumerate(items) if item.kind in ("open", "close") and item.text in ("[", "]")]
    depth = 0
    for left, right in pairwise(squares):
        is_spare = items[left].text == "]" and not depth
        depth = max(depth + (1 if items[left].text == "[" else -1), 0)
        before, after, inside = neighbour(items, left, -1), neighbour(items, right, 1), items[left + 1 : right]
        if sum(is_sign(item, "separator", ",", ";") for item in inside) != 1 or states(inside):
            continue
        if is_spare and (before is None or before.kind in ("relation", "sum", "product", "keyword", "text")):
            items[left], depth = replace(items[left], kind="open", text="("), 1
        ends = after is None or after.kind in ("separator", "relation", "scripts", "product", "text", "keyword")
        ends = ends or is_sign(after, "sum", "cup", "cap", "setminus")
        if items[left].kind == "open" and items[right].text == "[" and ends and solid(inside)[-1].kind in ENDINGS:
            items[right] = replace(items[right], kind="close", text=")")
    return items


def _group(left: Item, inside: list[Item], right: Item) -> Item:
    pair = left.text + right.text
    interval = pair in ("(]", "[)") and sum(is_sign(item, "separator", ",", ";") for item in inside) == 1
    if pair in ("⌈⌋", "⌊⌉"):
        raise fault("brackets that round to the nearest integer cannot be read", left)
    if not interval and v.PARTNERS.get(left.text, "|") != right.text:
        raise fault(f"this {left.text or 'bracket'} is closed by {right.text}", left, "unclosed-bracket")
    content = solid(inside)
    if pair == "||" and len(content) == 1 and is_sign(content[0], "group", "|"):
        return replace(content[0], text="‖", note="‖", start=left.start, end=right.end)
    return Item("group", left.text, left.start, right.end, (inside,), note=right.text)


def _with_tables(items: list[Item]) -> list[Item]:
    """Each environment becomes a matrix or cases, or else its rows join the line."""
    if not any(item.kind == "table" for item in items):
        return items
    found: list[Item] = []
    at = 0
    while at < len(items):
        item = items[at]
        at += 1
        if item.kind != "table":
            found.append(item)
            continue
        before = found[-1] if found else None
        after = items[at] if at < len(items) else None
        body = item.parts[0]
        braced = is_sign(before, "open", "{") and not any(is_sign(later, "close", "}") for later in items[at:])
        if item.text in v.CASES:
            found.append(replace(item, kind="cases"))
        elif v.MATRICES.get(item.text):
            found.append(replace(item, kind="matrix", text=v.MATRICES[item.text]))
        elif before and after and (after.note == "ends cases" or before.note == "starts cases"):
            found[-1] = replace(item, kind="cases", start=before.start, end=after.end)
            at += 1
        elif item.text in v.ALIGNMENTS and not (_encloses(before, after) and _is_column(body)):
            if braced and not any(is_sign(inner, "close", "}") for inner in body):
                found.pop()  # it only gathers the rows
            found += _with_tables(body)
        elif before and after and _encloses(before, after):
            found[-1] = replace(item, kind="matrix", text=before.text, start=before.start, end=after.end)
            at += 1
        elif braced:
            found[-1] = replace(item, kind="cases", start=found[-1].start)
        elif (states(body) and "|" not in item.note) or item.text == "subarray":
            found += _with_tables(body)
        else:
            found.append(replace(item, kind="matrix", text=""))
    return found


def _encloses(before: Item | None, after: Item | None) -> bool:
    if before is None or after is None or (before.kind, after.kind) not in (("open", "close"), ("bar", "bar")):
        return False
    return v.PARTNERS.get(before.text) == after.text


def _is_column(body: list[Item]) -> bool:
    """Whether the rows of an alignment stand apart, rather than break one long expression."""
    body = trimmed(body)
    breaks = [(neighbour(body, at, -1), neighbour(body, at, 1)) for at, item in enumerate(body) if item.kind == "row"]
    return any(not any(is_sign(side, "sum") or is_sign(side, "product") for side in pair) for pair in breaks)


class _Reading(NamedTuple):
    role: Literal["open", "close", "separator", "evaluate", "mark"]
    text: str
    at: int
    width: int


def _with_bars(items: list[Item]) -> list[Item]:
    """Pair the bars of one level. No pair reaches across a relation or a comma."""
    if not [item for item in items if item.kind == "bar" or item.text == "<"]:
        return items.copy()
    items = [_as_placeholder(items, at) for at in range(len(items))]
    items = _with_angles(items)
    found: list[Item] = []
    start = 0
    for at in range(len(items) + 1):
        if at == len(items) or items[at].kind in ("relation", "connective", "separator", "keyword"):
            run = items[start:at]
            if at < len(items) and items[at].kind == "keyword" and sum(item.kind == "bar" for item in run) == 1:
                run = trimmed(run)  # {x | ∀y...}
                run[-1] = replace(run[-1], kind="separator") if is_sign(run[-1], "bar", "|") else run[-1]
            found += _paired(run) if any(item.kind == "bar" for item in run) else run
            found += items[at : at + 1]
            start = at + 1
    return found


def _as_placeholder(items: list[Item], at: int) -> Item:
    """The point of ‖.‖ is a dot, and so is that of π(. | s)."""
    before, after = (neighbour(items, at, way) for way in (-1, 1))
    if (
        is_sign(item := items[at], "separator", ".")
        and is_sign(after, "bar")
        and (not before or is_sign(before, "bar"))
    ):
        return replace(item, kind="product", text="cdot")
    return item


def _with_angles(items: list[Item]) -> list[Item]:
    """`<u, v>`, where the `<` or the `>` cannot be a relation because nothing stands beyond it."""
    found: list[Item] = []
    opened: int | None = None
    free = False
    for at, item in enumerate(items):
        if is_sign(item, "relation", ">") and opened is not None and (free or _ends_pair(found[opened:], items, at)):
            inside = _with_bars(found[opened + 1 :])
            found[opened:] = [Item("group", "⟨", found[opened].start, item.end, (inside,), note="⟩")]
            opened = None
            continue
        if item.kind == "relation":
            before = neighbour(found, len(found), -1)
            free = before is None or before.kind in ("relation", "sum", "product")
            opened = len(found) if item.text == "<" else None
        elif item.kind in ("row", "&"):
            opened = None
        found.append(item)
    return found


def _ends_pair(opened: list[Item], items: list[Item], at: int) -> bool:
    after = neighbour(items, at, 1)
    is_last = after is None or after.kind in ("relation", "separator")
    return is_last and any(is_sign(item, "separator", ",") for item in opened)


def _paired(run: list[Item]) -> list[Item]:
    readings = _search(run, separators=False) or _search(run, separators=True)
    if readings is None:
        bar = next(item for item in run if item.kind == "bar")
        if bar.note in (r"\mid", r"\parallel"):
            raise fault(f"something is missing beside this {bar.text}", bar)
        raise fault(f"this {bar.text} has no partner", bar, "unclosed-bracket")
    levels: list[list[Item]] = [[]]
    openers: list[Item] = []
    done = 0
    for role, text, at, width in readings:
        levels[-1] += run[done:at]
        done = at + width
        bar = Item("separator", text, run[at].start, run[done - 1].end)
        if role == "open":
            openers.append(bar)
            levels.append([])
        elif role == "close":
            inside = levels.pop()
            levels[-1].append(_group(openers.pop(), inside, bar))
        else:
            levels[-1].append(replace(bar, kind="postfix" if role == "evaluate" else role))
    return levels[0] + run[done:]


def _search(run: list[Item], separators: bool) -> list[_Reading] | None:
    """Depth first, so that the first reading of each bar wins wherever the rest can be completed."""
    bars = [at for at, item in enumerate(run) if item.kind == "bar"]
    path: list[_Reading] = []
    stack: list[tuple[int, tuple[str, ...], Iterator[_Reading]]] = [(0, (), _readings(run, bars[0], (), None))]
    seen = set()
    for _ in range(_SEARCH_STEPS + 2 * len(bars)):
        if not stack:
            break
        index, opened, options = stack[-1]
        del path[len(stack) - 1 :]
        if (reading := next(options, None)) is None:
            stack.pop()
            continue
        if reading.role in ("separator", "mark") and not separators and run[reading.at].note != r"\mid":
            continue
        path.append(reading)
        index += reading.width
        opened = (
            (*opened, reading.text) if reading.role == "open" else opened[: len(opened) - (reading.role == "close")]
        )
        if len(opened) > MAX_DEPTH:
            raise too_deep(run[reading.at])
        if index == len(bars):
            if not opened:
                return path
        elif (index, opened, reading.role) not in seen:
            seen.add((index, opened, reading.role))
            stack.append((index, opened, _readings(run, bars[index], opened, reading)))
    return None


def _readings(run: list[Item], at: int, opened: tuple[str, ...], last: _Reading | None) -> Iterator[_Reading]:
    """What this bar could be, likeliest first. Two single bars that touch may be one double bar."""
    bar = run[at]
    before = neighbour(run, at, -1)
    if before is not None and before.kind == "bar":
        after_operand = last is not None and last.role == "close"
    else:
        after_operand = before is not None and before.kind in ENDINGS
    dot = is_sign(before, "product", "cdot", "bullet")
    outcome = at == 1 and run[0].kind == "sum"  # the + of P(+ | D)
    forms = [(bar.text, 1)]
    if bar.text == "|" and at + 1 < len(run) and is_sign(run[at + 1], "bar", "|"):
        forms.insert(0, ("‖", 2))
    if (after_operand or dot) and bar.note not in (r"\lvert", r"\lVert"):
        yield from (_Reading("close", text, at, width) for text, width in forms if opened[-1:] == (text,))
    for text, width in forms:
        after = neighbour(run, at + width - 1, 1)
        starts = after is not None and (after.kind in OPERANDS or after.kind in ("bar", "sum", "not", "product"))
        parts = (after_operand or dot or outcome) and starts and not opened
        if parts and bar.note in (r"\mid", r"\parallel"):
            yield _Reading("separator", text, at, width)
        if starts and bar.note not in (r"\rvert", r"\rVert"):
            yield _Reading("open", text, at, width)
        if parts:
            yield _Reading("separator", text, at, width)
        if after_operand and text == "|" and after is not None and after.kind == "scripts" and after.parts[0]:
            yield _Reading("evaluate", text, at, width)
        if before is None and after is None:
            yield _Reading("mark", text, at, width)
