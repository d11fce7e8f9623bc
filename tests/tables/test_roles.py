"""A role is taken only where name and data agree. What has no bearing changes no reading."""

import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from complementarity import InputError, Question, audit, describe
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table


def simulated(kind, seed):
    """Independent amounts, yes/no cases, one series, or eight series of different sizes."""
    random = np.random.default_rng(seed)
    truth, slip, noise = random.normal(size=(3, 320))
    if kind == "yes/no":
        chances = {name: 1 / (1 + np.exp(-truth - own)) for name, own in (("human", slip), ("ai", noise))}
        return pd.DataFrame({"actual": (truth > 0).astype(int), **chances}).round(3)
    size = np.tile(2.0 ** np.arange(8), 40) if kind == "panel" else 1
    signals = {"actual": 0, "human": slip, "ai": noise}
    table = pd.DataFrame({name: size * (100 + 10 * (truth + own)) for name, own in signals.items()}).round(2)
    if kind == "numbered weeks":
        return table.assign(week=np.arange(1, 41).repeat(8), product=list("abcdefgh") * 40)
    if kind == "panel":
        weeks = pd.date_range("2023-01-02", periods=40, freq="7D")
        return table.assign(date=weeks.repeat(8), product=list("abcdefgh") * 40)
    return table.assign(date=pd.date_range("2023-01-02", periods=320)) if kind == "series" else table


def unrelated(table, seed):
    random, rows = np.random.default_rng(seed), len(table)

    def days(start, spread):
        return start + pd.to_timedelta(random.integers(0, spread, rows), unit="D")

    first, miss = pd.Timestamp("2021-03-01"), table["ai"] - table["actual"]
    for name in ("launch_date", "due_date", "exported", "created_at", "timestamp", "as_of", "order_date"):
        yield name, days(first, 3)
        yield (
            name,
            days(first + pd.Timedelta(days=2000 * (seed % 2)), 400) if "date" in table else days(first, 2),
        )
    yield "timestamp", days(first, 400) if "week" in table else days(first, 2)
    yield "updated", pd.date_range(first, periods=rows)
    yield "ordered", days(table.get("date", first) - pd.Timedelta(days=40), 30)
    yield "sku_code", [f"2011-{month:02}" for month in random.integers(1, 4, rows)]
    for name in ("region", "batch", "type", "level", "target"):
        yield name, random.choice(list("wxyz"), rows)
        yield name, random.integers(100, 140, rows)
    yield "model_gap", miss.round(2)
    yield "model_off_pct", (100 * miss.abs() / (table["actual"] + 1)).round(1)
    yield "ai_too_low", (miss < -0.5 * miss.std()).astype(int)
    yield "llm_beaten_by", (table["human"] - table["actual"]) ** 2
    yield "model_target", 2 * table["actual"]
    yield "revenue", 2.5 * table["actual"]


def substance(source, **options):
    """All that a fit sees of a table, whatever the order of its rows."""
    outcomes = options.pop("outcomes", None)
    table = read_table(source, Layout(**options), outcomes=outcomes).forecasts
    labels = {role: np.asarray(each.values()).astype(str) for role, each in table.labels.items()}
    labels.pop("item", None)
    frame = pd.DataFrame({"truth": table.truth, "human": table.human, **table.ai, **labels})
    return frame.sort_values(list(frame.columns)).round(9).to_dict("list")


def leads_to(expected, table, answer):
    with suppress(Question):
        return substance(table, **answer) == expected


@pytest.mark.parametrize("kind", ["plain", "yes/no", "series", "panel", "numbered weeks"])
@pytest.mark.parametrize("seed", [0, 1])
def test_an_unrelated_column_changes_nothing_or_gets_a_question_with_an_answer_that_does(kind, seed):
    table = simulated(kind, seed)
    expected = substance(table)
    for name, values in unrelated(table, seed):
        wider = table.assign(**{name: values})
        try:
            assert substance(wider) == expected, name
        except Question as question:
            answers = [each.keywords for each in question.choices if ... not in each.keywords.values()]
            assert any(leads_to(expected, wider, each) for each in answers), name


WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "ods": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "feather": lambda table, path: table.reset_index(drop=True).to_feather(path),
    "json": lambda table, path: table.to_json(path, orient="records", date_format="iso"),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True, date_format="iso"),
}


@pytest.mark.parametrize("kind", ["yes/no", "panel"])
def test_neither_the_format_nor_a_split_into_files_changes_the_reading(kind, tmp_path):
    table, folder = simulated(kind, 2), tmp_path / "parts"
    folder.mkdir()
    expected, part = substance(table), np.random.default_rng(0).integers(0, len(WRITERS), len(table))
    for number, (ending, write) in enumerate(WRITERS.items()):
        write(table, tmp_path / f"whole.{ending}")
        assert substance(tmp_path / f"whole.{ending}") == expected, ending
        write(table[part == number].iloc[:, :: (-1) ** number], folder / f"part_{number}.{ending}")
    assert substance(folder) == substance(sorted(folder.iterdir())) == expected


def test_a_split_table_gives_the_same_advice(tmp_path):
    table = simulated("panel", 3)
    for name, rows in table.groupby("product"):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    whole, split = audit(table), audit(tmp_path)
    assert whole.recommendation == split.recommendation == "combine"
    np.testing.assert_allclose(*(each.rule.apply(table)["combined"] for each in (whole, split)))


def test_a_series_under_any_name_is_taken_or_asked_about():
    table = simulated("panel", 0).rename(columns={"product": "paper"})
    assert substance(table)["series"] == substance(table, series="paper")["series"]
    sparse = table.assign(date=pd.date_range("2023", periods=320))  # each on days of its own
    with pytest.raises(Question, match="'paper' seem to be a series"):
        describe(sparse)
    assert "series" in substance(sparse.rename(columns={"paper": "symbol"}))


def test_two_good_ais_are_not_taken_for_each_others_errors():
    for kind in ("plain", "yes/no", "panel"):
        table = simulated(kind, 4)
        table = table.assign(ai_b=table["ai"] * 0.99, ai_mean=(table["ai"] + table["human"]) / 2)
        assert list(read_table(table).forecasts.ai) == ["ai", "ai_b", "ai_mean"]


def test_a_table_with_no_ai_is_read_unless_a_column_could_be_one():
    table = simulated("panel", 0)
    assert not read_table(table.drop(columns="ai")).forecasts.ai
    with pytest.raises(Question, match="Could 'oracle' be meant") as raised:
        describe(table.rename(columns={"ai": "oracle"}))
    assert [each.keywords for each in raised.value.choices] == [{"ai": "oracle"}, {"ai": ""}]
    assert pickle.loads(pickle.dumps(raised.value)).choices == raised.value.choices


def test_zeros_throughout_the_last_periods_are_asked_about():
    table = simulated("panel", 0)
    table.loc[288:, "actual"] = 0
    with pytest.raises(Question, match="From 2023-09-11 on"):
        describe(table)
    assert describe(table, last_zeros="missing").left_out == {"no outcome yet": list(range(288, 320))}
    assert not describe(table, last_zeros="zero").left_out
    closed = simulated("series", 0)[:315].assign(actual=lambda t: t["actual"] * (t["date"].dt.weekday < 6))
    assert not describe(closed).left_out


@pytest.mark.parametrize("year", [2032, 2024, 2003])
def test_a_mistyped_year_is_named_and_left_out(year):
    table = simulated("panel", 0)
    table.loc[200, "date"] = table["date"][200].replace(year=year)
    found = describe(table)
    assert found.left_out == {"no date": [200]} and f"Row 200 is dated {year}" in found.notes[0]


def test_the_description_says_what_was_guessed_and_how_to_change_it():
    table = simulated("panel", 0).assign(note="x")
    table.loc[[3, 9], "human"] = np.nan
    found = describe(table, series="product")
    assert [(each.name, each.role, each.guessed, each.keyword) for each in found.columns] == [
        ("actual", "outcome", True, "truth"),
        ("human", "people", True, "human"),
        ("ai", "AI", True, "ai"),
        ("date", "time", True, "time"),
        ("product", "series", False, "series"),
        ("note", "not used", True, ""),
    ]
    assert found.columns[3].detail == "40 weeks from 2023-01-02 to 2023-10-02"
    assert found.left_out == {"no human forecast": [3, 9]}
    result = audit(table)
    assert all("rows 3, 9" in text and "40 weeks" in text for text in (str(result), result.to_html()))


