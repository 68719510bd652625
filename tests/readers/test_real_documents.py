import json

from examiner_app import read_patents


def test_real_documents_give_their_fields(cli, shared):
    """Scans take minutes; benchmarks/reading.py scores them too."""
    right = {True: [], False: []}
    for line in (shared / "documents/expected.jsonl").read_text("utf-8").splitlines():
        if (expected := json.loads(line))["kind"] == "pdf-scanned":
            continue
        out = cli("read", shared / "documents" / expected["file"], "--format", "jsonl").out
        record, start = json.loads(out.splitlines()[0]), expected["abstract_starts"] or ""
        checks = {
            "id": record["id"] == expected["id"],
            "title": record["title"] == (expected["title"] or ""),
            "abstract": record["abstract"].startswith(start)
            and bool(record["abstract"]) == bool(start),
            "claims": len(record["claims"]) == (expected["claims"] or 0),
            "cpc": record["cpc"] == expected["cpc"],
        }
        right[expected["kind"].startswith("pdf")] += [
            (ok, expected["file"], name) for name, ok in checks.items()
        ]
    assert [check for check in right[False] if not check[0]] == []
    assert sum(ok for ok, *_ in right[True]) >= 0.9 * len(right[True]) > 0


def test_every_real_list_gives_twenty_numbered_patents(shared):
    lists = {path.name: list(read_patents(path)) for path in (shared / "exports").iterdir()}
    assert {len(patents) for patents in lists.values()} == {20}
    assert [p.id for patents in lists.values() for p in patents if not p.id[:2].isupper()] == []
