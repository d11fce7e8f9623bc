"""Files as people really save them give the clean file's rows, or a message that names the cause."""

import gzip
import io
import tracemalloc
import unicodedata

import openpyxl
import pandas as pd
import polars
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from complementarity.errors import InputError
from complementarity.tables.formats import files
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table
from complementarity.tables.values.numbers import read_numbers


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def line_replaced(frame, number, text):
    lines = csv(frame).splitlines()
    lines[number - 1] = text
    return "\n".join(lines)


SAVED = {
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "BOM": lambda t: "\ufeff" + csv(t, quoting=1),
    "CRLF": lambda t: csv(t, lineterminator="\r\n"),
    "CR": lambda t: csv(t, lineterminator="\r"),
    "title rows": lambda t: "Forecasts, 2024; final\n\nExported,by,the,team,on,Monday\n" + csv(t),
    "group names": lambda t: ",,Human,AI,\n" + csv(t),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: csv(t).replace("q10", "\n  \n,,,,\nq10") + "\n\n,,,,\n",
    "header case": lambda t: csv(t.rename(columns=lambda name: f" {name.upper()} ")),
    "other names": lambda t: csv(
        t.set_axis(["Question ID", "Outcome", "Crowd forecast", "GPT-5", "Category"], axis=1)
    ),
    "spaces": lambda t: csv(t).replace(",", ", "),
    "percent signs": lambda t: csv(t.assign(human=t["human"].map("{:.0%}".format))),
    "percent with commas": lambda t: csv(
        t.assign(ai=t["ai"].map(lambda p: f"{100 * p:.1f}\xa0%".replace(".", ","))), sep=";"
    ),
    "yes and no": lambda t: csv(t.assign(truth=t["truth"].map({1: "Yes", 0: "no"}))),
    "TRUE and FALSE": lambda t: csv(t.assign(truth=t["truth"].map({1: "TRUE", 0: "FALSE"}))),
    "totals": lambda t: csv(t) + "Total,31,30.5,29.9,\n",
    "label spellings": lambda t: csv(t).replace("Café", unicodedata.normalize("NFD", "café "), 1),
    "Windows-1252": lambda t: csv(t).encode("cp1252"),
    "Unicode text": lambda t: csv(t, sep="\t").encode("utf-16"),
    "R's row names": lambda t: t.to_csv(sep=" ", index_label=False, quoting=2),
    "footnote": lambda t: csv(t) + "\nQuelle: ERP, gerundet, ohne Retouren, vorläufig, intern, vertraulich\n",
    "units": lambda t: csv(t).replace("\n", "\n,0 or 1,€ '000,chance,\n", 1),
    "repeated header": lambda t: csv(t.head(30)) + "\ufeff" + csv(t.tail(30)),
    "trailing separators": lambda t: csv(t).replace("Sport\n", "Sport,,\n"),
    "ja and nein": lambda t: csv(t.assign(truth=t["truth"].map({1: "Ja", 0: "Nein"}))),
    "columns about the AI": lambda t: csv(t.assign(ai_error=t["ai"] - t["truth"], ai_rationale="a,\nb")),
}


def assert_same(reading, clean):
    table = reading.forecasts
    columns = [
        table.labels["item"].values(),
        table.truth,
        table.human,
        table.only_ai,
        table.labels["topic"].values(),
    ]
    assert list(map(list, zip(*columns, strict=True))) == clean.to_numpy().tolist()


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, clean, form):
    assert_same(read(SAVED[form](clean)), clean)


def test_every_format_agrees(read, clean, tmp_path):
    clean.assign(truth=clean["truth"] == 1).to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Notes": ["read me"]}).to_excel(book, sheet_name="About", index=False)
        clean.assign(truth=clean["truth"] == 1).to_excel(
            book, sheet_name="Data", index=False, startrow=3, startcol=1
        )
    (tmp_path / "t.xlsm").write_bytes((tmp_path / "t.xlsx").read_bytes())
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(csv(clean).encode()))
    clean.to_excel(tmp_path / "t.ods", index=False)
    clean.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    clean.to_stata(tmp_path / "t.dta", version=118, write_index=False)
    clean.to_feather(tmp_path / "t.feather")
    for source in (
        *tmp_path.iterdir(),
        pa.table(clean),
        polars.DataFrame(clean),
        clean.set_index("item"),
        clean.convert_dtypes(),
    ):
        assert_same(read(source), clean)


def test_standard_input_is_read(clean, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(csv(clean).encode("cp1252"))))
    assert_same(read_table("-"), clean)


def test_two_sheets_of_forecasts_need_a_choice(read, clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        clean.head(5).to_excel(book, sheet_name="2023", index=False)
        clean.to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "t.xlsx")
    assert_same(read(tmp_path / "t.xlsx", sheet="2024"), clean)


