"""The parent's side: handing tasks to worker processes, and replacing those that overrun or die."""

from __future__ import annotations

import pickle
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from subprocess import Popen
from typing import Any

from ..options import Options
from ..record import record
from ..starting import cores, start_worker
from .cache import Cache
from .stages import GREETING, Cause, Stopped

_GRACE = 1.0
"""Seconds past a stage's limit before its process is killed."""
_UNSTAGED = 120.0
"""Seconds that a task may spend between two stages."""
_TO_GIVE_UP = 0.2
"""Seconds that a cancelled task has to end. Its process is then killed, and the next one takes longer to warm up."""
_ATTEMPTS = 12
_BACKLOG = 256
"""Finished results that may wait for an earlier, slower one. This bounds memory."""


@record
class Memo:
    """Where a task's result is kept between runs."""

    keys: tuple[str, ...]
    """Digests of what the result can depend on."""
    choose: Callable[[Any], int] = lambda result: 0
    """Which of them covers all that this result did depend on."""


@record
class Task:
    function: str
    """`module:function`, so that the parent need not import the engine."""
    arguments: tuple[Any, ...] = ()
    shared: tuple[Any, ...] = ()
    """Large leading arguments that many tasks have in common. Each worker gets them once."""
    heavy: bool = False
    """It is likely to load something slow, which only one worker should have to. This changes no result."""
    memo: Memo | None = None
    notes: bool = False
    """Whether it may keep parts of its work in the cache."""


@record
class Lost:
    """Stands in for the result of a task that could not be finished."""

    code: str
    message: str


@dataclass
class _Job:
    number: int
    task: Task
    doomed: dict[int, Cause] = field(default_factory=dict)
    attempts: int = 0


