"""The pipeline: encode, retrieve, build features, rank, rerank, calibrate, propose."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.finished_patents import FinishedPatents
from examiner_app.classify.allocation import propose
from examiner_app.classify.claims import Likely, ScoredClaim, claim_rankings, score_claims
from examiner_app.classify.fusion import WEIGHTS, WITH_A_DESCRIPTION, fuse
from examiner_app.classify.probabilities import Probabilities
from examiner_app.classify.results import full_ranking, words_view_ranking
from examiner_app.classify.scope import Scope
from examiner_app.classify.streaming import rank_stream
from examiner_app.domain.arrays import Ints, top_k
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import WORDS, Ranking, Request
from examiner_app.ltr.candidates import Candidates
from examiner_app.ltr.features import build_features, view_features
from examiner_app.ltr.ranker import Ranker, ScoredCandidates
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents
from examiner_app.views.base import Batch, ViewScores
from examiner_app.views.registry import VIEWS, View
from examiner_app.views.transformer_pass import TransformerPass

if TYPE_CHECKING:  # importing it loads torch
    from examiner_app.text.device import Device

SHORTLIST = 24
"""How many candidates are reranked."""
_EXTRA_AT_ONCE = 300
"""Features compare labels in pairs, so a long list is scored in parts."""


class Pipeline:
    """One instance may serve several threads."""

    def __init__(self, bundle: Bundle, device: Device | None = None) -> None:
        self.bundle, self.scheme, self.finished = bundle, bundle.scheme, FinishedPatents()
        self._device, self._loading = device, threading.Lock()
        self._transformer: TransformerPass | None = None
        self._recent: dict[object, ScoredCandidates] = {}
        self._recent_claims: tuple[object, list[ScoredClaim]] = None, []

    def answer(self, patent: Patent, request: Request) -> Ranking:
        return self.run([patent], Scope.of(self.scheme, request))[0]

    def rank_many(
        self, patents: Iterable[Patent], request: Request
    ) -> Iterator[tuple[Patent, Ranking]]:
        run = partial(self.run, scope=Scope.of(self.scheme, request))
        return rank_stream(patents, 256 if request.fast else 64, run)

    def run(self, patents: Sequence[Patent], scope: Scope) -> list[Ranking]:
        encoded = encode_patents(patents, self.bundle.model.words)
        usable, request = [e for e in encoded if not e.statement], scope.request
        if not usable:
            rankings = []
        elif request.fast:
            retrieved = self.retrieve(usable, words_only=True)
            rankings = [words_view_ranking(self.bundle, self.ranker, c, scope) for c in retrieved]
        elif len(usable) == 1:
            rankings = [self.propose(self._score_one(usable[0], request.deep), scope)]
        else:
            rankings = [self.propose(scored, scope) for scored in self.score(usable, request.deep)]
        return [Ranking(statement=e.statement) if e.statement else rankings.pop(0) for e in encoded]

    def score(self, patents: Sequence[EncodedPatent], deep: bool = True) -> list[ScoredCandidates]:
        """Nothing here depends on the level or scope asked for, so a place has one probability."""
        scored = [self.rank(candidates) for candidates in self.retrieve(patents)]
        return self.rerank(scored) if deep else scored

    def retrieve(
        self, patents: Sequence[EncodedPatent], words_only: bool = False
    ) -> list[Candidates]:
        views = [v for v in VIEWS if (v.name == WORDS if words_only else not v.reranks)]
        batch = Batch(self.bundle, patents, self.finished.added_to(self.bundle.corpora))
        return list(map(Candidates, patents, _run_views(views, batch), strict=True))

    def rank(self, candidates: Candidates, extra: Sequence[int] | Ints = ()) -> ScoredCandidates:
        """Each `extra` label is compared with the candidates, and changes no other's score."""
        nodes = np.append(candidates.nodes, np.array(extra, np.int64))
        columns = build_features(self.bundle, candidates, nodes, len(extra))
        logits = self.ranker.logits(columns, len(extra), bool(self.bundle.corpora))
        per_label = {name: column for name, column in columns.items() if column.ndim == 1}
        return ScoredCandidates(candidates, nodes, per_label, logits, len(extra))

    def rerank(self, scored_sets: Sequence[ScoredCandidates]) -> list[ScoredCandidates]:
        """Add the scores of the costly views. The ranker's blend takes them in at calibration."""
        batch = Batch(
            self.bundle,
            [scored.candidates.encoded for scored in scored_sets],
            shortlists=[scored.nodes[top_k(scored.logits, SHORTLIST)] for scored in scored_sets],
            transformer=self.transformer(),
        )
        reranked, results = [], _run_views([view for view in VIEWS if view.reranks], batch)
        for at, (scored, added) in enumerate(zip(scored_sets, results, strict=True)):
            passages = batch.transformer_outputs[at].passages if batch.transformer else ()
            candidates = Candidates(
                batch.patents[at], {**scored.candidates.by_view, **added}, passages
            )
            if np.array_equal(candidates.nodes, scored.nodes):
                columns = scored.columns | view_features(self.scheme, added, scored.nodes)
                reranked.append(replace(scored, candidates=candidates, columns=columns))
            else:  # the bi-encoder has retrieved further candidates
                reranked.append(self.rank(candidates))
        return reranked

    def score_claims(self, patent: Patent) -> list[ScoredClaim]:
        """The last patent's are kept, since both its quick and its full ranking need them."""
        key, (known, claims) = (patent, self.finished), self._recent_claims
        if not patent.claims:
            return []
        if key != known:
            claims = score_claims(patent, self.bundle, self.ranker.calibration, self._likely_groups)
            self._recent_claims = key, claims
        return claims

    def calibrate(
        self, scored: ScoredCandidates, claims: Sequence[ScoredClaim], asked: Ints
    ) -> Probabilities:
        """Of the candidates, of the places above them, and of any further groups."""
        weights = WITH_A_DESCRIPTION if scored.candidates.encoded.patent.description else WEIGHTS
        groups, likely = fuse(scored.nodes, self.ranker.probabilities(scored), claims, weights)
        probabilities = Probabilities.of(self.scheme, self.ranker, groups, likely)
        extra = np.setdiff1d(asked, groups)
        for part in chunks(len(extra), _EXTRA_AT_ONCE):
            both = self.ranker.probabilities(self.rank(scored.candidates, extra[part]))
            probabilities = probabilities.with_extra(extra[part], both[len(scored.nodes) :])
        return probabilities

    def propose(self, scored: ScoredCandidates, scope: Scope) -> Ranking:
        encoded = scored.candidates.encoded
        claims = self.score_claims(encoded.patent)
        probabilities = self.calibrate(scored, claims, scope.groups_to_ask(self.bundle, encoded))
        firsts = self.ranker.first_if_right(scored, probabilities.of_groups[: len(scored.nodes)])
        proposal = propose(self.bundle, encoded, probabilities, firsts, claims, scope)
        ranking = full_ranking(
            self.bundle, self.ranker, scored.candidates, probabilities, proposal, scope
        )
        notes = self._transformer.notes if self._transformer else ()
        earlier = self.finished.copies_of(encoded.patent)
        return replace(
            ranking,
            notes=encoded.notes + notes,
            earlier=earlier,
            claims=claim_rankings(self.scheme, claims),
        )

    @cached_property
    def ranker(self) -> Ranker:
        """Loaded on first use, since training retrieves before there is one."""
        return Ranker.load(self.bundle.model.folder / "ranker")

    @property
    def transformer_is_pending(self) -> bool:
        return bool(self.bundle.model.transformer and not self._transformer)

    def transformer(self) -> TransformerPass | None:
        """With a GPU the first call imports torch, which takes seconds."""
        with self._loading:
            if self.transformer_is_pending:
                self._transformer = TransformerPass(self.bundle, self._device)
        return self._transformer

    def _likely_groups(self, patents: Sequence[EncodedPatent]) -> list[Likely]:
        return [(s.nodes, self.ranker.probabilities(s)) for s in self.score(patents, deep=False)]

    def _score_one(self, encoded: EncodedPatent, deep: bool) -> ScoredCandidates:
        """The last two are kept, since the open patent is asked about again and again."""
        key, recent = (encoded, deep, self.finished), self._recent
        scored = recent.get(key) or self.score([encoded], deep)[0]
        self._recent = dict([*recent.items()][-1:]) | {key: scored}
        return scored


def _run_views(views: Sequence[View], batch: Batch) -> list[dict[str, ViewScores]]:
    """For each patent, the scores of the views that have data for it."""
    for view in views:
        batch.results[view.name] = view.score(batch)
    return [
        {name: scores for name, results in batch.results.items() if (scores := results[at])}
        for at in range(len(batch.patents))
    ]
