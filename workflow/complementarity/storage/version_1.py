"""Saved rules of version 1, which hold a straight line for each AI."""

import math
from typing import Any


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """The same rule as version 2 holds it."""
    rules = {str(rule["name"]): _line(rule, content["yes_no"]) for rule in content["rules"]}
    low, high = content["human_range"]
    return {
        "schema": {
            "layout": content["layout"],
            "yes_no": content["yes_no"],
            "human": {"low": low, "high": high},
        },
        "rules": rules,
        "alpha": sum(rule["evidence"]["alpha"] for rule in rules.values()) or 0.05,  # beliefs have none
        "cost": content["cost"],
        "threshold": content["threshold"],
    }


def _line(rule: dict[str, Any], yes_no: bool) -> dict[str, Any]:
    limits = {name: rule[name] or (-math.inf, math.inf) for name in ("residual_range", "bounds")}
    method = "linear" if rule["method"] == "certified" else rule["method"]  # that name has since moved on
    return rule | limits | {"method": method, "kind": "linear", "probabilities": [0] if yes_no else []}
