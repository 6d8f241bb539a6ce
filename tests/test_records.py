"""Comparing records: what joins decide, and what is grouped."""

import datetime
import itertools
import runpy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ROOT
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.cluster import pair_confusion_matrix

from sklearn_sts import find_duplicates, fuzzy_join
from sklearn_sts._duplicates.records import merged
from sklearn_sts._records import candidates, confidence
from sklearn_sts._records.candidates import Pairs
from sklearn_sts._records.confidence import log_odds

PEOPLE = runpy.run_path(str(ROOT / "examples" / "benchmarks" / "people.py"))
both = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def matched(left, right, **options):
    """Join rows, or single cells, on all their columns, and return each one's row on the right."""
    left, right = (pd.DataFrame(pd.Series(side, dtype=object).tolist()) for side in (left, right))
    on = [name for name in left.columns if name != options.get("exact")]
    rows = fuzzy_join(left, right.rename_axis("row"), on, **options)["row"]
    return [None if pd.isna(row) else row for row in rows]


def groups(rows, **options):
    found = find_duplicates(pd.DataFrame(rows), strict=False, **options)
    return [[first, *others] for first, others, _ in found]


@pytest.mark.parametrize(
    ("name", "partner", "other"),
    [
        ("Acme Corp.", "ACME Corporation", "Acme Cars"),
        ("Ivan Holk", "Ivan Holt", "Ivan Dean"),
        ("Bob Ellery", "Robert Ellery", "Bob Elwood"),
        ("T. Okafor", "Tunde Okafor", "T. Ogden"),
        ("Wroclaw", "Wrocław", "Warsaw"),
        ("Stone Garden 4", "Stone Garden IV", "Stone Garden V"),
        ("Ferris, Joanna", "Joanna Ferris", "Joanna Ferrier-Lang"),
        ("Dept of Transport", "Department of Transport", "Department of Trade"),
        ("Bluebird Books", "Blue Bird Books", "Blackbird Cooks"),
        ("C++ Primer", "The C++ Primer", "C# Primer"),
    ],
)
def test_names_match_as_people_write_them(name, partner, other):
    assert matched([name], [other, "Zebra Tours", partner]) == [2]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Initech", "ACME"),
        ("Initech Corp", "ACME Corp"),
        ("Jane Smith", "Peter Smith"),
        ("Bank of Chile", "Bank of Japan"),
        ("Johnson Controls", "Johnson & Johnson"),
        ("Pixel 7", "Pixel 8"),
        ("Henry VII", "Henry VIII"),
        ("INV-20417", "INV-20418"),
        (100_001, 100_002),
        (-5, 5),
        ("2024-03-04", "2024-03-05"),
    ],
)
def test_nothing_is_matched_or_merged_on_a_guess(name, other):
    assert matched([name], [other]) == [None]
    assert matched([name], [other], min_score=0) == [0]
    assert groups([name, other]) == []


def test_two_equally_good_partners_are_no_match():
    assert matched(["J. Okafor"], ["James Okafor", "Zed Young"]) == [0]
    assert matched(["J. Okafor"], ["James Okafor", "Julia Okafor", "Jide Okafor"]) == [None]


def test_numbers_are_compared_by_value():
    assert matched([19.99, -5, 7.25], [1999.99, 20.0, 5, 7.26]) == [1, None, None]
    assert matched([1000, 19.5, -40], [9000, 950, 195, 21, 40, -55], min_score=0) == [1, 3, 5]
    assert matched(["$1,200.50", "007"], [7, 1200.5]) == [1, 0]
    assert matched([2**60 + 1], [2**60, 2**60 + 1]) == [1]


@both
def test_float32_is_the_number_that_it_prints_as(frame):
    left, right = frame({"a": np.array([1.1], np.float32)}), frame({"a": [1.2, 1.1]})
    assert fuzzy_join(left, right, "a")["match_score"].to_list() == [1]


def test_dates_are_compared_by_value():
    days = [datetime.date(2024, 3, 4), pd.Timestamp("2024-04-03"), "2024-04-25"]
    assert matched(["March 4, 2024", "2024-04-03T00:00"], days) == [0, 1]
    assert matched(["03/04/2024", "25/04/2024"], days) == [1, 2]
    assert matched(["03/04/2024", "04/25/2024"], days) == [0, 2]
    assert matched(["2024-05-01"], days, min_score=0) == [2]


