"""The matcher of names, beside a comparison of every word with every other."""

import itertools
import random

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from sklearn_sts._text import names
from sklearn_sts._text.names import NameIndex, acronym, name_words, ways_to_match
from sklearn_sts._text.terms import count_terms


def terms(text):
    return name_words([text])[2]


@pytest.mark.parametrize(
    ("word", "other", "way"),
    [
        ("Lodz", "Łódź", names.SAME),
        ("Aero", "Ærø", names.SAME),
        ("Thor", "Þór", names.SAME),
        ("Петр", "Пётр", names.SAME),
        ("fourteen", "XIV", names.NUMERAL),
        ("third", "III", names.NUMERAL),
        ("48", "XLVIII", names.NUMERAL),
        ("Peggy", "Margaret", names.NICKNAME),
        ("Bob", "Robert", names.NICKNAME),
        ("Diaz", "Daiz", names.SLIP),
        ("Chn", "Chen", names.SLIP),
        ("Mueller", "Müller", names.SLIP),
        ("Blvd", "Boulevard", names.ABBREVIATION),
        ("Dept", "Department", names.ABBREVIATION),
        ("Univ", "University", names.START),
        ("881", "8814c", names.START),
        ("E", "Émile", names.INITIAL),
        ("II", "3", 0),
        ("Dan", "Jan", 0),
        ("4471", "4472", 0),
        ("44", "4471", 0),
        ("cart", "carpet", 0),
    ],
)
def test_ways_hold_in_both_directions(word, other, way):
    for first, second in itertools.permutations([terms(word), terms(other)]):
        assert ways_to_match(first, second).tolist() == [way]
    for first, second in itertools.permutations([word, other]):
        known, asked = (count_terms([text])[1].strings() for text in (first, second))
        assert NameIndex(known).find(asked)[2].tolist() == [way] * bool(way)


def lacks_vowels(word):
    return len(word) <= 5 and "u" not in word[2 if len(word) == 4 else 1 :]


def way_by_hand(word, other):
    short, long = sorted([word, other], key=len)
    if short == long:
        return names.SAME
    if len(short) >= 3 and len(long) >= 4 and OSA.distance(short, long) == 1:
        return names.SLIP
    letters = iter(long)
    if (
        2 <= len(short) <= 0.65 * len(long)
        and (short[0], short[-1]) == (long[0], long[-1])
        and lacks_vowels(short)
        and not lacks_vowels(long)
        and all(letter in letters for letter in short)
    ):
        return names.ABBREVIATION
    return long.startswith(short) * (names.START if len(short) > 1 else names.INITIAL)


def test_look_ups_find_what_comparing_every_pair_does():
    rng = random.Random(0)
    asked, known = (
        sorted({"".join(rng.choices("quzk", k=rng.randint(1, 9))) for _ in range(300)})
        for _ in range(2)
    )
    pairs = list(itertools.product(asked, known))
    expected = [way_by_hand(*pair) for pair in pairs]
    assert len(set(expected)) == 6
    assert ways_to_match(*zip(*pairs, strict=True)).tolist() == expected
    found = np.zeros((len(asked), len(known)), int)
    rows, columns, ways = NameIndex(known).find(asked)
    found[rows, columns] = ways
    found[np.equal.outer(asked, known)] = names.SAME
    assert found.ravel().tolist() == expected


def test_no_words_match_nothing():
    assert len(NameIndex([]).find(["ann"])[0]) == len(NameIndex(["ann"]).find([])[0]) == 0


def test_words_of_names():
    texts = ["H. G. V. Hire B.V.", "", "Zoë O'Brien-Møller's (two)", "zoe"]
    offsets, numbers, words, is_aside = name_words(texts)
    assert is_aside.nonzero()[0].tolist() == [6]
    assert offsets.tolist() == [0, 3, 3, 7, 8]
    assert " ".join(words[at] for at in numbers) == "hgv hire bv zoe obrien mollers 2 zoe"
    assert len(words) == 7


def test_space_ends_letters_that_stand_close():
    assert terms("A U.S. N.G.O. B") == ["a", "us", "ngo", "b"]


def test_acronym():
    assert acronym(terms("École of Modern Art 2")) == "ema"


@pytest.mark.parametrize("text", ["H.G.V. hire", "H. G. V. hire", "H G V hire", "hire H G V"])
def test_letters_written_apart_also_count_as_one_term(text):
    assert sorted(count_terms([text])[1].strings()) == ["g", "h", "hgv", "hire", "v"]
