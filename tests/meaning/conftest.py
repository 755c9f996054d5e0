import pytest

from eqverify.meaning import Scope, read_links


@pytest.fixture
def link():
    """A claim's last link."""

    def read(claim, given=(), define=(), prose=False):
        scope = Scope(prose=prose)
        for latex in given:
            scope = scope.given(latex)
        for latex in define:
            scope = scope.define(latex)
        return read_links(claim, scope)[-1]

    return read


@pytest.fixture
def readings(link):
    """Its usual readings, then those of its fallbacks."""
    return lambda *args, **kwargs: tuple(dict.fromkeys(link(*args, **kwargs).every_reading()))
