"""The grammar of amounts, dates and times in English.

This is plain Python, so the reader passes it only the short phrases that may hold one.
"""

import contextlib
import datetime
import decimal
import math
import re
from typing import NamedTuple, TypeAlias

from sklearn_sts._text import lexicon
from sklearn_sts._text.folding import plain_character
from sklearn_sts._text.numerals import DENOMINATORS, VALUES, Numeral, read_numeral

ORDINAL, DATE, TIME = "ordinal", "date", "time"


class Quantity(NamedTuple):
    """What a phrase such as "minus five mg" says."""

    number: str  # "-5". Bare digits stay as written: "3.10" is not "3.1", and "007" is not "7".
    value: float  # Days for a date, minutes for a time, and NaN where it is unclear.
    unit: str  # "milligrams"; or ORDINAL, DATE, TIME or "".
    form: str  # "minus 5 milligrams", for every way of writing it.
    amount: str  # "-0.005 grams", for every unit that converts exactly.
    exact: str  # Like `form`, but with no guess: "£5" and "5 lb" differ, as do "1/2" and "0.5".
    needs_english: bool = False  # "1,250" is 1.25 in German.


# A quantity's start and end in a text, and its meaning.
Found: TypeAlias = tuple[int, int, Quantity]


class _Unit(NamedTuple):
    name: str
    size: decimal.Decimal
    base: str
    exact: str


def _read_units() -> dict[str, _Unit]:
    units = {}
    for entry in lexicon.UNITS.split(";"):
        spellings, _, worth = entry.partition("=")
        name, *others = spellings.split()
        size, base = worth.split() or ("1", name)
        british = name.replace("meter", "metre").replace("liter", "litre")
        for other in (name, name.removesuffix("s"), british, british.removesuffix("s"), *others):
            spelling = other.removesuffix("?").replace("_", " ")
            exact = spelling if other.endswith("?") else name
            units[spelling] = _Unit(name, decimal.Decimal(size), base, exact)
    return units


_UNITS = _read_units()
_NO_UNIT = _Unit("", decimal.Decimal(1), "", "")
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}
_MONTHS = {
    name[:length]: number for number, name in enumerate(lexicon.MONTHS, 1) for length in (3, None)
} | {"sept": 9}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_ORDINAL_ENDINGS = {"1": "st", "2": "nd", "3": "rd"}

# The words that a quantity needs; those that change what digits say; and others that it may hold.
NUMERALS = [*VALUES, *_REPEATS, "half"]
COMPANIONS = [*_UNITS, *_MONTHS, *DENOMINATORS, *"minus negative point am pm a.m p.m : -".split()]
FILLERS = "a an and of , . _ @".split()
# These are not always numbers. The two words before one and the word after it decide.
AMBIGUOUS = "one once first second half".split()
_NOT_A_NUMBER = re.compile(
    r"""
    \b(no|any|every|each|some|this|that|which|the|other|another)[ -]<one>(?!-)
    | \b(an?|the|this|that|my|your|his|her|our|their)\ \w+\ <one>
      (?![ -](?!(and|or|but|for|from|in|on|at|to|up|with)\b)\w)
    | \b(does|can|could|should|would|might|must)\ <one>(?!-)
    | <one>\ (another|of|who|that|which|can|could|may|might|must|should|would|is|was|i|you)\b
    | <once>\ (?!(a|an|per|every|each|daily|weekly|or|in|only)\b)\w
    | \bat\ <(once|first)> | \b(a|per|every|split)[ -]<second>
    | \b(first|second|1st|2nd|other|the|in)[ -]<half> | <half>-
    """,
    re.VERBOSE,
)

