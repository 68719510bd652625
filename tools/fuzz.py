"""Fuzz the parsers with atheris. A traceback, a hang or too much memory ends the run.

python tools/fuzz.py TARGET SEED_FOLDER -max_total_time=60 -timeout=5 -rss_limit_mb=1500
"""

import io
import os
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["examiner_app"]):
    from examiner_app.domain.claim_tree import claim_tree, numbers_in
    from examiner_app.domain.claims import split_claims
    from examiner_app.domain.errors import InputError
    from examiner_app.domain.numbers import parse_id
    from examiner_app.domain.passages import passages_of
    from examiner_app.domain.patent import Patent
    from examiner_app.domain.printed import find_symbols, fixed_width_ipc, repair_symbol
    from examiner_app.domain.references import rules_in_note, rules_in_references
    from examiner_app.domain.symbol import parse_symbol, parse_symbols
    from examiner_app.own_schemes.rules import parse_rule
    from examiner_app.readers import json_records, web_pages, word  # noqa: F401
    from examiner_app.readers.aps import read_aps
    from examiner_app.readers.formats import Reader
    from examiner_app.readers.segmenter import read_text
    from examiner_app.workspace.csv_import import read_decisions

from examiner_app import Classifier

FOLDER = tempfile.TemporaryDirectory()
os.environ["EXAMINER_HOME"] = FOLDER.name


def symbols(text):
    for parse in (find_symbols, repair_symbol, fixed_width_ipc, parse_id, numbers_in):
        parse(text)
    parse_symbols(text)


@cache
def starter_scheme():
    return Classifier.starter().scheme


def rules(text):
    scheme = starter_scheme()
    for parse in (rules_in_note, rules_in_references):
        list(parse(scheme, scheme.nodes["H01M10/613"], text))
    parse_rule(text)


def decisions(text):
    (file := Path(FOLDER.name) / "decisions.csv").write_text(text, "utf-8")
    read_decisions(file, parse_symbol, {})


def files(text):
    for found in Reader().read_characters(io.StringIO(text, None), "file"):
        if isinstance(found, Patent):
            passages_of(found)


TARGETS = {
    "symbols": symbols,
    "claims": lambda text: claim_tree(split_claims(text)),
    "segmenter": lambda text: passages_of(read_text(text)),
    "aps": lambda text: list(read_aps(io.StringIO(text), "file")),
    "rules": rules,
    "decisions": decisions,
    "files": files,
}

if __name__ == "__main__":
    target = TARGETS[sys.argv.pop(1)]

    def run(content):
        with suppress(InputError):
            target(content.decode(errors="ignore"))

    atheris.Setup(sys.argv, run)
    atheris.Fuzz()
