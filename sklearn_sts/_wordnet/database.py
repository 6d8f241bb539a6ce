"""A compiled WordNet in memory, and where it comes from."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.extras import require
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.paths import BUNDLED, FileVersion, StrPath
from sklearn_sts._core.tensor_files import convert_once, read_tensors, write_tensors
from sklearn_sts._text.folding import fold_joined
from sklearn_sts._text.hashing import Hashes, build_table, hash_whole
from sklearn_sts._wordnet.compiler import Arrays, compile_information_content, compile_wordnet

BUILTIN = BUNDLED / "wordnet.safetensors"

# Several times what any synset of WordNet 3.0 has; it bounds the climb in a faulty WordNet.
_MAX_ANCESTORS = 256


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


@kernel
def _climb(
    parents: Lists,
    ancestors: NDArray[np.int32],
    steps: NDArray[np.int32],
    offsets: NDArray[np.int64],
) -> bool:
    """Fill in every synset's ancestors breadth first; return False if there is no room."""
    size = 0
    for synset in range(len(offsets) - 1):
        first = size
        if size + _MAX_ANCESTORS > len(ancestors):
            return False
        ancestors[size], steps[size] = synset, 0
        size += 1
        visited = first
        while visited < size:
            node = ancestors[visited]
            for edge in range(parents.offsets[node], parents.offsets[node + 1]):
                is_new = size - first < _MAX_ANCESTORS
                for seen in range(first, size):
                    is_new &= ancestors[seen] != parents.items[edge]
                if is_new:
                    ancestors[size], steps[size] = parents.items[edge], steps[visited] + 1
                    size += 1
            visited += 1
        for end in range(first + 1, size):
            at = end
            while at > first and ancestors[at - 1] > ancestors[at]:
                ancestors[at - 1], ancestors[at] = ancestors[at], ancestors[at - 1]
                steps[at - 1], steps[at] = steps[at], steps[at - 1]
                at -= 1
        offsets[synset + 1] = size
    return True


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
        joined = self.arrays["vocabulary"].tobytes().decode()
        hashes = hash_whole(fold_joined(joined, strip_accents=False), joined.count("\0"))
        lists = map(self._lists, ["senses", "irregular", "antonyms"])
        return Dictionary(build_table(hashes), hashes, np.array(self.arrays["counts"]), *lists)

    @functools.cached_property
    def hierarchy(self) -> Hierarchy:
        pos, parents = np.array(self.arrays["synset_pos"]), self._lists("hypernyms")
        offsets = np.zeros(len(pos) + 1, dtype=np.int64)
        ancestors = steps = np.empty(0, dtype=np.int32)
        while not _climb(parents, ancestors, steps, offsets):
            ancestors, steps = np.empty((2, 10 * len(pos) + 2 * len(ancestors)), dtype=np.int32)
        steps_to_root = np.maximum.reduceat(steps[: offsets[-1]], offsets[:-1]) + np.int32(1)
        return Hierarchy(Lists(ancestors, offsets), steps, steps_to_root, pos)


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
