"""Finding a table's header, and the columns that hold texts and labels."""

import re
import statistics
from collections.abc import Sequence
from typing import Any, TypeAlias

# A line or row number, counted from 1, and its cells.
Row: TypeAlias = tuple[int, list[Any]]
Column: TypeAlias = str | int

_TEXT = r"(sentence|sent|text|question|string|title|name|description|answer|phrase|s|q)"
_SIDES = [
    (rf"{_TEXT}(1|a|left)|(first|left){_TEXT}?|a", rf"{_TEXT}(2|b|right)|(second|right){_TEXT}?|b"),
    ("premise", "hypothesis"),
    ("1string", "2string"),
    ("reference(answer)?", "(student)?answer|response|candidate"),
    ("source", "target"),
]
TEXT_NAME = "texts?|sentences?|questions?|query|queries|content|body|message|comment"
TARGET_NAME = (
    "(gold|similarity|relatedness)?(score|label)|similarity|gold|grade|rating|quality|y|target"
    "|(is)?(duplicate|paraphrase)"
)
_ID_NAME = r"\w{0,12}id\d?|index"
_ANY_NAME = "|".join(
    [
        *(name for sides in _SIDES for name in sides),
        "name|title|description",
        TEXT_NAME,
        TARGET_NAME,
        _ID_NAME,
    ]
)
_NUMBER = re.compile(r"\s*[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_MAX_TITLE_ROWS = 20
_MAX_WORDS_IN_NAME = 3


def plain_name(name: Any) -> str:
    """Reduce a column name to what matters: not case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def is_number(cell: Any) -> bool:
    """Tell whether a cell is a number, with a decimal point or comma."""
    return isinstance(cell, int | float) or bool(
        isinstance(cell, str) and len(cell) < 99 and _NUMBER.fullmatch(cell)
    )


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell)]


def _n_words(cell: Any) -> int:
    return len(str(cell).split())


def _could_be_names(cells: list[Any]) -> bool:
    return bool(cells) and not any(
        is_number(cell) or _n_words(cell) > _MAX_WORDS_IN_NAME or str(cell).rstrip()[-1] in ".!?"
        for cell in cells
    )


def _column(rows: Sequence[Row], place: int) -> list[Any]:
    return _filled([cells[place] for _, cells in rows if place < len(cells)])


def _is_numeric(cells: list[Any]) -> bool:
    return bool(cells) and sum(map(is_number, cells)) > len(cells) / 2


def _is_prose(cells: list[Any]) -> bool:
    return bool(cells) and statistics.median(map(_n_words, cells)) > 1


def usual_names(cells: list[Any]) -> list[Any]:
    """Return the cells that are common names for a text, label or id column."""
    return [cell for cell in cells if re.fullmatch(_ANY_NAME, plain_name(cell)[:99])]


def _is_header(cells: list[Any], below: Sequence[Row], names: Sequence[str]) -> bool:
    if names:
        return set(map(plain_name, names)) <= set(map(plain_name, cells))
    filled = _filled(cells)
    if below and 2 * len(filled) <= statistics.median_low(len(_filled(row)) for _, row in below):
        return False
    if len(usual_names(filled)) >= min(2, len(filled)) and not any(map(is_number, filled)):
        return True
    return _could_be_names(filled) and any(
        not is_blank(cell) and _is_numeric(_column(below, place))
        for place, cell in enumerate(cells)
    )


def find_header(sample: Sequence[Row], names: Sequence[str] = ()) -> int | None:
    """Return the header's place among the first rows; only title rows may stand above it."""
    for place, (_, cells) in enumerate(sample[:_MAX_TITLE_ROWS]):
        # Rows that are as full as the header would be data, and must not be passed over.
        widest_above = max((len(_filled(row)) for _, row in sample[:place]), default=0)
        if (names or widest_above < len(_filled(cells))) and _is_header(
            cells, sample[place + 1 :], names
        ):
            return place
    return None


def may_start_with_header(sample: Sequence[Row]) -> bool:
    """Tell whether the first row reads like names, above rows that read like sentences."""
    below = [max(map(_n_words, cells)) for _, cells in sample[1:]]
    is_longer = bool(below) and statistics.median(below) > _MAX_WORDS_IN_NAME + 1
    return is_longer and _could_be_names(_filled(sample[0][1]))


def named(header: Sequence[str] | None, pattern: str) -> list[int]:
    """Return the places of the columns whose name matches."""
    return [
        place for place, name in enumerate(header or []) if re.fullmatch(pattern, plain_name(name))
    ]


def guess_text_columns(
    header: Sequence[str] | None, sample: Sequence[Row], width: int, count: int
) -> list[int] | None:
    """Return the `count` columns of text, or None if that is not clear."""
    for patterns in _SIDES if count == 2 else [(TEXT_NAME,)]:
        matches = [named(header, pattern) for pattern in patterns]
        if all(len(places) == 1 for places in matches):
            return [places[0] for places in matches]
    other = named(header, f"{TARGET_NAME}|{_ID_NAME}")
    if width == count == 1:
        return [0]
    worded = [
        place
        for place in range(width)
        if place not in other and not _is_numeric(_column(sample, place))
    ]
    filled = [place for place in worded if _column(sample, place)]
    prose = [place for place in filled if _is_prose(_column(sample, place))]
    return next((places for places in (prose, filled, worded) if len(places) == count), None)


def guess_target_columns(
    header: Sequence[str] | None, sample: Sequence[Row], width: int, texts: Sequence[int]
) -> list[int]:
    """Return the columns that could hold the labels."""
    excluded = [*texts, *named(header, _ID_NAME), *named(header, "")]
    rest = [place for place in range(width) if place not in excluded and _column(sample, place)]
    return [place for place in named(header, TARGET_NAME) if place not in texts] or rest
