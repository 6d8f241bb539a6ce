"""The grammar of numbers, amounts, dates and times in English.

This is plain Python, so the reader passes it only the short phrases that may hold one.
"""

import contextlib
import datetime
import functools
import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sklearn_sts._text import lexicon
from sklearn_sts._text.folding import plain_character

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


class _Unit(NamedTuple):
    name: str
    size: Decimal
    base: str
    is_guess: bool


def _read_units() -> dict[str, _Unit]:
    units = {}
    for entry in lexicon.UNITS.split(";"):
        spellings, _, worth = entry.partition("=")
        name, *others = spellings.split()
        size, base = worth.split() or ("1", name)
        british = re.sub("(met|lit)er", r"\1re", name)
        for other in (name, name.removesuffix("s"), british, british.removesuffix("s"), *others):
            unit = _Unit(name, Decimal(size), base, other.endswith("?"))
            units[other.removesuffix("?").replace("_", " ")] = unit
    return units


_UNITS = _read_units()
_VALUES = lexicon.NUMBER_WORDS | lexicon.ORDINAL_WORDS | {"dozen": 12, "bn": 10**9}
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}
_MONTHS = {
    name[:length]: number for number, name in enumerate(lexicon.MONTHS, 1) for length in (3, None)
} | {"sept": 9}
_ENDINGS = {"1": "st", "2": "nd", "3": "rd"}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
# Decimal is exact to 28 digits. A longer run of them is an id.
_MAX_DIGITS = 18

# The words that a quantity needs, and those that it may hold besides.
NUMERALS = [*_VALUES, *_REPEATS, "half"]
COMPANIONS = [*_UNITS, *_MONTHS, *"minus negative point am pm a.m p.m : / -".split()]
FILLERS = "a an and of , . _ @".split()
# These are not always numbers. The two words before one and the word after it decide.
AMBIGUOUS = "one once first second half".split()

_END = r"(?![\w°]|['._@]\w)"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>[12]\d{3})"
_DATES = [
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?![-/]\d)",
    rf"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}(?![-/]\d)",
    rf"{_MONTH} {_DAY}(?:,? {_YEAR})?(?![,:]\d)",
    rf"{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -]{_YEAR}|(?<!\.))",
]
_NOT_A_NUMBER = r"""
    \b(no|any|every|each|some|this|that|which|the|other|another)[ -]<one>(?!-)
    | \b(an?|the|this|that|my|your|his|her|our|their)\ \w+\ <one>(?![ -]\w)
    | <one>\ (another|of|who|that|which|can|could|may|might|must|should|would|is|was|i|you)\b
    | \bat\ <(once|first)> | <once>\ (?!(a|an|per|every|each|daily|weekly|or|in|only)\b)\w
    | \b(a|per|every|split)[ -]<second> | \b(first|second|1st|2nd|other|the|in)[ -]<half>
"""


class _Patterns:
    """Compiled on first use, since that takes longer than importing the module."""

    def __init__(self) -> None:
        openers = "|".join([*NUMERALS, *_MONTHS, "minus", "negative", "a"])
        self.start = re.compile(
            rf"(?<![\w°])(?<!\w['._@,])(?<![^\W\d][-/])"
            rf"(?:(?:(?<!-)-)?(?:[$€£¥₹] ?-?)?(?:(?<!\.)\.)?\d|(?:{openers})\b)"
        )
        self.dates = [re.compile(date + _END) for date in _DATES]
        self.time = re.compile(
            rf"(\d\d?|[a-z]+)(?:[:.]([0-5]\d))? ?([ap])(?:m|\.m\.?){_END}"
            rf"|([01]?\d|2[0-3]):([0-5]\d)(?!:\d){_END}"
        )
        self.chain = re.compile(rf"\d+(?:[-/:]\d+){{2,}}{_END}")
        self.prefix = re.compile(r"(-|minus |negative )?(?:([$€£¥₹]) ?(-)?)?")
        self.fraction = re.compile(r"(?:(\d{1,6}) )?([1-7]/[2-8])(?![\d/])")
        self.digits = re.compile(
            r"(?:(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)|\d+,\d\d?|\d*\.\d+|\d+)(?![.,]?\d)"
        )
        self.word = re.compile(r"[ -]?(and )?(a half|point(?: [a-z]+)+|[a-z]+)(?!'?\w)")
        self.unit = re.compile(r"[ -]?([%$€£¥₹¢]|[°μa-zA-Z]+)([ /][a-zA-Z]+)?")
        self.end = re.compile(_END)
        self.not_a_number = re.compile(_NOT_A_NUMBER, re.VERBOSE)


_patterns = functools.cache(_Patterns)


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _as_written(text: str, unit: str) -> Quantity:
    return Quantity(text, math.nan, unit, text, text, text)


