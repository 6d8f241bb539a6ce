import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import TEXTS, scored_pairs

from sklearn_sts import ParaphraseClassifier, fuzzy_join

LEFT = {
    "firm": ["Globx Industries", None, "Acme Corp.", "Zebra Tours", "ACME Corporation", " "],
    "city": ["Oslo", None, "Leeds", None, "Leeds", None],
}
RIGHT = {
    "firm": ["ACME Corporation", None, "Globex Industries", "Globex Industries", "Acme Cars"],
    "town": ["Leeds", None, "Lima", "Oslo", "York"],
    "id": [2**60 + 1, 2, 3, 4, 5],
}
FIRST = RIGHT["id"][0]
both = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def column(joined, name):
    return [None if pd.isna(cell) else cell for cell in joined[name].to_list()]


@both
def test_every_left_row_stays_with_its_best_match(frame):
    joined = fuzzy_join(frame(LEFT), frame(RIGHT), "firm")
    assert type(joined) is frame
    assert list(joined.columns) == ["firm", "city", "firm_right", "town", "id", "match_score"]
    assert column(joined, "firm") == LEFT["firm"]
    assert column(joined, "id") == [3, None, FIRST, None, FIRST, None]
    scores = column(joined, "match_score")
    assert 0.5 < scores[2] < scores[4] == 1
    assert scores[1] is scores[3] is None
    assert column(fuzzy_join(frame(LEFT), frame(RIGHT), "firm", min_score=0), "id").count(None) == 2


@both
def test_several_columns_and_one_to_one(frame):
    options = {"on": ["firm", "city"], "right_on": ["firm", "town"]}
    joined = fuzzy_join(frame(LEFT), frame(RIGHT), one_to_one=True, **options)
    assert column(joined, "id") == [4, None, None, None, FIRST, None]


def test_equal_keys_share_out_their_equal_matches():
    left, right = pd.DataFrame({"a": ["x y"] * 3}), pd.DataFrame({"a": ["x y"] * 2, "id": [1, 2]})
    assert column(fuzzy_join(left, right, "a", one_to_one=True), "id") == [1, 2, None]


def test_indexes_are_kept_and_never_aligned():
    left = pd.DataFrame(LEFT, index=[5, 5, 0, 9, 1, 2]).assign(match_score=7)
    right = pd.DataFrame(RIGHT, index=[4, 4, 2, 1, 0])
    joined = fuzzy_join(left, right, "firm")
    pd.testing.assert_frame_equal(joined[left.columns], left)
    assert column(joined, "id") == [3, None, FIRST, None, FIRST, None]
    assert joined.columns[-1] == "match_score_right"
    pd.testing.assert_frame_equal(right, pd.DataFrame(RIGHT, index=right.index))


def test_named_index_and_sparse_ids_are_kept():
    right = pd.DataFrame(RIGHT, index=pd.Index(RIGHT["id"], name="key"))
    right["id"] = pd.arrays.SparseArray(RIGHT["id"])
    joined = fuzzy_join(pd.DataFrame(LEFT).rename_axis("key"), right, "firm")
    assert (
        column(joined, "id") == column(joined, "key_right") == [3, None, FIRST, None, FIRST, None]
    )
    assert "id_right" not in fuzzy_join(pd.DataFrame(LEFT), right.rename_axis("id"), "firm")


def test_columns_of_two_levels_as_keys():
    left, right = (pd.concat({"shop": pd.DataFrame(side)}, axis=1) for side in (LEFT, RIGHT))
    for on in (("shop", "firm"), left.columns[:1]):
        joined = fuzzy_join(left, right, on)
        assert joined.columns.nlevels == 2
        assert column(joined, ("shop_right", "firm"))[1:3] == [None, "ACME Corporation"]
        assert joined["match_score"][4] == pytest.approx(1, abs=1e-5)


def test_polars_names_are_never_patterns():
    left = pl.DataFrame({"*": ["Acme Corp."], "^a$": [1]})
    right = pl.DataFrame({"*": ["Zebra", "ACME Corporation"], "^b$": [2, 3]})
    joined = fuzzy_join(left, right, "*")
    assert joined.columns == ["*", "^a$", "*_right", "^b$", "match_score"]
    assert joined.row(0)[:4] == ("Acme Corp.", 1, "ACME Corporation", 3)


def test_numbers_are_keys_too():
    left, right = pd.DataFrame({"year": [1998, np.nan]}), pd.DataFrame({"year": [1997, 1998]})
    assert column(fuzzy_join(left, right, "year", min_score=1), "year_right") == [1998, None]


@both
def test_empty_frames(frame):
    assert column(fuzzy_join(frame(LEFT), frame(RIGHT)[:0], "firm"), "id") == [None] * 6
    assert fuzzy_join(frame(LEFT)[:0], frame(RIGHT), "firm").shape == (0, 6)


def test_pair_model_chooses_and_refuses():
    pairs, scores = scored_pairs(150)
    model = ParaphraseClassifier().fit(pairs, scores >= 2)
    left = pd.DataFrame({"text": [TEXTS[0], "The pilot buys the shoes."]})
    joined = fuzzy_join(left, pd.DataFrame({"text": TEXTS[1:3]}), "text", reranker=model)
    probabilities = model.predict_proba([(TEXTS[0], text) for text in TEXTS[1:3]])[:, 1]
    assert column(joined, "text_right") == [TEXTS[1 + probabilities.argmax()], None]
    assert joined["match_score"][0] == pytest.approx(probabilities.max(), abs=1e-4)


@pytest.mark.parametrize(
    ("right", "options", "message"),
    [
        (pd.DataFrame(RIGHT), {"on": "city"}, "right has 0 columns named 'city'"),
        (pd.DataFrame(RIGHT), {"on": []}, "at least one column"),
        (pd.DataFrame(RIGHT), {"on": "firm", "min_score": 80}, "min_score"),
        (pd.DataFrame(RIGHT), {"on": "firm", "min_score": np.nan}, "min_score"),
        (pd.DataFrame(RIGHT), {"on": "firm", "exact": "town"}, "left has 0 columns named 'town'"),
        (pd.DataFrame(RIGHT), {"on": "firm", "k": 0}, "k == 0"),
        (pd.DataFrame(RIGHT), {"on": "firm", "k": 2, "one_to_one": True}, "k must be 1"),
        (pl.DataFrame(RIGHT), {"on": "firm"}, "both be pandas"),
    ],
)
def test_mistakes_are_named(right, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fuzzy_join(pd.DataFrame(LEFT), right, **options)
