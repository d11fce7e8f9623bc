"""The adaptive rule's backtest, and the choice between it and the fixed rule."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from complementarity.adaptive.account import Cap
from complementarity.adaptive.rule import ADAPTIVE, AdaptiveRule, adapt, held_out_forecasts
from complementarity.arrays import Floats
from complementarity.auditing.answer.answer import Fact
from complementarity.auditing.checks.tryout import Tryout
from complementarity.auditing.comparison import BEST_GUESS, RULE, Scored
from complementarity.auditing.findings import USE_IT, Finding
from complementarity.auditing.holdout import Split
from complementarity.auditing.scope import peoples_record
from complementarity.auditing.settings import AUTO, Settings
from complementarity.display.rendering import MEASURES, figure
from complementarity.errors import option
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.intervals import Interval, ratio_interval

FIXED_RULE = "fixed_rule"  # among held-out forecasts, where the adaptive rule is the one in force
WITHOUT_AI = "without_ai"
ONE_STANDARD_ERROR = 0.16  # as the chance that a bound fails


@dataclass(frozen=True)
class Adapting:
    """Gains are shares of today's loss on held-out periods, and None where there were too few of those.

    Attributes:
        gain: Of the adaptive rule.
        fixed_gain: Of the fixed rule, on the same rows.
        ai_gain: What the AIs add to the adaptive rule, as a share of its loss without them.
        cap: The adaptive rule's promise, if it is chosen.
    """

    gain: Interval | None = None
    fixed_gain: Interval | None = None
    ai_gain: Interval | None = None
    cap: Cap | None = None
    rule: AdaptiveRule | None = field(default=None, repr=False)
    held_out: Floats = field(default_factory=lambda: np.zeros(0), repr=False)

    def facts(self, settings: Settings) -> Iterator[Fact]:
        useful = settings.useful_share
        if self.rule:
            cap, loss = self.rule.cap, MEASURES.get(self.rule.loss, self.rule.loss)
            periods = (
                "one average period's" if settings.stake == 1 else f"{settings.stake:g} average periods'"
            )
            yield Fact(
                "certainty",
                "Its promise is a cap, and not a test: from now on, at every date and whatever happens, its "
                f"total {loss} is at most today's plus {100 * cap.allowance:g}% and {figure(cap.stake)} "
                f"({periods}).",
            )
            yield Fact(
                "next",
                f"Give `apply` every row after {self.rule.adaptation.timeline.end_name}, with the outcomes "
                "so far and the column `combined` that it wrote. Without them, rows get the fixed rule's "
                f"forecasts. {self.rule.adaptation.timeline.caveat}".strip(),
            )
            if settings.cost is not None:
                yield Fact("certainty", "The decisions are the fixed rule's, and are not under the cap.")
        elif self.gain and self.fixed_gain and self.gain.estimate - self.fixed_gain.estimate > useful:
            yield Fact(
                "next",
                "The adaptive rule, whose losses are capped, was ahead on held-out periods, but not clearly. "
                f"To use it, audit with {option('method', ADAPTIVE)}.",
            )

    def in_place_of_fixed(self, fixed: Tryout) -> Tryout:
        assert self.rule
        weights, forecasts = self.rule.weights, dict(fixed.forecasts)
        forecasts.pop(BEST_GUESS, None)  # it shows what waiting costs, and there is no waiting
        forecasts |= {FIXED_RULE: forecasts[RULE], RULE: self.held_out}
        rule = replace(fixed.judged.rule, method=ADAPTIVE, weights=weights, reason="", changes_labels=True)
        return replace(fixed, judged=replace(fixed.judged, rule=rule), forecasts=forecasts)

    def restated(self, overall: Finding, findings: dict[str, Finding]) -> tuple[Finding, dict[str, Finding]]:
        """Findings are of fixed rules, but the AI that this rule leans on most is of use if the AIs are."""
        assert self.rule
        record = overall.record and replace(overall.record, topics=[], review=None)
        overall = replace(overall, recommendation="adapt", record=record)
        weights, gain = self.rule.weights, self.ai_gain
        if not (weights and gain):
            return overall, findings
        name = max(weights, key=weights.__getitem__)
        used = replace(
            findings[name],
            verdict=USE_IT,
            recommendation="adapt",
            record=record if name == overall.name else findings[name].record,
            reason="",
            ai_weight=weights[name],
            expected_gain_share=gain.estimate,
            gain_share_bounds=(gain.low, gain.high),
            largest_gain_share=max(gain.high, findings[name].largest_gain_share),
        )
        return overall, findings | {name: used}


def try_adapting(table: Forecasts, tryout: Tryout, settings: Settings) -> Adapting | None:
    """`table` has all the rows, and `tryout` is the fixed rule's. None where it is ruled out."""
    is_asked = settings.method == ADAPTIVE
    is_open = settings.method == AUTO and not (settings.cost or settings.costs or settings.has_beliefs)
    if not (is_asked or (is_open and len(table.labels.get("time", ())) > 1)):
        return None
    tried, forecasts, fixed = tryout.table, tryout.forecasts, tryout.judged.rule
    cap, origin = (settings.allowance, settings.stake), _one_origin(tryout.ways, len(tried))
    table = peoples_record(table) if settings.current == "human" else table.complete()
    found = held_out_forecasts(fixed, tried, *origin, *cap)
    both = {"today": forecasts[settings.current], FIXED_RULE: forecasts[RULE], RULE: found}
    if not len(scored := Scored.of(tried, both, "today", fixed.outcome)):
        if not is_asked:
            return None
        rule = adapt(fixed, table, *cap)
        return Adapting(cap=rule.cap, rule=rule, held_out=found)
    if not (is_asked or _is_ahead(scored, FIXED_RULE, settings)):
        return Adapting(scored.gain(RULE), scored.gain(FIXED_RULE))

    ai_gain, weights = None, {}
    if table.ai and settings.current == "human":
        alone = held_out_forecasts(fixed, tried.using([]), *origin, *cap)
        scored = Scored.of(tried, both | {WITHOUT_AI: alone}, "today", fixed.outcome)
        ai_gain = scored.gain(RULE, over=WITHOUT_AI)
        if _is_ahead(scored, WITHOUT_AI, settings):
            weights = _slopes(scored, list(table.ai))
        elif not is_asked and fixed.uses == [PEOPLE]:  # neither rule is shown to need an AI
            plain = Scored.of(tried, both | {RULE: alone}, "today", fixed.outcome)
            if _is_ahead(plain, FIXED_RULE, settings):
                table, found, scored = table.using([]), alone, plain
    rule = replace(adapt(fixed, table, *cap), weights=weights)
    return Adapting(scored.gain(RULE), scored.gain(FIXED_RULE), ai_gain, rule.cap, rule, found)


