"""The cache: it spares work, changes no output, and whatever happens to it costs only time."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from eqverify.catalogue import parse
from eqverify.core import recall
from eqverify.document.finding import find_steps
from eqverify.document.placing import Site
from eqverify.meaning.state.conventions import TABLE, Mode
from eqverify.options import Options
from eqverify.results import Check, Counterexample, Result
from eqverify.runs.documents import check_documents
from eqverify.runs.entries import check_entries
from eqverify.verdict import clock
from eqverify.verdict.steps import answer
from eqverify.workers import Cache, Pool, stages

RESULT = Result("a", "fail", (Check("claim", "refuted", counterexample=Counterexample({"x": "\ud800"}, "1", "2")),))
CATALOGUE = r"""
[[equation]]
id = "model"
latex = 'p = w x'

[[equation]]
id = "slope"
latex = '\frac{\partial p}{\partial w} = x'
uses = ["model"]

[[equation]]
id = "square"
latex = '(a + 1)^2 = a^2 + 2a + 1'
"""


class Counting(Cache):
    """Every result that had to be worked out is put into it."""

    puts = notes = 0

    def put(self, key, value):
        self.puts += not isinstance(value, str)
        self.notes += isinstance(value, str)
        super().put(key, value)


@pytest.fixture
def cache(tmp_path):
    return Counting(tmp_path / "cache")


def files(folder):
    return [path for path in Path(folder).rglob("*") if path.is_file()]


def test_a_result_comes_back_equal(cache):
    cache.put("key", RESULT)
    assert (cache.get("key"), cache.get("other")) == (RESULT, None)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"refuted", b"proved"), lambda data: b"\xff"],
)
def test_a_damaged_result_is_a_miss(cache, tmp_path, damage):
    cache.put("key", RESULT)
    [file] = files(tmp_path)
    file.write_bytes(damage(file.read_bytes()))
    assert cache.get("key") is None


def test_a_folder_that_cannot_be_written_costs_nothing(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file")
    cache.put("key", RESULT)
    cache.trim()
    assert cache.get("key") is None


def test_the_size_is_bounded_and_what_is_in_use_stays(tmp_path):
    cache = Cache(tmp_path, most_bytes=2**19)
    for number in range(600):
        cache.put(str(number), RESULT)
    for file in files(tmp_path):
        os.utime(file, (0, 0))
    cache.get("0")
    cache.trim()
    assert len(files(tmp_path)) <= 2**19 // 4096
    assert cache.get("0") == RESULT


@pytest.mark.parametrize(
    ("old", "new", "rechecked"),
    [
        ("p = w x", "p = x w", 2),
        ("2a", "3a", 1),
        ('id = "model"', '# a comment\n\nid = "model"', 1),
        ("\n[[", "\n\n[[", 0),
    ],
)
def test_an_edit_rechecks_only_the_entries_that_it_can_affect(cache, old, new, rechecked):
    def checked(text, pool):
        catalogue = parse([("mine.toml", text)])
        return list(check_entries(catalogue, [entry.id for entry in catalogue], Options(60, jobs=1), pool))

    with Pool(cache) as pool, Pool() as plain:
        checked(CATALOGUE, pool)
        assert checked(CATALOGUE.replace(old, new), pool) == checked(CATALOGUE.replace(old, new), plain)
    assert cache.puts - 3 <= rechecked


def test_an_edit_rechecks_only_the_steps_that_it_can_affect(cache, tmp_path):
    notes, options = tmp_path / "notes.md", Options(60, jobs=1)
    text = "# One\n\n$$(a + 1)^2 = a^2 + 2a + 1$$\n\n# Two\n\n$$(u - v)^2 = (v - u)^2 = u^2 - 2uv + v^2$$\n"
    with Pool(cache) as pool, Pool() as plain:
        notes.write_text(text)
        list(check_documents([notes], options, pool))
        notes.write_text("A new first line.\n\n" + text.replace("- 2uv", "+ 2uv"))
        assert list(check_documents([notes], options, pool)) == list(check_documents([notes], options, plain))
        assert cache.puts == 3
        list(check_documents([notes], replace(options, literal=True), pool))
        assert cache.puts == 5


DEPENDENT = r"""
Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$. Note that $\|x\|^2 = x^T x + 0$. For any $k$,

$$\sum_{i=1}^k \|A^i x\|^2 + \|x\|^2 \le \sum_{i=1}^k \|A\|^{2i} \|x\|^2 + \|x\|^2 = \|x\|^2 \sum_{i=0}^k \|A\|^{2i}$$
"""


@pytest.mark.parametrize("work", [10**6, 200])
def test_a_step_whose_premise_is_edited_recalls_its_work_and_ends_at_the_same_place(tmp_path, monkeypatch, work):
    def answered(text, notes):
        (tmp_path / "notes.md").write_text(text)
        stages.begin(stages.Schedule(notes=notes))
        return answer(find_steps(str(tmp_path / "notes.md"))[-1].step, Options(600, steps=False))

    monkeypatch.setattr(clock, "_WORK_IN_A_SECOND", work)
    monkeypatch.setattr(recall, "WORTH_A_NOTE", 0)
    monkeypatch.setattr(stages, "_current", stages.Schedule())
    kept, edited = {}, DEPENDENT.replace("+ 0", "- 0")
    expected = answered(edited, None)
    answered(DEPENDENT, stages.Notes(kept.get, kept.__setitem__))
    fresh = {}
    assert answered(edited, stages.Notes(kept.get, fresh.__setitem__)) == expected
    assert len(fresh) < len(kept) / 2
    assert not any(one.check.timed_out for one in expected.findings)
    assert all(one.check.verdict != "undecided" for one in expected.findings) == (work > 200)


def test_notes_change_no_answer_to_a_link_with_other_readings(tmp_path, monkeypatch):
    examples = [one.example for one in TABLE if one.mode & (Mode.EXPLAINING | Mode.CHALLENGE)]
    (tmp_path / "notes.md").write_text("".join(f"# One\n\nShow that $${one}$$\n\n" for one in examples))
    steps = [one.step for one in find_steps(str(tmp_path / "notes.md")) if isinstance(one, Site)]
    monkeypatch.setattr(recall, "WORTH_A_NOTE", 0)
    kept, answers = {}, []
    for notes in (None, *[stages.Notes(kept.get, kept.__setitem__)] * 2):
        monkeypatch.setattr(stages, "_current", stages.Schedule(notes=notes))
        answers.append([answer(step, Options(600, steps=False)) for step in steps])
        assert stages._current.repeatable
    assert kept
    assert sum(bool(one.findings) for one in answers[0]) > 5
    assert answers[0] == answers[1] == answers[2]


def test_a_result_that_timed_out_is_not_kept(cache):
    with Pool(cache) as pool:
        [result] = check_entries(parse([("mine.toml", CATALOGUE)]), ["slope"], Options(1e-6), pool)
    assert (result.checks[0].timed_out, cache.puts) == (True, 0)


def test_the_command_can_do_without(verify, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text(CATALOGUE)
    words, folder = (
        ("all", "--catalogue", "mine.toml", "--format", "json", "--timeout", "120"),
        os.environ["EQVERIFY_CACHE_DIR"],
    )
    uncached = verify(*words, "--no-cache").out
    with monkeypatch.context() as patch:
        patch.setenv("EQVERIFY_NO_CACHE", "1")
        verify(*words)
    assert files(folder) == []
    assert verify(*words).out == verify(*words).out == uncached
    assert len(files(folder)) == 3