class _Waiting:
    """The tasks that no worker has had yet. A stream is drawn in order, and only as far as it is needed."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._light: Iterator[_Job] = (_Job(*item) for item in enumerate(tasks))
        self._heavy: deque[_Job] = deque()
        if isinstance(tasks, Sequence):
            jobs = list(self._light)
            self._light = (job for job in jobs if not job.task.heavy)
            self._heavy.extend(job for job in jobs if job.task.heavy)

    def take(self, running: Iterable[_Job]) -> _Job | None:
        """The worker that ends a heavy task gets the next one. Others help only when they have nothing else to do."""
        job = None if self._heavy and not any(job.task.heavy for job in running) else next(self._light, None)
        return job or (self._heavy.popleft() if self._heavy else None)


class _Worker:
    def __init__(self, inbox: queue.SimpleQueue[tuple[_Worker, tuple[Any, ...]]], process: Popen[bytes]) -> None:
        self.process = process
        self.shared: tuple[Any, ...] = ()
        self.stage: int | None = None
        self.deadline = 0.0
        threading.Thread(target=self._listen, args=(inbox,), daemon=True).start()

    def _listen(self, inbox: queue.SimpleQueue[tuple[_Worker, tuple[Any, ...]]]) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as stream, suppress(Exception):
            while stream.readline() not in (GREETING, b""):
                pass
            while True:
                match pickle.load(stream):
                    case ("stage", number, seconds):  # there are many, so they wake no other thread
                        self.stage = number
                        self.deadline = time.monotonic() + (_UNSTAGED if number is None else seconds + _GRACE)
                    case message:
                        inbox.put((self, message))
        inbox.put((self, ("died",)))

    def start(self, job: _Job, seconds: float, cache: Cache | None) -> None:
        task = job.task
        known = len(task.shared) == len(self.shared) and all(map(lambda a, b: a is b, task.shared, self.shared))
        self.shared = task.shared
        self.stage, self.deadline = None, time.monotonic() + _UNSTAGED
        self._send((task.function, task.arguments, None if known else task.shared, seconds, job.doomed, cache))

    def cancel(self) -> None:
        self._send(None)

    def _send(self, order: tuple[Any, ...] | None) -> None:
        assert self.process.stdin is not None
        with suppress(OSError):  # if the worker is dead, its listener says so
            self.process.stdin.write(pickle.dumps(order))
            self.process.stdin.flush()

    def kill(self) -> None:
        assert self.process.stdin is not None
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


class Pool:
    """Worker processes, started when first needed and kept between runs."""

    def __init__(self, cache: Cache | None = None, started: Sequence[Popen[bytes]] = ()) -> None:
        """Of the workers that have been `started` already, the first gets the first task."""
        self._cache = cache
        self._inbox: queue.SimpleQueue[tuple[_Worker, tuple[Any, ...]]] = queue.SimpleQueue()
        self._idle = [_Worker(self._inbox, process) for process in reversed(started)]
        self._busy: dict[_Worker, _Job] = {}

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in self._idle:  # they take a moment to end, and can do so side by side
            worker.process.kill()
        self._abandon()
        while self._idle:
            self._idle.pop().kill()

    def _abandon(self) -> None:
        while self._busy:
            self._busy.popitem()[0].kill()
        if self._cache:
            self._cache.trim()

    def prepare(self, module: str) -> None:
        """Have a worker import what its tasks will need, while the caller is still making them."""
        if not self._idle:
            self._idle.append(_Worker(self._inbox, start_worker(module)))

    def run(self, tasks: Iterable[Task], options: Options, until: Callable[[], bool] | None = None) -> Iterator[Any]:
        """Each task's result, in order; or `Lost`, or the `InputError` that it raised. It ends once `until` holds."""
        waiting = _Waiting(tasks)
        finished: dict[int, Any] = {}
        wanted = 0
        width = options.jobs or cores()
        try:
            while not (until and until()):
                room = width if len(finished) < _BACKLOG else 1
                while len(self._busy) < room and (job := waiting.take(self._busy.values())):
                    if (kept := self._recalled(job.task)) is None:
                        self._start(job, options)
                    else:
                        finished[job.number] = kept
                        if job.number == wanted:
                            break
                if wanted in finished:
                    yield finished.pop(wanted)
                    wanted += 1
                elif self._busy:
                    # Waking shows a new deadline, and lets Ctrl-C through where it does not interrupt a wait.
                    self._attend(finished, options, 0.02 if until else 0.2)
                else:
                    return
            self._cancel(options)
        finally:
            self._abandon()

    def _cancel(self, options: Options) -> None:
        for worker in self._busy:
            worker.cancel()
        end = time.monotonic() + _TO_GIVE_UP
        while self._busy and (left := end - time.monotonic()) > 0:
            self._attend({}, options, left)

    def _recalled(self, task: Task) -> Any:
        if self._cache is None or task.memo is None:
            return None
        return next((kept for kept in map(self._cache.get, task.memo.keys) if kept is not None), None)

    def _start(self, job: _Job, options: Options) -> None:
        self.prepare(job.task.function.partition(":")[0])
        worker = self._idle.pop()
        self._busy[worker] = job
        worker.start(job, options.timeout, self._cache if job.task.notes else None)

    def _attend(self, finished: dict[int, Any], options: Options, patience: float) -> None:
        """Deal with one message, or with the worker that is overdue."""
        first = min(self._busy, key=lambda worker: worker.deadline)
        try:
            left = max(first.deadline - time.monotonic(), 0)
            worker, message = self._inbox.get(timeout=min(left, patience))
        except queue.Empty:
            if time.monotonic() >= first.deadline:
                self._replace(first, "timeout", finished, options)
            return
        job = self._busy.get(worker)
        if job is None:
            if worker in self._idle:  # it can only have died
                self._idle.remove(worker)
                worker.kill()
            return
        match message:
            case ("note", key, text) if self._cache:
                self._cache.put(key, text)
            case ("died",):
                self._replace(worker, "worker-died", finished, options)
            case ("done" | "refused" | "lost" as outcome, *values):
                finished[job.number] = Lost(*values) if outcome == "lost" else values[0]
                del self._busy[worker]
                if self._cache and (memo := job.task.memo) and outcome == "done" and values[1]:
                    self._cache.put(memo.keys[memo.choose(values[0])], values[0])
                self._idle.append(worker)

    def _replace(self, worker: _Worker, cause: Cause, finished: dict[int, Any], options: Options) -> None:
        job = self._busy.pop(worker)
        worker.kill()
        job.attempts += 1
        if worker.stage is not None:
            job.doomed[worker.stage] = cause
        unexplained = job.attempts - len(job.doomed)
        if job.attempts >= _ATTEMPTS or unexplained > (cause == "worker-died"):
            finished[job.number] = Lost(cause, Stopped(cause).message)
        else:
            self._start(job, options)
