"""Read a spreadsheet that someone has tagged, or that Examiner wrote, as examples and reviews."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import ListedPatent, Patent
from examiner_app.domain.plurals import counted
from examiner_app.domain.scheme import Scheme, squeezed
from examiner_app.domain.spreadsheet import from_cell
from examiner_app.own_schemes.answer.tagged_table import CLASSES, DECIDED_BY, PROBABILITY
from examiner_app.own_schemes.answer.tags import BY_REVIEW
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.model import THRESHOLD
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import ReviewedPatent, read_reviews
from examiner_app.readers.files import read_patents

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
MOST_NEW_CLASSES = 100
_TAG_HEADING = re.compile(
    r"(?:my|our|own|manual|technology|tech)?"
    r"(?:tags?|labels?|class(?:es)?|categor(?:y|ies|ie)|topics?|clusters?|segments?|klassen?|kategorien?)"
)
_NONE = re.compile(r"none|no(?:class)?|notrelevant|irrelevant|offtopic|noise|keine?|aucune?")
_YES, _NO = (
    re.compile(r"x|1(?:\.0)?|y|yes|true|ja|oui|[✓✔]"),
    re.compile(r"0(?:\.0)?|no?|false|nein|non|-|"),
)


@dataclass(frozen=True)
class TaggedRow:
    patent: Patent
    labels: list[str]
    is_guess: bool = False
    """A rule or a model decided it, and nobody changed that."""
    is_edited: bool = False
    """Someone changed it after Examiner had written it."""


@dataclass
class TaggedTable:
    rows: list[TaggedRow] = field(default_factory=list)
    new_classes: list[SchemeClass] = field(default_factory=list)
    judged: set[str] = field(default_factory=set)
    """The classes that the table's author had in mind."""
    without_text: int = 0

    def describe(self, imported: int, overruled: int) -> str:
        said = [f"Imported the tags of {counted(imported, 'patent')}."]
        same = len(self.rows) - imported - overruled
        if self.new_classes:
            said.append(f"New classes: {', '.join(line.symbol for line in self.new_classes)}.")
        said += [f"{same:,} rows needed no change."] * bool(same)
        said += [f"{overruled:,} were reviewed otherwise here, which stands."] * bool(overruled)
        lost = f"{self.without_text:,} have no text, and are not among the scheme's patents."
        return " ".join(said + [lost] * bool(self.without_text))


def read_any_reviews(path: Path, definition: SchemeDefinition, pool: Pool) -> list[ReviewedPatent]:
    """From a table or from JSON Lines, for a scheme that is not to be changed."""
    if path.suffix.lower() not in SUFFIXES:
        return read_reviews(path, pool, definition.scheme)
    if (table := read_tagged_table(path, definition, pool)).new_classes:
        raise InputError(f"None of the tags in {path.name} is a class of the scheme.")
    return reviews_of(table, definition.scheme, [], {})[0]


def read_tagged_table(
    path: Path, definition: SchemeDefinition, pool: Pool | None, column: str | None = None
) -> TaggedTable:
    """The tags stand in one column, by symbol or title; or each class has a column of marks.
    If the scheme has none of a column's tags, they become new classes."""
    patents = read_patents(path, keep_rows=True, needs_text=False)
    if not (listed := [patent for patent in patents if isinstance(patent, ListedPatent)]):
        raise InputError(f"{path.name} is no table of patents.")
    rows = [
        {
            heading: from_cell(str(cell).strip())
            for heading, cell in zip(p.headings, p.cells, strict=True)
        }
        for p in listed
    ]
    names = {squeezed(n.title): n.symbol for n in definition.lines if n.title}
    names |= {squeezed(f"{n.symbol} {n.title}"): n.symbol for n in definition.lines}
    names |= {squeezed(n.symbol): n.symbol for n in definition.lines}
    table, headings = TaggedTable(), list(dict.fromkeys(h for row in rows for h in row))
    marks = {} if column or CLASSES in headings else _marked_columns(rows, headings, names)
    if not marks:
        column = _tag_column(path.name, rows, headings, names, column)
        table.new_classes = _new_classes(
            path.name, [row.get(column, "") for row in rows], names, column
        )
        names |= {squeezed(line.symbol): line.symbol for line in table.new_classes}
    for patent, row in zip(listed, rows, strict=True):
        cell = row.get(column or "", "")
        if marks:
            labels = [
                symbol
                for heading, symbol in marks.items()
                if _YES.fullmatch(row.get(heading, "").lower())
            ]
            is_tagged = any(row.get(heading) for heading in marks)
        else:
            labels = [names[squeezed(tag)] for tag in _tags_in(cell, names)]
            is_tagged = bool(cell.strip("- ") or row.get(DECIDED_BY))
        if not is_tagged:
            continue
        if not (found := _with_text(patent, pool, cell)):
            table.without_text += 1
            continue
        table.rows.append(
            _tagged(found, labels, row, definition)
            if column == CLASSES
            else TaggedRow(found, labels)
        )
    written = (h.removeprefix(PROBABILITY) for h in headings if h.startswith(PROBABILITY))
    table.judged = {*marks.values(), *(label for row in table.rows for label in row.labels)}
    table.judged |= {names[key] for key in map(squeezed, written) if key in names}
    if not table.rows:
        lacking = (
            "has a text, or is among the scheme's patents" if table.without_text else "is tagged"
        )
        raise InputError(f"No row of {path.name} {lacking}.")
    return table


