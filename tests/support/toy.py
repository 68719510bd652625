"""A small scheme and corpus of our own writing, under real symbols."""

import json
import random
import zipfile
from html import escape

OUTLINE = """\
A||EVERYDAY NEEDS
A61||HEALTH
A61M||APPARATUS THAT PUTS SUBSTANCES INTO THE BODY
A61M5/00|0|Injecting fluids
A61M5/178|1|Syringes
A61M5/32|2|Needles and their guards
A61M15/00|0|Inhalers
A61M15/0065|1|{with means to measure a dose}
A61M15/0068|2|{Counting the doses} (A61M15/009 takes precedence)
A61M15/009|1|{with a pressurised canister}
F||MACHINES
F03||MOTORS DRIVEN BY FLUIDS
F03D||WIND TURBINES
F03D1/00|0|Turbines whose axis lies along the wind
F03D1/06|1|Rotors and their blades
F03D7/00|0|Controlling wind turbines
H||ELECTRICAL ENGINEERING
H01||ELECTRICAL COMPONENTS
H01M||BATTERIES AND FUEL CELLS
H01M10/00|0|Rechargeable cells
H01M10/60|1|Keeping cells at the right temperature
H01M10/613|2|Cooling <b>them</b>
H01M10/625|2|in vehicles
H04||TELECOMMUNICATION
H04L||SENDING DIGITAL DATA
H04L9/00|0|Cryptography
H04L9/08|1|Distributing keys
H04L9/32|1|Proving identity or origin
H04L9/3247|2|{by digital signatures}
Y||TAGS ACROSS THE SECTIONS
Y02||CLIMATE
Y02E||CLEAN ENERGY
Y02E60/00|0|Enabling techniques
Y02E60/10|1|Storing energy in batteries
"""
TOPICS = {
    ("A61M5/32", "A61M5/178"): "syringe needle guard plunger barrel injection sleeve",
    ("A61M15/0068", "A61M15/009"): "inhaler dose counter canister mouthpiece aerosol medicament",
    ("F03D1/06",): "wind turbine rotor blade spar hub airfoil",
    ("F03D7/00",): "wind turbine pitch controller yaw generator speed",
    ("H01M10/613", "H01M10/625", "Y02E60/10"): "battery cell cooling plate coolant vehicle pack",
    ("H04L9/3247", "H04L9/32"): "digital signature certificate verifying hash signer message",
    ("H04L9/08",): "secret key exchange encryption session distribution server",
}
FILLER = ["housing", "first", "second", "portion", "unit", "system", "member", "signal", "end"]
BATTERY = """Cooled battery pack

Abstract
A battery pack for an electric vehicle has lithium cells on a cooling plate, and a pump drives
coolant through channels in the plate so that the cells stay cool during fast charging.

Claims
1. A battery pack comprising cells and a cooling plate with coolant channels.
2. The pack of claim 1, wherein a thermal pad lies between the cells and the plate.
"""
TWO_INVENTIONS = """Cooled battery pack

Claims
1. A battery pack comprising lithium cells and a cooling plate with channels for a coolant,
characterised in that a pump drives the coolant through the plate to cool the cells.
2. The pack of claim 1, wherein the cooling plate is of aluminium.
3-4. (canceled)
5. The pack of claim 1 or 2, wherein the coolant channels meander beneath the cells.
6. A method of signing a message, comprising computing a hash of the message, making a digital
signature of it with a private key, and verifying the signature with a certificate.
7. The method of claim 6, further comprising a key exchange that distributes a secret session key
from a key distribution server.
"""
SIGNATURE = """Signing messages

Abstract
A sender computes a hash of a message and signs it with a private key. The receiver verifies the
digital signature with the public key in the sender's certificate.
"""


def write_scheme(path, outline=OUTLINE, release="20250501"):
    with zipfile.ZipFile(path, "w") as archive:
        for section in sorted({line[0] for line in outline.splitlines()}):
            lines = (line.replace("|", "\t") for line in outline.splitlines() if line[0] == section)
            archive.writestr(f"cpc-section-{section}_{release}.txt", "\r\n".join(lines))
    return path


