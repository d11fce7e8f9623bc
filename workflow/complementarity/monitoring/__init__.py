"""Whether a rule in use is helping or harming, however often one looks."""
