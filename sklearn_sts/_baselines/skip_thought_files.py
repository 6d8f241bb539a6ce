"""Reading the published skip-thought files."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import FileVersion, StrPath
from sklearn_sts._core.tensor_files import convert_once
from sklearn_sts._vectors.arrays import VectorArrays, make_table
from sklearn_sts._vectors.word_vectors import WordVectors

UNKNOWN_WORD = "UNK"

_DIRECTIONS = {"uni": {"encoder": ""}, "bi": {"encoder": "", "encoder_r": "_reverse"}}


def _gru_parameters(saved: Any, prefix: str) -> dict[str, NDArray[Any]]:
    """Join the authors' arrays for the gates (W, U, b) and the new state (Wx, Ux, bx)."""
    inputs, recurrent, bias = (
        np.concatenate([saved[f"{prefix}_{name}"], saved[f"{prefix}_{name}x"]], axis=-1)
        for name in ("W", "U", "b")
    )
    return {
        "weight_ih": inputs.T,
        "weight_hh": recurrent.T,
        "bias_ih": bias,
        "bias_hh": np.zeros_like(bias),
    }


def read_weights(
    folder: StrPath, kinds: list[str]
) -> tuple[dict[str, NDArray[np.float32]], dict[str, int]]:
    """Return the encoders' parameters in the layout of `torch.nn.GRU`, and their sizes."""
    weights = {}
    for kind in kinds:
        path = Path(folder).expanduser() / f"{kind}_skip.npz"
        for prefix, suffix in _DIRECTIONS[kind].items():
            try:
                with np.load(path) as saved:
                    parameters = _gru_parameters(saved, prefix)
            except KeyError as error:
                raise ValueError(f"{path} does not hold skip-thought weights: {error}") from None
            for name, value in parameters.items():
                key = f"encoders.{kind}.{name}_l0{suffix}"
                weights[key] = np.ascontiguousarray(value, np.float32)
    return weights, {
        "n_inputs": parameters["weight_ih"].shape[1],
        "hidden_size": parameters["weight_hh"].shape[1] * len(_DIRECTIONS[kinds[-1]]),
    }


def _read_table(path: Path, allow_pickle: bool) -> VectorArrays:
    dictionary = path.with_name("dictionary.txt").read_bytes().decode(errors="replace")
    words = [word.strip() for word in dictionary.removesuffix("\n").split("\n")]
    try:
        entries: Any = np.load(path, allow_pickle=allow_pickle, encoding="latin1")
    except ValueError as error:
        raise ValueError(
            f"Cannot open {path}: {error}. The published tables are pickled, which can run code; "
            "pass allow_pickle=True if you trust your copy."
        ) from None
    matrix = np.vstack(list(entries.ravel())) if entries.dtype == object else entries
    return make_table(words, matrix)


def read_tables(
    folder: StrPath, kinds: list[str], n_inputs: int, allow_pickle: bool
) -> list[WordVectors]:
    """Return each encoder's word vectors, memory-mapped from a dense copy."""
    tables = []
    for kind in kinds:
        path = Path(folder).expanduser() / f"{kind[0]}table.npy"
        convert = functools.partial(_read_table, path, allow_pickle)
        table = WordVectors.from_arrays(
            convert_once(FileVersion.of(path), convert, VectorArrays.save, VectorArrays.open)
        )
        if table.n_features != n_inputs or UNKNOWN_WORD not in table.words:
            raise ValueError(f"{path} must have {n_inputs} columns, and a row for {UNKNOWN_WORD}.")
        tables.append(table)
    return tables
