"""Folders, outcomes in a table of their own, and quantiles in each of their layouts."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from complementarity import InputError, Question, describe
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table

LEVELS = (0.1, 0.5, 0.9)
SPREAD = {"planner": 200 * norm.ppf(LEVELS), "model": 100 * norm.ppf(LEVELS)}


def quantiles(sales, side):
    return sales[[side]].to_numpy() + SPREAD[side]


def by_level(sales):
    return pd.concat(
        sales.assign(quantile=level, **{side: quantiles(sales, side)[:, k] for side in SPREAD})
        for k, level in enumerate(LEVELS)
    )


def long(sales):
    table = by_level(sales).rename(columns={"planner": "human"})
    return table.melt(["product", "week", "actual", "quantile"], var_name="model_id")


def hubverse(sales):
    table = long(sales).rename(columns={"quantile": "output_type_id"}).assign(output_type="quantile")
    others = [
        table[:5].assign(output_type=kind, output_type_id=name)
        for kind, name in [("pmf", "up"), ("mean", "")]
    ]
    return pd.concat([table, *others])


def across(names):
    def table(sales):
        columns = {
            name.format(side): quantiles(sales, side)[:, k] for side in SPREAD for k, name in enumerate(names)
        }
        return sales.drop(columns=list(SPREAD)).assign(**columns)

    return table


LAYOUTS = {
    "a column of levels": by_level,
    "percentiles": lambda sales: by_level(sales).assign(
        quantile=lambda t: (100 * t["quantile"]).map("P{:.0f}".format)
    ),
    "long": long,
    "hubverse": hubverse,
    "p90": across(["{}_p10", "{}_p50", "{}_p90"]),
    "q0.9": across(["{}_q0.1", "{}", "{}_q0.9"]),
    "statsforecast": across(["{}-lo-80", "{}", "{}-hi-80"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_quantiles_gives_the_same_table(read, sales, layout):
    reading = read(LAYOUTS[layout](sales).sample(frac=1, random_state=0).to_csv(index=False))
    table = reading.forecasts
    table = table.take(np.lexsort([table.labels[role].codes for role in ("time", "series")]))
    assert table.levels == reading.schema.levels == LEVELS and list(table.ai) == ["model"]
    np.testing.assert_allclose(table.truth, sales["actual"])
    np.testing.assert_allclose(table.human, quantiles(sales, "planner"))
    np.testing.assert_allclose(table.only_ai, quantiles(sales, "model"))
    others = {"output type pmf": 5, "output type mean": 5}
    assert reading.ledger.by_reason() == (others if layout == "hubverse" else {}) and not reading.unused


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_level_can_be_picked(read, sales, layout):
    table = read(LAYOUTS[layout](sales), quantile=0.9).forecasts
    assert table.levels == (0.9,)
    np.testing.assert_allclose(table.only_ai, quantiles(sales, "model")[:, 2:])


def test_a_point_fills_every_level(read, sales):
    wide = LAYOUTS["statsforecast"](sales).drop(columns=["planner-lo-80", "planner-hi-80"])
    hub = hubverse(sales).query(
        "output_type == 'quantile' and (model_id == 'model' or output_type_id == 0.5)"
    )
    hub.loc[hub["model_id"] == "human", ["output_type", "output_type_id"]] = ["point", None]
    for table in (read(wide).forecasts, read(hub).forecasts):
        assert table.levels == LEVELS
        np.testing.assert_allclose(table.human, sales[["planner"] * 3])
    assert read(sales, quantile="0.9").forecasts.human.shape == (120, 1)


def test_levels_under_another_name_are_asked_about_and_prompts_are_no_levels(read, sales):
    for table, name in [(by_level(sales), "wert"), (sales.assign(quantile=0.95), "service_level")]:
        with pytest.raises(Question, match=f"'{name}' hold the levels"):
            read(table.rename(columns={"quantile": name}))
    prompts = sales.drop(columns="model").assign(**{f"ai_p{n}": sales["model"] + n for n in (1, 2, 3)})
    assert list(read(prompts).forecasts.ai) == ["ai_p1", "ai_p2", "ai_p3"]


@pytest.fixture
def hub(sales, tmp_path):
    """A folder for each team, with a file for each date. One team has lost the locations' leading zeros."""
    sales = sales.assign(product=sales["product"].str.replace("p", "0"))
    table = long(sales).rename(columns={"product": "location", "week": "target_end_date"})
    table = table.assign(
        forecast_date=table["target_end_date"] - pd.Timedelta(days=12), target="2 wk ahead cases"
    )
    for (team, day), rows in table.groupby(["model_id", "forecast_date"]):
        team = {"human": "Lab-humanjudgment", "model": "Hub-ensemble"}[team]
        (tmp_path / team).mkdir(exist_ok=True)
        rows = rows.drop(columns=["model_id", "actual"]).astype({"location": int if "Lab" in team else str})
        rows.to_csv(tmp_path / team / f"{day:%Y-%m-%d}-{team}.csv", index=False)
    truth = {
        "date": sales["week"].dt.strftime("%d.%m.%Y"),
        "location": sales["product"],
        "value": sales["actual"],
    }
    pd.DataFrame(truth)[1:].to_csv(tmp_path / "truth.csv", index=False)
    (tmp_path / "README.txt").write_text("Notes")
    return tmp_path


