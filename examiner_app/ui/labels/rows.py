"""The rows of the label list: suggestions, the examiner's other symbols, and printed ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.decision import Verdict
from examiner_app.domain.docket import doubts
from examiner_app.domain.ranking import RULE, percent, spoken_score
from examiner_app.domain.scheme import SUBCLASS
from examiner_app.domain.symbol import spaced
from examiner_app.ui.state.app_state import AppState

YOURS, PRINTED = "Also proposed or decided", "Printed on the document"
EARLIER = "Your earlier decision, on "
SUCCESSORS = "Accept one in place of "


@dataclass(frozen=True)
class Chip:
    text: str
    colour: str
    """A field of `Colours`."""


@dataclass(frozen=True)
class Row:
    symbol: str
    titles: Sequence[str]
    """From the subclass down."""
    meaning: Sequence[str]
    """The last of those, as many as make a phrase."""
    section: str = ""
    rank: int | None = None
    confidence: float | None = None
    views: Mapping[str, float] = field(default_factory=dict)
    chips: Sequence[Chip] = ()
    rejected: bool = False
    replaces: str = ""
    """The outdated symbol that accepting this one takes the place of."""

    def spoken(self) -> str:
        confidence = [] if self.confidence is None else [percent(self.confidence)]
        scores = (spoken_score(view, score) for view, score in self.views.items())
        return ", ".join(
            [
                spaced(self.symbol),
                *self.meaning,
                *confidence,
                *(chip.text for chip in self.chips),
                *scores,
            ]
        )


def rows_of(state: AppState, order: Sequence[str]) -> list[Row]:
    """`order` is the suggestions as they are to be listed."""
    # Printed symbols wait for the ranking, or the keyboard's selection would start on them.
    if not state.bundle.info or (state.document.patent and not (state.results.current or order)):
        return []
    printed = (
        state.document.patent.symbols
        if state.document.patent and not state.bundle.scheme.own
        else ()
    )
    doubted = doubts(
        state.document.patent.cpc if printed and state.document.patent else (),
        state.results.ranking,
        state.bundle.scheme,
    )
    decided = [
        symbol
        for symbol in state.decisions.review.decisions
        if state.decisions.review.verdict_on(symbol) is not Verdict.UNREVIEWED
    ]
    proposed = (
        state.results.ranking.allocation if all(map(state.bundle.scheme.can_give, order)) else ()
    )
    others = [
        symbol
        for symbol in dict.fromkeys([*proposed, *decided])
        if symbol not in order and symbol not in printed
    ]
    earlier = {EARLIER + copy.id: copy.symbols for copy in state.results.ranking.earlier[:3]}
    sections = {
        "": order,
        **earlier,
        YOURS: others,
        **state.results.ranking.offers,
        PRINTED: printed,
    }
    allocation = state.decisions.review.allocation
    yields = {c.loser: c.winner for c in rulebook_of(state.bundle.scheme).conflicts(allocation)}
    heading, labels = state.results.part
    part = [
        replace(
            _row(state, label.symbol, heading, None, yields),
            confidence=label.confidence,
            views=label.views,
        )
        for label in labels
    ]
    successors = [
        replace(
            _row(state, new.symbol, SUCCESSORS + spaced(old.symbol), None, yields),
            confidence=new.confidence,
            replaces=old.symbol,
        )
        for old in state.decisions.outdated
        for new in old.successors
    ]
    rows = [
        _row(state, symbol, section, doubted.get(symbol) if section == PRINTED else None, yields)
        for section, symbols in sections.items()
        for symbol in symbols
    ]
    return [*part, *rows, *successors]


def keeping_places(old: Sequence[str], new: Sequence[str], pinned: Collection[int]) -> list[str]:
    """The new order, except that the old one's symbols at the pinned positions stay there."""
    kept = {at: old[at] for at in sorted(pinned) if 0 <= at < len(old)}
    order = [symbol for symbol in new if symbol not in kept.values()]
    for at, symbol in kept.items():
        order.insert(at, symbol)
    return order


def _row(
    state: AppState, symbol: str, section: str, doubt: str | None, yields: Mapping[str, str]
) -> Row:
    """`yields` has the conflicts among the examiner's own symbols."""
    scheme = state.bundle.scheme
    ranking = state.results.ranking
    decision = state.decisions.review.decisions.get(symbol)
    rank, label = ranking.find(symbol) if not section else (None, None)
    node, verdict, chips = scheme.nodes.get(symbol), state.decisions.review.verdict_on(symbol), []
    if decision and decision.role:
        chips.append(Chip("✓" if scheme.own else f"✓ {decision.role.value}", "good"))
    elif verdict is not Verdict.UNREVIEWED:
        chips.append(Chip(verdict.value, "muted" if verdict is Verdict.REJECTED else "warning"))
    elif role := ranking.allocation.get(symbol) or (label and label.role):
        chips.append(Chip("proposed" if scheme.own else f"proposed {role.value}", "accent"))
    if label and label.views.get(RULE):
        chips.append(Chip("rule matches", "muted"))
    proposed = next((c.winner for c in ranking.conflicts if c.loser == symbol), None)
    if winner := yields.get(symbol) or proposed or (label and next(iter(label.yields_to), None)):
        chips.append(Chip(f"yields to {spaced(winner)}", "warning"))
    if node is not None and scheme.can_give(symbol) and not rulebook_of(scheme).may_give(node):
        chips.append(Chip("no longer given", "warning"))
    chips += [
        Chip(f"{old.kind.value} since {old.release}", "warning")
        for old in state.decisions.outdated
        if old.symbol == symbol
    ]
    if doubt:
        chips.append(Chip(f"review: {doubt}", "warning"))
    known = decision or state.results.suggestion(symbol)
    unknown = [(known and known.title) or "No title in the scheme in use"]
    titles = unknown if node is None else scheme.title_path(node, SUBCLASS)
    meaning = titles[-1:] if node is None or scheme.own else scheme.meaning(node)
    if not scheme.official:  # ancestors' typical words would only repeat the group's
        titles, meaning = [*titles[:-1][:1], titles[-1]], titles[-1:]
    confidence = label.confidence if label else ranking.groups.get(symbol)
    return Row(
        symbol,
        titles,
        meaning,
        section,
        rank,
        confidence,
        label.views if label else {},
        chips,
        verdict is Verdict.REJECTED,
    )
