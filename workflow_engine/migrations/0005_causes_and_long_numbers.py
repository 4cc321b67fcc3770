"""Derives two columns anew: the cause of an incident, and the text by which a long number is found."""

import json
from typing import Any

from django.db import migrations, models

from workflow_engine.store.causes import cause_key
from workflow_engine.store.database.tables import search_text


def tell_causes_apart(apps: Any, schema_editor: Any) -> None:
    incidents = apps.get_model("interlock", "Incident").objects
    facts = ("instance__definition_id", "instance__id", "node_id", "kind", "message")
    for serial, number, old, *known in list(incidents.values_list("instance_id", "id", "cause", *facts)):
        if (cause := cause_key(*known)) != old:
            incidents.filter(instance_id=serial, id=number).update(cause=cause)


def write_numbers_out(apps: Any, schema_editor: Any) -> None:
    variables = apps.get_model("interlock", "Variable").objects
    rounded = models.Q(data__contains='"$number"') | models.Q(
        text__contains="e-", data__regex=r'"value":-?\d'
    )
    rows = variables.filter(rounded, text__isnull=False).values_list("instance_id", "id", "data")
    for serial, name, data in list(rows):
        variables.filter(instance_id=serial, id=name).update(text=search_text(json.loads(data).get("value")))


class Migration(migrations.Migration):
    dependencies = [("interlock", "0004_restores")]

    operations = [
        migrations.RunPython(tell_causes_apart, migrations.RunPython.noop),
        migrations.RunPython(write_numbers_out, migrations.RunPython.noop),
    ]
