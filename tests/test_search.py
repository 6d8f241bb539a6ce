import copy
import itertools
import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import joblib
import numpy as np
import pandas as pd
import pytest
from conftest import need_hub
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT, TEXTS, scored_pairs
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import FunctionTransformer, normalize
from tiny_models import hub, modules, save_encoder, static_embedding, transformer_steps  # noqa: F401

from sklearn_sts import (
    ContextEncoder,
    SimilarityIndex,
    SimilarityRegressor,
    find_duplicates,
    search,
    similarity,
)
from sklearn_sts._core import threads
from sklearn_sts._index import bm25, near_terms, ranking
from sklearn_sts._index.passages import cut_into_passages
from sklearn_sts._text.quantities import read_quantities
from sklearn_sts._text.reader import rewritten, with_loose_numbers
from sklearn_sts._text.terms import count_terms


def numbered(vectors):
    """Texts "0", "1", ... and an encoder that gives them these vectors."""
    return [str(row) for row in range(len(vectors))], FunctionTransformer(
        lambda texts: vectors[list(map(int, texts))]
    )


def clustered(seed, n_rows, n_features=48, noise=0.3):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_rows // 3, n_features))
    return normalize(
        centres[rng.integers(len(centres), size=n_rows)]
        + noise * rng.normal(size=(n_rows, n_features))
    )


@given(st.integers(0, 999), st.integers(1, 12))
def test_search_equals_a_full_sort(seed, k):
    vectors = clustered(seed, 60)
    texts, encoder = numbered(vectors)
    for cosines, matches in zip(
        vectors[:9] @ vectors.T,
        search(texts[:9], texts, k, encoder=encoder, lexical_weight=0),
        strict=True,
    ):
        np.testing.assert_allclose(
            [match.score for match in matches], np.sort(cosines)[::-1][:k], atol=1e-5
        )
        np.testing.assert_allclose(
            [match.score for match in matches], cosines[[match.row for match in matches]], atol=1e-5
        )


def test_blank_and_missing_texts_match_nothing():
    texts = ["", "A cat sleeps.", None, "Stocks fell.", np.nan, " "]
    assert search(["", None, pd.NA], texts) == [[], [], []]
    assert set(rows(search("cat", pd.Series(texts)))) == {1, 3}
    assert set(rows(SimilarityIndex().fit(texts).add([None, "Cats"]).search("cat"))) == {1, 3, 7}


def test_sparse_encoder():
    assert search(TEXTS[77], TEXTS, k=1, encoder=TfidfVectorizer()) == [(77, pytest.approx(1))]


def test_reranker_orders_matches():
    pairs, scores = scored_pairs(100)
    contrary = SimilarityRegressor().fit(pairs, -scores)
    matches = search(TEXTS[0], TEXTS[:10], k=2, reranker=contrary)
    expected = np.sort(contrary.predict([(TEXTS[0], text) for text in TEXTS[:10]]))[::-1][:2]
    np.testing.assert_allclose([match.score for match in matches], expected, atol=1e-4)


def test_similarity_as_reranker():
    matches = search(TEXTS[0], TEXTS[:10], k=2, reranker=similarity)
    expected = np.sort(similarity(TEXTS[0], TEXTS[:10]))[::-1][:2]
    np.testing.assert_allclose([match.score for match in matches], expected, atol=1e-4)


FAQ = [
    "How do I reset my password?",
    "How long does delivery take?",
    "Can I return an item for a refund?",
    "Which payment methods do you accept?",
    "Do you ship to other countries?",
]
FILLER = " ".join(TEXTS)
FILES_WITH_STATE = ("index.py", "snapshot.py")


def rows(matches):
    return [match.row for match in matches]


def assert_same_results(index, other, queries):
    for ours, theirs in zip(index.search(queries), other.search(queries), strict=True):
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


def counts_of(words):
    counts = Counter()
    for place, word in enumerate(words):
        counts[word] += 1 + 0.5 / (1 + place)
    return counts


