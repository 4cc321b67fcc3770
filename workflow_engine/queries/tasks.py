"""Open user tasks. A user who may only do tasks finds those that are assigned or offered to them."""

from typing import Any, NamedTuple

from django.db.models import Case, F, Q, QuerySet, When

from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.user_tasks.assignment import searchable
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.errors import NotFound
from workflow_engine.queries import evidence, instances, paging, visibility
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.store.models import UserTask
from workflow_engine.users.directory import Directory
from workflow_engine.users.roles import Capability, can


class Inbox(NamedTuple):
    counts: dict[str, int]
    """The number of tasks in each tab, counted no further than `paging.capped` counts."""
    tab: str
    tasks: list[dict[str, Any]]


def get(user: Any, task_id: str) -> UserTaskView:
    """Returns an open task. If it has ended, the error tells a user who may view instances how."""
    if not can(user, Capability.VIEW) and not _includes(queryset(user), task_id):
        raise NotFound("This task is not among yours. It may be done, or someone else may have taken it.")
    instances.owner_of(user, task_id)
    return WorkflowEngine.durable().task(task_id)


def find(
    user: Any, at: paging.Position, *, assignee: str | None, group: str | None, mine: bool, **filters: Any
) -> paging.Page[UserTaskView]:
    """`filters` are those of `evidence.matching`."""
    rows = evidence.matching(user, queryset(user), filters).filter(
        _assigned_to(user) | _offered_to(user) if mine else Q(),
        _assigned_to_name(assignee) if assignee else Q(),
        _for_group(group) if group else Q(),
    )
    return evidence.with_attempts(at, rows, UserTaskView.of)


def inbox(user: Any, tab: str, text: str, limit: int) -> Inbox:
    """The tabs are `mine`, `offered` and, for viewers, `all`. Any other name means the first two together."""
    tabs = {"mine": _assigned_to(user), "offered": _offered_to(user)}
    if can(user, Capability.VIEW):
        tabs["all"] = Q()
    rows = _open(user)
    if text:
        mentions_text = Q(label__icontains=text) | Q(instance__id__icontains=text)
        rows = rows.filter(mentions_text | _assigned_to_name(text))
    counts = {name: paging.capped(rows.filter(where)) for name, where in tabs.items()}
    counts = {"": counts["mine"] + counts["offered"]} | counts
    tab = tab if tab in tabs else ""
    where = tabs.get(tab, tabs["mine"] | tabs["offered"])
    found = _most_urgent(rows, where, limit, many=counts[tab] > paging.COUNTED)
    return Inbox(counts, tab, [row | {"id": public_id(row["uid"], row["id"])} for row in found])


def is_assigned_to(user: Any, task_id: str) -> bool:
    return _includes(_open(user).filter(_assigned_to(user)), task_id)


def is_assigned_or_offered_to(user: Any, task_id: str) -> bool:
    return _includes(_own(user), task_id)


def is_suspended(user: Any, task_id: str) -> bool:
    return _includes(_open(user).filter(instance__state="suspended"), task_id)


def queryset(user: Any) -> QuerySet[UserTask]:
    """Returns the open tasks that the user may see. A host project gets this as `access.tasks.visible`."""
    if can(user, Capability.VIEW):
        return _open(user)
    return _own(user) if can(user, Capability.DO_TASKS) else UserTask.objects.none()


def _open(user: Any) -> QuerySet[UserTask]:
    return visibility.visible(user, UserTask.objects.all())


def _own(user: Any) -> QuerySet[UserTask]:
    return _open(user).filter(_assigned_to(user) | _offered_to(user))


def _includes(tasks: QuerySet[UserTask], task_id: str) -> bool:
    uid, _, number = task_id.rpartition("-")
    if not (is_storable(uid) and number.isdecimal() and len(number) < 10):
        return False
    return tasks.filter(instance__uid=uid, id=int(number)).exists()


def _most_urgent(tasks: QuerySet[UserTask], where: Q, limit: int, *, many: bool) -> list[Any]:
    """A few tasks are filtered and then sorted. For `many`, it is faster to walk all tasks in order."""
    owner = {name: F(f"instance__{name}") for name in ("uid", "definition_id", "state")}
    # A condition in a CASE cannot use an index, so the database uses the index of the order.
    rows = tasks.filter(Case(When(where, then=True), default=False) if many and where else where).values(
        "id", "label", "assignee", "obstacle", "due", "created_at", **owner, owner=F("instance__id")
    )
    order = ("created_at", "instance_id", "id")
    if not many:
        return list(rows.order_by(F("due").asc(nulls_last=True), *order)[:limit])
    dated = list(rows.filter(due__isnull=False).order_by("due", *order)[:limit])
    return dated + list(rows.filter(due=None).order_by(*order)[: limit - len(dated)])


def _assigned_to(user: Any) -> Q:
    """A task may spell the name differently until the engine has matched it with the account."""
    name, directory = user.get_username(), Directory()
    unmatched = _other_spellings(UserTask.objects.filter(has_account=False), name)
    meant = [spelling for spelling in unmatched if directory.spelling(spelling) == name]
    return Q(assignee=name) | Q(assignee__in=meant, has_account=False) if meant else Q(assignee=name)


def _assigned_to_name(name: str) -> Q:
    """Matches every spelling of the name that does not belong to another account."""
    directory = Directory()
    others = _other_spellings(UserTask.objects.all(), name)
    own = directory.spelling(name) if others else None
    return Q(assignee__in=[name, *(it for it in others if own is None or directory.spelling(it) == own)])


def _other_spellings(rows: QuerySet[UserTask], name: str) -> list[str]:
    found = rows.filter(assignee__isnull=False).values_list("assignee", flat=True).distinct()
    return [other for other in found if other and other != name and fold(other) == fold(name)]


def _for_group(name: str) -> Q:
    return Q(group_names__contains=searchable([name]))


def _offered_to(user: Any) -> Q:
    """Matches unassigned tasks that are for everyone or for one of the user's groups."""
    groups = Q(for_everyone=True)
    for name in user.groups.values_list("name", flat=True):
        groups |= _for_group(name)
    return Q(assignee=None) & groups
