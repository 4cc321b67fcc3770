"""Groups incidents by cause. Two have the same if their messages differ only in the values they mention."""

import re
from hashlib import blake2b
from http import HTTPStatus

from workflow_engine.store.codec import to_json

_VALUES = re.compile(r"""\B'[^']*'\B|"[^"]*"|[\w.-]*\d[\w.-]*""")
_STATUS = "|".join(str(status.value) for status in HTTPStatus if status >= 300)
_PHRASE = "|".join(re.escape(status.phrase) for status in HTTPStatus)
_CODES = re.compile(
    rf"""
      \b(?:http(?:/[\d.]+)?|smtp|status|(?:answered|responded)(?:\ with)?|returned|got)
      \W{{0,4}}([1-5]\d\d)(?![\w-])
    | (?<![\w.-])({_STATUS})\W{{1,3}}(?:{_PHRASE}|client\ error|server\ error)
    | (?::\ \(?|\()({_STATUS})(?![\w.-])
    | (?:\b|_)(?:code|errno|sqlstate)\W{{0,4}}([a-z]{{0,3}}-?\d\w{{0,5}})\b
    | \b(?:error|status)\ (\d{{1,5}})\b
    | (?:\b|_)(?:keyerror|error|code|status|reason|attribute|named|variable|column|handler|calls)
      \W{{0,4}}['"]([a-z_][a-z_.]*)['"]
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""Numbers and quoted words that say what went wrong, rather than with what: a status, a code, a name."""


def mentions_values(message: str) -> bool:
    return bool(_VALUES.search(_CODES.sub("", message)))


def cause_key(definition_id: str, instance_id: str, node_id: str, kind: str, message: str) -> str:
    text = message.replace(instance_id, "") if len(instance_id) > 3 else message
    codes = ["".join(groups) for groups in _CODES.findall(text)]
    facts = [definition_id, node_id, kind, _VALUES.sub("", text), *codes]
    return blake2b(to_json(facts).encode(), digest_size=8).hexdigest()
