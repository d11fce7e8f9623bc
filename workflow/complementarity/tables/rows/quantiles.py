"""Forecasts that are quantiles: one level for the table, a column of levels, or a column for each level."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.errors import InputError, Question, option
from complementarity.labels import Labels
from complementarity.ledger import Ledger
from complementarity.tables.cells import (
    first_rows,
    groups,
    is_gap,
    labels,
    matchable,
    one_of_each,
    sample,
    spellings,
    stop_at,
)
from complementarity.tables.layout import Layout
from complementarity.tables.names import find, key, listed, named_like, obvious, only, quoted
from complementarity.tables.roles.signals import ByStem
from complementarity.tables.rows.forms import Arranged, arrange
from complementarity.tables.values.numbers import read_numbers

MEDIAN = 0.5
LEVEL_NAMES = "quantiles?|quantile_level|percentile|output_type_id"
POINTS = ("median", "point", "mean")  # a hub's output types, the best stand-in for a median first
OUTPUT_TYPES = ("quantile", *POINTS, "pmf", "cdf", "sample")
_AT_LEVEL = (  # as model_p90, model_q0.9, AutoETS-lo-80, p90_model, p90 and 0.9
    r"(?P<stem>.+?)[-_. ](?P<kind>p|ql?|lo|hi|lower|upper)[-_]?(?P<number>[\d.]+)",
    r"(?P<kind>p|q)(?P<number>[\d.]+)(?:[-_ ](?P<stem>.+))?",
    r"(?:(?P<stem>.+?)[-_ ])?(?P<kind>)(?P<number>0\.\d+)",
)


def given_levels(layout: Layout) -> tuple[float, ...]:
    """The one level that the user states, if that is not a column's name."""
    if layout.quantile is None or not re.fullmatch(r"[-\d.]+", str(layout.quantile)):
        return ()
    if not 0 < (level := float(pd.to_numeric(layout.quantile, errors="coerce"))) < 1:
        raise InputError(f"{option('quantile')} is a level between 0 and 1, such as 0.9, or a column.")
    return (level,)


def level_columns(columns: Sequence[str], layout: Layout) -> dict[str, dict[str, str]]:
    """Forecasts with a column for each level: by stem, then by level. A bare stem is the median."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns if layout.quantile != "" else ():
        if match := next(filter(None, (re.fullmatch(each, column, re.I) for each in _AT_LEVEL)), None):
            found[match["stem"] or "forecast"][_level(match["kind"].lower(), match["number"])] = column
    # `ai_p1` to `ai_p3` are prompts or people, and `model_q1` is a quarter.
    usual = {f"{level:g}" for level in (0.01, 0.025, 0.975, 0.99, *np.arange(0.05, 1, 0.05))}
    found = {stem: each for stem, each in found.items() if each.keys() <= usual and set(each) != {"0.01"}}
    named = [*listed(layout.human), *listed(layout.ai)]
    for stem, each in found.items():
        points = [name for name in columns if key(name) in (key(stem), f"{key(stem)}_median")]
        each |= {str(MEDIAN): name for name in points if str(MEDIAN) not in each}
        if stem not in named and (chosen := {level: name for level, name in each.items() if name in named}):
            found[stem] = chosen
    return {stem: each for stem, each in found.items() if set(each) != {str(MEDIAN)}}


def _level(kind: str, digits: str) -> str:
    number = float(pd.to_numeric(digits, errors="coerce"))
    share = number if number < 1 else number / 1000 if re.fullmatch(r"\d{3}", digits) else number / 100
    return f"{(1 - share) / 2 if kind[:1] == 'l' else (1 + share) / 2 if kind[:1] in ('h', 'u') else share:g}"


def from_columns(
    layout: Layout, columns: Mapping[str, Floats], spread: ByStem
) -> tuple[dict[str, Floats], list[float]]:
    """Each forecast's columns side by side, and their levels. A point stands at the median."""
    sides = {name: spread.get(name, {str(MEDIAN): name}) for name in layout.forecast_columns()}
    levels = sorted({level for each in sides.values() for level in each}, key=float)
    gaps = np.full_like(next(iter(columns.values())), np.nan)
    wide = {
        name: np.column_stack([columns[each[level]] if level in each else gaps for level in levels])
        for name, each in sides.items()
    }
    return {**columns, **wide}, list(map(float, levels))