def test_bytes_are_refused():
    with pytest.raises(ValueError, match="Column 0 of right holds bytes at row 1"):
        matched(["a"], ["a", b"a"])


def test_a_missing_cell_is_no_evidence_either_way():
    right = [("Hooli", "York", "0113 496 0001"), ("Globex Industries", "Oslo", "0113 496 0724")]
    left = [("Globex Industries", None, None), (None, "York", None), ("Initech", "York", None)]
    assert matched(left, right) == [1, None, None]


def test_a_rare_value_counts_for_more_than_a_common_one():
    towns = ["Ash"] * 60 + ["Elm"]
    right = pd.DataFrame({"name": [f"Shop{n}x" for n in range(59)] + ["Kay"] * 2, "town": towns})
    left = pd.DataFrame({"name": ["Kaye"], "town": ["Ash"]})
    scores = [
        fuzzy_join(
            left.assign(town=town), right.drop(other), left.columns, min_score=0
        ).match_score[0]
        for town, other in (("Ash", 60), ("Elm", 59))
    ]
    assert scores[0] < scores[1]


@pytest.mark.parametrize("min_score", [None, 0])
def test_exact_columns_must_be_equal(min_score):
    right = [("Acme", "NO"), ("Acme Ltd", "UK"), ("Acme", None)]
    left = [("Acme", "UK"), ("Acme", "FR"), ("Acme", None), ("Zebra", "NO")]
    assert matched(left, right, exact=1, min_score=min_score) == [1, None, None, min_score]


@both
def test_k_lists_candidates_best_first(frame):
    left = frame({"a": ["Acme Tools Ltd", "Initech"]})
    right = frame({"a": ["Acme Cars", "Acme Tools", "Zebra", "Acme Tools"], "id": range(4)})
    joined, best = (fuzzy_join(left, right, "a", k=k) for k in (3, 1))
    assert joined["a"].to_list() == ["Acme Tools Ltd"] * 3 + ["Initech"]
    assert joined["id"].to_list()[:3] == [1, 3, 0]
    assert joined["match_score"].to_list()[0] == best["match_score"].to_list()[0]
    assert len(fuzzy_join(left, right, "a", k=3, min_score=0)) == 6


def test_one_to_one_makes_as_many_matches_as_there_are():
    assert matched(["Acme"] * 100, ["Acme"] * 100, one_to_one=True) == list(range(100))
    found = matched(["Acme"] * 50, ["Acme Inc", "Acme", "Zebra"] * 20, one_to_one=True)
    assert found == [*range(1, 60, 3), *range(0, 60, 3), *[None] * 10]
    others = [f"Firm {number}" for number in range(40)]
    assert sorted(matched(["Acme"] * 40, others, one_to_one=True, min_score=0)) == list(range(40))


def test_meaning_is_the_last_resort_unless_an_encoder_is_given():
    answers = ["How do I reset my password?", "Where is my parcel?"]
    assert matched(["lost package"], answers) == [None]
    assert matched(["lost package"], answers, min_score=0) == [1]
    english = {"Deutschland": "Germany", "Deutschland 2": "Germany", "Germany 3": "Germany"}
    encoder = CountVectorizer(preprocessor=lambda text: english.get(text, text))
    assert matched(["Deutschland", "Peru"], ["Spain", "Germany"], encoder=encoder) == [1, None]
    assert matched(["Deutschland 2"], ["Spain", "Germany 3"], encoder=encoder) == [None]


def test_two_columns_against_one():
    left, right = pd.DataFrame({"a": ["Ada"], "b": ["King"]}), pd.DataFrame({"c": ["Ada King"]})
    assert fuzzy_join(left, right, ["a", "b"], right_on="c").match_score.tolist() == [1]


CELLS = st.none() | st.sampled_from(
    ["", "?", "Ann Lee", "Anne", "7", "A-1", "2024-01-02", 2.5, "東京"]
)
ROWS = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5)


@given(ROWS, ROWS)
@settings(max_examples=40, deadline=None, derandomize=True)
def test_every_row_with_a_key_has_a_best_match(left, right):
    def has_key(row):
        return any(cell not in (None, "", "?") for cell in row)

    found = matched(left, right, min_score=0)
    assert [row is not None for row in found] == [
        has_key(row) and any(map(has_key, right)) for row in left
    ]
    assert all(
        right[row] == key
        for key, row in zip(left, found, strict=True)
        if key in right and has_key(key)
    )
    rows = list(itertools.chain(*groups(left + right)))
    assert len(rows) == len(set(rows))
    assert all(has_key((left + right)[row]) for row in rows)


