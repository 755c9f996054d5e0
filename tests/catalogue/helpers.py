"""Catalogues to test with."""

from dataclasses import replace
from functools import cache

from eqverify.catalogue import Catalogue, load, parse
from eqverify.catalogue.loading import built_in
from eqverify.catalogue.model import Text
from eqverify.catalogue.verify import verify_entry
from eqverify.options import Options

QUIET = Options(timeout=120, steps=False, repairs=False, second_reading=False)


@cache
def book():
    return load(built_in())


def edited(name, **changes):
    """The built-in catalogue with no SymPy forms, and one entry changed."""
    entries = (replace(entry, sympy=None, **(changes if entry.id == name else {})) for entry in book())
    return Catalogue(tuple(entries), repr((name, changes)))


def retyped(name, old, new):
    latex = book()[name].latex.text
    assert old in latex
    return edited(name, latex=Text(latex.replace(old, new, 1)))


def verified(text, name="a", options=QUIET):
    return verify_entry(parse([("book.toml", text)]), name, options)


def verdicts(result):
    return [(check.kind, check.verdict) for check in result.checks]
