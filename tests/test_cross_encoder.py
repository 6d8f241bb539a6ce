import pickle

import numpy as np
import pytest
from conftest import need, need_hub
from samples import TEXTS
from scipy.special import expit
from tiny_models import WIDTH, modules, save_encoder, save_transformer, transformer_steps
from tiny_models import hub as hub  # A fixture.

from sklearn_sts import CrossEncoderScore

PAIRS = [*zip(TEXTS[:70:10], TEXTS[100::35], strict=True), ("The cat", TEXTS[5])]
REVERSED = [pair[::-1] for pair in PAIRS]
CHAT_TEMPLATE = "{% for turn in messages %}topic : {{ turn['content'] }} {% endfor %}yes : no :"


def reference(folder):
    return need("sentence_transformers").CrossEncoder(str(folder), device="cpu")


def save_classifier(folder, num_labels=1):
    return save_transformer(folder, "BertForSequenceClassification", num_labels=num_labels)


def save_dense_head(folder):
    steps = transformer_steps(folder / "start")
    head = modules().Dense(WIDTH, 1, activation_function=None, module_output_name="scores")
    model = need("sentence_transformers").CrossEncoder(modules=[*steps, head], device="cpu")
    model.save(str(folder), create_model_card=False)


def save_language_model(folder):
    return save_transformer(folder, "LlamaForCausalLM", chat_template=CHAT_TEMPLATE)


def save_logit_score_head(folder):
    reference(save_language_model(folder / "start")).save(str(folder), create_model_card=False)


@pytest.mark.parametrize(
    "save", [save_classifier, save_dense_head, save_language_model, save_logit_score_head]
)
def test_every_kind_of_head_gives_sentence_transformers_scores(hub, save):
    save(hub / "owner" / "model")
    expected = reference(hub / "owner" / "model").predict(PAIRS)
    assert expected.std() > 0.01
    feature = CrossEncoderScore("owner/model").fit(PAIRS)
    assert feature.get_feature_names_out().tolist() == ["cross_encoder"]
    np.testing.assert_allclose(feature.transform(PAIRS), expected[:, None], atol=1e-5)
    np.testing.assert_allclose(feature.transform(PAIRS[:1])[0], expected[0], atol=1e-5)


def test_three_labels_give_three_probabilities_of_the_pair_as_given(tmp_path):
    folder = save_classifier(tmp_path, num_labels=3)
    feature = CrossEncoderScore(folder).fit(PAIRS)
    expected = reference(folder).predict(PAIRS, apply_softmax=True)
    np.testing.assert_allclose(feature.transform(PAIRS), expected, atol=1e-5)
    assert feature.get_feature_names_out()[2] == "cross_encoder_LABEL_2"


@pytest.mark.parametrize(
    ("name", "directional", "averages"),
    [
        ("stsb-tiny", "auto", True),
        ("quora-tiny", "auto", True),
        ("ms-marco-tiny", "auto", False),
        ("nli-tiny", "auto", False),
        ("stsb-tiny", True, False),
        ("ms-marco-tiny", False, True),
    ],
)
def test_both_orders_are_averaged_only_for_symmetric_tasks(hub, name, directional, averages):
    model = reference(save_classifier(hub / "cross-encoder" / name))
    given, turned = model.predict(PAIRS), model.predict(REVERSED)
    assert np.abs(given - turned).max() > 0.01
    scores = CrossEncoderScore(name, directional=directional).fit_transform(PAIRS)[:, 0]
    np.testing.assert_allclose(scores, (given + turned) / 2 if averages else given, atol=1e-5)


def test_version_1_file_still_averages(tmp_path):
    feature = CrossEncoderScore(save_classifier(tmp_path), directional=False).fit(PAIRS)
    state = feature.__getstate__() | {"_format_version": 1}
    del state["directional_"]
    old = CrossEncoderScore.__new__(CrossEncoderScore)
    old.__setstate__(state)
    old = pickle.loads(pickle.dumps(old))
    np.testing.assert_allclose(old.transform(REVERSED), feature.transform(PAIRS))


def test_model_without_a_head_is_refused(tmp_path):
    save_encoder(tmp_path / "encoder", transformer_steps(tmp_path / "plain"))
    for name in ("encoder", "plain"):
        with pytest.raises(ValueError, match=f"{name} is not a cross-encoder"):
            CrossEncoderScore(tmp_path / name).fit(PAIRS)


def test_cut_pair_is_named(tmp_path):
    folder, pairs = save_classifier(tmp_path), [PAIRS[0], (TEXTS[0], " ".join(TEXTS[:20]))]
    with pytest.warns(UserWarning, match=r"Rows \[1\] were cut"):
        scores = CrossEncoderScore(folder).fit_transform(pairs)
    np.testing.assert_allclose(scores[:, 0], reference(folder).predict(pairs), atol=1e-5)


def test_real_reranker_gives_the_order_of_rank():
    need_hub("sentence_transformers")
    name, query = "cross-encoder/ms-marco-MiniLM-L6-v2", "who washes shoes"
    documents = TEXTS[::17]
    ranking = reference(name).rank(query, documents)
    scores = CrossEncoderScore(name).fit_transform([(query, text) for text in documents])[:, 0]
    order = [match["corpus_id"] for match in ranking]
    assert np.argsort(-scores).tolist() == order
    np.testing.assert_allclose(scores[order], expit([m["score"] for m in ranking]), rtol=1e-3)
