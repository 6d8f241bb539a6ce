"""Score the Spanish and cross-lingual tracks of SemEval-2017 with a multilingual transformer."""

from common import CACHE, print_header, print_row
from sklearn.pipeline import make_pipeline

from sklearn_sts import PairCosine, PretrainedEncoder, datasets

encoder = PretrainedEncoder(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", cache_dir=CACHE
)
model = make_pipeline(encoder, PairCosine())

print_header("Track", "Pearson")
for track in datasets.sts_subsets(2017):
    pairs, gold = datasets.fetch_sts(2017, track, return_X_y=True)
    print_row(track, f"{model.fit(pairs).score(pairs, gold):.3f}")
