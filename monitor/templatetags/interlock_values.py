"""`{% load interlock_values %}`: shows values for people."""

from typing import Any

from django import template
from django.utils.safestring import SafeString

from workflow_engine.definition.files import MAX_FILES, references
from workflow_engine.forms import scalars, showing

register = template.Library()
register.filter(showing.for_people)
register.simple_tag(showing.facts)


@register.filter
def file_links(value: Any) -> list[SafeString]:
    """Links to the first files in a value, for a page that shows the value itself as JSON."""
    found = {reference["file"]: reference for reference in references(value)}
    return [scalars.file(reference) for reference in list(found.values())[: 5 * MAX_FILES]]
