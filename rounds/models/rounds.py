"""Rounds, recorded or refused. Amounts are whole hundredths, as SQLite's decimals round large values."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.deals import Deal
from rounds.models.imports import Import
from rounds.models.log import Fact, new_salt
from rounds.models.sources import Player
from rules.engine.messages import Message
from rules.models import RuleVersion


class Round(Fact):
    """A recorded round. Lists and searches go through `RoundState`, which carries the indexes."""

    entry_kind = "round"

    ref = models.CharField(_("ref"), max_length=100)
    played_at = models.DateTimeField(_("played"))
    table = models.CharField(_("table"), max_length=100, blank=True)
    rules = models.ForeignKey(RuleVersion, models.PROTECT, db_index=False, verbose_name=_("rules"))
    bid = models.SmallIntegerField(_("bid"), null=True)
    commission = models.BigIntegerField(_("commission"))
    engine = models.SmallIntegerField()
    imported = models.ForeignKey(Import, models.PROTECT, null=True, verbose_name=_("import"))
    deal = models.ForeignKey(Deal, models.PROTECT, null=True, db_index=False)
    client_seeds = models.JSONField(null=True)
    salt = models.BinaryField()
    entry_version = models.SmallIntegerField(db_default=1)
    partial = models.BooleanField(db_default=False)
    hands_missing = models.SmallIntegerField(db_default=0)
    shared = models.BooleanField(db_default=False)

    class Meta(Fact.Meta):
        verbose_name = _("round")
        verbose_name_plural = _("rounds")
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(
                fields=["deal"], condition=models.Q(deal__isnull=False), name="deal_played_once"
            ),
        ]

    def __str__(self) -> str:
        return self.ref


class Hand(models.Model):
    """One seat of a round, covered by the round's log entry. `rounds.core.seats` describes the fields.

    A row has two halves that can each be absent: the hand, which is `cards` and `type`, and the stake, which
    is the player and the amounts. A shared round's box has no stake, and its bettor has no hand. So one index
    pages through a player's history in every kind of round.
    """

    pk = models.CompositePrimaryKey("round_id", "seat")
    round = models.ForeignKey(Round, models.PROTECT, db_index=False, related_name="hands")
    seat = models.SmallIntegerField()
    player = models.ForeignKey(Player, models.PROTECT, null=True, db_index=False, related_name="hands")
    # A copy of the round's time, so that one index can page through a player's history.
    played_at = models.DateTimeField()
    display_name = models.CharField(max_length=100, blank=True)
    robot = models.BooleanField(null=True)
    banker = models.BooleanField()
    cards = models.CharField(max_length=19)
    bet = models.BigIntegerField(null=True)
    balance = models.BigIntegerField(null=True)
    claimed_type = models.CharField(max_length=100, blank=True)
    paid = models.BigIntegerField(null=True)
    type = models.SmallIntegerField(null=True)
    outcome = models.CharField(max_length=4, blank=True)
    due = models.BigIntegerField(null=True)
    limit = models.BigIntegerField(null=True)
    original = models.BigIntegerField()
    tax = models.BigIntegerField(null=True)
    gross_low = models.BigIntegerField(null=True)
    gross_high = models.BigIntegerField(null=True)
    limit_unknown = models.BooleanField(db_default=False)
    # For a bettor only: [seat, hundredths, kind] for each bet.
    bets = models.JSONField(null=True)
    due_low = models.BigIntegerField(null=True)
    due_high = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["player", "played_at", "round", "type"], name="hand_by_player")]


class RoundFact(Fact):
    """A later fact about a round."""

    round = models.ForeignKey(Round, models.PROTECT, verbose_name=_("round"))

    class Meta(Fact.Meta):
        abstract = True


class Replacement(RoundFact):
    """`round` was recorded in place of `replaced`, which was withdrawn in the same transaction."""

    entry_kind = "replacement"

    round = models.OneToOneField(Round, models.PROTECT, related_name="predecessor", verbose_name=_("round"))
    replaced = models.OneToOneField(Round, models.PROTECT, related_name="successor")


class HeldRound(models.Model):
    """An import had this round too, and found it on record. So it outlives the import that recorded it."""

    imported = models.ForeignKey(Import, models.PROTECT, db_index=False, related_name="+")
    round = models.ForeignKey(Round, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "round"], name="round_held_once")]


class Refusal(Fact):
    """A round that was not recorded, kept as evidence."""

    entry_kind = "refusal"

    ref = models.CharField(_("ref"), max_length=100, blank=True, db_index=True)
    table = models.CharField(_("table"), max_length=100, blank=True)
    played_at = models.DateTimeField(_("played"), null=True)
    code = models.CharField(_("code"), max_length=20)
    # A `Message` as JSON, so that each reader gets it in their own language.
    message = models.JSONField()
    raw = models.TextField(_("as it arrived"))
    # A hash of the code and the raw text, so that the same refusal is kept only once.
    digest = models.CharField(max_length=64)
    imported = models.ForeignKey(Import, models.PROTECT, null=True, verbose_name=_("import"))
    salt = models.BinaryField(default=new_salt)

    class Meta(Fact.Meta):
        verbose_name = _("refused round")
        verbose_name_plural = _("refused rounds")
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(fields=["source", "digest"], name="refusal_kept_once"),
        ]

    @property
    def detail(self) -> str:
        return str(Message.from_json(self.message))
