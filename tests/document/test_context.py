from eqverify.document.context import Context, stated_fact
from eqverify.latex.macros import NO_MACROS


def test_what_bears_on_a_formula_does_not_grow_with_the_text():
    context, sizes = Context(), []
    for number in range(100):
        context.learn(stated_fact(f"f(x) = x + {number}", NO_MACROS, "function"))
        context.learn(stated_fact(f"x > {number}", NO_MACROS, "condition"))
        letters = frozenset("fx")
        sizes.append(len(context.meanings(letters)) + len(context.conditions(letters)))
    assert 0 < sizes[30] == sizes[-1]


def test_definitions_are_followed_and_others_left_out():
    context = Context()
    for latex in ("g(x) = x^2", "h(x) = x^3", "f(x) = g(x) + 1"):
        context.learn(stated_fact(latex, NO_MACROS, "function"))
    assert [name.letter for fact in context.meanings("f") for name in fact.subjects] == ["g", "f"]
