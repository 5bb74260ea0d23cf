"""Keeps the sum of the known nets, which is not minus the house's take where a log lacks some results."""

from collections import Counter
from datetime import UTC
from zoneinfo import ZoneInfo

from django.db import migrations, models


def count_nets(apps, _schema_editor):
    Correction, Hand, Round, Source, TableTotal = (
        apps.get_model("rounds", name) for name in ("Correction", "Hand", "Round", "Source", "TableTotal")
    )
    TableTotal.objects.update(net=-models.F("house"))
    for source in Source.objects.filter(pk__in=Round.objects.filter(partial=True).values("source")):
        zone, nets = ZoneInfo(source.timezone) if source.timezone else UTC, Counter()
        ended = Correction.objects.filter(source=source, kind__in=["void", "withdraw"]).values("round")
        standing = models.Q(round__source=source) & ~models.Q(round__in=ended)
        key = "round__played_at", "round__table", "round__rules_id"
        # At a shared table, a hand without a player is a box or the house's.
        stakes = Hand.objects.filter(standing).exclude(round__shared=True, player=None, type__isnull=False)
        for played_at, table, rules, original in stakes.values_list(*key, "original").iterator():
            nets[played_at.astimezone(zone).date(), table, rules] += original
        corrections = Correction.objects.filter(standing)
        for played_at, table, rules, entries in corrections.values_list(*key, "entries").iterator():
            nets[played_at.astimezone(zone).date(), table, rules] += sum(entry[1] for entry in entries)
        totals = TableTotal.objects.filter(source=source)
        totals.update(net=0)
        for (day, table, rules), net in nets.items():
            totals.filter(day=day, table=table, rules_id=rules).update(net=net)


class Migration(migrations.Migration):
    dependencies = [("rounds", "0008_source_schedule")]

    operations = [
        migrations.AddField("checkpoint", "recounts", models.IntegerField(db_default=0)),
        migrations.AddField("tabletotal", "net", models.BigIntegerField(db_default=0)),
        migrations.RunPython(count_nets, migrations.RunPython.noop),
    ]
