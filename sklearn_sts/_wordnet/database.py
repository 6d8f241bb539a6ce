"""A compiled WordNet in memory, and where it comes from."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import BUNDLED, FileVersion, StrPath
from sklearn_sts._core.ready_made import load_or_build
from sklearn_sts._core.tensor_files import convert_once, read_tensors, write_tensors
from sklearn_sts._text.hashing import Hashes, build_hash_map, hash_words
from sklearn_sts._wordnet.compiler import Arrays, compile_information_content, compile_wordnet

BUILTIN = BUNDLED / "wordnet.safetensors"


class Lists(NamedTuple):
    """List i is `items[offsets[i]:offsets[i + 1]]`."""

    items: NDArray[np.int32]
    offsets: NDArray[np.int64]


class Dictionary(NamedTuple):
    """Words by hash. `counts`, `senses` and `irregular` go by word and part of speech."""

    table: Hashes
    hashes: Hashes
    counts: NDArray[np.int32]
    senses: Lists
    irregular: Lists
    antonyms: Lists


class Hierarchy(NamedTuple):
    """Each synset's ancestors, itself included, in order of id, with the steps up to each."""

    ancestors: Lists
    steps: NDArray[np.int32]
    steps_to_root: NDArray[np.int32]
    pos: NDArray[np.int8]


def hash_lemmas(vocabulary: NDArray[np.uint8]) -> Arrays:
    """Hash words in UTF-8 that are each closed by a NUL."""
    words = vocabulary.tobytes().decode().split("\0")[:-1]
    return {"hashes": hash_words(words, strip_accents=False)}


class WordNet:
    """Look-up structures over the arrays of `compile_wordnet`."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def _lists(self, name: str) -> Lists:
        offsets = np.concatenate([[0], np.cumsum(self.arrays[f"{name}_sizes"], dtype=np.int64)])
        return Lists(np.array(self.arrays[name]), offsets)

    @functools.cached_property
    def words(self) -> list[str]:
        """The spelling of each row of `dictionary`."""
        return self.arrays["vocabulary"].tobytes().decode().split("\0")[:-1]

    @functools.cached_property
    def dictionary(self) -> Dictionary:
        hashes = load_or_build(hash_lemmas, self.arrays["vocabulary"])["hashes"]
        lists = map(self._lists, ["senses", "irregular", "antonyms"])
        return Dictionary(build_hash_map(hashes), hashes, np.array(self.arrays["counts"]), *lists)

    @functools.cached_property
    def hierarchy(self) -> Hierarchy:
        pos, parents = np.array(self.arrays["synset_pos"]), self._lists("hypernyms")
        size = len(pos)
        step_up = sparse.csr_array((np.ones(len(parents.items), bool), *parents), (size, size))
        # Row i counts the levels up to each ancestor of synset i, from 1 for the synset itself.
        newest = sparse.eye_array(size, dtype=bool, format="csr")
        levels, level = newest.astype(np.int32), 1
        while newest.nnz:
            newest, level = (newest @ step_up) > levels, level + 1
            levels += newest * np.int32(level)
        levels.sort_indices()
        ancestors = Lists(levels.indices.astype(np.int32), levels.indptr.astype(np.int64))
        steps_to_root = np.maximum.reduceat(levels.data, levels.indptr[:-1])
        return Hierarchy(ancestors, levels.data - 1, steps_to_root, pos)


def _read_arrays(path: Path) -> Arrays:
    return read_tensors(path)[0]


@functools.cache
def builtin_wordnet() -> WordNet:
    """Return WordNet 3.0. Saved models refer to it by name, so its content never changes."""
    return WordNet(_read_arrays(BUILTIN))


@functools.lru_cache(maxsize=2)
def _compiled(index: FileVersion) -> WordNet:
    convert = functools.partial(compile_wordnet, index.path.parent)
    return WordNet(convert_once(index, convert, write_tensors, _read_arrays))


def load_wordnet(source: StrPath) -> WordNet:
    """Open "builtin", or compile a folder of WordNet database files."""
    if source == "builtin":
        return builtin_wordnet()
    index = Path(source).expanduser() / "index.noun"
    if not index.exists():
        raise FileNotFoundError(
            f"wordnet must be 'builtin' or an unpacked WordNet folder, but {index} does not exist."
        )
    return _compiled(FileVersion.of(index))


@functools.lru_cache(maxsize=4)
def _compiled_content(file: FileVersion, wordnet: WordNet) -> NDArray[np.float32]:
    return compile_information_content(file.path, wordnet.arrays)


def load_information_content(source: Any, wordnet: WordNet) -> NDArray[np.float32]:
    """Open "brown", a file, or the name of a file in NLTK's wordnet_ic corpus."""
    if source == "brown":
        if wordnet is builtin_wordnet():
            return wordnet.arrays["brown"]
        source = "ic-brown.dat"
    path = Path(source).expanduser()
    if not path.is_file():
        try:
            path = Path(str(require("nltk").data.find(f"corpora/wordnet_ic/{source}")))
        except (LookupError, ValueError):
            raise FileNotFoundError(
                f"ic must be 'brown', a file, or one in NLTK's wordnet_ic corpus, got {source!r}."
            ) from None
    return _compiled_content(FileVersion.of(path), wordnet)
