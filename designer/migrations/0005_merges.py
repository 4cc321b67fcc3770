import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock_designer", "0004_reviews"),
    ]

    operations = [
        migrations.CreateModel(
            name="CopyMerge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.PositiveBigIntegerField()),
                ("user", models.TextField()),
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
            name="VersionMerge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("former_base", models.PositiveIntegerField(null=True)),
                ("number", models.PositiveIntegerField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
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
                "ordering": ["pk"],
            },
        ),
    ]
