"""Renames three models. Their tables keep their names, so the schema does not change."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("interlock_monitor", "0002_exact_figures")]

    operations = [
        migrations.AlterModelTable("Progress", "interlock_monitor_progress"),
        migrations.AlterModelTable("Share", "interlock_monitor_share"),
        migrations.AlterModelTable("Tally", "interlock_monitor_tally"),
        migrations.RenameModel("Progress", "FoldPosition"),
        migrations.RenameModel("Share", "Contribution"),
        migrations.RenameModel("Tally", "Statistic"),
    ]
