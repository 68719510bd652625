"""Which column of a table holds what: by heading, by content, or as the user said."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from statistics import mean

from examiner_app.domain.errors import InputError, NoSuchColumn, UnclearColumns
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import PARTS
from examiner_app.domain.printed import find_symbols
from examiner_app.readers.fields import Columns, columns_named
from examiner_app.readers.tables import column_name
from examiner_app.storage.atomic import replacing
from examiner_app.storage.locations import home

FIELDS = ("id", *PARTS, "cpc", "ipc")
"""Those that a user can name."""
_NOT_THE_PATENTS = re.compile(
    r"invent[oe]r|erfinder|applica|anmelder|assign|owner|author|agent|attorney|examiner|address"
    r"|cit(?:ed|es|ing|at)|refs?\b|referen|liter|npl|priorit|famil|related|url|link|status|legal"
    r"|note|comment|remark|search|date|type|发明人|申请|출원|발명자"
)
_WORD = re.compile(r"[^\W\d]{4,}")
_FIRST_CLAIM = re.compile(r"(?:.{0,40}:\s*)?1 ?[.)]")
_PROSE = 150
_DESCRIPTION = 4000


def is_number(cell: str) -> bool:
    return len(parse_id(re.split(r"[;|\n]", cell[:200])[0])) > 7


def is_prose(cell: str) -> bool:
    words = cell[:2000].split()
    lower = sum(word.islower() for word in words)
    return (
        len(cell) > _PROSE / 4
        and lower > 0.6 * len(words)
        and (len(cell) > _PROSE or cell[-1] == ".")
    )


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    return sum(bool(test(cell)) for cell in filled) > 0.7 * len(filled)


def columns_of(
    name: str,
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    said: Mapping[str, str],
    needs_text: bool = True,
) -> tuple[Columns, list[str]]:
    """For each field, the names of its columns; and a note on those told by their content.
    `rows` are a sample, and `said` is what the user gave, if anything."""
    names = names_of(headings)
    cells = {n: [row[at] for row in rows if at < len(row)] for at, n in enumerate(names)}
    known = dict(columns_named(names))
    examples = tuple(next(filter(None, cells[column]), "")[:200] for column in names)
    if positions := _remember(name, headings, said, examples):
        # The user has chosen the texts. The number and the symbols may still be told.
        known = {field: [] for field in PARTS} | {f: known[f] for f in known if f not in PARTS}
        known |= {field: [names[position]] for field, position in positions.items()}
    used = {column for columns in known.values() for column in columns}
    free = {n: cells[n] for n in names if n not in used and not _NOT_THE_PATENTS.search(n)}
    ids = [cells[column] for column in known.get("id", ())]
    only_counts_rows = "country" not in known and not any(mostly(is_number, c) for c in ids)
    if (
        only_counts_rows
        and "id" not in positions
        and any(mostly(is_number, column) for column in free.values())
    ):
        known.pop("id", None)
    # Derwent can export numbers and symbols with many codes, and no text at all.
    only_symbols = "cpc" in known and not any(mostly(is_prose, c) for c in free.values())
    guessed, unclear = _by_content(free, known, cells)
    has_text = any((known | guessed).get(part) for part in PARTS)
    is_unclear = not has_text or (unclear and not {*PARTS} & {*known})
    if rows and needs_text and is_unclear and not only_symbols:
        raise UnclearColumns(
            name, tuple(h.strip() or n for h, n in zip(headings, names, strict=True)), examples
        )
    told = [
        f"{field} from column {names.index(c[0]) + 1}"
        for field, c in guessed.items()
        if field != "id"
    ]
    notes = [f"Told by content: {', '.join(told)}."] * bool(told)
    if unclear and not only_symbols and not {"abstract", "claims"} & {*known, *guessed}:
        notes.append("Its table has several columns of prose. Head one Abstract to have it read.")
    return known | guessed, notes


def names_of(headings: Sequence[str]) -> tuple[str, ...]:
    """A column without a name, or with an earlier one's, is called by its position."""
    names: dict[str, None] = {}
    for position, name in enumerate(map(column_name, headings), 1):
        names[name if name and name not in names else f"#{position}"] = None
    return tuple(names)


def _by_content(
    free: dict[str, list[str]], known: dict[str, Sequence[str]], cells: Mapping[str, list[str]]
) -> tuple[dict[str, Sequence[str]], bool]:
    """Also whether two columns would do equally well for a text."""
    guessed, unclear = dict[str, Sequence[str]](), False

    def take(field: str, test: Callable[[str], object], among: Sequence[str] | None = None) -> None:
        nonlocal unclear
        fitting = [n for n in (free if among is None else among) if mostly(test, free.get(n, ()))]
        if fitting and field not in known:
            if len(fitting) > 1 and field in PARTS:
                unclear = True
            else:
                guessed[field] = fitting[:1]
        for column in fitting:
            del free[column]

    def is_symbols(cell: str) -> bool:
        return 30 * len(find_symbols(cell)) > len(cell)

    take("id", is_number)
    take("ipc", is_symbols, [n for n in free if re.search("ipc|int|cib", n)])
    take("cpc", is_symbols, [n for n in free if "cpc" in n or not {"ipc", "cpc"} & {*known}])
    take("claims", lambda cell: is_prose(cell) and _FIRST_CLAIM.match(cell))
    take("description", lambda cell: is_prose(cell) and len(cell) > _DESCRIPTION)
    take("abstract", is_prose)
    texts = [cells[(known | guessed)[part][0]] for part in PARTS[1:] if (known | guessed).get(part)]
    take("title", _is_title, [n for n in free if not texts or _is_echoed(free[n], texts[0])])
    return guessed, unclear


def _is_title(cell: str) -> bool:
    return (
        any(map(str.isalpha, cell))
        and not is_number(cell)
        and len(cell) < 400
        and "://" not in cell
    )


def _is_echoed(titles: Sequence[str], texts: Sequence[str]) -> bool:
    """Unlike a name, a title shares its words with the abstract."""
    shares = [
        mean(word[:5] in text.lower() for word in words)
        for title, text in zip(titles, texts, strict=False)
        if text and (words := _WORD.findall(title.lower()))
    ]
    return bool(shares) and mean(shares) > 0.35


def _remember(
    name: str, headings: Sequence[str], said: Mapping[str, str], examples: tuple[str, ...]
) -> dict[str, int]:
    """Each field's position. What was said once holds for every table with these headings."""
    names = names_of(headings)
    key = hashlib.sha256("\n".join(names).encode(errors="replace")).hexdigest()[:32]
    file = home() / "columns" / f"{key}.json"
    if not said:
        return json.loads(file.read_bytes()) if file.is_file() else {}
    places = {str(at + 1): at for at in range(len(names))} | {n: at for at, n in enumerate(names)}
    for field, column in said.items():
        if field not in FIELDS:
            raise InputError(f"A column cannot hold {field}, only {', '.join(FIELDS)}.")
        if column_name(column) not in places:
            raise NoSuchColumn(f"{name} has no column {column}.", examples)
    positions = {field: places[column_name(column)] for field, column in said.items()}
    if any(map(str.strip, headings)):  # tables without a header cannot be told apart
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as written:
            written.write(json.dumps(positions))
    return positions
