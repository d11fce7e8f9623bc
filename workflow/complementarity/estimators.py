"""The default rule as scikit-learn estimators. Only their use needs scikit-learn.

`X` holds the forecasts, and any labels, as columns. Give the forecasts as they were made: the promises are
about them, so they mean nothing after a step that rescales them.
"""

from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_numeric_dtype

from complementarity.arrays import Floats
from complementarity.class_arrays import ROUNDING
from complementarity.errors import InputError
from complementarity.fitting import fit_classifier, fit_rule
from complementarity.forecasts import is_missing
from complementarity.rules.rule import Rule

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d
except ModuleNotFoundError:

    class BaseEstimator:  # type: ignore[no-redef]
        def __new__(cls, *_: object, **__: object) -> Self:
            raise ModuleNotFoundError(
                f"{cls.__name__} needs scikit-learn: pip install 'complementarity[sklearn]'"
            )

    class ClassifierMixin: ...  # type: ignore[no-redef]

    class RegressorMixin: ...  # type: ignore[no-redef]


Column: TypeAlias = str | int
Columns: TypeAlias = Column | Sequence[Column] | None
Inputs: TypeAlias = dict[str, pd.Series | pd.DataFrame]
ROLES = (
    "human",
    "ai",
    "cluster",
    "time",
    "series",
    "horizon",
    "person",
    "segment",
    "human_confidence",
    "ai_confidence",
)


class _FromColumns(BaseEstimator):
    """Finds the columns that an estimator's parameters name."""

    def _learn_columns(self, X: ArrayLike, people: int = 1) -> pd.DataFrame:
        """Unless they are named, the people have the column "human" or the first, and the AIs the rest."""
        frame = _as_frame(X)
        names, asked = list(frame.columns), self.get_params()
        roles = [role for role in ROLES if asked.get(role) is not None]
        found = {role: _find(role, asked[role], names) for role in roles}
        free = [name for name in names if not any(name in each for each in found.values())]
        if "human" not in found:
            called = [name for name in free if str(name).casefold().split("_")[0] == "human"]
            found["human"] = called or free[:people]
        found.setdefault("ai", [name for name in free if name not in found["human"]])
        if not (found["human"] and found["ai"]):
            raise InputError(
                f"`X` needs the people's forecasts and an AI's, but has {len(names)} feature(s): {names}."
            )
        self.columns_, self.n_features_in_, self._names = found, len(names), names
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return frame

    def _as_fitted(self, X: ArrayLike) -> pd.DataFrame:
        """A frame's columns are matched by name, and a matrix's by position."""
        check_is_fitted(self, "rule_")
        frame = _as_frame(X)
        if not (hasattr(self, "feature_names_in_") and hasattr(X, "columns")):
            if frame.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            return frame if set(frame) == set(self._names) else frame.set_axis(self._names, axis=1)
        for role in self.columns_.keys() - {"cluster", "time"}:
            _find(role, self.columns_[role], list(frame.columns))
        return frame

    def _inputs(self, frame: pd.DataFrame, fitting: bool = False) -> Inputs:
        return {
            role: frame[names if len(names) > 1 else names[0]]
            for role, names in self.columns_.items()
            if fitting or role not in ("cluster", "time")
        }

    def _training(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, people: int = 1) -> Inputs:
        """The arguments of a fit. Rows are matched by position, as everywhere in scikit-learn."""
        inputs = self._inputs(self._learn_columns(X, people), fitting=True)
        if groups is not None and "cluster" in inputs:
            raise InputError("Give the clusters as `groups` or as the column `cluster`, not as both.")
        if isinstance(groups, pd.Series | pd.DataFrame):
            groups = groups.reset_index(drop=True)
        return inputs | {"truth": y} | ({} if groups is None else {"cluster": groups})


class ComplementarityRegressor(RegressorMixin, _FromColumns):
    """`fit_rule` as a regressor. Each column is given by its name or its position.

    Args:
        human: The people's forecasts: by default the column "human" or "human_...", or else the first.
        ai: Each AI's forecasts: by default, all the columns that have no other role.
        cluster: One or two columns that group rows which may depend on each other.
        time: The column of periods. `series`, `horizon`, `person` and `segment` are columns too.
        method: As in `fit_rule`, and so are `alpha`, `loss` and `current`.

    Attributes:
        rule_: The fitted rule, with its `recommendation`, `ai_weight` and `reason`.
        columns_: The columns that were taken, by role.

    >>> from sklearn.model_selection import cross_val_score
    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> X = pd.DataFrame({"human": truth + slip, "ai": truth + noise})
    >>> bool(cross_val_score(ComplementarityRegressor(), X, truth).mean() > 0.6)
    True
    """

    def __init__(
        self,
        *,
        human: Column | None = None,
        ai: Columns = None,
        cluster: Columns = None,
        time: Column | None = None,
        series: Column | None = None,
        horizon: Column | None = None,
        person: Column | None = None,
        segment: Column | None = None,
        method: str = "certified",
        alpha: float = 0.05,
        loss: str = "squared",
        current: str = "human",
    ) -> None:
        self.human, self.ai, self.cluster, self.time = human, ai, cluster, time
        self.series, self.horizon, self.person, self.segment = series, horizon, person, segment
        self.method, self.alpha, self.loss, self.current = method, alpha, loss, current

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the rule to the outcomes `y`. `groups` are the clusters, if no column holds them."""
        inputs = self._training(X, _outcomes(y), groups)
        self.rule_ = fit_rule(
            **inputs, method=self.method, alpha=self.alpha, loss=self.loss, current=self.current
        )
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The combined forecast for each row."""
        inputs = self._inputs(self._as_fitted(X))
        return self.rule_.predict(**inputs)


