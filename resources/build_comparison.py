"""Train `ContextAlignment`'s network: ``python -m resources.build_comparison TRAINING_FOLDER``.

Run it after `build_context`, whose states it reads. It prints accuracy on held-out pairs.
"""

import numpy as np
import pandas as pd
import torch
from nltk.corpus import wordnet

from examples.common import print_header, print_row
from resources.comparison_network import ComparisonModule, KnownVerdicts
from resources.edits import EQUIVALENTS, OPPOSITES
from resources.initial_weights import blocks, random_matrix
from resources.meaning_pairs import meaning_pairs
from resources.training_set import training_set_from_arguments
from sklearn_sts import WordVectors
from sklearn_sts._context.comparison import N_VERDICTS, SAYS_THE_SAME, judge, match
from sklearn_sts._context.model_files import COMPARISON_FILE, load_network
from sklearn_sts._context.network import Network, Weights
from sklearn_sts._context.partners import N_FACTS
from sklearn_sts._core.batching import spans
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._neural.context import WARM_UP_SHARE, Packed, PackedNet
from sklearn_sts._neural.training import Batches, Progress, RiseAndFall, seeded
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS, NEGATIONS

# As large as thirty times a six-layer transformer's speed allows, beside the encoder.
WIDTH, HIDDEN, N_TAPS, N_EVIDENCE = 64, 96, 7, 96
N_EPOCHS, LEARNING_RATE, PAIRS_PER_BATCH = 3, 4e-3, 96
N_FREQUENT_WORDS, MAX_OPPOSITES = 150, 4
# PAWS is the only real data on word order, and small beside the rest.
PAWS_REPEATS = 2
UNKNOWN = np.nan
# First entails second; second entails first; they conflict; they say the same.
TARGETS = {
    "same": (1, 1, 0, 1),
    "conflict": (0, 0, 1, 0),
    "contradiction": (0, UNKNOWN, 1, 0),
    "entailment": (1, UNKNOWN, 0, UNKNOWN),
    "says less": (1, 0, 0, UNKNOWN),
    "other": (0, UNKNOWN, 0, 0),
}
_WORDNET_POS = {"N": "n", "V": "v", "J": "a", "R": "r"}


def _lemma(word: str, tag: str) -> str:
    forms = (wordnet.morphy(word, pos) for pos in _WORDNET_POS.get(tag[:1], "vna"))
    return next(filter(None, forms), word)


def lexicon(vectors: WordVectors, tags: dict[str, str]) -> Weights:
    """Return each entry's lemma, opposites and kind, with a last row for unknown words."""
    rows = {word: row for row, word in enumerate(vectors.words)}
    frequent = [vectors.words[row] for row in np.argsort(-vectors.counts)[:N_FREQUENT_WORDS]]
    listed = [
        word for group in OPPOSITES + EQUIVALENTS for phrase in group for word in phrase.split()
    ]
    own_kind = {*frequent, *listed, *FUNCTION_WORDS, *AUXILIARIES, *NEGATIONS, *"<>=+-$%"}
    lemmas = [rows.get(_lemma(word, tags.get(word, "")), row) for word, row in rows.items()]
    opposites = np.full((len(rows) + 1, MAX_OPPOSITES), -1, dtype=np.int32)
    kinds = []
    for word, row in rows.items():
        senses = wordnet.lemmas(vectors.words[lemmas[row]])
        found = [
            other for group in OPPOSITES if word in group and len(group) == 2 for other in group
        ]
        found += [antonym.name() for sense in senses for antonym in sense.antonyms()]
        known = [lemmas[rows[other]] for other in found if other in rows and other != word]
        distinct = list(dict.fromkeys(known))[:MAX_OPPOSITES]
        opposites[row, : len(distinct)] = distinct
        if word.removeprefix("##").isdigit():
            kinds.append("a number")
        elif word.startswith("##"):
            kinds.append("a later piece")
        else:
            kinds.append(word if word in own_kind else f"tagged {tags.get(word)}")
    return {
        "lemmas": np.array([*lemmas, -1], dtype=np.int32),
        "opposites": opposites,
        "kinds": np.unique([*kinds, "tagged None"], return_inverse=True)[1].astype(np.int16),
    }


