"""Each page of a PDF: the pieces of its text layer, and its image."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import PageImage
from examiner_app.readers.pdf.layout import Piece, join_words

MAX_PAGES = 2000
_MAX_PIXELS = 4000
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_HYPHENS = str.maketrans("\ufffe\x02", "--")
_PDFIUM = threading.Lock()  # the library may be in one thread at a time


def text_layer(content: bytes, name: str) -> list[list[Piece]]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{name} has more pages than the limit of {MAX_PAGES:,}.")
            return [join_words(list(_words(page))) for page in document]
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        why = (
            "is encrypted. Save a copy without its password"
            if locked
            else "is a damaged or cut-off PDF"
        )
        raise InputError(f"{name} {why}.") from error


def render_page(pdf: tuple[str, int], number: int, width: int, turns: int = 0) -> PageImage:
    """From `Patent.pdf`. `turns` are quarter turns, for drawings that lie on their side."""
    path, size = Path(pdf[0]), pdf[1]
    gone = InputError(f"{path.name} has moved or changed. Open it again to see its pages.")
    if not (path.is_file() and path.stat().st_size == size):
        raise gone
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(path)) as document:
            with closing(document[min(number, len(document) - 1)]) as page:
                across, down = page.get_size()[:: -1 if turns % 2 else 1]
                scale = min(width / max(across, 1), _MAX_PIXELS / max(across, down, 1))
                image = page.render(scale, 90 * (turns % 4), rev_byteorder=True).to_numpy()
            return PageImage(len(document), image.shape[1], len(image), image[..., :3].tobytes())
    except pdfium.PdfiumError as error:
        raise gone from error


def _words(page: pdfium.PdfPage) -> Iterator[Piece]:
    with closing(page), closing(page.get_textpage()) as layer:
        (x0, y0, x1, y1), turn = page.get_bbox(), page.get_rotation()
        text, count = layer.get_text_range(), layer.count_chars()
        if len(text) != count:
            text = "".join(chr(raw.FPDFText_GetUnicode(layer, at)) for at in range(count))
        first, last, handle = raw.FS_RECTF(), raw.FS_RECTF(), layer.raw
        width, height = max(x1 - x0, 1), max(y1 - y0, 1)
        for word in _WORD.finditer(text):
            raw.FPDFText_GetLooseCharBox(handle, word.start(), first)
            raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, last)
            left = (min(first.left, last.left) - x0) / width
            right = (max(first.right, last.right) - x0) / width
            top = (y1 - max(first.top, last.top)) / height
            bottom = (y1 - min(first.bottom, last.bottom)) / height
            for _ in range(turn // 90):
                left, right, top, bottom = 1 - bottom, 1 - top, left, right
            yield Piece(word[0].translate(_HYPHENS), left, right, (top + bottom) / 2, bottom - top)


def page_image(content: bytes, number: int, pixels: int) -> Any:
    """So many pixels along its longer side."""
    with (
        _PDFIUM,
        closing(pdfium.PdfDocument(content)) as document,
        closing(document[number]) as page,
    ):
        return page.render(pixels / max(*page.get_size(), 1)).to_numpy().copy()
