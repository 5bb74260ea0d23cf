import django.db.models.deletion
from django.db import migrations, models


def fill_in(apps, schema_editor):
    apps.get_model("rounds", "DisputeState").objects.update(place=models.F("dispute_id"))
    # Release 1.1 did not note that an import was withdrawn, but then none of its rounds is in force.
    rounds = apps.get_model("rounds", "Round").objects
    withdrawals = apps.get_model("rounds", "Correction").objects.filter(
        kind="withdraw", round__successor=None
    )
    for imported in apps.get_model("rounds", "Import").objects.all():
        if not rounds.filter(imported=imported, state__vacated=0).exists():
            imported.withdrawn_at = withdrawals.filter(round__imported=imported).aggregate(
                last=models.Max("at")
            )["last"]
            imported.save(update_fields=["withdrawn_at"])


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0009_known_nets"),
    ]

    operations = [
        migrations.CreateModel(
            name="AppliedEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("seat", models.IntegerField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Handover",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="HeldRound",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="dispute",
            name="first",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="rounds.dispute"
            ),
        ),
        migrations.AddField(
            model_name="disputestate",
            name="place",
            field=models.BigIntegerField(default=0),
            preserve_default=False,
        ),
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("original", "Original"),
                    ("resettle", "Resettled"),
                    ("top_up", "Topped up"),
                    ("adjust", "Adjusted"),
                    ("void", "Voided"),
                    ("withdraw", "Withdrawn"),
                    ("carried", "Corrected under an earlier record"),
                    ("awarded", "Awarded under an earlier record"),
                    ("replace", "Replaced"),
                ],
                max_length=8,
                verbose_name="kind",
            ),
        ),
        migrations.AlterField(
            model_name="proposal",
            name="kind",
            field=models.CharField(
                choices=[
                    ("original", "Original"),
                    ("resettle", "Resettled"),
                    ("top_up", "Topped up"),
                    ("adjust", "Adjusted"),
                    ("void", "Voided"),
                    ("withdraw", "Withdrawn"),
                    ("carried", "Corrected under an earlier record"),
                    ("awarded", "Awarded under an earlier record"),
                    ("replace", "Replaced"),
                ],
                max_length=8,
                verbose_name="kind",
            ),
        ),
        migrations.AddIndex(
            model_name="disputestate",
            index=models.Index(fields=["stage", "place"], name="dispute_in_queue"),
        ),
        migrations.AddIndex(
            model_name="disputestate",
            index=models.Index(fields=["source", "stage", "place"], name="dispute_in_queue_of_source"),
        ),
        migrations.AddField(
            model_name="appliedentry",
            name="correction",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="rounds.correction",
            ),
        ),
        migrations.AddField(
            model_name="appliedentry",
            name="round",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
            ),
        ),
        migrations.AddField(
            model_name="appliedentry",
            name="source",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                to="rounds.source",
                verbose_name="source",
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="correction",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="handovers", to="rounds.correction"
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="round",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="source",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                to="rounds.source",
                verbose_name="source",
            ),
        ),
        migrations.AddField(
            model_name="heldround",
            name="imported",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="rounds.import",
            ),
        ),
        migrations.AddField(
            model_name="heldround",
            name="round",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="rounds.round"
            ),
        ),
        migrations.AddConstraint(
            model_name="appliedentry",
            constraint=models.UniqueConstraint(
                fields=("source", "log_index"), name="appliedentry_logged_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="appliedentry",
            constraint=models.UniqueConstraint(fields=("correction", "seat"), name="entry_applied_once"),
        ),
        migrations.AddConstraint(
            model_name="handover",
            constraint=models.UniqueConstraint(fields=("source", "log_index"), name="handover_logged_once"),
        ),
        migrations.AddConstraint(
            model_name="heldround",
            constraint=models.UniqueConstraint(fields=("imported", "round"), name="round_held_once"),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
