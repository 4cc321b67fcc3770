import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import designer.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="DecisionDraft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("xml", models.TextField()),
                ("yaml", models.TextField(blank=True)),
                ("typed", models.TextField(blank=True)),
                ("revision", models.CharField(default=designer.models.new_token, max_length=64)),
                ("key", models.CharField(default=designer.models.new_token, max_length=24)),
                ("definition_id", models.TextField()),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("published_as", models.TextField(null=True, unique=True)),
                ("base_version", models.PositiveIntegerField(null=True)),
                ("edited", models.BooleanField(default=True)),
                ("archived", models.BooleanField(default=False)),
                ("updated_by", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("xml", models.TextField()),
                ("yaml", models.TextField(blank=True)),
                ("typed", models.TextField(blank=True)),
                ("revision", models.CharField(default=designer.models.new_token, max_length=64)),
                ("key", models.CharField(default=designer.models.new_token, max_length=24)),
                ("definition_id", models.TextField()),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("published_as", models.TextField(null=True, unique=True)),
                ("base_version", models.PositiveIntegerField(null=True)),
                ("edited", models.BooleanField(default=True)),
                ("archived", models.BooleanField(default=False)),
                ("updated_by", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Scenario",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("process", models.TextField(blank=True)),
                ("now", models.DateTimeField()),
                ("steps", models.JSONField()),
                ("author", models.TextField(blank=True)),
                (
                    "draft",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scenarios",
                        to="interlock_designer.draft",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("draft", "name"), name="interlock_scenario_name")
                ],
            },
        ),
    ]
