import json
import pickle

import numpy as np
import pytest
from conftest import need, need_hub, run_python
from samples import TEXTS
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity
from tiny_models import WIDTH, modules, save_encoder, static_embedding, transformer_steps
from tiny_models import hub as hub  # A fixture.

from sklearn_sts import CosineClozeClassifier, PairCosine, PretrainedEncoder, RNNClozeClassifier
from sklearn_sts._core.hub_download import download
from sklearn_sts._hub.backends import TorchBackend, suits_onnx
from sklearn_sts._hub.vector_cache import cached_vectors

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLE = [*TEXTS[::40], "", "Café 中文 🙂", TEXTS[0], " ".join(TEXTS[:20])]
SHORT = SAMPLE[:-1]
BOTH_PROMPTS = {"query": "query: ", "document": "passage: "}


def assert_same_vectors(ours, theirs):
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def assert_agrees(encoder, reference, texts=SHORT, **options):
    assert_same_vectors(encoder.transform(texts), reference.encode(texts, **options))
    assert_same_vectors(encoder.encode_query(texts), reference.encode_query(texts, **options))
    assert_same_vectors(encoder.encode_document(texts), reference.encode_document(texts, **options))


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


@pytest.mark.parametrize(
    ("kind", "X", "method"),
    [
        (PairCosine, np.reshape(TEXTS[:12], (-1, 2)), "predict"),
        (CosineClozeClassifier, np.reshape(TEXTS[:20], (-1, 5)), "score_endings"),
        (RNNClozeClassifier, np.reshape(TEXTS[:20], (-1, 5)), "score_endings"),
    ],
)
def test_encoder_may_be_a_name_or_a_folder(hub, kind, X, method):
    need("skorch")
    folder = hub / "owner" / "static"
    save_encoder(folder, [static_embedding()])
    expected = getattr(kind(PretrainedEncoder(folder)).fit(X), method)(X)
    for encoder in ("owner/static", folder):
        np.testing.assert_array_equal(getattr(clone(kind(encoder)).fit(X), method)(X), expected)


def test_each_text_is_encoded_once(tmp_path, monkeypatch):
    save_encoder(tmp_path / "model", [static_embedding()])
    first, second = (
        PretrainedEncoder(tmp_path / "model", cache_dir=tmp_path).fit(["a"]) for _ in range(2)
    )
    seen, encode = [], TorchBackend.encode

    def spy(self, texts, **options):
        seen.extend(texts)
        return encode(self, texts, **options)

    monkeypatch.setattr(TorchBackend, "encode", spy)
    vectors = first.transform(["cat", "dog", "cat"])
    np.testing.assert_array_equal(second.transform(["dog", "maps"])[0], vectors[1])
    assert seen == ["cat", "dog", "maps"]


@pytest.mark.parametrize("kept_bytes", [50, 4096, 6000, -4096, -3000, -1])
def test_cut_cache_starts_again(tmp_path, rng, kept_bytes):
    vectors, path = rng.normal(size=(40, 384)).astype(np.float32), tmp_path / "vectors.sqlite"
    texts = [str(row) for row in range(40)]
    cached_vectors(path, texts, lambda missing: vectors)
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.warns(UserWarning, match=r"vectors\.sqlite was damaged"):
        np.testing.assert_array_equal(cached_vectors(path, texts, lambda missing: vectors), vectors)
    np.testing.assert_array_equal(cached_vectors(path, texts, encode=None), vectors)


def test_unusable_cache_is_named(tmp_path):
    with pytest.raises(OSError, match=f"Cannot keep vectors in .*{tmp_path.name}"):
        cached_vectors(tmp_path, ["a"], encode=None)


def test_default_model_runs_without_torch():
    need_hub("onnxruntime")
    code = """
        import sys, sklearn_sts
        sklearn_sts.PretrainedEncoder().fit_transform(["a"])
        print("torch" in sys.modules)
    """
    assert run_python(code).strip() == "False"


