from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="data",
            field=models.TextField(default="{}"),
        ),
        migrations.AddField(
            model_name="worker",
            name="booted_at",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="uptime",
            field=models.FloatField(null=True),
        ),
    ]
