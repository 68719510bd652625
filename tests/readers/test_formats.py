import gzip
import io
import json

import made_files
import openpyxl
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Classifier, read_patents
from examiner_app.domain.claims import is_independent
from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import parse_id, publication_id
from examiner_app.domain.printed import find_symbols, repair_symbol
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.xml.markup import cut_documents


def cpc(symbol, position="L", value="I"):
    group, subgroup = symbol[4:].split("/")
    parts = {"section": symbol[0], "class": symbol[1:3], "subclass": symbol[3], "main-group": group}
    parts |= {"subgroup": subgroup, "symbol-position": position, "classification-value": value}
    fields = "".join(f"<{name}>{text}</{name}>" for name, text in parts.items())
    return f"<classification-cpc>{fields}</classification-cpc>"


def grant(number="07000001", front="", body="<abstract><p>A pump.</p></abstract>"):
    return f"""<?xml version="1.0"?>\n<!DOCTYPE us-patent-grant SYSTEM "absent.dtd" [ ]>
    <us-patent-grant lang="EN" country="US"><us-bibliographic-data-grant><publication-reference>
    <document-id><doc-number>{number}</doc-number><kind>B2</kind></document-id>
    </publication-reference><invention-title>Pump</invention-title>{front}
    </us-bibliographic-data-grant>{body}</us-patent-grant>\n"""


def test_entities_of_an_absent_dtd_and_bare_brackets(read):
    body = """<abstract><p>
    An &ldquo;&agr;&rdquo; &OHgr; form, R&D, x < 5 &amp; H<sub>2</sub>O.</p>
    </abstract><description><heading><Overview></heading>
    <heading><First example></heading></description>"""
    (patent,) = read(grant(body=body))
    assert patent.abstract == "An “α” Ω form, R&D, x < 5 & H2O."
    assert patent.description == "<Overview>\n\n<First example>"


def test_no_entity_is_fetched_or_expanded(read, tmp_path):
    (secret := tmp_path / "secret").write_text("private")
    entities = f'<!ENTITY x SYSTEM "{secret.as_uri()}"><!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">'
    text = grant(body="<abstract>A &x; &b; pump.</abstract>").replace("[ ]", f"[{entities}]")
    assert read(text)[0].abstract == "A pump."


def test_patdoc_without_a_doctype_and_with_open_elements(read):
    (patent,) = read(
        """<PATDOC DTD="2.4"><SDOBI><B100><B110><PDAT>RE046653</PDAT></B110><B130>E</B130>
        <B190>US</B190></B100><B500><B540>Valve</B540><B597US></B500></SDOBI>
        <SDOCL><H>I claim:</H>
        <CL><CLM><PARA>1. A valve with:</PARA><CLMSTEP>a seat.</CLMSTEP></CLM></CL>
        </SDOCL></PATDOC>"""
    )
    assert (patent.id, patent.claims) == ("USRE46653E", ("1. A valve with:\na seat.",))


def test_only_the_documents_own_symbols_with_their_flags(read):
    ranks = "".join(
        f"<combination-rank>{cpc(s)}</combination-rank>"
        for s in ("C08L23/06", "C08K3/04", "C08K3/04")
    )
    front = f"""<classifications-cpc><further-cpc>{cpc("Y02E10/50", "L", "A")}{cpc("F04B1/02")}
    <combination-set>{ranks}</combination-set></further-cpc>
    <main-cpc>{cpc("F04B53/10", "F")}</main-cpc></classifications-cpc>
    <us-references-cited><classifications-cpc>{cpc("A01B1/00")}</classifications-cpc></us-references-cited>
    <us-field-of-classification-search>{cpc("B60C1/00")}</us-field-of-classification-search>"""
    (patent,) = read(grant(front=front))
    assert (patent.first, patent.cpc) == ("F04B53/10", ("F04B53/10", "Y02E10/50", "F04B1/02"))
    assert patent.inventive == ("F04B53/10", "F04B1/02")
    assert patent.combinations == (("C08L23/06", "C08K3/04", "C08K3/04"),)


def test_an_undeclared_prefix_and_all_claims_in_one_element(read):
    (patent,) = read(
        """<exch:exchange-document country="WO" doc-number="2020000001" kind="A1">
        <exch:claims lang="en"><claim><claim-text>CLAIMS</claim-text><claim-text>1. A pump with
        <claim-text>1. a rotor; and</claim-text><claim-text>2. a seal.</claim-text></claim-text>
        <claim-text>2. The pump of claim 1.</claim-text>
        <claim-text>3. A seal unlike that in claim 3 of D1.</claim-text></claim></exch:claims>
        </exch:exchange-document>"""
    )
    assert list(map(is_independent, patent.claims)) == [True, False, True]
    assert patent.claims[0].endswith("a seal.")


