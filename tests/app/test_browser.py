"""The app, in a real browser."""

import json
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from complementarity import audit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=alert(1)> $(touch run) 'it's"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, app):
    """After any test, it has asked nothing of another host, and the app has left no file."""
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(app.url)
    yield page
    assert all(url.startswith(app.url) for url in requests)
    assert page.locator("script, img").count() == 0
    assert not list(app.scratch.iterdir())
    page.close()


@pytest.fixture
def saved(tmp_path):
    def save(table, name="past.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def send(page, form, **files):
    for name, paths in files.items():
        page.locator(f"#{form} [name={name}]").set_input_files(paths)
    page.locator(f"#{form} button").click()


def press(page, button):
    page.get_by_role("button", name=button).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path()


def test_from_a_spreadsheet_to_a_rule_in_use(page, table, saved):
    past, new = table.head(400), table.tail(200)
    send(page, "audit", files=saved(past))
    expect(page.get_by_label("planner", exact=True)).to_have_value("human")
    press(page, "Run the audit")
    expected = audit(past)
    expect(page.locator("h1")).to_have_text(expected.answer.headline)
    rule = downloaded(page, "rule.json")
    page.get_by_role("link", name="Open the full report").click()
    expect(page.locator("#comparison")).to_be_visible()
    page.go_back()

    send(page, "apply", files=saved(new.drop(columns="actual"), "new.csv"))
    combined = pd.read_csv(downloaded(page, "new-combined.csv"))["combined"]
    assert combined.tolist() == pytest.approx(expected.rule.apply(new)["combined"].tolist(), rel=1e-5)

    page.get_by_role("link", name="Complementarity").click()
    rule = {"name": "rule.json", "mimeType": "application/json", "buffer": rule.read_bytes()}
    send(page, "monitor", rule=rule, files=saved(new, "since.csv"))
    expect(page.locator("h1")).to_contain_text("Helping")
    assert json.loads(downloaded(page, "monitor.json").read_text())["status"] == "helping"


def test_the_command_repeats_the_answers_roles_and_settings_and_keeps_names_as_text(
    page, table, saved, shell, tmp_path
):
    table = table.rename(columns={"actual": MARKUP}).assign(shop=table["item"] % 3)
    table["-second opinion"] = table[MARKUP] + table["model"].to_numpy()[::-1] - 100
    send(page, "audit", files=saved(table, "-my $(touch run) <b>.csv"))
    page.get_by_label(MARKUP).check()
    press(page, "Go on")
    page.get_by_label("-second opinion").select_option("AI")
    page.get_by_label("shop", exact=True).select_option("segment")
    press(page, "Read it again")
    expect(page.get_by_label("shop", exact=True)).to_have_value("segment")
    page.get_by_text("The rule", exact=True).click()
    page.locator("[name=loss]").select_option("absolute")
    press(page, "Run the audit")

    found = json.loads(downloaded(page, "audit.json").read_text())
    assert {each["name"] for each in found["forecasters"]} == {"model", "-second opinion"}
    assert (found["settings"]["loss"], found["layout"]["segment"]) == ("absolute", ["shop"])
    assert json.loads(shell(page.locator("#command").inner_text() + " --json --out again").stdout) == found
    assert not (tmp_path / "run").exists()


def test_several_files_and_a_file_of_outcomes(page, table, saved):
    forecasts = table.drop(columns="actual")
    parts = [saved(forecasts.head(300), "first.csv"), saved(forecasts.tail(300), "second.csv")]
    send(page, "audit", files=parts, outcomes=saved(table[["item", "actual"]], "actuals.csv"))
    press(page, "Run the audit")
    expect(page.locator("h1")).to_have_text(audit(table).answer.headline)
    expect(page.locator("#command")).to_contain_text("first.csv second.csv --outcomes=actuals.csv")


def test_a_question_may_ask_for_names(page, table, saved):
    grades = table[["actual", "planner", "model"]].apply(
        pd.cut, bins=[0, 95, 105, 200], labels=["low", "mid", "top"]
    )
    send(page, "audit", files=saved(grades.assign(item=table["item"])))
    page.get_by_text("Kinds of forecast").click()
    page.locator("[name=ordinal]").check()
    press(page, "Read it again")
    page.get_by_label("These grades").check()
    page.get_by_label("Names, one on each line").fill("low\nmid\ntop")
    press(page, "Go on")
    expect(page.locator("#roles")).to_contain_text("grades 'low', 'mid', 'top'")


@pytest.mark.parametrize(
    ("name", "content"), [("empty.csv", b""), ("a.xlsx", b"PK\x03\x04"), ("a.pdf", b"%")]
)
def test_a_bad_file_gets_the_commands_message_and_the_app_goes_on(
    page, table, saved, shell, tmp_path, name, content
):
    (tmp_path / name).write_bytes(content)
    send(page, "audit", files=tmp_path / name)
    assert (
        f"Error: {page.get_by_role('alert').inner_text()}\n" == shell(f"complementarity audit {name}").stderr
    )
    page.get_by_role("link", name="Choose another file").click()
    send(page, "audit", files=saved(table))
    expect(page.locator("#roles")).to_be_visible()


def test_a_bad_setting_can_be_mended_and_loses_no_other_change(page, table, saved):
    send(page, "audit", files=saved(table))
    page.get_by_text("Decisions", exact=True).click()
    page.locator("[name=cost]").fill("0.3")
    page.get_by_label("planner", exact=True).select_option("AI")
    page.get_by_label("model", exact=True).select_option("people")
    press(page, "Run the audit")
    expect(page.get_by_role("alert")).to_contain_text("--cost needs a --threshold")
    expect(page.get_by_label("planner", exact=True)).to_have_value("ai")
    page.locator("[name=threshold]").fill("100")
    press(page, "Run the audit")
    expect(page.locator("#downloads")).to_contain_text("changed_decisions.csv")
    expect(page.locator("h1")).to_contain_text("with planner")


def test_by_keyboard_alone_on_a_narrow_screen(page, table, saved):
    def reach(selector):
        page.wait_for_selector(selector)
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                assert page.evaluate("document.documentElement.scrollWidth") <= 390
                assert page.evaluate(
                    "[...document.querySelectorAll('input:not([type=hidden]), select, "
                    "textarea')].every(each => each.labels.length)"
                )
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.set_viewport_size({"width": 390, "height": 700})
    with page.expect_file_chooser() as chooser:
        reach("#audit [name=files]")
        page.keyboard.press("Space")
    chooser.value.set_files(saved(table.rename(columns={"actual": "sold"})[["sold", "planner", "model"]]))
    for selector, key in [
        ("#audit button", "Enter"),
        ("[name=choice]", "Space"),
        ("[value=answer]", "Enter"),
        ("[name=role-2]", "Home"),  # the model is not used
        ("[value=run]", "Enter"),
    ]:
        reach(selector)
        page.keyboard.press(key)
    reach("#downloads a")
    expect(page.locator("#command")).to_have_text("complementarity audit past.csv --truth=sold --ai=")
    reach("[value=forget]")
    address = page.url
    page.keyboard.press("Enter")
    expect(page.locator("#audit")).to_be_visible()
    assert page.goto(address).status == 404
