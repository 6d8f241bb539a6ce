"""What the example scripts share: development pairs, a cache folder and table printing."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from sklearn_sts import datasets

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("SKLEARN_STS_BUILD", ROOT / "resources" / "downloads"))
PSL_STAND_IN = CACHE / "psl-stand-in.safetensors"
NOT_MEASURED = "not measured"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def slashed(values: Iterable[float], digits: int) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def _pair_key(pair: Sequence[str]) -> frozenset[str]:
    return frozenset("".join(words_of(text)) for text in pair)


def scored_sets() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return the seven test sets by which sentence vectors are usually compared."""
    sets = {
        f"STS{year % 100}": datasets.fetch_sts(year, return_X_y=True) for year in range(2012, 2017)
    }
    sets["STS-B"] = datasets.fetch_stsbenchmark("test", return_X_y=True)
    sets["SICK-R"] = datasets.fetch_sick("test", return_X_y=True)
    return sets


def development_sets() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return labelled pairs, of which none is in a scored set or in STS 2017."""
    tested = [pairs for pairs, _ in scored_sets().values()] + [datasets.fetch_sts(2017).data]
    scored = {_pair_key(pair) for pairs in tested for pair in pairs}
    sets = {}
    for name, fetch in {"stsb": datasets.fetch_stsbenchmark, "sick": datasets.fetch_sick}.items():
        parts = [fetch(split, return_X_y=True) for split in ("train", "dev")]
        pairs, gold = map(np.concatenate, zip(*parts, strict=True))
        kept = [_pair_key(pair) not in scored for pair in pairs]
        sets[name] = pairs[kept], gold[kept]
    sets["registers"] = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv", return_X_y=True)
    return sets
