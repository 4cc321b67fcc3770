"""Seeded random processes that are sound, well structured and always end.

A model needs no start variables. It completes, in whatever order things happen, as long as whoever
runs it keeps completing user tasks, sending the messages (keyed by instance id) and signals that it
waits for, and moving the clock. The only handler is `random.work`, whose result is ignored. It may
raise `BpmnError("WORK_FAILED")` only at a task that has a boundary event for that code.
"""

import json
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

HANDLER = "random.work"
WORK_FAILED = "WORK_FAILED"
DEEPEST = 4


def random_model(seed, size=40):
    """YAML for a process of roughly `size` nodes, the same for the same seed."""
    return as_yaml(random_document(seed, size))


def random_document(seed, size=40):
    """The same process as plain data, for tests that want to alter it."""
    return Generator(seed, size).document()


def as_yaml(document):
    return "\n".join(yaml_lines(document)) + "\n"


def yaml_lines(mapping):
    for key, value in mapping.items():
        if key not in ("variables", "nodes", "edges"):
            yield f"{key}: {json.dumps(value)}"
            continue
        yield f"{key}:"
        for item in value:
            lines = yaml_lines(item) if "nodes" in item else [json.dumps(item)]
            yield from (f"  {' ' if index else '-'} {line}" for index, line in enumerate(lines))


@dataclass
class Scope:
    kind: str
    nodes: list = field(default_factory=list)
    edges: list = field(default_factory=list)
    thrown: list = field(default_factory=list)
    """Errors and escalations that nothing catches yet, as event keys."""


@dataclass(frozen=True)
class Place:
    """Where a block goes, and what it may do there."""

    scope: Scope
    depth: int = 0
    may_end: bool = True
    """No parallel join waits for this token."""
    may_throw: bool = True

    def deeper(self, **changes):
        return replace(self, depth=self.depth + 1, **changes)


