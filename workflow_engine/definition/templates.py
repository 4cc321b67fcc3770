"""Templates: JSON data in which each string that starts with `=` is an expression."""

import json
import re
from collections.abc import Iterator

from workflow_engine.definition.attributes import Template
from workflow_engine.feel.lexer import is_plain_name

_KEYWORDS = frozenset({
    "and", "between", "else", "every", "external", "false", "for", "function", "if", "in", "instance", "not",
    "null", "of", "or", "return", "satisfies", "some", "then", "true",
})  # fmt: skip
_NOT_IN_FEEL = {r"\b": r"\u0008", r"\f": r"\u000c"}


def is_expression(value: object) -> bool:
    return isinstance(value, str) and value.startswith("=")


def looks_computed(text: str) -> bool:
    """Whether plain text was meant as an expression, unlike `== Heading ==` or `=> next`."""
    return is_expression(text) and text[1:].strip()[:1] not in ("", "=", ">", "<")


def bare(expression: str) -> str:
    """FEEL source without the optional leading `=`."""
    return expression.strip().removeprefix("=").strip()


def expressions_in(template: Template) -> Iterator[str]:
    """The FEEL source of every `=` string, at any depth."""
    if is_expression(template):
        yield template[1:]
    elif isinstance(template, dict | list | tuple):
        for item in template.values() if isinstance(template, dict) else template:
            yield from expressions_in(item)


def as_feel(template: Template) -> str:
    """One FEEL expression with the same value as the template."""
    if is_expression(template):
        return bare(template)
    if isinstance(template, dict):
        return "{" + ", ".join(f"{quoted(key)}: {as_feel(item)}" for key, item in template.items()) + "}"
    if isinstance(template, list | tuple):
        return "[" + ", ".join(as_feel(item) for item in template) + "]"
    return json.dumps(template, ensure_ascii=False)


def name_in_feel(name: str) -> str:
    """A variable's name as an expression, in backticks unless it is a plain word."""
    is_plain = name.isidentifier() and is_plain_name(name) and name.lower() not in _KEYWORDS
    return name if is_plain else f"`{name}`"


def quoted(text: str) -> str:
    """A FEEL string literal."""
    return re.sub(r"\\.", lambda it: _NOT_IN_FEEL.get(it[0], it[0]), json.dumps(text, ensure_ascii=False))
