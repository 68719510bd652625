"""Count how offices use each symbol, and find the words typical of its patents."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from examiner_app.artifacts.labels import SHARES, USAGE, Usage
from examiner_app.domain.arrays import Floats, Ints, table_of, top_k
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import RECENT_YEARS
from examiner_app.training.examples import Examples

TYPICAL_WORDS = 4
_PARENT_VOTES = 3.0


class UsageCounter:
    """Takes a corpus in shards."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme, self._lineages = scheme, scheme.lineages(np.arange(len(scheme)))
        self._sums: dict[str, Floats] = defaultdict(lambda: np.zeros(len(scheme)))
        self._alike = self._unseen_alike = 0.0

    @property
    def given(self) -> Floats:
        return self._sums["given"]

    def add(self, examples: Examples) -> None:
        scheme, labels, patents = self._scheme, examples.labels, examples.patents

        def marked(symbols: Iterable[Iterable[str | None]]) -> Floats:
            nodes = [[scheme.nodes[s] for s in row if s and s in scheme.nodes] for row in symbols]
            return np.asarray(table_of(nodes, len(scheme)).multiply(labels).sum(axis=0))

        above, family = (labels @ self._lineages - labels) > 0, 1 + examples.near_duplicates
        counts = {
            "given": np.ones(len(examples)),
            "weighed": examples.trust / family,
            "alike": examples.alike / family,
        }
        by_patent = counts | {f"unseen {name}": v * ~examples.seen for name, v in counts.items()}
        by_patent |= {
            "recent": examples.ages < RECENT_YEARS,
            "may be recent": ~np.isnan(examples.ages),
            "may be first": examples.complete,
            "may be inventive": np.array([p.inventive is not None for p in patents]),
        }
        by_label = {name: values.astype(np.float32) @ labels for name, values in by_patent.items()}
        by_label |= {
            "first": marked([p.first] for p in patents),
            "inventive": marked(p.inventive or () for p in patents),
            "with_descendant": above.multiply(labels).sum(axis=0),
            "may be with_descendant": above.sum(axis=0),
        }
        for name, values in by_label.items():
            self._sums[name] += values
        self._alike += by_patent["alike"].sum()
        self._unseen_alike += by_patent["unseen alike"].sum()

    def usage(self) -> Usage:
        usage, sums = np.zeros(len(self._scheme), USAGE), self._sums
        usage["given"], usage["weighed"] = sums["given"], sums["weighed"]
        usage["beneath"] = self._scheme.subtree_sums(sums["given"])
        usage["alike"] = sums["alike"] * 10_000 / max(self._alike, 1)
        for name in SHARES:
            usage[name] = _smoothed(self._scheme, sums[name], sums[f"may be {name}"])
        return usage

    def added_to(self, earlier: Usage, earlier_alike: float, coverage: float) -> Usage:
        """A patent that the earlier model has counted does not count twice. `coverage` is how
        much of its fields the corpus has: a narrow one says little of what is typical."""
        usage, sums = earlier.copy(), self._sums
        for name in ("given", "weighed"):
            usage[name] = np.maximum(earlier[name] + sums[f"unseen {name}"], sums[name])
        usage["beneath"] = self._scheme.subtree_sums(usage["given"].astype(float))
        if alike := coverage * self._unseen_alike:
            added = coverage * 10_000 * sums["unseen alike"]
            usage["alike"] = (earlier["alike"] * earlier_alike + added) / (earlier_alike + alike)
        votes = earlier["given"] + _PARENT_VOTES
        for name in SHARES:
            usage[name] = (sums[name] + votes * earlier[name]) / (sums[f"may be {name}"] + votes)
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


def typical_words(
    scheme: Scheme, labels: sparse.csr_array, stems: sparse.csr_array, nodes: Ints
) -> Ints:
    """For each node, the stems most over-represented in the patents at or beneath it."""
    holds = (stems > 0).astype(np.float32)
    overall = holds.mean(axis=0)
    lineages = scheme.lineages(np.arange(len(scheme)))[:, nodes]
    members = ((labels @ lineages) > 0).astype(np.float32).T.tocsr()
    typical = np.full((len(nodes), TYPICAL_WORDS), -1, np.int32)
    for part in chunks(len(nodes), 4096):
        patents = members[part]
        counts, sizes = patents @ holds, patents.sum(axis=1)
        for row, size in enumerate(sizes):
            span = slice(counts.indptr[row], counts.indptr[row + 1])
            words, shares = counts.indices[span], (counts.data[span] - 1) / max(size, 1)
            lift = shares * np.log(np.maximum(shares, 1e-9) / (overall[words] + 2e-3))
            top = top_k(lift, TYPICAL_WORDS)
            top = top[lift[top] > 0]
            typical[part.start + row, : len(top)] = words[top]
    return typical
