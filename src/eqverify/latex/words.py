"""Joining single characters into numbers, names and signs."""

from __future__ import annotations

import re
from dataclasses import replace

from . import vocabulary as v
from .items import ENDINGS, GAPS, Item, is_sign, neighbour
from .limits import MAX_DIGITS, fault

_DOUBLED = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">=", ("=", "="): "=", ("<", "<"): "ll"}
_DOUBLED |= {(">", ">"): "gg", ("+", "="): "+=", ("-", "="): "-=", ("-", ">"): "to"}
_SPACED_OUT = (":=", "=:", "ll", "gg")
_SMALL_BIG = ("cup", "cap", "oplus", "otimes")
_NAMES_IN_ANY_FONT = v.BARE_FUNCTIONS | {"KL", "tr", "Tr", "var", "cov", "vec", "Pr", "ELBO", "MSE", "GP", "Exp"}
_PREFIXED = re.compile(r"(.{1,2})(log|exp|sin|cos|tanh|max)")
_SUFFIXED = re.compile(r"(log|exp|sin|cos|tanh)([pqxyzP])")


def join(items: list[Item]) -> list[Item]:
    joined: list[Item] = []
    at = 0
    while at < len(items):
        item = items[at]
        point = item.text == "." and _is_point(items, at)
        if item.kind == "digit" or (point and not (joined and joined[-1].kind in ENDINGS)):
            found, at = _number(items, at)
        elif item.text == "s" and "".join(part.text for part in items[at : at + 4]) == "s.t.":
            found, at = [Item("text", "s.t.", item.start, items[at + 3].end)], at + 4
        elif item.kind == "letter" and len(item.text) == 1:
            found, at = _letters(items, at)
        else:
            found, at = _sign(items, at)
        for new in found:
            _append(joined, new)
    return joined


def _append(items: list[Item], item: Item) -> None:
    if item.kind in GAPS and len(items) > 3 and all(last.kind in GAPS for last in items[-4:]):
        # A longer run of gaps says nothing more, unless it ends the row. Empty rows say nothing.
        if item.kind == "row":
            items[-4:] = [item]
        return
    before = neighbour(items, len(items), -1) if item.kind in ("word", "text", "relation") else None
    if before and before.kind in ("word", "text") and before.text.strip() == "arg" and item.text in ("max", "min"):
        while items.pop() is not before:
            pass
        item = Item("word", "arg" + item.text, before.start, item.end, note="operator")
    elif before and item.text == "perp" and before.kind == "relation" and before.text in ("perp", "not perp"):
        before.end = item.end
        return
    elif item.kind in ("word", "text") and item.text.replace(" ", "").lower() in ("argmax", "argmin"):
        item = Item("word", item.text.replace(" ", "").lower(), item.start, item.end, note="operator")
    elif (
        before
        and before.font == "bb"
        and (before.text, item.text) in (("C", "ov"), ("V", "ar"))
        and items[-1] is before
    ):
        item = Item("word", items.pop().text + item.text, before.start, item.end, note="operator")
    elif item.kind == "text" and item.text.strip() == "mod":
        item = Item("product", "mod", item.start, item.end)
    if item.text == "mod" and item.kind == "product" and items and is_sign(items[-1], "open", "("):
        items.insert(-1, item)  # a (mod n) is a mod (n)
        return
    items.append(item)


def _at(items: list[Item], at: int) -> Item | None:
    return items[at] if 0 <= at < len(items) else None


def _is_point(items: list[Item], at: int) -> bool:
    return is_sign(_at(items, at), "separator", ".") and is_sign(_at(items, at + 1), "digit") and items[at + 1].joined


def _digits(items: list[Item], at: int) -> str:
    """The run of touching digits that starts here."""
    end = at
    while is_sign(_at(items, end), "digit") and (end == at or items[end].joined):
        end += 1
    return "".join(item.text for item in items[at:end])


def _number(items: list[Item], at: int) -> tuple[list[Item], int]:
    first = items[at]
    text = _digits(items, at)
    at += len(text)
    while text and text != "0" and len(text) <= MAX_DIGITS and (skipped := _thousands(items, at, text)) is not None:
        text += _digits(items, at + skipped)
        at += skipped + 3
    comma = is_sign(_at(items, at), "separator", ",") and items[at].note == "braced"
    if _is_point(items, at) or (comma and _digits(items, at + 1)):
        places = _digits(items, at + 1)
        text, at = f"{text or 0}.{places}", at + 1 + len(places)
    if is_sign(_at(items, at), "letter", "e", "E") and items[at].joined:
        sign = items[at + 1].text if is_sign(_at(items, at + 1), "sum", "+", "-") and items[at + 1].joined else ""
        power = _digits(items, at + 1 + len(sign))
        if power and items[at + 1 + len(sign)].joined:
            at += 1 + len(sign) + len(power)
            if len(power) > 4 or (sign and text != "1" and "." not in text and len(power) == 1 and power < "4"):
                place = replace(first, end=items[at - 1].end)
                raise fault(
                    rf"this is ambiguous: write {text} \times 10^{{{sign}{power}}}, or space out the sum", place
                )
            text = f"{text}e{sign}{power}"
    if len(text) > MAX_DIGITS:
        raise fault(f"this number is longer than the limit of {MAX_DIGITS} digits", first, "limit")
    return [Item("number", text, first.start, items[at - 1].end, font=first.font, joined=first.joined)], at


