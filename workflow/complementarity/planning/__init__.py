"""How large a study must be, found by running the procedure on simulated ones."""
