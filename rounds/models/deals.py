"""Commitments to the shuffles of rounds that are dealt here."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.log import Fact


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