def european(*parts):
    return f"""<ep-patent-document lang="de" country="EP" doc-number="1000001" kind="B1"><SDOBI>
    <B500><B520EP><classifications-cpc>
    <classification-cpc><text>F03D   7/00        20130101 LA20210830BHEP</text></classification-cpc>
    <classification-cpc><text>F03D   1/06        20130101 FI20210830BHEP</text></classification-cpc>
    </classifications-cpc></B520EP><B540><B541>de</B541><B542>Rotorblatt</B542></B540></B500></SDOBI>
    <abstract lang="de"><p>Ein Rotorblatt für eine Windenergieanlage mit einem Holm.</p></abstract>
    {"".join(parts)}</ep-patent-document>"""


def test_a_german_document_is_ranked_from_its_english_parts(read, classifier):
    texts = {"de": "Rotorblatt mit Holm.", "en": "A wind turbine rotor blade.", "fr": "Pale."}
    claims = [
        f'<claims lang="{code}"><claim num="0001">{t}</claim></claims>' for code, t in texts.items()
    ]
    (patent,), (only_german,) = read(european(*claims)), read(european())
    ranking = classifier.rank(patent)
    assert (patent.language, patent.original[0], len(patent.claims)) == ("de", "Rotorblatt", 1)
    assert (patent.cpc, patent.inventive) == (("F03D1/06", "F03D7/00"), ("F03D1/06",))
    assert ranking.labels[0].symbol == "F03D1/06"
    assert patent.claims == ("A wind turbine rotor blade.",)
    assert classifier.rank(only_german).labels[0].symbol == "F03D1/06"


@pytest.mark.parametrize(
    "pack", [str, lambda text: made_files.zipped({"ipg.xml": text, "a.TIF": ""})]
)
def test_one_bad_document_in_a_bulk_file_is_reported_and_the_rest_read(read, pack):
    documents = [
        grant(),
        grant()[:300],
        grant("D0701016"),
        grant().replace("</p>", "</p></p>"),
        grant("PP018398"),
    ]
    faults = []
    patents = read(pack("".join(documents)), on_fault=faults.append)
    assert [(p.id, p.position) for p in patents] == [
        ("US7000001B2", 1),
        ("USD701016B2", 3),
        ("USPP18398B2", 5),
    ]
    assert "document 2: it is cut off" in str(faults[0])
    assert "document 4: its XML is damaged" in str(faults[1])


@given(st.integers(1, 300))
def test_documents_are_cut_alike_wherever_the_chunks_end(size):
    text = grant() * 3
    chunks = (text[at : at + size] for at in range(0, len(text), size))
    whole = text[text.index("<us-patent-grant ") : len(grant()) - 1]
    assert list(cut_documents(chunks, ["us-patent-grant"], "")) == [whole] * 3


def test_aps_numbers_and_claims(read):
    first, second = read(
        "HHHHHT APS1\r\nPATN\r\nWKU  057006474\r\nTTL  A long\r\n      title\r\nINVT\r\nNAM  "
        "Doe\r\n"
        "ABST\r\nPAL  H.sub.2 O pump.\r\nCLMS\r\nSTM  I claim:\r\nNUM  1.\r\nPAL  1. A pump.\r\n"
        "NUM  2.\r\nPAR  The pump of claim 1\r\nPA1  of steel.\r\n"
        "PATN\r\nWKU  D03874610\r\nTTL  Cup\r\nDCLM\r\nPAL  The ornamental design for a cup.\r\n"
    )
    assert (first.id, first.title, first.abstract) == ("US5700647", "A long title", "H2 O pump.")
    assert first.claims == ("1. A pump.", "2. The pump of claim 1\nof steel.")
    assert (second.id, second.claims) == ("USD387461", ("The ornamental design for a cup.",))


@given(
    st.sampled_from(["", "D", "PP", "RE"]),
    st.integers(1, 12_999_999),
    st.sampled_from(["", "B2", "S"]),
)
def test_every_spelling_of_a_number_gives_one(series, number, kind):
    spellings = [
        f"US {series}{number:,} {kind}",
        f"us-{series}{number:08}-{kind}",
        f"US{series}{number} ({kind})",
    ]
    assert set(map(parse_id, spellings)) == {f"US{series}{number}{kind}"}
    assert publication_id("US", f"{series}{number:08}", kind) == f"US{series}{number}{kind}"


