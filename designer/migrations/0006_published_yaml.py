from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock_designer", "0005_merges"),
    ]

    operations = [
        migrations.CreateModel(
            name="PublishedYaml",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("definition_id", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("kind", "definition_id", "number"), name="interlock_yaml_version"
                    )
                ],
            },
        ),
    ]
