import csv
import random
import string

import numpy as np
import pandas as pd
import pytest
from conftest import need_data
from duplicate_cases import DIFFERENT, SAME
from hypothesis import given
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
from sklearn_sts._duplicates import leaders
from sklearn_sts._duplicates.strict import matching
from sklearn_sts._duplicates.strict.rule import Reading, corrections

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


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_differences_keep_texts_apart(first, second):
    assert find_duplicates([first, second]) == find_duplicates([first], [second]) == []


@pytest.mark.parametrize(("first", "second"), SAME)
def test_harmless_differences_merge(first, second):
    assert leader_of(find_duplicates([first, second])) == {1: 0}
    assert leader_of(find_duplicates([first], [second])) == {0: 0}


def test_a_footer_changes_no_verdict():
    def merges(pair):
        return bool(find_duplicates([f"{text}.{FOOTER}" for text in pair]))

    # Beside other text, a courtesy or a closing mark says nothing.
    assert [pair for pair in DIFFERENT if merges(pair)] == [("Thanks", "Hello"), ("?", "!")]
    assert [pair for pair in SAME if not merges(pair)] == []


def test_case_file():
    with (need_data("../cases") / "duplicates.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            is_merged = bool(find_duplicates([row["text1"], row["text2"]]))
            assert is_merged == (row["duplicate"] == "yes"), row


def all_pairs(texts):
    """Each row joins the first representative that it matches and reads as its group does."""
    groups, found, seen = {}, {}, {}
    readings = list(map(Reading.of, texts))
    for row, text in enumerate(texts):
        original = seen.setdefault(text.lower(), row)
        if original != row:
            found[row] = found.get(original, original)
            continue
        for leader, settled in groups.items():
            corrected = corrections(readings[leader], readings[row])
            if corrected is not None and settled | corrected == corrected | settled:
                found[row] = leader
                settled.update(corrected)
                break
        else:
            groups[row] = {}
    return found


SLOTS = [
    ["", "", "Please ", "Pleaes ", "I paid. "],
    ["send", "sedn", "sand", "Send"],
    [" my ", " my ", " two ", " 2 "],
    ["card", "cart", "carx", "Carx", "parcel", "package", "pakage", "pakcge"],
    ["", "!", ", please", ". I paid."],
]
REQUESTS = st.lists(st.tuples(*map(st.sampled_from, SLOTS)).map("".join), min_size=10, max_size=40)


@given(REQUESTS)
def test_strict_groups_equal_all_pairs(texts):
    assert leader_of(find_duplicates(texts)) == all_pairs(texts)


@given(REQUESTS)
def test_strict_finds_every_text_that_the_reference_holds(texts):
    readings = [Reading.of(text) for text in {text.lower(): text for text in texts}.values()]
    asked, known = readings[::2], readings[1::2]
    expected = {}
    for row, reading in enumerate(asked):
        for at, other in enumerate(known):
            if corrections(other, reading) is not None:
                expected.setdefault(row, at)
    groups = find_duplicates([one.text for one in asked], [one.text for one in known])
    assert leader_of(groups) == expected


@given(st.text() | st.text(' .,!?"-01a$'))
def test_any_text_matches_its_copy_and_not_a_longer_text(text):
    expected = {1: 0} if text.strip() else {}
    assert leader_of(find_duplicates([text, f" {text} ", f"{text} zebra"])) == expected


def test_a_misspelling_does_not_join_two_words():
    texts = ["I lost my carx", "I lost my card", "I lost my cart"]
    assert leader_of(find_duplicates(texts)) == {1: 0}


def test_the_nearest_text_does_not_hide_the_duplicate():
    reference = ["from London to Paris", "from Paris to London"]
    assert leader_of(find_duplicates(["from Paris to London!"], reference)) == {0: 1}


def test_copies_and_templates_need_no_comparisons(monkeypatch):
    compared = []
    monkeypatch.setattr(matching, "corrections", lambda *pair: compared.append(pair))
    rng = random.Random(0)
    codes = {"".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(1000)}
    for fillings in (codes, map(str.upper, codes), range(1000)):
        assert find_duplicates([f"Your order {one} has been sent." for one in fillings]) == []
    assert find_duplicates(["Sent."] * 1000) == [(0, list(range(1, 1000)), [1] * 999)]
    assert compared == []


def test_threshold_also_limits_the_strict_rule():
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


def test_reranker_decides_in_groups_larger_than_its_candidates():
    texts, encoder = numbered(1 + 0.1 * np.random.default_rng(0).normal(size=(600, 8)))

    def same_parity(first, second):
        return [int(a) % 2 == int(b) % 2 for a, b in zip(first, second, strict=True)]

    found = leader_of(find_duplicates(texts, encoder=encoder, reranker=same_parity, min_score=1))
    assert all(leader % 2 == row % 2 and leader not in found for row, leader in found.items())
    assert len(found) >= 595


def test_reranker_can_refuse_what_the_strict_rule_accepts():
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
        "sklearn_sts.PretrainedEncoder", lambda name: names.append(name) or TfidfVectorizer()
    )
    assert leader_of(find_duplicates(QUESTIONS, encoder="some/model", strict=False)) == {6: 0}
    assert search("account", QUESTIONS, k=1, encoder="other/model")[0].row == 1
    assert names == ["some/model", "other/model"]
