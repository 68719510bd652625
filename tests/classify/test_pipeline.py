import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import toy

from examiner_app import ExaminerError, Patent, Request, read_patents
from examiner_app.artifacts.vector_index import VectorIndex
from examiner_app.domain.passages import passages_of
from examiner_app.domain.queries import QUERIES
from examiner_app.domain.ranking import Role
from examiner_app.domain.symbol import is_additional_only
from examiner_app.storage.quantised import Quantised
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.ui.patent.highlights import FAINTEST_SHADE
from examiner_app.views.registry import view_names


def symbols(ranking):
    return [label.symbol for label in ranking.labels]


def test_the_shipped_weights_rank_with_nothing_imported(starter):
    ranking = starter.rank(toy.SIGNATURE)
    assert "H04L9/3247" in symbols(ranking)[:3]
    assert ranking.labels[0].title.startswith("[typical words:")
    assert set(ranking.labels[0].views) == {"words", "bi-encoder", "cross-encoder"}


def test_every_view_scores_with_scheme_and_corpus(classifier):
    ranking = classifier.rank(toy.BATTERY)
    confidences = [label.confidence for label in ranking.labels]
    assert set(symbols(ranking)[:3]) == {"H01M10/613", "H01M10/625", "Y02E60/10"}
    assert set(ranking.labels[0].views) == set(view_names())
    assert confidences == sorted(confidences, reverse=True)
    assert 0 < confidences[-1] < 0.1 < confidences[0] < 1
    assert "H01M10/613" in ranking.similar[0].symbols
    assert [p.name for p in ranking.read_closely][:2] == ["title and abstract", "claim 1"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Nothing to classify"),
        ("hello", "Nothing to classify"),
        ("Hello, how are you today? Thanks for your help!", "Nothing to classify"),
        ("1234 5678 90.12", "Nothing to classify"),
        ("H04L 9/32, H04L 9/08", "Nothing to classify"),
        ("Een inrichting voor het koelen van een batterij met een plaat en een pomp.", "language"),
        ("Un dispositivo para enfriar una batería con una placa.", "language"),
        ("一种电池冷却装置，包括冷却板和泵。", "language"),
        ("Устройство для охлаждения аккумулятора содержит пластину и насос.", "language"),
    ],
)
def test_text_with_nothing_to_classify_gets_a_statement(starter, text, said):
    ranking = starter.rank(text)
    assert not ranking.labels
    assert said in ranking.statement


def test_the_end_of_a_long_text_counts(starter):
    padding = (
        "The apparatus may be varied in many ways within the scope of the invention.\n\n" * 400
    )
    ending = "A wind turbine rotor blade has a spar cap, a shear web and a root joined to the hub."
    ranking = starter.rank(Patent(description=padding + f"{ending}\n\n" * 200), deep=False)
    assert ranking.labels[0].symbol[:4] in ("F03D", "Y02E")


def test_passages_are_read_under_the_title_and_cited_without_it(starter):
    claim = "1. A spoke having a flat middle portion and a threaded end held by a nipple."
    patent = Patent(title="Bicycle wheel", claims=[claim], description="Many changes are possible.")
    ranking = starter.rank(patent)
    assert {p.text.partition("\n")[0] for p in ranking.read_closely} == {"Bicycle wheel"}
    assert {label.passage.text for label in ranking.labels} == {claim}
    for passage in ranking.read_closely:
        assert "\n".join(patent.text[slice(*span)] for span in passage.spans) == passage.text
    words = starter.explain(patent, ranking.labels[0].symbol, "words").words(patent.text)
    assert [word.text for word in words[:3]] == ["Bicycle", "wheel", "spoke"]


def test_without_an_abstract_the_title_does_not_drown_the_claim(starter):
    claim = "1. A battery pack with lithium cells on a cooling plate that has coolant channels."
    ranking = starter.rank(Patent(title="Bicycle", claims=[claim]))
    assert "H01M10/613" in symbols(ranking)


@pytest.mark.parametrize("title", ["Dispositivo para enfriar una batería", "Cooled pack " * 30])
def test_a_foreign_or_endless_title_heads_no_passage(starter, title):
    patent = Patent(title=title, claims=["1. A battery with a cooling plate."])
    assert starter.rank(patent).read_closely[-1].text == patent.claims[0]


def test_an_english_title_does_not_pass_foreign_claims_off_as_english(starter):
    title = "Battery pack of an electric vehicle with a cooling plate and a pump for the coolant"
    ranking = starter.rank(
        Patent(title=title, claims=["1. Una batería con una placa."]), deep=False
    )
    assert "1 of 2 passages are in another language and were left out." in ranking.notes