def plain_bm25(query, documents):
    """The manual's formula, for words that share no spelling."""
    query, documents = counts_of(query), [counts_of(words) for words in documents]
    mean_length = np.mean([counts.total() for counts in documents])

    def score(counts):
        halfway = 0.4 + 0.6 * counts.total() / mean_length
        total = 0
        for word, count in query.items():
            n_holders = sum(word in other for other in documents)
            rarity = np.log((len(documents) + 31) / (n_holders + 0.5)) ** 1.5
            total += count * rarity * counts[word] / (counts[word] + halfway)
        return total

    return np.minimum([score(counts) / score(query) for counts in documents], 1)


WORDS = st.lists(st.sampled_from([3 * letter for letter in "kmnpqrs"]), min_size=1, max_size=9)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=12), st.sampled_from([0.3, 1]))
def test_score_is_a_weighted_mean_of_bm25_and_the_cosine(query, documents, weight):
    texts = [" ".join(words) for words in [query, *documents]]
    encoder = TfidfVectorizer().fit(texts[1:])
    cosines = cosine_similarity(encoder.transform(texts[:1]), encoder.transform(texts[1:]))[0]
    expected = weight * plain_bm25(query, documents) + (1 - weight) * cosines
    found = search(texts[0], texts[1:], 12, encoder=encoder, lexical_weight=weight)
    assert dict(found) == pytest.approx(dict(enumerate(expected)), abs=1e-5)
    assert [match.score for match in found] == sorted(dict(found).values(), reverse=True)


def test_results_do_not_depend_on_chunks_blocks_or_other_queries(monkeypatch):
    queries = ["a farmr washes", "?", "pilots", "", "猫"]
    whole = SimilarityIndex().fit(TEXTS[::7])
    expected = [whole.search(query, 99) for query in queries]
    monkeypatch.setattr(threads, "_MAX_ROWS_PER_CHUNK", 2)
    monkeypatch.setattr(near_terms, "_TERMS_PER_CHUNK", 2)
    monkeypatch.setattr(ranking, "_SCORES_PER_CHUNK", 50)
    for ours, theirs in zip(search(queries, TEXTS[::7], 99), expected, strict=True):
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_any_text_scores_from_0_to_1(texts):
    for text, matches in zip(texts, search(texts, texts), strict=True):
        assert all(0 <= match.score <= 1 for match in matches)
        assert bool(matches) == bool(text.strip())


def test_equal_text_comes_first_and_scores_1():
    texts = [
        "Paris",
        "Paris Hotel",
        "The Paris Hotel",
        "отель",
        "отель отель",
        "旅館",
    ]
    for row, [match] in enumerate(search(texts, texts, k=1)):
        assert match == (row, pytest.approx(1, abs=1e-5))


@pytest.mark.parametrize("written", ["XK-{}-B", "xk{}b", "part xk {} b"])
def test_exact_code_beats_its_neighbours(written):
    numbers = range(4400, 4500)
    texts = [f"Steel hinge XK-{number}-B, {FILLER[: number % 7 * 30]}" for number in numbers]
    texts.append("XK-4470-B XK-4472-B XK-4473-B")
    found = search([written.format(number) for number in numbers[:70]], texts, k=1)
    assert [match.row for [match] in found] == list(range(70))


def test_rare_name_beats_several_like_it():
    texts = [*FAQ, "Kowalczak, Kowalczuk and Kowalcyk wrote it.", "It was written by Jo Kowalczyk."]
    assert rows(search("Kowalczyk", texts, k=2)) == [6, 5]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("pasword resett", FAQ[0]),
        ("paymnet metods", FAQ[3]),
        ("get my money back", FAQ[2]),
        ("Versicherung für Autos", "Die Autoversicherungen werden teurer."),
        ("столица Франции", "Париж является столицей Франция."),
        ("ราคาข้าว", "ปีนี้ราคาข้าวสูงขึ้นมาก"),
        ("大熊猫吃什么", "熊猫主要以竹子为食。"),
        ("パスワード", "ここでパスワードを変更できます"),
    ],
)
def test_misspellings_paraphrases_and_any_script(query, answer):
    others = ["Der Zug fährt für alle ab.", "Кошка спит на столе.", "ข่าววันนี้มีฝนตก", "今天吃米饭。"]
    texts = [*FAQ, *others, "バスで行きます", answer]
    assert texts[search(query, texts)[0].row] == answer


