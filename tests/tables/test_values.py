"""Totals, codes, dashes and scores are told from data by their values."""

import numpy as np
import pandas as pd
import pytest

from complementarity.errors import InputError

SIGNALS = ["actual", "planner", "model"]


@pytest.fixture
def parts(sales):
    return sales.drop(columns="week").rename(columns={"product": "group"}).assign(item=range(120))


def total(rows, **labels):
    return pd.DataFrame([{**rows[SIGNALS].sum().round(), **labels}])


def blocks(table, order=1):
    return [each for _, rows in table.groupby("group") for each in [rows, total(rows, item="Σ")][::order]]


TOTALS = {
    "on top": lambda t: [total(t, item="Gesamt"), t],
    "in the middle": lambda t: [t[:50], total(t), t[50:]],
    "subtotals": blocks,
    "subtotals and total": lambda t: [*blocks(t), total(t)],
    "subtotals above": lambda t: [total(t), *blocks(t, -1)],
    "total at the other end": lambda t: [total(t), *blocks(t)],
    "nested": lambda t: [*blocks(t[:60]), total(t[:60]), *blocks(t[60:]), total(t[60:]), total(t)],
    "subtotals at the end": lambda t: [t, *blocks(t)[1::2], total(t)],
    "one subtotal": lambda t: [t[:30], total(t[:30]), t[30:]],
    "total and average": lambda t: [t, total(t), t[SIGNALS].mean().to_frame().T],
    "scattered": lambda t: [t[:7], *(total(t[n::20], group="Alle", item=-n - 1) for n in range(20)), t[7:]],
    "average": lambda t: [t, t[SIGNALS].mean().round(1).to_frame().T.assign(item="Moyenne")],
}


@pytest.mark.parametrize("kind", TOTALS)
def test_a_total_is_left_out_whatever_its_label(read, parts, kind):
    table = pd.concat(TOTALS[kind](parts))
    reading = read(table.to_csv(index=False))
    assert reading.forecasts.truth.tolist() == parts["actual"].tolist()
    assert reading.ledger.by_reason() == {"row of totals": len(table) - 120}


def test_a_total_of_yes_and_no_is_left_out(read, clean):
    text = clean.assign(truth=np.where(clean["truth"], "yes", "no")).to_csv(index=False)
    reading = read(
        text + "Summe,{},{},{},\n".format(clean["truth"].sum(), *clean[["human", "ai"]].sum().round(3))
    )
    assert reading.yes_no and len(reading.forecasts) == 60


@pytest.mark.parametrize("rows", [3, 12, 40, 300])
def test_small_counts_and_wild_sizes_are_neither_totals_nor_codes(read, rows):
    for seed in range(10):
        random = np.random.default_rng(seed)
        level = random.lognormal(0, 2 * (seed % 2), rows)
        table = pd.DataFrame({name: random.poisson(level) for name in SIGNALS}).assign(item=range(rows))
        assert len(read(table, continuous=True).forecasts) == rows


@pytest.mark.parametrize(("code", "rows"), [(-999, [5]), (99999, [5]), (-1, [5, 50]), (88888, [5, 50, 90])])
@pytest.mark.parametrize("column", SIGNALS)
def test_a_code_stops_the_reading_until_it_is_explained(read, parts, column, code, rows):
    parts.loc[rows, column] = code
    with pytest.raises(InputError, match=rf"'{column}', row 5: '{code}'.*--missing '{code}'"):
        read(parts)
    assert len(read(parts, missing=str(code)).forecasts.complete()) == 120 - len(rows)
    assert len(read(parts, missing="").forecasts.complete()) == 120


@pytest.mark.parametrize("wild", [-1234, 0, 250_000])
def test_a_wild_value_is_no_code_even_for_several_people(read, parts, wild):
    parts.loc[5, "actual"] = wild
    assert (read(pd.concat([parts] * 3)).forecasts.truth == wild).sum() == 3


def test_a_word_for_a_gap_can_be_named(read, parts):
    table = parts.astype({"actual": object})
    table.loc[5, "actual"] = "offen"
    with pytest.raises(InputError, match="--missing 'offen'"):
        read(table)
    assert len(read(table, missing="Offen").forecasts.complete()) == 119


def test_a_dash_is_asked_about_where_it_may_be_zero(read, parts):
    table = parts.astype({"actual": object})
    table.loc[5, "actual"] = " - "
    with pytest.raises(InputError, match="--dash"):
        read(table)
    assert read(table, dash="zero").forecasts.truth[5] == 0
    table.loc[6, "actual"] = 0
    assert np.isnan(read(table).forecasts.truth[5])


@pytest.mark.parametrize("scale", [1, 100])
def test_outcome_codes_are_named(read, clean, scale):
    table = clean.assign(human=scale * clean["human"], ai=scale * clean["ai"])
    percent = "*" if scale == 100 else None
    for truth, codes, remedy in [
        (clean["truth"] + 1, "1, 2", {"positive": "2"}),
        (clean["truth"].mask(clean.index < 3, 99), "0, 1, 99", {"missing": "99"}),
    ]:
        with pytest.raises(InputError, match=f"outcomes are {codes}"):
            read(table.assign(truth=truth))
        reading = read(table.assign(truth=truth), percent=percent, **remedy)
        assert reading.yes_no and reading.forecasts.truth[3:].tolist() == clean["truth"][3:].tolist()
        np.testing.assert_allclose(reading.forecasts.human, clean["human"])


@pytest.mark.parametrize("score", [lambda p: np.log(p / (1 - p)), lambda p: 1.3 * p, lambda p: 900 * p])
def test_only_the_side_that_is_not_current_may_hold_scores(read, clean, score):
    table = clean.assign(ai=score(clean["ai"]))
    assert read(table).layout.scores == ["ai"]
    with pytest.raises(InputError, match="not a probability"):
        read(table, current="ai")


def test_percentages_and_slips_are_not_taken_for_scores(read, clean):
    for ai in (100 * clean["ai"], clean["ai"].mask(clean.index == 4, 6.2)):
        with pytest.raises(InputError, match="--scores 'ai'"):
            read(clean.assign(ai=ai))
        assert read(clean.assign(ai=ai), scores="ai").forecasts.only_ai.tolist() == ai.tolist()


def test_a_last_row_near_the_means_is_data_if_it_has_the_usual_labels(read, sales):
    signals = ["actual", "planner", "model"]
    sales.loc[119, signals] = sales[signals][:-1].mean()
    assert len(read(sales).forecasts) == 120
    assert (
        len(
            read(
                sales.assign(product=[*sales["product"][:-1], "Schnitt"], week=[*sales["week"][:-1], None])
            ).forecasts
        )
        == 119
    )


def test_a_repeated_fraction_is_no_code(read, clean):
    table = clean.assign(
        truth=np.arange(60) % 20 == 7, human=np.where(np.arange(60) % 15, clean["human"] / 10, 0.66)
    )
    assert read(table.assign(ai=table["ai"] / 10)).forecasts.human.max() == 0.66
