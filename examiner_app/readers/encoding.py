"""Bytes as text."""

import io
import math
from typing import Any

from charset_normalizer import from_bytes

from examiner_app.domain.errors import InputError

SAMPLE_BYTES = 1 << 20
NOT_TEXT = "is not a patent in a known format, or not text in UTF-8, UTF-16 or Windows-1252"
_ENCODINGS = ("utf_8", "utf_16", "cp1252")
_PART_OF_A_CHARACTER = bytes(range(0x80, 0xFE))


def open_text(stream: Any, name: str, newline: str | None = None) -> io.TextIOWrapper:
    """The stream's buffer must hold `SAMPLE_BYTES`, by which the encoding is told."""
    sample = stream.peek(SAMPLE_BYTES)
    if len(sample) >= SAMPLE_BYTES and b"\0" not in sample:
        sample = sample.rstrip(_PART_OF_A_CHARACTER)
    matches = from_bytes(sample, cp_isolation=list(_ENCODINGS), threshold=math.inf)
    # Not the library's favourite, which takes some valid UTF-8 for Windows-1252.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0") > len(sample) / 100:
        raise InputError(f"{name} {NOT_TEXT}.")
    return io.TextIOWrapper(stream, match.encoding.replace("utf_8", "utf_8_sig"), newline=newline)
