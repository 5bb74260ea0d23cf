"""The game servers and clubs that rounds come from, and their players."""

from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from django.db import models
from django.utils.translation import gettext_lazy as _

DEFAULT_SOURCE = "default"


class Source(models.Model):
    """One game server or club."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    rules = models.CharField(_("default rules"), max_length=100, default="classic")
    # What `Schedule.sections` gives: the rules by room and date, as changes to the default rules.
    schedule = models.JSONField(_("rules by room and date"), default=dict, blank=True)
    timezone = models.CharField(_("time zone"), max_length=100, blank=True)
    profile = models.JSONField(_("reading profile"), default=dict, blank=True)
    # In hundredths.
    approval_limit = models.BigIntegerField(_("approval limit"), null=True, blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("source")
        verbose_name_plural = _("sources")

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> tzinfo:
        """The time zone in which its days begin and end, which is UTC until one is chosen."""
        return ZoneInfo(self.timezone) if self.timezone else UTC


class Player(models.Model):
    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))
    name = models.CharField(_("player"), max_length=100)

    class Meta:
        verbose_name = _("player")
        verbose_name_plural = _("players")
        constraints = [models.UniqueConstraint(fields=["name", "source"], name="player_once")]

    def __str__(self) -> str:
        return self.name