def test_a_forecast_hub_is_read_as_it_is(hub, sales):
    reading = read_table(hub, outcomes=hub / "truth.csv")
    table = reading.forecasts
    table = table.take(np.lexsort([table.labels[role].codes for role in ("time", "series")]))
    assert list(table.ai) == ["Hub-ensemble"] and table.labels["horizon"].names.tolist() == [2]
    np.testing.assert_allclose(table.truth, [np.nan, *sales["actual"][1:]])
    np.testing.assert_allclose(table.only_ai, quantiles(sales, "model"))
    assert "with no match: 6. Outcomes with no forecast: 0." in reading.notes[0]
    with pytest.raises(InputError, match=r"'truth\.csv' has the columns.*`outcomes`"):
        read_table(hub)


def test_an_error_names_the_file_and_its_own_row(sales, tmp_path):
    sales[:60].to_csv(tmp_path / "a.csv", index=False)
    sales.assign(model=sales["model"].astype(object).mask(sales.index == 63, "x1"))[60:].to_csv(
        tmp_path / "b.csv", index=False
    )
    with pytest.raises(InputError, match=r"row 5 of 'b\.csv': 'x1'"):
        describe(tmp_path)


def test_files_that_each_hold_one_forecaster_are_named_after_them(clean, tmp_path):
    for name, column in {"experts": "human", "gpt_2024-01-05": "ai"}.items():
        clean[["item", column]].rename(columns={column: "forecast"}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    table = read_table(tmp_path, outcomes=clean[["item", "truth"]][::-1]).forecasts
    assert (
        table.ai["gpt"].tolist() == clean["ai"].tolist() and table.truth.tolist() == clean["truth"].tolist()
    )


@pytest.mark.parametrize("spell", [int, float, "{:03}".format, "{:.1f}".format])
def test_keys_match_across_formats(clean, spell):
    forecasts = clean.drop(columns="truth").assign(item=[f"{n:02}" for n in range(60)])
    outcomes = pd.DataFrame({"Item": map(spell, range(60)), "happened": clean["truth"]})
    assert read_table(forecasts, outcomes=outcomes).forecasts.truth.tolist() == clean["truth"].tolist()


def test_two_outcomes_for_one_key_get_a_question(sales):
    forecasts, outcomes = sales.drop(columns="actual"), sales[["product", "week", "actual"]]
    outcomes = pd.concat([outcomes, outcomes[:9], outcomes[4:5].assign(actual=2000)])
    with pytest.raises(Question, match="rows 4 and 129: one product and week has two outcomes"):
        read_table(forecasts, outcomes=outcomes)
    for which, expected in {"first": sales["actual"][4], "last": 2000}.items():
        assert read_table(forecasts, Layout(revised=which), outcomes=outcomes).forecasts.truth[4] == expected
    with pytest.raises(InputError, match=r"No outcome .* matches"):
        read_table(forecasts, outcomes=outcomes.assign(product="other"))


def test_each_file_has_its_own_decimal_mark(sales, tmp_path):
    whole = sales.round({"actual": 0})
    german = whole.assign(actual=whole["actual"].map("{:,.0f}".format).str.replace(",", "."))
    german[["product", "week", "actual"]].to_csv(tmp_path / "outcomes.csv", sep=";", index=False)
    with pytest.raises(Question, match=r"outcomes\.csv.*two ways"):
        read_table(whole.drop(columns="actual"), outcomes=tmp_path / "outcomes.csv")
    german[:60].to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    whole[60:].to_csv(tmp_path / "b.csv", index=False)
    table = read_table([tmp_path / "a.csv", tmp_path / "b.csv"]).forecasts
    assert (
        table.truth.tolist() == whole["actual"].tolist() and table.human.tolist() == whole["planner"].tolist()
    )


def test_a_stray_level_costs_only_its_own_forecast(read, sales):
    for stray in (np.nan, 0.09):
        table = by_level(sales).reset_index(drop=True)
        table.loc[7, "quantile"] = stray
        found = read(table).forecasts
        assert found.levels == LEVELS and len(found.complete()) == 119