def suffixes(levels: Sequence[float], spread: ByStem) -> list[str]:
    """What each level adds to a column's name, as the table spells it."""
    spelt = {
        float(level): name[len(stem) :]
        for stem, each in spread.items()
        for level, name in each.items()
        if name.startswith(stem)
    }
    return [spelt.get(level, f"_p{100 * level:g}" if spread or len(levels) > 1 else "") for level in levels]


def rows_with_levels(
    layout: Layout, cells: pd.DataFrame, ledger: Ledger
) -> tuple[Layout, pd.Series | None, pd.DataFrame]:
    """The layout with its column of levels, each row's level, and the rows without a hub's other outputs."""
    columns, given = list(cells.columns), given_levels(layout)
    if layout.quantile is None or given:
        name = only(named_like(LEVEL_NAMES, columns)[:1])
    else:
        name = only(find(layout.quantile, columns, "quantile"))  # type: ignore[arg-type]
    kind = output_type(cells)
    if not (name or kind):
        return layout, None, cells
    if kind:
        types = labels(cells[kind], any_case=True)
        codes, kinds = types.codes, [*types.names.str.lower(), "none"]
    else:  # a row with no level holds a point
        codes, text = spellings(cells[name])
        kinds = np.where(is_gap(text), "point", "quantile").tolist()
    usable = ["quantile", *POINTS] if name else list(POINTS)
    rank = pd.Series(np.array([usable.index(each) if each in usable else np.inf for each in kinds])[codes])
    who = [spellings(cells[each])[0] for each in listed(layout.forecaster) if layout.forecast]
    best = rank.groupby(who).transform("min") if who else rank.min()
    kept = ((rank == best) & (rank < np.inf)).to_numpy()
    for code in np.unique(codes[~kept]):
        reason = f"output type {kinds[code]}" if kind else "no level"
        ledger.leave_out(reason, cells.index[~kept & (codes == code)])
    if not kept.any():
        raise InputError(f"No row of {kind!r} is a quantile or a point. They are {quoted(kinds[:-1])}.")
    cells, has_level = cells[kept], (rank[kept] == 0).to_numpy() & bool(name)
    if not has_level.any():
        return replace(layout, quantile=given[0] if given else ""), None, cells
    levels = _read_levels(cells[name][has_level]).reindex(cells.index, fill_value=MEDIAN)
    return replace(layout, quantile=name), levels, cells


def output_type(cells: pd.DataFrame) -> str | None:
    named = named_like("(output_)?type", cells)
    return next((name for name in named if sample(cells[name]).isin(OUTPUT_TYPES).any()), None)


def _read_levels(column: pd.Series) -> pd.Series:
    """From 0.9, 90% or p90."""
    codes, text = spellings(column)
    text = matchable(text).str.replace(r"^[pq](?:_)?(\d)", r"\1", regex=True).str.replace("median", "50%")
    name = str(column.name)
    levels = read_numbers({name: text}, usual="point")[0][name].values
    levels = levels.mask((levels >= 1) & (levels.max() > 10), levels / 100).round(6)
    choices = {"The column holds no levels": {"quantile": ""}}
    stop_at(~levels.between(0, 1, "neither"), text, "is not a quantile's level between 0 and 1.", choices)
    return pd.Series(levels.to_numpy()[codes], column.index)


