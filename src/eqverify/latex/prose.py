r"""Words in a row of a formula: which are keywords, which are prose, and which are names, as `\text{MSE}` is."""

from __future__ import annotations

import re
from dataclasses import replace

from .items import ENDINGS, GAPS, OPERANDS, Item, is_sign, neighbour, solid, states, trimmed
from .vocabulary import BARE_BEFORE_BRACKET, BARE_FUNCTIONS

_KEYWORDS = {
    "iff": "if and only if|iff",
    "otherwise": r"otherwise|else(?! if)|elsewhere|o\.?w\.|o/w|sinon|sonst|en otro caso|其他|否则",
    "if": "if|else if|elif|when|whenever|provided(?: that)?|assuming(?: that)?|as long as|si|falls|wenn|如果|若|当",
    "for all": "for (?:all|each|every|any)|para todo|pour tout|für alle",
    "for": "for(?! some)|para|pour|für",
    "where": "where|with(?! prob| respect)|given(?: that)?|let|donde|où|avec|其中",
    "subject to": r"subject(?:ed)? to|s\. ?t\.?|such that|so that",
    "exists": "for some|there exists?",
    "and": "and|but",
    "or": "or(?: equivalently)?",
    "then": r"then|so|hence|thus|therefore|i\.e\.|that is",
    "since": "since|because|using|as",
}
_ANY = "|".join(f"(?P<k{at}>{pattern})" for at, pattern in enumerate(_KEYWORDS.values()))
_LEADING = re.compile(rf"\s*(?:{_ANY})(?![A-Za-z0-9_-])[,:]?", re.IGNORECASE)
_TRAILING = re.compile(r"[\s,]+(and|where|with|if|for all|for|such that|subject to)\s*$")
_PUNCTUATION = re.compile(r"\s*([,;.])(?![0-9])")
_PREDICATE = re.compile(r"\s*(is|are|has|have|counts?|be|denotes?)\b")
_TAG = re.compile(r"\d+([.-]\d+)*|\d+\.\d+[a-d]|[a-d]|i+|(\*|star|dagger)+")
_BINARY = ("product", "sum", "relation")


def sorted_words(row: list[Item]) -> list[Item]:
    """The row with its text divided into keywords and punctuation, and the rest noted as prose, a label or a remark."""
    if all(is_sign(item, "mark", "dots", "vdots") for item in solid(row)):
        return [remark(trimmed(row))]
    row = _with_label(_with_aside(row))
    found: list[Item] = []
    for at, item in enumerate(row):
        if item.kind == "text" and not item.note and not _is_named(row, at):
            found += _divided(item)
        else:
            found.append(item)
    found = _with_connectives(found)
    stated = False
    for at, item in enumerate(found):
        stated = stated or item.kind == "relation"
        if item.kind == "text" and not item.note:
            if stated and _starts_remark(found, at):
                return [*found[:at], remark(found[at:])]
            if _is_prose(found, at):
                found[at] = replace(item, note="prose")
    return _with_margin(found)


def _with_margin(row: list[Item]) -> list[Item]:
    """Prose in the column after `&&` is a remark, even if it starts with mathematics."""
    for at in range(1, len(row) - 2):
        if row[at].kind == row[at + 1].kind == "&" and row[at - 1].kind in ENDINGS:
            rest = trimmed(row[at:])
            if states(row[:at]) and any(item.note == "prose" for item in rest) and rest[0].kind != "keyword":
                return [*row[:at], remark(rest)]
            break
    return row


def _with_connectives(row: list[Item]) -> list[Item]:
    """Beside an implication, "and" and "or" join its conditions; they do not start a statement."""
    if not any(is_sign(item, "connective", "iff", "implies") or is_sign(item, "keyword", "iff") for item in row[1:]):
        return row
    found = list(row)
    for at, item in enumerate(row):
        before, after = neighbour(row, at, -1), neighbour(row, at, 1)
        if is_sign(item, "keyword", "and", "or", "iff") and before and before.kind in ENDINGS and after:
            found[at] = replace(item, kind="connective") if after.kind != "keyword" else item
    return found


def remark(items: list[Item], note: str = "remark") -> Item:
    words = items[0].text.strip() if len(solid(items)) == 1 and items[0].kind == "text" else ""
    return Item("text", words, items[0].start, max(item.end for item in solid(items)), note=note)


def _is_named(row: list[Item], at: int) -> bool:
    """An operand whatever its words are: it bears a script, or stands between signs."""
    before, after = neighbour(row, at, -1), neighbour(row, at, 1)
    if is_sign(after, "scripts"):
        return True
    name = row[at].text.strip()
    if name in BARE_FUNCTIONS or (name in BARE_BEFORE_BRACKET and is_sign(after, "group")):
        return True
    if name.isalpha() and (before is None or before.kind in _BINARY) and after is not None:
        called = after.kind == "group" and row[at].text.isupper()
        if called or after.kind in ("relation", "product"):
            return True
    signed = before is not None and before.kind in _BINARY and not _PREDICATE.match(row[at].text)
    return signed and (after is None or after.kind in _BINARY)


