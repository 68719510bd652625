"""What an examiner has decided about a patent, and the rules that every change obeys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum

from examiner_app.domain.claim_tree import listed
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import RULE, Ranking, Role
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import is_additional_only, spaced


class Verdict(Enum):
    ACCEPTED = "accepted"
    ADDED = "added"
    REJECTED = "rejected"
    DEFERRED = "deferred"
    UNREVIEWED = "unreviewed"


class Origin(Enum):
    MODEL = "model"
    PRINTED = "printed"
    WEAK_LABEL = "weak label"
    EXAMINER = "examiner"


def now(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class Decision:
    symbol: str
    verdict: Verdict = Verdict.UNREVIEWED
    role: Role | None = None
    """Set exactly when the symbol is allocated."""
    origin: Origin = Origin.EXAMINER
    title: str = ""
    release: str = ""
    model: str = ""
    rank: int | None = None
    confidence: float | None = None
    views: Mapping[str, float] = field(default_factory=dict)
    passage: str = ""
    replaced: str = ""
    reason: str = ""
    reviewer: str = field(default="", compare=False)
    time: str = field(default="", compare=False)
    class_id: str = field(default="", compare=False)
    """In an own scheme, what identifies the class when its symbol changes."""
    ipc: str = ""
    claims: str = ""
    """The supporting claims, where the examiner has set them. `passage` has the model's."""

    @property
    def support(self) -> str:
        return self.claims or self.passage

    def __post_init__(self) -> None:
        if (self.role is not None) != (self.verdict in (Verdict.ACCEPTED, Verdict.ADDED)):
            raise InputError(
                f"{spaced(self.symbol)} needs a role exactly if it is accepted or added."
            )
        if self.role not in (None, Role.ADDITIONAL) and is_additional_only(self.symbol):
            raise InputError(
                f"{spaced(self.symbol)} can only be additional, never first or inventive."
            )


def offer_of(symbol: str, ranking: Ranking, scheme: Scheme, model: str) -> Decision:
    """An undecided symbol, with what the ranking says of it."""
    (rank, label), node = ranking.find(symbol), scheme.nodes.get(symbol)
    confidence = label.confidence if label else ranking.groups.get(symbol)
    origin = Origin.MODEL if ranking.suggests(symbol) else Origin.EXAMINER
    passage = label.passage.name if label and label.passage else ""
    return Decision(
        symbol,
        origin=Origin.WEAK_LABEL if label and label.views.get(RULE) else origin,
        title=label.title if label else "" if node is None else scheme.titles[node],
        release=scheme.release,
        model=model,
        rank=rank,
        confidence=confidence and round(confidence, 4),
        views={view: round(score, 4) for view, score in label.views.items()} if label else {},
        passage=listed(claims) if (claims := ranking.claims_for(symbol)) else passage,
        ipc=label.ipc if label else "" if node is None or scheme.own else scheme.ipc_symbol(node),
    )


@dataclass(frozen=True)
class ReviewState:
    """What a review held beside its decisions, at one time."""

    combinations: tuple[tuple[str, ...], ...] = ()
    note: str = ""
    finished: bool = False
    reviewer: str = ""
    time: str = ""
    stands: bool = True
    """False for the side that an import overruled."""


