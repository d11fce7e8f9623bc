"""New rows are read as the audit was, nothing in them is dropped in silence, and results go back in place."""

import json
import stat
from dataclasses import dataclass

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest

from complementarity import InputError, Question, audit, monitor
from complementarity.storage.applying import combine
from complementarity.tables.formats.writing import write_copy
from complementarity.tables.reading import read_table
from complementarity.tables.schema import Schema


def weekly(weeks, seed=0, noise=5):
    random = np.random.default_rng(seed)
    table = pd.MultiIndex.from_product([weeks, range(1, 9)], names=["week", "product"]).to_frame(index=False)
    truth, slip, own = random.normal(size=(3, len(table)))
    actual = 100 + 10 * truth
    signals = {"actual": actual, "human": actual + 10 * slip, "ai": actual + noise * own}
    return table.join(pd.DataFrame(signals).round(2))


@pytest.fixture(scope="module")
def rule():
    return audit(weekly(range(13, 53))).rule


@dataclass
class Midpoint:
    """A rule for any table, to test what is read and written."""

    schema: Schema
    learns: bool = False
    ais, spare_ais = ("ai",), ()
    recommendation = "combine"

    def notes(self, table):
        return []

    def columns(self, table, interval):
        self.seen = table
        return {"combined": (table.human + table.only_ai) / 2}


def copied(rule, source, out):
    combined = combine(rule, source)
    write_copy([source], out, combined.sheet, combined.added, combined.decimal)
    return combined.notes


def test_weeks_that_come_round_again_are_new(rule):
    assert monitor(rule, weekly(range(1, 25), seed=1, noise=60)).status == "harming"
    assert monitor(rule, weekly(range(13, 53))).observed.rows == 0


def test_a_mistyped_year_in_the_audit_hides_no_new_rows():
    weeks = pd.date_range("2023-01-02", periods=70, freq="7D")
    past = weekly(weeks[:40])
    past.loc[100, "week"] = pd.Timestamp("2032-03-27")
    assert monitor(audit(past).rule, weekly(weeks[40:], seed=1)).observed.rows == 240


def test_a_monitor_that_counts_none_of_its_new_rows_fails():
    weeks = pd.date_range("2023-01-02", periods=50, freq="7D")
    rule, later = audit(weekly(weeks[:40])).rule, weekly(weeks[40:], seed=1)
    with pytest.raises(InputError, match=r"dated within it: 80.*ran to 2023-10-02"):
        monitor(rule, weekly(weeks[:10], seed=1))
    with pytest.raises(InputError, match="no outcome yet: 80"):
        monitor(rule, later.assign(actual=np.nan))
    with pytest.raises(Question, match="truth='sold'"):
        monitor(rule, later.rename(columns={"actual": "sold"}))
    apart = monitor(rule, later.drop(columns="actual"), outcomes=later[["week", "product", "actual"]])
    assert apart.observed.rows == 80


@pytest.mark.parametrize("name", ["epiweek", "period"])
def test_new_rows_keep_the_audits_calendar(name):
    past, later = (
        weekly(weeks).rename(columns={"week": name})
        for weeks in (range(202413, 202453), range(202501, 202511))
    )
    rule = Midpoint(read_table(past).schema, learns=True)
    combine(rule, later)
    assert (
        rule.seen.labels["time"].names.tolist() == pd.date_range("2024-12-30", periods=10, freq="7D").tolist()
    )


def test_labels_match_across_formats_and_new_ones_are_named():
    past = weekly(range(1, 41))
    rule = Midpoint(read_table(past.assign(product=past["product"].map("{:02}".format))).schema)
    notes = combine(rule, past[:3].assign(product=["1.0", "2", "14"])).notes
    assert list(rule.seen.labels["series"].values()) == ["01", "02", "14"]
    assert "With a series that was not in the audit: 1 ('14')" in notes


def test_a_row_that_is_left_out_or_unlike_the_audited_ones_is_named(rule):
    new = pd.DataFrame({"brand": ["Shell", "BP", "Total"], "human": [90, 100, 110], "ai": [95, 20, 105]})
    notes = "\n".join(combine(rule, new).notes)
    assert "(row of totals): 1 (row 2)" in notes and "'ai' outside the audited" in notes
    with pytest.raises(Question, match="row 1: '-1'"):
        rule.apply(new.assign(ai=[95, -1, 105]))


def test_a_workbooks_formulas_merged_cells_and_hidden_sheets(rule, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("cache")):
        for row in [("human", "ai", "notes"), (90, 95, "x"), (100, 99, "y")]:
            sheet.append(row)
    book["cache"].sheet_state = "veryHidden"
    book.active.merge_cells("C2:E2")
    book.save(tmp_path / "t.xlsx")
    copied(rule, tmp_path / "t.xlsx", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["F1"].value == "combined"
    book.active["B2"] = "=90+5"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="'ai' have never been calculated"):
        combine(rule, tmp_path / "t.xlsx")


