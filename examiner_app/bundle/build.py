"""Make a bundle from weights, a scheme and labelled patents."""

import gzip
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from examiner_app.bundle.bundle import label_index
from examiner_app.bundle.corpus import CorpusBuilder
from examiner_app.bundle.places import write_places
from examiner_app.bundle.schemes import load_scheme, save_scheme, starter_scheme
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.scheme import Scheme
from examiner_app.encoders.model import Model
from examiner_app.locations import default_bundle, shipped
from examiner_app.readers.definitions import Definition, read_definitions
from examiner_app.readers.files import noting_bad_documents, read_patents, summarise_faults
from examiner_app.readers.json_lines import json_line
from examiner_app.readers.title_list import read_title_list
from examiner_app.store.columns import Columns
from examiner_app.store.folder import MANIFEST, open_sealed, write_sealed

_PATENTS = "patents.jsonl.gz"

FilePath = str | Path


@dataclass
class Contents:
    """What goes into a bundle."""

    scheme: Scheme
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    patents: Iterable[Patent] | None = None
    older: Scheme | None = None


def build_bundle(
    out: FilePath | None = None,
    *,
    scheme: FilePath | None = None,
    download_from: str | None = None,
    definitions: FilePath | None = None,
    corpus: Sequence[FilePath] = (),
    older_scheme: FilePath | None = None,
    model: FilePath | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Build, and return sentences on what was built.

    Without `out`, the user's default bundle is updated: it keeps the parts that are not given.
    """
    weights = Model.open(Path(model or shipped("models")))
    path, faults = Path(out or default_bundle()), list[str]()
    with write_sealed(path, "bundle") as draft, tempfile.TemporaryDirectory() as downloads:
        contents, report = Contents(starter_scheme(weights.labels)), []
        if out is None and (path / MANIFEST).exists():
            try:
                contents = _contents_of(path, contents)
            except BundleError:
                report.append("The earlier bundle was unreadable, so nothing of it was kept.")
        if download_from:
            from examiner_app.readers.download import download_scheme

            download = download_scheme(Path(downloads), download_from, progress)
            scheme, definitions = download.title_list, definitions or download.definitions
        if scheme:
            contents.older, contents.scheme = (
                contents.scheme,
                read_title_list(Path(scheme), progress),
            )
            if contents.older.release != contents.scheme.release or not contents.older.official:
                contents.definitions = {}
        if definitions:
            if not contents.scheme.official:
                raise InputError("Definitions need the scheme's title list too.")
            contents.definitions = read_definitions(Path(definitions), progress)
        if older_scheme:
            contents.older = read_title_list(Path(older_scheme), progress)
        if corpus:
            contents.patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        draft.facts.update(write_contents(Columns(draft.content), weights, contents, progress))
        report += [*draft.facts["report"], *summarise_faults(faults)]
        progress("Sealing the bundle", 0, 0)
    return report


def write_contents(
    folder: Columns, model: Model, contents: Contents, progress: Progress
) -> dict[str, Any]:
    """Return the manifest's facts."""
    scheme = contents.scheme
    report = [
        f"CPC release {scheme.release}: {scheme.assignable.sum():,} groups, "
        f"{len(contents.definitions):,} definitions."
    ]
    # The corpus comes first: it is the input most likely to hold a mistake.
    if contents.patents is not None:
        placer = SymbolPlacer(scheme, contents.older)
        report += _write_corpus(folder / "corpus", model, placer, contents.patents, progress)
    shutil.copytree(model.folder.path, folder.path / "model", copy_function=shutil.copyfile)
    usage, vectors = (
        model.labels.usage_in(scheme),
        model.labels.vectors_in(scheme, model.words, progress),
    )
    folder.put(usage=usage)
    vectors.save(folder / "labels")
    label_index(scheme, vectors, usage).build_graph(
        folder.path / "labels.hnsw", "Linking the labels", progress
    )
    if scheme.official:
        write_places(
            folder / "places", scheme, contents.definitions, model.words.vocabulary, progress
        )
    return {"model": model.name, "report": report, **save_scheme(folder / "scheme", scheme)}


def _write_corpus(
    folder: Columns,
    model: Model,
    placer: SymbolPlacer,
    patents: Iterable[Patent],
    progress: Progress,
) -> list[str]:
    builder = CorpusBuilder(model, placer, folder.path / "text")

    # Kept so that a later release or model can index the same patents again.
    with gzip.open(folder.path / _PATENTS, "wb", compresslevel=1) as kept:

        def keeping() -> Iterator[Patent]:
            for patent in patents:
                kept.write(json_line(patent))
                yield patent

        builder.add(keeping(), progress)
    if not (corpus := builder.corpus()):
        raise InputError("No patent in the corpus has both text and a CPC group of this scheme.")
    corpus.save(folder, progress)
    left_out = (
        f"{builder.unlabelled:,} without text or a group, and {builder.repeated:,} repeats left out"
    )
    return [f"{len(corpus):,} labelled patents ({left_out}).", placer.describe()]


def _contents_of(path: Path, starter: Contents) -> Contents:
    sealed = open_sealed(path, "bundle")
    folder, contents = Columns(sealed.content), starter
    if sealed.facts["official"]:
        contents = Contents(load_scheme(folder / "scheme", sealed.facts))
        covers, excludes = (
            (folder / "places").texts("covers"),
            (folder / "places").texts("excludes"),
        )
        texts = zip(contents.scheme.symbols, covers, excludes, strict=True)
        contents.definitions = {symbol: Definition(*text) for symbol, *text in texts if any(text)}
    if (folder / "corpus").exists():
        contents.patents = read_patents(folder.path / "corpus" / _PATENTS)
    return contents
