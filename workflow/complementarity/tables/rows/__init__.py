"""Which rows count, and how they become one row for each human forecast."""
