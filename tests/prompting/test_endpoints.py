"""How particular services answer, played by a server on loopback. Every model has its default settings."""

import json
import time
from email.utils import formatdate

import pytest
import yaml
from openai.types import ChatModel
from prompting.scripted import (
    CALLS_PER_QUESTION,
    ROOT,
    completion,
    error,
    experiment,
    limits,
    prompt_of,
    valid,
)

from complementarity.errors import InputError
from replication.prompting.asking import ask
from replication.prompting.client import LONGEST_WAIT, headers
from replication.prompting.models import Model
from replication.prompting.replay import replay

PRESETS = yaml.safe_load((ROOT / "config.yaml").read_bytes())["prompting"]["models"]
SPENT = "spending limit or credit is used up"
ANSWER = '{"forecast": 0.25, "reasoning": "Ice."}'


def openrouter(code, message, status=None, **metadata):
    return status or code, {"error": {"code": code, "message": message, "metadata": metadata}}, {}


def through_openrouter(message):
    raw = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    return openrouter(400, "Provider returned error", raw=json.dumps(raw), provider_name="Anthropic")


def anthropic(status, kind, message, **fields):
    return status, {"type": "error", "error": {"type": kind, "message": message, **fields}}, {}


def vllm(message, param=None, flat=False):
    """Older releases give the error's fields at the top."""
    fields = {"message": message, "type": "BadRequestError", "param": param, "code": 400}
    return 400, {"object": "error", **fields} if flat else {"error": fields}, {}


def ended(finish, content="", **fields):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish, **fields}]}, {}


def test_claude_through_openrouter_is_sent_no_limits_but_is_held_to_them(server, load):
    def claude(body):
        if any(f'"{limit}"' in json.dumps(body["response_format"]) for limit in ("minimum", "maximum")):
            return through_openrouter("For 'number' type, properties maximum, minimum are not supported")
        return valid(body)

    server.script, server.default = [completion('{"forecast": 25, "reasoning": ""}')], claude
    ask([load()], limits())
    assert len(server.bodies) == CALLS_PER_QUESTION + 1
    assert replay([load()]).forecasts.ai.between(0, 1).tolist() == [True] * 10


