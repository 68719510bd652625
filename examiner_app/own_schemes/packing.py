"""A scheme with its model in one file, for a colleague. Opening one runs nothing that it holds."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import orjson

from examiner_app.domain.errors import ExaminerError, InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.model_store import load_model, write_model
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.readers.json_lines import json_line, json_objects, patent_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import ArtifactFolder
from examiner_app.storage.atomic import replacing
from examiner_app.storage.locations import PACKED_SCHEME

FORMAT = 1
MAX_BYTES, MAX_FILES, MAX_COMPRESSION = 2 << 30, 3000, 20
_FACTS, _ABOUT, _REVIEWS = "facts.json", "README.txt", "reviews.jsonl"
_MEMBER = re.compile(
    rf"{_FACTS}|{_ABOUT}|{_REVIEWS}|scheme\.csv"
    r"|(?:model|features|head|correction|sources|held_out|transformer)(?:/\w[\w.]*\w)+\.(?:npy|txt)",
    re.ASCII,
)
_TRANSFORMERS = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")
# With these a transformer's settings can name code to fetch and run.
_LOADS_CODE = re.compile("implementation|auto_map|quantization|kernel|custom")


@dataclass(frozen=True)
class Packed:
    model: SchemeModel
    reviews: list[ReviewedPatent]


def with_suffix(path: Path) -> Path:
    """So that a slip in the name overwrites no other kind of file."""
    return path if path.suffix == PACKED_SCHEME else path.with_name(path.name + PACKED_SCHEME)


def describe_contents(model: SchemeModel, reviews: Sequence[ReviewedPatent]) -> str:
    """What a file with these says of any patent."""
    said = ["It holds the classes, their definitions and their model."]
    if reviews:
        whole = counted(len(reviews), "reviewed patent")
        said.append(f"It holds the numbers, the WHOLE TEXT and the classes of {whole}.")
    else:
        said.append("It holds no patent's text or number, and no review.")
    learned = (
        model.base.head or model.correction.weights.any() or model.base.sources.prototypes[1].any()
    )
    hint = "Its weights were learned from your patents, and can show which subjects those have."
    return " ".join(said + [hint] * bool(learned))


def pack(model: SchemeModel, reviews: Sequence[ReviewedPatent], path: Path) -> None:
    # The hashes of reviewed patents would confirm a guess at a confidential text.
    kept = {review.patent.fingerprint for review in reviews} & model.held_out.keys()
    model = replace(model, held_out={key: model.held_out[key] for key in kept})
    with tempfile.TemporaryDirectory() as name, replacing(path) as file:
        folder = Path(name)
        facts = write_model(model, ArrayStore(folder)) | {"format": FORMAT}
        (folder / _FACTS).write_bytes(orjson.dumps(facts))
        about = f"A scheme for Examiner. {describe_contents(model, reviews)}\n"
        (folder / _ABOUT).write_text(about, "utf-8")
        (folder / _REVIEWS).write_bytes(b"".join(map(_review_line, reviews)))
        with zipfile.ZipFile(file.buffer, "w", strict_timestamps=False) as archive:
            for member in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.write(member, member.relative_to(folder).as_posix())


@contextmanager
def unpacked(path: Path) -> Iterator[Packed]:
    """The model's arrays last as long as the block."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        try:
            _extract(path, Path(name))
            packed = _load(Path(name))
        except OSError as error:
            if error.filename != str(path):
                raise InputError(f"{path.name} is damaged, or the disk is full.") from error
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except ExaminerError as error:
            raise InputError(f"{path.name}: {error}") from error
        except Exception as error:  # arrays of the wrong shape fail in many ways
            raise InputError(f"{path.name} is damaged, or is not a packed scheme.") from error
        yield packed


def _review_line(review: ReviewedPatent) -> bytes:
    record = orjson.loads(json_line(review.patent))
    record |= {"verdicts": review.verdicts, "example": review.example}
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _extract(path: Path, folder: Path) -> None:
    """Only files of the kinds that `pack` writes, so no name leads out of the folder."""
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        limit = min(MAX_BYTES, MAX_COMPRESSION * path.stat().st_size)
        if len(members) > MAX_FILES or sum(member.file_size for member in members) > limit:
            raise InputError(
                f"it unzips to over 2 GiB or {MAX_COMPRESSION} times its size, the limit."
            )
        if _FACTS not in archive.namelist() or archive.getinfo(_FACTS).file_size > 1 << 20:
            raise InputError("it is not a packed scheme.")
        if orjson.loads(archive.read(_FACTS))["format"] > FORMAT:
            raise InputError("it was made by a newer Examiner. Upgrade Examiner to open it.")
        for member in members:
            if not _MEMBER.fullmatch(member.filename):
                raise InputError(f"it holds {member.filename[:80]!r}, which no packed scheme does.")
            (target := folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, target.open("xb") as file:
                shutil.copyfileobj(source, file)


def _load(folder: Path) -> Packed:
    stored, facts = ArrayStore(folder), orjson.loads((folder / _FACTS).read_bytes())
    parents = (stored / "model/words/labels").array("parents")
    if not ((parents >= -1) & (parents < np.arange(len(parents)))).all():
        raise InputError("its places go round in a circle.")
    if (stored / "model/transformer").exists() or (stored / "model/graph").exists():
        raise InputError("it holds more than a packed scheme does.")
    if (stored / "transformer").exists():
        settings = json.loads((stored / "transformer").texts("set_up")[0])
        names_code = any(_LOADS_CODE.search(name) and value for name, value in settings.items())
        if names_code or settings["model_type"] not in _TRANSFORMERS:
            raise InputError("its transformer is of a kind that cannot be opened safely.")
    model = load_model(ArtifactFolder(folder, facts | {n: str(facts[n]) for n in ("own", "model")}))
    trial = model.probabilities(model.inputs_of([Patent(title="A pump with a valve and a motor")]))
    if trial.shape != (1, len(model.definition.lines)) or not np.isfinite(trial).all():
        raise InputError("its model gives no probabilities.")
    symbols = model.definition.scheme.nodes
    reviews = [
        ReviewedPatent(
            patent_of(orjson.dumps(record), ""),
            {
                symbol: bool(holds)
                for symbol, holds in record["verdicts"].items()
                if symbol in symbols
            },
            bool(record["example"]),
        )
        for _, record in json_objects(folder / _REVIEWS)
    ]
    return Packed(model, reviews)
