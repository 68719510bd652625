"""Bytes as text."""

import io
import math
import re
from typing import Any

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from examiner_app.domain.errors import InputError

SAMPLE_BYTES = 1 << 20
NOT_TEXT = "is not a patent in a known format, or not text in a known encoding"
STRAY_BYTE = "\ufffd"
_ENCODINGS = ("utf_16", "cp1252", "mac_roman")
_NOT_ASCII = re.compile(f"[^\0-\x7f{STRAY_BYTE}]")
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")


def open_text(
    stream: Any, name: str, newline: str | None = None, errors: str = "strict"
) -> io.TextIOWrapper:
    """The stream's buffer must hold `SAMPLE_BYTES`, by which the encoding is told."""
    sample, encoding = stream.peek(SAMPLE_BYTES), "utf_8_sig"
    text = sample.decode(errors="replace")
    # Not left to the library, which takes some UTF-8, and any with a stray byte, for Windows-1252.
    if (strays := text.count(STRAY_BYTE, 0, -1)) and strays > len(_NOT_ASCII.findall(text)) / 2:
        known = [*filter(None, [any_specified_encoding(sample)]), *_ENCODINGS]
        matches = from_bytes(sample, cp_isolation=known, threshold=math.inf)
        if match := min(matches, key=lambda m: _implausibility(m, known), default=None):
            encoding, text = match.encoding, str(match)
    if len(_CONTROL.findall(text[:10_000])) > min(len(text), 10_000) / 100:
        raise InputError(f"{name} {NOT_TEXT}.")
    return io.TextIOWrapper(stream, encoding, errors, newline)


def _implausibility(match: Any, known: list[str]) -> tuple[int, int]:
    """Mac Roman's accented letters are punctuation or capitals in Windows-1252."""
    odd = re.findall("[a-z][ƒ†‡ˆ‰ŠŒŽŸ˜›‹€]|[a-z][šžŸ]e?[a-z]", str(match))
    return bool(odd) and match.encoding == "cp1252", known.index(match.encoding)
