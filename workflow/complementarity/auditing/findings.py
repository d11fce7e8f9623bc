"""What an audit finds. The fields are those of its JSON; docs/audit.md describes each."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

from complementarity.auditing.checks.backtest import Backtest
from complementarity.auditing.checks.oddities import DominantRow
from complementarity.auditing.checks.quantiles import QuantileScores
from complementarity.auditing.checks.review import ReviewCurve
from complementarity.auditing.choices.decisions import Decisions
from complementarity.auditing.choices.labels import Labelling
from complementarity.auditing.choices.reader_study import Study
from complementarity.auditing.comparison import RULE, at_most_all, is_harm
from complementarity.inference.intervals import Interval
from complementarity.rules.fitted import FittedRule
from complementarity.rules.rule import Recommendation

USE_IT, NOT_ENOUGH_EVIDENCE, NO_USEFUL_GAIN = VERDICTS = ("use it", "not enough evidence", "no useful gain")
Bounds: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Addition:
    """What the people add to the recalibrated AI."""

    verdict: str
    weight: float
    expected_gain_share: float


@dataclass(frozen=True)
class Complementarity:
    """The shares of each side's loss, once it is recalibrated, that the two together remove."""

    is_shown: bool
    over_people: Interval
    over_ai: Interval

    @classmethod
    def of(cls, rule: FittedRule) -> "Complementarity | None":
        """The default procedure tests this as it fits."""
        if rule.over_people is None or rule.over_ai is None:
            return None
        return cls(
            rule.is_complementary, at_most_all(rule.over_people.share), at_most_all(rule.over_ai.share)
        )


@dataclass(frozen=True)
class HeldOut:
    """Mean squared errors on rows that no fit had seen."""

    rows: int
    human_mse: float
    ai_mse: float
    calibrated_human_mse: float
    certified_mse: float


@dataclass(frozen=True)
class Transfer:
    """The rule fitted without a topic, and the share of today's loss that it removes there."""

    topic: str
    rows: int
    ai_weight: float
    gain_share: float
    gain: Interval  # the same, with its interval


@dataclass(frozen=True, kw_only=True)
class TrackRecord(Backtest):
    """What only outcomes can show, so an AI that is judged on beliefs has none of it."""

    complementarity: Complementarity | None  # this and the next need an AI
    humans_add: Addition | None
    human_mse: float
    ai_mse: float
    held_out: HeldOut
    recalibration_gain: float
    recalibration_gain_share: float
    error_correlation: float
    error_correlation_bounds: Bounds
    conditional_correlation: float
    conditional_correlation_bounds: Bounds
    topics: list[Transfer]
    topics_not_shown: int
    dominant_rows: list[DominantRow]
    may_be_flipped: bool
    labels: Labelling | None
    review: ReviewCurve | None
    study: Study = field(repr=False)
    quantiles_on_all_rows: QuantileScores | None

    def about(self, name: str, rule: FittedRule) -> "TrackRecord":
        """With the forecast of this name, which is that of `rule`, in the place of the rule's."""
        assert self.comparison
        scores = {
            loss: {key: score for key, score in each.items() if key != name} | {RULE: each[name]}
            for loss, each in self.comparison.scores.items()
        }
        spreads = {RULE: self.spreads[name]} if self.spreads else {}
        squared = scores["squared"][RULE].loss.estimate if "squared" in scores else float("nan")
        return replace(
            self,
            **vars(Backtest(replace(self.comparison, scores=scores), spreads=spreads)),
            complementarity=Complementarity.of(rule),
            held_out=replace(self.held_out, certified_mse=squared),
        )


@dataclass(frozen=True)
class Finding:
    """One AI. Its gains are what it adds to the recalibrated people, in units of the loss or as a share."""

    name: str
    verdict: str
    recommendation: Recommendation
    basis: str  # "outcomes" or "beliefs"
    reason: str
    ai_weight: float
    expected_gain: float
    gain_bounds: Bounds
    expected_gain_share: float
    gain_share_bounds: Bounds
    largest_gain_share: float  # the upper bound for any weight
    break_even_margin: float | None
    rows: int
    clusters: int
    left_out: dict[str, int]
    decisions: Decisions | None
    record: TrackRecord | None = field(repr=False)
    rule: FittedRule = field(repr=False)

    @property
    def backtest(self) -> Backtest:
        """It is empty for an AI that is judged on beliefs."""
        return self.record or Backtest()

    @property
    def did_harm(self) -> bool:
        """Whether a rule that passed its test did harm on held-out rows."""
        compared = self.backtest.comparison
        if not compared or self.rule.method != "certified" or (self.decisions and self.decisions.is_forced):
            return False
        promised = {compared.loss, compared.measure} - {"wrong calls"}
        return any(is_harm(compared.scores[loss][RULE].gain) for loss in promised)
