"""A sealed folder: a manifest, and the checksummed content that it points to.

New content is written beside the old, and replacing the manifest switches over. That is one
atomic step on every platform, also while another process has the old files mapped.
"""

import hashlib
import json
import os
import re
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from examiner_app.domain.errors import BundleError
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.locations import MANIFEST, OUTPUT_MARK, mark_as_output, shipped

FORMAT = 3
STAGES = ".stages"
TRAINING = ".training"
"""A bundle's folder for the checkpoints of fine-tuning, and for notes on what was tried."""
REPLACED = "replaced"
"""A bundle's folder for what a build took out of it."""
_PREVIOUS = "previous.json"
_LOCK = ".lock"
_CONTENT = re.compile(r"content-[0-9a-f]{12}")


@dataclass(frozen=True)
class ArtifactFolder:
    content: Path
    facts: dict[str, Any]
    damaged: tuple[str, ...] = ()
    """The files that are missing or changed."""

    def is_intact(self, *parts: str) -> bool:
        return not any(name.startswith(parts) for name in self.damaged)


def open_artifact(path: Path, kind: str, unused: tuple[str, ...] = ()) -> ArtifactFolder:
    """Refuse anything but an undamaged folder of this kind and a known format. The files whose
    names start with one of `unused` are not checked, and must not be read."""
    if (artifact := inspect_artifact(path, kind, unused)).damaged:
        raise _damaged(path, kind, f"{artifact.damaged[0]} is missing or changed")
    return artifact


def inspect_artifact(path: Path, kind: str, unused: tuple[str, ...] = ()) -> ArtifactFolder:
    """The same, but damage to the content is only listed."""
    manifest = _read_manifest(path, kind)
    _check_format(path, manifest)
    if manifest.pop("seal", None) != _seal(manifest):
        raise _damaged(path, kind, "its manifest was changed")
    content = path / manifest["content"]
    files = {name: sum_ for name, sum_ in manifest["files"].items() if not name.startswith(unused)}
    with ThreadPoolExecutor() as pool:
        found = dict(zip(files, pool.map(_checksum, (content / n for n in files)), strict=True))
    return ArtifactFolder(
        content, manifest["facts"], tuple(n for n in files if found[n] != files[n])
    )


def _check_format(path: Path, manifest: dict[str, Any]) -> None:
    if manifest["format"] > FORMAT:
        raise BundleError(f"{path} was made by a newer Examiner. Upgrade Examiner to open it.")
    # What an own scheme stores has not changed with the formats.
    if (
        manifest["format"] < FORMAT
        and manifest["kind"] != "examiner-pool"
        and "own" not in manifest.get("facts", ())
    ):
        step = "Train it again, into a new folder."
        if manifest["kind"] == "examiner-bundle":
            step = (
                "Rename its folder to old-bundle, and run `examiner build` with your scheme and "
                "--corpus old-bundle/content-*/corpus/*/patents.jsonl.gz"
            )
        raise BundleError(f"{path} is of format {manifest['format']}, which is too old. {step}")


def _damaged(path: Path, kind: str, how: str) -> BundleError:
    remedy = "Reinstall or train it again." if kind == "model" else "Build it again."
    return BundleError(f"The {kind} in {path} is damaged: {how}. {remedy}")


def content_folders(path: Path) -> list[Path]:
    """The newest first."""
    found = (entry for entry in path.glob("content-*") if _CONTENT.fullmatch(entry.name))
    return sorted(found, key=lambda folder: -folder.stat().st_mtime)


def current_content(path: Path, manifest: str = MANIFEST) -> str | None:
    """The name of the content folder, which differs after every write."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads((path / manifest).read_bytes())["content"])
    return None


def metadata_of(path: Path, kind: str) -> dict[str, Any]:
    """Without checking the content."""
    return dict(_read_manifest(path, kind)["facts"])


@contextmanager
def write_artifact(path: Path, kind: str) -> Iterator[ArtifactFolder]:
    """Yield an empty folder and facts to fill. The old content serves until this succeeds.
    A bundle keeps it after that too, for `switch_back`."""
    check_replaceable(path, kind)
    mark_as_output(path)
    with locked(path):
        if current_content(path):
            _remove_unused(path)  # what a killed run left
        draft = ArtifactFolder(path / f"content-{uuid.uuid4().hex[:12]}", {})
        draft.content.mkdir()
        try:
            yield draft
            pending = _write_manifest(kind, draft)
            if kind == "bundle" and current_content(path):
                shutil.copyfile(path / MANIFEST, path / _PREVIOUS)
        except BaseException:
            shutil.rmtree(draft.content, ignore_errors=True)
            raise
        pending.replace(path / MANIFEST)
        _remove_unused(path)
        shutil.rmtree(path / STAGES, ignore_errors=True)


def switch_back(path: Path) -> None:
    """Make a bundle's previous content the current one. Doing it again undoes that."""
    _check_format(path, _read_manifest(path, "bundle"))
    with locked(path):
        if not (previous := current_content(path, _PREVIOUS)):
            raise BundleError(f"The bundle in {path} has no earlier build.")
        pending = (path / _PREVIOUS).replace(path / previous / ".manifest")
        shutil.copyfile(path / MANIFEST, path / _PREVIOUS)
        pending.replace(path / MANIFEST)


