"""`plan`: how many cases, readers or periods an audit needs to show a gain."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from complementarity.auditing.judge import Judge
from complementarity.auditing.scope import bases, outcomes_of
from complementarity.auditing.settings import Settings
from complementarity.display.rendering import percent, plain, render
from complementarity.errors import InputError, option
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import MINIMUM_CLUSTERS, Dependence
from complementarity.inference.intervals import Interval
from complementarity.ledger import Ledger
from complementarity.planning.worlds import Pilot, Stated, World
from complementarity.rules.verification import verification, without_unknown
from complementarity.tables.formats.files import Source
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table

RUNS, RUNS_TO_BRACKET = 600, 12  # simulated studies, which find the power to within about two points
MOST_ROWS, MOST_READERS = 100_000, 128  # in one of them
POWER_SLOPE = 0.2  # by the logarithm of the size. A z test has 0.35, and it is safer to take less.


@dataclass(frozen=True, repr=False)
class Plan:
    """What `plan` returns.

    Attributes:
        needed: How many of `unit` in all. None if no study of up to `largest_tried` has the `power`.
        unit: "cases", "clusters", "periods" or "readers".
        cases: As it was given, and `readers` likewise.
        gain: The share of the recalibrated people's loss that the AI is taken to remove.
        pilot_gain: The pilot's own, with its 95% interval, if that is what was taken.
        pilot_size: How many of `unit` the pilot has.
    """

    needed: int | None
    unit: str
    power: float
    gain: float
    largest_tried: int
    cases: int | None
    readers: int | None
    pilot_gain: Interval | None
    pilot_size: int | None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def __repr__(self) -> str:
        return render("plan.txt", plan=self)


def plan(
    pilot: Source | Forecasts | None = None,
    *,
    gain: float | None = None,
    human_accuracy: float | None = None,
    ai_accuracy: float | None = None,
    correlation: float | None = None,
    measure: str = "correct",
    prevalence: float = 0.5,
    readers: int | None = None,
    cases: int | None = None,
    power: float = 0.8,
    alpha: float = 0.05,
    useful_share: float = 0.01,
    loss: str = "squared",
    cost: float | None = None,
    threshold: float | None = None,
    cut: float | None = None,
    outcomes: Source | None = None,
    progress: Callable[[str], object] = lambda step: None,
    **layout: Any,
) -> Plan:
    """Say how large a study must be for `audit` to use the AI, by running its procedure on simulated studies.

    The keywords that are not listed here are those of `audit`. With a `cost`, decisions must use the AI too.

    Args:
        pilot: A table, as for `audit`. It needs no AI if `gain` is given. Of several, the best is taken.
        gain: The share of the recalibrated people's loss that the AI removes. By default, the pilot's.
        human_accuracy: With no pilot, the people's accuracy.
        ai_accuracy: The AI's.
        correlation: Between the noise in any two of their judgements, once the outcome is accounted for.
        measure: What an accuracy is: the share of yes/no calls that are "correct", the "auc" of
            probabilities, or the "r2" of forecasts of a quantity.
        prevalence: The share of yes among the outcomes.
        readers: How many people there are. By default, the pilot's, or one.
        cases: How many cases there are, to find the readers needed instead.
        power: The chance that the study shows the gain.

    Returns:
        The number `needed`, and its `unit`.

    >>> plan(human_accuracy=0.5, ai_accuracy=0.8, correlation=0, measure="r2").needed < 100
    True
    """
    settings = Settings(alpha, useful_share, "certified", loss, cost=cost, threshold=threshold, cut=cut)
    stated = {"human_accuracy": human_accuracy, "ai_accuracy": ai_accuracy, "correlation": correlation}
    _check(stated, pilot is not None, gain, power, cases, readers)
    world: World
    seen, size, unit = None, None, "readers" if cases else "cases"
    if pilot is None:
        if given := [name for name, value in layout.items() if value != getattr(Layout, name, None)]:
            raise InputError(f"{option(given[0])} says how to read a table, but there is no pilot.")
        world = Stated(measure, **stated, prevalence=prevalence)  # type: ignore[arg-type]
        judge = Judge(settings, *outcomes_of(table := _large_study(world), settings, False))
        gain = _gain(table, judge).estimate
    else:
        if not isinstance(pilot, Forecasts):
            pilot = read_table(pilot, Layout(**layout), "human", outcomes).forecasts
        table, judge = _prepared(pilot, settings, layout.get("continuous", False), bool(cases or readers))
        if gain is None:
            seen = _gain(table, judge)
            gain = seen.estimate
        world, size = Pilot(table, judge.outcome), Dependence.of(table).count
        if cases:
            size = len(table.labels["person"])
        elif "time" in table.labels or size < len(table.labels.get("item") or table):
            unit = "periods" if "time" in table.labels else "clusters"
    if gain <= useful_share:
        raise InputError(
            f"The AI would remove {percent(max(gain, 0))} of the error, and an audit asks for more than "
            f"{percent(useful_share)} ({option('useful_share')}), so no study would show it to be of use."
            + f" That is the pilot's estimate: to plan for another gain, state {option('gain')}."
            * bool(seen)
        )
    if isinstance(world, Pilot):
        progress(f"Simulating an AI that removes {percent(gain)} of the error")
        judge = Judge(settings, *outcomes_of(_large_study(world), settings, bool(judge.outcome.power)))
        world = _with_gain(world, gain, judge)
    random = np.random.default_rng(0)

    def study(count: int) -> Forecasts:
        return world.study(random, cases or count, count if cases else readers)

    least = 2 if cases else MINIMUM_CLUSTERS
    most = min(MOST_ROWS * least // len(study(least)), MOST_READERS if cases else MOST_ROWS)
    needed = _size_for(
        lambda count: _shows_gain(study(count), judge), power, least, max(most, least), unit, progress
    )
    return Plan(needed, unit, power, gain, max(most, least), cases, readers, seen, size)


def _check(
    stated: dict[str, float | None],
    has_pilot: bool,
    gain: float | None,
    power: float,
    cases: int | None,
    readers: int | None,
) -> None:
    if any((value is None) != has_pilot for value in stated.values()) or (gain is not None and not has_pilot):
        raise InputError(
            f"Give either a pilot table and any {option('gain')}, or all of {', '.join(map(option, stated))}."
        )
    for name, value, low, high in [("gain", gain, 0, 0.95), ("power", power, 0.49, 0.96)]:
        if value is not None and not low < value < high:
            raise InputError(f"{option(name)} is a share from {low:.1g} to 0.95, not {value:g}.")
    if cases is not None and readers is not None:
        raise InputError(
            f"Give {option('cases')} to find the readers, or {option('readers')} to find the cases."
        )
    for name, value, low in [("cases", cases, MINIMUM_CLUSTERS), ("readers", readers, 1)]:
        if value is not None and value < low:
            raise InputError(f"{option(name)} must be at least {low}, not {value}.")


def _prepared(
    table: Forecasts, settings: Settings, continuous: bool, has_readers: bool
) -> tuple[Forecasts, Judge]:
    """The pilot's complete rows, with its most promising AI."""
    skipped = bases(table, settings)[1]
    table = table.using([name for name in table.ai if name not in skipped])
    judge = Judge(settings, *outcomes_of(table, settings, continuous))
    if found := verification(table, judge.outcome):
        table = without_unknown(table, found.known, Ledger())
    table = table.using(list(judge.procedure(table).contributions)[:1]).complete()
    if table.levels:
        raise InputError(
            "A plan is for forecasts of a quantity, a yes/no outcome or classes, not for quantiles."
        )
    if shortage := Dependence.of(table).shortage:
        raise InputError(f"The pilot is too small to plan from. {shortage}")
    if has_readers and len(table.labels.get("person", ())) < 2:
        raise InputError(
            f"To plan for readers, the pilot needs two at least. Name them with {option('person')}."
        )
    return table, judge


