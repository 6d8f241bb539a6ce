"""Applying the strict rule to a collection, without comparing all pairs.

The representatives' forms go into a trie. A text walks it token by token, and also takes the
branches of that token's near spellings. So it meets every representative that the rule could
accept, and rows that differ in a number or a name never meet at all.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from sklearn_sts._core.progress import progress_bar
from sklearn_sts._duplicates.strict.forms import Form
from sklearn_sts._duplicates.strict.rule import Reading, corrections
from sklearn_sts._duplicates.strict.spelling import near_spellings


class _Leaf(NamedTuple):
    """The only form on a branch, which therefore needs no deeper nodes, and its rows."""

    form: Form
    rows: list[int]


class _Trie:
    """Forms by length, then by token. A node is a dictionary of nodes and leaves."""

    def __init__(self, near: dict[str, set[str]]) -> None:
        self._near = near
        self._roots: dict[int, dict[str, Any]] = {}

    def add(self, form: Form, row: int) -> None:
        node = self._roots.setdefault(len(form), {})
        for depth, token in enumerate(form):
            child = node.get(token)
            if child is None:
                node[token] = _Leaf(form, [row])
                return
            if isinstance(child, _Leaf):
                if child.form == form:
                    child.rows.append(row)
                    return
                child = node[token] = {child.form[depth + 1]: child}
            node = child

    def rows_like(self, form: Form) -> Iterator[int]:
        """Yield the rows with a form that equals `form`, but for near spellings."""
        pending: list[tuple[Any, int]] = [(self._roots.get(len(form), {}), 0)]
        while pending:
            node, depth = pending.pop()
            if isinstance(node, _Leaf):
                rest = zip(form[depth:], node.form[depth:], strict=True)
                if all(one == other or other in self._near.get(one, ()) for one, other in rest):
                    yield from node.rows
                continue
            token = form[depth]
            if token in node:
                pending.append((node[token], depth + 1))
            if near := self._near.get(token):
                fewer, more = (near, node) if len(near) < len(node) else (node, near)
                pending += [(node[other], depth + 1) for other in fewer if other in more]


def rows_with_a_like(forms: list[tuple[int, Form]]) -> set[int]:
    """Return the rows of which a form equals another row's, but for near spellings."""
    trie = _Trie(near_spellings({token for _, form in forms for token in form}))
    for row, form in forms:
        trie.add(form, row)
    return {row for row, form in forms if any(other != row for other in trie.rows_like(form))}


class Matcher:
    """Finds, for any of `texts`, the earlier representatives that it duplicates."""

    def __init__(self, texts: list[str], verbose: bool) -> None:
        self._readings = list(map(Reading.of, progress_bar("Reading", texts, show=verbose)))
        forms = (form for reading in self._readings for form in reading.forms)
        self._trie = _Trie(near_spellings(set(itertools.chain.from_iterable(forms))))

    def add_representative(self, row: int) -> None:
        for form in self._readings[row].forms:
            self._trie.add(form, row)

    def matches(self, row: int) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield, in order, each representative that `row` duplicates, and their corrections."""
        reading = self._readings[row]
        for other in sorted({at for form in reading.forms for at in self._trie.rows_like(form)}):
            if (corrected := corrections(self._readings[other], reading)) is not None:
                yield other, corrected
