"""The language of keyword rules."""

from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from examiner_app.domain.errors import InputError
from examiner_app.encoders.lexicon import words_of

MAX_LENGTH = 2000
MAX_WORDS = 100
MAX_GAP = 99

_GRAMMAR = r"""
?any: both | any _OR both -> or
?both: near | both _AND near -> and | both _AND? _NOT near -> not
?near: atom | near GAP atom -> near
?atom: WORD+ -> phrase | QUOTED -> phrase | "(" any ")"
_OR.2: /or(?![\w+*-])/i
_AND.2: /and(?![\w+*-])/i
_NOT.2: /not(?![\w+*-])/i
GAP.2: /[0-9]+d(?![\w+*-])/i
WORD: /[+*]?[^\W_]+(-[^\W_]+)*[+*]?(?![\w+*])/
QUOTED: /["“„][^"“”]+["“”]/
%ignore /\s+/
"""


class RuleError(InputError):
    def __init__(self, why: str, position: int) -> None:
        super().__init__(f"At character {position + 1}: {why}")
        self.position = position


@dataclass(frozen=True)
class Term:
    """One word; an open end stands for any further letters."""

    letters: str
    open_start: bool = False
    open_end: bool = False


@dataclass(frozen=True)
class Join:
    kind: str
    """`or`, `and`, `not`, `near` in either order, or `then` in this order."""
    left: Rule
    right: Rule
    gap: int = 0
    """How many other words may stand between."""


Rule = Term | Join


def terms_of(rule: Rule) -> list[Term]:
    """Those that speak for a match."""
    if isinstance(rule, Term):
        return [rule]
    return terms_of(rule.left) + ([] if rule.kind == "not" else terms_of(rule.right))


def parse_rule(text: str) -> Rule:
    if len(text) > MAX_LENGTH:
        raise RuleError(f"a rule may have {MAX_LENGTH:,} characters.", MAX_LENGTH)
    if len(words_of(text)) > 2 * MAX_WORDS:
        raise RuleError(f"a rule may have {MAX_WORDS} keywords.", 0)
    try:
        return _rule(_parser().parse(text))
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            unclosed = text.count("(") > text.count(")")
            why = "a closing bracket is missing." if unclosed else "a word is missing."
            raise RuleError(why, len(text.rstrip())) from None
        at = error.pos_in_stream or 0
        found = token or text[at:].split()[0]
        raise RuleError(
            f"“{found}” cannot stand here. Join words by or, and, not or 4d.", at
        ) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic")


def _rule(tree: Tree[Any]) -> Rule:
    parts: list[Any] = tree.children
    if tree.data == "phrase":
        terms: list[Rule] = [term for token in parts for term in _terms(token)]
        return reduce(lambda left, right: Join("then", left, right), terms)
    gap = parts[1][:-1].lstrip("0") or "0" if tree.data == "near" else "0"
    if len(gap) > len(str(MAX_GAP)):
        raise RuleError(f"words may be at most {MAX_GAP}d apart.", parts[1].start_pos)
    return Join(str(tree.data), _rule(parts[0]), _rule(parts[-1]), int(gap))


def _terms(token: Token) -> list[Term]:
    terms = []
    for piece in token.strip('"“”„').split():
        words = words_of(piece)
        terms += [
            Term(word, not at and piece[0] in "+*", at == len(words) - 1 and piece[-1] in "+*")
            for at, word in enumerate(words)
        ]
    if not terms:
        raise RuleError("there is no word here.", token.start_pos or 0)
    return terms
