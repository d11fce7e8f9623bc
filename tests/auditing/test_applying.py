"""`apply`: new rows in, a copy with the rule's columns out."""

import gzip
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.table import Table
from typer.testing import CliRunner

from complementarity import InputError, audit, load_rule
from complementarity.cli import app
from complementarity.storage.applying import combine
from complementarity.tables.formats.writing import write_copy

VERSION_1 = Path(__file__).parents[1] / "storage/rule_version_1.json"


def test_apply_keeps_every_byte_of_a_csv(command):
    lines = [
        "\ufeffNew rows",
        "",
        " Human ;AI;id;note",
        '0,5;0,3;007;"a\r\n""b"""',
        "",
        "50%;;=1+1",
        ";0,5;NA;é",
    ]
    Path("new.csv").write_bytes("\r\n".join(lines).encode())
    assert command("apply", VERSION_1, "new.csv").exit_code == 0
    endings = ["", "", ";combined;decision", ";0,4;1", "", ";;0,5;1", ";;"]
    expected = "\r\n".join(line + ending for line, ending in zip(lines, endings, strict=True))
    assert Path("new-combined.csv").read_bytes() == expected.encode()


def test_apply_keeps_a_workbooks_other_cells_and_parts(command):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("New & next")
    for row in (
        ["Title"],
        [],
        ["human", "ai", "note", "twice"],
        [0.5, 0.3, "=text", "=2*A4"],
        [],
        [0.5, None, "007"],
    ):
        sheet.append(row)
    sheet["C4"].data_type, sheet["A4"].number_format = "s", "0%"
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 2, 4))
    sheet.add_chart(chart)
    book.save("new.xlsx")
    assert command("apply", VERSION_1, "new.xlsx", "--out", "out.xlsx").exit_code == 0

    with zipfile.ZipFile("new.xlsx") as old, zipfile.ZipFile("out.xlsx") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet2.xml"
        ]
    out = openpyxl.load_workbook("out.xlsx")["New & next"]
    assert list(out.values)[2:4] == [
        ("human", "ai", "note", "twice", "combined", "decision"),
        (0.5, 0.3, "=text", "=2*A4", 0.4, 1),
    ]
    assert (out["C4"].data_type, out["D4"].data_type, out["A4"].number_format) == ("s", "f", "0%")
    assert (out["C6"].value, out["E6"].value) == ("007", 0.5)


def test_apply_keeps_a_parquet_files_types_and_an_earlier_result(command):
    table = pd.DataFrame(
        {"human": [0.5], "ai": [0.3], "combined": ["mine"], "day": pd.to_datetime(["2024-01-31"])}
    )
    table.to_parquet("new.parquet")
    command("apply", VERSION_1, "new.parquet")
    out = pd.read_parquet("new-combined.parquet")
    pd.testing.assert_frame_equal(out[list(table)], table)
    assert out["combined_2"].tolist() == pytest.approx([0.4])


def test_apply_overwrites_neither_its_input_nor_an_unnamed_file(command):
    files = {"new.csv": "human,ai\n0.5,0.3\n", "new-combined.csv": "edited by hand"}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("link.csv").symlink_to("new.csv")
    for options in (
        [],
        ["--out", "./new.csv"],
        ["--out", "link.csv"],
        ["--out", "absent/../new.csv"],
        ["--out", "out.xlsx"],
    ):
        assert command("apply", VERSION_1, "new.csv", *options).exit_code == 1
    assert {name: Path(name).read_text() for name in files} == files


def test_new_rows_on_another_scale_are_refused(events):
    hundreds = events.assign(ai=100 * events["ai"])
    with pytest.raises(InputError, match="percent='ai'"):
        audit(events).rule.apply(hundreds)
    rule = audit(hundreds, percent="ai").rule
    with pytest.raises(InputError, match="look like fractions"):
        rule.apply(events)
    np.testing.assert_allclose(rule.apply(events, percent="")["combined"], rule.apply(hundreds)["combined"])


def test_a_scale_follows_a_renamed_column_and_binds_a_quantity_too(events):
    shares = events.assign(truth=(events["human"] + events["ai"]) / 2)
    hundreds = shares.assign(human=100 * shares["human"], ai=100 * shares["ai"])
    with pytest.raises(InputError, match="another scale than in the audit"):
        audit(shares, independent=True).rule.apply(hundreds)
    rule = audit(hundreds, percent=["human", "ai"], independent=True).rule
    renamed = rule.apply(hundreds.rename(columns={"human": "h", "ai": "a"}), human="h", ai_column="a")
    np.testing.assert_allclose(renamed["combined"], rule.predict(shares["human"], shares["ai"]))


