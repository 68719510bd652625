"""Make a bundle from weights, a scheme and labelled patents."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from examiner_app.artifacts.bundle import is_own_scheme, label_index
from examiner_app.artifacts.guidance import describe_match, guidance_for, xml_of
from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.schemes import (
    CHANGES,
    load_changes,
    load_scheme,
    save_changes,
    save_scheme,
    starter_scheme,
)
from examiner_app.artifacts.segments import SegmentWriter, count_patents, patent_files
from examiner_app.artifacts.title_index import write_title_index
from examiner_app.artifacts.training_record import MOVES, load_moves, moves_between, save_moves
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.guidance import SchemeXml, Topic
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import Moves, SymbolPlacer
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.revisions import Change, changes_between, summarise, survivors_in
from examiner_app.domain.scheme import Scheme
from examiner_app.readers.definitions import Definition, read_definitions
from examiner_app.readers.files import noting_bad_documents, read_patents, summarise_faults
from examiner_app.readers.scheme_xml import read_scheme_xml
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import (
    REPLACED,
    STAGES,
    ArtifactFolder,
    content_folders,
    current_content,
    inspect_artifact,
    link_tree,
    metadata_of,
    open_artifact,
    switch_back,
    write_artifact,
)
from examiner_app.storage.locations import bundle_in_use, default_bundle, shipped

FilePath = str | Path
_ORIGIN = ("fine_tuned_from", "own_weights")


@dataclass
class Contents:
    """What goes into a bundle."""

    scheme: Scheme
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    patents: Iterable[Patent] | None = None
    older: Scheme | None = None
    changes: Sequence[Change] = ()
    """Up to the older scheme."""
    moves: Moves = field(default_factory=Moves)
    xml: SchemeXml | None = None


def build_bundle(
    out: FilePath | None = None,
    *,
    scheme: FilePath | None = None,
    download_from: str | None = None,
    definitions: FilePath | None = None,
    scheme_xml: FilePath | None = None,
    corpus: Sequence[FilePath] = (),
    older_scheme: FilePath | None = None,
    model: FilePath | None = None,
    update: bool = False,
    progress: Progress = silent,
) -> list[str]:
    """Build, and return sentences on what was built. Called again, it resumes.

    Without `out`, the user's default bundle is updated: it keeps the parts that are not given.
    With `update`, so is the one in `out`.
    """
    path, faults, report = Path(out or default_bundle()), list[str](), []
    weights = Model.open(Path(model or shipped("models")))
    with write_artifact(path, "bundle") as draft, tempfile.TemporaryDirectory() as downloads:
        contents = Contents(starter_scheme(weights.labels))
        damaged = _damaged_content(path, draft)
        earlier = (damaged or _earlier_bundle()) if out is None else None
        if earlier := open_for_cpc(path) if update else earlier:
            contents = contents_of(earlier, contents)
            if earlier.facts.get("trained_here") and earlier.is_intact("model/") and not model:
                model = earlier.content / "model"
                draft.facts.update({n: v for n, v in earlier.facts.items() if n in _ORIGIN})
                weights = Model.load(earlier.facts["model"], ArrayStore(model))
                if not contents.scheme.official:
                    contents.scheme = starter_scheme(weights.labels)
        if download_from:
            from examiner_app.readers.download import download_scheme

            download = download_scheme(Path(downloads), download_from, progress)
            scheme, definitions = download.title_list, definitions or download.definitions
            scheme_xml = scheme_xml or download.scheme_xml
        if scheme:
            _change_scheme(contents, read_title_list(Path(scheme), progress))
        if (definitions or scheme_xml) and not contents.scheme.official:
            raise InputError("Definitions and the scheme XML need the scheme's title list too.")
        if scheme_xml:
            contents.xml = read_scheme_xml(Path(scheme_xml), progress)
        if definitions:
            contents.definitions = read_definitions(Path(definitions), progress)
        if older_scheme:
            contents.older = read_title_list(Path(older_scheme), progress)
        if corpus:
            contents.patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        draft.facts.update(
            write_contents(ArrayStore(draft.content), weights, contents, path / STAGES, progress)
        )
        draft.facts["trained_here"] = bool(model)
        progress("Sealing the bundle", 0, 0)
        if damaged:
            link_tree(damaged.content, aside := _new_archive(path))
            report.append(
                f"The earlier bundle was damaged, and is now in {aside}. "
                + ("Its undamaged parts were carried over." if earlier else "")
            )
        elif (corpus or (out and not update)) and (current := current_content(path)):
            report += _archive_patents(path, ArrayStore(path / current / "corpus"))
    return [*report, *draft.facts["report"], *summarise_faults(faults)]


def undo_build(out: FilePath | None = None) -> list[str]:
    """Go back to the bundle as it was before the last build, or forward again."""
    switch_back(path := Path(out or default_bundle()))
    return ["The bundle is as it was before:", *metadata_of(path, "bundle").get("report", ())]


def extend_bundle(
    out: FilePath | None, corpus: Sequence[FilePath], progress: Progress = silent
) -> list[str]:
    """Add patents to a bundle, by default the one in use. What it holds is not indexed again."""
    if not (source := Path(out) if out else bundle_in_use()):
        return build_bundle(corpus=corpus, progress=progress)
    path, faults = Path(out or default_bundle()), list[str]()
    metadata_of(source, "bundle")
    with write_artifact(path, "bundle") as draft:
        artifact = open_for_cpc(source)
        old, new = ArrayStore(artifact.content), ArrayStore(draft.content)
        link_tree(old.path, new.path, without="corpus")
        moves = survivors_in(load_changes(old.path / CHANGES)) | load_moves(old.path / MOVES)
        placer = SymbolPlacer(load_scheme(old / "scheme", artifact.facts), moves)
        writer = SegmentWriter(
            Model.load(artifact.facts["model"], old / "model"), placer, path / STAGES, progress
        )
        patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        report = writer.write(new / "corpus", patents, old / "corpus")
        draft.facts.update(artifact.facts, report=report)
    return [*report, *summarise_faults(faults)]


def write_contents(
    folder: ArrayStore, model: Model, contents: Contents, stages: Path, progress: Progress
) -> dict[str, Any]:
    """Return the manifest's facts."""
    scheme, older, changes = contents.scheme, contents.older, list(contents.changes)
    groups, defined = scheme.assignable.sum(), len(contents.definitions)
    report = [f"CPC release {scheme.release}: {groups:,} groups, {defined:,} definitions."]
    guidance = None
    if contents.xml or contents.definitions:
        progress("Placing the notes", 0, 0)
        guidance = guidance_for(scheme, contents.xml, contents.definitions)
        report += describe_match(scheme, guidance)
    if older and older.official and older.release < scheme.release:
        latest = list(changes_between(older, scheme))
        noted = {
            (change.kind, change.symbol) for change in changes if change.release > older.release
        }
        changes += [change for change in latest if (change.kind, change.symbol) not in noted]
        report.append(f"Since {older.release}: {summarise(latest)}.")
    progress("Matching the releases", 0, 0)
    moves = (survivors_in(changes) | contents.moves).gone_from(scheme)
    moves |= moves_between(older, scheme).gone_from(scheme) | model.record.moves_to(scheme)
    labels = PlacedLabels(model.labels, scheme, moves)
    if labels.moved:
        report.append(
            f"The model was trained on release {model.labels.release}. What it learned follows "
            f"{counted(labels.moved, 'place')} to a new symbol."
        )
    # The corpus comes first: it is the input most likely to hold a mistake.
    if contents.patents is not None:
        placer = SymbolPlacer(scheme, moves)
        writer = SegmentWriter(model, placer, stages, progress)
        report += writer.write(folder / "corpus", contents.patents)
    model.folder.path.copy(folder.path / "model")
    save_changes(folder.path / CHANGES, changes)
    save_moves(folder.path / MOVES, moves)
    usage, vectors = labels.usage(), labels.vectors(model.words, progress)
    folder.put(usage=usage)
    vectors.save(folder / "labels")
    label_index(scheme, vectors, usage).build_graph(
        folder.path / "labels.hnsw", "Linking the labels", progress
    )
    if scheme.official:
        write_title_index(
            folder / "places", scheme, contents.definitions, model.words.vocabulary, progress
        )
    facts = save_scheme(folder / "scheme", replace(scheme, guidance=guidance))
    return {"model": model.name, "report": report, **facts}