def test_printed_symbols_do_not_reach_the_model(classifier):
    printed = toy.SIGNATURE.replace("certificate.", "certificate. A61M 15/00")
    assert classifier.rank(printed, deep=False).groups == pytest.approx(
        classifier.rank(toy.SIGNATURE, deep=False).groups
    )


def test_pointers_to_claims_and_drawings_do_not_reach_the_model(classifier):
    def groups(claim, description):
        patent = Patent(claims=[claim], description=description)
        return classifier.rank(patent, deep=False).groups

    pointing = groups(
        "1. A cooler as in claim 3.", "In FIG. 2 the battery12 has a cooling plate14a."
    )
    plain = groups("1. A cooler as in claim 3.", "In 2 the battery has a cooling plate.")
    assert pointing == pytest.approx(plain)
    (claim,) = passages_of(Patent(claims=["2. The insurance claim form of claim 1."]))
    assert claim.model_input.split() == ["2.", "The", "insurance", "claim", "form", "of", "1."]
    (paragraph,) = passages_of(Patent(description="Turning toFIGS. 1, a CONFIG packet is sent."))
    assert paragraph.model_input.split()[1:5] == ["to", ".", "1,", "a"]
    assert "CONFIG" in paragraph.model_input


def test_a_label_names_the_claim_that_supports_it(classifier):
    text = toy.BATTERY + "3. A method of verifying a digital signature with a public key and hash."
    ranking = classifier.rank(text, top=30)
    assert ranking.find("H04L9/3247")[1].passage.name == "claim 3"


def test_allocations_obey_the_rules(starter):
    for record in toy.patents(14):
        allocation = starter.rank(record["abstract"], deep=False).allocation
        assert list(allocation.values()).count(Role.FIRST) == 1
        assert all(
            role is Role.ADDITIONAL for s, role in allocation.items() if is_additional_only(s)
        )


def test_no_place_is_less_likely_than_one_beneath_it(starter):
    places, scheme = starter.rank(toy.BATTERY).places, starter.scheme
    for symbol, likely in places.items():
        above = scheme.ancestors(scheme.nodes[symbol])
        assert all(places[scheme.symbols[node]] >= likely for node in above)


def test_where_no_group_is_sure_a_wider_place_is_named(starter):
    ranking = starter.rank("A method of making a semiconductor device on a substrate.")
    assert ranking.labels[0].confidence < 0.7
    assert "H01L".startswith(ranking.sure_place.symbol[:4])
    assert ranking.sure_place.confidence >= 0.8


@pytest.mark.parametrize("fast", [False, True])
def test_level_and_scope(starter, fast):
    assert symbols(starter.rank(toy.BATTERY, level="subclass", fast=fast))[0] in ("H01M", "Y02E")
    mains = symbols(starter.rank(toy.BATTERY, level="main-group", fast=fast))
    assert {symbol[-3:] for symbol in mains} == {"/00"}
    inside = symbols(starter.rank(toy.BATTERY, within="f28", fast=fast))
    assert [symbol[:3] for symbol in inside] == ["F28"] * 10
    assert "H01M" not in {s[:4] for s in symbols(starter.rank(toy.BATTERY, without=["H01M"]))}
    assert len(starter.rank(toy.BATTERY, top=400, fast=fast).labels) == 400
    with pytest.raises(ExaminerError, match="not in the scheme"):
        starter.rank(toy.BATTERY, within="H97Z")


def test_a_very_long_list_is_not_scored_in_all_its_pairs(starter):
    short = starter.rank(toy.BATTERY, top=3, deep=False)
    tracemalloc.start()
    long = starter.rank(toy.BATTERY, top=6000, deep=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(symbols(long))) == 6000
    assert set(symbols(short)) <= set(symbols(long)[:5])
    assert peak < 6000**2 * 4


def test_reranking_ends_as_ranking_afresh_would(classifier):
    pipeline = classifier.pipeline
    encoded = encode_patents([Patent(abstract=toy.BATTERY)], pipeline.bundle.model.words)
    (first,) = pipeline.score(encoded, deep=False)
    (reranked,), probabilities = pipeline.rerank([first]), pipeline.ranker.probabilities
    assert reranked.logits is first.logits
    assert probabilities(reranked) == pytest.approx(
        probabilities(pipeline.rank(reranked.candidates))
    )


def test_a_patent_may_be_made_of_lists(classifier):
    patent = Patent(claims=["1. A wind turbine rotor blade."], cpc=["F03D1/06"])
    assert classifier.rank(patent).labels[0].passage.name == "claim 1"


def test_a_batch_ranks_as_single_patents_do(classifier, sources):
    patents = [*islice(read_patents(*sources["corpus"]), 5), Patent(title="hello")]
    for patent, ranking in classifier.rank_many(patents, Request(deep=False)):
        assert ranking.groups == pytest.approx(classifier.rank(patent, deep=False).groups, abs=1e-4)


