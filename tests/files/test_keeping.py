"""How long files stay, and how they move: purges, the sweep, exports and the doctor."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.management import CommandError, call_command
from django.db import transaction

from tests.files.offers import fetch, kept, post
from workflow_engine import InvalidInput, NotFound, WorkflowEngine, files
from workflow_engine.access.models import AnswerDraft
from workflow_engine.runtime.maintenance import retention
from workflow_engine.store.models import Comment, Instance, StoredFile

WAITS = "id: waits\nnodes: [{id: ask, kind: user_task}]"


@pytest.fixture
def world(committed, monkeypatch):
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", committed.clock)
    return committed


def ended(world, **variables):
    instance = world.start(WAITS, **variables)
    instance.complete_task("ask")
    world.advance("2h")
    return instance


def sweep(world, after):
    world.advance(after)
    retention.Sweep(world.engine.context)()


def test_a_purge_removes_the_files_that_no_other_instance_has(world, folder, client_as):
    own, replaced, shared = (files.store("a", it) for it in (b"own", b"replaced", b"shared"))
    first, second = world.start(WAITS, a=replaced, b=[shared]), world.start(WAITS, a=shared)
    first.complete_task("ask", {"a": own})
    world.start("id: hears\nnodes: [{id: hear, kind: catch, message: m}]").engine.send_message(
        "m", None, {"a": own}, "99d"
    )
    world.work()
    sweep(world, "9d")
    assert kept(folder) == [b"own", b"replaced", b"shared"]

    admin, output = client_as("admin"), io.StringIO()
    assert post(admin, "purge/", older_than="1h", dry_run=True).json() == {"instances": 2, "files": 2}
    assert "2 files" in admin.post("/monitor/retention/preview/", {"age": "1h"}).text
    call_command("interlock_purge", "1h", stdout=output)
    assert (output.getvalue(), kept(folder)) == ("Removed 2 instances and 2 files.\n", [b"shared"])
    assert fetch(admin, own) is None
    second.complete_task("ask")
    world.advance("2h")
    purged = world.engine.purge("1h")
    assert (purged, purged.files, kept(folder), StoredFile.objects.count()) == (1, 1, [], 0)


def test_content_that_a_purge_could_not_delete_goes_with_the_next_sweep(world, folder, monkeypatch):
    ended(world, a=(reference := files.store("a", b"a")))
    with monkeypatch.context() as broken:
        broken.setattr(FileSystemStorage, "delete", lambda *given: 1 / 0)
        assert world.engine.purge("1h").files == 1
    with pytest.raises(NotFound):
        files.open(reference)
    assert kept(folder) == [b"a"]
    sweep(world, "1s")
    assert kept(folder) == []


def test_an_upload_goes_after_two_days_unless_something_holds_it(world, folder, user_with):
    entries = json.dumps({"a": files.store("a", b"drafted", uploader="ada")["file"]})
    draft = AnswerDraft.objects.create(user=user_with(), entries=entries, saved_at=world.engine.now())
    _, sent, waiting = (files.store("a", it, uploader="ada") for it in (b"unsent", b"sent", b"waiting"))
    world.start(WAITS, a=sent)
    world.engine.send_message("late", "k", {"a": waiting}, ttl="30d")
    sweep(world, "47h")
    assert len(kept(folder)) == 4
    sweep(world, "1h")
    assert kept(folder) == [b"drafted", b"sent", b"waiting"]
    draft.delete()
    sweep(world, "2d")
    assert kept(folder) == [b"sent", b"waiting"]


def test_content_whose_transaction_was_rolled_back_goes_after_two_days(world, folder, monkeypatch):
    with transaction.atomic():
        committed = files.store("a", b"committed")
    with monkeypatch.context() as dying, transaction.atomic():
        dying.setattr(FileSystemStorage, "delete", lambda *given: None)
        reference = files.store("a", b"died after the commit")
    world.start(WAITS, a=reference, b=committed)
    with transaction.atomic():
        files.store("a", b"rolled back")
        transaction.set_rollback(True)
    sweep(world, "47h")
    assert len(kept(folder)) == 3
    sweep(world, "1h")
    assert kept(folder) == [b"committed", b"died after the commit"]
    assert not list((folder / "uncommitted").iterdir())


def test_a_file_is_either_sent_or_swept_when_both_happen_at_once(world):
    def start(reference):
        try:
            return world.engine.start("waits", variables={"a": reference}) and reference
        except InvalidInput:
            return None
        finally:
            world.engine.context.store.release()

    world.deploy(WAITS)
    references = [files.store("a", b"a") for _ in range(12)]
    world.advance("3d")
    with ThreadPoolExecutor(3) as threads:
        results = threads.map(start, references)
        next(results), retention.sweep(world.engine.context)
        sent = [references[0], *filter(None, results)]
    assert {it.id for it in StoredFile.objects.all()} == {it["file"] for it in sent}
    assert {files.open(it).read() for it in sent} == {b"a"}


def test_an_export_carries_the_content(world, folder, client_as):
    reference, admin = files.store("a.bin", bytes(range(256)), uploader="ada"), client_as("admin")
    instance = ended(world, a=reference)
    export = admin.get(f"/api/v1/instances/{instance.id}/export/").json()
    world.engine.purge("1h")

    damaged = json.loads(json.dumps(export))
    damaged["files"][0]["content"] = "AAAA"
    with pytest.raises(InvalidInput, match="wrong id or size"):
        world.engine.restore(damaged)
    assert kept(folder) == []

    restored = world.engine.restore(export)
    sweep(world, "9d")
    assert fetch(admin, reference) == bytes(range(256))
    assert restored.export()["files"] == export["files"]
    assert WorkflowEngine.in_memory().restore(export).snapshot().variables == {"a": reference}


def test_rows_that_belong_to_an_instance_are_purged_and_exported_with_it(world):
    instance = ended(world)
    said = {"thread": instance.id, "author": "ada", "text": "Why?", "mentioned": ["bob"]}
    said["created_at"] = world.engine.now()
    Comment.objects.create(instance=Instance.objects.get(), **said)
    export = instance.export()
    world.engine.purge("1h")
    assert not Comment.objects.exists()
    world.engine.restore(export)
    assert list(Comment.objects.values(*said)) == [said]


def test_lost_content_is_named_and_holds_nothing_up(world, folder, client_as):
    instance = world.start(WAITS, a=(reference := files.store("offer.pdf", b"a")))
    shutil.rmtree(folder)
    page = client_as("viewer").get(f"/monitor/files/{reference['file']}/")
    assert (page.status_code, "is missing from the storage" in page.text) == (404, True)
    with pytest.raises(CommandError):
        call_command("interlock_doctor", stdout=(output := io.StringIO()))
    assert f"{instance.id}: The content of 'offer.pdf' is missing" in output.getvalue()
    assert instance.export()["files"][0]["content"] is None
    instance.complete_task("ask")
    world.advance("2h")
    assert world.engine.purge("1h").files == 1
