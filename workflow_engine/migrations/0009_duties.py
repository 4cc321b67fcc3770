from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Subquery

from workflow_engine.core.user_tasks import initiators
from workflow_engine.store.history import unpack


def find_initiators(apps: Any, schema_editor: Any) -> None:
    """The first entry of a history has the creator. Only without one are the later entries read."""
    alias = schema_editor.connection.alias
    instances = apps.get_model("interlock", "Instance").objects.using(alias)
    history = apps.get_model("interlock", "History").objects.using(alias).order_by("number")
    outermost = instances.filter(parent_id=None)
    outermost.update(initiator=Subquery(history.filter(instance=OuterRef("pk")).values("actor")[:1]))

    starts = history.filter(instance__initiator=None, instance__parent_id=None, actor__isnull=False)
    found = starts.filter(events__contains='"instance.started"').values_list("instance", "actor", "events")
    for serial, actor, events in found.iterator():
        instances.filter(pk=serial).update(initiator=initiators.from_history([(actor, unpack(events))]))

    callers = instances.filter(id=OuterRef("root_id")).values("initiator")
    instances.filter(parent_id__isnull=False).update(initiator=Subquery(callers))


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0008_approved_by"),
    ]

    operations = [
        migrations.CreateModel(
            name="Absence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("account", models.TextField(db_index=True)),
                ("substitute", models.TextField(db_index=True)),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="KnownName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("account", models.TextField(db_index=True)),
                ("name", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="instance",
            name="initiator",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="usertask",
            name="reassign",
            field=models.TextField(db_default="anyone"),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("initiator__isnull", False)),
                fields=["initiator", "serial"],
                name="interlock_instance_initiator",
            ),
        ),
        migrations.AddField(model_name="usertask", name="people", field=models.TextField(db_default="")),
        migrations.RunPython(find_initiators, migrations.RunPython.noop),
    ]
