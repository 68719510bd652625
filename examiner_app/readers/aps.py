"""The USPTO's APS text, of grants from 1976 to 2001."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from examiner_app.domain.claims import numbered, split_claims
from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.numbers import publication_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.printed import Mark, fixed_width_ipc, printed_ipc
from examiner_app.readers.xml.markup import MAX_DOCUMENT

_DESCRIPTION = ("GOVT", "PARN", "BSUM", "DRWD", "DETD")
_GROUP = re.compile(r"^([A-Z]{4})[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^([A-Z][A-Z\d]{1,3}) +(.*(?:\n +.*)*)", re.MULTILINE)
_IPC = re.compile(r"^ICL  (.*)", re.MULTILINE)
_TYPESETTING = re.compile(r"\.su[bp]\.|##\w+##")


def read_aps(lines: Iterable[str], name: str) -> Iterator[Patent | DocumentError]:
    for position, record in enumerate(_records(lines, name), 1):
        try:
            yield _patent(record)
        except InputError as error:
            yield DocumentError(f"{name}, document {position}: {error}")


def _records(lines: Iterable[str], name: str) -> Iterator[str]:
    record: list[str] = []
    size = 0
    for line in lines:
        if line.startswith("PATN"):
            yield from ["".join(record)] if record else []
            record, size = [line], 0
        elif (size := size + len(line)) > MAX_DOCUMENT:
            raise InputError(
                f"{name} has a document over the limit of {MAX_DOCUMENT:,} characters."
            )
        elif record:
            record.append(line)
    yield "".join(record)


def _patent(record: str) -> Patent:
    groups, pieces = defaultdict(list), _GROUP.split(record.replace("\u00a0", " "))
    for group, body in zip(pieces[1::2], pieces[2::2], strict=True):
        for tag, value in _FIELD.findall(body):
            groups[group].append((tag, " ".join(_TYPESETTING.sub("", value).split())))

    def paragraphs(*names: str) -> list[str]:
        return [text for group in names for tag, text in groups[group] if tag[:2] == "PA" and text]

    front = dict(groups["PATN"])
    if not (front.get("WKU") and front.get("TTL")):
        raise InputError("it has no number or no title.")
    year = front.get("ISD", "")[:4]
    return Patent(
        publication_id("US", front["WKU"][:-1]),  # the last digit is a check digit
        front["TTL"],
        "\n".join(paragraphs("ABST")),
        _claims([*groups["CLMS"], *groups["DCLM"]]),
        "\n\n".join(paragraphs(*_DESCRIPTION)),
        year=int(year) if year.isdecimal() else None,
        language="en",
        **printed_ipc(
            [Mark(s, True) for text in _IPC.findall(record) for s in fixed_width_ipc(text)]
        ),
    )


def _claims(fields: list[tuple[str, str]]) -> tuple[str, ...]:
    claims: list[list[str]] = [[]]
    for tag, text in fields:
        if tag == "NUM":
            claims.append([])
        elif tag != "STM" and text:
            claims[-1].append(text)
    texts = ["\n".join(lines) for lines in claims if lines]
    if len(texts) == 1:
        return split_claims(texts[0])
    return tuple(numbered(text, position) for position, text in enumerate(texts, 1))
