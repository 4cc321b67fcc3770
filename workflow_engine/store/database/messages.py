"""Notices and messages on their way.

Messages meet subscriptions in a query over what is committed, so whichever commits second is seen with
the first, and neither side takes a lock.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.db.models.functions import Length

from workflow_engine.core.state.outbox import Notice
from workflow_engine.store import models
from workflow_engine.store.base import MISSED, Message, MessageState
from workflow_engine.store.codec import codec_of, to_json
from workflow_engine.store.database import sql

_FIELDS = [field.name for field in fields(Message)]
_COLUMNS = [f'"{name}"' for name in _FIELDS]
_SELECT = f"SELECT {','.join(_COLUMNS)} FROM interlock_message m WHERE "
_INSERT = (
    f"INSERT INTO interlock_message ({','.join(_COLUMNS[:-1])}) VALUES ({sql.marks(_COLUMNS[:-1])}) "
    "ON CONFLICT DO NOTHING RETURNING id"
)
_WAITING = f"{_SELECT}state='waiting' AND "
_MISSED = f"state IN ({','.join(repr(state.value) for state in MISSED)})"
_SUBSCRIBED = (
    "EXISTS (SELECT 1 FROM {} s WHERE s.name=m.name AND s.type='message' AND s.created_at<=m.expires_at{})"
)
_MATCHED = '({} OR (m."key" IS NULL AND {}) OR {})'.format(
    _SUBSCRIBED.format("interlock_subscription", ' AND s."key"=m."key"'),
    _SUBSCRIBED.format("interlock_subscription", ""),
    _SUBSCRIBED.format("interlock_startsubscription", ""),
)


class DatabaseMessageStore:
    def post(self, notices: Sequence[Notice]) -> None:
        rows = [(notice.target, notice.command, to_json(notice.arguments)) for notice in notices]
        sql.write([("INSERT INTO interlock_notice (target,command,arguments) VALUES (%s,%s,%s)", rows)])

    def notified_instances(self, limit: int, skip: Collection[str] = ()) -> list[str]:
        condition = f"WHERE target NOT IN ({sql.marks(skip)})" if skip else ""
        text = f"SELECT target FROM interlock_notice {condition} ORDER BY id LIMIT %s"
        rows = sql.query(text, [*skip, limit])
        return list(dict.fromkeys(target for (target,) in rows))

    def notices(self, instance_ids: Collection[str], *, take: bool) -> list[Notice]:
        columns = "id,target,command,arguments"
        rows = f"FROM interlock_notice WHERE target IN ({sql.marks(instance_ids)})"
        text = f"DELETE {rows} RETURNING {columns}" if take else f"SELECT {columns} {rows}"
        found = sorted(sql.query(text, list(instance_ids)))
        return [Notice(target, command, json.loads(arguments)) for _, target, command, arguments in found]

    def pending(self, instance_ids: Collection[str], commands: Collection[str]) -> list[Notice]:
        found = sql.query(
            "SELECT target,command,arguments FROM interlock_notice "
            f"WHERE target IN ({sql.marks(instance_ids)}) AND command IN ({sql.marks(commands)}) ORDER BY id",
            [*instance_ids, *commands],
        )
        return [Notice(target, command, json.loads(arguments)) for target, command, arguments in found]

    def publish(self, message: Message) -> bool:
        values = vars(message) | {
            "variables": to_json(message.variables),
            "created_at": sql.adapt(message.created_at),
            "expires_at": sql.adapt(message.expires_at),
            "state": str(message.state),
        }
        return bool(sql.query(_INSERT, [values[name] for name in _FIELDS[:-1]]))

    def matches(self, limit: int) -> list[Message]:
        return [_message(row) for row in sql.query(f"{_WAITING}{_MATCHED} ORDER BY id LIMIT %s", [limit])]

    def waiting_for(self, instance_id: str) -> list[Message]:
        rows = sql.query(f'{_WAITING}("key"=%s OR sender=%s) ORDER BY id', [instance_id, instance_id])
        return [_message(row) for row in rows]

    def about(self, keys: Collection[str], names: Collection[str], limit: int) -> list[Message]:
        newest = f"{_SELECT}{{}} ORDER BY id DESC LIMIT %s"
        rows = list(sql.query(newest.format(f'"key" IN ({sql.marks(keys)})'), [*keys, limit]))
        if names:
            undelivered = f"{_MISSED} AND name IN ({sql.marks(names)})"
            rows += sql.query(newest.format(undelivered), [*names, limit])
        return list({message.id: message for message in map(_message, rows)}.values())

    def missed(
        self, name: str | None, limit: int, keys: Collection[str] = (), parts: Collection[str] = ()
    ) -> list[Message]:
        rows = models.Message.objects.filter(state__in=MISSED).order_by("-id")
        if name is not None:
            rows = rows.filter(name=name)
        if keys or parts:
            alike = Q(Q(key__in=keys), *(Q(key__icontains=part) for part in parts), _connector=Q.OR)
            rows = rows.filter(alike).order_by(Length("key"), "-id")
        return [_message(row) for row in rows.values_list(*_FIELDS)[:limit]]

    def get(self, number: int) -> Message | None:
        rows = sql.query(f"{_SELECT}id=%s", [number])
        return _message(rows[0]) if rows else None

    def retire(self, number: int, state: MessageState) -> bool:
        text = f"UPDATE interlock_message SET state=%s WHERE id=%s AND {_MISSED} RETURNING id"
        return bool(sql.query(text, [str(state), number]))

    def close(self, message: Message, state: MessageState, receiver: str | None = None) -> bool:
        text = (
            "UPDATE interlock_message SET state=%s,receiver=%s WHERE id=%s AND state='waiting' RETURNING id"
        )
        return bool(sql.query(text, [str(state), receiver, message.id]))

    def expire(self, now: datetime) -> None:
        overdue = (
            f"SELECT id FROM interlock_message m WHERE state='waiting' AND expires_at<=%s AND NOT {_MATCHED}"
        )
        # Asking first keeps an idle worker off SQLite's write lock.
        if sql.query(f"{overdue} LIMIT 1", [sql.adapt(now)]):
            text = f"UPDATE interlock_message SET state='expired' WHERE state='waiting' AND id IN ({overdue})"
            sql.write([(text, [[sql.adapt(now)]])])


def _message(row: Sequence[Any]) -> Message:
    values = dict(zip(_FIELDS, row, strict=True))
    values["variables"] = json.loads(values["variables"])
    values |= {name: sql.aware(values[name]) for name in ("created_at", "expires_at")}
    return codec_of(Message).decode(values)