@pytest.mark.parametrize(("precision", "tolerance"), [("int8", 1e-6), ("bfloat16", 0.002)])
def test_cosine_does_not_depend_on_the_batch(reference, precision, tolerance):
    encoder = PretrainedEncoder(precision=precision).fit(["a"])
    together = encoder.transform(TEXTS[::10])[:6]
    alone = np.vstack([encoder.transform([text]) for text in TEXTS[:60:10]])
    np.testing.assert_allclose(
        cosine_similarity(alone), cosine_similarity(together), atol=tolerance
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"prompts": BOTH_PROMPTS},
        {"prompts": {"query": "query: ", "passage": "passage: "}},
        {"prompts": {"topic": "topic: "}, "default_prompt_name": "topic"},
        {"prompts": BOTH_PROMPTS, "default_prompt_name": "query", "truncate_dim": 5},
    ],
)
def test_prompts_and_width_are_those_of_sentence_transformers(tmp_path, settings):
    model = save_encoder(tmp_path / "model", transformer_steps(tmp_path / "start"), **settings)
    encoder = PretrainedEncoder(tmp_path / "model", cache_dir=tmp_path).fit(["a"])
    assert_agrees(encoder, model)
    assert encoder.encode_query([]).shape == (0, settings.get("truncate_dim", WIDTH))


@pytest.mark.parametrize(
    "option", [{"prompt": "topic: "}, {"prompt": ""}, {"prompt_name": "query"}]
)
def test_given_prompt_applies_to_every_text(tmp_path, option):
    model = save_encoder(tmp_path, [static_embedding()], prompts=BOTH_PROMPTS)
    assert_agrees(PretrainedEncoder(tmp_path, **option).fit(["a"]), model, **option)


def test_onnx_follows_saved_prompts_width_and_length(reference, tmp_path):
    reference.save(str(tmp_path), create_model_card=False)
    weights = need("huggingface_hub").hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    (tmp_path / "model.onnx").symlink_to(weights)
    for name, changes in {
        "config_sentence_transformers.json": {"prompts": BOTH_PROMPTS, "truncate_dim": 64},
        "sentence_bert_config.json": {"max_seq_length": 16},
    }.items():
        saved = json.loads((tmp_path / name).read_text())
        (tmp_path / name).write_text(json.dumps(saved | changes))
    encoder = PretrainedEncoder(tmp_path, long_texts="truncate").fit(["a"])
    assert (encoder.backend_, encoder.n_features_out_) == ("onnx", 64)
    assert_agrees(encoder, type(reference)(str(tmp_path), device="cpu"), SAMPLE)
    # A version 1 file ignored truncate_dim, and what follows it in a pipeline needs that width.
    old = PretrainedEncoder.__new__(PretrainedEncoder)
    old.__setstate__(encoder.__getstate__() | {"_format_version": 1, "n_features_out_": 384})
    assert_same_vectors(old.transform(TEXTS[:3]), reference.encode(TEXTS[:3]))


@pytest.mark.parametrize(
    ("architecture", "suits"), [("BertModel", True), ("BertForMaskedLM", False)]
)
def test_onnx_file_of_a_model_with_a_head_is_not_pooled(tmp_path, architecture, suits):
    (tmp_path / "tokenizer.json").touch()
    (tmp_path / "config.json").write_text(json.dumps({"architectures": [architecture]}))
    assert suits_onnx(tmp_path) == suits


def save_router(folder, **options):
    router = modules().Router.for_query_document(
        [static_embedding()], transformer_steps(folder.with_name("start")), **options
    )
    return save_encoder(folder, [router, modules().Normalize()])


def test_router_sends_queries_and_documents_their_own_ways(hub, tmp_path):
    model = save_router(hub / "owner" / "router")
    encoder = PretrainedEncoder("owner/router", cache_dir=tmp_path).fit(["a"])
    assert_agrees(encoder, model)
    assert not np.allclose(encoder.encode_query(SHORT), encoder.encode_document(SHORT), atol=0.1)
    # Only the route for documents has a limit.
    encoder = PretrainedEncoder("owner/router", long_texts="error").fit(["a"])
    assert_same_vectors(encoder.encode_query(SAMPLE), model.encode_query(SAMPLE))
    with pytest.raises(ValueError, match=f"Text {len(SHORT)} has"):
        encoder.encode_document(SAMPLE)


