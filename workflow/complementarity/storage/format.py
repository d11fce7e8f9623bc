"""Version 3 of the saved rule. docs/saved_rules.md describes it.

`SCHEMA` is the format. Only what it lists is written, and under these names, so a class may change without
changing the files. An optional key that a later release adds must default to what was done before.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from complementarity.adaptive.account import Cap
from complementarity.adaptive.adaptation import Adaptation
from complementarity.adaptive.memory import Averages, Memory
from complementarity.adaptive.rule import AdaptiveRule
from complementarity.adaptive.schedule import Timeline
from complementarity.conformal.scale import Scale
from complementarity.conformal.spread import Spread
from complementarity.models import column_expressions as columns
from complementarity.models import expressions
from complementarity.outcomes.classes import Choice, Classes
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.grades import Grades
from complementarity.outcomes.probability import Probability
from complementarity.outcomes.quantiles import Quantiles
from complementarity.outcomes.quantity import Median, Quantity
from complementarity.paper.linear_policy import Envelope
from complementarity.rules.rule import Case, Rule
from complementarity.rules.triage import Triage
from complementarity.storage.audited import Audited
from complementarity.storage.fingerprints import Fingerprints
from complementarity.storage.habits import Habits
from complementarity.storage.origin import Origin
from complementarity.tables.layout import Layout
from complementarity.tables.schema import Range, Schema

FORMAT, VERSION = "complementarity rule", 3


@dataclass(frozen=True)
class RuleSet:
    """A rule for forecasts; the policy beside it, if there is a cost; and, if it uses an AI, the way to
    choose the cases that need a person. For a quantity, `spread` gives intervals around the forecasts,
    and `fixed_spread` around those for which an adaptive rule falls back on its fixed one."""

    forecasts: Rule
    decisions: Rule | None = None
    triage: Triage | None = None
    shadow: Rule | None = None  # if no AI is used, the best guess, for `monitor` to follow
    spread: Spread | None = None
    fixed_spread: Spread | None = None


# Each type of object, with its class and its keys. A key that has its default value is left out.
SCHEMA: dict[str, tuple[type, str]] = {
    "rule set": (RuleSet, "forecasts decisions triage shadow spread fixed_spread"),
    "rule": (Rule, "outcome cases today ais weights method reason known"),
    "case": (Case, "needs expression"),
    "triage": (Triage, "ai outcome recalibrated levels factors by_label"),
    # Intervals
    "spread": (Spread, "scale scores never_negative timeline lacking"),
    "scale": (Scale, "power offset factors"),
    # The adaptive rule, and what it learnt in the audit
    "adaptive rule": (AdaptiveRule, "outcome cases today ais weights method reason known adaptation"),
    "adaptation": (Adaptation, "cap timeline inputs role series leads memory"),
    "cap": (Cap, "allowance stake"),
    "timeline": (Timeline, "end end_name gap stride extra_lead longest_lead season questions"),
    "memory": (Memory, "cells seasons pooled sums regrets pooled_regrets"),
    "averages": (Averages, "periods values"),
    # Outcomes
    "quantity": (Quantity, "never_negative"),
    "median": (Median, "never_negative"),
    "quantiles": (Quantiles, "never_negative levels"),
    "probability": (Probability, "scoring no yes scores cut"),
    "decision": (Decision, "inputs cost threshold at_most min_sensitivity"),
    "classes": (Classes, "names scoring"),
    "grades": (Grades, "names scoring"),
    "choice": (Choice, "classes costs labelled"),
    # Expressions
    "input": (expressions.Input, "name"),
    "sum": (expressions.Sum, "terms intercept"),
    "product": (expressions.Product, "first second"),
    "clip": (expressions.Clip, "value low high"),
    "tether": (expressions.Tether, "value anchor low high reach"),
    "when": (expressions.When, "test then otherwise"),
    "function": (expressions.Function, "name value"),
    "by label": (expressions.ByLabel, "role coefficients value"),
    "let": (expressions.Let, "values body"),
    "by column": (columns.ByColumn, "values"),
    "across": (columns.Across, "value weights"),
    "sorted": (columns.Sorted, "value"),
    "softmax": (columns.Softmax, "value"),
    "cheapest": (columns.Cheapest, "chances costs"),
    "same choice": (columns.SameChoice, "start better costs"),
    "confusion": (columns.Confusion, "chances cells common"),
    "envelope": (Envelope, "margin residual human_mse residual_variance betas is_upper is_papers"),
    # How the table was read, and what is remembered of its rows
    "schema": (Schema, "layout yes_no human ai step levels labels"),
    "layout": (
        Layout,
        "truth human ai cluster item topic text forecaster forecast time origin series horizon person "
        "segment assisted human_confidence ai_confidence people positive classes continuous independent "
        "percent scores missing decimal dates dash sheet quantile steps weight by issued ordinal period "
        "year_start last_zeros revised",
    ),
    "range": (Range, "low high smallest typical"),
    "origin": (Origin, "path content marks"),
    "audited": (Audited, "last_period overlap fingerprints scales usual_error habits"),
    "fingerprints": (Fingerprints, "ai label rows total smallest coincidence"),
    "habits": (Habits, "is_relative gaps ai_quartiles human_quartiles unit units rows shares margins"),
}
_TYPES = {kind: name for name, (kind, _) in SCHEMA.items()}


def encoded(value: Any) -> Any:
    """As JSON takes it. A subclass, such as a rule with its findings, is cut down to its type."""
    if isinstance(value, Mapping):
        return {name: encoded(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(each) for each in value]
    if isinstance(value, np.ndarray):
        return {"type": "array", "shape": value.shape, "values": value.ravel().tolist()}
    if (name := next((_TYPES[kind] for kind in type(value).__mro__ if kind in _TYPES), None)) is None:
        return value
    kind, keys = SCHEMA[name]
    stored = {key: getattr(value, key) for key in keys.split()}
    defaults = _defaults(kind)
    kept = [key for key in stored if defaults[key] is MISSING or stored[key] != defaults[key]]
    return {"type": name} | {key: encoded(stored[key]) for key in kept}


def decoded(content: Any) -> Any:
    """The objects that `encoded` wrote, with the type of every value checked."""
    if isinstance(content, list):
        return [decoded(each) for each in content]
    if not isinstance(content, dict):
        return content
    if content.get("type") == "array":
        return np.asarray_chkfinite(content["values"], float).reshape(content["shape"])
    values = {key: decoded(each) for key, each in content.items()}
    if not isinstance(name := values.get("type"), str):  # a mapping by label or name never holds bare text
        return values
    del values["type"]
    kind, keys = SCHEMA[name]
    if strangers := values.keys() - set(keys.split()):
        raise ValueError(f"{name!r} has the key {min(strangers)!r}, which may be from a later release")
    return built(kind, values)


def built(kind: type, values: Mapping[str, Any]) -> Any:
    return _adapter(kind).validate_python([values])[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(kind)
    }
