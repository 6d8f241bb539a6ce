"""The one reader of text, and that every job agrees with it on what is equal."""

import datetime
import decimal
import gc
import itertools
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from sklearn_sts import (
    LexicalMismatch,
    SimilarityRegressor,
    SpellingOverlap,
    find_duplicates,
    fuzzy_join,
    search,
    similarity,
)
from sklearn_sts._text.folding import fold
from sklearn_sts._text.hashing import hash_words
from sklearn_sts._text.quantities import read_quantities
from sklearn_sts._text.reader import read, with_plain_numbers
from sklearn_sts._text.slips import SlipIndex
from sklearn_sts._text.splitting import CODE, NUMBER, SIGN, UNSPACED, WORD

# A sentence, then three ways to fill it in: two that are equal, and one that is not.
TABLE = [
    ("We sold {} chairs to the school.", "twenty-five", "25", "26"),
    ("We sold {} chairs to the school.", "25", "twenty five", "twenty-six"),
    ("We sold {} chairs to the school.", "two hundred and five", "205", "five hundred and two"),
    ("We sold {} chairs to the school.", "a dozen", "12", "20"),
    ("We sold {} chairs to the school.", "1,500", "1500", "1.500"),
    ("The city has {} people in it.", "1.5 million", "1,500,000", "1.5 thousand"),
    ("The balance of the account is {} today.", "-8", "minus 8", "8"),
    ("The balance of the account is {} today.", "minus eight", "−8", "eight"),
    ("I was charged {} for the order.", "twice", "2 times", "three times"),
    ("She lives on the {} floor.", "fifth", "5th", "6th"),
    ("Give {} of the drug at night.", "5mg", "five milligrams", "50 mg"),
    ("Give {} of the drug at night.", ".5 mg", "0.5 mg", "5 mg"),
    ("The ticket costs {} at the door.", "$5", "five dollars", "$50"),
    ("Prices rose by {} in the spring.", "5%", "five percent", "15%"),
    ("The shop closes at {} on the last day.", "3 pm", "15:00", "3 am"),
    ("The hearing is on {} at the court.", "2024-03-04", "March 4, 2024", "2024-04-03"),
    ("The hearing is on {} at the court.", "4 March 2024", "March 4th, 2024", "4 April 2024"),
    ("The hearing is on {} at the court.", "25/12/2024", "2024-12-25", "24/12/2024"),
    ("Please install version {} of the app.", "3.10", "３.１０", "3.1"),
    ("The form is number {} in the list.", "007", "００７", "7"),
    ("We sent the fan {} to the shop.", "SF16N4", "ＳＦ１６Ｎ４", "SF16N5"),
    ("We sold {} chairs to the school.", "٢٥", "25", "٢٦"),
    ("我们卖了{}把椅子", "２５", "25", "52"),
    ("Мы продали школе {} стульев.", "２５", "25", "52"),
]
CASES = pytest.mark.parametrize(
    ("text", "same", "different"),
    [[sentence.format(filler) for filler in fillers] for sentence, *fillers in TABLE],
    ids=[f"{one}={other}" for _, one, other, _ in TABLE],
)


@CASES
def test_the_reader_tells_what_is_equal(text, same, different):
    reading = read([text, same, different])
    a, b, c = (part.tolist() for part in np.split(reading.hashes, reading.offsets[1:-1]))
    assert a == b != c


@CASES
def test_similarity_agrees(text, same, different):
    equal, unequal = similarity(text, [same, different])
    assert equal == 5 > unequal


@CASES
def test_search_agrees(text, same, different):
    [by_words] = search([text], [different, same], lexical_weight=1)
    assert by_words[0] == (1, pytest.approx(1, abs=1e-5))
    assert by_words[1][1] < 0.99
    assert search([text], [different, same])[0][0][0] == 1


@CASES
def test_joins_agree(text, same, different):
    right = pd.DataFrame({"key": [different, same], "is_same": [False, True]})
    assert fuzzy_join(pd.DataFrame({"key": [text]}), right, "key")["is_same"].tolist() == [True]


@CASES
def test_duplicates_agree(text, same, different):
    [group] = find_duplicates([text, same, different])
    assert (group.representative, group.duplicates) == (0, [1])


