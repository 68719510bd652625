"""Make the table from German or French words to English ones.

python tools/lexicon.py de TRANSLATIONS.tsv.gz

Each line of the file has an English text and its translation, from tools/translate.py. Words are
aligned by IBM model 1, with a pull towards the diagonal. tools/glossary.tsv adds the technical
terms that a small translator gets wrong. English words that look like foreign ones come last.
"""

import gzip
import sys
from collections import Counter, defaultdict
from compression import zstd
from pathlib import Path

import numpy as np

from examiner_app.artifacts.model import Model
from examiner_app.domain.progress import chunks
from examiner_app.storage.locations import shipped
from examiner_app.text.gloss import phrase_key
from examiner_app.text.lexicon import (
    COGNATE,
    MIN_PART,
    STEM,
    Lexicon,
    skeleton_of,
    spelled,
    stem_of,
)
from examiner_app.text.words import STOP_WORDS, Words, words_of

ROUNDS = 5
DIAGONAL = 3.0
NOTHING = 0.06
"""The chance that an English word has no counterpart."""
MIN_TEXTS = 3
WHOLE_FROM = 12
"""A rarer German word is aligned in its parts."""
GLOSSARY_SHARE = 0.7
CHOICES, MIN_SHARE = 4, 0.06
FUNCTION_WORDS = {
    "de": """der die das dem den des:the; ein eine einer einem einen eines:a; und sowie:and;
    oder bzw:or; ist wird:is; sind werden:are; mit:with; von vom:of; zu zur zum:to; fur:for;
    in im:in; an am auf:on; aus:from; bei beim:at; durch:by; als:as; dass:that; wobei:wherein;
    welche welcher welches:which; nicht:not; kann konnen:can; nach:according; dadurch:thereby;
    jede jeder jedes jedem jeden:each; hat haben:has; diese dieser dieses diesem diesen:this;
    sich es um so:""",
    "fr": """le la les l:the; un une:a; de d du des dun dune:of; et:and; ou:or; est:is; sont:are;
    avec:with; a au aux:to; pour:for; dans en:in; sur:on; par:by; que qu:that; qui lequel laquelle
    lesquels lesquelles:which; ledit ladite lesdits lesdites dudit audit desdits desdites:said;
    ce cet cette ces:this; son sa ses leur leurs:its; pas:not; peut peuvent:can; etre etant:being;
    chaque:each; quelconque:any; ont:have; plus:more; se s ne n on il elle y ainsi:""",
}


def plain(text):
    return [spelled(word) for word in words_of(text)]


def glossary(language):
    """For each foreign term, its English ones."""
    terms = defaultdict(list)
    for line in Path(__file__).with_name("glossary.tsv").read_text("utf-8").splitlines():
        english, *columns = line.split("\t")
        for term in filter(None, map(plain, columns[language == "fr"].split(","))):
            terms[phrase_key(term) if term[1:] else term[0]].append(english)
    return terms


def function_words(language):
    pairs = (entry.split(":") for entry in FUNCTION_WORDS[language].split(";"))
    return {word: english for words, english in pairs for word in words.split()}


def numbered(texts):
    """The distinct words; each word of each text as a number; and where each text starts."""
    numbers = defaultdict(lambda: len(numbers))
    sequence = np.array([numbers[word] for text in texts for word in text], np.int64)
    return list(numbers), sequence, np.cumsum([0, *map(len, texts)])


def links(english, foreign):
    """For batches of texts: each English word against each foreign word of its text."""
    (_, own, starts), (names, other, other_starts) = english, foreign
    sizes, other_sizes = np.diff(starts), np.diff(other_starts)
    for part in chunks(len(sizes), 20_000):
        texts = np.repeat(np.arange(part.start, part.stop), sizes[part])
        positions, widths = np.arange(starts[part.start], starts[part.stop]), other_sizes[texts]
        rows = np.repeat(np.arange(len(texts)), widths)
        columns = np.arange(len(rows)) - (np.cumsum(widths) - widths)[rows]
        relative = (positions - starts[texts] + 0.5) / sizes[texts]
        pull = np.exp(-DIAGONAL * abs(relative[rows] - (columns + 0.5) / widths[rows]))
        keys = own[positions][rows] * len(names) + other[other_starts[texts][rows] + columns]
        distinct, slots = np.unique(keys, return_inverse=True)
        pull /= np.bincount(rows, pull)[rows]
        yield distinct, slots.astype(np.int32), rows.astype(np.int32), pull.astype(np.float32)


