"""The rule that an audit saves, and its use on new rows."""

import json
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from complementarity.arguments import Ais, are_several
from complementarity.arrays import Floats, Integers
from complementarity.errors import InputError, option
from complementarity.storage.applying import combine
from complementarity.storage.audited import Audited
from complementarity.storage.format import FORMAT, VERSION, RuleSet, encoded
from complementarity.storage.origin import Origin
from complementarity.storage.rule_book import RuleBook
from complementarity.tables.formats.files import ArrowTable, as_frame


@dataclass(frozen=True)
class SavedRule(RuleBook):
    """The rule that an audit recommends, and each audited AI's own.

    Attributes:
        alpha: The chance that a promise fails.
        origin: Which table was audited, if it was a file.
        audited: What `monitor` needs to know of its rows. A rule of version 1 lacks it.
    """

    alpha: float = 0.05
    origin: Origin | None = None
    audited: Audited | None = field(default=None, repr=False)

    def predict(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> NDArray[Any]:
        """Combine new forecasts. For classes, give each row's label.

        Args:
            human: The people's forecasts.
            ai: The best AI's forecasts, which get its own rule; or a column for each of `ais`.
            **labels: `series`, `person`, `segment` and `horizon`, as in a fitted rule's `predict`.

        >>> from complementarity import audit
        >>> from complementarity.example import simulated_study
        >>> audit(simulated_study()).rule.predict([1.0], [3.0]).round().tolist()
        [1.0]
        """
        return self._for(human, ai).forecasts.predict(human, ai, **labels)

    def predict_proba(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> Floats:
        """For classes, a column of probabilities for each. Takes the arguments of `predict`."""
        return self._for(human, ai).forecasts.predict_proba(human, ai, **labels)

    def decide(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> Integers:
        """1 to act and 0 not to, or the class to choose. Takes the arguments of `predict`."""
        if (policy := self._for(human, ai).decisions) is None:
            raise InputError(f"This rule makes no decisions. Audit again with a {option('cost')}.")
        return policy.decide(human, ai, **labels)

    def to_json(self) -> str:
        parts = encoded({each.name: getattr(self, each.name) for each in fields(self)})
        content = {"format": FORMAT, "version": VERSION, **parts}
        return json.dumps(content, allow_nan=False, separators=(",", ":"))

    def _for(self, human: ArrayLike, ai: Any) -> RuleSet:
        """The rules for a caller who gives these forecasts."""
        is_number = not self.rule.classes and len(self.schema.levels) < 2
        are_columns = are_several(ai, self.rule.classes) or (is_number and np.ndim(ai) > np.ndim(human))
        if self.alone and not are_columns and not (self.learns and len(self.ais) < 2):
            return self.alone[self.name]
        ais = tuple(self.ais or self.rule.ais[:1] * self.learns)
        return RuleSet(replace(self.rule, ais=ais), self.policy and replace(self.policy, ais=ais))

    def apply(self, frame: pd.DataFrame | ArrowTable, **options: Any) -> pd.DataFrame:
        """A copy of `frame` with `combined` added, and `decision` if the audit had a cost.

        Args:
            frame: New rows, in the form of the audited table. A polars or Arrow table comes back as pandas.
            **options: Those of `complementarity apply`, such as `review=0.1`, which adds `review`, and
                `interval=0.8`, which adds `combined_low` and `combined_high`.
        """
        frame = as_frame(frame)
        added = combine(self, frame, **options).added
        return frame.assign(**{name: column.array for name, column in added.items()})
