"""An instance's page offers an excluded operator only what the engine would let them do."""

from tests.monitor.pages import page_of, refuse

PURCHASE = """
id: purchase
nodes:
  - {id: start, kind: start}
  - {id: approve, kind: user_task, label: Approve, exclude: [=buyer]}
  - {id: late, kind: boundary, attached_to: approve, timer: {duration: 2d}}
  - {id: pack, kind: user_task, label: Pack}
  - {id: ship, kind: service_task, label: Ship, handler: ship}
  - {id: end, kind: end}
edges: [start -> approve -> end, start -> pack, start -> ship, late -> end]
"""
VIEWS = ({}, {"tab": "variables"}, {"node": "approve"}, {"node": "ship"})


def test_only_what_cannot_get_past_the_task_is_offered(database, operator):
    database.handle("ship", refuse)
    own, other = (database.start(PURCHASE, buyer=buyer) for buyer in ("operator", "ada"))

    def offered(instance):
        return {label for view in VIEWS for label in page_of(operator, instance, **view).buttons()}

    def open_tasks(instance, **view):
        return len(page_of(operator, instance, **view).root.xpath("//main//a[contains(., 'Open task')]"))

    harmless = {
        "Suspend",
        "Suspend with a reason…",
        "Terminate",
        "Fail",
        "Retry",
        "Retry “Ship” with a reason…",
    }
    assert offered(own) == harmless | {"Send a message…", "Send a signal…"}
    assert offered(other) > offered(own) | {"Edit buyer", "Fire now", "Move its token…"}
    assert (open_tasks(own), open_tasks(other)) == (1, 2)
    assert (open_tasks(own, node="approve"), bool(open_tasks(other, node="approve"))) == (0, True)
    assert "You are excluded from “Approve”" in page_of(operator, own).text("excluded")
    assert not page_of(operator, other).has("excluded")
