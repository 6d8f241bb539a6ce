"""Draw the manual's chart of accuracy against speed, on STS Benchmark test."""

import time

import matplotlib.pyplot as plt
from common import ROOT, print_header, print_row
from peers import load_model2vec, load_wordllama
from sklearn.preprocessing import FunctionTransformer

import sklearn_sts as sts

pairs, gold = sts.datasets.fetch_stsbenchmark("test", return_X_y=True)


def cosine(encoder: object) -> object:
    return sts.PairCosine(encoder).fit(pairs).predict


ours = {
    "SIFTransformer": cosine(sts.SIFTransformer()),
    "ContextEncoder": cosine(sts.ContextEncoder()),
    "similarity": lambda rows: sts.similarity(*rows.T),
    "PretrainedEncoder": cosine(sts.PretrainedEncoder()),
    "PretrainedEncoder, int8": cosine(sts.PretrainedEncoder(precision="int8")),
    "CrossEncoderScore": sts.CrossEncoderScore(directional=True).fit(pairs).transform,
}
peers = {
    "WordLlama": cosine(FunctionTransformer(load_wordllama().embed)),
    "model2vec (from MiniLM)": cosine(FunctionTransformer(load_model2vec().encode)),
}

figure, ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
print_header("Model", "Pearson", "Pairs per second")
for name, predict in (ours | peers).items():
    times = []
    while sum(times) < 2:
        start = time.perf_counter()
        accuracy = sts.metrics.pearson(gold, predict(pairs))
        times.append(time.perf_counter() - start)
    speed = len(pairs) / min(times)
    print_row(name, f"{accuracy:.3f}", f"{speed:,.0f}")
    ax.scatter(speed, accuracy, color="tab:blue" if name in ours else "tab:gray")
    offset = (0, -14) if "int8" in name else (0, 7)
    ax.annotate(name, (speed, accuracy), offset, textcoords="offset points", ha="center")
ax.set(xscale="log", xlabel="Pairs per second", ylabel="Pearson's r on STS Benchmark test")
ax.margins(0.2, 0.14)
figure.savefig(ROOT / "docs" / "accuracy-speed.png", dpi=110)
