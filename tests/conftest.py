import importlib
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import settings

from sklearn_sts import datasets

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.register_profile("long", max_examples=3000, deadline=None, database=None)
settings.load_profile("quick")
os.environ.setdefault("MPLBACKEND", "Agg")
# Plain Python rounds float32 sums differently, and many tests compare two calls exactly.
os.environ.setdefault("SKLEARN_STS_COMPILE", "always")


def absent(reason):
    """Skip for want of a resource, except where every resource was promised."""
    (pytest.fail if os.environ.get("SKLEARN_STS_TEST_ALL") else pytest.skip)(reason)


def need(*modules):
    try:
        return [importlib.import_module(module) for module in modules][-1]
    except ModuleNotFoundError as error:
        absent(f"{error.name} is not installed")


def need_data(name="stsbenchmark"):
    path = datasets.get_data_home() / name
    if not path.exists():
        absent(f"{name} is not in SKLEARN_STS_DATA")
    return path


def need_hub(*modules):
    need("huggingface_hub", *modules)
    if not (os.environ.get("SKLEARN_STS_TEST_HUB") or os.environ.get("SKLEARN_STS_TEST_ALL")):
        pytest.skip("downloads models; set SKLEARN_STS_TEST_HUB=1")


def need_wordnet():
    corpus = need("nltk.corpus")
    try:
        corpus.wordnet.ensure_loaded()
        return corpus.wordnet, corpus.wordnet_ic.ic("ic-brown.dat")
    except LookupError:
        absent("NLTK's wordnet and wordnet_ic corpora are not in NLTK_DATA")


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ.setdefault("SKLEARN_STS_DATA", str(datasets.get_data_home()))
    os.environ["SKLEARN_STS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def rng():
    return np.random.default_rng(0)
