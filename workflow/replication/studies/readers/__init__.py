"""One module for each row of resources/studies.tsv. docs/data.md has their credits and caveats."""
