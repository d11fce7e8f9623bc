"""A user's own table as a study: each row's text, in their template, is a question."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from pathlib import Path

import jinja2.meta
import numpy as np
import pandas as pd

from complementarity.forecasts import Forecasts
from complementarity.tables.formats.files import Source
from complementarity.tables.reading import Reading, read_table
from replication.prompting.items import Item
from replication.prompting.replies import Json
from replication.prompting.strategies import JINJA, blaming
from replication.studies.own_table import layout_of


def read_own(table: Source, options: Json, outcomes: Source | None = None) -> Reading:
    """`options` are those of a table in config.yaml."""
    return read_table(table, layout_of(options), outcomes=outcomes or None)


def write_questions(study: str, reading: Reading, template: str, published: bool, destination: Path) -> None:
    """Writes the items, which are all that the job that sends prompts learns of the table.

    Args:
        study: The study's name in config.yaml.
        reading: Its table.
        template: A Jinja template of the question. It is given the row's `text` and nothing else.
        published: Whether a model could have met the outcomes in its training.
        destination: A JSON file.
    """
    with blaming(f"prompting: studies: {study}"):
        if reading.forecasts.classes:
            raise ValueError("a prompt asks for a probability or a quantity, not for one of several classes")
        if reading.forecasts.levels:
            raise ValueError("a prompt asks for one number, not for quantiles")
        if "forecaster" in reading.forecasts.labels:
            raise ValueError("the table has a row for each AI; name its `item`, so that they can be lined up")
        if reading.layout.text == reading.layout.truth:
            raise ValueError("`text` is the column of outcomes, which no prompt may show")
        items = [asdict(item) for item in own_items(reading, question_template(template), published)]
        if not items:
            raise ValueError("no row has both a text and a human forecast")
    source = f"your column {reading.layout.text!r}"
    content = {"study": study, "source": source, "yes_no": bool(reading.yes_no), "items": items}
    destination.write_text(json.dumps(content, default=date.isoformat))


def question_template(text: str) -> jinja2.Template:
    if jinja2.meta.find_undeclared_variables(JINJA.parse(text)) != {"text"}:
        raise ValueError("`template` must hold {{ text }}, and no other field")
    return JINJA.from_string(text)


def own_items(reading: Reading, template: jinja2.Template, published: bool) -> Iterator[Item]:
    """A row with no outcome yet is asked about too, since the rule will need the AI's forecast for it."""
    table = reading.forecasts
    names = item_names(table)
    clusters = table.labels["cluster"].codes if "cluster" in table.labels else names
    days = dates(table) if published else [date.max] * len(table)
    texts = pd.Series(reading.text).fillna("")
    rows = zip(names, clusters, table.truth.tolist(), table.human.tolist(), days, texts, strict=True)
    for name, cluster, truth, human, day, text in rows:
        if text.strip() and not np.isnan(human):
            # Saving the table in another program must not change a prompt, and so its key.
            facts = {"question": template.render(text="\n".join(text.strip().splitlines()))}
            yield Item(name, str(cluster), truth, human, day, facts, {"human_forecast": {"mean": human}})


def item_names(table: Forecasts) -> list[str]:
    """By the user's row, which may hold several people's forecasts."""
    seen: Counter[int] = Counter()
    names = []
    for row in table.row_numbers.tolist():
        seen[row] += 1
        names.append(f"row {row}" if seen[row] == 1 else f"row {row}, forecast {seen[row]}")
    return names


def dates(table: Forecasts) -> list[date]:
    """A row with no date may be as old as any."""
    time = table.labels.get("time")
    if time is None or not isinstance(time.names, pd.DatetimeIndex):
        return [date.min] * len(table)
    days = [*time.names.date, date.min]  # the last serves the code -1
    return [days[code] for code in time.codes]
