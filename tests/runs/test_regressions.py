"""`verify doc --since`, in real repositories."""

import subprocess

import pytest

NOTES = r"""# A model

Let $r = y - w x$ and $L = r^2$.

Then
$$
\frac{\partial L}{\partial w} = -2 r x = 2 x (w x - y)
$$

Expanding,
$$
(a + b)(a - b) + b^2 = a^2 - b^2 + b^2 = a^2
$$
"""


@pytest.fixture
def git(tmp_path):
    def run(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", "-C", tmp_path, *identity, *words], check=True, capture_output=True)

    run("init", "-b", "main")
    return run


@pytest.fixture
def commit(git, tmp_path):
    def run(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        git("add", ".")
        git("commit", "-m", "edit")

    return run


@pytest.fixture
def edited(commit, verify, tmp_path):
    """The run after one replacement in committed notes."""

    def run(old, new, text=NOTES):
        commit({"notes.md": text})
        assert old in text
        (tmp_path / "notes.md").write_text(text.replace(old, new))
        return verify("doc", "notes.md", "--since", "HEAD", "--format", "json", "--timeout", "120")

    return run


def refuted(run):
    return [check for result in run.results for check in result["checks"] if check["verdict"] == "refuted"]


def warnings(run):
    return [warning["code"] for result in run.results for warning in result["warnings"]]


def test_a_step_that_held_needs_no_further_evidence(edited, verify):
    run = edited("= a^2\n", "= c^3 + 7 d\n")
    [finding] = refuted(run)
    assert (run.code, finding["code"], finding["line"]) == (1, "regression", 12)
    assert "held at HEAD, before the edit to line 12" in finding["message"]
    assert verify("doc", "notes.md").code == 0


def test_a_changed_definition_is_blamed(edited):
    run = edited("$L = r^2$", r"$L = r^4 + \sin r$")
    [finding] = refuted(run)
    assert finding["line"] == 7
    assert [result["broken_by"] for result in run.results if result["status"] == "fail"] == [["notes.md:3"]]


def test_a_wrong_middle_line_is_reported_once(edited):
    assert len(refuted(edited("= a^2 - b^2 + b^2 =", "= a^2 - c^3 + 5 d^2 ="))) == 1


def test_a_lost_proof_is_a_warning(edited):
    run = edited("= a^2\n", "= \\operatorname{sq}(a)\n")
    assert (run.code, warnings(run)) == (0, ["proof-lost"])


def test_a_step_is_not_called_false_for_a_definition_that_is_gone(edited):
    run = edited("Let $r = y - w x$ and $L = r^2$.", "Let $L = r^2$, where r is the residual.")
    assert (run.code, set(warnings(run))) == (0, {"proof-lost"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Expanding,", "Many more words.\n\nAnd $u = v + 1$. Multiplying out,"),
        ("= a^2\n", "= a \\cdot a\n"),
        (" = a^2 - b^2 + b^2", ""),
        ("w", r"\theta "),
    ],
)
def test_an_edit_that_keeps_the_meaning_is_not_reported(edited, old, new):
    run = edited(old, new)
    assert (run.code, warnings(run)) == (0, [])


def test_a_step_is_followed_into_another_file(commit, git, verify, tmp_path):
    commit({"notes.md": NOTES})
    git("mv", "notes.md", "chapter.md")
    first, second = NOTES.split("Expanding,")
    (tmp_path / "chapter.md").write_text(second.replace("= a^2\n", "= c^3 + 7 d\n") + first)
    [finding] = refuted(verify("doc", ".", "--since", "main", "--format", "json"))
    assert (finding["code"], finding["line"]) == ("regression", 3)


def test_a_branch_is_compared_with_the_commit_where_it_began(commit, git, verify):
    commit({"notes.md": NOTES.replace("= a^2\n", "= c^3 + 7 d\n")})
    git("branch", "draft")
    commit({"notes.md": NOTES})
    git("checkout", "draft")
    assert verify("doc", "notes.md", "--since", "main").code == 0


def test_macros_and_included_files_are_read_as_they_were(commit, verify, tmp_path):
    main = "\\documentclass{article}\\input{macros}\\begin{document}\n\\[ (a+b)^2 - b^2 = \\rest = a(a + 2b) \\]\n"
    commit({"main.tex": main + "\\end{document}", "macros.tex": r"\newcommand{\rest}{a^2 + 2ab}"})
    (tmp_path / "macros.tex").write_text(r"\newcommand{\rest}{c^3 + 7d}")
    run = verify("doc", "macros.tex", "--since", "HEAD")
    assert run.code == 1
    assert "an edit to its macros" in run.out


def test_before_the_first_commit_nothing_has_held(git, verify, tmp_path):
    (tmp_path / "notes.md").write_text(NOTES)
    assert verify("doc", "notes.md", "--since", "HEAD").code == 0
    run = verify("doc", "notes.md", "--since", "--output=x")
    assert run.code == 2
    run = verify("doc", "notes.md", "--since", "mian")
    assert (run.code, "'mian' is no revision" in run.err) == (2, True)


def test_outside_a_repository_it_says_so(verify, tmp_path):
    (tmp_path / "notes.md").write_text(NOTES)
    run = verify("doc", "notes.md", "--since", "HEAD")
    assert (run.code, "needs a git repository" in run.err) == (2, True)


def chain(*sides):
    return "Then\n$$\n" + " = ".join(sides) + "\n$$\n"


RADIUS = r"\rho(\mathbf{A})"
WITH_NOTATION = chain(rf"(a + {RADIUS})^2 - a^2", rf"2 a {RADIUS} + {RADIUS}^2", rf"{RADIUS} (2 a + {RADIUS})")


def test_algebra_round_unknown_notation_is_refuted_if_it_held_whatever_that_means(edited, verify):
    run = edited("(2 a +", "(2 a -", WITH_NOTATION)
    assert [one["code"] for one in refuted(run)] == ["regression"]
    assert verify("doc", "notes.md").code == 0


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (WITH_NOTATION, f"(2 a + {RADIUS})", r"(2 a + \rho(\mathbf{A}^T))"),
        (
            chain(rf"(a + b) \cdot {RADIUS}", rf"a {RADIUS} + b {RADIUS}", rf"{RADIUS} (b + a)"),
            f"{RADIUS} (b + a)",
            "b + a",
        ),
        (chain("2 (a + O(h))", "a + a + O(h) + O(h)", "2 a + 2 O(h)"), "2 O(h)", "O(h)"),
        (chain("2 (a + b) + o(h^2)", "a + a + 2 b + o(h^2)", "2 a + 2 b + o(h^2)"), "2 a + 2 b + o", "2 a + 2 b - o"),
        (chain(r"2 (a + \Omega(n^2))", r"2 a + 2 \Omega(n^2)", r"a + a + 2 \Omega(n^2)"), "a + a + 2", "a + a +"),
        (
            chain(r"2 (a + \text{const})", r"a + a + 2 \text{const}", r"2 a + 2 \text{const}"),
            r"2 a + 2 \t",
            r"2 a + \t",
        ),
    ],
)
def test_an_edit_that_may_use_what_the_notation_means_is_not_refuted(edited, text, old, new):
    run = edited(old, new, text)
    assert (run.code, refuted(run)) == (0, [])


