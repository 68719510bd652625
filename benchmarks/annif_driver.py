"""Runs in Annif's own environment: JSON Lines of patents in, of rankings out."""

import json
import sys
import time
from pathlib import Path

import annif.registry
from annif.corpus import Document

registry = annif.registry.AnnifRegistry("projects.cfg", "data", False)
project = registry.get_project("bonsai")
patents = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
documents = [Document(text=f"{patent['title']}\n{patent['abstract']}") for patent in patents]
project.suggest(documents[:1])
started = time.perf_counter()
for start in range(0, len(documents), 32):
    for suggestions in project.suggest(documents[start : start + 32]).filter(10):
        symbols = [project.subjects[found.subject_id].notation for found in suggestions]
        print(json.dumps({"labels": [{"symbol": symbol} for symbol in symbols]}))
Path("seconds.txt").write_text(str(time.perf_counter() - started))
