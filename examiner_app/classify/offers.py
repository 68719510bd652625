"""The groups that the scheme itself points to: indexing codes, and a frozen group's successors."""

from collections.abc import Iterable

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.arrays import Ints
from examiner_app.domain.references import Kind, Spans
from examiner_app.domain.symbol import spaced
from examiner_app.text.encoded_patent import EncodedPatent

OFFERED = 3
_HEADINGS = {Kind.INDEXING: "Indexing codes for", Kind.REQUIRED_INDEXING: "Required codes for"}


def offers_for(
    bundle: Bundle, encoded: EncodedPatent, nodes: Iterable[int]
) -> dict[str, tuple[str, ...]]:
    """Under a heading each, the likeliest first."""
    rules, scheme, wanted = rulebook_of(bundle.scheme), bundle.scheme, dict[Spans, str]()
    for node in nodes if scheme.guidance else ():
        symbol = spaced(scheme.symbols[node])
        if not rules.may_give(node):
            wanted.setdefault(rules.instead_of(node), f"In place of {symbol}, which is not given")
            continue
        for rule in rules.binding(node):
            if rule.kind in _HEADINGS and not rules.is_additional_only(node):
                wanted.setdefault(rule.targets, f"{_HEADINGS[rule.kind]} {symbol}")
    offers: dict[str, tuple[str, ...]] = {}
    for spans, heading in wanted.items():
        if found := [scheme.symbols[node] for node in likeliest(bundle, encoded, spans).tolist()]:
            offers[heading] = tuple(dict.fromkeys([*offers.get(heading, ()), *found]))
    return offers


def likeliest(bundle: Bundle, encoded: EncodedPatent, spans: Spans) -> Ints:
    """Of the groups in these places that may be given."""
    rules = rulebook_of(bundle.scheme)
    nodes = np.unique([node for span in spans for node in span]).astype(np.int64)
    best = bundle.labels.search_among(encoded.vector, nodes[bundle.scheme.assignable[nodes]], 12)
    return best[[rules.may_give(node) for node in best.tolist()]][:OFFERED] if len(best) else best
