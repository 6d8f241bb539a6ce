"""Reading one number, in digits or in English words, from lower-case text."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from sklearn_sts._text.lexicon import NUMBER_WORDS, ORDINAL_WORDS

VALUES = NUMBER_WORDS | ORDINAL_WORDS | {"dozen": 12, "bn": 10**9}
DENOMINATORS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4}
_MULTIPLIERS = {"dozen", *(word for word, value in NUMBER_WORDS.items() if value >= 100)}

_DIGITS = re.compile(
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)|\d+,\d\d?|\d*\.\d+|\d+)(?![.,]?\d)"
)
_FRACTION = re.compile(
    r"(?:(?P<whole>\d{1,6}) )?(?P<above>[1-7])/(?P<below>[2-8])(?![\d/])"
    rf"|(one|two|three)[ -]({'|'.join(DENOMINATORS)})\b"
)
_WORD = re.compile(r"[ -]?(and )?(a half|[a-z]+)(?!'?\w)")
_DECIMALS = re.compile(rf" point((?: (?:{'|'.join(list(NUMBER_WORDS)[:10])})\b)+)")
# Decimal multiplies this many digits exactly. A longer run of them is an id.
_MAX_DIGITS = 18


class Numeral(NamedTuple):
    """A number without its sign and unit, and where it ends."""

    value: Decimal
    end: int
    is_ordinal: bool = False
    digits: str = ""  # If it is in digits alone: as written, but for commas.
    is_guess: bool = False  # "1/2" can be a date, and "1,5" a list.


def _word_at(text: str, start: int) -> str:
    """Return the word that could go on with a number, or ""."""
    match = _WORD.match(text, start)
    return match[2] if match and not match[1] else ""


def _read_words(text: str, end: int, digits: Decimal | None) -> Numeral:
    """Read "two hundred and five", or the "million" that follows some digits."""
    # `part` is what has come since the last thousand or million. A word adds to it only if it is
    # below `room`: "twenty three" is one number, and "two three" is two.
    total, part, last_scale = Decimal(0), digits or Decimal(0), math.inf
    is_first, room = digits is None, 100 if digits is None else 0
    while match := _WORD.match(text, end):
        has_and, word = match.groups()
        value, following = VALUES.get(word, -1), _word_at(text, match.end())
        leads_compound = text.startswith("-", match.end()) and following not in VALUES
        if (word == "half" and is_first) or (word == "a half" and (has_and or is_first)):
            part, room = part + Decimal(last_scale if total and not part else 1) / 2, 0
        elif word == "a" and (is_first or part == 0.5) and following in _MULTIPLIERS:
            part, room = part or Decimal(1), 0
        elif word == "point" and not is_first and (decimals := _DECIMALS.match(text, end)):
            part += Decimal("0." + "".join(str(VALUES[digit]) for digit in decimals[1].split()))
            match, room = decimals, 0
        elif has_and and (is_first or room < 100 or VALUES.get(following, 0) in (room, last_scale)):
            break  # As in "between two hundred and three hundred".
        elif (
            match[0][0] == " "
            and not is_first
            and (word == "second" or (value < 100 and leads_compound))
        ):
            break  # As in "a thirty second delay" and "twenty one-dollar bills".
        elif word in ("hundred", "hundredth", "dozen"):
            if not (is_first or 0 < part < 100):
                break
            part, room = (part or Decimal(1)) * value, 100 * (value == 100)
        elif 0 < value < min(room, 100) or (is_first and value == 0):
            part, room = part + value, 10 * (value >= 20)
        elif 100 < value < last_scale and (is_first or part) and not has_and:
            total, part = total + (part or 1) * value, Decimal(0)
            room = last_scale = value
        else:
            break
        end, is_first = match.end(), False
        if word in ORDINAL_WORDS:
            return Numeral(total + part, end, is_ordinal=True)
    return Numeral(total + part, end)


def read_numeral(text: str, start: int) -> Numeral:
    """Read the number at `start`. If there is none, it ends where it starts."""
    if match := _FRACTION.match(text, start):
        above = int(match["above"] or VALUES[match[4]])
        below = int(match["below"] or DENOMINATORS[match[5]])
        if above < below:
            value = round(int(match["whole"] or 0) + Decimal(above) / below, 4)
            return Numeral(value, match.end(), is_guess=True)
    if not (match := _DIGITS.match(text, start)):
        return _read_words(text, start, None)
    digits = match[0].replace(",", "" if match["grouped"] else ".")
    digits, end = "0" * digits.startswith(".") + digits, match.end()
    is_guess = "," in match[0] and not match["grouped"]
    if len(digits) > _MAX_DIGITS:
        return Numeral(Decimal("nan"), end, False, digits, is_guess)
    if digits.isdigit() and text[end : end + 2] in ("st", "nd", "rd", "th"):
        return Numeral(Decimal(digits), end + 2, True, digits)
    numeral = _read_words(text, end, Decimal(digits))
    return Numeral(*numeral[:3], digits if numeral.end == end else "", is_guess)
