import itertools
import os

import pytest

from eqverify.errors import InputError
from eqverify.options import Options
from eqverify.workers import Lost, Pool, Task
from eqverify.workers.pool import _Waiting

TWO = Options(jobs=2)


def task(name, *arguments, shared=()):
    return Task(f"tests.workers.chores:{name}", arguments, shared)


def run(tasks, options):
    with Pool() as pool:
        yield from pool.run(tasks, options)


def test_results_keep_the_order_of_the_tasks():
    tasks = [task("slowly", "a", 0.3), task("slowly", "b", 0), task("slowly", "c", 0)]
    assert list(run(tasks, TWO)) == ["a", "b", "c"]


def test_shared_arguments_follow_their_task():
    first, second = (["x"],), (["y"],)
    tasks = [task("echo", 1, shared=first), task("echo", 2, shared=first), task("echo", 3, shared=second), task("echo")]
    assert list(run(tasks, Options(jobs=1))) == [(["x"], 1), (["x"], 2), (["y"], 3), ()]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("spin", "timeout"), ("spin_deafly", "timeout"), ("die", "worker-died"), ("exhaust", "out-of-memory")],
)
def test_a_fault_costs_one_stage(fault, cause):
    results = list(run([task("three_claims", fault), task("echo", 1)], Options(jobs=1, timeout=0.5)))
    assert results == [["first", cause, "third"], (1,)]


def test_faults_outside_a_stage_cost_that_task():
    refused, crashed, died, fine = run([task("refuse"), task("crash"), task("die"), task("echo", 1)], TWO)
    assert isinstance(refused, InputError)
    assert str(refused) == "f:3: no good"
    assert crashed == Lost("internal-error", "eqverify failed (KeyError: 'lost'); please report this")
    assert died.code == "worker-died"
    assert fine == (1,)


def test_tasks_are_drawn_as_they_are_needed():
    numbers = itertools.count()
    results = run((task("echo", number) for number in numbers), TWO)
    assert list(itertools.islice(results, 5)) == [(0,), (1,), (2,), (3,), (4,)]
    results.close()
    assert next(numbers) < 300


def test_closing_leaves_no_process():
    with Pool() as pool:
        [worker] = pool.run([Task("os:getpid")], TWO)
        assert list(pool.run([Task("os:getpid")], TWO)) == [worker]
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_second_worker_passes_over_heavy_tasks_while_there_are_others():
    waiting = _Waiting([Task("m:f", heavy=kind == "H") for kind in "lHHlH"])
    first = waiting.take([])
    others = [waiting.take([first]).number for _ in range(2)]
    assert (first.number, others, waiting.take([]).number, waiting.take([first]).number) == (1, [0, 3], 2, 4)


def test_a_light_task_is_not_forgotten_behind_a_full_backlog():
    heavy = [Task("tests.workers.chores:echo", (number,), heavy=True) for number in range(300)]
    assert list(run([task("echo", "a"), *heavy], Options(jobs=1))) == [("a",), *((n,) for n in range(300))]


def test_a_module_that_cannot_be_imported_costs_only_its_tasks():
    with Pool() as pool:
        pool.prepare("tests.workers.absent")
        lost, fine = pool.run([Task("tests.workers.absent:work"), task("echo", 1)], Options(jobs=1))
    assert (lost.code, fine) == ("internal-error", (1,))


def test_what_python_prints_as_it_starts_does_no_harm(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('hello', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert list(run([task("echo", 1)], TWO)) == [(1,)]


def test_cancelled_work_leaves_its_worker_ready_for_more(tmp_path, monkeypatch):
    monkeypatch.setattr("eqverify.workers.pool._TO_GIVE_UP", 60)
    begun = tmp_path / "begun"
    with Pool() as pool:
        [worker] = pool.run([Task("os:getpid")], TWO)
        assert list(pool.run([task("toil", str(begun))], TWO, begun.exists)) == []
        assert list(pool.run([Task("eqverify.work:spend", (1,)), Task("os:getpid")], Options(jobs=1))) == [None, worker]


def test_a_worker_that_does_not_heed_a_cancellation_is_replaced():
    looks = itertools.count()
    with Pool() as pool:
        [worker] = pool.run([Task("os:getpid")], TWO)
        assert list(pool.run([task("spin")], TWO, lambda: next(looks) > 0)) == []
        assert list(pool.run([Task("os:getpid")], TWO)) != [worker]
