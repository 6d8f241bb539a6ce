"""Readers for GloVe, Paragram, fastText and word2vec files."""

import codecs
import gzip
import itertools
import re
import statistics
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.progress import progress_bar
from sklearn_sts._vectors.arrays import VectorArrays, make_table

Block = tuple[list[bytes], NDArray[np.float32]]

# Large enough for NumPy's parser to pay, and small beside the table itself.
_BLOCK_BYTES = 4 * 2**20
_BYTES_PER_WRITTEN_VALUE = 8  # About the length of "-0.12345".
# Far past any real line, so that a file of another kind is refused before it fills the memory.
_MAX_LINE_BYTES = 4 * 2**20
# Enough to outvote lines whose word is itself a number or holds spaces.
_LINES_TO_FIND_WIDTH = 50
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,6})\s*")
# Rows, width, shortest and longest n-gram, hashes, seed, and the marks around a word.
_FLORET_HEADER = re.compile(rb"(\d+ ){6}[^\d\s]+ [^\d\s]+")
_DECIMAL = re.compile(rb" -?\d*\.\d+(e-?\d+)?$")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, str, IO[bytes]]]:
    """Yield the uncompressed stream, the name of the file inside, and the file on disk."""
    with ExitStack() as stack:
        raw = stack.enter_context(path.open("rb"))
        name = path.name.lower()
        if name.endswith(".gz"):
            yield stack.enter_context(gzip.open(raw)), name.removesuffix(".gz"), raw
        elif name.endswith(".zip"):
            archive = stack.enter_context(zipfile.ZipFile(raw))
            members = [
                member
                for member in archive.namelist()
                if not re.search(r"/$|^__MACOSX|(^|/)(\.|readme|licen[cs]e)", member.lower())
            ]
            if len(members) != 1:
                raise ValueError(f"it holds {members}; unpack it and pass the one you want.")
            yield stack.enter_context(archive.open(members[0])), members[0].lower(), raw
        else:
            yield raw, name, raw


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _numbered_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), start=1):
        if len(line) == _MAX_LINE_BYTES:
            raise ValueError(f"line {number} is longer than {_MAX_LINE_BYTES:,} bytes.")
        if line := line.removeprefix(codecs.BOM_UTF8).replace(b"\t", b" ").rstrip():
            if b"\r" in line:
                raise ValueError(f"line {number} holds a lone CR; lines must end in LF or CRLF.")
            yield number, line


def _parse_values(values: list[bytes], width: int) -> NDArray[np.float32]:
    rows = np.loadtxt(values, dtype=np.float32, ndmin=2, comments=None, encoding="latin1")
    if rows.shape != (len(values), width) or not np.isfinite(rows).all():
        raise ValueError
    return rows


def _split_odd_line(number: int, line: bytes, width: int) -> tuple[bytes, bytes]:
    """Return the word and the values of a line that has more spaces than values."""
    if line[:1].isspace() and len(line.split()) == width:  # The word is itself white space.
        values = line.lstrip()
        return line[: -len(values) - 1], values
    word, *fields = line.rsplit(None, width)
    if len(fields) != width or _DECIMAL.search(word):
        found = len(line.split()) - 1
        raise ValueError(f"line {number} has {found} values, where {width} are expected.")
    return word, b" ".join(fields)


def _parse_lines(lines: list[tuple[int, bytes]], width: int) -> Block:
    words, values = [], []
    for number, line in lines:
        word, _, rest = line.partition(b" ")
        if not rest or rest.count(b" ") != width - 1:
            word, rest = _split_odd_line(number, line, width)
        words.append(word)
        values.append(rest)
    try:
        return words, _parse_values(values, width)
    except ValueError:
        if len(lines) == 1:
            raise ValueError(
                f"line {lines[0][0]} is not a word and {width} finite numbers: "
                f"{lines[0][1][:60]!r}."
            ) from None
        for numbered_line in lines:  # Find the line at fault.
            _parse_lines([numbered_line], width)
        raise


