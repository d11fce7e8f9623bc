"""Will adding an AI's forecasts to people's make them better, and by how much, safely?"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Forecasts",
    "InputError",
    "Question",
    "Rule",
    "audit",
    "decision_from_beliefs",
    "describe",
    "fit_classifier",
    "fit_decision",
    "fit_nonlinear_rule",
    "fit_rule",
    "load_rule",
    "monitor",
    "rule_from_beliefs",
]

if TYPE_CHECKING:
    from complementarity.auditing.saved import load_rule
    from complementarity.auditor import audit, describe
    from complementarity.errors import InputError, Question
    from complementarity.forecasts import Forecasts
    from complementarity.rules.beliefs import decision_from_beliefs, rule_from_beliefs
    from complementarity.rules.classifying import fit_classifier
    from complementarity.rules.decision import fit_decision
    from complementarity.rules.fit import fit_rule
    from complementarity.rules.nonlinear import fit_nonlinear_rule
    from complementarity.rules.rule import Rule
    from complementarity.watcher import monitor
else:
    # Loaded on first use, so that `--help` and the workflow's jobs import only what they need.
    _HOMES = {
        "Forecasts": "forecasts",
        "InputError": "errors",
        "Question": "errors",
        "Rule": "rules.rule",
        "audit": "auditor",
        "decision_from_beliefs": "rules.beliefs",
        "describe": "auditor",
        "fit_classifier": "rules.classifying",
        "fit_decision": "rules.decision",
        "fit_nonlinear_rule": "rules.nonlinear",
        "fit_rule": "rules.fit",
        "load_rule": "auditing.saved",
        "monitor": "watcher",
        "rule_from_beliefs": "rules.beliefs",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
