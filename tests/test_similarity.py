"""`similarity` in each size, and with cross-encoders."""

import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conftest import need, need_hub, run_python
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ROOT, TEXTS
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from tiny_models import save_transformer

from sklearn_sts import ContextAlignment, CrossEncoderScore, PretrainedEncoder, similarity
from sklearn_sts._cli.commands import main
from sklearn_sts._context.network import Network
from sklearn_sts._context.pair_facts import figure_facts, spelling_facts
from sklearn_sts._text.reader import with_plain_numbers

DETAILS = pd.read_csv(ROOT / "data" / "changed_details.tsv", sep="\t", dtype=str)
STS_MODEL = "cross-encoder/stsb-distilroberta-base"


@pytest.fixture(params=["builtin", "minilm"], scope="module")
def model(request):
    if request.param == "minilm":
        need_hub("onnxruntime")
    return request.param


def test_a_decisive_detail_scores_low_and_another_form_of_it_high(model):
    same, different = (
        similarity(DETAILS.text, DETAILS[key], model=model) for key in DETAILS.columns[2:]
    )
    assert np.mean(same > different) > 0.85
    assert different.mean() < 2.6 < 3.6 < same.mean()


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("The reading was -40.", "The reading was 40."),
        ("Dissolve 3 mg in water.", "Dissolve 3 g in water."),
        ("Water it once a week.", "Water it twice a week."),
        ("The river rose overnight and flooded the town.", "river"),
    ],
)
def test_signs_units_and_keywords(model, text, changed):
    assert similarity(text, changed, model=model) < 2.8


def test_held_out_rewordings_beat_their_near_misses(model):
    files = sorted((ROOT / "resources" / "rewordings").glob("*.tsv"))
    lines = [line for path in files for line in path.read_text("utf-8").splitlines()[::12]]
    text, same, _, _, different, _ = zip(*(line.split("\t") for line in lines), strict=True)
    assert (
        np.mean(similarity(text, same, model=model) > similarity(text, different, model=model))
        > 0.75
    )


@settings(max_examples=20)
@given(
    st.lists(
        st.sampled_from([*TEXTS[:4], "", "?", "5 кг", "it is " * 150]) | st.text(max_size=9),
        min_size=2,
        max_size=5,
    )
)
def test_a_score_is_symmetric_in_range_and_the_same_alone(model, texts):
    scores = similarity(texts, texts[::-1], model=model)
    alone = [similarity(b, a, model=model) for a, b in zip(texts, texts[::-1], strict=True)]
    np.testing.assert_allclose(scores, alone, atol=2e-3)
    assert ((scores >= 0) & (scores <= 5)).all()


def test_long_texts_keep_the_scale(model):
    first, second = (" ".join(DETAILS[key]) for key in ("text", "same"))
    nearly, reworded, other = similarity(
        first, [first + " That is all.", second, " ".join(TEXTS[:80])], model=model
    )
    assert nearly > 4
    assert reworded > 2.5 > 2 > other


@given(st.permutations("dog man man dog bites bites".split()))
def test_the_same_words_in_another_order_are_not_equal(words):
    text = "dog man man dog bites bites"
    assert (similarity(text, " ".join(words)) == 5) == (words == text.split())
    assert similarity("dog man man dog", "man dog dog man") < 5


def test_each_distinct_text_is_read_once(monkeypatch):
    seen, encode = [], Network.encode_pieces
    monkeypatch.setattr(
        Network, "encode_pieces", lambda self, texts: seen.extend(texts) or encode(self, texts)
    )
    texts = sorted(set(TEXTS))[:70]
    similarity(np.repeat(texts, len(texts)), texts * len(texts))
    assert len(seen) == len(texts)