@both
def test_frames_are_copies_by_default(frame):
    rows = frame(
        {
            "name": ["Acme Corp", "acme corp.", "ACME Corporation", "Acme Corp", None, None],
            "size": [5, 5, 5, 6, None, None],
        }
    )
    assert [group[:2] for group in find_duplicates(rows)] == [(0, [1])]
    assert [group[:2] for group in find_duplicates(rows[1:], rows[["size", "name"]][:1])] == [
        (0, [0])
    ]
    assert find_duplicates(rows[:0]) == find_duplicates(rows[:0], strict=False) == []
    with pytest.raises(ValueError, match=r"lacks \['size'\]"):
        find_duplicates(rows, rows[["name"]])


def test_records_of_one_thing_are_grouped_and_relatives_are_not():
    rows = [
        ("John", "Smith", "12 High St", "1980-01-02"),
        ("Jane", "Smith", "12 High St", "1982-05-06"),
        ("Jon", "Smith", "12 High Street", "1980-01-02"),
        ("Mary", "Okafor", "4 Mill Lane", None),
        ("Jane", "Smith", "12 High St", "1982-05-06"),
    ]
    assert groups(rows) == [[0, 2], [1, 4]]
    assert groups(rows, min_score=1) == [[1, 4]]
    assert groups(rows[2:], reference=pd.DataFrame(rows[:2])) == [[0, 0], [1, 2]]


def test_one_link_does_not_chain_two_groups():
    cliques = [
        pair for group in ([0, 1, 2], [3, 4, 5]) for pair in itertools.combinations(group, 2)
    ]
    links = Pairs(*np.array([*cliques, (2, 3)]).T, np.array([0.9] * 6 + [0.8]))
    assert merged(links, 7, 0.5).tolist() == [0, 0, 0, 3, 3, 3, 6]
    chain = Pairs(np.array([0, 1]), np.array([1, 2]), np.array([0.8, 0.9]))
    assert merged(chain, 3, 0.5).tolist() == [0, 1, 1]


@pytest.mark.parametrize("large_frame", [1000, 20_000])
def test_made_up_people(large_frame, monkeypatch):
    for module in (candidates, confidence):
        monkeypatch.setattr(module, "LARGE_FRAME", large_frame)
    left, right = PEOPLE["frames"]("join", 1500)
    assert PEOPLE["f1"]([left, right], PEOPLE["ours"](left, right)) > 0.96
    [rows] = PEOPLE["frames"]("group", 1500)
    (_, n_wrong), (n_missed, n_right) = pair_confusion_matrix(rows.index, PEOPLE["ours"](rows))
    assert n_right > 10 * max(n_wrong, n_missed / 2)


def test_a_frame_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("sklearn_sts._records.cells.MAX_ROWS", 2)
    frame = pd.DataFrame({"name": ["Ann Lee", "Bo Park", "Cy Dunn"], "town": "Bath"})
    with pytest.raises(ValueError, match="may have 2 rows, and one has 3"):
        fuzzy_join(frame[:1], frame, "name")
    with pytest.raises(ValueError, match="may have 2 rows, and one has 3"):
        find_duplicates(frame, strict=False)


@pytest.mark.parametrize("n_pairs", [3, 7, 2051])
def test_equal_evidence_ties_wherever_it_stands_in_a_batch(n_pairs, rng):
    for facts in rng.random((20, 1, 72), dtype=np.float32):
        scores = log_odds("record.pair", facts.repeat(n_pairs, axis=0))
        assert (scores == log_odds("record.pair", facts)).all()


@pytest.mark.parametrize("keys", ["name", "record"])
@pytest.mark.parametrize(("job", "n_facts"), [("pair", 72), ("join", 85), ("group", 89)])
def test_rounding_a_fact_hardly_moves_the_odds(keys, job, n_facts):
    facts = np.ones((n_facts, n_facts), np.float32)
    moved = facts - 1e-6 * np.eye(n_facts, dtype=np.float32)
    network = f"{keys}.{job}"
    assert log_odds(network, moved) == pytest.approx(log_odds(network, facts), abs=1e-3)
