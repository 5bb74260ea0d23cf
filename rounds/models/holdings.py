"""Which imports hold a round, besides the one that recorded it."""

from django.db import models

from rounds.models.imports import Import
from rounds.models.rounds import Round


class HeldRound(models.Model):
    """An import had this round too, and found it on record. So it outlives the import that recorded it."""

    imported = models.ForeignKey(Import, models.PROTECT, db_index=False, related_name="+")
    round = models.ForeignKey(Round, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "round"], name="round_held_once")]

    def __str__(self) -> str:
        return str(self.round)
