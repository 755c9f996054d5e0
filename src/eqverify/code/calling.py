"""Calling the user's function: with which kind of array, and what comes back."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import takewhile
from types import ModuleType
from typing import Any, Literal

import numpy as np

from ..record import record
from .binding import Parameters
from .samples import Array

Library = Literal["numpy", "torch", "jax"]
DOUBLE, SINGLE = 53, 24
_BITS = {"float32": SINGLE, "complex64": SINGLE, "float16": 11, "bfloat16": 8}
_TITLES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX"}


@record
class Convention:
    """One way to hand numbers to a function."""

    library: Library
    dtype: str = "float64"
    boxed: bool = False
    """Every number is an array with no axes, even where a plain one is usual."""
    tracked: bool = False
    """PyTorch records gradients."""
    positional: bool = False
    """No argument is named, as what `jax.grad` returns demands."""

    def __str__(self) -> str:
        return f"{_TITLES[self.library]} {self.dtype}"

    def _is_plain(self, array: Array) -> bool:
        return not (array.ndim or self.boxed) and (array.dtype.kind == "i" or self.library == "numpy")

    def _dtype(self, array: Array) -> str:
        return self.dtype if array.dtype.kind == "f" else array.dtype.name

    def convert(self, array: Array) -> Any:
        """A copy, since the function may write to it."""
        copy = np.array(array, self._dtype(array))
        if self._is_plain(array):
            return copy.item() if array.dtype.kind == "i" else copy[()]
        if self.library == "torch":
            return import_module("torch").tensor(copy, requires_grad=self.tracked and array.dtype.kind == "f")
        return import_module("jax.numpy").asarray(copy) if self.library == "jax" else copy

    def spell(self, array: Array) -> str:
        """Code that makes the same."""
        numbers, dtype = repr(array.tolist()), self._dtype(array)
        if self._is_plain(array):
            return f"np.float32({numbers})" if dtype == "float32" else numbers
        if self.library == "torch":
            options = ", dtype=torch.float64" * (dtype == "float64")
            return f"torch.tensor({numbers}{options}{', requires_grad=True' * (self.tracked and 'float' in dtype)})"
        if self.library == "jax":
            return f"jnp.array({numbers})"
        return f"np.array({numbers}{', dtype=np.float32' * (dtype == 'float32')})"


_CONVENTIONS = (
    Convention("numpy"),
    Convention("numpy", boxed=True),
    Convention("numpy", "float32"),
    *(
        Convention("torch", dtype, boxed, tracked)
        for boxed, tracked in ((False, False), (True, False), (False, True))
        for dtype in ("float64", "float32")
    ),
    Convention("jax"),
    Convention("jax", positional=True),
)


@record(eq=False)
class Answer:
    """What one call gave: `values`, or an `error`."""

    values: Array | None
    error: Exception | None = None
    bits: int = DOUBLE
    """In the significand of the arguments or of the result, whichever has fewer."""
    out_of_range: bool = False
    """NumPy or Python saw a number overflow or underflow."""
    single_by_default: bool = False
    """The function uses PyTorch, whose constants are float32 even beside float64 data."""

    @property
    def returned(self) -> bool:
        """Whether the call ended, even if not with numbers."""
        return self.error is None or isinstance(self.error, NoNumbers)


class NoNumbers(TypeError):
    """The function returned something else."""


def _read(result: Any) -> tuple[Array, int]:
    if isinstance(result, list | tuple) and result:
        parts = [_read(part) for part in result]
        if len({values.shape for values, _ in parts}) > 1:
            raise NoNumbers("it returned several arrays; compare one at a time")
        return np.stack([values for values, _ in parts]), min(bits for _, bits in parts)
    bits = _BITS.get(str(getattr(result, "dtype", "")).removeprefix("torch."), DOUBLE)
    if _library_of(type(result)) == "torch":
        result = result.detach().cpu()
        result = (result.double() if result.is_floating_point() else result).numpy()
    try:
        if result is None or isinstance(result, str | bytes):
            raise TypeError
        values = np.asarray(result)
        return values.astype(complex if values.dtype.kind == "c" else float), bits
    except (TypeError, ValueError):
        raise NoNumbers(f"it returned {'None' if result is None else 'a ' + type(result).__name__}") from None


def _library_of(thing: object) -> Library | None:
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    root = name.partition(".")[0] if isinstance(name, str) else ""
    owners: dict[str, Library] = {"numpy": "numpy", "scipy": "numpy", "sklearn": "numpy", "torch": "torch"}
    return owners.get(root) or ("jax" if root in ("jax", "jaxlib") else None)


def _libraries_of(things: Iterable[object]) -> list[Library]:
    return list(dict.fromkeys(filter(None, map(_library_of, things))))


class Callee:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        name = getattr(function, "__name__", "")
        self.name = name if isinstance(name, str) and name.isidentifier() else "f"
        self._is_module = "torch" in _libraries_of(type(function).__mro__) and hasattr(function, "forward")
        self._inner = function.forward if self._is_module else function  # type: ignore[attr-defined]
        self._signature = {"args": inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)}
        if not isinstance(function, np.ufunc):  # whose x1 and x2 are not the names that its manual uses
            with suppress(TypeError, ValueError):  # as for functions that are written in C
                self._signature = dict(inspect.signature(self._inner).parameters)
        self._variadic = {one.kind for one in self._signature.values()} & {
            inspect.Parameter.VAR_POSITIONAL,
            inspect.Parameter.VAR_KEYWORD,
        }
        self._named = {name: one for name, one in self._signature.items() if one.kind not in self._variadic}

    @property
    def parameters(self) -> Parameters:
        required = tuple(name for name, one in self._named.items() if one.default is one.empty)
        return Parameters(required, tuple(name for name in self._named if name not in required), bool(self._variadic))

    def _evidence(self) -> Iterator[list[Library]]:
        """The libraries that its annotations name, that it belongs to, and that it refers to."""
        notes = " ".join(str(one.annotation) for one in self._named.values())
        marks: dict[Library, tuple[str, ...]] = {
            "torch": ("Tensor",),
            "jax": ("jax", "jnp"),
            "numpy": ("ndarray", "NDArray"),
        }
        yield [library for library, words in marks.items() if any(word in notes for word in words)]
        inner = inspect.unwrap(self._inner.func if isinstance(self._inner, partial) else self._inner)
        yield ["torch"] if self._is_module else _libraries_of([inner, type(self.function)])
        if inspect.isfunction(inner) or inspect.ismethod(inner):
            found = inspect.getclosurevars(inner)
            yield _libraries_of([*found.nonlocals.values(), *found.globals.values()])

    def libraries(self) -> tuple[list[Library], bool]:
        """Those to try, likeliest first, and whether the function itself shows which it is meant for."""
        shown = next(filter(None, self._evidence()), [])
        nearby = _libraries_of(list(getattr(self._inner, "__globals__", {}).values()))
        loaded: list[Library] = ["numpy", "torch", "jax"]
        first = sorted(shown, key=lambda one: one == "numpy") or sorted(nearby, key=loaded.index)
        order = [library for library in dict.fromkeys([*first, *loaded]) if library in sys.modules]
        return order, bool(shown) or not {"numpy", "torch"} <= set(nearby)

    def convention(self, trials: Sequence[Mapping[str, Array]], libraries: Sequence[Library]) -> Convention:
        """The first under which the function takes all these arguments; failing that, the one that got furthest."""
        progress: dict[Convention, tuple[int, bool, bool]] = {}
        for library in libraries:
            for convention in (one for one in _CONVENTIONS if one.library == library):
                errors = [error for arguments in trials if (error := self.call(arguments, convention).error)]
                if all(isinstance(error, NoNumbers) for error in errors):
                    return convention
                mistyped = any(isinstance(error, TypeError | AttributeError) for error in errors)
                usual = convention.dtype == ("float32" if library == "torch" else "float64")
                progress[convention] = -len(errors), not mistyped, usual
        return max(progress, key=progress.__getitem__)

    def _arranged(self, arguments: Mapping[str, Any], convention: Convention) -> tuple[list[Any], dict[str, Any]]:
        """By position where the function wants that, and otherwise by name."""
        ordered = [name for name in arguments if name not in self._named]
        if inspect.Parameter.VAR_POSITIONAL not in self._variadic:
            ordered = []
        unnamed = bool(ordered) or convention.positional
        kinds = (inspect.Parameter.POSITIONAL_ONLY, *[inspect.Parameter.POSITIONAL_OR_KEYWORD] * unnamed)
        ordered[:0] = takewhile(lambda name: name in arguments and self._named[name].kind in kinds, self._named)
        by_name = [name for name in dict.fromkeys([*self._named, *arguments]) if name in arguments]
        return [arguments[name] for name in ordered], {name: arguments[name] for name in by_name if name not in ordered}

    def _plain(self, name: str, array: Array) -> float | int | None:
        """The number, if the parameter is annotated as a plain one."""
        note = self._named[name].annotation if name in self._named else None
        return array.item() if not array.ndim and note in (float, int, "float", "int") else None

    def call(self, arguments: Mapping[str, Array], convention: Convention) -> Answer:
        converted = {
            name: convention.convert(array) if (number := self._plain(name, array)) is None else number
            for name, array in arguments.items()
        }
        ordered, named = self._arranged(converted, convention)
        flags: list[object] = []
        watching = np.errstate(all="ignore", over="call", under="call", call=lambda kind, _: flags.append(kind))
        with warnings.catch_warnings(action="ignore"), watching:
            try:
                result = self.function(*ordered, **named)
                values, bits = _read(result)
            except Exception as error:
                return Answer(None, error, out_of_range=isinstance(error, OverflowError))
        torch = "torch" in (convention.library, _library_of(type(result)))
        return Answer(values, None, min(bits, _BITS.get(convention.dtype, DOUBLE)), bool(flags), torch)

    def spell(self, arguments: Mapping[str, Array], convention: Convention) -> str:
        """The same call, as code."""
        spelt = {
            name: convention.spell(array) if (number := self._plain(name, array)) is None else repr(number)
            for name, array in arguments.items()
        }
        ordered, named = self._arranged(spelt, convention)
        return f"{self.name}({', '.join([*ordered, *(f'{name}={text}' for name, text in named.items())])})"
