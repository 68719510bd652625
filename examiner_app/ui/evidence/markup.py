"""The parts of a page about a place, which the evidence pane and the comparison share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from string.templatelib import Template

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.guidance import LINE_BREAK, Topic
from examiner_app.domain.markup import html, joined
from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import SimilarPatent
from examiner_app.domain.references import CITED
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import spaced
from examiner_app.ui.widgets.theme import colours

_SYMBOLS_LISTED = 8
_STYLE = """
a {{ color: {accent}; text-decoration: none }}
p {{ margin: 2px 0 }}
h4 {{ color: {muted}; margin: 9px 0 1px; font-size: small }}
.muted {{ color: {muted} }}
.warning {{ color: {warning} }}
"""

type Target = str | Passage | SimilarPatent | Topic
"""What a link leads to. Text is a place's symbol; a topic unfolds."""


class Page(QTextBrowser):
    followed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self._targets: list[Target] = []
        self.anchorClicked.connect(self._follow)

    def show_parts(self, parts: Iterable[Template]) -> None:
        """`parts` must be lazy, so that their links are made anew."""
        self._targets = []
        self.document().setDefaultStyleSheet(_STYLE.format(**vars(colours())))
        self.setHtml(html(parts))

    def link(self, target: Target, text: str | Template) -> Template:
        self._targets.append(target)
        return t'<a href="to:{len(self._targets) - 1}">{text}</a>'

    def symbol(self, scheme: Scheme, symbol: str) -> Template:
        shown = t"<nobr>{spaced(symbol)}</nobr>"
        return self.link(symbol, shown) if symbol in scheme.nodes else shown

    def symbols(self, scheme: Scheme, symbols: Iterable[str]) -> list[Template]:
        return joined(t", ", (self.symbol(scheme, symbol) for symbol in symbols))

    def linked(self, scheme: Scheme, text: str) -> list[Template]:
        """The scheme's own text, with each symbol as a link."""
        lines = (re.split(f"({CITED.pattern})", line) for line in text.split(LINE_BREAK))
        marked = (
            [self.symbol(scheme, piece) if at % 2 else t"{piece}" for at, piece in enumerate(line)]
            for line in lines
        )
        return joined(t"<br>", (t"{line}" for line in marked))

    def title_path(self, scheme: Scheme, node: int) -> Iterator[Template]:
        yield t"<h4>Title path</h4>"
        for place in (*scheme.ancestors(node), node):
            cited, link = scheme.references[place], self.symbol(scheme, scheme.symbols[place])
            references = cited and t" <span class=muted>({self.linked(scheme, cited)})</span>"
            yield t"<p>{link}&nbsp; {scheme.titles[place]}{references}</p>"

    def paragraphs(self, scheme: Scheme, heading: str, text: str) -> Template:
        return section(
            heading, [t"<p>{self.linked(scheme, line)}</p>" for line in text.splitlines()]
        )

    def notes(self, scheme: Scheme, node: int, topic: Topic, heading: str, most: int) -> Template:
        """So many are shown, the place's own first, and a link leads to the rest."""
        notes, lines, place = rulebook_of(scheme).notes(node, topic), [], node
        for note in notes[:most]:
            if note.place != place:
                origin = self.symbol(scheme, scheme.symbols[place := note.place])
                lines.append(t"<p class=muted><small>from {origin}</small></p>")
            style = "warning" if topic is Topic.WARNINGS and note.place == node else ""
            lines.append(t'<p class="{style}">{self.linked(scheme, note.text)}</p>')
        if hidden := len(notes[most:]):
            lines.append(
                t"<p>{self.link(topic, f'{hidden} more…' if most else f'Show {hidden}…')}</p>"
            )
        release = scheme.guidance.release if scheme.guidance else ""
        if topic in (Topic.NOTES, Topic.WARNINGS) and release != scheme.release:
            heading += f" (of release {release})"
        return section(heading, lines)

    def patents(self, scheme: Scheme, heading: str, patents: Sequence[SimilarPatent]) -> Template:
        def line(patent: SimilarPatent) -> Template:
            symbols, more = patent.symbols[:_SYMBOLS_LISTED], len(patent.symbols[_SYMBOLS_LISTED:])
            name = patent.id + ", decided here" * patent.decided_here
            facts = t"<span class=muted>({name}, similarity {patent.similarity:.2f})</span>"
            title = patent.title if scheme.own else self.link(patent, patent.title or patent.id)
            listed = t"{self.symbols(scheme, symbols)}{f' and {more} more' if more else ''}"
            return t"<p>{title} {facts}<br><small>{listed}</small></p>"

        return section(heading, list(map(line, patents)))

    def _follow(self, link: QUrl) -> None:
        self.followed.emit(self._targets[int(link.path())])


def section(heading: str, lines: list[Template]) -> Template:
    return t"<h4>{heading}</h4>{lines}" if lines else t""