def locked(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    try:
        return FileLock(path / _LOCK).acquire(timeout=0)
    except Timeout:
        raise BundleError(f"Another process is writing to {path}. Wait for it.") from None


def _remove_unused(path: Path) -> None:
    """Windows keeps the files that a process has mapped. They go at the next write."""
    for old in content_folders(path):
        if old.name not in (current_content(path), current_content(path, _PREVIOUS)):
            shutil.rmtree(old, ignore_errors=True)


def _read_manifest(path: Path, kind: str) -> dict[str, Any]:
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
    except OSError as error:
        raise BundleError(f"{path} is not an Examiner {kind}: it has no {MANIFEST}.") from error
    except ValueError as error:
        raise BundleError(f"The {kind} in {path} is damaged: {MANIFEST} is unreadable.") from error
    if not (
        isinstance(manifest, dict)
        and manifest.get("kind") == f"examiner-{kind}"
        and isinstance(manifest.get("format"), int)
    ):
        raise BundleError(f"{path} is not an Examiner {kind}.")
    return manifest


def check_replaceable(path: Path, kind: str) -> None:
    """Never write among someone's own files, or over another format."""
    if not path.exists():
        return
    try:
        manifest = _read_manifest(path, kind)
    except BundleError:
        _check_holds_only_ours(path, kind)
    else:
        _check_format(path, manifest)


def _check_holds_only_ours(path: Path, kind: str) -> None:
    names = {entry.name for entry in path.iterdir()} if path.is_dir() else {path.name}
    contents = {name for name in names if _CONTENT.fullmatch(name)}
    unreadable_manifest = contents and not _is_json(path / MANIFEST)
    ours = {_LOCK, STAGES, OUTPUT_MARK, *([_PREVIOUS, REPLACED, TRAINING] if contents else ())}
    if names - contents - ours - ({MANIFEST} if unreadable_manifest else set()):
        raise BundleError(f"{path} exists and is not an Examiner {kind}. Choose a new folder.")


def _is_json(path: Path) -> bool:
    with suppress(OSError, ValueError):
        json.loads(path.read_bytes())
        return True
    return False


def _write_manifest(kind: str, draft: ArtifactFolder) -> Path:
    # Tantivy's dot files are locks and bookkeeping, which readers touch.
    files = sorted(file for file in draft.content.rglob("[!.]*") if file.is_file())
    manifest = {
        "kind": f"examiner-{kind}",
        "format": FORMAT,
        "content": draft.content.name,
        "facts": draft.facts,
        "files": {file.relative_to(draft.content).as_posix(): _checksum(file) for file in files},
    }
    pending = draft.content / MANIFEST
    pending.write_text(json.dumps(manifest | {"seal": _seal(manifest)}, indent=1), "utf-8")
    for file in [*files, pending]:
        with file.open("r+b") as handle:
            os.fsync(handle.fileno())
    return pending


def _seal(manifest: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(manifest, sort_keys=True).encode())


def _checksum(file: Path) -> str | None:
    try:
        with file.open("rb") as handle:
            return hashlib.file_digest(handle, xxhash.xxh3_64).hexdigest()
    except OSError:
        return None


def shipped_weights() -> ArrayStore:
    """For one part of them. Opening them as a model would check every file."""
    return ArrayStore(shipped("models") / str(current_content(shipped("models"))))


def stage(work: Path, name: str, key: str, make: Callable[[ArrayStore, Path], None]) -> Path:
    """The folder that `make(folder, checkpoint)` fills, made only if it is not there."""
    done = work / f"{name}-{key}"
    if not done.is_dir():
        pending, checkpoint = done.with_suffix(".pending"), done.with_suffix(".pt")
        shutil.rmtree(pending, ignore_errors=True)
        pending.mkdir(parents=True)
        make(ArrayStore(pending), checkpoint)
        pending.rename(done)
        checkpoint.unlink(missing_ok=True)
    return done


def link_tree(source: Path, target: Path, without: str = "") -> None:
    """Sealed files never change, so folders can share them where the file system allows.

    Unlike `shutil.copytree`, this takes over no permissions: the source may be read-only.
    """
    target.mkdir(parents=True, exist_ok=True)
    for old in source.iterdir():
        if old.name != without:
            (link_tree if old.is_dir() else _link_or_copy)(old, target / old.name)


def _link_or_copy(old: Path, new: Path) -> None:
    if old.stat().st_mode & stat.S_IWUSR and os.access(old, os.W_OK):
        with suppress(OSError):
            new.hardlink_to(old)
    if not new.exists():
        old.copy(new)
