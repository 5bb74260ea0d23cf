"""Corrections, the proposals and approvals that lead to them, and the queues derived from them."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.core.settlements import SettlementKind
from rounds.models.log import Fact
from rounds.models.rounds import RoundFact
from rounds.models.sources import Source

# The kind of a proposal to replace a round. Once approved, it is posted as a withdrawal.
REPLACE = "replace"

KIND_LABELS = {
    SettlementKind.ORIGINAL.value: _("Original"),
    SettlementKind.RESETTLE.value: _("Resettled"),
    SettlementKind.TOP_UP.value: _("Topped up"),
    SettlementKind.ADJUST.value: _("Adjusted"),
    SettlementKind.VOID.value: _("Voided"),
    SettlementKind.WITHDRAW.value: _("Withdrawn"),
    SettlementKind.CARRIED.value: _("Corrected under an earlier record"),
    SettlementKind.AWARDED.value: _("Awarded under an earlier record"),
    REPLACE: _("Replaced"),
}


class Change(RoundFact):
    """What a correction and a proposal for one have in common."""

    kind = models.CharField(_("kind"), max_length=8, choices=KIND_LABELS)
    # [seat, hundredths] pairs in seat order. The house takes the remainder.
    entries = models.JSONField()
    reason = models.TextField(_("reason"))
    # The newest log entry about the round that its author had seen.
    basis = models.BigIntegerField()

    class Meta(Fact.Meta):
        abstract = True


class Proposal(Change):
    """A correction past the source's limit, which waits for a second auditor."""

    entry_kind = "proposal"

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    dispute = models.ForeignKey("Dispute", models.PROTECT, null=True)
    # For a replacement only: the round that is to be recorded, as JSON.
    successor = models.TextField(db_default="", default="")

    class Meta(Fact.Meta):
        verbose_name = _("proposal")
        verbose_name_plural = _("proposals")


class Decline(RoundFact):
    entry_kind = "decline"

    proposal = models.OneToOneField(Proposal, models.PROTECT)
    reason = models.TextField(_("reason"))


class Correction(Change):
    entry_kind = "correction"

    proposal = models.OneToOneField(Proposal, models.PROTECT, null=True)
    # `SettlementRecord` describes these two, and `new_correction` sets them.
    unfinished = models.BooleanField(db_default=False, default=False)
    salt = models.BinaryField(null=True)

    class Meta(Fact.Meta):
        verbose_name = _("correction")
        verbose_name_plural = _("corrections")
        indexes = [models.Index(fields=["source", "id"], name="correction_by_source")]


class AppliedMark(RoundFact):
    """The game has booked every entry of a correction."""

    entry_kind = "applied"

    correction = models.OneToOneField(Correction, models.PROTECT, related_name="applied")

    class Meta(Fact.Meta):
        indexes = [models.Index(fields=["source", "correction"], name="applied_by_source")]


class AppliedEntry(RoundFact):
    """The game has booked one entry of a correction. The last entry gets an `AppliedMark` instead."""

    entry_kind = "applied_entry"

    correction = models.ForeignKey(Correction, models.PROTECT, db_index=False, related_name="+")
    seat = models.IntegerField()

    class Meta(Fact.Meta):
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(fields=["correction", "seat"], name="entry_applied_once"),
        ]


class Handover(RoundFact):
    """A correction of an earlier record of this round is not yet applied, and stays owed under its own id."""

    entry_kind = "handover"

    correction = models.ForeignKey(Correction, models.PROTECT, related_name="handovers")


class Acceptance(RoundFact):
    """An auditor let a round's findings stand."""

    entry_kind = "acceptance"

    reason = models.TextField(_("reason"))


class WaitingProposal(models.Model):
    """A proposal that is neither approved nor declined. Derived: it can be rebuilt from the facts."""

    proposal = models.OneToOneField(Proposal, models.PROTECT, primary_key=True, related_name="+")
    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))

    class Meta:
        verbose_name = _("correction awaiting approval")
        verbose_name_plural = _("corrections awaiting approval")

    def __str__(self) -> str:
        return str(self.proposal)


class OwedCorrection(models.Model):
    """A correction that the game has yet to apply. Derived: it can be rebuilt from the facts."""

    correction = models.OneToOneField(Correction, models.PROTECT, primary_key=True, related_name="+")
    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))

    class Meta:
        verbose_name = _("correction not yet applied")
        verbose_name_plural = _("corrections not yet applied")
        indexes = [models.Index(fields=["source", "correction"], name="owed_by_source")]

    def __str__(self) -> str:
        return str(self.correction)
