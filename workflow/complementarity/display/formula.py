"""A saved rule as a spreadsheet formula that gives what `apply` does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import cast

from complementarity.auditing.saved import SavedRule
from complementarity.models import predictors
from complementarity.models.training import GROUPING_ROLES
from complementarity.rules.rule import Case
from complementarity.tables.layout import listed
from complementarity.tables.reading import Cell, Cells

# Excel's limits, which are the tightest.
LONGEST_FORMULA, DEEPEST_NESTING, LONGEST_TEXT = 8192, 64, 255
TEXT = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class Formula:
    """A rule for a spreadsheet.

    Attributes:
        formula: For the table's first row; None if there is none.
        formula_cells: Which cell holds what.
        no_formula: Why there is none.
        short_formula: Then, if it fits, the formula for rows that have every forecast. Other rows get #N/A.
    """

    formula: str | None
    formula_cells: dict[str, str]
    no_formula: str
    short_formula: str | None


def formula(saved: SavedRule, cells: Cells, ai: str | None = None) -> Formula:
    """For the recommended rule, or for the rule of one AI."""
    if ai is not None:
        saved = replace(saved, rules={ai: saved.rules[ai]}, team=None)
    if not cells.plain or (saved.schema.layout.classes and not saved.schema.yes_no):
        return Formula(None, {}, "A forecast here is not one number in one cell.", None)
    inputs = [cells.human, *(cells.ai[name] for name in saved.inputs)]
    if len({cell.reference for cell in inputs}) < len(inputs):
        return Formula(None, {}, "It uses several AIs, and each has rows of its own.", None)
    labels = {
        role: _label(cells.labels[role]) if role in cells.labels else f"<{role}>" for role in GROUPING_ROLES
    }
    people = listed(saved.schema.layout.human)
    if len(people) > 1 and cells.side_by_side and "person" not in cells.labels:
        labels["person"] = _quoted(people[0])  # each person has a column
    expressions = predictors.Cells([_number(cell) for cell in inputs], labels)

    def nested(cases: Sequence[Case], text: str) -> str:
        for case in reversed(cases):
            tests = [_is_filled(inputs[position]) for position in case.needs]
            test = f"AND({','.join(tests)})" if len(tests) > 1 else tests[0]
            text = f"IF({test},{case.predictor.formula(expressions)},{text})"
        return f"={text}"

    cases = cast(Sequence[Case], saved.cases)  # not those of classes
    whole, short = nested(cases, '""'), nested(cases[:1], "NA()")
    obstacle = _obstacle(whole)
    if obstacle and _obstacle(short):
        return Formula(None, {}, obstacle, None)
    read = set(re.findall(r"\b[A-Z]+\d+\b", TEXT.sub("", short if obstacle else whole)))
    names = ["human", *(f"ai: {name}" if saved.team else "ai" for name in saved.inputs)]
    places = {name: cell.reference for name, cell in zip(names, inputs, strict=True)}
    places |= {role: cell.reference for role, cell in cells.labels.items() if cell.reference in read}
    return Formula(None, places, obstacle, short) if obstacle else Formula(whole, places, "", None)


def _obstacle(text: str) -> str:
    """Why a spreadsheet could not take this formula; empty if it can."""
    if len(text) > LONGEST_FORMULA:
        return f"It would pass Excel's limit of {LONGEST_FORMULA:,} characters."
    bare = TEXT.sub("", text)
    if role := re.search(r"<(\w+)>", bare):
        return f"The rule depends on the {role[1]}, which no one cell holds."
    if max(accumulate((letter == "(") - (letter == ")") for letter in bare)) > DEEPEST_NESTING:
        return f"It would pass Excel's limit of {DEEPEST_NESTING} nested levels."
    if any(
        len(each) - 2 > LONGEST_TEXT or re.search(r"[\0-\x1f\u202a-\u202e\u2066-\u2069]", each)
        for each in TEXT.findall(text)
    ):
        return f"A label is longer than Excel's limit of {LONGEST_TEXT} characters, or has a line break."
    return ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _label(cell: Cell) -> str:
    """As it is read. A spreadsheet's TRIM knows no other space than the plain one."""
    text = cell.reference
    for letter, plain in cell.spellings:
        # Copying from a page may lose the letter itself, and a program's workbook may not know UNICHAR.
        text = f"SUBSTITUTE({text},IFERROR(UNICHAR({ord(letter)}),{_quoted(letter)}),{_quoted(plain)})"
    return text


def _number(cell: Cell) -> str:
    """The forecast in a cell that is filled."""
    place, scale = cell.reference, "/100" if cell.percent else ""
    otherwise = _from_text(cell) + scale if cell.text else "0"
    for word, value in cell.words:
        if value or cell.text:
            otherwise = f"IF(LOWER(TRIM({place}))={_quoted(word)},{value:.15G},{otherwise})"
    if cell.text or cell.words:
        return f"IF(ISNUMBER({place}),{place}{scale},{otherwise})"
    return f"({place}{scale})" if scale else place


def _is_filled(cell: Cell) -> str:
    place = cell.reference
    tests = [f"ISNUMBER({place})", *([f"ISNUMBER({_from_text(cell)})"] if cell.text else [])]
    tests += [f'IFERROR(LOWER(TRIM({place})),"")={_quoted(word)}' for word, _ in cell.words]
    return f"OR({','.join(tests)})" if len(tests) > 1 else tests[0]


def _from_text(cell: Cell) -> str:
    """An error for an empty cell or a word. NUMBERVALUE would read an empty cell as 0."""
    group, mark = (".", ",") if cell.decimal == "comma" else (",", ".")
    # MID(1/2,2,1) is the spreadsheet's own decimal mark.
    return f'VALUE(SUBSTITUTE(SUBSTITUTE({cell.reference},"{group}",""),"{mark}",MID(1/2,2,1)))'
