"""The part of the scheme that a request asks about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.ranking import Request
from examiner_app.domain.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Scope:
    groups: Flags
    narrowed: bool

    @classmethod
    def of(cls, scheme: Scheme, request: Request) -> Scope:
        if not (request.within or request.without or request.only is not None):
            return cls(scheme.assignable, narrowed=False)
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
        return cls(groups, narrowed=True)

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.groups)
