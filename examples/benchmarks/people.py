"""Join and group made-up people beside Splink on DuckDB: ``python examples/benchmarks/people.py``.

Each job runs in a process of its own, on as many threads as OMP_NUM_THREADS allows. The built-in
networks were not fitted on these people, but they served to check them.
It needs Linux, the dev extra and an otherwise idle machine.
"""

import argparse
import itertools
import multiprocessing
import os
import string
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from sklearn.metrics.cluster import pair_confusion_matrix

COLUMNS = ["first_name", "surname", "dob", "city", "postcode", "email"]
# Blocks of one column, as in Splink's quick start, would make billions of pairs of a million rows.
BLOCKS = [
    ("first_name", "surname"),
    ("surname", "dob"),
    ("first_name", "dob"),
    ("postcode", "first_name"),
    ("postcode", "dob"),
    ("email",),
]
# Splink is timed at the first, and given its best F1 among them.
THRESHOLDS = (0.95, 0.5, 0.8, 0.99, 0.999, 0.9999)
# The shares of a column's cells that are missing, have a slip, or have changed altogether.
FAULTS = {
    "first_name": (0.03, 0.12, 0.01),
    "surname": (0.02, 0.12, 0.04),
    "dob": (0.08, 0.08, 0.01),
    "city": (0.1, 0.08, 0.1),
    "postcode": (0.1, 0.06, 0.1),
    "email": (0.3, 0.06, 0.1),
}


def names(rng: np.random.Generator, n_names: int, n_rows: int) -> np.ndarray:
    """Draw made-up names, of which the commonest is that of one or two people in a hundred."""
    syllables = [c + v + end for c in "bdfghjklmnprstvw" for v in "aeiou" for end in ["", *"lnrs"]]
    words = ["".join(rng.choice(syllables, rng.integers(2, 4))).title() for _ in range(n_names)]
    shares = 1 / (np.arange(n_names) + 10)
    return rng.choice(np.array(words, object), n_rows, p=shares / shares.sum())