def test_min_score_turns_away_unrelated_queries():
    index = SimilarityIndex().fit([*FAQ, "ปีนี้ราคาข้าวสูงขึ้นมาก", "Кошка спит на столе."])
    unrelated = ["Who won the cup?", "How do I bake bread?", "qzx", "ฝนตกหนัก", "Поезд ушёл"]
    assert index.search(unrelated, min_score=0.15) == [[]] * 5
    assert rows(index.search("I forgot my password", min_score=0.15)) == [0]


@pytest.mark.parametrize("size", [8, 60, 560])
def test_one_min_score_serves_any_size_of_corpus(size):
    index = SimilarityIndex().fit([*FAQ, *TEXTS[:: len(TEXTS) // size + 1]])
    unrelated = ["Who won the cup?", "Book me a flight to Rome", "What is the capital of Peru?"]
    assert index.search(unrelated, min_score=0.15) == [[]] * 3
    asked = ["I forgot my password", "refund for an item", "what payment do you accept"]
    assert list(map(rows, index.search(asked, 1, min_score=0.15))) == [[0], [2], [3]]


def test_allowing_for_chance_keeps_the_order_and_the_clear_scores():
    encoder, queries = TfidfVectorizer(), ["the cat eats bread", "a pilot on holiday"]
    plain = search(queries, TEXTS, 999, encoder=encoder, lexical_weight=0.45)
    levelled = search(queries, TEXTS, 999, encoder=encoder)
    before, after = (
        np.array([score for found in results for _, score in sorted(found)])
        for results in (plain, levelled)
    )
    assert np.diff(after[np.argsort(before)]).min() > -1e-5
    assert after[before > 0.7] == pytest.approx(before[before > 0.7], abs=1e-5)
    assert after[before < 0.35].max() < 0.15 < before[before < 0.35].max()


def test_words_that_every_title_holds_still_count():
    titles = ["Winter Garden", "Winter Garden II", "Winter Garden III"]
    assert rows(search("winter garden 3", titles, min_score=0.5))[0] == 2
    assert len(search("winter garden 7", titles, min_score=0.15)) == 3


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("Omar Daiz", "Omar Diaz", "Omar Cruz"),
        ("Mei Chn", "Mei Chen", "Mei Lam"),
        ("Peggy Olsen", "Margaret Olsen", "Penny Olsen"),
        ("Robert Lang", "Bob Lang", "Rupert Lang"),
        ("H. Okafor", "Helen Okafor", "Grace Okafor"),
        ("Helen Okafor", "H. Okafor", "G. Okafor"),
        ("Lodz", "Łódź", "Lodi"),
        ("Bjørn Sæther", "Bjorn Saether", "Bjorn Sather"),
        ("Louis the fourteenth", "Louis XIV", "Louis XVI"),
        ("Rocky V", "Rocky 5", "Rocky 4"),
        ("918", "Pump 9184C", "Pump 818"),
        ("Birm", "Birmingham", "Burnham"),
        ("Natl Mgmt", "National Management", "Natal Mills"),
        ("RSC", "Royal Society of Chemistry", "RCS Media"),
        ("Royal Society of Chemistry", "RSC", "Red Sea Cruises"),
        ("JLR Motors", "J L R Motors", "JLS Motors"),
    ],
)
def test_names_match_as_people_write_them(query, right, wrong):
    assert rows(search(query, [wrong, right])) == [1, 0]


def test_prose_has_numerals_but_no_initials():
    texts = [
        *FAQ,
        "The results of the phase II study are in.",
        "The results of the phase IV study are in.",
    ]
    assert rows(search(["phase 2", "phase 4"], texts, 1, lexical_weight=1)[1]) == [6]
    for query in ("invoice", "apple", "1"):
        assert search(query, texts, lexical_weight=1)[0].score == 0


def test_translation_beats_a_few_shared_words():
    need_hub("sentence_transformers")
    texts = [
        "Wie kann ich mein Passwort zurücksetzen?",
        "How can I reset my router?",
        "How can I see my orders?",
    ]
    multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    index = SimilarityIndex(multilingual).fit(texts)
    assert index.search("How can I reset my password?")[0].row == 0
    assert index.search(texts[1])[0] == (1, pytest.approx(1, abs=1e-4))
    english = SimilarityIndex("sentence-transformers/all-MiniLM-L6-v2").fit(texts)
    assert not english._snapshot.scoring.is_multilingual


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n\r\n", " \n \n"])
def test_span_is_the_paragraph_that_answers(gap):
    answer = f"Lighthouses{gap}The keeper rowed ashore. He fetched paraffin. " + " ".join(TEXTS[:9])
    others = [" ".join(TEXTS[start : start + 40]) for start in range(0, 200, 40)]
    texts = [" Tides. ", gap.join([*others[:3], answer, *others[3:]])]
    for reranker in (None, lambda _, passages: ["paraffin" in passage for passage in passages]):
        row, _ = match = search("lighthouse paraffin", texts, reranker=reranker)[0]
        assert texts[row][match.start : match.end] == answer
    copied = pickle.loads(pickle.dumps(search("tides", texts)[0]))
    assert (copied.row, copied.start, copied.end) == (0, 0, 8)


def test_wrapped_paragraphs_stay_whole():
    paragraph = "A line may happen to end with its sentence.\n" * 12 + "\n"
    assert cut_into_passages([paragraph * 9])[0] == [paragraph] * 9


def test_long_paragraph_is_cut_between_sentences():
    sentence = 'It costs approx. 5 dollars, e.g. in Ohio, and is "cheap." '
    assert all(len(one) % len(sentence) == 0 for one in cut_into_passages([sentence * 99])[0])


def test_long_text_is_found_by_its_best_passage():
    fact = "The lighthouse keeper rowed ashore for paraffin."
    long = f"{FILLER} {fact} {FILLER}"
    index = SimilarityIndex().fit(["A keeper saved the penalty.", long, *FAQ])
    assert "".join(index.passages_[1:-5]) == long
    by_passage = search("lighthouse keeper paraffin", index.passages_, k=1)[0]
    assert index.search("lighthouse keeper paraffin")[0] == (1, pytest.approx(by_passage.score))
    assert sorted(rows(index.search("the farmer"))) == list(range(7))

    def holds_fact(queries, passages):
        return [(fact in passage) / len(passage) for passage in passages]

    assert index.search(fact, reranker=holds_fact)[0].score >= 1 / 1000


@pytest.mark.parametrize("length", [3001, 6000])
def test_long_query_scores_1_against_itself(length):
    text = FILLER[:length]
    texts = [*FAQ, text[:2000], FILLER[-length:], text, text[:-700] + " Then it rained." * 44]
    [best, *others] = search(["rain", text], texts, k=20)[1]
    assert best == (7, pytest.approx(1, abs=1e-5))
    assert sorted(rows(others)) == [0, 1, 2, 3, 4, 5, 6, 8]
    assert others[0].score < 0.99
    assert search(text, texts, k=1) == [best]


@pytest.mark.parametrize("text", ["x" * 9000, "字" * 3001, "a" + " " * 7000 + "b", FILLER])
def test_passages_are_short_and_lose_nothing(text):
    passages, owners = cut_into_passages(["", text])
    assert "".join(passages) == text
    assert max(len(passage.strip()) for passage in passages) <= 1200
    assert owners.tolist() == [0] + [1] * (len(passages) - 1)


@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize("weight", ["auto", 0])
def test_add_and_remove_equal_a_refit_and_encode_nothing_twice(has_ids, weight):
    texts, seen = [*FAQ[:2], FILLER, "", *FAQ[2:], FILLER[::-1]], []
    hashing = HashingVectorizer(n_features=64)
    encoder = FunctionTransformer(lambda some: seen.extend(some) or hashing.transform(some))
    ids = list("abcdefgh") if has_ids else None
    index = SimilarityIndex(encoder, lexical_weight=weight).fit(texts[:4], ids=ids and ids[:4])
    index.search("builds the word index")
    seen.clear()
    index.add(texts[4:], ids=ids and ids[4:]).remove(["b", "c"] if has_ids else [1, 2])
    assert "".join(seen) == "".join(texts[4:])
    refitted = clone(index).fit(texts[:1] + texts[3:], ids=ids and ids[:1] + ids[3:])
    assert_same_results(index, refitted, ["refund of a payment", "delivery", "ehT"])


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS[::14],
        [
            f"{a} {b}"
            for a in ("Ann", "Bill", "Zoë", "J.")
            for b in ("Webb", "Web", "Weber", "Hart II", "Hartley", "AW")
        ],
    ],
)
def test_growing_index_recounts_only_its_end_and_equals_a_refit(texts, monkeypatch):
    queries = ["a farmr washes", "pilots", "William Hart 2", "Ann Webb", "Zoe Wevb", "BW"]
    in_one_block = SimilarityIndex(lexical_weight=1).fit(texts)
    in_one_block.search("counts the words")
    monkeypatch.setattr(bm25, "_BLOCK_STEPS", (16, 4, 1))
    index, sizes = SimilarityIndex(lexical_weight=1).fit(texts[:1], ids=[0]), []
    for size in range(1, len(texts)):
        before, earlier = index._snapshot, index.search(queries)
        with mock.patch.object(bm25, "_Block", wraps=bm25._Block) as block:
            index.add([texts[size]], ids=[size]).search("pilot")
        sizes += [len(call.args[0]) for call in block.call_args_list]
        assert before.search(queries, 10) == earlier
        assert_same_results(index, clone(index).fit(texts[: size + 1]), queries)
    assert sizes[:20] == [2, 3, 4, 1, 2, 3, 8, 1, 2, 3, 12, 1, 2, 3, 16, 1, 2, 3, 4, 1]
    for ours, whole in zip(
        index.search(queries, 99), in_one_block.search(queries, 99), strict=True
    ):
        assert dict(ours) == pytest.approx(dict(whole), abs=0.1)
    with pytest.raises(ValueError, match="id 9 would name more"):
        index.add(["again"], ids=[9])


