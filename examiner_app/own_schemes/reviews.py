"""An examiner's verdicts on a patent's classes."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.scheme import Scheme, squeezed
from examiner_app.own_schemes.pool import Pool
from examiner_app.readers.json_lines import json_objects


@dataclass(frozen=True)
class ReviewedPatent:
    patent: Patent
    verdicts: Mapping[str, bool]
    """A class that the scheme gained after the review is absent."""

    @classmethod
    def of(cls, patent: Patent, labels: Collection[str], scheme: Scheme) -> ReviewedPatent:
        """These classes and their ancestors hold, and no others."""
        held = scheme.with_ancestors(labels)
        return cls(patent, {symbol: symbol in held for symbol in scheme.symbols})

    @property
    def labels(self) -> list[str]:
        return [symbol for symbol, holds in self.verdicts.items() if holds]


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


def read_reviews(path: str | Path, pool: Pool, scheme: Scheme) -> list[ReviewedPatent]:
    """Lines of `id` and `labels`. Of two for one patent, the later stands."""
    rows, reviews = {squeezed(name): row for row, name in enumerate(pool.ids)}, {}
    for record, labels in labels_in(path, scheme):
        if (row := rows.get(squeezed(str(record.get("id"))))) is None:
            raise InputError(
                f"{Path(path).name} reviews {record.get('id')}, which is not in the corpus."
            )
        reviews[row] = ReviewedPatent.of(pool[row], labels, scheme)
    return list(reviews.values())
