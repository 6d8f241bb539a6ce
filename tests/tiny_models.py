"""Tiny sentence-transformers models with random weights, and a stand-in for the Hub."""

import contextlib
import fnmatch
import importlib
import shutil

import pytest
from conftest import need
from samples import TEXTS
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from sklearn_sts._core.hub_download import download

WIDTH = 16
MAX_TOKENS = 48
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
WORDS = sorted(set(" ".join(TEXTS).lower().replace(".", " .").split()))
VOCABULARY = [*SPECIAL, *WORDS, "query", "passage", "topic", ":", "yes", "no"]


def word_tokenizer():
    ids = {word: row for row, word in enumerate(VOCABULARY)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def modules():
    """The namespace of sentence-transformers' building blocks."""
    return need("sentence_transformers.sentence_transformer.modules")


def save_transformer(folder, architecture="BertModel", chat_template=None, **settings):
    """Save a one-layer model of a transformers class, with its tokenizer."""
    transformers = need("sentence_transformers", "transformers")
    need("torch").manual_seed(0)
    model_class = getattr(transformers, architecture)
    config = model_class.config_class(
        vocab_size=len(VOCABULARY),
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=MAX_TOKENS,
        initializer_range=0.5,  # Large weights make every token and its place count.
        pad_token_id=0,
        **settings,
    )
    model_class(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=word_tokenizer(),
        pad_token="[PAD]",
        unk_token="[UNK]",
        model_max_length=MAX_TOKENS,
        chat_template=chat_template,
        model_input_names=["input_ids", "attention_mask"],
    ).save_pretrained(folder)
    return str(folder)


def transformer_steps(folder):
    return [modules().Transformer(save_transformer(folder)), modules().Pooling(WIDTH)]


def static_embedding():
    need("torch").manual_seed(0)
    return modules().StaticEmbedding(word_tokenizer(), embedding_dim=WIDTH)


def save_encoder(folder, steps, **settings):
    """Save a model, and return it as sentence-transformers loads it again."""
    library = need("sentence_transformers")
    model = library.SentenceTransformer(modules=steps, device="cpu", **settings)
    model.save(str(folder), create_model_card=False)
    return library.SentenceTransformer(str(folder), device="cpu")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A folder whose subfolders are served by name; only the files asked for are fetched."""

    def snapshot_download(name, *, allow_patterns, **options):
        source, cached = tmp_path / "hub" / name, tmp_path / "cache" / name / "commit"
        if not source.is_dir():
            raise FileNotFoundError(f"No repository {name}")
        for path in filter(lambda path: path.is_file(), source.rglob("*")):
            file = path.relative_to(source).as_posix()
            if any(fnmatch.fnmatch(file, pattern) for pattern in allow_patterns):
                (cached / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, cached / file)
        return str(cached)

    library = need("huggingface_hub")
    with contextlib.suppress(ImportError):  # It would keep the stand-in if it were imported later.
        importlib.import_module("transformers.utils.hub")
    monkeypatch.setattr(library, "snapshot_download", snapshot_download)
    download.cache_clear()
    yield tmp_path / "hub"
    download.cache_clear()
