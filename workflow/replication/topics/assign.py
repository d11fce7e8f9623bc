"""A topic for each item, and a summary of how they were found. BERTopic is imported only if it is needed.

The files in results/topics/, of which the last three start with `<study>.` for a user's table:
- `<study>.csv`: each item's topic, and its topic under each seed. A label is three distinctive words.
- `summary.csv`: counts, and the mean and least adjusted Rand index between seeds.
- `clusterings.json`: the clusters used.
- `this_build.json`: this build's own run, and its mean index against the first five seeds on record.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import pandas as pd

from complementarity.errors import InputError
from replication.topics.recorded import Record, as_clustering, as_labels, fingerprint

MAX_DOCUMENTS = 50_000  # about an hour of embedding on one core
MIN_DOCUMENTS = 16  # UMAP looks at 15 neighbours
REFITTED_SEEDS = 5  # of those on record, to compare this build with it
SUMMARY = ["corpus", "documents", "topics", "outliers", "mean_adjusted_rand", "min_adjusted_rand", "method"]


@dataclass(frozen=True)
class Settings:
    embedding_model: str
    revision: str
    min_topic_size: int
    seed: int
    stability_seeds: int


@dataclass(frozen=True)
class Topics:
    """`by_item` has a `topic`, missing for an outlier or an item with no text. BERTopic adds a column for
    each seed, the clusterings behind them, and `this_build`: how its run here compares with those."""

    by_item: pd.DataFrame
    summary: dict[str, object]
    clusterings: Record = field(default_factory=dict)
    this_build: dict[str, float] = field(default_factory=dict)


def topics_of_table(forecasts: pd.DataFrame, settings: Settings, record: Record, threads: int = 1) -> Topics:
    """A table's own topics if it has any, and otherwise those of its texts."""
    items = forecasts.reindex(columns=["item", "topic", "text"]).groupby("item").first()
    if items.topic.notna().any():
        return Topics(
            items[["topic"]], {"topics": items.topic.nunique(), "method": "the table's topic column"}
        )
    if items.text.isna().all():
        return Topics(items[["topic"]], {"topics": 0, "method": "none: no topic or text column"})
    return topics_of_texts(items.text, settings, record, threads)


def topics_of_corpora(
    corpora: Mapping[str, pd.Series], settings: Settings, record: Record, threads: int = 1
) -> dict[str, Topics]:
    """Corpora with the same texts share one fit, which only the first of them summarises."""
    found, by_text = {}, dict[frozenset[str], pd.DataFrame]()
    for name, texts in corpora.items():
        if (documents := frozenset(texts)) in by_text:
            found[name] = Topics(by_text[documents].loc[texts].set_axis(texts.index), {})
        else:
            found[name] = topics_of_texts(texts, settings, record, threads)
            by_text[documents] = found[name].by_item.set_axis(texts).groupby(level=0).first()
    return found


def topics_of_texts(texts: pd.Series, settings: Settings, record: Record, threads: int = 1) -> Topics:
    """Each distinct text is one document; sorted, as their order can change the clusters.

    BERTopic always runs, but a seed's clustering comes from the `record` if it is there.
    """
    documents = sorted({text for text in texts.dropna() if text.strip()})
    if len(documents) > MAX_DOCUMENTS:
        raise InputError(
            f"{len(documents):,} distinct texts are more than BERTopic's limit here, {MAX_DOCUMENTS:,}. "
            "Name a `topic` column in the study instead."
        )
    if len(documents) < (needed := max(MIN_DOCUMENTS, 2 * settings.min_topic_size)):
        summary = {"documents": len(documents), "topics": 0, "method": f"none: fewer than {needed} texts"}
        return Topics(pd.DataFrame(index=texts.index, columns=["topic"], dtype="str"), summary)

    from replication.topics.model import fit_topics

    seeds = range(settings.seed, settings.seed + settings.stability_seeds + 1)
    model = settings.embedding_model, settings.revision, settings.min_topic_size
    key = fingerprint(documents, *model)
    recorded = record.get(key, {})
    to_fit = [seed for seed in seeds if seed in seeds[:REFITTED_SEEDS] or str(seed) not in recorded]
    fits = dict(zip(map(str, to_fit), fit_topics(documents, *model, to_fit, threads), strict=True))
    available = {seed: as_clustering(fit) for seed, fit in fits.items()} | recorded
    clusterings = {seed: available[seed] for seed in map(str, seeds)}
    used = {seed: as_labels(clustering, documents) for seed, clustering in clusterings.items()}
    first = str(settings.seed)
    between_seeds = agreement(combinations(used.values(), 2))
    summary = {
        "documents": len(documents),
        **sizes(used[first]),
        "mean_adjusted_rand": between_seeds.mean(),
        "min_adjusted_rand": between_seeds.min(),
        "method": "BERTopic",
    }
    with_record = agreement((fits[seed], used[seed]) for seed in fits if seed in recorded)
    this_build = {
        **sizes(fits[first]),
        "compared_seeds": len(with_record),
        **({"mean_adjusted_rand": with_record.mean()} if len(with_record) else {}),
    }
    by_text = pd.DataFrame(used).add_prefix("seed_")
    by_text.insert(0, "topic", used[first])
    return Topics(by_text.reindex(texts).set_axis(texts.index), summary, {key: clusterings}, this_build)


def sizes(labels: pd.Series) -> dict[str, int]:
    return {"topics": labels.nunique(), "outliers": int(labels.isna().sum())}


def agreement(pairs: Iterable[tuple[pd.Series, pd.Series]]) -> pd.Series:
    """The adjusted Rand index of each pair of clusterings, with outliers as one group."""
    from sklearn.metrics import adjusted_rand_score

    return pd.Series([adjusted_rand_score(a.fillna(""), b.fillna("")) for a, b in pairs])


def summary_table(corpora: Mapping[str, Topics]) -> pd.DataFrame:
    rows = [{"corpus": name, **topics.summary} for name, topics in corpora.items() if topics.summary]
    return pd.DataFrame(rows, columns=SUMMARY)


def write_summaries(corpora: Mapping[str, Topics], summary: str, clusterings: str, this_build: str) -> None:
    """Only `this_build` depends on the processor, once the clusterings are on record."""
    summary_table(corpora).to_csv(summary, index=False)
    documents = {
        clusterings: {key: seeds for each in corpora.values() for key, seeds in each.clusterings.items()},
        this_build: {name: each.this_build for name, each in corpora.items() if each.this_build},
    }
    for file, content in documents.items():
        Path(file).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
