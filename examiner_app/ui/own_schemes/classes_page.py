"""Edit the classes, and see what each finds while it is typed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, starmap
from pathlib import Path
from string.templatelib import Template

from PySide6.QtCore import QSignalBlocker, QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QTextBrowser,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from examiner_app.domain.errors import InputError
from examiner_app.domain.markup import html
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.preview import Example
from examiner_app.own_schemes.rules import RuleError, parse_rule
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.own_schemes import jobs
from examiner_app.ui.own_schemes.tables import fill, table
from examiner_app.ui.widgets.controls import Pane, button, label, named
from examiner_app.ui.widgets.theme import colours, tint
from examiner_app.workspace.classes import new_id

_HINT = (
    'recycl+ 4d plastic+: at most four words apart, in any order. Also or, and, not, "a phrase", '
    "(groups), and 4w, NEAR4, ADJ4, WITH, SAME, prox/distance<4, $, ?, # and cpc=B29B17."
)
_SOURCES_HINT = (
    "Coverage: the patents that a source finds. Overlap: those that another finds too. "
    "Conflicts: those unlike anything that the others find."
)


class ClassesPage(QSplitter):
    keywords_wanted = Signal(str)
    saved = Signal()

    def __init__(self, runner: JobRunner, path: Path) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=6)
        self._runner, self._path, self._labelled = runner, path, jobs.Labelled({}, {}, {}, [])
        self.lines: list[SchemeClass] = []
        self._name = ""
        self.fault = ""
        """Why the lines as they stand are not saved."""
        self.classes, self.warnings = table("Classes"), label(style="notice", wrap=True)
        self.fields = {
            name: named(QLineEdit(), name.capitalize())
            for name in ("symbol", "parent", "title", "places")
        }
        self.description = named(QPlainTextEdit(), "Description")
        self.sources, self.example_count = table("How each source does"), label(style="muted")
        self.add_examples = QPushButton("Add &examples ▾")
        self.rule = named(QPlainTextEdit(), "Rule")
        self.k = named(QSpinBox(minimum=1), "Matches needed")
        self.verdict = label(style="notice", wrap=True)
        self.examples = named(QTextBrowser(), "Examples")
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._lay_out()
        self._pause.timeout.connect(self.save)
        self.classes.currentCellChanged.connect(lambda *_: self._show_line())
        for field in self.fields.values():
            field.textEdited.connect(lambda _: self._edited())
        for text in (self.rule, self.description):
            text.textChanged.connect(self._edited)
        self.k.valueChanged.connect(lambda _: self._edited())
        self.examples.anchorClicked.connect(self._take_keyword)

    def show_lines(self, lines: Sequence[SchemeClass], at: int = 0) -> None:
        self.lines = list(lines)
        with QSignalBlocker(self.classes):
            self._list()
            self.classes.setCurrentCell(at, 0)
        self._show_line()

    @property
    def row(self) -> int:
        return max(self.classes.currentRow(), 0)

    @property
    def selected(self) -> SchemeClass:
        return self.lines[self.row]

    @property
    def has_unsaved_edits(self) -> bool:
        return self._pause.isActive() or bool(self.fault) or self._runner.busy("files")

    def flush(self) -> None:
        if self._pause.isActive():
            self.save()

    def save(self) -> None:
        """As soon as the scheme is sound."""
        self._pause.stop()
        try:
            SchemeDefinition.of("", self.lines)
        except InputError as error:
            self.fault = str(error)
            self._warn([f"Not saved. {error}"])
        else:
            self.fault = ""
            self._warn([])
            self._runner.run(
                "files",
                jobs.edit,
                self._path,
                self.lines.copy(),
                done=lambda _: self.saved.emit(),
                supersedes=False,
            )
        self.preview()

    def recount(self) -> None:
        def show(labelled: jobs.Labelled) -> None:
            self._labelled = labelled
            self._list()
            self._show_sources()
            if not self.selected.rule.strip():
                self._show_likeliest()
            self._warn([f"Not saved. {self.fault}"] if self.fault else labelled.warnings)

        self._runner.run(
            f"count {self._path}",
            jobs.count,
            self._path,
            done=show,
            failed=lambda why: self._warn([why]),
        )

    def preview(self) -> None:
        rule = self.rule.toPlainText()
        self._runner.cancel("preview")
        self.rule.setExtraSelections([])
        self.examples.clear()
        if not rule.strip():
            self._show_likeliest()
            return
        try:
            parse_rule(rule)
        except RuleError as error:
            self.verdict.setText(str(error))
            self._point_at(min(error.position, len(rule) - 1))
            return
        self._runner.run(
            "preview",
            jobs.preview,
            self._path,
            rule,
            self.k.value(),
            done=lambda found: self._show_examples(f"Matching patents: {found[0]:,}", found[1]),
            failed=self.verdict.setText,
        )

    def show_keywords(self, keywords: Sequence[tuple[str, int, int]]) -> None:
        self.verdict.setText("Click a keyword to add it to the rule.")
        self.examples.setHtml(
            html(
                t'<p><a href="add:{rule.encode().hex()}">{rule}</a> adds {found} patents '
                t"that the model puts in this class, and {others} that it does not.</p>"
                for rule, found, others in keywords
            )
        )

    def add_class(self, beneath: bool = True) -> None:
        at, taken = self.classes.currentRow(), {line.symbol for line in self.lines}
        parent = self.lines[at].symbol if beneath else self.lines[at].parent
        names = (
            f"{parent}.{n}" if parent else chr(64 + n) if n <= 26 else str(n) for n in count(1)
        )
        symbol = next(name for name in names if name not in taken)
        while (
            not beneath and self.lines[at + 1 :] and self.lines[at + 1].parent not in ("", parent)
        ):
            at += 1
        self.show_lines(
            [
                *self.lines[: at + 1],
                SchemeClass(symbol, parent, id=new_id()),
                *self.lines[at + 1 :],
            ],
            at + 1,
        )
        self.fields["title"].setFocus()
        self.save()

    def remove_class(self) -> None:
        """Its children move up to its parent."""
        if len(self.lines) > 1:
            gone = self.lines.pop(at := self.classes.currentRow())
            self.show_lines(_reparented(self.lines, gone.symbol, gone.parent), max(at - 1, 0))
            self.save()

    def _show_likeliest(self) -> None:
        if found := self._labelled.likeliest.get(self.selected.symbol):
            self._show_examples("The patents that fit this class best:", found)
        else:
            self._show_examples("Any one of a description, places, examples or a rule will do.", [])

    def _show_examples(self, heading: str, examples: Sequence[Example]) -> None:
        shade = tint(colours().support, 0.35).name(QColor.NameFormat.HexArgb)

        def marked(at: int, piece: str) -> Template:
            return t'<span style="background: {shade}">{piece}</span>' if at % 2 else t"{piece}"

        self.verdict.setText(heading)
        self.examples.setHtml(
            html(
                t"<p><b>{example.id}</b> {example.title}<br>"
                t"…{list(starmap(marked, enumerate(example.pieces)))}…</p>"
                for example in examples
            )
        )

    def _take_keyword(self, link: QUrl) -> None:
        parts = self.rule.toPlainText().strip(), bytes.fromhex(link.path()).decode()
        self.rule.setPlainText(" or ".join(filter(None, parts)))

    def _point_at(self, position: int) -> None:
        mark, cursor = QTextEdit.ExtraSelection(), self.rule.textCursor()
        cursor.setPosition(position)
        cursor.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
        mark.cursor = cursor
        mark.format.setBackground(tint(colours().against, 0.7))
        self.rule.setExtraSelections([mark])

    def _edited(self) -> None:
        at, texts = self.classes.currentRow(), (field.text() for field in self.fields.values())
        symbol, parent, title, places = texts
        rule, k, description = (
            self.rule.toPlainText(),
            self.k.value(),
            self.description.toPlainText(),
        )
        self.lines[at] = SchemeClass(
            symbol, parent, title, rule, k, self.lines[at].id, description, places
        )
        new = self.lines[at].symbol
        others = {line.symbol for n, line in enumerate(self.lines) if n != at}
        # Children follow a renamed class, but not while its name is empty or another's.
        if new.strip() and new not in others:
            self.lines, self._name = _reparented(self.lines, self._name, new), new
        self._list()
        self._pause.start()

    def _show_line(self) -> None:
        line = self.lines[self.classes.currentRow()]
        self._name = line.symbol
        for name, field in self.fields.items():
            field.setText(getattr(line, name))
            field.setCursorPosition(0)
        with QSignalBlocker(self.rule), QSignalBlocker(self.k), QSignalBlocker(self.description):
            self.description.setPlainText(line.description)
            self.rule.setPlainText(line.rule)
            self.k.setValue(line.k)
        self._show_sources()
        self.preview()

    def _show_sources(self) -> None:
        symbol = self.selected.symbol
        self.example_count.setText(f"{self._labelled.examples.get(symbol, 0):,} so far")
        rows = self._labelled.sources.get(symbol, [])
        self._sources_pane.setVisible(len(rows) > 1)
        self._sources_pane.heading.setText(f"How far to trust each source of {symbol}")
        if rows:
            fill(self.sources, [row[1:] for row in rows])

    def _list(self) -> None:
        depths, rows = dict[str, int](), []
        for line in self.lines:
            depths[line.symbol] = depths.get(line.parent, -1) + 1
            count = self._labelled.counts.get(line.symbol)
            parts = {"rule": line.rule, "places": line.places, "description": line.description}
            kinds = [kind for kind, text in parts.items() if text.strip()]
            kinds += ["examples"] * (line.symbol in self._labelled.examples)
            symbol = "   " * depths[line.symbol] + line.symbol
            rows.append(
                [symbol, line.title, "" if count is None else f"{count:,}", ", ".join(kinds)]
            )
        fill(self.classes, [["Symbol", "Title", "Weak labels", "Defined by"], *rows])

    def _warn(self, sentences: Sequence[str]) -> None:
        self.warnings.setText("\n".join(sentences))
        self.warnings.setVisible(bool(sentences))

    def _lay_out(self) -> None:
        listing, editing, form = Pane("Classes"), Pane("Class"), QFormLayout()
        listing.header.addStretch()
        listing.header.addWidget(button("Add beneath", self.add_class))
        listing.header.addWidget(button("Add beside", lambda: self.add_class(beneath=False)))
        listing.header.addWidget(button("Remove", self.remove_class))
        listing.column.addWidget(self.classes)
        listing.column.addWidget(self.warnings)
        self._sources_pane = Pane("Sources")
        self._sources_pane.column.addWidget(self.sources)
        self._sources_pane.column.addWidget(label(_SOURCES_HINT, "muted", wrap=True))
        self.sources.setFixedHeight(5 * (self.fontMetrics().height() + 8))
        left = QVBoxLayout(column := QWidget())
        left.setContentsMargins(0, 0, 0, 0)
        left.addWidget(listing, 1)
        left.addWidget(self._sources_pane)
        place, examples = QHBoxLayout(), QHBoxLayout()
        for widget in (self.fields["symbol"], label("Parent"), self.fields["parent"]):
            place.addWidget(widget)
        examples.addWidget(self.add_examples)
        examples.addWidget(self.example_count, 1)
        self.fields["places"].setPlaceholderText("CPC or IPC, such as B29B17/00; C08J11")
        self.description.setPlaceholderText("A sentence or two on what belongs here")
        form.addRow("Symbol", place)
        form.addRow("Title", self.fields["title"])
        form.addRow("&Description", self.description)
        form.addRow("P&laces", self.fields["places"])
        form.addRow("Examples", examples)
        form.addRow("&Rule", self.rule)
        form.addRow("Matches needed", self.k)
        for text in (self.rule, self.description):
            text.setObjectName("field")
            text.setTabChangesFocus(True)
            text.setFixedHeight(4 * self.fontMetrics().height())
            text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.examples.setOpenLinks(False)
        editing.header.addStretch()
        editing.header.addWidget(
            button(
                "Suggest keywords", lambda: self.keywords_wanted.emit(self.fields["symbol"].text())
            )
        )
        editing.column.addLayout(form)
        editing.column.addWidget(label(_HINT, "muted", wrap=True))
        editing.column.addWidget(self.verdict)
        editing.column.addWidget(self.examples, 1)
        self.addWidget(column)
        self.addWidget(editing)
        self.setSizes([5000, 5000])
        self._warn([])


def _reparented(lines: Sequence[SchemeClass], old: str, new: str) -> list[SchemeClass]:
    return [replace(line, parent=new) if old and line.parent == old else line for line in lines]
