"""Players' disputes, the decisions about them, and the notes that staff keep on a round."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.models.corrections import Correction
from rounds.models.log import Fact, new_salt
from rounds.models.rounds import Round, RoundFact
from rounds.models.sources import Player, Source


class Stage(models.TextChoices):
    OPEN = "open", _("Open")
    AWAITING_APPROVAL = "awaiting_approval", _("Awaiting approval")
    UPHELD = "upheld", _("Upheld")
    REJECTED = "rejected", _("Rejected")
    CLOSED = "closed", _("Closed")

    @property
    def is_outcome(self) -> bool:
        return self not in (Stage.OPEN, Stage.AWAITING_APPROVAL)


class Dispute(RoundFact):
    entry_kind = "dispute"

    player = models.ForeignKey(Player, models.PROTECT, verbose_name=_("player"))
    message = models.TextField(_("message"))
    salt = models.BinaryField(default=new_salt)
    # If it has followed its round to a successor, the dispute that it began as.
    first = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")

    class Meta(Fact.Meta):
        verbose_name = _("dispute")
        verbose_name_plural = _("disputes")
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(fields=["round", "player"], name="disputed_once"),
        ]

    @property
    def as_sent(self) -> "Dispute":
        """The row whose `at` and `by` say when it was sent, and by whom."""
        return self.first or self

    @property
    def steps(self) -> list["DisputeDecision"]:
        """Its decisions, oldest first. Prefetch `decisions` before using this, `stage` or `outcome`."""
        return sorted(self.decisions.all(), key=lambda step: step.log_index)

    @property
    def stage(self) -> Stage:
        return Stage(steps[-1].state) if (steps := self.steps) else Stage.OPEN

    def step_to(self, stage: Stage, reason: str, correction_id: int | None = None) -> "DisputeDecision":
        """An unsaved decision, to be given to `Log.add`."""
        decided = {"state": stage.value, "reason": reason, "correction_id": correction_id}
        return DisputeDecision(round_id=self.round_id, dispute=self, **decided)

    @property
    def outcome(self) -> "DisputeDecision | None":
        """The decision that ended it, unless it has been reopened since."""
        return self.steps[-1] if self.stage.is_outcome else None


class DisputeDecision(RoundFact):
    """One step of a dispute after its opening; reopening is a step back to `open`."""

    entry_kind = "decision"

    dispute = models.ForeignKey(Dispute, models.PROTECT, related_name="decisions")
    state = models.CharField(_("state"), max_length=17, choices=Stage)
    reason = models.TextField(_("reason"))
    correction = models.ForeignKey(Correction, models.PROTECT, null=True)
    salt = models.BinaryField(default=new_salt)

    @property
    def is_outcome(self) -> bool:
        """Whether this step ends the dispute. Players may read the reasons of such steps only."""
        return Stage(self.state).is_outcome


class DisputeState(models.Model):
    """What lists of disputes filter by. Derived: it can be rebuilt from the facts."""

    dispute = models.OneToOneField(Dispute, models.PROTECT, primary_key=True, related_name="state")
    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))
    stage = models.CharField(_("state"), max_length=17, choices=Stage)
    # Its place in the queue: the id of the dispute as it was sent.
    place = models.BigIntegerField()

    class Meta:
        verbose_name = _("dispute")
        verbose_name_plural = _("disputes")
        indexes = [
            models.Index(fields=["stage", "dispute"], name="dispute_by_stage"),
            models.Index(fields=["source", "dispute"], name="dispute_by_source"),
            models.Index(fields=["source", "stage", "dispute"], name="dispute_by_source_and_stage"),
            models.Index(fields=["stage", "place"], name="dispute_in_queue"),
            models.Index(fields=["source", "stage", "place"], name="dispute_in_queue_of_source"),
        ]

    def __str__(self) -> str:
        return str(self.dispute)


class StaffNote(models.Model):
    """What staff tell each other about a round. Not a fact: it is in no log entry, receipt or response."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="notes")
    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=200)
    text = models.TextField(_("note"))

    def __str__(self) -> str:
        return self.text
