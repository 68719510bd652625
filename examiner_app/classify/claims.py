"""Rank a patent claim by claim."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Floats, Ints, top_k, unit
from examiner_app.domain.claim_tree import Category, Claim, claim_tree
from examiner_app.domain.passages import CLAIM_POINTER
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import WORDS, ClaimRanking, Suggestion
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.domain.symbol import is_additional_only
from examiner_app.ltr.calibration import Calibration
from examiner_app.text.encoded_patent import EncodedPatent, encode_batch
from examiner_app.views.base import look_up
from examiner_app.views.words import score_vectors

MAX_CLAIMS = 500
"""Later claims are listed, and not ranked."""
BY_ALL_VIEWS = 6
"""So many independent claims get every quick view. The other claims get the words view."""
LABELS = 5
SUPPORT = 0.04
SUPPORT_SHARE = 0.2
"""A claim supports a group that is so likely, and has this share of its best one's probability."""
ADDED = 0.15
ADDED_RATIO = 2.5
ADDED_WEIGHT = 0.8
"""Of what a dependent claim adds, against its context."""
CLEAR_ALONE = 0.45
ALONE_WEIGHT = 0.6
"""A group that the addition makes so likely without that context counts, at this weight."""
CLEAR_FIELD = 0.5
SAME_INVENTION = 0.2
"""Two independent claims whose `overlap` is above this are to one invention."""
_FEATURE_WORDS = 5
_NEGLIGIBLE = 0.005
_CLAIM_CHARACTERS = 5000

type Likely = tuple[Ints, Floats]
"""Groups, ascending, and their probabilities."""


@dataclass(frozen=True, eq=False)
class ScoredClaim:
    claim: Claim
    groups: Ints
    """Ascending. Empty for a claim that is not ranked."""
    likely: Floats
    inherited: Floats
    """The same groups' highest probabilities for the claims above it."""

    def of(self, nodes: Ints) -> Floats:
        return look_up(self.groups, self.likely, nodes)

    @property
    def supported(self) -> Ints:
        least = max(SUPPORT, SUPPORT_SHARE * float(self.likely.max(initial=0)))
        return self.groups[self.likely >= least]

    def best(self, count: int) -> Ints:
        """Positions in `groups`. For a dependent claim, what its parents have counts less."""
        return top_k(self.likely - 0.95 * np.minimum(self.inherited, self.likely), count)

    def field(self, scheme: Scheme) -> tuple[int, float]:
        """The likeliest subclass, and its share of the probability."""
        subclasses, slots = np.unique(scheme.lift(self.groups, SUBCLASS), return_inverse=True)
        masses = np.bincount(slots, self.likely**2)
        return int(subclasses[masses.argmax()]), float(masses.max() / masses.sum())


def score_claims(
    patent: Patent,
    bundle: Bundle,
    calibration: Calibration,
    by_all_views: Callable[[Sequence[EncodedPatent]], Sequence[Likely]],
) -> list[ScoredClaim]:
    """An independent claim stands alone: under the title, a second invention would read like the
    first. What a dependent claim adds is joined to the vector of the claim above it."""
    claims = claim_tree(patent.claims)
    ranked = list(islice((at for at, c in enumerate(claims) if not c.cancelled), MAX_CLAIMS))
    categories = {claim.number: claim.category for claim in claims}
    texts = [patent.part(_own_text(claims[at], categories)) for at in ranked]
    encoded = dict(zip(ranked, encode_batch(texts, bundle.model.words), strict=True))
    vectors, roots, parents = _in_context(claims, encoded)
    by_words = _by_words(bundle, calibration, vectors, {at: encoded[roots[at]] for at in vectors})
    # In its parent's context, a feature from another field would never lead.
    features = {
        at: encoded[at].vector for at in parents if encoded[at].subject_words >= _FEATURE_WORDS
    }
    for at, (groups, likely) in _by_words(bundle, calibration, features, encoded).items():
        clear = likely >= CLEAR_ALONE
        both = np.union1d(groups[clear], by_words[at][0])
        alone = ALONE_WEIGHT * look_up(groups, likely * clear, both)
        by_words[at] = both, np.maximum(look_up(*by_words[at], both), alone)
    main = [at for at in vectors if roots[at] == at][:BY_ALL_VIEWS]
    better = by_all_views([encoded[at] for at in main]) if main else []
    best, nothing = by_words | dict(zip(main, better, strict=True)), (np.zeros(0, int), np.zeros(0))
    scored = []
    for at, claim in enumerate(claims):
        groups, likely = best.get(at, nothing)
        above = (look_up(*by_words.get(row, nothing), groups) for row in parents.get(at, ()))
        scored.append(ScoredClaim(claim, groups, likely, np.max([0 * likely, *above], axis=0)))
    return scored


