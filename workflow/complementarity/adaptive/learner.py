"""The online learner. It proposes each period's forecasts, and learns when their outcomes come.

1. Signals are ways to correct today's forecast: towards each other input, or by its own recent errors.
2. One non-negative ridge regression, over all series, weighs the signals.
3. Exponential weights, by series, mix today's forecast, that regression, and each other input as it is.

In every array here the rows are the last axis, and any classes or quantiles the one before it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from complementarity.adaptive.memory import Averages, Groups, Memory
from complementarity.arrays import Floats, Integers
from complementarity.outcomes.outcome import Outcome
from complementarity.tuning import (
    ERROR_PRIOR,
    FAST,
    GRADUAL,
    INPUT_PRIOR,
    SHARPNESS,
    SLOW,
    STEADY,
    TODAY_PRIOR,
    WILD,
)

FROM_ERRORS = 7  # signals, beside two for each other input
TINY = 1e-12
ALL = np.zeros(1, dtype=np.intp)  # the key of an average over all rows


@dataclass(frozen=True, eq=False)
class Rows:
    """Forecasts, and the keys of their groups in `Memory`.

    Attributes:
        gaps: Each other input less today's, and 0 where it is missing.
        lead: How many periods pass before the outcome is known.
    """

    today: Floats
    gaps: Floats
    series: Integers
    cell: Integers
    season: Integers
    lead: Integers
    weight: Floats

    def take(self, rows: Integers | slice) -> "Rows":
        return Rows(*(_part(values, rows) for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Proposal:
    """What to add to today's forecast, by the regression and by the mixture, and what that rested on.

    Attributes:
        unit: The size of error that was expected; 0 in a cell that had seen none.
        signals: The other inputs' gaps come first.
    """

    unit: Floats
    signals: np.ndarray
    regressed: Floats
    mixed: Floats

    @classmethod
    def room_for(cls, rows: Rows) -> "Proposal":
        shape = rows.today.shape
        signals = np.empty((2 * len(rows.gaps) + FROM_ERRORS, *shape), dtype=np.float32)
        return cls(np.empty(shape[-1]), signals, np.empty(shape), np.empty(shape))

    def take(self, rows: Integers | slice) -> "Proposal":
        return Proposal(*(_part(values, rows) for values in vars(self).values()))

    def put(self, rows: Integers | slice, part: "Proposal") -> None:
        for name, values in vars(part).items():
            getattr(self, name)[..., rows] = values


@dataclass(frozen=True, eq=False)
class Learner:
    outcome: Outcome
    memory: Memory

    def propose(self, rows: Rows) -> Proposal:
        inputs = len(rows.gaps)
        unit, signals = self._signals(rows)
        regressed = np.tensordot(self._coefficients(len(signals), inputs), signals, 1)
        evidence = _standard_errors_ahead(self.memory.pooled_regrets, ALL, STEADY, TINY)
        evidence = evidence + _standard_errors_ahead(self.memory.regrets, rows.series, SLOW, 1.0)
        logs = SHARPNESS * np.atleast_2d(evidence) / np.sqrt(self._overlap)
        prior = np.array([TODAY_PRIOR, 1.0, *[1 / max(inputs, 1)] * inputs])
        weights = prior[:, None] * np.exp(logs - logs.max(axis=0))
        mixed = weights[1] * regressed + np.einsum("kr,k...r->...r", weights[2:], signals[:inputs])
        return Proposal(unit, signals, regressed, mixed / weights.sum(axis=0))

    def learn(self, rows: Rows, made: Proposal, truth: Floats) -> None:
        """From one period's outcomes, and the proposals that were made for them."""
        scale = self._scale(rows, made, truth)
        outcomes, today, signals = truth / scale, rows.today / scale, made.signals / scale
        regressed = made.regressed / scale
        self._regress(rows, outcomes, today, regressed, signals)
        self._score(rows, outcomes, today, [made.mixed / scale, regressed, *signals[: len(rows.gaps)]])

        def moved(bias: Floats) -> Floats:
            """Steps down the gradient find whichever mean or quantile the loss asks for."""
            return bias + self._step(outcomes, today + bias * (made.unit / scale))

        cells, pooled = self.memory.cells, self.memory.pooled
        ideal, limit = self.outcome.ideal(truth).T, np.where(made.unit > 0, WILD * made.unit, np.inf)
        errors = np.clip(self._centre(ideal) - self._centre(rows.today), -limit, limit)
        seasonal = (errors - cells.get("slow", rows.cell)) * (cells.seen(rows.cell) > 0)
        self.memory.seasons.add_rows(rows.season, rows.weight, error=(seasonal, GRADUAL))
        pooled.add_rows(0 * rows.cell, rows.weight, bias=(moved(pooled.get("bias", ALL)), GRADUAL))
        cells.add_rows(
            rows.cell,
            rows.weight,
            fast=(errors, FAST),
            steady=(errors, STEADY),
            slow=(errors, SLOW),
            bias=(moved(cells.get("bias", rows.cell)), SLOW),
            level=(self._centre(rows.today) + errors, STEADY),
            gaps=(np.clip(rows.gaps, -limit, limit), GRADUAL),
            square=(np.minimum(_size(ideal - rows.today), limit) ** 2, SLOW),
            size=(_size(rows.today), SLOW),
        )

    def _signals(self, rows: Rows) -> tuple[Floats, Floats]:
        cells, seasons, size = self.memory.cells, self.memory.seasons, _size(rows.today)
        seen, (growth, unit), limit = cells.seen(rows.cell), np.ones((2, len(size))), np.array(np.inf)
        if self.outcome.power:  # errors grow with amounts, as far as those stand out from the errors
            miss, usual = np.sqrt(cells.get("square", rows.cell)), cells.get("size", rows.cell)
            growth = np.divide(size + miss / 2, usual + miss / 2, out=growth, where=miss > 0)
            unit = miss * growth
            limit = WILD * np.where(seen > 0, unit, size)
        trust, seasons_seen = seen / (seen + 1), seasons.seen(rows.season)
        from_errors = [
            cells.get("fast", rows.cell) * trust,
            *(cells.get(name, rows.cell) * (growth * trust) for name in ("steady", "slow")),
            seasons.get("error", rows.season) * (growth * seasons_seen / (seasons_seen + 1)),
            cells.get("bias", rows.cell) * (unit * trust),
            self.memory.pooled.get("bias", ALL) * unit,
            (cells.get("level", rows.cell) - self._centre(rows.today)) * (seen > 0),
        ]
        debiased = (rows.gaps - cells.get("gaps", rows.cell) * growth) * ((seen > 0) & (rows.gaps != 0))
        signals = np.array(np.broadcast_arrays(rows.today, *rows.gaps, *debiased, *from_errors)[1:])
        return unit, np.clip(signals, -limit, limit, out=signals)

    def _scale(self, rows: Rows, made: Proposal, truth: Floats) -> Floats | float:
        """What each row is divided by, so that every series counts alike and no row for too much."""
        if not self.outcome.power:
            return 1.0
        miss = _size(self.outcome.ideal(truth).T - rows.today)
        apart = _size(made.signals[: len(rows.gaps)]) if len(rows.gaps) else 0.0
        scale = np.hypot(np.where(made.unit > 0, np.maximum(made.unit, miss / WILD), miss), apart / 2)
        return np.where(scale > 0, scale, np.inf)

    def _regress(self, rows: Rows, truth: Floats, today: Floats, change: Floats, signals: Floats) -> None:
        """Stochastic Newton: least squares on a working response, which is one step from the forecast."""
        sums, forecast, weight = self.memory.sums, today + change, rows.weight / rows.weight.mean()
        errors, slopes = self.outcome.ideal(truth).T - forecast, self.outcome.gradient(truth, forecast.T)
        sizes = np.array([np.abs(errors).mean(), np.abs(slopes).mean(), rows.lead.mean()])
        if not sums.values:  # the first step has no earlier sizes to go by
            sums.values["sizes"] = sizes[:, None]
        step = self._step(truth, forecast)
        columns = np.concatenate([signals, [change + step]]) * np.sqrt(weight)
        columns = columns.reshape(len(columns), -1)
        # A row's classes or quantiles share one outcome, so together they count as one.
        products = (columns @ columns.T) * (len(truth) / step.size)
        news = {"products": products, "noise": np.square(step).mean(), "sizes": sizes}
        sums.add(ALL, **{name: (each[..., None], SLOW) for name, each in news.items()})

    def _step(self, truth: Floats, forecast: Floats) -> Floats:
        """Down the gradient, as far as the usual error. Under squared loss, that is to the outcome."""
        if not self.outcome.power:
            return self.outcome.ideal(truth).T - forecast
        error, slope, _ = self.memory.sums.values["sizes"][:, 0]
        return -self.outcome.gradient(truth, forecast.T).T * (error / max(slope, TINY))

    def _coefficients(self, count: int, inputs: int) -> Floats:
        sums = self.memory.sums
        if not sums.values:
            return np.zeros(count)
        products = sums.values["products"][..., 0] * min(sums.periods[0], 1 / SLOW)
        prior = np.where(np.arange(count) < 2 * inputs, INPUT_PRIOR, ERROR_PRIOR)
        noise = max(sums.values["noise"][0], 1e-6) * self._overlap
        root = np.linalg.cholesky(products[:-1, :-1] + np.diag(noise / prior**2))
        return nnls(root.T, np.linalg.solve(root, products[:-1, -1]))[0]

    @property
    def _overlap(self) -> float:
        """Forecasts that look this far ahead share their errors, so each period tells that much less."""
        return float(self.memory.sums.values["sizes"][2, 0]) if self.memory.sums.values else 1.0

    def _score(self, rows: Rows, truth: Floats, today: Floats, changes: list[Floats]) -> None:
        """Record each candidate's regret: the loss of the mixture, which comes first, less its own."""
        forecasts = [(today + change).T for change in changes]
        if not self.outcome.power:
            forecasts = [self.outcome.valid(forecast) for forecast in forecasts]
        mixture, *losses = (
            self.outcome.loss(truth, each) for each in [forecasts[0], today.T, *forecasts[1:]]
        )
        regrets = mixture - np.array(losses)
        for record, keys, rate in [
            (self.memory.regrets, rows.series, SLOW),
            (self.memory.pooled_regrets, 0 * rows.series, STEADY),
        ]:
            groups = Groups(keys, rows.weight)
            regret, loss = groups.means(regrets), groups.means(losses[0])
            record.add(groups.keys, regret=(regret, rate), square=(regret**2, rate), loss=(loss, rate))

    def _centre(self, forecast: Floats) -> Floats:
        """Recent errors move all of a forecast's quantiles alike."""
        return self.outcome.point(forecast.T) if self.outcome.power else forecast


def _standard_errors_ahead(record: Averages, keys: Integers, rate: float, doubt: float) -> Floats:
    """Each candidate's mean regret over its standard error. `doubt` keeps a short record from saying much."""
    periods = np.minimum(record.seen(keys), 1 / rate)
    variance = record.get("square", keys) * periods + doubt * np.square(record.get("loss", keys))
    return record.get("regret", keys) * periods / np.sqrt(variance + TINY)


def _part(values: np.ndarray, rows: Integers | slice) -> np.ndarray:
    return values[..., rows] if isinstance(rows, slice) else values.take(rows, axis=-1)


def _size(values: Floats) -> Floats:
    """For each row, the mean absolute value."""
    sizes = np.abs(values)
    return sizes if sizes.ndim == 1 else sizes.reshape(-1, sizes.shape[-1]).mean(axis=0)
