from eqverify.catalogue import parse
from eqverify.catalogue.reminders import verify_with_reminder
from eqverify.options import Options


def hint(claim):
    text = f"[[equation]]\nid = 'loss'\nlatex = 'L = w^2'\n[[equation]]\nid = 'slope'\nlatex = '{claim}'"
    return verify_with_reminder(parse([("a.toml", text)]), "slope", Options()).checks[0].hint or ""


def test_the_entry_that_would_make_it_hold_is_named():
    assert 'add "loss" to uses' in hint(r"\frac{dL}{dw} = 2w")


def test_one_that_would_not_is_not():
    assert "uses" not in hint(r"\frac{dL}{dw} = 3w")
