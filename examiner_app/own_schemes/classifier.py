"""The classifier for a scheme of your own."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import orjson
import xxhash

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
from examiner_app.own_schemes.disagreement import Disagreements, EarlierReviews
from examiner_app.own_schemes.explain import explain_model, explain_rules
from examiner_app.own_schemes.model import THRESHOLD, UNCALIBRATED, SchemeModel
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.reviews import ReviewedPatent, labels_in
from examiner_app.readers.json_lines import patent_of
from examiner_app.text.encoded_patent import encode_patents


class OwnClassifier:
    def __init__(
        self, model: SchemeModel, reviews: Sequence[ReviewedPatent] = (), notes: Sequence[str] = ()
    ) -> None:
        """`notes` go with every ranking."""
        self.model, self._reviews = model, reviews
        self._notes = (*notes, *[UNCALIBRATED] * (not model.calibrated))
        self.scheme = scheme = model.definition.scheme
        reload = partial(
            Scheme,
            scheme.release,
            scheme.symbols,
            scheme.parents,
            scheme.titles,
            scheme.references,
            own=True,
        )
        name = _name_of(model)
        self.about = About(name, f"{scheme.release}-{name}", 0, OWN_VIEWS, reload)

    def answer(self, patent: Patent, request: Request) -> Ranking:
        return next(self.rank_many([patent], request))[1]

    def rank_many(
        self, patents: Iterable[Patent], request: Request
    ) -> Iterator[tuple[Patent, Ranking]]:
        model, scheme = self.model, self.scheme
        if request.level is not Level.GROUP:
            raise InputError("Only the CPC has main groups and subclasses.")
        wanted = Scope.of(scheme, request).nodes
        for batch in batches(patents, 512):
            encoded_patents = encode_patents(batch, model.words.encoder)
            some = PatentSet.of_encoded(encoded_patents, model.words)
            inputs = model.base.inputs(some)
            likely, alone = model.probabilities(inputs), model.probabilities(inputs, False)
            unreviewed = np.full(likely.shape, np.nan)
            disagreements = Disagreements(
                model, self._earlier, some.vectors(), likely, alone, inputs.hits, unreviewed
            )
            for row, encoded in enumerate(encoded_patents):
                labels = tuple(
                    Suggestion(
                        scheme.symbols[node],
                        scheme.titles[node],
                        float(likely[row, node]),
                        {MODEL: float(alone[row, node]), RULE: float(inputs.hits[row, node])},
                        role=Role.ADDITIONAL if likely[row, node] >= THRESHOLD else None,
                    )
                    for node in wanted[top_k(likely[row, wanted], request.top)].tolist()
                )
                notes = (*disagreements.reasons(row), *encoded.notes, *self._notes)
                yield (
                    encoded.patent,
                    Ranking(statement=encoded.statement)
                    if encoded.statement
                    else self._ranking(labels, likely[row], notes),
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
            self.model.probabilities(self.model.inputs_of(batch)) for batch in batches(patents, 512)
        ]
        truth = np.array([self.model.definition.flags(labels) for _, labels in cases])
        return score_table(self.scheme, truth, np.concatenate(likely))

    def evidence(self, node: int) -> Evidence:
        line = self.model.definition.lines[node]
        parts = {"": line.description, "Rule: ": line.rule, "Places: ": line.places}
        return Evidence(line.symbol, "\n".join(n + text for n, text in parts.items() if text), "")

    def explain(self, patent: Patent, node: int, view: str, progress: Progress) -> Explanation:
        if view == RULE:
            return explain_rules(self.model, patent, node)
        return explain_model(self.model, patent, node, progress)

    @cached_property
    def _earlier(self) -> EarlierReviews:
        return EarlierReviews(self._reviews, self.model)

    def _ranking(
        self, labels: tuple[Suggestion, ...], likely: Floats, notes: tuple[str, ...]
    ) -> Ranking:
        classes = dict(zip(self.scheme.symbols, likely.tolist(), strict=True))
        proposed = {symbol: Role.ADDITIONAL for symbol, p in classes.items() if p >= THRESHOLD}
        notes = notes if proposed else ("No class of this scheme is likely.", *notes)
        return Ranking(labels, notes=notes, allocation=proposed, places=classes, groups=classes)


def _name_of(model: SchemeModel) -> str:
    """The same only for models that give the same results."""
    base = model.base
    digest = xxhash.xxh3_64(repr((model.words.model.name, model.definition.lines)).encode())
    learned = *vars(model.correction).values(), *(base.head.arrays.values() if base.head else ())
    for array in (base.sources.prototypes, base.weights, base.boost, *learned):
        digest.update(np.ascontiguousarray(array).tobytes())
    return digest.hexdigest()[:12]
