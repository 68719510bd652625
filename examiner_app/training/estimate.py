"""Add the time that is left to a long job's progress."""

import math
import time
from collections.abc import Mapping

from examiner_app.domain.progress import Progress

_PRIOR_SECONDS = 30.0


class Estimate:
    """`costs` has the main steps in order, with their usual seconds. How long the work so far has
    taken tells how much faster or slower this machine is."""

    def __init__(self, progress: Progress, costs: Mapping[str, float], patents: int) -> None:
        self._progress, self._costs, self._patents = progress, costs, patents
        self._position, self._time = 0.0, time.monotonic()
        self._expected = self._taken = _PRIOR_SECONDS
        self._minutes = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        position, now, before = self._position, time.monotonic(), 0.0
        for name, cost in self._costs.items():
            if step.startswith(name) and before + cost > position:
                position = max(position, before + cost * min(done / (total or self._patents), 1))
                break
            before += cost
        # What an earlier run has done is passed over at once, and says nothing of the speed.
        self._expected += min(position - self._position, 20 * (now - self._time))
        self._taken += now - self._time
        self._position, self._time = position, now
        left = (sum(self._costs.values()) - position) * self._taken / self._expected / 60
        if abs(left - self._minutes) > 0.2 * self._minutes:  # a figure that flickers is no help
            self._minutes = math.ceil(left)
        self._progress(f"{step} ({_in_words(self._minutes)} left in all)", done, total)


def _in_words(minutes: int) -> str:
    if minutes < 2:
        return "about a minute"
    return f"about {minutes} minutes" if minutes < 120 else f"about {minutes / 60:.0f} hours"
