from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Patent
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.text.words import Words, words_of

PROSE = st.lists(
    st.sampled_from(["pump", "valve", "the", "naïve", "12", "und", "Ventil", "\n\n"]), max_size=9
).map(" ".join)


@given(
    st.lists(st.tuples(PROSE, PROSE, st.lists(PROSE, max_size=2), PROSE), min_size=1, max_size=3)
)
def test_a_patents_words_are_those_of_its_titled_passages(starter, parts):
    patents = [Patent("", *part) for part in parts]
    for encoded in encode_patents(patents, starter.pipeline.bundle.model.words):
        ours, split_again = encoded.words, Words.of([p.model_input for p in encoded.titled])
        assert ours.distinct == split_again.distinct
        assert ours.sequence.tolist() == split_again.sequence.tolist()
        assert ours.lengths.tolist() == split_again.lengths.tolist()


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_split_as_any_other_text(text):
    assert [*words_of(text), "e"] == words_of(f"{text} é")
