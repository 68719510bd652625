"""What is installed and in use, for a user who needs help."""

import platform
import re
import shutil
from importlib import metadata

from examiner_app.api.classifier import Classifier
from examiner_app.domain.errors import ExaminerError
from examiner_app.storage.locations import home

CREDITS = """The CPC is published by the EPO and the USPTO, and is not part of this program.
The weights start from all-MiniLM-L6-v2 (Apache-2.0), and learned from USPTO PatentsView
(CC BY 4.0) and other public patent records."""


def diagnose(classifier: Classifier) -> str:
    about, scheme = classifier.about, classifier.scheme
    facts = {
        "Examiner": metadata.version("examiner"),
        "Python": f"{platform.python_version()} on {platform.platform()}",
        "Device": _device(),
        "Data folder": home(),
        "Bundle": classifier.path or "none imported",
        "Model": about.model,
        "Scheme": f"{scheme.release}, {scheme.assignable.sum():,} labels",
        "Corpus": f"{about.patents:,} patents",
    }
    return "\n".join(f"{name}: {value}" for name, value in facts.items())


def licences() -> str:
    lines = []
    for requirement in metadata.requires("examiner") or ():
        if "extra ==" not in requirement:
            library = metadata.metadata(re.split(r"[^\w.-]", requirement)[0])
            lines.append(f"{library['Name']} {library['Version']}: {_licence(library)}")
    return "\n".join([CREDITS, "", *lines])


def _licence(library: metadata.PackageMetadata) -> str:
    classified = [
        c.rpartition(" :: ")[2]
        for c in library.get_all("Classifier") or ()
        if c.startswith("License")
    ]
    stated = library.get_all("License-Expression") or classified or library.get_all("License")
    return "; ".join(stated or ["see its package"]).partition("\n")[0][:80]


def _device() -> str:
    from examiner_app.text.device import Device

    try:
        device = Device()
        unused = device.kind == "cpu" and not device.notes and shutil.which("nvidia-smi")
        hint = " There is an NVIDIA driver, but PyTorch is not using it." if unused else ""
        return device.describe() + hint
    except ExaminerError as error:
        return str(error)
