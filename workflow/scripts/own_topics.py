from job import snakemake

from replication.studies.forecasts import read_csv
from replication.topics.assign import Settings, topics_of_table, write_summaries
from replication.topics.recorded import read_record

output, record = snakemake.output, read_record(snakemake.input.record)
settings = Settings(**snakemake.params.settings)
topics = topics_of_table(read_csv(snakemake.input.forecasts), settings, record, snakemake.threads)
topics.by_item.to_csv(output.topics)
write_summaries({snakemake.wildcards.study: topics}, output.summary, output.clusterings, output.this_build)
