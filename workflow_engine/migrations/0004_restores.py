from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0003_doubt_across_calls"),
    ]

    operations = [
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.JSONField(default=dict)),
                ("pending", models.TextField(default="")),
                ("epoch", models.TextField()),
                ("first_epoch", models.BooleanField(default=True)),
                ("restored_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="instance",
            name="fenced",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="fenced",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="seed",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("fenced", True)), fields=["serial"], name="interlock_instance_fenced"
            ),
        ),
    ]
