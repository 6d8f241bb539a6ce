"""The pairs that the pair network learns from, each with a score and a relation."""

import itertools
import random
import re

import numpy as np
import pandas as pd

from examples.common import words_of
from resources.context_lessons import SENTENCES, TEXTS, USUAL_TEXTS, misspelt
from resources.edited_pairs import SCARCE, edited_pairs, edited_paraphrases
from resources.figures import figure_pairs, inner_figure_pairs
from resources.light_edits import light_edits
from resources.made_up_languages import in_other_languages, reordered_in_other_languages
from resources.neighbours import SHARES, neighbour_pairs
from resources.pair_teacher import rated_pairs, teacher_scores
from resources.published_pairs import Row, paws_pairs, published_pairs
from resources.training_set import Rewording, TrainingSet
from resources.training_text import sample, sentences_of, with_words
from sklearn_sts import datasets
from sklearn_sts._context.pair_facts import spelling_facts

COLUMNS = ["first", "second", "relation", "source"]
# Sources that are searched together for neighbours, and how many of their texts get some.
POOLS = [
    (["tatoeba"], 58_000),
    (["clinc150", "hwu64", "dialogues"], 28_000),
    (["stackexchange-everyday"], 55_000),
    (["wikianswers", "medquad", "natural-questions", "webquestions", "questions"], 14_000),
    (["framenet", "masc", "products", "speeches"], 8_000),
]
N_JUDGED_QUERIES, N_LONG_QUERIES, N_IN_A_ROW, N_UNRELATED = 14_000, 6000, 8000, 30_000
# How many sentences of each source are edited.
EDITED = {
    "clinc150": 3000,
    "dialogues": 2000,
    "framenet": 9000,
    "masc": 4000,
    "medquad": 1000,
    "stackexchange-everyday": 5000,
    "tatoeba": 14_000,
}
EDITED_FROM_PASSAGES = {
    "government-faq": 2000,
    "medquad": 3000,
    "textbooks": 2000,
    "wikipedia": 4000,
}
N_EDITED_JUDGED = 16_000
N_WITH_FIGURES, N_MISSPELT, N_JOINED, N_TRANSLATED = 24_000, 8000, 12_000, 30_000
N_LIGHTLY_EDITED, N_LONG_RETOLD = 22_000, 5000
N_INNER_FIGURES, N_REORDERED, N_UNRELATED_WRITTEN = 9000, 2000, 24_000

# The teacher scores these relations, and its score is then kept within their limits.
LIMITS = {
    "unknown": (0, 5),
    "other": (0, 5),
    "entailment": (0, 5),
    "says less": (0, 4.2),
    "contradiction": (0, 2.5),
    "replaced": (0, 2.6),
    "paraphrase": (3, 5),
    "written": (4, 5),
    "near miss": (0, 2),
}
# Not all of these differ decisively, so they keep this share of what the teacher gives beyond that.
LEEWAYS = {"contradiction": 0.3, "replaced": 0.4}
# These are scored by construction, where the teacher is weak.
SCORES = {"same": 4.8, "reworded": 4.4, "conflict": 2.0, "fragment": 1.3, "unrelated": 0.2}
# PAWS's long sentences often differ in a way that few readers would notice.
SCRAMBLED_SCORE = 2.6
# In a made-up language, this share of a score goes by spelling. Real ones vary their words more.
SPELLING_SHARE = 0.6


def _real_sentences(training: TrainingSet) -> list[str]:
    """Return short and long sentences, questions and captions."""
    texts = sample(
        with_words([text for row in training.judged for text in row[:2]], 4, 20), N_EDITED_JUDGED
    )
    for name, quota in EDITED.items():
        texts += sample(with_words(training.texts[name], 3, 30), quota)
    for name, quota in EDITED_FROM_PASSAGES.items():
        texts += sample(training.sentences(name), quota)
    return texts


def _rated_sentences() -> list[str]:
    """Return the sentences of STS Benchmark train that its other splits lack."""
    others = [datasets.fetch_stsbenchmark(split).data for split in ("dev", "test")]
    scored = set(map(words_of, np.vstack(others).ravel()))
    return [text for text in rated_pairs()[0].ravel() if words_of(text) not in scored]