def _read_date(text: str, start: int) -> tuple[Quantity, int] | None:
    for order, pattern in enumerate(_patterns().dates):
        if match := pattern.match(text, start):
            day, month = int(match["day"]), _MONTHS.get(match["month"]) or int(match["month"])
            if order == 1 and month > 12:
                day, month = month, day
            elif order == 1 and day <= 12 and day != month:  # Countries disagree on "03/04/2024".
                return _as_written(match[0], DATE), match.end()
            with contextlib.suppress(ValueError):  # There is no such day.
                date = datetime.date(int(match["year"] or 4), month, day)  # Year 4 is a leap year.
                form = f"{lexicon.MONTHS[month - 1].title()} {day} {match['year'] or ''}".strip()
                exact = match[0] if order < 2 and match["mark"] == "." else form  # Or a version.
                return Quantity(form, date.toordinal(), DATE, form, form, exact), match.end()
    return None


def _read_time(text: str, start: int) -> tuple[Quantity, int] | None:
    if not (match := _patterns().time.match(text, start)):
        return None
    written, minutes = match[1] or match[4], match[2] or match[5] or "00"
    hour = int(written) if written.isdigit() else lexicon.NUMBER_WORDS.get(written, 0)
    if match[3] and not 1 <= hour <= 12:
        return None
    hour = hour % 12 + 12 * (match[3] == "p") if match[3] else hour
    form = f"{hour}:{minutes}"
    exact = f"{form} am" if match[3] == "a" else form  # "3:00" may be in the afternoon.
    return Quantity(form, 60 * hour + int(minutes), TIME, form, form, exact), match.end()


def _read_words(text: str, end: int, part: Decimal | None) -> tuple[Decimal, int, bool]:
    """Read "two hundred and five", or "million" after digits; also tell if it is an ordinal."""
    # The next word adds to the number only if it is below `room`: "two three" is two numbers.
    total, room, last_scale = Decimal(0), 100 if part is None else 0, math.inf
    while match := _patterns().word.match(text, end):
        has_and, word = match.groups()
        value, after = _VALUES.get(word, -1), _patterns().word.match(text, match.end())
        is_first, is_ordinal = part is None, word in lexicon.ORDINAL_WORDS
        next_value = _VALUES.get(after[2], 0) if after and not after[1] else 0
        part = part or Decimal(0)
        if word == "a" and is_first and (next_value >= 100 or (after and after[2] == "dozen")):
            part, room = Decimal(1), 0
        elif (word == "half" and is_first) or (word == "a half" and (has_and or is_first)):
            part, room = part + Decimal("0.5") * (last_scale if total and not part else 1), 0
            if after and after[2] in ("a", "an"):  # As in "half an hour".
                scale = _patterns().word.match(text, after.end())
                match = after if scale and (scale[2] in _VALUES or scale[2] in _UNITS) else match
        elif word.startswith("point ") and not (is_first or has_and) and part % 1 == 0:
            digits = re.match(
                r"(?: (?:zero|one|two|three|four|five|six|seven|eight|nine)\b)+", word[5:]
            )
            if not digits:
                break
            part += Decimal("0." + "".join(str(_VALUES[digit]) for digit in digits[0].split()))
            end, room = match.start(2) + 5 + digits.end(), 0
            continue
        elif has_and and (room < 100 or is_first or next_value >= min(room, last_scale)):
            break  # As in "between two hundred and three hundred".
        elif word == "second" and not is_first and match[0][0] != "-":
            break  # As in "a thirty second delay".
        elif word in ("hundred", "hundredth", "dozen") and (is_first or 0 < part < 100):
            part, room = (part or Decimal(1)) * value, 100 * (word != "dozen")
        elif (0 < value < min(room, 100) and word != "dozen") or (is_first and value == 0):
            part, room = part + value, 10 * (value >= 20)
        elif 100 < value < last_scale and (is_first or part) and not has_and:
            total, part = total + (part or 1) * value, Decimal(0)
            room = last_scale = value
        else:
            break
        end = match.end()
        if is_ordinal:
            return total + part, end, True
    return total + (part or 0), end, False


def _read_unit(text: str, start: int) -> tuple[_Unit, str, int] | None:
    """Return the unit that follows a number, its exact spelling, and its end."""
    if match := _patterns().unit.match(text, start):
        for end in (match.end(), match.end(1)):
            written = text[match.start(1) : end]
            # Case tells "5G" from "5 g", and "Mb" from "MB", but it does not change a whole word.
            unit = _UNITS.get(written) or (len(written) > 1 and _UNITS.get(written.lower()))
            if unit and _patterns().end.match(text, end):
                is_guess = unit.is_guess or (written not in _UNITS and len(written) < 4)
                return unit, written if is_guess else unit.name, end
    return None


