"""`{% load interlock_figures %}`"""

from contextlib import suppress
from datetime import datetime

from django import template
from django.utils.text import Truncator

from monitor.formatting import instances_url
from workflow_engine.access.templatetags.interlock import exact
from workflow_engine.text import counted

register = template.Library()
register.filter(counted)
register.simple_tag(instances_url)


@register.filter
def number(amount: int) -> str:
    return f"{amount:,}"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def filter_value(value: object, name: str) -> str:
    """Formats the value of one of the list's filters for people."""
    text = str(value)
    if name.startswith("created_") and "T" in text:
        with suppress(ValueError, OverflowError):
            if (moment := datetime.fromisoformat(text)).tzinfo:
                return exact(moment)
    return Truncator(text.replace(",", ", ") if name in ("state", "wait") else text).chars(40)