def test_first_long_text_is_refused_before_any_is_encoded(tmp_path, monkeypatch):
    save_router(tmp_path / "model")
    encoder = PretrainedEncoder(tmp_path / "model", long_texts="error").fit(["a"])
    monkeypatch.setattr("sklearn_sts._encoders.pretrained._TEXTS_PER_BLOCK", 2)
    monkeypatch.setattr(TorchBackend, "encode", None)
    with pytest.raises(ValueError, match="Text 3 has"):
        encoder.encode_document(["cat", "dog", "cat", "cat " * 900, "cat " * 800])


def test_router_without_a_default_route_serves_for_search(tmp_path):
    model = save_router(tmp_path / "model", default_route=None, allow_empty_key=False)
    encoder = PretrainedEncoder(tmp_path / "model").fit(["a"])
    assert_same_vectors(encoder.encode_query(SHORT), model.encode_query(SHORT))
    with pytest.raises(ValueError, match="Could not determine route"):
        encoder.transform(SHORT)


def test_static_model_with_a_dense_step_reads_texts_whole(hub):
    folder = hub / "sentence-transformers" / "static"
    model = save_encoder(folder, [static_embedding(), modules().Dense(WIDTH, 6)])
    # Older repositories hold some steps in PyTorch's own format.
    (folder / "1_Dense" / "model.safetensors").unlink()
    need("torch").save(model[1].state_dict(), folder / "1_Dense" / "pytorch_model.bin")
    assert_agrees(PretrainedEncoder("static").fit(["a"]), model, [*SAMPLE, " ".join(TEXTS)])


def test_model2vec_folder(tmp_path, rng):
    tokenizer = static_embedding().tokenizer
    rows = rng.normal(size=(tokenizer.get_vocab_size(), 8)).astype(np.float32)
    model = need("model2vec").StaticModel(rows, tokenizer, normalize=True)
    model.save_pretrained(tmp_path)
    assert_same_vectors(PretrainedEncoder(tmp_path).fit_transform(TEXTS), model.encode(TEXTS))


def test_bare_name_may_be_the_hubs_own_or_unknown(hub):
    model = save_encoder(hub / "early-model", [static_embedding()])
    assert_agrees(PretrainedEncoder("early-model").fit(["a"]), model)
    with pytest.raises(FileNotFoundError, match="'sentence-transformers/absent' could be fetched"):
        PretrainedEncoder("absent").fit(["a"])


def test_windows_are_weighted_by_length(tmp_path):
    model = save_encoder(tmp_path / "model", transformer_steps(tmp_path / "start"))
    halves = [" ".join(TEXTS[:5]), " ".join(TEXTS[-5:])]  # 30 tokens each, where 46 fit.
    vectors = model.encode(halves)
    mean = vectors.mean(axis=0)
    expected = mean * np.linalg.norm(vectors, axis=1).mean() / np.linalg.norm(mean)
    ours = PretrainedEncoder(tmp_path / "model").fit_transform([" ".join(halves), halves[0]])
    assert_same_vectors(ours, [expected, vectors[0]])


def test_model_cached_by_sentence_transformers_loads_offline(reference, tmp_path, monkeypatch):
    client, constants = need("huggingface_hub"), need("huggingface_hub.constants")
    cache, expected = str(tmp_path / "cache"), reference.encode(SHORT)
    type(reference)(MODEL, device="cpu", cache_folder=cache)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def check():
        download.cache_clear()
        encoder = PretrainedEncoder("all-MiniLM-L6-v2").fit(["a"])
        assert encoder.backend_ == "torch"
        assert_same_vectors(pickle.loads(pickle.dumps(encoder)).transform(SHORT), expected)

    try:
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
        download.cache_clear()
        # The second wording is that of huggingface_hub 0.30.
        with pytest.raises(FileNotFoundError, match=r"cached snapshot|files in the local cache"):
            PretrainedEncoder().fit(["a"])
        monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", cache)
        check()
        monkeypatch.delenv("SENTENCE_TRANSFORMERS_HOME")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
        check()
        # Once the cache lists the repository, the client knows that it is incomplete.
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        client.snapshot_download(MODEL, allow_patterns="config.json", cache_dir=cache)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        check()
    finally:
        download.cache_clear()
