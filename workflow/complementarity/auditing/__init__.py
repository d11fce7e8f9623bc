"""The audit of a table: a verdict on each AI, the rule to use, and how it fares on held-out rows."""
