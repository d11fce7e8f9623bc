"""Areas under the ROC curve, beside scikit-learn and a literal Obuchowski-Rockette analysis."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from complementarity.inference.dependence import Dependence
from complementarity.inference.roc import FALSE_POSITIVE_RATES, roc


def study(random, readers, cases, spread=0.3):
    """Ratings by modality, reader and case."""
    truth = np.arange(cases) < 0.4 * cases
    skill = 1.5 + spread * random.normal(size=(2, readers, 1))
    noise = random.normal(size=cases) + random.normal(size=(2, readers, cases))
    return truth, np.clip(np.round(skill * truth + noise), -2, 2)


def areas(truth, ratings):
    readers, cases = ratings.shape
    rows = list(np.arange(readers * cases).reshape(readers, cases))
    return roc(ratings.ravel(), np.tile(truth, readers), np.ones(ratings.size), rows)[0]


def by_case(readers, cases):
    return Dependence(cases, np.tile(np.arange(cases), readers))


def test_the_weighted_area_and_its_jackknife_are_scikit_learns():
    random = np.random.default_rng(0)
    truth, ratings = study(random, 1, 50)
    scores, weights = ratings[0, 0], random.uniform(0.5, 5, 50)
    found, curve = roc(scores, truth, weights, [np.arange(50)])
    whole = roc_auc_score(truth, scores, sample_weight=weights)
    without = [roc_auc_score(truth[k], scores[k], sample_weight=weights[k]) for k in ~np.eye(50, dtype=bool)]
    assert found.values == pytest.approx([whole])
    assert found.falls == pytest.approx(whole - np.array(without))
    assert np.trapezoid(curve, FALSE_POSITIVE_RATES) == pytest.approx(whole, abs=0.005)


def test_a_difference_has_the_f_test_of_obuchowski_and_rockette():
    """As Hillis (2007) states it, from the covariances of every pair of jackknifed areas."""
    readers, cases = 4, 30
    truth, ratings = study(np.random.default_rng(1), readers, cases)

    def all_areas(kept):
        return np.array([roc_auc_score(truth[kept], each[kept]) for each in ratings.reshape(-1, cases)])

    whole = all_areas(np.ones(cases, dtype=bool)).reshape(2, readers)
    left_out = [all_areas(kept) for kept in ~np.eye(cases, dtype=bool)]
    covariances = np.cov(left_out, rowvar=False, ddof=0) * (cases - 1)
    modality, reader = np.indices((2, readers)).reshape(2, -1)
    others, alike = reader != reader[:, None], modality == modality[:, None]
    cov2, cov3 = covariances[others & alike].mean(), covariances[others & ~alike].mean()
    interaction = whole - whole.mean(axis=0) - whole.mean(axis=1, keepdims=True) + whole.mean()
    mean_square = np.square(interaction).sum() / (readers - 1)
    denominator = mean_square + readers * max(cov2 - cov3, 0)
    freedom = denominator**2 / (mean_square**2 / (readers - 1))
    statistic = readers * whole.mean(axis=1).var(ddof=1) / denominator

    found = (areas(truth, ratings[1]) - areas(truth, ratings[0])).mean(by_case(readers, cases), 0.025)
    assert found.standard_error == pytest.approx(np.sqrt(2 * denominator / readers))
    assert found.degrees_of_freedom == pytest.approx(freedom)
    assert found.p_value == pytest.approx(stats.f.sf(statistic, 1, freedom))


@pytest.mark.parametrize("panels", [1, 2])
def test_the_interval_covers_the_mean_of_all_readers_on_all_cases(panels):
    random = np.random.default_rng(2)
    truth, ratings = study(random, 1000, 4000)
    target, covered = areas(truth, ratings[0]).values.mean(), []
    for _ in range(1000):
        truths, scores = zip(*(study(random, 4, 60) for _ in range(panels)), strict=True)
        readers = list(np.arange(panels * 240).reshape(-1, 60))
        case = np.concatenate([np.tile(np.arange(60), 4) + 60 * panel for panel in range(panels)])
        found = roc(
            np.ravel([each[0] for each in scores]), np.ravel(np.tile(truths, 4)), np.ones(len(case)), readers
        )
        interval = found[0].mean(Dependence(60 * panels, case), 0.025)
        covered.append(interval.low < target < interval.high)
    assert 0.91 < np.mean(covered) < 0.99
