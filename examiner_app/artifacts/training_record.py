"""What a model was trained on, as hashes: its release of the scheme, and its patents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import orjson

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.matching import match_releases
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import Moves
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.signature import Signature
from examiner_app.storage.array_store import ArrayStore

MOVES = "moves.json"


@dataclass(frozen=True, eq=False)
class TrainingRecord:
    """Weights from before there were records have an empty one."""

    folder: ArrayStore

    @property
    def release(self) -> ArrayStore:
        return self.folder / "release"

    def save_patents(self, keys: Ints, alike_kinds: Ints) -> None:
        self.folder.put(patents=np.unique(keys.astype(np.uint32)), alike_kinds=alike_kinds)

    def save_release(self, scheme: Scheme, retired: Moves) -> None:
        signature, folder = Signature.of(scheme), self.release
        folder.put_names("name", [scheme.release])
        folder.put_names("symbols", scheme.symbols)
        folder.put(parents=scheme.parents, hashes=signature.hashes, simhashes=signature.simhashes)
        save_moves(folder.path / MOVES, retired)
        if scheme.cpc_only is not None:
            folder.put(in_ipc=np.packbits(~scheme.cpc_only))

    def cpc_only(self, symbols: Sequence[str]) -> Flags | None:
        """For a scheme without the official titles, whose braces would tell."""
        if not (self.release.path / "in_ipc.npy").exists():
            return None
        shared = set(
            compress(self.release.names("symbols"), np.unpackbits(self.release.array("in_ipc")))
        )
        return ~np.fromiter(map(shared.__contains__, symbols), bool, len(symbols))

    @cached_property
    def patent_keys(self) -> Ints:
        """The low 32 bits of each training patent's keys, ascending."""
        return self.folder.array("patents") if self.folder.exists() else np.zeros(0, np.uint32)

    @property
    def alike_kinds(self) -> Ints:
        """For each kind of record that was like the dev patents, how many there were."""
        return self.folder.array("alike_kinds") if self.folder.exists() else np.zeros(4, int)

    def has_seen(self, patents: Sequence[Patent]) -> Flags:
        keys = np.array([p.keys for p in patents], np.int64).reshape(-1, 2).astype(np.uint32)
        known = self.patent_keys
        return (known.searchsorted(keys, "right") > known.searchsorted(keys)).any(axis=1)

    def moves_to(self, scheme: Scheme) -> Moves:
        """From the training's release, and from the earlier ones that it knew of."""
        if not (folder := self.release).exists():
            return Moves()
        retired = load_moves(folder.path / MOVES).gone_from(scheme)
        trained = Scheme(
            folder.names("name")[0], folder.names("symbols"), folder.array("parents"), (), ()
        )
        if not scheme.official or (
            scheme.release == trained.release and scheme.nodes.keys() <= trained.nodes.keys()
        ):
            return retired
        signature = Signature(trained, folder.array("hashes"), folder.array("simhashes"))
        return retired | match_releases(signature, Signature.of(scheme))


def moves_between(older: Scheme | None, scheme: Scheme) -> Moves:
    if older and older.official and older.release != scheme.release:
        return match_releases(Signature.of(older), Signature.of(scheme))
    return Moves()


def save_moves(file: Path, moves: Moves) -> None:
    file.write_bytes(orjson.dumps(moves))


def load_moves(file: Path) -> Moves:
    return Moves(**orjson.loads(file.read_bytes())) if file.exists() else Moves()
