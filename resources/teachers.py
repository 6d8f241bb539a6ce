"""Sentence vectors of the teacher models, computed once and kept on disk."""

import functools

import numpy as np
import torch
from joblib import dump, load
from sklearn.preprocessing import normalize
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from examples.common import CACHE
from sklearn_sts._core.batching import equal_length_batches
from sklearn_sts._core.threads import map_chunks

TOKENS_PER_BATCH = 400


def _mean_pooled(name: str, texts: list[str]) -> np.ndarray:
    # 8-bit weights nearly halve the time, and their noise averages out over the corpus.
    torch.set_num_threads(1)
    model = AutoModel.from_pretrained(name).eval()
    model = quantize_dynamic(model, {torch.nn.Linear: per_channel_dynamic_qconfig})
    ids = AutoTokenizer.from_pretrained(name)(texts, truncation=True, max_length=128)["input_ids"]
    vectors = np.empty((len(texts), model.config.hidden_size), dtype=np.float16)

    def encode(batch: np.ndarray) -> None:
        with torch.inference_mode():
            states = model(torch.tensor([ids[row] for row in batch])).last_hidden_state
        vectors[batch] = states.mean(dim=1).numpy()

    map_chunks(encode, equal_length_batches([len(row) for row in ids], TOKENS_PER_BATCH))
    return vectors


@functools.cache
def _stored(model: str) -> dict[str, np.ndarray]:
    (CACHE / model).mkdir(parents=True, exist_ok=True)
    parts = map(load, sorted((CACHE / model).glob("*.joblib")))
    return {text: vector for part in parts for text, vector in zip(*part, strict=True)}


def teacher_vectors(model: str, texts: list[str]) -> np.ndarray:
    """Return one row per text from a mean-pooling sentence-transformers model."""
    known = _stored(model)
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        vectors = _mean_pooled(f"sentence-transformers/{model}", missing)
        dump((missing, vectors), CACHE / model / f"{len(known):08}.joblib")
        known.update(zip(missing, vectors, strict=True))
    return np.array([known[text] for text in texts], dtype=np.float32)


def joined_teachers(shares: dict[str, float], texts: list[str]) -> np.ndarray:
    """Lay several teachers' vectors side by side, each with its share of the cosine."""
    return np.hstack(
        [normalize(teacher_vectors(name, texts)) * share**0.5 for name, share in shares.items()]
    )
