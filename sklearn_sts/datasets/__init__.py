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

__all__ = [
    "fetch_mrpc",
    "fetch_semeval2017",
    "fetch_sick",
    "fetch_snli",
    "fetch_sts",
    "fetch_stsbenchmark",
    "fetch_word_counts",
    "get_data_home",
    "sts_subsets",
]
