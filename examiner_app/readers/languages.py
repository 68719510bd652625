"""Choose among the language versions of a document's parts."""

from collections.abc import Mapping
from typing import Any

from examiner_app.domain.patent import PARTS

READ = ("en", "de", "fr")
Versions = Mapping[str, Any]
"""One part's text by language. The key is empty where the document does not say."""


def in_languages(language: str, **parts: Versions) -> dict[str, Any]:
    """A patent's fields: the parts to rank from, and the document's own beside them.
    Each part is ranked from one version: in English if there is one."""
    if not language:
        bodies = (
            code for name in PARTS[::-1] for code in sorted(parts[name], key=lambda c: c != "en")
        )
        language = next(filter(None, bodies), "")
    own, english = {}, {}
    for name in PARTS:
        versions, nothing = parts[name], () if name == "claims" else ""
        native = versions.get(language) or versions.get("")
        own[name] = native or versions.get("en") or next(iter(versions.values()), nothing)
        readable = [versions.get("en"), native if language in ("", *READ) else None]
        english[name] = next(filter(None, [*readable, *map(versions.get, READ)]), nothing)
    if english == own or not any(english.values()):
        return {"language": language, **own}
    return {"language": language, **english, "original": tuple(own.values())}
