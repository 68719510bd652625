"""Put patents on a scheme's docket, for the review window."""

from collections.abc import Sequence
from dataclasses import replace

from examiner_app.domain.patent import Patent
from examiner_app.workspace.workspace import Workspace

QUEUED, AUDITED = "review queue", "audit"
"""As the file that a patent came from."""


def line_up(workspace: Workspace, patents: Sequence[Patent], source: str) -> None:
    """They replace the untouched ones of the queue, but not those of the audit. The patent
    under review stays, since its verdict may come at any moment."""
    workspace.drop_untouched(
        key
        for key in workspace.find(show="unfinished")
        if workspace.document(key).source_file == QUEUED
        and str(key) != workspace.preference("patent")
    )
    workspace.add(replace(patent, source_file=source) for patent in patents)
