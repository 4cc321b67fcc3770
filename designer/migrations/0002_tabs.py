import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock_designer", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="decisiondraft",
            name="activity",
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="draft",
            name="activity",
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.CreateModel(
            name="Tab",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(max_length=64, unique=True)),
                ("user", models.TextField()),
                ("selection", models.JSONField(default=list)),
                ("is_open", models.BooleanField(default=False)),
                ("seen_at", models.DateTimeField()),
                ("saves", models.PositiveIntegerField(default=0)),
                (
                    "decision_draft",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="interlock_designer.decisiondraft",
                    ),
                ),
                (
                    "process_draft",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="interlock_designer.draft",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="TypedText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user", models.TextField()),
                ("token", models.CharField(max_length=64)),
                ("text", models.TextField()),
                ("base", models.TextField(blank=True)),
                (
                    "decision_draft",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="interlock_designer.decisiondraft",
                    ),
                ),
                (
                    "process_draft",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="interlock_designer.draft",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
