"""Whether a plan's 80% comes true, in fresh studies from worlds that `plan` does not simulate itself."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri, softmax

from benchmarks.timing import Result
from complementarity import Forecasts, plan
from complementarity.labels import Labels
from complementarity.methods import fit_table

STUDIES, PILOT = 400, 100
World = Callable[[np.random.Generator, int], Forecasts]


def binormal(random: np.random.Generator, cases: int) -> Forecasts:
    """Two AUCs of 0.8, a correlation of 0.4 and a prevalence of 30%."""
    truth, gap = random.random(cases) < 0.3, np.sqrt(2) * ndtri(0.8)
    scores = gap * truth + random.multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]], cases).T
    return Forecasts.of(truth, *expit(gap * scores - gap**2 / 2 + np.log(3 / 7)))


def calls(random: np.random.Generator, cases: int, readers: int) -> Forecasts:
    """Readers are right in 80% of cases and the AI in 75%, with a correlation of 0.3."""
    truth = random.random(cases) < 0.5
    noise = random.multivariate_normal(np.zeros(readers + 1), 0.3 + 0.7 * np.eye(readers + 1), cases)
    said = (noise < ndtri([0.8] * readers + [0.75])) == truth[:, None]
    case, person = np.indices((cases, readers)).reshape(2, -1)
    return Forecasts.of(truth[case], said[case, person], said[case, -1], cluster=case, person=person)


def ratings(random: np.random.Generator, cases: int) -> Forecasts:
    seen, unseen, noise = random.normal(size=(3, cases))
    truth = random.random(cases) < expit(-1 + 1.5 * seen + unseen)
    case, person = np.indices((cases, 6)).reshape(2, -1)
    human = np.digitize(seen[case] + 0.6 * random.normal(size=len(case)), [-1, 0, 0.6, 1.2]) + 1
    ai = (unseen + 0.5 * seen + noise)[case]
    return Forecasts.of(truth[case], human, ai, item=case, cluster=case, person=person)


def amounts(random: np.random.Generator, clusters: int) -> Forecasts:
    """Five rows in each cluster share half of their variance, and errors have heavy tails."""
    cluster = np.repeat(np.arange(clusters), 5)
    known, slip, noise = (
        random.standard_t(6, (3, len(cluster))) + random.normal(size=(3, clusters))[:, cluster]
    )
    return Forecasts.of(known + slip, known, known + 0.35 * slip + noise, cluster=cluster)


def weeks(random: np.random.Generator, periods: int) -> Forecasts:
    """Eight series of different sizes, with shocks that they share and that last."""
    time, series = np.indices((periods, 8)).reshape(2, -1)
    shocks = lfilter([1], [1, -0.3], random.normal(size=(3, periods)))
    known, slip, noise = random.normal(size=(3, len(time))) + 0.5 * shocks[:, time]
    sides = 1.5**series * (20 + np.array([known + slip, known, known + 0.3 * slip + noise]))
    return Forecasts.of(*sides, time=time, series=series)


def classes(random: np.random.Generator, cases: int) -> Forecasts:
    truth = random.integers(4, size=cases)
    first, second = random.normal(size=(2, cases, 4))
    human, ai = 1.5 * np.eye(4)[truth] + first, 1.4 * np.eye(4)[truth] + 0.4 * first + second
    labels = {"cluster": Labels.of(np.arange(cases))}
    return Forecasts(1.0 * truth, softmax(1.5 * human, 1), {"ai": softmax(ai, 1)}, labels, tuple("abcd"))


def power(name: str, world: World, needed: int | None) -> Iterator[Result]:
    random = np.random.default_rng(1)
    shown = (
        np.mean([fit_table(world(random, needed)).ai_weight != 0 for _ in range(STUDIES)]) if needed else 0
    )
    work = f"Fresh studies of the planned size ({needed}) that show the gain: {name}"
    yield Result(work, 100 * shown, 90, "at most", 1, "%")
    yield Result("The same, that do not", 100 * (1 - shown), 25, "at most", 1, "%")


def measure() -> Iterator[Result]:
    by_auc = plan(human_accuracy=0.8, ai_accuracy=0.8, correlation=0.4, measure="auc", prevalence=0.3)
    yield from power("stated AUCs", binormal, by_auc.needed)
    stated = partial(plan, human_accuracy=0.8, ai_accuracy=0.75, correlation=0.3)
    yield from power("cases for five readers' calls", partial(calls, readers=5), stated(readers=5).needed)
    yield from power("readers for 60 cases", lambda random, n: calls(random, 60, n), stated(cases=60).needed)
    for world in (ratings, amounts, weeks, classes):
        random = np.random.default_rng(0)
        gain = fit_table(world(random, 20_000), "best_guess").added.share.estimate
        yield from power(
            f"a pilot of {PILOT}, {world.__name__}", world, plan(world(random, PILOT), gain=gain).needed
        )
