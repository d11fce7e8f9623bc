import pandas as pd
import pytest

from complementarity.example import simulated_study

pytestmark = pytest.mark.workflow


def test_a_users_workbook_becomes_a_study_through_config_alone(checkout):
    table = simulated_study().pivot(
        index=["cluster", "item", "topic", "truth", "human"], columns="forecaster", values="ai"
    )
    table.iloc[:3, 0] = None
    table.rename_axis(index={"truth": "sold"}).reset_index().to_excel(checkout / "my sales.xlsx", index=False)
    study = {"table": "my sales.xlsx", "truth": "sold", "ai": "simulated_*", "topic": "topic"}
    checkout.configure(studies={"sales": study})
    target = "results/forecasts/sales.csv"
    checkout.run(target)
    assert pd.read_csv(checkout / target)["forecaster"].value_counts().tolist() == [600, 600, 597]
    assert pd.read_csv(checkout / "results/forecasts/sales.dropped.csv")["rows"].tolist() == [3]

    printed = checkout.run("results/topics/sales.csv", "--list-conda-envs", "--forceall")
    assert "analysis.yaml" in printed and "topics.yaml" not in printed
    checkout.run("results/topics/sales.csv")
    assert set(pd.read_csv(checkout / "results/topics/sales.csv")["topic"]) == set(simulated_study()["topic"])

    checkout.configure(studies={"sales": study | {"truth": "bought"}})
    checkout.run(target, succeeds=False)
    assert "There is no column 'bought'" in (checkout / "logs/forecasts/sales.log").read_text()


def test_a_folder_with_its_outcomes_apart_becomes_a_study(checkout):
    table = simulated_study().query("forecaster == 'simulated_independent'")
    (checkout / "hub").mkdir()
    for side in ("human", "ai"):
        table[["item", side]].rename(columns={side: "forecast"}).to_csv(
            checkout / f"hub/{side}.csv", index=False
        )
    table[["item", "truth"]].to_csv(checkout / "truth.csv", index=False)
    checkout.configure(studies={"hub": {"table": "hub", "outcomes": "truth.csv"}})
    checkout.run("results/forecasts/hub.csv")
    assert pd.read_csv(checkout / "results/forecasts/hub.csv")["truth"].sum() == pytest.approx(
        table["truth"].sum()
    )
