"""Train every view and the ranker, and seal them as a model.

The ranker must learn from patents that the views have not seen, and the views should see every
patent. So new views are trained twice: first without some patents, which the ranker is fitted on,
and then for good. The dev patents calibrate the result.
"""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from uuid import uuid4

from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.training_record import moves_between
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import Moves, SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.ltr.ranker import Ranker
from examiner_app.readers.definitions import read_definitions
from examiner_app.readers.files import (
    files_in,
    noting_bad_documents,
    read_patents,
    summarise_faults,
)
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import (
    check_replaceable,
    metadata_of,
    stage,
    write_artifact,
)
from examiner_app.storage.locations import mark_as_output
from examiner_app.text.device import Device
from examiner_app.training.conditions import conditions_for
from examiner_app.training.example_store import DECISION_EMPHASIS, ExampleStore, Split, StoreWriter
from examiner_app.training.examples import Examples, kinds_like
from examiner_app.training.ranking_stages import RankingStages
from examiner_app.training.settings import Settings
from examiner_app.training.stages import Stages, assemble, digest, remove_stages
from examiner_app.training.word_data import Start

MIN_PATENTS = 100
DEV_PATENTS = 3000

FilePath = str | Path


def train_model(
    out: FilePath,
    *,
    scheme: FilePath,
    corpus: Sequence[FilePath],
    definitions: FilePath | None = None,
    dev: FilePath | Sequence[FilePath] | None = None,
    older_scheme: FilePath | None = None,
    decisions: Iterable[Patent] = (),
    settings: Settings | None = None,
    work: FilePath | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Train, and return sentences on what was trained. Called again, it resumes."""
    out, settings, device = Path(out).resolve(), settings or Settings(), Device()
    check_replaceable(out, "model")
    if not (settings.ranker_patents or settings.start_from):
        raise InputError("A new ranker needs patents. Give more than 0, or a model to start from.")
    earlier, release = _earlier_model(settings), read_title_list(Path(scheme), progress)
    moves = moves_between(read_title_list(Path(older_scheme)) if older_scheme else None, release)
    start = None
    if earlier:
        moves |= earlier.record.moves_to(release)
        start = Start(earlier, PlacedLabels(earlier.labels, release, moves))
    moves = Moves(moves.gone_from(release).successors)  # carrying to ancestors measured worse
    defined = read_definitions(Path(definitions), progress) if definitions else {}
    dev_files = [dev] if isinstance(dev, str | Path) else list(dev or ())
    dev_examples = Examples.of(read_patents(*dev_files), SymbolPlacer(release, moves))
    in_dev = {key for patent in dev_examples.patents for key in patent.keys}
    decided = Examples.of(decisions, SymbolPlacer(release, moves)).patents
    decided = [patent for patent in decided if in_dev.isdisjoint(patent.keys)]

    def fill(folder: ArrayStore, _: Path) -> None:
        placer, faults = SymbolPlacer(release, moves), list[str]()
        known = in_dev | {key for patent in decided for key in patent.keys}
        patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        records = [earlier.record] if earlier else []
        with closing(StoreWriter(folder.path, placer, records, progress)) as writer:
            writer.add(decided, DECISION_EMPHASIS)
            writer.add(patent for patent in patents if known.isdisjoint(patent.keys))
            writer.find_near_duplicates()
            writer.hold_out(Split.DEV, 0 if dev_files else DEV_PATENTS, 0.1)
            writer.hold_out(Split.RANKER, settings.ranker_patents, 0.2)
        folder.put_texts("report", [placer.describe(), *summarise_faults(faults)])

    folder = Path(work) if work else out.with_name(f"{out.name}.checkpoints")
    mark_as_output(folder, 0o700)
    sources = _versions(corpus), decided, dev_examples.patents, release.symbols, moves
    key = digest(*sources, earlier and earlier.name, settings.ranker_patents)
    store = ExampleStore(stage(folder, "examples", key, fill), release)
    if not dev_files:
        dev_examples = store.of(Split.DEV).sample(DEV_PATENTS)
    if len(store.of(Split.TRAIN, Split.RANKER)) < MIN_PATENTS or not len(dev_examples):
        if not work:
            remove_stages(folder)
        raise InputError(
            f"Training needs {MIN_PATENTS} patents with groups of this scheme, "
            "and more to calibrate on."
        )
    store = replace(store, alike_kinds=kinds_like(dev_examples, store.kinds()))
    stages = Stages(store, defined, settings, device, folder, progress, start)
    parts, notes = _train_parts(stages, dev_examples, moves)
    patents = len(store if start else store.of(Split.TRAIN, Split.RANKER))
    with write_artifact(out, "model") as draft:
        for name, part in parts.items():
            part.copy(draft.content / name)
        name = f"{release.release}-{digest(*(part.name for part in parts.values()))[:8]}"
        names = {n: Path(getattr(settings, n)).name for n in ("encoder", "cross_encoder")}
        draft.facts.update(
            name=name,
            patents=patents,
            decisions=len(decided),
            settings=asdict(settings) | names | {"start_from": earlier.name if earlier else ""},
        )
    report = [
        f"Model {name}: {patents:,} patents, {len(decided):,} of them decided here; "
        f"calibrated on {len(dev_examples):,}.",
        *ArrayStore(store.folder).texts("report"),
        *notes,
        *device.notes,
    ]
    if not work:
        remove_stages(folder)
    return report


def _versions(sources: Sequence[FilePath]) -> list[object]:
    """The same as long as the files are. What a pipe brings may differ every time."""
    return [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime_ns)
        if file.is_file()
        else uuid4()
        for source in map(Path, sources)
        for file in (sorted(files_in(source)) if source.is_dir() else [source])
    ]


def _earlier_model(settings: Settings) -> Model | None:
    if not settings.start_from:
        return None
    path = Path(settings.start_from)
    trained = metadata_of(path, "model")["settings"]
    encoder, width = trained["encoder"], trained["width"]
    if (encoder, width) != (Path(settings.encoder).name, settings.width):
        raise InputError(
            f"The model in {path} grew from {encoder}, {width} wide. Start from it with the same."
        )
    return Model.open(path)


def _train_parts(stages: Stages, dev: Examples, moves: Moves) -> tuple[dict[str, Path], list[str]]:
    work, progress, device, start = stages.work, stages.progress, stages.device, stages.start
    # A model that is continued is not trained twice: its ranker's patents stay held out.
    final = stages if start else replace(stages, store=stages.store.of(Split.TRAIN, Split.RANKER))
    first = (
        stages
        if start
        else replace(stages, settings=replace(stages.settings, transformer_patents=0))
    )
    ranking = RankingStages(work, progress)
    if start:
        earlier = Ranker.load(start.model.folder / "ranker")
        ranking = RankingStages(work, progress, earlier, stages.data.coverage)

    partial_model = assemble(work, device.run(first.views))
    held_out = stages.store.of(Split.RANKER).sample(stages.settings.ranker_patents)
    network = ranking.network(
        partial_model.name,
        lambda: conditions_for(partial_model, stages.store, stages.definitions, work, progress),
        held_out,
    )
    parts = device.run(final.views)
    conditions = conditions_for(
        assemble(work, parts), final.store, stages.definitions, work, progress
    )
    parts, notes = ranking.finish(final, parts, conditions, network, dev)
    return parts | {"record": final.record(moves)}, notes
