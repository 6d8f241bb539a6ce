# The one list of public names: type checkers read it, and `__init__.py` loads from it.
from . import base as base
from . import datasets as datasets
from . import metrics as metrics
from . import partitioned as partitioned
from . import plotting as plotting
from ._baselines.cnn import CNNRegressor as CNNRegressor
from ._baselines.infersent import InferSentEncoder as InferSentEncoder
from ._baselines.skip_thoughts import SkipThoughtEncoder as SkipThoughtEncoder
from ._cloze.cosine import CosineClozeClassifier as CosineClozeClassifier
from ._cloze.neural import CNNClozeClassifier as CNNClozeClassifier
from ._cloze.neural import RNNClozeClassifier as RNNClozeClassifier
from ._cloze.transformer import TransformerClozeClassifier as TransformerClozeClassifier
from ._distillation.distill import distill_vectors as distill_vectors
from ._duplicates.function import find_duplicates as find_duplicates
from ._encoders.context import ContextEncoder as ContextEncoder
from ._encoders.pretrained import PretrainedEncoder as PretrainedEncoder
from ._encoders.sif import SIFTransformer as SIFTransformer
from ._features.context_alignment import ContextAlignment as ContextAlignment
from ._features.cosine import PairCosine as PairCosine
from ._features.cross_encoder import CrossEncoderScore as CrossEncoderScore
from ._features.mismatch import LexicalMismatch as LexicalMismatch
from ._features.overlap import UnigramOverlap as UnigramOverlap
from ._features.pos_counts import MinMaxRatio as MinMaxRatio
from ._features.pos_counts import POSDifference as POSDifference
from ._features.sense_alignment import ResnikSimilarity as ResnikSimilarity
from ._features.sense_alignment import WordAlignment as WordAlignment
from ._features.spelling import SpellingOverlap as SpellingOverlap
from ._features.vector_alignment import VectorAlignment as VectorAlignment
from ._joins.join import fuzzy_join as fuzzy_join
from ._predictors.nystroem import NystroemClassifier as NystroemClassifier
from ._predictors.nystroem import NystroemRegressor as NystroemRegressor
from ._predictors.similarity import similarity as similarity
from ._predictors.supervised import ParaphraseClassifier as ParaphraseClassifier
from ._predictors.supervised import SimilarityRegressor as SimilarityRegressor
from ._predictors.transformer import TransformerClassifier as TransformerClassifier
from ._predictors.transformer import TransformerRegressor as TransformerRegressor
from ._search.function import search as search
from ._search.index import SimilarityIndex as SimilarityIndex
from ._text.spacy_tokenizer import SpacyTokenizer as SpacyTokenizer
from ._vectors.word_vectors import WordVectors as WordVectors

__version__: str
__all__: list[str]
