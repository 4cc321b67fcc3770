"""Buttons for the acts that the engine offers and the user's roles allow."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

from workflow_engine.access import Capability, can
from workflow_engine.runtime.acts import ACTS
from workflow_engine.runtime.acts.offers import MOST, OPEN_TASK, InstanceOffers, Offer


@dataclass(frozen=True)
class Button:
    name: str
    label: str
    url: str
    icon: str
    how: str
    """`dialog`, `post` or `link`."""

    @property
    def on_click(self) -> str:
        """The HTML attributes that make the button act, or open its dialog."""
        attributes = 'hx-post="{}" hx-swap="none"' if self.how == "post" else 'data-dialog="{}"'
        return format_html(attributes, self.url)


def act_url(action: str, instance_id: str, /, **arguments: object) -> str:
    query = {"instance": instance_id} | {name: v for name, v in arguments.items() if v is not None}
    return f"{reverse('interlock_monitor:act', args=[action])}?{urlencode(query)}"


def route(name: str, *arguments: object) -> str:
    """Returns the URL, or an empty string if a host project has not mounted that app."""
    try:
        return reverse(name, args=arguments)
    except NoReverseMatch:
        return ""


def of_instance(offers: InstanceOffers, user: Any) -> dict[str, Any]:
    """Returns the context for the page's header, and for the buttons that templates place themselves."""
    return {
        "buttons": for_user(offers.lifecycle, user),
        "reasoned": for_user(offers.with_reason, user, most=None) if can(user, Capability.STEER) else [],
        "menu": for_user(offers.menu, user, most=None),
        "allowed": [name for name in offers.others if can(user, ACTS[name].capability)],
        "may_send": can(user, Capability.SEND) and not offers.has_ended,
    }


def for_user(offers: Iterable[Offer], user: Any, most: int | None = MOST) -> list[Button]:
    return [button for offer in offers if (button := _button(offer, user))][:most]


def _button(offer: Offer, user: Any) -> Button | None:
    if offer.name == OPEN_TASK:
        url = route("interlock_tasks:task", offer.arguments["attempt"])
        is_reachable = url and can(user, Capability.DO_TASKS)
        return Button(offer.name, offer.label, url, "inbox", "link") if is_reachable else None
    act = ACTS[offer.name]
    if not can(user, act.capability):
        return None
    url = act_url(act.name, offer.instance_id, **offer.arguments)
    return Button(act.name, offer.label, url, act.icon, "dialog" if act.asks_first else "post")