def _by_words(
    bundle: Bundle,
    calibration: Calibration,
    vectors: Mapping[int, Floats],
    texts: Mapping[int, EncodedPatent],
) -> dict[int, Likely]:
    found = score_vectors(bundle, np.stack([*vectors.values()])) if vectors else []
    likely = {}
    for at, scores in zip(vectors, found, strict=True):
        order = np.argsort(scores.top_labels)
        shares = np.log(scores.shares[order])
        likely[at] = scores.top_labels[order], calibration.of_view(WORDS, shares, texts[at])
    return likely


def _own_text(claim: Claim, categories: Mapping[int, Category | None]) -> str:
    """A claim that leans on one of another category names a subject of its own."""
    adds_only = claim.characterising_part and claim.category is categories.get(claim.parent or 0)
    opening = "" if adds_only else CLAIM_POINTER.sub("", claim.preamble)
    return f"{opening} {claim.characterising_part}".strip()[:_CLAIM_CHARACTERS]


def _in_context(
    claims: Sequence[Claim], encoded: Mapping[int, EncodedPatent]
) -> tuple[dict[int, Floats], dict[int, int], dict[int, tuple[int, int]]]:
    """By position: each claim's vector; its independent claim; and that claim with its parent."""
    vectors, roots = dict[int, Floats](), dict[int, int]()
    parents, positions = {}, dict[int | None, int]()
    for at, own in encoded.items():
        if (parent := positions.get(claims[at].parent)) is not None:
            roots[at], parents[at] = roots[parent], (roots[parent], parent)
            context = unit(vectors[roots[at]] + vectors[parent])
            weight = ADDED_WEIGHT * min(own.subject_words / 12, 1) ** 0.5
            vectors[at] = unit(context + weight * own.vector) if own.passages else context
        elif own.statement:
            continue
        else:
            roots[at], vectors[at] = at, own.vector
        positions[claims[at].number] = at
    return vectors, roots, parents


def claim_rankings(scheme: Scheme, claims: Sequence[ScoredClaim]) -> tuple[ClaimRanking, ...]:
    def symbols(nodes: Ints) -> list[str]:
        return [scheme.symbols[node] for node in nodes.tolist()]

    rankings, fields = [], dict[int, ScoredClaim]()
    for scored in claims:
        groups, likely, best = scored.groups, scored.likely, scored.best(LABELS)
        labels = tuple(
            Suggestion(scheme.symbols[n], scheme.titles[n], p, {}, ipc=scheme.ipc_symbol(n))
            for n, p in zip(groups[best].tolist(), likely[best].tolist(), strict=True)
        )
        new = best[(likely[best] >= ADDED) & (likely[best] > ADDED_RATIO * scored.inherited[best])]
        subclass = ""
        if len(groups) and scored.claim.parent is None and likely.max() >= SUPPORT:
            node, share = scored.field(scheme)
            # A method and its apparatus may lean to two subclasses, and still be one invention.
            node = next(
                (n for n, other in fields.items() if overlap(scored, other) > SAME_INVENTION), node
            )
            if share >= CLEAR_FIELD or node in fields:
                fields.setdefault(node, scored)
                subclass = scheme.symbols[node]
        kept = likely >= _NEGLIGIBLE
        rankings.append(
            ClaimRanking(
                scored.claim,
                labels,
                dict(zip(symbols(groups[kept]), likely[kept].tolist(), strict=True)),
                frozenset(symbols(scored.supported)),
                tuple(
                    s
                    for s in symbols(groups[new])
                    if scored.claim.parent and not is_additional_only(s)
                ),
                subclass,
            )
        )
    return tuple(rankings)


def overlap(one: ScoredClaim, other: ScoredClaim) -> float:
    """From 0 to 1: how far two claims have the same groups."""
    lengths = np.linalg.norm(one.likely) * np.linalg.norm(other.likely)
    return float(one.likely @ other.of(one.groups) / max(float(lengths), 1e-12))
