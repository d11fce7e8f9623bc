"""What a server's response means. Services that take the same request differ in how they say no."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from replication.prompting.replies import Fault, Json, Reply

PASSING_STATUSES = {408, 409, 429}  # and every 5xx
INVALID_STATUSES = {400, 413, 422}
NAMING_FIELDS = ["code", "type", "error_code", "error_type", "reason", "limit_source"]
# The errors that concern one prompt, as OpenAI, Azure, llama.cpp and OpenRouter name them.
PROMPT_ERRORS = {
    *["context_length_exceeded", "exceed_context_size_error", "string_above_max_length"],
    *["content_filter", "content_policy_violation", "invalid_prompt", "refusal"],
}
# vLLM, Anthropic, Gemini and others give no such name, only a sentence.
TOO_LONG = re.compile(
    r"context (length|window|size)|maximum model length|max_model_len|(prompt|input).{0,40} too long"
    r"|input token count|reduce the length",
    re.IGNORECASE,
)
CONTEXT_LENGTH = re.compile(r"(?:context length is(?: only)? |max_model_len\D{1,20})(\d+)")
# OpenRouter's moderation and its guardrails, which share their status with a key that is not allowed.
MODERATED = re.compile(r"flagged_input|requires moderation|input was flagged|'Request blocked")
# A spent balance or budget, as OpenAI, OpenRouter and Anthropic name it. It comes as a 400, 402, 403 or 429.
MONEY_ERRORS = {
    *["insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded"],
    *[f"{scope}_spend_limit_exceeded" for scope in ("organization", "project", "api_key")],
    *["openrouter_guardrail_budget", "openrouter_workspace_budget", "openrouter_key_limit"],
    "enforced_spend_limit_reached",
}
# Anthropic's chat completions may give only the sentence.
SPENT = re.compile(r"reached your (specified )?(workspace )?API usage limits|credit balance is too low")
# OpenRouter's 402 for money that is only held for other requests.
HELD_FOR_OTHERS = {"in_flight_budget_exhausted", "openrouter_in_flight_budget"}
FORMAT = re.compile(r"response.format|schema|structured.output", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    """An error that a server reported, in the status line or in the body of a 200."""

    status: int
    said: str
    names: frozenset[str] = frozenset()  # its code, type and cause

    @property
    def out_of_money(self) -> bool:
        return bool(self.status == 402 or self.names & MONEY_ERRORS or SPENT.search(self.said))

    @property
    def passing(self) -> bool:
        busy = self.status >= 500 or self.status in PASSING_STATUSES
        return (busy and not self.out_of_money) or bool(self.names & HELD_FOR_OTHERS)

    @property
    def concerns_the_prompt(self) -> bool:
        """Any other error that does not pass would meet every prompt."""
        return bool(
            self.names & PROMPT_ERRORS
            or self.status == 413
            or (self.status in INVALID_STATUSES and TOO_LONG.search(self.said))
            or (self.status == 403 and MODERATED.search(self.said))
        )

    @property
    def concerns_the_format(self) -> bool:
        return self.status in INVALID_STATUSES and bool(FORMAT.search(self.said))

    @property
    def context_length(self) -> float:
        stated = CONTEXT_LENGTH.search(self.said)
        return int(stated[1]) if stated else math.inf


def read_response(status: int, content: object) -> Reply | Failure:
    """`content` is the body as JSON, or as text if it is not JSON."""
    if status != 200:
        return read_error(status, content.get("error") or content if isinstance(content, dict) else content)
    match content:
        case {"error": error} if error:
            return read_error(status_within(error), error)
        case {"choices": [{"error": error}, *_]} if error:
            return read_error(status_within(error), error)
        case {"choices": [{"finish_reason": "error" | "abort" | "insufficient_system_resource" as end}, *_]}:
            return Failure(502, f"The reply ended with finish_reason {end!r}.")
        case {"choices": [{"message": dict()} as choice, *_], "usage": dict(usage)}:
            return read_choice(choice, usage)
        case {"choices": [{"message": dict()} as choice, *_]}:
            return read_choice(choice, {})
    return Failure(502, "The response is not a chat completion.")


def status_within(error: object) -> int:
    """OpenRouter sends its 200 before the model has answered, and gives the true status as the code."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch(r"[45]\d\d", code) else 502


def read_error(status: int, error: object) -> Failure:
    if not isinstance(error, dict):
        return Failure(status, str(error))
    parts = [part for part in (error, error.get("metadata"), error.get("details")) if isinstance(part, dict)]
    names = frozenset(str(part.get(field)) for part in parts for field in NAMING_FIELDS)
    return Failure(status, str(error), names)


def read_choice(choice: Json, usage: Json) -> Reply | Failure:
    text, refusal = choice["message"].get("content"), choice["message"].get("refusal")
    end = choice.get("finish_reason") or ""
    if isinstance(text, list):  # Mistral's reasoning models answer in parts
        text = "".join(part.get("text", "") for part in text if isinstance(part, dict))
    if not (text or refusal or end):
        return Failure(502, "The reply is empty, with no finish_reason.")  # a provider that is warming up
    faults = {"length": Fault.CUT, "content_filter": Fault.REFUSED, "refusal": Fault.REFUSED}
    return Reply(
        str(refusal or text or ""),
        Fault.REFUSED if refusal else faults.get(end),
        usage.get("prompt_tokens") or 0,
        usage.get("completion_tokens") or 0,
    )


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks for, given in milliseconds, in seconds or as a date. By default, 0."""
    for name, unit in [("retry-after-ms", 0.001), ("retry-after", 1)]:
        with suppress(ValueError):
            if (seconds := float(headers.get(name, "")) * unit) >= 0:
                return seconds
    with suppress(ValueError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return 0
