"""`{% load interlock_figures %}`"""

from urllib.parse import urlencode

from django import template
from django.urls import reverse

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


@register.simple_tag
def instances_url(**filters: object) -> str:
    """The list of the instances that a figure stands for."""
    given = {name: value for name, value in filters.items() if value not in (None, "")}
    return f"{reverse('interlock_monitor:instances')}?{urlencode(given)}"
