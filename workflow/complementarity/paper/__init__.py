"""Section 3 of the paper: its theory, and the straight-line rules and policies that follow from it."""
