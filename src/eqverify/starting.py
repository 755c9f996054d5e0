"""Starting a worker's process. This imports next to nothing, so that a command can do it before all else."""

from __future__ import annotations

import os
import subprocess
import sys

_START = """import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]
from eqverify.workers.child import serve; serve(sys.argv[1])"""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_worker(module: str) -> subprocess.Popen[bytes]:
    """It imports the module at once, and ends when its standard input is closed."""
    return subprocess.Popen(
        [sys.executable, "-c", _START, module, *filter(None, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("EQVERIFY_DEBUG") else subprocess.DEVNULL,
        env={**os.environ, "PYTHONHASHSEED": "0"},
    )
