"""The key of a piece of work."""

from __future__ import annotations

from hashlib import blake2b


def digest(*parts: object) -> str:
    """Of plain data, whose `repr` is the same in every process."""
    return blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=20).hexdigest()
