"""Say which of the scheme's rules an allocation breaks, and let the examiner overrule them."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QTextBrowser, QWidget

from examiner_app.domain.markup import html
from examiner_app.domain.rule_check import Breach
from examiner_app.ui.widgets.controls import Form, named


class RulesDialog(Form):
    def __init__(
        self, parent: QWidget, breaches: Sequence[Breach], overrule: Callable[[str], object]
    ) -> None:
        reason = named(QLineEdit(placeholderText="Your reason for overruling"), "Reason")
        super().__init__(
            parent,
            "Against the scheme's rules",
            "Overrule and finish",
            lambda: overrule(reason.text()),
        )
        self.findings = named(QTextBrowser(), "The rules that are broken")
        self.findings.setHtml(
            html(
                t"<p><b>{breach.finding}.</b>{breach.quote and t'<br>“{breach.quote}”'}</p>"
                for breach in breaches
            )
        )
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Go back")
        self.body.addWidget(self.findings)
        self.body.addWidget(reason)
        self.resize(620, 280)
        reason.setFocus()
