import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0002_upload_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="discrepancy",
            name="wrong_tax",
            field=models.SmallIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="discrepancy",
            name="wrong_winner",
            field=models.SmallIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="hand",
            name="gross_high",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="hand",
            name="gross_low",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="hand",
            name="limit_unknown",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="hand",
            name="tax",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="entry_version",
            field=models.SmallIntegerField(db_default=1),
        ),
        migrations.AddField(
            model_name="round",
            name="hands_missing",
            field=models.SmallIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="round",
            name="partial",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="card_52",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="card_53",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="partly_checked",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="rounded_down",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="rounded_up",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="tabletotal",
            name="unexplained_tax",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AlterField(
            model_name="discrepancy",
            name="player",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="rounds.player",
            ),
        ),
        migrations.AlterField(
            model_name="hand",
            name="due",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="hand",
            name="player",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="hands",
                to="rounds.player",
            ),
        ),
        migrations.AlterField(
            model_name="hand",
            name="type",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="round",
            name="bid",
            field=models.SmallIntegerField(null=True, verbose_name="bid"),
        ),
        migrations.AlterField(
            model_name="roundstate",
            name="status",
            field=models.CharField(
                choices=[
                    ("ok", "OK"),
                    ("partly_checked", "Partly checked"),
                    ("flagged", "Flagged"),
                    ("accepted", "Accepted"),
                    ("corrected", "Corrected"),
                    ("void", "Void"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=20,
                verbose_name="status",
            ),
        ),
    ]
