"""The editor's questions: examples by number, and what to pack."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import parse_id
from examiner_app.storage.locations import PACKED_SCHEME
from examiner_app.ui.own_schemes.page_support import ask_where_to_save
from examiner_app.ui.widgets.controls import Form, label, named


class NumbersDialog(Form):
    def __init__(self, parent: QWidget, symbol: str, chosen: Callable[[list[str]], object]) -> None:
        super().__init__(parent, f"Examples of {symbol}", "Add", self._add)
        self._chosen, self.numbers = chosen, named(QPlainTextEdit(), "Publication numbers")
        self.numbers.setTabChangesFocus(True)
        self.body.addWidget(label("Numbers of the scheme's patents, one on each line."))
        self.body.addWidget(self.numbers)

    def _add(self) -> None:
        numbers = list[str]()
        for line in filter(None, map(str.strip, re.split(r"[\n;\t]", self.numbers.toPlainText()))):
            numbers += [line] if parse_id(line) else filter(None, map(str.strip, line.split(",")))
        if not numbers:
            raise InputError("Give at least one number.")
        self._chosen(numbers)


class PackDialog(Form):
    def __init__(
        self, parent: QWidget, name: str, reviews: int, chosen: Callable[[Path, bool], object]
    ) -> None:
        super().__init__(parent, "Pack for a colleague", "Save…", self._save)
        self._name, self._chosen = name, chosen
        self.with_reviews = QCheckBox(
            f"Also the reviews and examples, with the whole &text of {reviews:,} patents"
        )
        self.with_reviews.setEnabled(bool(reviews))
        about = (
            "The file holds the classes and the model in use, but no patent's "
            "text or number. The model's weights can show which subjects it has learned from."
        )
        self.body.addWidget(label(about, wrap=True))
        self.body.addWidget(self.with_reviews)

    def _save(self) -> bool:
        if path := ask_where_to_save(
            self, self.windowTitle(), self._name, {PACKED_SCHEME: "Packed scheme"}
        ):
            self._chosen(path, self.with_reviews.isChecked())
        return bool(path)
