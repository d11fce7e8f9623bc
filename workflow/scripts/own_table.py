from job import snakemake

from complementarity.ledger import Ledger
from complementarity.tables.cells import inert
from replication.studies.forecasts import dropped_rows
from replication.studies.own_table import layout_of, read_own_table

ledger, outcomes = Ledger(), list(snakemake.input.outcomes) or None
table = read_own_table(list(snakemake.input.table), layout_of(snakemake.params.options), ledger, outcomes)
table.to_csv(snakemake.output.forecasts, index=False)
inert(dropped_rows(snakemake.wildcards.study, ledger)).to_csv(snakemake.output.dropped, index=False)
