"""A ranking's labels as IPC groups."""

from collections.abc import Mapping

from examiner_app.artifacts.bundle import Bundle
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints, top_k
from examiner_app.domain.ranking import WORDS, Role, Suggestion
from examiner_app.ltr.candidates import Candidates
from examiner_app.ltr.ipc import IpcGroups
from examiner_app.ltr.ranker import Ranker


def ipc_labels(
    bundle: Bundle,
    ranker: Ranker,
    candidates: Candidates,
    groups: tuple[Ints, Floats] | None,
    allocation: Mapping[str, Role],
    scope: Scope,
) -> tuple[Suggestion, ...]:
    """`groups` has the probabilities by all views. Without them, the words view ranks."""
    scheme, by_view, found = bundle.scheme, {}, {}
    for view, scores in candidates.by_view.items():
        found[view] = own = IpcGroups.of(bundle, scores.top_labels, scores.shares)
        values = own.probabilities(ranker.calibration, view).tolist()
        by_view[view] = dict(zip(own.symbols, values, strict=True))
    ipc = IpcGroups.of(bundle, *groups) if groups else found[WORDS]
    likely = ipc.probabilities(ranker.calibration, "" if groups else WORDS)
    roles = {
        scheme.ipc_symbol(scheme.nodes[s]): role for s, role in reversed([*allocation.items()])
    }
    order = top_k(likely, len(likely))
    order = order[[scope.groups[scheme.subtree(n)].any() for n in ipc.places[order]] or slice(0)]
    order = order[: scope.request.top]
    encoded, places = candidates.encoded, ipc.places[order]
    supports = encoded.support(bundle.labels.vectors[places]).argmax(axis=1)
    return tuple(
        Suggestion(
            symbol := ipc.symbols[at],
            scheme.titles[place],
            float(likely[at]),
            {
                view: own.get(symbol, 0.0)
                for view, own in by_view.items()
                if symbol in own or not candidates.by_view[view].partial
            },
            encoded.passages[support] if groups else None,
            roles.get(symbol),
            ipc=symbol,
        )
        for at, place, support in zip(order.tolist(), places.tolist(), supports, strict=True)
    )