def _neighbours(training: TrainingSet) -> list[Row]:
    rows = []
    for names, n_queries in POOLS:
        # These are the texts that the encoder's teacher has read already.
        pool = [
            text
            for name in names
            for text in sample(training.texts[name], TEXTS.get(name, USUAL_TEXTS))
        ]
        rows += neighbour_pairs(sample(with_words(pool, 3, 18), len(pool)), n_queries)
    judged = with_words([text for row in training.judged for text in row[:2]], 3, 16)
    rows += neighbour_pairs(sample(judged, len(judged)), N_JUDGED_QUERIES)
    rated = _rated_sentences()
    return rows + neighbour_pairs(sample(rated, len(rated)), len(rated))


def _long_sentences(training: TrainingSet) -> list[Row]:
    """Return related and unrelated long sentences. Most other long pairs are edits, and alike."""
    explaining = [
        text
        for name, quota in SENTENCES.items()
        for text in sample(training.sentences(name), quota)
    ]
    rows = neighbour_pairs(sample(explaining, len(explaining)), N_LONG_QUERIES)
    posts = [
        text
        for name in ("bodies", "answers")
        for _, text in training.passages[f"stackexchange-{name}"]
    ]
    in_a_row = [
        pair for post in posts for pair in itertools.pairwise(with_words(sentences_of(post), 5, 24))
    ]
    rows += [(*pair, "unknown", "in a row") for pair in sample(in_a_row, N_IN_A_ROW)]
    any_kind = explaining + [pair[0] for pair in in_a_row] + _real_sentences(training)
    texts = sample(any_kind, 2 * N_UNRELATED)
    return rows + [
        (*pair, "unrelated", "unrelated") for pair in zip(texts[::2], texts[1::2], strict=True)
    ]


def _written(rewordings: list[Rewording]) -> list[Row]:
    rows = []
    for same, near_misses in rewordings:
        rows += [(*pair, "written", "written") for pair in itertools.combinations(same, 2)]
        for near_miss, (own, other) in zip(near_misses, [same[:2], same[1::-1]], strict=True):
            rows += [(text, near_miss, "near miss", "written") for text in (own, other)]
    return rows


