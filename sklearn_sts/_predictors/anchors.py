"""Made-up rows that keep a model from unlearning what its training data never shows.

Real answers are seldom blank, and seldom the reference with "not" put in. A model that has seen
neither would give the second full marks for its words. So a few such rows join the real ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.view import AnalysedText
from sklearn_sts._features.overlap import UnigramOverlap
from sklearn_sts._text.lexicon import AUXILIARIES, NEGATIONS

# One source text for this many real rows, so that the real ones still decide all else.
_ROWS_PER_SOURCE = 30
# Fewer real rows than this would be outvoted.
MIN_ROWS = 10
_MIN_SOURCES, _MAX_SOURCES = 4, 200
# With a weaker link than this, the labels are about something other than similarity.
_MIN_CORRELATION = 0.2
_HELPING_VERBS = AUXILIARIES | {"can", "could", "may", "might", "must", "should", "will", "would"}


class Targets(NamedTuple):
    """What a model should say of a text beside itself, beside its negation, and beside a blank."""

    equal: Any
    negated: Any
    blank: Any


def score_targets(
    scores: NDArray[np.float64], likeness: NDArray[np.float64], directional: bool
) -> Targets | None:
    """Place the three on the user's scale, which may run either way."""
    if not (np.ptp(scores) and np.ptp(likeness)):
        return None
    correlation = np.corrcoef(scores, likeness)[0, 1]
    if abs(correlation) < _MIN_CORRELATION:
        return None
    worst, best = (scores.min(), scores.max())[:: 1 if correlation > 0 else -1]
    # A negated answer is wrong, but those who rate similarity give it credit for its subject.
    negated = worst if directional else worst + 0.4 * (best - worst)
    # A blank aims beyond the scale, so that it lands on its very end.
    return Targets(best, negated, worst - 0.2 * (best - worst))


def label_targets(
    labels: NDArray[Any], likeness: NDArray[np.float64], conflict: NDArray[np.float64]
) -> Targets | None:
    """Choose the classes whose rows are most alike, most in conflict and least alike."""
    classes, places = np.unique(labels, return_inverse=True)
    alike, opposed = (
        np.bincount(places, column) / np.bincount(places) for column in (likeness, conflict)
    )
    if score_targets(alike[places], likeness, False) is None:
        return None
    opposed[alike.argmax()] = -np.inf
    return Targets(*classes[[alike.argmax(), opposed.argmax(), alike.argmin()]])


def _negated(text: AnalysedText) -> str | None:
    """Take out the negation or put one in, where a simple rule can."""
    words = text.words
    if not NEGATIONS.isdisjoint(words):
        others = [word for word in words if word != "not"]
        return " ".join(others) if len(others) == len(words) - 1 else None
    for place, word in enumerate(words):
        if word in _HELPING_VERBS:
            return " ".join([*words[: place + 1], "not", *words[place + 1 :]])
    if "VERB" in text.tags:
        place = text.tags.index("VERB")
        return " ".join([*words[:place], "does not", *words[place:]])
    return None


def anchor_rows(texts: list[str], targets: Targets) -> tuple[list[str], list[Any]]:
    """Return interleaved pairs made from some of the first texts, and their targets."""
    firsts = sorted({text for text in texts[::2] if text.strip()})
    n_sources = min(max(len(texts) // 2 // _ROWS_PER_SOURCE, _MIN_SOURCES), _MAX_SOURCES)
    sources = [firsts[row] for row in np.random.RandomState(0).permutation(len(firsts))[:n_sources]]
    made, made_targets = [], []
    for source, _ in UnigramOverlap().analyse([(text, "") for text in sources]):
        for second, target in zip([source.text, _negated(source), ""], targets, strict=True):
            if second is not None:
                made += [source.text, second]
                made_targets.append(target)
    return made, made_targets