def test_symbols_as_lists_and_scans_spell_them():
    listed = "['H05K0009002' | G06F-003/01/3; G21C3/34 (EP,US);;H04L0009320000, c09k2200-0655"
    assert find_symbols(listed) == [
        "H05K9/002",
        "G06F3/013",
        "G21C3/34",
        "H04L9/32",
        "C09K2200/0655",
    ]
    scans = ["GO6N 37063", "G0IR 3L/36", "HO2J 7/OO27", "H01L 277123"]
    assert list(map(repair_symbol, scans)) == ["G06N3/063", "G01R31/36", "H02J7/0027", None]


def test_word_numbers_and_tracked_changes(read):
    def paragraph(*runs, settings=""):
        inner = (run if run[0] == "<" else f"<w:r><w:t>{run}</w:t></w:r>" for run in runs)
        return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(inner)}</w:p>"

    claim, gone = (
        '<w:pStyle w:val="Claim"/>',
        "<w:del><w:r><w:delText>wooden</w:delText></w:r></w:del>",
    )
    body = [
        paragraph("Sea", "led pump"),
        paragraph("Claims"),
        paragraph(
            "A ", gone, "<w:ins><w:r><w:t>steel</w:t></w:r></w:ins>", " pump.", settings=claim
        ),
        paragraph(gone, settings=f"{claim}<w:rPr><w:del/></w:rPr>"),
        paragraph("The pump of claim 1.", settings=claim),
    ]
    numbering = """<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>
    <w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>
    <w:num w:numId="7"><w:abstractNumId w:val="0"/></w:num>"""
    styles = (
        '<w:style w:styleId="Claim"><w:pPr><w:numPr><w:numId '
        'w:val="7"/></w:numPr></w:pPr></w:style>'
    )
    (patent,) = read(made_files.word("".join(body), numbering, styles))
    assert (patent.title, patent.claims) == (
        "Sealed pump",
        ("1. A steel pump.", "2. The pump of claim 1."),
    )


def test_a_pasted_page_gives_its_parts_and_none_of_its_furniture():
    patent = read_text(
        "United States\nPatent Application Publication: 20260000001\nKind Code A1\n"
        "Inventor(s): Doe; Jane\n\n## SEALED PUMP\n\n### Abstract\n\nA pump has a lip seal.\n\n"
        "Applicant:\n\n**Acme** (Austin)\n\nInt. Cl.:\n\n**F16J15/00** (20060101)\n\nU.S. Cl.:\n\n"
        "CPC\n\n**F04B53/10** (20130101); F04B1/02 (20130101)\n\n### Description\n\nPumps leak "
        "at times.\n\n"
        "### Claims\n\n**1**. A pump.\n**2**-**3**. (canceled)\n**4**. The pump of claim 1.\n\n"
        "Patent Citations (1)\nUS123456A Windmill".replace("**-**", "-")
    )
    assert (patent.id, patent.title) == ("US20260000001A1", "SEALED PUMP")
    assert (patent.abstract, patent.description) == (
        "A pump has a lip seal.",
        "Pumps leak at times.",
    )
    assert (len(patent.claims), patent.claims[-1]) == (3, "**4**. The pump of claim 1.")
    assert (patent.cpc, patent.inventive) == (("F04B53/10", "F04B1/02"), ("F04B53/10",))


@given(
    st.permutations(["Abstract", "Claims:", "BACKGROUND", "Summary"]),
    st.integers(0, 4),
    st.booleans(),
    st.sampled_from([3, 500]),
)
def test_no_word_of_a_draft_is_lost(headings, count, titled, length):
    bodies = [f"A {' '.join(f'w{part}x{n}' for n in range(length))}." for part in range(count + 1)]
    sections = [f"{heading}\n{body}" for heading, body in zip(headings, bodies[1:], strict=False)]
    patent = read_text("\n\n".join(["Sealed pump"] * titled + (sections or bodies)))
    found = " ".join([patent.title, patent.abstract, *patent.claims, patent.description]).split()
    assert set(" ".join(bodies[1:] or bodies).split()) <= set(found)