def _read_amount(text: str, lower: str, start: int) -> tuple[Quantity, int] | None:
    patterns = _patterns()
    prefix = patterns.prefix.match(lower, start)
    assert prefix
    sign, currency = "-" if prefix[1] or prefix[3] else "", prefix[2]
    at, number, guessed, is_ordinal = prefix.end(), "", "", False
    digits = patterns.digits.match(lower, at)
    repeat = patterns.word.match(lower, at)
    if (fraction := patterns.fraction.match(lower, at)) and Fraction(fraction[2]) < 1:
        value = round(Decimal(int(fraction[1] or 0) + float(Fraction(fraction[2]))), 4)
        guessed, end = fraction[0], fraction.end()
    elif digits:
        number = digits[0].replace(",", "" if digits["grouped"] else ".")
        number = "0" * number.startswith(".") + number
        guessed = digits[0] if "," in digits[0] and not digits["grouped"] else ""
        if len(number) > _MAX_DIGITS:
            return _as_written(digits[0], ""), digits.end()
        value, end, is_ordinal = _read_words(lower, digits.end(), Decimal(number))
        if end > digits.end():
            number = ""
        elif currency and lower[end : end + 1] in _MONEY_SCALES:
            value, number, end = value * _MONEY_SCALES[lower[end]], "", end + 1
        elif number.isdigit() and lower[end : end + 2] in ("st", "nd", "rd", "th"):
            is_ordinal, end = True, end + 2
    elif repeat and repeat[2] in _REPEATS and at == start:
        form = f"{_REPEATS[repeat[2]]} times"
        return Quantity(form[0], int(form[0]), "times", form, form, form), repeat.end()
    else:
        value, end, is_ordinal = _read_words(lower, at, None)
    unit, spelling = _Unit("", Decimal(1), "", False), ""
    if currency:
        unit, spelling, _ = _read_unit(currency, 0) or (unit, "", 0)
    if not is_ordinal and (found := _read_unit(text, end)) and unit.name in ("", found[0].name):
        unit, spelling, end = found[0], spelling or found[1], found[2]
    if end == at or not patterns.end.match(lower, end):
        return None
    if prefix[1] == "negative " and unit.base in ("times", "seconds", "months"):
        return None  # As in "tested negative three times".
    number = number if number and not unit.name else _plain(value)
    ending = ""
    if is_ordinal:
        unit = _Unit(ORDINAL, Decimal(1), ORDINAL, False)
        ending = "th" if value % 100 in (11, 12, 13) else _ENDINGS.get(number[-1], "th")
    name = "" if is_ordinal else unit.name
    form = f"{'minus ' * bool(sign)}{number}{ending} {name}".strip()
    amount = f"{sign}{_plain(value * unit.size) if unit.name else number} {unit.base}".strip()
    exact = f"{'minus ' * bool(sign)}{guessed or number}{ending} {spelling}".strip()
    needs_english = bool(digits and re.fullmatch(r"\d{1,3}[.,]\d{3}", digits[0]))
    signed = float(-value if sign else value)
    return Quantity(sign + number, signed, unit.name, form, amount, exact, needs_english), end


def _is_other_word(text: str, start: int, end: int) -> bool:
    """Tell "no one" from "one dog", and "once you pay" from "once a day"."""
    before, word = text[max(0, start - 40) : start], text[start:end]
    marked = f"{before}<{word}>{text[end : end + 12]}"
    return word in AMBIGUOUS and bool(_patterns().not_a_number.search(marked))


@functools.lru_cache(maxsize=1 << 16)
def read_quantities(phrase: str) -> tuple[tuple[int, int, Quantity], ...]:
    """Return the start, the end and the meaning of each quantity in a phrase."""
    text, places = phrase, list(range(len(phrase)))
    if not (phrase.isascii() and phrase.isprintable()) or "  " in phrase:
        text, places = _retyped(phrase)
    lower, found, start = text.lower(), [], 0
    while opening := _patterns().start.search(lower, start):
        start = opening.start()
        read = _read_date(lower, start) or _read_time(lower, start)
        if not read and (chain := _patterns().chain.match(lower, start)):
            read = _as_written(chain[0], ""), chain.end()
        read = read or _read_amount(text, lower, start)
        if read and not _is_other_word(lower, start, read[1]):
            found.append((places[start], places[read[1] - 1] + 1, read[0]))
        start = read[1] if read else opening.end()
    return tuple(found)


def _retyped(phrase: str) -> tuple[str, list[int]]:
    """Return a phrase in plain characters with single spaces, and where each one came from."""
    characters: list[str] = []
    places = []
    for place, original in enumerate(phrase):
        for character in plain_character(original):
            if character != " " or characters[-1:] not in ([], [" "]):
                characters.append(character)
                places.append(place)
    return "".join(characters), places
