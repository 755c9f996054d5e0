"""The HTML report in a real browser."""

import shutil
import subprocess
import sys

import pytest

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


def test_every_formula_renders(page):
    assert len(shown(page)) == 150
    assert page.locator(".math:not(:has(.katex))").all_text_contents() == []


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
    page.locator("#eq-euler .copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == r"e^{i\pi}+1=0"


def test_printing_unfolds_everything_for_the_while(page):
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    during = folded.count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert (before > 0, during, folded.count()) == (True, 0, before)


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_hostile_text_stays_text(visit, tmp_path):
    (tmp_path / "page.html").write_text(rendered([hostile(text) for text in HOSTILE], "html"))
    page = visit(tmp_path / "page.html")
    assert page.locator("h3 a").all_text_contents() == HOSTILE
    assert page.locator("img").count() == 0
