"""One date or period, as people write it."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents. A name may be cut short.
MONTHS = [
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
]
UNITS = {
    "year": "years?|yr|fy|jahr|annee|ano|año|anno|jaar",
    "half": "h|half",
    "quarter": "q|qtr|quarters?|quartal|t|trimestre|kwartaal",
    "month": "m|mon|months?|p|monat|mois|mes|mese|maand",
    "week": "w|wk|(epi|iso|mmwr|year)?weeks?|[kc]w|woche|s|semaine|semana|settimana",
    "day": "d|days?|tag|jour|dia|día|giorno|dag",
}
MONTHS_IN = {"year": 12, "half": 6, "quarter": 3, "month": 1}
FILLERS = (
    "st|nd|rd|th|er|of|de|fy|cy|year|w|c|e|week|ending|beginning|commencing|[年月日]"
    "|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
)
CLOCK = r"(?i)[ t,]+(\d{1,2}):(\d\d)(?::(\d\d))?[.\d]* ?([ap])?(?:\.?m\.?)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?$"
YEARS = range(1800, 2200)
EXCEL_DAYS, EXCEL_EPOCH = range(25_569, 73_051), date(1899, 12, 30)  # 1970 to 2099

MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(MONTHS, start=1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}


def unit_of(name: str) -> str | None:
    """The finest unit of time that a name mentions."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    found = [unit for unit, pattern in UNITS.items() if any(re.fullmatch(pattern, word) for word in words)]
    return found[-1] if found else None


def is_date(text: str) -> bool:
    """Whether text can only be a date or a period of some year. A bare number or P1-2024 may be an id."""
    if len(text) > 50 or re.fullmatch(r"(?i)-?[\d\s]*[.,]?\d*(e[+-]?\d+)?|[hptsd]\W?\d+\W\d+", text):
        return False
    day = re.sub(CLOCK, "", text)
    return any(isinstance(period_of(day, order, "month"), date) for order in ORDERS.values())


def numbers_in(spelling: str) -> list[str]:
    """The runs of digits, with 20240107 and 202401 taken apart."""
    if packed := re.fullmatch(r"((?:19|20)\d\d)(\d\d?)(\d\d)?", spelling):
        return [part for part in packed.groups() if part]
    return re.findall(r"\d+", spelling)


def period_of(spelling: str, order: str, unit: str) -> date | int | None:
    """The first day of a period; or its number, if it has no year; or None."""
    plain = "".join(
        letter
        for letter in unicodedata.normalize("NFKD", spelling.casefold())
        if not unicodedata.combining(letter)
    )
    plain = re.sub(r"^(\d{4}-\d\d-\d\d) ?(/|-|to) ?\d{4}-\d\d-\d\d$", r"\1", plain)  # from and to
    if plain.isdecimal() and int(plain) in EXCEL_DAYS:
        return EXCEL_EPOCH + timedelta(int(plain))
    numbers, words = numbers_in(plain), re.findall(r"[^\W\d_]+", plain)
    months = [MONTH_OF[word] for word in words if word in MONTH_OF]
    unknown = [word for word in words if word not in MONTH_OF and not re.fullmatch(FILLERS, word)]
    named = unit_of(" ".join(words))
    with suppress(ValueError, OverflowError):
        if months and not unknown:
            return _with_month(months[-1], numbers, plain)
        if len(numbers) == 1:  # week 5, round 3, FY2024
            return int(numbers[0])
        if len(numbers) == 2 and all(unit_of(word) for word in unknown):
            year, number = numbers
            # The year is the longer number or, as in W05-24, the one that does not follow the unit.
            if len(number) > len(year) or (len(number) == len(year) and re.match(r"(?!fy)[a-z]", plain)):
                year, number = number, year
            if named or len(year) == 4:
                return _start(_year(year), unit if named in (None, "year") else named, int(number))
        if len(numbers) == 3 and not unknown:
            if re.fullmatch(r"\d{4}-?w\d\d-\d", plain):
                return date.fromisocalendar(*map(int, numbers))
            part = dict(zip("ymd" if len(numbers[0]) == 4 else order, numbers, strict=True))
            return date(_year(part["y"]), int(part["m"]), int(part["d"]))
    return None


def _with_month(month: int, numbers: list[str], spelling: str) -> date | int | None:
    if not numbers:
        return month
    if len(numbers) == 1:  # 24-Jan is how a spreadsheet shows a day without its year
        return date(_year(numbers[0]), month, 1) if len(numbers[0]) == 4 or spelling[0].isalpha() else None
    day, year = sorted(numbers, key=lambda number: len(number) == 4)
    return date(_year(year), month, int(day))


def _year(digits: str) -> int:
    year = datetime.strptime(digits, "%y").year if len(digits) == 2 else int(digits)
    if year not in YEARS:
        raise ValueError(digits)
    return year


def _start(year: int, unit: str | None, number: int) -> date | None:
    if unit == "week" and number <= 53:
        # Other calendars than ISO's have a week 0, or a 53rd in any year. These fit between ISO's weeks.
        first, next_first = (date.fromisocalendar(each, 1, 1) for each in (year, year + 1))
        return min(first + timedelta(max(7 * (number - 1), -2)), next_first - timedelta(3))
    if unit == "month" and number == 13:  # of a year with thirteen accounting periods
        return date(year, 12, 31)
    if unit == "day" and 1 <= number <= 366:
        return date(year, 1, 1) + timedelta(number - 1)
    return date(year, MONTHS_IN[unit] * (number - 1) + 1, 1) if unit in MONTHS_IN else None
