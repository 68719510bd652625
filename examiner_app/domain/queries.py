"""Symbols as a list, or as a query for a search site."""

from collections import defaultdict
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
    """The site has no operator for descendants, but `$` stands for any further characters."""
    terms = (term for symbol in symbols for term in _truncated(symbol, scheme))
    return " OR ".join(f"{term}.cpc." for term in dict.fromkeys(terms))


def _truncated(symbol: str, scheme: Scheme) -> list[str]:
    """The fewest terms that find a place's descendants, and no other group."""
    main_group, _, subgroup = symbol.partition("/")
    if not subgroup:
        return [f"{symbol}$"]
    # An indexing code has another main group's number, but may stand among the descendants.
    inside = (
        scheme.symbols[scheme.subtree(scheme.nodes[symbol])] if symbol in scheme.nodes else [symbol]
    )
    if subgroup == "00":
        others = [s for s in inside if not s.startswith(f"{main_group}/")]
        return [f"{main_group}/$", *others]
    if not (scheme.official and symbol in scheme.nodes):  # unknown groups might share a prefix
        return list(inside)
    everything = scheme.symbols[scheme.subtree(scheme.nodes[symbol[:4]])]
    strangers = {s[:end] for s in set(everything) - set(inside) for end in range(len(s) + 1)}
    by_prefix = defaultdict(list)
    for member in inside:
        prefixes = (member[:end] for end in range(member.index("/") + 1, len(member) + 1))
        by_prefix[next((p for p in prefixes if p not in strangers), member)].append(member)
    return [f"{prefix}$" if len(found) > 1 else found[0] for prefix, found in by_prefix.items()]


QUERIES: dict[str, Callable[[Sequence[str], Scheme], str]] = {
    "a list": as_list,
    "an Espacenet query": for_espacenet,
    "a Patent Public Search query": for_patent_public_search,
}
