"""Encoders and vector files against model2vec, WordLlama, sentence-transformers and gensim."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
import polars as pl
from measure import compare, duration, seconds, seconds_and_memory
from peers import load_model2vec, load_wordllama

from sklearn_sts import (
    ContextEncoder,
    PretrainedEncoder,
    SIFTransformer,
    WordVectors,
    datasets,
    similarity,
)
from sklearn_sts._vectors.sources import BUILTIN


def model2vec_seconds(texts: object) -> float:
    """Return model2vec's time at its best batch size, by its own batching or by ours."""
    encode, n_rows = load_model2vec().encode, len(texts)

    def in_calls(size: int) -> object:
        listed = texts if isinstance(texts, list) else texts.to_list()
        # It is spared the cost of joining the batches into one array.
        return [encode(listed[at : at + size], max_length=None) for at in range(0, n_rows, size)]

    sizes = {min(size, n_rows) for size in (250, 1000, 4000, 9000, n_rows)}
    return min(seconds(lambda size=size: in_calls(size)) for size in sizes)


def static(stories: np.ndarray) -> None:
    bulk = stories.ravel().tolist()
    encoder = SIFTransformer().fit(bulk[:5000])
    encoder.transform(bulk[:5000])
    memory = seconds_and_memory(lambda: encoder.transform(bulk))[1]
    table = BUILTIN.stat().st_size / 2**20
    note = f"peak {(memory + table) / (len(bulk) * 1024 / 2**20 + table):.2f}x output + table"
    ours = seconds(lambda: encoder.transform(bulk), at_least=10)
    compare(f"SIF, {len(bulk):,} story sentences", ours, "model2vec", model2vec_seconds(bulk), note)
    compare(
        "The same", ours, "WordLlama", seconds(lambda: load_wordllama().embed(bulk), at_least=1)
    )
    for n_rows in (100, 10_000):
        plain = inputs.sentences(n_rows)
        kinds = {
            **inputs.everyday_kinds(n_rows),
            **inputs.other_kinds(n_rows),
            "sentences in pandas": pd.Series(plain),
            "sentences in polars": pl.Series(plain),
        }
        for kind, texts in kinds.items():
            compare(
                f"SIF, {n_rows:,} rows of {kind}",
                seconds(lambda texts=texts: encoder.transform(texts)),
                "model2vec",
                model2vec_seconds(texts),
            )

    few, encode = inputs.sentences(200), load_model2vec().encode
    single = seconds(lambda: [encode(text) for text in few]) / 200
    compare(
        "SIF, one sentence",
        seconds(lambda: [encoder.transform([text]) for text in few]) / 200,
        "model2vec",
        single,
    )


def matrix_products(encoder: ContextEncoder, texts: list[str]) -> None:
    """Compare the encoder's whole time with that of as many operations in one large product."""
    weights, n_pieces = encoder.weights_, len(encoder.vectors_.lookup.tokenize(texts).ids)
    per_piece = sum(weights[name].size for name in ("expand", "contract", "correct"))
    per_text = sum(weights[name].size for name in ("from_mean", "from_wide", "from_corrections"))
    n_products = n_pieces * per_piece + len(texts) * per_text
    square = np.ones((2048, 2048), np.float32)
    rate = len(square) ** 3 / seconds(lambda: square @ square, at_least=5)
    compare(
        f"`{encoder}`, {len(texts):,} story sentences",
        seconds(lambda: encoder.transform(texts)),
        "its matrix products alone, at NumPy's best rate",
        n_products / rate,
        f"that rate is {2 * rate / 1e9:.0f} GFLOP/s",
    )


def context(stories: np.ndarray) -> None:
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(PretrainedEncoder().model, device="cpu")
    encoder = ContextEncoder().fit(["warm up"])
    for kind, texts in {
        "story sentences": stories.ravel()[:20_000].tolist(),
        **inputs.everyday_kinds(5000),
    }.items():
        sample = texts[:: 1 + sum(map(len, texts)) // 60_000]  # The peer would take minutes on all.
        compare(
            f"`ContextEncoder`, {kind}, per text",
            seconds(lambda texts=texts: encoder.transform(texts)) / len(texts),
            "sentence-transformers",
            seconds(lambda sample=sample: peer.encode(sample), at_least=1) / len(sample),
        )
    for each in (encoder, ContextEncoder(spelling=0).fit(["warm up"])):
        matrix_products(each, stories.ravel()[:20_000].tolist())
    pairs = datasets.fetch_stsbenchmark("train").data
    few_pairs = pairs[::8]
    cosine = seconds(lambda: peer.encode(few_pairs.ravel().tolist()), at_least=1) / len(few_pairs)
    for model, some in {"builtin": pairs, "minilm": few_pairs}.items():
        score = functools.partial(similarity, model=model)
        score(*some[0])
        for job, first in {
            "STS Benchmark": some[:, 0],
            "one text against many": some[0, 0],
        }.items():
            ours = seconds(functools.partial(score, first, some[:, 1])) / len(some)
            compare(
                f'`similarity`, "{model}", {job}, per pair',
                ours,
                "sentence-transformers, two texts",
                cosine,
            )
    few = inputs.sentences(100)
    single = seconds(lambda: [peer.encode(text) for text in few]) / len(few)
    ours = seconds(lambda: [encoder.transform([text]) for text in few]) / len(few)
    compare("`ContextEncoder`, one sentence", ours, "sentence-transformers", single)
    ours = seconds(lambda: list(map(similarity, few, few[::-1]))) / len(few)
    compare("`similarity`, one pair", ours, "sentence-transformers, one sentence", single)


def transformer(stories: np.ndarray) -> None:
    from sentence_transformers import SentenceTransformer

    texts, peer = (
        inputs.sentences(3000),
        SentenceTransformer(PretrainedEncoder().model, device="cpu"),
    )
    theirs = seconds(lambda: peer.encode(texts))
    for precision in ("float32", "int8"):
        encoder = PretrainedEncoder(precision=precision, verbose=False).fit(texts)
        ours = seconds(lambda encoder=encoder: encoder.transform(texts))
        compare(
            f"`PretrainedEncoder`, {precision}, 3,000 sentences",
            ours,
            "sentence-transformers",
            theirs,
        )


def loading(stories: np.ndarray) -> None:
    from gensim.models import KeyedVectors

    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "glove.txt"), np.random.default_rng(0).normal(0, 0.4, (1000, 300))
        values = [" ".join(f"{value:.5g}" for value in row) for row in rows]
        path.write_text("".join(f"word{row} {values[row % 1000]}\n" for row in range(100_000)))
        headed = Path(folder, "headed.txt")  # gensim reads a file with no header twice.
        headed.write_text("100000 300\n" + path.read_text())
        theirs = seconds(lambda: KeyedVectors.load_word2vec_format(headed), at_least=1)
        os.environ["SKLEARN_STS_CACHE"] = folder
        ours = seconds(lambda: (path.touch(), WordVectors.load(path)))
        again = (
            "import sys, time; from sklearn_sts import WordVectors; start = time.time();"
            "WordVectors.load(sys.argv[1]); print(time.time() - start)"
        )
        reopening = float(subprocess.check_output([sys.executable, "-c", again, path]))
        del os.environ["SKLEARN_STS_CACHE"]
    compare(
        "Loading 100,000 GloVe rows from text",
        ours,
        "gensim",
        theirs,
        f"a later process opens them in {duration(reopening)}",
    )