def _check_length(found: int, announced: int) -> None:
    # Published headers are sometimes off by one.
    if found < announced - 1:
        raise ValueError(f"it is cut short: its header announces {announced} words, not {found}.")


def _count_values(line: bytes) -> int:
    """Count the numbers that end a line, after its word."""
    fields = line.split()
    after_word = fields if line[:1].isspace() else fields[1:]
    return len(list(itertools.takewhile(_is_number, reversed(after_word))))


def _text_blocks(stream: IO[bytes]) -> Iterator[Block]:
    lines = _numbered_lines(stream)
    first = list(itertools.islice(lines, _LINES_TO_FIND_WIDTH))
    if not first:
        return
    if _FLORET_HEADER.fullmatch(first[0][1]):
        raise ValueError("it is a floret table of hashed n-grams; pass the .vec file instead.")
    # The first line may be a header, so it counts only when it is alone.
    widths = [_count_values(line) for _, line in first[1:] or first]
    width, announced = min(statistics.multimode(widths)), 0
    if (header := _HEADER.fullmatch(first[0][1])) and (width > 1 or int(header[2]) == 1):
        announced, width, first = int(header[1]), int(header[2]), first[1:]
    if width == 0:
        raise ValueError(
            "expected lines of a word and numbers with spaces between, in UTF-8; "
            f"line {first[0][0]} is {first[0][1][:60]!r}. Binary word2vec files must end in .bin."
        )
    lines, found = itertools.chain(first, lines), 0
    lines_per_block = 1 + _BLOCK_BYTES // (_BYTES_PER_WRITTEN_VALUE * width)
    while block := list(itertools.islice(lines, lines_per_block)):
        found += len(block)
        yield _parse_lines(block, width)
    _check_length(found, announced)


def _binary_blocks(stream: IO[bytes]) -> Iterator[Block]:
    first_line = stream.readline(100)
    if first_line.startswith(_FASTTEXT_MAGIC):
        raise ValueError("it is a fastText model; pass the .vec file that comes with it.")
    if not (header := _HEADER.fullmatch(first_line)) or not int(header[2]):
        raise ValueError("line 1 is not a word2vec header such as '3000000 300'.")
    announced, width = int(header[1]), int(header[2])
    vector_bytes = width * np.dtype("<f4").itemsize
    # A word, which may itself be a space, then a space and the vector.
    entry = re.compile(rb"\n*+(?>( (?= )|[^ ]*)) (.{%d})" % vector_bytes, re.DOTALL)
    buffer, found = b"", 0
    while more := stream.read(_BLOCK_BYTES):
        buffer += more
        words, values, start = [], [], 0
        while match := entry.match(buffer, start):
            words.append(match[1])
            values.append(match[2])
            start = match.end()
        buffer, found = buffer[start:], found + len(words)
        yield words, np.frombuffer(b"".join(values), dtype="<f4").reshape(-1, width)
        if len(buffer) > vector_bytes + _MAX_LINE_BYTES:
            break
    if buffer.strip():
        raise ValueError(f"it is cut short or damaged at word {found + 1}.")
    _check_length(found, announced)


def read_vector_file(path: Path) -> VectorArrays:
    """Parse a text or binary vector file, which may be gzipped or zipped."""
    words: list[str] = []
    values = bytearray()  # Grows in place, where joining blocks would need twice the memory.
    try:
        with (
            _open(path) as (stream, name, raw),
            progress_bar(path.name, total=path.stat().st_size, unit="B", unit_scale=True) as bar,
        ):
            read_blocks = _binary_blocks if name.endswith(".bin") else _text_blocks
            for block_words, rows in read_blocks(stream):
                words += [word.decode(errors="replace") for word in block_words]
                values += rows.astype(np.float32, copy=False).tobytes()
                bar.update(raw.tell() - bar.n)
        if not words:
            raise ValueError("it holds no vectors.")
        return make_table(words, np.frombuffer(values, dtype=np.float32).reshape(len(words), -1))
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise ValueError(f"Cannot read vectors from {path}: {error}") from None
