"""Remedies for what people write when they know another language."""

import re
import unicodedata

_NOT = "write not(...), with brackets, as in not(approved) or not(x in [1, 2])"
_WRAPPER = "FEEL has no ${...} or {{...}} around an expression; write only what is inside"
_QUOTES = 'strings take straight double quotes, as in "text"'
_SYMBOLS = {
    "==": "write = to compare, not ==",
    "!==": "write != to compare, not !==",
    "<>": "write != for 'is not equal to'",
    "=>": "write >= for 'is at least'",
    "=<": "write <= for 'is at most'",
    "&&": "write 'and', not &&",
    "||": "write 'or', not ||",
    "${": _WRAPPER,
    "#{": _WRAPPER,
    "{{": _WRAPPER,
    "??": "write get or else(value, default), not ??",
    "/*": "this comment is never closed; end it with */",
}
_SYMBOL = re.compile("|".join(re.escape(symbol) for symbol in _SYMBOLS))
_CHARACTERS = {
    **dict.fromkeys("'‘’“”„«»", _QUOTES),
    **dict.fromkeys("–—−", "write a plain - to subtract"),
    "!": _NOT,
    "&": "write 'and' to join conditions, or + to join strings",
    "|": "write 'or' to join conditions",
    "%": "write modulo(a, b) for a remainder, and 0.15 for 15%",
    "^": "write ** for a power",
    "$": "names take no $; put a name that has one in `backticks`",
    "#": "a comment starts with //",
    ";": "an expression has no semicolons; arguments and items are separated by commas",
    "@": 'a date, time or duration is written as @"2026-01-31"',
    "≥": "write >=",
    "≤": "write <=",
    "≠": "write !=",
    "×": "write * to multiply",
    "÷": "write / to divide",
}
_KEYWORDS = ("and", "or", "in", "then", "else", "between")
FOREIGN_WORDS = {
    "not": _NOT,
    "?": "write if condition then a else b, not condition ? a : b",
    "??": _SYMBOLS["??"],
    **{word.upper(): f"write '{word}' in lower case" for word in _KEYWORDS},
}
"""Words that would otherwise be read as part of a name with spaces, and quietly give null."""

FOREIGN_FUNCTIONS = {
    foreign: own
    for own, names in {
        "upper case": "upper toupper touppercase",
        "lower case": "lower tolower tolowercase",
        "string length": "strlen",
        "string length() or count": "len length size",
        "string": "str tostring text",
        "number": "int float parseint parsefloat tonumber",
        "string join": "join concat",
        "substring": "substr",
        "trim": "strip",
        "round half up": "round",
        "ceiling": "ceil",
        "modulo": "mod",
        "mean": "avg average",
        "get or else": "coalesce ifnull",
        "date and time": "datetime",
        "distinct values": "unique distinct",
    }.items()
    for foreign in names.split()
}
"""Functions whose nearest spelling in FEEL is none, or the wrong one."""


def for_symbol(text: str, offset: int) -> str | None:
    match = _SYMBOL.match(text, offset)
    return _SYMBOLS[match[0]] if match else None


def for_character(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if plain != character and len(plain) == 1 and plain.isascii():
        return f"write a plain {plain} here, not {character}"
    general = f"{character!r} can stand only in a string, or in a name in `backticks`"
    return _CHARACTERS.get(character, general)
