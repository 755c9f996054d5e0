import pickle
from dataclasses import field

from eqverify.latex.syntax import Letter
from eqverify.notation.names import Name
from eqverify.notation.scope import Scope
from eqverify.record import record, replace


@record
class Point:
    x: int
    label: str = field(default="", compare=False, repr=False)


@record
class Other:
    x: int


@record(eq=False)
class Unique:
    x: int


def test_records_are_equal_by_class_and_compared_fields():
    assert len({Point(1, "a"), Point(1, "b"), Point(2), Other(1)}) == 3
    assert Unique(1) != Unique(1)
    assert repr(replace(Point(1, "a"), x=2)) == "Point(x=2)"


def test_a_name_is_told_by_each_field_but_its_base():
    name = Name("x", base=Letter("x", "rm"))
    changes = {"letter": "y", "font": "bold", "accents": ("hat",), "primes": 1, "sub": "a", "sup": "a"}
    assert len({name, Name("x"), *(replace(name, **{key: value}) for key, value in changes.items())}) == 7
    again = pickle.loads(pickle.dumps(name))
    assert (again, again.base) == (name, name.base)


def test_replace_keeps_the_other_fields_and_the_span():
    node = replace(Letter("x", "bf", start=3, end=4), name="y", end=5)
    assert (node, node.start, node.end) == (Letter("y", "bf"), 3, 5)


def test_each_record_gets_its_own_default_from_a_factory():
    assert Scope().givens == {} and Scope().givens is not Scope().givens