def rows_to_judge(training: TrainingSet) -> list[Row]:
    """Return the real, written and edited pairs."""
    written = [text for line in training.rewordings for text in line.same]
    return [
        *published_pairs(training),
        *edited_pairs(_real_sentences(training))[0],
        *_written(training.rewordings),
        *neighbour_pairs(sample(written, len(written)), len(written) // 2),
        *_neighbours(training),
        *_long_sentences(training),
    ]


def _scored(rows: list[Row]) -> pd.DataFrame:
    pairs = pd.DataFrame(rows, columns=COLUMNS)
    # Where neighbours chose each other, or a written pair was found again, the first row stays.
    pairs = pairs[~pd.Series([frozenset(row[:2]) for row in rows]).duplicated()]
    pairs = pairs.assign(score=pairs.relation.map(SCORES))
    judged = pairs[pairs.score.isna()]
    scores = teacher_scores(list(zip(judged["first"], judged["second"], strict=True)))
    limited = scores.clip(*np.transpose(judged.relation.map(LIMITS).tolist()))
    leeway = judged.relation.map(LEEWAYS).fillna(0).to_numpy()
    pairs.loc[judged.index, "score"] = limited + leeway * (scores - limited)
    pairs.loc[pairs.source == "paws", "score"] = pairs.score.clip(lower=SCRAMBLED_SCORE)
    return pairs


def _rows_by_construction(training: TrainingSet, rows: list[Row]) -> list[Row]:
    """Return pairs that are made from those whose texts mean the same."""
    rng = random.Random(0)
    reworded = [
        (*row[:2], "reworded", "") for row in rows if row[2] == "written" or row[3] == "tatoeba"
    ]
    kept = [row for row in rows if row[2] == "same"]
    again = sample(reworded, 30_000) + sample([row for row in kept if row[3] in SCARCE], 10_000)
    copies = [(row[0], row[0], "same", "copy") for row in sample(kept, N_WITH_FIGURES)]
    bases = sample(reworded + sample(kept, len(reworded) // 3) + copies, N_WITH_FIGURES)
    typed = sample(kept + reworded, N_MISSPELT)
    slips = misspelt([row[1] for row in typed], training.misspellings, rng)
    return [
        *paws_pairs(),
        *copies[: N_WITH_FIGURES // 6],
        *edited_paraphrases([row[:2] for row in again]),
        *figure_pairs(bases),
        *((typed[row][0], text, typed[row][2], "misspelt") for row, text in slips.items()),
    ]


def _lightly_edited(training: TrainingSet) -> list[Row]:
    rated, long = _rated_sentences(), with_words(training.sentences("wikipedia"), 16, 30)
    to_edit = sample(_real_sentences(training), N_LIGHTLY_EDITED) + sample(rated, len(rated) // 2)
    return light_edits(to_edit, sample(rated, len(rated)) + sample(long, N_LONG_RETOLD))


def _joined(pairs: pd.DataFrame) -> pd.DataFrame:
    """Join several pairs of like scores into one, since few others are as long as a paragraph."""
    rng, rows = random.Random(0), []
    chosen = pairs[pairs.relation.isin(["unknown", "same", "written"])].sample(
        4 * N_JOINED, random_state=0
    )
    noisy = chosen.score + np.random.default_rng(0).normal(0, 1, len(chosen))
    ranked = list(chosen.iloc[np.argsort(noisy)].itertuples())
    for start in range(0, len(ranked), 4):
        group = ranked[start : start + rng.randint(2, 4)]
        others = rng.sample(group, len(group)) if rng.random() < 0.4 else group
        first, second = " ".join(row.first for row in group), " ".join(row.second for row in others)
        rows.append((first, second, "unknown", "joined", np.mean([row.score for row in group])))
    return pd.DataFrame(rows, columns=pairs.columns)


def _translated(pairs: pd.DataFrame) -> pd.DataFrame:
    texts = in_other_languages(list(zip(pairs["first"], pairs["second"], strict=True)))
    pairs = pairs.assign(relation="unknown", source="made-up language")
    pairs[["first", "second"]] = texts
    in_turn = [text for pair in texts for text in pair]
    cosines = spelling_facts(in_turn, np.zeros(len(in_turn), np.float32))[::2, -1]
    # The score of the same rank, so that the scale stays as it is.
    by_spelling = np.sort(pairs.score)[np.argsort(np.argsort(cosines))]
    return pairs.assign(score=(1 - SPELLING_SHARE) * pairs.score + SPELLING_SHARE * by_spelling)


def meaning_pairs(training: TrainingSet) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the pairs with their relations, sources and scores, and each word's usual tag."""
    rows = rows_to_judge(training)
    pairs = _scored(rows + _rows_by_construction(training, rows))
    is_shorter = pairs["second"].str.len() < 0.7 * pairs["first"].str.len()
    pairs.loc[(pairs.relation == "entailment") & is_shorter, "relation"] = "says less"
    texts, gold = rated_pairs()
    rated = pd.DataFrame(texts, columns=COLUMNS[:2]).assign(
        relation="unknown", source="rated", score=gold
    )
    real = pairs[pairs.source.isin([*SHARES, "judged", "tatoeba"])].sample(
        N_TRANSLATED, random_state=0
    )
    everything = [pairs, rated, _joined(pairs), _translated(pd.concat([rated] * 3 + [real]))]
    everything.append(_scored(_lightly_edited(training)))
    return pd.concat(everything, ignore_index=True), edited_pairs(_real_sentences(training))[1]


def _articles_exchanged(texts: list[str]) -> list[Row]:
    """Exchange "a" and "the", which otherwise looks like an exchange of their nouns."""
    other = {"a": "the", "the": "a"}
    return [
        (
            text,
            re.sub(r"(?i)\b(a|the) ", lambda word: f"{other[word[1].lower()]} ", text),
            "same",
            "",
        )
        for text in texts
        if other.keys() <= set(text.lower().split())
    ]


def new_pairs(training: TrainingSet, unseen: list[Rewording]) -> pd.DataFrame:
    """Return the pairs that only the last epoch has, all scored by construction."""
    texts = sample(with_words(_real_sentences(training), 3, 16), N_INNER_FIGURES + N_REORDERED)
    reordered = reordered_in_other_languages(texts[N_INNER_FIGURES:])
    rows = _written(unseen) + inner_figure_pairs(texts[:N_INNER_FIGURES])
    rows += [(*pair, "reworded", "made-up language") for pair in reordered]
    rows += _articles_exchanged(with_words(_real_sentences(training), 3, 14))
    # Without these, any two short sentences with no word in common would pass for related.
    written, rng = (
        [text for line in unseen for text in line.same + line.near_misses],
        random.Random(0),
    )
    for some in (sample(written, N_UNRELATED_WRITTEN), texts):
        others = rng.sample(some, len(some))
        rows += [
            (*pair, "unrelated", "unrelated")
            for pair in zip(some, others, strict=True)
            if pair[0] != pair[1]
        ]
    pairs = pd.DataFrame(rows, columns=COLUMNS)
    return pairs.assign(score=pairs.relation.map(SCORES | {"written": 4.5, "near miss": 1.8}))
