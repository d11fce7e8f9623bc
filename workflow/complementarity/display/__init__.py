"""Text, pages and spreadsheet formulas."""
