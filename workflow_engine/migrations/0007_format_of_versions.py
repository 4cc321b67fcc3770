from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interlock", "0006_task_assignment")]

    operations = [
        migrations.AddField(model_name=name, name="format", field=models.SmallIntegerField(db_default=1))
        for name in ("deployment", "decisiondeployment")
    ]