def _divided(item: Item) -> list[Item]:
    found: list[Item] = []
    text = item.text
    while match := _PUNCTUATION.match(text) or _LEADING.match(text):
        if match.lastgroup:
            found.append(replace(item, kind="keyword", text=list(_KEYWORDS)[int(match.lastgroup[1:])]))
        else:
            found.append(replace(item, kind="separator", text=match[1]))
        text = text[match.end() :]
    ending = _TRAILING.search(text[-40:])
    if ending:
        text = text[: len(text) - len(ending[0])]
    if text.strip():
        found.append(replace(item, text=text))
    return found + (_divided(replace(item, text=ending[1])) if ending else [])


def _with_label(row: list[Item]) -> list[Item]:
    r"""`1.\quad`, `(a)\quad` and `\text{Linear:}` at the start of a row."""
    items = trimmed(row)
    kinds = [item.kind for item in items[:3]]
    width = 0
    if kinds[:2] == ["number", "separator"] and items[1].text == "." and kinds[2:] and kinds[2] in GAPS:
        width = 2
    elif kinds[:1] == ["text"] and not _LEADING.fullmatch(items[0].text) and len(solid(items)) > 1:
        if items[0].text.rstrip().endswith(":") or re.fullmatch(r"\s*\(\w+\)\s*", items[0].text):
            width = 1
        elif is_sign(neighbour(items, 0, 1), "separator", ":") and not any(item.text == "to" for item in items):
            width = items.index(solid(items)[1]) + 1
    elif kinds[:2] == ["group", "quad"] and _is_tag(items[0]) and states(items):
        after = neighbour(items, 0, 1)
        width = after is not None and after.kind in OPERANDS
    return [remark(items[:width], "label"), *items[width:]] if width else row


def _is_tag(group: Item) -> bool:
    text = "".join(item.text or "?" for item in solid(group.parts[0]))
    return group.text in ("(", "[") and bool(_TAG.fullmatch(text))


def _with_aside(row: list[Item]) -> list[Item]:
    """Parentheses set off at the end of a row hold a condition, or else a remark."""
    stated = states(row)
    for at, item in enumerate(row):
        before = neighbour(row, at, -1) if item.kind in ("group", "text") else None
        if before is None or not (before.kind in ENDINGS or before.kind == "separator"):
            continue
        if item.kind == "text" and item.text.lstrip().startswith(("(", "[")):
            rest = trimmed(row[at:])
            last = rest[-1]
            opened = replace(item, text=item.text.lstrip()[1:])
            closed = last.kind in ("text", "separator") and last.text.strip() in (")", "]", ").")
            if closed and states(rest) and _LEADING.fullmatch(opened.text.rstrip()):
                return [*row[:at], opened, *rest[1:-1]]
            return [*row[:at], remark(rest)]
        if item.kind != "group" or item.text not in ("(", "[") or not (inside := trimmed(item.parts[0])):
            continue
        if any(later.kind != "separator" for later in solid(row[at + 1 : at + 6])):
            continue
        apart = row[at - 1].kind in ("quad", "&") or before.kind == "separator"
        first = inside[0]
        keyword = first.kind == "keyword" or (first.kind == "text" and _LEADING.fullmatch(first.text.rstrip()))
        if (states(inside) or first.kind == "keyword") and keyword and (apart or row[at - 1].kind == "space"):
            return [*row[:at], *inside]
        if any(part.kind == "text" and (first is part or " " in part.text) for part in inside):
            if row[at - 1].kind in ("quad", "&") and stated:
                return [*row[:at], remark([item])]
        elif states(inside) and apart and stated:
            return [*row[:at], Item("keyword", "for", item.start, item.start), *inside]
        elif _is_tag(item) and row[at - 1].kind in ("quad", "&") and stated:
            return [*row[:at], remark([item])]
    return row


def _starts_remark(row: list[Item], at: int) -> bool:
    r"""Words set off after a finished statement, as in `= 2x \quad \text{by the chain rule}`."""
    before, after = neighbour(row, at, -1), neighbour(row, at, 1)
    if before is None or _PREDICATE.match(row[at].text):
        return False
    apart = (before.kind in ENDINGS and row[at - 1].kind in ("quad", "&")) or before.kind == "separator"
    if not apart or before.note == "prose":
        return False
    if after is None or after.kind in ("separator", "text"):
        return before.kind != "separator" or " " in row[at].text.strip()
    return after.kind not in (*_BINARY, "scripts") and (row[at].text.endswith(" ") or row[at + 1].kind in GAPS)


def _is_prose(row: list[Item], at: int) -> bool:
    text = row[at].text
    before, after = neighbour(row, at, -1), neighbour(row, at, 1)
    follows_operand = before is not None and before.kind in ENDINGS and before.note != "label"
    if text.strip().lower() in ("minimize", "maximize", "minimise", "maximise") or _is_named(row, at):
        return False
    if (before is not None and _PREDICATE.match(text)) or (follows_operand and text.startswith("-")):
        return True
    if (before is not None and before.kind in (*_BINARY, "connective")) or (
        after is not None and after.kind in _BINARY
    ):
        return False
    if is_sign(after, "group") and not text.endswith(" "):
        return False
    spaced = text.startswith(" ") or (at > 0 and row[at - 1].kind in GAPS and row[at - 1].text != "3")
    closes = after is None or after.kind in ("separator", "keyword")
    return " " in text.strip() or (follows_operand and spaced and (closes or text.endswith(" ")))
