"""Loaders for the public benchmarks."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import check_choice
from sklearn_sts.datasets._download import fetch_files, registry

_STS_TERMS = (
    "SemEval STS, by Agirre, Cer, Diab and co-organisers. Terms differ by subset, and some allow "
    "only non-commercial use; the 2017 data is CC BY-SA 4.0."
)
_STSB_TERMS = (
    "STS Benchmark (Cer et al. 2017). Scores are CC BY-SA 4.0; the texts keep the terms of their "
    "sources, some of which allow only non-commercial use."
)
_SICK_TERMS = "SICK (Marelli et al. 2014), CC BY-NC-SA 3.0: non-commercial use only."
_MRPC_TERMS = (
    "Microsoft Research Paraphrase Corpus (Dolan and Brockett 2005): non-commercial use only."
)
_SNLI_TERMS = "SNLI (Bowman et al. 2015), CC BY-SA 4.0."
_COUNTS_TERMS = "English Wikipedia word counts (Arora, Liang and Ma 2017), MIT licence."


def _lines(path: Path) -> list[str]:
    # Not splitlines: sentences hold control characters that it would take for line ends.
    return path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")


def _cells(path: Path) -> NDArray[np.object_]:
    """Return a file's cells, without the notes that end some lines."""
    # These files have unbalanced quotes and no quoting, which a CSV reader would misread.
    rows = (line.split("\t") for line in _lines(path))
    return np.array(list(zip(*rows, strict=False)), dtype=object).T


def _as_dataset(pairs: Any, target: Any, terms: str, return_X_y: bool, **more: Any) -> Any:
    data, target = np.array(pairs, dtype=object, order="C"), np.asarray(target)
    labels = {name: np.array(column, dtype=str) for name, column in more.items()}
    return (data, target) if return_X_y else Bunch(data=data, target=target, DESCR=terms, **labels)


def _sts_files(year: int) -> dict[str, str]:
    matches = (
        re.fullmatch(rf"sts/{year}/\w+\.input\.(?:surprise\.)?(.+)\.txt", name)
        for name in registry()
    )
    return {match[1]: match[0] for match in matches if match}


def sts_subsets(year: int) -> list[str]:
    """List the subsets of one year's STS task.

    Parameters
    ----------
    year : int
        2012 to 2017. The 2013 SMT subset is not public, and is absent.

    Returns
    -------
    list of str
        The names of the subsets.

    See Also
    --------
    fetch_sts : Load one or all of them.

    Examples
    --------
    >>> sts_subsets(2013)
    ['FNWN', 'OnWN', 'headlines']
    """
    check_choice(year, "year", range(2012, 2018))
    return list(_sts_files(year))


def fetch_sts(
    year: int,
    subset: str | None = None,
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load the scored pairs of a SemEval STS test set, rated 0 to 5.

    Parameters
    ----------
    year : int
        2012 to 2017.
    subset : str, default=None
        One of `sts_subsets(year)`. None means every English subset.
    data_home : path, default=None
        The data folder. None means ``$SKLEARN_STS_DATA``, or else the user's cache folder.
    download_if_missing : bool, default=True
        If False, a missing file is an error.
    return_X_y : bool, default=False
        Return only `data` and `target`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2), `target`, `subset`, and the terms of use in `DESCR`.

    See Also
    --------
    sts_subsets : List a year's subsets.
    sklearn_sts.metrics.subset_mean : Average a metric over them.

    Examples
    --------
    >>> fetch_sts(2015, "belief").data.shape
    (375, 2)
    """
    subsets = sts_subsets(year)
    if subset is not None:
        check_choice(subset, "subset", subsets)
        subsets = [subset]
    elif year == 2017:
        subsets = ["track5.en-en"]  # The only one in English alone.
    inputs = [_sts_files(year)[name] for name in subsets]
    golds = [name.replace(".input.", ".gs.") for name in inputs]
    paths = fetch_files(inputs + golds, _STS_TERMS, data_home, download_if_missing)
    input_paths, gold_paths = paths[: len(inputs)], paths[len(inputs) :]
    scored = [
        (pair, float(gold), name)
        for name, input_path, gold_path in zip(subsets, input_paths, gold_paths, strict=True)
        # Unscored pairs have a blank gold line or, at the end of a file, none.
        for pair, gold in zip(_cells(input_path)[:, :2], _lines(gold_path), strict=False)
        if gold.strip()
    ]
    pairs, target, names = zip(*scored, strict=True)
    return _as_dataset(pairs, target, _STS_TERMS, return_X_y, subset=names)


def _split(
    files: dict[str, str], split: str, terms: str, home: StrPath | None, download: bool
) -> NDArray[np.object_]:
    check_choice(split, "split", files)
    return _cells(*fetch_files([files[split]], terms, home, download))


def fetch_stsbenchmark(
    split: str = "train",
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load STS Benchmark, rated 0 to 5. It overlaps the yearly STS sets.

    Parameters
    ----------
    split : {"train", "dev", "test"}, default="train"
        The part to load.
    data_home, download_if_missing, return_X_y
        As in `fetch_sts`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2), `target`, `genre`, `subset`, and the terms of use in `DESCR`.

    See Also
    --------
    fetch_sts : The yearly sets that it is drawn from.

    Examples
    --------
    >>> fetch_stsbenchmark("test").data.shape
    (1379, 2)
    """
    files = {name: f"stsbenchmark/sts-{name}.csv" for name in ("train", "dev", "test")}
    cells = _split(files, split, _STSB_TERMS, data_home, download_if_missing)
    more = {"genre": cells[:, 0], "subset": cells[:, 1]}
    return _as_dataset(cells[:, 5:7], cells[:, 4].astype(float), _STSB_TERMS, return_X_y, **more)


