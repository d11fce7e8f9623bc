"""The adaptive rule: `learner.py` proposes forecasts, and `account.py` holds them to the cap."""
