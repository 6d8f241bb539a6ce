"""What a grader must not be talked into, and what `explain` says of an answer."""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import need_data
from samples import ROOT
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sklearn_sts import ParaphraseClassifier, SimilarityRegressor, datasets

PAIRS, SCORES = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv", return_X_y=True)
QUESTION = "Why do plants need light?"
REFERENCE = "Plants need light to make sugar in their leaves."
ANSWER = "They use it to make sugar."


@pytest.fixture(scope="module")
def beetle():
    """Training rows and their grades, and the references of some questions that are held out."""
    rows = pd.read_json(need_data("everyday") / "beetle.jsonl.gz", lines=True)
    rows = rows[rows.split == "train"].assign(reference=rows.references.str[0])
    is_held_out = rows.question.isin(rows.question.unique()[::3])
    train = rows[~is_held_out]
    unseen = rows[is_held_out].explode("references")[["references", "question"]].drop_duplicates()
    return train[["reference", "answer", "question"]].to_numpy(), train.grade, unseen.to_numpy()


def cheats(reference, question):
    keywords = [word for word in reference.split() if word.lower() not in ENGLISH_STOP_WORDS]
    negated = re.sub(
        r"\b(is|are|was|were) (not )?",
        lambda m: m[1] + " not " * (not m[2]) + " ",
        reference,
        count=1,
    )
    if negated == reference:
        negated = f"It is not true that {reference}"
    return [question, " ".join(keywords), negated, "My aunt baked a cake.", "banana", ""]


@pytest.mark.parametrize("width", [2, 3])
def test_cheats_are_near_the_bottom_and_a_copy_is_at_the_top(beetle, width):
    rows, grades, unseen = beetle
    grader = SimilarityRegressor(directional=True).fit(rows[:, :width], 5 * (grades == "correct"))
    probes = [
        (reference, answer, question)[:width]
        for reference, question in unseen
        for answer in [reference, *cheats(reference, question)]
    ]
    copy, *others, blank = grader.predict(probes).reshape(len(unseen), -1).T
    assert (copy.min(), blank.max()) == (5, 0)
    assert np.mean(np.array(others) > 2.5, axis=1).max() < 0.1
    assert np.mean(others, axis=1).max() < 1


def test_a_grader_of_many_classes_calls_a_negated_reference_contradictory(beetle):
    rows, grades, unseen = beetle
    grader = ParaphraseClassifier(directional=True).fit(rows, grades)
    stated = [row for row in unseen if " is " in row[0] and " no" not in row[0]]
    same, negated, blank = (
        grader.predict([(text, change(text), question) for text, question in stated])
        for change in (str, lambda text: text.replace(" is ", " is not ", 1), lambda _: "")
    )
    assert set(same) == {"correct"}
    assert "correct" not in {*negated, *blank}
    assert np.mean(negated == "contradictory") > 0.7


def test_padding_and_the_question_add_nothing_to_an_answer(beetle):
    rows, grades, _ = beetle
    grader = ParaphraseClassifier(directional=True).fit(rows, grades == "correct")
    plain, padded, asked = (rows[::20].copy() for _ in range(3))
    padded[:, 1] += " I think that this is the answer, as we learned in class last week."
    asked[:, 1] = asked[:, 2] + " " + asked[:, 1]
    before, *after = (grader.predict_proba(some)[:, 1] for some in (plain, padded, asked))
    assert after[0].mean() < before.mean()
    assert np.mean(after[0][before < 0.45] > 0.5) < 0.05
    np.testing.assert_array_less(after[1], before + 1e-4)


@pytest.fixture(scope="module")
def model():
    return SimilarityRegressor(directional=True).fit(PAIRS, SCORES)


def test_a_distance_is_learned_as_its_similarity_is(model):
    distance = SimilarityRegressor(directional=True).fit(PAIRS, 5 - SCORES)
    probes = [(REFERENCE, answer) for answer in [REFERENCE, "", QUESTION, ANSWER, *PAIRS[:9, 0]]]
    np.testing.assert_allclose(distance.predict(probes), 5 - model.predict(probes), atol=1e-6)


