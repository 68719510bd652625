"""Import the official scheme and labelled patents into the default bundle."""

from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QProgressBar,
    QPushButton,
    QRadioButton,
    QWidget,
)

from examiner_app.domain.errors import InputError
from examiner_app.storage.locations import BULK_PAGE
from examiner_app.ui.background import jobs
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Form, label, named


class FileChoice(QPushButton):
    def __init__(self, purpose: str, kinds: str = "", several: bool = False) -> None:
        super().__init__()
        self._purpose, self._kinds, self._several = purpose, kinds, several
        self.setAccessibleName(purpose)
        self.setAutoDefault(False)
        self.clicked.connect(self._choose)
        self.set_paths([])

    @property
    def path(self) -> Path | None:
        return next(iter(self.paths), None)

    def set_paths(self, paths: list[Path]) -> None:
        self.paths = paths
        text = f"{len(paths)} files" if len(paths) > 1 else paths[0].name if paths else "Choose…"
        self.setText(text.replace("&", "&&"))

    def _choose(self) -> None:
        if self._several:
            names = QFileDialog.getOpenFileNames(self, self._purpose, "", self._kinds)[0]
        else:
            names = [QFileDialog.getOpenFileName(self, self._purpose, "", self._kinds)[0]]
        self.set_paths([Path(name) for name in names if name])


class BuildDialog(Form):
    def __init__(self, parent: QWidget, state: AppState, page: str = BULK_PAGE) -> None:
        super().__init__(parent, "Import the scheme and a corpus", "Build", self._build)
        self._state, self.page, self.built, zips = state, page, False, "Zip files (*.zip)"
        self.download = QRadioButton(
            "&Download the current release from cooperativepatentclassification.org"
        )
        self.local = QRadioButton("Use &files, or keep the scheme that is imported")
        self.titles = FileChoice("CPC title list", zips)
        self.definitions = FileChoice("CPC definitions", zips)
        self.scheme_xml = FileChoice("CPC scheme XML", zips)
        self.corpus = FileChoice("Labelled patents", several=True)
        self.older = FileChoice("Earlier title list", zips)
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self._inputs = QWidget()
        fields = QFormLayout(self._inputs)
        fields.addRow(
            label(
                "The official scheme brings real titles, definitions and notes, "
                "and makes every group rankable.",
                "muted",
                wrap=True,
            )
        )
        fields.addRow(self.download)
        fields.addRow(self.local)
        fields.addRow("&Title list", self.titles)
        fields.addRow("D&efinitions (optional)", self.definitions)
        fields.addRow("Scheme &XML (optional)", self.scheme_xml)
        fields.addRow(
            label(
                "Labelled patents bring similar patents at once, and then teach the model "
                "in the background.",
                "muted",
                wrap=True,
            )
        )
        fields.addRow("&Corpus (optional)", self.corpus)
        self.adding = QCheckBox("&Add to the patents imported before, in place of replacing them")
        self.adding.setEnabled(bool(state.bundle.info and state.bundle.info.patents))
        self.adding.setChecked(self.adding.isEnabled())
        fields.addRow("", self.adding)
        fields.addRow("Its &older title list (optional)", self.older)
        self.body.addWidget(self._inputs)
        self.body.addWidget(self.bar)
        self.bar.hide()
        for choice in (self.titles, self.definitions, self.scheme_xml):
            choice.clicked.connect(self.local.click)
        (
            self.local if state.bundle.info and state.bundle.scheme.official else self.download
        ).setChecked(True)
        self.rejected.connect(lambda: state.runner.cancel("build"))

    def _build(self) -> bool:
        if self.built:
            return True
        local = {
            "scheme": self.titles.path,
            "definitions": self.definitions.path,
            "scheme_xml": self.scheme_xml.path,
        }
        sources = {
            "corpus": self.corpus.paths,
            **({"download_from": self.page} if self.download.isChecked() else local),
        }
        if not any(sources.values()):
            raise InputError("Choose a title list, definitions, the scheme XML or a corpus.")
        sources["older_scheme"] = self.older.path
        if self.adding.isChecked() and self.corpus.paths:
            if sum(map(bool, sources.values())) > 1:
                raise InputError("Import the scheme first, and add the patents after it.")
            sources = {"added": self.corpus.paths}
        self._set_running(True)
        self._state.runner.run(
            "build",
            jobs.build,
            sources,
            progress=self._show_progress,
            done=self._done,
            failed=self._failed,
        )
        return False

    def _set_running(self, running: bool) -> None:
        self.bar.setVisible(running)
        self._inputs.setEnabled(not running)
        self.confirm.setEnabled(not running)

    def _show_progress(self, step: str, done: int, total: int) -> None:
        self.say(f"{step}… {done:,}" if done and not total else f"{step}…")
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def _failed(self, why: str) -> None:
        self._set_running(False)
        self.say(f"{why}\nThe bundle in use is unchanged.")

    def _done(self, report: list[str]) -> None:
        self._set_running(False)
        self.built = True
        self._inputs.setEnabled(False)
        self.confirm.setText("Done")
        self.say("\n".join(report))
        self._state.bundle.load()
