"""One way to write each number, with its unit."""

import re
from decimal import Decimal

from sklearn_sts._duplicates.strict.english import CURRENCIES, UNITS
from sklearn_sts._text.lexicon import NUMBER_WORDS

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_WITH_UNIT = re.compile(r"(\d+(?:\.\d+)?)-?([^\W\d]{2,}|[gml])")
# Short enough for Decimal to multiply exactly.
_AMOUNT = re.compile(r"[1-9]\d{0,5}(?:\.\d{1,6})?")
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}
_CURRENCY_SIGNS = {"$", "€", "£"}


def split_number(token: str) -> list[str]:
    """Drop the commas of "1,000", and part "5mg" into a number and a unit."""
    if _THOUSANDS.fullmatch(token):
        return [token.replace(",", "")]
    match = _WITH_UNIT.fullmatch(token)
    return list(match.groups()) if match and match[2] not in _ORDINAL_ENDINGS else [token]


def _read_number(words: list[str], start: int) -> tuple[str, int]:
    """Read "two hundred and five" or "1.5 million"; return its digits and where it ends."""
    first = words[start]
    if first not in NUMBER_WORDS and not _AMOUNT.fullmatch(first):
        return first, start + 1
    total, part = Decimal(0), Decimal(NUMBER_WORDS.get(first, first))
    # The next word adds to the number only if it is below `room`: "two three" is two numbers.
    room = 10 if NUMBER_WORDS.get(first, 0) >= 20 else 0
    scale, end = max(NUMBER_WORDS.values()) + 1, start + 1
    while end < len(words):
        has_and = words[end] == "and" and room >= 100 and end + 1 < len(words)
        value = NUMBER_WORDS.get(words[end + has_and])
        if not value:
            break
        if value < min(room, 100):
            part, room = part + value, 10 if value >= 20 else 0
        elif value == 100 and 0 < part < 100:
            part, room = part * 100, 100
        elif 100 < value < scale and part:
            total, part, room, scale = total + part * value, Decimal(0), value, value
        else:
            break
        end += 1 + has_and
    if end == start + 1 and first not in NUMBER_WORDS:
        return first, end  # As written: version 3.10 is not version 3.1.
    return f"{(total + part).normalize():f}", end


def with_plain_numbers(words: list[str]) -> list[str]:
    """Write numbers in digits, with one name for each unit and the currency sign in front."""
    plain: list[str] = []
    at = 0
    while at < len(words):
        if not (words[at][0].isdigit() or words[at] in NUMBER_WORDS):
            plain.append(words[at])
            at += 1
            continue
        if plain and plain[-1] == "a" and NUMBER_WORDS.get(words[at], 0) >= 100:
            plain.pop()
        number, at = _read_number(words, at)
        following = words[at] if at < len(words) else ""
        if following in CURRENCIES:
            plain.append(CURRENCIES[following])
            at += 1
        if plain and plain[-1] in _CURRENCY_SIGNS:
            number = number.removesuffix(".00")
        elif plain:
            plain[-1] = UNITS.get(plain[-1], plain[-1])
        plain.append(number)
        if following in UNITS:
            plain.append(UNITS[following])
            at += 1
    return plain
