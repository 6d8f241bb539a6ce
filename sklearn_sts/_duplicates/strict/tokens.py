"""Cutting a raw text into tokens, and losing nothing that could change its meaning.

The package's usual folding and splitting serve similarity, and drop too much for this job.
"""

import itertools
import re
import unicodedata

from sklearn_sts._duplicates.strict.english import ABBREVIATIONS

# Stands for any punctuation that closes a sentence. No token of a text holds a space.
STOP = " "

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\ufeff\ufe0f¿¡", "")
    | {"…": "...", "。": ". ", "।": ". ", "؟": "? ", "！": "! ", "？": "? "}
    | {chr(point): unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)}
    # Full-width letters, digits and signs.
    | {chr(0xFEE0 + point): chr(point) for point in range(0x21, 0x7F) if chr(point) not in "!?"}
)
_TOKEN = re.compile(
    r"""
    ( [\u3040-\u30ff\u3400-\u9fff]              # Chinese and Japanese need no spaces.
    | \d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\w|,\d)    # 1,000.50
    | (?:\.(?<![\w.]\.)(?=\w))?                 # .5 and .NET
      \w[^\W\u3040-\u30ff\u3400-\u9fff]*
      (?:(?:[-.'@/]|,(?<=\d,)(?=\d))\w+)*       # Joined parts: can't, a.b@c.org, 1,5
    | !(?<=\d!)(?=\?)                           # A factorial.
    )
    | (?<![.?!]) [.?!]+ (?=["')]*(?:\s|$))(?!\s*[=+*/<>])  # Closing punctuation.
    | (\S)
    """,
    re.VERBOSE,
)
# Milli and mega, bits and bytes, and the path of a web address differ by case alone.
_CASE_MATTERS = re.compile(r"[\d.,]*(?:m[WVJΩM]|mWh|mHz|mPa|[kKMGT]b)\b|[\w.-]+\.[a-z]{2,}/")


def plain_typography(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)


def split(text: str) -> list[str]:
    """Return words as they are written, single signs, and `STOP` after each sentence."""
    tokens: list[str] = []
    for word, sign in _TOKEN.findall(plain_typography(text)):
        if word or sign:
            tokens.append(word or sign)
        elif tokens and tokens[-1] != STOP and not _is_abbreviation(tokens[-1]):
            tokens.append(STOP)
    return tokens


def sentences(tokens: list[str]) -> list[list[str]]:
    return [list(run) for is_stop, run in itertools.groupby(tokens, STOP.__eq__) if not is_stop]


def _is_abbreviation(token: str) -> bool:
    is_initial = len(token) == 1 and token.isascii() and token.isalpha()
    return is_initial or token.lower() in ABBREVIATIONS


def lower(token: str) -> str:
    """Return the token in lower case, unless its case carries meaning."""
    return token if _CASE_MATTERS.match(token) else token.lower()
