"""Moves a live instance to another version of its process. A mapping says which node became which."""

from collections.abc import Iterator, Mapping
from typing import Any

from workflow_engine.core.elements import tasks
from workflow_engine.core.elements.scopes import initial_values
from workflow_engine.core.evidence import doubts, freshness, preconditions
from workflow_engine.core.flow import subscriptions, tokens
from workflow_engine.core.state import event_types, targets, variables
from workflow_engine.core.state.places import body_key, iteration_key_of, place_of
from workflow_engine.core.state.records import ROOT, Activity, Attempt, LatestAttempt, Outcome, Wait
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.core.user_tasks import assignment, deadlines, exclusions, reevaluation
from workflow_engine.core.user_tasks.assignment import people_of
from workflow_engine.definition.ad_hoc import why_not_choosable
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import Node
from workflow_engine.errors import WorkflowError

NodeMap = Mapping[str, str | None]
REMOVED = " (removed)"


def propose(old: Graph, new: Graph) -> dict[str, str | None]:
    """Map each node to the one with the same id, or else to the only new one of its kind and label."""
    added = [node for node in new.nodes.values() if node.id not in old.nodes]
    mapping: dict[str, str | None] = {}
    for node in old.nodes.values():
        alike = [n.id for n in added if node.label and (n.kind, n.label) == (node.kind, node.label)]
        free = len(alike) == 1 and alike[0] not in mapping.values()
        mapping[node.id] = node.id if node.id in new.nodes else alike[0] if free else None
    return mapping


def obstacles(run: Run, new: Graph, mapping: NodeMap) -> list[str]:
    if run.instance.state.ended:
        return [f"The instance is {run.instance.state}."]
    if run.agenda:
        return ["Its tokens are on the move. Resume it if it is suspended, and try again."]
    return list(dict.fromkeys(_obstacles(run, new, _with_listeners(run.graph, new, {TOP: TOP, **mapping}))))


def _with_listeners(old: Graph, new: Graph, mapping: NodeMap) -> dict[str, str | None]:
    """A listener follows its owner, and becomes the one there that has its event and its handler."""
    found = dict(mapping)
    for (owner, event), ids in old.listening.items():
        target = _flow(old, new, mapping, owner) if owner in old.edges else mapping.get(owner)
        free = [] if target is None else list(new.listening.get((target, event), ()))
        for id_ in ids:
            found[id_] = next((it for it in free if new.nodes[it].handler == old.nodes[id_].handler), None)
            free = [it for it in free if it != found[id_]]
        # What is left over in equal numbers has been given another handler.
        lost = [id_ for id_ in ids if found[id_] is None]
        found |= dict(zip(lost, free, strict=True)) if len(lost) == len(free) else {}
    return found


def _moved_chain(
    old: Graph, new: Graph, names: Mapping[str, str], chain: Mapping[str, Any]
) -> dict[str, Any]:
    following = [[names[id_], *rest] for id_, *rest in chain["next"] if names[id_] in new.listeners]
    state = dict(chain["state"])
    if "edges" in state:
        state["edges"] = [_flow(old, new, names, id_) for id_ in state["edges"]]
    return {**chain, "next": following, "state": state}


