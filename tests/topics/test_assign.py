"""BERTopic itself has an environment of its own, and is tested in tests/workflow/test_studies.py."""

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from mirror import ROOT, find_mirror

from complementarity.errors import InputError
from replication.studies.rounds import read_json
from replication.topics import assign, corpora, recorded

SETTINGS = assign.Settings("no model is loaded", "main", min_topic_size=5, seed=0, stability_seeds=1)


def test_a_tables_own_topics_pass_through():
    table = pd.DataFrame({"item": ["b", "a", "a", "c"], "topic": ["y", "x", "x", None], "text": "words"})
    topics = assign.topics_of_table(table, SETTINGS, {})
    assert topics.by_item.to_csv() == "item,topic\na,x\nb,y\nc,\n"
    assert topics.summary["topics"] == 2


@pytest.mark.parametrize(
    ("columns", "reason"), [({}, "no topic or text"), ({"text": ["hi", None]}, "fewer than 16")]
)
def test_with_too_little_text_there_are_no_topics_and_a_reason(columns, reason):
    topics = assign.topics_of_table(pd.DataFrame({"item": ["a", "b"], **columns}), SETTINGS, {})
    assert topics.by_item.to_csv() == "item,topic\na,\nb,\n"
    assert reason in assign.summary_table({"mine": topics}).method[0]


def test_too_many_texts_are_refused():
    with pytest.raises(InputError, match="`topic` column"):
        assign.topics_of_texts(pd.Series(map(str, range(assign.MAX_DOCUMENTS + 1))), SETTINGS, {})


def test_a_document_is_the_four_fields_of_the_appendix():
    folder = find_mirror() / "forecastbench/2024-07-21"
    texts, question = corpora.questions([folder]), read_json(folder / "questions.json")["questions"][0]
    assert texts.nunique() == texts.index.nunique() == 200
    assert texts.iloc[0] == "{question}\n{background}\n{resolution_criteria}\n{source_intro}".format(
        **question
    )


def test_a_market_in_two_rounds_is_one_document():
    texts = corpora.resolved_markets(sorted(find_mirror().glob("forecastbench/2025-*")))
    assert (len(texts), texts.nunique()) == (220, 193)


@settings(derandomize=True)
@given(st.lists(st.sampled_from([None, "a/b", "nan", "7"]), min_size=1))
def test_a_clustering_comes_back_from_its_record(labels):
    fit = pd.Series(labels, index=[f"text {place}" for place in range(len(labels))], dtype="str")
    assert recorded.as_labels(recorded.as_clustering(fit), list(fit.index)).equals(fit)


def test_the_record_has_every_seed_of_the_default_build_and_nothing_for_other_texts_or_settings():
    record = recorded.read_record([ROOT / "resources/topics/clusterings.json"])
    default = assign.Settings(**yaml.safe_load((ROOT / "config.yaml").read_bytes())["topics"])
    model = default.embedding_model, default.revision
    for texts in (
        corpora.questions([find_mirror() / "forecastbench/2024-07-21"]),
        corpora.resolved_markets([find_mirror() / f"forecastbench/2025-{day}" for day in ("10-26", "11-09")]),
    ):
        documents = sorted(set(texts))
        seeds = record[recorded.fingerprint(documents, *model, default.min_topic_size)]
        assert list(seeds) == [str(default.seed + more) for more in range(default.stability_seeds + 1)]
        assert recorded.fingerprint(documents[1:], *model, default.min_topic_size) not in record
        assert recorded.fingerprint(documents, *model, default.min_topic_size + 1) not in record
