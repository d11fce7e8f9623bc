"""How a rule fares on rows that it was not fitted on, and what else a track record shows."""
