from collections.abc import Callable, Sequence

import pytest

from eqverify.core.problem import Reading
from eqverify.meaning import Scope, read_links


@pytest.fixture
def readings() -> Callable[..., tuple[Reading, ...]]:
    """The readings of a claim's last link."""

    def read(claim: str, given: Sequence[str] = (), define: Sequence[str] = (), prose: bool = False):
        scope = Scope(prose=prose)
        for latex in given:
            scope = scope.given(latex)
        for latex in define:
            scope = scope.define(latex)
        return read_links(claim, scope)[-1].readings

    return read
