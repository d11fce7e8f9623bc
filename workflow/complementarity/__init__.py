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
    "plan",
    "rule_from_beliefs",
]

if TYPE_CHECKING:
    from complementarity.auditing.audit import audit, describe
    from complementarity.errors import InputError, Question
    from complementarity.fitting import fit_classifier, fit_decision, fit_rule
    from complementarity.forecasts import Forecasts
    from complementarity.monitoring.monitor import monitor
    from complementarity.paper.beliefs import decision_from_beliefs, rule_from_beliefs
    from complementarity.paper.nonlinear import fit_nonlinear_rule
    from complementarity.planning.plan import plan
    from complementarity.rules.rule import Rule
    from complementarity.storage.files import load_rule
else:
    # Loaded on first use, so that `--help` and the workflow's jobs import only what they need.
    _HOMES = {
        "Forecasts": "forecasts",
        "InputError": "errors",
        "Question": "errors",
        "Rule": "rules.rule",
        "audit": "auditing.audit",
        "decision_from_beliefs": "paper.beliefs",
        "describe": "auditing.audit",
        "fit_classifier": "fitting",
        "fit_decision": "fitting",
        "fit_nonlinear_rule": "paper.nonlinear",
        "fit_rule": "fitting",
        "load_rule": "storage.files",
        "monitor": "monitoring.monitor",
        "plan": "planning.plan",
        "rule_from_beliefs": "paper.beliefs",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
