"""What the built-in models make of everyday text."""

import numpy as np
import pytest
from conftest import need_data
from samples import ROOT

from sklearn_sts import datasets, metrics, similarity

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
