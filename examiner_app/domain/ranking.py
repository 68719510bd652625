"""What the classifier is asked, and what it answers."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain
from textwrap import shorten

from examiner_app.domain.claim_tree import Claim, listed
from examiner_app.domain.errors import InputError
from examiner_app.domain.passages import Passage
from examiner_app.domain.scheme import Level, Scheme
from examiner_app.domain.symbol import spaced

WORDS, BI_ENCODER, CROSS_ENCODER = "words", "bi-encoder", "cross-encoder"
NEIGHBOURS, TITLES, GRAPH = "neighbours", "titles", "graph"


OWN_VIEWS = MODEL, RULE = "model", "rule"
NO_INVENTION = "This does not look like a description of an invention, so nothing is proposed."
NO_LIKELY_GROUP = "No group is likely enough to propose."


def percent(probability: float) -> str:
    """Never 0% or 100%, which no model can know."""
    return "<1%" if probability < 0.005 else f"{min(probability, 0.99):.0%}"


def spoken_score(view: str, score: float) -> str:
    return (
        f"{view} {('matches' if score else 'does not match') if view == RULE else percent(score)}"
    )


class Role(Enum):
    FIRST = "first"
    INVENTIVE = "inventive"
    ADDITIONAL = "additional"


@dataclass(frozen=True)
class Request:
    top: int = 10
    level: Level = Level.GROUP
    within: str | None = None
    without: tuple[str, ...] = ()
    fast: bool = False
    """Use the words view alone."""
    deep: bool = True
    """Also run the views that rerank."""
    only: frozenset[str] | None = None
    """Rank just these groups."""

    def __post_init__(self) -> None:
        if self.top < 1:
            raise InputError("The number of labels must be at least 1.")


@dataclass(frozen=True, slots=True)
class Suggestion:
    symbol: str
    title: str
    confidence: float
    """The probability that an office gives this symbol; above group level, one beneath it."""
    views: Mapping[str, float]
    """The same probability by each view alone. A view without data is absent."""
    passage: Passage | None = None
    role: Role | None = None
    """Its role in the proposed allocation, if it has one."""
    yields_to: tuple[str, ...] = ()
    """The other suggestions that take precedence over it, or to which a rule sends its matter."""
    ipc: str = ""
    """Its symbol in the IPC, if it has one."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """Two symbols on either side of one of the scheme's rules."""

    loser: str
    winner: str
    kind: str
    place: str
    """Where the rule is written."""
    quote: str
    enforced: bool
    """False for a rule that the offices often break."""

    @property
    def finding(self) -> str:
        return f"{spaced(self.loser)} yields to {spaced(self.winner)} by {self.kind}"

    @property
    def sentence(self) -> str:
        return self.finding + ("." if self.enforced else ", though offices often give both.")


@dataclass(frozen=True)
class ClaimRanking:
    claim: Claim
    labels: tuple[Suggestion, ...] = ()
    """Of a dependent claim: for what it adds, read in its parent's context."""
    groups: Mapping[str, float] = field(default_factory=dict)
    """The confidence of each group that is not negligible."""
    supports: frozenset[str] = frozenset()
    adds: tuple[str, ...] = ()
    """The likely groups that a dependent claim brings and its parent lacks."""
    subclass: str = ""
    """Of an independent claim: its field, if that is clear."""


@dataclass(frozen=True, slots=True)
class SimilarPatent:
    id: str
    title: str
    similarity: float
    symbols: tuple[str, ...]
    decided_here: bool
    key: int = field(default=0, compare=False)
    """By which its text is found."""