class Generator:
    """Each block method adds nodes to a scope and returns its first and last node ids."""

    def __init__(self, seed, size):
        self.id = f"random-{seed}"
        self.random = Random(seed)
        self.room = size
        self.numbers = count(1)
        self.variables = []
        self.signals = []

    def document(self):
        scope = Scope("process")
        place = Place(scope)
        last = self.node(place, "start")
        while self.room > 0:
            last = self.follow(place, last, self.block(place))
        self.edge(place, last, self.node(place, "end"))
        self.event_subprocesses(place, catch_all=True)
        variables = {"variables": self.variables} if self.variables else {}
        return {"id": self.id, **variables, "nodes": scope.nodes, "edges": scope.edges}

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, prefix):
        return f"{prefix}_{next(self.numbers)}"

    def variable(self, prefix, value):
        self.variables.append({"name": self.name(prefix), "default_value": value})
        return self.variables[-1]["name"]

    def node(self, place, kind, **keys):
        self.room -= 1
        place.scope.nodes.append({"id": self.name(kind), "kind": kind, **keys})
        return place.scope.nodes[-1]["id"]

    def edge(self, place, source, target, **keys):
        place.scope.edges.append({"id": self.name("flow"), "source": source, "target": target, **keys})

    def follow(self, place, source, block, **keys):
        self.edge(place, source, block[0], **keys)
        return block[1]

    def flag(self, probability=0.5):
        return {"condition": self.variable("flag", self.chance(probability))}

    def trigger(self, *types):
        match self.random.choice(types or ("timer", "message", "signal")):
            case "timer":
                return {"timer": {"duration": f"PT{self.random.randint(1, 90)}M"}}
            case "message":
                return {"message": f"{self.id}-{self.name('message')}"}
        self.signals.append(f"{self.id}-{self.name('signal')}")
        return {"signal": self.signals[-1]}

    def block(self, place):
        if self.room <= 0 or place.depth >= DEEPEST:
            return self.step(place)
        blocks = [self.step] * (2 + 2 * place.depth) + [self.sequence, self.exclusive, self.parallel] * 2
        blocks += [self.inclusive, self.race, self.loop, self.guarded_task, self.early_exit]
        blocks += [self.subprocess, self.subprocess, self.transaction, self.link]
        return self.random.choice(blocks)(place)

    def sequence(self, place):
        first, last = self.block(place.deeper())
        return first, self.follow(place, last, self.block(place.deeper()))

    def step(self, place):
        if self.chance(0.15):
            node = self.node(place, "catch", **self.trigger())
        elif self.chance(0.1) and self.signals and place.may_throw:
            node = self.node(place, "throw", signal=self.random.choice(self.signals))
        else:
            node = self.task(place, "user_task", "service_task", "receive_task", "script_task", "task")
        return node, node

    def task(self, place, *kinds, **keys):
        kind = self.random.choice(kinds)
        if kind == "script_task":
            counter = self.variable("count", 0)
            return self.node(place, kind, expression=f"{counter} + 1", into=counter)
        if kind == "receive_task":
            return self.node(place, kind, **self.trigger("message"))
        if kind == "service_task":
            keys["handler"] = HANDLER
        return self.node(place, kind, **keys, **self.repetition())

    def repetition(self):
        if self.chance(0.8):
            return {}
        if self.chance(0.2):
            return {"loop": {"while": "loopCounter < 2", "max": 3}}
        size = self.random.randint(0, 3)
        over = {"count": size} if self.chance(0.5) else {"items": self.variable("list", list(range(size)))}
        until = {"until": "any"} if self.chance(0.25) else {}
        return {"for_each": {**over, **until, "sequential": self.chance(0.4)}}

    def branches(self, place, kind, flows, inside):
        split, join = self.node(place, kind), self.node(place, kind)
        for keys in flows:
            self.edge(place, self.follow(place, split, self.block(inside), **keys), join)
        return split, join

    def exclusive(self, place):
        ways = self.random.randint(1, 2)
        route = self.variable("route", self.random.randint(0, ways))
        flows = [*({"condition": f"{route} = {way}"} for way in range(ways)), {"default": True}]
        return self.branches(place, "exclusive_gateway", flows, place.deeper())

    def parallel(self, place):
        flows = [{}] * self.random.randint(2, 3)
        return self.branches(place, "parallel_gateway", flows, place.deeper(may_end=False))

    def inclusive(self, place):
        flows = [*(self.flag(0.6) for _ in range(self.random.randint(2, 3))), {"default": True}]
        return self.branches(place, "inclusive_gateway", flows, place.deeper())

    def race(self, place):
        gateway, merge = self.node(place, "event_based_gateway"), self.node(place, "exclusive_gateway")
        for trigger in (self.trigger("message"), self.trigger("timer", "signal")):
            event = self.node(place, "catch", **trigger)
            self.edge(place, gateway, event)
            self.edge(place, self.follow(place, event, self.block(place.deeper())), merge)
        return gateway, merge

    def loop(self, place):
        counter = self.variable("round", 0)
        merge = self.node(place, "exclusive_gateway")
        last = self.follow(place, merge, self.block(place.deeper()))
        tally = self.node(place, "script_task", expression=f"{counter} + 1", into=counter)
        again, after = self.node(place, "exclusive_gateway"), self.node(place, "task")
        self.edge(place, last, tally)
        self.edge(place, tally, again)
        self.edge(place, again, merge, condition=f"{counter} < {self.random.randint(1, 3)}")
        self.edge(place, again, after, default=True)
        return merge, after

    def link(self, place):
        name = self.name("link")
        return self.node(place, "throw", link=name), self.node(place, "catch", link=name)

    def early_exit(self, place):
        """A decision between going on and leaving the scope some other way."""
        ways = ["terminate", *["error", "escalation"] * place.may_throw, *["end"] * place.may_end]
        way = self.random.choice(ways)
        event = {"terminate": True} if way == "terminate" else {}
        # Where a join waits for the token, an escalation is only a notice, and the token goes on.
        goes_on = way == "escalation" and not place.may_end
        if way in ("error", "escalation"):
            event = {way: self.name("NOTICE" if goes_on else way.upper())}
            place.scope.thrown.append(event)
        decision, after = self.node(place, "exclusive_gateway"), self.node(place, "task")
        leaving = self.node(place, "throw" if goes_on else "end", **event)
        self.edge(place, decision, leaving, **self.flag(0.15 if place.scope.kind == "process" else 0.5))
        self.edge(place, decision, after, default=True)
        if goes_on:
            self.edge(place, leaving, after)
        return decision, after

    def guarded_task(self, place):
        if self.chance(0.25):
            return self.guard(place, self.task(place, "service_task"), [{"error": WORK_FAILED}])
        triggers = [self.trigger() for _ in range(self.random.randint(1, 2))]
        return self.guard(place, self.task(place, "user_task", "receive_task"), triggers)

    def interrupts(self, event):
        is_notice = event.get("escalation", "").startswith("NOTICE")
        return "error" in event or "cancel" in event or (self.chance(0.5) and not is_notice)

    def reaction(self, place, event):
        """What follows a non-interrupting event. One that can recur must not wait, or work could pile up."""
        if "message" in event or "signal" in event:
            node = self.task(place, "task", "script_task")
            return node, node
        return self.block(place)

    def guard(self, place, activity, events):
        last = activity
        for event in events:
            interrupting = self.interrupts(event)
            keys = event if interrupting else {**event, "interrupting": False}
            boundary = self.node(place, "boundary", attached_to=activity, **keys)
            inside = place.deeper(may_end=place.may_end or not interrupting)
            block = self.block(inside) if interrupting else self.reaction(inside, event)
            way_out = self.follow(place, boundary, block)
            if not interrupting or (place.may_end and self.chance(0.4)):
                self.edge(place, way_out, self.node(place, "end"))
                continue
            merge = self.node(place, "exclusive_gateway")
            self.edge(place, last, merge)
            self.edge(place, way_out, merge)
            last = merge
        return activity, last

    def subprocess(self, place):
        inside = place.deeper(scope=Scope("subprocess"), may_end=True)
        last = self.follow(inside, self.node(inside, "start"), self.sequence(inside))
        if self.chance(0.2):
            last = self.follow(inside, last, self.compensable(inside))
            undo = self.node(inside, "throw", compensate=True)
            last = self.follow(inside, last, (undo, undo))
        self.edge(inside, last, self.node(inside, "end"))
        self.event_subprocesses(inside)
        return self.enclose(place, inside.scope, [self.trigger()] * self.chance(0.3), **self.repetition())

    def compensable(self, place):
        undo = self.node(place, "service_task", handler=HANDLER)
        task = self.task(place, "service_task", "user_task", compensated_by=undo)
        return task, task

    def transaction(self, place):
        inside = place.deeper(scope=Scope("transaction"), may_end=True)
        last = self.node(inside, "start")
        for _ in range(self.random.randint(1, 3)):
            last = self.follow(inside, last, (self.compensable if self.chance(0.7) else self.block)(inside))
        decision = self.node(inside, "exclusive_gateway")
        self.edge(inside, last, decision)
        self.edge(inside, decision, self.node(inside, "end", cancel=True), **self.flag())
        self.edge(inside, decision, self.node(inside, "end"), default=True)
        return self.enclose(place, inside.scope, [{"cancel": True}])

    def enclose(self, place, scope, events, **keys):
        container = self.node(place, scope.kind, **keys, nodes=scope.nodes, edges=scope.edges)
        for event in scope.thrown:
            (events if self.chance(0.7) else place.scope.thrown).append(event)
        return self.guard(place, container, events)

    def event_subprocesses(self, place, catch_all=False):
        events = [event for event in place.scope.thrown if catch_all or self.chance(0.3)]
        place.scope.thrown[:] = [event for event in place.scope.thrown if event not in events]
        for event in events + [self.trigger()] * self.chance(0.3):
            inside = place.deeper(scope=Scope("event_subprocess"), may_end=True, may_throw=False)
            interrupting = self.interrupts(event)
            start = self.node(inside, "start", **event, **({} if interrupting else {"interrupting": False}))
            block = self.block(inside) if interrupting else self.reaction(inside, event)
            self.edge(inside, self.follow(inside, start, block), self.node(inside, "end"))
            self.node(place, "event_subprocess", nodes=inside.scope.nodes, edges=inside.scope.edges)
