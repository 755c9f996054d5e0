"""The HTML report in a real browser."""

import re
import shutil
import subprocess
import sys

import pytest

from eqverify.results import Check, Result
from tests.report.samples import HOSTILE, hostile, rendered

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="the HTML report's browser tests need chromium on PATH"),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def visit():
    """Open a file, and fail at the end if any page logged an error or asked for anything else."""
    from playwright.sync_api import sync_playwright

    complaints = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def open_page(path):
            page = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]).new_page()
            page.set_default_timeout(120_000)
            page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
            page.on("pageerror", complaints.append)
            page.on("dialog", complaints.append)
            page.on("request", lambda r: r.url.startswith((path.as_uri(), "data:")) or complaints.append(r.url))
            page.goto(path.as_uri())
            page.wait_for_selector("html[data-ready]", state="attached")
            return page

        yield open_page
        browser.close()
    assert complaints == []


@pytest.fixture(scope="module")
def page(visit, tmp_path_factory):
    path = tmp_path_factory.mktemp("html") / "all.html"
    command = [sys.executable, "-m", "eqverify", "all", "--format", "html", "--output", path, "--timeout", "120"]
    subprocess.run(command, cwd=path.parent, check=True)
    return visit(path)


def shown(page):
    return page.locator("article:not([hidden])").evaluate_all("all => all.map(article => article.id.slice(3))")


