"""Putting any cross-encoder's output on the scale of `similarity`, or saying why it cannot be."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._features.cross_encoder import CrossEncoderScore

# Model-written: a question, a paraphrase, another question on its subject, and its answer.
_PROBES = [
    line.strip().split("|")
    for line in """
    How tall is the tower?|What is the tower's height?|Who built the tower?|The tower is 300 m tall.
    When does the shop open?|What time does the store open?|Where is the shop?|The shop opens at 9.
    Why is the sky blue?|What makes the sky blue?|Is the sky clear?|Air makes the sky blue.
    Who wrote this book?|Who is this book's author?|How long is this book?|Austen wrote this book.
    How do I boil an egg?|How can I boil eggs?|Where can I buy an egg?|Boil an egg in hot water.
    What do pandas eat?|What food do pandas live on?|Where do pandas sleep?|Pandas eat bamboo.
    Where is the station?|Where can I find the station?|Is the station old?|The station is in town.
    How much is a ticket?|What does a ticket cost?|Did you lose a ticket?|A ticket is 5 dollars.
    """.strip().splitlines()
]
# What raters give to unrelated texts, to those on one subject, to paraphrases, and to copies.
_SCORES = (0.0, 1.7, 4.6, 5.0)
_MIN_SHARE_RIGHT = 0.85


def outputs_on_the_scale(model: CrossEncoderScore) -> NDArray[np.float64]:
    """Return the fitted model's usual output for each of a few known scores, over those scores."""
    if len(model.labels_) != 1:
        raise ValueError(
            f"{model.model} gives the labels {model.labels_}, and not one similarity score. "
            "Use CrossEncoderScore, which gives a column for each."
        )
    questions, *others = np.transpose(_PROBES).tolist()
    unrelated, same, related, answers = (
        model.transform(list(zip(questions, texts, strict=True)))[:, 0]
        for texts in [questions[1:] + questions[:1], *others]
    )
    outputs = np.append(np.median([unrelated, related, same], axis=1), 1)
    if np.mean(same > np.maximum(related, answers)) < _MIN_SHARE_RIGHT or outputs[0] >= outputs[1]:
        raise ValueError(
            f"{model.model} does not measure whether texts say the same: it fails to put plain "
            "paraphrases first, as a reranker does with answers. Use CrossEncoderScore."
        )
    return np.array([outputs, _SCORES])
