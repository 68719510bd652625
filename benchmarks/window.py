"""Speed through the real window: launch, paste, colours, and stalls of its thread.

Run it under a display, such as `xvfb-run python benchmarks/window.py`.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path


def until(condition):
    from PySide6.QtCore import QCoreApplication, QEventLoop

    while not condition():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def launch(started, draft, bundle=None):
    """In a process of its own, which has imported nothing yet."""
    from examiner_app.ui.shell.launch import open_window

    window = open_window([Path(draft)], bundle and Path(bundle))
    until(window.windowHandle().isExposed)
    shown = time.time()
    until(lambda: window.labels.rows)
    print(shown - float(started), time.time() - float(started))
    window.close()


def launches(patent):
    from rig import WORK, bundle, show

    (draft := WORK / "draft.txt").write_text(patent.text, "utf-8")
    for name, path in {"nothing imported": [], "scheme and corpus": [bundle(True)]}.items():
        runs = [
            subprocess.check_output([sys.executable, __file__, str(time.time()), draft, *path])
            for _ in range(5)
        ]
        for at, moment in enumerate(("window", "first ranking")):
            seconds = statistics.median(float(run.split()[at]) for run in runs)
            show(f"{name}: launch to {moment}", seconds, "s")


class Stalls:
    """The longest that a timer of one millisecond had to wait."""

    def __init__(self):
        from PySide6.QtCore import QTimer

        self.longest, self._last, self._timer = 0, time.perf_counter(), QTimer(interval=1)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def wait_for_a_tick(self):
        """As between two keys."""
        last = self._last
        until(lambda: self._last > last)

    def report(self, name):
        from rig import show

        show(f"longest stall: {name}", 1000 * self.longest, "ms")
        self.longest, self._last = 0, time.perf_counter()


def paste(window, texts, name):
    from rig import show

    state, times = window.state, []
    moments = {
        "ranked list": lambda: state.results.current,
        "all views": lambda: not state.runner.busy("rank"),
    }
    colours = {"words view's colours": lambda: window.patent.highlights.explanations}
    if state.results.underlines:
        colours["transformer's colours"] = lambda: len(window.patent.highlights.explanations) > 1
    for text in texts:
        times.append([])
        for act, waits in (
            (lambda text=text: window.patent.paste(text), moments),
            (lambda: window.labels.list.setCurrentRow(3), colours),
        ):
            started = time.perf_counter()
            act()
            for condition in waits.values():
                until(condition)
                times[-1].append(1000 * (time.perf_counter() - started))
            until(lambda: not state.runner.busy())
    for moment, column in zip([*moments, *colours], zip(*times, strict=True), strict=True):
        show(f"{name}: {moment}", statistics.median(column), "ms")


def memory(window):
    """Proportional set size, so that what the two processes share counts once."""
    from rig import show

    for name, pid in {"window": "self", "worker": window.state.runner.worker.process.pid}.items():
        words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
        total, mapped = (
            int(words[words.index(key) + 1]) * 1024 / 1e9 for key in ("Pss:", "Pss_File:")
        )
        show(f"memory of the {name}", total, f"GB, of which {mapped:.2f} is mapped files")


def main():
    from claims import english_claims, joined
    from rig import TEST, TRAIN, WORK, bundle, long_patent, show

    from examiner_app import Patent, read_patents
    from examiner_app.readers.json_lines import json_line
    from examiner_app.ui.shell.launch import open_window

    patents, long = list(islice(read_patents(TEST), 41)), long_patent(100)
    with (docket := WORK / "docket.jsonl").open("wb") as file:
        file.writelines(map(json_line, islice(read_patents(*TRAIN), 50_000)))
    shutil.rmtree(WORK / "home", ignore_errors=True)
    launches(patents.pop())
    window = open_window([], bundle(True))
    state, stalls = window.state, Stalls()
    until(lambda: state.bundle.info and not state.runner.busy())
    stalls.report("start")
    paste(window, [patent.text for patent in patents], "an abstract")
    stalls.report("abstracts")
    memory(window)
    window.patent.paste(Patent(claims=joined(*(p.claims for p in english_claims()[:9]))).text)
    window.show_claims()
    for count in (20, 200):
        sets = (joined(*(p.claims for p in english_claims()[n:][:25]))[:count] for n in (0, 30, 60))
        texts = [Patent(claims=claims).text for claims in sets]
        stalls.wait_for_a_tick()
        stalls.longest = 0
        paste(window, texts, f"{count} claims")
        stalls.report(f"{count} claims, with their grid on show")
    state.results.toggle_underlines()
    paste(window, [patent.text for patent in patents[:5]], "with underlining")
    memory(window)
    paste(window, [replace(long, title=f"Wheel {n}").text for n in range(3)], "100 pages")
    stalls.report("100 pages")

    started = time.perf_counter()
    window.file_commands.open_files([docket])
    until(lambda: len(window.docket.model.keys) > 49_000)
    show("opening 50,000 patents", time.perf_counter() - started, "s")
    stalls.report("opening them")
    header, bar = window.docket.table.horizontalHeader(), window.docket.table.verticalScrollBar()
    for number in range(20):
        header.setSortIndicator(number % 5, header.sortIndicatorOrder())
        until(lambda: not state.runner.busy("list", "rank"))
        for command in ("Accept the proposal", "Finish and go to the next"):
            window.commands[command].trigger()
            stalls.wait_for_a_tick()
            until(lambda: not state.runner.busy("evidence", "rank"))
        bar.setValue(bar.maximum() * number // 20)
    stalls.report("sorting, scrolling and deciding among them")
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    launch(*sys.argv[1:]) if sys.argv[1:] else main()