def fetch_sick(
    split: str = "train",
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load SICK, with relatedness from 1 to 5 as the target.

    Parameters
    ----------
    split : {"train", "dev", "test"}, default="train"
        The part to load; "dev" is the set that its authors call "trial".
    data_home, download_if_missing, return_X_y
        As in `fetch_sts`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2), `target`, `entailment` ("entailment", "neutral" or
        "contradiction"), and the terms of use in `DESCR`.

    See Also
    --------
    fetch_snli : More pairs with entailment labels.

    Examples
    --------
    >>> fetch_sick("dev").data.shape
    (500, 2)
    """
    names = {"train": "train", "dev": "trial", "test": "test_annotated"}
    files = {key: f"sick/SICK_{name}.txt" for key, name in names.items()}
    cells = _split(files, split, _SICK_TERMS, data_home, download_if_missing)[1:]
    scores, labels = cells[:, 3].astype(float), list(map(str.lower, cells[:, 4]))
    return _as_dataset(cells[:, 1:3], scores, _SICK_TERMS, return_X_y, entailment=labels)


def fetch_mrpc(
    split: str = "train",
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load the Microsoft Research Paraphrase Corpus; the target is 1 for a paraphrase.

    Parameters
    ----------
    split : {"train", "test"}, default="train"
        The part to load.
    data_home, download_if_missing, return_X_y
        As in `fetch_sts`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2), `target`, and the terms of use in `DESCR`.

    See Also
    --------
    sklearn_sts.ParaphraseClassifier : Learns such labels.

    Examples
    --------
    >>> fetch_mrpc("test").data.shape
    (1725, 2)
    """
    files = {name: f"mrpc/msr_paraphrase_{name}.txt" for name in ("train", "test")}
    cells = _split(files, split, _MRPC_TERMS, data_home, download_if_missing)[1:]
    return _as_dataset(cells[:, 3:5], cells[:, 0].astype(int), _MRPC_TERMS, return_X_y)


def fetch_snli(
    split: str = "dev",
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load tokenised SNLI pairs, labelled "entailment", "neutral" or "contradiction".

    Parameters
    ----------
    split : {"dev", "test"}, default="dev"
        The part to load. The training set is not offered.
    data_home, download_if_missing, return_X_y
        As in `fetch_sts`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` (premise, hypothesis) of shape (n, 2), `target`, and the terms of use in `DESCR`.

    See Also
    --------
    fetch_sick : Pairs with both entailment labels and scores.

    Examples
    --------
    >>> fetch_snli("dev").data.shape
    (9842, 2)
    """
    check_choice(split, "split", ["dev", "test"])
    names = [f"snli/{name}.{split}" for name in ("s1", "s2", "labels")]
    paths = fetch_files(names, _SNLI_TERMS, data_home, download_if_missing)
    first, second, labels = ([line.strip() for line in _lines(path)] for path in paths)
    return _as_dataset(list(zip(first, second, strict=True)), labels, _SNLI_TERMS, return_X_y)


def fetch_semeval2017(
    split: str = "train",
    *,
    data_home: StrPath | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Any:
    """Load the lower-cased, tokenised split behind the published SemEval-2017 SVR tables.

    Its training part holds most of STS12-16 and of the STS Benchmark test set, so score a
    model fitted on it only on this split's own "dev" and "test".

    Parameters
    ----------
    split : {"train", "dev", "test"}, default="train"
        The part to load; "test" is track 5 of 2017.
    data_home, download_if_missing, return_X_y
        As in `fetch_sts`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2), `target`, and the terms of use in `DESCR`.

    See Also
    --------
    fetch_sts : The original, cased test pairs of each year.

    Examples
    --------
    >>> fetch_semeval2017("test").data.shape
    (250, 2)
    """
    names = {"train": "train", "dev": "val", "test": "test"}
    files = {key: f"semeval2017-split/en-{name}.txt" for key, name in names.items()}
    cells = _split(files, split, _STS_TERMS, data_home, download_if_missing)
    return _as_dataset(cells[:, :2], cells[:, 2].astype(float), _STS_TERMS, return_X_y)


def fetch_word_counts(
    *, data_home: StrPath | None = None, download_if_missing: bool = True
) -> dict[str, int]:
    """Load the English Wikipedia word counts of the SIF paper, for `frequencies=`.

    Digits were spelled out in that corpus, so numerals are absent.

    Parameters
    ----------
    data_home, download_if_missing
        As in `fetch_sts`.

    Returns
    -------
    dict of str to int
        Each word's count.

    See Also
    --------
    sklearn_sts.SIFTransformer : Weights words by such counts.

    Examples
    --------
    >>> len(fetch_word_counts())
    188033
    """
    names = ["sif/enwiki_vocab_min200.txt"]
    path = fetch_files(names, _COUNTS_TERMS, data_home, download_if_missing)[0]
    return {word: int(count) for word, count in map(str.split, _lines(path))}