def test_cells_that_are_merged_in_opendocument_hold_for_each_row(tmp_path):
    table = weekly(range(1, 11))
    table.set_index(["week", "product"]).to_excel(tmp_path / "t.ods")
    assert list(read_table(tmp_path / "t.ods").forecasts.labels["time"].values()) == table["week"].tolist()


def test_long_ids_stay_whole_and_a_replaced_file_keeps_its_permissions(rule, tmp_path):
    columns = {"key": [2**60 + 1, None], "human": [90.0, 100], "ai": [95.0, 99]}
    pyarrow.feather.write_feather(pa.table(columns), tmp_path / "t.feather")
    (tmp_path / "t.json").write_text(json.dumps({"rows": pa.table(columns).to_pylist()}))
    (out := tmp_path / "out.csv").touch(0o600)
    for name in ("t.feather", "t.json"):
        copied(rule, tmp_path / name, out)
        assert str(2**60 + 1) in out.read_text() and stat.S_IMODE(out.stat().st_mode) == 0o600


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "json", "jsonl"])
def test_a_rule_that_learns_fills_the_column_that_it_wrote_before(tmp_path, ending):
    table = weekly(range(1, 11))
    rule = Midpoint(read_table(table).schema, learns=True)
    table.insert(2, "combined", [7.5] * 8 + [np.nan] * 72)
    source, out = tmp_path / f"t.{ending}", tmp_path / f"out.{ending}"
    kind = {"xlsx": "excel", "jsonl": "json"}.get(ending, ending)
    options = {"orient": "records", "lines": ending == "jsonl"} if kind == "json" else {}
    getattr(table, f"to_{kind}")(source, index=False, **options)
    copied(rule, source, out)
    np.testing.assert_array_equal(rule.seen.issued, table["combined"])
    assert rule.seen.truth.tolist() == table["actual"].tolist() and "time" in rule.seen.labels
    expected = table.assign(combined=table["combined"].fillna((table["human"] + table["ai"]) / 2))
    options |= {"engine": "openpyxl"} if kind == "excel" else {}
    pd.testing.assert_frame_equal(getattr(pd, f"read_{kind}")(out, **options), expected)


def test_quantiles_go_back_in_the_layout_that_they_came_in():
    table = weekly(range(1, 11))
    shifts = {0.1: -9, 0.5: 0, 0.9: 9}
    rows = pd.concat(
        table.assign(quantile=level, human=table["human"] + shift, ai=table["ai"] + shift)
        for level, shift in shifts.items()
    ).sample(frac=1, random_state=0, ignore_index=True)
    added = combine(Midpoint(read_table(rows).schema), rows.drop(columns="actual")).added
    np.testing.assert_allclose(added["combined"], (rows["human"] + rows["ai"]) / 2)

    long = rows.melt(["week", "product", "actual", "quantile"], var_name="forecaster")
    added = combine(Midpoint(read_table(long).schema), long).added
    np.testing.assert_allclose(added["combined"], [*(rows["human"] + rows["ai"]) / 2, *[np.nan] * len(rows)])

    wide = table.assign(**{"ai-lo-80": table["ai"] - 8, "ai-hi-80": table["ai"] + 8})
    rule = Midpoint(read_table(wide).schema, learns=True)
    added = combine(rule, wide).added
    assert list(added) == ["combined-lo-80", "combined", "combined-hi-80"]
    np.testing.assert_allclose(added["combined-hi-80"], (wide["human"] + wide["ai-hi-80"]) / 2)
    assert list(combine(rule, wide.join(added)).added) == list(added)
    np.testing.assert_allclose(rule.seen.issued, added)


def test_new_rows_need_the_audited_levels():
    table = weekly(range(1, 11))
    with pytest.raises(InputError, match=r"level 0\.9"):
        combine(Midpoint(read_table(table.assign(quantile=0.9)).schema), table.assign(quantile=0.5))
    both = pd.concat([table.assign(quantile=0.1), table.assign(quantile=0.9)])
    with pytest.raises(InputError, match="no column 'quantile'"):
        combine(Midpoint(read_table(both).schema), table)


def test_a_table_with_no_ai_goes_through_all_three_commands():
    table = weekly(range(1, 81)).drop(columns="ai").assign(human=lambda rows: rows["human"] + 15)
    result = audit(table[:320])
    assert result.recommendation == "recalibrate" and not result.reading.left_out
    assert abs((result.rule.apply(table[320:])["combined"] - table["actual"]).mean()) < 2
    assert monitor(result.rule, table).status == "helping"


def test_steady_growth_is_no_change_of_unit():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        np.geomspace(1, 10**4, 200)[:, None] * random.lognormal(0, 0.1, (200, 3)),
        columns=["truth", "human", "ai"],
    )
    rule = audit(table[:100]).rule
    assert rule.apply(table[100:])["combined"].notna().all()
    with pytest.raises(InputError, match="another scale"):
        rule.apply(1000 * table[:100].sample(frac=1, random_state=0))
