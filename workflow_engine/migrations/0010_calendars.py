from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interlock", "0009_duties")]

    operations = [
        migrations.CreateModel(
            name="Calendar",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("settings", models.JSONField()),
            ],
        )
    ]
