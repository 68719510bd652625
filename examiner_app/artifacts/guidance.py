"""Fit the scheme XML and the definitions to a title list, and store them with it."""

import re
from collections.abc import Mapping

import numpy as np

from examiner_app.domain.guidance import Annotation, Guidance, SchemeXml, Status, Topic
from examiner_app.domain.scheme import Scheme
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore

_ABSENT, _UNDEFINED = Annotation("", 0), Definition("", "")
_WORD = re.compile(r"\b[^\W_]{3,5}")
_SAME_TITLE = 0.5
"""A place that keeps less of its title's words may mean something else in the other release."""


def guidance_for(
    scheme: Scheme, xml: SchemeXml | None, definitions: Mapping[str, Definition]
) -> Guidance:
    """Of XML from another release, what still matches is used."""
    found = [(xml.places if xml else {}).get(symbol, _ABSENT) for symbol in scheme.symbols]
    if xml and xml.release != scheme.release:
        pairs = zip(found, scheme.titles, strict=True)
        found = [place if _alike(place.title, title) else _ABSENT for place, title in pairs]
    statuses = np.array(
        [p.status | Status.HAS_NOTES.value * bool(p.notes) for p in found], np.uint8
    )
    if xml and xml.release > scheme.release:  # the groups were still in use in this release
        statuses &= np.uint8(~Status.FROZEN)
    defined = [definitions.get(symbol, _UNDEFINED) for symbol in scheme.symbols]
    # Groups enter the IPC. Only a title list of the later release can tell.
    stale = bool(xml and xml.release < scheme.release) and scheme.cpc_only is not None
    entered = ~np.asarray(scheme.cpc_only) if stale else np.zeros(len(scheme), bool)
    ipc = [place.ipc for place in found]
    for node in np.flatnonzero(entered[scheme.ipc_groups]).tolist():
        if _has_entered(scheme, ipc[node], int(scheme.ipc_groups[node])):
            ipc[node] = ""
    return Guidance(
        xml.release if xml else "",
        statuses,
        ipc,
        {
            Topic.WARNINGS: [place.warnings for place in found],
            Topic.NOTES: [place.notes for place in found],
            Topic.LIMITS: [definition.excludes for definition in defined],
            Topic.SPECIAL_RULES: [definition.special_rules for definition in defined],
            Topic.GLOSSARY: [definition.glossary for definition in defined],
        },
    )


def describe_match(scheme: Scheme, guidance: Guidance) -> list[str]:
    if not guidance.release:
        return []
    matched = int((guidance.statuses & Status.IN_XML.value > 0).sum())
    if guidance.release == scheme.release:
        return [f"The scheme XML gives notes, warnings and marks for {matched:,} places."]
    return [
        f"The scheme XML is of release {guidance.release}, and the title list of {scheme.release}. "
        f"It is used for the {matched:,} places that still match; {len(scheme) - matched:,} have "
        "no notes or marks."
    ]


def xml_of(scheme: Scheme) -> SchemeXml | None:
    """As much as the scheme kept of it, for a bundle that is built again."""
    if not ((guidance := scheme.guidance) and guidance.release):
        return None
    texts = guidance.texts[Topic.NOTES], guidance.texts[Topic.WARNINGS]
    rows = zip(scheme.titles, guidance.statuses.tolist(), guidance.ipc, *texts, strict=True)
    places = zip(scheme.symbols, rows, strict=True)
    return SchemeXml(guidance.release, {s: Annotation(*row) for s, row in places if row[1]})


def save_guidance(folder: ArrayStore, guidance: Guidance) -> None:
    folder.put(statuses=guidance.statuses)
    folder.put_names("release", [guidance.release])
    folder.put_texts("ipc", guidance.ipc)
    for topic, texts in guidance.texts.items():
        folder.put_texts(topic.value, texts)


def load_guidance(folder: ArrayStore) -> Guidance | None:
    if not folder.exists():
        return None
    texts = {topic: folder.texts(topic.value) for topic in Topic}
    release = "".join(folder.names("release"))
    return Guidance(release, folder.array("statuses"), folder.texts("ipc"), texts)


def _alike(title: str, other: str) -> bool:
    if title == other or not title:
        return bool(title)
    words, others = set(_WORD.findall(title.lower())), set(_WORD.findall(other.lower()))
    return len(words & others) >= _SAME_TITLE * min(len(words), len(others))


def _has_entered(scheme: Scheme, stated: str, guessed: int) -> bool:
    """Whether the XML's IPC group is gone, or lies above the one that the title list gives."""
    if not stated or stated == scheme.symbols[guessed]:
        return False
    if (node := scheme.nodes.get(stated)) is None:
        return False
    return bool(node < guessed < scheme.ends[node])
