"""Files and frames as sheets of cells, and copies of them with columns added."""
