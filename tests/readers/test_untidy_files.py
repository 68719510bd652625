"""Tables, JSON, pages, Word files and PDFs beyond the tidy ones."""

import io
import json
import random

import made_files
import openpyxl
import pytest
from pypdfium2 import PdfDocument

from examiner_app import Patent, read_patents
from examiner_app.domain.errors import InputError, UnclearColumns
from examiner_app.workspace import docket

NUMBERS = ("US9000001B2", "EP1000002A1", "US9000003B1")
TITLES = ("Folding kettle", "Brake lever", "Rotor blade")
ABSTRACTS = (
    "A kettle has a folding spout, so that it packs flat into a small bag.",
    "A lever for the brake of a bicycle takes up the slack in its cable.",
    "A blade for the rotor of a wind turbine has a spar of carbon fibre.",
)
ROWS = list(zip(NUMBERS, TITLES, ABSTRACTS, strict=True))
CLAIMS = ("1. A kettle with a spout.", "2. The kettle of claim 1.")


def table(*rows, separator=","):
    return "\n".join(separator.join(f'"{cell}"' for cell in row) for row in rows)


def triples(patents):
    return [(patent.id, patent.title, patent.abstract) for patent in patents]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "header", [[], [("PN", "TI", "AB")], [("Nr.", "Sache", "Inhalt")], [("", "Name", "Abstract")]]
)
def test_columns_are_told_by_heading_or_by_content(read, header, separator):
    assert triples(read(table(*header, *ROWS, separator=separator))) == ROWS


@pytest.mark.parametrize("seed", range(5))
def test_names_and_row_numbers_are_not_taken_for_the_patents(read, seed):
    firms = ("Acme Holdings", "Northern Works", "Zenith Limited")
    columns = [NUMBERS, TITLES, ABSTRACTS, firms, "123", ("A47J 27/21", "B62L3/02", "F03D1/06")]
    random.Random(seed).shuffle(columns)
    patents = read(table("uvwxyz", *zip(*columns, strict=True)))
    assert (triples(patents), patents[0].cpc) == (ROWS, ("A47J27/21",))
    assert patents[0].notes[0].startswith("Told by content")


def test_a_list_of_numbers_and_symbols_is_read_without_a_question(read):
    rows = [(number, "A47J27/21", "Alive", "January") for number in NUMBERS]
    patents = read(table(("Publication Number", "CPC", "Dead/Alive", "Month"), *rows))
    assert [(p.id, p.title, p.cpc) for p in patents] == [(n, "", ("A47J27/21",)) for n in NUMBERS]


def test_one_column_is_many_patents_and_a_form_is_one(read):
    assert len(read(table(["Abstract"], *zip(ABSTRACTS)))) == 3
    assert [p.title for p in read("\n".join(["Title", *TITLES]), "list.csv")] == list(TITLES)
    assert len(read("\n".join(["Abstract", *ABSTRACTS]), "draft.txt")) == 1
    assert len(read(f"Title\t{TITLES[0]}\nAbstract\t{ABSTRACTS[0]}\nClaims\t{CLAIMS[0]}")) == 1


UNCLEAR = table(("Nr", "Eins", "Zwei"), *zip(NUMBERS, ABSTRACTS, ABSTRACTS[::-1], strict=True))


def test_unclear_columns_are_asked_for_once(cli, tmp_path):
    (file := tmp_path / "list.csv").write_text(UNCLEAR)
    with pytest.raises(UnclearColumns, match="--columns"):
        list(read_patents(file))
    with pytest.raises(InputError, match="no column Drei"):
        list(read_patents(file, columns={"abstract": "Drei"}))
    assert ABSTRACTS[2] in cli("read", file, "--columns", "abstract=zwei").out.split("\n\n")[0]
    assert triples(read_patents(file))[0] == (NUMBERS[0], "", ABSTRACTS[2])


