from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interlock", "0010_calendars"),
    ]

    operations = [
        migrations.AddField(
            model_name="instance",
            name="requester",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="instance",
            name="title",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="instance",
            name="title_text",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("requester__isnull", False)),
                fields=["requester", "serial"],
                name="interlock_instance_requester",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("title_text__isnull", False)),
                fields=["title_text", "serial"],
                name="interlock_instance_title",
            ),
        ),
    ]
