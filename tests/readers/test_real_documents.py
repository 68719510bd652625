import json

import pytest
from expected_fields import checks

from examiner_app import read_patents


@pytest.mark.parametrize(
    ("folder", "share"), [("cases/small", 1), ("cases/real", 1), ("documents", 0.98)]
)
def test_files_with_known_values_give_their_fields(shared, folder, share):
    """Scans take minutes; benchmarks/reading.py scores them too."""
    lines = (shared / folder / "expected.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case.get("kind") != "pdf-scanned"]
    found = [check for case in cases for check in checks(shared / folder, case)]
    wrong = [what for right, what in found if not right]
    assert len(wrong) <= (1 - share) * len(found), wrong
    assert len(found) > 100


def test_every_real_list_gives_twenty_numbered_patents(shared):
    lists = {path.name: list(read_patents(path)) for path in (shared / "exports").iterdir()}
    assert {len(patents) for patents in lists.values()} == {20}
    assert [p.id for patents in lists.values() for p in patents if not p.id[:2].isupper()] == []
