"""Finding a table by path or name, and converting other libraries' tables."""

import importlib.util
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_sts._core.extras import require
from sklearn_sts._core.hub_download import download
from sklearn_sts._core.model_settings import model_modules, model_settings
from sklearn_sts._core.paths import BUNDLED, FileVersion, StrPath
from sklearn_sts._core.tensor_files import convert_once, is_tensor_file, read_tensors
from sklearn_sts._vectors.arrays import VectorArrays, make_table
from sklearn_sts._vectors.file_formats import read_vector_file

BUILTIN = BUNDLED / "vectors.safetensors"

# A smaller file is parsed in a fraction of a second.
_MIN_BYTES_TO_CACHE = 5_000_000
_HUB_NAME = re.compile(r"[\w-]+/[\w.-]+")
_FILE_SUFFIXES = {".txt", ".vec", ".bin", ".gz", ".zip", ".safetensors", ".vectors", ".kv"}
_STATIC_MODEL_FILES = ("*model.safetensors", "*tokenizer.json")
_STATIC_MODEL_SETTINGS = ("modules.json", "config_sentence_transformers.json")
_STATIC_SUBFOLDER = "0_StaticEmbedding"


def locate(source: StrPath) -> FileVersion:
    """Return the file that stands for a source, downloading a Hub model if need be."""
    if source == "builtin":
        return FileVersion.of(BUILTIN)
    name, path = os.fspath(source), Path(source).expanduser()
    if isinstance(source, str) and not path.exists():
        if name.isidentifier() and (package := importlib.util.find_spec(name)) and package.origin:
            path = Path(package.origin).parent
        elif (
            _HUB_NAME.fullmatch(name)
            and path.suffix not in _FILE_SUFFIXES
            and not path.parent.exists()
        ):
            patterns = _STATIC_MODEL_FILES + _STATIC_MODEL_SETTINGS
            path = download(name, patterns, revision=None, essential=_STATIC_MODEL_FILES)
    if not path.exists():
        raise FileNotFoundError(
            f"No vectors found at {name!r}. Pass 'builtin', a file, a model2vec folder or "
            "Hub name, or the name of an installed spaCy pipeline."
        )
    if not path.is_dir():
        return FileVersion.of(path)
    for marker in ("meta.json", "model.safetensors", f"{_STATIC_SUBFOLDER}/model.safetensors"):
        if (path / marker).exists():
            return FileVersion.of(path / marker)
    raise ValueError(
        f"{name} is a folder, but not a model2vec model or a spaCy pipeline. For other "
        "sentence-transformers models, use PretrainedEncoder."
    )


def open_table(file: FileVersion) -> VectorArrays:
    """Open what `locate` found."""
    path = file.path
    if path.name == "meta.json":
        return _convert_once(file, _read_spacy)
    if not is_tensor_file(path):
        if file.size < _MIN_BYTES_TO_CACHE:
            return read_vector_file(path)
        return _convert_once(file, read_vector_file)
    if path.name == "model.safetensors" and path.with_name("tokenizer.json").exists():
        return _read_model2vec(path)
    return VectorArrays.open(path)


def _convert_once(file: FileVersion, read: Callable[[Path], VectorArrays]) -> VectorArrays:
    return convert_once(file, lambda: read(file.path), VectorArrays.save, VectorArrays.open)


def _read_spacy(meta: Path) -> VectorArrays:
    spacy = require("spacy")
    is_package = meta.with_name("__init__.py").exists()
    components = spacy.util.load_meta(meta).get("components", [])
    vocab = spacy.load(meta.parent.name if is_package else meta.parent, exclude=components).vocab
    if vocab.vectors.mode == "floret":
        raise ValueError(
            f"The spaCy pipeline {meta.parent.name} has floret vectors, which belong to hashed "
            "parts of words and not to words. Make a table of the words that you need: "
            "WordVectors(words, [nlp.vocab[word].vector for word in words])."
        )
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    if not rows:
        raise ValueError(
            f"The spaCy pipeline {meta.parent.name} has no word vectors; try en_core_web_lg."
        )
    # Look-ups ignore case, so a capitalised twin could never be reached.
    words = [word for word in rows if word == word.lower() or word.lower() not in rows]
    return make_table(words, vocab.vectors.data[[rows[word] for word in words]])


def _read_model2vec(path: Path) -> VectorArrays:
    from tokenizers import Tokenizer

    arrays, _ = read_tensors(path)
    matrix = arrays.get("embeddings", arrays.get("embedding.weight"))
    if matrix is None:
        raise ValueError(
            f"{path.parent} is not a static model. For a transformer, use PretrainedEncoder."
        )
    folder = path.parent.parent if path.parent.name == _STATIC_SUBFOLDER else path.parent
    # Normalising changes no cosine, but any other step would.
    if steps := sorted(model_modules(folder).keys() - {"StaticEmbedding", "Normalize"}):
        raise ValueError(
            f"{folder} passes its vectors through {' and '.join(steps)}, which a table of word "
            "vectors cannot do. Use PretrainedEncoder."
        )
    if "mapping" in arrays:  # Tokens share the rows of a quantised vocabulary.
        matrix = matrix[arrays["mapping"]]
    matrix = matrix[:, : model_settings(folder).get("truncate_dim")].astype(np.float32)
    if "weights" in arrays:
        matrix *= arrays["weights"][:, None]
    tokenizer = Tokenizer.from_file(str(path.with_name("tokenizer.json")))
    words = [tokenizer.id_to_token(row) or "" for row in range(tokenizer.get_vocab_size())]
    # These rows are already weighted; zero counts stop SIF from weighting them twice.
    return make_table(words, matrix, np.zeros(len(words)), scheme=tokenizer.to_str())


def from_gensim(keyed_vectors: Any) -> VectorArrays:
    """Copy gensim's `KeyedVectors`, with their counts if those are real."""
    if getattr(keyed_vectors, "bucket", 0):
        raise ValueError(
            "These are FastText vectors, whose character n-grams a table cannot use for unknown "
            "words. To keep only the whole words, pass WordVectors(wv.index_to_key, wv.vectors)."
        )
    # gensim leaves an empty slot for each word that a file repeats.
    rows = [row for row, key in enumerate(keyed_vectors.index_to_key) if key is not None]
    words = [str(keyed_vectors.index_to_key[row]) for row in rows]
    counts = keyed_vectors.expandos.get("count")
    if counts is not None:
        counts = counts[rows]
        # For a file without counts gensim invents descending ranks, and 0 for words added later.
        if (np.diff(np.trim_zeros(counts, "b")) == -1).all():
            counts = None
    return make_table(words, keyed_vectors.vectors[rows], counts)
