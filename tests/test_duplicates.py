import csv
import functools

import numpy as np
import pandas as pd
import pytest
from conftest import need_data
from duplicate_cases import DIFFERENT, REWORDED, SAME
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import TEXTS, scored_pairs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.preprocessing import FunctionTransformer
from test_search import clustered, numbered

from sklearn_sts import (
    ParaphraseClassifier,
    SimilarityIndex,
    SimilarityRegressor,
    find_duplicates,
    search,
    similarity,
)
from sklearn_sts._core import threads
from sklearn_sts._duplicates import leaders, spellings
from sklearn_sts._text.hashing import hash_words

FOOTER = " This message is private. If it reached you by mistake, tell the sender and delete it."
QUESTIONS = [
    "Where is my card?",
    "Close my account.",
    "The exchange rate looks wrong.",
    "A man is playing a guitar.",
    "How old must I be to join?",
    "A man plays the guitar.",
    "where is my card",
]


def leader_of(groups):
    return {row: group.representative for group in groups for row in group.duplicates}


@pytest.mark.parametrize(("first", "second"), DIFFERENT + REWORDED)
def test_differences_keep_texts_apart(first, second):
    assert find_duplicates([first, second]) == find_duplicates([first], [second]) == []


@pytest.mark.parametrize(("first", "second"), SAME)
def test_ways_of_typing_merge(first, second):
    assert leader_of(find_duplicates([first, second])) == {1: 0}
    assert leader_of(find_duplicates([first], [second])) == {0: 0}


def test_verdicts_do_not_depend_on_other_rows_or_on_chunks(monkeypatch):
    monkeypatch.setattr(threads, "_MAX_ROWS_PER_CHUNK", 7)
    pairs = SAME + DIFFERENT
    found = leader_of(find_duplicates([text for pair in pairs for text in (*pair, "")]))
    kinds = np.array([found.get(row, row) for row in range(3 * len(pairs))]).reshape(-1, 3)
    assert [pair for pair, (a, b, _) in zip(pairs, kinds, strict=True) if a == b] == SAME


@pytest.mark.parametrize("name", ["copies.tsv", "duplicates.tsv"])
def test_case_file(name):
    with (need_data("../cases") / name).open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            is_merged = bool(find_duplicates([row["text1"], row["text2"]]))
            assert is_merged == (row["duplicate"] == "yes"), row


WORDS = st.lists(
    st.sampled_from("the my card is not sent to you please cancel paid order Oslo".split()),
    min_size=2,
    max_size=8,
)
NUMBERS = st.from_regex(r"[1-9][0-9]{0,24}", fullmatch=True)
SIGNS = st.sampled_from(["", *"-+<>~±$€£#"])
# Among these are slips of one another, and British and American spellings.
NAMES = st.sampled_from("Grey Gray Labour Labor Recieve Receive Adress Address Jon John".split())
NAMES |= st.from_regex(r"Z[a-z]{2,9}", fullmatch=True)


@pytest.mark.parametrize(
    ("template", "fillings"),
    [("{}", NUMBERS), ("0.{}1 mg", NUMBERS), ("AB{}", NUMBERS), ("{}40", SIGNS), ("{}", NAMES)],
)
@given(words=WORDS, data=st.data())
def test_another_digit_sign_or_name_is_never_a_copy(template, fillings, words, data):
    at = data.draw(st.integers(1, len(words)))
    filled = data.draw(st.lists(fillings, min_size=2, max_size=6, unique=True))
    texts = [" ".join([*words[:at], template.format(one), *words[at:]]) for one in filled]
    assert find_duplicates(texts) == []


@given(WORDS, st.data())
def test_another_order_is_never_a_copy(words, data):
    shuffled = data.draw(st.permutations(words))
    assume(shuffled != words)
    between = data.draw(st.sampled_from([" ", ". ", ", "]))
    assert find_duplicates([between.join(words), between.join(shuffled)]) == []


@given(st.text() | st.text(' .,!?"-01aA$/'))
def test_any_text_matches_its_copy_and_not_a_longer_text(text):
    text = f"x {text}"
    assert leader_of(find_duplicates([text, f" {text}\u200b ", f"{text} zebra"])) == {1: 0}


