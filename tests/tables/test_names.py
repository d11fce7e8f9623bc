"""Tables with everyday names need no option, and a name alone decides nothing."""

import numpy as np
import pandas as pd
import pytest

from complementarity import Question


@pytest.fixture
def monthly(sales):
    months = pd.date_range("2022-01-01", periods=20, freq="MS")
    return sales.assign(week=np.tile(months, 6)).rename(columns={"week": "period"})


def cases(seed, shift=0.0, sharpness=1.5):
    random = np.random.default_rng(seed)
    risk, slip, noise = random.normal(size=(3, 600))
    truth, human, model = (1 / (1 + np.exp(-sharpness * risk - shift - own)) for own in (0, slip, noise / 2))
    outcome = (random.random(600) < truth).astype(int)
    table = pd.DataFrame(
        {"outcome": outcome, "human": human.round(2), "model": model.round(3).clip(0.001, 0.999)}
    )
    return table.assign(case=range(600))


@pytest.mark.parametrize(
    "names",
    [
        ("Actual Sales", "Final Forecast", "Statistical Forecast"),
        ("demand", "planner_fcst", "yhat"),
        ("ActualQty", "PlannerForecast", "AIForecast"),
        ("observed", "clinician_estimate", "predicted"),
        ("Actual (units)", "Planner (units)", "AI (units)"),
    ],
)
def test_everyday_names_are_read_as_the_plain_ones(read, rows, sales, names):
    renamed = sales.set_axis(["product", "week", *names], axis="columns")
    pd.testing.assert_frame_equal(rows(read(renamed)), rows(read(sales)))


def test_a_likely_name_never_displaces_an_obvious_one(read, sales):
    layout = read(sales.assign(demand=sales["model"], final_forecast=1.0, yhat=sales["planner"])).layout
    assert (layout.truth, layout.human, layout.ai) == ("actual", ["planner"], ["model"])


def test_a_column_that_names_people_is_not_their_forecast(read, sales):
    named = sales.assign(planner_forecast=sales["planner"], planner=["Ann", "Bo"] * 60)
    assert read(named).layout.human == ["planner_forecast"]
    with pytest.raises(Question, match="people's forecasts"):
        read(cases(0).rename(columns={"human": "risk"}).assign(doctor=np.arange(600) % 5 + 1))


def test_a_patients_rows_are_a_cluster(read):
    assert len(read(cases(0).assign(patient_id=np.arange(600) // 2)).forecasts.labels["cluster"]) == 300


@pytest.mark.parametrize("name", ["lag", "h", "lead_time"])
def test_a_lead_is_the_horizon_only_if_it_varies_for_one_outcome(read, sales, name):
    leads = pd.concat(sales.assign(**{name: ahead}, model=sales["model"] + ahead) for ahead in (1, 4))
    assert list(read(leads).forecasts.labels["horizon"].names) == [1, 4]
    assert not read(sales.assign(**{name: np.repeat([7, 14], 60)})).layout.horizon


@pytest.mark.parametrize("spelling", ["%d.%m.%Y", "%m/%d/%Y", "0%m.%Y", "%Y0%m", "milliseconds"])
def test_months_are_read_however_a_system_exports_them(read, rows, monthly, spelling):
    period = monthly["period"]
    written = (
        period.astype("M8[ms]").astype("int64")
        if spelling == "milliseconds"
        else period.dt.strftime(spelling)
    )
    exported = monthly.assign(period=written).to_csv(index=False)
    assert rows(read(exported))["time"].tolist() == period.tolist()


def test_a_time_that_cannot_be_read_is_asked_about(read, monthly):
    with pytest.raises(Question, match=r"'period', row \d.*--time ''"):
        read(monthly.assign(period=monthly["period"].dt.strftime("cycle %m of plan %Y")))


def test_the_year_of_independent_cases_is_asked_about(read):
    with pytest.raises(Question, match="'year' hold the period"):
        read(cases(0).assign(year=2019 + np.arange(600) % 3))


def test_a_flag_beside_amounts_is_no_forecast(read, sales):
    assert read(sales.assign(ai_flag=[0, 1] * 60)).layout.ai == ["model"]


@pytest.mark.parametrize("seed", range(3))
def test_a_forecast_is_kept_beside_its_own_margin(read, seed):
    table = cases(seed, sharpness=4)
    assert "model" in read(table.assign(ai_margin=(table["model"] - 0.5).abs())).layout.ai


@pytest.mark.parametrize("seed", range(3))
def test_the_miss_of_a_rare_outcome_is_never_taken_for_an_ai(read, seed):
    table = cases(seed, shift=-9, sharpness=4)
    with pytest.raises(Question, match="computed from each other"):
        read(table.assign(ai_miss=(table["model"] - table["outcome"]).abs()))
