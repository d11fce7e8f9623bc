"""The page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from complementarity import audit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=\"document.title='run'\"> & {{ 1 + 1 }}"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def result(sales):
    table = sales.rename(columns={"ai_good": f"ai {MARKUP}"}).replace({"topic": {"a": MARKUP}})
    table = table.assign(segment=table["topic"], item=MARKUP + table["item"].astype(str), **{MARKUP: ""})
    return audit(table, cost=0.3, threshold=0, title=MARKUP)


@pytest.mark.parametrize("width", [390, 1200])
def test_the_page_stands_alone_fits_the_screen_and_keeps_names_as_text(browser, result, tmp_path, width):
    result.save(tmp_path)
    page, requests, complaints = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())

    assert (len(requests), complaints, page.locator("img, script").count()) == (1, [], 0)
    assert page.title() == f"Audit of {MARKUP}"
    assert page.locator("h1").inner_text().startswith(f"Combine the people's forecasts with ai {MARKUP}:")
    assert page.locator("#ranking .verdict").all_text_contents() == ["use it", "no useful gain"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    assert not page.locator(".formula").is_visible()
    page.get_by_text("The formula, for a spreadsheet").click()
    assert page.locator(".formula").inner_text() == result.best.formula


def test_a_section_appears_only_when_it_applies(browser, sales, events, demand):
    def sections(result):
        page = browser.new_page()
        page.set_content(result.to_html())
        return " ".join(page.locator("h2").all_text_contents())

    plain, yes_no, panel = map(sections, map(audit, (sales.drop(columns="topic"), events, demand)))
    for words, page in {"probabilities": yes_no, "over time": panel, "where it hurts": panel}.items():
        assert words in page and words not in plain


def test_a_notebook_shows_the_page_and_keeps_its_own_styles(browser, result):
    page = browser.new_page()
    page.set_content(result._repr_html_())
    assert MARKUP in page.frame_locator("iframe").locator("h1").inner_text()
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"