def test_the_window_asks_for_unclear_columns(launch, tmp_path, qtbot):
    (file := tmp_path / "list.csv").write_text(UNCLEAR)
    app = launch()
    app.window.file_commands.open_files([file])
    app.settle()
    app.dialog.choices["abstract"].setCurrentIndex(3)
    app.press("Ctrl+Return")
    app.settle()
    assert (app.window.patent.name.text(), len(app.window.docket.model.keys)) == (NUMBERS[0], 3)
    assert app.symbols[0].startswith("F03D")


def test_markup_in_cells_goes_and_mathematics_stays(read):
    cells = "<font color=red>Nut</font> &amp; bolt", "<p>If a<b and c>d, R&D H<sub>2</sub>O.</p>"
    assert triples(read(table(("Title", "Abstract"), cells)))[0][1:] == (
        "Nut & bolt",
        "If a<b and c>d, R&D H2O.",
    )


def test_a_mac_file_and_a_stray_byte(read):
    text = table(("Title", "Inventor"), ("Düse für Öl, préférée", "Lee"), ("Lid", "@"))
    saved = text.encode("mac_roman"), text.encode().replace(b"@", b"\x8d")
    assert [read(content)[0].title for content in saved] == ["Düse für Öl, préférée"] * 2
    assert "lost" in read(text.encode().replace(b"Lid", b"L\xffd"))[1].notes[0]


def test_a_bad_row_is_reported_and_the_rest_read(read):
    faults, rows = [], [("PN", "TI", "AB"), ROWS[0], (*ROWS[1], "stray"), ROWS[2]]
    assert triples(read(table(*rows), on_fault=faults.append)) == ROWS[::2]
    assert "row 3" in str(*faults)


def test_ris_and_a_table_saved_as_html(read):
    ris = "".join(
        f"TY  - PAT\nID  - 7\nTI  - {t}\nAB  - {a}\nSN  - {n}\nER  - \n" for n, t, a in ROWS
    )
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in [("PN", "TI", "AB"), *ROWS])
    page = f"<html><table><tr>{'</tr><tr>'.join(cells)}</tr></table></html>"
    assert triples(read(ris.replace("  - ", " \xa0– "))) == ROWS
    assert triples(read(ris)) == triples(read(page)) == ROWS


def english(text):
    return [{"text": "Kessel", "lang": "de"}, {"text": text, "lang": "en"}]


NUMBER, TITLE, ABSTRACT = ROWS[0]
OPS = {
    "@country": "US",
    "@doc-number": "9000001",
    "@kind": "B2",
    "bibliographic-data": {"invention-title": {"$": TITLE, "@lang": "en"}},
    "abstract": {"p": {"$": ABSTRACT}},
    "claims": {"claim": {"claim-text": [{"$": claim} for claim in CLAIMS]}},
}
LENS = {
    "jurisdiction": "US",
    "doc_number": "9000001",
    "kind": "B2",
    "abstract": english(ABSTRACT),
    "biblio": {"invention_title": english(TITLE), "references_cited": {"title": "Teapot"}},
    "claims": [{"claims": [{"claim_text": [claim[3:]]} for claim in CLAIMS], "lang": "en"}],
}
PUBLIC_SEARCH = {
    "guid": "US-9000001-B2",
    "inventionTitle": TITLE,
    "abstractHtml": f"<p>{ABSTRACT}</p>",
    "claimsHtml": "<br />".join(CLAIMS),
}
HUPD = {
    "publication_number": "US9000001B2-20150407",
    "title": TITLE,
    "abstract": ABSTRACT,
    "claims": " ".join(CLAIMS),
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "answer",
    [
        {"ops:world-patent-data": {"exchange-documents": {"exchange-document": [OPS]}}},
        {"total": 1, "data": [LENS]},
        [PUBLIC_SEARCH],
        {"title": "My search", "patents": [PUBLIC_SEARCH]},
        HUPD,
    ],
)
def test_the_json_of_search_services(read, answer, indent):
    (patent,) = read(json.dumps(answer, indent=indent))
    assert (triples([patent]), patent.claims) == (ROWS[:1], CLAIMS)


