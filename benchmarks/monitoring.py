"""`monitor`: its false alarms, its delay beside a confidence sequence on the running mean, and its speed.

`comparecast` needs `confseq`, which does not build on Python 3.11. So its default sequence is written here:
Choe and Ramdas's theorem 2, with the gamma-exponential mixture of Howard, Ramdas, McAuliffe and Sekhon.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import gammainc, gammaln

from benchmarks.timing import Result, whole_process
from complementarity import Forecasts, audit, monitor
from complementarity.arrays import Floats
from complementarity.monitoring.observing import Watch
from complementarity.monitoring.sequential import Steps, detect_harm, evidence_of_gain
from complementarity.storage.saved_rule import SavedRule
from tests.deployments import demand, events, quantities, shocks

ALPHA, NULL_RUNS, BREAK_RUNS, YEARS = 0.05, 200, 10, 4
Simulation = Callable[..., pd.DataFrame]
WEEKLY = {"periods": 104, "frequency": "W"}
NULLS: dict[str, Simulation] = {
    "1 row a month": partial(quantities, rows=1),
    "10 rows a month": partial(quantities, rows=10),
    "2,000 rows a month": partial(quantities, rows=2000),
    "yes/no, 100 rows a month": events,
    "events of 3%, 10 rows a month": partial(events, rows=10, base=-4.8),
    "50 series of all sizes": demand,
    "shocks shared within a month": partial(quantities, shared=0.3),
    "monthly shocks, autocorrelation 0.8": partial(quantities, shared=0.3, persistence=0.8),
    "one weekly series, autocorrelation 0.9": partial(
        quantities, rows=1, shared=1.0, persistence=0.9, **WEEKLY
    ),
}
OUTCOMES: dict[str, Simulation] = {
    "quantities, 100 a month": quantities,
    "quantities, 20 a week": partial(quantities, rows=20, **WEEKLY),
    "yes/no, 200 a month": partial(events, rows=200),
    "yes/no, 10 a day": partial(events, rows=10, periods=730, frequency="D"),
    "50 weekly series of all sizes": partial(demand, **WEEKLY),
}


def measure() -> Iterator[Result]:
    yield from false_alarms(np.random.default_rng(0))
    yield from delays(np.random.default_rng(1))
    yield speed(np.random.default_rng(2))


def false_alarms(random: np.random.Generator) -> Iterator[Result]:
    """The history holds every look, so one run at the end finds what any look before it would have said."""
    drifts, helps = [], {}
    for name, simulate in NULLS.items():
        rule = fitted(random, simulate)
        runs = [monitor(rule, as_forecasts(no_gain(random, rule, simulate))) for _ in range(NULL_RUNS)]
        drifts += [bool(run.drift) for run in runs]
        helps[name] = [ever_helping(run.leading) for run in runs]
        yield rate(f"False alarms in two years: {name}", [run.status == "harming" for run in runs])
    worst = max(helps, key=lambda name: sum(helps[name]))
    yield rate(f'Ever falsely "helping", at worst: {worst}', helps[worst])
    yield rate("False warnings of drift at one look, in those runs", drifts)

    # The hardest null: the rule moves every row alike, so each shock to the outcomes is a shock to the gain.
    for shared in (0.01, 0.1):
        period = np.arange(24).repeat(200)
        steps = [Steps.of(shocks(random, 24, 200, shared, 0.8), period) for _ in range(2 * NULL_RUNS)]
        case = f"gains that are {shared:.0%} a monthly shock of autocorrelation 0.8"
        level = -np.log(ALPHA)
        yield rate(f"False alarms: {case}", [detect_harm(each).log_evidence.max() >= level for each in steps])
        yield rate(
            f'Ever falsely "helping": {case}', [evidence_of_gain(each).max() >= level for each in steps]
        )


def ever_helping(watch: Watch) -> bool:
    return any(look.evidence_of_help >= watch.level for look in watch.history)


def rate(work: str, happened: list[bool]) -> Result:
    return Result(work, 100 * float(np.mean(happened)), 100 * ALPHA, "α", 1, "%")


def fitted(random: np.random.Generator, simulate: Simulation) -> SavedRule:
    """On a past long enough to use the AI."""
    given = getattr(simulate, "keywords", {})
    periods = max(given.get("periods", 24), min(10_000 // given.get("rows", 100), 1000))
    rule = audit(simulate(random, periods=periods, start="1930-01-01")).rule
    assert rule.ais, "the rule does not use the AI"
    return rule


def no_gain(random: np.random.Generator, rule: SavedRule, simulate: Simulation) -> pd.DataFrame:
    """The outcome's mean is halfway between the people's forecast and the rule's, so the two tie."""
    table = simulate(random)
    middle = (table["human"] + rule.forecast(as_forecasts(table))) / 2
    if rule.schema.yes_no:
        return table.assign(truth=(random.random(len(table)) < middle).astype(int))
    if "product" in table:
        return table.assign(truth=middle * random.lognormal(-(0.5**2) / 2, 0.5, len(table)))
    given, periods = getattr(simulate, "keywords", {}), table["date"].nunique()
    dependence = given.get("shared", 0.0), given.get("persistence", 0.0)
    errors = shocks(random, periods, len(table) // periods, *dependence)
    return table.assign(truth=middle + errors * np.exp(0.4 * random.normal(size=len(table))))


BREAKS: dict[str, Callable[[pd.DataFrame, np.random.Generator], pd.Series]] = {
    "biased": lambda table, _: table["ai"] + 2 * typical_error(table),
    "noisy": lambda table, random: table["ai"] + 3 * typical_error(table) * random.normal(size=len(table)),
    "reversed": lambda table, _: 2 * by_series(table, table["ai"]) - table["ai"],
}


def by_series(table: pd.DataFrame, values: pd.Series) -> pd.Series:
    return values.groupby(table.get("product", np.zeros(len(table)))).transform("mean")


def typical_error(table: pd.DataFrame) -> pd.Series:
    return np.sqrt(by_series(table, np.square(table["ai"] - table["truth"])))


def delays(random: np.random.Generator) -> Iterator[Result]:
    """Both look after every period, for `YEARS` after a good one. A run with no alarm counts as that long."""
    for outcome, simulate in OUTCOMES.items():
        rule = fitted(random, simulate)
        for name, change in BREAKS.items():
            ours, theirs = np.mean([delay(random, rule, simulate, change) for _ in range(BREAK_RUNS)], axis=0)
            yield Result(f"Delay, {outcome}, AI {name}", ours, theirs, "empirical Bernstein", 0.5, "months")


def delay(
    random: np.random.Generator, rule: SavedRule, simulate: Simulation, change: Callable[..., pd.Series]
) -> Floats:
    year = getattr(simulate, "keywords", {}).get("periods", 24) // 2
    table = simulate(random, periods=(1 + YEARS) * year)
    period, dates = pd.factorize(table["date"])
    ai = table["ai"].mask(period >= year, change(table, random))
    forecasts = as_forecasts(table.assign(ai=ai.clip(0, 1 if rule.schema.yes_no else None)))
    alarm = monitor(rule, forecasts).alarm

    # The rival is favoured: it takes each row as independent, and is told the gains' range in hindsight.
    gains = np.square(forecasts.human - forecasts.truth) - np.square(
        rule.forecast(forecasts) - forecasts.truth
    )
    gains /= np.square(typical_error(table).to_numpy()) if "product" in table else 1
    shown = np.flatnonzero(is_below_zero(gains).reshape(len(dates), -1)[:, -1])
    last = len(dates) - 1
    ends = [dates.get_loc(alarm) if alarm else last, shown[0] if len(shown) else last]
    return (np.array(ends) - year + 1) * 12 / year


def is_below_zero(values: Floats) -> np.ndarray:
    """After each value, whether the two-sided empirical-Bernstein sequence's upper bound is under 0."""
    sums, width = np.cumsum(values), np.ptp(values)
    earlier_means = np.append(0, sums[:-1] / np.arange(1, len(values)))
    variance = np.maximum(np.cumsum(np.square(values - earlier_means)), 1)
    level = np.log(2 / ALPHA)
    # The mixture is tightest at a variance of 10, which is `comparecast`'s default.
    prior = 10 / (2 * np.log(1 / ALPHA) + np.log(1 + 2 * np.log(1 / ALPHA))) / width**2
    shape, excess = variance / width**2 + prior, np.maximum(-sums, 0) / width

    def log_integral(shape: Floats, rate: Floats) -> Floats:
        return gammaln(shape) + np.log(gammainc(shape, rate)) - shape * np.log(rate) + rate

    return log_integral(shape, shape + excess) - log_integral(prior, prior) >= level


def speed(random: np.random.Generator) -> Result:
    simulate = partial(demand, rows=10_000, frequency="W")
    with TemporaryDirectory() as folder:
        audit(simulate(random, periods=20, start="2020-01-01")).save(folder)
        simulate(random, periods=100).round({"truth": 2, "human": 2, "ai": 2}).to_csv(
            Path(folder, "new.csv"), index=False
        )
        command = [
            sys.executable,
            "-c",
            "from complementarity.cli import app; app()",
            "monitor",
            ".",
            "new.csv",
        ]
        seconds = whole_process(command, Path(folder)).seconds
    return Result("`monitor` of a million rows in 10,000 series", seconds, 5, "budget", 1)


def as_forecasts(table: pd.DataFrame) -> Forecasts:
    return Forecasts.of(
        table["truth"], table["human"], table["ai"], time=table["date"], series=table.get("product")
    )