@CASES
def test_mismatch_features_agree(text, same, different):
    pairs = [(text, same), (text, different)]
    lexical = LexicalMismatch().set_output(transform="pandas").fit_transform(pairs)
    spelling = SpellingOverlap().set_output(transform="pandas").fit_transform(pairs)
    assert lexical["number_conflict"].tolist() == spelling["code_conflict"].tolist() == [0, 1]
    assert lexical["missing_bigrams_max"][0] == 0 < lexical["missing_bigrams_max"][1]
    assert spelling["plain_ngram_cosine"][0] == 1 > spelling["plain_ngram_cosine"][1]


def test_an_explanation_finds_no_conflict_between_two_forms():
    pairs = [
        (sentence.format(one), sentence.format(other))
        for sentence, one, *others in TABLE[:2]
        for other in others
    ]
    model = SimilarityRegressor(features=LexicalMismatch()).fit(pairs, [5, 1, 5, 1])
    assert [bool(model.explain(*pair)["conflicts"]) for pair in pairs] == [False, True] * 2


def plain(text):
    return with_plain_numbers([text])[0][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one and a half million", "1500000"),
        ("two point five kg", "2.5 kilograms"),
        ("half an hour", "0.5 hours"),
        ("half a dozen eggs", "6 eggs"),
        ("1½ L", "1.5 liters"),
        ("three quarters", "0.75"),
        ("between two hundred and three hundred", "between 200 and 300"),
        ("between one thousand and two thousand", "between 1000 and 2000"),
        ("nineteen eighty-four", "19 84"),
        ("twenty one-dollar bills", "20 1 dollars bills"),
        ("the twenty-second", "the 22nd"),
        ("a thirty second delay", "a 30 seconds delay"),
        ("one hundred and eleventh", "111th"),
        ("-$5.00 or €1.5m", "minus 5 dollars or 1500000 euros"),
        ("10-20 mg", "10-20 milligrams"),
        ("12 am, 12:30 p.m.", "0:00, 12:30"),
        ("once a day", "1 times a day"),
        ("café\0 five\u200b kg", "café\0 5 kilograms"),
        ("有1,500个", "有1500个"),
    ],
)
def test_quantities_get_one_form(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *["no one came", "the red one", "a new one for me", "how does one pay", "one of them"],
        *["once you pay", "at once", "wait a second", "the other half", "half-life"],
        *["those under 18 may enter", "03/04/2024", "February 30", "1.500", "1,2,3", "10²", "5G"],
        *["SF-16", "two.txt", "a_5mg", "example.com/five/2nd", "555-123-4567", "9" * 40 + " kg"],
    ],
)
def test_what_only_looks_like_a_quantity_stays(text):
    assert plain(text) == text