def test_the_open_data_portal(read):
    record = {"patentNumber": "9000001", "inventionTitle": TITLE}
    record["cpcClassificationBag"] = ["A47J  27/21"]
    (patent,) = read(json.dumps({"patentFileWrapperDataBag": [{"applicationMetaData": record}]}))
    assert (patent.id, patent.title, patent.cpc) == ("US9000001", TITLE, ("A47J27/21",))


@pytest.mark.parametrize(
    ("xml", "encoding", "expected"),
    [
        (
            """<jp-official-gazette kind-of-st16="A" lang="ja" country="JP"><bibliographic-data>
            <publication-reference><document-id><doc-number>2020000001</doc-number></document-id>
            </publication-reference><invention-title>やかん</invention-title></bibliographic-data>
            </jp-official-gazette>""",
            "EUC-JP",
            ("JP2020000001A", "やかん", ""),
        ),
        (
            """<cn-patent-document country="CN"><cn-bibliographic-data><cn-publication-reference>
            <document-id><doc-number>100000001</doc-number><kind>B</kind></document-id>
            </cn-publication-reference><abstract>水壶</abstract></cn-bibliographic-data>
            </cn-patent-document>""",
            "UTF-8",
            ("CN100000001B", "", "水壶"),
        ),
        (
            """<dpma-patent-document><bibliographic-data><publication-references>
            <publication-reference><document-id><country>DE</country><doc-number>000010000001
            </doc-number><kind>A1</kind></document-id></publication-reference>
            </publication-references><invention-title>Kännchen</invention-title>
            </bibliographic-data></dpma-patent-document>""",
            "ISO-8859-1",
            ("DE10000001A1", "Kännchen", ""),
        ),
    ],
)
def test_national_offices_xml(read, xml, encoding, expected):
    declared = f'<?xml version="1.0" encoding="{encoding}"?>{xml}'
    assert triples(read(declared.encode(encoding))) == [expected]


def test_any_page_with_an_abstract_and_claims(read):
    (patent,) = read(
        f"""<html><head><title>{NUMBER} - Patents</title><script>var Claims;</script></head>
        <body><nav>Home</nav><h1>{TITLE}</h1><h2>Abstract</h2><p>{ABSTRACT}</p><h2>Claims</h2>
        <ol><li>A kettle with a <s>lid</s> spout.<li>The kettle of claim 1.</ol>
        <footer>Terms of use</footer></body></html>"""
    )
    assert (triples([patent]), patent.claims) == (ROWS[:1], CLAIMS)


