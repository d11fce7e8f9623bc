"""`fit_classifier` on `cifar10h` and `mmlu` beside its peers, and its growth with the number of classes."""

import time
import tracemalloc
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Result
from complementarity import Forecasts, fit_classifier
from complementarity.arrays import Floats
from complementarity.losses import log_loss, squared_error
from complementarity.methods import fit_table
from replication.studies.forecasts import read_forecasts

ALPHA, SPLITS, PILOTS = 0.05, 10, 200
PRIORS = (0.1, 0.3, 1.0, 3.0, 10.0)  # the peer gets the best of them, in hindsight


def study(name: str) -> Forecasts:
    """With no person or segment, which the peers do not get either."""
    return read_forecasts(f"results/forecasts/{name}.csv").without("person", "segment")


def confusion_matrix_method(train: Forecasts, test: Forecasts, prior: float) -> Floats:
    """Kerrigan, Smyth and Steyvers (2021): P(y | h, m) ∝ P(h | y) · m_y^(1/T), with MAP estimates.

    The confusion matrix has a Dirichlet prior whose mode has the model's accuracy on its diagonal, and
    `prior` rows in each other cell. ln T has a Gaussian prior with mean 0.5 and standard deviation 0.5.
    """
    truth, count = train.truth.astype(int), len(train.classes)
    accuracy = np.clip(np.mean(train.only_ai.argmax(axis=1) == truth), 0.01, 0.99)
    confusion = prior * np.where(np.eye(count), (count - 1) * accuracy / (1 - accuracy), 1)
    np.add.at(confusion, (train.human.argmax(axis=1), truth), 1)
    logits, new_logits = (np.log(np.maximum(rows.only_ai, 1e-50)) for rows in (train, test))

    def negative_log_posterior(log_temperature: float) -> float:
        scaled = log_softmax(logits / np.exp(log_temperature), axis=1)
        return 2 * (log_temperature - 0.5) ** 2 - scaled[np.arange(len(truth)), truth].sum()

    temperature = np.exp(minimize_scalar(negative_log_posterior, bounds=(-3, 3)).x)
    evidence = np.log(confusion / confusion.sum(axis=0))[test.human.argmax(axis=1)]
    return softmax(evidence + new_logits / temperature, axis=1)


def error(table: Forecasts, chances: Floats) -> float:
    return 100 * float(np.mean(chances.argmax(axis=1) != table.truth))


def on_cifar(name: str, table: Forecasts) -> Iterator[Result]:
    random, scores, harmed = np.random.default_rng(0), [], []
    for _ in range(SPLITS):
        train, test = map(table.take, np.split(random.permutation(len(table)), [5000]))
        peers = [confusion_matrix_method(train, test, prior) for prior in PRIORS]
        forecasts = [fit_table(train).forecast(test), *peers]
        scores.append([[error(test, each), log_loss(test.truth, each).mean()] for each in forecasts])
    ours, *by_prior = np.mean(scores, axis=0)
    theirs = np.min(by_prior, axis=0)
    for k, (what, unit) in enumerate({"Error": "%", "Log loss": "nats"}.items()):
        yield Result(
            f"{what} on cifar10h, {name}, 5,000 images", ours[k], theirs[k], "Kerrigan et al.", 1, unit
        )
    for _ in range(PILOTS):
        train, test = map(table.take, np.split(random.permutation(len(table)), [100]))
        ours = fit_table(train).forecast(test)
        brier = np.mean(squared_error(test.truth, ours) - squared_error(test.truth, test.human))
        harmed.append(error(test, ours) > error(test, test.human) or float(brier) > 0)
    work = f"Fits on 100 images, {name}, worse than the people in error or Brier score"
    yield Result(work, 100 * float(np.mean(harmed)), 100 * ALPHA, "α", 1, "%")


def on_mmlu(table: Forecasts) -> Iterator[Result]:
    """Five folds by question. Each peer is taken with the better of two forms of its inputs."""
    clusters = table.labels["cluster"]
    fold = (np.random.default_rng(0).permutation(len(clusters)) % 5)[clusters.codes]
    signals = np.hstack([table.human, table.only_ai])
    ours = np.empty(table.human.shape)
    for k in range(5):
        ours[fold == k] = fit_table(table.take(fold != k)).forecast(table.take(fold == k))
    peers = {
        "multinomial logistic regression": LogisticRegression(max_iter=1000),
        "boosting": HistGradientBoostingClassifier(max_depth=3, learning_rate=0.05, random_state=0),
    }
    for name, model in peers.items():
        scores = []
        for inputs in (signals, np.log(signals + 0.01)):
            theirs = np.empty(ours.shape)
            for k in range(5):
                model.fit(inputs[fold != k], table.truth[fold != k])
                theirs[fold == k] = model.predict_proba(inputs[fold == k])
            scores.append(squared_error(table.truth, theirs).mean())
        yield Result("Brier score on mmlu", squared_error(table.truth, ours).mean(), min(scores), name, 1, "")


def cost_of(classes: int, rows: int = 5000) -> tuple[float, float]:
    """Seconds of processor time, and megabytes at the peak."""
    random = np.random.default_rng(0)
    truth, slip = random.integers(classes, size=(2, rows))
    human = np.where(random.random(rows) < 0.7, truth, slip)
    ai = softmax(
        3 * (random.normal(size=(rows, classes)) + 3 * (truth[:, None] == np.arange(classes))), axis=1
    )
    seconds = []
    for _ in range(2):
        start = time.process_time()
        fit_classifier(truth, human, ai)
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    fit_classifier(truth, human, ai)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 2**20


def growth() -> Iterator[Result]:
    costs = {classes: cost_of(classes) for classes in (10, 100, 1000)}
    for classes in (10, 100):
        for k, unit in enumerate(("s", "MB")):
            work = f"`fit_classifier`, 5,000 rows, {10 * classes:,} classes"
            yield Result(work, costs[10 * classes][k], costs[classes][k], f"{classes} classes", 12, unit)


def measure() -> Iterator[Result]:
    cifar = study("cifar10h")
    for name in cifar.ai:
        yield from on_cifar(name, cifar.using([name]).complete())
    yield from on_mmlu(study("mmlu").complete())
    yield from growth()
