"""Hash the built-in vocabulary and WordNet, so that a first call need not compile to do it.

Run this after either of them changes. The files are derived from those two, and share their
licences.
"""

from sklearn_sts import WordVectors
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.ready_made import ready_made_path
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._vectors.vocabulary_index import hash_entries
from sklearn_sts._wordnet.database import builtin_wordnet, hash_lemmas


def jobs():
    """List each function whose result is shipped, followed by its arguments."""
    table = WordVectors.load("builtin").arrays
    return [
        (hash_entries, table.vocabulary.tobytes().decode(), len(table.rows), table.scheme),
        (hash_lemmas, builtin_wordnet().arrays["vocabulary"]),
    ]


if __name__ == "__main__":
    for outdated in BUNDLED.glob("ready-*"):
        outdated.unlink()
    for build, *arguments in jobs():
        write_tensors(build(*arguments), ready_made_path(build, *arguments))
