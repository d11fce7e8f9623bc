"""What one forecast already says, so that it can be taken out of another, and out of the errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr

from complementarity.arrays import Floats, Integers
from complementarity.models.features import knots, quantiles

MOST_KNOTS = 8


@dataclass(frozen=True, eq=False)
class Controls:
    """Regressors.

    Attributes:
        by_row: Each gives a value for each row, and gets a coefficient for each column of a forecast.
        groups: Each gives the rows' groups, which get a mean for each column.
        by_cell: Each is shaped like a forecast, and gets one coefficient.
    """

    by_row: Sequence[Callable[[], Floats]] = ()
    groups: Sequence[Integers] = ()
    by_cell: Sequence[Floats] = ()

    def remove(self, targets: Sequence[Floats], root: Floats) -> tuple[list[Floats], int]:
        """The residuals of weighted least squares times `root`, the weights' square root; and the number of
        coefficients that `by_row` took. In the results, the rows are the last axis."""
        features = np.empty((1 + len(self.by_row), len(root)))
        features[0] = root
        for row, feature in zip(features[1:], self.by_row, strict=True):
            np.multiply(feature(), root, out=row)
        gram = features @ features.T
        scales = 1 / (np.sqrt(np.diag(gram)) + 1e-300)
        spreads, directions = np.linalg.eigh(gram * scales * scales[:, None])
        kept = spreads > 1e-12
        whitening = directions[:, kept] / np.sqrt(spreads[kept]) * scales[:, None]

        def residual(values: Floats) -> Floats:
            values = (values - values[0]).T * root  # a large level would hide the rest
            values -= values @ features.T @ whitening @ whitening.T @ features
            for groups in self.groups:
                mass = np.bincount(groups, root**2) + 1e-300
                for column in np.atleast_2d(values):
                    column -= root * (np.bincount(groups, column * root) / mass)[groups]
            return values

        residuals = [residual(target) for target in targets]
        if self.by_cell:
            design = np.array([residual(each).ravel() for each in self.by_cell])
            inverse = np.linalg.pinv(design @ design.T, rtol=1e-10, hermitian=True)
            residuals = [
                each - (design @ each.ravel() @ inverse @ design).reshape(each.shape) for each in residuals
            ]
        return residuals, int(kept.sum())


def spline(values: Floats, clusters: int) -> list[Callable[[], Floats]]:
    """A linear spline, with more knots for more clusters."""
    count = min(max(round(clusters ** (1 / 3) / 1.3) - 1, 1), MOST_KNOTS)
    centred = values - quantiles(values, [0.5])[0]
    basis: list[Callable[[], Floats]] = [
        lambda: centred,
        *(partial(np.maximum, centred, knot) for knot in knots(centred, count)),
    ]
    if count > 1:  # a long tail bends too much for the last piece, so add roughly the ranks as normal scores
        scores = np.linspace(-3, 3, 25)
        basis.append(lambda: np.interp(centred, quantiles(centred, ndtr(scores)), scores))
    return basis
