"""Run patents through the views and the ranker, one at a time or as a stream."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

from examiner_app.artifacts.bundle import Bundle
from examiner_app.classify.results import Answerer
from examiner_app.classify.scope import Scope
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking, Request
from examiner_app.ltr.candidates import Panel
from examiner_app.ltr.ranker import Ranker, ScoredCandidates, weigh, weigh_closely
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents

if TYPE_CHECKING:
    from examiner_app.text.device import Device

_BATCH_PATENTS = 256
_DEEP_BATCH_PATENTS = 64
_BATCH_CHARACTERS = 1_000_000


class Engine:
    """One instance may serve several threads."""

    def __init__(self, bundle: Bundle, device: Device | None = None) -> None:
        self.bundle, self.scheme, self.panel = bundle, bundle.scheme, Panel(bundle, device)
        self.ranker = Ranker.load(bundle.model.folder / "ranker")
        self._weigh_one = lru_cache(2)(lambda encoded, deep, _: self._weigh([encoded], deep))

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
        return Answerer(self.panel, self.ranker, request, Scope.of(self.scheme, request))

    def _rank_batch(self, patents: list[Patent], answerer: Answerer) -> list[Ranking]:
        encoded_patents = encode_patents(patents, self.bundle.model)
        usable = [encoded for encoded in encoded_patents if not encoded.statement]
        rankings = iter(self._rank_readings(usable, answerer) if usable else ())
        return [
            Ranking(statement=r.statement) if r.statement else next(rankings)
            for r in encoded_patents
        ]

    def _rank_readings(
        self, encoded_patents: list[EncodedPatent], answerer: Answerer
    ) -> list[Ranking]:
        request = answerer.request
        if request.fast:
            return list(map(answerer.fast, self.panel.hear(encoded_patents, words_only=True)))
        if len(encoded_patents) == 1:  # the open patent is asked about again and again
            return [
                answerer.full(
                    *self._weigh_one(encoded_patents[0], request.deep, self.panel.finished)
                )
            ]
        return list(map(answerer.full, self._weigh(encoded_patents, request.deep)))

    def _weigh(self, encoded_patents: list[EncodedPatent], deep: bool) -> list[ScoredCandidates]:
        """Owes nothing to what is asked, so that a place has one probability."""
        panel, merit = self.panel, self.ranker.merit
        scored_sets = [
            weigh(panel, merit, candidates) for candidates in panel.hear(encoded_patents)
        ]
        if deep and self.bundle.model.transformer:
            return weigh_closely(panel, merit, scored_sets)
        return scored_sets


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
