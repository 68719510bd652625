"""Failures whose message is written for the user."""


class ExaminerError(Exception):
    """A failure that the user can understand, and usually fix, from its message."""


class InputError(ExaminerError):
    """A file or value that cannot be read."""


class DocumentError(InputError):
    """One bad document, in a file whose others can still be read."""


class BundleError(ExaminerError):
    """A bundle or model that is missing, damaged, foreign or too new."""


class Cancelled(ExaminerError):
    """Raised from a progress callback to stop a job."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class StoreError(ExaminerError):
    """A workspace that cannot be read or written."""


class DamagedWorkspace(StoreError):
    def __init__(self, path: object) -> None:
        super().__init__(
            f"The workspace {path} is damaged. To restore its newest backup, "
            "start the window again, or run `examiner decisions restore` "
            "(with --scheme NAME for a scheme of your own)."
        )


class PatentDeleted(InputError):
    def __init__(self) -> None:
        super().__init__("This patent has been deleted from the docket.")
