"""Build the English word lists by which `find_duplicates` knows another spelling of a word.

Usage: python resources/build_spelling.py SCOWL COPYRIGHT CODESPELL

The words are from SCOWL 2020.12.07 (http://wordlist.aspell.net), which grades its lists from 10,
the commonest words, to 95. Debian's `scowl` package holds them in /usr/share/dict/scowl, and
COPYRIGHT as /usr/share/doc/scowl/copyright. The misspellings are from the dictionaries of codespell
2.4.3 (CC BY-SA 3.0), in the folder codespell_lib/data of its wheel.
"""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from sklearn_sts._duplicates import spellings

# Grade 50 is a small spelling checker's dictionary. Grade 95 holds many misspellings.
SWAPPED_GRADE, COMMON_GRADE, REAL_GRADE, EVERY_GRADE = 35, 50, 80, 95
# The short words of the highest grades, such as "cann" and "ethe", are far more often slips.
SHORT_WORD_GRADE, SHORT_NAME_GRADE, LONGEST_SHORT_WORD = 70, 60, 5
# Shorter strings are initials, units and codes more often than they are slips.
SHORTEST_MISSPELLING = 3
# In a shorter word, two exchanged letters may well make a new one: "venom" and "venmo".
SHORTEST_SWAPPED = 6
# "PayPal" is a name, but "mHz" and "MHz" are two units.
SHORTEST_MIXED_CASE = 4
PLAIN_WORD = re.compile(r"[a-z][a-z']{0,19}")
WORDS, NAMES = "(english|american|british)-(words|contractions)", ".*-(upper|proper-names)"
# Their American look-alikes are other words.
FALSE_FRIENDS = {"haem", "prise", "prised", "prises", "prising", "storey", "storeys"}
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


def as_written(folder: Path, kinds: str, grade: int) -> set[str]:
    """Return the words, less possessives, of the SCOWL lists whose names match `kinds`."""
    words: set[str] = set()
    for path in folder.iterdir():
        if re.fullmatch(kinds, path.stem) and int(path.suffix[1:]) <= grade:
            words.update(path.read_text(encoding="utf-8").split())
    return {word for word in words if PLAIN_WORD.fullmatch(word.lower()) and word[-2:] != "'s"}


def listed(folder: Path, kinds: str, grade: int) -> set[str]:
    return set(map(str.lower, as_written(folder, kinds, grade)))


def corrections(path: Path) -> dict[str, str]:
    """Read a codespell dictionary. An entry with several corrections has commas."""
    return dict(line.lower().split("->") for line in path.read_text(encoding="utf-8").splitlines())


def american_spellings(scowl: Path, codespell: Path) -> dict[str, str]:
    american = listed(scowl, "(american|english)-words", COMMON_GRADE)
    british = listed(scowl, "british-words", COMMON_GRADE) - american
    by_rule = {
        word: respelt
        for word in british
        for pattern, replacement in BRITISH_TO_AMERICAN.items()
        if (respelt := re.sub(pattern, replacement, word)) in american
    }
    both = corrections(codespell / "dictionary_en-GB_to_en-US.txt") | by_rule
    both = {word: other for word, other in both.items() if word not in FALSE_FRIENDS}
    return {word: other for word, other in both.items() if other in american and other not in both}


def swapped(word: str) -> list[str]:
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]


def build(scowl: Path, codespell: Path) -> dict[str, np.ndarray]:
    american = american_spellings(scowl, codespell)
    mixed_case = {
        name.lower() + ending
        for name in as_written(scowl, NAMES, SHORT_NAME_GRADE)
        for ending in ("", "'s")
        if re.search("[a-z][A-Z].*[a-z]", name) and len(name) >= SHORTEST_MIXED_CASE
    }
    common = listed(scowl, WORDS, COMMON_GRADE) | mixed_case | american.keys()
    real = {word for word in listed(scowl, ".*", REAL_GRADE) if len(word) > LONGEST_SHORT_WORD}
    real |= listed(scowl, ".*-words", SHORT_WORD_GRADE) | listed(scowl, ".*", SHORT_NAME_GRADE)
    real |= common
    names = listed(scowl, NAMES, EVERY_GRADE)
    published = corrections(codespell / "dictionary.txt")
    misspelt = {
        wrong: right
        for wrong, right in published.items()
        if PLAIN_WORD.fullmatch(wrong) and len(wrong) >= SHORTEST_MISSPELLING
        if right in common and wrong not in real
    }
    long_words = {
        word
        for word in listed(scowl, WORDS, SWAPPED_GRADE)
        if len(word) >= SHORTEST_SWAPPED and word.isalpha()
    }
    # A slip must have one source, among rare words too, and be nothing else.
    n_sources = Counter(slip for word in real for slip in set(swapped(word)))
    taken = real | names | published.keys()

    def swaps(word: str) -> int:
        slips = enumerate(swapped(word) if word in long_words else [])
        return sum(1 << at for at, slip in slips if n_sources[slip] == 1 and slip not in taken)

    def flags(word: str) -> int:
        right = misspelt.get(word, word)
        return (
            spellings.MISSPELT * (word in misspelt)
            | spellings.BRITISH * (word in american)
            | spellings.MAY_BE_NAME * bool({word, right, american.get(right)} & names)
            | spellings.MIXED_CASE * (word in mixed_case)
        )

    def plain(word: str) -> str:
        right = misspelt.get(word, word)
        return american.get(right, right)

    words = sorted(common | misspelt.keys())
    rows = {word: row for row, word in enumerate(words)}
    return {
        "words": np.array(words, "S"),
        # As distances, most of which are small, they take less room.
        "steps": np.array([rows[plain(word)] - rows[word] for word in words], "<i4"),
        "flags": np.array(list(map(flags, words)), "u1"),
        "swaps": np.array(list(map(swaps, words)), "<u4"),
    }


if __name__ == "__main__":
    scowl_folder, copyright_file, codespell_folder = map(Path, sys.argv[1:])
    np.savez_compressed(spellings.WORD_LISTS, **build(scowl_folder, codespell_folder))
    shutil.copyfile(copyright_file, spellings.WORD_LISTS.with_name("LICENSE-SCOWL"))
