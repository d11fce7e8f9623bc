"""Cells as text and as labels. A column's index holds the row numbers that the user sees."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.errors import InputError, Question
from complementarity.labels import Labels

Marks: TypeAlias = "pd.Series | Booleans"
Rows = TypeVar("Rows", pd.Series, pd.DataFrame)

TEXT = pd.ArrowDtype(pa.string())
# As English, German, Dutch, French, Spanish, Italian and Portuguese people and spreadsheets write them.
YES = "yes y true t ja wahr waar oui vrai sí si verdadero sì vero sim verdadeiro".split()  # noqa: SIM905
NO = "no n false f nein falsch nee onwaar non faux falso não".split()  # noqa: SIM905
DASH = "[-–—−]+"
LETTER = r"[^\W\d_]"
# No letter, digit, plus or tick; a spreadsheet's error in any language; or two initials, as in n/a and k.A.
EMPTY = (
    rf"[^\w+✓✔✗✘]*|_+|#{LETTER}.*[!?]|#{LETTER}/?{LETTER}|{LETTER}(/|\. ?){LETTER}\.?"
    r"|na|nan|nat|<na>|null|\\n"
)
# These stand for a gap too, unless they name a class.
UNRESOLVED = "none|missing|pending|unresolved|open|tbd|unknown|void|annulled|cancell?ed"
MISSING = f"{EMPTY}|{UNRESOLVED}"
NUMBER_LIKE = r"[\W_]*\d[\W\d_eE]*"
SAMPLE = 1000  # rows that tell what kind of thing a column holds


def as_gap(code: str | float) -> dict[str, dict[str, object]]:
    """The answer to a question that a word or a number stands for an empty cell."""
    return {"It stands for an empty cell": {"missing": code if isinstance(code, str) else f"{code:.15g}"}}


def stop_at(
    wrong: Marks, column: pd.Series, problem: str, choices: Mapping[str, Any] | None = None, remedy: str = ""
) -> None:
    """Raise for the cells that are wrong, if there are any. With `choices`, it is a `Question`."""
    rows = (wrong.index[wrong] if isinstance(wrong, pd.Series) else column.index[wrong]).unique()
    if len(rows):
        shown = str(column.loc[rows[:1]].iloc[0]).removesuffix(".0")[:60]
        others = ", ".join(map(str, rows[1:5])) + (" and others" if len(rows) > 5 else "")
        also = f" See also row{'s' * (len(rows) > 2)} {others}." if others else ""
        problem = f"Column {column.name!r}, row {rows[0]}: {shown!r} {problem}{also}"
        raise Question(problem, choices, remedy) if choices else InputError(problem)


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed text, empty where the cell is. The number 7.0 reads as 7, so that formats agree."""
    if column.dtype != TEXT:
        if column.dtype.kind in "OS" and pd.api.types.infer_dtype(column) in ("bytes", "mixed"):
            column = column.map(lambda cell: cell.hex() if isinstance(cell, bytes) else cell)
        if column.dtype.kind in "iu":  # beside gaps, these would pass through floats
            column = column.astype(TEXT)
        text = column.astype(str).astype(TEXT).mask(column.isna(), "")
        column = text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return column.fillna("").str.strip()


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """An apostrophe keeps a spreadsheet from running text as a formula when it opens a CSV."""
    text = table.select_dtypes(exclude="number")
    return table.assign(
        **{name: as_text(text[name]).str.replace(r"^([=+@-])", r"'\1", regex=True) for name in text}
    )


def fits(text: pd.Series, pattern: str) -> Booleans:
    """By Python's patterns: Arrow compiles those that know every alphabet anew each time, and slowly."""
    match = re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch
    return np.array([match(each) is not None for each in text.tolist()], bool)


def is_gap(text: pd.Series, pattern: str = MISSING) -> Booleans:
    gaps = np.array(~text.str.contains("^[^#]*[0-9]"), bool)  # spares a look at nearly every number and date
    gaps[gaps] = fits(text[gaps], pattern)
    return gaps