@dataclass(frozen=True)
class Review:
    """Each method returns the changed review."""

    decisions: Mapping[str, Decision] = field(default_factory=dict)
    combinations: tuple[tuple[str, ...], ...] = ()
    """Ordered sets, repeats allowed, each led by an allocated symbol."""
    note: str = ""
    finished: bool = False
    needs_first: bool = True
    """False in a user's own scheme, whose classes are all tags."""

    @property
    def may_finish(self) -> bool:
        return self.first is not None or not self.needs_first

    @property
    def allocation(self) -> dict[str, Role]:
        """The first symbol, then the inventive ones, then the additional ones."""
        return {d.symbol: role for role in Role for d in self.decisions.values() if d.role is role}

    @property
    def first(self) -> str | None:
        return next((d.symbol for d in self.decisions.values() if d.role is Role.FIRST), None)

    @property
    def started(self) -> bool:
        return bool(self.note) or any(
            d.verdict is not Verdict.UNREVIEWED for d in self.decisions.values()
        )

    def verdict_on(self, symbol: str) -> Verdict:
        return self.decisions[symbol].verdict if symbol in self.decisions else Verdict.UNREVIEWED

    def label(self, patent: Patent, name: str) -> Patent:
        """The patent as a labelled example."""
        inventive = tuple(
            symbol for symbol, role in self.allocation.items() if role is not Role.ADDITIONAL
        )
        return replace(
            patent,
            id=name,
            cpc=tuple(self.allocation),
            first=self.first,
            inventive=inventive,
            year=None,
        )

    def put(self, *decisions: Decision) -> Review:
        """A new first symbol demotes the old. Losing the first symbol reopens the patent."""
        merged = dict(self.decisions)
        for decision in decisions:
            if decision.role is Role.FIRST:
                merged |= {
                    s: replace(d, role=Role.INVENTIVE)
                    for s, d in merged.items()
                    if d.role is Role.FIRST
                }
            merged[decision.symbol] = decision
        changed = replace(self, decisions=merged)
        combinations = tuple(group for group in self.combinations if group[0] in changed.allocation)
        return replace(
            changed, combinations=combinations, finished=self.finished and changed.may_finish
        )

    def offer(self, offered: Iterable[Decision]) -> Review:
        """Record what was on show, so that unreviewed can be told from never suggested."""
        return self.put(*(offer for offer in offered if offer.symbol not in self.decisions))

    def accept(self, offer: Decision, role: Role | None = None) -> Review:
        """Without a role it keeps the one it has, or takes the highest that is free."""
        role = role or self.allocation.get(offer.symbol) or self._natural_role(offer.symbol)
        verdict = Verdict.ADDED if offer.origin is Origin.EXAMINER else Verdict.ACCEPTED
        return self.put(replace(self._keeping_remarks(offer), verdict=verdict, role=role))

    def accept_proposal(self, proposal: Iterable[tuple[Decision, Role]]) -> Review:
        """What the examiner has already decided stands."""
        review = self
        for offer, role in proposal:
            if self.verdict_on(offer.symbol) is Verdict.UNREVIEWED:
                free = role is Role.ADDITIONAL
                review = review.accept(offer, role if free else None)
        return review

    def set_aside(self, offer: Decision, verdict: Verdict) -> Review:
        """Reject, defer, or take back to unreviewed."""
        return self.put(replace(self._keeping_remarks(offer), verdict=verdict, role=None))

    def substitute(self, old: Decision, new: Decision) -> Review:
        """The new symbol takes the old one's role, and its place in combination sets."""
        if old.symbol == new.symbol:
            raise InputError("Choose a symbol other than the one to replace.")
        role = None if is_additional_only(new.symbol) else self.allocation.get(old.symbol)
        role = None if new.symbol == self.first else role
        review = self.set_aside(old, Verdict.REJECTED).accept(
            replace(new, replaced=old.symbol), role
        )
        sets = (
            tuple(new.symbol if s == old.symbol else s for s in group)
            for group in self.combinations
        )
        return replace(review.combine(sets), finished=self.finished and review.may_finish)

    def give_reason(self, offer: Decision, reason: str) -> Review:
        return self.put(replace(self.decisions.get(offer.symbol, offer), reason=reason))

    def set_claims(self, offer: Decision, numbers: Iterable[int]) -> Review:
        """The claims that support a symbol."""
        return self.put(replace(self.decisions.get(offer.symbol, offer), claims=listed(numbers)))

    def combine(self, combinations: Iterable[Iterable[str]]) -> Review:
        groups = tuple(map(tuple, combinations))
        for group in groups:
            if len(group) < 2:
                raise InputError("A combination set needs at least two symbols.")
            if group[0] not in self.allocation:
                raise InputError(
                    f"Accept {spaced(group[0])} first: a set takes the value of its base symbol."
                )
        return replace(self, combinations=groups)

    def annotate(self, note: str) -> Review:
        return replace(self, note=note)

    def finish(self) -> Review:
        if not self.may_finish:
            raise InputError("A finished patent needs exactly one first symbol. Set one.")
        return replace(self, finished=True)

    def reapply(self, before: Review, after: Review) -> Review:
        """Make again, on this review, the change from one review to another.

        Undo goes through here, so it leaves alone what a second window has decided since.
        """
        wanted = {
            s: replace(d, verdict=Verdict.UNREVIEWED, role=None, replaced="", reason="", claims="")
            for s, d in before.decisions.items()
        }
        wanted |= after.decisions
        review = self.put(*(d for symbol, d in wanted.items() if d != before.decisions.get(symbol)))
        names = ("combinations", "note", "finished")
        changes = {
            name: getattr(after, name)
            for name in names
            if getattr(after, name) != getattr(before, name)
        }
        return replace(review, **changes).put()

    def _natural_role(self, symbol: str) -> Role:
        if is_additional_only(symbol) or not self.needs_first:
            return Role.ADDITIONAL
        return Role.INVENTIVE if self.first else Role.FIRST

    def _keeping_remarks(self, offer: Decision) -> Decision:
        earlier = self.decisions.get(offer.symbol, offer)
        replaced = offer.replaced or earlier.replaced
        return replace(offer, replaced=replaced, reason=earlier.reason, claims=earlier.claims)


def settle(
    review: Review, offers: Iterable[Decision], labels: Iterable[str], scheme: Scheme
) -> Review:
    """Finish with a verdict on every offer: the labels and their ancestors hold, and no others."""
    held = scheme.with_ancestors(labels)
    for offer in offers:
        review = (
            review.accept(offer)
            if offer.symbol in held
            else review.set_aside(offer, Verdict.REJECTED)
        )
    return review.finish()
