"""Run patents through the views and the ranker, one at a time or as a stream."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from examiner_app.bundle.bundle import Bundle
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking, Request
from examiner_app.domain.scheme import Level
from examiner_app.encoders.reading import Reading, read
from examiner_app.ranking.answer import Answerer
from examiner_app.ranking.panel import Hearing, Panel
from examiner_app.ranking.ranker import Ranker, weigh, weigh_closely
from examiner_app.ranking.scope import Scope
from examiner_app.views.words import FAVOURITES

_BATCH_PATENTS = 256
_DEEP_BATCH_PATENTS = 64
_BATCH_CHARACTERS = 1_000_000


class Engine:
    """One instance may serve several threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.scheme, self.panel = bundle, bundle.scheme, Panel(bundle)
        self.ranker = Ranker.load(bundle.model.folder / "ranker")

    def answer(self, patent: Patent, request: Request) -> Ranking:
        return self._rank_batch([patent], self._answerer(request))[0]

    def rank_many(
        self, patents: Iterable[Patent], request: Request | None = None
    ) -> Iterator[tuple[Patent, Ranking]]:
        """Stream rankings in order. If reading fails, all before the fault is ranked first."""
        answerer = self._answerer(request or Request())
        size = _BATCH_PATENTS if answerer.request.fast else _DEEP_BATCH_PATENTS
        running: deque[tuple[list[Patent], Future[list[Ranking]]]] = deque()

        def finished(keep: int) -> Iterator[tuple[Patent, Ranking]]:
            while len(running) > keep:
                batch, rankings = running.popleft()
                yield from zip(batch, rankings.result(), strict=True)

        # While one batch is in native code, which frees the interpreter, the other uses it.
        with ThreadPoolExecutor(2) as pool:
            try:
                for batch in batches(patents, size):
                    running.append((batch, pool.submit(self._rank_batch, batch, answerer)))
                    yield from finished(keep=2)
            except InputError:
                yield from finished(keep=0)
                raise
            yield from finished(keep=0)

    def _answerer(self, request: Request) -> Answerer:
        return Answerer(
            self.panel, self.ranker.calibration, request, Scope.of(self.scheme, request)
        )

    def _rank_batch(self, patents: list[Patent], answerer: Answerer) -> list[Ranking]:
        readings = read(patents, self.bundle.model)
        usable = [reading for reading in readings if not reading.statement]
        rankings = iter(self._rank_readings(usable, answerer) if usable else ())
        return [Ranking(statement=r.statement) if r.statement else next(rankings) for r in readings]

    def _rank_readings(self, readings: list[Reading], answerer: Answerer) -> list[Ranking]:
        request, panel, merit = answerer.request, self.panel, self.ranker.merit
        hearings = [
            self._widen(hearing, answerer) for hearing in panel.hear(readings, request.fast)
        ]
        if request.fast:
            return [answerer.fast(hearing) for hearing in hearings]
        weighings = [weigh(panel, merit, hearing) for hearing in hearings]
        if request.deep and self.bundle.model.transformer:
            weighings = weigh_closely(panel, merit, weighings, answerer.scope.groups)
        return [answerer.full(w, self.ranker.confidences(w)) for w in weighings]

    def _widen(self, hearing: Hearing, answerer: Answerer) -> Hearing:
        """Ask about more groups where the usual candidates cannot fill the request."""
        request, scope, labels = answerer.request, answerer.scope, self.bundle.labels
        vector = hearing.reading.vector
        count = (
            request.top * {Level.GROUP: 1, Level.MAIN_GROUP: 30, Level.SUBCLASS: 60}[request.level]
        )
        if scope.narrowed:
            return replace(hearing, asked=labels.search_among(vector, scope.nodes, max(count, 50)))
        if count > FAVOURITES // 2:
            return replace(hearing, asked=labels.search(vector[None], count)[0][0])
        return hearing


def batches(patents: Iterable[Patent], size: int) -> Iterator[list[Patent]]:
    batch: list[Patent] = []
    characters = 0
    try:
        for patent in patents:
            batch.append(patent)
            characters += len(patent.text)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        yield batch
        raise
    yield batch
