"""Symbols as a list, or as a query for a search site."""

from collections.abc import Callable, Sequence

from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import spaced


def as_list(symbols: Sequence[str], scheme: Scheme) -> str:
    return "; ".join(map(spaced, symbols))


def for_espacenet(symbols: Sequence[str], scheme: Scheme) -> str:
    return " OR ".join(
        f"cpc={symbol}/low" if "/" in symbol else f"cpc={symbol}" for symbol in symbols
    )


def for_patent_public_search(symbols: Sequence[str], scheme: Scheme) -> str:
    """The site has no operator for descendants, so they are spelled out."""
    terms: list[str] = []
    for symbol in symbols:
        if "/" not in symbol:
            terms.append(f"{symbol}$")
        else:
            terms += (
                scheme.symbols[scheme.subtree(scheme.nodes[symbol])]
                if symbol in scheme.nodes
                else [symbol]
            )
    return " OR ".join(f"{term}.cpc." for term in dict.fromkeys(terms))


QUERIES: dict[str, Callable[[Sequence[str], Scheme], str]] = {
    "a list": as_list,
    "an Espacenet query": for_espacenet,
    "a Patent Public Search query": for_patent_public_search,
}