# Nothing is read inside a word, a code or an address, such as "SF-16" or "two.txt".
_START = re.compile(
    r"(?<![\w°])(?<!\w['._@,])(?<![^\W\d][-/])"
    r"(?:(?:(?<!-)-)?(?:[$€£¥₹] ?-?)?(?:(?<!\.)\.)?\d|(?P<word>[a-z]+))"
)
_OPENING_WORDS = frozenset([*NUMERALS, *_MONTHS, "minus", "negative", "a"])
_END = r"(?![\w°]|['._@]\w)"
_AT_END = re.compile(_END)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>[12]\d{3})"
_YEAR_FIRST, _YEAR_LAST, *_NAMED_MONTH = (
    re.compile(date + _END)
    for date in [
        rf"{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?![-/]\d)",
        rf"(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2{_YEAR}(?![-/]\d)",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?(?![,:]\d)",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -]{_YEAR}|(?<!\.))",
    ]
)
_TIME = re.compile(
    rf"(\d\d?|[a-z]+)(?:[:.]([0-5]\d))? ?([ap])(?:m|\.m\.?){_END}"
    rf"|([01]?\d|2[0-3]):([0-5]\d)(?!:\d){_END}"
)
_CHAIN = re.compile(rf"\d+(?:[-/:]\d+){{2,}}{_END}")
# One test spares most numbers the six above.
_MAY_BE_DATE_OR_TIME = re.compile(
    rf"\d+([-/:]|\.\d+\.)\d|\w+(\.\d\d)? ?[ap]\.?m|(\d\w*( of)?[ -])?{_MONTH}"
)
_SIGN_AND_CURRENCY = re.compile(r"(-|minus |negative )?(?:([$€£¥₹]) ?(-)?)?")
_UNIT = re.compile(r"(?:(?<=half) an?\b)?[ -]?([%$€£¥₹¢]|[°μa-zA-Z]+)([ /][a-zA-Z]+)?", re.I)
_ONE_GROUP = re.compile(r"\d{1,3}[.,]\d{3}(?![.,]?\d)")
# Our own, since a program may change the precision of the one that it shares.
_ARITHMETIC = decimal.Context(prec=40, traps=[])


def _plain(value: decimal.Decimal) -> str:
    return f"{value.normalize():f}"


def _as_written(match: re.Match[str], unit: str) -> Found:
    return *match.span(), Quantity(match[0], math.nan, unit, match[0], match[0], match[0])


def _read_date(text: str, lower: str, start: int) -> Found | None:
    for pattern in (_YEAR_FIRST, _YEAR_LAST, *_NAMED_MONTH):
        if not (match := pattern.match(lower, start)):
            continue
        day, month = int(match["day"]), _MONTHS.get(match["month"]) or int(match["month"])
        if pattern is _YEAR_LAST and month > 12:
            day, month = month, day
        elif pattern is _YEAR_LAST and day <= 12 and day != month:
            return _as_written(match, DATE)  # Countries disagree on "03/04/2024".
        if re.fullmatch(r"\d+ (may|march)|may \d+", text[start : match.end()]):
            break  # As in "those under 18 may enter".
        with contextlib.suppress(ValueError):  # There is no such day.
            date = datetime.date(int(match["year"] or 4), month, day)  # Year 4 is a leap year.
            form = f"{lexicon.MONTHS[month - 1].title()} {day} {match['year'] or ''}".strip()
            exact = match[0] if match[2] == "." else form  # "2024.1.2" may be a version.
            return *match.span(), Quantity(form, date.toordinal(), DATE, form, form, exact)
    return None


def _read_time(lower: str, start: int) -> Found | None:
    if not (match := _TIME.match(lower, start)):
        return None
    written, minutes = match[1] or match[4], match[2] or match[5] or "00"
    hour = int(written) if written.isdigit() else lexicon.NUMBER_WORDS.get(written, 0)
    if match[3] and not 1 <= hour <= 12:
        return None
    hour = hour % 12 + 12 * (match[3] == "p") if match[3] else hour
    form = f"{hour}:{minutes}"
    exact = f"{form} am" if match[3] == "a" else form  # "3:00" may be in the afternoon.
    return *match.span(), Quantity(form, 60 * hour + int(minutes), TIME, form, form, exact)


def _read_unit(text: str, start: int) -> tuple[_Unit, int]:
    """Return the unit that follows a number, and its end."""
    if match := _UNIT.match(text, start):
        for end in (match.end(), match.end(1)):
            written = text[match.start(1) : end]
            unit = _UNITS.get(written)
            # Case tells "5G" from "5 g", and "Mb" from "MB", but it does not change a whole word.
            if not unit and len(written) > 1 and (unit := _UNITS.get(written.lower())):
                unit = unit._replace(exact=written) if len(written) < 4 else unit
            if unit and _AT_END.match(text, end):
                return unit, end
    return _NO_UNIT, start


