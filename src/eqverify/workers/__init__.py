"""Running checks in processes that can be killed, so that no input can hang or crash a run.

A task marks each piece of its work as a `stage`. A stage that overruns is interrupted by a signal. Where that fails
(inside compiled code, or without signals), or the process dies, the task is run again in a new process, and that one
stage raises `Stopped` at once. So a fault costs one claim, and what was decided before it stands.

A task with a `Memo` is not run if the pool's cache has its result. A result is kept only if no stage was cut short.
"""

from ..digests import digest
from .cache import Cache, usual_cache
from .pool import Lost, Memo, Pool, Task
from .stages import Stopped, stage

__all__ = ["Cache", "Lost", "Memo", "Pool", "Stopped", "Task", "digest", "stage", "usual_cache"]
