"""One use of audit, apply or monitor. Its files are held in memory, and are on disk only while it runs."""

import logging
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from complementarity.app.fields import command
from complementarity.auditing.answer.answer import Answer
from complementarity.auditing.audit import audit, describe
from complementarity.errors import InputError
from complementarity.monitoring.monitor import monitor
from complementarity.storage.applying import combine
from complementarity.storage.files import load_rule
from complementarity.tables.description import Description
from complementarity.tables.formats.writing import write_copy
from complementarity.tables.layout import Layout

READING = {"outcomes", "current", *(each.name for each in fields(Layout))}  # the keywords of `describe`


@dataclass
class Job:
    """An audit is first only read, so that the user can check that. Then it is run `in_full`.

    Attributes:
        uploads: The files' contents, by the argument or option that takes them and then by name.
        keywords: The other options that were given.
        steps: Those that have begun.
        problem: Why it stopped, which may be a `Question`.
        results: The files that the command would write.
    """

    name: str
    uploads: dict[str, dict[str, bytes]]
    keywords: dict[str, Any] = field(default_factory=dict)
    in_full: bool = False
    worker: Thread = field(default_factory=Thread)
    steps: list[str] = field(default_factory=list)
    problem: InputError | None = None
    message: str = ""
    reading: Description | None = None
    answer: Answer | None = None
    summary: list[str] = field(default_factory=list)
    results: dict[str, bytes] = field(default_factory=dict)

    @property
    def command(self) -> str:
        named = {role: list(files) for role, files in self.uploads.items()}
        paths = [*named.pop("rule", []), *named.pop("files")]
        return command(self.name, paths, named | self.keywords)

    def start(self) -> None:
        self.problem, self.steps, self.results = None, [], {}
        self.worker = Thread(target=self._run, daemon=True)
        self.worker.start()

    def _run(self) -> None:
        with TemporaryDirectory(prefix="complementarity-") as scratch:
            given, out = Path(scratch).resolve() / "given", Path(scratch) / "out"
            try:
                given.mkdir()
                out.mkdir()
                for contents in self.uploads.values():
                    for name, content in contents.items():
                        (given / name).write_bytes(content)
                paths = {role: [given / name for name in files] for role, files in self.uploads.items()}
                files, options = paths.pop("files"), {role: each[0] for role, each in paths.items()}
                getattr(self, f"_{self.name}")(files, out, **options, **self.keywords)
                self.results = {file.name: file.read_bytes() for file in sorted(out.iterdir())}
            except MemoryError:
                self.problem = InputError("There is not enough memory for this table. Use a part of it.")
            except (InputError, OSError) as error:
                self.problem = (
                    error.with_traceback(None) if isinstance(error, InputError) else InputError(error)
                )
            except Exception as error:  # a fault of ours must not end the app, or leave its page waiting
                logging.exception("The job failed")
                self.problem = InputError(f"The program failed ({error!r}). The terminal has the details.")
            # The user knows the files by their names alone.
            message = str(getattr(self.problem, "problem", self.problem or ""))
            self.message = message.replace(repr(f"{given}{os.sep}")[1:-1], "")

    def _audit(self, files: list[Path], out: Path, **keywords: Any) -> None:
        if not self.in_full:
            self.steps.append("Reading the table")
            self.reading = describe(files, **{name: keywords[name] for name in READING & keywords.keys()})
            return
        result = audit(files, progress=self.steps.append, **keywords)
        self.steps.append("Writing the report")
        result.save(out)
        self.answer, self.reading = result.answer, result.reading

    def _apply(self, files: list[Path], out: Path, rule: Path, **keywords: Any) -> None:
        self.steps.append("Reading the table")
        combined = combine(load_rule(rule), files, **keywords)
        self.steps.append("Writing the copy")
        copy, why_csv = write_copy(files, None, combined.sheet, combined.added, combined.decimal)
        copy.rename(out / copy.name)
        self.summary = [
            "Your copy is ready.",
            f"It adds: {', '.join(combined.added.columns)}.",
            *combined.notes,
        ]
        self.summary += [f"The copy is a CSV file, because {why_csv}."] * bool(why_csv)

    def _monitor(self, files: list[Path], out: Path, rule: Path, **keywords: Any) -> None:
        self.steps.append("Reading the table")
        result = monitor(rule, files, **keywords)
        result.save(out)
        title, *lines = (line.removeprefix("- ") for line in str(result).splitlines() if line)
        self.summary = [*lines, title]
