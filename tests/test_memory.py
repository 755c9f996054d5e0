from eqverify.memory import Replayed


def test_what_is_replayed_is_drawn_once_and_no_further_than_it_is_needed():
    source = iter(range(5))
    items = Replayed(source)
    assert (items.first(2), items.first(1)) == ([0, 1], [0])
    assert next(source) == 2
    assert list(items) == list(items) == [0, 1, 3, 4]