def _change_scheme(contents: Contents, scheme: Scheme) -> None:
    """Definitions belong to one release, and changes to the releases up to this one."""
    if contents.scheme.release != scheme.release or not contents.scheme.official:
        contents.definitions = {}
    contents.changes = [change for change in contents.changes if change.release <= scheme.release]
    contents.older, contents.scheme = contents.scheme, scheme


def open_for_cpc(path: Path) -> ArtifactFolder:
    if is_own_scheme((artifact := open_artifact(path, "bundle")).facts):
        raise BundleError(f"{path} is a bundle for a scheme of your own, not for the CPC.")
    return artifact


def _earlier_bundle() -> ArtifactFolder | None:
    """An office's bundle that cannot be read stops the build, whose result would hide it."""
    return open_for_cpc(path) if (path := bundle_in_use()) else None


def _damaged_content(path: Path, draft: ArtifactFolder) -> ArtifactFolder | None:
    try:
        artifact = inspect_artifact(path, "bundle")
    except BundleError:
        named = path / (current_content(path) or "")
        folders = [folder for folder in content_folders(path) if folder != draft.content]
        return ArtifactFolder(named if named in folders else folders[0], {}) if folders else None
    return artifact if artifact.damaged and artifact.content.is_dir() else None


def contents_of(artifact: ArtifactFolder, contents: Contents) -> Contents:
    """The parts that are whole."""
    folder = ArrayStore(artifact.content)
    if artifact.facts.get("official") and artifact.is_intact("scheme/"):
        contents = Contents(load_scheme(folder / "scheme", artifact.facts))
        contents.xml, guidance = xml_of(contents.scheme), contents.scheme.guidance
        if artifact.is_intact(CHANGES):
            contents.changes = load_changes(folder.path / CHANGES)
        if artifact.is_intact(MOVES):
            contents.moves = load_moves(folder.path / MOVES)
        if artifact.is_intact("places/covers", "places/excludes"):
            wording = [*map((folder / "places").texts, ("covers", "excludes"))]
            if guidance:
                wording += guidance.texts[Topic.SPECIAL_RULES], guidance.texts[Topic.GLOSSARY]
            texts = zip(contents.scheme.symbols, *wording, strict=True)
            contents.definitions = {s: Definition(*text) for s, *text in texts if any(text)}
    files = patent_files(folder / "corpus")
    if artifact.damaged or not artifact.facts:
        files = list(filter(_is_whole_gzip, files))
    if files:
        contents.patents = read_patents(*files)
    return contents


def _is_whole_gzip(file: Path) -> bool:
    with suppress(OSError, EOFError, zlib.error), gzip.open(file) as stream:
        return stream.seek(0, os.SEEK_END) > 0
    return False


def _archive_patents(path: Path, corpus: ArrayStore) -> list[str]:
    """Later builds drop the previous one, but never these."""
    if not (files := patent_files(corpus)):
        return []
    (archive := _new_archive(path)).mkdir(parents=True)
    for number, file in enumerate(files):
        file.copy(archive / f"patents-{number:04}.jsonl.gz")
    count = count_patents(corpus)
    return [
        f"This replaced the bundle's {counted(count, 'patent')}. `examiner build --undo` goes "
        f"back, and they stay in {archive}."
    ]


def _new_archive(path: Path) -> Path:
    return path / REPLACED / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
