"""A worker process: reads tasks from standard input, and writes its progress and results to standard output."""

from __future__ import annotations

import gc
import importlib
import os
import pickle
import signal
import sys
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from .. import work
from ..errors import InputError
from .stages import GREETING, Notes, Schedule, Stopped, begin


def serve(first: str) -> None:
    """`first` is the module that tasks are expected to come from."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interrupt means
    sys.setrecursionlimit(12_000)  # a formula may nest 100 deep, at some dozens of calls a level
    sys.set_int_max_str_digits(0)
    gc.set_threshold(500_000, 2, 4)  # terms form no cycles, so frequent collections find little
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    channel.write(b"\n" + GREETING)
    with suppress(Exception):  # the task that needs it will meet the same fault, and report it
        importlib.import_module(first)
    gc.freeze()
    gc.enable()
    # CPython maps memory for its frames in small chunks, and unmaps each as soon as a recursion leaves it. A frame of
    # just over half a megabyte gets a whole one, and all the calls below it fit into the rest.
    _work.__code__ = _work.__code__.replace(co_stacksize=2**16)
    _work(channel)


def _listen(orders: SimpleQueue[tuple[Any, ...]]) -> None:
    """Each order is a task, or None to cancel the last one."""
    try:
        while True:
            order = pickle.load(sys.stdin.buffer)
            work.cancel(order is None)
            if order is not None:
                orders.put(order)
    finally:
        os._exit(0)


def _work(channel: BinaryIO) -> None:
    def send(*message: Any) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    orders: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
    Thread(target=_listen, args=(orders,), daemon=True).start()
    shared: tuple[Any, ...] = ()
    while True:
        name, arguments, fresh, seconds, doomed, cache = orders.get()
        shared = shared if fresh is None else fresh
        schedule = Schedule(seconds, doomed, partial(send, "stage"), cache and Notes(cache.get, partial(send, "note")))
        begin(schedule)
        try:
            module, function = name.split(":")
            result = getattr(importlib.import_module(module), function)(*shared, *arguments)
            send("done", result, schedule.repeatable and not doomed)
        except InputError as error:
            send("refused", error)
        except work.Cancelled:
            send("lost", "cancelled", "")
        except Stopped as stop:
            send("lost", stop.cause, stop.message)
        except MemoryError:
            send("lost", "out-of-memory", Stopped("out-of-memory").message)
        except Exception as error:
            if os.environ.get("EQVERIFY_DEBUG"):
                sys.excepthook(*sys.exc_info())
            send("lost", "internal-error", f"eqverify failed ({type(error).__name__}: {error}); please report this")
