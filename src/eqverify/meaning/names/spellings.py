"""One symbol under two spellings: w for **w**, and x⁽ⁱ⁾ for xᵢ."""

from __future__ import annotations

from ...latex import syntax as s
from ...notation.names import Known, Mention, is_usual_index
from ...notation.records import Head
from ...notation.survey import survey
from ...record import replace
from ..state import conventions
from ..state.context import Context
from .symbols import declaration, is_array, is_declared


def other_spelling(cx: Context, mention: Mention) -> Mention | None:
    """The symbol that an undeclared one stands for, if this reading takes it for another."""
    if mention.name.word or is_declared(cx, mention) or declaration(cx, mention, "name", "constant", "random"):
        return None
    if mention.indices:
        cx.facts.free_symbol.add(mention.key)
    for convention, other in ((conventions.OTHER_FONT, _in_other_font), (conventions.OTHER_SCRIPT, _in_other_script)):
        if (same := other(cx, mention)) and cx.departs(convention, mention.shown(), same.shown(), at=mention.key):
            return same
    return None


def _is_stated(cx: Context, mention: Mention) -> bool:
    return is_declared(cx, mention) or bool(cx.definitions(Head(mention)))


def _in_other_font(cx: Context, mention: Mention) -> Mention | None:
    """The plain one stands for the bold, unless it is the plain one that was declared or defined."""
    name = mention.name
    if name.bold:
        plain = replace(mention, name=replace(name, font="", base=s.Letter(name.letter)))
        stated = (is_declared(cx, plain) and is_array(cx, plain)) or (not plain.indices and cx.definitions(Head(plain)))
        return plain if stated and not _defines_in_terms_of(cx, plain, mention) else None
    bold = next((twin for twin in mention.twins if is_array(cx, twin) or cx.definitions(Head(twin))), None)
    if bold is None or mention.key in cx.facts.size or mention.key in cx.facts.integer:
        return None
    return None if _defines_in_terms_of(cx, bold, mention) else bold


def _defines_in_terms_of(cx: Context, defined: Mention, other: Mention) -> bool:
    """r = ‖**r**‖ tells the two apart."""
    return any(other.name in survey(one.body).names for one in cx.scope.definitions.get(defined.name, ()))


def _in_other_script(cx: Context, mention: Mention) -> Mention | None:
    """An index in brackets above stands for a subscript, unless it is the former that was declared or defined."""
    if len(mention.indices) != 1 or not (is_usual_index(index := mention.indices[0]) or isinstance(index, Known)):
        return None
    if mention.below:
        above = Mention(mention.name, (), (("^()", index),))
        return above if _is_stated(cx, above) and not _defines_in_terms_of(cx, above, mention) else None
    below = Mention(mention.name, (index,))
    used = below.key in cx.facts.free_symbol or _is_stated(cx, below)
    return below if used and not _defines_in_terms_of(cx, below, mention) else None
