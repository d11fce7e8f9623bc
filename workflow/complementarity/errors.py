"""The errors for bad and for ambiguous input, and the way that a message names an option."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

_at_command_line = False  # true of a whole process, its threads included


class InputError(ValueError):
    """Something that the user supplied is wrong or ambiguous. The message names the cause and the remedy."""


class Alternative(NamedTuple):
    """One answer to a `Question`: what it says, and the keywords that say so. `...` is a name to fill in."""

    label: str
    keywords: Mapping[str, Any]

    @property
    def blanks(self) -> list[str]:
        """The keywords whose values are to be filled in."""
        return [name for name, value in self.keywords.items() if value in (..., [...])]

    def added_to(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """A call's keywords with this answer. Codes and columns add to those that were already given.

        >>> Alternative("It runs from 0 to 100", {"percent": "ai"}).added_to({"percent": "human"})
        {'percent': ['human', 'ai']}
        """
        merged = {**keywords, **self.keywords}
        for name in self.keywords.keys() & {"percent", "scores", "missing"}:
            if (before := keywords.get(name)) is not None:
                merged[name] = [*(before if isinstance(before, list | tuple) else [before]), merged[name]]
        return merged


class Question(InputError):
    """The input can be read in more than one way.

    Attributes:
        problem: The message without its remedies.
        choices: The answers.

    >>> print(Question("Is '-' a number?", {"It is 0": {"dash": "zero"}, "It is a gap": {"dash": "missing"}}))
    Is '-' a number? If it is 0, add dash='zero'. If it is a gap, add dash='missing'.
    """

    def __init__(self, problem: str, choices: Mapping[str, Mapping[str, Any]], remedy: str = "") -> None:
        """`choices` holds keywords by label. `remedy` sums them up, where they are too many to spell out."""
        self.problem, self.choices = problem, [Alternative(*each) for each in choices.items()]
        remedy = remedy or " ".join(
            f"If {label[0].lower()}{label[1:]}, add {' and '.join(option(*each) for each in words.items())}."
            for label, words in self.choices
        )
        super().__init__(f"{problem} {remedy}")

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can pass between processes."""
        return Question, (self.problem, dict(self.choices), str(self)[len(self.problem) + 1 :])


def option(name: str, value: object = None) -> str:
    """An option as its reader would type it: a keyword in Python, and `--name` under `command_line`.

    Args:
        name: The keyword.
        value: None for the bare name, `...` for a name to fill in, True for a flag, or a list to repeat it.

    >>> option("percent", "ai"), option("useful_share")
    ("percent='ai'", '`useful_share`')
    >>> with command_line():
    ...     option("item", ["shop", ...]), option("independent", True)
    ("--item 'shop' --item NAME", '--independent')
    """
    values = value if isinstance(value, list) else [value]
    typed = ["NAME" if each is ... else repr(each) for each in values]
    if _at_command_line:
        flag = "--" + name.replace("_", "-")
        return flag if value is None or value is True else " ".join(f"{flag} {each}" for each in typed)
    if value is None:
        return f"`{name}`"
    return f"{name}={typed[0]}" if len(typed) == 1 else f"{name}=[{', '.join(typed)}]"


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 0.5:
        raise InputError(
            f"{option('alpha')} is a chance of harm between 0 and 0.5, such as 0.05, not {alpha}."
        )


@contextmanager
def command_line() -> Iterator[None]:
    """Within this block, messages speak of the command's options."""
    global _at_command_line
    before, _at_command_line = _at_command_line, True
    try:
        yield
    finally:
        _at_command_line = before
