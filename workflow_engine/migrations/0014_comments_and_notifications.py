import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0013_task_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="NotificationPreference",
            fields=[
                ("account", models.TextField(primary_key=True, serialize=False)),
                ("mode", models.TextField()),
                ("hour", models.SmallIntegerField()),
                ("zone", models.TextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="OverdueScan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("thread", models.TextField(db_index=True)),
                ("author", models.TextField()),
                ("text", models.TextField()),
                ("mentioned", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                (
                    "instance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="interlock.instance",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("number", models.BigIntegerField()),
                ("actor", models.TextField(null=True)),
                ("account", models.TextField(null=True)),
                ("site", models.TextField(default="")),
                ("send_at", models.DateTimeField()),
                ("attempt", models.IntegerField(default=0)),
                (
                    "delivery",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="interlock.instance",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="interlock.instance",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("account__isnull", True)),
                        fields=["send_at", "id"],
                        name="interlock_notification_new",
                    ),
                    models.Index(
                        condition=models.Q(("account__isnull", False), ("delivery__isnull", True)),
                        fields=["send_at"],
                        name="interlock_notification_due",
                    ),
                    models.Index(
                        condition=models.Q(("account__isnull", False), ("delivery__isnull", True)),
                        fields=["account"],
                        name="interlock_notification_account",
                    ),
                    models.Index(
                        condition=models.Q(("delivery__isnull", False)),
                        fields=["delivery"],
                        name="interlock_notification_handed",
                    ),
                ],
            },
        ),
    ]
