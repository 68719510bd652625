"""A scheme's rulebook, with what was measured of the offices' practice."""

from functools import cache, lru_cache

from examiner_app.domain.rulebook import Rulebook
from examiner_app.domain.scheme import Scheme
from examiner_app.storage.locations import shipped


@lru_cache(8)
def rulebook_of(scheme: Scheme) -> Rulebook:
    return Rulebook(scheme, _practice())


@cache
def _practice() -> dict[str, bool]:
    """Written by tools/rule_practice.py."""
    lines = (shipped("resources") / "rule-practice.tsv").read_text("utf-8").splitlines()
    return {key: kept == "kept" for key, kept, *_ in (line.split("\t") for line in lines)}
