"""The language of keyword rules, with the spellings of Espacenet and Patent Public Search."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, Literal
from unicodedata import normalize

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lark import PostLex

from examiner_app.domain.errors import InputError
from examiner_app.domain.symbol import parse_symbol
from examiner_app.text.words import words_of

MAX_LENGTH = 2000
MAX_WORDS = 100
MAX_GAP = 99
MAX_WILDCARDS = 4
_INNER_LETTERS = 30
"""The most that a wildcard inside a word stands for, which bounds the cost of matching."""

_GRAMMAR = r"""
?any: either | any _OR either -> or
?either: both | either _XOR both -> xor
?both: paragraph | both _AND paragraph -> and | both _AND? _NOT paragraph -> not
?paragraph: sentence | paragraph SAME sentence -> near
?sentence: near | sentence WITH near -> near
?near: atom | near GAP atom -> near
?atom: (WORD | QUOTED)+ -> phrase | PLACE -> place | "(" any ")"
PLACE.3: /(cpc|ipc)\s*=\s*(["“„][^"“”]*["“”]|[a-z]\d\d[a-z] +\d+ ?\/ ?\d+(\/low)?|[^\s()]*)/i
_OR.2: /or(?![\w+*$?#-])/i
_XOR.2: /xor(?![\w+*$?#-])/i
_AND.2: /and(?![\w+*$?#-])/i
_NOT.2: /not(?![\w+*$?#-])/i
SAME.2: /same[0-9]*(?![\w+*$?#-])/i
WITH.2: /with[0-9]*(?![\w+*$?#-])/i
GAP.2: /([0-9]+[dw]|(adj|near)[0-9]*)(?![\w+*$?#-])|prox\/[^\s()]*/i
WORD: /\+?[*$?#]*[^\W_]([^\W_]|[*$?#]|-(?=[^\W_]))*\+?(?![\w+*$?#])/
QUOTED: /["“„][^"“”]+["“”]/
%ignore /\s+/
"""
_OPERANDS = ("WORD", "QUOTED", "PLACE", "LPAR", "RPAR")
_ALSO_WORDS = ("near", "with", "same")
_LOOKALIKE = r"\d+[nsp]|w\d*|w[dsp]\d+|prox\d*|(?:next|within|pre)\d+|onear\d*|near[sp]|andnot"
_PROX = re.compile(
    r"prox(?:/distance<(?P<inclusive>=?)(?P<n>\d+)|/unit=(?P<unit>word|sentence|paragraph)"
    r"|/(?P<ordered>ordered)|/unordered)+"
)
_BETWEEN_PLACES = re.compile(r"[;,|\n]|\bor\b|(?<![=\s])\s+(?=[a-hy]\d\d|[ci]pc\b)", re.IGNORECASE)
_WILDCARD = re.compile(r"(\$\d+|[+*$]+|[?#]+)")

type Unit = Literal["word", "sentence", "paragraph"]


class RuleError(InputError):
    def __init__(self, why: str, position: int) -> None:
        super().__init__(f"At character {position + 1}: {why}")
        self.position = position


@dataclass(frozen=True)
class Term:
    """One word, perhaps truncated."""

    pattern: str
    """A regular expression, to search for in a word."""
    letters: str
    """Some that every match holds, to rule most words out quickly."""


@dataclass(frozen=True)
class Join:
    kind: str
    """`or`, `xor`, `and`, `not`, `near` in either order, or `then` in this order."""
    left: Rule
    right: Rule
    gap: int = 0
    """How many other words may stand between; of a larger unit, how many borders."""
    unit: Unit = "word"
    one_sentence: bool = False


@dataclass(frozen=True)
class Place:
    """A place of the CPC or the IPC, with all beneath it."""

    symbol: str
    system: str = "cpc"


type Rule = Term | Place | Join


def leaves_of(rule: Rule) -> list[Term | Place]:
    """Those that speak for a match."""
    if not isinstance(rule, Join):
        return [rule]
    return leaves_of(rule.left) + ([] if rule.kind == "not" else leaves_of(rule.right))


def terms_of(rule: Rule) -> list[Term]:
    return [leaf for leaf in leaves_of(rule) if isinstance(leaf, Term)]


def parse_places(text: str) -> tuple[Place, ...]:
    """A list of symbols, in any spelling. `ipc=` before one says that it is of the IPC."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a list of places may have {MAX_LENGTH:,} characters.")
    return tuple(_place(part) for part in _BETWEEN_PLACES.split(text) if part.strip())


def _place(text: str) -> Place:
    system, _, symbol = text.strip().rpartition("=")
    symbol = re.sub(r"(?i)/low$", "", symbol.strip(' "“”„'))
    symbol = re.sub(r"^([^/]*?)/?[*+$]?$", r"\1", symbol)  # all beneath it is meant anyway
    return Place(parse_symbol(symbol), "ipc" if system.strip().lower() == "ipc" else "cpc")


def parse_rule(text: str) -> Rule:
    if len(text) > MAX_LENGTH:
        raise RuleError(f"a rule may have {MAX_LENGTH:,} characters.", MAX_LENGTH)
    if len(words_of(text)) > 2 * MAX_WORDS:
        raise RuleError(f"a rule may have {MAX_WORDS} keywords.", 0)
    text = normalize("NFC", text)  # the grammar would end a word at a separate accent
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
        advice = "Join words by or, and, not or 4d, and quote a word that is also an operator."
        raise RuleError(f"“{found}” cannot stand here. {advice}", at) from None


def upgrade_rule(text: str) -> str:
    """A rule of own scheme format 1. What has since become an operator is quoted, and so stays
    a word; but not a proximity operator in its place, which was always meant as one."""

    def quoting(words: str) -> str:
        return re.sub(
            rf"""(["“„][^"“”]+["“”])|(?<![\w+*-])(?:{words})(?![\w+*-])""",
            lambda found: re.sub("[?#$]", " ", found[0]) if found[1] else f'"{found[0]}"',
            text,
            flags=re.IGNORECASE,
        )

    always = rf"xor|(?:with|same)\d*|{_LOOKALIKE}"
    try:
        parse_rule(quoting(always))
    except RuleError:
        return quoting(rf"{always}|\d+w|(?:adj|near)\d*")
    return quoting(always)


class _OperatorOrWord(PostLex):
    """Tells by its neighbours what a token is, and refuses one that could be either."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        edge = Token("EDGE", "")
        tokens = [edge, *stream, edge, edge]
        for at in range(1, len(tokens) - 2):
            before, token, after, further = tokens[at - 1 : at + 3]
            between = before.type in _OPERANDS and after.type in _OPERANDS
            between &= before.type != "LPAR" and after.type != "RPAR"
            why = ""
            if token.lower() in _ALSO_WORDS and not between and not token.isupper():
                tokens[at] = token = token.update("WORD")  # as in "near infrared"
            elif token in ("with", "same") and before.isalnum() and after.isalnum():
                why = f"write {token.upper()} for the operator, or quote the phrase."
            elif token.type == "WORD" and between and re.fullmatch(_LOOKALIKE, token, re.I):
                why = f"“{token}” is no operator here. Use 4d, 4w, NEAR4 or ADJ4, or quote it."
            elif (
                token.type == "GAP"
                and token.isalpha()
                and after.isdecimal()
                and further.type in _OPERANDS
            ):
                why = f"write {token}{after} without a space, or quote the number."
            if why:
                raise RuleError(why, token.start_pos or 0)
            yield token


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", postlex=_OperatorOrWord())


def _rule(tree: Tree[Any]) -> Rule:
    parts: list[Any] = tree.children
    if tree.data == "phrase":
        terms: list[Rule] = [term for token in parts for term in _terms(token)]
        return reduce(lambda left, right: Join("then", left, right), terms)
    if tree.data == "place":
        try:
            return _place(parts[0])
        except InputError as error:
            raise RuleError(str(error), parts[0].start_pos) from None
    if tree.data == "near":
        left, right = _rule(parts[0]), _rule(parts[2])
        if any(isinstance(leaf, Place) for leaf in leaves_of(left) + leaves_of(right)):
            raise RuleError("join a place by and, or or not.", parts[1].start_pos)
        return _proximity(left, parts[1], right)
    return Join(str(tree.data), _rule(parts[0]), _rule(parts[1]))


def _proximity(left: Rule, operator: Token, right: Rule) -> Join:
    spelled, at = operator.lower(), operator.start_pos or 0
    name, digits = re.sub(r"\d", "", spelled), re.sub(r"\D", "", spelled)
    if len(digits.lstrip("0")) > len(str(MAX_GAP)):
        raise RuleError(f"words may be at most {MAX_GAP}d apart.", at)
    number = int(digits or 1)
    within = max(number - 1, 0)
    match name:
        case "d" | "w":
            return Join("near" if name == "d" else "then", left, right, number)
        case "near" | "adj":
            return Join("near" if name == "near" else "then", left, right, within, "word", True)
        case "with" | "same":
            return Join("near", left, right, within, "sentence" if name == "with" else "paragraph")
    if not (found := _PROX.fullmatch(spelled)):
        raise RuleError("write prox/distance<3, prox/unit=sentence or prox/ordered.", at)
    unit: Any = found["unit"] or "word"
    gap = number if found["inclusive"] else within
    return Join("then" if found["ordered"] else "near", left, right, gap, unit)


def _terms(token: Token) -> list[Term]:
    pieces = re.findall(r"[\w+*$?#]+", re.sub(r"_|(?<=\w)\+(?=\w)", " ", normalize("NFKC", token)))
    terms = [term for piece in pieces if (term := _term(piece, token.start_pos or 0))]
    if not terms:
        raise RuleError("there is no word here.", token.start_pos or 0)
    return terms


def _term(word: str, position: int) -> Term | None:
    parts = _WILDCARD.split(word)
    letters = ["".join(words_of(part)) for part in parts[::2]]
    if len(letters) > MAX_WILDCARDS + 1:
        raise RuleError(f"a word may have wildcards in {MAX_WILDCARDS} places.", position)
    pattern = "^" + letters[0]
    for wildcard, following in zip(parts[1::2], letters[1:], strict=True):
        if wildcard[0] in "?#":
            pattern += f".{{{wildcard.count('#')},{len(wildcard)}}}{following}"
        elif wildcard[-1].isdecimal():
            pattern += f".{{0,{min(int(wildcard[1:5]), _INNER_LETTERS)}}}{following}"
        else:
            pattern += (
                f".{{0,{_INNER_LETTERS}}}{following}"
                if pattern != "^" and following
                else f".*{following}"
            )
    searched = f"{pattern}$".removeprefix("^.*").removesuffix(".*$")
    return Term(searched, max(letters, key=len)) if any(letters) else None