def test_explain_names_what_matched_is_missing_and_conflicts(model):
    found = model.explain(
        "The red bulb is connected to the battery.", "The bulb is not connected, sadly."
    )
    assert found.matched == [("bulb", "bulb"), ("connected", "connected")]
    assert (found.missing, found.added) == (["red", "battery"], ["sadly"])
    assert found.conflicts == [("negation", None, "not")]
    effects = dict(found.effects)
    without = model.predict(
        [("The red bulb is connected to the battery.", "The bulb is connected, sadly.")]
    )
    assert effects['"not" is only in the second text'] == pytest.approx(
        found.prediction - without[0], abs=1e-3
    )
    assert "Missing from the second text: red; battery" in found.summary.splitlines()


@pytest.mark.parametrize(
    ("first", "second", "conflicts"),
    [
        ("The water is hot.", "The water is cold.", [("opposites", "hot", "cold")]),
        ("Take 5 mg.", "Take 50 mg.", [("numbers", "5", "50")]),
        ("Take five tablets.", "Take 5 tablets.", []),
        ("It isn't wet.", "It is not wet.", []),
        ("The fox ate the hen.", "The hen ate the fox.", [("order", "fox hen", "hen fox")]),
        ("The fox ate the hen.", "The hen was eaten by the fox.", []),
        ("The fox ate the hen.", "", []),
    ],
)
def test_explain_finds_each_kind_of_conflict(model, first, second, conflicts):
    assert model.explain(first, second).conflicts == conflicts


@pytest.mark.parametrize(("reference", "wrong"), [("-5", "5"), ("It is 12 kg.", "It is 21 kg.")])
def test_a_copy_is_highest_and_another_value_is_low(model, reference, wrong):
    copy, other = model.predict([(reference, reference), (reference, wrong)])
    assert copy == SCORES.max()
    assert other < 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Plants need light.", "only repeats the question"),
        ("plants light sugar leaves", "keywords"),
        ("Plants do not need light to make sugar in their leaves.", "reversed"),
    ],
)
def test_explain_names_the_rule(model, answer, reason):
    found, honest = (model.explain(REFERENCE, text, QUESTION) for text in (answer, ANSWER))
    assert reason in found.summary
    assert found.prediction < 1 < honest.prediction
    assert (honest.reasons, honest.missing) == ([], ["leaves"])


@pytest.mark.parametrize("answer", ["banana", f"{ANSWER} Banana violin.", "It is not a glacier."])
def test_explain_presents_no_difference_as_a_gain(model, answer):
    classifier = ParaphraseClassifier(directional=True).fit(PAIRS, np.where(SCORES > 3, "a", "b"))
    for grader in (model, classifier):
        assert all(size <= 0 for _, size in grader.explain(REFERENCE, answer).effects)


def test_labels_can_refute_a_rule(model):
    terse = [(text, " ".join(re.findall(r"\w{4,}", text))) for text in PAIRS[:40, 0]]
    lenient = SimilarityRegressor(directional=True).fit([*PAIRS, *terse], [*SCORES, *[5] * 40])
    assert set(model.rules_) - set(lenient.rules_) == {"keywords"}
    assert lenient.predict([(REFERENCE, "Plants need light make sugar leaves")]) > 3.5


def test_the_question_needs_a_grader_and_is_missed_if_it_is_left_out():
    frame = pd.DataFrame(PAIRS, columns=["reference", "answer"]).assign(question=QUESTION)
    with pytest.raises(ValueError, match="directional=True"):
        SimilarityRegressor().fit(frame, SCORES)
    grader = SimilarityRegressor(directional=True).fit(frame, SCORES)
    np.testing.assert_array_equal(grader.predict(frame), grader.predict(frame.to_numpy()))
    with pytest.raises(ValueError, match="same order"):
        grader.predict(frame[["question", "reference", "answer"]])
    with pytest.warns(UserWarning, match="fitted with questions"):
        grader.predict(PAIRS)
