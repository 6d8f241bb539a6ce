"""Public benchmarks, and readers for your own files."""

from sklearn_sts.datasets._benchmarks import (
    fetch_mrpc,
    fetch_semeval2017,
    fetch_sick,
    fetch_snli,
    fetch_sts,
    fetch_stsbenchmark,
    fetch_word_counts,
    sts_subsets,
)
from sklearn_sts.datasets._download import get_data_home
from sklearn_sts.datasets._pairs import read_pairs
from sklearn_sts.datasets._stories import (
    load_rocstories,
    load_story_cloze,
    load_story_vectors,
    save_story_vectors,
)

__all__ = [
    "fetch_mrpc",
    "fetch_semeval2017",
    "fetch_sick",
    "fetch_snli",
    "fetch_sts",
    "fetch_stsbenchmark",
    "fetch_word_counts",
    "get_data_home",
    "load_rocstories",
    "load_story_cloze",
    "load_story_vectors",
    "read_pairs",
    "save_story_vectors",
    "sts_subsets",
]
