"""Prediction intervals around a rule's forecasts of a quantity, by conformal prediction."""
