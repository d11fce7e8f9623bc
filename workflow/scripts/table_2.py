from job import snakemake

from replication.analysis.table_2 import table_2, table_2_by_seed
from replication.studies.forecasts import read_csv

params = snakemake.params
topics = read_csv(snakemake.input.topics) if snakemake.input.topics else None
study = snakemake.wildcards.study, read_csv(snakemake.input.forecasts), topics
table_2(*study, params.split_by, params.settings, params.alpha).to_csv(snakemake.output.rows, index=False)
table_2_by_seed(*study, params.split_by, params.settings).to_csv(snakemake.output.by_seed, index=False)
