"""Claims of appendix B.5, about Table 2."""

from collections.abc import Iterator

import pandas as pd

from replication.claims.claim import Claim
from replication.claims.empirical import span

MONOTONE = 1 - 1e-9  # a rank correlation of 1, but for rounding
PRICE_CLOSE = ["price", "close"]
CONCLUSIONS = ["both_signs", "not_monotone", "price_close_gains"]
SEED_COLUMNS = [
    *("study", "forecaster", "seed", "topics", "fitted_topics"),
    *("median_delta", "rank_correlation", "price_close_delta", *CONCLUSIONS),
]
NAMED_TOPICS = [  # study, words of the topic's label, the paper's name for it, and its Δ
    ("forecastbench", PRICE_CLOSE, "price/close", -0.165),
    ("forecastbench_as_published", PRICE_CLOSE, "price/close", -0.165),
    ("tess", ["misconduct"], "sexual misconduct credibility", 0.00718),
]


def shift_claims(table_2: pd.DataFrame) -> Iterator[Claim]:
    fitted = table_2.dropna(subset="delta_mean")
    for study, words, name, published in NAMED_TOPICS:
        delta = deltas_of(fitted[fitted["study"] == study], words)
        claim = Claim(
            "B.5",
            f"The sign of Δ for {name}, on {study}",
            f"{published:+g}",
            "The same for every public forecaster",
        )
        agrees = delta * published > 0
        ours = f"{span(delta, 4)}; the same sign for {agrees.sum()} of {len(delta)}"
        yield claim.found(ours, agrees.all()) if len(delta) else claim
    yield Claim(
        "Table 2",
        "The sizes of those two Δ",
        "-0.165 and +0.00718",
        "Needs the authors' forecasts and their topic assignments",
    )

    papers = fitted[fitted["study"].isin(["forecastbench", "tess"])]
    claim = Claim(
        "B.5",
        "Some topics lose from the shift and others gain",
        "both signs",
        "Δ takes both signs on ForecastBench and on TESS",
    )
    deltas = papers.groupby("study")["delta_mean"]
    ours = "; ".join(f"{span(values, 4)} on {study}" for study, values in deltas)
    yield claim.found(ours, ((deltas.min() < 0) & (deltas.max() > 0)).all()) if deltas.ngroups == 2 else claim

    claim = Claim(
        "B.5",
        "Δ is not monotone in the size of the coupling shift",
        "not monotone",
        "No forecaster's rank correlation is 1 or -1",
    )
    ranks = pd.Series(
        [rank_correlation(rows) for _, rows in papers.groupby(["study", "forecaster"])]
    ).dropna()
    ours = f"rank correlations of {span(ranks)}"
    yield claim.found(ours, (ranks.abs() < MONOTONE).all()) if len(ranks) else claim


def topic_seeds(by_seed: pd.DataFrame) -> pd.DataFrame:
    """What Table 2 concludes for each forecaster under each of BERTopic's seeds. Empty where untestable."""
    found = []
    for case, topics in by_seed.groupby(["study", "forecaster", "seed"], sort=False):
        fitted = topics.dropna(subset="delta_mean")
        delta, rank = fitted["delta_mean"], rank_correlation(fitted)
        price_close = deltas_of(fitted, PRICE_CLOSE).mean()
        conclusions = [
            delta.min() < 0 < delta.max() if len(delta) > 1 else None,
            abs(rank) < MONOTONE if pd.notna(rank) else None,
            price_close < 0 if pd.notna(price_close) else None,
        ]
        found.append([*case, len(topics), len(fitted), delta.median(), rank, price_close, *conclusions])
    return pd.DataFrame(found, columns=SEED_COLUMNS)


def deltas_of(rows: pd.DataFrame, words: list[str]) -> pd.Series:
    """Δ of the topics whose label has all these words."""
    return rows.loc[[all(word in topic for word in words) for topic in rows["topic"]], "delta_mean"]


def rank_correlation(rows: pd.DataFrame) -> float:
    """Of Δ with the size of the coupling shift."""
    return rows["delta_mean"].rank().corr(rows["coupling_shift"].abs().rank())
