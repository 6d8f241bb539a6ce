"""Time everything, beside its peers: ``python examples/benchmarks STORIES.csv``.

It needs Linux, the dev extra, NLTK's wordnet and wordnet_ic, and an otherwise idle machine.
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

import encoding
import networks
import pairs
import searching
from common import print_header
from starting import starting
from sweep import sweep

from sklearn_sts import datasets

COMPARISONS = {
    section.__name__: section
    for section in (
        encoding.static,
        encoding.context,
        starting,
        encoding.loading,
        encoding.transformer,
        pairs.features,
        pairs.duplicates,
        pairs.copies,
        pairs.files,
        pairs.streaming,
        searching.against_bm25,
        searching.against_transformer,
        searching.join,
        networks.cnn,
        networks.infersent,
        networks.cloze,
        networks.cloze_pipeline,
        networks.fine_tuning,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("stories", help="a ROCStories file")
parser.add_argument(
    "--only", nargs="+", choices=[*COMPARISONS, "sweep"], default=[*COMPARISONS, "sweep"]
)
parser.add_argument(
    "--budget",
    type=float,
    default=15,
    help="the sweep leaves out sizes that would take more seconds",
)
arguments = parser.parse_args()

# Otherwise a small warm-up would leave the compiling to a timed run.
os.environ["SKLEARN_STS_COMPILE"] = "always"
stories = datasets.load_rocstories(arguments.stories).data
print(f"{len(os.sched_getaffinity(0))} cores")
if chosen := [name for name in arguments.only if name in COMPARISONS]:
    print_header("Job", "Ours", "Peer or baseline", "Theirs", "Speed ratio", "Note")
    for name in chosen:
        COMPARISONS[name](stories)
if "sweep" in arguments.only:
    sweep(arguments.budget)
