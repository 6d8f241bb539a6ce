"""Transformers of many families give what their own libraries give, or are refused."""

import pickle
import shutil

import numpy as np
import pytest
from conftest import need
from samples import scored_pairs
from tiny_transformer import tiny_transformer

from sklearn_sts import CrossEncoderScore, PretrainedEncoder, TransformerRegressor

PAIRS, SCORES = scored_pairs(60)
PAIRS[::3, 1] += " The cat eats."  # So that some rows are padded.
PAIRS[1::7, 0] += " [SEP]"  # These tokenisers' "</s>".
MASKING = "albert bert camembert deberta deberta-v2 distilbert electra modernbert mpnet roberta"
FAMILIES = [*MASKING.split(), "xlm-roberta", "bart", "convbert", "t5", "xlnet"]


def regressor(folder, **options):
    return TransformerRegressor(
        folder, directional=True, device="cpu", **{"max_epochs": 0, **options}
    )


def logits_one_by_one(folder):
    transformers = need("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    outputs = (model(**tokenizer(*pair, return_tensors="pt")) for pair in PAIRS)
    return np.vstack([output.logits.detach().numpy() for output in outputs])


@pytest.mark.parametrize("family", FAMILIES)
def test_start_is_the_best_mix_of_what_the_model_gives_each_pair_alone(family):
    folder = tiny_transformer(family, dropout=0.0)
    logits = logits_one_by_one(folder)
    y = logits @ [1, -3, 0.5]
    inputs = np.column_stack([logits, np.ones(len(y))])
    ridge = np.linalg.solve(inputs.T @ inputs + np.eye(4) / 2, inputs.T @ (y - y.mean()))
    expected = np.clip(inputs @ ridge + y.mean(), y.min(), y.max())
    predicted = regressor(folder).fit(PAIRS, y).predict(PAIRS)
    np.testing.assert_allclose(predicted, expected, atol=0.01 * y.std())
    mix = np.linalg.lstsq(inputs, predicted)[0]
    assert np.abs(predicted - inputs @ mix).max() < 0.01 * predicted.std()


@pytest.mark.parametrize("family", ["bart", "deberta", "modernbert", "t5", "xlnet"])
def test_training_in_bfloat16_gives_a_model_that_ignores_its_batch(family, monkeypatch):
    folder = tiny_transformer(family)
    monkeypatch.setattr("sklearn_sts._neural.training.has_fast_bfloat16", lambda device: True)
    model = regressor(folder, max_epochs=1, learning_rate=0.01).fit(PAIRS, SCORES)
    alone = [model.predict([pair])[0] for pair in PAIRS[:9]]
    assert np.ptp(alone) > 0.01
    np.testing.assert_allclose(model.predict(PAIRS)[:9], alone, atol=1e-4)


@pytest.mark.parametrize("family", ["bart", "t5"])
def test_cross_encoder_reads_a_literal_end_mark(family):
    folder = tiny_transformer(family)
    reference = need("sentence_transformers").CrossEncoder(folder, device="cpu")
    expected = reference.predict(PAIRS.tolist(), batch_size=1, apply_softmax=True)
    np.testing.assert_allclose(CrossEncoderScore(folder).fit_transform(PAIRS), expected, atol=1e-5)


@pytest.mark.parametrize("kind", [PretrainedEncoder, CrossEncoderScore, regressor])
@pytest.mark.parametrize("family", ["bert", "roberta", "t5"])
def test_folder_without_a_tokeniser_is_refused(tmp_path, family, kind):
    need("sentence_transformers")
    if need("transformers").__version__.startswith("4."):
        pytest.skip("transformers 4 raises errors of its own")
    no_tokens = shutil.ignore_patterns("*token*")
    folder = shutil.copytree(tiny_transformer(family), tmp_path / "model", ignore=no_tokens)
    with pytest.raises(ValueError, match="has no tokeniser"):
        kind(folder).fit(PAIRS, SCORES)


def test_tokeniser_that_runs_two_texts_together_is_refused(tmp_path):
    folder = shutil.copytree(tiny_transformer(), tmp_path / "model")
    tokenizer = need("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.post_processor = need("tokenizers.processors").ByteLevel()  # As in GPT-2.
    tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.raises(ValueError, match="separator between two texts"):
        regressor(folder).fit(PAIRS, SCORES)


def test_cross_encoder_is_not_tuned_without_its_head(tmp_path):
    library, steps = need("sentence_transformers"), need("tiny_models").modules()
    library.CrossEncoder(tiny_transformer()).save(str(tmp_path / "plain"), create_model_card=False)
    regressor(tmp_path / "plain").fit(PAIRS, SCORES)
    head = steps.Dense(16, 1, module_output_name="scores")
    dense = [steps.Transformer(tiny_transformer(n_labels=0)), steps.Pooling(16), head]
    library.CrossEncoder(modules=dense).save(str(tmp_path / "dense"), create_model_card=False)
    with pytest.raises(ValueError, match=r"\['Pooling', 'Dense'\], which would be lost"):
        regressor(tmp_path / "dense").fit(PAIRS, SCORES)


def test_model_that_is_rebuilt_otherwise_is_refused():
    model = regressor(tiny_transformer("modernbert"), max_epochs=1, learning_rate=0.01)
    saved = pickle.dumps(model.fit(PAIRS, SCORES))
    np.testing.assert_array_equal(pickle.loads(saved).predict(PAIRS), model.predict(PAIRS))
    # Another release of transformers passes over settings that it knows by other names.
    misread = pickle.loads(saved)
    del misread.config_["local_attention"]
    with pytest.raises(ValueError, match="does not give the outputs that it gave"):
        misread.predict(PAIRS)
    older = pickle.loads(saved)
    del older.probe_
    older.config_["transformers_version"] = "99.0"
    with pytest.warns(UserWarning, match="saved with transformers 99.0"):
        older.predict(PAIRS)
