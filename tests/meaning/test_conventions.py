"""The table of conventions, against the reader and the manual."""

import contextlib

import pytest

from eqverify.errors import InputError
from eqverify.meaning import Scope, read_links
from eqverify.meaning.state.context import Context
from eqverify.meaning.state.conventions import TABLE
from scripts import write_conventions


@pytest.mark.parametrize("convention", TABLE, ids=lambda convention: convention.code)
def test_the_example_meets_its_convention(convention, monkeypatch):
    met, departs = set(), Context.departs

    def watched(cx, asked, *subjects, **place):
        met.add(asked)
        return departs(cx, asked, *subjects, **place)

    monkeypatch.setattr(Context, "departs", watched)
    claim, _, given = convention.example.partition(r"\text{ given }")
    for scope in (Scope(), Scope(prose=True)):
        with contextlib.suppress(InputError):
            for link in read_links(claim, scope.given(given) if given else scope):
                list(link.every_reading())
    assert convention in met


def test_codes_are_distinct():
    assert len({convention.code for convention in TABLE}) == len(TABLE)


def test_the_manual_lists_them():
    assert write_conventions.PAGE.read_text("utf-8") == write_conventions.text(), "run scripts/write_conventions.py"
