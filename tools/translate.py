"""Translate technical English by machine, for tools/lexicon.py and for tuning.

pip install ctranslate2
python tools/translate.py de OUT.tsv.gz --texts 60000 TITLE_LIST CORPUS...
python tools/translate.py de OUT.jsonl --patents 500 CORPUS

The first form takes the short texts that bring the most words not yet seen often. It adds to
what OUT has, so it can be stopped and run again. The second form translates whole patents.
"""

import gzip
import re
import sys
import tempfile
from dataclasses import replace
from itertools import batched, islice
from pathlib import Path

import ctranslate2
import numpy as np
from transformers import AutoTokenizer

from examiner_app import read_patents
from examiner_app.artifacts.model import Model
from examiner_app.readers.json_lines import json_line
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.locations import shipped
from examiner_app.text.lexicon import LANGUAGES
from examiner_app.text.words import Words

MODEL = "google-t5/t5-small"
LONGEST = 30
"""Words. Of a longer sentence this translator leaves parts out."""
_CLAUSE_END = re.compile(r"(?<=[;:])\s*|(?<=[a-z]{3}\.)\s+|\n")


def translator(language):
    tokenizer, folder = AutoTokenizer.from_pretrained(MODEL), tempfile.mkdtemp()
    ctranslate2.converters.TransformersConverter(MODEL).convert(folder, force=True)
    model = ctranslate2.Translator(folder, "auto", compute_type="int8")

    def translate(texts):
        asked = [f"translate English to {LANGUAGES[language]}: {text}" for text in texts]
        pieces = [tokenizer.convert_ids_to_tokens(row) for row in tokenizer(asked).input_ids]
        found = model.translate_batch(
            pieces, max_batch_size=64, beam_size=1, max_decoding_length=90
        )
        return [
            tokenizer.convert_tokens_to_string(r.hypotheses[0]).replace("<unk>", "") for r in found
        ]

    return translate


def clauses(text):
    for clause in _CLAUSE_END.split(
        text.capitalize() if text.isupper() or text.istitle() else text
    ):
        words = clause.split()
        while len(words) > LONGEST:
            cut = next((at for at in range(LONGEST - 5, 8, -1) if words[at - 1][-1] == ","), 20)
            yield " ".join(words[:cut])
            words = words[cut:]
        yield from [" ".join(words)] * bool(words)


def richest(texts, count):
    """In rounds of falling demands, so that any first part of the result is a good choice."""
    vocabulary, words = Model.open(shipped("models")).words.vocabulary, Words.of(texts)
    table = vocabulary.count_stems(words)[:, : vocabulary.first_pair]
    worth = np.append(np.zeros(len(vocabulary.pieces)), vocabulary.shares**0.5)
    seen, left = np.zeros(len(worth)), np.random.default_rng(0).permutation(len(texts))
    costs = words.lengths + 5.0
    while count > 0 and len(left):
        gains = (table[left] > 0) @ (worth / (seen + 3) ** 1.5) / costs[left]
        taken, fresh = [], set()
        for at in np.argsort(-gains)[:6000]:
            own = table.indices[table.indptr[left[at]] : table.indptr[left[at] + 1]]
            if (
                len(own)
                and (best := own[np.argmax(worth[own] / (seen[own] + 3) ** 1.5)]) not in fresh
            ):
                fresh.add(best)
                taken.append(at)
                seen[own] += 1
        yield from (texts[row] for row in left[taken[:count]])
        count, left = count - len(taken), np.delete(left, taken)


def translate_texts(translate, out, count, titles, corpus):
    sources = [*read_title_list(Path(titles)).titles]
    sources += (p.title.capitalize() for p in read_patents(*corpus))
    sources += (p.abstract for p in islice(read_patents(*corpus), 0, None, 4))
    texts = [
        text
        for text in dict.fromkeys(c for s in sources for c in clauses(s))
        if text.count(" ") > 1
    ]
    done = gzip.decompress(out.read_bytes()).count(b"\n") if out.exists() else 0
    for batch in batched(islice(richest(texts, count), done, None), 2000, strict=False):
        pairs = zip(batch, translate(batch), strict=True)
        lines = "".join(f"{english}\t{' '.join(foreign.split())}\n" for english, foreign in pairs)
        with gzip.open(out, "at", encoding="utf-8") as file:
            file.write(lines)


def translate_patents(translate, out, count, corpus):
    patents = list(islice(read_patents(*corpus), count))
    texts = list({c for p in patents for part in (p.title, p.abstract) for c in clauses(part)})
    table = dict(zip(texts, translate(texts), strict=True))

    def translated(patent):
        title, abstract = (
            " ".join(table[c] for c in clauses(p)) for p in (patent.title, patent.abstract)
        )
        return replace(patent, title=title, abstract=abstract, claims=(), description="")

    out.write_bytes(b"".join(json_line(translated(patent)) for patent in patents))


if __name__ == "__main__":
    language, out, mode, count, *files = sys.argv[1:]
    if mode == "--texts":
        translate_texts(translator(language), Path(out), int(count), files[0], files[1:])
    else:
        translate_patents(translator(language), Path(out), int(count), files)