@pytest.mark.parametrize("text", ["1.09 MIO", "12 TSD", "5 K€", "M$ 3"])
def test_a_multiple_is_no_currency(text):
    table = simulated("plain", 0).astype({"human": object})
    table.loc[4, "human"] = text
    with pytest.raises(InputError, match=r"row 4: .* is not a number"):
        describe(table)


def test_a_key_that_is_not_text_is_passed_over():
    table = simulated("plain", 0)
    assert substance(table.assign(key=[bytes([137, n % 256, n // 256]) for n in range(320)])) == substance(
        table
    )


def test_steps_weights_and_subgroups(read, sales):
    table = sales.assign(consensus=sales["planner"] + 1, w=sales.index % 3 + 1, side=["L", "r", "l"] * 40)
    reading = read(table, steps=["Model", "planner", "consensus"], weight="w", by="side")
    found = reading.forecasts
    assert reading.layout.steps == ["model", "planner", "consensus"] and list(found.ai) == [
        "model",
        "planner",
    ]
    assert found.human.tolist() == table["consensus"].tolist()
    assert found.take(np.arange(4, 9)).weight.tolist() == table["w"][4:9].tolist()
    assert len(found.labels["by"]) == 2 and not reading.unused
    with pytest.raises(InputError, match="'w', row 0: '0' is not a weight"):
        read(table.assign(w=table["w"] - 1), weight="w")


@pytest.mark.parametrize("cell", ["1.782569311410513e-06", "1.5e-06", "99999999999999999999-1-2020"])
def test_a_tiny_or_huge_number_is_no_date(read, clean, cell):
    cells = [cell.replace("e-06", f"e-0{5 + row % 4}") for row in range(60)]
    assert not read(clean.assign(extra=cells).to_csv(index=False)).layout.time


def test_a_wildcard_for_the_ais_passes_over_the_outcome_and_the_people(read, sales):
    table = sales.rename(columns={"actual": "f_0", "planner": "f_1", "model": "f_2"})
    assert read(table, truth="f_0", human="f_1", ai="f_*").layout.ai == ["f_2"]


def answers(table, **keywords):
    with pytest.raises(Question) as asked:
        describe(table, **keywords)
    return [choice.keywords for choice in asked.value.choices]


def test_each_stop_offers_the_true_answer():
    random = np.random.default_rng(0)
    truth, human, ai = random.integers(3, size=(3, 300))
    bands = pd.DataFrame({"truth": truth, "human": human, "ai": ai}).map(["<20", "20-40", ">40"].__getitem__)
    rated = pd.DataFrame({"truth": truth + 2, "human": human + 2, "ai": ai + 2, "ai_confidence": 0.7})
    returns = pd.DataFrame(random.normal(0, [2, 0.05, 0.05], (300, 3)), columns=["truth", "human", "ai"])
    visits = (returns * [1, 40, 40]).assign(id=np.arange(300) // 2)
    for table, answer in [
        (bands, {"classes": True}),
        (rated, {"classes": True}),
        (returns, {"continuous": True}),
        (visits, {"item": "", "cluster": "id"}),
    ]:
        assert answer in answers(table)
        assert describe(table, **answer).columns


def test_the_outcomes_own_indicators_and_a_country_of_origin_have_no_role(read):
    truth, human, ai, origin = np.random.default_rng(0).integers(1, 4, size=(4, 300))
    table = pd.DataFrame(
        {"level": truth, "human": human, "ai": ai, "origin": origin, "year": 1950 + np.arange(300) // 6}
    )
    table[["level1", "level2", "level3"]] = np.eye(3, dtype=int)[truth - 1]
    layout = read(table, truth="level", classes=True, series="").layout
    assert (layout.ai, layout.time, layout.origin) == (["ai"], ["year"], "")


def test_an_unused_column_of_a_models_forecasts_names_nobody(read, sales):
    layout = read(sales.assign(mine=sales["model"] + 1), ai="mine").layout
    assert (layout.ai, layout.forecaster) == (["mine"], [])
