"""The two promises, checked against history by bookkeeping that shares nothing with the engine's."""


class Oracle:
    """Follows one instance event by event, so it judges each start by what was known at that moment."""

    def __init__(self, instance, family, lanes_are_shared):
        self.instance, self.family = instance, family
        self.lanes_are_shared = lanes_are_shared
        self.seen = 0
        self.versions = {}
        self.outcomes = {}
        self.doubted = set()
        self.revoked = set()
        self.waived = {}
        """Attempt -> the versions of the variables when it was waived."""
        self.mark()

    def mark(self):
        """Instances share no order of events, so they are compared before and after each act."""
        self.doubted_before, self.begun, self.has_completed = set(self.doubted), [], False

    def check_family(self):
        for other in self.family.values():
            for number in other.doubted & other.doubted_before if other is not self else ():
                doubt, where = other.attempts[number], f"{number} of {other.instance.id}"
                assert _lane_of(doubt) not in map(_lane_of, self.begun), f"began while {where} was in doubt"
                is_below = other.instance.id.startswith(f"{self.instance.id}~")
                assert not (self.has_completed and is_below and number not in other.waived), (
                    f"{self.instance.id} completed while {where} was in doubt"
                )
        for intent in self.instance.intents() if self.is_told_of_edits() else ():
            assert intent.state != "recorded" or self.is_current(_number(intent.id))

    def is_told_of_edits(self):
        return True

    def catch_up(self, stages):
        self.attempts = {attempt.number: attempt for stage in stages.values() for attempt in stage.attempts}
        self.process = self.instance.definition.graph
        for event in self.instance.events(self.seen):
            self.seen = event.number
            number, kind = event.data.get("attempt"), event.type.removeprefix("attempt.")
            if event.type == "variable.set" and "scope" not in event.data:
                self.note_variable(event.data)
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
                self.doubted.add(number)
                self.waived.pop(number, None)
            elif event.type == "instance.completed":
                self._check_completion()

    def note_variable(self, data):
        self.versions[data["name"]] = data["version"]

    def _note_outcome(self, number, outcome, data):
        self.outcomes[number] = outcome
        self.doubted.discard(number)
        if outcome == "unknown" or ("discrepancy" in data and self.attempts[number].effect != "none"):
            self.doubted.add(number)
        if outcome == "failed":
            self.waived.pop(number, None)

    def is_outdated(self, attempt):
        read = self.waived.get(attempt.number, attempt.input_versions)
        names = [name for name in attempt.input_versions if name in self.versions]
        return any(read.get(name) != self.versions[name] for name in names)

    def is_current(self, number):
        attempt = self.attempts[number]
        if self.is_outdated(attempt):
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
        self.begun.append(attempt)
        for earlier in self._lane(attempt):
            assert earlier.number not in self.doubted, (
                f"{attempt.number} began while {earlier.number} was in doubt"
            )
        relied = [self.attempts[_number(id_)] for id_ in attempt.requires]
        for required in relied:
            assert self.is_current(required.number), f"{attempt.number} began on stale {required.number}"
            if not self.lanes_are_shared and required.number not in self.waived:
                assert self._is_latest(required), f"{attempt.number} began on the old {required.number}"
        self.check_coverage(attempt, relied)

    def check_coverage(self, attempt, relied):
        assert {required.node_id for required in relied} == set(self.process.nodes[attempt.node_id].requires)

    def _is_latest(self, attempt):
        newer = [other for other in self._lane(attempt) if other.number > attempt.number]
        return not newer and (
            not attempt.verifies or self._is_latest(self.attempts[_number(attempt.verifies)])
        )

    def _check_completion(self):
        self.has_completed = True
        assert self.doubted <= set(self.waived), "completed in doubt"
        for stage in self.process.process.completion:
            last = max(number for number in self.outcomes if self.attempts[number].node_id == stage)
            assert self.is_current(last), f"completed on stale {last}"


class FamilyOracle(Oracle):
    """Knows nothing of copies. It compares each attempt's inputs with the outermost instance's variables."""

    def __init__(self, instance, root, family, lanes_are_shared):
        self.root = root
        self.given_outdated = {}
        """For each intent, the inputs that a running subprocess or call still had from before an edit."""
        super().__init__(instance, family, lanes_are_shared)

    def mark(self):
        super().mark()
        self.versions = self.root.snapshot().variables

    def is_told_of_edits(self):
        return self.instance.id == self.root.id or not self.instance.state.ended

    def note_variable(self, data):
        """An edit is the first thing that an act does, so `mark` has seen it."""

    def is_outdated(self, attempt):
        if attempt.node_id not in self.process.evidence_stages or attempt.verifies:
            return False
        read, truth = self.waived.get(attempt.number, attempt.inputs), self.versions
        if (
            "item" in attempt.inputs
            and attempt.inputs["item"] not in truth["items"]
            and read is attempt.inputs
        ):
            return True
        outdated = {
            name for name in {"value", "recipient"} & set(attempt.inputs) if read[name] != truth[name]
        }
        return bool(outdated - self.given_outdated.get(attempt.number, set()))

    def check_coverage(self, attempt, relied):
        """From outside a multi-instance activity, each of today's items needs its evidence."""
        if attempt.node_id == "notify" and attempt.inputs["recipient"] != self.versions["recipient"]:
            self.given_outdated[attempt.number] = {"recipient"}
        for stage in self.process.nodes[attempt.node_id].requires:
            own = [required for required in relied if required.node_id == stage]
            around = [self.process.nodes[name] for name in (stage, *self.process.ancestors(stage)) if name]
            outside = [
                n for n in around if n.for_each and n.id not in self.process.ancestors(attempt.node_id)
            ]
            if not outside:
                assert own, f"{attempt.number} began without {stage}"
            elif not any(required.number in self.waived for required in own):
                missing = set(self.versions["items"]) - {required.inputs["item"] for required in own}
                assert not missing or (own and outside[0].for_each.until == "any"), (
                    f"no {stage} for {missing}"
                )


def _number(public_id):
    return int(public_id.rpartition("-")[2])


def _lane_of(attempt):
    return attempt.node_id, attempt.inputs.get("item")
