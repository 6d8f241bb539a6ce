"""ROCStories and the Story Cloze Test, which their authors hand out on request."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from sklearn_sts._core.paths import StrPath, atomic_path
from sklearn_sts._core.validation import check_choice
from sklearn_sts._user_files.columns import places_named
from sklearn_sts._user_files.npy import write_float32
from sklearn_sts._user_files.reader import open_frame
from sklearn_sts._user_files.stories import ITEM_COLUMNS, STORY_COLUMNS, read_answers

_WIDTHS = {"train": len(STORY_COLUMNS), "valid": len(ITEM_COLUMNS), "test": len(ITEM_COLUMNS)}


def _load(path: StrPath, columns: list[str], encoding: str | None) -> Bunch:
    with open_frame(path, columns, n_columns=len(columns), encoding=encoding) as frame:
        places, rows = frame.text_places(columns, len(columns)), frame.rows()
    strip = np.frompyfunc(str.strip, 1, 1)

    def optional_column(pattern: str) -> Any:
        found = places_named(frame.header, pattern)
        return strip(frame.texts(rows, found)[:, 0]) if found else None

    return Bunch(
        data=strip(frame.texts(rows, places)),
        target=read_answers(frame, rows),
        ids=optional_column("(input)?storyid"),
        titles=optional_column("storytitle"),
    )


def load_rocstories(path: StrPath, *, encoding: str | None = None) -> Bunch:
    """Read five-sentence stories in the official layout of 2016 or 2017.

    Request the data at https://cs.rochester.edu/nlp/rocstories/.

    Parameters
    ----------
    path : path
        A table with the columns ``sentence1`` to ``sentence5``.
    encoding : str, default=None
        That of the file, such as "cp1252". None reads UTF-8, UTF-16 and UTF-32.

    Returns
    -------
    Bunch
        `data` of shape (n, 5), `ids` and `titles`. What the file lacks is None, as is `target`.

    See Also
    --------
    load_story_cloze : Read items with two endings.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "stories.csv")
    ...     _ = path.write_text("sentence1,sentence2,sentence3,sentence4,sentence5\\nA,B,C,D,E\\n")
    ...     load_rocstories(path).data.shape
    (1, 5)
    """
    return _load(path, STORY_COLUMNS, encoding)


def load_story_cloze(
    path: StrPath, *, encoding: str | None = None, return_X_y: bool = False
) -> Any:
    """Read Story Cloze items in the official layout of 2016 or 2018.

    Parameters
    ----------
    path : path
        A table with ``InputSentence1`` to ``4``, ``RandomFifthSentenceQuiz1`` and ``2`` and,
        optionally, ``AnswerRightEnding``.
    encoding : str, default=None
        That of the file, such as "cp1252". None reads UTF-8, UTF-16 and UTF-32.
    return_X_y : bool, default=False
        Return only `data` and `target`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 6); `target`, which counts from 0 where the file counts from 1,
        or None; and `ids`.

    See Also
    --------
    load_rocstories : Read stories to train on.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> header = "InputSentence1,InputSentence2,InputSentence3,InputSentence4,"
    >>> header += "RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2,AnswerRightEnding\\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "items.csv")
    ...     _ = path.write_text(header + "A,B,C,D,E,F,2\\n")
    ...     load_story_cloze(path).target
    array([1])
    """
    items = _load(path, ITEM_COLUMNS, encoding)
    return (items.data, items.target) if return_X_y else items


def _published_files(folder: StrPath, split: str) -> tuple[Path, Path]:
    check_choice(split, "split", _WIDTHS)
    folder = Path(folder).expanduser()
    return folder / f"{split}_data.json", folder / f"{split}_vectors.npy"


def load_story_vectors(folder: StrPath, split: str = "train") -> Bunch:
    """Open sentence vectors in the layout of Kobayashi's published Story Cloze ranker.

    Parameters
    ----------
    folder : path
        Holds ``{split}_vectors.npy`` and ``{split}_data.json``.
    split : {"train", "valid", "test"}, default="train"
        The part to load.

    Returns
    -------
    Bunch
        Memory-mapped `vectors` of shape (n, k, d) and, in the same order (that of the ids
        sorted as strings), `data`, `target`, `ids` and `titles`.

    See Also
    --------
    save_story_vectors : Write this layout.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn.utils import Bunch
    >>> stories = Bunch(data=[list("ABCDE"), list("FGHIJ")], ids=["b", "a"])
    >>> with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    ...     save_story_vectors(folder, "train", stories, np.zeros((2, 5, 3)))
    ...     load_story_vectors(folder).ids.tolist()
    ['a', 'b']
    """
    index, array = _published_files(folder, split)
    vectors = np.load(array, mmap_mode="r")
    try:
        ids, stories = zip(*sorted(json.loads(index.read_bytes()).items()), strict=True)
        data = np.array([story["sentences"] for story in stories], dtype=object)
        has_answers = any("answer" in story for story in stories)
        target = (
            np.array([["1", "2"].index(str(story["answer"])) for story in stories])
            if has_answers
            else None
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{index} must map ids to their sentences, and any answer of 1 or 2: {error!r}"
        ) from None
    shape = (len(ids), _WIDTHS[split])
    if vectors.ndim != 3 or vectors.shape[:2] != shape or data.shape != shape:
        raise ValueError(
            f"{array} has shape {vectors.shape}, but {index} has texts of shape {data.shape}."
        )
    titles = np.array([story.get("title", "") for story in stories], dtype=object)
    return Bunch(
        vectors=vectors, data=data, target=target, ids=np.array(ids, dtype=object), titles=titles
    )


def save_story_vectors(folder: StrPath, split: str, stories: Bunch, vectors: Any) -> None:
    """Write stories and their vectors in the layout that `load_story_vectors` reads.

    Parameters
    ----------
    folder : path
        Gets ``{split}_vectors.npy`` and ``{split}_data.json``. It is made if need be.
    split : {"train", "valid", "test"}
        The part to write: "train" has five texts a row, and the others six.
    stories : Bunch
        What `load_rocstories` or `load_story_cloze` returned.
    vectors : array of shape (n, k, d)
        In the order of `stories`.

    See Also
    --------
    load_story_vectors : Open what this wrote.

    Examples
    --------
    >>> import os, tempfile
    >>> from sklearn.utils import Bunch
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_story_vectors(folder, "train", Bunch(data=[list("ABCDE")]), np.zeros((1, 5, 3)))
    ...     sorted(os.listdir(folder))
    ['train_data.json', 'train_vectors.npy']
    """
    index, array = _published_files(folder, split)
    shape = (len(stories.data), _WIDTHS[split])
    if np.ndim(vectors) != 3 or np.shape(vectors)[:2] != shape or np.shape(stories.data) != shape:
        raise ValueError(
            f"The {split} split needs texts of shape {shape} and a vector for each, "
            f"got {np.shape(stories.data)} and {np.shape(vectors)}."
        )
    given = stories.get("ids")
    ids = [f"{row:09}" for row in range(shape[0])] if given is None else list(map(str, given))
    records: dict[str, Any] = {}
    for row, story_id in enumerate(ids):
        if story_id in records:
            raise ValueError(f"The id {story_id!r} at row {row} is used twice.")
        records[story_id] = {"sentences": list(stories.data[row])}
        if stories.get("target") is not None:
            records[story_id]["answer"] = str(int(stories.target[row]) + 1)
        elif split == "train":
            records[story_id]["title"] = (
                "" if stories.get("titles") is None else stories.titles[row]
            )
    index.parent.mkdir(parents=True, exist_ok=True)
    order = sorted(range(len(ids)), key=ids.__getitem__)
    # The array is replaced first: if Windows refuses because it is mapped, both old files stay.
    with atomic_path(index) as draft:
        draft.write_text(json.dumps(records))
        write_float32(array, ([vectors[row]] for row in order), np.shape(vectors)[1:])
