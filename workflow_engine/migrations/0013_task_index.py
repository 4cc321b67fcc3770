import json
from itertools import islice
from typing import Any

from django.db import migrations, models

from workflow_engine.core.state import records
from workflow_engine.store.codec import codec_of
from workflow_engine.store.models import OrderedText
from workflow_engine.store.task_index import Owner, rows_of

STEP = 500


def list_open_tasks(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("interlock", model).objects.using(schema_editor.connection.alias)

    codec, entries, words = codec_of(records.UserTask), rows("TaskEntry"), rows("TaskWord")
    tasks = rows("UserTask").select_related("instance").defer("instance__data").iterator()
    while some := list(islice(tasks, STEP)):
        found = []
        for row in some:
            columns = {name: value for name, value in vars(row).items() if name in codec.field_names}
            owner = Owner(row.instance_id, row.instance.id, row.instance.definition_id, row.instance.title)
            found.append(rows_of(owner, codec.decode(json.loads(row.data) | columns)))
        entries.bulk_create(entries.model(**it._asdict()) for own, _ in found for it in own)
        words.bulk_create(words.model(**it._asdict()) for _, own in found for it in own)


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0012_files"),
    ]

    operations = [
        migrations.AddField(
            model_name="usertask",
            name="priority",
            field=models.SmallIntegerField(db_default=50),
        ),
        migrations.CreateModel(
            name="TaskEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "instance_id",
                        "id",
                        "queue",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("id", models.IntegerField()),
                ("queue", OrderedText()),
                ("definition_id", models.TextField()),
                ("node_id", models.TextField()),
                ("assignee", models.TextField(null=True)),
                ("has_account", models.BooleanField()),
                ("reassign", models.TextField()),
                ("candidates", models.TextField()),
                ("excluded", models.TextField()),
                ("place", models.SmallIntegerField()),
                ("due", models.BigIntegerField()),
                ("created", models.BigIntegerField()),
                ("title", OrderedText()),
                ("text", models.TextField()),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="task_entries",
                        to="interlock.instance",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["queue", "due", "place", "created", "instance", "id"],
                        name="interlock_entry_due",
                    ),
                    models.Index(
                        fields=["queue", "place", "due", "created", "instance", "id"],
                        name="interlock_entry_priority",
                    ),
                    models.Index(
                        fields=["queue", "title", "due", "instance", "id"], name="interlock_entry_title"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TaskWord",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "instance_id",
                        "id",
                        "queue",
                        "word",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("id", models.IntegerField()),
                ("queue", OrderedText()),
                ("word", OrderedText()),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="task_words",
                        to="interlock.instance",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["queue", "word", "instance", "id"], name="interlock_word")],
            },
        ),
        migrations.RunPython(list_open_tasks, migrations.RunPython.noop),
    ]
