"""The readers: fields of real documents, speed, memory, and limits under a cap."""

import io
import json
import resource
import subprocess
import sys
import time
import zipfile

import pypdfium2
from expected_fields import checks
from rig import DATA, EXAMINER, WORK, bundle, run, show

from examiner_app import Classifier, read_patents

DOCUMENTS = DATA / "documents"


def fields():
    for folder in (DOCUMENTS, DATA / "cases" / "real", DATA / "cases" / "small"):
        lines = (folder / "expected.jsonl").read_text("utf-8").splitlines()
        found = [check for case in map(json.loads, lines) for check in checks(folder, case)]
        print(*(f"  {what}\n" for right, what in found if not right), sep="", end="")
        show(f"{folder.name}: fields right", sum(right for right, _ in found), f"of {len(found)}")


def scan():
    path, times = DOCUMENTS / "pdf_scanned_au2014292546.pdf", [time.perf_counter()]
    list(read_patents(path, on_preview=lambda _: times.append(time.perf_counter())))
    show("a scan's first page", times[1] - times[0], "s")
    show(f"all its {len(pypdfium2.PdfDocument(path))} pages", time.perf_counter() - times[0], "s")


def speed():
    documents = b"".join(path.read_bytes().strip() + b"\n" for path in DOCUMENTS.glob("us_bulk_*"))
    with (bulk := WORK / "bulk.xml").open("wb") as file:
        file.writelines([documents] * (copies := 10**9 // len(documents)))
    seconds, memory = run([*EXAMINER, "read", bulk, "--format", "jsonl"])
    bulk.unlink()
    show(
        "a 1 GB bulk file",
        copies * documents.count(b"</us-patent-grant>") / seconds,
        f"patents a second, {1000 * memory:.0f} MB",
    )
    long = pypdfium2.PdfDocument(DOCUMENTS / "pdf_us_grant_8963494.pdf")
    long.import_pages(
        pypdfium2.PdfDocument(DOCUMENTS / "pdf_us_app_20190205738.pdf"), [6, 7, 8] * 7, 3
    )
    long.save(path := WORK / "long.pdf")
    show(f"a text PDF of {len(long)} pages, whole command", run([*EXAMINER, "read", path])[0], "s")


def pdf_and_text():
    """Three publications of one invention, as three offices print it."""
    classifier = Classifier.open(bundle(True))
    names = "pdf_us_grant_9197091.pdf", "pdf_ep_b1_2850716.pdf", "pdf_wo_2013173195.pdf"
    first, *others = (
        {label.symbol for label in classifier.rank(patent).labels}
        for patent in read_patents(*(DOCUMENTS / name for name in names))
    )
    show(
        "labels that the EP and the WO PDF share with the US one",
        min(len(first & other) for other in others),
        "of 10",
    )


def limits():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 300_000_000)
    pages = pypdfium2.PdfDocument.new()
    for _ in range(2001):
        pages.new_page(100, 100)
    pages.save(thick := io.BytesIO())
    inputs = {
        "a zip bomb": bomb.getvalue(),
        "2,001 pages": thick.getvalue(),
        "deep nesting": b"<PATDOC>" + b"<a>" * 10**6 + b"</a>" * 10**6 + b"</PATDOC>",
        "a document without end": b"<PATDOC><a>" + b"x " * 10**8,
        "one endless line": b'{"title": "' + b"x" * 10**8,
        **{
            f"4 MB of {unit!r}": unit * (4_000_000 // len(unit))
            for unit in (b"1. \n", b" \n.", b"Claims\n", b"(52) ", b"a", b"CPC\n", b"*")
        },
    }
    for name, content in inputs.items():
        started = time.perf_counter()
        outcome = subprocess.run(
            [*EXAMINER, "read", "-"],
            input=content,
            capture_output=True,
            timeout=60,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
        )
        show(
            name,
            time.perf_counter() - started,
            f"s: {outcome.stderr.decode().strip()[-90:] or 'read'}",
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("fields", "scan", "speed", "pdf_and_text", "limits"):
        globals()[part]()
