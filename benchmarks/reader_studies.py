"""Reader studies: real tables beside peers and published figures, and both promises in simulation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene
from scipy.special import ndtr
from statsmodels.miscmodels.ordinal_model import OrderedModel

from benchmarks.classes import study
from benchmarks.decisions import FITS, POPULATION, events, labelled, worst
from benchmarks.pilots import FOLDER
from benchmarks.timing import Result
from complementarity import Forecasts, audit
from complementarity.arrays import Floats
from complementarity.auditing.holdout import held_out, splits
from complementarity.forecasts import PEOPLE
from complementarity.losses import squared_error, wrong_label
from complementarity.methods import PROCEDURES, fit_table
from complementarity.models.expressions import label_texts
from complementarity.outcomes.classes import Choice, Classes
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.settling import outcome_of
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table

Peer = Callable[[Forecasts, Forecasts], Floats]
COSTS = ((0, 1, 2), (4, 0, 1), (10, 5, 0))


def real(name: str, **layout: object) -> Forecasts:
    return read_table(FOLDER / "other" / name, Layout(**layout)).forecasts.complete()


def on_five_folds(table: Forecasts, peer: Peer) -> dict[str, Floats]:
    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        ours = {name: kind(train, outcome_of(table)).forecast(test) for name, kind in PROCEDURES.items()}
        return ours | {"peer": peer(train, test)}

    return held_out(table, splits(table), refit)


def dawid_skene(train: Forecasts, test: Forecasts) -> Floats:
    """Each row is a task for its person and every AI, and the training rows' true labels are given."""
    votes = []
    for first, table in ((0, train), (len(train), test)):
        person = np.array(label_texts(table.labels["person"]))[table.labels["person"].codes]
        for name, said in table.inputs.items():
            columns = {"task": first + np.arange(len(table)), "worker": person if name == PEOPLE else name}
            votes.append(pd.DataFrame(columns | {"label": said.argmax(axis=1)}))
    model = DawidSkene().fit(pd.concat(votes), pd.Series(train.truth.astype(int)).rename_axis("task"))
    return np.eye(len(train.classes))[model.labels_.sort_index().to_numpy(int)[len(train) :]]


def ordinal_regression(train: Forecasts, test: Forecasts) -> Floats:
    """Proportional odds, in every grade that was given, the segment and the person."""

    def design(table: Forecasts) -> Floats:
        grades = [each @ np.arange(len(table.classes)) for each in table.inputs.values()]
        groups = [pd.get_dummies(table.labels[role].codes, drop_first=True) for role in ("segment", "person")]
        return np.column_stack([*grades, *groups])

    fitted = OrderedModel(train.truth, design(train), distr="logit").fit(
        method="bfgs", maxiter=500, disp=False
    )
    return fitted.predict(design(test))


def beside_peers() -> Iterator[Result]:
    table = real("summeval.csv", ordinal=True)
    found, grades = on_five_folds(table, ordinal_regression), outcome_of(table)
    losses = {
        "Ranked probability score": {name: grades.loss(table.truth, each) for name, each in found.items()},
        "Grades off": {
            name: grades.labels.loss(table.truth, grades.labels.act(each)) for name, each in found.items()
        },
    }
    for (what, loss), method in product(losses.items(), PROCEDURES):
        yield Result(
            f"{what} on summeval, {method}", loss[method].mean(), loss["peer"].mean(), "ordinal logit", 1, ""
        )

    table = real("sketch.csv")
    wrong = {
        name: 100 * wrong_label(table.truth, each).mean()
        for name, each in on_five_folds(table, dawid_skene).items()
    }
    for method in PROCEDURES:
        yield Result(f"Wrong labels on sketch, {method}", wrong[method], wrong["peer"], "Dawid-Skene", 1, "%")


def van_dyke() -> Iterator[Result]:
    """The published figures are those of the R package MRMCaov."""
    result = audit(FOLDER / "other/van_dyke.csv", human="rating_1", assisted="rating_2")
    second = result.study.discrimination.curves["assisted"]
    for what, ours, published in [
        ("Standard error", second.difference.standard_error, 0.02075),
        ("Degrees of freedom", second.difference.degrees_of_freedom, 15.26),
        ("p", second.p_value, 0.0517),
    ]:
        yield Result(f"{what} of Van Dyke's difference in AUC", ours, published, "published", 1.001, "")


