"""Each stated limit, lowered to a toy file's size: within it is read, and past it refused."""

import gzip
import io
import zipfile

import pytest
from pypdfium2 import PdfDocument

from examiner_app import Classifier, read_patents
from examiner_app.domain import patent
from examiner_app.domain.errors import InputError
from examiner_app.readers import aps, archive, formats, word
from examiner_app.readers.pdf import pages
from examiner_app.readers.xml import markup
from examiner_app.workspace import csv_import

TEXT = b"Valve\n\nA valve with a seat."
XML = b"<us-patent-grant><abstract>" + b"A valve. " * 20_000 + b"</abstract></us-patent-grant>"
DOCX = b"<document><p><r><t>A valve with a seat.</t></r></p></document>"


def zipped(content, name="a.txt"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zip_file:
        zip_file.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("module", "limit", "content", "within", "past"),
    [
        (patent, "MAX_CHARACTERS", TEXT, len(TEXT), len(TEXT) - 1),
        (formats, "MAX_NESTING", gzip.compress(zipped(TEXT)), 2, 1),
        (formats, "MAX_UNZIPPED_BYTES", zipped(TEXT), len(TEXT), len(TEXT) - 1),
        (
            formats,
            "MAX_WHOLE_BYTES",
            gzip.compress(zipped(TEXT)),
            len(zipped(TEXT)),
            len(zipped(TEXT)) - 1,
        ),
        (word, "MAX_PART_BYTES", zipped(DOCX, "word/document.xml"), len(DOCX), len(DOCX) - 1),
        (markup, "MAX_DOCUMENT", XML, len(XML), len(XML) // 4),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_readers_limit(tmp_path, monkeypatch, module, limit, content, within, past):
    (file := tmp_path / "file").write_bytes(content)
    monkeypatch.setattr(module, limit, within)
    assert "valve" in next(read_patents(file)).text
    monkeypatch.setattr(module, limit, past)
    with pytest.raises(InputError, match="limit"):
        list(read_patents(file))


def test_the_limit_of_a_pdfs_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MAX_PAGES", 2)
    pdf = PdfDocument.new()
    for _ in range(3):
        pdf.new_page(10, 10)
    pdf.save(tmp_path / "long.pdf")
    with pytest.raises(InputError, match="limit"):
        list(read_patents(tmp_path / "long.pdf"))


def test_the_limit_of_a_decisions_file(workspace, tmp_path, monkeypatch):
    workspace.export_csv(file := tmp_path / "empty.csv")
    monkeypatch.setattr(csv_import, "MAX_BYTES", file.stat().st_size - 1)
    with pytest.raises(InputError, match="limit"):
        workspace.import_csv(file)


def test_the_limit_of_a_document_in_the_text_format(tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text("PATN\nWKU  057006470\nTTL  Valve\n")
    monkeypatch.setattr(aps, "MAX_DOCUMENT", 26)
    assert next(read_patents(file)).title == "Valve"
    monkeypatch.setattr(aps, "MAX_DOCUMENT", 25)
    with pytest.raises(InputError, match="limit"):
        list(read_patents(file))


def test_xml_without_a_patent_is_given_up_at_the_limit(monkeypatch):
    monkeypatch.setattr(markup, "MAX_DOCUMENT", 1000)
    chunks = iter(["<other/>" * 100] * 10)
    with pytest.raises(InputError, match="not of patents"):
        list(markup.cut_documents(chunks, ["patent"], "a.xml"))
    assert len(list(chunks)) == 8


def test_the_limit_of_a_schemes_zip(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNZIPPED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        Classifier.build(tmp_path / "bundle", scheme=sources["scheme"])