def from_rows(
    layout: Layout,
    cells: pd.DataFrame,
    columns: Mapping[str, Floats],
    found: Mapping[str, Labels],
    ledger: Ledger,
    level: pd.Series,
    wanted: Sequence[float],
) -> tuple[Arranged, pd.DataFrame]:
    """As `arrange`, where each level has a row; and each row's `level` and its forecast's `first` row."""
    position, levels = pd.factorize(level := level.loc[cells.index], sort=True)
    if absent := [each for each in wanted if each not in levels]:
        raise InputError(f"No row of {layout.quantile!r} has the level {absent[0]:g}, which is needed.")
    who = listed(layout.forecaster) or obvious("forecaster", [name for name in cells if name not in columns])
    parts = [each.codes for each in found.values()] + [labels(cells[name], True).codes for name in who]
    if "item" not in found:
        parts.append(pd.factorize(columns.get(str(layout.truth), np.zeros(len(cells))))[0])
    forecast = one_of_each(groups(*parts), position)  # several people may forecast an item, unnamed
    first = first_rows(forecast)
    if len(levels) > 1 and len(first) == len(cells) and not wanted:
        raise Question(
            f"No two rows with different levels in {layout.quantile!r} are known to be one forecast.",
            {
                "A column says what was forecast": {"item": ...},
                "One level is wanted": {"quantile": float(levels[-1])},
            },
        )
    wide = {}
    for name, values in columns.items():
        table = np.full((len(first), len(levels)), np.nan)
        table[forecast, position] = values
        wide[name] = np.fmax.reduce(table, axis=1) if name == layout.truth else table
    found = {role: each.take(first) for role, each in found.items()}
    arranged = arrange(layout, cells.iloc[first], wide, found, ledger)
    arranged = at_shared_levels(arranged, list(levels), wanted)
    is_unused = ~level.isin([*arranged.forecasts.levels, MEDIAN])
    ledger.leave_out("a level that is not used", cells.index[is_unused])
    return arranged, pd.DataFrame({"first": cells.index[first][forecast], "level": level}, cells.index)


def at_shared_levels(arranged: Arranged, levels: Sequence[float], wanted: Sequence[float]) -> Arranged:
    """The table at the `wanted` levels, or else at those that every side gives. A point fills them all."""
    table = arranged.forecasts

    def given(values: Floats) -> list[float]:
        """A level that only a few forecasts have would cost all the others."""
        counts = (~np.isnan(values)).sum(axis=0)
        return list(compress(levels, (counts > 0) & ((2 * counts > counts.max()) | np.isin(levels, wanted))))

    sides = {"the people": given(table.human)} | {repr(name): given(each) for name, each in table.ai.items()}
    ranged = {name: own for name, own in sides.items() if own not in ([], [MEDIAN])}
    kept = list(wanted) or [each for each in levels if all(each in own for own in ranged.values())]
    lacking = [name for name, own in ranged.items() if not kept or set(kept) - set(own)]
    if lacking:
        need = f"the levels {kept} are needed" if kept else "no level is given by every side"
        raise InputError(f"The quantiles of {lacking[0]} are at {ranged[lacking[0]]}, but {need}.")

    def taken(values: Floats) -> Floats:
        own = given(values)
        return values[:, [list(levels).index(each if each in own else [*own, levels[0]][0]) for each in kept]]

    issued = table.issued
    if issued is not None:  # one level may be written in a plain column
        given_out = pd.DataFrame(issued, columns=levels).reindex(columns=kept).to_numpy()
        issued = taken(issued) if len(kept) == 1 else given_out
    table = replace(
        table,
        human=taken(table.human),
        ai={name: taken(values) for name, values in table.ai.items()},
        assisted=None if table.assisted is None else taken(table.assisted),
        issued=issued,
        levels=tuple(kept),
    )
    return replace(arranged, forecasts=table)


def unfolded(
    results: pd.DataFrame, places: pd.DataFrame, levels: Sequence[float], ends: Sequence[str]
) -> pd.DataFrame:
    """Results by forecast, back on the sheet's rows: each gets its own level, if there is a row for each."""
    places = places[places["first"].isin(results.index)]
    position = pd.Index(levels).get_indexer(places["level"])
    if not set(position) >= set(range(len(levels))):
        return results.loc[places["first"]].set_axis(places.index)
    places, position = places[position >= 0], position[position >= 0]
    names = [name.removesuffix(ends[0]) for name in results if ends[0] and name.endswith(ends[0])]
    spread = {name: [name + end for end in ends] for name in reversed(names)}
    rows = results.index.get_indexer(places["first"])
    own = {name: results[columns].to_numpy()[rows, position] for name, columns in spread.items()}
    rest = results.drop(columns=list(chain(*spread.values()))).iloc[rows].set_axis(places.index)
    return pd.concat([pd.DataFrame(own, places.index), rest], axis="columns")
