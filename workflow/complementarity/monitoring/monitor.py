"""`monitor`: a saved rule and the rows since, in; whether it is helping or harming, out."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from complementarity.display.rendering import plain, render
from complementarity.errors import InputError, Question, check_alpha, option
from complementarity.folder import write_folder
from complementarity.forecasts import Forecasts
from complementarity.ledger import Ledger
from complementarity.monitoring.observing import Observed, Status, Watch, observe
from complementarity.periods import period_name
from complementarity.storage.files import load_rule
from complementarity.storage.habits import Drift
from complementarity.storage.saved_rule import SavedRule
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sources import read_sheet, title_of
from complementarity.tables.names import Names, listed, obvious
from complementarity.tables.new_rows import read_new_rows
from complementarity.tables.reading import Reading
from complementarity.tables.schema import Schema

VERSION = 1  # of the JSON
PAGE_FILE, JSON_FILE = "monitor.html", "monitor.json"
OPEN = "no outcome yet"
ROLES = ("truth", "time", "series", "cluster")
FORMATS = ("percent", "missing", "decimal", "dates", "dash", "last_zeros", "revised", "sheet")
READING = (*ROLES, *FORMATS, "human", "ai_column")


@dataclass(frozen=True, repr=False)
class Monitoring:
    """What `monitor` returns.

    Attributes:
        title: What was monitored.
        rule: The rule in use.
        alpha: The chance of ever raising a false alarm.
        observed: Each verdict with its history, any drift, and the rows that were left out.
        columns: Those that were taken as the outcome, the time and so on, by role.
        notes: What else to know of how the table was read.
    """

    title: str
    rule: SavedRule
    alpha: float
    observed: Observed
    columns: dict[str, list[str]]
    notes: list[str]

    @property
    def status(self) -> Status:
        """It is "harming" if the forecasts or the decisions are, else "helping" if either is."""
        return self.leading.status

    @property
    def leading(self) -> Watch:
        """The watch that sets the status."""
        order = ["harming", "helping", "undecided"]
        return min(self.observed.watches.values(), key=lambda watch: order.index(watch.status))

    @property
    def alarm(self) -> str | None:
        """The period after which the alarm was raised; a row, in a table with no time."""
        return self.leading.alarm

    @property
    def shadow(self) -> Watch | None:
        """If the rule uses no AI, how the audit's best guess would have done. It sets no status."""
        return self.observed.shadow

    @property
    def drift(self) -> list[Drift]:
        """The AIs that no longer forecast as they did in the audit."""
        return self.observed.drift

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "title": self.title,
            "status": self.status,
            "alarm": self.alarm,
            "alpha": self.alpha,
            "current": self.rule.rule.current,
            "loss": self.rule.rule.loss,
            "columns": self.columns,
            **plain(self.observed),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_html(self) -> str:
        return render("monitor.html", result=self)

    def save(self, folder: str | Path) -> None:
        """Write monitor.html and monitor.json in `folder`: both or neither. Other files in it stay."""
        write_folder(folder, {PAGE_FILE: self.to_html() + "\n", JSON_FILE: self.to_json() + "\n"})

    def __repr__(self) -> str:
        return render("monitor.txt", result=self)


def monitor(
    rule: SavedRule | str | Path,
    frame: Source | Forecasts,
    *,
    alpha: float | None = None,
    ai: str | None = None,
    truth: str | None = None,
    human: Names = None,
    ai_column: str | None = None,
    time: Names = None,
    series: Names = None,
    cluster: Names = None,
    percent: Names = None,
    missing: Names = None,
    decimal: str | None = None,
    dates: str | None = None,
    dash: str | None = None,
    sheet: str | None = None,
    outcomes: Source | None = None,
    last_zeros: str | None = None,
    revised: str | None = None,
    title: str | None = None,
) -> Monitoring:
    """Say whether a rule in use is helping, undecided or harming, against the forecast that it replaced.

    Look as often as you like: the chance of ever raising a false alarm is at most `alpha`, on the assumptions
    in docs/statistics.md. The table is read as the audited one was; the keywords that are not listed here say
    what has changed, as in `audit`.

    Args:
        rule: `audit(...).rule`, `load_rule(...)`, or the path of a saved rule.
        frame: Every row since the rule was put to use, with the outcomes known so far: a pandas, polars or
            Arrow table; a file, several files or a folder; or a ready `Forecasts`. Rows that the rule was
            fitted on are left out. If there are others and none counts, that is an `InputError`.
        alpha: By default, the audit's.
        ai: The audited AI whose own rule is in use, if not the recommended rule.
        ai_column: The AI's column, if its name has changed.
        outcomes: A table of the outcomes, if they come apart.
        title: Of the page; by default, the file's name.

    Returns:
        The `status`, the period of any `alarm`, and any `drift` in the AI's forecasts.

    >>> import numpy as np, pandas as pd
    >>> from complementarity import audit
    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 4000))
    >>> table = pd.DataFrame({"truth": truth, "human": truth + slip, "ai": truth + noise})
    >>> rule = audit(table[:1000]).rule
    >>> monitor(rule, table).status
    'helping'
    >>> table.loc[3000:, "ai"] += 4
    >>> monitor(rule, table).status
    'harming'
    """
    given = locals()
    if isinstance(rule, str | Path):
        rule = load_rule(rule)
    if not isinstance(rule, SavedRule):
        raise InputError(
            f"`rule` must be `audit(...).rule` or `load_rule(...)`, not {type(rule).__name__!r}: "
            "only they know how the table is read and which rows they were fitted on."
        )
    alpha = rule.alpha if alpha is None else alpha
    check_alpha(alpha)
    rule = rule.using(ai) if ai else rule
    changes = {name: given[name] for name in READING}
    table, ledger, columns, notes = _read(rule, frame, outcomes, changes)
    observed = observe(rule, table, ledger, alpha)
    is_for_drift = "truth" not in columns and OPEN in observed.left_out
    if not (observed.rows or observed.drift or is_for_drift):
        _check_nothing_new(observed, rule, table)
    title = title or title_of(frame)
    return Monitoring(title, rule, alpha, observed, columns, notes)


