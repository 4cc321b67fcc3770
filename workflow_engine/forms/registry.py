"""A host project's own Django forms, which a task names under `django_form`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from django import forms

from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.extensions import django_forms

F = TypeVar("F", bound=type[forms.BaseForm])

classes: dict[str, type[forms.BaseForm]] = {}


def register(name: str) -> Callable[[F], F]:
    """Decorates a form class. If its `__init__` has a parameter `task` or `user`, it is given that."""
    if not isinstance(name, str) or not name.strip():
        raise InvalidInput('A form is registered under a name: write @register("name").')

    def decorate(form_class: F) -> F:
        if not (isinstance(form_class, type) and issubclass(form_class, forms.BaseForm)):
            raise InvalidInput(f"'{name}' must be a subclass of Django's Form.")
        known = classes.get(name, form_class)
        if (known.__module__, known.__qualname__) != (form_class.__module__, form_class.__qualname__):
            raise InvalidInput(f"The name '{name}' is taken by {known.__module__}.{known.__qualname__}.")
        classes[name], django_forms[name] = form_class, partial(_check, name)
        return form_class

    return decorate


def _check(name: str, *completion: Any) -> dict[str, Any]:
    from workflow_engine.forms import registered  # it needs Django's models

    return registered.check(name, classes[name], *completion)