def test_struck_and_hidden_text_is_not_read(read):
    runs = [("", "1. A kettle with"), ("<w:dstrike/>", " a lid and"), ("<w:vanish/>", " secretly")]
    runs += [('<w:rStyle w:val="Gone"/>', " not"), ('<w:strike w:val="0"/>', " a spout.")]
    body = "".join(f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>" for look, text in runs)
    style = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    rtf = (
        r"{\rtf1\ansi {\listtext 1.\tab}A kettle with {\strike a lid and }\v secretly \v0 "
        r"a sp\'f6ut.\par}"
    )
    assert read(made_files.word(f"<w:p>{body}</w:p>", styles=style))[0].claims == CLAIMS[:1]
    assert read(rtf)[0].claims == ("1.\tA kettle with a spöut.",)


def front(*more):
    fields = ["[11] Patent Number: 4,000,001", "[54] FOLDING KETTLE", "[21] Appl. No.: 500,001"]
    return "", ["United States Patent [19]", *fields, "[22] Filed: May 5, 1975", *more], []


ABSTRACT_LINES = [
    "A kettle has a spout that folds into its body, so that",
    "it packs flat into a small bag.",
]
LAST_PAGE = (
    "4,000,001",
    [
        "Campers carry a kettle in a small bag, and",
        "its rigid spout soon tears through the bag,",
        "which lets the rain in.",
    ],
    ["What is claimed is:", *CLAIMS],
)
CERTIFICATE = "", ["CERTIFICATE OF CORRECTION", *ABSTRACT_LINES, *ABSTRACT_LINES], []


def merged(*contents):
    document = PdfDocument.new()
    for content in contents:
        document.import_pages(PdfDocument(content))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_an_old_front_page_with_no_abstract_heading_and_a_certificate(read):
    page = front(
        "[51] Int. Cl. A47J 27/21; AO7J 27/00; B00R 1/00", *ABSTRACT_LINES, "3 Claims, 1 Drawing"
    )
    (patent,) = read(made_files.pdf(page, LAST_PAGE, CERTIFICATE))
    assert triples([patent]) == [("US4000001", "FOLDING KETTLE", " ".join(ABSTRACT_LINES))]
    assert (patent.claims, patent.ipc) == (CLAIMS, ("A47J27/21", "A47J27/00"))
    assert patent.notes == (
        "Left out 1 printed symbol of no existing class.",
        "It says that it has 3 claims; 2 could be read.",
        "Not ranked: page 3 (certificate).",
    )


def test_a_front_page_whose_codes_lost_their_brackets(read):
    _, lines, _ = front("[57] ABSTRACT", *ABSTRACT_LINES, "o", "(Continued on next page)")
    page = "", [line.replace("[", "").replace("]", "") for line in lines], []
    expected = ("US4000001", "FOLDING KETTLE", " ".join(ABSTRACT_LINES))
    assert triples(read(made_files.pdf(page, LAST_PAGE))) == [expected]


def test_a_scanned_page_after_pages_of_text(read):
    pages = made_files.pdf(front("[57] ABSTRACT", *ABSTRACT_LINES), ("", ABSTRACT_LINES * 2, []))
    (patent,) = read(merged(pages, made_files.scanned(made_files.pdf(LAST_PAGE))))
    assert (len(patent.claims), patent.notes[0][:16]) == (2, "Scanned: 1 page ")


def test_a_scan_is_ranked_after_its_first_page(launch, tmp_path, qtbot):
    content = made_files.pdf(front("[57] ABSTRACT", *ABSTRACT_LINES), LAST_PAGE)
    (file := tmp_path / "scan.pdf").write_bytes(made_files.scanned(content))
    app, shown = launch(), []
    document = app.window.state.document
    document.opened.connect(
        lambda: shown.append((document.is_preview, len(document.patent.claims)))
    )
    app.window.file_commands.open_files([file])
    qtbot.waitUntil(lambda: len(shown) == 2, timeout=60_000)
    app.settle()
    assert (shown, len(app.window.docket.model.keys)) == ([(True, 0), (False, 2)], 1)


def test_a_number_stored_in_an_older_spelling_is_still_that_patent(workspace, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(docket.Document, "number", "WO9912345A1")
        keys = workspace.add([Patent("WO9912345A1", TITLE)])
    assert workspace.add([Patent("WO1999012345A1", TITLE)]) == keys


def test_lists_pasted_together_may_order_their_columns_differently(read):
    first, *rest = ROWS
    swapped = [("Abstract", "Number", "Title"), *((a, n, t) for n, t, a in rest)]
    assert triples(read(table(("Number", "Title", "Abstract"), first, *swapped))) == ROWS


def test_named_columns_need_not_be_on_every_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Searched on", "Monday"])
    book.active.append(["By", "Ada"])
    sheet = book.create_sheet()
    for row in [("Nr", "Sache", "Inhalt"), *ROWS]:
        sheet.append(row)
    book.save(path := tmp_path / "list.xlsx")
    assert triples(read_patents(path, columns={"title": "Sache", "abstract": "Inhalt"})) == ROWS
    with pytest.raises(InputError, match="no column Sach\\."):
        list(read_patents(path, columns={"title": "Sach"}))
