from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.models.sources import Source


class Import(models.Model):
    """One file, read with one set of options. Running it again resumes it."""

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    name = models.CharField(_("file"), max_length=255)
    # Of the file's bytes and the options.
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(_("started"), default=timezone.now)
    by = models.CharField(_("by"), max_length=200)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        constraints = [models.UniqueConstraint(fields=["source", "digest"], name="import_once")]

    def __str__(self) -> str:
        return self.name
