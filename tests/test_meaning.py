"""What the built-in models make of everyday text, and what training on real labels keeps of it."""

import numpy as np
import pandas as pd
import pytest
from conftest import need_data
from samples import ROOT

from sklearn_sts import ParaphraseClassifier, SimilarityRegressor, datasets, metrics, similarity

# Model-labelled: a text, a paraphrase in other words, and a small change that alters the meaning.
CASES = [
    (
        "I agree with the decision.",
        "I think the decision is right.",
        "I don't agree with the decision.",
    ),
    (
        "We can attend the meeting.",
        "We are able to come to the meeting.",
        "We cannot attend the meeting.",
    ),
    ("Prices increased last year.", "Costs went up last year.", "Prices decreased last year."),
    ("The request was approved.", "They accepted the request.", "The request was rejected."),
    ("The cat chased the mouse.", "The mouse was chased by the cat.", "The mouse chased the cat."),
    ("Trains from Leeds to York", "Trains to York from Leeds", "Trains from York to Leeds"),
    ("Take 3 tablets daily.", "Take three pills every day.", "Take 8 tablets daily."),
    ("Delivery takes 2 days.", "Shipping takes two days.", "Delivery takes 2 weeks."),
    ("How do I change my address?", "how do i chnage my adress", "How do I change my plan?"),
]


@pytest.mark.parametrize(("text", "same", "different"), CASES)
def test_a_paraphrase_is_above_a_changed_meaning(text, same, different):
    assert similarity(text, same) > similarity(text, different)


def test_the_sample_s_negated_pair_is_below_every_paraphrase():
    pairs, labels = datasets.read_pairs(ROOT / "data" / "pairs.csv", return_X_y=True)
    scores = similarity(*pairs.T)
    [negated] = scores[[second.endswith("not safe for children.") for _, second in pairs]]
    assert negated < scores[labels > 4].min()


def test_similarity_keeps_the_sts_scale():
    need_data()
    pairs, gold = datasets.fetch_stsbenchmark("dev", return_X_y=True)
    scores = similarity(*pairs.T)
    assert metrics.pearson(gold, scores) > 0.87
    assert np.abs(gold - scores).mean() < 0.65


def test_other_scripts_are_ranked_by_their_spelling():
    near, far = similarity("Кошка спит на диване", ["На диване спит кошка", "Цены резко выросли"])
    assert near > 3 > 1.5 > far


@pytest.fixture(scope="module")
def beetle():
    rows = pd.read_json(need_data("everyday") / "beetle.jsonl.gz", lines=True)
    rows = rows.assign(reference=rows.references.str[0])
    train = rows[rows.split == "train"]
    unseen = rows.reference[~rows.reference.isin(train.reference)].unique()
    stated = [text for text in unseen if " is " in text and " no" not in text]
    probes = [
        [(text, other) for other in (text, text.replace(" is ", " is not ", 1), "")]
        for text in stated
    ]
    return (
        train[["reference", "answer"]].to_numpy(),
        train.grade.to_numpy(),
        np.array(probes, object),
    )


def test_a_grader_marks_a_negated_reference_wrong_and_a_blank_lowest(beetle):
    pairs, grades, probes = beetle
    points = 5.0 * (grades == "correct")
    grader = SimilarityRegressor(directional=True).fit(pairs, points)
    same, negated, blank = (grader.predict(probes[:, kind]) for kind in range(3))
    assert same.min() > 3.5
    assert negated.max() < 2
    assert blank.max() == 0


def test_a_grader_of_many_classes_calls_a_negated_reference_contradictory(beetle):
    pairs, grades, probes = beetle
    grader = ParaphraseClassifier(directional=True).fit(pairs, grades)
    same, negated, blank = (set(grader.predict(probes[:, kind])) for kind in range(3))
    assert (same, negated) == ({"correct"}, {"contradictory"})
    assert blank == {"incorrect"}


@pytest.fixture(scope="module")
def model():
    pairs, scores = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv", return_X_y=True)
    return SimilarityRegressor(directional=True).fit(pairs, scores)


def test_a_distance_is_learned_as_its_similarity_is(model):
    pairs, scores = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv", return_X_y=True)
    distance = SimilarityRegressor(directional=True).fit(pairs, 5 - scores)
    probes = [(text, other) for text, *others in CASES for other in [*others, ""]]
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
