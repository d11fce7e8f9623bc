"""The formula, in a real spreadsheet."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula.translate import Translator

from complementarity import audit

LABEL = 'north")+1+("=\'*'


def with_segments(sales, names):
    groups = sales["item"] % len(names)
    table = sales.assign(segment=np.array(names)[groups], human=sales["human"] + 2 * (groups % 3))
    return table.drop(columns=["ai_echo", "topic"])


def tables(events, sales, demand):
    """Each with the audit's options, and what stands for a gap in it."""
    random = np.random.default_rng(5)
    sales, good = sales[:900], sales["ai_good"][:900]
    calls = events.assign(human=np.where(events["human"] > 0.5, "Yes", "no "), ai=events["ai"] > 0.5)
    text = good.astype(object).mask(sales["item"] % 2 == 0, good.astype(str))
    german = (1000 * good).map("{:_.1f}".format).str.translate(str.maketrans("_.", ".,"))
    thousands = sales.assign(truth=1000 * sales["truth"], human=1000 * sales["human"], ai_good=german)
    return {
        "percent": (events.assign(ai=100 * events["ai"]), {"percent": "ai"}, None),
        "linear": (sales, {"method": "linear"}, None),
        "unused": (sales, {"ai": "ai_echo"}, None),
        "team": (sales.assign(ai_echo=sales["truth"] + random.normal(size=900)), {}, None),
        "segments": (with_segments(sales, [LABEL, "south", "7"]), {}, None),
        "spaces": (with_segments(sales, ["north\xa0east", "south\xa0", "west"]), {}, None),
        "series": (demand, {}, None),
        "flagged": (
            sales.assign(truth=sales["truth"].where((sales["human"] > 2) | (good > 1))).drop(
                columns="ai_echo"
            ),
            {},
            None,
        ),
        "words": (calls, {}, None),
        "text": (sales.assign(ai_good=text), {}, "NA"),
        "german": (thousands, {"decimal": "comma"}, None),
    }


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_real_spreadsheet_gives_what_apply_does(events, sales, demand, tmp_path):
    expected = {}
    for name, (table, options, gap) in tables(events, sales, demand).items():
        file = tmp_path / f"{name}.xlsx"
        table.to_excel(file, index=False)
        result = audit(file, **options)
        assert (result.recommendation == "combine") == (name != "unused"), name
        new = table.head(30).astype(object)
        new.loc[[0, 2], result.best.name], new.loc[[1, 2], "human"] = gap, gap
        expected[name] = result.rule.apply(new, decimal=options.get("decimal"))["combined"]
        assert expected[name].count() >= 28 - (name == "flagged")
        new.assign(formula=None).to_excel(file, index=False)
        book, first = openpyxl.load_workbook(file), Translator(result.to_dict()["formula"], "Z2")
        for row in range(2, 32):
            book.active.cell(row, new.shape[1] + 1, first.translate_formula(f"Z{row}"))
        book.save(file)
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    files = [f"{name}.xlsx" for name in expected]
    subprocess.run([*office, "--convert-to", "csv", *files], cwd=tmp_path, check=True, capture_output=True)
    for name, values in expected.items():
        found = pd.read_csv(
            tmp_path / f"{name}.csv", keep_default_na=False, na_values="", encoding="latin-1"
        )["formula"]
        np.testing.assert_allclose(found.astype(float), values, rtol=1e-8, atol=1e-9, err_msg=name)


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ([f"segment number {k}" for k in range(300)], "8,192 characters"),
        (["a" * 300, "b", "c"], "255 characters"),
    ],
)
def test_past_excels_limits_the_page_says_why_there_is_no_formula(sales, names, reason):
    result = audit(with_segments(sales, names))
    assert result.best.formula is None and reason in result.to_html()


def test_ais_on_rows_of_their_own_give_no_joint_formula(sales):
    both = sales[:900].assign(ai_echo=sales["truth"] + sales["ai_good"][::-1].to_numpy() / 2)
    result = audit(both.melt(["item", "topic", "truth", "human"], var_name="forecaster", value_name="ai"))
    assert result.together and result.spreadsheet.formula is None and result.best.formula


def test_a_label_that_takes_two_columns_gives_no_formula(sales):
    result = audit(with_segments(sales, ["a", "b", "c"]).assign(size="large"), segment=["segment", "size"])
    assert result.best.formula is None and "which no one cell holds" in result.best.no_formula
