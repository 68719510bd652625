"""The title and abstract of a published patent's front page."""

import re

_BRACKETED = re.compile(r"[\[(]([1-8]\d)\]|\[([1-8]\d)\)")
_BARE = re.compile(
    r"(?:^|(?<= ))[\[(I|]?(?:(54)[\])I|l]? (?=[A-Z]{2})|([1-7]\d)[\])I|l]? (?=ABSTRACT"
    r"|Patent N|Date of P|Inventor|Assignee|Appl\.|Filed|Int\. ?C|U\.S\. ?C|Field of|References C"
    r"|\d,\d{3},\d{3}$))",
    re.MULTILINE,
)
"""A code whose brackets OCR has lost."""
_CODE = re.compile(r"\((1[0129]|2[12]|30|4[35]|5[1247]|7[1-5])\)\s*(?=[^\W\da-zäöüé]|[(\d])")
"""Of a front page's fields. A draft's reference numerals run on in lower case."""
_NEXT_FIELD = r"(?=\n\n|\n?\(\d\d\) ?[^\W\da-z]|\n\(\d\d\)|\Z"
_TITLE = re.compile(
    r"\(54\)\s*(?:(?:Title(?: of the Invention)?|Titre|Bezeichnung) ?:|发明名称|实用新型名称"
    rf"|【発明の名称】)?\s*(.{{3,400}}?){_NEXT_FIELD}|\n(?:Inventor|Applicant))",
    re.DOTALL,
)
_ABSTRACT = re.compile(
    r"(?:\(?57\)\s*(?:(?:Abstract|Zusammenfassung|Abr[ée]g[ée]) ?:?|ABSTRACT|摘要|【要約】)?"
    r"|^ABSTRACT(?: OF THE DISCLOSURE)?$)\s*(.{30,4000}?)"
    rf"(?:(?<=[.。]){_NEXT_FIELD}|\n\d+ Claims?,)|\Z|(?=\n\(\d\d\) ))",
    re.DOTALL | re.MULTILINE,
)
_OLD_US = re.compile(
    r"(?i:United States Patent O\w+)(?s:.){0,200}?^(\d,\d{3},\d{3})\n\s*((?:[^a-z\n]{3,}\n){1,5})",
    re.MULTILINE,
)
"""Until 1970 the text starts under the title, after the drawings, and fields have no codes."""
_BELOW_THE_ABSTRACT = re.compile(
    r"(?:\n+\S{1,2})*\n+\W?(?:Cont(?:inued|\.)|Fortsetzung|Suite sur|Printed by)\b.*", re.DOTALL
)
_RUN_TOGETHER = re.compile(r"\b(IN|OF|FOR|ON|WITH|FROM)(A)\b")
_LOWER_CASE = re.compile(r"\b[a-z]{2,}")
_NOT_AN_ABSTRACT = re.compile(r"disclaimer|patent|application|Opposition|\((?:19|20)\d\d\)|et al")


def with_round_codes(page: str) -> str:
    """US grants had square brackets until 2001."""
    page = _BRACKETED.sub(lambda found: f"({found[1] or found[2]})", page)
    if "United States Patent" not in page[:300]:
        return page
    return _BARE.sub(lambda found: f"({found[1] or found[2]}) ", page)


def is_front(page: str) -> bool:
    return len(set(_CODE.findall(page))) >= 4


def old_us_heading(page: str) -> tuple[str, str] | None:
    """The number and the title."""
    found = _OLD_US.search(page[:1500])
    return (f"US{found[1].replace(',', '')}", " ".join(found[2].split())) if found else None


def title_on(front: str) -> str:
    found = _TITLE.search(front)
    return _RUN_TOGETHER.sub(r"\1 \2", found[1]) if found else ""


def abstract_on(page: str) -> str:
    found = _ABSTRACT.search(page)
    return _BELOW_THE_ABSTRACT.sub("", found[1]) if found else ""


def unheaded_abstract_on(front: str) -> str:
    """The longest run of lines in sentences."""
    runs: list[list[str]] = [[]]
    for line in front.splitlines():
        is_prose = len(_LOWER_CASE.findall(line)) >= 0.6 * len(line.split()) > 0
        if is_prose and not line.startswith("(") and (runs[-1] or line[0].isupper()):
            runs[-1].append(line)
        elif runs[-1]:
            runs.append([])
    texts = ("\n".join(run) for run in runs)
    fitting = (t for t in texts if len(t) > 80 and t[-1] == "." and not _NOT_AN_ABSTRACT.search(t))
    return max(fitting, key=len, default="")
