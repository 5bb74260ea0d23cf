"""The totals that reports read, in hundredths. `rounds.core.totals` derives them from the rounds."""

from typing import Any

from django.db import models

from rounds.core.totals import CARD_SUMS, TYPE_SUMS
from rounds.models.rounds import Round
from rounds.models.sources import Player, Source
from rules.models import RuleVersion

# Constraints and indexes of their own on the foreign keys would only slow an import.
_LOOSE: Any = {"on_delete": models.PROTECT, "db_index": False, "db_constraint": False, "related_name": "+"}


class Total(models.Model):
    source = models.ForeignKey(Source, **_LOOSE)
    # In the source's zone.
    day = models.DateField()
    rules = models.ForeignKey(RuleVersion, **_LOOSE)
    # A void round is counted in `void` and in no other sum.
    rounds = models.BigIntegerField()
    void = models.BigIntegerField()
    bet = models.BigIntegerField()

    class Meta:
        abstract = True


class TableTotal(Total):
    """The totals of one table on one day. A count for each hand type and each card is added below."""

    pk = models.CompositePrimaryKey("source_id", "day", "table", "rules_id")
    table = models.CharField(max_length=100, blank=True)
    flagged = models.BigIntegerField()
    partly_checked = models.BigIntegerField(db_default=0)
    unchecked = models.BigIntegerField()
    commission = models.BigIntegerField()
    # The sum of the nets that are known.
    net = models.BigIntegerField(db_default=0)
    # What the nets leave over, commission included. Where some are unknown, only its known takings.
    house = models.BigIntegerField()
    unexplained_tax = models.BigIntegerField(db_default=0)
    # The gaps that the rules tolerate: what payouts were above their dues, and what they were below.
    rounded_up = models.BigIntegerField(db_default=0)
    rounded_down = models.BigIntegerField(db_default=0)
    duels = models.BigIntegerField()
    banker_wins = models.BigIntegerField()
    # In shared rounds, the duels of the box with the most points on it, and how many of them it lost.
    heavy_duels = models.BigIntegerField(db_default=0)
    heavy_losses = models.BigIntegerField(db_default=0)


for _name in (*TYPE_SUMS, *CARD_SUMS):
    # The jokers' counts were added to a table that already had rows.
    _options: dict[str, Any] = {"db_default": 0} if _name in CARD_SUMS[52:] else {}
    models.BigIntegerField(**_options).contribute_to_class(TableTotal, _name)


class PlayerTotal(Total):
    """The totals of one player on one day, or in the month that starts on `day`.

    A long range reads whole months, and single days at its ends.
    There is no split by table, which would take about a row for every hand.
    """

    pk = models.CompositePrimaryKey("source_id", "monthly", "day", "player_id", "rules_id", "robot")
    monthly = models.BooleanField()
    player = models.ForeignKey(Player, **_LOOSE)
    robot = models.BooleanField()
    wins = models.BigIntegerField()
    net = models.BigIntegerField()
    due = models.BigIntegerField()
    strength = models.BigIntegerField()
    banker_rounds = models.BigIntegerField()
    banker_wins = models.BigIntegerField()
    banker_net = models.BigIntegerField()
    # The rounds in which the player was a bettor, and so held no cards.
    shared_rounds = models.BigIntegerField(db_default=0)


class Discrepancy(models.Model):
    """A seat with a finding, or whose result is or was not its due. Withdrawn rounds have none."""

    pk = models.CompositePrimaryKey("round_id", "seat")
    round = models.ForeignKey(Round, **_LOOSE)
    seat = models.SmallIntegerField()
    source = models.ForeignKey(Source, **_LOOSE)
    played_at = models.DateTimeField()
    day = models.DateField()
    table = models.CharField(max_length=100, blank=True)
    player = models.ForeignKey(Player, null=True, **_LOOSE)
    banker = models.BooleanField()
    # 0 or 1, so that they can be summed.
    wrong_type = models.SmallIntegerField()
    wrong_payout = models.SmallIntegerField()
    wrong_winner = models.SmallIntegerField(db_default=0)
    wrong_tax = models.SmallIntegerField(db_default=0)
    # The original settlement against the due, and how much of that no correction has put right.
    underpaid = models.BigIntegerField()
    overpaid = models.BigIntegerField()
    still_owed = models.BigIntegerField()
    still_overpaid = models.BigIntegerField()
    # Net less due, as it stands; 0 in a void round.
    excess = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["source", "played_at", "round"], name="discrepancy_by_time"),
            models.Index(fields=["player", "played_at", "round"], name="discrepancy_by_player"),
        ]
