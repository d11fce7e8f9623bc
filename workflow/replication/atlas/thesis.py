"""What the atlas says of the paper's thesis. A study is one observation: its AIs share their people."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.95
FEWEST_STUDIES = 5  # for a rank correlation
MEANS = [
    "error_correlation",
    "shuffled_correlation",
    "excess_correlation",
    "conditional_correlation",
    "gain",
    "gain_over_people",
    "predicted_gain",
    "ols_gain",
]
NAMES = {
    "conditional_correlation": "the correlation given the truth",
    "error_correlation": "the correlation of raw errors",
    "gain": "the gain over the raw people",
    "gain_over_people": "what the AI adds",
    "predicted_gain": "the gain predicted from the covariances",
    "ols_gain": "the held-out gain of OLS",
}


@dataclass(frozen=True)
class Answer:
    """`kind` is "rank correlation", "difference" or "share". A share is `count` of the `studies`."""

    key: str
    question: str
    kind: str
    studies: int
    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan
    count: int | None = None


def by_study(atlas: pd.DataFrame) -> pd.DataFrame:
    """Each study's means over its forecasters, and how many of them meet each test."""
    fails = atlas["conditional_correlation_low"] > 0
    counted = {
        "language_models": atlas["is_language_model"].eq(True),
        "other_models": atlas["is_language_model"].eq(False),
        "condition_holds": atlas["conditional_correlation"] <= 0,
        "condition_fails": fails,
        "ai_adds": atlas["ai_adds"],
        "adds_though_it_fails": atlas["ai_adds"] & fails,
        "beats_both": atlas["beats_both"],
    }
    studies = atlas.assign(forecasters=1, **counted).groupby("study", sort=False)
    return studies[MEANS].mean().join(studies[["forecasters", *counted]].sum()).reset_index()


def thesis(studies: pd.DataFrame) -> pd.DataFrame:
    """A row for each question, from the table of `by_study`."""
    table = pd.DataFrame([*predictions(studies), *frequencies(studies), *kinds_of_model(studies)])
    return table.astype({"count": "Int64"})


def predictions(studies: pd.DataFrame) -> Iterator[Answer]:
    for gain in ("gain_over_people", "gain"):
        for correlation in ("conditional_correlation", "error_correlation"):
            yield rank_correlation(studies, correlation, gain)
    for gain in ("ols_gain", "gain_over_people"):
        yield rank_correlation(studies, "predicted_gain", gain)
    gaps = studies["predicted_gain"] - studies["ols_gain"]
    yield mean_difference(gaps.dropna(), "prediction_gap", "The predicted gain less the held-out gain of OLS")
    question = "The correlation of raw errors less that with the AI shuffled"
    yield mean_difference(studies["excess_correlation"].dropna(), "excess_correlation", question)


def mean_difference(differences: pd.Series, key: str, question: str) -> Answer:
    """With Student's interval."""
    about = key, question, "difference", len(differences), differences.mean()
    if differences.nunique() < 2:
        return Answer(*about)
    test = stats.ttest_1samp(differences, 0)
    low, high = test.confidence_interval(LEVEL)
    return Answer(*about, low, high, test.pvalue)


def rank_correlation(studies: pd.DataFrame, first: str, second: str) -> Answer:
    """Spearman's, with Fisher's transformation and the standard error of Bonett and Wright (2000)."""
    pairs = studies[[first, second]].dropna()
    about = (
        f"{first}:{second}",
        f"Does {NAMES[first]} predict {NAMES[second]}?",
        "rank correlation",
        len(pairs),
    )
    if len(pairs) < FEWEST_STUDIES or pairs.nunique().min() < 2:
        return Answer(*about)
    estimate = stats.spearmanr(pairs[first], pairs[second]).statistic
    centre, error = (
        np.arctanh(np.clip(estimate, -0.9999, 0.9999)),
        np.sqrt((1 + estimate**2 / 2) / (len(pairs) - 3)),
    )
    low, high = np.tanh(stats.norm.interval(LEVEL, centre, error))
    return Answer(*about, estimate, low, high, 2 * stats.norm.sf(abs(centre) / error))


def frequencies(studies: pd.DataFrame) -> Iterator[Answer]:
    failing = studies[studies["condition_fails"] > 0]
    yield share(
        studies, "condition_holds", "Studies with an AI whose correlation given the truth is not positive"
    )
    yield share(
        studies, "condition_fails", "Studies with an AI for which that correlation is shown to be positive"
    )
    yield share(failing, "adds_though_it_fails", "Of those, studies in which such an AI is shown to add")
    yield share(studies, "ai_adds", "Studies with an AI that is shown to add to the recalibrated people")
    yield share(studies, "beats_both", "Studies with a team that is shown to beat both people and AI")


def share(studies: pd.DataFrame, column: str, question: str) -> Answer:
    """With the interval of Clopper and Pearson."""
    count, about = int((studies[column] > 0).sum()), (column, question, "share", len(studies))
    if studies.empty:
        return Answer(*about, count=0)
    low, high = stats.binomtest(count, len(studies)).proportion_ci(LEVEL)
    return Answer(*about, count / len(studies), low, high, count=count)


def kinds_of_model(studies: pd.DataFrame) -> Iterator[Answer]:
    """Welch's test between the studies that have only language models and those that have none."""
    sides = [studies[studies[kind] == studies["forecasters"]] for kind in ("language_models", "other_models")]
    for column in ("conditional_correlation", "error_correlation", "gain_over_people"):
        language, other = (side[column].dropna() for side in sides)
        question = f"Language models less other models, in {NAMES[column]}"
        about = f"language_models:{column}", question, "difference", len(language) + len(other)
        if min(language.nunique(), other.nunique()) < 2:
            yield Answer(*about)
        else:
            test = stats.ttest_ind(language, other, equal_var=False)
            low, high = test.confidence_interval(LEVEL)
            yield Answer(*about, language.mean() - other.mean(), low, high, test.pvalue)