def test_a_name_in_one_copy_is_a_name_in_all():
    texts = ["please ask mr grey", "please ask mr gray", "Please ask Mr Grey", "Please ask Mr Gray"]
    assert leader_of(find_duplicates(texts[:2])) == {1: 0}
    assert leader_of(find_duplicates(texts)) == {2: 0, 3: 1}


def test_word_lists_are_hashed_as_the_reader_does():
    with np.load(spellings.WORD_LISTS) as arrays:
        words, steps, swaps = arrays["words"].astype(str), arrays["steps"], arrays["swaps"]
    written, meant = [], []
    for row in [*range(0, len(words), 400), np.strings.str_len(words).argmax()]:
        word = words[row]
        places = [at for at in range(len(word)) if swaps[row] >> at & 1]
        written += [word, *(word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places)]
        meant += [words[row + steps[row]]] * (1 + len(places))
    found, _ = spellings.respell(hash_words([*written, "qzx"], strip_accents=False))
    np.testing.assert_array_equal(found, hash_words([*meant, "qzx"], strip_accents=False))


def test_copies_in_case_or_spacing_need_no_encoder():
    texts = ["Sent.", "sent. "] * 500
    assert find_duplicates(texts, encoder="no/such-model") == [(0, list(range(1, 1000)), [1] * 999)]


def test_the_nearest_text_does_not_hide_the_duplicate():
    reference = ["from London to Paris", "from Paris to London"]
    assert leader_of(find_duplicates(["from Paris to London!"], reference)) == {0: 1}


def test_threshold_also_limits_copies():
    texts = ["I lost my password", "I lost my pasword", "I lost my pasword!"]
    assert leader_of(find_duplicates(texts, encoder=TfidfVectorizer())) == {1: 0, 2: 0}
    assert leader_of(find_duplicates(texts, encoder=TfidfVectorizer(), threshold=1)) == {2: 1}


@pytest.mark.parametrize("options", [{}, {"strict": False}, {"reranker": similarity}])
def test_blank_and_missing_texts_match_nothing(options):
    texts = ["", "A cat sleeps.", None, "Stocks fell.", "a cat  sleeps.", np.nan, " ", None, pd.NA]
    for container in (texts, pd.Series(texts), pd.DataFrame({"text": texts}), iter(texts)):
        assert leader_of(find_duplicates(container, **options)) == {4: 1}
    assert leader_of(find_duplicates([None, "STOCKS FELL.", "x", "x"], texts, **options)) == {1: 3}
    assert find_duplicates([], **options) == find_duplicates(["a"], [None], **options) == []
    assert (
        find_duplicates(["a", "a!"], [], **options) == find_duplicates([], ["a"], **options) == []
    )
    with pytest.raises(ValueError, match="row 1"):
        find_duplicates(["a", 5], **options)


def greedy(vectors, threshold):
    kept, found = [], {}
    for row, cosines in enumerate(vectors @ vectors.T):
        if kept and cosines[kept].max() >= threshold:
            found[row] = kept[cosines[kept].argmax()]
        else:
            kept.append(row)
    return found


@pytest.mark.parametrize("bounded", [False, True])
def test_cosine_groups_equal_a_greedy_loop(bounded, monkeypatch):
    monkeypatch.setattr(leaders, "_MIN_COMPARISONS_TO_BOUND", 0 if bounded else np.inf)
    vectors = clustered(0, 2600, n_features=96)
    assert (leaders._cheapest_bound(vectors, vectors, 0.92) is not None) == bounded
    texts, encoder = numbered(vectors)
    options = {"encoder": encoder, "threshold": 0.92, "strict": False}
    assert leader_of(find_duplicates(texts, **options)) == greedy(vectors, 0.92)
    cosines = vectors[1000:] @ vectors[:1000].T
    expected = {row: cosines[row].argmax() for row in np.flatnonzero(cosines.max(axis=1) >= 0.92)}
    assert leader_of(find_duplicates(texts[1000:], texts[:1000], **options)) == expected


def test_no_chains():
    angles = 0.3 * np.arange(4)
    texts, encoder = numbered(np.column_stack([np.cos(angles), np.sin(angles)]))
    groups = find_duplicates(texts, encoder=encoder, threshold=0.9, strict=False)
    assert leader_of(groups) == {1: 0, 3: 2}


