"""Correct where a patent's sections are."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QWidget

from examiner_app.domain.claims import split_claims
from examiner_app.domain.errors import InputError
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Form, label


class SectionsDialog(Form):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        if not (patent := state.document.patent):
            raise InputError("Paste or open a patent first.")
        if state.decisions.review.started:
            raise InputError("Your decisions lock this text. Undo them to correct it.")
        super().__init__(parent, "Correct the sections", "Apply", self._apply)
        self._state, self._patent, fields = state, patent, QFormLayout()
        texts = {
            "Title": patent.title,
            "Abstract": patent.abstract,
            "Claims": "\n".join(patent.claims),
            "Description": patent.description,
        }
        self.editors = {name: QPlainTextEdit(text) for name, text in texts.items()}
        for name, editor in self.editors.items():
            editor.setAccessibleName(name)
            editor.setTabChangesFocus(True)
            fields.addRow(f"&{name}", editor)
        self.editors["Title"].setMaximumHeight(3 * self.fontMetrics().height())
        self.body.addWidget(
            label(
                "This is all that the model reads. Move text between the boxes, or remove it.",
                "muted",
            )
        )
        self.body.addLayout(fields)
        self.resize(820, 640)

    def _apply(self) -> None:
        title, abstract, claims, description = (
            editor.toPlainText().strip() for editor in self.editors.values()
        )
        parts = (
            self._patent.claims
            if claims == "\n".join(self._patent.claims)
            else split_claims(claims)
        )
        self._state.document.correct(
            replace(
                self._patent,
                title=title,
                abstract=abstract,
                claims=parts,
                description=description,
                source="",
            )
        )
