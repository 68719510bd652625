"""Write an evaluation as one web page with its pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string.templatelib import Template

from matplotlib.figure import Figure

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.errors import InputError
from examiner_app.domain.markup import html
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.evaluation import plots
from examiner_app.evaluation.ablation import ablate
from examiner_app.evaluation.measure import Evaluation
from examiner_app.evaluation.metrics import Scores
from examiner_app.evaluation.protocols import run_protocols
from examiner_app.evaluation.tables import cells
from examiner_app.storage.locations import OUTPUT_MARK, mark_as_output

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
td, th { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left }
img { max-width: 100% }
"""


_TITLE = "Examiner evaluation"
_PICTURES = ("views", "sections", "frequency", "calibration", "t-sne")


def check_report_folder(folder: Path) -> None:
    """Only an earlier report may be overwritten."""
    page = folder / "index.html"
    if page.is_file():
        ours, taken = f"<title>{_TITLE}</title>".encode() in page.read_bytes()[:200], [page]
    else:
        ours = (folder / OUTPUT_MARK).exists()
        taken = [file for name in _PICTURES if (file := folder / f"{name}.svg").exists()]
    if taken and not ours:
        raise InputError(f"{taken[0]} is not from an Examiner report. Choose another folder.")


def write_report(
    folder: Path,
    pipeline: Pipeline,
    patents: Sequence[Patent],
    evaluation: Evaluation,
    progress: Progress,
) -> None:
    mark_as_output(folder)

    def picture(name: str, figure: Figure | None) -> Template:
        if figure is None:
            return t"<p>There are too few patents to draw.</p>"
        figure.savefig(folder / f"{name}.svg")
        return t'<img src="{name}.svg" alt="Plot: {name}">'

    bundle, views = pipeline.bundle, ablate(pipeline, patents, progress)
    sections = {
        "Overall": [
            t"<p>Model {bundle.model.name}; release {bundle.scheme.release}, "
            t"{bundle.scheme.assignable.sum():,} groups; {bundle.patents:,} patents in "
            t"the corpus. "
            t"Every listed symbol is truth, gains are binary, "
            t"and figures are means over patents.</p>",
            _table(
                "measure", {name: {"value": value} for name, value in evaluation.overall.items()}
            ),
        ],
        "Each view alone, and left out": [
            t"<p>The ranker is not refitted. The cross-encoder reads the shortlist of all views, "
            t"so its figure alone owes something to them.</p>",
            picture("views", plots.bars(views, "NDCG@10")),
            _table("views", views),
        ],
        "By level": [_table("level", evaluation.by_level)],
        "By section": [
            picture("sections", plots.bars(evaluation.by_section, "NDCG@10")),
            _table("section", evaluation.by_section),
        ],
        "By label frequency": [
            picture("frequency", plots.bars(evaluation.by_frequency, "in the top ten")),
            _table("training patents", evaluation.by_frequency),
        ],
        "Calibration of the top ten": [
            picture("calibration", plots.reliability_curves(evaluation.reliability))
        ],
        "The PARL paper's protocols": [
            t"<p>The data differ, so these figures do not rank the two systems: the paper trains a "
            t"model for each label set, on up to 1.6 million other patents with one or two labels "
            t"each. "
            t"Here one model ranks within each set. The held-out groups are those of these patents "
            t"that no training patent has.</p>",
            _table("protocol", run_protocols(pipeline, patents, evaluation, progress)),
        ],
        "Patents and labels (t-SNE)": [
            t"<p>Dots are patents by the "
            t"{'bi-encoder' if bundle.model.transformer else 'words view'}; "
            t"stars are subclasses.</p>",
            picture("t-sne", plots.embedding_map(pipeline, patents)),
        ],
    }
    body = [t"<h2>{title}</h2>\n{parts}\n" for title, parts in sections.items()]
    head = t'<!doctype html><html lang="en"><meta charset="utf-8"><title>{_TITLE}</title>'
    page = t"{head}<style>{_STYLE}</style>\n<h1>{_TITLE}</h1>\n{body}</html>\n"
    (folder / "index.html").write_text(html(page), "utf-8")


def _table(corner: str, rows: Mapping[str, Scores]) -> Template:
    header, *lines = cells(corner, rows)

    def row(tag: str, texts: list[str]) -> Template:
        return t"<tr>{[t'<{tag}>{text}</{tag}>' for text in texts]}</tr>"

    return t"<table>{row('th', header)}{[row('td', line) for line in lines]}</table>"
