"""The current state of each round, which lists and searches read."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.core.record import Status
from rounds.models.rounds import Round
from rounds.models.sources import Source
from rules.engine.hand_types import SPECIAL_TYPES

STATUS_LABELS = {
    Status.OK.value: _("OK"),
    Status.PARTLY_CHECKED.value: _("Partly checked"),
    Status.FLAGGED.value: _("Flagged"),
    Status.ACCEPTED.value: _("Accepted"),
    Status.CORRECTED.value: _("Corrected"),
    Status.VOID.value: _("Void"),
    Status.WITHDRAWN.value: _("Withdrawn"),
}

# The conditions of the partial indexes. SQLite uses one only if the query repeats its condition.
NOT_OK = ~models.Q(status=Status.OK.value)
# This only narrows a search, so it holds for any type that is added after the first special.
HAS_SPECIAL = models.Q(types__gte=1 << min(SPECIAL_TYPES))
IS_FLAGGED = models.Q(status=Status.FLAGGED.value)


class RoundState(models.Model):
    """Where a round stands now, and what lists filter by. Derived: it can be rebuilt from the facts."""

    round = models.OneToOneField(
        Round, models.PROTECT, primary_key=True, related_name="state", verbose_name=_("round")
    )
    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))
    ref = models.CharField(_("ref"), max_length=100)
    # 0 while the round holds its ref. Withdrawing sets it to the round's id, which frees the ref.
    vacated = models.BigIntegerField()
    played_at = models.DateTimeField(_("played"))
    table = models.CharField(_("table"), max_length=100, blank=True)
    status = models.CharField(_("status"), max_length=20, choices=STATUS_LABELS)
    # One bit for each hand type in the round.
    types = models.IntegerField()
    at_stake = models.BigIntegerField(_("points at stake"))
    # The newest log entry about the round.
    last_index = models.BigIntegerField()

    class Meta:
        verbose_name = _("round")
        verbose_name_plural = _("rounds")
        constraints = [models.UniqueConstraint(fields=["ref", "source", "vacated"], name="ref_held_once")]
        # Each list index ends in the other filters' columns, so that a second filter reads no rows.
        indexes = [
            models.Index(fields=["source", "played_at", "round", "status", "types"], name="state_by_time"),
            models.Index(
                fields=["source", "table", "played_at", "round", "status", "types"], name="state_by_table"
            ),
            models.Index(
                fields=["source", "status", "played_at", "round", "table", "types"],
                condition=NOT_OK,
                name="state_by_status",
            ),
            models.Index(
                fields=["source", "played_at", "round", "status", "types"],
                condition=HAS_SPECIAL,
                name="state_with_special",
            ),
            models.Index(fields=["at_stake", "round"], condition=IS_FLAGGED, name="state_flagged"),
            models.Index(
                fields=["source", "at_stake", "round"], condition=IS_FLAGGED, name="state_flagged_by_source"
            ),
        ]

    def __str__(self) -> str:
        return self.ref


class FlaggedRound(RoundState):
    """Gives the queue of flagged rounds its own place in the admin."""

    class Meta:
        proxy = True
        verbose_name = _("flagged round")
        verbose_name_plural = _("flagged rounds")