def some_rows(rows: Rows) -> Rows:
    """Some rows from all through a table."""
    return rows.iloc[:: len(rows) // SAMPLE + 1]


def sample(cells: pd.Series) -> pd.Series:
    """Lower-case text of cells from all through a column, without its gaps."""
    text = as_text(some_rows(cells)).str.lower()
    return text[~is_gap(text)]


def mostly(marks: Marks) -> bool:
    return bool(2 * np.count_nonzero(marks) > len(marks))


def plain_text(text: str) -> str:
    """Full-width digits, no-break spaces and split accents become plain, and invisible marks go."""
    return " ".join(re.sub("[\0\ufeff\u200b\u200e\u200f]", "", unicodedata.normalize("NFKC", text)).split())


def spellings(column: pd.Series) -> tuple[Integers, pd.Series]:
    """Each row's position among the column's distinct plain texts, which are indexed by their first rows."""
    codes = pd.factorize(as_text(column) if column.dtype == object else column, use_na_sentinel=False)[0]
    text = as_text(column.iloc[first_rows(codes)])
    unusual = text.str.contains(r"[^ -~]|  ")
    if unusual.any():
        text = text.copy()
        text[unusual] = np.array(list(map(plain_text, text[unusual].tolist())), dtype=object)
    return codes, text


def matchable(text: pd.Series) -> pd.Series:
    """What the spellings of one label share, as 01, 1 and 1.0 do, and North and north."""
    return text.str.lower().str.replace(r"^(-?)0*(\d+)(?:\.0*)?$", r"\1\2", regex=True)


def labels(column: pd.Series, any_case: bool = False) -> Labels:
    """The commonest spelling of a number stands for all. With `any_case`, so does that of a word."""
    codes, text = spellings(column)
    if any_case or text.str.contains(r"^0\d+$|^\d+\.0*$").any():
        usual = text.iloc[np.lexsort((text.argsort().argsort(), -np.bincount(codes)))]
        same = matchable(usual)
        same = same if any_case else same.where(same.str.fullmatch(r"-?\d+"), usual)
        text = usual.groupby(same).transform("first").loc[text.index]
    order = text.argsort().to_numpy()
    names = text.array.take(order)
    is_new = np.append(names[:1] != "", names[1:] != names[:-1]).astype(bool)
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.cumsum(is_new) - 1
    return Labels(ranks[codes], pd.Index(pa.array(names[is_new]).to_pandas()))


def crossed(parts: Sequence[Labels]) -> Labels:
    """A label for each combination that occurs. Only the first part is needed for a row to have one."""
    if len(parts) == 1:
        return parts[0]
    joint = paired(*(part.codes for part in parts))
    codes = (np.cumsum(np.bincount(joint) > 0) - 1)[joint]
    rows = np.empty(codes.max() + 1, np.intp)
    rows[codes] = np.arange(len(codes))
    first, *others = (
        pd.Series(as_text(part.names.to_series()).array.take(part.codes[rows], allow_fill=True))
        for part in parts
    )
    for other in others:
        first = first + (" / " + other).fillna("")
    unnamed = int(first.isna().sum())  # these sort first
    return Labels(np.maximum(codes - unnamed, -1), pd.Index(pa.array(first.iloc[unnamed:]).to_pandas()))


def joint_labels(columns: pd.DataFrame) -> Labels:
    """One label from several columns, in any case."""
    return crossed([labels(column, any_case=True) for _, column in columns.items()])


def groups(*codes: Integers) -> Integers:
    """A number from 0 for each combination of codes, in order of appearance."""
    return pd.factorize(paired(*codes))[0]


def one_of_each(group: Integers, member: Integers) -> Integers:
    """The groups, split so that none holds a member twice."""
    return groups(group, pd.Series(group).groupby(groups(group, member)).cumcount().to_numpy())


def paired(*codes: Integers) -> Integers:
    """A number for each combination of codes, in their order. Some numbers go unused."""
    joint = np.zeros(len(codes[0]), np.intp)
    for each in codes:
        joint = joint * (each.max(initial=0) + 2) + each + 1
        if joint.max(initial=0) > 4 * len(joint):
            joint = pd.factorize(joint, sort=True)[0]
    return joint


def first_rows(codes: Integers) -> Integers:
    """Where each code first appears, for codes in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def is_blank(values: Floats) -> Booleans:
    """The rows with no value at all."""
    return np.asarray(np.isnan(values).all(axis=1)) if values.ndim > 1 else np.isnan(values)


def central(values: Floats) -> Floats:
    """One number for each row: of quantiles, the middle one."""
    return values if values.ndim == 1 else values[:, values.shape[1] // 2]


def first_known(codes: Integers, values: Floats, size: int = 0) -> Floats:
    """For each code, and at least `size` of them, the first of its rows' values that is not NaN."""
    known = np.flatnonzero((codes >= 0) & ~is_blank(values))[::-1]
    size = max(size, codes.max(initial=0) + 1) + 1  # the last is for code -1
    found = np.full((size, *values.shape[1:]), np.nan)
    found[codes[known]] = values[known]
    return found


def clashes(codes: Integers, values: Floats) -> Booleans:
    """The rows whose value differs from that of an earlier row with the same code."""
    differs = np.abs(first_known(codes, values)[codes] - values) > 0
    return np.asarray(differs if differs.ndim == 1 else differs.any(axis=1))
