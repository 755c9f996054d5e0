"""Two orders of growth that look alike need not be one function."""

import pytest

from eqverify import check
from eqverify.document.verify import verify_document
from eqverify.options import Options


@pytest.mark.parametrize(
    ("claim", "context", "verdict"),
    [
        ("O(h) - O(h) = 0", {}, "undecided"),
        (r"\frac{o(h^2)}{o(h^2)} = 1", {}, "undecided"),
        ("u = v", {"define": ["u = O(h)", "v = O(h)"]}, "undecided"),
        (r"u \le v", {"given": [r"u \le O(h)", r"v \ge O(h)"]}, "undecided"),
        ("u - O(h) = 0", {"define": ["u = O(h)"]}, "undecided"),
        ("u - u = 0", {"define": ["u = O(h)"]}, "proved"),
        ("a + u = a + O(h)", {"define": ["u = O(h)"]}, "proved"),
        ("2 (a + O(h)) = 2 a + O(h) + O(h)", {}, "proved"),
    ],
)
def test_in_a_claim(claim, context, verdict):
    assert [one.verdict for one in check(claim, **context).checks] == [verdict]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"So \[ c = a + o(h^2) - o(h^2) = a \]", "undecided"),
        (r"We know \[ u = O(h) \] and \[ v = O(h). \] Hence \[ u - v = 0 \]", "undecided"),
        (r"We know \[ \|u\| \le O(n) \] and \[ \|v\| = O(n). \] Hence \[ \|u\| \le \|v\| \]", "undecided"),
        (r"We know \[ R = O(t^2). \] Hence \[ f = c + R = c + O(t^2) \]", "proved"),
    ],
)
def test_in_a_text(tmp_path, text, verdict):
    (tmp_path / "notes.tex").write_text(text, encoding="utf-8")
    last = verify_document(str(tmp_path / "notes.tex"), Options())[-1]
    assert [one.verdict for one in last.checks] == [verdict]
