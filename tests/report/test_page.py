"""The parts of the HTML report that need no browser."""

import re
from itertools import combinations

import pytest

from eqverify.report.page.graphs import drawing
from eqverify.report.page.marking import changed, contrasted, marked
from eqverify.report.page.wrapping import wrappable
from eqverify.results import Check, Graph, GraphNode, Mark, Result, Source
from tests.report.samples import HOSTILE, rendered


def brief(latex):
    """With each class as a short name, and the gap of an insertion as nothing."""
    return re.sub(r"\\htmlClass\{(\w)\w*\}", r"\\\1", latex).replace(r"\,\vphantom{(}\;", "")


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("a «+» b", r"a \w{+} b"),
        ("x^«2» y", r"x^{\w{2}} y"),
        (r"\frac1«n» x", r"\frac1{\w{n}} x"),
        (r"\mathbf{«x»}_i", r"\w{\mathbf{x}_i}"),
        (r"\frac{a «b}{c» d}", r"\w{\frac{a b}{c d}}"),
        (r"«\left( a» \right) b", r"\w{\left( a \right)} b"),
        (r"a &= «b \\ &= c»", r"a &= \w{b} \\ &\w{= c}"),
        (r"\begin{cases} a & «b» \end{cases}", r"\begin{cases} a & \w{b} \end{cases}"),
        ("(a)«» + b", r"(a)\w{} + b"),
        (r"{{ «a» \right", r"{{ \w{a} \right"),
    ],
)
def test_a_mark_covers_whole_atoms(latex, expected):
    span = latex.index("«"), latex.index("»") - 1
    assert brief(marked(re.sub("[«»]", "", latex), [span], "wrong")) == expected


def test_only_the_changed_part_is_marked():
    old, new = r"\frac{1}{m} \sum_i a_i + \frac{dy}{dx}", r"\frac{1}{m} \sum_i a_i + 2 x^{2}"
    assert brief(changed(old, new)) == r"\frac{1}{m} \sum_i a_i + \c{2 x^{2}}"


def test_a_difference_is_found_deep_inside_and_what_is_missing_is_a_gap():
    pair = contrasted(r"\sqrt{\frac{a}{n}} + b", r"\sqrt{\frac{a}{n - 1}} + b")
    assert list(map(brief, pair)) == [r"\sqrt{\frac{a}{n\w{}}} + b", r"\sqrt{\frac{a}{n \r{- 1}}} + b"]


def test_nesting_without_end_is_no_crash():
    assert marked("{" * 5000 + "x", [(0, 1)], "wrong").startswith(r"\htmlClass")


def test_a_wrappable_formula_can_break_within_brackets_and_highlights():
    pieces = wrappable(r"\left( a + \htmlClass{changed}{b - c} \right)^\top g").split(r"\allowbreak")
    assert ["".join(brief(piece).replace(r"\nobreak", "").split()) for piece in pieces] == [
        r"\bigl(a",
        r"+\c{b}",
        r"\c{-c}\bigr)^\topg",
    ]
    assert r"\top g" in pieces[-1]


def test_a_graph_runs_left_to_right_and_no_nodes_overlap():
    edges = ((0, 3), (1, 3), (2, 3), (3, 4), (0, 4), (4, 5), (1, 5))
    page = "".join(drawing(Graph(tuple(map(GraphNode, "wxbhyL")), edges)))
    places = [(float(x), float(y)) for x, y in re.findall(r"left:([\d.]+)em;top:([\d.]+)em", page)]
    assert len(places) == 6 and all(places[a][0] < places[b][0] for a, b in edges)
    assert all(a[0] != b[0] or abs(a[1] - b[1]) > 2 for a, b in combinations(places, 2))


def test_a_derivation_shows_its_givens():
    page = rendered([Result("expression", "pass", latex="y'", supplied=("y = x^2",))], "html", "derive")
    assert re.search(r'"label">given<.*y = x\^2', page)


@pytest.mark.parametrize("words", HOSTILE[:2])
def test_a_papers_text_stays_text_and_premises_are_links(words):
    mark = Mark(9, None, 0, len(words), words)
    check = Check("claim", "refuted", message=words, line=8, mark=mark, premises=(Source(words, 2),))
    results = [
        Result("first", "skipped", latex=words, file=words, line=2, reason=words),
        Result("second", "fail", (check,), latex=words, file=words, line=7, display=True),
    ]
    body = rendered(results, "html", "doc").partition("<main>")[2].partition("</main>")[0]
    assert words not in body and '<a href="#eq-first">line 2</a>' in body and "line 9" in body
