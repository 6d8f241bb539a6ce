"""Reading a folder of training text, in the layout that resources/README.md describes."""

import gzip
import random
import re
from pathlib import Path
from typing import TypeVar

Row = TypeVar("Row")


def read_records(path: Path) -> list[tuple[str, ...]]:
    """Return the tab-separated fields of each line of a gzipped file."""
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def sentences_of(passage: str) -> list[str]:
    return re.split(r"(?<=[a-z)]{2}[.?!]) (?=[A-Z])", passage)


def with_words(texts: list[str], fewest: int, most: int) -> list[str]:
    return [text for text in texts if fewest <= len(text.split()) <= most]


def sample(rows: list[Row], quota: int) -> list[Row]:
    """Return up to `quota` distinct rows. A larger quota only adds to them, which suits a cache."""
    distinct = sorted(set(rows))
    random.Random(0).shuffle(distinct)
    return distinct[:quota]
