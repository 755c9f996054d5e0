"""Code and equations: does this function compute this formula, and which function would?

- `equation` reads the formula, `layout` says which arrays its symbols make, and `binding` matches them to parameters.
- `samples` draws points and gives the formula's values there; `calling` runs the function on them.
- `trial` tells rounding from error, `shrinking` and `explaining` present a failure, and `comparing` gives the verdict.
- `writing` goes the other way, and compares what it wrote.

All of it runs in the caller's process, where the function lives. Nothing else in eqverify imports NumPy.
"""

from importlib.util import find_spec

from ..errors import InputError

if find_spec("numpy") is None:
    raise InputError("comparing and writing code need NumPy: pip install 'eqverify[code]'", "missing-extra")
