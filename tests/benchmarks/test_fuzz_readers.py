import pytest

from benchmarks import fuzz_readers


def test_a_slice_finds_no_crash_or_hang() -> None:
    tally = fuzz_readers.fuzz(1000, seed=1)
    assert tally.failures == []
    for reader in ("latex", "document", "catalogue"):
        assert tally.outcomes[reader, "read"] > 20
        assert tally.outcomes[reader, "refused"] > 0


def test_a_crash_is_noticed(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(fuzz_readers, "parse", lambda source: [][0])
    assert fuzz_readers.fuzz(5).outcomes["latex", "crashed"] == 3
