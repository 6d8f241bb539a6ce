"""An untrained transformer, small enough to build inside a test."""

import atexit
import functools
import shutil
import tempfile

from conftest import need
from samples import OBJECTS, SUBJECTS, VERBS

# As in DeBERTa-v3, but with so few buckets that some of the tests' texts reach past them all.
RELATIVE_POSITIONS = {
    "relative_attention": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "position_biased_input": False,
    "pooler_hidden_size": 16,
}
DROPOUTS = ("dropout", "dropout_rate", "attention_dropout", "seq_classif_dropout")
OWN_SETTINGS = {
    "albert": {"embedding_size": 16, "classifier_dropout_prob": 0},
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 2, "init_std": 0.2}
    | {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32, "eos_token_id": 3},
    "convbert": {"embedding_size": 16},
    "deberta": {"pooler_hidden_size": 16},
    "deberta-v2": RELATIVE_POSITIONS,
    "distilbert": {"hidden_dim": 32},
    "modernbert": {"local_attention": 8, "classifier_pooling": "mean"},
    "t5": {"d_ff": 32, "d_kv": 8, "decoder_start_token_id": 1, "eos_token_id": 3},
    "xlnet": {"d_model": 16, "n_head": 2, "d_inner": 32, "summary_last_dropout": 0},
}


@functools.cache
def tiny_transformer(family="bert", *, n_labels=3, dropout=0.05):
    """Return the folder of a two-layer model of 64 positions; with 0 labels it has no head."""
    transformers = need("torch", "skorch", "transformers")
    from sklearn_sts._neural.training import seeded

    words = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "the", ".", *SUBJECTS, *VERBS, *OBJECTS]
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    tokenizer = need("tokenizers").BertWordPieceTokenizer(
        {word: at for at, word in enumerate(words)}
    )
    tokenizer.save(f"{folder}/tokenizer.json")
    names = ["input_ids", "attention_mask", *(["token_type_ids"] if family == "bert" else [])]
    transformers.PreTrainedTokenizerFast(
        tokenizer_file=f"{folder}/tokenizer.json",
        pad_token="[PAD]",
        eos_token="[SEP]" if family in ("bart", "t5") else None,
        model_input_names=names,
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(words),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        pad_token_id=1,
        num_labels=n_labels or 2,
        initializer_range=0.2,
        **OWN_SETTINGS.get(family, {}),
    )
    config.update({name: dropout for name in DROPOUTS if hasattr(config, name)})
    if family != "xlnet":
        config.max_position_embeddings = 64
    kind = transformers.AutoModelForSequenceClassification if n_labels else transformers.AutoModel
    with seeded(0):
        kind.from_config(config).save_pretrained(folder)
    return folder
