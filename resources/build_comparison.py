"""Train a pair network: ``python -m resources.build_comparison TRAINING CASES [--model minilm]``.

Run it after `build_context`, whose states the built-in one reads.
"""

from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from skorch.callbacks import GradientNormClipping

from resources import pair_teacher
from resources.cache import digest, stored
from resources.comparison_network import ComparisonModule, ScoreAndVerdicts, starting_weights
from resources.context_lessons import TEACHER
from resources.lexicon import lexicon
from resources.meaning_pairs import meaning_pairs, new_pairs
from resources.muon import with_muon
from resources.stored_states import StoredStates
from resources.teachers import revisions_of
from resources.training_set import build_parser, read_training_set, unseen_rewordings
from sklearn_sts._context import model_files
from sklearn_sts._context.comparison import Matched, match, read_pairs
from sklearn_sts._context.encoded import PieceEncoder
from sklearn_sts._context.network import Weights
from sklearn_sts._core.batching import spans
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._encoders.context_training import PIECES_PER_SIZE, trainable
from sklearn_sts._hub import token_states
from sklearn_sts._neural.context import WARM_UP_SHARE, Packed, PackedNet
from sklearn_sts._neural.training import Batches, Progress, RiseAndFall, has_fast_bfloat16, seeded

PAIRS_PER_BATCH, BATCHES_SORTED_TOGETHER = 128, 8
LEARNING_RATE, FINISHING_RATE, MUON_RATIO = 3e-3, 1.5e-3, 0.6
# Epochs, and the share of the pairs. MiniLM needs less teaching, and takes longer to read a text.
SCHEDULES = {"builtin": (3, 1.0), "minilm": (3, 0.7)}
# These sources are small beside the rest, and are used whole, this many times an epoch.
# PAWS is the only real data on word order.
REPEATS = {"rated": 3, "paws": 4, "written": 1, "retold": 1}
# A last epoch mixes new pairs, mostly unseen rewordings, with this many of the earlier ones.
N_REVIEWED = 200_000
# The only real data on word order, and the only scores from people, come this many more times.
FURTHER = {"paws": 2, "rated": 2}
# The result is a mean of the weights after and before that epoch, which follows raters better.
FINISHED_SHARE = 0.8
FIRST_STAGE_CODE = ["comparison_network", "lexicon", "muon"]
UNKNOWN = np.nan
# First entails second; second entails first; they conflict; they say the same.
SAME, CONFLICT = (1, 1, 0, 1), (0, 0, 1, 0)
VERDICTS = {
    "same": SAME,
    "reworded": SAME,
    "paraphrase": SAME,
    "written": SAME,
    "conflict": CONFLICT,
    "contradiction": (0, UNKNOWN, 1, 0),
    "entailment": (1, UNKNOWN, 0, UNKNOWN),
    "says less": (1, 0, 0, UNKNOWN),
    "other": (0, UNKNOWN, 0, 0),
    "replaced": (0, 0, UNKNOWN, 0),
    "near miss": (0, 0, UNKNOWN, 0),
    "fragment": (UNKNOWN, 0, 0, 0),
    "unrelated": (0, 0, UNKNOWN, 0),
    "unknown": (UNKNOWN,) * 4,
}


def interleaved(pairs: pd.DataFrame) -> list[str]:
    return pairs[["first", "second"]].to_numpy().ravel().tolist()


def targets_of(pairs: pd.DataFrame) -> np.ndarray:
    verdicts = np.array(pairs.relation.map(VERDICTS).tolist())
    # Texts that the teacher puts far apart neither say the same nor imply each other.
    is_far = ((pairs.relation == "unknown") & (pairs.score < 2)).to_numpy()
    verdicts[is_far] = 0, 0, UNKNOWN, 0
    return np.column_stack([verdicts, pairs.score]).astype(np.float32)


