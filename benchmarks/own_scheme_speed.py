"""A landscape's steps through Python, the command line and the window, for two sizes.

Run it under a display, such as `xvfb-run python benchmarks/own_scheme_speed.py [SIZE...]`.
"""

import csv
import random
import shutil
import sys
from itertools import cycle, islice

from rig import DATA, EXAMINER, TRAIN, WORK, run, show, timed
from window import Stalls, until

from examiner_app import Classifier, SchemeProject, read_patents

SCHEME = DATA / "weak/clean-energy.csv"


def lens_list(size):
    """Real abstracts in the 37 columns of a Lens export, with made-up years and applicants."""
    with (DATA / "exports/lens.csv").open(encoding="utf-8-sig", newline="") as file:
        samples, rng = list(csv.DictReader(file)), random.Random(0)
    with (path := WORK / f"lens-{size}.csv").open("w", encoding="utf-8-sig", newline="") as file:
        (writer := csv.DictWriter(file, list(samples[0]))).writeheader()
        for at, (patent, row) in enumerate(
            zip(islice(read_patents(*TRAIN), size), cycle(samples), strict=False)
        ):
            year = int(rng.triangular(1995, 2023, 2020))
            row |= {"Display Key": patent.id, "Title": patent.title, "Abstract": patent.abstract}
            row |= {"Publication Date": f"{year}-03-04", "Publication Year": year}
            row |= {
                "Applicants": f"Firm {int(rng.expovariate(0.01))}",
                "Simple Family Members": at - at % 7 // 6 + 1,
            }
            writer.writerow(
                row | {"CPC Classifications": ";;".join(patent.cpc), "IPCR Classifications": ""}
            )
    return path


def python(table):
    project = SchemeProject.create(SCHEME, "python")
    timed("Python: choose the patents", project.set_corpus, [table])
    timed("Python: first training", project.train)
    tags = timed("Python: tags", project.tags)
    timed(
        "Python: confirm 300", project.confirm, tags.disagreements.rows()[:150] + list(range(150))
    )
    timed("Python: retrain", project.train)
    timed("Python: count by applicant", project.counts, "applicant")
    timed("Python: write XLSX", project.write_table, WORK / "tagged.xlsx")
    timed("Python: write CSV", project.write_table, WORK / "tagged.csv")
    timed("Python: import that CSV", project.import_tags, WORK / "tagged.csv")
    timed("Python: draw an audit", project.draw_audit)
    timed("Python: pack", project.pack, packed := WORK / "python.examiner-scheme")
    timed("Python: open the packed scheme", SchemeProject.create, packed, "colleague")
    classifier = timed("Python: open the classifier", Classifier.of_scheme, "python")
    timed("Python: rank one", classifier.rank, project.pool[400])
    timed("Python: rank another", classifier.rank, project.pool[401])


def command_line(table):
    (draft := WORK / "draft.txt").write_text(next(read_patents(table)).text, "utf-8")
    for arguments in (
        ("classify", draft, "--scheme", "green-plastics"),
        ("scheme", "tag", SCHEME, table, "--out", WORK / "tagged.xlsx"),
        ("scheme", "tag", "green-plastics", table, "--out", WORK / "tagged.csv"),
        ("scheme", "train", "python"),
        ("scheme", "counts", "python", "--by", "year"),
    ):
        with (WORK / "errors.txt").open("wb") as errors:
            seconds, _ = run([*EXAMINER, *arguments], stderr=errors)
        show(" ".join(getattr(a, "name", a) for a in arguments), seconds, "s")


def window():
    from examiner_app.ui.shell.launch import open_window

    main = open_window([], None)
    runner, stalls = main.state.runner, Stalls()

    def step(name, act):
        timed(f"window: {name}", lambda: (act(), until(lambda: not runner.busy())))

    until(lambda: main.state.bundle.info and not runner.busy())
    stalls.longest = 0
    step("open the scheme", lambda: main.own_schemes.open_editor(WORK / "home/schemes/python"))
    stalls.report("opening it")
    (editor,) = main.own_schemes.editors.values()
    step("the answer", lambda: editor.tabs.setCurrentWidget(editor.answer))
    step("by year", lambda: editor.answer.by.setCurrentIndex(1))
    step("the disagreements", lambda: editor.tabs.setCurrentWidget(editor.disagreements))
    step("the audit", lambda: editor.tabs.setCurrentWidget(editor.audit))
    editor.tabs.setCurrentWidget(editor.classes)
    step(
        "a changed rule",
        lambda: (editor.classes.rule.setPlainText("clean 2d energy"), editor.classes.flush()),
    )
    step("training", editor.train)
    step("retraining", editor.train)
    stalls.report("these")
    main.close()


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (10_000, 100_000)):
        print(f"\n{size:,} patents")
        shutil.rmtree(WORK / "home", ignore_errors=True)
        python(listed := lens_list(size))
        command_line(listed)
        window()
