import made_files
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Classifier, Patent, read_patents
from examiner_app.domain.passages import passages_of
from examiner_app.readers.files import Pasted
from examiner_app.text.encoded_patent import encode_one
from examiner_app.text.translation import in_english, translated

GERMAN = """Rotorblatt für eine Windenergieanlage

Zusammenfassung
Ein Rotorblatt für eine Windenergieanlage hat einen Holm aus faserverstärktem Kunststoff und eine
Blattwurzel, die mit der Nabe des Rotors verschraubt ist.

Patentansprüche
1. Rotorblatt einer Windenergieanlage mit einem Holm, dadurch gekennzeichnet, dass die Schale mit dem Holm verklebt ist.
2. Rotorblatt nach einem der vorhergehenden Ansprüche, wobei die Blattspitze gebogen ist.
"""
FRENCH = """Signature numérique d'un message

Abrégé
Un émetteur calcule une empreinte du message et la signe avec sa clé privée. Le récepteur vérifie la
signature numérique avec la clé publique du certificat de l'émetteur.

Revendications
1. Procédé de signature numérique d'un message, caractérisé en ce qu'une clé privée signe son empreinte.
2. Procédé selon l'une quelconque des revendications précédentes, dans lequel un certificat est vérifié.
"""
OTHERS = [
    "Una bomba de calor con un compresor y un evaporador que calienta el agua de un edificio.",
    "Una pompa di calore con un compressore e un evaporatore che riscalda l'acqua di un edificio.",
    "Uma bomba de calor com um compressor e um evaporador que aquece a água de um edifício.",
    "De uitvinding betreft een warmtepomp met een compressor en een verdamper voor een gebouw.",
    "En värmepump med en kompressor och en förångare som värmer vattnet i en byggnad.",
    "Opfindelsen angår en varmepumpe, der har en kompressor og en fordamper til en bygning.",
    "Invenția se referă la o pompă de căldură cu un compresor și un vaporizator, montată în clădire.",
    "Pompa ciepła ze sprężarką oraz parownikiem, która ogrzewa wodę w budynku mieszkalnym.",
    "Тепловой насос с компрессором и испарителем для отопления здания.",
]


@pytest.mark.parametrize(("text", "symbol"), [(GERMAN, "F03D1/06"), (FRENCH, "H04L9/3247")])
def test_a_draft_is_ranked_claim_by_claim(classifier, text, symbol):
    ranking = classifier.rank(text)
    assert symbol in ranking.allocation
    assert ranking.claims_for(symbol) == [1, 2]
    assert [ranked.claim.parent for ranked in ranking.claims] == [None, 1]
    assert len(ranking.labels[0].views) == 6


@pytest.mark.parametrize("text", OTHERS)
def test_any_other_language_gets_a_statement(starter, text):
    assert "language is not supported" in starter.rank(text).statement


@pytest.mark.parametrize("view", ["words", "cross-encoder"])
def test_words_are_shaded_in_the_examiners_text_also_inside_a_compound(classifier, view):
    text = "Ein Batteriezellenkühlkörper wird von einer Flüssigkeit durchströmt und ist aus Kupfer."
    totals = classifier.explain(text, "H01M10/613", view).totals(text)
    assert min(totals["batterie"], totals["kühlkörper"]) > max(0, totals.get("kupfer", 0))
    assert "batteriezellenkühlkörper" not in totals


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Eine Waermepumpe mit einem Luefter", "Eine Wärmepumpe mit einem Lüfter"),
        ("Eine Warmepumpe mit einem Lufter", "Eine Wärmepumpe mit einem Lüfter"),
        ("Le capteur de lechangeur de la chaudiere", "Le capteur de échangeur de la chaudière"),
    ],
)
def test_lost_accents_and_apostrophes_change_nothing(typed, clean):
    assert in_english(typed) == in_english(clean) != clean


def test_a_words_meaning_follows_its_context():
    assert "shaft" in in_english("Eine Welle mit einem Zahnrad und einem Lager in einem Getriebe")
    assert "wave" in in_english("Eine Antenne zur Abstrahlung einer Welle mit einer Funkfrequenz")


def test_each_part_counts_once_and_in_english_if_it_is_there(classifier):
    german, french = (text.partition("\n\n")[2] for text in (GERMAN, FRENCH))
    (patent,) = read_patents(Pasted(f"{toy.BATTERY}\n{german}\n{french}"))
    (english,) = read_patents(Pasted(toy.BATTERY))
    assert (patent.abstract, patent.claims) == (english.abstract, english.claims)
    (patent,) = read_patents(Pasted(f"{GERMAN}\nClaims\n{english.claims[0]}"))
    assert (patent.abstract[:14], patent.claims) == ("Ein Rotorblatt", english.claims[:1])
    unheaded = Patent(abstract=f"{english.abstract}\n{next(read_patents(Pasted(FRENCH))).abstract}")
    (passage,) = encode_one(unheaded, classifier.pipeline.bundle.model.words).passages
    assert passage.model_input.strip() == english.abstract


@given(st.lists(st.sampled_from([*GERMAN.split(), *FRENCH.split(), "\n", "ß", "œ", "ﬁ", "𝛼", "7"])))
def test_every_translated_word_points_into_its_own_text(starter, words):
    patent = Patent(title="Die Pumpe", abstract=" ".join(["mit einem", *words]))
    passage = translated(passages_of(patent)[0], starter.pipeline.bundle.model.words)
    origins = passage.all_origins()
    assert len(origins) == len(passage.model_input) + 1
    assert 0 <= origins.min() <= origins.max() <= len(passage.text)


@pytest.mark.parametrize(
    ("word", "symbol"),
    [("Spritze", "A61M5/178"), ("aiguille", "A61M5/32"), ("Kühlung", "H01M10/613")],
)
def test_the_scheme_is_searched_by_a_german_or_french_word(classifier, word, symbol):
    assert classifier.search(word)[0] == symbol


def test_a_german_patent_is_a_neighbour_of_an_english_one(sources, tmp_path):
    (german,) = read_patents(Pasted(GERMAN))
    own = {"id": "DE1", "title": german.title, "abstract": german.abstract, "cpc": ["F03D1/06"]}
    others = [patent for patent in toy.patents(70) if patent["first"][0] != "F"]
    corpus = toy.write_lines(tmp_path / "c.jsonl", [*others, own])
    classifier = Classifier.build(scheme=sources["scheme"], corpus=[corpus])
    nearest = classifier.rank("A wind turbine rotor blade with a fibre spar and a root.").similar[0]
    assert (nearest.id, nearest.title) == ("DE1", german.title)


def test_english_keywords_match_a_german_patent_in_a_pool(cli, tmp_path):
    (path := tmp_path / "de.txt").write_text(GERMAN, "utf-8")
    assert cli("scheme", "preview", "wind turbine", "--corpus", path).out.startswith("1 ")


def test_a_scan_is_read_with_its_umlauts_and_accents(tmp_path):
    lines = ["Zusammenfassung", "Die Wärmepumpe für ein Gebäude hat einen Lüfter."]
    lines += ["Revendications", "1. Échangeur à plaques, caractérisé par un réservoir."]
    (path := tmp_path / "scan.pdf").write_bytes(made_files.scanned(made_files.pdf(("", lines, []))))
    (patent,) = read_patents(path)
    assert patent.abstract == lines[1]
    assert "à plaques, caractérisé par un réservoir" in patent.claims[0]
