"""The one type of rule, and the one procedure that fits and certifies it."""
