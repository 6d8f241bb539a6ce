"""JSON Lines, and JSON arrays of records, as rows."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from sklearn_sts._user_files.rows import Row

_SPACE = re.compile(r"\s*")


def line_records(lines: Iterable[str]) -> Iterator[Row]:
    """Yield each line's record, as the only cell of a row."""
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ValueError(
                    f"line {number} is not one JSON object. The file must be an array of objects, "
                    "or hold one object a line, and nothing else."
                )
            yield Row(number, [record], line.strip())


def array_records(text: str) -> Iterator[Row]:
    """Yield each record of an array, as the only cell of a row."""
    try:
        n_records = len(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error}).") from None
    # A second pass finds each record's own text, so that numbers keep their digits.
    decoder, end = json.JSONDecoder(), 0
    for number in range(1, n_records + 1):
        after_mark = text.index("[" if number == 1 else ",", end) + 1
        start = _SPACE.match(text, after_mark).end()  # type: ignore[union-attr]
        record, end = decoder.raw_decode(text, start)
        if not isinstance(record, dict):
            raise ValueError(f'record {number} is not a JSON object, such as {{"text": "..."}}.')
        lines = text[start:end].replace("\r", "\n").split("\n")
        yield Row(number, [record], " ".join(filter(None, map(str.strip, lines))))


def spread(records: Iterable[Row], keys: Sequence[str]) -> Iterator[Row]:
    """Give each key a cell of its own."""
    known = set(keys)
    for number, [record], spelling, _ in records:
        if not known.issuperset(record):
            raise ValueError(
                f"line {number} has the key {min(record.keys() - known)!r}, which none of the "
                "first records has. Add it to the first record."
            )
        yield Row(number, [record.get(key) for key in keys], spelling)