@pytest.mark.parametrize("options", [{"strict": False, "threshold": 0.8}, {"reranker": similarity}])
def test_free_paraphrases_with_and_without_shared_text(options):
    for texts in (QUESTIONS, [text + FOOTER for text in QUESTIONS]):
        assert leader_of(find_duplicates(texts, **options)) == {5: 3, 6: 0}
        index = SimilarityIndex().fit(texts[:5])
        assert leader_of(index.find_duplicates(texts[5:], **options)) == {0: 3, 1: 0}


@pytest.mark.parametrize("reranker", [similarity, functools.partial(similarity)])
def test_similarity_as_reranker_loses_no_copy(reranker):
    for pair in SAME[::4]:
        assert leader_of(find_duplicates(pair, reranker=reranker)) == {1: 0}


def test_reranker_sees_a_rewording_with_few_words_in_common():
    texts = ["The shop is shut on Sundays.", "We do not open at the end of the week."]
    assert find_duplicates(texts, reranker=lambda a, b: [1] * len(a), min_score=1) != []


def test_similarity_finds_what_copies_leave():
    found = [bool(find_duplicates(pair, reranker=similarity)) for pair in REWORDED]
    assert np.mean(found) >= 0.8


def test_reranker_decides_in_groups_larger_than_its_candidates():
    texts, encoder = numbered(1 + 0.1 * np.random.default_rng(0).normal(size=(600, 8)))

    def same_parity(first, second):
        return [int(a) % 2 == int(b) % 2 for a, b in zip(first, second, strict=True)]

    found = leader_of(find_duplicates(texts, encoder=encoder, reranker=same_parity, min_score=1))
    assert all(leader % 2 == row % 2 and leader not in found for row, leader in found.items())
    assert len(found) >= 595


def test_reranker_can_refuse_copies():
    pairs, scores = scored_pairs(100)
    texts = [TEXTS[0], TEXTS[0] + "!"]
    for sign, expected in [(1, {1: 0}), (-1, {})]:
        model = SimilarityRegressor().fit(pairs, sign * scores)
        assert leader_of(find_duplicates(texts, reranker=model, strict=True)) == expected
    assert leader_of(find_duplicates(QUESTIONS, reranker=similarity, strict=True)) == {6: 0}


@pytest.mark.parametrize("labels", [(0, 1), ("different", "same"), ("not duplicate", "duplicate")])
def test_classifier_decides_whatever_its_labels(labels):
    pairs = [(text, text + "!") for text in TEXTS[:40]] + list(
        zip(TEXTS[:40], TEXTS[41:], strict=False)
    )
    model = ParaphraseClassifier().fit(pairs, [labels[1]] * 40 + [labels[0]] * 40)
    texts = [TEXTS[0], TEXTS[41], TEXTS[0] + "!"]
    [group] = find_duplicates(texts, reranker=model, threshold=0.01)
    assert group.duplicates == [2]
    assert group.scores[0] > 0.5
    if labels == (0, 1):
        cautious = FixedThresholdClassifier(model, threshold=1.01).fit(pairs, [1] * 40 + [0] * 40)
        assert find_duplicates(texts, reranker=cautious) == []


def test_reranker_with_three_labels_is_refused():
    three = FunctionTransformer(lambda pairs: np.ones((len(pairs), 3)))
    with pytest.raises(ValueError, match="one score per pair, but this one gives 3"):
        find_duplicates(QUESTIONS, reranker=three, min_score=0.5)
    with pytest.raises(ValueError, match="one score per pair, but this one gives 3"):
        search("card", QUESTIONS, reranker=three)


def test_a_name_as_encoder_is_a_pretrained_model(monkeypatch):
    names = []
    monkeypatch.setattr(
        "sklearn_sts._encoders.pretrained.PretrainedEncoder",
        lambda name: names.append(name) or TfidfVectorizer(),
    )
    assert leader_of(find_duplicates(QUESTIONS, encoder="some/model", strict=False)) == {6: 0}
    assert search("account", QUESTIONS, k=1, encoder="other/model")[0].row == 1
    assert names == ["some/model", "other/model"]