def _obstacles(run: Run, new: Graph, mapping: NodeMap) -> Iterator[str]:
    old = run.graph
    needed = {a.node_id: "holds a token" for a in run.activities.all() if a.id != ROOT}
    needed |= {a.node_id: "has an attempt that is not settled" for a in run.attempts.all() if _is_open(a)}
    unsettled = [call for call, _ in doubts.of_calls(run)]
    unsettled += [call for call in run.open_calls() if not preconditions.is_awaited(run, call)]
    unsettled = [call for call in unsettled if call.node_id in old.nodes]
    needed |= {call.node_id: f"has called '{call.child_id}', which is not settled" for call in unsettled}
    for call in unsettled:
        node, target = old.nodes[call.node_id], new.nodes.get(mapping.get(call.node_id) or "")
        if target and target.process != node.process:
            yield f"{node.title} gets another process while the called '{call.child_id}' is not settled."
    for entry in run.compensations.all():
        needed.setdefault(entry.node_id, "can still be compensated")
        needed.setdefault(entry.handler or entry.node_id, "may still have to compensate")
    for node_id, why in needed.items():
        node, target = old.nodes[node_id], new.nodes.get(mapping.get(node_id) or "")
        if target is None:
            yield f"{node.title} {why}, and has no counterpart. Map it to a node of the new version."
        elif difference := _difference(old, node, new, target, mapping):
            yield f"{node.title} {why}, and its counterpart {difference}."
    for token in run.activities.all():
        title, target = run.title(token.node_id), new.nodes.get(mapping.get(token.node_id) or "")
        attempt = run.attempts.get(token.attempt)
        trigger = (token.trigger or {}).get("node")
        halfway = [*(token.fired_gateways or ()), *(token.partial_triggers or ()), trigger]
        if any(name and mapping.get(name) != name for name in halfway):
            yield f"{title} has had some of the events or tokens that it waits for, so their ids must stay."
        if target and any(why_not_choosable(new, target.id, name) for name in token.chosen):
            yield f"{title} has activities that are chosen and have not started, so their ids must stay."
        state = token.chain["state"] if token.chain else {}
        chosen = (state.get("trigger") or {}).get("node")
        if mapping.get(chosen or TOP) != (chosen or TOP) or not all(
            _flow(old, new, mapping, id_) for id_ in state.get("edges", ())
        ):
            yield f"After {title} comes a flow or an event that the new version lacks."
        if target and _is_being_created(run, token) and people_of(target) != people_of(run.node(token)):
            yield f"{title} gets other people while its listeners choose whom it is for. Wait for those."
        if target and token.wait is Wait.JOIN and _flow(old, new, mapping, token.via) is None:
            yield f"A token waits at {title} on a flow that the new version lacks."
        if target and attempt and _is_open(attempt) and target.handler != run.node(token).handler:
            yield f"{title} gets another handler while {freshness.name(run, attempt)} is not settled."


def _is_being_created(run: Run, token: Activity) -> bool:
    if not (run.graph.listeners and token.live_children) or run.user_tasks.get(token.attempt):
        return False
    chains = (child.chain for child in run.children(token) if child.chain)
    return any(chain.get("for") == token.id and "task" in chain["state"] for chain in chains)


def _is_open(attempt: Attempt) -> bool:
    return (
        attempt.unsettled or attempt.lease_job is not None or (attempt.will_retry and attempt.effect_in_doubt)
    )


def _difference(old: Graph, node: Node, new: Graph, target: Node, mapping: NodeMap) -> str | None:
    if (node.kind, bool(node.handler)) != (target.kind, bool(target.handler)):
        return "is another kind of element"
    if mapping.get(old.parent[node.id]) != new.parent[target.id]:
        return "lies in another subprocess"
    repeats = [
        (n.for_each and (n.for_each.sequential, n.for_each.items is None), bool(n.loop))
        for n in (node, target)
    ]
    if repeats[0] != repeats[1]:
        return "repeats in another way"
    if node.verifies and (target.verifies is None or mapping.get(node.verifies) != target.verifies):
        return "does not verify the same stage"
    return None


def _flow(old: Graph, new: Graph, mapping: NodeMap, edge_id: str | None) -> str | None:
    edge = old.edges.get(edge_id or "")
    if edge is None:
        return None
    incoming = new.incoming[mapping.get(edge.target) or ""]
    found = [e.id for e in incoming if e.id == edge.id]
    found += [e.id for e in incoming if e.source == mapping.get(edge.source)]
    return found[0] if found else None


def apply(run: Run, new: Graph, mapping: NodeMap, version: int) -> None:
    """Migrate an instance that has no `obstacles`. The caller records the new version in the instance."""
    old = run.graph
    mapping = _with_listeners(old, new, {TOP: TOP, **mapping})
    names = {TOP: TOP} | {name: target for name, target in mapping.items() if target}
    # The past of a node that has gone must not pass for that of a new node with its id.
    names |= {n: n + REMOVED if n in new.nodes else n for n in (*old.nodes, *old.listeners) if n not in names}
    awaited = {token.id: subscriptions.awaited(run, token) for token in run.activities.all()}
    for token in run.activities.all():
        token.via = _flow(old, new, names, token.via)
        token.chain = token.chain and _moved_chain(old, new, names, token.chain)
    exclusions.migrate(run, new, mapping)
    _rename(run, names)
    run.graph = new
    for attempt in run.unsettled():
        attempt.unsettled_key = iteration_key_of(run, attempt)
        run.doubts_changed.add(attempt.id)
    for doubt in run.doubts.all():
        if doubt.process == run.instance.definition_id:
            doubt.stage = names.get(doubt.stage, doubt.stage)
    defaults = initial_values(new.process.variables)
    missing = {name: value for name, value in defaults.items() if not run.variables.get(name)}
    variables.write(run, None, missing)
    targets.migrate(run, old.process.target)
    earlier = {target: old.nodes[name] for name, target in names.items() if name}
    _carry_evidence(run, earlier, version)
    for token in run.activities.all():
        before = {names[node.id]: node for node in awaited[token.id]}
        _resubscribe(run, token, before)
        if (job := run.jobs.get(token.job)) and run.node(token).handler != earlier[token.node_id].handler:
            job.handler = _handler_name(run, token)
        tokens.review_scope(run, token)
    for task in run.user_tasks.all():
        reevaluation.migrate(run, task, earlier[task.node_id])
        deadlines.migrate(run, task, earlier[task.node_id])
    assignment.review_all(run)
    run.facts_changed = run.variables_changed = True


