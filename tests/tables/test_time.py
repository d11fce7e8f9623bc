"""Periods as people write them, and the time, series and horizon of a table."""

import numpy as np
import pandas as pd
import pytest

from complementarity.errors import InputError
from complementarity.periods import read_periods

DAYS = pd.Series(pd.date_range("2023-11-06", periods=20, freq="7D"))
MONTHS = pd.Series(pd.date_range("2023-09-01", periods=14, freq="MS"))
QUARTERS = pd.Series(pd.date_range("2022-07-01", periods=9, freq="QS"))
GERMAN = "Jan Feb März April Mai Juni Juli Aug Sept Okt Nov Dez"
SPELLINGS = [
    *((DAYS, form) for form in ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y 00:00", "%Y%m%d", "%Y/%m/%d"]),
    *(
        (DAYS, form)
        for form in ["%d-%b-%y", "%A, %B %d, %Y", "w/c %d %b %Y", "%Y年%m月%d日", "%m/%d/%Y 12:00 AM"]
    ),
    *(
        (DAYS, form)
        for form in ["%G-W%V", "%G%V", "KW %V/%G", "Week %V %G", "%G-%V", "W%V-%g", "%gW%V", "%G-W%V-1"]
    ),
    *((MONTHS, form) for form in ["%Y-%m", "%Y%m", "%m/%Y", "%b-%y", "%B %Y", "%YM%m", "%Y.%m", "%Y %b"]),
    (DAYS, lambda day: (day - pd.Timestamp("1899-12-30")).days),
    (DAYS, lambda day: day.date()),
    (MONTHS, lambda day: f"{GERMAN.split()[day.month - 1]} {day.year}"),
    (MONTHS, lambda day: day.to_period("M")),
    (QUARTERS, lambda day: f"{day.year}Q{day.quarter}"),
    (QUARTERS, lambda day: f"Q{day.quarter} {day.year}"),
    (QUARTERS, lambda day: f"{day.quarter}Q{day:%y}"),
    (QUARTERS, lambda day: f"FY{day:%y} Q{day.quarter}"),
]


@pytest.mark.parametrize(("periods", "form"), SPELLINGS)
def test_a_period_reads_as_its_first_day(periods, form):
    written = periods.dt.strftime(form) if isinstance(form, str) else periods.map(form)
    assert read_periods(written).tolist() == periods.tolist()


@pytest.mark.parametrize(
    "written",
    [
        ["wk 9", "wk 10"],
        ["Feb", "October"],
        ["FY2023", "FY2024"],
        ["2019/20", "2020/21"],
        ["2024.25", "2024.5"],
        ["2023-W52", "2023-W53", "2024-W01"],
        ["13/01/2024 9:30 AM", "13/01/2024 1:00 PM"],
    ],
)
def test_periods_keep_their_order(written):
    assert read_periods(pd.Series(written)).is_monotonic_increasing
    assert read_periods(pd.Series([*written, "", None])).nunique() == len(written)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["01/02/2024", "01/03/2024"], "row 0.*dates='day-first' or dates='month-first'"),
        (["24-01-07", "24-01-14", "24-01-21"], "year-first"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "row 2"),
        (["2024-01-31", "2024-02-31"], "row 1"),
        (["Jan 10", "Jan 17", "Feb 14"], "which year"),
        (["2024-01-31", "soon"], "row 1: 'soon'"),
    ],
)
def test_an_unclear_date_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        read_periods(pd.Series(written, name="date"))


def iso(sales):
    return sales["week"].dt.isocalendar()


PANELS = {
    "everyday names": (lambda t: t, {}),
    "other names": (lambda t: t.rename(columns={"product": "Artikel", "week": "Liefertag"}), {}),
    "clustered": (lambda t: t, {"cluster": "product"}),
    "an item that recurs": (lambda t: t.rename(columns={"product": "item"}), {}),
    "two item columns": (lambda t: t, {"item": ["product", "week"]}),
    "year and week": (lambda t: t.assign(year=iso(t)["year"], week=iso(t)["week"]), {}),
    "packed dates": (lambda t: t.assign(Stichtag=t["week"].dt.strftime("%Y%m%d")).drop(columns="week"), {}),
    "pandas' weeks": (lambda t: t.assign(week=t["week"].dt.to_period("W")), {}),
    "several people": (lambda t: pd.concat([t, t.assign(planner=t["planner"] + 1)]), {"people": "mean"}),
}


@pytest.mark.parametrize("form", PANELS)
def test_time_and_series_are_found_unasked(read, rows, sales, form):
    change, options = PANELS[form]
    reading = read(change(sales).to_csv(index=False), **options)
    found = rows(reading)
    assert found["time"].tolist() == sales["week"].tolist()
    assert found["series"].tolist() == sales["product"].tolist()
    assert found["item"].nunique() == 120
    assert ("cluster" in found) == ("cluster" in options)
    settled = rows(read(change(sales), **vars(reading.layout)))
    pd.testing.assert_frame_equal(settled, found, check_dtype=False)


def test_weeks_with_no_year_may_run_past_its_end(read, sales):
    time = read(sales.assign(week=iso(sales)["week"]).sample(frac=1, random_state=0)).forecasts.labels["time"]
    assert time.names.tolist() == list(range(45, 65))


