"""The day's other features through Python, the command line and the window, small and large.

Run it under a display, such as `xvfb-run python benchmarks/features.py`.
"""

import shutil
import subprocess
from dataclasses import replace
from itertools import islice

import orjson
from rig import DATA, EXAMINER, TRAIN, WORK, bundle, run, show, timed
from window import Stalls, until

from examiner_app import Classifier, Patent, Workspace, read_patents
from examiner_app.domain.decision import Decision
from examiner_app.domain.symbol import is_additional_only
from examiner_app.readers.json_lines import json_line, json_objects


def texts():
    """German claims, and those of many patents as one long description."""
    records = (record for _, record in json_objects(DATA / "corpus/european.jsonl.gz"))
    german = filter(None, (r.get("translations", {}).get("de", {}).get("claims") for r in records))
    lines = [orjson.dumps({"claims": claims}) for claims in german]
    (path := WORK / "german.jsonl").write_bytes(b"\n".join(lines))
    patents = list(read_patents(path))
    long = Patent(description="\n\n".join(c for p in patents for c in p.claims)[:300_000])
    return {"German claims": patents[3], "100 German pages": long}


def command(name, *arguments):
    show(f"command: {name}", run([*EXAMINER, *arguments], stderr=subprocess.DEVNULL)[0], "s")


def ranking(classifier):
    classifier.rank("Eine Pumpe mit einem Ventil und einem Motor für das Wasser.")
    for name, patent in texts().items():
        first, second = (
            label.symbol for label in timed(f"Python: {name}", classifier.rank, patent).labels[:2]
        )
        timed("Python: the same by IPC", lambda p=patent: classifier.rank(p, level="ipc"))
        timed("Python: explain", classifier.explain, patent, first)
        timed("Python: evidence", classifier.evidence, patent, first)
        timed("Python: compare", classifier.compare, patent, first, second)
        (draft := WORK / "draft.txt").write_text(patent.text, "utf-8")
        command(name, "classify", draft, "--by-claim", "--level", "ipc", "--bundle", bundle(True))
    timed("Python: search the scheme", classifier.search, "Kühlung einer Batterie")


def decisions(classifier, size):
    shutil.rmtree(WORK / "home", ignore_errors=True)
    firsts = (p for p in read_patents(*TRAIN) if p.first and not is_additional_only(p.first))
    patents = list(islice(firsts, size))
    (listed := WORK / "list.jsonl").write_bytes(b"".join(map(json_line, patents)))
    with Workspace() as workspace:
        keys = timed(f"Python: docket {size:,}", workspace.add, patents)
        changes = (lambda r, p=p: r.accept(Decision(p.first)).finish() for p in patents)
        timed("Python: finish them", workspace.decide_many, zip(keys, changes, strict=True))
        timed("Python: export", workspace.export_csv, exported := WORK / "decisions.csv")
        timed("Python: import again", workspace.import_csv, exported)
        timed("Python: check the rules", classifier.check, workspace.review(keys[0]))
        timed("Python: back up", workspace.back_up)
        timed("Python: erase one", workspace.delete, keys[-1:])
    command("export", "decisions", "export", exported)
    command("import", "decisions", "import", exported)
    (draft := WORK / "draft.txt").write_text(patents[0].abstract, "utf-8")
    command("classify, with these voting", "classify", draft, "--bundle", bundle(True))
    command("read", "read", listed)
    window(replace(patents[0], title="Another"))


def window(patent):
    from examiner_app.ui.shell.launch import open_window

    main = timed("window: open", open_window, [], bundle(True))
    state, stalls = main.state, Stalls()

    def step(name, act, done=lambda: not state.runner.busy("rank", "evidence", "compare", "files")):
        timed(f"window: {name}", lambda: (act(), until(done)))

    step("first ranking", lambda: main.patent.paste(patent.text), lambda: state.results.current)
    until(lambda: not state.runner.busy("rank", "warm"))
    stalls.longest = 0
    for name, text in texts().items():
        step(name, lambda text=text: main.patent.paste(text.text))
    for name in (
        "IPC groups",
        "Groups",
        "Accept",
        "Compare with another group",
        "Classification sheet",
    ):
        step(name, main.commands[name].trigger)
    stalls.report("these")
    main.close()


if __name__ == "__main__":
    shutil.rmtree(WORK / "home", ignore_errors=True)
    ranking(opened := Classifier.open(bundle(True)))
    for count in (500, 20_000):
        print(f"\n{count:,} finished patents")
        decisions(opened, count)