def padded(matched: Matched) -> Matched:
    """Add a last, meaningless pair, which rounds the number of pieces up."""
    n_pieces = 2 + -(len(matched.states) + 2) % PIECES_PER_SIZE
    sizes = [2] * 2 + [n_pieces] * 5
    grown = [
        np.pad(rows, [(0, size)] + [(0, 0)] * (rows.ndim - 1))
        for rows, size in zip(matched[1:], sizes, strict=True)
    ]
    return Matched(np.append(matched.lengths, [n_pieces // 2, (n_pieces + 1) // 2]), *grown)


def train(
    encoder: PieceEncoder, weights: Weights, pairs: pd.DataFrame, n_epochs: int, rate: float
) -> Weights:
    """Return `weights` with trained layers, in half precision. It may start as a lexicon alone."""
    rng, targets = np.random.default_rng(0), targets_of(pairs)
    texts = pairs[["first", "second"]].to_numpy()
    longest = np.maximum(pairs["first"].str.len(), pairs["second"].str.len()).to_numpy()

    def matched(rows: np.ndarray) -> Matched:
        read = read_pairs(encoder, texts[rows].ravel().tolist())
        return match(read, weights, slice(None))

    def make_batches() -> Iterator[tuple[Packed, np.ndarray]]:
        order = rng.permutation(len(pairs))
        for span in spans(0, len(order), PAIRS_PER_BATCH * BATCHES_SORTED_TOGETHER):
            # Like lengths waste less on padding.
            by_length = order[span][np.argsort(longest[order[span]], kind="stable")]
            batches = [by_length[rows] for rows in spans(0, len(by_length), PAIRS_PER_BATCH)]
            for rows in (batches[index] for index in rng.permutation(len(batches))):
                yield Packed(padded(matched(rows))._asdict(), len(rows)), targets[rows]

    example = matched(rng.permutation(len(pairs))[:1000])
    layers = {
        name: value.astype("f4") for name, value in weights.items() if value.dtype.kind == "f"
    }
    net = with_muon(PackedNet, MUON_RATIO)(
        ComparisonModule,
        ScoreAndVerdicts,
        module__weights=layers or starting_weights(example, weights["kinds"].max() + 1, rng),
        lr=rate,
        max_epochs=n_epochs,
        bfloat16=has_fast_bfloat16("cpu"),
        train_split=None,
        verbose=0,
        callbacks=[RiseAndFall(WARM_UP_SHARE), GradientNormClipping(1), Progress("Pairs", True)],
    )
    with seeded(0):
        net.initialize().train_to_end(Batches(len(pairs), make_batches))
    return weights | {
        name: value.detach().half().numpy() for name, value in net.module_.layers.items()
    }


def _share_of(pairs: pd.DataFrame, share: float) -> pd.DataFrame:
    # A text is chosen with all of its pairs, so that there are fewer texts to read.
    is_chosen = pd.util.hash_array(pairs["first"].to_numpy(object)) % 100 < 100 * share
    repeats = pairs.source.map(REPEATS).fillna(pd.Series(is_chosen, pairs.index, float))
    return pairs.loc[pairs.index.repeat(repeats.astype(int))]


def _finishing_pairs(model: str, pairs: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Return pairs that teach what a paraphrase looks like when it is new.

    The built-in encoder has learned the other rewordings, and puts them closer than new ones.
    """
    earlier = pairs[pairs.source != "written"] if model == "builtin" else pairs
    once = pairs.drop_duplicates()
    further = [once[once.source == source] for source, n in FURTHER.items() for _ in range(n)]
    reviewed = earlier.sample(N_REVIEWED, random_state=0)
    return pd.concat([reviewed, *further, new])


def _first_stage_inputs(model: str, pairs: pd.DataFrame) -> list:
    """Return all that the long first stage depends on."""
    files = [Path(__file__).with_name(f"{name}.py") for name in FIRST_STAGE_CODE]
    if model == "minilm":
        encoder = token_states.REVISION
    else:
        encoder = joblib.hash(trainable(model_files.load_network(model).weights))
    settings = [SCHEDULES[model], VERDICTS, LEARNING_RATE, MUON_RATIO, PAIRS_PER_BATCH]
    return [encoder, digest(pairs.to_numpy().tolist()), settings, list(map(digest, files))]


def build(model: str, pairs: pd.DataFrame, new: pd.DataFrame, tags: dict[str, str]) -> Weights:
    """Train the network of one size on its share of the pairs, and finish it on `new`."""
    n_epochs, share = SCHEDULES[model]
    pairs = _share_of(pairs, share)
    if model == "minilm":
        encoder = StoredStates(interleaved(pairs) + interleaved(new))
        words, ids = encoder.words, encoder.ids_of(interleaved(pairs))
    else:
        encoder = model_files.load_network("builtin")
        words, ids = list(encoder.vectors.words), encoder.tokenize(interleaved(pairs[::4])).ids
    counts = np.bincount(ids[ids < len(words)], minlength=len(words))
    weights = stored(
        "first-stage",
        _first_stage_inputs(model, pairs),
        lambda: train(encoder, lexicon(words, counts, tags), pairs, n_epochs, LEARNING_RATE),
    )
    finished = train(encoder, weights, _finishing_pairs(model, pairs, new), 1, FINISHING_RATE)
    return weights | {
        name: FINISHED_SHARE * value + (1 - FINISHED_SHARE) * weights[name]
        for name, value in finished.items()
        if value.dtype.kind == "f"
    }


def main() -> None:
    parser = build_parser(__doc__)
    parser.add_argument("--model", choices=SCHEDULES, default="builtin")
    arguments = parser.parse_args()
    training = read_training_set(arguments.folder, arguments.cases)
    pairs, tags = meaning_pairs(training)
    teachers = revisions_of(TEACHER) | {pair_teacher.BASE: pair_teacher.REVISION}
    inputs = {"pairs": digest(pairs.to_numpy().tolist())}
    if arguments.model == "minilm":
        name = model_files.MINILM_COMPARISON_FILE
        teachers[token_states.REPOSITORY] = token_states.REVISION
    else:
        name = model_files.COMPARISON_FILE
        inputs["context"] = digest(BUNDLED / model_files.CONTEXT_FILE)
    new = new_pairs(training, unseen_rewordings(arguments.cases))
    record = training.record(teachers, **inputs, new_pairs=digest(new.to_numpy().tolist()))
    del training  # It takes gigabytes.
    weights = build(arguments.model, pairs, new, tags)
    write_tensors(weights, BUNDLED / name, **record)


if __name__ == "__main__":
    main()
