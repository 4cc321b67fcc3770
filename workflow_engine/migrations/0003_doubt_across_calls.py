import re
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import workflow_engine.store.models


def find_roots(apps: Any, schema_editor: Any) -> None:
    instances = apps.get_model("interlock", "Instance").objects.using(schema_editor.connection.alias)
    called = instances.filter(parent_id__isnull=False).order_by("serial").only("id", "serial")
    last = 0
    while found := list(called.filter(serial__gt=last)[:1000]):
        for row in found:
            row.root_id, last = re.sub(r"(~\d+)+\Z", "", row.id), row.serial
        instances.bulk_update(found, ["root_id"])


def tell_callers(apps: Any, schema_editor: Any) -> None:
    """Each called instance with an unsettled attempt is asked to announce it."""
    alias, notice = schema_editor.connection.alias, apps.get_model("interlock", "Notice")
    attempts = apps.get_model("interlock", "Attempt").objects.using(alias)
    in_doubt = attempts.filter(unsettled=True, instance__parent_id__isnull=False)
    notice.objects.using(alias).bulk_create(
        notice(target=id_, command="announce_doubts", arguments="{}")
        for id_ in in_doubt.values_list("instance__id", flat=True).distinct()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0002_job_data_and_worker_clock"),
    ]

    operations = [
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "instance_id", "id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("id", models.TextField()),
                ("data", models.TextField()),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="doubts",
                        to="interlock.instance",
                    ),
                ),
            ],
            bases=(workflow_engine.store.models.Holds, models.Model),
        ),
        migrations.AddField(
            model_name="call",
            name="open",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="call",
            name="watched",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="instance",
            name="root_id",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("open", True)), fields=["instance", "id"], name="interlock_call_open"
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("watched", True)),
                fields=["instance", "id"],
                name="interlock_call_watched",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("ended_at__isnull", True), ("root_id__isnull", False)),
                fields=["root_id"],
                name="interlock_instance_family",
            ),
        ),
        migrations.RunPython(find_roots, migrations.RunPython.noop),
        migrations.RunPython(tell_callers, migrations.RunPython.noop),
    ]
