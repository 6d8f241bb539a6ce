"""What columns are commonly called, and which ones hold the texts and the labels."""

import re
import statistics
from collections.abc import Sequence
from typing import Any

from sklearn_sts._user_files.rows import Row, filled_column, is_number

# These patterns match whole names, as `plain_name` gives them.
_STEM = "(sentence|sent|text|question|string|title|name|description|answer|phrase|s|q)"
_PAIR_NAMES = [
    (f"{_STEM}(1|a|left)|(first|left){_STEM}?|a", f"{_STEM}(2|b|right)|(second|right){_STEM}?|b"),
    ("premise", "hypothesis"),
    ("1string", "2string"),
    ("reference(answer)?", "(student)?answer|response|candidate"),
    ("source", "target"),
]
_TEXT_NAME = "texts?|sentences?|questions?|query|queries"
_TARGET_NAME = (
    "(gold|similarity|relatedness)?(score|label)|similarity|gold|grade|rating|quality|y|target"
    "|(is)?(duplicate|paraphrase)"
)
# These mark a header, alone or as in "first_name" and "Zip code", but do not say that their column
# is the one to compare.
_OTHER_WORD = (
    "name|title|description|content|body|message|comment|subject|summary|review|note|category|text"
    "|status|type|code|number|url|language|tag|date|time|year|age|gender|first|last|middle|full"
    "|given|family|surname|user|author|email|phone|address|street|city|town|state|county|region"
    "|country|zip|post(al)?|company|organi[sz]ation|department|job|customer|client|supplier|vendor"
    "|account|order|invoice|product|item|sku|brand|manufacturer|model|price|amount|quantity"
    "|term|definition|keyword|topic|headline|article|abstract|genre|artist|album|publisher"
)
_OTHER_NAME = rf"(({_OTHER_WORD})s?){{1,2}}\d?"
_USUAL_NAME = "|".join(
    [*(name for pair in _PAIR_NAMES for name in pair), _TEXT_NAME, _TARGET_NAME, _OTHER_NAME]
)
# "id" must be a word of its own, as in pair_id and pairID: "paid" and "is_valid" are no ids.
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(q?id\d?|index)|storyid)|\w*[a-z](Id|ID)")
_MAX_NAME_LENGTH = 100
# Categories and names have a word or two.
_MIN_WORDS_IN_PROSE = 3


def plain_name(name: Any) -> str:
    """Reduce a column name to what matters: not case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def _is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name.strip()))


def is_usual_name(cell: Any) -> bool:
    """Tell whether a cell is a common name for a column."""
    if not isinstance(cell, str) or len(cell) > _MAX_NAME_LENGTH:
        return False
    return _is_id_name(cell) or bool(re.fullmatch(_USUAL_NAME, plain_name(cell)))


def places_named(header: Sequence[str] | None, pattern: str) -> list[int]:
    """Return the places of the columns whose plain name matches."""
    return [
        place for place, name in enumerate(header or []) if re.fullmatch(pattern, plain_name(name))
    ]


def _id_places(header: Sequence[str] | None) -> list[int]:
    return [place for place, name in enumerate(header or []) if _is_id_name(name)]


def guess_text_columns(
    header: Sequence[str] | None, sample: Sequence[Row], width: int, count: int
) -> list[int] | None:
    """Return the `count` columns of text, or None if that is not clear."""
    if width == count == 1:
        return [0]
    for patterns in _PAIR_NAMES if count == 2 else [(_TEXT_NAME,)]:
        matches = [places_named(header, pattern) for pattern in patterns]
        if all(len(places) == 1 for places in matches):
            return [places[0] for places in matches]
    excluded = [*places_named(header, _TARGET_NAME), *_id_places(header)]
    of_words, of_prose = [], []
    for place in range(width):
        cells = filled_column(sample, place)
        if place not in excluded and sum(map(is_number, cells)) < len(cells) / 2:
            of_words.append(place)
            if statistics.median(len(str(cell).split()) for cell in cells) >= _MIN_WORDS_IN_PROSE:
                of_prose.append(place)
    return next((places for places in (of_words, of_prose) if len(places) == count), None)


def guess_target_columns(
    header: Sequence[str] | None, sample: Sequence[Row], width: int, texts: Sequence[int]
) -> list[int]:
    """Return the columns that could hold the labels."""
    by_name = [place for place in places_named(header, _TARGET_NAME) if place not in texts]
    excluded = [*texts, *_id_places(header), *places_named(header, "")]
    return by_name or [
        place for place in range(width) if place not in excluded and filled_column(sample, place)
    ]
