"""Decides when to give up a call whose lease or timeout is overdue."""

import time
from datetime import timedelta

from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.state.records import JobKind
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.context import EngineContext
from workflow_engine.store.base import DueJob

SIGHTINGS, SIGHTING_GAP = 4, 0.3
"""A lease must be seen overdue this often, this many seconds apart and with the database writable."""
FORGET_AFTER = 30.0


class Expiry:
    def __init__(self, context: EngineContext, lease: timedelta, *, is_patient: bool) -> None:
        """Only a worker is patient, because only it will be there to look again."""
        self._context = context
        self._lease = lease.total_seconds()
        self._is_patient = is_patient
        self._overdue: dict[DueJob, tuple[int, float]] = {}

    def has_expired(self, run: Run, job: DueJob) -> bool:
        """After the clock was corrected, other workers first get a lease's length to renew or report."""
        if self._is_patient and self._context.store.seconds_since_jump() < self._lease:
            return False
        return job.kind is JobKind.TIMEOUT or self._is_lost(run, job)

    def _is_lost(self, run: Run, job: DueJob) -> bool:
        """After a stall on the database a healthy worker's lease is overdue too. It gets time to renew."""
        lease = run.jobs.get(job.id)
        if lease is None or public_id(run.instance.uid, lease.target) in self._context.running_attempts:
            return False
        if not self._is_patient:
            return True
        now = time.monotonic()
        self._overdue = {seen: last for seen, last in self._overdue.items() if now - last[1] < FORGET_AFTER}
        count, last = self._overdue.get(job, (0, -SIGHTING_GAP))
        if now - last >= SIGHTING_GAP:
            self._overdue[job] = count, last = count + 1, now
        return count >= SIGHTINGS
