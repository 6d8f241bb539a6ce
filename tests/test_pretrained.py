import pickle

import numpy as np
import pytest
from conftest import need, need_hub, run_python
from samples import TEXTS
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_sts import CrossEncoderScore, PretrainedEncoder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLE = [*TEXTS[::40], "", "Café 中文 🙂", TEXTS[0], " ".join(TEXTS[:20])]


@pytest.fixture(scope="module")
def reference():
    need_hub("onnxruntime")
    return need("sentence_transformers").SentenceTransformer(MODEL, device="cpu")


@pytest.mark.parametrize(("precision", "least"), [("float32", 0.999), ("int8", 0.95)])
def test_onnx_gives_sentence_transformers_vectors(reference, precision, least):
    encoder = PretrainedEncoder(precision=precision)
    ours = encoder.fit_transform(SAMPLE)
    assert encoder.backend_ == "onnx"
    assert np.einsum("ij,ij->i", ours, reference.encode(SAMPLE)).min() > least


def test_folder_keeps_its_prompt_and_is_checked_or_embedded(reference, tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "prompts", {"query": "question: "})
    reference.save(str(tmp_path / "model"))
    linked, embedded = (
        PretrainedEncoder(tmp_path / "model", prompt_name="query", embed_model=embed).fit(SAMPLE)
        for embed in (False, True)
    )
    expected = reference.encode(SAMPLE, prompt_name="query")
    np.testing.assert_allclose(linked.transform(SAMPLE), expected, atol=1e-5)
    (tmp_path / "model" / "config.json").write_text("{}")
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(embedded)).transform(SAMPLE), expected, atol=1e-5
    )
    with pytest.raises(ValueError, match=r"config\.json of the model"):
        pickle.loads(pickle.dumps(linked)).transform(SAMPLE)


def test_text_past_the_limit_still_counts():
    need_hub("onnxruntime")
    start = "The farmer washes the horse. " * 50
    texts = [start, start + "Interest rates and bond markets fell. " * 60]
    assert cosine_similarity(PretrainedEncoder().fit_transform(texts))[0, 1] < 0.9
    assert (
        cosine_similarity(PretrainedEncoder(long_texts="truncate").fit_transform(texts))[0, 1]
        > 0.9999
    )
    with pytest.raises(ValueError, match="Text 1 has"):
        PretrainedEncoder(long_texts="error").fit_transform(["a", start])


def test_each_text_is_encoded_once(tmp_path, monkeypatch):
    need_hub("onnxruntime")
    first, second = (PretrainedEncoder(cache_dir=tmp_path).fit(["a"]) for _ in range(2))
    seen, run = [], PretrainedEncoder._run
    monkeypatch.setattr(
        PretrainedEncoder,
        "_run",
        lambda self, texts, *more: seen.extend(texts) or run(self, texts, *more),
    )
    vectors = first.transform(["b", "c", "b"])
    np.testing.assert_array_equal(second.transform(["c", "d"])[0], vectors[1])
    assert seen == ["b", "c", "d"]


def test_default_model_runs_without_torch():
    need_hub("onnxruntime")
    code = """
        import sys, sklearn_sts
        sklearn_sts.PretrainedEncoder().fit_transform(["a"])
        print("torch" in sys.modules)
    """
    assert run_python(code).strip() == "False"


def test_cross_encoder_equals_sentence_transformers():
    need_hub("sentence_transformers")
    feature, pairs = (
        CrossEncoderScore(directional=True),
        [(TEXTS[0], TEXTS[1]), ("A man sings.", "A person is singing.")],
    )
    expected = (
        need("sentence_transformers").CrossEncoder(feature.model, device="cpu").predict(pairs)
    )
    np.testing.assert_allclose(feature.fit_transform(pairs)[:, 0], expected, atol=1e-4)
