"""How often the default policy and the rule for classes break a promise, simulated and in real pilots."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy.special import expit, logit, softmax

from benchmarks.classes import study
from benchmarks.timing import Result
from complementarity import Forecasts
from complementarity.arrays import Floats
from complementarity.losses import squared_error, wrong_label
from complementarity.methods import fit_table
from complementarity.outcomes.settling import decision_on, outcome_of

ALPHA, FITS, POPULATION = 0.05, 200, 20_000
WITHIN_SIMULATION_ERROR = 1 + 3 * np.sqrt((1 - ALPHA) / ALPHA / FITS)
YES_NO_STUDIES = ["support", "chexpert", "brainbench", "escape_room", "card_game", "markets_live"]


def events(random: np.random.Generator, rate: float, people: str, ai_signal: float) -> Forecasts:
    """People know the chance but for `ai_signal`, which the AI sees. They state it, or call at the cost."""
    known, hidden, noise = random.normal(size=(3, POPULATION))
    chance = expit(logit(rate) + known + ai_signal * hidden)
    stated = expit(logit(rate) + known * {"calibrated": 1, "overconfident": 1.3, "calls": 1}[people])
    human = (stated >= rate).astype(float) if people == "calls" else stated
    ai = expit(logit(stated) * (people != "calls") + hidden + noise)
    return Forecasts((random.random(POPULATION) < chance).astype(float), human, {"ai": ai})


def labelled(random: np.random.Generator, classes: int, is_label: bool, ai_signal: float) -> Forecasts:
    """Calibrated people, and an AI that copies their answer with noise, and sees `ai_signal` of the truth."""
    truth = random.integers(classes, size=POPULATION)
    happened = truth[:, None] == np.arange(classes)
    first, second = random.normal(size=(2, POPULATION, classes))
    human = softmax(2 * (2 * happened + first), axis=1)
    human = np.eye(classes)[human.argmax(axis=1)] if is_label else human
    ai = softmax(3 * human + ai_signal * happened + second, axis=1)
    return Forecasts(truth.astype(float), human, {"ai": ai}, classes=tuple(map(str, range(classes))))


def pilots(table: Forecasts, clusters: int, judge: Callable[[Forecasts, Forecasts], list[bool]]) -> Floats:
    """How often `judge` finds each fault, when a few clusters are drawn and the rest are the test."""
    random = np.random.default_rng(0)
    codes = table.labels["cluster"].codes if "cluster" in table.labels else np.arange(len(table))
    drawn = (np.isin(codes, random.choice(codes.max() + 1, clusters, replace=False)) for _ in range(FITS))
    return 100 * np.mean([judge(table.take(rows), table.take(~rows)) for rows in drawn], axis=0)


def policy_faults(cost: float, floor: float | None = None) -> Callable[[Forecasts, Forecasts], list[bool]]:
    """Whether the utility is below the people's, the AI is used, and the sensitivity is below the floor."""

    def judge(train: Forecasts, test: Forecasts) -> list[bool]:
        policy = fit_table(
            train, alpha=ALPHA, outcome=decision_on(train, outcome_of(train), cost, min_sensitivity=floor)
        )
        acts = policy.forecast(test)
        gain = float((acts - (test.human >= cost)) @ (test.truth - cost))
        return [gain < 0, policy.ai_weight != 0, acts[test.truth == 1].mean() < (floor or 0)]

    return judge


def class_faults(train: Forecasts, test: Forecasts) -> list[bool]:
    """Whether the labels or the Brier score are worse than the people's, and whether the AI is used."""
    rule = fit_table(train, alpha=ALPHA)
    if rule.recommendation == "no change":
        return [False, False]
    forecast = rule.forecast(test)
    excess = [
        np.mean(loss(test.truth, forecast) - loss(test.truth, test.human))
        for loss in (wrong_label, squared_error)
    ]
    return [float(max(excess)) > 1e-12, rule.ai_weight != 0]


def worst(work: str, rates: list[float]) -> Result:
    return Result(
        f"{work}, worst of {len(rates)} cases", max(rates), 100 * ALPHA, "α", WITHIN_SIMULATION_ERROR, "%"
    )


def measure() -> Iterator[Result]:
    random = np.random.default_rng(0)
    worlds = product([0.05, 0.4], ["calibrated", "overconfident", "calls"], [0, 0.4], [100, 1000])
    found = {case: pilots(events(random, *case[:3]), case[3], policy_faults(case[0])) for case in worlds}
    yield worst("Policies with a lower utility than the people's", [rates[0] for rates in found.values()])
    yield worst("Policies that use a useless AI", [rates[1] for case, rates in found.items() if not case[2]])

    tables = [study(name) for name in YES_NO_STUDIES]
    tables = [table.using([next(iter(table.ai))]).without("time").complete() for table in tables]
    rates = [pilots(table, 50, policy_faults(cost))[0] for table, cost in product(tables, [0.2, 0.5])]
    yield worst("Policies from 50 real clusters with a lower utility than the people's", rates)
    rates = [pilots(table, 100, policy_faults(0.5, 0.85))[2] for table in tables]
    yield worst("Policies from 100 real clusters that miss a floor of 85% on sensitivity", rates)

    cases = product([3, 10], [False, True], [0, 0.5], [60, 500])
    by_case = {case: pilots(labelled(random, *case[:3]), case[3], class_faults) for case in cases}
    yield worst("Rules for classes that are worse than the people", [each[0] for each in by_case.values()])
    yield worst(
        "Rules for classes that use a useless AI", [each[1] for case, each in by_case.items() if not case[2]]
    )
