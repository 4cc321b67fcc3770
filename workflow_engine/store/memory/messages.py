"""The notices and messages that are on their way, in memory."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count, islice

from workflow_engine.core.state.outbox import Notice
from workflow_engine.definition.model import EventType
from workflow_engine.store.base import MISSED, DefinitionStore, InstanceStore, Message, MessageState
from workflow_engine.store.memory.journal import Journal


class MemoryMessageStore:
    def __init__(self, journal: Journal, instances: InstanceStore, definitions: DefinitionStore) -> None:
        self._journal = journal
        self._instances = instances
        self._definitions = definitions
        self._notices: dict[str, list[Notice]] = {}
        self._waiting: dict[int, Message] = {}
        self._closed: dict[int, Message] = {}
        self._seen: dict[str, bool] = {}
        self._ids = count(1)

    def is_empty(self) -> bool:
        return not self._notices and not self._waiting

    def post(self, notices: Sequence[Notice]) -> None:
        for notice in notices:
            self._journal.set(self._notices, notice.target, [*self._notices.get(notice.target, ()), notice])

    def notified_instances(self, limit: int, skip: Collection[str] = ()) -> list[str]:
        with self._journal.lock:
            return list(islice((target for target in self._notices if target not in skip), limit))

    def notices(self, instance_ids: Collection[str], *, take: bool) -> list[Notice]:
        found = [notice for target in instance_ids for notice in self._notices.get(target, ())]
        for target in instance_ids if take else ():
            self._journal.set(self._notices, target, None)
        return found

    def pending(self, instance_ids: Collection[str], commands: Collection[str]) -> list[Notice]:
        return [notice for notice in self.notices(instance_ids, take=False) if notice.command in commands]

    def publish(self, message: Message) -> bool:
        if message.message_id is not None and self._journal.set(self._seen, message.message_id, True):
            return False
        message.id = next(self._ids)
        self._journal.set(self._waiting, message.id, message)
        return True

    def matches(self, limit: int) -> list[Message]:
        with self._journal.lock:
            return list(islice(filter(self._is_matched, self._in_order()), limit))

    def waiting_for(self, instance_id: str) -> list[Message]:
        return [message for message in self._in_order() if instance_id in (message.key, message.sender)]

    def about(self, keys: Collection[str], names: Collection[str], limit: int) -> list[Message]:
        newest = self._newest()
        keyed = [message for message in newest if message.key in keys]
        named = [m for m in newest if m.name in names and m.state in MISSED]
        return list({message.id: message for message in keyed[:limit] + named[:limit]}.values())

    def missed(
        self, name: str | None, limit: int, keys: Collection[str] = (), parts: Collection[str] = ()
    ) -> list[Message]:
        found = [it for it in self._newest() if it.state in MISSED and name in (None, it.name)]
        if keys or parts:
            found = [it for it in found if it.key in keys or any(p in (it.key or "").lower() for p in parts)]
            found.sort(key=lambda it: len(it.key or ""))
        return found[:limit]

    def get(self, number: int) -> Message | None:
        return self._waiting.get(number) or self._closed.get(number)

    def retire(self, number: int, state: MessageState) -> bool:
        message = self.get(number)
        if message is None or message.state not in MISSED:
            return False
        self._journal.set(self._waiting, number, None)
        self._journal.set(self._closed, number, replace(message, state=state))
        return True

    def close(self, message: Message, state: MessageState, receiver: str | None = None) -> bool:
        if self._journal.set(self._waiting, message.id, None) is None:
            return False
        self._journal.set(self._closed, message.id, replace(message, state=state, receiver=receiver))
        return True

    def expire(self, now: datetime) -> None:
        for message in self._in_order():
            if message.expires_at <= now and not self._is_matched(message):
                with self._journal:
                    self.close(message, MessageState.EXPIRED)

    def _newest(self) -> list[Message]:
        return [message for _, message in sorted((self._closed | self._waiting).items(), reverse=True)]

    def _in_order(self) -> list[Message]:
        return [message for _, message in sorted(self._waiting.items())]

    def _is_matched(self, message: Message) -> bool:
        oldest = self._instances.subscribers(EventType.MESSAGE, message.name, message.key, 1)
        starts = self._definitions.starts_on(EventType.MESSAGE, message.name)
        made = [found.created_at for found in oldest] + [start.created_at for start in starts]
        return any(moment <= message.expires_at for moment in made)