def test_two_dates_under_any_names_are_origin_and_target(read, sales):
    table = pd.concat(sales.assign(erstellt=sales["week"] - pd.Timedelta(weeks=ahead)) for ahead in (1, 2))
    layout = read(table.rename(columns={"week": "Ziel"})).layout
    assert (layout.time, layout.origin) == (["Ziel"], "erstellt")


def test_a_series_may_take_two_columns(read, sales):
    table = sales.assign(store=sales.index // 60, product=sales.index // 20 % 3)
    assert len(read(table).forecasts.labels["series"]) == 6


def test_dates_are_time_even_as_the_item_unless_turned_off(read, sales):
    one = sales[:20].drop(columns="product")
    assert set(read(one, item="week").forecasts.labels) == {"time", "item"}
    assert set(read(one, item="week", time="").forecasts.labels) == {"item", "cluster"}


def test_what_only_looks_like_time_is_left_alone(read, clean):
    random = np.random.default_rng(0)
    table = clean.assign(
        time=random.integers(1, 900, 60),
        day=["Mon", "Tue"] * 30,
        year=[1, 2, 3] * 20,
        part=[f"P{number % 9 + 1}-{2000 + number}" for number in range(60)],
        material=[200_101 + number % 10 for number in range(60)],
        exported="2024-05-01",
        date_of_birth=pd.date_range("1950", periods=60),
        country=["UK", "US"] * 30,
    )
    assert set(read(table).forecasts.labels) == {"item", "cluster", "topic"}


def test_ambiguous_dates_stop_the_reading(read, sales):
    table = sales.assign(week=[f"01/{number % 20 // 2 + 1:02}/202{number % 2}" for number in range(120)])
    with pytest.raises(InputError, match=r"'week', row \d.*--dates 'day-first'.*--time ''"):
        read(table)
    assert read(table, dates="day-first").forecasts.labels["time"].names[1] == pd.Timestamp("2020-02-01")


@pytest.mark.parametrize("step", [pd.DateOffset(weeks=1), pd.DateOffset(months=1), pd.DateOffset(months=3)])
@pytest.mark.parametrize(
    "columns", [["target", "forecast_date"], ["target", "horizon"], ["forecast_date", "horizon"]]
)
def test_time_is_the_target_and_the_horizon_counts_periods(read, rows, sales, step, columns):
    target = pd.Series([pd.Timestamp("2020-01-01") + number % 20 * step for number in range(120)])
    table = pd.concat(
        sales.assign(
            target=target, forecast_date=target - ahead * step, horizon=ahead, model=sales["model"] + ahead
        )
        for ahead in (1, 2, 12)
    )
    found = rows(read(table[["product", "actual", "planner", "model", *columns]]))
    assert found["time"].tolist() == table["target"].tolist()
    assert found["horizon"].tolist() == table["horizon"].tolist()
    assert found["item"].nunique() == 120


def test_a_horizon_in_another_unit_is_converted(read, sales):
    table = pd.concat(sales.assign(horizon=f"{days} days") for days in (7, 28))
    assert read(table).forecasts.labels["horizon"].names.tolist() == [1, 4]
    assert read(sales.assign(horizon="t+2")).forecasts.labels["horizon"].names.tolist() == [2]


def test_the_time_of_an_answer_does_not_part_people_from_the_ai(read, clean):
    long = clean.melt(["item", "truth"], ["human", "ai"], "forecaster", "forecast")
    table = read(long.assign(timestamp=pd.date_range("2024", periods=120, freq="h"))).forecasts
    assert table.only_ai.tolist() == clean["ai"].tolist()


@pytest.mark.parametrize("form", [str, float])
def test_months_with_a_dot_are_months(form):
    assert read_periods(MONTHS.map(lambda day: form(f"{day:%m}.{day.year - 4}"))).dt.month.tolist() == [
        day.month for day in MONTHS
    ]


def test_a_fiscal_year_starts_where_the_table_shows_or_the_user_says(read, sales):
    months = pd.date_range("2023-06-01", periods=20, freq="MS")
    table = sales.assign(week=[f"FY{(day.year + (day.month >= 10)) % 100} {day:%b}" for day in months] * 6)
    assert read(table).forecasts.labels["time"].names.tolist() == months.tolist()
    shuffled = table.sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="--year-start"):
        read(shuffled)
    assert read(shuffled, year_start=10).forecasts.labels["time"].names.tolist() == months.tolist()


@pytest.mark.parametrize(
    "form", [lambda days: days, lambda days: days.astype(str), lambda days: days.tz_convert("UTC")]
)
def test_summer_time_leaves_local_dates_alone(read, sales, form):
    months = pd.date_range("2021-01-01", periods=20, freq="MS")
    table = sales.assign(week=list(form(months.tz_localize("Europe/London"))) * 6)
    assert read(table).forecasts.labels["time"].names.tolist() == months.tolist()


def test_an_hour_that_the_clock_shows_twice_is_two_periods():
    hours = pd.Series(pd.date_range("2023-10-29", periods=6, freq="h", tz="Europe/Berlin"))
    assert read_periods(hours).nunique() == read_periods(hours.astype(str)).nunique() == 6