def align(english, foreign):
    """Each pair of words, and how often the English one came from the foreign one."""
    batches, width = list(links(english, foreign)), len(foreign[0])
    keys = np.unique(np.concatenate([batch[0] for batch in batches]))
    places = [keys.searchsorted(batch[0]) for batch in batches]
    table, alone = np.full(len(keys), 1e-3, np.float32), np.bincount(english[1]) / len(english[1])
    for _ in range(ROUNDS):
        counts = np.zeros(len(keys))
        for (distinct, slots, rows, pull), at in zip(batches, places, strict=True):
            odds = table[at][slots] * pull
            unaligned = (NOTHING * alone[distinct // width]).astype(np.float32)[slots]
            counts[at] += np.bincount(slots, odds / (np.bincount(rows, odds)[rows] + unaligned))
        # Without the added count, a rare word would gather all that stands near it.
        table = (counts / (np.bincount(keys % width, counts)[keys % width] + 3)).astype(np.float32)
    return *np.divmod(keys, width), counts


def learn(language, pairs, known):
    """For each foreign word, how often it stands for each English word or pair of words."""
    unread = function_words(language)
    english = [
        [w for w in words_of(text) if w.isalpha() and w not in STOP_WORDS] for text, _ in pairs
    ]
    foreign = [[w for w in plain(text) if w.isalpha() and w not in unread] for _, text in pairs]
    uses = Counter(word for text in foreign for word in set(text))
    if language == "de":
        common = {
            word: f"{word}:1" for word, count in uses.items() if count >= WHOLE_FROM and word[3:]
        }
        splitter = Lexicon(language, common | {word: f"{word}:1" for word in known})
        parts = {word: [part[2][0][0] for part in splitter.parts(word)] or [word] for word in uses}
        foreign = [[part for word in text for part in parts[word]] for text in foreign]
    kept = [
        at for at, text in enumerate(foreign) if 0.4 < len(text) / (len(english[at]) + 0.1) < 2.5
    ]
    english, foreign = (numbered([texts[at] for at in kept]) for texts in (english, foreign))
    sources, targets, counts = align(english, foreign)
    occurrences, found = np.bincount(foreign[1]), defaultdict(Counter)
    often = counts > 0.04 * occurrences[targets]
    for source, target, count in zip(sources[often], targets[often], counts[often], strict=True):
        if occurrences[target] >= MIN_TEXTS:
            found[foreign[0][target]][english[0][source]] = count
    order = Counter(zip(english[1][:-1].tolist(), english[1][1:].tolist(), strict=True))
    bigrams = {
        (english[0][a], english[0][b]): count for (a, b), count in order.items() if count > 1
    }
    totals = dict(zip(foreign[0], occurrences.tolist(), strict=True))
    return {
        word: meanings(counts, totals[word], bigrams if word[8:] else {})
        for word, counts in found.items()
    }


def meanings(counts, occurrences, bigrams):
    """A compound that usually brings two English words means the two together."""
    names = [word for word, _ in counts.most_common()]
    merged = Counter()
    firsts = dict(zip(Words.of([" ".join(names)]).stems[::-1], names[::-1], strict=True))
    for word, stem in zip(names, Words.of([" ".join(names)]).stems, strict=True):
        merged[firsts[stem]] += counts[word]
    (one, often), *others = merged.most_common()
    for other, count in others[:1]:
        pair = max([(one, other), (other, one)], key=lambda pair: bigrams.get(pair, 0))
        if often + count > 1.35 * occurrences and bigrams.get(pair, 0) > 0.3 * occurrences:
            return Counter({" ".join(pair): occurrences})
    return merged if often > 0.25 * occurrences else Counter()


def entries(language, learned, spellings):
    terms, known = glossary(language), set(spellings)
    table, by_stem, from_glossary = {}, defaultdict(Counter), defaultdict(Counter)
    for term, english in terms.items():
        if " " not in term:
            from_glossary[stem_of(term, language)].update(english)
    for word in learned.keys() | terms.keys():
        counts = learned.get(word, Counter())
        total, stem = counts.total(), stem_of(word, language)
        if (
            word not in terms
            and [word] == [w for w, _ in counts.most_common(1)]
            and word not in known
        ):
            continue  # the translator only copied it
        if len(word) <= MIN_PART and word not in terms:
            continue  # most are fragments, which would turn up inside compounds
        written = Counter(terms.get(word, ()))
        written.update(terms.get(word[:-1], ()) if word[-1] in "ns" and word[4:] else ())
        weight = GLOSSARY_SHARE
        if not written and " " not in word and len(stem) > 3:
            written, weight = from_glossary.get(stem, Counter()), GLOSSARY_SHARE * 30 / (30 + total)
        shares = Counter(
            {english: (1 - weight * bool(written)) * n / total for english, n in counts.items()}
        )
        shares.update({english: weight * n / written.total() for english, n in written.items()})
        if shares:
            table[word] = shares
        if " " not in word:
            by_stem[STEM + stem].update(
                {e: s * (total + 20 * (word in terms)) ** 0.5 for e, s in shares.items()}
            )
    cognates = {
        COGNATE + skeleton_of(w): Counter([w])
        for w in spellings[::-1]
        if len(w) > 4 and w.isalpha()
    }
    fixed = {word: Counter([english]) for word, english in function_words(language).items()}
    for key, shares in sorted((cognates | by_stem | table | fixed).items()):
        total = shares.total()
        best = [
            (e, s / total) for e, s in shares.most_common(CHOICES) if s >= MIN_SHARE * total > 0
        ]
        if best and not (key[0] in (STEM, COGNATE) and len(key) < 5):
            yield f"{key}\t{'|'.join(f'{english}:{share:.1g}' for english, share in best)}"


if __name__ == "__main__":
    language, *files = sys.argv[1:]
    text = "".join(gzip.decompress(Path(file).read_bytes()).decode() for file in files)
    pairs = [line.split("\t") for line in text.split("\n") if line]
    model = Model.open(shipped("models"))
    spellings = [model.labels.spellings[at] for at in np.argsort(-model.words.vocabulary.shares)]
    known = [term for term in glossary(language) if " " not in term]
    lines = entries(language, learn(language, pairs, known) if pairs else {}, spellings)
    packed = zstd.compress("\n".join(lines).encode(), 19)
    (shipped("resources") / f"lexicon-{language}.tsv.zst").write_bytes(packed)