def test_add_leaves_the_vectors_in_place_and_a_copy_alone():
    index = SimilarityIndex().fit(FAQ).add(["One"])
    vectors, twin = index.vectors_, copy.copy(index)
    assert np.shares_memory(index.add(["A kitten"]).vectors_, vectors)
    twin.add(["A volcano"])
    for each, last in [(index, "A kitten"), (twin, "A volcano")]:
        assert_same_results(each, SimilarityIndex().fit([*FAQ, "One", last]), ["cat", "lava"])


def test_saved_index_names_the_builtin_encoder_and_follows_a_new_one(monkeypatch):
    index = SimilarityIndex().fit(FAQ, ids=list("abcde"))
    saved = pickle.dumps(index)
    assert len(saved) < 10_000
    assert pickle.loads(saved).search("refund") == index.search("refund")
    index.vectors_[:] = 0  # As if another encoder had made them.
    stale = pickle.dumps(index)
    assert not pickle.loads(stale).vectors_.any()
    monkeypatch.setattr("sklearn_sts._search.index.builtin_checksum", lambda: [1, 2])
    assert_same_results(pickle.loads(stale), pickle.loads(saved), ["refund"])
    assert pickle.loads(stale).vectors_.any()
    assert pickle.loads(pickle.dumps(index.remove(list("abcde")))).search("refund") == []


