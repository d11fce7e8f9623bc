"""Forecasts as expressions, and how they are fitted: regressions, terms for groups, and stacking."""
