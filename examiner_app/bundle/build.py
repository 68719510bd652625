"""Make a bundle from weights, a scheme and labelled patents."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from examiner_app.bundle.bundle import label_index
from examiner_app.bundle.places import write_places
from examiner_app.bundle.schemes import (
    CHANGES,
    load_changes,
    load_scheme,
    save_changes,
    save_scheme,
    starter_scheme,
)
from examiner_app.bundle.segments import SegmentWriter, patents_of, segments_in
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.revisions import Change, changes_between, summarise
from examiner_app.domain.scheme import Scheme
from examiner_app.encoders.model import Model
from examiner_app.locations import bundle_in_use, default_bundle, shipped
from examiner_app.readers.definitions import Definition, read_definitions
from examiner_app.readers.files import noting_bad_documents, read_patents, summarise_faults
from examiner_app.readers.title_list import read_title_list
from examiner_app.store.columns import Columns
from examiner_app.store.folder import STAGES, Sealed, facts_of, link_tree, open_sealed, write_sealed

FilePath = str | Path


@dataclass
class Contents:
    """What goes into a bundle."""

    scheme: Scheme
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    patents: Iterable[Patent] | None = None
    older: Scheme | None = None
    changes: Sequence[Change] = ()
    """Up to the older scheme."""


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
    """Build, and return sentences on what was built. Called again, it resumes.

    Without `out`, the user's default bundle is updated: it keeps the parts that are not given.
    """
    path, faults, report = Path(out or default_bundle()), list[str](), []
    weights = Model.open(Path(model or shipped("models")))
    with write_sealed(path, "bundle") as draft, tempfile.TemporaryDirectory() as downloads:
        contents = Contents(starter_scheme(weights.labels))
        if out is None and (earlier := bundle_in_use()):
            try:
                contents = _contents_of(sealed := _open_for_cpc(earlier), contents)
                if sealed.facts.get("trained_here") and not model:
                    model = sealed.content / "model"
                    weights = Model.load(sealed.facts["model"], Columns(model))
                    if not contents.scheme.official:
                        contents.scheme = starter_scheme(weights.labels)
            except BundleError:
                report.append("The earlier bundle was unreadable, so nothing of it was kept.")
        if download_from:
            from examiner_app.readers.download import download_scheme

            download = download_scheme(Path(downloads), download_from, progress)
            scheme, definitions = download.title_list, definitions or download.definitions
        if scheme:
            _change_scheme(contents, read_title_list(Path(scheme), progress))
        if definitions:
            if not contents.scheme.official:
                raise InputError("Definitions need the scheme's title list too.")
            contents.definitions = read_definitions(Path(definitions), progress)
        if older_scheme:
            contents.older = read_title_list(Path(older_scheme), progress)
        if corpus:
            contents.patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        draft.facts.update(
            write_contents(Columns(draft.content), weights, contents, path / STAGES, progress)
        )
        draft.facts["trained_here"] = bool(model)
        progress("Sealing the bundle", 0, 0)
    return [*report, *draft.facts["report"], *summarise_faults(faults)]


def extend_bundle(
    out: FilePath | None, corpus: Sequence[FilePath], progress: Progress = silent
) -> list[str]:
    """Add patents to a bundle, by default the one in use. What it holds is not indexed again."""
    if not (source := Path(out) if out else bundle_in_use()):
        return build_bundle(corpus=corpus, progress=progress)
    path, faults = Path(out or default_bundle()), list[str]()
    facts_of(source, "bundle")
    with write_sealed(path, "bundle") as draft:
        sealed = _open_for_cpc(source)
        old, new = Columns(sealed.content), Columns(draft.content)
        link_tree(old.path, new.path)
        shutil.rmtree(new.path / "corpus", ignore_errors=True)
        placer = SymbolPlacer(load_scheme(old / "scheme", sealed.facts))
        writer = SegmentWriter(
            Model.load(sealed.facts["model"], old / "model"), placer, path / STAGES, progress
        )
        patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        report = writer.write(new / "corpus", patents, segments_in(old / "corpus"))
        draft.facts.update(sealed.facts, report=report)
    return [*report, *summarise_faults(faults)]


def write_contents(
    folder: Columns, model: Model, contents: Contents, stages: Path, progress: Progress
) -> dict[str, Any]:
    """Return the manifest's facts."""
    scheme, older, changes = contents.scheme, contents.older, list(contents.changes)
    groups, defined = scheme.assignable.sum(), len(contents.definitions)
    report = [f"CPC release {scheme.release}: {groups:,} groups, {defined:,} definitions."]
    if older and older.official and older.release < scheme.release:
        latest = list(changes_between(older, scheme))
        noted = {
            (change.kind, change.symbol) for change in changes if change.release > older.release
        }
        changes += [change for change in latest if (change.kind, change.symbol) not in noted]
        report.append(f"Since {older.release}: {summarise(latest)}.")
    # The corpus comes first: it is the input most likely to hold a mistake.
    if contents.patents is not None:
        writer = SegmentWriter(model, SymbolPlacer(scheme, older), stages, progress)
        report += writer.write(folder / "corpus", contents.patents)
    shutil.copytree(model.folder.path, folder.path / "model", copy_function=shutil.copyfile)
    save_changes(folder.path / CHANGES, changes)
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


def _change_scheme(contents: Contents, scheme: Scheme) -> None:
    """Definitions belong to one release, and changes to the releases up to this one."""
    if contents.scheme.release != scheme.release or not contents.scheme.official:
        contents.definitions = {}
    contents.changes = [change for change in contents.changes if change.release <= scheme.release]
    contents.older, contents.scheme = contents.scheme, scheme


def _open_for_cpc(path: Path) -> Sealed:
    if "own" in (sealed := open_sealed(path, "bundle")).facts:
        raise BundleError(f"{path} is a bundle for a scheme of your own, not for the CPC.")
    return sealed


def _contents_of(sealed: Sealed, starter: Contents) -> Contents:
    folder, contents = Columns(sealed.content), starter
    if sealed.facts["official"]:
        contents = Contents(
            load_scheme(folder / "scheme", sealed.facts),
            changes=load_changes(folder.path / CHANGES),
        )
        wording = map((folder / "places").texts, ("covers", "excludes"))
        texts = zip(contents.scheme.symbols, *wording, strict=True)
        contents.definitions = {symbol: Definition(*text) for symbol, *text in texts if any(text)}
    if segments := segments_in(folder / "corpus"):
        contents.patents = patents_of(segments)
    return contents
