import pytest

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Formula
from eqverify.document.extract.salvage import salvaged
from eqverify.document.verify import verify_document
from eqverify.options import Options


def formulas(folder, text):
    (folder / "a.tex").write_text(text, encoding="utf-8")
    pieces = salvaged(extract(folder / "a.tex").pieces)
    return [" ".join(piece.latex.split()) for piece in pieces if isinstance(piece, Formula)]


@pytest.mark.parametrize(
    "text",
    [
        r"$1.5 \times$",
        "$^*$",
        r"$\hfill\blacksquare$",
        "$n =$",
        "$(a,$ or $b)$",
        "$[$",
        r"\[ f(2) = ? \]",
    ],
)
def test_a_fragment_is_no_formula(tmp_path, text):
    assert formulas(tmp_path, text) == []


@pytest.mark.parametrize("latex", [r"a \unheard b", r"a = \unheard", r"\unheard", "f(x", "a = b +"])
def test_an_unreadable_claim_and_an_unclosed_bracket_stay(tmp_path, latex):
    assert formulas(tmp_path, f"${latex}$") == [latex]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a = b +$ $c$", ["a = b + c"]),
        ("$a = b$\n$- c$", ["a = b - c"]),
        ("$a = f(b,$~$c)$ $= d$", ["a = f(b, c) = d"]),
        ("$a = b$ $-c = d$", ["a = b", "-c = d"]),
        ("$a = b$ & $+c$", ["a = b", "+c"]),
        ("$a = b$\n\n$+c$", ["a = b", "+c"]),
    ],
)
def test_halves_are_joined(tmp_path, text, expected):
    assert formulas(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"a &= b \\ &= \unheard \\ &= c \\ &= d", [r"a &= b \\", r"&= \unheard \\", r"&= c \\ &= d"]),
        (r"a &= b \\ c &= d \\ &+ \unheard", [r"a &= b \\", r"c &= d \\ &+ \unheard"]),
        (r"a &= b \\ c &= \begin{cases} \unheard \\ x = 1 \end{cases}", [r"a &= b \\", None]),
        (r"a &= b \\ & \unheard c = d", [None]),
    ],
)
def test_an_unknown_macro_costs_its_row_alone(tmp_path, rows, expected):
    found = formulas(tmp_path, rf"\begin{{align}} {rows} \end{{align}}")
    assert [wanted and latex for latex, wanted in zip(found, expected, strict=True)] == expected


def test_a_false_row_is_found_beside_an_unreadable_one(tmp_path):
    (tmp_path / "a.md").write_text("$$\\begin{aligned}\nx &= \\unheard \\\\\n2 \\cdot 3 &= 7\n\\end{aligned}$$")
    results = verify_document(str(tmp_path / "a.md"), Options())
    assert [(check.verdict, check.line) for result in results for check in result.checks] == [
        ("error", 2),
        ("refuted", 3),
    ]


@pytest.mark.parametrize(
    ("latex", "read"),
    [
        (r"a = \frac{\partial f(x)}{\partial x)}", r"a = \frac{\partial f(x)}{\partial x }"),
        (r"a = \|x - m(y))\|^2", r"a = \|x - m(y) \|^2"),
        (r"a = \mathbb{E}_{q(z}) z", r"a = \mathbb{E}_{q(z)} z"),
        ("a = b =", "a = b"),
        ("a = f x)", None),
        ("a = f(x) + y)", None),
        ("a = 2x + y)", None),
        ("a = -x + y)", None),
        ("a = x + y)^2", None),
        ("a = x + y) z", None),
        ("a = 1/2x)", None),
        ("a = (x + y", None),
    ],
)
def test_a_spare_bracket_is_passed_over_only_if_it_makes_no_difference(tmp_path, latex, read):
    assert formulas(tmp_path, rf"\[{latex}\]") == [read or latex]


def test_a_spare_bracket_is_warned_of_and_its_step_is_checked(tmp_path):
    (tmp_path / "a.md").write_text(r"$$\frac{1}{2)} = \frac{2}{4}$$")
    [result] = verify_document(str(tmp_path / "a.md"), Options())
    assert (result.status, [warning.code for warning in result.warnings]) == ("pass", ["unclosed-bracket"])


@pytest.mark.parametrize(
    "text",
    [
        r"$x \in ]0, 1[$, $y \in [0, 1[ \cup ]2, 3]$ and $]a, b]$",
        r"$z = f[x^*], g[x]$",
        "$a)$ or $ii)$",
        r"\[ s_{ij} = \sum_{k \neq i, j} a_k \] \[ t = \sum_{k=1, k \neq i, j}^n a_k \]",
        r"\[ m = 1, \quad 1: \text{both ways round} \]",
    ],
)
def test_no_idle_finding(tmp_path, text):
    (tmp_path / "a.tex").write_text(text)
    results = verify_document(str(tmp_path / "a.tex"), Options())
    assert [result for result in results if result.warnings or result.status == "error"] == []
