"""Checks that turn any accepted container of texts into one flat list."""

from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Texts(NamedTuple):
    """Texts in row-major order; `width` is 1 for flat texts and k for groups."""

    flat: list[str]
    width: int

    @property
    def n_rows(self) -> int:
        return len(self.flat) // self.width


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple) or np.ndim(value) == 1


def _flatten_rows(rows: list[Any]) -> tuple[list[Any], int]:
    if not rows or isinstance(rows[0], str) or not _is_row(rows[0]):
        return rows, 1
    width = len(rows[0])
    if not set(map(type, rows)) <= {list, tuple} or set(map(len, rows)) != {width}:
        for index, row in enumerate(rows):
            if not _is_row(row) or len(row) != width:
                raise ValueError(
                    f"Every row must hold {width} texts, as row 0 does; row {index} is {row!r:.80}."
                )
    return list(chain.from_iterable(rows)), width


def _flatten(X: Any) -> tuple[list[Any], int]:
    if isinstance(X, list):
        return _flatten_rows(X)
    if isinstance(X, str | bytes):
        raise ValueError(
            "Expected a collection of texts, got a single string. "
            f"Put it in a list: [{X[:40]!r}], or [(first, second)] for a pair."
        )
    if hasattr(X, "to_list"):
        return _flatten_rows(X.to_list())
    if hasattr(X, "__array__"):
        array = X.to_numpy() if hasattr(X, "columns") and hasattr(X, "to_numpy") else np.asarray(X)
        if array.ndim == 1:
            return _flatten_rows(array.tolist())
        if array.ndim == 2:
            return array.ravel().tolist(), array.shape[1]
        raise ValueError(f"Expected texts shaped (n,) or (n, k), got shape {array.shape}.")
    if isinstance(X, Mapping | Set) or not isinstance(X, Iterable):
        raise TypeError(f"Expected a list, array or frame of texts, got {type(X).__name__}.")
    return _flatten_rows(list(X))


def check_texts(X: Any) -> Texts:
    """Accept flat texts or groups of texts, by position, and name any cell that is not text."""
    if type(X) is list and len(X) == 1 and type(X[0]) is str:
        return Texts(X, 1)  # One sentence a call is common, and the checks would rival its cost.
    flat, width = _flatten(X)
    if width == 0:
        raise ValueError("Expected texts, got rows with no columns.")
    try:
        # Joining is the quickest type check that Python offers.
        for start in range(0, len(flat), 4096):
            "".join(flat[start : start + 4096])
    except TypeError:
        index = next(i for i, text in enumerate(flat) if not isinstance(text, str))
        place = f"row {index}" if width == 1 else f"row {index // width}, column {index % width}"
        raise ValueError(
            f"Expected text at {place}, got {flat[index]!r:.60}. "
            'Drop rows with missing values or fill them with "", and convert others with str.'
        ) from None
    return Texts(flat, width)


def check_flat_texts(X: Any, name: str) -> list[str]:
    """Accept one text per row."""
    flat, width = check_texts(X)
    if width != 1:
        raise ValueError(f"{name} must hold one text per row, got {width} columns.")
    return flat


def check_pairs(X: Any) -> list[str]:
    """Accept text pairs, and return them interleaved: first, second, first, ..."""
    flat, width = check_texts(X)
    if flat and width != 2:
        raise ValueError(
            f"Expected pairs of texts shaped (n, 2), got {width} per row. "
            "Pass [(first, second), ...] or a frame with just the two text columns."
        )
    return flat


def check_numbers(values: Any, name: str, n_rows: int | None = None) -> NDArray[np.float64]:
    """Accept one finite number per row."""
    if values is None:
        raise ValueError(f"This requires {name} to be passed, but {name} is None.")
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or n_rows not in (None, len(array)):
        expected = "n" if n_rows is None else n_rows
        raise ValueError(f"{name} must have shape ({expected},), got {array.shape}.")
    finite = np.isfinite(array)
    if not finite.all():
        row = int(finite.argmin())
        raise ValueError(f"{name} is {array[row]} at row {row}; it must be a finite number.")
    return array


def check_choice(value: Any, name: str, choices: Iterable[Any]) -> None:
    """Refuse a parameter value that is not one of `choices`."""
    options = list(choices)
    if value not in options:
        raise ValueError(f"{name} must be one of {options}, got {value!r}.")


def check_not_empty(n_rows: int) -> None:
    """Refuse to fit on nothing."""
    if n_rows == 0:
        raise ValueError("Cannot fit on 0 rows.")


def check_sample_weight(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    """Accept one weight of 0 or more per row; None weights all rows alike."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = check_numbers(sample_weight, "sample_weight", n_rows)
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative at row {weights.argmin()}.")
    if not weights.any():
        raise ValueError(
            "sample_weight is zero in every row; at least one weight must be positive."
        )
    return weights


def check_labels(y: Any, n_rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Accept one label per row; return the sorted classes and each row's place among them."""
    import pandas as pd
    from sklearn.utils import column_or_1d

    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    labels = column_or_1d(y)
    if len(labels) != n_rows:
        raise ValueError(f"y must have shape ({n_rows},), got {labels.shape}.")
    # A list of strings would have turned NaN into the label "nan".
    missing = pd.isna(np.asarray(y, dtype=object)).ravel()
    if missing.any():
        raise ValueError(f"y is missing at row {missing.argmax()}.")
    return np.unique(labels, return_inverse=True)


def check_classes(
    classes: NDArray[Any], regressor: str | None = "SimilarityRegressor", *, strict: bool = False
) -> None:
    """Refuse a target with one class, or one that holds scores, which `regressor` would take.

    Unless `strict`, any two values count as labels, even fractions.
    """
    if len(classes) < 2:
        raise ValueError(f"y needs two or more classes, but has 1 class: {classes.tolist()}.")
    has_fractions = any(isinstance(label, float) and label % 1 for label in classes.tolist())
    if has_fractions and (strict or len(classes) > 2):
        remedy = f" For scores, use {regressor}." if regressor else ""
        raise ValueError(
            f"y is continuous, with values such as {classes[:5].tolist()}, where labels are "
            f"expected.{remedy}"
        )
