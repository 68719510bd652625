"""The workspace at 50,000 patents, beside the same work on 5,000."""

import shutil
import time
from itertools import islice

from rig import TRAIN, WORK, median_ms, show

from examiner_app import Workspace, read_patents
from examiner_app.domain.decision import Decision


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(count):
    shutil.rmtree(folder := WORK / "workspace", ignore_errors=True)
    patents = list(islice(read_patents(*TRAIN), count))
    with Workspace(folder / "workspace.sqlite") as workspace:
        times = {"add all": 1000 * seconds(lambda: workspace.add(patents))}
        some = workspace.find()[:: count // 25]
        times["decide"] = median_ms(
            lambda k: workspace.decide(k, lambda r: r.accept(Decision("H04L9/32"))), some
        )
        times["filter by a word"] = median_ms(workspace.find, ["valve", "cell", "H04L"])
        times["back up"] = 1000 * seconds(workspace.back_up)
        (backup,) = folder.glob("*.backup")
        for day in ("2020-01-01", "2020-01-02"):
            backup.copy(folder / f"workspace.sqlite.{day}.backup")
        times["delete one, also from three backups"] = median_ms(
            lambda k: workspace.delete([k]), some
        )
    return times


if __name__ == "__main__":
    small, large = measure(5000), measure(50_000)
    for name, milliseconds in large.items():
        show(name, milliseconds, f"ms, {milliseconds / small[name]:.1f} times that at 5,000")