def test_older_index_keeps_its_own_default_encoder_and_scale():
    state = SimilarityIndex().fit(FAQ).__getstate__()
    del state["_checksum"], state["_scoring"]
    index = SimilarityIndex()
    index.__setstate__(
        state | {"encoder_": ContextEncoder(spelling=0).fit(FAQ), "_format_version": 2}
    )
    saved = index.__getstate__()
    assert saved["encoder_"] is index.encoder_
    assert saved["_scoring"]["saturation"] == 1.5


def test_emptied_index_finds_nothing_and_fills_again():
    index = SimilarityIndex().fit(FAQ).remove(range(5))
    assert (index.search("password"), index.find_duplicates()) == ([], [])
    assert_same_results(index.add(FAQ), SimilarityIndex().fit(FAQ), ["password"])


def test_ids_name_rows_and_filters_keep_scores():
    index = SimilarityIndex().fit(FAQ, ids=pd.Series([50, 40, 30, 20, 10]))
    scores = dict(index.search("reset the payment"))
    for among in (
        [30, 20],
        {20, 30},
        np.array([0, 0, 1, 1, 0], bool),
        pd.Series(FAQ).str.len() > 33,
    ):
        assert dict(index.search("reset the payment", 2, among=among)) == {
            row: scores[row] for row in (20, 30)
        }
    assert index.search("password", among=[]) == []
    assert index.add([FAQ[1].lower()], ids=[7]).find_duplicates()[0][:2] == (40, [7])
    assert index.find_duplicates(["", FAQ[0]])[0][:2] == (50, [1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda index: index.add(["x"], ids=["a"]), "id 'a' would name more"),
        (lambda index: index.add(["x"]), "has ids"),
        (lambda index: index.add(["x"], ids=[None]), "missing at row 0"),
        (lambda index: index.add(["x", "y"], ids=["z"]), "1 ids for 2 texts"),
        (lambda index: index.remove(["a", "z"]), "holds 'z'"),
        (lambda index: index.remove("ab"), "in a list"),
        (lambda index: index.search("x", among=[True]), "1 truth values for 5"),
        (lambda index: index.remove([0, 0, 0, 1, 0]), "could be truth values or rows"),
        (lambda index: index.search("x", among=np.ones(5)), "could be truth values or rows"),
        (lambda index: index.remove([True, None, False, False, False]), "mixes truth values"),
        (lambda index: index.remove(pd.Series(True, [4, 2, 0, 1, 3])), "another order"),
        (lambda index: index.search("x", min_score=4), "min_score must be a number up to 1"),
        (lambda index: index.search("x", min_score=np.nan, reranker=len), "min_score must be"),
        (lambda index: index.find_duplicates(threshold=np.nan), "threshold is a cosine"),
    ],
)
def test_bad_change_is_refused_and_changes_nothing(change, message):
    index = SimilarityIndex().fit(FAQ, ids=list("abcde"))
    with pytest.raises((ValueError, TypeError), match=message):
        change(index)
    assert (index.texts_, index.ids_, len(index.vectors_)) == (FAQ, list("abcde"), 5)


