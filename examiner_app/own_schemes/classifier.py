"""The classifier for a scheme of your own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import orjson

from examiner_app.classify.scope import Scope
from examiner_app.classify.streaming import batches
from examiner_app.domain.arrays import Floats, top_k
from examiner_app.domain.errors import InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import (
    MODEL,
    OWN_VIEWS,
    RULE,
    About,
    Evidence,
    Ranking,
    Request,
    Role,
    Suggestion,
)
from examiner_app.domain.scheme import Level, Scheme, squeezed
from examiner_app.evaluation.metrics import Scores
from examiner_app.own_schemes.explain import explain_model, explain_rules
from examiner_app.own_schemes.model import THRESHOLD, SchemeModel
from examiner_app.own_schemes.reviews import labels_in
from examiner_app.readers.json_lines import patent_of
from examiner_app.storage.artifact_folder import ArtifactFolder
from examiner_app.storage.locations import REVIEWS
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.workspace.workspace import Workspace


class OwnClassifier:
    def __init__(self, artifact: ArtifactFolder) -> None:
        self.model = model = SchemeModel.load(artifact)
        # A project's models follow when its classes are renamed.
        if (reviews := artifact.content.parents[1] / REVIEWS).exists():
            with Workspace(reviews) as workspace:
                definition = model.definition.renamed(workspace.class_symbols())
            self.model = replace(model, definition=definition)
        self.scheme = scheme = self.model.definition.scheme
        name = artifact.content.name
        reload = partial(
            Scheme,
            scheme.release,
            scheme.symbols,
            scheme.parents,
            scheme.titles,
            scheme.references,
            own=True,
        )
        self.about = About(name, name.replace("content", scheme.release), 0, OWN_VIEWS, reload)

    def answer(self, patent: Patent, request: Request) -> Ranking:
        return next(self.rank_many([patent], request))[1]

    def rank_many(
        self, patents: Iterable[Patent], request: Request
    ) -> Iterator[tuple[Patent, Ranking]]:
        model = self.model
        if request.level is not Level.GROUP:
            raise InputError("Only the CPC has main groups and subclasses.")
        wanted = Scope.of(self.scheme, request).nodes
        for batch in batches(patents, 256):
            encoded_patents = encode_patents(batch, model.words.model.words)
            features, hits = model.inputs_of_encoded(encoded_patents)
            views = zip(
                model.probabilities(features, hits),
                model.probabilities(features, None),
                hits,
                strict=True,
            )
            for encoded, (likely, alone, matched) in zip(encoded_patents, views, strict=True):
                labels = tuple(
                    Suggestion(
                        self.scheme.symbols[node],
                        self.scheme.titles[node],
                        float(likely[node]),
                        {MODEL: float(alone[node]), RULE: float(matched[node])},
                        role=Role.ADDITIONAL if likely[node] >= THRESHOLD else None,
                    )
                    for node in wanted[top_k(likely[wanted], request.top)].tolist()
                )
                yield (
                    encoded.patent,
                    Ranking(statement=encoded.statement)
                    if encoded.statement
                    else self._ranking(labels, likely, encoded.notes),
                )

    def search(self, text: str, count: int) -> list[str]:
        lines, words = self.model.definition.lines, text.casefold().split()
        exact = [line.symbol for line in lines if squeezed(line.symbol) == squeezed(text)]
        alike = [
            line.symbol
            for line in lines
            if words and all(word in f"{line.symbol} {line.title}".casefold() for word in words)
        ]
        return list(dict.fromkeys([*exact, *alike]))[:count]

    def evaluate(self, *files: str | Path) -> dict[str, Scores]:
        """Against the `labels` of the patents in JSON Lines files."""
        from examiner_app.own_schemes.metrics import score_table

        cases = [case for file in files for case in labels_in(file, self.scheme)]
        if not cases:
            raise InputError("There are no patents to measure on.")
        patents = (patent_of(orjson.dumps(record).decode(), "") for record, _ in cases)
        likely = [
            self.model.probabilities(*self.model.inputs_of(batch))
            for batch in batches(patents, 256)
        ]
        truth = np.array([self.model.definition.flags(labels) for _, labels in cases])
        return score_table(self.scheme, truth, np.concatenate(likely))

    def _ranking(
        self, labels: tuple[Suggestion, ...], likely: Floats, notes: tuple[str, ...]
    ) -> Ranking:
        classes = dict(zip(self.scheme.symbols, likely.tolist(), strict=True))
        proposed = {symbol: Role.ADDITIONAL for symbol, p in classes.items() if p >= THRESHOLD}
        notes = notes if proposed else ("No class of this scheme is likely.", *notes)
        return Ranking(labels, notes=notes, allocation=proposed, places=classes, groups=classes)

    def evidence(self, node: int) -> Evidence:
        line = self.model.definition.lines[node]
        return Evidence(line.symbol, line.rule and f"Rule: {line.rule}", "")

    def explain(self, patent: Patent, node: int, view: str, progress: Progress) -> Explanation:
        if view == RULE:
            return explain_rules(self.model.definition, patent, node)
        return explain_model(self.model, patent, node, progress)
