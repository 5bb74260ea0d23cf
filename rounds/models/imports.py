from django.db import models
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from rounds.models.jobs import HasFolder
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
    # The same file is then a new import.
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        constraints = [
            models.UniqueConstraint(
                fields=["source", "digest"], condition=models.Q(withdrawn_at=None), name="import_once"
            )
        ]

    def __str__(self) -> str:
        return self.name


class ImportRefusal(models.Model):
    """A refusal is kept once, under the import that met it first, but every import lists all of its own."""

    imported = models.ForeignKey(Import, models.PROTECT, db_index=False, related_name="refusals")
    refusal = models.ForeignKey("Refusal", models.PROTECT, db_index=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "refusal"], name="refusal_listed_once")]


class ImportReport(models.Model):
    """A file of the report that an import's upload got. It is in the database, so that backups have it."""

    imported = models.ForeignKey(Import, models.PROTECT, db_index=False, related_name="reports")
    # Its language and its kind, such as `en.faults.csv`.
    name = models.CharField(max_length=40)
    # Compressed with gzip.
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "name"], name="report_kept_once")]


class Upload(HasFolder):
    """A file from the browser on its way to being an import. The file itself waits in the data folder."""

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    name = models.CharField(_("file"), max_length=255)
    at = models.DateTimeField(_("uploaded"), default=now)
    by = models.CharField(_("by"), max_length=200)
    # As chosen in the preview. They start as the source's, for which empty `rules` stand.
    rules = models.CharField(_("rules"), max_length=100, blank=True)
    timezone = models.CharField(_("time zone"), max_length=100, blank=True)
    profile = models.JSONField(_("reading profile"), default=dict)
    # Whether rounds that differ from those on record take their place, and why.
    replace_because = models.TextField(blank=True, default="")
    # Its rules once a question about them has been answered, as a `Schedule`'s options.
    answered = models.JSONField(null=True)
    # Set once its recording has begun.
    imported = models.ForeignKey(Import, models.PROTECT, null=True, verbose_name=_("import"))
    finished = models.BooleanField(default=False)
    # Who confirmed it, and the rules as they stood then: the fields of a `Confirmation`.
    confirmation = models.JSONField(null=True)

    class Meta:
        verbose_name = _("upload")
        verbose_name_plural = _("uploads")

    def __str__(self) -> str:
        return self.name
