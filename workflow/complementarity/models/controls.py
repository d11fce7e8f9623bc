"""What one forecast already says, so that it can be taken out of another, and out of the errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from complementarity.arrays import Floats, Integers
from complementarity.blockwise import blocks, products
from complementarity.models.features import knots, quantiles

MOST_KNOTS = 8


class Hinge(NamedTuple):
    """A value for each row, which counts only above the knot."""

    values: Floats
    knot: float = -np.inf


@dataclass(frozen=True, eq=False)
class Controls:
    """Regressors.

    Attributes:
        by_row: Each gets a coefficient for each column of a forecast.
        groups: Each gives the rows' groups, which get a mean for each column.
        by_cell: Each is shaped like a forecast, and gets one coefficient.
    """

    by_row: Sequence[Hinge] = ()
    groups: Sequence[Integers] = ()
    by_cell: Sequence[Floats] = ()

    def remove(self, targets: Sequence[Floats], root: Floats) -> tuple[Floats, int]:
        """The residuals of weighted least squares times `root`, the weights' square root; and the number of
        coefficients that `by_row` took. In the results, the rows are the last axis."""
        sources, size = [*targets, *self.by_cell], 1 + len(self.by_row)
        residuals = np.empty((len(sources), *targets[0].T.shape))
        columns, parts = residuals.reshape(-1, len(root)), blocks(targets[0].shape)
        sums = np.zeros((size + len(columns), size))
        for rows in parts:
            for source, residual in zip(sources, residuals, strict=True):
                residual[..., rows] = (source[rows] - source[0]).T  # a large level would hide the rest
            columns[:, rows] *= root[rows]
            features = self._features(rows, root)
            sums += products(np.concatenate([features, columns[:, rows]]), features)
        whitening = _whitening(sums[:size])
        coefficients = sums[size:] @ whitening @ whitening.T
        for rows in parts:
            columns[:, rows] -= coefficients @ self._features(rows, root)

        for groups in self.groups:
            mass = np.bincount(groups, root**2) + 1e-300
            for column in columns:
                column -= root * (np.bincount(groups, column * root) / mass).take(groups)
        if self.by_cell:
            cells = residuals.reshape(len(sources), -1)
            design = cells[len(targets) :]
            shared, gram = np.split(products(cells, design), [len(targets)])
            cells[: len(targets)] -= shared @ np.linalg.pinv(gram, rtol=1e-10, hermitian=True) @ design
        return residuals[: len(targets)], whitening.shape[1]

    def _features(self, rows: slice, root: Floats) -> Floats:
        features = np.ones((1 + len(self.by_row), len(root[rows])))
        for feature, (values, knot) in zip(features[1:], self.by_row, strict=True):
            values[rows].clip(knot, np.inf, out=feature)
        return np.multiply(features, root[rows], out=features)


def _whitening(gram: Floats) -> Floats:
    """Turns the features into orthonormal ones, without those that the others span."""
    scales = 1 / (np.sqrt(np.diag(gram)) + 1e-300)
    spreads, directions = np.linalg.eigh(gram * scales * scales[:, None])
    kept = spreads > 1e-12
    return directions[:, kept] / np.sqrt(spreads[kept]) * scales[:, None]


def spline(values: Floats, clusters: int) -> list[Hinge]:
    """A linear spline, with more knots for more clusters."""
    count = min(max(round(clusters ** (1 / 3) / 1.3) - 1, 1), MOST_KNOTS)
    centred = values - quantiles(values, [0.5])[0]
    basis = [Hinge(centred), *(Hinge(centred, knot) for knot in knots(centred, count))]
    if count > 1:  # a long tail bends too much for the last piece, so add roughly the ranks as normal scores
        scores = np.linspace(-3, 3, 25)
        basis.append(Hinge(np.interp(centred, quantiles(centred, ndtr(scores)), scores)))
    return basis
