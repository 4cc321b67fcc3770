"""The ledger against the engine's records."""

from collections import Counter, defaultdict

from django.db import connection

from tests.faults import ledger
from workflow_engine.runtime.maintenance import doctor
from workflow_engine.store import models

ALWAYS = ("charge", "write", "pay")
ONCE = (*ALWAYS, "tip")
"""A deadline may cancel the call that tips, at any moment."""


def root_of(instance_id):
    return instance_id.partition("~")[0]


def roots(everyone):
    return [instance for instance in everyone if instance.id == root_of(instance.id)]


def instances(engine):
    return [engine.instance(name) for name in models.Instance.objects.values_list("id", flat=True)]


def attempts_of(instance):
    return [attempt for stage in instance.stages().values() for attempt in stage.attempts]


def bookings():
    with connection.cursor() as cursor:
        cursor.execute("SELECT instance FROM fault_booking")
        return Counter(name for (name,) in cursor.fetchall())


def once_effects():
    return Counter((root_of(e["instance"]), e["node"]) for e in ledger.entries("effect") if e["node"] in ONCE)


def after_recovery(engine):
    """Before any person has acted."""
    everyone = instances(engine)
    attempts = {attempt.id: attempt for instance in everyone for attempt in attempts_of(instance)}
    variables = {instance.id: instance.snapshot().variables for instance in everyone}
    effects, acknowledged = ledger.entries("effect"), ledger.entries("acknowledged")
    acted = {effect["attempt"] for effect in effects}
    once = [attempt for attempt in attempts.values() if attempt.node_id in ONCE]
    unknown = [attempt for attempt in once if attempt.outcome == "unknown"]
    keys = defaultdict(set)
    for effect in effects:
        keys[root_of(effect["instance"]), effect["node"]].add(effect["key"])
    booked = Counter(
        a.instance_id for a in attempts.values() if (a.node_id, a.outcome) == ("book", "succeeded")
    )
    rows = bookings()

    def is_kept(command, instance, **_):
        return instance in variables and (command == "start" or variables[instance].get(command) == instance)

    return {
        "instances": len(roots(everyone)),
        "called instances": len(everyone) - len(roots(everyone)),
        "acknowledged commands": len(acknowledged),
        "once effects": once_effects().total(),
        "unknown, settled by the verifier": sum("verify" in (a.settled_by or "") for a in once),
        "unknown, with the effect done": sum(attempt.id in acted for attempt in unknown),
        "unknown, with the effect not done": sum(attempt.id not in acted for attempt in unknown),
        "idempotent calls repeated under their key": len(effects) - len(keys),
        "violations": {
            "once effects repeated": sum(times - 1 for times in once_effects().values()),
            "effects without an attempt": len(acted - set(attempts)),
            "once effects neither succeeded nor unknown": sum(
                a.id in acted and a.outcome not in ("succeeded", "unknown") for a in once
            ),
            "successes without an effect": sum(a.outcome == "succeeded" and a.id not in acted for a in once),
            "callers completed over an unknown": sum(
                engine.instance(root_of(a.instance_id)).state == "completed" for a in unknown
            ),
            "calls repeated under another key": sum(len(used) > 1 for used in keys.values()),
            "inline writes that differ from their attempts": (rows - booked).total()
            + (booked - rows).total(),
            "acknowledged commands lost": sum(not is_kept(**entry) for entry in acknowledged),
            "findings of the doctor": sum(len(doctor.examine(engine.context, i.id)) for i in everyone),
        },
    }


def play_operator(engine, send):
    """Follows the runbook, and sends what a dead client never heard back about."""
    acted = {effect["attempt"] for effect in ledger.entries("effect")}
    heard = {entry["instance"] for entry in ledger.entries("acknowledged") if entry["command"] == "message"}
    for instance in instances(engine):
        if instance.id == root_of(instance.id) and instance.id not in heard:
            send(engine, "message", instance.id)
        if not instance.snapshot().needs_attention:
            continue
        for attempt in attempts_of(instance):
            if attempt.unsettled:
                instance.settle(
                    attempt.id, "succeeded" if attempt.id in acted else "failed", "See the ledger"
                )
        if instance.state == "suspended":
            instance.resume("Its inline handler was not what killed the workers")
        for incident in instance.incidents():
            engine.retry_incident(incident.id)


def at_the_end(engine):
    everyone, effects, rows = roots(instances(engine)), once_effects(), bookings()
    return {
        "violations after settling": {
            "instances not completed": sum(instance.state != "completed" for instance in everyone),
            "once effects not done exactly once": sum(
                effects[i.id, n] != 1 for i in everyone for n in ALWAYS
            ),
            "once effects repeated": sum(times > 1 for times in effects.values()),
            "inline writes not done exactly once": sum(rows[instance.id] != 1 for instance in everyone),
            "intents not recorded exactly once": sum(len(instance.intents()) != 1 for instance in everyone),
        }
    }