def resized(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    settle(page)


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def unset(page):
    """With everything unfolded, as for printing: the formulas that show as source, or have an unknown command."""
    return page.evaluate(
        """() => {
        dispatchEvent(new Event('beforeprint'));
        const found = [...document.querySelectorAll('.math:not(:has(.katex)), .math [mathcolor="#c2571a"]')];
        dispatchEvent(new Event('afterprint'));
        return found.map(element => element.textContent);
        }"""
    )


def is_uncovered(locator):
    """Whether its top and its bottom are in the window, with nothing in front of them."""
    return locator.evaluate(
        """element => {
        const box = element.getBoundingClientRect();
        const at = y => element.contains(document.elementFromPoint(box.left + box.width / 2, y));
        return at(box.top + 2) && at(box.bottom - 2);
        }"""
    )


def test_every_formula_renders(page):
    assert len(shown(page)) == 150
    assert unset(page) == []


def test_the_first_screen_names_the_book_and_has_the_search_box(page):
    assert is_uncovered(page.get_by_text("Hands-On Machine Learning")) and is_uncovered(page.locator("#search"))


def test_no_formula_is_cut_on_a_phone(page):
    resized(page, 390)
    cut = (
        "all => all.filter(one => one.checkVisibility() && one.scrollWidth > one.clientWidth).map(one => one.innerText)"
    )
    assert page.locator(".formula > .math").evaluate_all(cut) == []
    assert page.locator(".wrapped").count() > 0 and page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("width", [390, 1280])
def test_each_erratum_shows_its_misprint_and_each_step_comes_on_screen(page, width):
    page.fill("#search", "erratum")
    resized(page, width)
    inside = """pair => [...pair.children].map(box => {
        const [frame, marks] = [box.getBoundingClientRect(), [...box.querySelectorAll('.wrong, .right')]];
        return marks.length > 0 && marks.every(mark => mark.getBoundingClientRect().right <= frame.right);
    })"""
    assert page.locator(".pair").evaluate_all(f"all => all.flatMap({inside})") == [True] * 24
    page.fill("#search", "4-23")
    for step in page.locator("#eq-4-23 .derivation").first.locator(".step").all():
        page.keyboard.press("ArrowRight")
        assert "current" in step.get_attribute("class") and is_uncovered(step)
    page.keyboard.press("Escape")


@pytest.mark.parametrize("query", ["4.18", "equation 4-18", "Eq. (4.18)"])
def test_an_entry_is_found_by_its_number(page, query):
    page.fill("#search", query)
    assert shown(page) == ["4-18"]


def test_filtering_lands_on_the_results_and_back_keeps_it(page):
    page.fill("#search", "ridge")
    page.evaluate("scrollTo(0, 1e6)")
    page.click("[data-filter=erratum]")
    assert shown(page) == ["4-9"] and is_uncovered(page.locator("#eq-4-9 h3"))
    page.evaluate("location.hash = 'eq-4-8'")
    page.wait_for_selector("#eq-4-8")
    assert is_uncovered(page.locator("#eq-4-8 h3"))
    page.go_back()
    page.wait_for_selector("#eq-4-8", state="hidden")
    assert (shown(page), page.input_value("#search")) == (["4-9"], "ridge")
    page.click("[data-filter=erratum]")


def test_the_keys_leave_a_derivation_that_has_scrolled_away(page):
    page.fill("#search", "4. training")
    left, reached = (page.locator(f"#eq-{name} .derivation").first for name in ("4-5", "4-23"))
    left.focus()
    page.keyboard.press("ArrowRight")
    reached.evaluate("element => element.scrollIntoView()")
    page.keyboard.press("ArrowRight")
    assert [one.locator(".position").inner_text().split()[0] for one in (left, reached)] == ["1", "1"]


def test_the_graph_marks_the_node_of_the_current_step(page):
    page.fill("#search", "worked reverse-mode")
    derivation = page.locator("#eq-D-reverse-example .derivation")
    derivation.focus()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")  # the last step is the conclusion
    node = derivation.locator(".node.current")
    assert node.get_attribute("data-node") == derivation.locator(".step.current").get_attribute("data-node")
    assert is_uncovered(node) and node.locator(".slope").is_visible()
    page.keyboard.press("Home")
    assert derivation.locator(".slope:visible").count() == 0


def test_search_and_filters(page):
    page.fill("#search", "log loss partial")
    assert shown(page) == ["4-18"]
    page.fill("#search", "")
    page.click("[data-filter=erratum]")
    assert len(shown(page)) == 12
    assert page.locator("#eq-4-9 .pair h4").all_text_contents() == ["As printed", "Corrected"]
    page.click("#eq-4-11 .uses a")
    assert len(shown(page)) == 150


def test_stepping_by_keyboard(page):
    page.fill("#search", "4-18")
    derivation = page.locator("#eq-4-18 .derivation").first
    derivation.focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert derivation.locator(".step:visible").count() == 2
    assert derivation.locator(".current .changed").count() > 0
    page.keyboard.press("Escape")
    assert derivation.locator(".step:visible").count() == derivation.locator(".step").count()


def test_plots_and_copying(page):
    assert page.locator("#eq-4-14 figure .curve").count() == page.locator("#eq-11-2 figure .curve").count() == 2
    assert page.locator("#eq-4-16 figure").count() == 2
    assert page.locator(".copy[data-latex*=rhs], #eq-E-2 .copy[data-latex*='side of']").count() == 0
    page.fill("#search", "euler")
    page.locator("#eq-euler .copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == r"e^{i\pi}+1=0"


def test_printing_unfolds_everything_for_the_while(page):
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    during = folded.count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert (before > 0, during, folded.count()) == (True, 0, before)


PAPER = r"""\documentclass{article}
\newcommand{\sq}[1]{\left(#1\right)^2}
\begin{document}
Let $a$ and $b$ be numbers. Then
\begin{align}
\sq{a + b} &= (a + b)(a + b) \\
  &= a^2 + 2ab + b.
\end{align}
Also
\begin{align}
\dv[2]{y}{x} &= \pdv{f}{x}{y} + \nicefrac{1}{2} \\
\intertext{and}
z &= \mathds{1} \qedhere
\end{align}
\end{document}
"""


def test_a_paper_shows_the_wrong_piece_its_line_and_the_edit(visit, verify, tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    assert verify("doc", "paper.tex", "--format", "html", "--output", "paper.html", "--timeout", 120).code == 1
    page = visit(tmp_path / "paper.html")
    wrong = page.locator(".is-fail")
    assert page.locator(".findings a").first.inner_text() == "paper.tex, line 7"
    assert wrong.locator("> header a").inner_text() == "line 7"
    assert wrong.locator("> .formula .wrong").inner_text().strip() == "b"
    assert re.fullmatch(r"b?\^\{?2\}?", wrong.locator("ins").inner_text())
    assert page.locator(".notation article").count() == 2
    assert unset(page) == []


def test_a_long_formula_in_a_message_does_not_widen_a_phones_page(visit, tmp_path):
    check = Check("claim", "undecided", message=rf"it depends on $\frac{{{'x + ' * 60} 1}}{{2}}$", line=1)
    result = Result("a.tex:1", "undecided", latex="x = y", checks=(check,), file="a.tex", line=1)
    (tmp_path / "page.html").write_text(rendered([result], "html", "doc"))
    page = visit(tmp_path / "page.html")
    resized(page, 390)
    assert page.locator("summary .katex").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_hostile_text_stays_text(visit, tmp_path):
    (tmp_path / "page.html").write_text(rendered([hostile(text) for text in HOSTILE], "html"))
    page = visit(tmp_path / "page.html")
    assert page.locator("h3 a").all_text_contents() == HOSTILE
    assert page.locator("img").count() == 0
