"""The one answer of an audit. The summary, the page, the JSON and the app only render it."""

from dataclasses import dataclass
from typing import Literal

from complementarity.inference.intervals import Interval


@dataclass(frozen=True)
class Fact:
    """A sentence or two of plain text, and the part of the answer that it belongs to."""

    part: Literal["headline", "warning", "change", "certainty", "next"]
    text: str


@dataclass(frozen=True)
class Answer:
    """What to do, what that changes, how sure it is, and what to do next.

    Attributes:
        action: "adopt" the rule, "keep" what is done today, or "wait" for more evidence.
        headline: The advice with its gain, and anything that must not be missed beside it.
        measure: What the gain is a share of, such as "squared error" or "wrong labels".
        gain: The share of today's that the rule removes on held-out rows, with its 95% interval.
        best_guess_gain: Where the evidence is thin, the same for the rule that makes no promise.
        verdict: How an AI's verdict "use it" reads beside this advice, which may qualify it.
    """

    action: Literal["adopt", "keep", "wait"]
    headline: str
    measure: str
    gain: Interval | None
    best_guess_gain: Interval | None
    verdict: str
    warnings: list[str]
    changes: list[str]
    certainty: list[str]
    next_steps: list[str]

    @property
    def parts(self) -> dict[str, list[str]]:
        """Those that have something to say, by their headings."""
        parts = {"What changes": self.changes, "How sure": self.certainty, "What next": self.next_steps}
        return {heading: facts for heading, facts in parts.items() if facts}
