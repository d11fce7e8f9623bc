"""The one procedure, for every kind of outcome: stack, test what each other forecast adds, and certify.

The account of α is all here. The second promise has one step-down test of the other forecasts. The first has
two chances to fail, which share α: recalibrating today's forecast, and one stack of all that add something.
Every simpler rule, and every rule for rows with gaps, is tested only after that stack has passed, and in a
fixed sequence, which costs nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from complementarity.arrays import Booleans, Floats
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import main_role
from complementarity.inference.step_down import step_down
from complementarity.models.features import MOST_REFINED
from complementarity.models.regression import Fitted
from complementarity.outcomes.outcome import Outcome
from complementarity.parallel import for_each, once
from complementarity.rules.contribution import Contribution
from complementarity.rules.rule import Case, Rule
from complementarity.rules.trial import Trial
from complementarity.tuning import COMBINATION_SHARE, RECALIBRATION_SHARE

MOST_TOGETHER = 16  # AIs; the best ones are taken
SHARED_ROWS = 0.9  # of the leading AI's, which another must have too if it is to join
SIMPLER_BY = 0.01  # a rule with fewer inputs is preferred to one that is not better by this share


@dataclass(frozen=True, eq=False)
class Option:
    """A forecast from the inputs named in `needs`, and the trial that it passed."""

    needs: tuple[str, ...]
    fitted: Fitted
    trial: Trial

    @property
    def case(self) -> Case:
        return Case(self.needs, self.fitted.expression)


@dataclass(frozen=True, eq=False)
class Procedure:
    """Each part is worked out when it is first asked for.

    Attributes:
        table: Every row has an outcome and the people's forecast. An AI may have gaps, unless it is today's.
        current: The name of today's forecast.
        useful_share: A forecast that could not remove this share of the loss is not used.
        tried: How many AIs were tried in all, if the table has just one of them.
        barred: Inputs that may not be used, whatever their test shows.
    """

    table: Forecasts
    outcome: Outcome
    current: str = PEOPLE
    alpha: float = 0.05
    useful_share: float = 0.0
    tried: int = 1
    barred: tuple[str, ...] = ()

    method = "certified"

    @property
    def others(self) -> list[str]:
        return [name for name in self.table.inputs if name != self.current]

    def trial(self, *names: str) -> Trial:
        """On the rows that have these inputs. Inputs with the same gaps share one."""
        if not names and "forecaster" in self.table.labels and not main_role(self.table.labels):
            # The people's forecast is repeated beside each AI's, and nothing says which rows are the same.
            names = tuple(sorted(self.others, key=lambda name: self._rows[name].sum())[-1:])
        rows = np.logical_and.reduce([self._rows[name] for name in (self.current, *names)])
        if (key := np.packbits(rows).tobytes()) not in self._trials:
            whole = self.table.using([name for name in self.table.ai if self._rows[name][rows].all()])
            self._trials[key] = Trial(whole.take(rows), self.outcome, self.current, self.alpha)
        return self._trials[key]

    @cached_property
    def _trials(self) -> dict[bytes, Trial]:
        return {}

    @cached_property
    def _rows(self) -> dict[str, Booleans]:
        return {name: self.table.has(name) for name in self.table.inputs}

    # The second promise

    @cached_property
    def contributions(self) -> dict[str, Contribution]:
        """Of each other forecast that has any rows, the most promising first."""
        trials = {name: self.trial(name) for name in self.others if self._rows[name].any()}
        found = for_each(lambda name: trials[name].contribution(name, self.current), trials, len(self.table))
        return dict(sorted(found.items(), key=lambda pair: -pair[1].share * len(trials[pair[0]].truth)))

    @cached_property
    def adding_level(self) -> float:
        """If today's forecast is sound, using a useless one is harm as well, and must fit in that α too."""
        trial, level = self.trial(), self.alpha / self.tried
        today, recalibrated = trial.today.held_out, trial.proposal(self.current).held_out
        is_unsound = self.kept.fitted is not trial.today or trial.beats(
            today, (today + recalibrated) / 2, level
        )
        return level if is_unsound else level * COMBINATION_SHARE * trial.caution

    @cached_property
    def adding(self) -> list[str]:
        """The forecasts that are shown to add to today's."""
        names, found = list(self.contributions), list(self.contributions.values())
        alike = np.eye(len(names))
        if len(names) > 1:  # tests on different rows count as independent
            trials = [self.trial(name) for name in names]
            for trial in set(trials):
                places = [
                    place for place, each in enumerate(trials) if each is trial and found[place].scores.any()
                ]
                scores = np.array(
                    [found[place].scores / np.linalg.norm(found[place].scores) for place in places]
                )
                alike[np.ix_(places, places)] = scores @ scores.T
        passed = step_down([each.is_shown for each in found], alike, self.adding_level) if names else []
        return [name for name, is_shown in zip(names, passed, strict=True) if is_shown]

    def largest_share(self, name: str) -> float:
        """The upper bound on the share of the loss that this forecast could remove."""
        level = self.adding_level / len(self.contributions)
        largest = self.contributions[name].test.evidence(level).largest_share
        if largest < self.useful_share and name in self.adding:  # a curve may gain more than the test's line
            trial = self.trial(name)
            gain = trial.gain(trial.proposal(self.current), trial.proposal(self.current, name), level)
            largest = max(largest, gain.share.high)
        return min(largest, 1.0)

    @cached_property
    def useful(self) -> list[str]:
        """Those that are also worth their upkeep, best first."""
        names = [
            name
            for name in self.adding
            if name not in self.barred and self.largest_share(name) >= self.useful_share
        ]
        if len(names) < 2:
            return names

        def gain(name: str) -> float:
            trial = self.trial(name)
            before, after = (
                trial.loss(trial.proposal(self.current)),
                trial.loss(trial.proposal(self.current, name)),
            )
            return len(trial.truth) * (1 - after / before) if before else 0.0

        gains = for_each(gain, names[:MOST_REFINED], len(self.table))
        return [*sorted(gains, key=lambda name: -gains[name]), *names[MOST_REFINED:]]

    # The first promise

    @cached_property
    def kept(self) -> Option:
        """The rule that uses today's forecast alone."""
        return self.alone(self.current, self.trial())

    @once
    def alone(self, name: str, trial: Trial) -> Option:
        """One forecast by itself: as it is, unless recalibrating it is shown to help."""
        share = RECALIBRATION_SHARE + COMBINATION_SHARE * (not self.others)
        raw = trial.today if name == self.current else trial.as_it_is(name)
        better, level = trial.proposal(name), self.alpha * share
        fitted = trial.towards(raw, better, level) or raw
        if name == PEOPLE and fitted is not better and "person" in trial.stack(name).roles:
            fitted = trial.for_known_people(fitted, better, level) or fitted
        return Option((name,), fitted, trial)

    @cached_property
    def team(self) -> tuple[str, ...]:
        """The useful forecasts that go into one stack."""
        team = self.useful[:1]
        for name in self.useful[1:MOST_TOGETHER]:
            shared = np.logical_and.reduce([self._rows[each] for each in (*team, name)])
            team += [name] * bool(shared.sum() >= SHARED_ROWS * self._rows[team[0]].sum())
        return tuple(team)

    @cached_property
    def best(self) -> Option | None:
        """The rule for a row that has every forecast, if it uses any but today's."""
        return self._best_with(*self.team) if self.team else None

    @cached_property
    def own(self) -> dict[str, Option]:
        """The same for each other forecast by itself."""
        if self.best is None:
            return {}
        found = for_each(self._best_with, self.useful, len(self.table))
        return dict(takewhile(lambda pair: pair[1], found.items()))  # type: ignore[arg-type]

    @once
    def _best_with(self, *names: str) -> Option | None:
        trial, current, level = self.trial(*names), self.current, self.alpha * COMBINATION_SHARE / self.tried
        today, leader = trial.today, names[0]
        if (together := trial.towards(today, trial.proposal(current, *names), level)) is None:
            return None
        best, loss = Option((current, *names), together, trial), trial.loss(together)
        if len(names) > 1 and trial.loss(pair := trial.proposal(current, leader)) <= (1 + SIMPLER_BY) * loss:
            safe = trial.towards(today, pair, level)
            if safe and trial.loss(safe) <= (1 + SIMPLER_BY) * loss:
                best, loss, names = Option((current, leader), safe, trial), trial.loss(safe), names[:1]
        if not self.outcome.is_action:
            without = self.alone(leader, trial).fitted if len(names) == 1 else trial.proposal(*names)
            ratio = trial.loss(without) / (loss or 1.0)
            if (
                (
                    ratio <= 1 + 1e-12
                    or (ratio <= 1 + SIMPLER_BY and not trial.contribution(current, leader).is_shown(level))
                )
                and trial.beats(today.held_out, without.held_out, level)
                and trial.has_sound_labels(today.held_out, without.held_out, level)
            ):
                best, loss = Option(names, without, trial), trial.loss(without)
        return best if loss < trial.loss(self.alone(current, trial).fitted) else None

    # The rule

    def rule(self, options: Sequence[Option]) -> Rule:
        """These, and then the rules for rows that have one forecast. One that is not used serves no row."""
        used = dict.fromkeys(name for option in options for name in option.needs if name != self.current)
        trials = {name: self.trial(name) for name in used}
        singles = for_each(lambda name: self.alone(name, trials[name]), used, len(self.table))
        cases: list[Case] = []
        for option in [*options, self.kept, *singles.values()]:
            if not any(set(case.needs) <= set(option.needs) for case in cases):
                cases.append(option.case)
        today = Case((self.current,), self.trial().today.expression)
        return Rule(self.outcome, tuple(cases), today, tuple(self.table.ai), method=self.method)

    def forecast(self, table: Forecasts, only: str = "") -> Floats:
        """What the recommended rule gives, or the rule of `only` one forecast beside today's. The rules for
        gaps are fitted only if these rows have any."""
        best = self.best
        if only and best:
            best = self._best_with(only) if only in self.useful else None
        first = best or self.kept
        if all(table.has(name).all() for name in first.needs):
            return Rule(self.outcome, (first.case,), first.case).forecast(table)
        return self.rule([first] if only else self.options).forecast(table)

    @property
    def options(self) -> list[Option]:
        return [self.best, *self.own.values()] if self.best else []

    @cached_property
    def best_guess(self) -> "BestGuess":
        guess = BestGuess(self.table, self.outcome, self.current, self.alpha)
        vars(guess)["_trials"] = self._trials  # the same stacks serve
        return guess

    def shadow(self) -> Rule | None:
        """If the rule uses no other forecast: the best guess, set against that rule for `monitor`."""
        guess = self.best_guess
        if self.best or not guess.best:
            return None
        return Rule(self.outcome, (guess.best.case, self.kept.case), self.kept.case, method=guess.method)


class BestGuess(Procedure):
    """The stack of every forecast as it is, with no test and no promise."""

    method = "best_guess"

    @cached_property
    def adding(self) -> list[str]:
        return [name for name, found in self.contributions.items() if found.surprise.any()]

    @once
    def alone(self, name: str, trial: Trial) -> Option:
        return Option((name,), trial.proposal(name), trial)

    def _best_with(self, *names: str) -> Option:
        trial = self.trial(*names)
        return Option((self.current, *names), trial.proposal(self.current, *names), trial)