def test_a_server_that_takes_no_schema_is_asked_without_one(server, load):
    refusal = error(400, "invalid_request_error", "This response_format type is unavailable now")
    server.default = lambda body: refusal if "response_format" in body else valid(body)
    for _ in range(2):
        ask([load(concurrency=1)], limits())
    assert len(server.bodies) == CALLS_PER_QUESTION + 1
    assert len(replay([load()]).forecasts) == 10


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{ANSWER}\n```",
        f"Here is my forecast:\r\n\r\n```\r\n{ANSWER}\r\n```\r\n\r\nI weighed {{ice}} most.",
        f'<think>Perhaps {{"forecast": 0.9, "reasoning": "Sun."}}</think>\n{ANSWER}',
        ANSWER.replace("Ice.", "Ice.\nMore ice."),
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": ANSWER}],
    ],
    ids=["fenced", "among sentences", "after a draft", "a broken line", "in parts"],
)
def test_a_valid_reply_in_any_wrapping_is_bought_once(server, load, content):
    server.default = completion(content)
    for _ in range(2):
        ask([load(only="baseline")], limits())
    assert len(server.bodies) == 1
    assert replay([load(only="baseline")]).forecasts.ai.tolist() == [0.25]


TOO_LONG = "This model's maximum context length is 4096 tokens. However, your request has 5000 input tokens."
MODERATION = {"reasons": ["violence"], "flagged_input": "ferry 1", "provider_name": "P", "model_slug": "m"}


@pytest.mark.parametrize(
    "rejection",
    [
        vllm(TOO_LONG, "input_tokens"),
        vllm(TOO_LONG, flat=True),
        vllm("The decoder prompt (length 5000) is longer than the maximum model length of 4096."),
        through_openrouter("prompt is too long: 210000 tokens > 200000 maximum"),
        (400, {"error": {"code": 400, "message": "Too big.", "type": "exceed_context_size_error"}}, {}),
        (413, b"<h1>Request Entity Too Large", {}),
        openrouter(403, "No.", **MODERATION),
        openrouter(403, "No.", error_type="content_policy_violation"),
        openrouter(403, "Request blocked: prompt injection patterns detected"),
        openrouter(403, "No.", status=200, **MODERATION),
    ],
)
def test_a_prompt_that_is_too_long_or_moderated_is_missing_and_the_run_goes_on(server, load, rejection):
    server.default = lambda body: rejection if "ferry 1" in prompt_of(body) else valid(body)
    ask([load(4, only="baseline")], limits())
    server.bodies.clear()
    ask([load(4, only="baseline")], limits())
    assert not server.bodies
    calls = replay([load(4, only="baseline")]).calls
    assert calls[["answered", "missing_rejected"]].values.tolist() == [[3, 1]]
    assert "ferry" not in load().record.file.read_text()


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (vllm(f"'max_completion_tokens' is too large: 25000. {TOO_LONG}"), "leaves no room for a prompt"),
        (vllm("top_k must be at least 1."), "check `model` and `settings`"),
        (openrouter(403, "Key limit exceeded"), "Key limit exceeded"),
        (openrouter(402, "Insufficient credits"), SPENT),
        (openrouter(402, "Insufficient credits", status=200), SPENT),
        (openrouter(402, "Too costly", reason="weight_exceeds_budget"), SPENT),
        *[
            (openrouter(403, "Budget limit exceeded", limit_source=f"openrouter_{source}"), SPENT)
            for source in ("guardrail_budget", "workspace_budget", "key_limit")
        ],
        (openrouter(403, "Not allowed", error_type="permission_denied"), "needs a key"),
        *[
            (anthropic(status, kind, f"You have reached your {whose}API usage limits."), SPENT)
            for status, kind, whose in [
                (400, "invalid_request_error", "specified "),
                (400, "invalid_request_error", "specified workspace "),
                (429, "rate_limit_error", ""),
            ]
        ],
        (
            anthropic(429, "rate_limit_error", "No.", details={"error_code": "enforced_spend_limit_reached"}),
            SPENT,
        ),
        (error(429, "project_spend_limit_exceeded"), SPENT),
        ((307, b"", {"Location": "/elsewhere"}), "redirects"),
    ],
)
def test_an_error_that_would_meet_every_prompt_is_recorded_against_none(server, load, refusal, remedy):
    server.default = refusal
    with pytest.raises(InputError, match=remedy):
        ask([load(3, concurrency=1, settings={"max_completion_tokens": 25000})], limits())
    assert len(server.bodies) == 1
    assert not load().record.entries


@pytest.mark.parametrize(
    "outage",
    [
        openrouter(502, "Provider returned error", status=200),
        openrouter(429, "Rate limited upstream", status=200),
        (200, {"error": {"code": "server_error", "message": "Down."}, **completion("")[1]}, {}),
        (200, {"error": "Down."}, {}),
        ended("error", '{"forecast": 0.', error={"code": 502, "message": "Provider disconnected"}),
        ended("error", ANSWER),
        ended(None),
    ],
)
def test_an_outage_inside_a_200_is_retried_and_never_recorded(server, load, outage):
    server.default = outage
    with pytest.raises(InputError, match="unanswered"):
        ask([load(only="baseline")], limits())
    assert not load().record.entries
    server.script, server.default = [outage] * 3, completion(ANSWER)
    ask([load(only="baseline")], limits())
    assert replay([load(only="baseline")]).forecasts.ai.tolist() == [0.25]


def test_an_error_of_null_is_no_error(server, load):
    server.default = 200, {"error": None, **ended("stop", ANSWER, error=None)[1]}, {}
    ask([load(only="baseline")], limits())
    assert replay([load(only="baseline")]).forecasts.ai.tolist() == [0.25]


@pytest.mark.parametrize(
    ("hint", "seconds"),
    [
        ({"Retry-After": "137"}, 137),
        ({"Retry-After": "2.5"}, 2.5),
        ({"retry-after-ms": "1250"}, 1.25),
        ({"retry-after-ms": "1250", "Retry-After": "2"}, 1.25),
        ({"retry-after-ms": "soon", "Retry-After": "2"}, 2),
        ({"Retry-After": "1e99"}, LONGEST_WAIT),
        *[({"Retry-After": nonsense}, 0) for nonsense in ["-3", "nan", "later"]],
    ],
)
def test_the_client_waits_as_long_as_it_is_asked_to(server, load, waits, hint, seconds):
    server.script = [error(429, headers=hint)]
    ask([load(only="baseline")], limits())
    assert waits == [pytest.approx(seconds, abs=0.001)]


@pytest.mark.parametrize(
    "cause", [{"reason": "in_flight_budget_exhausted"}, {"limit_source": "openrouter_in_flight_budget"}]
)
def test_money_that_is_held_for_other_requests_is_waited_for(server, load, waits, cause):
    status, body, _ = openrouter(402, "Retry after in-flight requests settle.", **cause)
    server.script, server.default = [(status, body, {"Retry-After": "120"})], completion(ANSWER)
    ask([load(only="baseline")], limits())
    assert waits == [120]
    assert replay([load(only="baseline")]).forecasts.ai.tolist() == [0.25]


def test_a_wait_can_be_given_as_a_date(server, load, waits):
    server.script = [error(503, headers={"Retry-After": formatdate(time.time() + 300, usegmt=True)})]
    ask([load(only="baseline")], limits())
    assert 200 < waits[0] <= 300


@pytest.fixture
def openai_account(monkeypatch):
    for variable in ["API_KEY", "ORG_ID", "PROJECT_ID"]:
        monkeypatch.setenv(f"OPENAI_{variable}", f"private-{variable}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team")


def test_nothing_of_an_openai_account_reaches_another_server(server, load, openai_account):
    ask([load(only="baseline")], limits())
    assert len(server.headers) == 1
    assert "private" not in json.dumps([server.headers, server.bodies])


@pytest.mark.parametrize(
    ("url", "told"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://api.openai.com.example/v1", False),
        ("https://gateway.example/api.openai.com", False),
    ],
)
def test_openai_itself_is_told_which_account_to_bill(openai_account, url, told):
    sent = headers(Model("mine", "m", url, "2024-01-01"))  # builds them, and sends nothing
    account = [sent.get("OpenAI-Organization"), sent.get("OpenAI-Project")]
    assert account == (["private-ORG_ID", "private-PROJECT_ID"] if told else [None, None])


def test_a_model_that_is_shut_down_is_refused_before_any_call(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)  # so that no fault here could send a request
    preset = dict(PRESETS["gpt-5"])
    run = experiment(tmp_path, preset.pop("base_url"), **preset)
    ask([run], limits(max_calls=0))
    assert "shut gpt-5-2025-08-07 down on 2026-12-11" in capsys.readouterr().out
    with pytest.raises(InputError, match=r"2026-12-11.*Name another model"):
        ask([run], limits())


def test_the_hosted_preset_is_a_name_that_openais_own_package_knows():
    assert PRESETS["gpt-6.1-terra"]["model"] in ChatModel.__args__