def reviews_of(
    table: TaggedTable,
    scheme: Scheme,
    earlier: Sequence[ReviewedPatent],
    guesses: Mapping[str, list[str]],
) -> tuple[list[ReviewedPatent], int]:
    """What the table adds, and how many of its rows an earlier review overrules. Only a row that
    was corrected in Examiner's own table replaces a review, so an old file undoes nothing.
    A guess that the model still makes adds nothing."""
    judged, known = (
        scheme.with_ancestors(table.judged),
        {(r.patent.id, r.patent.fingerprint): r for r in earlier},
    )
    # A table that names no patent without a class was not tagged row by row.
    are_examples = all(row.labels for row in table.rows)
    reviews, overruled = {}, 0
    for row in table.rows:
        review = ReviewedPatent.of(row.patent, row.labels, scheme)
        verdicts = {
            symbol: holds
            for symbol, holds in review.verdicts.items()
            if holds or symbol in judged or not row.labels
        }
        key = row.patent.id, row.patent.fingerprint
        if (old := known.get(key)) and not row.is_edited:
            overruled += any(
                old.verdicts.get(symbol, holds) != holds for symbol, holds in verdicts.items()
            )
        elif not row.is_guess or (
            row.labels and review.labels != guesses.get(row.patent.fingerprint)
        ):
            reviews[key] = ReviewedPatent(row.patent, verdicts, are_examples or row.is_guess)
    return list(reviews.values()), overruled


def _tags_in(cell: str, names: Mapping[str, str]) -> list[str]:
    """A comma or a slash parts two tags only where the scheme has both."""
    tags = []
    for part in [cell] if squeezed(cell) in names else re.split(r"[;|\n]", cell):
        pieces = [piece for piece in re.split(r"[,+]| / ", part) if piece.strip()]
        is_list = squeezed(part) not in names and all(squeezed(p) in names for p in pieces)
        tags += pieces if is_list else [part]
    return [
        " ".join(tag.split())
        for tag in tags
        if squeezed(tag) in names or (tag.strip("- \r") and not _NONE.fullmatch(_letters(tag)))
    ]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _marked_columns(
    rows: Sequence[Mapping[str, str]], headings: Sequence[str], names: Mapping[str, str]
) -> dict[str, str]:
    def is_marks(heading: str) -> bool:
        cells = {row.get(heading, "").lower() for row in rows}
        return all(_YES.fullmatch(cell) or _NO.fullmatch(cell) for cell in cells)

    return {h: names[squeezed(h)] for h in headings if squeezed(h) in names and is_marks(h)}


def _tag_column(
    name: str,
    rows: Sequence[Mapping[str, str]],
    headings: Sequence[str],
    names: Mapping[str, str],
    wanted: str | None,
) -> str:
    def holds_classes(heading: str) -> bool:
        tags = [tag for row in rows[:500] for tag in _tags_in(row.get(heading, "")[:500], names)]
        return sum(squeezed(tag) in names for tag in tags) > 0.6 * len(tags)

    if wanted:
        if not (found := [h for h in headings if _letters(h) == _letters(wanted)]):
            raise InputError(f"{name} has no column {wanted}.")
        return found[0]
    if CLASSES in headings:
        return CLASSES
    headed = [heading for heading in headings if _TAG_HEADING.fullmatch(_letters(heading))]
    # A kind code is an A or a B too.
    others = [heading for heading in headings if not re.search("kind|type", heading, re.I)]
    found = list(filter(holds_classes, headed)) or list(filter(holds_classes, others)) or headed
    if len(found) != 1:
        among = ", ".join((found or list(filter(None, headings)))[:12])
        raise InputError(
            f"Which column of {name} holds the tags is unclear: {among}. Head it Tags."
        )
    return found[0]


def _new_classes(
    name: str, cells: Sequence[str], names: Mapping[str, str], column: str
) -> list[SchemeClass]:
    tags = {squeezed(tag): tag for cell in reversed(cells) for tag in _tags_in(cell, names)}
    unknown = sorted(tag for key, tag in tags.items() if key not in names)
    if unknown and len(unknown) < len(tags):
        raise InputError(
            f"{name} has the tag “{unknown[0][:60]}”, which is no class of the scheme. "
            "Correct it, or add that class. Nothing was imported."
        )
    if len(unknown) > MOST_NEW_CLASSES:
        raise InputError(
            f"The column {column} of {name} has over {MOST_NEW_CLASSES} different tags."
        )
    return [SchemeClass(tag, title=tag) for tag in unknown]


def _with_text(listed: ListedPatent, pool: Pool | None, tags: str) -> Patent | None:
    """The pool's patent with that number, unless the number is only a row's."""
    patent = Patent(**{name: getattr(listed, name) for name in vars(Patent())})
    rows = pool.numbered(patent.id) if pool else []
    has_text = bool(patent.abstract or patent.claims or patent.title not in ("", tags))
    if pool and (
        rows := pool.rows_of(patent) or rows * (not has_text or not patent.id.isdecimal())
    ):
        return pool[rows[0]]
    return patent if has_text else None


def _tagged(
    patent: Patent, labels: list[str], row: Mapping[str, str], definition: SchemeDefinition
) -> TaggedRow:
    """Our own table's probabilities show what its classes were when it was written."""
    written, scheme = set(), definition.scheme
    for symbol in scheme.symbols:
        number = row.get(PROBABILITY + symbol, "").replace(",", ".")
        if re.fullmatch(r"[01](?:\.\d*)?", number):
            written |= {symbol} if float(number) >= THRESHOLD else set()
        elif symbol in labels:
            written.add(symbol)
    known = {label for label in labels if label in scheme.nodes}
    is_edited = len(known) < len(set(labels)) or scheme.with_ancestors(
        known
    ) != scheme.with_ancestors(written)
    is_reviewed = set(row.get(DECIDED_BY, BY_REVIEW).split("; ")) == {BY_REVIEW}
    return TaggedRow(patent, labels, not (is_edited or is_reviewed), is_edited)
