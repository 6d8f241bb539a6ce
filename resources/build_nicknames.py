"""Build the table by which search and joins know "Bill" for "William".

Usage: python resources/build_nicknames.py TRAINING

TRAINING is the folder of training text, whose paraphrases/nicknames.tsv.gz holds a given name and
one of its nicknames on each line. They are from https://github.com/carltonnorthern/nicknames
(Apache-2.0).
"""

import gzip
import sys
from pathlib import Path

from sklearn_sts._text.names import NICKNAMES


def build(lines: list[str]) -> list[str]:
    """Keep each pair of single words once. One letter is an initial, and no nickname."""
    pairs = {tuple(sorted(line.lower().split("\t"))) for line in lines}
    return sorted(
        "\t".join(pair)
        for pair in pairs
        if len(set(pair)) == 2 and all(name.isalpha() and len(name) > 1 for name in pair)
    )


if __name__ == "__main__":
    source = Path(sys.argv[1]) / "paraphrases" / "nicknames.tsv.gz"
    table = build(gzip.decompress(source.read_bytes()).decode().splitlines())
    NICKNAMES.write_text("\n".join([*table, ""]), encoding="utf-8", newline="\n")
