"""Makes a route for each act of the registry that has no hand-written one."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import Field, create_model

from workflow_engine.api.http.inputs import Body, Reasoned
from workflow_engine.api.http.routes import ApiRequest, Route, Routes
from workflow_engine.queries import instances
from workflow_engine.queries.instance import records
from workflow_engine.runtime.acts import ACTS, Act, kinds
from workflow_engine.runtime.acts.entries import REASON
from workflow_engine.runtime.instance import perform
from workflow_engine.runtime.snapshots import AttemptView, ProcessSnapshot, every_digit
from workflow_engine.users.roles import Capability

_SCHEMA_NAMES = {
    **dict.fromkeys(("retry", "verify", "rerun"), "Repeat"),
    **dict.fromkeys(("release", "revoke"), "Justified"),
    "waive": "Waiver",
    "settle": "Settlement",
    "fire_timer": "AtTimer",
    "move_timer": "TimerMove",
    "add_token": "NewToken",
    "move_token": "TokenMove",
    "cancel_token": "AtToken",
}
"""Generated clients know these names. Any other act's body is named after the act."""


def routes_beside(written: Routes) -> Iterator[Route]:
    """Yields the routes that are still missing under one heading."""
    names = {route.name for route in written}
    for act in ACTS.values():
        if act.topic == written.tag.name and (name := act.name.replace("_", "-")) not in names:
            yield from _route(act, name, Routes(*written.tag))


def _route(act: Act, name: str, routes: Routes) -> Routes:
    # An attempt's id is unique among all instances, so it goes in the path.
    attempt = act.subject if isinstance(act.subject, kinds.Attempt) else None

    def on_instance(call: ApiRequest, id: str, body: Any) -> ProcessSnapshot:
        perform(instances.get(call.user, id), act.name, call.actor, **dict(body))
        return records.snapshot(call.user, id)

    def on_attempt(call: ApiRequest, id: str, body: Any) -> AttemptView:
        instance = instances.owner_of(call.user, id)
        perform(instance, act.name, call.actor, **{act.arguments[0].name: id}, **dict(body))
        with every_digit():
            return instance.attempt(id)

    function, path = (on_attempt, "attempts/<str:id>") if attempt else (on_instance, "instances/<path:id>")
    in_body = sorted((it for it in act.arguments if it is not attempt), key=lambda it: it.name != "reason")
    schema_name = _SCHEMA_NAMES.get(act.name) or f"{act.name.title().replace('_', '')}Arguments"
    function.__annotations__["body"] = Reasoned if in_body == [REASON] else _body(schema_name, *in_body)
    line, needs = f"POST {path}/{name}/", Capability(act.capability)
    routes.add(line, needs, name=name, description=act.summary or act.label)(function)
    return routes


@cache
def _body(name: str, *arguments: kinds.Argument) -> type[Body]:
    fields: dict[str, Any] = {}
    for it in arguments:
        default = ... if it.required else False if it.type is bool else None
        is_nullable = default is None and it.type is not Any
        type_ = it.type | None if is_nullable else it.type
        fields[it.name] = type_, Field(default, description=it.help or None)
    return create_model(name, __base__=Body, **fields)
