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
