"""Fetch the current scheme. This is the only code that opens a connection."""

import re
import ssl
import zipfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urljoin

import httpx
import truststore

from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, silent

MAX_DOWNLOAD_BYTES = 200 << 20
_LINK = re.compile(
    r"""href=["']([^"']*?(CPCTitleList|FullCPCDefinitionXML|CPCSchemeXML)(\d{6})\.zip)["']""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Download:
    title_list: Path
    definitions: Path | None
    scheme_xml: Path | None


def download_scheme(folder: Path, page: str, progress: Progress = silent) -> Download:
    """The newest title list that the page links to, with its definitions and XML if linked."""
    # An office's TLS proxy signs with a certificate that only the system's own store holds.
    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    headers = {"User-Agent": f"Examiner/{metadata.version('examiner')}"}
    with httpx.Client(verify=trusted, headers=headers, follow_redirects=True, timeout=20) as client:
        listing = folder / "bulk.html"
        base = _fetch(client, page, listing, progress)
        links = {
            (kind.lower(), release): urljoin(base, link)
            for link, kind, release in _LINK.findall(listing.read_text("latin-1"))
        }
        newest = max((release for kind, release in links if kind == "cpctitlelist"), default=None)
        if newest is None:
            raise InputError(f"{page} links to no CPC title list. Import the zip instead.")

        def fetch_zip(kind: str) -> Path:
            target, url = folder / f"{kind}{newest}.zip", links[kind.lower(), newest]
            _fetch(client, url, target, progress)
            if not zipfile.is_zipfile(target):
                raise InputError(f"{url} did not send a zip file.")
            return target

        title_list = fetch_zip("CPCTitleList")
        definitions, xml = (
            fetch_zip(kind) if (kind.lower(), newest) in links else None
            for kind in ("FullCPCDefinitionXML", "CPCSchemeXML")
        )
        return Download(title_list, definitions, xml)


def _fetch(client: httpx.Client, url: str, target: Path, progress: Progress) -> str:
    """Save the answer; return the address that gave it."""
    step = f"Downloading {target.name}"
    progress(step, 0, 0)
    try:
        with client.stream("GET", url) as response, target.open("wb") as file:
            if not response.is_success:
                raise InputError(f"{url} answered {response.status_code} {response.reason_phrase}.")
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_bytes():
                file.write(chunk)
                if max(total, file.tell()) > MAX_DOWNLOAD_BYTES:
                    raise InputError(f"{url} is larger than 200 MiB, the limit.")
                progress(step, response.num_bytes_downloaded, total)
            return str(response.url)
    except (httpx.RemoteProtocolError, httpx.ReadError) as error:
        raise InputError(f"The transfer from {url} was cut off. Try again.") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot download {url}: {error}.") from error
