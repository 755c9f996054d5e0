"""The `verify` command. Modules are imported as a command needs them, so that `--help` answers at once."""

from __future__ import annotations

import gc
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from ..errors import InputError
from .arguments import parse

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(200_000, 2, 4)  # starting up and taking in results make many objects, and next to no garbage
    request = parse(sys.argv[1:] if arguments is None else arguments)
    # A request to terminate unwinds like Ctrl-C, so that the workers go too.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return _run(request)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python flushes standard output again as it exits, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        signal.signal(signal.SIGTERM, previous)
        if arguments is None:
            gc.freeze()  # the process is about to end, and need not look for garbage first


def _run(request: Namespace) -> int:
    from ..runs import FIRST_TASKS
    from ..starting import cores, start_worker

    # A worker takes longer to import the engine than this process takes to do all else.
    started = list(map(start_worker, FIRST_TASKS.get(request.command, ())[: request.jobs or cores()]))
    from ..workers import Pool, usual_cache

    with Pool(None if request.no_cache else usual_cache(), started) as pool:
        from .commands import complain, execute

        try:
            code = execute(request, pool)
            sys.stdout.flush()
        except InputError as error:
            complain(error)
            return 2
    return code
