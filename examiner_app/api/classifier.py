"""The Python API, which the window and the command line both use."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import Model
from examiner_app.domain.errors import InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import Evidence, Ranking, Request
from examiner_app.domain.scheme import Level, Scheme
from examiner_app.readers.files import Pasted, read_patents
from examiner_app.readers.formats import is_structured
from examiner_app.readers.plain_text import read_text
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import open_artifact
from examiner_app.storage.locations import bundle_in_use, shipped


@dataclass(frozen=True)
class About:
    bundle: str
    """Differs for every build."""
    model: str
    patents: int
    explained_views: tuple[str, ...]
    reload_scheme: Callable[[], Scheme]
    """Can be sent to another process."""


class Classifier(ABC):
    """Ranks the labels of the CPC, or of a scheme of your own. It may serve several threads."""

    scheme: Scheme
    about: About
    path: Path | None = None
    """Of its bundle."""

    @staticmethod
    def open(bundle: str | Path | None = None) -> Classifier:
        """The given bundle; else the one in use; else the shipped weights alone."""
        from examiner_app.api.cpc_classifier import CpcClassifier

        if not (path := Path(bundle) if bundle else bundle_in_use()):
            return Classifier.starter()
        if "own" in (artifact := open_artifact(path, "bundle")).facts:
            from examiner_app.own_schemes.classifier import OwnClassifier

            classifier: Classifier = OwnClassifier(artifact)
        else:
            classifier = CpcClassifier(Bundle.load(ArrayStore(artifact.content), artifact.facts))
        classifier.path = path
        return classifier

    @staticmethod
    def starter(model: str | Path | None = None) -> Classifier:
        """From weights alone, with nothing imported."""
        from examiner_app.api.cpc_classifier import CpcClassifier

        return CpcClassifier(Bundle.starter(Model.open(Path(model or shipped("models")))))

    @staticmethod
    def build(out: str | Path | None = None, **sources: Any) -> Classifier:
        """Make a bundle and open it. The keywords are those of `build_bundle`."""
        from examiner_app.artifacts.build import build_bundle

        build_bundle(out, **sources)
        return Classifier.open(out)

    @staticmethod
    def extend(bundle: str | Path | None, corpus: Sequence[str | Path]) -> Classifier:
        """Add patents to a bundle without rebuilding it, and open it."""
        from examiner_app.artifacts.build import extend_bundle

        extend_bundle(bundle, corpus)
        return Classifier.open(bundle)

    @staticmethod
    def train(out: str | Path, **sources: Any) -> Classifier:
        """Make weights and open them. The keywords are those of `train_model`."""
        from examiner_app.training.train import train_model

        train_model(out, **sources)
        return Classifier.starter(out)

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

    def evidence(self, patent: Patent | str, symbol: str, *, deep: bool = True) -> Evidence:
        """A label's definition, the nearest patents that have it, and its siblings' scores."""
        return self._evidence(_as_patent(patent), self.scheme.find(symbol), deep)

    def explain(
        self,
        patent: Patent | str,
        symbol: str,
        view: str | None = None,
        progress: Progress = silent,
    ) -> Explanation:
        """The words for and against a label, by one of `about.explained_views`."""
        views = self.about.explained_views
        if view not in (None, *views):
            raise InputError(f"The views that can be explained here are: {', '.join(views)}.")
        return self._explain(
            _as_patent(patent), self.scheme.find(symbol), view or views[0], progress
        )

    @abstractmethod
    def answer(self, patent: Patent, request: Request) -> Ranking: ...

    @abstractmethod
    def rank_many(
        self, patents: Iterable[Patent], request: Request | None = None
    ) -> Iterator[tuple[Patent, Ranking]]:
        """Stream rankings in order."""

    @abstractmethod
    def search(self, text: str, count: int = 30) -> list[str]:
        """Places by symbol, in any spelling and perhaps unfinished, or by words."""

    @abstractmethod
    def _evidence(self, patent: Patent, node: int, deep: bool) -> Evidence: ...

    @abstractmethod
    def _explain(self, patent: Patent, node: int, view: str, progress: Progress) -> Explanation: ...


def _as_patent(patent: Patent | str) -> Patent:
    if isinstance(patent, Patent):
        return patent
    return next(read_patents(Pasted(patent))) if is_structured(patent) else read_text(patent)
