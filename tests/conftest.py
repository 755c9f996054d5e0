import json
import subprocess
import sys
from dataclasses import dataclass
from uuid import uuid4

import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, or another test's."""
    monkeypatch.delenv("EQVERIFY_NO_CACHE", raising=False)
    monkeypatch.setenv("EQVERIFY_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "caches" / uuid4().hex))


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def results(self):
        return json.loads(self.out)["results"]


@pytest.fixture
def verify(tmp_path):
    """Run the real command, in an empty folder."""

    def run(*words, stdin=None, **settings):
        command = [sys.executable, "-m", "eqverify", *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **settings)
        assert "Traceback" not in done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    return run