def _one_origin(ways: list[Split], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The first split's history, and all the rows that any split tests."""
    none = np.zeros(rows, dtype=bool)
    return ways[0].train if ways else none, np.logical_or.reduce([none, *(split.test for split in ways)])


def _slopes(scored: Scored, ais: list[str]) -> dict[str, float]:
    """How far the held-out forecasts moved from today's, on average, for each AI's difference from it."""
    today, names = scored.forecasts["today"], [name for name in ais if name in scored.table.ai]
    sides = [*(scored.table.ai[name] for name in names), scored.forecasts[RULE]]
    scales = 1.0 if scored.scales is None else scored.scales
    *gaps, moves = (np.nan_to_num((each - today).T / scales).ravel() for each in sides)
    slopes = np.linalg.lstsq(np.transpose(gaps), moves)[0].tolist() if names else []
    return dict(zip(names, slopes, strict=True))


def _is_ahead(scored: Scored, other: str, settings: Settings) -> bool:
    """Whether the adaptive rule beats `other` by the useful share, with a standard error to spare.

    For that margin each period counts alike, or else one busy season would leave all else in doubt.
    """
    before, after, time = scored.losses(other), scored.losses(RULE), scored.table.labels["time"].codes
    if scored.dependence.shortage or (before - after).sum() <= settings.useful_share * before.sum():
        return False
    sizes = np.maximum(np.bincount(time, before + after), np.finfo(float).tiny)[time]
    lead = ratio_interval((before - after) / sizes, before / sizes, scored.dependence, ONE_STANDARD_ERROR)
    return lead.low >= settings.useful_share