def _quantity(sign: str, numeral: Numeral, unit: _Unit, written: str) -> Quantity:
    number = numeral.digits if numeral.digits and not unit.name else _plain(numeral.value)
    spelt, kind = number, unit.name
    if numeral.is_ordinal:
        is_teen = number[-2:-1] == "1"
        spelt, kind = (
            number + ("th" if is_teen else _ORDINAL_ENDINGS.get(number[-1], "th")),
            ORDINAL,
        )
    minus = "minus " if sign else ""
    return Quantity(
        number=sign + number,
        value=float(-numeral.value if sign else numeral.value),
        unit=kind,
        form=f"{minus}{spelt} {unit.name}".strip(),
        amount=sign + (f"{_plain(numeral.value * unit.size)} {unit.base}" if unit.name else spelt),
        exact=f"{minus}{written if numeral.is_guess else spelt} {unit.exact}".strip(),
        needs_english=bool(_ONE_GROUP.match(written)),
    )


def _read_amount(text: str, lower: str, start: int) -> Found | None:
    prefix = _SIGN_AND_CURRENCY.match(lower, start)
    assert prefix  # All of it is optional.
    sign, numeral = "-" if prefix[1] or prefix[3] else "", read_numeral(lower, prefix.end())
    unit, end = _UNITS.get(prefix[2], _NO_UNIT), numeral.end
    if end == prefix.end() or (unit.name and (numeral.is_ordinal or numeral.value.is_nan())):
        return None
    if unit.name and (scale := _MONEY_SCALES.get(lower[end : end + 1])):
        numeral, end = numeral._replace(value=numeral.value * scale), end + 1
    if not (numeral.is_ordinal or numeral.value.is_nan()):
        following, unit_end = _read_unit(text, end)
        if unit.name in ("", following.name):
            unit, end = unit if unit.name else following, unit_end
    if prefix[1] == "negative " and unit.base in ("times", "seconds", "months"):
        return None  # As in "tested negative three times".
    quantity = _quantity(sign, numeral, unit, lower[prefix.end() : numeral.end])
    return (start, end, quantity) if _AT_END.match(lower, end) else None


def _read_at(text: str, lower: str, opening: re.Match[str]) -> Found | None:
    start, word = opening.start(), opening["word"]
    if word and word not in _OPENING_WORDS:
        return None
    if word in _REPEATS and _AT_END.match(lower, opening.end()):
        numeral = Numeral(decimal.Decimal(_REPEATS[word]), opening.end())
        return start, numeral.end, _quantity("", numeral, _UNITS["times"], word)
    if not _MAY_BE_DATE_OR_TIME.match(lower, start):
        return _read_amount(text, lower, start)
    if found := _read_date(text, lower, start) or _read_time(lower, start):
        return found
    chain = _CHAIN.match(lower, start)  # Such as a telephone number.
    return _as_written(chain, "") if chain else _read_amount(text, lower, start)


def _is_other_word(lower: str, start: int, end: int) -> bool:
    """Tell "no one" from "one dog", and "once you pay" from "once a day"."""
    if (word := lower[start:end]) not in AMBIGUOUS:
        return False
    return bool(
        _NOT_A_NUMBER.search(f"{lower[max(0, start - 40) : start]}<{word}>{lower[end : end + 12]}")
    )


def _retyped(phrase: str) -> tuple[str, list[int]]:
    """Return a phrase in plain characters with single spaces, and where each one came from."""
    if phrase.isascii() and phrase.isprintable() and "  " not in phrase:
        return phrase, list(range(len(phrase)))
    characters, places = [" "], []
    for place, original in enumerate(phrase):
        for character in plain_character(original):
            if character != " " or characters[-1] != " ":
                characters.append(character)
                places.append(place)
    return "".join(characters[1:]), places


def read_quantities(phrase: str, loosely: bool = False) -> tuple[Found, ...]:
    """Return the quantities in a phrase.

    Read `loosely`, neither case nor the words around count, so "no one" holds a number. That suits
    a query, which must match a word wherever it stands.
    """
    text, places = _retyped(phrase)
    lower, quantities, start = text.lower(), [], 0
    with decimal.localcontext(_ARITHMETIC):
        while opening := _START.search(lower, start):
            found = _read_at(lower if loosely else text, lower, opening)
            start = found[1] if found else opening.end()
            if found and (loosely or not _is_other_word(lower, *found[:2])):
                quantities.append((places[found[0]], places[start - 1] + 1, found[2]))
    return tuple(quantities)