def test_a_patent_is_never_its_own_evidence(classifier, sources):
    patent = next(read_patents(*sources["corpus"]))
    for same in (patent, replace(patent, id=""), replace(patent, title="Reworded")):
        cited = [
            *classifier.rank(same).similar,
            *classifier.evidence(same, patent.first).precedents,
        ]
        assert cited
        assert patent.id not in {similar.id for similar in cited}


def test_a_place_that_yields_precedence_says_so(classifier):
    ranking = classifier.rank("An inhaler has a pressurised canister and a dose counter.")
    assert ranking.find("A61M15/0068")[1].yields_to == ("A61M15/009",)
    assert ranking.find("A61M15/009")[1].yields_to == ()


def test_evidence_holds_definition_and_siblings(classifier):
    evidence = classifier.evidence(toy.BATTERY, "h01m 10/613")
    assert evidence.covers.startswith("Taking heat out")
    assert set(evidence.siblings) == {"H01M10/613", "H01M10/625"}


@pytest.mark.parametrize("typed", ["h04l 9/3247", "H04L0009324700", "H04L9/324", "digital signat"])
def test_search_by_any_spelling_or_by_words(classifier, typed):
    assert classifier.search(typed)[0] == "H04L9/3247"


def test_query_syntax_is_only_text(classifier):
    assert classifier.search('"inhalers": AND (*')[0] == "A61M15/00"


def test_queries_for_search_sites(classifier):
    assert [form(["H04L9/32"], classifier.scheme) for form in QUERIES.values()] == [
        "H04L 9/32",
        "cpc=H04L9/32/low",
        "H04L9/3$.cpc.",
    ]


@pytest.mark.parametrize(
    ("symbol", "query"),
    [
        ("A61M15/00", "A61M15/$.cpc."),
        ("A61M15/0065", "A61M15/006$.cpc."),
        ("A61M5/178", "A61M5/178.cpc. OR A61M5/32.cpc."),
        ("H01M10/613", "H01M10/613.cpc."),
        ("H01M", "H01M$.cpc."),
    ],
)
def test_a_public_search_query_truncates_where_no_other_group_would_match(
    classifier, symbol, query
):
    assert QUERIES["a Patent Public Search query"]([symbol], classifier.scheme) == query


@pytest.mark.parametrize("view", ["words", "cross-encoder"])
def test_explanations_are_whole_words_of_the_original(classifier, view):
    text = toy.SIGNATURE.replace("A sender", "𝛼 naïve ﬁrst sender").replace("\n", "\r\n")
    explanation = classifier.explain(text, "H04L9/3247", view)
    words = explanation.words(text)
    assert all(word.text.isalnum() and not text[word.end].isalnum() for word in words)
    # The cross-encoder spreads its weight over more words.
    assert "signature" in list(explanation.totals(text))[: 3 if view == "words" else 7]
    assert abs(explanation.error) < 0.25 * np.abs(explanation.weights).sum()


def test_a_telling_word_shows_also_in_one_of_a_hundred_paragraphs(starter):
    aside = "The housing may be made in many shapes and sizes by a skilled person. " * 8
    telling = "The receiver verifies a digital signature with the public key. " * 8
    patent = Patent(
        title="Signing messages",
        abstract="A sender signs the hash of a message with a private key.",
        description="\n\n".join([aside] * 99 + [telling]),
    )
    explanation = starter.explain(patent, "H04L9/3247", "words")
    strengths = dict(zip(explanation.starts.tolist(), explanation.strengths, strict=True))
    assert strengths[patent.text.index("signature")] > FAINTEST_SHADE
    assert abs(strengths[patent.text.rindex("shapes")]) < FAINTEST_SHADE


def test_the_graph_index_finds_the_exact_best_with_their_bias(tmp_path):
    rng = np.random.default_rng(0)
    vectors, bias = rng.normal(size=(2000, 24)).astype("f"), 3 * rng.random(2000, "f")
    index, queries = VectorIndex(Quantised.of(vectors, 8), bias), vectors[:20]
    index.build_graph(tmp_path / "graph")
    index.load_graph(tmp_path / "graph", 200)
    exact = np.argsort(-(queries @ index.vectors[:].T + bias))[:, :10]
    assert (index.search_exactly(queries, 10)[0] == exact).all()
    assert (index.search(queries, 10)[0] == exact).mean() > 0.95


def test_accuracy_on_real_patents(starter, shared):
    patents = list(islice(read_patents(shared / "corpus/dev.jsonl.gz"), 500))
    assert starter.evaluate(patents, fast=True).overall["NDCG@10"] > 0.26
