"""Compile the WordNet tables that the wheel ships.

Needs NLTK's unpacked `wordnet` (3.0) and `wordnet_ic` corpora on NLTK_DATA.
"""

from pathlib import Path

import nltk

from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._wordnet.compiler import compile_information_content, compile_wordnet
from sklearn_sts._wordnet.database import BUILTIN

if __name__ == "__main__":
    folder = Path(str(nltk.data.find("corpora/wordnet")))
    arrays = compile_wordnet(folder)
    brown = Path(str(nltk.data.find("corpora/wordnet_ic/ic-brown.dat")))
    write_tensors({**arrays, "brown": compile_information_content(brown, arrays)}, BUILTIN)
    BUILTIN.with_name("LICENSE-WordNet").write_bytes((folder / "LICENSE").read_bytes())
