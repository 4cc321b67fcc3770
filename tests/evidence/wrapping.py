"""Moves random parts of a model into subprocesses and called processes, which must weaken no rule."""

from itertools import count, pairwise

import yaml

from tests.evidence.models import calling

COPIED = ("value", "recipient", "items")
FIXED = ("start", "end", "boundary")


def wrapped(sources, random):
    """Sources to deploy, `p` last."""
    processes = [_load(source) for source in sources]
    numbers = count(1)
    for _ in range(random.randint(1, 3)):
        if random.random() < 0.25:
            processes[-1]["id"] = name = f"part{next(numbers)}"
            processes.append(_load(calling().replace("process: child", f"process: {name}")))
            continue
        process, scope, is_repeated = random.choice([found for p in processes for found in _scopes(p, p)])
        if part := _chain(scope, random):
            wrap = random.choice((_into_subprocess, _into_call))
            called = wrap(process, scope, part, f"part{next(numbers)}", is_repeated, random)
            processes[:0] = [called] if called else []
    return [yaml.safe_dump(process, sort_keys=False) for process in processes]


def _load(source):
    process = yaml.safe_load(source)
    for _, scope, _ in _scopes(process, process):
        scope["edges"] = [single for edge in scope["edges"] for single in _singly(edge)]
    return process


def _singly(edge):
    if isinstance(edge, dict):
        return [edge]
    return [{"source": source, "target": target} for source, target in pairwise(edge.split(" -> "))]


def _scopes(process, scope, is_repeated=False):
    yield process, scope, is_repeated or process.get("description") == "For one item"
    for node in scope["nodes"]:
        if "nodes" in node:
            yield from _scopes(process, node, is_repeated or "for_each" in node)


def _all_nodes(nodes):
    for node in nodes:
        yield node
        yield from _all_nodes(node.get("nodes", ()))


def _chain(scope, random):
    """Activities in a row, with no way in or out between them. A verifier stays with its stage."""
    nodes, edges = {node["id"]: node for node in scope["nodes"]}, scope["edges"]
    movable = [
        name
        for name, node in nodes.items()
        if node["kind"] not in (*FIXED, "transaction") and "gateway" not in node["kind"] and name != "undo"
    ]
    firsts = [name for name in movable if name != "verify"]
    part = [random.choice(firsts)] if firsts else []
    while part:
        following = [edge["target"] for edge in edges if edge["source"] == part[-1]]
        if len(following) != 1 or following[0] not in movable:
            break
        [name] = following
        is_shared = sum(edge["target"] == name for edge in edges) > 1
        if name != "verify" and (is_shared or random.random() < 0.35):
            break
        part.append(name)
    return [nodes[name] for name in part]


def _replace(scope, part, wrapper):
    """Puts the wrapper where the part was, and returns the part's own edges."""
    names = [node["id"] for node in part]
    inner = [{"source": source, "target": target} for source, target in pairwise(names)]
    scope["nodes"] = [node for node in scope["nodes"] if node["id"] not in names] + [wrapper]
    scope["edges"] = [edge for edge in scope["edges"] if edge not in inner]
    for holder in (*scope["edges"], *scope["nodes"]):
        for key in ("source", "target", "attached_to"):
            if holder.get(key) in names:
                holder[key] = wrapper["id"]
    return inner


def _hand_compensation_to(wrapper, part):
    for node in part:
        if "compensated_by" in node:
            wrapper["compensated_by"] = node.pop("compensated_by")


def _into_subprocess(process, scope, part, name, is_repeated, random):
    wrapper = {"id": name, "kind": "subprocess", "nodes": part}
    wrapper["edges"] = _replace(scope, part, wrapper)
    wrapper["inputs"] = {copied: f"={copied}" for copied in COPIED if random.random() < 0.7}
    if any("compensated_by" in node for node in part) and random.random() < 0.5:
        [undo] = [node for node in scope["nodes"] if node["id"] == "undo"]
        scope["nodes"].remove(undo)
        part.append(undo)
    else:
        _hand_compensation_to(wrapper, part)


def _into_call(process, scope, part, name, is_repeated, random):
    wrapper = {"id": name, "kind": "call_activity", "process": name, "outputs": {}}
    if random.random() < 0.5:
        wrapper["inputs"] = {copied: f"={copied}" for copied in (*COPIED, "again", *["item"] * is_repeated)}
    called = {"id": name, "variables": [dict(each) for each in process["variables"]], "nodes": part}
    called["edges"] = _replace(scope, part, wrapper)
    if is_repeated:
        called["description"] = "For one item"
    _hand_compensation_to(wrapper, part)
    # Evidence can only be required within one process.
    completion = process.get("completion") or []
    for each in (process, called):
        nodes = list(_all_nodes(each["nodes"]))
        names = {node["id"] for node in nodes}
        each["completion"] = [stage for stage in completion if stage in names]
        for node in nodes:
            if "requires" in node:
                node["requires"] = [stage for stage in node["requires"] if stage in names]
    return called