def test_prose_that_resembles_furniture_or_a_table_stays_whole(read):
    wrapped = "A camera has a lens\n(12) that takes\nimages 10 of a page with a heading,\n"
    wrapped += "its number, title, abstract, and date."
    assert read(f"Camera\n\nAbstract\n{wrapped}")[0].abstract == wrapped
    half = "The lens is ground from glass and is coated on both of its sides. " * 4
    assert read(f"{half}\nApplicant: Acme\n{half}")[0].abstract.count("lens") == 8


def test_a_draft_pdf_with_reference_numerals_has_no_front_page(read):
    lines = [f"a part ({number}) is joined to the frame," for number in (10, 12, 22, 30, 54, 56)]
    (patent,) = read(made_files.pdf(("", ["Bicycle", "", "Abstract", *lines], [])))
    assert (patent.title, patent.abstract.count("joined")) == ("Bicycle", 6)


def test_a_translated_google_page(read):
    (patent,) = read(
        """<!DOCTYPE html><html><body><span itemprop="title">Pump</span>
        <dd itemprop="publicationNumber">CN100000001B</dd>
        <li><span itemprop="Code">F04B</span><meta itemprop="IsCPC"></li>
        <li><span itemprop="Code">F04B1/02</span><meta itemprop="Leaf"><meta itemprop="IsCPC"></li>
        <section itemprop="abstract"><div itemprop="content"><div lang="ZH"><span>
        <span class="google-src-text">一种泵</span>A pump.</span></div></div></section>
        </body></html>"""
    )
    assert (patent.language, patent.abstract, patent.original[1]) == ("zh", "A pump.", "一种泵")
    assert patent.cpc == ("F04B1/02",)


FRONT = (
    "",
    [
        "(12) United States Patent",
        "(54) BLADE FOR A WIND",
        "TURBINE",
        "(72) Inventor: Jane Doe",
        "(52) U.S. Cl.",
        "CPC .... FO3D 1/06 (2013.01); F03D",
        "7/00 (2013.01)",
        "(58) Field of Classification Search",
        "CPC .... B64C 11/18",
    ],
    [
        "(10) Patent No.: US 9,000,001 B2",
        "(57) ABSTRACT",
        "A rotor blade for a wind turbine has a spar",
        "that runs from its root to its tip.",
        "2 Claims, 1 Drawing Sheet",
    ],
)
BODY = (
    "US 9,000,001 B2",
    [
        "The rotor of a wind turbine has long blades",
        "that are joined to the hub, and each tur-",
        "bine blade bends under the load of the wind,",
        "so the spar in it is made of carbon fibre",
        "and is bonded to both of the shells.",
    ],
    [
        "What is claimed is:",
        "1. A wind turbine blade with a spar that",
        "runs between two shells.",
        "2. The blade of claim 1, where the spar is",
        "made of carbon fibre.",
    ],
)


@pytest.mark.parametrize("copy", [bytes, made_files.scanned])
def test_a_pdf_in_two_columns(read, copy):
    steps = []
    (patent,) = read(copy(made_files.pdf(FRONT, BODY)), progress=lambda *step: steps.append(step))
    assert (patent.id, patent.title) == ("US9000001B2", "BLADE FOR A WIND TURBINE")
    assert patent.abstract == " ".join(FRONT[2][2:4])
    assert patent.description == " ".join(BODY[1]).replace("- ", "")
    assert patent.claims == (" ".join(BODY[2][1:3]), " ".join(BODY[2][3:]))
    assert patent.cpc == ("F03D1/06", "F03D7/00")
    assert bool(steps) == bool(patent.notes) == (copy is made_files.scanned)


ROWS = [
    ["Search of 3 May"],
    [],
    ["Publication Number", "TITLE", "Abstract", "CPC", "Main CPC"],
    ["US 2011/0185700 A1", "Düse", 'A "jet";\nnozzle, cooled', "F02C7/08;;F02C7/055", "F02C7/055"],
    [""] * 5,
]


def as_workbook(rows):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_csv(separator, encoding, end):
    def save(rows):
        quoted = (separator.join('"{}"'.format(c.replace('"', '""')) for c in row) for row in rows)
        return end.join(quoted).encode(encoding)

    return save


@pytest.mark.parametrize(
    "save",
    [
        as_workbook,
        as_csv(",", "utf-8-sig", "\r\n"),
        as_csv(";", "cp1252", "\r"),
        as_csv("\t", "utf-16", "\n"),
    ],
)
def test_a_result_list_however_it_was_saved(read, save):
    (patent,) = read(save(ROWS))
    assert (patent.id, patent.title, patent.abstract) == ("US20110185700A1", *ROWS[3][1:3])
    assert (patent.first, patent.cpc) == ("F02C7/055", ("F02C7/055", "F02C7/08"))