def _gain(table: Forecasts, judge: Judge) -> Interval:
    if not table.ai:
        raise InputError(f"The pilot has no AI, so state the gain to show with {option('gain')}.")
    trial = judge.procedure(table).trial()
    return trial.gain(trial.proposal(PEOPLE), trial.proposal(*table.inputs), 0.025).share


def _large_study(world: World) -> Forecasts:
    cells = world.study(np.random.default_rng(0), 100, None).human.size / 100
    return world.study(np.random.default_rng(0), math.ceil(2 * MOST_ROWS / cells), None)


def _with_gain(world: Pilot, gain: float, judge: Judge) -> Pilot:
    """The gain's odds are nearly in proportion to the square of the strength, so a few steps find it."""
    for _ in range(6):
        found = np.clip(_gain(_large_study(replace(world, keeps_noise=False)), judge).estimate, 1e-3, 0.99)
        factor = math.sqrt(gain / (1 - gain) * (1 - found) / found)
        world = replace(world, strength=world.strength * factor)
        if abs(factor - 1) < 0.05:
            break
    return world


def _shows_gain(table: Forecasts, judge: Judge) -> bool:
    outcomes = [None, *filter(None, [judge.decision])]
    return bool(np.ptp(table.truth)) and all(judge.procedure(table, each).best for each in outcomes)


def _size_for(
    succeeds: Callable[[int], bool],
    power: float,
    least: int,
    most: int,
    unit: str,
    progress: Callable[[str], object],
) -> int | None:
    """Doubles the size until it is about right, and then follows Robbins and Monro (1951)."""
    size, error = float(least), math.sqrt(power * (1 - power) / RUNS)
    while True:
        progress(f"Trying {size:,.0f} {unit}")
        if sum(succeeds(round(size)) for _ in range(RUNS_TO_BRACKET)) > (power - 0.2) * RUNS_TO_BRACKET:
            break
        if size == most:
            return None
        size = min(2 * size, most)
    successes, aim = [], power + 2 * error  # so that the search's own error seldom leaves the study short
    for run in range(RUNS):
        if run % 100 == 0:
            progress(f"Simulated {run} of {RUNS} studies: about {size:,.0f} {unit}")
        successes.append(succeeds(round(size)))
        step = (aim - successes[-1]) / (POWER_SLOPE * (run + RUNS_TO_BRACKET))
        size = min(max(size * math.exp(step), least), most)
    # The power may level off, as where a few readers are all that can vary.
    return math.ceil(size) if np.mean(successes[RUNS // 2 :]) > power - 3 * error else None
