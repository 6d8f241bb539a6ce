"""Taking out text that most rows share, such as a footer, so that it does not make them alike."""

import re
from collections import Counter

# A word with the space after it. In scripts without spaces, each character counts as a word.
_WORD = re.compile(r"(?:[\u0e00-\u0eff\u3040-\u9fff]|[^\s\u0e00-\u0eff\u3040-\u9fff]+)\s*")
# Shorter runs, such as "how do I", are just the language.
_WORDS_PER_RUN = 4
# In fewer rows, shared text is as likely to be what makes them duplicates.
_FEWEST_ROWS = 5
# Enough to tell whether a run is in half of the rows.
_SAMPLE_SIZE = 500

Run = tuple[str, ...]


def _runs(words: list[str]) -> list[Run]:
    bare = [word.rstrip().lower() for word in words]
    return list(zip(*(bare[start:] for start in range(_WORDS_PER_RUN)), strict=False))


def shared_runs(texts: list[str]) -> set[Run]:
    """Return the runs of words that more than half of the distinct texts hold."""
    if len(texts) < _FEWEST_ROWS:
        return set()
    sample = texts[:: 1 + len(texts) // _SAMPLE_SIZE]
    counts = Counter(run for text in sample for run in set(_runs(_WORD.findall(text))))
    return {run for run, count in counts.items() if count > len(sample) / 2}


def without_runs(text: str, runs: set[Run]) -> str:
    """Return what is left of a text, or all of it if it holds nothing else."""
    words = _WORD.findall(text)
    for start, run in enumerate(_runs(words)):
        if run in runs:
            words[start : start + _WORDS_PER_RUN] = [""] * _WORDS_PER_RUN
    return "".join(words).strip() or text
