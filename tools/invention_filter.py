"""Fit resources/invention-words.tsv, which tells a description of an invention from other text.

    python tools/invention_filter.py generated.jsonl PATENTS...

GPT-2 writes the ordinary texts, and some informal accounts of inventions, into the first file if
that is not there. The fit is a logistic regression on which words a text holds.
"""

import json
import random
import sys
from pathlib import Path

ORDINARY = """This Lease Agreement is made between|The Tenant shall pay|Terms of Service. By using
|Privacy Policy. We collect|This Employment Contract|The Seller warrants that|The Borrower agrees
|Last Will and Testament of|The court held that|The plaintiff alleges|Section 4. The Secretary may
|Error 404|Page not found.|403 Forbidden|Internal Server Error|Access denied.|Service Unavailable
|Your session has expired|Sign in to your account|This site uses cookies|Please enable JavaScript
|Home About Contact Search|Traceback (most recent call last):|Warning: could not|Loading...
|Dear Sir or Madam,|Hi all, a reminder that|Dear customer, your order|Out of office:|Invoice No.
|Minutes of the meeting|Agenda:|Job description: We are hiring|Curriculum Vitae|Press release:
|The company reported quarterly|Shares fell on|The central bank|Police said on|The prime minister
|The election|The home team scored|Weather forecast:|Ingredients:|Preheat the oven|Menu: Starters
|Things to do in|Book your hotel|For sale: three-bedroom|Customer review: I bought|Buy now and save
|Once upon a time|She opened the door and|Chapter 1.|A poem about|Yesterday I went|The film follows
|The album was|He was born in|In the 18th century|The city is located|The species is found in
|The war ended when|Philosophers have argued|Students must submit|Course syllabus:|The museum
|Frequently asked questions|To reset your password|Installation: run|Changelog|Copyright notice.
|How to lose weight|Ask your doctor before|Gardening tips:|The train departs|Your insurance policy
|Tax returns must be|Our mission is to|Join us on Saturday|Shopping list:|Lorem ipsum dolor sit
|The applicant is notified that the fee|This Office action is in response|The planet orbits"""
INVENTIONS = """My invention is a device that|I have invented a new machine which|Our invention is a
|We propose a method of making|The idea is a mechanism that|This new tool consists of a"""
TEXTS_EACH = 32
WINDOWS = (3, 6, 12, 30, 70)
"""Lengths in words. Both kinds are cut alike, so that length tells nothing."""
MIN_TEXTS = 4


def generate(path):
    import torch
    from transformers import pipeline

    torch.manual_seed(0)
    write = pipeline("text-generation", "openai-community/gpt2", dtype=torch.bfloat16)
    with path.open("w") as file:
        for invention, prompts in enumerate((ORDINARY, INVENTIONS)):
            for prompt in map(str.strip, prompts.split("|")):
                options = {"max_new_tokens": 90, "num_return_sequences": TEXTS_EACH, "top_p": 0.95}
                for result in write(prompt, do_sample=True, temperature=1.0, **options):
                    record = {"text": result["generated_text"], "invention": bool(invention)}
                    print(json.dumps(record), file=file, flush=True)


def fit(generated, sources):
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    from examiner_app import read_patents
    from examiner_app.domain.passages import passages_of
    from examiner_app.storage.locations import shipped
    from examiner_app.text.words import words_of

    rng, examples = random.Random(0), []

    def add(text, invention, sizes):
        words = [word for word in words_of(text) if word.isalpha()]
        for size in sizes:
            start = rng.choice([0, rng.randrange(max(len(words) - size, 1))])
            examples.append((words[start : start + size], invention))

    for record in map(json.loads, generated.read_text().splitlines()):
        add(record["text"], record["invention"], WINDOWS * 2)
    for patent in read_patents(*sources):
        if passages := passages_of(patent):
            add(rng.choice(passages).text, True, [rng.choice(WINDOWS)])
    texts, truth = zip(*examples, strict=True)
    counter = CountVectorizer(analyzer=list, binary=True, min_df=MIN_TEXTS)
    sizes = np.array([max(len(set(words)), 1) for words in texts])
    table = counter.fit_transform(texts).multiply(sizes[:, None] ** -0.5).tocsr()
    model = LogisticRegression(alpha=0.25, class_weight="balanced", max_iter=500).fit(table, truth)
    weights = {"": model.intercept_[0]} | {
        word: weight
        for word, weight in zip(counter.get_feature_names_out(), model.coef_[0], strict=True)
        if np.abs(weight) >= 0.2
    }
    lines = "".join(f"{word}\t{weight:.1f}\n" for word, weight in weights.items())
    (shipped("resources") / "invention-words.tsv").write_text(lines, "utf-8")


if __name__ == "__main__":
    if not (generated_texts := Path(sys.argv[1])).exists():
        generate(generated_texts)
    fit(generated_texts, sys.argv[2:])
