"""The live markets and a user's own table: what is sent, and how the replies enter an audit."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from mirror import find_mirror
from prompting.scripted import PROMPTS, ROOT, completion, deals, limits, prompt_of

from complementarity import audit, load_rule
from complementarity.errors import InputError
from complementarity.ledger import Ledger
from replication.prompting import studies
from replication.prompting.asking import ask
from replication.prompting.auditing import audit_replies, with_replies
from replication.prompting.experiment import Experiment, read_experiments
from replication.prompting.models import Model
from replication.prompting.own_questions import item_names, read_own, write_questions
from replication.prompting.record import Record
from replication.prompting.replay import begun, replay
from replication.publication.contents import portable
from replication.studies.forecasts import as_forecasts
from replication.studies.loading import read_study, study_files

TEMPLATE = "Will this deal close? {{ text }}"


@pytest.fixture(scope="module")
def markets(tmp_path_factory):
    mirror, file = find_mirror(), tmp_path_factory.mktemp("markets") / "markets_live.csv"
    table = read_study("markets_live", study_files("markets_live", mirror), Ledger())
    table.to_csv(file, index=False)
    questions = sorted(mirror.glob("forecastbench/202[56]-*/questions.json"))
    return table, studies.markets_live(PROMPTS / "markets_live", file, *questions)


def test_every_market_of_a_round_with_texts_is_an_item_at_the_studys_price(markets):
    table, study = markets
    rounds = ["2025-10-26", "2025-11-09", "2026-03-01", "2026-03-15", "2026-03-29"]
    expected = table[table.time.isin(rounds)]
    assert {(item.name, item.human) for item in study.items} == set(
        zip(expected.item, expected.human, strict=True)
    )
    assert all(item.name.endswith(f"@{item.leaks_from}") for item in study.items)


def test_the_strategies_that_need_no_rationales_apply_and_three_see_the_price(markets):
    _, study = markets
    item = next(item for item in study.items if item.human not in (0, 0.5, 1))
    prompts = {strategy.name: "".join(strategy.preview(item)) for strategy in study.strategies}
    assert {file.stem for file in PROMPTS.glob("forecastbench/*.toml")} - set(prompts) == {"human_divergent"}
    priced = {name for name, text in prompts.items() if f"probability of {item.human:.3f}" in text}
    assert priced == {"direct_correction", "negative_correlation", "two_stage_correction"}


def test_rounds_before_a_cut_off_are_flagged_and_kept_out_of_the_audit(markets, server, tmp_path, capsys):
    table, study = markets
    model = Model("recent", "m", server.url, "2026-03-01", sample={"size": 40, "seed": 0})
    run = Experiment(model, [study.keeping(["baseline"])], Record(tmp_path, "m"), 3)
    ask([run], limits())
    replies = replay([run]).forecasts
    early = replies.item.str[-10:] <= "2026-03-01"
    assert 0 < early.sum() < 40
    assert replies.may_leak.equals(early)
    assert f"{early.sum()} of the items may leak" in capsys.readouterr().out

    forecasts = as_forecasts(table)
    items = list(forecasts.labels["item"].values())
    joined = with_replies(forecasts, items, replies)
    assert set(joined.ai) == {*table.forecaster, "recent/baseline"}
    audited = pd.Series(joined.ai["recent/baseline"], items).dropna()
    assert audited.to_dict() == replies[~early].set_index("item").ai.to_dict()


class Own:
    """A user's table, taken through the steps of the workflow."""

    def __init__(self, folder, url, frame, template=TEMPLATE, published=False, strategies=None, **options):
        frame.to_csv(folder / "deals.csv", index=False)
        self.reading = read_own(folder / "deals.csv", {"table": "deals.csv", "text": "notes", **options})
        write_questions("deals", self.reading, template, published, folder / "questions.json")
        source = {"reader": "own", "prompts": PROMPTS / "own", "replies": str(folder / "private")}
        model = {"model": "m", "base_url": url, "training_cutoff": "2025-01-15"}
        self.experiments = read_experiments(
            {"deals": {**source, "models": ["mine"], "strategies": strategies}},
            {"items_deals": [str(folder / "questions.json")]},
            {"mine": model, "other": {**model, "model": "other"}},
            attempts=3,
        )

    def audit(self, folder, alpha=0.05):
        table = self.reading.forecasts
        return audit_replies(table, item_names(table), replay(self.experiments), alpha, folder)


@pytest.fixture
def own(tmp_path, server):
    return lambda *arguments, **options: Own(tmp_path, server.url, *arguments, **options)


def test_the_estimate_shows_what_is_then_sent(own, server, tmp_path, capsys):
    study, preview = own(deals()), tmp_path / "to_send.jsonl"
    ask(study.experiments, limits(max_calls=0), preview)
    shown = capsys.readouterr().out
    assert not server.bodies
    assert f"mine: 42 calls to {server.url}" in shown
    assert "your column 'notes' and your people's forecasts" in shown
    assert f"| Will this deal close? {deals().notes[0]}" in shown

    ask(study.experiments, limits())
    previewed = {json.loads(line)["prompt"] for line in preview.read_text().splitlines()}
    sent = set(map(prompt_of, server.bodies))
    assert {body["model"] for body in server.bodies} == {"m"}
    assert len(sent) == len(previewed) == 42
    assert all("[its earlier " in prompt for prompt in previewed - sent)


def test_only_the_text_and_the_human_forecast_reach_a_prompt(own):
    def prompts(frame):
        (study,) = own(frame).experiments[0].studies
        return {each.name: [list(each.preview(item)) for item in study.items] for each in study.strategies}

    frame, before = deals(), prompts(deals())
    assert prompts(frame.assign(outcome=1 - frame.outcome, ai=1 - frame.ai, margin="other")) == before
    after = prompts(frame.assign(human=1 - frame.human))
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"direct_correction", "negative_correlation", "two_stage_correction"}


