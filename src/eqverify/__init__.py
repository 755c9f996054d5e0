"""A prover and linter for the mathematics in machine-learning books, papers and notes.

The names in `__all__` are the public interface. Every submodule is private.
"""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import Catalogue, check, compare, derive
    from .errors import InputError
    from .results import Check, Counterexample, Result, Step

__all__ = ["Catalogue", "Check", "Counterexample", "InputError", "Result", "Step", "check", "compare", "derive"]

_HOMES = {"Catalogue": "api", "check": "api", "compare": "api", "derive": "api", "InputError": "errors"}


def __getattr__(name: str) -> object:
    """Import on first use, so that the command's help and the pytest plugin cost next to nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'results')}"), name)


def __dir__() -> list[str]:
    return __all__
