"""Texts of many kinds."""

import numpy as np
import pandas as pd

from sklearn_sts import datasets


def spliced(texts: np.ndarray, n_rows: int, seed: int = 0) -> list[str]:
    """Make any number of texts, few of them alike, from the halves of real ones."""
    words = [text.split() for text in texts.ravel()]
    starts = [" ".join(parts[: len(parts) // 2]) for parts in words]
    ends = [" ".join(parts[len(parts) // 2 :]) for parts in words]
    picks = np.random.default_rng(seed).integers(len(words), size=(n_rows, 2)).tolist()
    return [f"{starts[first]} {ends[second]}" for first, second in picks]


def sentences(n_rows: int, seed: int = 0) -> list[str]:
    """Return news, caption and forum sentences."""
    return spliced(datasets.fetch_stsbenchmark("train").data, n_rows, seed)


def groups(n_rows: int, width: int, seed: int = 0) -> np.ndarray:
    return np.array(sentences(width * n_rows, seed), dtype=object).reshape(n_rows, width)


def everyday_kinds(n_rows: int) -> dict[str, list[str]]:
    """Return real questions, product titles and documents from the data folder's `everyday`."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_json(datasets.get_data_home() / "everyday" / f"{name}.jsonl.gz", lines=True)

    products = read("amazon-google")
    kinds = {
        "banking questions": read("banking77")["text"],
        "medical questions": read("medical-questions")["text2"],
        "product titles": [record["title"] for record in (*products["left"], *products["right"])],
        "scientific abstracts": read("scifact-corpus")["text"],
    }
    rng = np.random.default_rng(0)
    # The distinct texts come in random order, and repeat only where there are too few.
    return {
        kind: np.resize(rng.permutation(np.array(sorted(set(texts)), object)), n_rows).tolist()
        for kind, texts in kinds.items()
    }


def other_kinds(n_rows: int) -> dict[str, list[str]]:
    rng, rare = np.random.default_rng(0), list(datasets.fetch_word_counts())
    news = datasets.fetch_mrpc("train").data.ravel()
    return {
        "long documents": [" ".join(rng.choice(news, 40)) for _ in range(n_rows)],
        "tweets": spliced(datasets.fetch_sts(2014, "tweet-news").data[:, 1], n_rows),
        "rare words": [
            " ".join(rare[at] for at in row) for row in rng.integers(len(rare), size=(n_rows, 10))
        ],
        "Spanish": spliced(datasets.fetch_sts(2017, "track3.es-es").data, n_rows),
        "Arabic": spliced(datasets.fetch_sts(2017, "track1.ar-ar").data, n_rows),
    }
