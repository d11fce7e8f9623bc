"""The forms' fields, which are the command's own options, and the command that a job stands for."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from complementarity.auditing.settings import CHOICES
from complementarity.errors import InputError, option
from complementarity.tables.describing import Column

NOT_OFFERED = ("context", "rule", "files", "out", "json")


@dataclass(frozen=True)
class Field:
    name: str
    kind: Any
    default: Any
    metavar: str
    help: str
    group: str

    @property
    def is_file(self) -> bool:
        """Then it is only ever an upload, so that a page cannot name a file on this machine."""
        return Path in get_args(self.kind)

    @property
    def is_list(self) -> bool:
        return list[str] in get_args(self.kind)

    @property
    def is_number(self) -> bool:
        return bool({int, float} & {self.kind, *get_args(self.kind)})

    @property
    def choices(self) -> Sequence[str]:
        is_spelt_out = "|" in self.metavar and self.metavar.islower()
        return CHOICES.get(self.name, self.metavar.split("|") if is_spelt_out else ())

    def text(self, keywords: Mapping[str, Any]) -> str:
        """Its value as the form shows it. A list has a line for each item."""
        value = keywords.get(self.name, self.default)
        if isinstance(value, bool):
            return "on" if value and self.kind is bool else ""
        return "\n".join(
            map(str, value if isinstance(value, list | tuple) else [] if value is None else [value])
        )

    def value(self, text: str) -> Any:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        try:
            return TypeAdapter(self.kind).validate_python(lines if self.is_list else text.strip())
        except ValidationError:
            raise InputError(f"{option(self.name)} cannot be {text!r}.") from None


def fields_of(subcommand: Callable[..., None], groups: Sequence[str]) -> dict[str, Field]:
    """In the order of their `groups`, as in --help."""
    found = []
    for name, parameter in signature(subcommand).parameters.items():
        if name not in NOT_OFFERED:
            kind, about = get_args(parameter.annotation)
            found.append(
                Field(name, kind, parameter.default, about.metavar or "", about.help, about.rich_help_panel)
            )
    return {each.name: each for each in sorted(found, key=lambda each: groups.index(each.group))}


def with_edits(
    keywords: Mapping[str, Any], fields: Mapping[str, Field], form: Mapping[str, str]
) -> dict[str, Any]:
    """A field that was left as it was shown keeps its value, even one that a form cannot show."""
    edited = dict(keywords)
    for name, field in fields.items():
        text = form.get(name, "" if field.kind is bool else None)
        if text is not None and not field.is_file and text.splitlines() != field.text(keywords).splitlines():
            edited.pop(name, None)
            edited |= {name: field.value(text)} if text.strip() else {}
    return edited


def with_roles(
    keywords: Mapping[str, Any], fields: Mapping[str, Field], before: list[Column], after: list[Column]
) -> dict[str, Any]:
    """Only the roles that gained or lost a column are spelt out. The others are still guessed."""
    edited, moved = dict(keywords), [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    for role in sorted({column.keyword for pair in moved for column in pair} & fields.keys()):
        names = list(dict.fromkeys(column.name for column in after if column.keyword == role))
        added = [new.name for _, new in moved if new.keyword == role]
        edited[role] = "" if not names else names if fields[role].is_list else (added or names)[0]
    return edited


def command(name: str, paths: Sequence[str], keywords: Mapping[str, Any]) -> str:
    """Quoted for a POSIX shell, and spelt so that no name can pass for an option.

    >>> command("audit", ["-my $sales.csv"], {"ai": ["a b", "-c"], "ordinal": True, "cost": 0.2})
    "complementarity audit './-my $sales.csv' '--ai=a b' --ai=-c --ordinal --cost=0.2"
    """

    def options() -> Iterator[str]:
        for keyword, value in keywords.items():
            flag = f"--{keyword.replace('_', '-')}"
            if not isinstance(value, bool):
                yield from (
                    f"{flag}={each}" for each in (value if isinstance(value, list | tuple) else [value])
                )
            elif value:
                yield flag

    return shlex.join(
        ["complementarity", name, *("./" * path.startswith("-") + path for path in paths), *options()]
    )
