from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0011_import_reports"),
    ]

    operations = [
        migrations.AddField(
            model_name="hosttable",
            name="bid",
            field=models.CharField(blank=True, default="", max_length=300),
        ),
        migrations.AddField(
            model_name="hosttable",
            name="renamed",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="hosttable",
            name="usual_bet",
            field=models.CharField(blank=True, default="", max_length=300),
        ),
    ]
