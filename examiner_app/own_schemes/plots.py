"""A model's loss and precision-recall curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_CLASSES_DRAWN = 20


def training_curves(report: Mapping[str, Any], against: str, dark: bool) -> Figure:
    ink = "#e6eaf0" if dark else "#18212f"
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    # A symbol with a dollar sign is not mathematics.
    settings: Any = dict.fromkeys(inked, ink) | {"font.size": 8, "text.parse_math": False}
    with rc_context(settings):
        figure = Figure(figsize=(9, 2.5), dpi=200, layout="constrained")
        loss, recall = figure.subplots(1, 2)
        loss.plot(
            range(1, len(report["losses"]) + 1),
            np.reshape(report["losses"], (-1, 2)),
            ".-",
            label=["training", "validation"],
        )
        loss.set(xlabel="epoch", ylabel="loss on weak labels")
        loss.xaxis.set_major_locator(MaxNLocator(integer=True))
        loss.legend(frameon=False)
        for at, (symbol, curve) in enumerate(
            list(report["curves"][against].items())[:_CLASSES_DRAWN]
        ):
            recall.plot(*curve, "-" if at < 10 else "--", label=symbol, linewidth=1.2)
        recall.set(xlabel="recall", ylabel="precision", ylim=(0, 1.03))
        if recall.lines:
            recall.legend(
                frameon=False,
                loc="center left",
                bbox_to_anchor=(1, 0.5),
                fontsize=7,
                ncols=1 + len(recall.lines) // 13,
            )
        for axes in (loss, recall):
            axes.spines[["top", "right"]].set_visible(False)
    return figure
