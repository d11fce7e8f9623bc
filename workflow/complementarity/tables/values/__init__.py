"""Cells as numbers, classes and periods, and the checks that these make sense together."""
