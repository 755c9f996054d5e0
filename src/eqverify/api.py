"""The Python interface. Checks run in worker processes, so a time limit holds in any thread and on any platform."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from . import catalogue as catalogues
from .options import Options
from .results import Result
from .runs import claims
from .runs.entries import check_entries
from .workers import Pool

_pools: dict[int, list[Pool]] = {}
"""The idle pools of each process: a forked child must not talk to its parent's workers."""
_lock = threading.Lock()


@contextmanager
def _pool() -> Iterator[Pool]:
    with _lock:
        idle = _pools.setdefault(os.getpid(), [])
        pool = idle.pop() if idle else Pool()
    try:
        yield pool
    finally:
        idle.append(pool)


@atexit.register
def _close() -> None:
    for pool in _pools.pop(os.getpid(), []):
        pool.close()


def _options(timeout: float, literal: bool = False) -> Options:
    if not 0 < timeout < float("inf"):
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return Options(timeout=timeout, literal=literal, keep_terms=True)


class Catalogue:
    """A file or folder of equations; by default `./equations`, else the built-in one. Raises `InputError`."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._entries = catalogues.load(path)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(entry.id for entry in self._entries)

    def verify(self, *ids: str, timeout: float = 10.0) -> list[Result]:
        """Check these entries, or all of them. An unknown id raises `InputError`."""
        names = [self._entries[name].id for name in ids] or self.ids
        with _pool() as pool:
            return list(check_entries(self._entries, names, _options(timeout), pool))

    def __repr__(self) -> str:
        return f"<Catalogue of {len(self._entries)} entries>"


def _claim(latex: str, *lists: str | Iterable[str]) -> claims.Claim:
    given, define, uses = ((items,) if isinstance(items, str) else tuple(items) for items in lists)
    for text in (latex, *given, *define, *uses):
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}")
    return claims.Claim(latex, given, define, uses)


def _source(catalogue: Catalogue | str | os.PathLike[str] | None) -> Callable[[], catalogues.Catalogue]:
    if isinstance(catalogue, Catalogue):
        return lambda: catalogue._entries
    return claims.loader(None if catalogue is None else os.fspath(catalogue))


def check(
    claim: str,
    *,
    given: str | Iterable[str] = (),
    define: str | Iterable[str] = (),
    uses: str | Iterable[str] = (),
    catalogue: Catalogue | str | os.PathLike[str] | None = None,
    timeout: float = 10.0,
    literal: bool = False,
) -> Result:
    """Prove or refute a claim written in LaTeX. Unreadable LaTeX gives a result whose status is `error`."""
    with _pool() as pool:
        [result] = claims.check_claims(
            [_claim(claim, given, define, uses)], _source(catalogue), _options(timeout, literal), pool
        )
    return result


def derive(
    expression: str,
    *,
    solve_for: str | Iterable[str] = (),
    given: str | Iterable[str] = (),
    define: str | Iterable[str] = (),
    uses: str | Iterable[str] = (),
    catalogue: Catalogue | str | os.PathLike[str] | None = None,
    timeout: float = 10.0,
) -> Result:
    """Work out an expression or an optimum, solve an equation, or derive what an entry states. See `Result.answer`."""
    claim = replace(_claim(expression, given, define, uses), unknowns=_claim(expression, solve_for, (), ()).given)
    with _pool() as pool:
        return claims.derive(claim, _source(catalogue), _options(timeout), pool)[0]


def compare(
    function: Callable[..., Any],
    latex: str,
    *,
    given: str | Iterable[str] = (),
    define: str | Iterable[str] = (),
    uses: str | Iterable[str] = (),
    catalogue: Catalogue | str | os.PathLike[str] | None = None,
    arguments: Mapping[str, str] | None = None,
    timeout: float = 10.0,
) -> Result:
    """Test whether a NumPy, PyTorch or JAX function computes an expression, or the right side of a definition.

    Parameters are matched to symbols by name, and `arguments` gives the LaTeX of any others. The function is called
    in this process, and is never interrupted.
    """
    from .runs.functions import compare_function  # it needs NumPy

    if not callable(function):
        raise TypeError(f"expected a function, not {type(function).__name__}")
    mapped = dict(arguments or {})
    _claim(latex, mapped, mapped.values(), ())
    claim = _claim(latex, given, define, uses)
    return compare_function(function, claim, mapped, _source(catalogue), _options(timeout).timeout)
