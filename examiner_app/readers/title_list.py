"""The official CPC title list: one tab-separated file per section, zipped."""

import re
from pathlib import Path

import numpy as np

from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.scheme import CLASS, MAIN_GROUP, NO_PARENT, SECTION, SUBCLASS, Scheme
from examiner_app.domain.symbol import parse_symbol
from examiner_app.domain.titles import is_braced, split_title
from examiner_app.readers.archive import read_members

_SECTION_FILE = re.compile(r"cpc-section-[A-Z]_(\d{4})(\d\d)\d\d\.txt", re.IGNORECASE)
_DEPTH_BY_LENGTH = {1: SECTION, 3: CLASS, 4: SUBCLASS}
MAX_DOTS = 30


def read_title_list(path: Path, progress: Progress = silent) -> Scheme:
    nodes: dict[str, int] = {}
    parents, titles, references, braced, releases = [], [], [], [], set()
    for name, content in read_members(path, _SECTION_FILE, "CPC title list", progress):
        releases.add(f"{name[1]}.{name[2]}")
        if len(releases) > 1:
            raise InputError(f"{path.name} mixes releases {' and '.join(sorted(releases))}.")
        lineage: list[tuple[int, str]] = []
        for number, line in enumerate(content.splitlines(), 1):
            try:
                if not (text := line.decode("utf-8-sig")).strip():
                    continue
                symbol, depth, title = _parse_line(text)
                while lineage and lineage[-1][0] >= depth:
                    lineage.pop()
                _check_place(symbol, depth, lineage, nodes)
            except (InputError, UnicodeDecodeError) as error:
                raise InputError(f"{path.name}, {name[0]}, line {number}: {error}") from error
            parents.append(nodes[lineage[-1][1]] if lineage else NO_PARENT)
            lineage.append((depth, symbol))
            nodes[symbol] = len(nodes)
            wording, cited = split_title(title)
            titles.append(wording)
            references.append(cited)
            braced.append(is_braced(title))
    if not any("/" in symbol for symbol in nodes):
        raise InputError(f"{path.name} lists no groups.")
    return Scheme(
        releases.pop(),
        list(nodes),
        np.array(parents, np.int32),
        titles,
        references,
        cpc_only=np.array(braced),
    )


def _parse_line(line: str) -> tuple[str, int, str]:
    fields = line.split("\t", 2)
    if len(fields) != 3:
        raise InputError("expected symbol, dot level and title, separated by tabs.")
    symbol, dots = parse_symbol(fields[0]), fields[1].strip()
    if "/" not in symbol:
        return symbol, _DEPTH_BY_LENGTH[len(symbol)], fields[2]
    if not dots.isdecimal() or len(dots) > 2 or int(dots) > MAX_DOTS:
        raise InputError(f"the dot level of {symbol} is not a number from 0 to {MAX_DOTS}.")
    return symbol, MAIN_GROUP + int(dots), fields[2]


def _check_place(
    symbol: str, depth: int, lineage: list[tuple[int, str]], nodes: dict[str, int]
) -> None:
    if symbol in nodes:
        raise InputError(f"{symbol} is listed twice.")
    # A subgroup may skip a dot level, but nothing may lack its subclass or main group.
    headings = [above for _, above in lineage[:MAIN_GROUP]]
    if len(lineage) < min(depth, MAIN_GROUP + 1) or not all(map(symbol.startswith, headings)):
        raise InputError(f"{symbol} does not follow its parent.")
