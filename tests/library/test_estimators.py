"""The estimators in scikit-learn's own tools, beside the functions that they wrap."""

import pickle

import numpy as np
import pandas as pd
import polars
import pytest
import sklearn
from scipy.special import expit, softmax
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_array

from complementarity import InputError, fit_classifier, fit_rule
from complementarity.estimators import ComplementarityClassifier, ComplementarityRegressor

ROWS, NAMES = 600, np.array(["cat", "dog", "owl"])


@pytest.fixture
def sales():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, ROWS))
    return pd.DataFrame({"human": truth + slip, "ai": truth + noise / 2}), pd.Series(truth)


@pytest.fixture
def animals():
    random = np.random.default_rng(1)
    truth = random.integers(0, 3, ROWS)
    human, ai = (
        softmax(skill * np.eye(3)[truth] + random.normal(size=(ROWS, 3)), axis=1) for skill in (1, 2)
    )
    return human, ai, NAMES[truth]


def test_the_regressor_is_fit_rule(sales):
    X, y = sales
    shop, region = np.arange(ROWS) // 4, np.arange(ROWS) % 3
    rule = fit_rule(y, X["human"], X["ai"], shop, alpha=0.1, segment=region)
    table = X.assign(shop=shop, region=region)[["region", "ai", "shop", "human"]]
    model = clone(ComplementarityRegressor(cluster="shop", segment="region", alpha=0.1)).fit(table, y)
    expected = rule.predict(X["human"], X["ai"], segment=region)
    assert is_regressor(model) and model.rule_.recommendation == "combine"
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict(table.drop(columns="shop")), expected
    )


def test_columns_go_by_name_and_rows_by_position(sales):
    X, y = sales
    expected = ComplementarityRegressor().fit(X, y).predict(X)
    model = ComplementarityRegressor().fit(X, y.set_axis(y.index[::-1]))
    for table in (X[["ai", "human"]], X.to_numpy(), polars.from_pandas(X[["ai", "human"]])):
        np.testing.assert_allclose(model.predict(table), expected)
    with pytest.raises(InputError, match="`ai` is the column 'ai'"):
        model.predict(X.rename(columns={"ai": "other"}))
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


def test_it_works_in_a_pipeline_in_cross_validation_and_in_a_search(sales):
    X, y = sales
    pipeline = make_pipeline(SimpleImputer(), ComplementarityRegressor())
    scores = cross_val_score(pipeline, X, y, cv=3, scoring="neg_mean_squared_error", error_score="raise")
    assert -scores.mean() == pytest.approx(1 / 6, rel=0.15)  # the posterior variance, 1 / (1 + 1 + 4)
    search = GridSearchCV(ComplementarityRegressor(), {"method": ["human", "certified"]}, cv=2).fit(X, y)
    assert search.best_params_ == {"method": "certified"}


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_the_fit(sales, routing):
    groups = np.arange(ROWS) // 100
    with sklearn.config_context(enable_metadata_routing=routing):
        model = ComplementarityRegressor()
        options = {"groups": None if routing else groups, "params": {"groups": groups}, "cv": GroupKFold(2)}
        model = model.set_fit_request(groups=True) if routing else model
        fits = cross_validate(model, *sales, return_estimator=True, **options)["estimator"]
    assert all("there are 3" in fit.rule_.reason for fit in fits)


def test_the_classifier_is_fit_classifier_for_each_form_of_forecast(animals):
    human, ai, truth = animals
    expected = fit_classifier(truth, human, ai).predict_proba(human, ai)
    matrix = np.hstack([human, ai])
    named = pd.DataFrame(matrix, columns=[f"{side}_{name}" for side in ("human", "ai") for name in NAMES])
    for X in (matrix, named, named.iloc[:, ::-1]):
        np.testing.assert_allclose(ComplementarityClassifier().fit(X, truth).predict_proba(X), expected)
    labels = pd.DataFrame({"reader": NAMES[human.argmax(1)], "model": NAMES[ai.argmax(1)], "sure": ai.max(1)})
    model = ComplementarityClassifier(ai_confidence="sure")
    assert is_classifier(model) and model.fit(labels, truth).classes_.tolist() == NAMES.tolist()
    score = cross_val_score(make_pipeline(model), labels, truth, cv=3, error_score="raise").mean()
    assert score > np.mean(labels["reader"] == truth) + 0.1


@pytest.mark.parametrize("classes", [[0, 1], [False, True], ["lost", "won"]])
def test_two_classes_take_one_probability_from_each_side(classes):
    seen, other, luck = np.random.default_rng(2).logistic(size=(3, ROWS))
    X, won = np.column_stack([expit(seen), 10 * other]), (seen + other > luck).astype(int)
    y = np.array(classes)[won]
    model = ComplementarityClassifier().fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(X)[:, 1], fit_rule(won, *X.T).predict(*X.T))
    assert model.score(X, y) > 0.75
    assert cross_val_score(model, X, y, cv=2, scoring="roc_auc", error_score="raise").min() > 0.85


CANNOT_APPLY = {
    "check_estimators_nan_inf": "A row that lacks one forecast gets the rule for the others.",
    "check_dtype_object": "A cell that is no forecast raises InputError, which is a ValueError.",
}


def test_the_regressor_passes_scikit_learns_checks():
    check_estimator(ComplementarityRegressor(), expected_failed_checks=CANNOT_APPLY, on_skip=None)


class FromFeatures(ComplementarityClassifier):
    """The checks give arbitrary features, which the classifier rightly refuses as forecasts. So here each
    feature first becomes one: the class whose mean it is nearest to."""

    def fit(self, X, y):
        X = check_array(X, ensure_min_samples=2)
        known = np.asarray(y).ravel()
        known = known if len(known) == len(X) else np.zeros(len(X))
        self.names_ = np.unique(known)
        self.means_ = np.array([X[known == name].mean(axis=0) for name in self.names_])
        return super().fit(self.forecasts(X), y)

    def forecasts(self, X):
        X = check_array(X)
        if not hasattr(self, "means_") or X.shape[1] != self.means_.shape[1]:
            return X
        distances = np.abs(X[:, None] - self.means_)
        sides = [distances[:, :, 0], np.square(distances).sum(axis=2)][: X.shape[1]]
        return self.names_[np.column_stack([side.argmin(axis=1) for side in sides])]

    def predict_proba(self, X):
        return super().predict_proba(self.forecasts(X))


def test_the_classifier_passes_scikit_learns_checks_once_their_features_are_forecasts():
    reasons = {
        "check_n_features_in_after_fitting": "It counts the two forecasts, not the features behind them.",
    }
    check_estimator(FromFeatures(), expected_failed_checks=reasons, on_skip=None)
