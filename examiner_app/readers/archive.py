"""Read members of a zip, refusing damaged or outsized archives."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress

MAX_UNZIPPED_BYTES = 1 << 30


def read_members(
    path: Path, pattern: re.Pattern[str], expected: str, progress: Progress
) -> Iterator[tuple[re.Match[str], bytes]]:
    """Each member whose file name matches, in name order, whatever folder it is in."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                (match, member)
                for member in archive.infolist()
                if (match := pattern.fullmatch(member.filename.rpartition("/")[2]))
            ]
            if not members:
                raise InputError(f"{path.name} does not hold the {expected}.")
            if sum(member.file_size for _, member in members) > MAX_UNZIPPED_BYTES:
                raise InputError(f"{path.name} unzips to more than 1 GiB, the limit.")
            members.sort(key=lambda pair: pair[0][0].lower())
            for done, (match, member) in enumerate(members):
                progress(f"Reading the {expected}", done, len(members))
                yield match, archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name} is not a readable zip file: {error}.") from error
