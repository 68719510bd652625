import pytest

from examiner_app import read_patents


@pytest.fixture
def read(tmp_path):
    """By default, the file's name says nothing of its format."""

    def run(content, name="file", **options):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return list(read_patents(path, **options))

    return run