def test_apply_follows_the_audits_form(sales):
    sales = sales.drop(columns="topic")
    rule = audit(sales).rule
    expected = rule.predict(sales["human"], sales["ai_good"])
    labels = ["item", "truth"]

    long = sales.melt(labels, var_name="forecaster", value_name="forecast")
    combined = audit(long).rule.apply(long.drop(columns="truth"))["combined"]
    np.testing.assert_allclose(combined, [*expected, *[np.nan] * 6000])

    by_row = sales.melt([*labels, "human"], var_name="forecaster", value_name="ai")
    combined = audit(by_row).rule.apply(by_row)["combined"]
    np.testing.assert_allclose(
        combined, [*rule.alone["ai_echo"].forecasts.calibrated(sales["human"]), *expected]
    )

    one_ai = sales[["human"]].assign(ai=sales["ai_good"])
    np.testing.assert_allclose(audit(by_row).rule.apply(one_ai, ai="ai_good")["combined"], expected)

    pairs = pd.concat([sales.assign(human=sales["human"] + shift) for shift in (-1, 1)])
    np.testing.assert_allclose(
        audit(pairs, people="mean").rule.apply(pairs)["combined"], [*expected] * 2, atol=1e-9
    )

    two = sales.rename(columns={"human": "human_1"}).assign(human_2=sales["human"])
    combined = audit(two).rule.apply(two)[["combined_human_1", "combined_human_2"]]
    np.testing.assert_allclose(combined.T, [expected] * 2, atol=0.15)


def test_another_ai_or_a_renamed_column_can_be_named(sales):
    rule = audit(sales).rule
    renamed = sales.rename(columns={"human": "h", "ai_good": "a"})
    assert rule.apply(renamed, human="h", ai_column="a")["combined"].equals(rule.apply(sales)["combined"])
    alone = rule.apply(sales[["human"]], ai="ai_echo")["combined"]
    np.testing.assert_allclose(alone, rule.alone["ai_echo"].forecasts.calibrated(sales["human"]))
    assert next(iter(json.loads(rule.using("ai_echo").to_json())["alone"])) == "ai_echo"


