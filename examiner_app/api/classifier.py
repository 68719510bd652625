"""`Classifier`: one interface to the CPC's pipeline and to the model of a scheme of your own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from examiner_app.artifacts.build import build_bundle, extend_bundle
from examiner_app.artifacts.bundle import Bundle, is_own_scheme
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.rules import rulebook_of
from examiner_app.classify.evidence import compare, gather_evidence, open_similar
from examiner_app.classify.explain import explain_label, explained_views
from examiner_app.classify.pipeline import Pipeline
from examiner_app.classify.search import search_places
from examiner_app.classify.successors import Reclassifier
from examiner_app.domain.decision import Review
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import About, Comparison, Evidence, Ranking, Request, SimilarPatent
from examiner_app.domain.rule_check import Breach, breaches
from examiner_app.domain.scheme import Level
from examiner_app.evaluation.measure import Evaluation, labelled, measure
from examiner_app.evaluation.metrics import Scores
from examiner_app.readers.files import Pasted, read_patents
from examiner_app.readers.formats import is_structured
from examiner_app.readers.segmenter import read_text, segment
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import metadata_of, open_artifact
from examiner_app.storage.locations import bundle_in_use, is_project, locate_scheme, shipped

if TYPE_CHECKING:  # only a scheme of your own needs it
    from examiner_app.own_schemes.classifier import OwnClassifier


class Classifier:
    """Ranks the labels of the CPC, or of a scheme of your own. It may serve several threads."""

    def __init__(self, backend: Pipeline | OwnClassifier, path: Path | None = None) -> None:
        self.backend, self.scheme, self.path = backend, backend.scheme, path
        self.pipeline = backend if isinstance(backend, Pipeline) else None
        if isinstance(backend, Pipeline):
            backend.ranker  # noqa: B018 - unusable weights are refused now, not at the first ranking
            bundle, views = backend.bundle, explained_views(backend)
            self.about = About(
                bundle.name, bundle.model.name, bundle.patents, views, bundle.reload_scheme
            )
        else:
            self.about = backend.about

    @classmethod
    def open(cls, bundle: str | Path | None = None, *, corpus: bool = True) -> Self:
        """The given bundle; else the one in use; else the shipped weights alone.
        A `fast` ranking needs no corpus, and the bundle opens sooner without."""
        if not (path := Path(bundle) if bundle else bundle_in_use()):
            return cls.starter()
        if path.is_file() or is_project(path) or is_own_scheme(metadata_of(path, "bundle")):
            from examiner_app.own_schemes.opening import open_classifier

            return cls(open_classifier(path), path)
        artifact = open_artifact(path, "bundle", () if corpus else ("corpus/",))
        segments = slice(None if corpus else 0)
        return cls(
            Pipeline(Bundle.load(ArrayStore(artifact.content), artifact.facts, segments)), path
        )

    @classmethod
    def of_scheme(cls, scheme: str | Path) -> Self:
        """A scheme of your own or a built-in one, by its name; or a scheme's CSV."""
        return cls.open(locate_scheme(scheme))

    @classmethod
    def open_or_starter(cls, bundle: str | Path | None) -> tuple[Self, BundleError | None]:
        """For what must go on although the bundle is unusable. Also return why it is."""
        try:
            return cls.open(bundle), None
        except BundleError as error:
            return cls.starter(), error

    @classmethod
    def starter(cls, model: str | Path | None = None) -> Self:
        """From weights alone, with nothing imported."""
        return cls(Pipeline(Bundle.starter(Model.open(Path(model or shipped("models"))))))

    @classmethod
    def build(cls, out: str | Path | None = None, **sources: Any) -> Self:
        """Make a bundle and open it. The keywords are those of `build_bundle`."""
        build_bundle(out, **sources)
        return cls.open(out)

    @classmethod
    def extend(cls, bundle: str | Path | None, corpus: Sequence[str | Path]) -> Self:
        """Add patents to a bundle without rebuilding it, and open it."""
        extend_bundle(bundle, corpus)
        return cls.open(bundle)

    @classmethod
    def fine_tune(cls, bundle: str | Path | None = None, **options: Any) -> Self:
        """Teach a bundle's model its patents, and open it. The keywords are `fine_tune`'s."""
        from examiner_app.training.fine_tune import fine_tune

        fine_tune(bundle, **options)
        return cls.open(bundle)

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

    def answer(self, patent: Patent, request: Request) -> Ranking:
        return self.backend.answer(patent, request)

    def rank_many(
        self, patents: Iterable[Patent], request: Request | None = None
    ) -> Iterator[tuple[Patent, Ranking]]:
        """Stream rankings in order."""
        return self.backend.rank_many(patents, request or Request())

    def evidence(self, patent: Patent | str, symbol: str, *, deep: bool = True) -> Evidence:
        """A label's definition, the nearest patents that have it, and its siblings' scores."""
        node = self.scheme.find(symbol)
        if isinstance(self.backend, Pipeline):
            return gather_evidence(self.backend, _as_patent(patent), node, deep)
        return self.backend.evidence(node)

    def explain(
        self,
        patent: Patent | str,
        symbol: str,
        view: str | None = None,
        progress: Progress = silent,
    ) -> Explanation:
        """The words for and against a label, by one of `about.explained_views`."""
        if view not in (None, *(views := self.about.explained_views)):
            raise InputError(f"The views that can be explained here are: {', '.join(views)}.")
        asked = _as_patent(patent, segment), self.scheme.find(symbol), view or views[0], progress
        if isinstance(self.backend, Pipeline):
            return explain_label(self.backend, *asked)
        return self.backend.explain(*asked)

    def compare(self, patent: Patent | str, symbol: str, other: str) -> Comparison:
        """The evidence for two groups, and the patent's words that tell them apart."""
        nodes = self.scheme.find(symbol), self.scheme.find(other)
        return compare(self._for_the_cpc(), _as_patent(patent), nodes)

    def open_similar(self, similar: SimilarPatent) -> Patent:
        """The whole text of an imported patent that a ranking cites."""
        return open_similar(self._for_the_cpc().bundle, similar)

    def check(self, review: Review) -> list[Breach]:
        """The scheme's rules that an allocation breaks, and that were not overruled."""
        return breaches(rulebook_of(self.scheme), review)

    def search(self, text: str, count: int = 30) -> list[str]:
        """Places by symbol, in any spelling and perhaps unfinished, or by words."""
        if isinstance(self.backend, Pipeline):
            return [self.scheme.symbols[n] for n in search_places(self.backend.bundle, text, count)]
        return self.backend.search(text, count)

    def evaluate(
        self,
        patents: Iterable[Patent] | str | Path,
        *files: str | Path,
        fast: bool = False,
        report: str | Path | None = None,
        progress: Progress = silent,
    ) -> Evaluation | dict[str, Scores]:
        """Measure rankings against the patents' own symbols; `report` is a folder for a page.
        For a scheme of your own, give files of JSON Lines that have `labels`."""
        if not isinstance(pipeline := self.backend, Pipeline):
            return pipeline.evaluate(cast("str | Path", patents), *files)
        patents = labelled(
            read_patents(patents, *files) if isinstance(patents, str | Path) else patents
        )
        if report:
            from examiner_app.evaluation.report import check_report_folder, write_report

            check_report_folder(Path(report))
            if not any(patent.cpc for patent in patents):
                raise InputError("The report needs CPC symbols, and these patents have only IPC.")
        evaluation = measure(pipeline, patents, Request(fast=fast), progress)
        if report:
            write_report(
                Path(report), pipeline, [p for p in patents if p.cpc], evaluation, progress
            )
        return evaluation

    @cached_property
    def reclassifier(self) -> Reclassifier:
        return Reclassifier(self._for_the_cpc())

    def _for_the_cpc(self) -> Pipeline:
        if not self.pipeline:
            raise InputError("This needs a bundle for the CPC.")
        return self.pipeline


def _as_patent(patent: Patent | str, read: Callable[[str], Patent] = read_text) -> Patent:
    """`segment` leaves a text as it is, so that offsets point into what the caller has."""
    if isinstance(patent, Patent):
        return patent
    return next(read_patents(Pasted(patent))) if is_structured(patent) else read(patent)