def test_series_of_truth_values_is_read_by_its_labels_only_if_they_are_ids():
    chosen = pd.Series([True, False, False], index=list("cab"))
    assert SimilarityIndex().fit(FAQ[:3], ids=list("abc")).remove(chosen).ids_ == ["a", "b"]
    with pytest.raises(ValueError, match="another order"):  # Its labels are positions too.
        SimilarityIndex().fit(FAQ[:3], ids=[2, 0, 1]).remove(chosen.reset_index(drop=True))
    assert SimilarityIndex().fit(FAQ[:2]).remove([0, 1]).texts_ == []


def test_threads_see_whole_states_and_lose_no_change():
    index = SimilarityIndex().fit(FAQ, ids=FAQ)
    expected = [copy.copy(index).search("refund", 9)]
    expected.append(copy.copy(index).add(["A refund"], ids=["x"]).search("refund", 9))
    other = SimilarityIndex().fit(FAQ)

    def change():
        for _ in range(30):
            index.add(["A refund"], ids=["x"]).remove(["x"])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            changes = pool.submit(change)
            assert all(one in expected for one in pool.map(index.search, ["refund"] * 100))
            changes.result()
            list(pool.map(other.add, [[text] for text in TEXTS[:30]]))
    finally:
        sys.setswitchinterval(interval)
    assert sorted(other.texts_) == sorted(FAQ + TEXTS[:30])


