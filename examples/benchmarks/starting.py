"""How long a new process takes over small jobs, with nothing compiled and with everything."""

import os
import sys
import tempfile
from pathlib import Path

from measure import COMMAND, compare, report, run_process

SAMPLE = Path(__file__).parents[2] / "data" / "pairs.csv"
SMALL_JOBS = """
from sklearn_sts import find_duplicates, search, similarity
similarity("A man plays guitar.", "Someone is playing a guitar.")
search("lost package", ["Where is my parcel?", "How do I reset my password?"])
find_duplicates(["Where is my parcel?", "where is my parcel", "It rains."])
"""
JOBS = {
    "A pair, a search and duplicates": [sys.executable, "-c", SMALL_JOBS],
    "`sklearn-sts score data/pairs.csv`": [*COMMAND, "score", SAMPLE],
}


def run_with_cache(command: list, folder: str) -> float:
    settings = {"NUMBA_CACHE_DIR": folder, "SKLEARN_STS_CACHE": folder, "SKLEARN_STS_COMPILE": ""}
    return run_process(command, env={**os.environ, **settings})[0]


def run_with_empty_cache(command: list) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return run_with_cache(command, empty)


def starting(stories: object) -> None:
    bare_import = [sys.executable, "-c", "import sklearn.pipeline"]
    baseline = "`import sklearn.pipeline`", min(run_process(bare_import)[0] for _ in range(5))
    for job, command in JOBS.items():
        seconds = min(run_with_empty_cache(command) for _ in range(5))
        compare(f"{job}, with an empty cache", seconds, *baseline)
    with tempfile.TemporaryDirectory() as folder:
        report("`sklearn-sts compile`", run_with_cache([*COMMAND, "compile"], folder))
        for job, command in JOBS.items():
            seconds = min(run_with_cache(command, folder) for _ in range(5))
            compare(f"{job}, after that", seconds, *baseline)