def _handler_name(run: Run, token: Activity) -> str:
    try:
        return tasks.handler_name(run, token)
    except Stuck as stuck:
        raise WorkflowError(stuck.message) from stuck


def _rename(run: Run, names: Mapping[str, str]) -> None:
    keys = {**names, **{body_key(name): body_key(target) for name, target in names.items()}}

    def renamed_key(text: str) -> str:
        head, slash, rest = (text, "", "") if text in names else text.partition("/")
        return names.get(head, head) + slash + rest

    def renamed(places: Mapping[str, Any] | None) -> Any:
        return places and {keys.get(name, name): value for name, value in places.items()}

    record: Any
    for _, table in run.tables():
        for record in table.all() if "node_id" in table.kind.__annotations__ else ():
            record.node_id = names.get(record.node_id, record.node_id)
            for field in ("path", "scopes", "origin", "copies"):
                if places := getattr(record, field, None):
                    setattr(record, field, renamed(places))
    for entry in run.compensations.all():
        entry.handler = entry.handler and names[entry.handler]
    for call in run.calls.all():
        call.iteration_key, call.former_key = renamed_key(call.iteration_key), renamed_key(call.former_key)
        call.path = renamed(call.path)
    latest_attempts = run.latest.all()
    for latest in latest_attempts:
        run.latest.remove(latest)
    for latest in latest_attempts:
        run.latest.add(LatestAttempt(renamed_key(latest.id), latest.node_id, latest.attempt))
    instance = run.instance
    instance.tokens = {names[name]: count for name, count in instance.tokens.items()}
    instance.end_event = instance.end_event and names.get(instance.end_event)
    instance.attempt_counts = {}
    instance.completed_bodies = {
        renamed_key(name): [body, owed, *map(renamed, scopes)]
        for name, (body, owed, *scopes) in instance.completed_bodies.items()
    }


def _carry_evidence(run: Run, earlier: Mapping[str, Node], version: int) -> None:
    """Revoke evidence whose rule or inputs differ in the new version."""
    for latest in run.latest.all():
        was, attempt = earlier.get(latest.node_id), run.attempts[latest.attempt]
        if was is None or latest.node_id not in run.graph.evidence_stages:
            run.latest.remove(latest)
        elif attempt.outcome is Outcome.SUCCEEDED and _rule(was) != _rule(run.node(attempt)):
            attempt.revoked = attempt.revoked or f"its rule or inputs changed in version {version}"
            run.emit(event_types.ATTEMPT_REVOKED, attempt, reason=attempt.revoked)
    for token in run.activities.all():
        key, is_evidence = iteration_key_of(run, token), token.node_id in run.graph.evidence_stages
        if token.attempt and is_evidence and not run.latest.get(key):
            run.attempts[token.attempt].scopes = place_of(run, token).scopes
            run.latest.add(LatestAttempt(key, token.node_id, token.attempt))


def _rule(node: Node) -> tuple[Any, ...]:
    return node.accept, node.rule, node.inputs, node.pass_all, node.in_order


def _resubscribe(run: Run, token: Activity, before: Mapping[str, Node]) -> None:
    """An unchanged timer keeps its time, and one that has fired does not fire again."""
    after = subscriptions.awaited(run, token)
    same = {TOP} | {node.id for node in after if node.id in before and before[node.id].events == node.events}
    same |= run.graph.listeners.keys()  # the timer of a `timeout` listener
    subscriptions.unsubscribe(run, [s for s in subscriptions.owned_by(run, token) if s.node_id not in same])
    try:
        subscriptions.subscribe(run, token, [node for node in after if node.id not in same])
    except Stuck as stuck:
        raise WorkflowError(stuck.message) from stuck
