"""`fit_rule`, `fit_decision` and `fit_classifier`: a caller's arrays in, a rule out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from complementarity.adaptive.rule import ADAPTIVE, adapt
from complementarity.arguments import (
    Ais,
    are_several,
    column_table,
    number_table,
    quantile_levels,
    several_ais,
)
from complementarity.class_arrays import Label, checked_classes, classes_of, cost_matrix
from complementarity.forecasts import Forecasts
from complementarity.methods import fit_table, name_of_current
from complementarity.outcomes.classes import Choice
from complementarity.outcomes.settling import decision_on, outcome_of
from complementarity.paper.linear import PAPER_SHRINKAGE
from complementarity.rules.fitted import FittedRule

# Only method="adaptive" gives an `AdaptiveRule`. Naming it here would make every typed caller narrow.
AnyFit = FittedRule | Any


def fit_rule(
    truth: ArrayLike,
    human: ArrayLike,
    ai: Ais | None = None,
    cluster: ArrayLike | None = None,
    method: str = "certified",
    alpha: float = 0.05,
    shrinkage: float = PAPER_SHRINKAGE,
    *,
    time: ArrayLike | None = None,
    series: ArrayLike | None = None,
    horizon: ArrayLike | None = None,
    person: ArrayLike | None = None,
    segment: ArrayLike | None = None,
    loss: str = "squared",
    current: str = "human",
    quantile: float | Sequence[float] | None = None,
    weight: ArrayLike | None = None,
    cut: float | None = None,
    allowance: float = 0.02,
    stake: float = 1.0,
) -> AnyFit:
    """Learn from past forecasts how to combine people's and an AI's, safely.

    The default rule makes two promises, each of which fails with a chance of at most `alpha`: its expected
    loss is no higher than that of the current forecast as it is, and it uses no AI that adds nothing.

    Args:
        truth: The outcomes: quantities, or yes/no as two values. pandas inputs are matched by their index.
        human: The people's forecasts.
        ai: The AI's forecasts, or a column for each of several AIs. With none, the people's own
            record is all there is to learn from.
        cluster: Rows that share a label may depend on each other. Two columns give two-way clustering. With
            no `cluster` and no `time`, every row counts as independent.
        method: "certified" is the default, and "best_guess" is its stack with no test and no promise. The
            others are straight lines, measured against the recalibrated people and not against today's
            forecast: "linear" has a confidence bound on the AI's weight, "ols" has none, "paper" is Byun and
            Wilder's (appendix B.2.2), and "human" uses no AI.
        alpha: The chance that a promise fails.
        shrinkage: The share of its estimated weight that the paper's rule takes.
        time: The date or period of each row. Rows may then depend on others of the same and nearby periods.
        series: What each row is one period of, such as a product. Each series counts on its own scale.
        horizon: How many periods ahead each forecast is. It is a segment too.
        person: Who made each human forecast. Each person gets shrunken terms, and the bounds allow for them.
        segment: A kind of case. Each gets shrunken terms.
        loss: "squared", "absolute" or, for yes/no outcomes, "log".
        current: The forecast in use today, "human" or "ai".
        quantile: The level, or the rising levels, if the forecasts are quantiles. With several, each side has
            a column for each level or gives just a point, and several AIs are a mapping by name.
        weight: Each row's sampling weight, such as 10 for a kind of case of which a tenth was kept.
        cut: Where people rate a yes/no outcome, the rating from which they call it yes. Without it, today's
            forecast is the rating recalibrated.
        allowance: With method "adaptive", the rule learns from each later outcome over `time`. Whatever
            happens, its total loss stays within this share of today's, plus the stake.
        stake: How many average periods of today's loss that rule may lose beside the allowance.

    Returns:
        A rule with `predict`, `recommendation`, `ai_weight` and `reason`.

    >>> import numpy as np
    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000))
    >>> rule = fit_rule(truth, truth + slip, truth + noise)
    >>> rule.recommendation, round(rule.ai_weight, 1)
    ('combine', 0.3)
    """
    labels = {"cluster": cluster, "time": time, "series": series, "horizon": horizon, "person": person}
    labels |= {"segment": segment, "weight": weight}
    levels = () if quantile is None else quantile_levels(quantile)
    if len(levels) > 1:
        table = column_table({"truth": truth, "human": human, "ai": ai, **labels}, (), levels)
        as_columns = isinstance(ai, Mapping)
    else:
        table, as_columns = number_table(truth, human, ai, labels)
        table = table.as_quantile(levels[0]) if levels else table
    fit = partial(
        fit_table,
        table,
        alpha=alpha,
        shrinkage=shrinkage,
        loss=loss,
        current=current,
        cut=cut,
        as_columns=as_columns,
    )
    return _by(method, fit, table, allowance, stake)


def fit_decision(
    truth: ArrayLike,
    human: ArrayLike,
    ai: Ais | None = None,
    threshold: float | None = None,
    cost: float = 0.3,
    cluster: ArrayLike | None = None,
    method: str = "certified",
    alpha: float = 0.05,
    shrinkage: float = PAPER_SHRINKAGE,
    *,
    time: ArrayLike | None = None,
    series: ArrayLike | None = None,
    horizon: ArrayLike | None = None,
    person: ArrayLike | None = None,
    segment: ArrayLike | None = None,
    current: str = "human",
    min_sensitivity: float | None = None,
    at_most: bool = False,
    weight: ArrayLike | None = None,
    cut: float | None = None,
    allowance: float = 0.02,
    stake: float = 1.0,
) -> AnyFit:
    """Learn when to act, if acting costs `cost` and pays 1 on success (Byun and Wilder, equation 3).

    The default policy makes two promises, each of which fails with a chance of at most `alpha`: its expected
    utility is no lower than that of today's decisions, and it uses no AI that adds nothing. Today, people are
    taken to act on a call of yes, on a probability that reaches the cost, or on a forecast of a quantity that
    reaches the threshold.

    Args:
        truth: The outcomes: quantities, or yes/no as two values. pandas inputs are matched by their index.
        human: The people's forecasts, or their calls as 0 and 1.
        ai: The AI's forecasts or scores, or a column for each of several AIs.
        threshold: A quantity is a success when it reaches this, by default 0. A yes/no outcome needs none.
        cost: Of acting, as a share of the payoff.
        cluster: Rows that share a label may depend on each other. Two columns give two-way clustering.
        method: "certified" is the default, and "best_guess" has no promise. The others start from the
            recalibrated people, not from today's decisions: "linear" overrules them where a confidence
            interval for the AI's weight agrees, "ols" trusts the estimate, "paper" is d_sym (appendix B.2.3),
            and "human" uses no AI.
        alpha: The chance that a promise fails.
        shrinkage: The share of its estimated weight that the paper's policy takes.
        time: The date or period of each row, as in `fit_rule`.
        series: What each row is one period of.
        horizon: How many periods ahead each forecast is.
        person: Who made each human forecast.
        segment: A kind of case.
        current: Whose forecast decides today, "human" or "ai".
        min_sensitivity: The least share of the successes to act on, with confidence 1 − `alpha`. Where
            today's decisions are not shown to reach it, it comes before the promise on utility.
        at_most: A quantity is a success when it stays at or under the threshold.
        weight: Each row's sampling weight.
        cut: Where people rate a yes/no outcome, the rating from which they act today.
        allowance: For method "adaptive", as in `fit_rule`.
        stake: Likewise.

    Returns:
        A policy with `decide`, `decide_alone`, `success_bounds` and `reason`.

    >>> import numpy as np
    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000))
    >>> fit_decision(truth, truth + slip, truth + noise, cost=0.5).decide([0.2, 0.2], [2, -2]).tolist()
    [1, 0]
    """
    labels = {"cluster": cluster, "time": time, "series": series, "horizon": horizon, "person": person}
    table, as_columns = number_table(truth, human, ai, labels | {"segment": segment, "weight": weight})
    forecast = outcome_of(table, current=name_of_current(table, current), cut=cut)
    decision = decision_on(table, forecast, cost, threshold, at_most, min_sensitivity)
    fit = partial(
        fit_table,
        table,
        alpha=alpha,
        shrinkage=shrinkage,
        current=current,
        outcome=decision,
        as_columns=as_columns,
    )
    return _by(method, fit, table, allowance, stake)


def fit_classifier(
    truth: ArrayLike,
    human: ArrayLike,
    ai: Ais | None = None,
    cluster: ArrayLike | None = None,
    alpha: float = 0.05,
    *,
    human_confidence: ArrayLike | None = None,
    ai_confidence: Ais | None = None,
    classes: Sequence[Label] | None = None,
    time: ArrayLike | None = None,
    person: ArrayLike | None = None,
    segment: ArrayLike | None = None,
    loss: str = "squared",
    current: str = "human",
    method: str = "certified",
    ordinal: bool = False,
    costs: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    allowance: float = 0.02,
    stake: float = 1.0,
) -> AnyFit:
    """Learn from past cases how to combine people's and an AI's choices among classes, safely.

    The rule makes two promises, each of which fails with a chance of at most `alpha`: it is no worse than the
    current forecast, in its rate of wrong labels or in `loss`, and it uses no AI that adds nothing.

    Args:
        truth: Each case's class, as a word or a whole number. pandas inputs are matched by their index.
        human: The people's labels, or a column of probabilities for each class. A frame's columns are matched
            to the classes by name, and a matrix's follow their order.
        ai: The same for the AI. Several AIs are a mapping by name, or a frame of their labels.
        cluster: Rows that share a label may depend on each other. Two columns give two-way clustering.
        alpha: The chance that a promise fails.
        human_confidence: Beside labels, the probability given to each, from 0 to 1.
        ai_confidence: The same for the AI.
        classes: All the classes, in order. By default, those that the inputs name, sorted.
        time: The date or period of each row, as in `fit_rule`.
        person: Who made each human forecast. Each person's skill gets a shrunken term.
        segment: A kind of case. Each side's skill in it gets a shrunken term.
        loss: Of the probabilities: "squared" (the Brier score) or "log".
        current: The forecast in use today, "human" or "ai".
        method: "certified", or "best_guess" for the stack with no promise.
        ordinal: The classes are grades in their order, and a near miss costs less than a far one.
        costs: The cost of each choice (a column) for each true class (a row). The rule is then a policy,
            certified in that cost, and `predict` gives its choices.
        weight: Each row's sampling weight.
        allowance: For method "adaptive", as in `fit_rule`.
        stake: Likewise.

    Returns:
        A rule with `predict`, `predict_proba`, `classes`, `recommendation`, `ai_weight` and `reason`.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> truth, slip, noise = random.choice(["cat", "dog", "owl"], size=(3, 2000))
    >>> sure = random.random(2000)
    >>> human = np.where(random.random(2000) < 0.6, truth, slip)
    >>> ai = np.where(random.random(2000) < sure, truth, noise)
    >>> team = fit_classifier(truth, human, ai, ai_confidence=sure)
    >>> team.predict(["cat", "cat"], ["owl", "owl"], ai_confidence=[0.4, 0.99]).tolist()
    ['cat', 'owl']
    """
    if classes is None:
        ais: Any = several_ais(ai).values() if are_several(ai, ["any"]) else [ai] * (ai is not None)
        classes = classes_of(truth, [human, *ais])
    classes = np.asarray(classes, dtype=object).tolist()
    checked_classes(classes)
    given = {"truth": truth, "human": human, "ai": ai, "cluster": cluster, "time": time, "person": person}
    given |= {"segment": segment, "weight": weight}
    given |= {"human_confidence": human_confidence, "ai_confidence": ai_confidence}
    table = replace(column_table(given, classes, ()), is_ordinal=ordinal)
    outcome: Any = replace(outcome_of(table, loss), names=tuple(classes))  # type: ignore[type-var]
    outcome = outcome if costs is None else Choice.on(table, outcome, cost_matrix(costs, classes))
    fit = partial(
        fit_table, table, alpha=alpha, current=current, outcome=outcome, as_columns=are_several(ai, classes)
    )
    return _by(method, fit, table, allowance, stake)


def _by(
    method: str, fit: Callable[[str], FittedRule], table: Forecasts, allowance: float, stake: float
) -> AnyFit:
    """The adaptive rule starts from the certified one."""
    return adapt(fit("certified"), table, allowance, stake) if method == ADAPTIVE else fit(method)