def test_patentsview_tables_in_a_folder_make_a_corpus(tmp_path, sources):
    tables = {
        "g_cpc_current": "patent_id|cpc_sequence|cpc_group|cpc_type\n"
        "10000001|1|F03D7/00|additional\n10000001|0|F03D1/06|inventional",
        "g_patent": "patent_id|patent_date|patent_title\n10000001|2018-06-19|Blade",
        "g_patent_abstract": "patent_id|patent_abstract\n10000001|A wind turbine blade.",
    }
    (folder := tmp_path / "tables").mkdir()
    for name, table in tables.items():
        (folder / f"{name}.tsv.zip").write_bytes(
            made_files.zipped({name: table.replace("|", "\t")})
        )
    (patent,) = read_patents(folder)
    assert (patent.id, patent.summary, patent.year) == (
        "US10000001",
        "Blade\nA wind turbine blade.",
        2018,
    )
    assert (patent.cpc, patent.inventive) == (("F03D1/06", "F03D7/00"), ("F03D1/06",))
    built = Classifier.build(tmp_path / "bundle", scheme=sources["scheme"], corpus=[folder])
    assert list(built.pipeline.bundle.corpora[0].ids) == ["US10000001"]


def nested(content, times):
    return nested(gzip.compress(content), times - 1) if times else content


ENCRYPTED = b"""%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj
3 0 obj<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>endobj
trailer<</Root 1 0 R/Encrypt 3 0 R/ID[(a)(a)]>>"""


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: b"", "is empty"),
        (lambda: " \n", "is empty"),
        (lambda: grant()[:-30], "cut off"),
        (lambda: gzip.compress(grant().encode())[:-20], "cut off"),
        (lambda: made_files.word("")[:-30], "cut off"),
        (lambda: made_files.pdf(BODY)[:400], "cut-off PDF"),
        (lambda: ENCRYPTED.replace(b"%b", b"x" * 32), "encrypted"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(99), "not a patent"),
        (lambda: "<?xml version='1.0'?><recipes/>", "not of patents"),
        (lambda: "<html><body>News</body></html>", "not of a patent"),
        (lambda: grant(body="<p>" * 300 + "</p>" * 300), "nested deeper"),
        (lambda: nested(b"A pump.", 5), "packed deeper"),
        (lambda: made_files.zipped({"bomb": bytes(110 << 20)}), "times its size"),
        (lambda: "pump " * 1_100_000, "longer than the limit"),
        (lambda: 'id,title\n1,"Pump', "quote is unclosed"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cause(read, make, said):
    with pytest.raises(InputError, match=said):
        read(make())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("words", ["Faë Lânô-Ruçfölö", "67 µm ± 2°", "plain"])
def test_text_keeps_its_letters_in_every_encoding(read, encoding, words):
    for text in (words, toy.BATTERY.replace("lithium", words)):
        assert read(text.encode(encoding))[0].text == text


def test_fences_comments_and_serial_dates(read):
    assert read('```jsonl\n// saved\n{"title": "Pump"}\n```')[0].title == "Pump"
    assert read("Title,Publication Date\nPump,40835")[0].year == 2011


def test_what_read_prints_can_be_read_again(cli):
    first = cli("read", "-", "--format", "jsonl", stdin=toy.BATTERY.encode("utf-16")).out
    record = json.loads(first)
    assert (record["id"], record["language"], record["independent_claims"]) == (None, "en", [1])
    again = json.loads(cli("read", "-", "--format", "jsonl", stdin=first.encode()).out)
    assert again | {"id": None} == record


def test_pasted_xml_opens_in_the_window_and_its_sections_can_be_corrected(launch):
    app = launch()
    app.paste(grant() + grant("07000002", body="<abstract>A wind turbine blade.</abstract>"))
    assert (app.window.patent.name.text(), len(app.window.docket.model.keys)) == ("US7000001B2", 2)
    app.press("Ctrl+Shift+S")
    app.dialog.editors["Claims"].setPlainText("1. An inhaler with a canister and a dose counter.")
    app.press("Ctrl+Return")
    app.settle()
    assert "1 claim (1 independent)" in app.window.patent.sections.text()
    assert app.symbols[0].startswith("A61M15")
