"""What a report calls the forecasts that it compares."""

from collections.abc import Sequence
from dataclasses import dataclass

from complementarity.display.rendering import printable


@dataclass(frozen=True)
class Terms:
    """The people and the AI; or, in a process with steps, the last step and the best earlier one.

    Attributes:
        sides: For a sentence, by "human", "ai", "assisted" and "rule".
        heads: The same for a table.
        kind: What is added to the people's forecast.
    """

    sides: dict[str, str]
    heads: dict[str, str]
    kind: str

    @classmethod
    def of(cls, steps: Sequence[str] = (), best: str = "") -> "Terms":
        sides = {
            "human": "the people",
            "ai": "the AI",
            "assisted": "people who saw the AI",
            "rule": "the rule",
        }
        heads = {"human": "People", "ai": "AI", "assisted": "People who saw the AI", "rule": "The rule"}
        named = {"human": printable(steps[-1]), "ai": printable(best)} if steps else {}
        return cls(sides | named, heads | named, "earlier step" if steps else "AI")

    @property
    def has_steps(self) -> bool:
        return self.kind != "AI"

    @property
    def forecasts(self) -> dict[str, str]:
        """Each one that a backtest may compare, in the order in which they are listed."""
        human, ai = self.heads["human"], self.heads["ai"]
        return {
            "human": f"{human}, as {'it is' if self.has_steps else 'they are'}",
            "ai": f"{ai}, as it is",
            "mean": "Mean of the two",
            "recalibrated_human": f"{human}, recalibrated",
            "recalibrated_ai": f"{ai}, recalibrated",
            "base_rate": "Base rate",
            "best_single_rule": f"The rule with one {self.kind}",
            "best_guess": "Best guess, with no promise",
            "fixed_rule": "The fixed rule",
            "rule": "The rule",
        }
