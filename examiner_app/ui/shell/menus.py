"""Every command, with its place in the menus and its keys."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from examiner_app.domain.decision import Verdict
from examiner_app.domain.queries import QUERIES
from examiner_app.domain.ranking import Role
from examiner_app.storage.locations import shipped
from examiner_app.ui.labels.pane import LEVELS
from examiner_app.ui.shell.commands import CommandWindow
from examiner_app.ui.widgets.theme import THEMES

Command = tuple[str, str, Callable[[], object]]
"""Its text, its keys separated by spaces, and what it does. It may return a sentence to show."""
Entry = Command | tuple[str, Sequence[Command]] | QMenu | None


def add_menus(window: CommandWindow) -> dict[str, QAction]:
    """Return the actions by their plain text. Letter keys work wherever no text is being typed."""
    actions = {}

    def fill(menu: QMenu, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif len(entry) == 2:
                submenu = menu.addMenu(entry[0])
                submenu.setObjectName(entry[0])
                fill(submenu, entry[1])
            else:
                text, keys, command = entry
                action = menu.addAction(text)
                action.setShortcuts([QKeySequence(key) for key in keys.split()])
                action.setAutoRepeat(False)  # a held key must not decide a whole docket
                action.triggered.connect(lambda _=False, command=command: window.perform(command))
                actions[text.replace("&", "").rstrip("…")] = action

    menus = {
        "&File": _file,
        "&Patent": _patent,
        "&Decide": _decide,
        "&Scheme": _scheme,
        "&View": _view,
        "&Help": _help,
    }
    for title, entries in menus.items():
        fill(window.menuBar().addMenu(title), entries(window))
    return actions


def _file(window: CommandWindow) -> list[Entry]:
    file_commands = window.file_commands
    samples = sorted((shipped("resources") / "samples").glob("*.txt"))
    sheet = "Classification s&heet…", "Ctrl+P", window.show_sheet
    return [
        ("&New draft", "Ctrl+N", window.new_draft),
        ("&Paste as a new draft", "Ctrl+V Ctrl+Shift+V", window.paste),
        ("&Open…", "Ctrl+O", file_commands.choose_files),
        ("Open a &folder…", "Ctrl+Shift+O", file_commands.choose_folder),
        (
            "Samples",
            [
                (path.stem.replace("-", " ").capitalize(), "", partial(window.show_sample, path))
                for path in samples
            ],
        ),
        ("&Keep on the docket", "Ctrl+S", partial(window.state.document.save, always=True)),
        ("Correct the &sections…", "Ctrl+Shift+S", window.correct_sections),
        ("Restore the earlier &text", "Ctrl+Shift+R", window.state.document.restore_text),
        ("&Delete…", "Ctrl+Del", file_commands.delete),
        None,
        *([] if window.state.workspace.own_scheme else [sheet]),
        ("&Export decisions…", "Ctrl+E", file_commands.export_decisions),
        ("&Import decisions…", "Ctrl+I", file_commands.import_decisions),
        ("&Reviewer's name…", "", window.ask_for_reviewer),
        None,
        ("&Quit", "Ctrl+Q", window.close),
    ]


def _decide(window: CommandWindow) -> list[Entry]:
    decision_commands, state = window.decision_commands, window.state

    def and_advance(command: Callable[[], None]) -> Callable[[], None]:
        def run() -> None:
            command()
            if window.labels.list.hasFocus():
                window.labels.advance()

        return run

    copies = zip(QUERIES, ("Ctrl+Shift+C", "Ctrl+Shift+E", "Ctrl+Shift+P"), strict=True)
    roles: list[Entry] = [
        ("Make &first", "F", partial(decision_commands.accept, Role.FIRST)),
        ("Make &inventive", "I", partial(decision_commands.accept, Role.INVENTIVE)),
        ("Make additi&onal", "O", partial(decision_commands.accept, Role.ADDITIONAL)),
        ("&Combination sets…", "C", decision_commands.combine),
        ("Set or clear a claim's &support", "Space", window.claims.toggle_support),
    ]
    allocating: list[Entry] = [
        ("Accept the &proposal", "P Ctrl+Return", decision_commands.accept_proposal),
        ("Finish and go to the &next", "N", window.finish),
    ]
    reviewing: list[Entry] = [
        ("&Confirm and go to the next", "N", window.review_as),
        ("&None of the classes", "0", partial(window.review_as, 0)),
        (
            "Only one class",
            [(f"That in row {n}", str(n), partial(window.review_as, n)) for n in range(1, 10)],
        ),
        ("Retrain", "Ctrl+R", window.retrain),
    ]
    own = state.workspace.own_scheme
    return [
        *(reviewing if own else allocating),
        None,
        (
            "&Accept",
            "A",
            and_advance(lambda: decision_commands.accept(replaces=window.labels.replaced)),
        ),
        ("&Reject", "R", and_advance(partial(decision_commands.set_aside, Verdict.REJECTED))),
        ("&Defer", "D", and_advance(partial(decision_commands.set_aside, Verdict.DEFERRED))),
        ("Leave &unreviewed", "U", partial(decision_commands.set_aside, Verdict.UNREVIEWED)),
        *([] if own else roles),
        ("R&eplace…", "E", decision_commands.replace),
        ("Give a reason…", "Y", decision_commands.give_reason),
        None,
        ("Add any symbol…", "K Ctrl+K", decision_commands.add),
        ("No&te…", "T", decision_commands.annotate),
        ("&History…", "H", window.show_history),
        (
            "Copy the symbols",
            [(f"As {form}", keys, partial(decision_commands.copy, form)) for form, keys in copies],
        ),
        None,
        ("Undo", "Ctrl+Z", state.history.undo),
        ("Redo", "Ctrl+Shift+Z Ctrl+Y", state.history.redo),
        None,
        ("Next patent", "Alt+Down ]", partial(window.docket.step, 1)),
        ("Previous patent", "Alt+Up [", partial(window.docket.step, -1)),
    ]


def _scheme(window: CommandWindow) -> list[Entry]:
    state = window.state
    levels = enumerate(LEVELS.items(), 1)
    for_the_cpc: list[Entry] = [
        (
            "Level",
            [
                (name, f"Alt+{key}", partial(state.results.ask, level=level))
                for key, (level, name) in levels
            ],
        ),
        ("Co&mpare with another group…", "V", window.compare),
        ("Show all &notes", "Z", window.evidence.unfold),
        None,
        ("&Import the scheme or a corpus…", "Ctrl+B", window.build),
        ("&Undo the last import or training", "", window.undo_build),
        ("What &changed…", "", window.show_changes),
        None,
        window.own_schemes.classify_by,
        window.own_schemes,
    ]
    return [
        ("&Search", "/ Ctrl+Shift+F", window.scheme.start_search),
        ("Back", "Alt+Left", partial(window.evidence.step, -1)),
        ("&Forward", "Alt+Right", partial(window.evidence.step, 1)),
        ("Show the si&blings", "S", window.scheme.show_siblings),
        None,
        (
            "Rank &within this place",
            "W",
            lambda: state.results.ask(within=state.results.selected_place()),
        ),
        (
            "&Leave this place out",
            "X",
            lambda: state.results.ask(
                without=(*state.results.request.without, state.results.selected_place())
            ),
        ),
        ("Rank the whole scheme", "Shift+W", partial(state.results.ask, within=None, without=())),
        *([] if state.workspace.own_scheme else for_the_cpc),
    ]


def _patent(window: CommandWindow) -> list[Entry]:
    find_bar, pages, results = window.patent.find_bar, window.pages, window.state.results
    for_the_cpc: list[Entry] = [
        ("Show the &claims", "L", window.show_claims),
        ("&Rank the selected text", "Ctrl+R", window.patent.rank_selection),
        ("&Hide the claim's or selection's labels", "Shift+L", results.show_part),
        ("Open the most si&milar patent", "M", window.open_similar),
    ]
    return [
        ("&Find", "Ctrl+F", window.start_finding),
        ("Find the &next", "F3", partial(find_bar.step, 1)),
        ("Find the pre&vious", "Shift+F3", partial(find_bar.step, -1)),
        None,
        ("Go to the best &support", "B", window.show_support),
        *([] if window.state.workspace.own_scheme else for_the_cpc),
        None,
        ("Show the PDF's &pages", "J", window.show_pages),
        ("Previous page", ",", partial(pages.step, -1)),
        ("Next page", ".", partial(pages.step, 1)),
        ("Zoom &in", "+ =", partial(pages.zoom, 1)),
        ("Zoom &out", "-", partial(pages.zoom, -1)),
        ("Ro&tate the page", "Shift+J", pages.turn),
    ]


def _view(window: CommandWindow) -> list[Entry]:
    underline = "&Underline the transformer's words", "G", window.state.results.toggle_underlines
    return [
        ("Go to the &text", "Ctrl+1", window.patent.focus_text),
        ("Go to the &labels", "Ctrl+2 Esc", window.go_to_labels),
        ("Go to the t&ree", "Ctrl+3", window.scheme.focus_tree),
        ("Go to the &evidence", "Ctrl+4", window.evidence.page.setFocus),
        ("Go to the &docket", "Ctrl+5", window.docket.table.setFocus),
        None,
        *([] if window.state.workspace.own_scheme else [underline]),
        ("Theme", [(name, "", partial(window.choose_theme, name)) for name in THEMES]),
    ]


def _help(window: CommandWindow) -> list[Entry]:
    return [("&Keys", "F1", window.show_keys), ("&About Examiner", "", window.show_about)]
