from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.corrections import Correction
from rounds.models.log import Fact, new_salt
from rounds.models.rounds import RoundFact
from rounds.models.sources import Player


class Stage(models.TextChoices):
    OPEN = "open", _("Open")
    AWAITING_APPROVAL = "awaiting_approval", _("Awaiting approval")
    UPHELD = "upheld", _("Upheld")
    REJECTED = "rejected", _("Rejected")
    CLOSED = "closed", _("Closed")


class Dispute(RoundFact):
    entry_kind = "dispute"

    player = models.ForeignKey(Player, models.PROTECT, verbose_name=_("player"))
    message = models.TextField(_("message"))
    salt = models.BinaryField(default=new_salt)

    class Meta(Fact.Meta):
        verbose_name = _("dispute")
        verbose_name_plural = _("disputes")
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(fields=["round", "player"], name="disputed_once"),
        ]


class DisputeDecision(RoundFact):
    """One step of a dispute after its opening; reopening is a step back to `open`."""

    entry_kind = "decision"

    dispute = models.ForeignKey(Dispute, models.PROTECT, related_name="decisions")
    state = models.CharField(_("state"), max_length=17, choices=Stage)
    reason = models.TextField(_("reason"))
    correction = models.ForeignKey(Correction, models.PROTECT, null=True)
    salt = models.BinaryField(default=new_salt)
