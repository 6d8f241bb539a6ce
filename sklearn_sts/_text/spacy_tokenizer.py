"""Tokens, lemmas and stop words from a spaCy pipeline."""

import functools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.extras import require
from sklearn_sts._text.folding import fold, to_composed_strings
from sklearn_sts._text.lexicon import NEGATIONS

_UNUSED_COMPONENTS = ["parser", "ner", "senter"]


@functools.lru_cache(maxsize=4)
def load_pipeline(name: str) -> Any:
    """Load a spaCy pipeline by name or path, once."""
    pipeline = require("spacy").load(name, exclude=_UNUSED_COMPONENTS)
    pipeline.max_length = 10**8  # The default limit protects the parser, which we leave out.
    return pipeline


def pipeline_version(name: str) -> str:
    """Return the version that saved models record."""
    return str(load_pipeline(name).meta["version"])


def check_pipeline_version(name: str, expected: str) -> None:
    """Refuse to tag with a pipeline other than the one that a model was fitted with."""
    if (installed := pipeline_version(name)) != expected:
        raise ValueError(
            f"This model was fitted with the spaCy pipeline {name} {expected}, but {installed} "
            "is installed. Install that version, or fit the model again."
        )


@dataclass(eq=False, repr=False)
class SpacyTokenizer(Estimator):
    """Tokeniser for `SIFTransformer` that lemmatises and drops stop words.

    Text is folded first, so letter case and the form of accents do not matter.
    Punctuation is dropped. Negations and numbers are always kept.

    Parameters
    ----------
    model : str, default="en_core_web_sm"
        Name or path of a spaCy pipeline.
    lemmatize : bool, default=True
        Replace each token by its lemma, where the pipeline gives one.
    remove_stop_words : bool, default=True
        Drop the stop words of the pipeline's language.

    See Also
    --------
    SIFTransformer : Takes this as its `tokenizer`.

    Examples
    --------
    >>> from sklearn_sts import SpacyTokenizer
    >>> SpacyTokenizer("blank:en", lemmatize=False)("The two dogs are not barking!")
    ['two', 'dogs', 'not', 'barking']
    """

    model: str = "en_core_web_sm"
    _: KW_ONLY
    lemmatize: bool = True
    remove_stop_words: bool = True

    def __call__(self, text: str) -> list[str]:
        """Return the tokens of one text."""
        return self.pipe([text])[0]

    def pipe(self, texts: Sequence[str]) -> list[list[str]]:
        """Tokenise many texts, which is faster than one call for each.

        Parameters
        ----------
        texts : sequence of str
            The texts.

        Returns
        -------
        list of list of str
            The tokens of each text.
        """
        pipeline = load_pipeline(self.model)
        run = pipeline.pipe if self.lemmatize else pipeline.tokenizer.pipe
        folded = to_composed_strings(fold(texts, strip_accents=False))
        return [
            [token.lemma_ or token.text for token in document if self._keeps(token)]
            for document in run(" ".join(text.split()) for text in folded)
        ]

    def _keeps(self, token: Any) -> bool:
        if token.is_punct or token.is_space:
            return False
        is_stop_word = token.is_stop and not token.like_num and token.text not in NEGATIONS
        return not (self.remove_stop_words and is_stop_word)