@settings(derandomize=True, max_examples=30, deadline=None)
@example(notes=[(", ", "\n"), (',""', "\n")])
@given(
    st.lists(
        st.tuples(st.text('a," \r\n', max_size=5), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"])),
        max_size=4,
    )
)
def test_each_result_lands_on_its_own_row_whatever_the_quotes_and_line_ends(tmp_path_factory, notes):
    source, target = (tmp_path_factory.mktemp("rows") / name for name in ("in.csv", "out.csv"))
    rows = "".join(f"0.{number},,{note}{end}" for number, (note, end) in enumerate(notes))
    source.write_bytes(f"human,ai,note\n{rows}0.9,,last\n".encode())
    with suppress(InputError):
        combined = combine(load_rule(VERSION_1), source)
        write_copy([source], target, combined.sheet, combined.added, combined.decimal)
        out = pd.read_csv(target).dropna(subset="combined")
        np.testing.assert_allclose(out["combined"], 0.1 + 0.8 * out["human"].astype(float))
        assert out["note"].iloc[-1].endswith("last")


def workbook():
    book = openpyxl.Workbook()
    for row in (["human", "ai"], [0.5, 0.3], [0.5, None]):
        book.active.append(row)
    book.active.column_dimensions.group("C", "H", hidden=True)
    book.active["D2"].number_format = ";;;"
    book.active["J2"] = "aside"
    return book


@pytest.mark.parametrize("sorter", ["table", "filter"])
def test_added_columns_join_what_sorts_their_rows_and_are_shown(command, sorter):
    book = workbook()
    if sorter == "table":
        book.active.add_table(Table(displayName="New", ref="A1:B3"))
    else:
        book.active.auto_filter.ref = "A1:B3"
    book.save("new.xlsx")
    assert command("apply", VERSION_1, "new.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook("new-combined.xlsx").active
    assert [cell.value for cell in sheet[2]] == [0.5, 0.3, 0.4, 1, *[None] * 5, "aside"]
    assert sheet["D2"].number_format == "General"
    assert {(each.min, each.max, each.hidden) for each in sheet.column_dimensions.values()} == {
        (3, 4, False),
        (5, 8, True),
    }
    if sorter == "table":
        table = sheet.tables["New"]
        assert (table.ref, table.autoFilter.ref) == ("A1:D3", "A1:D3")
        assert table.column_names == [cell.value for cell in sheet[1][:4]]
    else:
        assert sheet.auto_filter.ref == "A1:D3"
        assert b"$A$1:$D$3" in zipfile.ZipFile("new-combined.xlsx").read("xl/workbook.xml")


def test_what_cannot_be_written_back_becomes_a_csv(command):
    book = workbook()
    book.active.add_table(Table(displayName="New", ref="A1:B3"))
    book.active["C2"] = "in the way"
    book.save("blocked.xlsx")
    table = pd.DataFrame({"human": [0.5, 0.5], "ai": [0.3, None], "note": ["=1+1", "é"]})
    table.to_excel("open.ods", index=False)
    table.to_stata("stata.dta", version=118, write_index=False)
    for name in ("blocked.xlsx", "open.ods", "stata.dta"):
        assert "The copy is a CSV file" in command("apply", VERSION_1, name).output
        copy = pd.read_csv(f"{Path(name).stem}-combined.csv")
        assert copy["combined"].tolist() == pytest.approx([0.4, 0.5])
    assert copy["note"].tolist() == ["'=1+1", "é"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_text_file_keeps_its_encoding_and_its_packing(command, encoding):
    Path("new.tsv.gz").write_bytes(gzip.compress("human\tai\tnote\n0.5\t\tCafé €\n".encode(encoding)))
    command("apply", VERSION_1, "new.tsv.gz")
    expected = "human\tai\tnote\tcombined\tdecision\n0.5\t\tCafé €\t0.5\t1\n".encode(encoding)
    assert gzip.decompress(Path("new-combined.tsv.gz").read_bytes()) == expected


def test_json_lines_and_pipes_are_written_back(command):
    Path("new.jsonl").write_text('{"human": 0.5, "ai": null, "more": {"a": [1]}}\n\n{"human": "NA"}\n')
    command("apply", VERSION_1, "new.jsonl")
    first, second = (json.loads(line) for line in Path("new-combined.jsonl").read_text().split("\n") if line)
    assert (first["more"], first["combined"], second["combined"]) == ({"a": [1]}, 0.5, None)
    piped = CliRunner().invoke(app, ["apply", str(VERSION_1), "-"], input="human,ai\n0.5,\n")
    assert piped.stdout == "human,ai,combined,decision\n0.5,,0.5,1\n"


@pytest.fixture
def demand(sales):
    signals = (3000 + 400 * sales[["truth", "human", "ai_good"]]).round().rename(columns={"ai_good": "ai"})
    return signals.head(300).assign(item=range(300))


def test_another_unit_stops_but_growth_and_odd_items_do_not(demand):
    rule = audit(demand).rule
    new = demand[["human", "ai"]]
    for rows in (new / 1000, new.head(2) / 1000, new * 10, new.assign(ai=new["ai"] * 1000).head(3)):
        with pytest.raises(InputError, match="another scale"):
            rule.apply(rows)
    with pytest.raises(InputError, match="looks like a code"):
        rule.apply(new.head(3).assign(ai=[3000, -999, 3100]))
    for rows in (
        new * 3,
        new / 3,
        new.head(2) / 20,
        pd.concat([new, new.head(5) / 1000, new.head(5) * 1000]),
    ):
        assert rule.apply(rows)["combined"].notna().all()


def test_percent_signs_stop_a_rule_from_0_to_100(events):
    rule = audit(events.assign(**{name: 100 * events[name] for name in ("truth", "human", "ai")})).rule
    with pytest.raises(InputError, match="no % sign"):
        rule.apply(pd.DataFrame({"human": ["90%"], "ai": ["95%"]}))


def test_a_rule_remembers_the_decimal_mark(command, demand):
    demand.map("{:,.0f}".format).replace(",", ".", regex=True).to_csv("past.csv", sep=";", index=False)
    rule = audit("past.csv", decimal="comma").rule
    for written in ("3.500", "3500.0"):
        combined = rule.apply(pd.DataFrame({"human": [written], "ai": [written]}))["combined"]
        assert combined.tolist() == rule.predict([3500], [3500]).tolist()


def test_a_row_that_lacks_either_forecast_gets_the_rule_for_what_it_has(demand):
    rule = audit(demand).rule
    new = pd.DataFrame({"human": [3100, None, None], "ai": [None, 2900, None], "item": [1, 2, 3]})
    combined = rule.apply(new)["combined"]
    np.testing.assert_array_equal(combined, rule.predict(new["human"], new["ai"]))
    assert combined.isna().tolist() == [False, False, True]
    past, long = (
        table.melt(list(table.filter(["item", "truth"])), var_name="forecaster") for table in (demand, new)
    )
    np.testing.assert_allclose(audit(past).rule.apply(long)["combined"][:3], combined)


def test_classes_are_written_as_text(command):
    random = np.random.default_rng(0)
    names, truth = np.array(["=cat", "dog, small", "owl"]), random.integers(0, 3, 300)
    guesses = np.where(random.random((2, 300)) < [[0.6], [0.95]], truth, random.integers(0, 3, (2, 300)))
    table = pd.DataFrame({"truth": names[truth], "human": names[guesses[0]], "ai": names[guesses[1]]})
    audit(table).save("rule")
    pd.DataFrame({"human": names, "ai": names}).to_csv("new.csv", index=False)
    command("apply", "rule", "new.csv")
    assert pd.read_csv("new-combined.csv")["combined"].tolist() == ["'=cat", "dog, small", "owl"]
