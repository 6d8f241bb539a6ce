"""Build the English word lists by which `find_duplicates` tells a misspelling from a word.

Usage: python resources/build_spelling.py LISTS COPYRIGHT

The source is SCOWL 2020.12.07 (http://wordlist.aspell.net). Debian's `scowl` package holds LISTS
as /usr/share/dict/scowl, and COPYRIGHT as /usr/share/doc/scowl/copyright. SCOWL grades its lists
from 10, the commonest words, to 95. A frequency list would not do: it holds common misspellings.
"""

import lzma
import re
import shutil
import sys
from pathlib import Path

from sklearn_sts._duplicates.strict.spelling import WORD_LISTS

# Grade 50 is a small spelling checker's dictionary. Grade 95 holds many misspellings.
COMMON_GRADE, RARE_GRADE = 50, 80
# The short words of the highest grades, such as "cann" and "ethe", are far more often slips.
SHORT_WORD_GRADE, SHORT_NAME_GRADE, LONGEST_SHORT_WORD = 70, 60, 5
# Their American look-alikes are other words.
FALSE_FRIENDS = {"haem", "prise", "prised", "prises", "prising"}
BRITISH_TO_AMERICAN = {
    "our": "or",
    "is(?=[aei])": "iz",
    "ys(?=[ei])": "yz",
    "re(?=s?$)": "er",
    "ll(?=ed|ing|er|or|ous)": "l",
    "l(?=s?$|ment|ful)": "ll",
    "ence": "ense",
    "ogue": "og",
    "mme": "m",
    "[ao]e": "e",
}


def read_lists(folder: Path, kinds: str, grade: int) -> set[str]:
    """Return the unaccented words, less possessives, of the lists whose names match `kinds`."""
    words: set[str] = set()
    for path in folder.iterdir():
        if re.fullmatch(kinds, path.stem) and int(path.suffix[1:]) <= grade:
            words.update(path.read_text(encoding="utf-8").lower().split())
    return {word for word in words if word.isascii() and not word.endswith("'s")}


def american_spellings(folder: Path) -> dict[str, str]:
    american = read_lists(folder, "(american|english)-words", COMMON_GRADE)
    british = read_lists(folder, "british-words", COMMON_GRADE)
    return {
        word: respelt
        for word in sorted(british - american - FALSE_FRIENDS)
        for pattern, replacement in BRITISH_TO_AMERICAN.items()
        if (respelt := re.sub(pattern, replacement, word)) in american
    }


if __name__ == "__main__":
    folder, copyright_file = map(Path, sys.argv[1:])
    common = read_lists(folder, "(english|american|british)-(words|contractions)", COMMON_GRADE)
    names = read_lists(folder, ".*-(upper|proper-names)", COMMON_GRADE)
    rare = {word for word in read_lists(folder, ".*", RARE_GRADE) if len(word) > LONGEST_SHORT_WORD}
    rare |= read_lists(folder, ".*-words", SHORT_WORD_GRADE)
    rare |= read_lists(folder, ".*", SHORT_NAME_GRADE)
    sections = [
        common,
        rare - common,
        names & common,
        {f"{british} {american}" for british, american in american_spellings(folder).items()},
    ]
    text = "\n\n".join("\n".join(sorted(section)) for section in sections)
    # Lines of any length gain nothing from LZMA's default alignment to four bytes.
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "pb": 0}]
    WORD_LISTS.write_bytes(lzma.compress(text.encode(), filters=filters))
    shutil.copyfile(copyright_file, WORD_LISTS.with_name("LICENSE-SCOWL"))
