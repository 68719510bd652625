"""The Python API, which the window and the command line both use."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from examiner_app.bundle.bundle import Bundle
from examiner_app.bundle.search import search_places
from examiner_app.domain.errors import InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import CROSS_ENCODER, WORDS, Evidence, Ranking, Request
from examiner_app.domain.scheme import Level
from examiner_app.encoders.model import Model
from examiner_app.encoders.reading import read
from examiner_app.evaluation.measure import Evaluation, labelled, measure
from examiner_app.locations import default_bundle, shipped
from examiner_app.ranking.engine import Engine
from examiner_app.ranking.evidence import gather_evidence
from examiner_app.readers.files import Pasted, read_patents
from examiner_app.readers.formats import is_structured
from examiner_app.readers.plain_text import read_text
from examiner_app.store.folder import MANIFEST


class Classifier(Engine):
    """Ranks CPC labels. One instance may serve several threads."""

    @classmethod
    def open(cls, bundle: str | Path | None = None) -> Self:
        """The given bundle; else the user's default; else the shipped weights alone."""
        if bundle is None and not (default_bundle() / MANIFEST).exists():
            return cls.starter()
        return cls(Bundle.open(Path(bundle or default_bundle())))

    @classmethod
    def starter(cls, model: str | Path | None = None) -> Self:
        """From weights alone, with nothing imported."""
        return cls(Bundle.starter(Model.open(Path(model or shipped("models")))))

    @classmethod
    def build(cls, out: str | Path | None = None, **sources: Any) -> Self:
        """Make a bundle and open it. The keywords are those of `build_bundle`."""
        from examiner_app.bundle.build import build_bundle

        build_bundle(out, **sources)
        return cls.open(out)

    @classmethod
    def train(cls, out: str | Path, **sources: Any) -> Self:
        """Make weights and open them. The keywords are those of `train_model`."""
        from examiner_app.training.train import train_model

        train_model(out, **sources)
        return cls.starter(out)

    def rank(
        self,
        patent: Patent | str,
        *,
        top: int = 10,
        level: Level | str = Level.GROUP,
        within: str | None = None,
        without: Sequence[str] = (),
        fast: bool = False,
        deep: bool = True,
    ) -> Ranking:
        """Rank one patent, or one text as it would be pasted. See `Request` for the options."""
        request = Request(top, Level(level), within, tuple(without), fast, deep)
        return self.answer(_as_patent(patent), request)

    def search(self, text: str, count: int = 30) -> list[str]:
        """Places by symbol, in any spelling and perhaps unfinished, or by words."""
        return [self.scheme.symbols[node] for node in search_places(self.bundle, text, count)]

    def evidence(self, patent: Patent | str, symbol: str) -> Evidence:
        """A label's definition, the nearest patents that have it, and its siblings' scores."""
        return gather_evidence(self, _as_patent(patent), self.scheme.find(symbol))

    def explain(
        self, patent: Patent | str, symbol: str, view: str = WORDS, progress: Progress = silent
    ) -> Explanation:
        """The words for and against a label, by the words view or the cross-encoder."""
        node, (reading,) = self.scheme.find(symbol), read([_as_patent(patent)], self.bundle.model)
        if reading.statement:
            raise InputError(reading.statement)
        if view == WORDS:
            from examiner_app.explain.words import explain_words

            return explain_words(self.bundle, reading, node)
        if view != CROSS_ENCODER or not (reader := self.panel.close_reader()):
            raise InputError(f"These weights have no {view} view that can be explained.")
        from examiner_app.explain.transformer import explain_transformer

        return explain_transformer(self.bundle, reader, reading, node, progress)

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
        evaluation = measure(self, patents, Request(fast=fast), progress)
        if report:
            from examiner_app.evaluation.report import write_report

            write_report(Path(report), self, patents, evaluation, progress)
        return evaluation


def _as_patent(patent: Patent | str) -> Patent:
    if isinstance(patent, Patent):
        return patent
    return next(read_patents(Pasted(patent))) if is_structured(patent) else read_text(patent)
