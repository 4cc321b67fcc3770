"""Builds processes from YAML documents, expanding the short forms."""

import re
from functools import partial
from itertools import pairwise
from typing import Any

from workflow_engine.definition import limits, model
from workflow_engine.definition.attributes import Template, attributes_of
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Edge, EventDefinition, EventType, Kind, Lane, Node, Timer
from workflow_engine.definition.reading import Reading, check_limit, group_names, refusal, unused
from workflow_engine.definition.schedule import is_cron
from workflow_engine.definition.templates import is_expression
from workflow_engine.definition.yaml import values
from workflow_engine.definition.yaml.tree import Item, parse_documents
from workflow_engine.definition.yaml.values import BadValue, Convert, choice, feel, flag, text
from workflow_engine.errors import Problem

ARROW = re.compile("->|→")

_KIND = choice(
    list(Kind),
    {f"{kind}event": kind for kind in (Kind.START, Kind.END, Kind.CATCH, Kind.THROW, Kind.BOUNDARY)}
    | {"intermediatecatchevent": Kind.CATCH, "intermediatethrowevent": Kind.THROW, "manualtask": Kind.TASK},
)
_EVENT_KEYS = {type_.value: type_ for type_ in EventType}


def read_yaml(source: str) -> list[Reading]:
    documents = parse_documents(source)
    if not documents:
        raise refusal("empty", "The file is empty. A definition has an 'id', 'nodes' and 'edges'.")
    check_limit(len(documents), limits.MAX_PROCESSES, "processes in a file")
    return [_Reader(document).read() for document in documents]


def default_edge_id(source: str, target: str) -> str:
    return f"{source}_to_{target}"[: limits.MAX_ID_LENGTH - 10].strip()


