"""Runs claims with seeded choices, and writes down what it did, as a clerk with a stopwatch would.

Nothing here reads the engine's history, or shares code with the reports.
"""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from workflow_engine.queries import paging, reports
from workflow_engine.runtime.context import durable_context

CLAIMS = """
id: claims
name: Claims
target: 3d
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, label: Check, groups: [clerks], due: 1d}
  - {id: verdict, kind: exclusive_gateway}
  - {id: fix, kind: user_task, assignee: ann}
  - {id: fork, kind: parallel_gateway}
  - {id: pay, kind: service_task, handler: pay}
  - {id: sign, kind: user_task, groups: [managers, board], for_each: {count: =signers}}
  - {id: join, kind: parallel_gateway}
  - {id: paid, kind: end, label: Paid}
  - {id: refused, kind: end, label: Refused}
edges:
  - start -> check -> verdict
  - {source: verdict, target: fix, condition: answer = "fix"}
  - {source: verdict, target: refused, condition: answer = "no"}
  - {source: verdict, target: fork, condition: answer = "yes"}
  - fix -> check
  - fork -> pay -> join -> paid
  - fork -> sign -> join
"""
REVISED = CLAIMS.replace("label: Check,", "label: Check the claim,")
GROUPS = {"check": ["clerks"], "fix": ["(none)"], "sign": ["managers", "board"]}
REGIONS = {"north": "north", "1": 1, '"1"': "1", "true": True, "(none)": None, "(complex)": [1]}
"""Each value, under the row that it belongs in."""


@dataclass
class Done:
    node: str
    duration: float
    waiting: float
    working: float | None
    again: bool = False
    by_due_date: bool | None = None
    person: str | None = None


@dataclass
class Entry:
    id: str
    version: int
    region: str
    amount: int
    started: datetime
    ended: datetime | None = None
    outcome: tuple | None = None
    done: list = field(default_factory=list)
    purged: bool = False

    @property
    def seconds(self):
        return (self.ended - self.started).total_seconds()

    def rows(self, by):
        if by == "version":
            return {str(self.version)}
        if self.purged:
            return {"(purged)"}
        tasks = [it for it in self.done if it.person]
        if by == "person":
            return {it.person for it in tasks} or {"(none)"}
        if by == "group":
            return {group for it in tasks for group in GROUPS[it.node]} or {"(none)"}
        return {self.region if by == "variable:region" else str(self.amount)}


class Office:
    def __init__(self, world, seed):
        self.world, self.clock, self.random, self.ledger = world, world.clock, random.Random(seed), []
        self.version, self._call = 1, 0
        world.handle("pay", lambda task: self.clock.advance(timedelta(seconds=self._call)))
        world.deploy(CLAIMS)

    def revise(self):
        self.world.deploy(REVISED)
        self.version = 2

    def pass_time(self, hours):
        self.clock.advance(timedelta(milliseconds=round(self.random.expovariate(1 / hours) * 3.6e6) + 1))

    def since(self, moment):
        return (self.clock.now - moment).total_seconds()

    def claim(self, fate=None):
        """Runs one claim to its end, unless its fate is to stay `running`."""
        region, signers = self.random.choice(list(REGIONS)), self.random.randint(1, 3)
        amount = self.random.choice([120, self.random.randint(1, 3000), self.random.randint(1, 3000)])
        entry = Entry(f"claim-{len(self.ledger)}", self.version, region, amount, self.clock.now)
        variables = {"amount": amount, "signers": signers, "region": REGIONS[region]}
        if region == "(none)" and signers > 1:
            del variables["region"]
        instance = self.world.engine.start("claims", entry.id, variables)
        self.ledger.append(entry)
        answers = ["fix"] * self.random.choice([0, 0, 1, 2]) + [self.random.choice(["yes", "yes", "no"])]
        for round_, answer in enumerate(answers):
            self._do(
                entry, instance.tasks()[0], self.clock.now, round_ > 0, answer=answer if not fate else "fix"
            )
            if fate:
                self.pass_time(3)
                if fate == "running":
                    return instance
                getattr(instance, fate)("Enough")
                entry.outcome = {"fail": "failed", "terminate": "terminated"}[fate], None
                break
            if answer == "fix":
                self._do(entry, instance.tasks()[0], self.clock.now, round_ > 0)
            elif answer == "yes":
                self._pay_and_sign(entry, instance)
            entry.outcome = "completed", "paid" if answer == "yes" else "refused"
        entry.ended = self.clock.now
        return instance

    def _pay_and_sign(self, entry, instance):
        forked, work = self.clock.now, [None, *instance.tasks()]
        self.random.shuffle(work)
        for task in work:
            if task:
                self._do(entry, task, forked, False)
                continue
            self.pass_time(0.1)
            waiting, self._call = self.since(forked), self.random.randint(1, 90)
            self.world.work()
            entry.done.append(Done("pay", self.since(forked), waiting, self._call))

    def _do(self, entry, task, opened, again, **answers):
        engine, node = self.world.engine, task.node_id
        person, taken = ("ann", opened) if node == "fix" else (self.random.choice(["ann", "bo", "cy"]), None)
        for assignee in [] if taken else self.random.choice([[], [person], ["di", None], ["di", person]]):
            self.pass_time(5)
            engine.assign_task(task.id, assignee)
            taken = assignee and self.clock.now
        self.pass_time(12)
        engine.complete_task(task.id, answers, person)
        duration, working = self.since(opened), self.since(taken) if taken else None
        waiting = (taken - opened).total_seconds() if taken else duration
        by_due_date = duration <= 86_400 if node == "check" else None
        entry.done.append(Done(node, duration, waiting, working, again, by_due_date, person))


def report(process="claims", **parameters):
    return reports.report(None, reports.selection(process, parameters))


def listed(selection, figure):
    found = reports.instances(None, selection, figure, paging.Cursor(None, 1000))
    return [case.id for case in found.rows]


def use_clock(world, monkeypatch):
    """The queries tell the time by the site's own engine."""
    monkeypatch.setattr(durable_context(), "clock", world.clock)
