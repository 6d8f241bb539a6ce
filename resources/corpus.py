"""The openly licensed text that the built-in vectors are distilled on.

Sources and licences are listed in NOTICE.
"""

import gzip
import html
import random
import re
from collections.abc import Iterator
from pathlib import Path

import nltk

DICTIONARIES = Path("/usr/share/dictd")
DEBIAN_FAQ = Path("/usr/share/doc/debian/FAQ/debian-faq.en.txt.gz")
PERL_PODS = Path("/usr/share/perl")
MAX_WORDS = 20


def _files(corpus: str, pattern: str) -> Iterator[str]:
    for path in sorted(Path(str(nltk.data.find(f"corpora/{corpus}"))).glob(pattern)):
        if not path.name.lower().startswith("readme"):
            yield path.read_text(encoding="utf-8", errors="ignore")


def _matches(corpus: str, pattern: str, regex: str) -> list[str]:
    return [hit for text in _files(corpus, pattern) for hit in re.findall(regex, text)]


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text)


def _gunzip(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode(errors="ignore")


def _webster() -> Iterator[str]:
    # GCIDE also holds WordNet glosses and GPL additions: keep the 1913 text alone.
    for entry in _paragraphs(_gunzip(DICTIONARIES / "gcide.dict.dz")):
        if entry.rstrip().endswith("[1913 Webster]") and "WordNet" not in entry:
            lines = [line for line in entry.split("\n") if "\\" not in line]
            text = re.sub(r"\[.*?\]|\(.*?\)|--.*|\d+\.", "", " ".join(lines))
            yield re.split(r"; as,|\.\s", text)[0]


def _technical() -> Iterator[str]:
    texts = [_gunzip(DICTIONARIES / "foldoc.dict.dz"), _gunzip(DEBIAN_FAQ)]
    texts += [path.read_text() for path in sorted(PERL_PODS.glob("*.*.*/pod/perlfaq?.pod"))]
    for text in texts:
        for paragraph in _paragraphs(text):
            yield re.sub(r"[A-Z]?<.*?>|[{}]|=head\d|\d+(\.\d+)+\. ", "", paragraph)


def _sources() -> dict[str, tuple[list[str], int]]:
    """Map each source to its passages and the number of texts to draw from them."""
    masc = _matches("masc_tagged", "*/*.txt", r".+")
    biomedical = _matches("biocreative_ppi", "bc_sentences.xml", r"(?s)<sentence .*?</sentence>")
    products = _matches("product_reviews_1", "*.txt", r"##(.+)")
    products += _matches("product_reviews_2", "*.txt", r"##(.+)")
    products += _matches("pros_cons", "*.txt", r"<Cons>(.+)</Cons>")
    speeches = _matches("state_union", "*.txt", r".+")
    return {
        "framenet": (_matches("framenet_v17", "lu/*.xml", r"<text>(.*?)</text>"), 60_000),
        "masc": ([re.sub(r"_\S+", "", line) for line in masc], 20_000),
        "biomedical": ([re.sub(r"<.*?>", "", text) for text in biomedical], 2_500),
        "products": (products, 8_000),
        "plots": (_matches("subjectivity", "plot*", r".+"), 3_000),
        "films": (_matches("movie_reviews", "*/*.txt", r".+"), 5_000),
        "speeches": (speeches, 3_000),
        "telephone": (_matches("switchboard", "transcript", r"[AB]\.\d+: (.+)"), 2_000),
        "webster": (list(_webster()), 20_000),
        "technical": (list(_technical()), 8_000),
    }


def _short_texts(passage: str) -> Iterator[str]:
    """Cut a passage into sentences, and long sentences into clauses."""
    passage = " ".join(html.unescape(passage).replace("`", " ").split())
    passage = re.sub(r" (n't|'s|'re|'ve|'ll|'d|'m)\b", r"\1", passage)
    passage = re.sub(r" ([,.;:?!])(?= |$)", r"\1", re.sub(r"\"|''|[{}]", "", passage))
    for sentence in re.split(r"(?<=[a-z]{3}[.?!]) ", passage):
        is_short = len(sentence.split()) <= MAX_WORDS
        for text in [sentence] if is_short else re.split(r"[,;:] | - | -- ", sentence):
            words = text.split()
            mostly_words = sum(map(str.isalpha, text)) > 0.65 * len(text)
            if 4 <= len(words) <= MAX_WORDS + 4 and mostly_words:
                yield " ".join(words)


def read_corpus(seed: int = 0) -> dict[str, list[str]]:
    """Return distinct short texts by source. Every question is kept, as they are scarce."""
    rng = random.Random(seed)
    corpus: dict[str, list[str]] = {"questions": []}
    for name, (passages, quota) in _sources().items():
        texts = sorted({text for passage in passages for text in _short_texts(passage)})
        corpus["questions"] += [text for text in texts if text.endswith("?")]
        statements = [text for text in texts if not text.endswith("?")]
        corpus[name] = rng.sample(statements, min(quota, len(statements)))
    return corpus