class _Reader:
    def __init__(self, document: Item) -> None:
        self.document = document
        self.reading = Reading()
        self.values = values.Values(self.reading.problems)
        self.claimed: set[str] = set()
        self.reserved: set[str] = set()
        """Ids that the document spells out, which a generated id must leave free, and those generated."""
        self.depth = 0
        keys, each = self.values.keys, self.values.each
        self.content: dict[str, Convert] = {"nodes": each(self._node), "edges": self._edges}
        field_type = choice(attributes_of(model.FormField)["type"].choices, {"string": "text"})
        form = each(self._field)
        self.field_keys = keys(model.FormField, type=field_type, choices=self._choices, columns=form)
        self.node_keys = dict.fromkeys(_EVENT_KEYS, lambda _: None) | keys(
            Node,
            kind=_KIND,
            events=each(self._listed_event),
            groups=self._groups,
            due=self._time,
            remind=self._reminders,
            escalate=self.values.model(model.Escalate, after=self._time, groups=self._groups),
            users=lambda item: self._groups(item) or [],
            form=form,
            **self.content,
        )
        self.edge_keys = keys(Edge)

    def read(self) -> Reading:
        document = self.document
        if not isinstance(document.value, dict):
            message = "This is not a process definition: expected keys such as 'id', 'nodes' and 'edges'."
            raise refusal("not_a_definition", message, document.line, document.column)
        self._reserve(document)
        self._locate(TOP, document)
        lanes = self.values.each(self._lane)
        keys = self.values.keys(
            model.Process,
            target=self._time,
            access=self.values.model(model.Access, start=self._starters),
            form=self.values.each(self._field),
            lanes=lanes,
            layout=self._layout,
            **self.content,
        )
        fields = self.values.fields(document, keys)
        if "id" not in fields:
            message = "The process needs an 'id', such as 'id: order'."
            self.values.report("missing_key", message, document.line, document.column)
        if fields.get("pool") == fields.get("name"):
            fields.pop("pool", None)
        process = model.Process.model_validate({"id": "process"} | fields)
        if not process.lanes:
            named = dict.fromkeys(node.lane for node in model.all_nodes(process) if node.lane)
            process = process.model_copy(update={"lanes": tuple(Lane(id=n, label=n) for n in named)})
        self.reading.process = process
        return self.reading

    def _reserve(self, container: Item) -> None:
        for key in ("nodes", "edges"):
            entries = values.mapping(container).get(key)
            for entry in entries.value if entries and isinstance(entries.value, list) else ():
                if isinstance(entry.value, dict):
                    self.reserved.add(_written_id(entry) or "")
                    self._reserve(entry)

    def _claim(self, written: str | None, fallback: str, item: Item) -> str:
        """Assigns an id that is unique in the process, so that even a faulty draft forms a graph."""
        check_limit(len(self.claimed) + 1, limits.MAX_ELEMENTS, "nodes and edges in a process", item.line)
        if written in self.claimed:
            line, _ = self.reading.place_of(written)
            message = f"The id '{written}' is already used on line {line}. Give each element its own."
            self.values.report("duplicate_id", message, item.line, item.column)
        is_free = written not in self.claimed
        id_ = written if written and is_free else unused(written or fallback, self.reserved)
        self.claimed.add(id_)
        self.reserved.add(id_)
        self._locate(id_, item)
        return id_

    def _locate(self, id_: str, item: Item) -> None:
        self.reading.places[id_, None] = item.line, item.column
        for key, entry in item.value.items() if isinstance(item.value, dict) else ():
            self.reading.places[id_, key] = entry.key_place or (entry.line, entry.column)

    def _node(self, item: Item) -> Node:
        entries = values.mapping(item)
        check_limit(self.depth, limits.MAX_NESTING, "subprocesses inside each other", item.line)
        written = _written_id(item)
        with self.values.inside(written):
            id_ = self._claim(written, "node", item)
            self.depth += 1
            fields = self.values.fields(item, self.node_keys, kind=_written_kind(item))
            self.depth -= 1
            for key in ("id", "kind"):
                if key not in entries or entries[key].is_null or (key == "id" and not written):
                    self.values.report("missing_key", f"A node needs '{key}'.", item.line, item.column)
            self._report_empty_restriction(id_, entries, fields)
            events = (*self._events(item), *fields.get("events", ()))
        if "kind" not in fields:
            # Whatever else it says would only be reported as not fitting the stand-in kind.
            kept = {key: fields[key] for key in ("variables", *self.content) if key in fields}
            return Node(id=id_, kind=Kind.SUBPROCESS if kept else Kind.TASK, **kept)
        return Node.model_validate(fields | {"id": id_, "events": events})

    def _report_empty_restriction(self, id_: str, entries: dict[str, Item], fields: dict[str, Any]) -> None:
        """Warns of an empty `assignee` or `groups`: it means everyone, but may have meant nobody."""
        written = [key for key in ("assignee", "users", "groups") if key in entries]
        if "users" in fields:  # even if it is empty, the task is not for everyone
            return
        if fields.get("kind") == Kind.USER_TASK and written and not any(map(fields.get, written)):
            message = (
                f"'{written[0]}' names nobody, so everyone who does tasks sees this task and can do it. "
                "Name someone, or remove the key."
            )
            place = self.reading.places[id_, written[0]]
            self.reading.problems.append(Problem("warning", "ignored", message, id_, *place))

    def _events(self, item: Item) -> list[EventDefinition]:
        events = [
            self.values.attempt(partial(self._event, _EVENT_KEYS[key]), entry, f"'{key}'")
            for key, entry in values.mapping(item).items()
            if key in _EVENT_KEYS
        ]
        return [event for event in events if event]

    def _listed_event(self, item: Item) -> EventDefinition | None:
        self.values.fields(item, dict.fromkeys(_EVENT_KEYS, lambda _: None))
        if len(values.mapping(item)) != 1:
            raise BadValue("must be one event, such as {message: paid}.")
        return next(iter(self._events(item)), None)

    def _event(self, type_: EventType, item: Item) -> EventDefinition | None:
        if type_ is EventType.CONDITION:
            return EventDefinition(type=type_, condition=feel(item))
        if type_ is EventType.TIMER:
            return EventDefinition(type=type_, timer=self._timer(item))
        if type_ in (EventType.CANCEL, EventType.TERMINATE):
            return EventDefinition(type=type_) if item.is_null or flag(item) else None
        if type_ is EventType.MESSAGE and isinstance(item.value, dict):
            return EventDefinition(type=type_, **self.values.fields(item, {"name": text, "key": feel}))
        name = text(item)
        if item.plain and name and name.lower() in ("true", "false"):
            return EventDefinition(type=type_) if flag(item) else None
        return EventDefinition(type=type_, name=name)

    def _timer(self, item: Item) -> Timer:
        if isinstance(item.value, str):
            return Timer(duration=text(item))
        fields = self.values.fields(item, self.values.keys(Timer))
        if "cron" not in fields and is_cron(fields.get("cycle", "")):
            fields["cron"] = fields.pop("cycle")
        return Timer(**fields)

    def _time(self, item: Item) -> str | model.WorkingTime | None:
        return self.values.model(model.WorkingTime)(item) if isinstance(item.value, dict) else text(item)

    def _reminders(self, item: Item) -> tuple[str | model.WorkingTime | None, ...]:
        if isinstance(item.value, list):
            return self.values.each(self._time)(item)
        return tuple(filter(None, [self._time(item)]))

    def _edges(self, item: Item) -> tuple[Edge, ...]:
        return tuple(edge for chain in self.values.each(self._chain)(item) for edge in chain)

    def _chain(self, item: Item) -> list[Edge]:
        if isinstance(item.value, dict):
            with self.values.inside(_written_id(item)):
                fields = self.values.fields(item, self.edge_keys)
                return [self._edge({"source": "", "target": ""} | fields, item)]
        names = [name.strip() for name in ARROW.split(text(item) or "")]
        if len(names) < 2 or not all(names):
            raise BadValue("must be 'a -> b', or a mapping with 'source' and 'target'.")
        return [self._edge({"source": source, "target": target}, item) for source, target in pairwise(names)]

    def _edge(self, fields: dict[str, Any], item: Item) -> Edge:
        id_ = self._claim(fields.get("id"), default_edge_id(fields["source"], fields["target"]), item)
        return Edge.model_validate(fields | {"id": id_})

    def _field(self, item: Item) -> model.FormField:
        fields = self.values.fields(item, self.field_keys)
        if "name" not in fields and fields.get("type") != "note":
            raise BadValue("needs 'name'.")
        return model.FormField.model_validate(fields)

    def _choices(self, item: Item) -> tuple[Any, ...] | str:
        if isinstance(item.value, str) and is_expression(source := item.value.strip()):
            return source
        return self.values.each(Item.data)(item)

    def _groups(self, item: Item) -> Template:
        if isinstance(item.value, str):
            return group_names(item.value.strip())
        return list(self.values.each(text)(item)) or None

    def _starters(self, item: Item) -> list[str] | None:
        return [names] if isinstance(names := self._groups(item), str) else names

    def _lane(self, item: Item) -> Lane | None:
        if isinstance(item.value, str):
            return Lane(id=name, label=name) if (name := text(item)) else None
        keys = {"id": text, "label": text, "name": text, "lanes": self.values.each(self._lane)}
        fields = self.values.fields(item, keys)
        label = fields.get("label", fields.get("name"))
        if not (id_ := fields.get("id", label)):
            raise BadValue("needs 'id'.")
        return Lane(id=id_, label=label, lanes=fields.get("lanes", ()))

    def _layout(self, item: Item) -> dict[str, model.Placement]:
        placements = {
            key: self.values.attempt(self._placement, entry, f"The layout of '{key}'")
            for key, entry in values.mapping(item).items()
        }
        return {key: placement for key, placement in placements.items() if placement}

    def _placement(self, item: Item) -> model.Placement:
        points, box = self.values.each(values.numbers(2)), values.numbers(4)
        if isinstance(item.value, dict):
            keys = self.values.keys(model.Placement, bounds=box, waypoints=points, label=box)
            return model.Placement(**self.values.fields(item, keys))
        if isinstance(item.value, list) and item.value and isinstance(item.value[0].value, list):
            return model.Placement.model_validate({"waypoints": points(item)})
        return model.Placement.model_validate({"bounds": box(item)})


def _written_kind(item: Item) -> Kind:
    """Returns the node's kind, or a plain task if the kind cannot be read, which is reported separately."""
    try:
        return Kind(_KIND(values.mapping(item)["kind"]))
    except (KeyError, BadValue):
        return Kind.TASK


def _written_id(item: Item) -> str | None:
    entry = values.mapping(item).get("id")
    return text(entry) if entry and isinstance(entry.value, str) else None