def population(rng: np.random.Generator, n_people: int) -> pd.DataFrame:
    """Return people, who live about two to a home and share its surname."""
    homes = rng.integers(n_people // 2, size=n_people)
    districts = rng.integers(n_people // 20, size=n_people)[homes]
    letters = np.array([a + b for a in string.ascii_uppercase for b in string.ascii_uppercase])
    starts, ends = rng.choice(letters, (2, n_people // 20))
    postcodes = [
        f"{a}{n % 90 + 1} {n % 7 + 1}{b}" for n, (a, b) in enumerate(zip(starts, ends, strict=True))
    ]
    people = pd.DataFrame(
        {
            "first_name": names(rng, 3000, n_people),
            "surname": names(rng, 40_000, n_people)[homes],
            "dob": (np.datetime64("1935-01-01") + rng.integers(27_000, size=n_people)).astype(str),
            "city": names(rng, 1000, n_people)[districts],
            "postcode": np.array(postcodes)[districts],
        }
    )
    hosts = rng.choice(["@post.example", "@mail.example", "@web.example"], n_people)
    numbers = rng.integers(100, size=n_people).astype(str)
    return people.assign(
        email=(people.first_name + "." + people.surname + numbers + hosts).str.lower()
    )


def written_again(rng: np.random.Generator, people: pd.DataFrame) -> pd.DataFrame:
    def slip(text: str, where: float, kind: int) -> str:
        if text[0].isdigit():  # A date stays a date.
            return text[:3] + str(kind) + text[4:] if where < 0.5 else text[:8] + f"1{kind}"
        at = int(where * (len(text) - 1))
        first, second = text[at : at + 2]
        ways = [second, second + first, "aeiou"[kind % 5] + second, first + first + second]
        return text[:at] + ways[kind % 4] + text[at + 2 :]

    again = {}
    for name, (missing, slipped, changed) in FAULTS.items():
        cells, draws = people[name].to_numpy(object, copy=True), rng.random((4, len(people)))
        cells = np.where(draws[0] < changed, rng.permutation(cells), cells)
        at = np.flatnonzero(draws[1] < slipped)
        cells[at] = list(map(slip, cells[at], draws[2, at], rng.integers(10, size=len(at))))
        again[name] = np.where(draws[3] < missing, None, cells)
    return pd.DataFrame(again, people.index)


def frames(job: str, n_rows: int) -> list[pd.DataFrame]:
    """Return the frames of a job, with the person of each row as their index."""
    rng = np.random.default_rng(0)
    if job == "join":  # A third of the left rows have no partner.
        people = population(rng, n_rows * 4 // 3)
        return [
            written_again(rng, people[-n_rows:]).sample(frac=1, random_state=0),
            people[:n_rows],
        ]
    people = population(rng, n_rows * 7 // 10)
    again = written_again(rng, people.sample(n_rows - len(people), replace=True, random_state=0))
    return [pd.concat([people, again]).sample(frac=1, random_state=0)]


def ours(*sides: pd.DataFrame) -> np.ndarray:
    """Return each left row's row on the right, or -1; or for one frame, each row's group."""
    import sklearn_sts

    if len(sides) == 2:
        right = sides[1].assign(row=range(len(sides[1])))
        joined = sklearn_sts.fuzzy_join(sides[0], right, COLUMNS)
        return joined["row"].fillna(-1).to_numpy(int)
    groups = np.arange(len(sides[0]))
    for first, others, _ in sklearn_sts.find_duplicates(sides[0], strict=False):
        groups[others] = first
    return groups


def splink(*sides: pd.DataFrame) -> Iterator[np.ndarray]:
    """Do the same with the steps of Splink's quick start, at each of the `THRESHOLDS`."""
    import duckdb
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    threads = os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0)))
    database = DuckDBAPI(duckdb.connect(config={"threads": threads}))
    tables = [
        database.register(side.assign(unique_id=range(len(side))), dataset_display_name=name)
        for name, side in zip("ab", sides, strict=False)
    ]
    settings = SettingsCreator(
        link_type="link_only" if len(sides) == 2 else "dedupe_only",
        comparisons=[
            compare.NameComparison("first_name"),
            compare.NameComparison("surname"),
            compare.DateOfBirthComparison("dob", input_is_string=True),
            compare.ExactMatch("city").configure(term_frequency_adjustments=True),
            compare.LevenshteinAtThresholds("postcode", [1, 2]),
            compare.EmailComparison("email"),
        ],
        blocking_rules_to_generate_predictions=[block_on(*columns) for columns in BLOCKS],
    )
    linker = Linker(tables, settings, log_level="ERROR")
    sure = [block_on("first_name", "surname", "dob"), block_on("email", "dob")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for columns in (("first_name", "surname"), ("postcode", "dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(*columns))
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    for threshold in THRESHOLDS:
        found = np.full(len(sides[0]), -1)
        if len(sides) == 2:
            best = pairs.as_duckdbpyrelation().filter(f"match_probability >= {threshold}")
            best = best.select("unique_id_l, unique_id_r, match_weight").order("match_weight").df()
            found[best.unique_id_l] = best.unique_id_r
        else:
            clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold)
            clusters = clusters.as_duckdbpyrelation().select("unique_id, cluster_id").df()
            found[clusters.unique_id] = clusters.cluster_id
        yield found


def f1(sides: list[pd.DataFrame], found: np.ndarray) -> float:
    """Score the matches of a join, or the pairs of rows that share a group."""
    if len(sides) == 2:
        truth = sides[1].index.get_indexer(sides[0].index)
        return 2 * np.sum((found == truth) & (found >= 0)) / np.sum([found >= 0, truth >= 0])
    (_, n_wrong), (n_missed, n_right) = pair_confusion_matrix(sides[0].index, found)
    return 2 * n_right / (2 * n_right + n_wrong + n_missed)


def share_compared(sides: list[pd.DataFrame]) -> float:
    """Return the share of the true pairs that our search for candidates finds."""
    from sklearn_sts._records import candidates, cells, confidence, records

    *left, right = (
        cells.as_rows([cells.as_strings(side[name], name) for name in COLUMNS]) for side in sides
    )
    read = records.Records(
        right, *((confidence.sample_of(*left), *left) if left else [right[:0]] * 2)
    )
    pairs = confidence.find_candidates(read, candidates.KeyIndex(read)).pairs
    people, own = np.full((2, len(read.sizes)), -1), read.left if left else read.right
    people[0, own], people[1, read.right] = sides[0].index, sides[-1].index
    n_found = np.sum(people[0, pairs.firsts] == people[1, pairs.seconds])
    if left:
        return n_found / np.isin(people[0], sides[1].index).sum()
    sizes = np.bincount(people[1])
    return n_found / np.sum(sizes * (sizes - 1) // 2)


def run(who: str, job: str, n_rows: int) -> str:
    """Time a job, after a small one has done the importing and compiling."""
    import resource  # Windows lacks it, and the tests use the rest of this file.

    os.environ["SKLEARN_STS_COMPILE"] = "always"
    results = splink if who == "splink" else lambda *sides: iter([ours(*sides)])
    next(results(*frames(job, 10_000)))
    sides = frames(job, n_rows)
    start, found = time.perf_counter(), results(*sides)
    first = next(found)
    seconds, kilobytes = (
        time.perf_counter() - start,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )
    best = max(f1(sides, some) for some in [first, *found])
    note = "" if who == "splink" else f"{share_compared(sides):.3f}"
    return (
        f"| {job}, {n_rows:,} | {who} | {seconds:.1f} | {kilobytes >> 10} | {best:.3f} | {note} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--join", type=int, nargs="*", default=[100_000], metavar="ROWS")
    parser.add_argument("--group", type=int, nargs="*", default=[1_000_000], metavar="ROWS")
    parser.add_argument("--who", nargs="+", default=["ours", "splink"], choices=["ours", "splink"])
    arguments = vars(parser.parse_args())
    print("| Job | Library | Seconds | Peak MB | F1 | True pairs compared |\n" + "|---" * 6 + "|")
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for job in ("join", "group"):
            for n_rows, who in itertools.product(arguments[job], arguments["who"]):
                print(pool.submit(run, who, job, n_rows).result(), flush=True)
