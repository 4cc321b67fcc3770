from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interlock", "0007_format_of_versions")]

    operations = [
        migrations.AddField(model_name=name, name="approved_by", field=models.JSONField(null=True))
        for name in ("deployment", "decisiondeployment")
    ]
