"""Calendars on their pages, over REST and in the designer."""

import pytest
from django.contrib.auth.models import Group

from tests.api.conftest import Api
from tests.calendars.test_deadlines import CHASED, task
from tests.designer.conftest import Desk
from tests.designer.test_simulation import Run
from workflow_engine import WorkflowEngine
from workflow_engine.runtime.maintenance.doctor import examine
from workflow_engine.store import models

pytestmark = pytest.mark.django_db
OFFICE = {"name": "Main office", "based_on": "DE-BY", "monday": "8-12, 13-17", "days_off": "12-24 Eve\r\n"}
PAGE = "/monitor/calendars/Main office/"


def test_an_admin_defines_changes_and_deletes_one_and_a_viewer_only_reads(client_as):
    admin, viewer, calendars = client_as("admin"), client_as("viewer"), WorkflowEngine.durable().calendars
    assert "Did you mean" in admin.post("/monitor/calendars/new/", OFFICE | {"based_on": "de-by"}).text
    assert admin.post("/monitor/calendars/new/", OFFICE).status_code == 302
    assert "already" in admin.post("/monitor/calendars/new/", OFFICE | {"monday": "9-10"}).text
    assert "Mon 08:00-12:00, 13:00-17:00" in viewer.get("/monitor/calendars/").text
    assert "Save calendar" not in viewer.get(f"{PAGE}settings/").text
    for path in ("/monitor/calendars/new/", f"{PAGE}settings/", f"{PAGE}delete/"):
        assert viewer.post(path, OFFICE).status_code == 403
    assert client_as("participant").get("/monitor/calendars/").status_code == 403
    admin.post(f"{PAGE}settings/", OFFICE | {"name": "Renamed", "days_off": "", "reason": "We are open"})
    assert [(it.name, it.zone, it.days_off) for it in calendars.all()] == [
        ("Main office", "Europe/Berlin", [])
    ]
    assert admin.post(f"{PAGE}delete/").status_code == 204 and not calendars.all()
    log = viewer.get("/monitor/audit/").text
    for words in ("Defined the calendar", "Changed the calendar: days off", "We are open", "Deleted the"):
        assert words in log


def test_rest(user_with):
    admin, viewer = Api(user_with("admin")), Api(user_with("viewer"))
    body = {"name": "office", "zone": "UTC", "hours": {"sun-mon": "9-17"}}
    viewer.post("calendars/", body, 403)
    admin.post("calendars/", body | {"zone": "Mars"}, 400)
    defined = admin.post("calendars/", body)
    assert defined["hours"] == {"monday": "09:00-17:00", "sunday": "09:00-17:00"}
    assert viewer.list("calendars/") == [viewer.get("calendars/office/")] == [defined]
    admin.publish("""{id: d, expression: 'string(working days(@"2030-01-01", 1, "office"))'}""")
    assert admin.post("decisions/d/evaluate/", {})["value"] == "2030-01-06"
    admin.post("calendars/office/delete/", status=409)
    admin.post("calendars/other/delete/", status=404)


def test_the_simulation_sees_the_calendars_and_waits_for_a_reminder(client_as):
    WorkflowEngine.durable().calendars.define("office", zone="UTC", days_off=["01-02"])
    desk = Desk(client_as("analyst"))
    run = Run(desk, desk.upload(task(CHASED.replace("2d", "{working_days: 1, calendar: office}")))).start()
    assert run.move("Reminder of t")["options"][0]["label"] == "Wait 1d"
    run.do("Reminder of t").do("Escalation of t")
    assert [line for line in run.story if line.startswith("t: ")] == [
        *["t: A reminder went out"] * 2,
        "t: Overdue, and escalated",
    ]
    answer = desk.post("timer", working_hours="1", calendar="office")
    assert (len(answer["firings"]), answer["zone"]) == (1, "UTC")


def test_the_doctor_restores_a_lost_reminder_and_history_tells_of_it(database, client_as):
    instance = database.start(task(CHASED), "late")
    assert not examine(database.engine.context, "late")
    models.Job.objects.all().delete()
    assert examine(database.engine.context, "late", repair=True)
    database.advance("9d")
    assert instance.tasks()[0].escalated
    page = client_as("viewer").get("/monitor/instances/late/?tab=history").text
    assert "t was escalated to heads, with the priority 90" in page and "A reminder went out that t" in page


def test_an_escalated_task_reaches_the_inbox_of_all_but_the_excluded(database, user_with):
    people = {name: user_with("participant", name=name) for name in ("idle", "head", "requester")}
    heads = Group.objects.create(name="heads")
    heads.user_set.add(people["head"], people["requester"])
    database.start(task("assignee: idle, exclude: [requester], due: 1d, escalate: {groups: [heads]}"))

    def holders():
        return [name for name, user in people.items() if Api(user).list("tasks/")]

    assert holders() == ["idle"]
    database.advance("1d")
    assert holders() == ["idle", "head"]
