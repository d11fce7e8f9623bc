import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from mirror import find_mirror
from official_archive import GPT_5, mirrored_sets, pack

from replication.studies.forecasts import read_csv
from replication.studies.sources import sha256

pytestmark = pytest.mark.workflow


def test_topics_follow_the_sources_and_include_price_close(reference):
    topics = read_csv(reference / "results/topics/forecastbench_as_published.csv")
    stocks = topics[topics.item.str.startswith("yfinance/")].topic
    assert stocks.nunique() == 1
    assert {"price", "close"} <= set(stocks.iloc[0].split("/"))
    assert not {"the", "of", "and", "https"} & set("/".join(topics.topic).split("/"))

    summary = pd.read_csv(reference / "results/topics/summary.csv", index_col="corpus")
    assert summary.documents.to_dict() == {"forecastbench": 200, "markets": 193}
    assert 6 <= summary.topics.forecastbench <= 8
    assert summary.outliers.forecastbench == topics.topic.isna().sum() == 0
    assert summary.min_adjusted_rand.le(summary.mean_adjusted_rand).all()


def test_the_tables_use_the_record_and_this_builds_bertopic_comes_near_it(reference):
    used, recorded = (reference / f"{folder}/topics/clusterings.json" for folder in ("results", "resources"))
    assert used.read_bytes() == recorded.read_bytes()
    here = json.loads((reference / "results/topics/this_build.json").read_bytes())
    for corpus in pd.read_csv(reference / "results/topics/summary.csv").itertuples():
        assert here[corpus.corpus]["compared_seeds"] == 5
        assert here[corpus.corpus]["mean_adjusted_rand"] > 0.9 * corpus.min_adjusted_rand


@pytest.mark.parametrize("study", ["forecastbench", "forecastbench_as_published", "markets"])
def test_every_item_has_a_row_of_topics_and_a_question_has_one_topic(reference, study):
    topics = read_csv(reference / f"results/topics/{study}.csv").set_index("item").topic.fillna("outlier")
    forecasts = read_csv(reference / f"results/forecasts/{study}.csv")
    assert forecasts.item.map(topics).groupby(forecasts.cluster).nunique().eq(1).all()


def test_bertopic_finds_the_subjects_of_an_own_table(checkout):
    subjects = ["Will heavy rain or a storm hit town", "Will the football club win cup match"]
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 3)), columns=["truth", "human", "ai"])
    table["item"] = [f"{i % 2}-{i}" for i in range(40)]
    table["text"] = [f"{subjects[i % 2]} number {i}?" for i in range(40)]
    table.to_csv(checkout / "mine.csv", index=False)
    checkout.configure(studies={"mine": {"table": "mine.csv"}})

    checkout.run("results/topics/mine.csv")

    topics = read_csv(checkout / "results/topics/mine.csv").dropna()
    assert topics.topic.nunique() >= 2
    assert topics.item.str[0].groupby(topics.topic).nunique().eq(1).all()


@pytest.mark.parametrize("by_address", [False, True])
def test_an_official_set_becomes_a_forecaster_without_rerunning_bertopic(built, tmp_path, by_address):
    archive = pack(tmp_path / "sets.tar.gz", mirrored_sets(find_mirror()))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        place = f"http://127.0.0.1:{server.server_port}/sets.tar.gz" if by_address else str(archive)
        built.configure(official_forecasts={"archive": place, "sets": [GPT_5]})
        assert "find_topics" not in built.pending()
        built.run("results/forecasts/markets.csv")
        server.shutdown()

    forecasts = read_csv(built / "results/forecasts/markets.csv").pivot(
        index="item", columns="forecaster", values="ai"
    )
    assert forecasts[GPT_5].equals(forecasts["gpt-5_price"])
    assert json.loads((built / "results/forecasts/official_sets.json").read_bytes())["sha256"] == sha256(
        archive
    )
