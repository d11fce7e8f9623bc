import gc
from pathlib import Path

from job import snakemake

from replication.studies.sources import verify
from replication.topics.assign import Settings, topics_of_corpora, write_summaries
from replication.topics.corpora import CORPORA
from replication.topics.recorded import read_record

gc.disable()  # it would scan the libraries' millions of objects many times over while they load
texts = {}
for study, corpus in snakemake.params.corpora.items():
    verify(files := snakemake.input[study])
    texts[study] = CORPORA[corpus](sorted({Path(file).parent for file in files}))
output, record = snakemake.output, read_record(snakemake.input.record)
found = topics_of_corpora(texts, Settings(**snakemake.params.settings), record, snakemake.threads)
for study, topics in found.items():
    topics.by_item.to_csv(output[study])
write_summaries(found, output.summary, output.clusterings, output.this_build)