def _thousands(items: list[Item], at: int, before: str) -> int | None:
    """How many items part this number from a further group of three digits, if one follows."""
    mark = _at(items, at)
    if mark is None:
        return None
    if mark.kind == "digit":
        return 0 if len(_digits(items, at)) == 3 and mark.start > items[at - 1].end else None
    if len(_digits(items, at + 1)) != 3:
        return None
    if mark.kind == "space" and mark.text:
        return 1 if float(mark.text) <= 3 or items[at + 1].text == "0" else None
    if is_sign(mark, "separator", ","):
        padded = items[at + 1].joined and items[at + 1].text == "0" and len(before) % 3 != 0
        return 1 if mark.note in ("braced", "tight") or padded else None
    return None


def with_plain_thousands(items: list[Item]) -> list[Item]:
    """Read `156,400` as one number. This is for places where a list of numbers is not to be expected."""
    found: list[Item] = []
    for item in items:
        if (
            item.kind == "number"
            and item.joined
            and re.fullmatch(r"\d{3}(\.\d+)?", item.text)
            and len(found) > 1
            and is_sign(found[-1], "separator", ",")
            and found[-2].kind == "number"
            and re.fullmatch(r"[1-9]\d{0,2}" if not found[-2].note else r"\d{4,30}", found[-2].text)
        ):
            found[-2:] = [replace(found[-2], text=found[-2].text + item.text, end=item.end, note="grouped")]
        else:
            found.append(item)
    return found


def _letters(items: list[Item], at: int) -> tuple[list[Item], int]:
    first = items[at]
    upright = first.font in ("rm", "sf", "tt") and not first.hint
    end = at + 1
    while end < len(items) and _continues(items, end, first, upright):
        end += 1
    run = items[at:end]
    if len(run) == 1:
        return run, end
    text = "".join(" " if item.kind == "space" else item.text for item in run)
    if upright and re.fullmatch("d[xyztuvs]", text):
        return [first, replace(run[1], font="")], end
    if (
        upright
        or "_" in text
        or (first.font and (text in _NAMES_IN_ANY_FONT or re.fullmatch("[A-Za-z][a-z]{4,}", text)))
    ):
        return [Item("text", text, first.start, run[-1].end)], end
    return (run if first.font else _bare(run, text, _at(items, at - 1), _at(items, end))), end


def _continues(items: list[Item], at: int, first: Item, upright: bool) -> bool:
    item = items[at]
    if item.kind == "letter":
        spaced = upright and items[at - 1].kind in ("space", "separator", "sum")
        return len(item.text) == 1 and item.font == first.font and not item.hint and (item.joined or spaced)
    if item.kind == "underscore":
        return True
    if not upright or item.font != first.font:
        return False
    following = _at(items, at + 1)
    if item.kind == "separator":
        return item.text == "." and item.joined and (items[at - 1] is first or items[at - 2].text == ".")
    if item.kind == "digit":
        return item.joined
    # A hyphen or a space joins two words, but not two letters.
    return (
        (item.kind == "space" or (item.text == "-" and item.joined))
        and items[at - 1] is not first
        and following is not None
        and (following.kind, following.font) == ("letter", first.font)
    )


def _bare(run: list[Item], text: str, before: Item | None, after: Item | None) -> list[Item]:
    """Plain letters, among which may be a function's name or a keyword that was typed with no command."""

    def word(low: int, high: int) -> list[Item]:
        name = Item("word", text[low:high], run[low].start, run[high - 1].end, note="operator")
        return [*run[:low], name, *run[high:]]

    bracket = is_sign(after, "open")
    operand = after is not None and after.kind in ("letter", "digit", "frac", "space", "bar") and not after.joined
    if text in v.BARE_FUNCTIONS or (text in v.BARE_BEFORE_BRACKET and bracket) or (text == "ln" and operand):
        return word(0, len(run))
    if text in v.BARE_KEYWORDS and (len(text) > 2 or is_sign(before, "&") or is_sign(before, "quad")):
        return [Item("text", text, run[0].start, run[-1].end)]
    if bracket and (match := _PREFIXED.fullmatch(text)):
        return word(*match.span(2))
    if match := _SUFFIXED.fullmatch(text):
        return word(*match.span(1))
    return run


def _sign(items: list[Item], at: int) -> tuple[list[Item], int]:
    item, after = items[at], _at(items, at + 1)
    before = _at(items, at - 1)
    if item.text in _SMALL_BIG and is_sign(after, "scripts") and not (before and before.kind in ENDINGS):
        return [Item("mark", "big" + item.text, item.start, item.end)], at + 1
    if is_sign(item, "separator", ":") and is_sign(after, "&") and is_sign(_at(items, at + 2), "relation", "="):
        return [items[at + 1], Item("relation", ":=", item.start, items[at + 2].end)], at + 3
    if item.kind in ("separator", "relation", "sum", "product") and after is not None:
        end = at
        while item.text in (".", "cdot") and is_sign(_at(items, end), item.kind, item.text):
            end += 1
        if end - at >= (2 if item.text == "." else 3):
            return [Item("mark", "dots", item.start, items[end - 1].end)], end
        if (item.text, after.text) == (".", "*"):
            return [Item("product", "odot", item.start, after.end)], at + 2
        name = _DOUBLED.get((item.text, after.text))
        if name and after.kind in ("relation", "separator") and (item.end == after.start or name in _SPACED_OUT):
            return [Item("relation", name, item.start, after.end)], at + 2
    touches = at > 0 and items[at - 1].end == item.start
    if is_sign(item, "postfix", "!") and is_sign(after, "relation", "=") and items[at + 1].joined and not touches:
        # `x != y` against `n!= m`: only the space tells them apart.
        return [Item("relation", "!=", item.start, items[at + 1].end)], at + 2
    starred = is_sign(item, "product", "*") and touches and items[at - 1].kind in ("letter", "accent", "scripts")
    if starred and (after is None or after.kind in ("relation", "close", "separator")):
        return [Item("scripts", "", item.start, item.end, ([], [item]))], at + 1
    return [item], at + 1