def test_figures_are_compared_by_value_unit_and_sign():
    texts = ["2 hours and 5 mg", "120 minutes and 5 g", "-3 or 7", "3", "none", "one or two or 3"]
    facts = figure_facts(with_plain_numbers(texts)[1], np.arange(6))
    assert facts[:5].tolist() == [
        [1, 1, 1, 0],
        [1, 1, 1, 0],
        [0, 2, 0, 1],
        [0, 1, 0, 1],
        [0, 0, 0, 0],
    ]


def test_spelling_counts_only_where_words_are_unknown():
    texts = ["кошка спит дома", "кошки спали", "the cat sleeps", "the cats slept"]
    facts = spelling_facts(texts, np.array([0, 0, 1, 1]))
    ngrams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), binary=True).fit_transform(
        texts
    )
    assert facts[0, 2] == pytest.approx(cosine_similarity(ngrams)[0, 1])
    assert not facts[2:].any()


def test_minilm_reads_as_the_encoder_does_and_is_saved_by_name():
    need_hub("onnxruntime")
    pairs = list(zip(TEXTS[:40:10], TEXTS[100:140:10], strict=True))
    feature = ContextAlignment("minilm").fit(pairs)
    columns, vectors = feature.transform(pairs), PretrainedEncoder().fit_transform(pairs)
    # The encoder's mean also holds the two tokens that open and close a text.
    np.testing.assert_allclose(columns[:, 0], np.vecdot(vectors[:, 0], vectors[:, 1]), atol=0.08)
    saved = pickle.dumps(feature)
    assert len(saved) < 10_000_000
    np.testing.assert_array_equal(pickle.loads(saved).transform(pairs), columns)


def test_minilm_runs_without_pytorch():
    need_hub("onnxruntime")
    code = """
        import sys
        from sklearn_sts import similarity
        print(similarity("It is big.", "It is large.", model="minilm") > 4, "torch" in sys.modules)
    """
    assert run_python(code).split() == ["True", "False"]


def test_a_cross_encoder_keeps_its_order_and_takes_the_scale():
    need_hub("sentence_transformers")
    others = [
        "A man plays a guitar.",
        "A man plays a flute.",
        "Stocks fell.",
        "",
        "a man is playing a guitar.",
    ]
    scores = similarity("A man is playing a guitar.", others, model=STS_MODEL)
    own = CrossEncoderScore(STS_MODEL).fit_transform(
        [("A man is playing a guitar.", text) for text in others[:3]]
    )
    np.testing.assert_allclose(scores, [*5 * own[:, 0], 0, 5], atol=0.6)
    assert ContextAlignment(STS_MODEL).get_feature_names_out().tolist() == ["score"]


@pytest.mark.parametrize(
    ("architecture", "n_labels", "reason"),
    [
        ("BertForSequenceClassification", 3, "not one similarity score"),
        ("BertForSequenceClassification", 1, "does not measure whether texts say the same"),
        ("BertModel", 1, "not a cross-encoder"),
    ],
)
def test_other_models_are_refused_with_the_reason(tmp_path, architecture, n_labels, reason):
    need("sentence_transformers")
    with pytest.raises(ValueError, match=reason):
        similarity("a", "b", model=save_transformer(tmp_path, architecture, num_labels=n_labels))


def test_a_reranker_is_refused():
    need_hub("sentence_transformers")
    with pytest.raises(ValueError, match="as a reranker does"):
        similarity("a", "b", model="cross-encoder/ms-marco-MiniLM-L6-v2")


@pytest.mark.parametrize("name", ["builtin", "minilm", STS_MODEL])
def test_the_command_takes_the_same_choices(name):
    if name != "builtin":
        need_hub("onnxruntime", "sentence_transformers")
    done = CliRunner().invoke(
        main, ["score", "-m", name], input="text1,text2\nIt is big.,It is huge.\n"
    )
    assert done.stdout.startswith("text1,text2,similarity")
    assert float(done.stdout.split(",")[-1]) == pytest.approx(
        similarity("It is big.", "It is huge.", model=name), abs=1e-3
    )
