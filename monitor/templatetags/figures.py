"""`{% load figures %}`"""

import json
from collections.abc import Mapping
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.text import Truncator

from workflow_engine.feel.values import to_plain

LONGEST_VALUE = 80

register = template.Library()


@register.filter
def number(amount: int) -> str:
    return f"{amount:,}"


@register.filter
def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def brief(stored: object) -> str:
    return Truncator(json.dumps(to_plain(stored), ensure_ascii=False)).chars(LONGEST_VALUE)


@register.filter
def entries(values: Mapping[str, object] | None) -> list[tuple[str, object]]:
    """In a template, `values.items` would be the variable that is named `items`."""
    return list((values or {}).items())


@register.simple_tag
def instances_url(**filters: object) -> str:
    """The list of the instances that a figure stands for."""
    given = {name: value for name, value in filters.items() if value not in (None, "")}
    return f"{reverse('interlock_monitor:instances')}?{urlencode(given)}"
