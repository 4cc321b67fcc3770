"""The OpenAPI document. pydantic describes the shapes, and the routes say where each is used."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

from django.http import FileResponse
from pydantic import ConfigDict, create_model

from workflow_engine.access.idempotency import HEADER, LIFETIME
from workflow_engine.api.http import problems
from workflow_engine.api.http.inputs import MAX_KEY
from workflow_engine.api.http.routes import Route
from workflow_engine.definition.files import UNKNOWN_TYPE
from workflow_engine.forms import uploads
from workflow_engine.queries.downloads import Download
from workflow_engine.users.roles import roles_with

_DESCRIPTION = (
    "Send `Authorization: Token ...`, or use a signed-in session. Lists are `{next, previous, results}`; "
    "a page of large items is shorter than `limit`, so follow `next` until it is null. "
    "Errors are RFC 9457 problem documents; what the engine refuses is 409, and changes nothing. "
    "Percent-encode an id in a path. Events are also pushed over the websocket `/ws/events/`."
)
_IDEMPOTENCY_KEY = {
    "name": HEADER,
    "in": "header",
    "required": False,
    "description": "Any text for this one act, such as a UUID. The same request with the same key "
    f"acts once and gets the first answer, for {LIFETIME.total_seconds() / 3600:g} hours. "
    "Another request with that key is 422.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY},
}
_BYTES = {"type": "string", "format": "binary"}
_TOKEN = {
    "type": "apiKey",
    "in": "header",
    "name": "Authorization",
    "description": "The word `Token`, a space, and a token from your account page or `interlock token`.",
}


def document(routes: Sequence[Route]) -> dict[str, Any]:
    shapes = {
        f"{route.name}_{part}": shape
        for route in routes
        for part, shape in route.shapes.items()
        if part in ("body", "query", "return") and shape not in (FileResponse, Download)
    }
    uses, schemas = _describe(shapes | {"problem": problems.ProblemDocument})
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(f"/{route.template}", {})[route.method.lower()] = _operation(route, uses, schemas)
    queries = {route.shapes["query"].__name__ for route in routes if "query" in route.shapes}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Interlock API", "version": version("interlock"), "description": _DESCRIPTION},
        "security": [{"token": []}],
        "tags": [tag._asdict() for tag in dict.fromkeys(route.tag for route in routes)],
        "paths": paths,
        "components": {
            "schemas": {name: schema for name, schema in schemas.items() if name not in queries},
            "securitySchemes": {"token": _TOKEN},
        },
    }


def _describe(shapes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the schemas by name, and the components, which they share by being one model."""
    fields: dict[str, Any] = {name: (shape, ...) for name, shape in shapes.items()}
    model = create_model("Shapes", __config__=ConfigDict(use_attribute_docstrings=True), **fields)
    schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
    for component in [schema, *schema["$defs"].values()]:
        for found in component.get("properties", {}).values():
            found.pop("title", None)
            # In a model it only means that the field may be left out, and the field's type may not allow it.
            if found.get("default") is None:
                found.pop("default", None)
    return schema["properties"], schema["$defs"]


def _operation(route: Route, uses: dict[str, Any], schemas: dict[str, Any]) -> dict[str, Any]:
    summary, _, rest = cleandoc(route.description).partition("\n\n")
    answer = uses.get(f"{route.name}_return")
    binary = {name: {"schema": _BYTES} for name in route.media_types or [UNKNOWN_TYPE]}
    content = {"content": {"application/json": {"schema": answer}} if answer else binary}
    failure = {"content": {problems.MEDIA_TYPE: {"schema": uses["problem"]}}}
    operation = {
        "operationId": route.name,
        "tags": [route.tag.name],
        "summary": summary,
        "description": f"{rest}\n\nRoles: {', '.join(roles_with(*route.needs)) or 'any'}.".strip(),
        "parameters": _parameters(route, schemas),
        "responses": {
            **{str(code): {"description": HTTPStatus(code).phrase, **content} for code in route.statuses},
            "4XX": {"description": "Refused. Nothing has changed.", **failure},
            "503": {"description": "The database did not answer.", **failure},
        },
    }
    if body := route.shapes.get("body"):
        operation["requestBody"] = {
            "required": any(field.is_required() for field in body.model_fields.values()),
            "content": {"application/json": {"schema": uses[f"{route.name}_body"]}},
        }
    if "upload" in route.shapes:
        form = {"type": "object", "properties": {uploads.FIELD: _BYTES}, "required": [uploads.FIELD]}
        operation["requestBody"] = {"required": True, "content": {"multipart/form-data": {"schema": form}}}
    return operation


def _parameters(route: Route, schemas: dict[str, Any]) -> list[dict[str, Any]]:
    kinds = {int: "integer", str: "string"}
    parameters: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": kinds[route.shapes[name]]}}
        for name in re.findall(r"{(\w+)}", route.template)
    ]
    query = schemas[route.shapes["query"].__name__] if "query" in route.shapes else {}
    for name, schema in query.get("properties", {}).items():
        # A query has no null: a parameter is there or it is not.
        plain = schema["anyOf"][0] if "anyOf" in schema else schema
        shape = {key: value for key, value in plain.items() if key != "description"}
        parameter = {"name": name, "in": "query", "required": name in query.get("required", ())}
        parameters.append(parameter | {"description": schema.get("description", ""), "schema": shape})
    return [*parameters, _IDEMPOTENCY_KEY] if route.changes else parameters