class ComplementarityClassifier(ClassifierMixin, _FromColumns):
    """`fit_classifier` as a classifier. Each column is given by its name or its position.

    Each side is a column of labels, or a column of probabilities for each class. With two classes it may be
    one column, the chance of the second of `classes_`. Then `fit_rule` is used, and there may be several AIs.

    Args:
        human: The people's columns: by default those called "human" or "human_...", or else the first.
        ai: The AI's: by default, all the columns that have no other role.
        human_confidence: Beside labels, the column of each one's probability; `ai_confidence` likewise.
        cluster: One or two columns that group rows which may depend on each other.
        time: The column of periods. `person` and `segment` are columns too.
        alpha: As in `fit_classifier`, and so are `loss` and `current`.

    Attributes:
        rule_: The fitted rule, with its `recommendation`, `ai_weight` and `reason`.
        classes_: In the order of the columns of `predict_proba`.
        columns_: The columns that were taken, by role.

    >>> random = np.random.default_rng(0)
    >>> truth, slip, noise = random.choice(["cat", "dog", "owl"], size=(3, 1000))
    >>> X = np.where(random.random((1000, 2)) < [0.5, 0.9], truth[:, None], np.column_stack([slip, noise]))
    >>> ComplementarityClassifier().fit(X, truth).predict([["cat", "owl"]]).tolist()
    ['owl']
    """

    def __init__(
        self,
        *,
        human: Columns = None,
        ai: Columns = None,
        human_confidence: Column | None = None,
        ai_confidence: Column | None = None,
        cluster: Columns = None,
        time: Column | None = None,
        person: Column | None = None,
        segment: Column | None = None,
        alpha: float = 0.05,
        loss: str = "squared",
        current: str = "human",
    ) -> None:
        self.human, self.ai = human, ai
        self.human_confidence, self.ai_confidence = human_confidence, ai_confidence
        self.cluster, self.time, self.person, self.segment = cluster, time, person, segment
        self.alpha, self.loss, self.current = alpha, loss, current

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the rule to the true classes `y`. `groups` are the clusters, if no column holds them."""
        check_classification_targets(y := _outcomes(y))
        classes = np.unique(y).tolist()
        inputs = self._training(X, y, groups)
        if self.human is None and inputs["human"].ndim == 1 and _are_spread(inputs, len(classes)):
            inputs = self._training(X, y, groups, people=len(classes))
        self.rule_: Rule
        if len(classes) == 2 and _are_chances(inputs):
            inputs["truth"] = (y == classes[1]).astype(float)
            self.rule_ = fit_rule(**inputs, alpha=self.alpha, loss=self.loss, current=self.current)
        else:
            self.rule_ = fit_classifier(
                **_by_class(inputs), alpha=self.alpha, loss=self.loss, current=self.current
            )
            classes = list(self.rule_.classes)
        self.classes_ = np.array(classes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """A row for each case, with a column for each of `classes_`."""
        inputs = self._inputs(self._as_fitted(X))
        if self.rule_.classes:
            return self.rule_.predict_proba(**_by_class(inputs))
        chance = np.clip(self.rule_.predict(**inputs), 0, 1)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """Each row's likeliest class."""
        chances = self.predict_proba(X)
        if (missing := is_missing(chances)).any():
            raise InputError(f"There is no forecast at position {missing.argmax()}. Leave such rows out.")
        return self.classes_[chances.argmax(axis=1)]


def _as_frame(X: ArrayLike) -> pd.DataFrame:
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True)
    # A list may hold labels beside numbers.
    cells = np.array(X, dtype=object) if isinstance(X, list) and np.ndim(X) == 2 else X
    return pd.DataFrame(check_array(cells, dtype=None, ensure_all_finite=False)).infer_objects()


def _outcomes(y: ArrayLike | None) -> NDArray[np.generic]:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    return np.asarray(column_or_1d(y, warn=True))


def _find(role: str, wanted: Columns, names: list[Column]) -> list[Column]:
    found = []
    for each in np.atleast_1d(np.array(wanted, dtype=object)):
        is_position = isinstance(each, int | np.integer) and -len(names) <= each < len(names)
        if each not in names and not is_position:
            raise InputError(f"`{role}` is the column {each!r}, but `X` has the columns {names}.")
        found.append(each if each in names else names[each])
    return found


def _are_spread(inputs: Inputs, classes: int) -> bool:
    """Whether the column taken as the people's and the next ones are a probability for each class."""
    first = pd.concat([inputs["human"], inputs["ai"]], axis=1).iloc[:, :classes].select_dtypes("number")
    return (
        np.ndim(inputs["ai"]) == 2
        and first.shape[1] == classes
        and np.allclose(first.sum(axis=1), 1, atol=ROUNDING)
    )


def _are_chances(inputs: Inputs) -> bool:
    """Whether the people give one number from 0 to 1, and each AI one number."""
    human, ai = inputs["human"], pd.DataFrame(inputs["ai"])
    if human.ndim > 1 or inputs.keys() & {"human_confidence", "ai_confidence"}:
        return False
    return all(map(is_numeric_dtype, [human, *ai.dtypes])) and bool(human.dropna().between(0, 1).all())


def _by_class(inputs: Inputs) -> Inputs:
    """Columns that are known only by their position in `X` follow the order of the classes."""
    return {
        role: each.set_axis(range(each.shape[1]), axis=1)
        if isinstance(each, pd.DataFrame) and is_numeric_dtype(each.columns)
        else each
        for role, each in inputs.items()
    }
