"""One chat completion from an OpenAI-compatible endpoint, with back-off and within the run's cap.

It speaks plain HTTP, since OpenAI's package adds headers from the environment whichever the server is.
"""

import logging
import os
import random
from dataclasses import dataclass, field
from threading import Event, Lock

import httpx2

from complementarity.errors import InputError
from replication.prompting.experiment import Pending
from replication.prompting.models import Model
from replication.prompting.replies import Fault, Json, Reply
from replication.prompting.responses import Failure, read_response, retry_after

LONGEST_BACK_OFF = 60.0  # seconds
LONGEST_WAIT = 600.0  # when the server asks for more
CONNECT_TIMEOUT = 30.0
OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


@dataclass
class Limits:
    """Shared by every thread and model of a run."""

    max_calls: int
    timeout: float
    retries: int
    first_wait: float = 1.0
    calls: int = 0
    lock: Lock = field(default_factory=Lock)

    def take_call(self) -> bool:
        """A retry counts too: a request that timed out may still be billed."""
        with self.lock:
            allowed = self.calls < self.max_calls
            self.calls += allowed
            return allowed


class UnansweredError(Exception):
    """The server gave no reply to a request, but may to a later one."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    def __init__(self, model: Model, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self.stopped = Event()
        self.key = read_key(model)
        self.takes_schema = True
        # It follows no redirect, so a prompt goes only to the address that the user named.
        self.http = httpx2.Client(
            base_url=model.base_url,
            headers=headers(model),
            timeout=httpx2.Timeout(limits.timeout, connect=min(limits.timeout, CONNECT_TIMEOUT)),
            limits=httpx2.Limits(max_connections=model.concurrency),
        )

    def ask(self, pending: Pending) -> Reply | None:
        """None if the cap is reached or the run is stopping."""
        body = dict(pending.request.body)
        if "seed" in body:
            # With one seed for all, a retry would repeat the bad reply, and prompts would share their luck.
            body["seed"] += int(pending.request.key[:7], 16) + pending.attempt
        retry = 0
        while not self.stopped.is_set() and self.limits.take_call():
            if not self.takes_schema:
                body.pop("response_format", None)
            try:
                if reply := self.send(body):
                    return reply
            except UnansweredError as error:
                logging.warning("%s: %s", self.model.name, error)
                if retry == self.limits.retries:
                    raise
                back_off = min(self.limits.first_wait * 2**retry, LONGEST_BACK_OFF) * random.uniform(0.5, 1)
                self.stopped.wait(min(max(error.retry_after, back_off), LONGEST_WAIT))
                retry += 1
        return None

    def send(self, body: Json) -> Reply | None:
        """None if the server takes no schema, and should be asked again without."""
        try:
            response = self.http.post("chat/completions", json=body)
        except httpx2.RequestError as error:
            raise UnansweredError(f"{self.model.base_url}: {error!r}") from None
        try:
            content = response.json()
        except ValueError:
            content = response.text
        result = read_response(response.status_code, content)
        if isinstance(result, Reply):
            return result
        if result.concerns_the_prompt and not self.leaves_no_room(result):
            return Reply("", Fault.REJECTED)
        if result.passing:
            raise UnansweredError(self.quote(result), retry_after(response.headers))
        if result.concerns_the_format and "response_format" in body:
            logging.warning("%s: asking without a schema. %s", self.model.name, self.quote(result))
            self.takes_schema = False
            return None
        raise InputError(f"{self.model.name}: {self.remedy(result)} The server said: {self.quote(result)}")

    def leaves_no_room(self, failure: Failure) -> bool:
        """Then every prompt is too long, and none should be recorded as missing for it."""
        return (self.model.most_output_tokens or 0) >= failure.context_length

    def quote(self, failure: Failure) -> str:
        if failure.status == 401:  # which quotes part of the key
            return "HTTP 401"
        said = failure.said.replace(self.key, "[key]") if self.key else failure.said
        return f"HTTP {failure.status}: {said[:500]}"

    def remedy(self, failure: Failure) -> str:
        model = self.model
        if failure.out_of_money:
            return "the account's quota, spending limit or credit is used up."
        if failure.status in (401, 403):
            variable = model.key_variable
            return (
                f"the key in {variable} was refused." if variable else "it needs a key; set `key_variable`."
            )
        if failure.status == 404:
            return f"{model.base_url} has no model {model.model!r}; check `model` and `base_url`."
        if failure.status < 400:
            return f"{model.base_url} redirects or is no such endpoint; give the final address as `base_url`."
        if self.leaves_no_room(failure):
            return "the limit on output in `settings` leaves no room for a prompt; lower it."
        return "the request was refused; check `model` and `settings`."


def read_key(model: Model) -> str:
    if model.key_variable is None:
        return ""
    key = os.environ.get(model.key_variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise InputError(f"{model.name}: set the environment variable {model.key_variable} to your API key.")
    return key


def headers(model: Model) -> dict[str, str]:
    """Only OpenAI is told whose OpenAI account to bill. Some keyless servers still want a token."""
    account = {header: os.environ.get(variable, "").strip() for header, variable in OPENAI_ACCOUNT.items()}
    return {
        "Authorization": f"Bearer {read_key(model) or 'none'}",
        **{header: value for header, value in account.items() if value and model.at_openai},
    }
