import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_sts import PairCosine, SpellingOverlap
from sklearn_sts._text.ngrams import ngrams_of

PLAIN_TEXTS = st.text("aaabbbcж1 ", max_size=30)


def named(first, second, **options):
    feature = SpellingOverlap(**options).set_output(transform="pandas")
    return feature.fit_transform([(first, second)]).iloc[0]


def ngram_set(text):
    words = [f" {word} " for word in text.split()]
    return {
        word[start : start + n]
        for word in words
        for n in (2, 3, 4)
        for start in range(len(word) - n + 1)
    }


def is_code(word):
    return bool(re.search(r"\d", word))


def are_near(a, b):
    """Dropping a letter from each word that may lose one leaves them equal."""
    kept = LCSseq.similarity(a, b)
    return all(len(word) - kept <= (len(word) >= 5 and not is_code(word)) for word in (a, b))


@given(PLAIN_TEXTS, PLAIN_TEXTS)
def test_columns_equal_plain_python(first, second):
    row = named(first, second, directional=True)
    a, b = ngram_set(first), ngram_set(second)
    assert row["plain_ngram_cosine"] == pytest.approx(len(a & b) / max(len(a) * len(b), 1) ** 0.5)
    for side, text, other in [("first", first, second), ("second", second, first)]:
        words, others = text.split(), other.split()
        near = [word for word in words if any(are_near(word, rival) for rival in others)]
        codes = list(filter(is_code, words))
        missing = [code for code in codes if code not in others]
        assert row[f"ngrams_found_{side}"] == len(a & b) / max(len(ngram_set(text)), 1)
        assert row[f"words_found_{side}"] == len("".join(near)) / max(len("".join(words)), 1)
        assert row[f"missing_codes_{side}"] == len(missing) / max(len(codes), 1)


def test_weighted_cosine_is_that_of_binary_tfidf(rng):
    words = ["".join(rng.choice(list("abcdef"), rng.integers(1, 8))) for _ in range(60)]
    texts = [" ".join(rng.choice(words, rng.integers(1, 9))) for _ in range(8000)]
    pairs = np.array(texts, dtype=object).reshape(-1, 2)
    tfidf = PairCosine(TfidfVectorizer(analyzer=ngram_set)).fit(pairs)
    found = SpellingOverlap().fit(pairs).transform(pairs[:200])[:, 0]
    np.testing.assert_allclose(found, tfidf.predict(pairs[:200]), atol=0.015)


@given(st.text(max_size=20), st.text(max_size=20))
def test_columns_are_symmetric_and_bounded_in_any_script(first, second):
    forward, backward = SpellingOverlap().fit_transform([(first, second), (second, first)])
    np.testing.assert_allclose(forward, backward)
    assert 0 <= forward.min() <= forward.max() <= 1


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("一个男人在弹吉他", "有个男人正在弹吉他", "今天股市大跌"),
        ("ผู้ชายกำลังเล่นกีตาร์", "ชายคนหนึ่งเล่นกีตาร์", "วันนี้หุ้นตก"),
        ("男性がギターを弾いている", "男がギターを弾く", "今日は株価が下がった"),
        ("남자가 기타를 친다", "한 남자는 기타를 치고 있다", "오늘 주가 하락"),
        ("Мужчина играет на гитаре", "мужчины играют на гитарах", "Акции упали"),
    ],
)
def test_near_texts_beat_far_ones(text, near, far):
    assert named(text, near)["plain_ngram_cosine"] > 0.4
    assert named(text, far)["plain_ngram_cosine"] < 0.15


@pytest.mark.parametrize(
    ("first", "second", "shared_length", "conflict"),
    [
        ("fan SF16N4", "Fan (sf-16n4)", 6, 0),
        ("fan SF16N4", "fan SF16N5", 0, 1),
        ("型号SF16N4的风扇", "พัดลมรุ่นSF16N4ใหม่", 6, 0),
        ("version 3.5", "version 35", 0, 1),
        ("office 2007 v2", "office 2007", 4, 0),
    ],
)
def test_codes(first, second, shared_length, conflict):
    row = named(first, second)
    assert row["shared_code"] == shared_length / (shared_length + 4)
    assert row["code_conflict"] == conflict


def test_long_texts_need_no_limit():
    text = " ".join(f"word{index}" for index in range(50_000)) + "ก" * 100_000
    assert named(text, text.upper())[["ngram_cosine", "words_found_min"]].tolist() == [1, 1]


def test_ngrams_depend_only_on_the_words():
    hashes, offsets, _, _ = ngrams_of(["Wi-Fi,  CAFÉ!", "", "wifi cafe\u0301", "?!"])
    first, blank, second, marks = np.split(hashes, offsets[1:-1])
    assert first.tolist() == second.tolist()
    assert len(blank) == len(marks) == 0 < len(first)
