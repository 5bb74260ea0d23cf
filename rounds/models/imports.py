from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from rounds.models.sources import Source


class Import(models.Model):
    """One file, read with one set of options. Running it again resumes it."""

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    name = models.CharField(_("file"), max_length=255)
    # Of the file's bytes and the options.
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(_("started"), default=now)
    by = models.CharField(_("by"), max_length=200)
    # Of the last run that got to the end of the file, as `Summary.to_json` writes it.
    summary = models.JSONField(null=True)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        constraints = [models.UniqueConstraint(fields=["source", "digest"], name="import_once")]

    def __str__(self) -> str:
        return self.name


class ImportRefusal(models.Model):
    """A refusal is kept once, under the import that met it first, but every import lists all of its own."""

    imported = models.ForeignKey(Import, models.PROTECT, db_index=False, related_name="refusals")
    refusal = models.ForeignKey("Refusal", models.PROTECT, db_index=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "refusal"], name="refusal_listed_once")]

    def __str__(self) -> str:
        return str(self.refusal)


class Upload(models.Model):
    """A file from the browser on its way to being an import. The file itself waits in the data folder."""

    class Job(models.TextChoices):
        CHECK = "check"
        RECORD = "record"

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    name = models.CharField(_("file"), max_length=255)
    # Random, so that a restored database never meets the folder of another upload.
    folder = models.UUIDField(default=uuid4)
    at = models.DateTimeField(_("uploaded"), default=now)
    by = models.CharField(_("by"), max_length=200)
    # As chosen in the preview. They start as the source's; empty `rules` are to be worked out.
    rules = models.CharField(_("rules"), max_length=100, blank=True)
    timezone = models.CharField(_("time zone"), max_length=100, blank=True)
    profile = models.JSONField(_("reading profile"), default=dict)
    # Whether rounds that differ from those on record take their place, and why.
    replace_because = models.TextField(blank=True, default="")
    # The rules that were worked out from it, as JSON. Empty where the source's, or the chosen ones, serve.
    found_rules = models.TextField(blank=True, default="")
    # Set once its recording has begun.
    imported = models.ForeignKey(Import, models.PROTECT, null=True, verbose_name=_("import"))
    finished = models.BooleanField(default=False)
    # What the worker has to do for it next. Empty while it waits for the operator.
    job = models.CharField(max_length=8, choices=Job, default=Job.CHECK, blank=True)
    # Goes up with each new job, so that the worker drops one that has been overtaken.
    turn = models.IntegerField(default=0)
    # How often the worker has started this job.
    attempts = models.IntegerField(default=0)
    phase = models.CharField(max_length=10, default="waiting")
    percent = models.SmallIntegerField(default=0)
    # What the last check found, as `Preview.to_json` writes it.
    preview = models.JSONField(null=True)
    # Who confirmed it, and the rules as they stood then: the fields of a `Confirmation`.
    confirmation = models.JSONField(null=True)

    class Meta:
        verbose_name = _("upload")
        verbose_name_plural = _("uploads")

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(settings.DATA_DIR, "uploads", self.folder.hex)