def test_text_stays_text_and_new_rows_and_outcomes_buy_only_what_is_new(own, server):
    frame = deals(12).assign(outcome=[0, 1] * 5 + [None] * 2)
    frame.loc[0, "notes"], frame.loc[1, "notes"] = "{{ 6 * 7 }} €\r\n{% raw %}", None
    ask(own(frame[:11], strategies=["baseline"]).experiments, limits())
    assert len(server.bodies) == 10
    assert sum("{{ 6 * 7 }} €\n{% raw %}" in prompt_of(body) for body in server.bodies) == 1
    ask(own(frame[::-1].fillna({"outcome": 1}), strategies=["baseline"]).experiments, limits())
    assert len(server.bodies) == 11


def test_a_quantity_has_no_limits(own, server):
    sold = np.array([120, 340, 90, 560, 210, 430])
    frame = deals().assign(
        outcome=sold, human=np.add(sold, [5, -20, 11, 40, -9, 3]), ai=np.add(sold, [-7, 9, 4, -30, 12, 8])
    )
    server.default = completion('{"forecast": 1250.5, "reasoning": ""}')
    study = own(frame, strategies=["direct_correction"])
    ask(study.experiments, limits())
    assert replay(study.experiments).forecasts.ai.tolist() == [1250.5] * 6
    assert not any("from 0 to 1" in prompt_of(body) for body in server.bodies)


@pytest.mark.parametrize(
    ("published", "dated", "leaks"),
    [(False, True, [False] * 6), (True, True, [True] * 3 + [False] * 3), (True, False, [True] * 6)],
)
def test_published_outcomes_may_leak_unless_dated_after_the_cut_off(own, published, dated, leaks):
    dates = {"date": pd.date_range("2025-01-01", periods=6, freq="7D")} if dated else {}
    study = own(deals().assign(**dates), published=published, strategies=["baseline"])
    ask(study.experiments, limits())
    assert replay(study.experiments).forecasts.may_leak.tolist() == leaks


def test_git_passes_over_the_replies_wherever_they_are_kept(own, tmp_path):
    ask(own(deals(), strategies=["baseline"]).experiments, limits())
    assert (tmp_path / "private/m.jsonl").exists()
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    status = subprocess.check_output(["git", "status", "--short"], cwd=tmp_path, text=True)
    assert "deals.csv" in status
    assert "private" not in status


def test_the_deposits_settings_hold_no_template_even_if_tables_are_included():
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    public = {"markets_live": {"send_to": ["llama-3.3-70b"]}}
    config["prompting"]["studies"] = {**public, "deals": {"template": TEMPLATE, "send_to": []}}
    config["archive"]["include_own_tables"] = True
    settings, _ = portable(config, "unused")
    assert settings["prompting"]["studies"] == public


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"template": "Will it close? {text}"}, "must hold {{ text }}"),
        ({"template": "{{ text }} {{ outcome }}"}, "and no other field"),
        ({"template": "{{ text"}, "unexpected end"),
        ({"text": "outcome", "truth": "outcome"}, "outcome"),
        ({"strategies": ["basline"]}, "unknown strategy 'basline'; choose from baseline"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(own, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        own(deals(), **options)


def informed_unless_contrarian(body):
    prompt = prompt_of(body)
    deal, odds = re.search(r"Deal (\d+) has odds of ([\d.]+\d)", prompt).groups()
    forecast = np.random.default_rng(int(deal)).random() if "unreasonable" in prompt else float(odds)
    return completion(json.dumps({"forecast": forecast, "reasoning": ""}))


def test_the_audit_finds_the_prompt_that_helps_with_alpha_shared_among_all(own, server, tmp_path):
    server.default = informed_unless_contrarian
    frame = deals(203)
    study = own(frame.assign(outcome=frame.outcome[:200]), strategies=["contrarian", "baseline"])
    assert "No audit" in study.audit(tmp_path / "before")
    assert not begun(study.experiments, asked=[])
    ask(study.experiments, limits())
    summary = study.audit(tmp_path / "after")

    names = ["ai", "mine/baseline", "mine/contrarian"]
    by_hand = audit(tmp_path / "after/table.csv", ai=names)
    assert by_hand.best.name == "mine/baseline"
    assert [by_hand[name].rule.ai_weight > 0 for name in names] == [False, True, False]
    saved = json.loads((tmp_path / "after/audit/audit.json").read_bytes())
    assert {each["name"]: tuple(each["gain_bounds"]) for each in saved["forecasters"]} == {
        name: pytest.approx(by_hand[name].rule.gain_bounds) for name in names
    }
    unshared = audit(tmp_path / "after/table.csv", ai="mine/baseline")
    assert by_hand.best.rule.gain_bounds[0] < unshared.best.rule.gain_bounds[0]
    assert "mine/baseline" in summary
    open_deals = load_rule(tmp_path / "after/audit").apply(pd.read_csv(tmp_path / "after/table.csv"))[200:]
    assert open_deals.truth.isna().all()
    assert (open_deals.combined != open_deals.human).all()


def test_a_table_needs_no_ai_of_its_own(own, tmp_path):
    study = own(deals().drop(columns="ai"), strategies=["baseline"], ai="")
    ask(study.experiments, limits())
    study.audit(tmp_path / "out")
    assert list(pd.read_csv(tmp_path / "out/table.csv"))[-3:] == ["truth", "human", "mine/baseline"]
