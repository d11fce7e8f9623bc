from pathlib import Path

from job import snakemake

from complementarity.errors import InputError
from replication.prompting.own_questions import read_own, write_questions

params = snakemake.params
try:
    reading = read_own(list(snakemake.input.table), params.data, list(snakemake.input.outcomes))
    write_questions(
        snakemake.wildcards.study, reading, params.template, params.published, Path(snakemake.output[0])
    )
except InputError as error:
    print(error)  # the user is watching the terminal, not the log
    raise