def hidden_outcomes() -> Iterator[Result]:
    """Real readers' calls, with the outcomes of the unflagged cases hidden in the half that is audited."""
    table = study("chexpert")
    table = table.using(list(table.ai)[:1]).complete()
    table = replace(table, human=1.0 * (table.human >= 0.5))
    train, test = (table.take(table.labels["cluster"].codes % 2 == half) for half in (0, 1))
    train = replace(train, truth=np.where(train.human == 1, train.truth, np.nan))
    ours, today = (
        squared_error(test.truth, each).mean() for each in (audit(train).rule.forecast(test), test.human)
    )
    yield Result("Brier score on chexpert, checked only if flagged", ours, today, "the people", 1, "")


def graded(random: np.random.Generator, is_label: bool, ai_signal: float) -> Forecasts:
    """Calibrated people, or their medians, and an AI that copies them with noise and sees `ai_signal`."""
    known, hidden, noise = random.normal(size=(3, POPULATION))
    cuts = np.array([-np.inf, -1.5, -0.5, 0.5, 1.5, np.inf])
    truth, stated = np.digitize(known + hidden, cuts[1:-1]), np.digitize(known, cuts[1:-1])
    human = np.eye(5)[stated] if is_label else np.diff(ndtr(cuts - known[:, None]))
    ai = np.digitize((stated - 2 if is_label else known) + ai_signal * hidden + noise, cuts[1:-1])
    return Forecasts(1.0 * truth, human, {"ai": np.eye(5)[ai]}, classes=tuple("12345"), is_ordinal=True)


def faults(people: Forecasts, outcome: Outcome, rows: int, weights: Floats | None = None) -> Floats:
    """How often a fit is worse than the people, and uses the AI. Rows are drawn in inverse to `weights`."""
    random, found = np.random.default_rng(0), []
    chances = None if weights is None else (1 / weights) / np.sum(1 / weights)
    for _ in range(FITS):
        drawn = replace(people, weight=weights).take(random.choice(len(people), rows, p=chances))
        rule, excess = fit_table(drawn, outcome=outcome), [0.0]
        if rule.recommendation != "no change":
            both = rule.forecast(people), rule.current_forecast(people)
            excess = [np.subtract(*(outcome.loss(people.truth, each) for each in both)).mean()]
            if labels := outcome.labels:
                excess += [
                    np.subtract(*(labels.loss(people.truth, labels.act(each)) for each in both)).mean()
                ]
        found.append([max(excess) > 1e-12, rule.ai_weight != 0])
    return 100 * np.mean(found, axis=0)


def promises() -> Iterator[Result]:
    random, found = (
        np.random.default_rng(0),
        {"Weighted fits": [], "Ordinal fits": [], "Choices at a cost": []},
    )
    for signal, rows in product([0, 0.3], [100, 600]):
        table = events(random, 0.05, "calibrated", signal)
        enriched, by_ai = (
            np.where(table.truth, 1.0, 10.0),
            np.where(table.truth == (table.only_ai > 0.05), 1.0, 5.0),
        )
        for weights in (enriched, by_ai, random.lognormal(size=POPULATION)):
            found["Weighted fits"].append((signal, faults(table, outcome_of(table), rows, weights)))
        for is_label in (False, True):
            table = graded(random, is_label, signal)
            found["Ordinal fits"].append((signal, faults(table, outcome_of(table), rows)))
            table = labelled(random, 3, is_label, signal)
            found["Choices at a cost"].append(
                (signal, faults(table, Choice.on(table, Classes(table.classes), COSTS), rows))
            )
    for kind, cases in found.items():
        yield worst(f"{kind} that are worse than the people", [rates[0] for _, rates in cases])
        yield worst(f"{kind} that use a useless AI", [rates[1] for signal, rates in cases if not signal])


def measure() -> Iterator[Result]:
    for part in (van_dyke, hidden_outcomes, beside_peers, promises):
        yield from part()
