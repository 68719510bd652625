"""The ranker's features. Their names are keys of the stored weights, and cannot change."""

from collections.abc import Mapping

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.labels import SHARES
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.scheme import MAIN_GROUP, SUBCLASS, Scheme
from examiner_app.domain.symbol import is_additional_only
from examiner_app.ltr.candidates import Candidates
from examiner_app.views.base import FeatureColumns, ViewScores

DEV_LIKE_SHARES = (
    "alike_beneath",
    "alike_beneath_parent",
    "alike_in_main_group",
    "alike_in_subclass",
)
_SECTIONS = "ABCDEFGHY"


def mass_beneath(scheme: Scheme, nodes: Ints, values: Floats, places: Ints) -> Floats:
    """For each place, the sum of the values of the nodes at or beneath it."""
    order = np.argsort(nodes)
    running = np.concatenate([[0], np.cumsum(values[order], dtype=float)])
    ascending = nodes[order]
    masses: Floats = (
        running[np.searchsorted(ascending, scheme.ends[places])]
        - running[np.searchsorted(ascending, places)]
    )
    return masses


def build_features(
    bundle: Bundle, candidates: Candidates, nodes: Ints, extra: int = 0
) -> FeatureColumns:
    """A view without data has no columns, which the ranker reads as absent.

    The last `extra` nodes are no context: no other node's features depend on them.
    """
    columns = _about_labels(bundle, _places_of(bundle.scheme, nodes))
    columns["patent.words"] = np.full(len(nodes), min(candidates.encoded.subject_words, 60))
    return columns | view_features(bundle.scheme, candidates.by_view, nodes, extra)


def view_features(
    scheme: Scheme, by_view: Mapping[str, ViewScores], nodes: Ints, extra: int = 0
) -> FeatureColumns:
    context = np.arange(len(nodes)) < len(nodes) - extra
    places, columns = _places_of(scheme, nodes), FeatureColumns()
    for name, view_scores in by_view.items():
        log_shares = view_scores.log_share_of(nodes)
        masses = mass_beneath(scheme, view_scores.top_labels, view_scores.shares, places)
        of_view = {
            "log_share": log_shares,
            "gap": np.log(view_scores.shares.max(initial=1e-9)) - log_shares,
            "rank": np.searchsorted(-view_scores.shares, -np.exp(log_shares) * 1.001),
            "beneath": masses[0],
            "beneath_parent": masses[1],
            "in_main_group": masses[2],
            "in_subclass": masses[3],
            **view_scores.features(nodes, context),
        }
        columns |= {f"{name}.{column}": values for column, values in of_view.items()}
    return columns


def _places_of(scheme: Scheme, nodes: Ints) -> Ints:
    above = scheme.parents[nodes], scheme.lift(nodes, MAIN_GROUP), scheme.lift(nodes, SUBCLASS)
    return np.stack([nodes, *above])


def _about_labels(bundle: Bundle, places: Ints) -> FeatureColumns:
    nodes, parents, main_groups, subclasses = places
    usage, above = bundle.usage[nodes], bundle.usage[parents]
    symbols = [bundle.scheme.symbols[node] for node in nodes.tolist()]
    columns = {
        "given": usage["given"],
        "beneath": usage["beneath"],
        "own_share": (usage["given"] + 0.5) / (usage["beneath"] + 1),
        "parent_given": above["given"],
        "share_of_parent": (usage["given"] + 0.5) / (above["beneath"] + 1),
        "depth": bundle.scheme.depths[nodes],
        "section": np.array([_SECTIONS.find(symbol[0]) for symbol in symbols]),
        "additional_only": np.array([is_additional_only(symbol) for symbol in symbols]),
        **{share: usage[share] for share in SHARES},
        "same_parent": parents[:, None] == parents,
        "same_main_group": main_groups[:, None] == main_groups,
        "same_subclass": subclasses[:, None] == subclasses,
        "above": (nodes[:, None] < nodes) & (nodes < bundle.scheme.ends[nodes, None]),
    }
    shares = np.log((bundle.dev_like_beneath[places] + 1) / (bundle.usage["beneath"][places] + 10))
    columns |= {"weighed": usage["weighed"], "alike": usage["alike"]}
    columns |= dict(zip(DEV_LIKE_SHARES, shares, strict=True))
    return {f"label.{name}": values for name, values in columns.items()}
