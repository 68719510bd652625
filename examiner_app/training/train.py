"""Train every view and the ranker, and seal them as a model.

The ranker must learn from patents that the views have not seen, and the views should see every
patent. So the views are trained twice: first without some patents, which the ranker is
fitted on, and then for good. The dev patents calibrate the result.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.ltr.network import RankerNetwork
from examiner_app.readers.definitions import Definition, read_definitions
from examiner_app.readers.files import noting_bad_documents, read_patents, summarise_faults
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import (
    FORMAT,
    check_replaceable,
    metadata_of,
    stage,
    write_artifact,
)
from examiner_app.storage.locations import mark_as_output
from examiner_app.text.device import Device
from examiner_app.training.calibration import calibrate
from examiner_app.training.conditions import conditions_for
from examiner_app.training.examples import Examples, uniform_sample
from examiner_app.training.ranker import fit_ranker_network
from examiner_app.training.settings import Settings
from examiner_app.training.stages import assemble, digest, remove_stages, train_views

MIN_PATENTS = 100
DEV_PATENTS = 3000
DECISION_EMPHASIS = 3.0

FilePath = str | Path


def train_model(
    out: FilePath,
    *,
    scheme: FilePath,
    corpus: Sequence[FilePath],
    definitions: FilePath | None = None,
    dev: FilePath | None = None,
    older_scheme: FilePath | None = None,
    decisions: Iterable[Patent] = (),
    settings: Settings | None = None,
    work: FilePath | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Train, and return sentences on what was trained. Called again, it resumes."""
    out, settings, device = Path(out).resolve(), settings or Settings(), Device()
    check_replaceable(out, "model")
    earlier = _earlier_model(settings)
    placer = SymbolPlacer(
        read_title_list(Path(scheme), progress),
        read_title_list(Path(older_scheme)) if older_scheme else None,
    )
    defined = read_definitions(Path(definitions), progress) if definitions else {}
    decided = Examples.of(decisions, placer, DECISION_EMPHASIS)
    faults: list[str] = []
    patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
    kept = uniform_sample(patents, settings.max_patents, progress)
    examples = Examples.of(kept, placer).without(decided) + decided
    examples = examples.with_near_duplicates(progress)
    symbols = placer.describe()
    if dev:
        dev_examples = Examples.of(read_patents(dev), placer)
    else:
        examples, dev_examples = examples.hold_out(min(DEV_PATENTS, len(examples) // 10))
    examples = examples.without(dev_examples)
    if len(examples) < MIN_PATENTS or not len(dev_examples):
        raise InputError(
            f"Training needs {MIN_PATENTS} patents with groups of this scheme, "
            "and more to calibrate on."
        )
    examples = examples.compared_with(dev_examples)
    stages = Path(work) if work else out.with_name(f"{out.name}.checkpoints")
    mark_as_output(stages, 0o700)
    parts = device.run(
        lambda: _train_parts(examples, dev_examples, defined, settings, device, stages, progress)
    )
    with write_artifact(out, "model") as draft:
        for name, part in parts.items():
            part.copy(draft.content / name)
        name = f"{placer.scheme.release}-{digest(*(part.name for part in parts.values()))[:8]}"
        draft.facts.update(
            name=name,
            patents=len(examples),
            decisions=len(decided),
            settings=asdict(settings)
            | {"encoder": Path(settings.encoder).name, "start_from": earlier},
        )
    if not work:
        remove_stages(stages)
    return [
        f"Model {name}: {len(examples):,} patents, {len(decided):,} of them decided here; "
        f"calibrated on {len(dev_examples):,}.",
        symbols,
        *device.notes,
        *summarise_faults(faults),
    ]


def _earlier_model(settings: Settings) -> str:
    """The name of the model to start from, if any, once it is known to fit."""
    if not settings.start_from:
        return ""
    path = Path(settings.start_from)
    facts = metadata_of(path, "model")
    if not facts["settings"]["transformer_patents"]:
        raise InputError(f"The model in {path} has no transformer to start from.")
    encoder, width = facts["settings"]["encoder"], facts["settings"]["width"]
    if (encoder, width) != (Path(settings.encoder).name, settings.width):
        raise InputError(
            f"The model in {path} grew from {encoder}, {width} wide. Start from it with the same."
        )
    return str(facts["name"])


def _train_parts(
    examples: Examples,
    dev: Examples,
    definitions: Mapping[str, Definition],
    settings: Settings,
    device: Device,
    work: Path,
    progress: Progress,
) -> dict[str, Path]:
    rest, held_out = examples.hold_out(min(settings.ranker_patents, len(examples) // 5))
    partial_model = assemble(
        work,
        train_views(
            rest, definitions, replace(settings, transformer_patents=0), device, work, progress
        ),
    )

    def network(folder: ArrayStore, _: Path) -> None:
        fit_ranker_network(
            conditions_for(partial_model, rest, definitions, work, progress), held_out, progress
        ).save(folder)

    def ranker(folder: ArrayStore, _: Path) -> None:
        conditions = conditions_for(model, examples, definitions, work, progress)
        calibrate(conditions, RankerNetwork.load(ArrayStore(network_folder)), dev, progress).save(
            folder
        )

    network_folder = stage(work, "merit", digest(partial_model.name, held_out, FORMAT), network)
    parts = train_views(examples, definitions, settings, device, work, progress)
    model = assemble(work, parts)
    return parts | {
        "ranker": stage(work, "ranker", digest(model.name, network_folder.name, dev), ranker)
    }
