"""HTML from template strings, in which whatever is interpolated stays text."""

from collections.abc import Iterable
from html import escape
from string.templatelib import Template

type Markup = Template | Iterable[Template]


def html(markup: Markup) -> str:
    """An interpolated template, or a list of them, is markup itself."""
    if not isinstance(markup, Template):
        return "".join(map(html, markup))
    return "".join(
        part
        if isinstance(part, str)
        else html(part.value)
        if isinstance(part.value, Template | list)
        else escape(format(part.value, part.format_spec))
        for part in markup
    )


def joined(separator: Template, parts: Iterable[Template]) -> list[Template]:
    return [piece for part in parts for piece in (separator, part)][1:]