def _check_nothing_new(observed: Observed, rule: SavedRule, table: Forecasts) -> None:
    """A monitor that was given new rows and counted none has not passed."""
    if rule.audited and OPEN not in observed.left_out:
        known = ~np.isnan(table.truth)
        if known.any() and rule.audited.fingerprints.find(table)[known].all():
            return
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in observed.left_out.items())
    last = rule.audited and rule.audited.last_period
    hint = f" The audit ran to {period_name(last)}." if last else ""
    if OPEN in observed.left_out:
        hint = f" To watch only for drift until outcomes come, add {option('truth', '')}."
    raise InputError(f"No row could be counted, so the rule was not checked ({reasons}).{hint}")


def _read(
    rule: SavedRule, source: Source | Forecasts, outcomes: Source | None, changes: dict[str, Names]
) -> tuple[Forecasts, Ledger, dict[str, list[str]], list[str]]:
    if isinstance(source, Forecasts):
        if given := [name for name, value in {**changes, "outcomes": outcomes}.items() if value is not None]:
            raise InputError(
                f"{option(given[0])} says how to read a table, but a `Forecasts` is already read."
            )
        if rule.ais and rule.ais[0] not in source.ai:
            raise InputError(f"The rule uses the AI {rule.ais[0]!r}, but the table has {list(source.ai)}.")
        return source, Ledger(), {"truth": ["truth"]} | {role: [role] for role in source.labels}, []
    # An AI that the rule does not use may be absent. A drifted one may be on any scale.
    ais = [*rule.ais, *([rule.audited.fingerprints.ai] if rule.audited and rule.ais else [])]
    sheet, shadow = read_sheet(source, rule.schema.changed(changes), outcomes), rule.recommended.shadow
    options: dict[str, Any] = {"outcomes": outcomes, "issued": "combined" if rule.learns else None, **changes}

    def read(ais: list[str | None]) -> Reading:
        names = list(dict.fromkeys(filter(None, ais)))
        return read_new_rows(sheet, rule.schema, names, True, check_scale=False, **options)

    notes = []
    try:
        reading = read([*ais, *(name for name in rule.alone if shadow and name in shadow.uses)])
    except InputError as error:  # the rule in use must be watched all the same
        reading, notes = read([*ais]), [f"The best guess was not followed in the shadow: {error}"]
    _ask_for_lost_columns(rule.schema, reading, changes)
    roles = {role: listed(getattr(reading.layout, role)) for role in ROLES}
    return (
        reading.forecasts,
        reading.ledger.copy(),
        {role: names for role, names in roles.items() if names},
        reading.notes + notes,
    )


def _ask_for_lost_columns(schema: Schema, reading: Reading, changes: dict[str, Names]) -> None:
    """With no outcomes there would never be an alarm, and with no time one shock would pass for many."""
    audited, layout = schema.layout, reading.layout
    known = [*audited.named(), *schema.ai]
    others = [name for name in reading.unused if name not in known and not name.startswith("combined")]
    if not layout.truth and changes["truth"] is None and others:
        raise Question(
            f"The audit's outcomes were in {audited.truth!r}, which is not here.",
            {
                f"They are now in {name!r}": {"truth": name}
                for name in (obvious("truth", others) or others)[:3]
            }
            | {"There are none yet": {"truth": ""}},
        )
    if layout.truth and audited.time and not layout.time and changes["time"] is None:
        raise Question(
            f"The audit's time was in {', '.join(map(repr, listed(audited.time)))}, which is not here.",
            {f"It is now in {name!r}": {"time": name} for name in others[:3]}
            | {"The rows are independent, and in order": {"time": ""}},
        )