@pytest.mark.parametrize(
    "change",
    [
        lambda index: index.fit(FAQ[3:]),
        lambda index: index.add(FAQ[3:]),
        lambda index: index.remove([1]),
    ],
)
def test_interruption_at_any_line_leaves_the_old_state_or_the_new(change):
    start = SimilarityIndex(HashingVectorizer(n_features=64)).fit(FAQ[:3])
    states = [index.search("do you return") for index in (start, change(copy.copy(start)))]
    for n_lines in itertools.count():
        index, lines = copy.copy(start), itertools.count()

        def interrupt(frame, event, _, lines=lines, n_lines=n_lines):
            if event == "line" and next(lines) == n_lines:
                raise KeyboardInterrupt
            return interrupt if frame.f_code.co_filename.endswith(FILES_WITH_STATE) else None

        sys.settrace(interrupt)
        try:
            change(index)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(None)
        assert index.search("do you return") in states
    assert n_lines > 5


def test_duplicates_need_no_word_index(monkeypatch):
    monkeypatch.setattr("sklearn_sts._index.snapshot.WordIndex", None)
    texts = [*FAQ, "How do I reset my pasword", FILLER, FILLER]
    for options in ({}, {"strict": False, "threshold": 0.5}):
        assert SimilarityIndex().fit(texts).find_duplicates(**options) == find_duplicates(
            texts, **options
        )


def test_version_1_index_keeps_the_cosine_and_can_grow():
    index = joblib.load(ROOT / "tests" / "saved" / "v1" / "SimilarityIndex.joblib")
    texts = [*index.texts_, FILLER]
    cosines = cosine_similarity(*map(index.encoder_.transform, (["pilot"], texts)))[0]
    assert dict(index.add([FILLER]).search("pilot", 99)) == pytest.approx(
        dict(enumerate(cosines)), abs=1e-5
    )
    assert clone(index).lexical_weight == 0


@pytest.mark.parametrize("kind", ["prompts", "routes"])
def test_hub_model_by_name_encodes_queries_and_documents_its_own_way(hub, tmp_path, kind):  # noqa: F811
    steps, settings = [static_embedding()], {}
    if kind == "prompts":
        settings["prompts"] = {"query": "query: ", "document": "passage: "}
    else:
        steps = [modules().Router.for_query_document(steps, transformer_steps(tmp_path / "start"))]
    model = save_encoder(hub / "owner" / "tiny", steps, **settings)
    texts = TEXTS[::60]
    cosines = cosine_similarity(model.encode_query(texts[:1]), model.encode_document(texts))[0]
    assert cosines[0] < 0.99
    index = SimilarityIndex("owner/tiny", lexical_weight=0).fit(texts[:3]).add(texts[3:])
    assert dict(index.search(texts[0])) == pytest.approx(dict(enumerate(cosines)), abs=1e-4)
    mixed = dict(
        search(texts[0], texts, encoder=FrozenEstimator(index.encoder_), lexical_weight=0.6)
    )
    assert mixed[0] == pytest.approx(0.6 + 0.4 * cosines[0], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AB-12/c, 3.5", ["ab", "12", "c", "ab12c", "3.5"]),
        ("twenty-five cafés", ["25", "cafes"]),
        ("東京のみち", ["東", "東京", "京", "京の", "京のみ", "のみ", "のみち", "みち"]),
        ("- !", []),
    ],
)
def test_terms_are_words_compounds_and_short_runs(text, expected):
    counts, vocabulary = count_terms(["a-", text])
    assert [vocabulary.strings()[term] for term in counts.indices[1:]] == expected


TOKENS = "one first once half a an and of no two hundred dozen 5 0.50 .5 3.30 p21 mg pm March $ %"


@given(
    st.lists(st.tuples(st.sampled_from(TOKENS.split()), st.sampled_from([" ", " ", ", ", ". "])))
)
def test_short_phrases_are_read_as_the_whole_text_would_be(words):
    text = "".join(itertools.chain(*words))
    assert with_loose_numbers([text]) == rewritten(text, read_quantities(text, True)) + "\0"


def test_leading_terms_count_more_and_asides_half():
    counts, _ = count_terms(["red (old) van (big", "bus"])
    assert counts.data == pytest.approx([1.5, 1.25 / 2, 1 + 1 / 6, 1.125 / 2, 1.5])
