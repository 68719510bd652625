"""A sealed folder: a manifest, and the checksummed content that it points to.

New content is written beside the old, and replacing the manifest switches over. That is one
atomic step on every platform, also while another process has the old files mapped.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from examiner_app.domain.errors import BundleError
from examiner_app.locations import MANIFEST
from examiner_app.store.columns import Columns

FORMAT = 3
STAGES = ".stages"
_LOCK = ".lock"
_CONTENT = re.compile(r"content-[0-9a-f]{12}")


@dataclass(frozen=True)
class Sealed:
    content: Path
    facts: dict[str, Any]


def open_sealed(path: Path, kind: str) -> Sealed:
    """Refuse anything but an undamaged folder of this kind and a known format."""
    manifest = _read_manifest(path, kind)
    if manifest["format"] > FORMAT:
        raise BundleError(f"{path} was made by a newer Examiner. Upgrade Examiner to open it.")
    damaged = f"The {kind} in {path} is damaged"
    remedy = "Reinstall or train it again." if kind == "model" else "Build it again."
    if manifest.pop("seal", None) != _seal(manifest):
        raise BundleError(f"{damaged}: its manifest was changed. {remedy}")
    content, files = path / manifest["content"], manifest["files"]
    with ThreadPoolExecutor() as pool:
        for name, checksum in zip(
            files, pool.map(_checksum, (content / name for name in files)), strict=True
        ):
            if checksum != files[name]:
                raise BundleError(f"{damaged}: {name} is missing or changed. {remedy}")
    return Sealed(content, manifest["facts"])


def facts_of(path: Path, kind: str) -> dict[str, Any]:
    """Without checking the content."""
    return dict(_read_manifest(path, kind)["facts"])


@contextmanager
def write_sealed(path: Path, kind: str) -> Iterator[Sealed]:
    """Yield an empty folder and facts to fill. The old content serves until this succeeds."""
    from filelock import FileLock, Timeout

    check_replaceable(path, kind)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / _LOCK).acquire(timeout=0)
    except Timeout:
        raise BundleError(f"Another process is writing to {path}. Wait for it.") from None
    with lock:
        with suppress(BundleError, KeyError):  # what a killed run left
            current = _read_manifest(path, kind)["content"]
            for old in path.iterdir():
                if _CONTENT.fullmatch(old.name) and old.name != current:
                    shutil.rmtree(old, ignore_errors=True)
        draft = Sealed(path / f"content-{uuid.uuid4().hex[:12]}", {})
        draft.content.mkdir()
        try:
            yield draft
            _write_manifest(path, kind, draft)
        except BaseException:
            shutil.rmtree(draft.content, ignore_errors=True)
            raise
        for old in path.iterdir():
            if (_CONTENT.fullmatch(old.name) or old.name == STAGES) and old != draft.content:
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
    """Never write among someone's own files."""
    if not path.exists():
        return
    with suppress(BundleError):
        _read_manifest(path, kind)
        return
    names = {entry.name for entry in path.iterdir()} if path.is_dir() else {path.name}
    contents = {name for name in names if _CONTENT.fullmatch(name)}
    unreadable_manifest = contents and not _is_json(path / MANIFEST)
    if names - contents - {_LOCK, STAGES} - ({MANIFEST} if unreadable_manifest else set()):
        raise BundleError(f"{path} exists and is not an Examiner {kind}. Choose a new folder.")


def _is_json(path: Path) -> bool:
    with suppress(OSError, ValueError):
        json.loads(path.read_bytes())
        return True
    return False


def _write_manifest(path: Path, kind: str, draft: Sealed) -> None:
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
    pending.replace(path / MANIFEST)


def _seal(manifest: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(manifest, sort_keys=True).encode())


def _checksum(file: Path) -> str | None:
    try:
        with file.open("rb") as handle:
            return hashlib.file_digest(handle, xxhash.xxh3_64).hexdigest()
    except OSError:
        return None


def stage(work: Path, name: str, key: str, make: Callable[[Columns, Path], None]) -> Path:
    """The folder that `make(folder, checkpoint)` fills, made only if it is not there."""
    done = work / f"{name}-{key}"
    if not done.is_dir():
        pending, checkpoint = done.with_suffix(".pending"), done.with_suffix(".pt")
        shutil.rmtree(pending, ignore_errors=True)
        pending.mkdir(parents=True)
        make(Columns(pending), checkpoint)
        pending.rename(done)
        checkpoint.unlink(missing_ok=True)
    return done


def link_tree(source: Path, target: Path) -> None:
    """Sealed files never change, so folders can share them where the file system allows."""

    def link(old: str, new: str) -> None:
        try:
            os.link(old, new)
        except OSError:
            shutil.copyfile(old, new)

    shutil.copytree(source, target, copy_function=link, dirs_exist_ok=True)
