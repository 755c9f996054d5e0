"""Time whole `verify` processes against the unit `python -c "import sympy"`, side by side in one run.

usage: python -m benchmarks.speed [--rounds N] [--only WORDS]... [--paper MAIN.tex]

A run is cold, with an empty cache, unless it is called warm. With a paper, each round plants another sign slip in it,
and times `verify doc` again. More slips are then typed into the language server, until twice as many have got a
diagnostic. Memory is the peak total of a process and its workers, so this needs Linux.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from math import nan
from pathlib import Path
from random import Random

import eqverify
from eqverify.options import Options
from eqverify.workers import Cache, Pool

from .editing import SLIPS, committed_copy, drawn, holding_sides
from .keystrokes import keystroke_seconds

VERIFY = str(Path(sys.executable).with_name("verify"))
UNIT = [sys.executable, "-c", "import sympy"]
WARM = "all --jobs 2, warm"

PLAIN_SYMPY = """
from sympy import Matrix, diff, exp, log, simplify, symbols
m, n, K = 4, 3, 3
theta, x, y = (Matrix(r, c, symbols(f"{s}:{r}:{c}", real=True)) for s, r, c in (("t", K, n), ("x", m, n), ("y", m, K)))
y[:, -1] = Matrix([1 - sum(y[i, :-1]) for i in range(m)])
score = x * theta.T
p = Matrix(m, K, lambda i, k: exp(score[i, k]) / sum(exp(s) for s in score[i, :]))
cost = -sum(y[i, k] * log(p[i, k]) for i in range(m) for k in range(K)) / m
for k in range(K):
    for j in range(n):
        assert simplify(diff(cost, theta[k, j]) - sum((p[i, k] - y[i, k]) * x[i, j] for i in range(m)) / m) == 0
"""

SECTION = r"""
## Model {k}

Let $\mathbf{{w}} \in \mathbb{{R}}^n$ and $c_{{{k}}} > 0$,
and put $f_{{{k}}}(t) = c_{{{k}}} t^2 + {k} \log(1 + e^t)$. Then

$$
\begin{{aligned}}
f_{{{k}}}'(t) &= 2 c_{{{k}}} t + \frac{{{k} e^t}}{{1 + e^t}} \\
&= 2 c_{{{k}}} t + \frac{{{k}}}{{1 + e^{{-t}}}} .
\end{{aligned}}
$$

The penalty has the gradient $\nabla_{{\mathbf{{w}}}} ({k} \|\mathbf{{w}}\|^2) = 2 \cdot {k} \mathbf{{w}}$.
"""
CLAIMS = (
    r"(x + @)^2 = x^2 + 2 \cdot @ x + @^2",
    r"\frac{d}{dx} \log(@ + e^x) = \frac{e^x}{@ + e^x}",
    r"\sum_{i=1}^n (x_i + @) = @ n + \sum_{i=1}^n x_i",
    r"\nabla_{\mathbf{w}} (@ \mathbf{w}^T \mathbf{w}) = 2 \cdot @ \mathbf{w}",
    r"(x - @)(x + @) = x^2 + @^2",
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cores: float
    unit: float = nan
    """Its seconds, taken just before."""


def resident(pid):
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident, children))
    return 0


def once(command, folder, cache=None, codes=(0,)):
    environment = os.environ | {"EQVERIFY_NO_CACHE": "", "EQVERIFY_CACHE_DIR": cache or tempfile.mkdtemp(dir=folder)}
    quiet = subprocess.DEVNULL
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, resident(process.pid))
        time.sleep(min(0.002 + (time.perf_counter() - start) / 200, 0.1))
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode not in ((1,) if "--batch" in command else codes):  # a fifth of the batch is false
        sys.exit(f"{command} exited with {process.returncode}")
    return Cost(seconds, peak, (ended[2].ru_utime + ended[2].ru_stime) / seconds)


def beside_unit(command, folder, cache=None, codes=(0,)):
    """The machine's speed drifts within a minute, so each run has a unit of its own."""
    unit = once(UNIT, folder).seconds
    return replace(once(command, folder, cache, codes), unit=unit)