def starting_weights(n_states: int, n_kinds: int, rng: np.random.Generator) -> Weights:
    return {
        "from_states": 0.5 * random_matrix(rng, n_states, WIDTH),
        "kind_rows": rng.normal(0, 0.4, (n_kinds, WIDTH)).astype(np.float32),
        **blocks(rng, 2, WIDTH, HIDDEN, N_TAPS, "before_"),
        # The few facts start with as much say as the many states.
        "compare": np.vstack([random_matrix(rng, n, WIDTH) for n in (3 * WIDTH, N_FACTS)]),
        **blocks(rng, 1, WIDTH, HIDDEN, N_TAPS, "after_"),
        "evidence": random_matrix(rng, WIDTH, N_EVIDENCE),
        "hidden": random_matrix(rng, 4 * N_EVIDENCE + 1, HIDDEN),
        "hidden_bias": np.zeros(HIDDEN, dtype=np.float32),
        "verdicts": 0.1 * random_matrix(rng, HIDDEN, N_VERDICTS),
    }


def interleaved(pairs: pd.DataFrame) -> list[str]:
    return pairs[["first", "second"]].to_numpy().ravel().tolist()


def train(network: Network, entries: Weights, pairs: pd.DataFrame) -> Weights:
    rng = np.random.default_rng(0)
    pairs = pd.concat([pairs, *[pairs[pairs.source == "paws"]] * (PAWS_REPEATS - 1)])
    pairs = pairs.sample(frac=1, random_state=0)
    batches = []
    for rows in spans(0, len(pairs), PAIRS_PER_BATCH):
        inputs = match(network, entries, network.tokenize(interleaved(pairs[rows])))._asdict()
        inputs["lengths"] = np.diff(inputs.pop("offsets"))
        inputs["kinds"] = inputs["kinds"].astype(np.int32)
        inputs["states"] = inputs["states"].astype(np.float16)  # They fill gigabytes.
        targets = np.array([TARGETS[relation] for relation in pairs.relation[rows]], np.float32)
        batches.append((Packed(inputs, len(targets)), targets))
    start = starting_weights(network.weights["narrow"].shape[1], entries["kinds"].max() + 1, rng)
    net = PackedNet(
        ComparisonModule,
        KnownVerdicts,
        module__weights=start,
        optimizer=torch.optim.AdamW,
        optimizer__fused=True,
        optimizer__weight_decay=0.05,
        lr=LEARNING_RATE,
        max_epochs=N_EPOCHS,
        train_split=None,
        verbose=0,
        callbacks=[RiseAndFall(WARM_UP_SHARE), Progress("ContextAlignment", True)],
    )
    with seeded(0):
        net.initialize().train_to_end(
            Batches(len(pairs), lambda: (batches[index] for index in rng.permutation(len(batches))))
        )
    return entries | {name: value.detach().numpy() for name, value in net.module_.layers.items()}


def build(network: Network, pairs: pd.DataFrame, tags: dict[str, str]) -> Weights:
    lengths = np.diff(network.tokenize(interleaved(pairs)).offsets)
    pairs = pairs[lengths.reshape(-1, 2).all(axis=1)]
    is_held_out = pd.factorize(pairs["first"])[0] % 50 == 0  # With all the edits of its sentence.
    weights = train(network, lexicon(network.vectors, tags), pairs[~is_held_out])
    held_out = pairs[is_held_out & pairs.relation.isin(["same", "conflict", "contradiction"])]
    verdicts = judge(match(network, weights, network.tokenize(interleaved(held_out))), weights)
    says_same = verdicts[:, SAYS_THE_SAME].reshape(-1, 2).mean(axis=1) > 0
    print_header("Source", "Pairs", "Share judged rightly")
    for source, right in (says_same == (held_out.relation == "same")).groupby(held_out.source):
        print_row(source, len(right), f"{right.mean():.2f}")
    return weights


def main() -> None:
    pairs, tags = meaning_pairs(training_set_from_arguments(__doc__))
    write_tensors(build(load_network("builtin"), pairs, tags), BUNDLED / COMPARISON_FILE)


if __name__ == "__main__":
    main()