@dataclass(frozen=True, slots=True)
class EarlierDecision:
    """The examiner's symbols for another version of the patent, the first one first."""

    id: str
    symbols: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    labels: tuple[Suggestion, ...] = ()
    statement: str | None = None
    """Why there are no labels."""
    notes: tuple[str, ...] = ()
    allocation: Mapping[str, Role] = field(default_factory=dict)
    sure_place: Suggestion | None = None
    """Where no group is sure: the narrowest place that very likely holds a right one."""
    places: Mapping[str, float] = field(default_factory=dict)
    """For the candidates and their ancestors: the probability of a right group there or below."""
    groups: Mapping[str, float] = field(default_factory=dict)
    """The confidence of every group that was scored, listed or not."""
    similar: tuple[SimilarPatent, ...] = ()
    read_closely: tuple[Passage, ...] = ()
    """The passages that the transformers read."""
    no_proposal: str | None = None
    """Why there are labels but no allocation."""
    earlier: tuple[EarlierDecision, ...] = ()
    """They do not affect the probabilities."""
    claims: tuple[ClaimRanking, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    """Among the proposed symbols, and those that a rule kept out of the proposal."""
    offers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Groups that the scheme points to, the likeliest first, under a heading that says why."""

    def claims_for(self, symbol: str) -> list[int]:
        return [ranked.claim.number for ranked in self.claims if symbol in ranked.supports]

    @property
    def supporting_claims(self) -> dict[str, list[int]]:
        """Of each proposed symbol."""
        return {symbol: self.claims_for(symbol) for symbol in self.allocation}

    def suggests(self, symbol: str) -> bool:
        """Whether the model names it anywhere."""
        labels = chain(self.labels, *(ranked.labels for ranked in self.claims))
        named = chain(self.allocation, *self.offers.values(), (label.symbol for label in labels))
        return symbol in named

    @property
    def fields(self) -> dict[str, list[int]]:
        """The independent claims by subclass, if they fall in several."""
        fields = defaultdict(list)
        for ranked in self.claims:
            if ranked.subclass:
                fields[ranked.subclass].append(ranked.claim.number)
        return dict(fields) if len(fields) > 1 else {}

    def find(self, symbol: str) -> tuple[int, Suggestion] | tuple[None, None]:
        """A label's rank, from 1, and the label."""
        ranked = enumerate(self.labels, 1)
        return next(
            ((rank, label) for rank, label in ranked if label.symbol == symbol), (None, None)
        )

    def headline(self, scheme: Scheme) -> str | None:
        """The proposed first symbol; in a user's scheme, the deepest proposed class."""
        if scheme.own:
            return max(self.allocation, key=lambda s: scheme.depths[scheme.nodes[s]], default=None)
        return next(iter(self.allocation), None)

    @property
    def likeliest_subclass(self) -> str | None:
        subclasses = (symbol for symbol in self.places if len(symbol) == len("H04L"))
        return max(subclasses, key=self.places.__getitem__, default=None)

    @property
    def remarks(self) -> list[str]:
        """Everything that is said in sentences."""
        remarks = list(filter(None, [self.statement, self.no_proposal]))
        if place := self.sure_place:
            title = shorten(place.title.partition(";")[0], 70, placeholder="…")
            where = f"{spaced(place.symbol)}, {percent(place.confidence)}"
            unsure = "" if self.no_proposal else "No group is sure. "
            remarks.append(f"{unsure}Likely within {where}: {title}")
        elif self.no_proposal == NO_LIKELY_GROUP and (subclass := self.likeliest_subclass):
            remarks.append(
                f"The likeliest subclass is {subclass}, {percent(self.places[subclass])}."
            )
        if fields := [f"{listed(numbers)} in {field}" for field, numbers in self.fields.items()]:
            remarks.append(f"The independent claims fall in different fields: {'; '.join(fields)}.")
        remarks += [conflict.sentence for conflict in self.conflicts[:3]]
        for copy in self.earlier[:3]:
            symbols = ", ".join(map(spaced, copy.symbols))
            remarks.append(f"You finished another version of this, {copy.id}, as {symbols}.")
        return [*remarks, *self.notes]


@dataclass(frozen=True)
class Evidence:
    symbol: str
    covers: str
    """The official definition, one paragraph a line."""
    excludes: str
    precedents: tuple[SimilarPatent, ...] = ()
    """The most similar patents that were given the symbol."""
    siblings: Mapping[str, Suggestion] = field(default_factory=dict)
    """The group and its siblings."""
    offers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """As in a `Ranking`, for this symbol."""


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Evidence, Evidence]
    words: tuple[Sequence[str], Sequence[str]]
    """For each side, the patent's words that speak for it and not for the other."""


@dataclass(frozen=True)
class About:
    bundle: str
    """Differs for every build."""
    model: str
    patents: int
    explained_views: tuple[str, ...]
    reload_scheme: Callable[[], Scheme]
    """Can be sent to another process."""
