"""A saved rule as a spreadsheet formula that gives what `apply` does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from complementarity.forecasts import GROUPING_ROLES, PEOPLE
from complementarity.models.expressions import References
from complementarity.rules.rule import Case
from complementarity.storage.saved_rule import SavedRule
from complementarity.tables.formula_inputs import FormulaInputs, InputCell
from complementarity.tables.names import listed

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


def formula(saved: SavedRule, cells: FormulaInputs, ai: str | None = None) -> Formula:
    """For the recommended rule, or for the rule of one AI."""
    rule = (saved.recommended if ai is None else saved.alone[ai]).forecasts
    if rule.recommendation == "adapt":
        return Formula(None, {}, "It changes with every outcome.", None)
    if not cells.plain or rule.classes or saved.schema.levels:
        return Formula(None, {}, "A forecast here is not one number in one cell.", None)
    ais = [name for name in saved.alone if name in rule.uses] or [*filter(None, [ai or saved.name])]
    inputs = {PEOPLE: cells.human} | {name: cells.ai[name] for name in ais}
    if len({cell.reference for cell in inputs.values()}) < len(inputs):
        return Formula(None, {}, "It uses several AIs, and each has rows of its own.", None)
    labels = {
        role: _label(cells.labels[role]) if role in cells.labels else f"<{role}>" for role in GROUPING_ROLES
    }
    people = listed(saved.schema.layout.human)
    if len(people) > 1 and cells.side_by_side and "person" not in cells.labels:
        labels["person"] = _quoted(people[0])  # each person has a column
    expressions = References({name: _number(cell) for name, cell in inputs.items()}, labels)

    def nested(cases: Sequence[Case], text: str) -> str:
        for case in reversed(cases):
            tests = [_is_filled(inputs[name]) for name in case.needs]
            test = f"AND({','.join(tests)})" if len(tests) > 1 else tests[0]
            text = f"IF({test},{case.expression.formula(expressions)},{text})"
        return f"={text}"

    whole, short = nested(rule.in_force, '""'), nested(rule.in_force[:1], "NA()")
    obstacle = _obstacle(whole)
    if obstacle and _obstacle(short):
        return Formula(None, {}, obstacle, None)
    read = set(re.findall(r"\b[A-Z]+\d+\b", TEXT.sub("", short if obstacle else whole)))
    names = ["human", *(f"ai: {name}" if len(ais) > 1 else "ai" for name in ais)]
    places = {name: cell.reference for name, cell in zip(names, inputs.values(), strict=True)}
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


def _label(cell: InputCell) -> str:
    """As it is read. A spreadsheet's TRIM knows no other space than the plain one."""
    text = cell.reference
    for letter, plain in cell.spellings:
        # Copying from a page may lose the letter itself, and a program's workbook may not know UNICHAR.
        text = f"SUBSTITUTE({text},IFERROR(UNICHAR({ord(letter)}),{_quoted(letter)}),{_quoted(plain)})"
    return text


def _number(cell: InputCell) -> str:
    """The forecast in a cell that is filled."""
    place, scale = cell.reference, "/100" if cell.percent else ""
    otherwise = _from_text(cell) + scale if cell.text else "0"
    for word, value in cell.words:
        if value or cell.text:
            otherwise = f"IF(LOWER(TRIM({place}))={_quoted(word)},{value:.15G},{otherwise})"
    if cell.text or cell.words:
        return f"IF(ISNUMBER({place}),{place}{scale},{otherwise})"
    return f"({place}{scale})" if scale else place


def _is_filled(cell: InputCell) -> str:
    place = cell.reference
    tests = [f"ISNUMBER({place})", *([f"ISNUMBER({_from_text(cell)})"] if cell.text else [])]
    tests += [f'IFERROR(LOWER(TRIM({place})),"")={_quoted(word)}' for word, _ in cell.words]
    return f"OR({','.join(tests)})" if len(tests) > 1 else tests[0]


def _from_text(cell: InputCell) -> str:
    """An error for an empty cell or a word. NUMBERVALUE would read an empty cell as 0."""
    group, mark = (".", ",") if cell.decimal == "comma" else (",", ".")
    # MID(1/2,2,1) is the spreadsheet's own decimal mark.
    return f'VALUE(SUBSTITUTE(SUBSTITUTE({cell.reference},"{group}",""),"{mark}",MID(1/2,2,1)))'
