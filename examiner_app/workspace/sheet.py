"""The classification sheet: one patent's decisions on a page, for the file or for another unit."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from string.templatelib import Template

from examiner_app.domain.claim_tree import numbers_in
from examiner_app.domain.decision import Decision, Review, Verdict
from examiner_app.domain.markup import html, joined
from examiner_app.domain.passages import Passage, passages_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.domain.symbol import spaced

_QUOTED_CHARACTERS = 240
_ANCESTOR_CHARACTERS = 90
_GREY = "#555555"


@dataclass(frozen=True)
class Sheet:
    name: str
    review: Review
    scheme: Scheme
    quoted: Patent | None = None
    """Without it, the sheet has none of the patent's words, not even its title."""

    def html(self) -> str:
        return html(self._page())

    def text(self) -> str:
        lines = [f"Classification sheet: {self.name}", *self._title(), self._facts(), ""]
        for symbol in self.review.allocation:
            decision = self.review.decisions[symbol]
            lines += [f"{spaced(symbol)}  ({', '.join(_standing(decision))})"]
            lines += [
                f"    {line}"
                for line in (" > ".join(self._path(decision)), *self._remarks(decision))
            ]
        return "\n".join([*lines, "", *self._closing()]).strip()

    @cached_property
    def _passages(self) -> list[Passage]:
        return passages_of(self.quoted) if self.quoted else []

    def _page(self) -> Iterator[Template]:
        yield t"<h2>Classification sheet: {self.name}</h2>"
        yield from (t"<p><b>{title}</b></p>" for title in self._title())
        yield t'<p style="color: {_GREY}">{self._facts()}</p>'
        yield t'<table width="100%" border="1" cellpadding="4" style="border-collapse: collapse">'
        for symbol in self.review.allocation:
            decision = self.review.decisions[symbol]
            *above, own = self._path(decision)
            standing = [t"<br>{line}" for line in _standing(decision)]
            remarks = [t"<br><i>{line}</i>" for line in self._remarks(decision)]
            path = joined(
                t" › ", [*(t'<span style="color: {_GREY}">{a}</span>' for a in above), t"{own}"]
            )
            yield t'<tr><td width="22%"><b>{spaced(symbol)}</b>{standing}</td>'
            yield t"<td>{path}{remarks}</td></tr>"
        yield t"</table>"
        yield from (t"<p>{line}</p>" for line in self._closing())

    def _title(self) -> list[str]:
        return [self.quoted.title] if self.quoted and self.quoted.title else []

    def _facts(self) -> str:
        made = [d for d in self.review.decisions.values() if d.verdict is not Verdict.UNREVIEWED]
        releases = ", ".join(sorted({d.release for d in made if d.role}))
        reviewers = ", ".join(dict.fromkeys(d.reviewer for d in made if d.reviewer))
        day = max((d.time[:10] for d in made), default="")
        status = "Finished" if self.review.finished else "Not finished"
        return "  ·  ".join([f"CPC release {releases}", f"Reviewer: {reviewers}", day, status])

    def _path(self, decision: Decision) -> list[str]:
        if (node := self.scheme.nodes.get(decision.symbol)) is None:
            return [decision.title or "No title in the scheme in use"]
        *above, own = self.scheme.title_path(node, SUBCLASS)
        return [*(textwrap.shorten(t, _ANCESTOR_CHARACTERS, placeholder="…") for t in above), own]

    def _remarks(self, decision: Decision) -> list[str]:
        remarks = [f"In place of {spaced(decision.replaced)}."] if decision.replaced else []
        remarks += [f"Reason: {line}" for line in decision.reason.splitlines() if line]
        first = min(numbers_in(decision.support), default=0)
        name = f"claim {first}" if first else decision.support
        for passage in self._passages:
            if passage.name == name:
                quote = textwrap.shorten(passage.text, _QUOTED_CHARACTERS, placeholder="…")
                return [*remarks, f"{name.capitalize()}: “{quote}”"]
        return remarks

    def _closing(self) -> list[str]:
        review = self.review
        lines = [
            f"C-Set {number}: {', '.join(map(spaced, members))}"
            for number, members in enumerate(review.combinations, 1)
        ]
        lines += [
            f"Rejected {spaced(d.symbol)}: {d.reason}"
            for d in review.decisions.values()
            if d.verdict is Verdict.REJECTED and d.reason
        ]
        return lines + [f"Note: {review.note}"] * bool(review.note)


def _standing(decision: Decision) -> list[str]:
    role = decision.role.value if decision.role else ""
    return [*filter(None, [role, decision.support, decision.ipc and f"IPC {spaced(decision.ipc)}"])]
