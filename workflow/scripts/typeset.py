import json
from dataclasses import asdict
from pathlib import Path

from job import snakemake

from replication.reporting.facts import facts
from replication.reporting.typeset import Typeset
from replication.studies.forecasts import read_each

inputs, notice = snakemake.input, snakemake.params.notice
tables = {
    Path(table).stem: Typeset.of(table, caption, notice)
    for table, caption in zip(inputs.tables, inputs.captions, strict=True)
}
for name in tables.keys() & snakemake.output.keys():
    tables[name].write(*snakemake.output[name])
content = {
    "tables": {name: asdict(table) for name, table in tables.items()},
    "facts": facts(read_each([*inputs.tables, *inputs.topics, inputs.harm, inputs.calls])),
    "bertopic_here": json.loads(Path(inputs.this_build[0]).read_bytes()) if inputs.this_build else {},
    "studies": snakemake.params.studies,
    "notice": notice,
}
Path(snakemake.output.content).write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")
