"""The catalogue's LaTeX, evaluated on arrays."""

from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from eqverify.catalogue.model import Text
from eqverify.catalogue.names import names_of
from eqverify.catalogue.scopes import reader_of
from eqverify.evaluate.arrays import array, cells, size
from eqverify.evaluate.ledger import working
from eqverify.evaluate.machine import start
from eqverify.evaluate.points import Point
from eqverify.evaluate.setting import Setting
from eqverify.meaning import read_expression
from tests.catalogue.helpers import book


def at(name, latex=None, /, **values):
    """An expression in an entry's scope, by default the entry's last side; for an erratum, the correction's.

    Values go by the names of the SymPy forms. A family takes a function of its indices, or an array counted from 1.
    An unknown function takes a constant. A size that the formula does not name is `size`.
    """
    reader, latex = reader_of(book()), latex or rf"\rhs{{{name}}}"
    scope = reader.meant(name).after
    for quoted in Text(latex).references:
        scope = scope.with_entry(quoted, reader.meant(quoted).text.text, reader.meant(quoted).before)
    term = read_expression(latex, scope).term

    def draw(key, rows, columns):
        names = names_of(key.symbol)
        spelt = [*("_".join([own, *map(str, key.indices)]) for own in names if key.indices), *names]
        found = next((word for word in [*spelt, *["size"] * (key.symbol.domain == "size")] if word in values), None)
        assert found, f"no value for {spelt[0]}"
        value = values[found]
        if found in names and key.indices:
            value = value(*key.indices) if callable(value) else np.asarray(value)[tuple(i - 1 for i in key.indices)]
        if key.symbol.arguments is not None:  # the coefficients of a polynomial
            value = np.pad([value], (0, rows * columns - 1))
        exact = [Fraction(float(x)) for x in np.reshape(value, rows * columns)]
        return array(rows, columns, [fmpq(x.numerator, x.denominator) for x in exact])

    with working(10_000_000):
        value = start(Setting(term), Point(draw, ())).value(term)
        return np.squeeze(np.reshape([float(arb(x)) for x in cells(value)], size(value)))


def agree(ours, theirs, tolerance=1e-7):
    np.testing.assert_allclose(ours, np.squeeze(theirs), rtol=tolerance, atol=tolerance)


_RANDOM = np.random.default_rng(0)
DATA = _RANDOM.normal(size=(12, 3))
TARGET = DATA @ [1.0, -2.0, 0.5] + _RANDOM.normal(size=12)
LABEL = (TARGET + _RANDOM.normal(size=12) * 2 > 0).astype(int)
CLASS = np.arange(12) % 3
DESIGN = np.c_[np.ones(12), DATA]
