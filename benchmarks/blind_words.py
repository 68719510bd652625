"""A words view that knows nothing of the clean-energy benchmark, as with a truly new scheme."""

import shutil
from contextlib import closing

from rig import DATA, DEFINITIONS, SCHEME, TRAIN, WORK

from examiner_app import Settings, read_patents
from examiner_app.artifacts.model import Model
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import silent
from examiner_app.domain.scheme import Scheme
from examiner_app.readers.definitions import read_definitions
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.device import Device
from examiner_app.training.example_store import ExampleStore, StoreWriter
from examiner_app.training.stages import Stages, assemble

FOLDER = WORK / "blind"


def blind_model():
    """Trained without section Y, and without the benchmark's dev and test patents."""
    if found := sorted(FOLDER.glob("model-" + "?" * 12)):
        return Model.load("blind", ArrayStore(found[0]))
    cpc = read_title_list(SCHEME)
    end = cpc.nodes["Y"]
    scheme = Scheme(
        cpc.release, cpc.symbols[:end], cpc.parents[:end], cpc.titles[:end], cpc.references[:end]
    )
    definitions = {s: text for s, text in read_definitions(DEFINITIONS).items() if s[0] != "Y"}
    held_out = read_patents(
        *(DATA / f"weak/clean-energy-{name}.jsonl.gz" for name in ("dev", "test"))
    )
    keys = {key for patent in held_out for key in patent.keys}
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    with closing(StoreWriter(FOLDER, SymbolPlacer(scheme), [], silent)) as writer:
        writer.add(p for p in read_patents(*TRAIN) if keys.isdisjoint(p.keys))
        writer.find_near_duplicates()
    stages = Stages(ExampleStore(FOLDER, scheme), definitions, Settings(), Device(), FOLDER, silent)
    return assemble(FOLDER, {"words": stages.words()})


if __name__ == "__main__":
    blind_model()
