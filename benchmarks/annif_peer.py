"""Annif (Omikuji Bonsai) and Examiner side by side, in one run.

python -m venv ANNIF && ANNIF/bin/pip install "annif[omikuji]==1.5.0"
python benchmarks/annif_peer.py ANNIF
"""

import gzip
import json
import os
import sys
import time
from pathlib import Path

from rig import EXAMINER, TEST, TRAIN, WORK, bundle, run, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.evaluation.metrics import RankedList, ranking_scores

HOME = WORK / "annif"
SETTINGS = """[bonsai]
name=Bonsai
language=en
vocab=cpc
backend=omikuji
analyzer=snowball(english)
cluster_balanced=False
cluster_k=100
max_depth=3
min_df=2
"""


def train(programs):
    (punkt := HOME / "tokenizers/punkt_tab/english").mkdir(parents=True, exist_ok=True)
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        (punkt / name).touch()  # NLTK wants these files, and would download them
    patents = list(read_patents(*TRAIN))
    symbols = sorted({symbol for patent in patents for symbol in patent.cpc})
    lines = (
        f"{' '.join(p.summary.split())}\t{' '.join(f'<cpc:{s}>' for s in p.cpc)}\n" for p in patents
    )
    (HOME / "projects.cfg").write_text(SETTINGS)
    (HOME / "cpc.tsv").write_text(
        "".join(f"<cpc:{symbol}>\t{symbol}\t{symbol}\n" for symbol in symbols)
    )
    (HOME / "train.tsv").write_text("".join(lines), "utf-8")
    run([programs / "annif", "load-vocab", "cpc", "cpc.tsv", "--language", "en"], cwd=HOME)
    run([programs / "annif", "train", "bonsai", "train.tsv"], cwd=HOME)
    (HOME / "trained").touch()


def compare(programs):
    patents, lines, output = (
        list(read_patents(TEST)),
        gzip.decompress(TEST.read_bytes()),
        HOME / "out.jsonl",
    )
    (HOME / "all.jsonl").write_bytes(lines)
    (HOME / "one.jsonl").write_bytes(lines.splitlines()[0])
    classify = [*EXAMINER, "classify", "--format", "jsonl", "--bundle", bundle(True)]
    commands = {
        "Annif": [programs / "python", Path(__file__).with_name("annif_driver.py").resolve()],
        "Examiner --fast": [*classify, "--fast"],
        "Examiner": classify,
    }
    totals = {}
    for name, command in commands.items():
        show(
            f"{name}: first answer",
            min(run([*command, "one.jsonl"], cwd=HOME)[0] for _ in range(3)),
            "s",
        )
        totals[name], memory = run([*command, "all.jsonl"], output, cwd=HOME)
        ranked = (
            [label["symbol"] for label in json.loads(line)["labels"]]
            for line in output.read_text().splitlines()
            if line.startswith("{")  # Omikuji logs to standard output
        )
        scores = ranking_scores(
            [RankedList(symbols, p.cpc) for symbols, p in zip(ranked, patents, strict=True)]
        )
        show(f"{name}: NDCG@10", scores["NDCG@10"], f"(P@1 {scores['P@1']:.3f})")
        show(f"{name}: whole command", len(patents) / totals[name], f"a second, {memory:.2f} GB")
    for name in ("Examiner --fast", "Examiner"):
        show(f"{name}: ratio of the whole commands", totals["Annif"] / totals[name])
    classifier, started = Classifier.open(bundle(True)), time.perf_counter()
    list(classifier.rank_many(patents, Request(fast=True)))
    ours, theirs = time.perf_counter() - started, float((HOME / "seconds.txt").read_text())
    show("Annif, once loaded", len(patents) / theirs, "a second")
    show("Examiner --fast, once loaded", len(patents) / ours, "a second")
    show("ratio once loaded", theirs / ours)


if __name__ == "__main__":
    os.environ["NLTK_DATA"] = str(HOME)
    annif_programs = Path(sys.argv[1]).resolve() / "bin"
    if not (HOME / "trained").exists():
        train(annif_programs)
    compare(annif_programs)
