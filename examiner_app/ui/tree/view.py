"""The scheme as a tree. An item exists only once it is on show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from examiner_app.domain.ranking import percent
from examiner_app.domain.scheme import NO_PARENT, Scheme
from examiner_app.domain.symbol import spaced
from examiner_app.ui.widgets.controls import tooltip
from examiner_app.ui.widgets.theme import colours, resized, tint

_NODE = Qt.ItemDataRole.UserRole


class SchemeTree(QTreeWidget):
    """Along the suggestions only the lit children are shown, and one row stands for the rest."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._scheme: Scheme | None = None
        self.items: dict[int, QTreeWidgetItem] = {}
        self._rests: dict[int, QTreeWidgetItem] = {}
        self._weights: dict[str, float] = {}
        self.setAccessibleName("Classification tree")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("<99%") + 6)
        self.itemExpanded.connect(self._opened)
        self.itemClicked.connect(self._activate)
        self.itemActivated.connect(self._activate)
        self.currentItemChanged.connect(self._moved)

    def light(self, scheme: Scheme, symbols: Iterable[str], weights: Mapping[str, float]) -> None:
        """Open the tree along these symbols, and shade every place by its weight."""
        self._scheme, self._weights, self.items, self._rests = scheme, dict(weights), {}, {}
        lit = defaultdict(set)
        nodes = [scheme.nodes[symbol] for symbol in symbols if symbol in scheme.nodes]
        for node in nodes:
            for place in (*scheme.ancestors(node), node):
                lit[int(scheme.parents[place])].add(place)
        with QSignalBlocker(self):
            self.clear()
            for parent in sorted({NO_PARENT, *lit}):
                self._add_children(
                    parent, scheme.children(parent) if parent == NO_PARENT else lit[parent]
                )
            for node in nodes:
                self.items[node].setFont(0, resized(self.font(), 1, bold=True))

    def add_weights(self, weights: Mapping[str, float]) -> None:
        assert self._scheme
        for symbol, weight in weights.items():
            self._weights[symbol] = weight
            if item := self.items.get(self._scheme.nodes[symbol]):
                self._shade(item, weight)

    def reveal(self, symbol: str | None, with_siblings: bool = False) -> None:
        scheme = self._scheme
        with QSignalBlocker(self):
            if scheme is None or symbol not in scheme.nodes:
                self.setCurrentIndex(self.rootIndex())
                return
            node = scheme.nodes[symbol]
            for place in (*scheme.ancestors(node), node):
                parent = int(scheme.parents[place])
                self._add_children(
                    parent, scheme.children(parent) if with_siblings and place == node else [place]
                )
            if self.currentItem() is not self.items[node] or with_siblings:
                self.setCurrentItem(self.items[node])
                self.scrollToItem(self.items[node], QTreeWidget.ScrollHint.PositionAtCenter)

    def _add_children(self, parent: int, nodes: Iterable[int]) -> None:
        assert self._scheme
        holder = self.items.get(parent) or self.invisibleRootItem()
        children, wanted, at = self._scheme.children(parent), set(nodes), 0
        for child in children:
            if child in wanted and child not in self.items:
                holder.insertChild(at, self._item(child))
            at += child in self.items
        if hidden := len(children) - at:
            rest = self._rests[parent] = self._rests.get(parent) or QTreeWidgetItem(holder)
            rest.setText(0, f"{hidden} more…")
            rest.setForeground(0, tint(colours().muted, 1))
        elif parent in self._rests:
            holder.removeChild(self._rests.pop(parent))
        holder.setExpanded(True)

    def _item(self, node: int) -> QTreeWidgetItem:
        assert self._scheme
        symbol, title = self._scheme.symbols[node], self._scheme.titles[node]
        item = self.items[node] = QTreeWidgetItem([f"{spaced(symbol)}  {title}"])
        item.setData(0, _NODE, node)
        item.setToolTip(0, tooltip(spaced(symbol), title))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if self._scheme.ends[node] > node + 1:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        if symbol in self._weights:
            self._shade(item, self._weights[symbol])
        return item

    def _shade(self, item: QTreeWidgetItem, weight: float) -> None:
        item.setText(1, percent(weight))
        for column, strength in enumerate((0.16, 0.5)):
            item.setBackground(column, tint(colours().support, strength * weight**0.7))

    def _opened(self, item: QTreeWidgetItem) -> None:
        if self._scheme and not item.childCount():
            self._add_children(item.data(0, _NODE), self._scheme.children(item.data(0, _NODE)))

    def _activate(self, item: QTreeWidgetItem) -> None:
        if self._scheme and item.data(0, _NODE) is None and (holder := item.parent()):
            children = self._scheme.children(holder.data(0, _NODE))
            first_hidden = next(child for child in children if child not in self.items)
            with QSignalBlocker(self):
                self._add_children(holder.data(0, _NODE), children)
            self.setCurrentItem(self.items[first_hidden])

    def _moved(self, item: QTreeWidgetItem | None) -> None:
        if self._scheme and item and item.data(0, _NODE) is not None:
            self.chosen.emit(self._scheme.symbols[item.data(0, _NODE)])
