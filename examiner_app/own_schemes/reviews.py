"""An examiner's verdicts on a patent's classes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from examiner_app.domain.arrays import Floats
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.scheme import Scheme
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.pool import Pool
from examiner_app.readers.json_lines import json_objects, patent_of


@dataclass(frozen=True)
class ReviewedPatent:
    patent: Patent
    verdicts: Mapping[str, bool]
    """A class that the scheme gained after the review is absent."""
    example: bool = False
    """Chosen by the user for its class, so it says nothing of how often a model is right."""
    audited: bool = False
    """Drawn for the audit, so no model may learn from it."""

    @classmethod
    def of(cls, patent: Patent, labels: Collection[str], scheme: Scheme) -> ReviewedPatent:
        """These classes and their ancestors hold, and no others."""
        held = scheme.with_ancestors(labels)
        return cls(patent, {symbol: symbol in held for symbol in scheme.symbols})

    @property
    def labels(self) -> list[str]:
        return [symbol for symbol, holds in self.verdicts.items() if holds]


def verdict_table(reviews: Sequence[ReviewedPatent], definition: SchemeDefinition) -> Floats:
    """Reviews by classes: 1, 0, or NaN where a review says nothing."""
    symbols = definition.scheme.symbols
    verdicts = [[review.verdicts.get(symbol, np.nan) for symbol in symbols] for review in reviews]
    table = np.array(verdicts, np.float32).reshape(-1, len(symbols))
    table[definition.with_ancestors(table == 1)] = 1
    return table


def labels_in(path: str | Path, scheme: Scheme) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each line's object, with the classes in its `labels`."""
    for number, record in json_objects(Path(path)):
        try:
            labels = record.get("labels")
            labels = re.split(r"[;,|]", labels) if isinstance(labels, str) else labels
            if not isinstance(labels, list):
                raise InputError('"labels" must be a list of symbols, empty for none.')
            yield record, [scheme.symbols[scheme.find(str(s))] for s in labels if str(s).strip()]
        except InputError as error:
            raise InputError(f"{Path(path).name}, line {number}: {error}") from error


def read_reviews(path: str | Path, pool: Pool | None, scheme: Scheme) -> list[ReviewedPatent]:
    """Lines of `id` and `labels`, with a text where the pool lacks that patent. Of two for one
    patent, the later stands."""
    reviews = {}
    for record, labels in labels_in(path, scheme):
        if pool and (rows := pool.numbered(str(record.get("id")))):
            patent = pool[rows[-1]]
        elif record.get("abstract") or record.get("claims") or record.get("description"):
            patent = patent_of(orjson.dumps(record), "")
        else:
            name = record.get("id")
            raise InputError(f"{Path(path).name} reviews {name}, which is not in the corpus.")
        reviews[patent.id, patent.fingerprint] = ReviewedPatent.of(patent, labels, scheme)
    return list(reviews.values())
