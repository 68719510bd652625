"""Where the shipped files, the user's data and the official scheme are."""

import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from examiner_app.domain.errors import InputError

BULK_PAGE = "https://www.cooperativepatentclassification.org/cpcSchemeAndDefinitions/bulk"
MANIFEST = "manifest.json"
OUTPUT_MARK = ".examiner-output"
OUTPUT_PART = re.compile(r"part-\d{7}-[0-9a-f]{16}\.(?:jsonl|csv)")
CLASSES = "scheme.csv"
PACKED_SCHEME = ".examiner-scheme"
REVIEWS = "reviews.sqlite"
_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(name: str) -> Path:
    """`models` or `resources`: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def home() -> Path:
    return Path(os.environ.get("EXAMINER_HOME") or user_data_path("Examiner", appauthor=False))


def default_bundle() -> Path:
    return home() / "bundle"


def bundle_in_use() -> Path | None:
    """The user's own; else the office's, from `EXAMINER_BUNDLE`; else one embedded in the app."""
    own, office = default_bundle(), os.environ.get("EXAMINER_BUNDLE")
    if (own / MANIFEST).exists():
        return own
    if office:
        return Path(office)
    embedded = _PACKAGE.parent / "bundle"
    return embedded if (embedded / MANIFEST).exists() else None


def default_workspace() -> Path:
    return home() / "workspace" / "workspace.sqlite"


def schemes_folder() -> Path:
    return home() / "schemes"


def built_in_schemes() -> dict[str, Path]:
    return {path.stem: path for path in (shipped("resources") / "schemes").glob("*.csv")}


def own_schemes() -> dict[str, Path]:
    """Each project's folder, by its name."""
    return {file.parent.name: file.parent for file in sorted(schemes_folder().glob(f"*/{CLASSES}"))}


def locate_scheme(source: str | Path) -> Path:
    """A scheme's CSV; else the project or the built-in scheme of that name; else a folder."""
    named = {name.casefold(): path for name, path in (built_in_schemes() | own_schemes()).items()}
    if not Path(source).is_file() and (found := named.get(str(source).casefold())):
        return found
    if not Path(source).exists():
        known = ", ".join(built_in_schemes() | own_schemes())
        raise InputError(f"There is no scheme or file {source}. The schemes are: {known}.")
    return Path(source)


def is_project(path: Path) -> bool:
    return (path / CLASSES).is_file()


def mark_as_output(folder: Path, mode: int = 0o777) -> None:
    """Make the folder. If it is new, it is passed over where it lies among a user's patents."""
    with suppress(FileExistsError):
        folder.mkdir(mode, parents=True)
        (folder / OUTPUT_MARK).touch()
