import json
from pathlib import Path

from job import snakemake

import pandas as pd

from replication.analysis.gathering import gather
from replication.claims.shift import topic_seeds
from replication.claims.table import claims_table
from replication.studies.forecasts import read_csv

dropped = pd.concat(map(read_csv, snakemake.input.dropped))
dropped.to_csv(snakemake.output.dropped, index=False)
topic_seeds(gather(snakemake.input.by_seed)).to_csv(snakemake.output.topic_seeds, index=False)
published = sum(len(json.loads(Path(file).read_bytes())["forecasts"]) for file in snakemake.input.people)
tables = {name: read_csv(snakemake.input[name]) for name in ("sweeps", "table_1", "table_2", "calls")}
claims_table(**tables, dropped=dropped, human_forecasts=published).to_csv(
    snakemake.output.claims, index=False
)
