"""Reading a folder of training text, in the layout that docs/model-card.md describes."""

import gzip
import random
import re
from pathlib import Path

# The teachers' time sets the total, which is drawn from the numbers that each source offers below.
N_TEXTS = 280_000
SHORT_TEXTS = {
    "arxiv-titles": 12_000,
    "clinc150": 24_000,
    "dialogues": 16_000,
    "hwu64": 8_000,
    "medquad": 10_000,
    "natural-questions": 7_000,
    "simplequestions": 14_000,
    "stackoverflow": 20_000,
    "tatoeba": 70_000,
    "webquestions": 4_000,
    "wikianswers": 25_000,
}
# Titles or questions; single sentences; whole passages.
FROM_PASSAGES = {
    "arxiv": (0, 6_000, 800),
    "medquad": (0, 22_000, 1_500),
    "natural-questions": (0, 2_000, 0),
    "squad": (16_000, 6_000, 0),
    "wikipedia": (25_000, 45_000, 2_500),
}
ENTAILMENT_TEXTS = {"counterfactual-snli": 12_000, "multinli": 18_000, "new-protocols": 14_000}
MAX_SENTENCE_WORDS = 30


def read_records(folder: Path, name: str) -> list[list[str]]:
    """Return the tab-separated fields of each line of a file such as "passages/arxiv"."""
    [path] = folder.glob(f"{name}.*.gz")
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n").split("\t") for line in file]


def sentences_of(passage: str) -> list[str]:
    return re.split(r"(?<=[a-z)]{2}[.?!]) (?=[A-Z])", passage)


def _are_short(texts: list[str]) -> list[str]:
    return [text for text in texts if 3 <= len(text.split()) <= MAX_SENTENCE_WORDS]


def sample_texts(folder: Path) -> list[str]:
    """Return a fixed sample of short texts, sentences and passages."""
    rng = random.Random(0)

    def sample(texts: list[str], quota: int) -> list[str]:
        distinct = sorted(set(texts))
        return rng.sample(distinct, min(quota, len(distinct)))

    chosen = []
    for name, quota in SHORT_TEXTS.items():
        chosen += sample([record[0] for record in read_records(folder, f"texts/{name}")], quota)
    for name, (n_titles, n_sentences, n_passages) in FROM_PASSAGES.items():
        titles, passages = zip(*read_records(folder, f"passages/{name}"), strict=True)
        sentences = [sentence for passage in passages for sentence in sentences_of(passage)]
        chosen += sample(list(titles), n_titles)
        chosen += sample(_are_short(sentences), n_sentences)
        chosen += sample(list(passages), n_passages)
    for name, quota in ENTAILMENT_TEXTS.items():
        records = read_records(folder, f"entailment/{name}")
        chosen += sample(_are_short([text for record in records for text in record[:2]]), quota)
    chosen = list(dict.fromkeys(chosen))
    random.Random(0).shuffle(chosen)
    return chosen[:N_TEXTS]
