"""Which column holds what, where the user does not say."""