def workloads(folder):
    """Each command, and whether it is short enough to repeat."""
    yield "unit", UNIT, True
    for words in ("--help", "list", "eq 4-18", "eq 4-23", "all --jobs 2"):
        yield words, [VERIFY, *words.split()], True
    yield WARM, [VERIFY, "all", "--jobs", "2"], True
    yield "plain SymPy on 4-23", [sys.executable, "-c", PLAIN_SYMPY], False
    for sections in (50, 500):
        (folder / f"{sections}.md").write_text("".join(SECTION.format(k=k + 2) for k in range(sections)))
        yield f"doc, {sections} sections", [VERIFY, "doc", f"{sections}.md"], False
    for claims in (1_000, 10_000):
        rows = (json.dumps({"claim": CLAIMS[k % len(CLAIMS)].replace("@", f"{{{k + 2}}}")}) for k in range(claims))
        (folder / f"{claims}.jsonl").write_text("\n".join(rows))
        yield f"batch, {claims} claims", [VERIFY, "check", "--batch", f"{claims}.jsonl", "--format", "json"], False


def paper_costs(paper, rounds, folder):
    """Each kind of run on a real paper, with the unit beside it."""
    cache, random = str(folder / "paper"), Random(0)
    with committed_copy(paper) as main:
        command = [VERIFY, "doc", str(main), "--jobs", "2"]
        yield "paper, cold", beside_unit(command, folder, cache, (0, 1))
        with Pool(Cache(Path(cache))) as pool:
            sides = holding_sides(main, Options(steps=False, second_reading=False), pool)
        # An edit that was made before would be answered from the cache.
        edits = list(dict.fromkeys(drawn(SLIPS, "sign", sides, random) for _ in range(20 * rounds)))
        for edit in edits[:rounds]:
            with edit.made():
                yield "paper, after an edit", beside_unit(command, folder, cache, (0, 1))
        server, unit = [VERIFY, "lsp", "--jobs", "2"], lambda: once(UNIT, folder).seconds
        for seconds, before in keystroke_seconds(server, edits[rounds:], cache, 2 * rounds + 1, unit):
            yield "paper, keystroke", Cost(seconds, nan, nan, before)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each short command; the median counts")
    parser.add_argument("--only", action="append", help="measure only the commands whose name holds one of these")
    parser.add_argument("--paper", type=Path, help="the main file of a paper")
    request = parser.parse_args()
    # Installing compiles a package, as it did SymPy; a checkout may never have been compiled.
    compileall.compile_dir(Path(eqverify.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        wanted = ["unit", *(request.only or [""])]
        work = [item for item in workloads(Path(folder)) if any(words in item[0] for words in wanted)]
        costs = {name: [] for name, _, _ in work}
        warm = str(Path(folder, "warm"))
        if WARM in costs:
            once([VERIFY, "all"], folder, warm)
        for number in range(request.rounds):
            for name, command, short in work:
                if short or number == 0:
                    costs[name].append(beside_unit(command, folder, warm if name == WARM else None))
        for name, cost in paper_costs(request.paper, request.rounds, Path(folder)) if request.paper else ():
            costs.setdefault(name, []).append(cost)
    print(f"{'':24}{'seconds':>9}{'units':>9}{'least':>9}{'most':>9}{'MB':>7}{'cores':>7}")
    for name, runs in costs.items():
        ordered = sorted(runs, key=lambda cost: cost.seconds / cost.unit)
        cost = ordered[len(runs) // 2]
        units = "".join(f"{one.seconds / one.unit:9.2f}" for one in (cost, ordered[0], ordered[-1]))
        print(f"{name:24}{cost.seconds:9.2f}{units}{cost.megabytes:7.0f}{cost.cores:7.1f}")


if __name__ == "__main__":
    main()
