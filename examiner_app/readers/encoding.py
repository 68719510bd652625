"""Bytes as text."""

from charset_normalizer import from_bytes

from examiner_app.domain.errors import InputError


def decode(content: bytes, name: str) -> str:
    """UTF-8, or what Windows programs call Unicode and ANSI."""
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=0.6).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)
