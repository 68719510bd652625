"""The commands that decide on the selected label, or on the whole patent."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.decision import Decision, Review, Verdict
from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import Status
from examiner_app.domain.queries import QUERIES
from examiner_app.domain.ranking import NO_LIKELY_GROUP, Role
from examiner_app.domain.symbol import parse_symbols, spaced
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.tree.symbol_search import SymbolSearch
from examiner_app.ui.widgets.controls import Form, label


class DecisionCommands:
    def __init__(self, state: AppState, window: QWidget) -> None:
        self._state, self._window = state, window

    def accept(self, role: Role | None = None, replaces: str = "") -> None:
        offer = self._selected()
        if replaces not in ("", offer.symbol):
            old = self._state.decisions.review.decisions[replaces]
            self._state.decisions.decide(lambda review: review.substitute(old, offer))
        else:
            self._state.decisions.decide(lambda review: review.accept(offer, role))

    def set_aside(self, verdict: Verdict) -> None:
        offer = self._selected()
        self._state.decisions.decide(lambda review: review.set_aside(offer, verdict))

    def accept_proposal(self) -> None:
        state = self._state
        if not state.results.current:
            raise InputError("There is no proposal yet.")
        if (ranking := state.results.ranking).no_proposal == NO_LIKELY_GROUP:
            state.results.select(
                ranking.sure_place.symbol if ranking.sure_place else ranking.likeliest_subclass
            )
            raise InputError(
                f"{NO_LIKELY_GROUP} W ranks within {spaced(state.results.selected_place())}."
            )
        if not ranking.allocation:
            raise InputError(ranking.no_proposal or "There is no proposal.")
        proposal = [
            (state.decisions.offer(symbol), role)
            for symbol, role in state.results.ranking.allocation.items()
        ]
        state.decisions.decide(lambda review: review.accept_proposal(proposal))

    def add(self) -> None:
        self._ask_for_symbol("Add a symbol", "Add", Review.accept)

    def replace(self) -> None:
        old = self._selected()
        self._ask_for_symbol(
            f"Replace {spaced(old.symbol)}",
            "Replace",
            lambda review, new: review.substitute(old, new),
        )

    def give_reason(self) -> None:
        offer, review = self._selected(), self._state.decisions.review
        reason = review.decisions.get(offer.symbol, offer).reason
        self._ask_for_text(
            f"Reason for {spaced(offer.symbol)}",
            "It is exported with the decision.",
            reason,
            lambda review, text: review.give_reason(offer, text),
        )

    def annotate(self) -> None:
        self._ask_for_text(
            "Note on this patent",
            "It is exported with the decisions.",
            self._state.decisions.review.note,
            Review.annotate,
        )

    def combine(self) -> None:
        def change(review: Review, text: str) -> Review:
            groups = [parse_symbols(line) for line in text.splitlines() if line.strip()]
            scheme = self._state.bundle.scheme
            for symbol in (symbol for group in groups for symbol in group):
                self._state.decisions.offer(symbol)
                if scheme.official:
                    scheme.find(symbol)
            return review.combine(groups)

        lines = "\n".join(
            ", ".join(map(spaced, group)) for group in self._state.decisions.review.combinations
        )
        hint = "One set a line: an accepted base symbol, then the others in order, with commas."
        if not lines and (lines := ", ".join(map(spaced, self._likely_set()))):
            hint += " This one is a suggestion, from the symbols that the scheme allows in a set."
        self._ask_for_text("Combination sets", hint, lines, change)

    def _likely_set(self) -> list[str]:
        """An accepted base, the selected one if it may be, and the likeliest that may follow."""
        scheme, results = self._state.bundle.scheme, self._state.results
        rules, accepted = rulebook_of(scheme), self._state.decisions.review.allocation

        def allowed(symbols: Iterable[str], status: Status) -> list[str]:
            return [
                s for s in symbols if s in scheme.nodes and status in rules.status(scheme.nodes[s])
            ]

        bases = allowed(sorted(accepted, key=lambda s: s != results.symbol), Status.C_SET_BASE)
        listed = dict.fromkeys([*accepted, *(label.symbol for label in results.ranking.labels)])
        members = [s for s in allowed(listed, Status.C_SET_MEMBER) if [s] != bases[:1]]
        return [bases[0], members[0]] if bases and members else []

    def copy(self, form: str) -> str:
        """The examiner's symbols, or until there are any the proposed ones."""
        state = self._state
        own = state.decisions.review.allocation
        if not (symbols := list(own or state.results.ranking.allocation)):
            raise InputError("There are no symbols to copy yet.")
        QApplication.clipboard().setText(QUERIES[form](symbols, state.bundle.scheme))
        return f"Copied {'your' if own else 'the proposed'} symbols as {form}."

    def _selected(self) -> Decision:
        return self._state.decisions.offer(self._state.results.selected_place())

    def _ask_for_symbol(
        self, title: str, verb: str, change: Callable[[Review, Decision], Review]
    ) -> None:
        search, picked = SymbolSearch(self._state), list[str]()

        def submit() -> bool:
            if not picked:
                search.pick()
                return False
            offer = self._state.decisions.offer(picked.pop())
            self._state.decisions.decide(lambda review: change(review, offer))
            self._state.results.select(offer.symbol)
            return True

        form = Form(self._window, title, verb, submit)
        search.picked.connect(picked.append)
        search.picked.connect(lambda _: form.submit())
        form.finished.connect(lambda _: self._state.runner.cancel("search"))
        form.body.addWidget(search)
        form.body.addWidget(search.matches)
        form.resize(720, 380)
        form.open()
        search.setFocus()

    def _ask_for_text(
        self, title: str, hint: str, text: str, change: Callable[[Review, str], Review]
    ) -> None:
        editor = QPlainTextEdit(text)
        editor.setAccessibleName(title)
        editor.setTabChangesFocus(True)
        editor.moveCursor(editor.textCursor().MoveOperation.End)
        form = Form(
            self._window,
            title,
            "Save",
            lambda: self._state.decisions.decide(
                lambda review: change(review, editor.toPlainText().strip())
            ),
        )
        form.body.addWidget(label(f"{hint} Ctrl+Enter saves.", "muted", wrap=True))
        form.body.addWidget(editor)
        form.open()
        editor.setFocus()
