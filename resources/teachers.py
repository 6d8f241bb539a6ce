"""Sentence vectors of the teacher models, computed once and kept on disk."""

import functools

import numpy as np
import torch
from sklearn.preprocessing import normalize
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from resources.cache import stored_by_row
from sklearn_sts._core.batching import equal_length_batches
from sklearn_sts._core.threads import map_chunks

ALL_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PARAPHRASE_MINILM = "sentence-transformers/paraphrase-MiniLM-L6-v2"
REVISIONS = {
    ALL_MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    PARAPHRASE_MINILM: "c9a2bfebc254878aee8c3aca9e6844d5bbb102d1",
}
TOKENS_PER_BATCH, MAX_TOKENS = 600, 128

# Each model's share of the weights. Models of one base can be averaged, and then cost one pass.
Teacher = dict[str, float]


def revisions_of(*teachers: Teacher) -> dict[str, str]:
    return {name: REVISIONS[name] for teacher in teachers for name in teacher}


def in_8_bits(model: torch.nn.Module) -> torch.nn.Module:
    """Change `model` to 8-bit weights. They nearly halve the time, and their noise averages out."""
    return quantize_dynamic(model, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)


@functools.lru_cache(maxsize=1)
def _load(*shares: tuple[str, float]) -> tuple[AutoTokenizer, torch.nn.Module]:
    torch.set_num_threads(1)
    models = [AutoModel.from_pretrained(name, revision=REVISIONS[name]) for name, _ in shares]
    for parameters in zip(*(model.parameters() for model in models), strict=True):
        parameters[0].data = sum(
            share * each.data for (_, share), each in zip(shares, parameters, strict=True)
        )
    name = shares[0][0]
    tokenizer = AutoTokenizer.from_pretrained(name, revision=REVISIONS[name])
    return tokenizer, in_8_bits(models[0])


def _mean_pooled(teacher: Teacher, texts: list[str]) -> np.ndarray:
    tokenizer, model = _load(*teacher.items())
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    vectors = np.empty((len(texts), model.config.hidden_size), dtype=np.float16)

    def encode(batch: np.ndarray) -> None:
        with torch.inference_mode():
            states = model(torch.tensor([ids[row] for row in batch])).last_hidden_state
        vectors[batch] = normalize(states.mean(dim=1).numpy())

    map_chunks(encode, equal_length_batches([len(row) for row in ids], TOKENS_PER_BATCH))
    return vectors


def teacher_vectors(teacher: Teacher, texts: list[str]) -> np.ndarray:
    """Return a unit vector of float16 for each text."""
    model = [teacher, revisions_of(teacher), MAX_TOKENS]
    return stored_by_row("vectors", model, texts, functools.partial(_mean_pooled, teacher))
