"""A row for each claim, beneath its parent, and a column for each symbol."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from examiner_app.domain.claim_tree import Claim, listed
from examiner_app.domain.coverage import gaps, support_of
from examiner_app.domain.decision import Review
from examiner_app.domain.ranking import ClaimRanking, Ranking, percent
from examiner_app.domain.symbol import spaced
from examiner_app.ui.widgets.controls import tooltip
from examiner_app.ui.widgets.theme import colours, tint

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LEAST_COLUMNS = 7
_ROOT, _TOP = QModelIndex(), -1
_DEEPEST = 4
"""A longer chain of claims goes on at this depth, or its text would leave the pane."""


class ClaimsModel(QAbstractItemModel):
    def __init__(self) -> None:
        super().__init__()
        self.claims: Sequence[ClaimRanking] = ()
        self.symbols: list[str] = []
        self.support: dict[str, frozenset[int]] = {}
        self._accepted: set[str] = set()
        self._gaps: set[int] = set()
        self._parents: list[int] = []
        self._rows: list[int] = []
        self._children: dict[int, list[int]] = {}

    def show(self, ranking: Ranking, review: Review, symbols: list[str]) -> bool:
        """Return whether the rows or columns are others than before."""
        claims = [ranked.claim for ranked in ranking.claims]
        if changed := symbols != self.symbols or claims != [r.claim for r in self.claims]:
            self.beginResetModel()
            self._arrange(claims)
        self.claims, self.symbols, self._accepted = ranking.claims, symbols, set(review.allocation)
        self.support = {symbol: support_of(symbol, ranking, review) for symbol in symbols}
        self._gaps = set(gaps(ranking, review))
        if changed:
            self.endResetModel()
        return changed

    def claim_at(self, index: Index) -> ClaimRanking:
        return self.claims[index.internalId()]

    def index_of(self, position: int, column: int = 0) -> QModelIndex:
        return self.createIndex(self._rows[position], column, position)

    def index(self, row: int, column: int, parent: Index = _ROOT) -> QModelIndex:
        children = self._children_of(parent)
        return self.index_of(children[row], column) if 0 <= row < len(children) else QModelIndex()

    def parent(self, child: Index = _ROOT) -> QModelIndex:  # type: ignore[override]
        above = self._parents[child.internalId()] if child.isValid() else _TOP
        return QModelIndex() if above == _TOP else self.index_of(above)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._children_of(parent))

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1 + len(self.symbols)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        symbol = self.symbols[section - 1] if section else ""
        if role == Role.DisplayRole:
            return spaced(symbol) or "Claim"
        return symbol in self._accepted if role == Role.UserRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        ranked = self.claim_at(index)
        if column := index.column():
            return self._cell(ranked, self.symbols[column - 1], role)
        claim, uncovered = ranked.claim, ranked.claim.number in self._gaps
        if role == Role.DisplayRole:
            return f"{'⚠ ' * uncovered}{_line(claim)}"
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            lines = [described(claim), *["No accepted symbol covers it."] * uncovered]
            return (
                tooltip(*lines, claim.text[:600])
                if role == Role.ToolTipRole
                else " ".join([*lines, _line(claim)])
            )
        if role == Role.ForegroundRole and (uncovered or claim.cancelled):
            return QColor(colours().warning if uncovered else colours().muted)
        if role == Role.FontRole and claim.independent:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def _cell(self, ranked: ClaimRanking, symbol: str, role: int) -> Any:
        likely, number = ranked.groups.get(symbol, 0.0), ranked.claim.number
        supports = number in self.support[symbol]
        if role == Role.DisplayRole:
            return ("●" if symbol in self._accepted else "○") if supports else ""
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole:
            return tint(colours().support, 0.55 * likely**0.7)
        if role in (Role.ToolTipRole, Role.AccessibleTextRole) and not ranked.claim.cancelled:
            verb = "supports" if supports else "does not support"
            return f"Claim {number} {verb} {spaced(symbol)}, {percent(likely)}"
        return None

    def _children_of(self, parent: Index) -> list[int]:
        if parent.column() > 0:
            return []
        return self._children.get(parent.internalId() if parent.isValid() else _TOP, [])

    def _arrange(self, claims: Sequence[Claim]) -> None:
        self._parents, self._rows, self._children = [], [], defaultdict(list)
        positions, depths = dict[int | None, int](), {_TOP: 0}
        for position, claim in enumerate(claims):
            above = positions.get(claim.parent, _TOP)
            above = self._parents[above] if depths[above] >= _DEEPEST else above
            positions[claim.number], depths[position] = position, depths[above] + 1
            self._parents.append(above)
            self._rows.append(len(self._children[above]))
            self._children[above].append(position)


def columns_for(ranking: Ranking, review: Review, rejected: set[str]) -> list[str]:
    """The examiner's symbols and the proposed ones; then the best for each independent claim, and
    what the others add."""
    chosen = dict.fromkeys(
        [*review.allocation, *(s for s in ranking.allocation if s not in rejected)]
    )
    main = (r.labels[0].symbol for r in ranking.claims if r.labels and r.claim.parent is None)
    added = sorted(((r.groups[s], s) for r in ranking.claims for s in r.adds[:1]), reverse=True)
    listed_ones = (label.symbol for label in ranking.labels if label.symbol in ranking.groups)
    for symbol in (*main, *(symbol for _, symbol in added), *listed_ones):
        if len(chosen) < LEAST_COLUMNS and symbol not in rejected:
            chosen[symbol] = None
    return list(chosen)


def described(claim: Claim) -> str:
    kind = f"depends on {listed(claim.parents)}" if claim.parents else claim.kind
    category = f", {claim.category.value}" if claim.category else ""
    return f"{listed(claim.numbers).capitalize()}: {kind}{category}."


def _line(claim: Claim) -> str:
    number, several = listed(claim.numbers).split()[1], sum(map(len, claim.depends_on)) > 1
    if claim.cancelled:
        return f"{number}  cancelled"
    text = claim.preamble if claim.parent is None else claim.characterising_part or claim.preamble
    on = f"(on {listed(claim.parents).partition(' ')[2]}) " if several else ""
    return f"{number}  {on}{' '.join(text[:160].split())}"
