from pathlib import Path

from job import snakemake

from replication.prompting.auditing import audit_replies
from replication.prompting.experiment import read_experiments
from replication.prompting.own_questions import item_names, read_own
from replication.prompting.replay import begun, replay
from replication.studies.forecasts import read_forecasts

params = snakemake.params
if params.data:
    table = read_own(list(snakemake.input.table), params.data, list(snakemake.input.outcomes)).forecasts
    items = item_names(table)
else:
    # Five rounds are too few for a bound over time, so the unit of evidence is the question.
    table = read_forecasts(snakemake.input.table).without("time")
    items = list(table.labels["item"].values())
replayed = replay(begun(read_experiments(files=snakemake.input, **params.experiment), params.asked))
print(audit_replies(table, items, replayed, params.alpha, Path(snakemake.output[0])))
