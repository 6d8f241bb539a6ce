"""The distinct words of a batch, and of each text in it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.folding import END, Codes, Places
from sklearn_sts._text.hashing import MAX_ROWS, Hashes, cleared_map, find_or_add, room_for_maps


class Bags(NamedTuple):
    """Texts as numbered words.

    Text t reads `sequence[sequence_offsets[t]:sequence_offsets[t + 1]]`. Its distinct words, in
    order of first use, are `words[offsets[t]:offsets[t + 1]]`, and occur `counts` times.
    """

    sequence: NDArray[np.int32]
    sequence_offsets: Places
    words: NDArray[np.int32]
    counts: NDArray[np.int32]
    offsets: Places


@subroutine
def place_in_text(bags: Bags, text: int, keys: Hashes, key: np.uint64) -> int:
    """Return the place in `bags.words` of a text's first word that has this key, or -1."""
    first = -1
    for place in range(bags.offsets[text + 1] - 1, bags.offsets[text] - 1, -1):
        if keys[bags.words[place]] == key:
            first = place
    return first


@subroutine
def make_bags(
    codes: Codes, starts: Places, ends: Places, keys: Hashes, token_offsets: Places
) -> tuple[tuple[NDArray[Any], ...], Codes, Places]:
    """Number tokens by key; return `Bags` fields, and each word's spelling and first token."""
    n_tokens = len(keys)
    seen = cleared_map(room_for_maps(n_tokens), n_tokens)
    sequence = np.empty(n_tokens, dtype=np.int32)
    words = np.empty(n_tokens, dtype=np.int32)
    counts = np.empty(n_tokens, dtype=np.int32)
    offsets = np.empty(len(token_offsets), dtype=np.int64)
    first_tokens = np.empty(n_tokens, dtype=np.int64)
    last_places = np.empty(n_tokens, dtype=np.int64)
    spellings = np.empty(len(codes) + n_tokens, dtype=np.uint32)
    # A literal 0 would compile each subroutine twice.
    offsets[0] = n_words = size = n_codes = n_tokens * 0
    for text in range(len(token_offsets) - 1):
        for token in range(token_offsets[text], token_offsets[text + 1]):
            word = find_or_add(seen, keys[token], n_words)
            sequence[token] = word
            if word == n_words:
                if n_words == MAX_ROWS:
                    raise ValueError("Texts analysed together may have 16 million distinct words.")
                first_tokens[word], last_places[word] = token, -1
                n_words += 1
                for position in range(starts[token], ends[token]):
                    spellings[n_codes] = codes[position]
                    n_codes += 1
                spellings[n_codes] = END
                n_codes += 1
            if last_places[word] < offsets[text]:
                last_places[word] = size
                words[size], counts[size] = word, 0
                size += 1
            counts[last_places[word]] += 1
        offsets[text + 1] = size
    fields = (sequence, token_offsets, words[:size], counts[:size], offsets)
    # A copy, so that a remembered analysis does not keep the whole buffer alive.
    return fields, spellings[:n_codes].copy(), first_tokens[:n_words]
