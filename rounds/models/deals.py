"""Commitments to the shuffles of rounds that are dealt here, and the tables at which hosts deal them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.models.log import Fact
from rounds.models.sources import Source


class Deal(Fact):
    """A commitment to a shuffle. Its seed is secret until a round is played from it."""

    entry_kind = "deal"

    commitment = models.CharField(_("commitment"), max_length=64)
    server_seed = models.CharField(max_length=64)

    class Meta(Fact.Meta):
        verbose_name = _("deal")
        verbose_name_plural = _("deals")


class OpenDeal(models.Model):
    """A deal can be played only while it has this row, which backups leave out.

    A deal that was played after a backup has shown its seed, and a restore must not offer it again.
    """

    deal = models.OneToOneField(Deal, models.PROTECT, primary_key=True)


class HostTable(models.Model):
    """This is no fact and is not logged. Its rounds are, and every total is worked out from them."""

    class Bank(models.TextChoices):
        STAYS = "stays", _("Stays with one player")
        ROTATES = "rotates", _("Moves on each round")
        CHOSEN = "chosen", _("Is chosen each round")

    source = models.ForeignKey(Source, models.PROTECT)
    # Its rounds' refs are this code and their number.
    code = models.CharField(max_length=30, unique=True)
    by = models.CharField(max_length=200)
    opened_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    name = models.CharField(max_length=100, blank=True)
    rules = models.CharField(max_length=100)
    # A local time in `zone`, for rounds that are entered afterwards. If it is empty, each round is timed now.
    played_at = models.CharField(max_length=30, blank=True)
    zone = models.CharField(max_length=100)
    bank = models.CharField(max_length=10, choices=Bank)
    # What someone who joins without a bet of their own is given.
    usual_bet = models.CharField(max_length=300, blank=True, default="")
    # The next round's banker, by name, and bid, and a `player`, `bet` and `balance` for each seat, as typed.
    banker = models.CharField(max_length=100, blank=True)
    bid = models.CharField(max_length=300, blank=True, default="")
    seats = models.JSONField()
    # [old name, new name, rounds played until then] for each name that was mended, oldest first.
    renamed = models.JSONField(default=list)
    # Undone rounds count too, so that no ref is used twice.
    rounds_played = models.PositiveIntegerField(default=0)
    # It rises with every change, so that a form which was filled in before one is noticed.
    revision = models.PositiveIntegerField(default=0)
    # The shuffle that the next dealt round will use, once its commitment has been shown.
    deal = models.ForeignKey(Deal, models.PROTECT, null=True, db_index=False)

    def __str__(self) -> str:
        return self.name or self.code

    def ref(self, number: int) -> str:
        return f"{self.code}-{number}"

    @property
    def players(self) -> list[str]:
        return [seat["player"] for seat in self.seats]

    @property
    def seat_keys(self) -> dict[str, str]:
        """By player, what names their fields in a form. Unlike a place, it stays as others come and go."""
        return {seat["player"]: seat.get("key", str(place)) for place, seat in enumerate(self.seats, start=1)}

    def name_now(self, player: str, number: int) -> str:
        """What the table now calls someone who played under this name in the round of this number."""
        for old, new, until in self.renamed:
            if player == old and number <= until:
                player = new
        return player