def in_words(number, link):
    units = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen""".split()
    tens = "twenty thirty forty fifty sixty seventy eighty ninety".split()
    if number < 20:
        return units[number]
    if number < 100:
        return tens[number // 10 - 2] + (f"-{units[number % 10]}" if number % 10 else "")
    scales = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
    scale = next(scale for scale in scales if number >= scale)
    count, rest = divmod(number, scale)
    ending = f"{link if rest < 100 else ' '}{in_words(rest, link)}" if rest else ""
    return f"{in_words(count, link)} {scales[scale]}{ending}"


@given(st.integers(0, 2000) | st.integers(0, 10**12 - 1), st.sampled_from([" ", " and "]))
def test_any_whole_number_is_read_in_words_and_with_commas(number, link):
    texts = [f"Pay {in_words(number, link)} now", f"Pay {number:,} now"]
    rewritten, quantities = with_plain_numbers(texts)
    assert rewritten == [f"Pay {number} now"] * 2
    assert quantities.values.tolist() == [number] * 2


@given(st.datetimes(datetime.datetime(1000, 1, 1), datetime.datetime(2999, 1, 1)))
def test_any_date_and_time_is_read_in_its_usual_forms(moment):
    forms = ["%Y-%m-%d at %H:%M", "%B %d, %Y at %I:%M %p", "%d %b %Y at %I.%M%p"]
    rewritten, quantities = with_plain_numbers([moment.strftime(form) for form in forms])
    assert len(set(rewritten)) == 1
    assert quantities.values.tolist() == [moment.toordinal(), 60 * moment.hour + moment.minute] * 3


def test_keys_tell_the_number_the_unit_and_the_amount():
    texts = ["no number", "2 hours", "120 minutes", "2 days", "-2 hours", "2"]
    offsets, numbers, values, units, amounts = with_plain_numbers(texts)[1]
    assert offsets.tolist() == [0, 0, 1, 2, 3, 4, 5]
    assert values.tolist() == [2, 120, 2, -2, 2]
    assert (numbers == numbers[0]).tolist() == [True, False, True, False, True]
    assert (units == units[0]).tolist() == [True, False, False, True, False]
    assert (amounts == amounts[0]).tolist() == [True, True, False, False, False]
    assert units[-1] == 0


@pytest.mark.parametrize(
    "texts", [("£5", "5 lb"), ("1/2", "0.5"), ("1,5", "1.5"), ("5 MB", "5 Mb"), ("3 am", "3:00")]
)
def test_the_exact_form_makes_no_guess(texts):
    first, second = read(texts).quantities
    assert first.form == second.form
    assert first.exact != second.exact


def test_the_callers_decimal_precision_does_not_matter():
    with decimal.localcontext(prec=2):
        assert read_quantities("1.234 million")[0][2].form == "1234000"


def test_long_rows_of_measurements_are_not_kept_in_memory():
    rows = [" ".join(f"{row}.{cell}" for cell in range(1, 100)) for row in range(20)]
    read([rows.pop()])
    gc.collect()
    before = sys.getallocatedblocks()
    assert len(read(rows).quantities) == 19 * 99
    gc.collect()
    assert sys.getallocatedblocks() - before < 19 * 99


def test_words_have_their_spans_and_kinds():
    reading = read(["Ça coûte\u200b ﬁve € (B2B), don't", "", "猫 ひらがな 42"])
    spans = zip(reading.starts, reading.ends, reading.kinds, strict=True)
    assert [(reading.joined[start:end], kind) for start, end, kind in spans] == [
        *[("Ça", WORD), ("coûte", WORD), ("ﬁve €", NUMBER), ("(", SIGN), ("B2B", CODE)],
        *[(")", SIGN), (",", SIGN), ("don't", WORD)],
        *[("猫", UNSPACED), ("ひらがな", UNSPACED), ("42", NUMBER)],
    ]
    assert reading.offsets.tolist() == [0, 8, 8, 11]


FRAGMENTS = """one two twenty hundred thousand million dozen half a an and of the no point minus
    negative second first twice third may March pm mg m $ € % - / : . , _ ' 0 1 5 12 500 2024 st ½ ٥
    é ß İ 猫 x""".split()
MUDDLES = st.lists(
    st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(["", " ", " ", "-", "\u200b"])),
    max_size=9,
).map(lambda pairs: "".join(itertools.chain(*pairs)))


@given(st.lists(MUDDLES | st.text(max_size=12), max_size=4))
def test_a_text_reads_the_same_alone_and_in_company(texts):
    together = read(texts)
    assert together.hashes.tolist() == [key for text in texts for key in read([text]).hashes]
    assert with_plain_numbers(texts)[0] == list(map(plain, texts))
    assert (together.starts < together.ends).all()


@given(MUDDLES)
def test_phrases_hold_all_that_the_grammar_needs(text):
    expected = [quantity.value for _, _, quantity in read_quantities(text)]
    np.testing.assert_array_equal(with_plain_numbers([text])[1].values, expected)


@given(st.text("aé\u0301ßﬁ\u200b\x07 ,猫", max_size=20))
def test_a_span_holds_the_word_that_was_hashed(text):
    reading = read(["ǅ", text])
    words = [reading.joined[a:b] for a, b in zip(reading.starts, reading.ends, strict=True)]
    assert hash_words(words, strip_accents=False).tolist() == reading.hashes.tolist()


SHORT_WORDS = st.lists(st.text("abж", max_size=5), max_size=12)


@given(SHORT_WORDS, SHORT_WORDS)
def test_the_slip_index_finds_what_comparing_every_word_does(asked, known):
    asked_codes, known_codes = (fold(words, strip_accents=False) for words in (asked, known))
    index = SlipIndex(known_codes, np.ones(len(known), bool))
    found = index.find(asked_codes, np.ones(len(asked), bool))
    assert list(zip(*found, strict=True)) == [
        (first, second)
        for (first, a), (second, b) in itertools.product(enumerate(asked), enumerate(known))
        if OSA.distance(a, b) <= 1
    ]


@pytest.mark.parametrize("query", ["Nora Wevb", "Nora Wbeb", "Nora Webbb"])
def test_search_reads_through_a_slip_in_a_short_word(query):
    [found] = search([query], ["Nora Rook", "Nora Webb", "Nora Wood"], lexical_weight=1)
    assert found[0][0] == 1
