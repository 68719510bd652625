"""A words view that knows nothing of the clean-energy benchmark, as with a truly new scheme."""

from dataclasses import replace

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
from examiner_app.training.examples import Examples
from examiner_app.training.stages import assemble, train_views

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
    examples = Examples.of(
        (p for p in read_patents(*TRAIN) if keys.isdisjoint(p.keys)), SymbolPlacer(scheme)
    ).with_near_duplicates(silent)
    settings = replace(Settings(), graph_epochs=0, transformer_patents=0)
    return assemble(FOLDER, train_views(examples, definitions, settings, Device(), FOLDER, silent))


if __name__ == "__main__":
    blind_model()