THEOREM = r"""**Theorem:** The ratio is
$$ B = \frac{c}{d} $$

**Proof:** Cancelling,
$$ B = \frac{c p}{d p} = \frac{c}{d} $$
"""


def test_a_new_name_for_a_side_is_not_false(edited):
    run = edited(r"$$ B = \frac{c}{d}", r"$$ R = \frac{c}{d}", THEOREM)
    assert (run.code, warnings(run)) == (0, ["proof-lost"])


def test_a_step_that_held_only_from_a_mended_line_has_not_held(edited):
    run = edited("= a (a + 2 b) + b^2", "= g(a, b)", chain("(a + b)^2", "a^2 - 2 a b + b^2", "a (a + 2 b) + b^2"))
    assert (len(refuted(run)), warnings(run)) == (1, [])


def test_new_statements_are_not_blamed_for_a_premise_that_is_gone(edited):
    run = edited("Let $r = y - w x$ and", "Let $y > 0$ and")
    [result] = [one for one in run.results if one["warnings"]]
    assert "took away what it rests on" in result["warnings"][0]["message"]
    assert not result.get("broken_by")


def test_a_link_that_takes_over_the_work_of_two_is_not_refuted_by_the_premises_of_one(edited):
    text = r"$$ h^2_1 = p h^2_2 + q h^2_0 = p \cdot 1 + q h^2_0 = p + q h^2_0 $$"
    run = edited(r"q h^2_0 = p \cdot 1 + q h^2_0 = p + q h^2_0", "q h^2_3 = p + q h^2_3", text)
    assert (run.code, refuted(run)) == (0, [])


def test_a_new_declaration_in_another_section_breaks_no_step(edited):
    text = "# Powers\n\nWords.\n\n# Counting\n\nThere are $n(n-1)(n-2)...(n-k+1) = \\frac{n!}{(n-k)!}$ ways.\n"
    run = edited("Words.", "Let $k$ be an integer.", text)
    assert (run.code, warnings(run)) == (0, [])


RESTATED = r"""We have shown
$$ \Pr(\|v\| < r) \ge b + 2 \exp(-n) $$

So, as claimed,
$$ \Pr(\|v\| < r) \ge b + 2\exp(-n) $$
"""


@pytest.mark.parametrize(
    ("new", "warned"),
    [(r"(b + 2\exp(-n))", []), (r"2\exp(-n) + b", []), (r"b + 2 e^{-n}", []), (r"b + 3\exp(-n)", ["proof-lost"])],
)
def test_a_side_that_equals_what_it_was_keeps_its_proof(edited, new, warned):
    run = edited(r"b + 2\exp(-n)", new, RESTATED)
    assert (run.code, [code for code in warnings(run) if code == "proof-lost"]) == (0, warned)
