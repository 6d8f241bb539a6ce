"""Grouping the rows of a frame: copies, or the records that are the same thing."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sklearn_sts._duplicates.forms import forms_of
from sklearn_sts._duplicates.groups import DuplicateGroup, Finder, as_groups
from sklearn_sts._index.reranking import check_min_score
from sklearn_sts._records.candidates import KeyIndex, Pairs
from sklearn_sts._records.cells import Strings, as_rows
from sklearn_sts._records.confidence import CONVINCING, N_CANDIDATES, find_candidates, sample_of
from sklearn_sts._records.records import Records
from sklearn_sts._text.folding import Places
from sklearn_sts._text.hashing import combine


def merged(links: Pairs, n_records: int, least: float) -> Places:
    """Merge groups while the mean of the links between them is enough; give each its first record.

    Records that were not compared count as 0, so one link cannot hold two groups together.
    """
    groups, sizes, strong = (
        np.arange(n_records),
        np.ones(n_records),
        links.where(links.scores >= least),
    )
    graph = sparse.coo_array((strong.scores, strong[:2]), (n_records, n_records))
    components = connected_components(graph, directed=False)[1]
    links = links.where(components[links.firsts] == components[links.seconds])
    while len(links.scores):
        # In a large group, each record has been compared with only some of the others.
        ends = sizes[np.array(links[:2])]
        means = links.scores / (ends.min(axis=0) * np.minimum(ends.max(axis=0), N_CANDIDATES / 2))
        order = np.argsort(-means, kind="stable")[: np.count_nonzero(means >= least)]
        # A link is taken if it is the best of both its groups.
        is_best = ~pd.Index(np.column_stack(links.where(order)[:2]).ravel()).duplicated()
        firsts, seconds, _ = links.where(order[is_best.reshape(-1, 2).all(axis=1)])
        if not len(firsts):
            break
        groups[seconds] = firsts
        sizes[firsts] += sizes[seconds]
        ends = np.sort(groups[np.array(links[:2])], axis=0)
        is_open = ends[0] != ends[1]
        numbers, keys = pd.factorize((ends[0] * n_records + ends[1])[is_open])
        sums = np.bincount(numbers, links.scores[is_open])
        links = Pairs(keys // n_records, keys % n_records, sums)
    while (groups != groups[groups]).any():
        groups = groups[groups]
    return groups


def _same_things(rows: Strings, reference: Strings | None, least: float) -> list[DuplicateGroup]:
    if len(rows) == 0 or (reference is not None and len(reference) == 0):
        return []
    sides = (rows, rows[:0], rows[:0]) if reference is None else (reference, sample_of(rows), rows)
    records = Records(*sides)
    links = find_candidates(records, KeyIndex(records)).confident(reference is None)
    first_rows, scores = (
        np.unique(records.right, return_index=True)[1],
        np.zeros(len(records.sizes)),
    )
    if reference is None:
        leaders, own = merged(links, records.n_right, least), records.right
        links = links.where(leaders[links.firsts] == leaders[links.seconds])
        np.maximum.at(scores, np.append(*links[:2]), np.tile(links.scores, 2))
        scores[leaders == np.arange(len(leaders))] = 1  # Only their exact copies are duplicates.
        found = np.flatnonzero(
            (records.sizes[own] > 0) & (first_rows[leaders[own]] < np.arange(len(own)))
        )
    else:
        best, leaders, own = (
            links.where(links.scores >= least).best(1),
            np.full(len(scores), -1),
            records.left,
        )
        leaders[best.firsts], scores[best.firsts] = best.seconds, best.scores
        found = np.flatnonzero(leaders[own] >= 0)
    fields = found, first_rows[leaders[own[found]]], scores[own[found]]
    return as_groups(zip(*(field.tolist() for field in fields), strict=True))


def group_rows(
    columns: Sequence[Strings],
    reference: Sequence[Strings] | None,
    are_texts: bool = False,
    **options: Any,
) -> list[DuplicateGroup]:
    """Do as `find_duplicates` does for frames, given their columns."""
    by_cosine = are_texts or any(
        options[name] is not None for name in ("threshold", "encoder", "reranker")
    )
    if options["strict"] is not None and not options["strict"] and not by_cosine:
        check_min_score(least := options.get("min_score"), None)
        known = None if reference is None else as_rows(reference)
        return _same_things(as_rows(columns), known, CONVINCING if least is None else least)
    sides, forms = [columns] if reference is None else [reference, columns], None
    texts = [
        [" | ".join(row) if "".join(row).strip() else "" for row in zip(*side, strict=True)]
        for side in sides
    ]
    if len(columns) > 1 and any(texts):  # Rows are copies only if each of their cells is.
        cells = (np.concatenate(column).tolist() for column in zip(*sides, strict=True))
        forms = functools.reduce(
            combine, (forms_of(one, are_cells=True).settled() for one in cells)
        )
    return Finder(texts[0], **options).groups(None if reference is None else texts[1], forms)
