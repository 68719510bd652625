"""Check an examiner's allocation against the scheme's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from examiner_app.domain.decision import Review
from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import LINE_BREAK, Status, Topic
from examiner_app.domain.ranking import Role
from examiner_app.domain.references import Kind, holds
from examiner_app.domain.rulebook import Rulebook
from examiner_app.domain.symbol import spaced


@dataclass(frozen=True)
class Breach:
    symbol: str
    finding: str
    quote: str = ""
    """The rule in the scheme's words, where it has any."""

    @property
    def overruling(self) -> str:
        """How the symbol's reason begins once the examiner has overruled this."""
        return f"Overruled ({self.finding}):"


def breaches(rules: Rulebook, review: Review) -> list[Breach]:
    """Of the enforced rules, those that are broken and have not been overruled."""
    found = [
        Breach(c.loser, c.finding, f"{spaced(c.place)}: {c.quote}")
        for c in rules.conflicts(review.allocation)
        if c.enforced
    ]
    found += [*_of_symbols(rules, review), *_of_sets(rules, review)]
    return [b for b in found if b.overruling not in review.decisions[b.symbol].reason]


def overrule(review: Review, overruled: Sequence[Breach], reason: str) -> Review:
    """The reason is kept with each symbol, and so is exported with it."""
    if not (reason := " ".join(reason.split())):
        raise InputError("Give a reason for overruling, or go back and change the symbols.")
    for breach in overruled:
        decision = review.decisions[breach.symbol]
        reasons = f"{decision.reason}\n{breach.overruling} {reason}".lstrip()
        review = review.put(replace(decision, reason=reasons))
    return review


def _of_symbols(rules: Rulebook, review: Review) -> Iterator[Breach]:
    scheme, missing = rules.scheme, set()
    given = {symbol: scheme.nodes[symbol] for symbol in review.allocation if symbol in scheme.nodes}
    for symbol, node in given.items():
        if not rules.may_give(node):
            state = "frozen" if Status.FROZEN in rules.status(node) else "not to be allocated"
            own = (note.text for note in rules.notes(node, Topic.WARNINGS) if note.place == node)
            quote = " ".join(own).replace(LINE_BREAK, " ")
            yield Breach(symbol, f"{spaced(symbol)} is {state}", quote)
        if review.allocation[symbol] is not Role.ADDITIONAL and rules.is_additional_only(node):
            yield Breach(symbol, f"{spaced(symbol)} can only be additional")
        for rule in rules.binding(node):
            needed = rule.kind is Kind.REQUIRED_INDEXING and rules.is_enforced(rule)
            if needed and not (
                rule in missing or any(holds(rule.targets, n) for n in given.values())
            ):
                missing.add(rule)
                quote = f"{spaced(scheme.symbols[rule.place])}: {rule.quote}"
                yield Breach(symbol, f"{spaced(symbol)} needs an indexing code", quote)


def _of_sets(rules: Rulebook, review: Review) -> Iterator[Breach]:
    for members in review.combinations:
        for rank, symbol in enumerate(members):
            node = rules.scheme.nodes.get(symbol)
            status = Status(0) if node is None else rules.status(node)
            wanted, verb = (
                (Status.C_SET_MEMBER, "follow in") if rank else (Status.C_SET_BASE, "lead")
            )
            if Status.IN_XML in status and wanted not in status:
                yield Breach(members[0], f"{spaced(symbol)} may not {verb} a C-Set")
