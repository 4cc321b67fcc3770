import pytest
from django.db import connection

from workflow_engine.checks import check_project
from workflow_engine.errors import WorkflowError
from workflow_engine.store.schema import prepare_database


def findings():
    return {message.id: message.hint for message in check_project()}


def test_the_stand_alone_site_lacks_nothing():
    assert findings() == {}


@pytest.mark.parametrize(
    ("vendor", "expected"), [("sqlite", {"W001", "W002"}), ("postgresql", {"W003"}), ("mysql", {"E002"})]
)
def test_a_database_with_djangos_defaults(monkeypatch, vendor, expected):
    monkeypatch.setattr(connection, "vendor", vendor)
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", {})
    assert set(findings()) == {f"interlock.{number}" for number in expected}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite")
def test_an_sqlite_that_django_accepts_may_be_too_old(monkeypatch, db):
    monkeypatch.setattr(connection.Database, "sqlite_version_info", (3, 34, 1))
    assert findings() == {"interlock.E008": "Use a Python with SQLite 3.35 or newer, or PostgreSQL."}
    with pytest.raises(WorkflowError, match=r"SQLite 3\.34\.1 is too old"):
        prepare_database()
    monkeypatch.setattr(connection.Database, "sqlite_version_info", (3, 35, 0))
    assert findings() == {}


def test_a_missing_app_is_named(settings):
    settings.INSTALLED_APPS = [app for app in settings.INSTALLED_APPS if app != "rest_framework"]
    assert findings() == {"interlock.E003": "Add ['rest_framework'] to INSTALLED_APPS."}


def test_missing_middleware_templates_and_time_zones(settings):
    settings.MIDDLEWARE = [path for path in settings.MIDDLEWARE if "csrf" not in path]
    settings.TEMPLATES = []
    settings.USE_TZ = False
    assert set(findings()) == {"interlock.E001", "interlock.E004", "interlock.E005"}
    assert "CsrfViewMiddleware" in findings()["interlock.E004"]


def test_the_engine_alone_needs_nothing_of_the_pages(settings):
    settings.INSTALLED_APPS = ["workflow_engine"]
    settings.MIDDLEWARE = settings.TEMPLATES = []
    assert findings() == {}