def test_merged_cells_and_typed_numbers_in_a_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["item", "truth", "human", "ai"], ["a", 2, "1,5", 1.234], [None, None, "2,5", "n/a"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    table = read(tmp_path / "t.xlsx").forecasts
    assert [table.truth.tolist(), table.human.tolist(), table.only_ai[0]] == [[2, 2], [1.5, 2.5], 1.234]


REFUSED = {
    r"'human', row 7: 'high' is not a number": lambda t: line_replaced(t, 7, "x,1,high,0.5,a"),
    r"'human', row 10: 'high'": lambda t: "Title\n\n\n" + line_replaced(t, 7, "x,1,high,0.5,a"),
    r"'human', row 7: 'yes' is a word": lambda t: line_replaced(t, 7, "x,1,yes,0.5,a"),
    r"'ai', row 7: 'inf' is too large": lambda t: line_replaced(t, 7, "x,1,0.5,inf,a"),
    r"'human', row 7: '62' is not a probability": lambda t: line_replaced(t, 7, "x,1,62,0.5,a"),
    r"'human', row 7: '0,5' does not fit": lambda t: line_replaced(t, 7, 'x,1,"0,5",0.5,a'),
    r"'truth', row 7: '-1' is neither 0 nor 1": lambda t: line_replaced(t, 7, "x,-1,0.5,0.5,a"),
    r"'ai', row 2.*--percent 'ai'": lambda t: csv(t.assign(ai=100 * t["ai"])),
    r"'human', row 2.*another scale": lambda t: csv(t.assign(truth=t["ai"] ** 2, human=100 * t["human"])),
    r"'truth', rows 2 and 62: the item 'q00' has two outcomes": lambda t: (
        csv(t) + f"q00,{1 - t['truth'][0]},.5,.5,a"
    ),
    r"Row 7 has 6 cells": lambda t: line_replaced(t, 7, "x,1,0,5,0.5,a"),
    r"Row 7 opens a quotation": lambda t: line_replaced(t, 7, 'x,1,0.5,0.5,"a'),
    r"Row 8 opens a quotation": lambda t: line_replaced(t, 8, '"x,1,0.5,0.5,a'),
    r"--truth NAME.*'sold'": lambda t: csv(t.rename(columns={"truth": "sold"})),
    r"Several columns are called 'human'": lambda t: csv(
        t.set_axis(["item", "truth", "human", "ai", "human"], axis=1)
    ),
    r"'outcome', 'result' could each": lambda t: csv(t.rename(columns={"truth": "outcome"}).assign(result=1)),
    r"no rows": lambda t: csv(t.head(0)),
    r"is empty": lambda t: "",
}


@pytest.mark.parametrize("message", REFUSED)
def test_an_ambiguous_file_is_refused_by_column_and_row(read, clean, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message](clean))


def test_the_remedy_for_a_0_to_100_column_works(read, clean):
    table = read(csv(clean.assign(human=(100 * clean["human"]).round())), percent="human")
    assert_same(table, clean)


def test_gaps_are_left_out_and_counted(read, clean):
    text = csv(clean) + "a,pending,.5,.5,x\nb,,.5,.5,x\nc,1,#DIV/0!,.5,x\nd,1,.5\n,1,.5,.5,x\n"
    reading = read(text)
    assert len(reading.forecasts.complete(reading.ledger)) == 60
    assert reading.ledger.by_reason() == {
        "no outcome yet": 2,
        "no human forecast": 1,
        "no AI forecast": 1,
        "no item or cluster": 1,
    }


def test_a_provisional_outcome_is_left_out(read, clean):
    table = read(clean.assign(resolved=clean.index >= 5, truth=clean["truth"].mask(clean.index < 5, 0.4)))
    assert table.yes_no and len(table.forecasts.complete()) == 55


def test_python_callers_are_told_about_keywords(clean):
    with pytest.raises(InputError, match="percent='ai'") as error:
        read_table(clean.assign(ai=100 * clean["ai"]))
    assert "--" not in str(error.value)
    with pytest.raises(InputError, match="`cluster` takes one or two"):
        Layout(cluster=["a", "b", "c"])


def parsed(*cells, **options):
    return read_numbers({"x": pd.Series(cells, name="x")}, **options)[0]["x"].values.tolist()


def test_a_number_that_reads_two_ways_is_never_guessed():
    for cells, separator in [(["1,234", "987"], "\t"), (["1.234", "5.678"], ";"), (["1.234", "987"], "\t")]:
        with pytest.raises(InputError, match="two ways"):
            parsed(*cells, separator=separator)
    assert parsed("1,234", "987", separator=",") == [1234, 987]
    assert parsed("3.500", usual="comma") == [3500]
    assert parsed("3.5", usual="comma") == [3.5]
    assert parsed("(1,234.0)", "12-", "−3", "1,23,456.5") == [-1234, -12, -3, 123456.5]
    assert parsed("12,5 EUR", "-3 EUR") == [12.5, -3]
    assert parsed("1,234", "987", decimal="point") == [1234, 987]
    assert parsed("1.234", "987", "1.234", decimal="comma") == [1234, 987, 1234]
    assert parsed("1.234", "2", "1.234") == [1.234, 2, 1.234]
    assert parsed("1,234", "$2.5") == [1234, 2.5]
    columns = {"a": pd.Series(["1.234"]), "b": pd.Series(["0,5"])}
    assert read_numbers(columns)[0]["a"].values.tolist() == [1234]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_way_of_writing_a_number_reads_back(cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert parsed(*cells) == [amount / 100 for amount in cents]


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.pdf", "t.xls", "t.dta", "t.jsonl", "t.csv.gz"])
def test_a_file_that_is_not_what_it_says_is_refused(read, tmp_path, name):
    (tmp_path / name).write_text("truth,human,ai\n")
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


def test_a_table_past_the_limits_is_refused(read, clean, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="size limit"):
        read(tmp_path / "huge.csv")
    monkeypatch.setattr(files, "MAX_ROWS", 5)
    monkeypatch.setattr("complementarity.tables.limits.MAX_ROWS", 5)
    for source in (clean, csv(clean)):
        with pytest.raises(InputError, match="size limit of 5 rows"):
            read(source)


@pytest.mark.parametrize("stray", ["Z1048576", "XFD3"])
def test_a_stray_cell_costs_nothing(read, clean, tmp_path, stray):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        clean.to_excel(book, index=False)
        book.sheets["Sheet1"][stray] = "x"
        book.sheets["Sheet1"]["XFD1048576"].number_format = "0.0"
    tracemalloc.start()
    reading = read(tmp_path / "t.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same(reading, clean)
    assert peak < 2 * files.BLOCK
