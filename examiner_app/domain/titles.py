"""An official title mixes what a place covers with references to other places."""

import re

_DRAWING = re.compile(r"\[IMAGE[^\]]*\]")
_BRACKET = re.compile(r"[()]")
_CITES_A_PLACE = re.compile(r"\b[A-HY]\d\d(?:[A-Z]|\b)|\bsection [A-H]\b|takes? precedence")
_BRACED = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}|\[IMAGE[^\]]*\]")
_BRACES = str.maketrans("", "", "{}")


def split_title(official: str) -> tuple[str, str]:
    """Return (wording, references).

    Brackets that cite no place, as in "poly(meth)acrylates", belong to the wording.
    """
    title = _DRAWING.sub(" [drawing]", official).translate(_BRACES)
    wording, references = [], []
    depth = opened = kept_from = 0
    for bracket in _BRACKET.finditer(title):
        if bracket[0] == "(":
            opened = opened if depth else bracket.start()
            depth += 1
        elif depth:
            depth -= 1
            inside = title[opened + 1 : bracket.start()]
            if not depth and _CITES_A_PLACE.search(inside):
                wording.append(title[kept_from:opened].rstrip())
                references.append(inside)
                kept_from = bracket.end()
    wording.append(title[kept_from:])
    return _tidy("".join(wording)), _tidy("; ".join(references))


def is_braced(official: str) -> bool:
    """Braces mark what the CPC adds to the IPC. A title that only opens with some is the IPC's."""
    outside = official.strip()
    if not outside.startswith("{"):
        return False
    return not any(map(str.isalpha, split_title(_BRACED.sub("", outside))[0]))


def _tidy(text: str) -> str:
    return " ".join(text.split()).replace(" ;", ";").replace(" ,", ",")
