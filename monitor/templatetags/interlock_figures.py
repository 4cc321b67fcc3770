"""`{% load interlock_figures %}`"""

from contextlib import suppress
from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.text import Truncator

from workflow_engine.access.templatetags.interlock import exact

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
def filter_value(value: object, name: str) -> str:
    """What a filter of the list was set to, as people read it."""
    text = str(value)
    if name.startswith("created_") and "T" in text:
        with suppress(ValueError, OverflowError):
            if (moment := datetime.fromisoformat(text)).tzinfo:
                return exact(moment)
    return Truncator(text.replace(",", ", ") if name in ("state", "wait") else text).chars(40)


@register.simple_tag
def instances_url(**filters: object) -> str:
    """The list of the instances that a figure stands for."""
    given = {name: value for name, value in filters.items() if value not in (None, "")}
    return f"{reverse('interlock_monitor:instances')}?{urlencode(given)}"
