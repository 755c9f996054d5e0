"""Tasks for the pool's tests to run."""

import os
import signal
import time
from pathlib import Path

from eqverify import work
from eqverify.errors import InputError
from eqverify.workers import Stopped, stage


def echo(*values):
    return values


def slowly(value, seconds):
    time.sleep(seconds)
    return value


def refuse():
    raise InputError("no good", "bad", file="f", line=3)


def crash():
    raise KeyError("lost")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def spin():
    while True:
        pass


def spin_deafly():
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    spin()


def toil(sign):
    Path(sign).touch()
    while True:
        work.spend(1)


def exhaust():
    raise MemoryError


def three_claims(middle):
    outcomes = []
    for claim in (lambda: "first", globals()[middle], lambda: "third"):
        try:
            with stage():
                outcomes.append(claim())
        except Stopped as stop:
            outcomes.append(stop.cause)
    return outcomes
