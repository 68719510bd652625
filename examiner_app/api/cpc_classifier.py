"""The classifier for the CPC."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.api.classifier import About, Classifier
from examiner_app.artifacts.bundle import Bundle
from examiner_app.classify.evidence import gather_evidence
from examiner_app.classify.pipeline import Engine
from examiner_app.classify.search import search_places
from examiner_app.classify.successors import Reclassifier
from examiner_app.domain.errors import InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import CROSS_ENCODER, WORDS, Evidence, Request
from examiner_app.evaluation.measure import Evaluation, labelled, measure
from examiner_app.text.encoded_patent import encode_one

if TYPE_CHECKING:
    from examiner_app.text.device import Device


class CpcClassifier(Engine, Classifier):
    def __init__(self, bundle: Bundle, device: Device | None = None) -> None:
        super().__init__(bundle, device)
        views = (WORDS, CROSS_ENCODER) if bundle.model.transformer else (WORDS,)
        self.about = About(
            bundle.name, bundle.model.name, bundle.patents, views, bundle.reload_scheme
        )

    @cached_property
    def reclassifier(self) -> Reclassifier:
        return Reclassifier(self)

    def search(self, text: str, count: int = 30) -> list[str]:
        return [self.scheme.symbols[node] for node in search_places(self.bundle, text, count)]

    def evaluate(
        self,
        patents: Iterable[Patent],
        *,
        fast: bool = False,
        report: str | Path | None = None,
        progress: Progress = silent,
    ) -> Evaluation:
        """Measure rankings against the patents' own symbols; `report` is a folder for a page."""
        patents = labelled(patents)
        if report:
            from examiner_app.evaluation.report import check_report_folder, write_report

            check_report_folder(Path(report))
        evaluation = measure(self, patents, Request(fast=fast), progress)
        if report:
            write_report(Path(report), self, patents, evaluation, progress)
        return evaluation

    def _evidence(self, patent: Patent, node: int, deep: bool) -> Evidence:
        return gather_evidence(self, patent, node, deep)

    def _explain(self, patent: Patent, node: int, view: str, progress: Progress) -> Explanation:
        encoded = encode_one(patent, self.bundle.model)
        if view == CROSS_ENCODER and (reader := self.panel.close_reader()):
            from examiner_app.classify.explain_transformer import explain_cross_encoder

            return explain_cross_encoder(self.bundle, reader, encoded, node, progress)
        from examiner_app.classify.explain_words import explain_words

        label = self.bundle.labels.vectors[np.array([node])][0]
        return explain_words(encoded, label, self.scheme.symbols[node], WORDS)


def open_cpc(bundle: str | Path | None) -> CpcClassifier:
    if not isinstance(classifier := Classifier.open(bundle), CpcClassifier):
        raise InputError("This needs a bundle for the CPC.")
    return classifier
