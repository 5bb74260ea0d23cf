import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0010_repayment_by_entry"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="upload",
            name="found_rules",
        ),
        migrations.AddField(
            model_name="upload",
            name="answered",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="ImportReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("content", models.BinaryField()),
                (
                    "imported",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="rounds.import",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("imported", "name"), name="report_kept_once")
                ],
            },
        ),
    ]
