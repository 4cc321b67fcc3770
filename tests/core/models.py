"""Small models in few words. A node that is not described is a user task, or what its name begins with."""

import json

DEFAULT = object()
XOR, AND, OR, RACE = ({"kind": f"{k}_gateway"} for k in ("exclusive", "parallel", "inclusive", "event_based"))
PASS = {"kind": "task"}


def _level(flows, nodes):
    """A flow is `a -> b -> c`, or that and a condition for its first edge."""
    edges = []
    for flow in flows:
        chain, condition = (flow, None) if isinstance(flow, str) else flow
        ids = chain.split(" -> ")
        first = len(edges)
        edges += [{"source": ids[at], "target": ids[at + 1]} for at in range(len(ids) - 1)]
        if condition:
            edges[first] |= {"default": True} if condition is DEFAULT else {"condition": condition}
    ids = dict.fromkeys([*(edge[side] for edge in edges for side in ("source", "target")), *nodes])
    plain = {id: next((kind for kind in ("start", "end") if id.startswith(kind)), "user_task") for id in ids}
    return {"nodes": [{"id": id, "kind": plain[id], **nodes.get(id, {})} for id in ids], "edges": edges}


def process(*flows, id="p", top=None, **nodes):
    return json.dumps({"id": id, **(top or {}), **_level(flows, nodes)})


def subprocess(*flows, kind="subprocess", keys=None, **nodes):
    return {"kind": kind, **(keys or {}), **_level(flows, nodes)}


def transaction(*flows, **nodes):
    return subprocess(*flows, kind="transaction", **nodes)


def on_event(*flows, **nodes):
    return subprocess(*flows, kind="event_subprocess", **nodes)


def catch(**keys):
    return {"kind": "catch", **keys}


def throw(**keys):
    return {"kind": "throw", **keys}


def boundary(host, **keys):
    return {"kind": "boundary", "attached_to": host, **keys}


def script(into, expression, **keys):
    return {"kind": "script_task", "expression": expression, "into": into, **keys}


def service(handler, **keys):
    return {"kind": "service_task", "handler": handler, **keys}


def call(process, **keys):
    return {"kind": "call_activity", "process": process, **keys}
