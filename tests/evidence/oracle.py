"""The two promises, checked against history by bookkeeping that shares nothing with the engine's."""


class Oracle:
    """Follows one instance event by event, so it judges each start by what was known at that moment."""

    def __init__(self, instance, lanes_are_shared):
        self.instance = instance
        self.lanes_are_shared = lanes_are_shared
        self.seen = 0
        self.versions = {}
        self.outcomes = {}
        self.doubted = set()
        self.revoked = set()
        self.waived = {}
        """Attempt -> the versions of the variables when it was waived."""

    def catch_up(self, stages):
        self.attempts = {attempt.number: attempt for stage in stages.values() for attempt in stage.attempts}
        self.process = self.instance.definition.graph
        for event in self.instance.events(self.seen):
            self.seen = event.number
            number, kind = event.data.get("attempt"), event.type.removeprefix("attempt.")
            if event.type == "variable.set" and "scope" not in event.data:
                self.versions[event.data["name"]] = event.data["version"]
            elif event.type == "attempt.started":
                self._check_start(self.attempts[number])
                self.outcomes[number] = "running"
            elif kind in ("succeeded", "failed", "unknown", "cancelled", "settled"):
                self._note_outcome(number, event.data.get("outcome", kind), event.data)
            elif kind == "revoked":
                self.revoked.add(number)
                self.waived.pop(number, None)
            elif event.type == "stage.waived":
                self.revoked.discard(number)
                self.waived[number] = dict(self.versions)
            elif event.type == "incident.opened" and event.data["kind"] == "contradiction":
                number = int(event.data["message"].partition(": attempt ")[2].split()[0])
                self.doubted.add(number)
                self.waived.pop(number, None)
            elif event.type == "instance.completed":
                self._check_completion()

    def _note_outcome(self, number, outcome, data):
        self.outcomes[number] = outcome
        self.doubted.discard(number)
        if outcome == "unknown" or ("discrepancy" in data and self.attempts[number].effect != "none"):
            self.doubted.add(number)
        if outcome == "failed":
            self.waived.pop(number, None)

    def is_current(self, number):
        attempt = self.attempts[number]
        read = self.waived.get(number, attempt.input_versions)
        if any(
            read.get(name) != self.versions[name] for name in attempt.input_versions if name in self.versions
        ):
            return False
        if number in self.waived:
            return True
        basis = [_number(id_) for id_ in (*attempt.requires, attempt.verifies) if id_]
        sound = self.outcomes[number] == "succeeded" and number not in self.revoked | self.doubted
        return sound and all(map(self.is_current, basis))

    def _lane(self, attempt):
        return [
            other
            for number, other in self.attempts.items()
            if number in self.outcomes and _lane_of(other) == _lane_of(attempt)
        ]

    def _check_start(self, attempt):
        if attempt.error == "It was waived without a run":
            return
        for earlier in self._lane(attempt):
            assert earlier.number not in self.doubted, (
                f"{attempt.number} began while {earlier.number} was in doubt"
            )
        relied = [self.attempts[_number(id_)] for id_ in attempt.requires]
        for required in relied:
            assert self.is_current(required.number), f"{attempt.number} began on stale {required.number}"
            if not self.lanes_are_shared and required.number not in self.waived:
                assert self._is_latest(required), f"{attempt.number} began on the old {required.number}"
        assert {required.node_id for required in relied} == set(self.process.nodes[attempt.node_id].requires)

    def _is_latest(self, attempt):
        newer = [other for other in self._lane(attempt) if other.number > attempt.number]
        return not newer and (
            not attempt.verifies or self._is_latest(self.attempts[_number(attempt.verifies)])
        )

    def _check_completion(self):
        assert self.doubted <= set(self.waived), "completed in doubt"
        for stage in self.process.process.completion:
            last = max(number for number in self.outcomes if self.attempts[number].node_id == stage)
            assert self.is_current(last), f"completed on stale {last}"


def _number(public_id):
    return int(public_id.rpartition("-")[2])


def _lane_of(attempt):
    return attempt.node_id, attempt.inputs.get("item")
