"""Failures whose message is written for the user."""


class ExaminerError(Exception):
    """A failure that the user can understand, and usually fix, from its message."""


class InputError(ExaminerError):
    """A file or value that cannot be read."""


class DocumentError(InputError):
    """One bad document, in a file whose others can still be read."""


class UnclearColumns(InputError):
    """A table whose columns only the user can name."""

    def __init__(self, name: str, headings: tuple[str, ...], examples: tuple[str, ...]) -> None:
        super().__init__(name, headings, examples)
        self.name, self.headings, self.examples = name, headings, examples

    def __str__(self) -> str:
        return (
            f"{self.name} is a table, but which of its columns hold the title, abstract or claims "
            f"is unclear: {', '.join(self.headings[:12])}. Say it once, by heading or position, "
            "as in `examiner read FILE --columns title=2,abstract=3`."
        )


class NoSuchColumn(InputError):
    """A table that lacks a column which the user named."""

    def __init__(self, message: str, examples: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.examples = examples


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
