"""The part of the scheme that a request asks about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.ranking import Request
from examiner_app.domain.scheme import Level, Scheme
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.words import TOP_K

_GROUPS_PER_LABEL = {Level.GROUP: 1, Level.IPC: 7, Level.MAIN_GROUP: 30, Level.SUBCLASS: 60}


@dataclass(frozen=True, eq=False)
class Scope:
    request: Request
    groups: Flags
    narrowed: bool

    @classmethod
    def of(cls, scheme: Scheme, request: Request) -> Scope:
        if request.level is Level.IPC and scheme.cpc_only is None:
            raise InputError("To rank IPC groups with this scheme, import its title list again.")
        if not (request.within or request.without or request.only is not None):
            return cls(request, scheme.assignable, narrowed=False)
        inside = np.full(len(scheme), not request.within)
        if request.within:
            inside[scheme.subtree(scheme.find(request.within))] = True
        for symbol in request.without:
            inside[scheme.subtree(scheme.find(symbol))] = False
        if request.only is not None:
            listed = [scheme.nodes[symbol] for symbol in request.only if symbol in scheme.nodes]
            inside &= np.isin(np.arange(len(scheme)), listed)
        if not (groups := inside & scheme.assignable).any():
            raise InputError("That part of the scheme has no groups left to rank.")
        return cls(request, groups, narrowed=True)

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.groups)

    def groups_to_ask(self, bundle: Bundle, encoded: EncodedPatent) -> Ints:
        """Further groups, by the words view, where the candidates cannot fill the request."""
        count = self.request.top * _GROUPS_PER_LABEL[self.request.level]
        if self.narrowed:
            return bundle.labels.search_among(encoded.vector, self.nodes, max(count, 50))
        if count > TOP_K // 2:
            return bundle.labels.search(encoded.vector[None], count)[0][0]
        return np.zeros(0, np.int64)
