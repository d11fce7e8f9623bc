"""The record of one model's replies: a file of JSON lines that only ever grows.

It holds no prompt. Where a reply quotes its prompt, the record holds the quotation's position instead of its
words, so it can be shared even though the prompts' sources cannot, and still gives back each reply exactly.

A line has the format's `version`, and:
- `key`: the SHA-256 of the request's model, settings, prompt and schema, without `models.DELIVERY_SETTINGS`.
  Old replies stay, so undoing a change costs nothing. Those of release 0.1.0 are found under any service
  tier, if the other delivery settings were unset or are unchanged.
- `reply`: a list of pieces, each either text or the [start, end] of a quotation in the prompt.
- `fault`: what the server reported, if anything.
- `tokens`: the counts of input and output.
"""

import fcntl
import json
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from urllib.parse import quote

from complementarity.errors import InputError
from replication.prompting.models import Request
from replication.prompting.replies import Fault, Json, Reply

VERSION = 1
SHORTEST_QUOTATION = 24  # characters: about four words

Piece = str | list[int]  # the reply's own words, or the start and end of a stretch of the prompt


class Record:
    def __init__(self, folder: Path, model: str) -> None:
        self.file = folder / f"{quote(model, safe='')}.jsonl"
        self.entries: dict[str, list[Json]] = defaultdict(list)
        self.load()

    def load(self) -> None:
        self.entries.clear()
        lines = self.file.read_bytes().splitlines() if self.file.exists() else []
        for number, line in enumerate(lines, start=1):
            try:
                entry = json.loads(line)
            except ValueError:
                logging.warning("%s, line %d: skipped, as it was not written whole.", self.file, number)
                continue
            if not isinstance(entry, dict) or entry.get("version") != VERSION:
                raise InputError(
                    f"{self.file}, line {number}: this code reads only records of version {VERSION}."
                )
            self.entries[entry["key"]].append(entry)

    def replies(self, request: Request) -> Iterator[Reply]:
        for key in request.possible_keys() if self.entries else []:
            for entry in self.entries.get(key, []):
                text = restore(entry["reply"], request.prompt)
                yield Reply(text, entry["fault"] and Fault(entry["fault"]), *entry["tokens"])

    def output_tokens(self) -> list[int]:
        """Of each reply for which the server gave a count."""
        counts = (entry["tokens"][1] for entries in self.entries.values() for entry in entries)
        return [count for count in counts if count]

    @contextmanager
    def appending(self, private: bool = False) -> Iterator[Callable[[Request, Reply], None]]:
        """Gives a function, safe in any thread, that puts a reply on the disk before it returns."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if private:  # wherever the folder lies, `git add` must pass it by
            self.file.with_name(".gitignore").write_text("*\n")
        with self.file.open("ab") as stream:
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another run is adding to {self.file}. Wait for it to end.") from None
            self.load()
            if stream.tell() and not self.file.read_bytes().endswith(b"\n"):
                stream.write(b"\n")  # a killed run left half a line, which must not spoil the next
            lock = Lock()

            def append(request: Request, reply: Reply) -> None:
                entry = {
                    "version": VERSION,
                    "key": request.key,
                    "reply": without_quotations(reply.text, request.prompt),
                    "fault": reply.fault,
                    "tokens": [reply.input_tokens, reply.output_tokens],
                }
                with lock:
                    stream.write(f"{json.dumps(entry)}\n".encode())
                    stream.flush()
                    self.entries[request.key].append(entry)
                os.fsync(stream)

            yield append


def without_quotations(text: str, prompt: str) -> list[Piece]:
    pieces: list[Piece] = []
    kept = position = 0
    while position + SHORTEST_QUOTATION <= len(text):
        start = prompt.find(text[position : position + SHORTEST_QUOTATION])
        if start < 0:
            position += 1
            continue
        length = len(os.path.commonprefix([text[position:], prompt[start:]]))  # noqa: RUF071
        pieces += [text[kept:position], [start, start + length]]
        kept = position = position + length
    return [piece for piece in [*pieces, text[kept:]] if piece]


def restore(pieces: list[Piece], prompt: str) -> str:
    return "".join(piece if isinstance(piece, str) else prompt[piece[0] : piece[1]] for piece in pieces)