def write_definitions(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "cpc-definition-H01M.xml",
            """<definitions><definition-item>
            <classification-symbol>H01M10/613</classification-symbol>
            <definition-statement><paragraph-text>Taking heat out of cells; for cars see H01M10/625.
            </paragraph-text></definition-statement>
            <references><limiting-references><table-row><paragraph-text>Cooling a turbine
            </paragraph-text><paragraph-text>F03D7/00</paragraph-text></table-row>
            </limiting-references></references>
            <special-rules><paragraph-text>Plates go here.</paragraph-text></special-rules>
            <glossary-of-terms><table-row><paragraph-text>coolant</paragraph-text><paragraph-text>
            a fluid</paragraph-text></table-row></glossary-of-terms></definition-item></definitions>""",
        )
    return path


def write_scheme_xml(path, date="2025-05-01", titles=()):
    """A last place rule, required codes, a frozen group, C-Sets, and one IPC group renumbered."""
    notes = {
        "H04L9/00": "In groups <class-ref>H04L9/08</class-ref> - <class-ref>H04L9/32</class-ref>, "
        "classification is made in the last appropriate place.",
        "F03D": "In this subclass it is mandatory to add the indexing codes of Y02E60/00.",
        "A61M5/00": "In this group, C-Sets are used.<subnote><note-paragraph>A &lt;b&gt; guard."
        "</note-paragraph></subnote>",
    }
    warnings = {"H01M10/625": "Group H01M10/625 is no longer used. It is moving to H01M10/60."}
    items = []
    for symbol, _, title in (line.split("|") for line in OUTLINE.splitlines()):
        ipc = {"H04L9/3247": "H04L9/32", "F03D1/06": "F03D1/99", "Y02E60/10": "CPCONLY"}.get(symbol)
        marks = f'ipc-concordant="{ipc}" ' if ipc else ""
        marks += f'status="{"frozen" if symbol in warnings else "published"}" '
        marks += f'c-set-base-allowed="{str(symbol == "A61M5/32").lower()}" '
        marks += f'c-set-subsequent-allowed="{str(symbol.startswith("A")).lower()}"'
        said = "".join(
            f'<note type="{kind}"><note-paragraph>{texts[symbol]}</note-paragraph></note>'
            for kind, texts in (("note", notes), ("warning", warnings))
            if symbol in texts
        )
        items.append(
            f"<classification-item {marks}><classification-symbol>{symbol}</classification-symbol>"
            f"<class-title><text>{escape(dict(titles).get(symbol, title))}</text></class-title>"
            f"<notes-and-warnings>{said}</notes-and-warnings></classification-item>"
        )
    with zipfile.ZipFile(path, "w") as archive:
        content = f'<class-scheme publication-date="{date}">{"".join(items)}</class-scheme>'
        archive.writestr("cpc-scheme-all.xml", content)
    return path


def patents(count, seed=0):
    rng = random.Random(seed)
    for number in range(count):
        symbols, words = list(TOPICS.items())[number % len(TOPICS)]
        said = [rng.choice(words.split() * 3 + FILLER) for _ in range(24)]
        yield {
            "id": f"US{7_000_000 + 10_000 * seed + number}B2",
            "title": " ".join(rng.sample(words.split(), 3)).capitalize(),
            "abstract": f"A {' '.join(said[:12])} has a {' '.join(said[12:])}.",
            "cpc": symbols,
            "first": symbols[0],
        }


def office_patents(count):
    """Every other one belongs in a group, and has words, that `patents` never has."""
    for number, patent in enumerate(patents(count, 3)):
        if number % 2 and "turbine" in patent["abstract"] + patent["title"].lower():
            patent |= {"cpc": ["F03D1/00"], "first": "F03D1/00"}
            patent["abstract"] = f"A zorblat. {patent['abstract']}"
            patent["claims"] = [
                "1. A turbine comprising a quenfil.",
                "2. That of claim 1, in steel.",
            ]
        yield patent


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path
