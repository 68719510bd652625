"""Read scanned pages."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from examiner_app.readers.pdf.layout import Piece
from examiner_app.readers.pdf.pages import page_image

_SCAN_PIXELS = 2000
_GLANCE_PIXELS = 700
_MAX_WORKERS = 4
"""Each holds the models and a page, some 400 MB."""
_STRIPS = 8
_own = threading.local()


def shows_text(content: bytes, number: int) -> bool:
    """Whether a page's ink lies in thin, wide bands, as lines of text do and drawings do not.
    This takes a hundredth of the time that reading it would."""
    ink = page_image(content, number, _GLANCE_PIXELS)[..., :3].min(axis=2) < 190
    in_lines = lines = 0
    for strip in np.array_split(ink, _STRIPS, axis=1):
        filled = np.pad(strip.sum(axis=1) > 0.08 * strip.shape[1], 1)
        for top, bottom in np.flatnonzero(filled[1:] != filled[:-1]).reshape(-1, 2):
            band = strip[top:bottom]
            if 3 <= len(band) <= 14 and band.any(axis=0).mean() > 0.6:
                in_lines, lines = in_lines + band.sum(), lines + 1
    return lines >= 4 and bool(in_lines > (0.3 if lines > 40 else 0.5) * ink.sum())


def recognise(content: bytes, numbers: Sequence[int]) -> Iterator[list[Piece]]:
    """In order. The first page has all cores, so that it is there soon; the rest share them."""
    if not numbers:
        return
    cores = os.process_cpu_count() or 1
    yield _recognise_image(page_image(content, numbers[0], _SCAN_PIXELS), cores)
    workers = max(min(cores, _MAX_WORKERS, len(numbers) - 1), 1)

    def read(number: int) -> list[Piece]:
        return _recognise_image(page_image(content, number, _SCAN_PIXELS), cores // workers)

    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(read, numbers[1:], buffersize=workers)


def _recogniser(threads: int) -> Any:
    """Its models come inside the package."""
    # ONNX Runtime reports usage to its maker unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    settings = {"Global.use_cls": False, "Global.log_level": "critical"}
    return RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": threads})


def _recognise_image(image: Any, threads: int) -> list[Piece]:
    if not hasattr(_own, "recogniser"):  # one must not be in two threads
        _own.recogniser = cache(_recogniser)
    result, pieces = _own.recogniser(threads)(image), []
    for text, corners in zip(result.txts, result.boxes, strict=True) if result.txts else ():
        shares = corners / image.shape[1::-1]
        (left, top), (right, bottom) = shares.min(axis=0), shares.max(axis=0)
        pieces.append(Piece(text, left, right, (top + bottom) / 2, bottom - top))
    return pieces
