"""Small PDF, Word and zip files, made on the spot."""

import io
import zipfile

import pypdfium2
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def word(body, numbering="", styles=""):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    parts = {"document": f"<w:body>{body}</w:body>", "numbering": numbering, "styles": styles}
    return zipped(
        {f"word/{name}.xml": f"<w:{name} {space}>{xml}</w:{name}>" for name, xml in parts.items()}
    )


def pdf(*pages):
    """Each page is a running head and two columns, drawn row by row as OCR layers are."""
    content = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), PdfPages(content) as document:
        for head, *columns in pages:
            figure = Figure(figsize=(8.5, 11))
            figure.text(0.4, 0.95, head)
            for row in range(max(map(len, columns))):
                for left, lines in zip((0.1, 0.54), columns, strict=True):
                    figure.text(left, 0.87 - row * 0.017, "".join(lines[row : row + 1]), size=9)
                if row % 5 == 4 and head:
                    figure.text(0.497, 0.87 - row * 0.017, str(row + 1), size=8)
            document.savefig(figure)
    return content.getvalue()


def scanned(content):
    first, *rest = (page.render(2).to_pil() for page in pypdfium2.PdfDocument(content))
    first.save(images := io.BytesIO(), "PDF", save_all=True, append_images=rest)
    return images.getvalue()
