"""Measure each of the scheme's rules against the symbols that offices gave.

python tools/rule_practice.py TITLES DEFINITIONS XML CORPUS... > resources/rule-practice.tsv

A rule between two sides is broken by a patent that has both, and applies to the patents of its
rarer side. Any other applies to each patent in its scope. A line is written for each kind of rule,
and for each rule that is treated otherwise than its kind: "kept" or "broken", cases and breaches.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from examiner_app import read_patents
from examiner_app.artifacts.guidance import guidance_for
from examiner_app.domain.arrays import table_of
from examiner_app.domain.references import Kind
from examiner_app.domain.rulebook import PRIORITIES, Rulebook
from examiner_app.readers.definitions import read_definitions
from examiner_app.readers.scheme_xml import read_scheme_xml
from examiner_app.readers.title_list import read_title_list

OFTEN = 0.15
CONVINCING = 20
"""Priority rules are broken in over a third of the patents, so one counts as kept only on so many
cases. Any other rule is enforced until the offices are seen to break it often."""
TWO_SIDED = (Kind.PRECEDENCE, Kind.LIMIT)
MEASURED = (*TWO_SIDED, Kind.FIRST_PLACE, Kind.LAST_PLACE, Kind.REQUIRED_INDEXING)


def count(rules, patents):
    """For each rule that binds any of them: its cases and its breaches."""
    scheme, breaches = rules.scheme, Counter()
    given = [sorted({scheme.nodes[s] for s in p.cpc if s in scheme.nodes}) for p in patents]
    by_node = table_of(given, len(scheme)).T.tocsr()

    def having(spans):
        parts = (by_node.indices[by_node.indptr[s.start] : by_node.indptr[s.stop]] for s in spans)
        return np.unique(np.concatenate(list(parts)))

    for nodes in given:
        breaches.update({rules.key(rule) for rule, _, _ in rules.clashes(nodes[:60])})
    used = np.flatnonzero(np.diff(by_node.indptr)).tolist()
    binding = {rules.key(rule): rule for node in used for rule in rules.binding(node)}
    for key, rule in binding.items():
        if rule.kind in TWO_SIDED:
            yield (
                key,
                rule.kind,
                min(len(having(rule.scope)), len(having(rule.targets))),
                breaches[key],
            )
        elif rule.kind is Kind.REQUIRED_INDEXING:
            inside = having(rule.scope)
            yield key, rule.kind, len(inside), len(np.setdiff1d(inside, having(rule.targets)))
        elif rule.kind in MEASURED:
            yield key, rule.kind, len(having(rule.scope)), breaches[key]


def lines(counts):
    by_kind = defaultdict(list)
    for key, kind, cases, breaches in counts:
        if cases:
            by_kind[kind].append((key, cases, breaches))
    for kind, rows in by_kind.items():
        usually_kept = kind not in PRIORITIES
        yield kind.name, usually_kept, *(sum(row[at] for row in rows) for at in (1, 2))
        kept = {
            key: breaches < OFTEN * cases and (usually_kept or cases >= CONVINCING)
            for key, cases, breaches in rows
        }
        yield from ((key, kept[key], *n) for key, *n in sorted(rows) if kept[key] != usually_kept)
        mean = np.mean([breaches / cases for _, cases, breaches in rows])
        summary = f"{len(rows)} rules, {sum(kept.values())} kept, broken in {mean:.0%} on average"
        print(f"{kind.value}: {summary}", file=sys.stderr)


if __name__ == "__main__":
    titles, definitions, xml, *corpus = map(Path, sys.argv[1:])
    scheme = read_title_list(titles)
    guidance = guidance_for(scheme, read_scheme_xml(xml), read_definitions(definitions))
    rules = Rulebook(replace(scheme, guidance=guidance), {})
    for key, kept, *numbers in lines(count(rules, read_patents(*corpus))):
        print(key, "kept" if kept else "broken", *numbers, sep="\t")
