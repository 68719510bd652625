"""Count how offices use each symbol, and find the words typical of its patents."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from examiner_app.artifacts.labels import USAGE, Usage
from examiner_app.domain.arrays import Floats, Ints, table_of, top_k
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import RECENT_YEARS
from examiner_app.training.examples import Examples

TYPICAL_WORDS = 4
_PARENT_VOTES = 3.0


def count_usage(examples: Examples) -> Usage:
    scheme, labels, patents = examples.scheme, examples.labels, examples.patents

    def count_patents(rows: Iterable[bool], table: sparse.csr_array = labels) -> Floats:
        return np.asarray(np.fromiter(rows, np.float32) @ table)

    def marked(symbols: Iterable[Iterable[str | None]]) -> Floats:
        nodes = [[scheme.nodes[s] for s in row if s and s in scheme.nodes] for row in symbols]
        return np.asarray(table_of(nodes, len(scheme)).multiply(labels).sum(axis=0))

    covered = labels @ scheme.lineages(np.arange(len(scheme)))
    above = (covered - labels) > 0
    usage = np.zeros(len(scheme), USAGE)
    usage["given"], usage["beneath"] = examples.counts, scheme.subtree_sums(examples.counts)
    alike = examples.alike / (1 + examples.near_duplicates)
    usage["weighed"] = (examples.trust / (1 + examples.near_duplicates)) @ labels
    usage["alike"] = alike @ labels * 10_000 / max(alike.sum(), 1)
    fractions = {
        "recent": (count_patents(examples.ages < RECENT_YEARS), examples.counts),
        "first": (marked([p.first] for p in patents), count_patents(examples.complete)),
        "inventive": (
            marked(p.inventive or () for p in patents),
            count_patents(p.inventive is not None for p in patents),
        ),
        "with_descendant": (above.multiply(labels).sum(axis=0), above.sum(axis=0)),
    }
    for name, (part, whole) in fractions.items():
        usage[name] = _smoothed(scheme, part, whole)
    return usage


def _smoothed(scheme: Scheme, part: Floats, whole: Floats) -> Floats:
    """Each share, drawn towards that of its surroundings where it rests on few patents."""
    part, whole = part * scheme.assignable, whole * scheme.assignable
    parts, wholes = scheme.subtree_sums(part), scheme.subtree_sums(whole)
    around = np.full(len(scheme) + 1, (part.sum() + 0.5) / (whole.sum() + 1))
    for generation in scheme.generations:
        inherited = _PARENT_VOTES * around[scheme.parents[generation]]
        around[generation] = (parts[generation] + inherited) / (wholes[generation] + _PARENT_VOTES)
    return np.asarray((part + _PARENT_VOTES * around[scheme.parents]) / (whole + _PARENT_VOTES))


def typical_words(examples: Examples, stems: sparse.csr_array, nodes: Ints) -> Ints:
    """For each node, the stems most over-represented in the patents at or beneath it."""
    holds = (stems > 0).astype(np.float32)
    overall = holds.mean(axis=0)
    lineages = examples.scheme.lineages(np.arange(len(examples.scheme)))
    members = ((examples.labels @ lineages) > 0).astype(np.float32).T.tocsr()
    typical = np.full((len(nodes), TYPICAL_WORDS), -1, np.int32)
    for part in chunks(len(nodes), 4096):
        patents = members[nodes[part]]
        counts, sizes = patents @ holds, patents.sum(axis=1)
        for row, size in enumerate(sizes):
            span = slice(counts.indptr[row], counts.indptr[row + 1])
            words, shares = counts.indices[span], (counts.data[span] - 1) / max(size, 1)
            lift = shares * np.log(np.maximum(shares, 1e-9) / (overall[words] + 2e-3))
            top = top_k(lift, TYPICAL_WORDS)
            top = top[lift[top] > 0]
            typical[part.start + row, : len(top)] = words[top]
    return typical
