"""Open whatever stands for a scheme of your own: a project, a model's bundle, or a CSV."""

from pathlib import Path

from examiner_app.artifacts.bundle import is_own_scheme
from examiner_app.domain.errors import InputError
from examiner_app.own_schemes.classifier import OwnClassifier
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.model import OUTDATED, SchemeModel
from examiner_app.own_schemes.model_store import load_model
from examiner_app.storage.artifact_folder import open_artifact
from examiner_app.storage.locations import PACKED_SCHEME, REVIEWS, is_project
from examiner_app.workspace.workspace import Workspace


def open_classifier(path: Path) -> OwnClassifier:
    if not is_project(path):
        return OwnClassifier(open_model(path))
    from examiner_app.own_schemes.project import SchemeProject

    project = SchemeProject(path)
    with project.workspace:
        return OwnClassifier(project.model(), project.reviews(), [OUTDATED] * project.is_outdated)


def open_model(path: Path) -> SchemeModel:
    """Of a bundle; or of a CSV, untrained."""
    if path.is_file():
        return SchemeModel.untrained(read_definition(path))
    if not is_own_scheme((artifact := open_artifact(path, "bundle")).facts):
        raise InputError(f"{path} is a bundle for the CPC, and not for a scheme of your own.")
    model = load_model(artifact)
    # A project's models follow when its classes are renamed.
    if (reviews := path.resolve().parent / REVIEWS).exists():
        with Workspace(reviews) as workspace:
            return model.renamed(workspace.class_symbols())
    return model


def read_definition(path: Path) -> SchemeDefinition:
    if path.suffix == PACKED_SCHEME:
        raise InputError(
            f'{path.name} is a packed scheme. Run `examiner scheme open "{path}"` first.'
        )
    return SchemeDefinition.read(path)
