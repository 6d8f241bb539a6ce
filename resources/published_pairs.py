"""Pairs that come ready-made in the training set, as rows of (first, second, relation, source)."""

from examples import everyday
from resources.training_set import TrainingSet
from resources.training_text import sample, sentences_of

Row = tuple[str, str, str, str]

# The teacher's time sets these limits.
N_JUDGED, MAX_WORDS = 50_000, 36
SENTENCE_PARAPHRASES = {"disfluent-questions": 2000, "rewritten-questions": 5000, "tatoeba": 20_000}
# Many of these are looser than a paraphrase, so the teacher alone says how close they are.
LOOSE_PARAPHRASES = {
    "bible": 2000,
    "disease-names": 4000,
    "job-titles": 4000,
    "organisation-names": 2000,
    "phrase-synonyms": 6000,
    "product-titles": 2000,
}
N_OPENINGS = {
    "dolly": 1500,
    "medquad": 1000,
    "stackexchange-bodies": 6000,
    "textbook-glossary": 1000,
}
RELATIONS = {"entailment": "entailment", "neutral": "other", "contradiction": "contradiction"}


def _short(rows: list[tuple]) -> list[tuple]:
    return [row for row in rows if row[0] and len(f"{row[0]} {row[1]}".split()) <= MAX_WORDS]


def published_pairs(training: TrainingSet) -> list[Row]:
    """Return entailment pairs, paraphrases, and titles beside the openings of their passages."""
    judged = sample(_short(training.judged), N_JUDGED)
    rows = [(first, second, RELATIONS[label], "judged") for first, second, label in judged]
    for quotas, relation in [(SENTENCE_PARAPHRASES, "paraphrase"), (LOOSE_PARAPHRASES, "unknown")]:
        for name, quota in quotas.items():
            chosen = sample(_short(training.paraphrases[name]), quota)
            rows += [(first, second, relation, name) for first, second in chosen]
    rows += [(*pair, "unknown", "health") for pair in training.paraphrases["health-questions"]]
    for name, quota in N_OPENINGS.items():
        openings = [(title, sentences_of(text)[0]) for title, text in training.passages[name]]
        rows += [(*pair, "unknown", "opening") for pair in sample(_short(openings), quota)]
    return rows


def paws_pairs() -> list[Row]:
    """Return PAWS's development split, but for the rows to choose by and any that is tested."""
    paws, tested = (
        everyday.rows_of("paws", "valid")[: -everyday.PAWS_HELD_OUT],
        everyday.rows_of("paws", "test"),
    )
    kept_out = {*tested.text1, *tested.text2}
    return [
        (row.text1, row.text2, "same" if row.label else "conflict", "paws")
        for row in paws.itertuples()
        if kept_out.isdisjoint([row.text1, row.text2])
    ]
