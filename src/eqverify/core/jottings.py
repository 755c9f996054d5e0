"""Doing a small piece of work only once, in this run and in later ones.

Reading a document is thousands of such pieces, too many for a file each. So a task's answers are kept together, on a
few pages in the cache. Each is found by its whole question, so a page that is out of date only lacks some.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any, TypeVar

from ..digests import digest
from ..workers.stages import notes

_R = TypeVar("_R")

_MOST_IN_MEMORY = 100_000
_known: dict[str, Any] = {}
_asked: set[str] = set()


def jotted(question: tuple[object, ...], answer: Callable[[], _R]) -> _R:
    """`answer` must depend on nothing but the `question`. It is made of records, frozensets of strings, and tuples
    that hold no tuples."""
    _asked.add(key := digest(*question))
    if key not in _known:
        _known[key] = answer()
    found: _R = _known[key]
    return found


@contextmanager
def jotting(subject: str, pages: int, records: Sequence[type]) -> Iterator[None]:
    """Start from what was jotted of this subject the last time, and keep what the block asks for in its place.

    The `records` are the only classes that a page can ask for."""
    if len(_known) > _MOST_IN_MEMORY:
        _known.clear()
    _asked.clear()
    if (book := notes()) is None:
        yield
        return
    names = [digest("jottings", subject, pages, number) for number in range(pages)]
    restored = partial(_restored, {kind.__name__: kind for kind in records})
    before = [dict(json.loads(book.get(name) or "[]", object_hook=restored)) for name in names]
    for page in before:
        _known.update({key: tuple(one) if type(one) is list else one for key, one in page.items()})
    yield
    after: list[set[str]] = [set() for _ in names]
    for key in _asked & _known.keys():
        after[int(key[:4], 16) % pages].add(key)
    for name, old, new in zip(names, before, after, strict=True):
        if new != old.keys():
            entries = [(key, _known[key]) for key in sorted(new)]
            book.put(name, json.dumps(entries, default=_plain, separators=(",", ":")))


def _plain(value: Any) -> dict[str, list[Any]]:
    if type(value) is frozenset:
        return {"": sorted(value)}
    return {type(value).__name__: [getattr(value, one.name) for one in fields(value)]}


def _restored(records: dict[str, type], plain: dict[str, list[Any]]) -> Any:
    name, items = plain.popitem()
    return records[name](*[tuple(one) if type(one) is list else one for one in items]) if name else frozenset(items)
