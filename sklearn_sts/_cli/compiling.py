"""Compiling ahead of time, by doing a little of every job."""

import os
import pickle

import numpy as np
import pandas as pd

import sklearn_sts as sts
from sklearn_sts._core.jit import Kernel
from sklearn_sts._core.kernel_cache import saved_folder

_TEXTS = [
    "The café doesn't open before 9:30, and sells twenty-five Wi-Fi routers for $1,500.50 👍",
    "I forgot my pasword for account AB-1234 on March 4, 2024.",
    "I forgot my password for account AB-1234 on 2024-03-04",
    "東京 is a big city, but Łódź is small.",
    "",
]


def run_every_kernel(texts: list[str]) -> None:
    """Call each kernel with each type of array that the public interface gives it."""
    pairs = list(zip(texts, texts[1:] + texts[:1], strict=True))
    sts.similarity(*zip(*pairs, strict=True))
    model = sts.SimilarityRegressor().fit(pairs, np.arange(len(pairs)))
    # A loaded model's arrays can be written, unlike the built-in ones, and so have another type.
    pickle.loads(pickle.dumps(model)).explain(*pairs[1])
    for feature in (sts.WordAlignment, sts.ResnikSimilarity, sts.POSDifference, sts.MinMaxRatio):
        feature().fit_transform(pairs)
    # The built-in vectors have 8 bits a value, and most others have 32.
    own = sts.WordVectors(["forgot", "city", "is"], np.eye(3))
    for vectors in ("builtin", own):
        sts.VectorAlignment(vectors).fit_transform(pairs)
        sts.PairCosine(sts.SIFTransformer(vectors)).fit_transform(pairs)
    sts.SIFTransformer(own, n_components=1, tokenizer=str.split).fit_transform(texts)
    for dtype in (np.float32, np.float64):
        sts.PairCosine().fit_transform(np.ones((1, 2, 2), dtype))
    sts.ContextEncoder().fit_transform(texts)
    sts.search(texts, [*texts, "A long text is cut. " * 160])
    sts.find_duplicates(texts)
    sts.find_duplicates(pd.DataFrame({"text": texts}), strict=False)
    sts.find_duplicates(texts, strict=False)


def compile_kernels() -> list[str]:
    """Compile what is not compiled yet, and return the folders that hold the result."""
    os.environ["SKLEARN_STS_COMPILE"] = "always"
    run_every_kernel(_TEXTS)
    folders = [saved_folder(kernel.function) for kernel in Kernel.in_use]
    if not folders or None in folders:
        raise OSError(
            "The compiled code was not saved. NUMBA_CACHE_DIR must name a folder that can be "
            "written, and NUMBA_DISABLE_JIT must not be set."
        )
    return sorted({str(folder.parent) for folder in folders if folder})
