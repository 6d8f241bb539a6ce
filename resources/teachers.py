"""Sentence vectors of the teacher models, computed once and kept on disk."""

import os
from pathlib import Path

import numpy as np
import torch
from joblib import dump, load
from transformers import AutoModel, AutoTokenizer

WORK = Path(os.environ.get("SKLEARN_STS_BUILD", Path(__file__).parent / "downloads"))
TOKENS_PER_BATCH = 3072
TEXTS_PER_FILE = 40_000


def _mean_pooled(name: str, texts: list[str]) -> np.ndarray:
    # bfloat16 on equal-length batches is about four times as fast as the usual route.
    model = AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval()
    ids = AutoTokenizer.from_pretrained(name)(texts, truncation=True, max_length=128)["input_ids"]
    lengths = np.array([len(row) for row in ids])
    vectors = np.empty((len(texts), model.config.hidden_size), dtype=np.float16)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(
            rows, min(len(rows), 1 + len(rows) * length // TOKENS_PER_BATCH)
        ):
            with torch.inference_mode():
                states = model(torch.tensor([ids[row] for row in batch])).last_hidden_state
            vectors[batch] = states.float().mean(dim=1).numpy()
    return vectors


def teacher_vectors(model: str, texts: list[str]) -> np.ndarray:
    """Return one row per text from a mean-pooling sentence-transformers model."""
    folder = WORK / model
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.joblib")):
        known.update(zip(*load(path), strict=True))
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(missing), TEXTS_PER_FILE):
        chunk = missing[start : start + TEXTS_PER_FILE]
        vectors = _mean_pooled(f"sentence-transformers/{model}", chunk)
        dump((chunk, vectors), folder / f"{len(known):08}.joblib")
        known.update(zip(chunk, vectors, strict=True))
        print(f"{model}: {start + len(chunk)} of {len(missing)}", flush=True)
    return np.array([known[text] for text in texts])
