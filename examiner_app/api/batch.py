"""Classify a great many patents into a folder of parts, here or on a Dask cluster."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import xxhash

from examiner_app.api.classifier import Classifier
from examiner_app.classify.streaming import batches
from examiner_app.classify.writers import WRITERS
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import Request
from examiner_app.readers.json_lines import json_line
from examiner_app.storage.artifact_folder import REPLACED
from examiner_app.storage.atomic import replacing
from examiner_app.storage.locations import OUTPUT_PART, bundle_in_use, mark_as_output
from examiner_app.workspace.learner import Learner
from examiner_app.workspace.workspace import Workspace

PART_PATENTS = 512
_EDITION = 3
"""Raised when the same bundle comes to give other results, so that no run mixes the two."""
_OPENING = threading.Lock()

Parts = Iterator[tuple[Path, list[Patent]]]


@dataclass(frozen=True)
class _Task:
    bundle: Path | None
    bundle_name: str
    request: Request
    form: str
    state: str
    """A hash of what else decides the results, such as the finished patents that vote."""
    by_claim: bool

    @property
    def key(self) -> bytes:
        only = sorted(self.request.only or ())
        request = replace(self.request, only=None)
        return repr((self.bundle_name, request, only, self.state, self.by_claim, _EDITION)).encode()

    def __call__(self, patents: list[Patent]) -> str:
        with _OPENING:
            classifier = _open(self.bundle, self.bundle_name)
        return self.done_by(classifier, patents)

    def done_by(self, classifier: Classifier, patents: list[Patent]) -> str:
        results, text = classifier.rank_many(patents, self.request), io.StringIO()
        WRITERS[self.form](results, classifier.scheme, text, self.by_claim)
        return text.getvalue()


@lru_cache(1)
def _open(bundle: Path | None, name: str | None) -> Classifier:
    classifier = Classifier.open(bundle) if bundle else Classifier.starter()
    if classifier.about.bundle != name:
        raise BundleError(
            f"A worker has another bundle or model than this machine at {bundle or 'hand'}."
        )
    return classifier


def classify_into(
    folder: str | Path,
    patents: Iterable[Patent],
    request: Request | None = None,
    *,
    bundle: str | Path | None = None,
    form: str = "jsonl",
    by_claim: bool = False,
    cluster: str | None = None,
    workspace: Workspace | None = None,
    progress: Progress = silent,
) -> tuple[int, int]:
    """Return how many patents were ranked, and how many an earlier run had done.

    A part is named by all that decides its content, so one that is there is right. With
    `cluster`, a Dask scheduler's address, the patents' text is sent to its workers.
    With `workspace`, its finished patents vote. Parts of other runs move to `replaced/`.
    """
    folder, path = Path(folder), Path(bundle).resolve() if bundle else bundle_in_use()
    classifier = Classifier.open(path)
    request, decisions = request or Request(), ""
    if (
        workspace
        and not (request.fast or classifier.scheme.own)
        and (voters := workspace.finished_versions())
    ):
        if cluster:
            raise InputError(
                "Your finished patents vote in a ranking, but are never sent to a cluster. "
                "Give --no-decisions to rank without them."
            )
        Learner(classifier, workspace).catch_up()
        decisions = repr([(workspace.document(key), change) for key, change in voters.items()])
    if classifier.scheme.own:  # its classes may have been renamed
        decisions = repr(classifier.scheme.symbols)
    task = _Task(
        path,
        classifier.about.bundle,
        request,
        form,
        xxhash.xxh3_64_hexdigest(decisions.encode()),
        by_claim,
    )
    mark_as_output(folder, 0o700)
    names, counts = set(), [0, 0]

    def undone() -> Parts:
        for number, batch in enumerate(filter(None, batches(patents, PART_PATENTS))):
            progress("Classifying", sum(counts), 0)
            content = b"".join([task.key, *map(json_line, batch)])
            names.add(name := f"part-{number:07}-{xxhash.xxh3_64_hexdigest(content)}.{form}")
            with suppress(FileNotFoundError):
                (folder / REPLACED / name).replace(folder / name)
            counts[(folder / name).exists()] += len(batch)
            if not (folder / name).exists():
                yield folder / name, batch

    results = (
        _on_cluster(cluster, task, undone())
        if cluster
        else ((part, task.done_by(classifier, batch)) for part, batch in undone())
    )
    for part, text in results:
        with replacing(part) as file:
            file.write(text)
    for old in list(folder.iterdir()) if names else ():
        if OUTPUT_PART.fullmatch(old.name) and old.name not in names:
            (folder / REPLACED).mkdir(exist_ok=True)
            old.replace(folder / REPLACED / old.name)
    return counts[0], counts[1]


def _on_cluster(
    address: str, task: Callable[[list[Patent]], str], parts: Parts
) -> Iterator[tuple[Path, str]]:
    """Dask gives a dead worker's parts to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('A cluster needs Dask: pip install "examiner[cluster]"') from None
    with Client(address, set_as_default=False) as client:
        running, paths = as_completed(loop=client.loop), dict[object, Path]()
        while True:
            room = 2 * max(len(client.nthreads()), 1) + 2 - len(paths)
            for _, (path, batch) in zip(range(room), parts, strict=False):
                # Bound to the task, the patents are not searched by Dask for further tasks.
                future = client.submit(partial(task, batch), pure=False)
                paths[future] = path
                running.add(future)
            if not paths:
                return
            try:
                yield paths.pop(future := next(running)), future.result()
            except KilledWorker as error:
                raise InputError(
                    "Workers keep dying, perhaps for lack of memory. Run again to resume."
                ) from error
