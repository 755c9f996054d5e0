"""Doing a dear piece of a task only once, in this run and in later ones.

After an edit to a premise, a step asks the engine nearly the same questions as before. Their answers are kept as notes
in the cache. One that is recalled counts as the work that it took, so a budget ends at the same place either way.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from .. import work
from ..workers.stages import notes

_P = ParamSpec("_P")
_R = TypeVar("_R")

WORTH_A_NOTE = 1_500
"""In units of work."""
_RECENT = 128


def recalled(question: object, answer: Callable[[], _R]) -> _R:
    """`answer` must depend on nothing but the `question`."""
    if (book := notes()) is None:
        return answer()
    from .storing import as_rows, fingerprint, from_rows  # only a document's steps take notes

    key = fingerprint(question)
    if text := book.get(key):
        cost, rows = json.loads(text)
        if rows or cost > work.left():
            work.spend(cost)
            found: _R = from_rows(rows)
            return found
    before = work.done()
    try:
        found = answer()
    except work.Spent:
        if (cost := work.done() - before) >= WORTH_A_NOTE:
            book.put(key, json.dumps([cost + 1, None]))  # it takes at least this much
        raise
    if (cost := work.done() - before) >= WORTH_A_NOTE:
        book.put(key, json.dumps([cost, as_rows(found)], separators=(",", ":")))
    return found


def noted(question: str, answer: Callable[[], _R]) -> _R:
    """For what takes time, but does not count as work. It must come back from JSON as it is."""
    if (book := notes()) is None:
        return answer()
    if text := book.get(question):
        found: _R = json.loads(text)
        return found
    found = answer()
    book.put(question, json.dumps(found, separators=(",", ":")))
    return found


def recalling(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """For a pure function. Its latest results are also kept in memory."""
    recent: dict[Any, tuple[float, _R]] = {}

    @wraps(function)
    def recall(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
        question = (function.__name__, *arguments, *keywords.items())
        if known := recent.get(question):
            work.spend(known[0])
            return known[1]
        before = work.done()
        found = recalled(question, lambda: function(*arguments, **keywords))
        recent[question] = work.done() - before, found
        if len(recent) > _RECENT:
            recent.pop(next(iter(recent)), None)
        return found

    return recall
