"""The saved results of audits."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.sources import Source


class AuditRun(models.Model):
    """What an audit found, for the admin to show. It is not logged: the command's output is the evidence."""

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    at = models.DateTimeField(_("started"))
    seconds = models.FloatField(_("seconds taken"))
    rounds = models.BigIntegerField(_("rounds checked"))
    entries = models.BigIntegerField(_("log entries checked"))
    kept_checkpoints = models.IntegerField(_("kept checkpoints compared"))
    problem_count = models.BigIntegerField(_("problems"))
    # The first problems found. Their messages are stored as JSON, so that readers get their own language.
    problems = models.JSONField()

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("audit")
        verbose_name_plural = _("audits")

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M} UTC"
