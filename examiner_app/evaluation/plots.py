"""The report's pictures."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import unit
from examiner_app.domain.patent import Patent
from examiner_app.evaluation.metrics import Bin, Scores
from examiner_app.text.encoded_patent import encode_usable

_BLUE = "#2563a8"
_MAPPED_SUBCLASSES, _MAPPED_PATENTS = 5, 80


def bars(rows: Mapping[str, Scores], measure: str) -> Figure:
    figure = Figure(figsize=(7, 0.9 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh(list(rows), [scores[measure] for scores in rows.values()], color=_BLUE)
    axes.bar_label(drawn, fmt="%.3f", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel(measure)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def reliability_curves(levels: Mapping[str, Sequence[Bin]]) -> Figure:
    figure = Figure(figsize=(5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for level, bins in levels.items():
        axes.plot(
            [part.confidence for part in bins], [part.right for part in bins], "o-", label=level
        )
    axes.set(xlabel="confidence", ylabel="share that is right")
    axes.legend()
    return figure


def embedding_map(pipeline: Pipeline, patents: Sequence[Patent]) -> Figure | None:
    """t-SNE of the patents of the commonest subclasses, one a section, and of their labels."""
    scheme = pipeline.scheme
    firsts = [(patent.first or patent.cpc[0])[:4] for patent in patents]
    by_section: dict[str, str] = {}
    for subclass, _ in Counter(first for first in firsts if first in scheme.nodes).most_common():
        by_section.setdefault(subclass[0], subclass)
    subclasses = list(by_section.values())[:_MAPPED_SUBCLASSES]
    vectors, owners, labels = [], [], []
    for number, subclass in enumerate(subclasses):
        members = [
            patent for patent, first in zip(patents, firsts, strict=True) if first == subclass
        ]
        usable = encode_usable(members[:_MAPPED_PATENTS], pipeline.bundle.model.words)
        transformer, no_labels = pipeline.transformer(), [np.zeros(0, np.int64)] * len(usable)
        outputs = transformer.run(usable, no_labels) if transformer and usable else usable
        vectors += [output.vector for output in outputs]
        owners += [number] * len(usable)
        # A subclass is the mean of its groups, each counting by its training patents.
        subtree = scheme.subtree(scheme.nodes[subclass])
        labels.append(
            (pipeline.bundle.usage["given"][subtree] + 1e-3)
            @ pipeline.bundle.labels.vectors[subtree]
        )
    if len(vectors) < 10:
        return None
    everything = unit(np.array([*vectors, *labels]))
    points = TSNE(
        perplexity=min(30, len(vectors) / 3), metric="cosine", random_state=0
    ).fit_transform(everything)
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.subplots()
    for number, subclass in enumerate(subclasses):
        dots, star = points[np.flatnonzero(np.equal(owners, number))], points[len(vectors) + number]
        axes.scatter(dots[:, 0], dots[:, 1], s=14, color=f"C{number}", label=subclass)
        axes.scatter(star[0], star[1], s=320, marker="*", color=f"C{number}", edgecolor="black")
    axes.set(xticks=[], yticks=[])
    axes.legend()
    return figure
