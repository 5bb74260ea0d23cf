"""A source's signed log, the base class of the facts that it covers, and the audits of it."""

import secrets
from typing import ClassVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.sources import Source
from rounds.proofs.entries_v1 import SALT_SIZE
from rounds.proofs.merkle import HASH_SIZE


def new_salt() -> bytes:
    return secrets.token_bytes(SALT_SIZE)


class Checkpoint(models.Model):
    """The signed head of a source's log. Writers lock this row, which puts their entries in commit order."""

    source = models.OneToOneField(Source, models.PROTECT, primary_key=True)
    origin = models.CharField(max_length=39, unique=True)
    size = models.BigIntegerField()
    note = models.TextField()
    verifier_key = models.TextField()
    # How often the totals were counted again. That adds nothing to the log, yet it outdates cached reports.
    recounts = models.IntegerField(db_default=0)


class LogEntry(models.Model):
    """A leaf of the log. The entry itself is rebuilt from the fact with the same source and index."""

    pk = models.CompositePrimaryKey("source_id", "log_index")
    source = models.ForeignKey(Source, models.PROTECT, db_index=False)
    log_index = models.BigIntegerField()
    kind = models.CharField(max_length=20)
    # There is no constraint, because the log has to go on naming a round whose row someone removed.
    round = models.ForeignKey("Round", models.PROTECT, null=True, db_index=False, db_constraint=False)
    # The leaf hash, then the roots of the subtrees that this leaf completes.
    hashes = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["round"], condition=~models.Q(kind="round"), name="log_after_round")]

    @property
    def leaf(self) -> bytes:
        return bytes(self.hashes[:HASH_SIZE])


class Fact(models.Model):
    """A row that one log entry covers. The database refuses to change or remove it."""

    entry_kind: ClassVar[str]

    source = models.ForeignKey(Source, models.PROTECT, db_index=False, verbose_name=_("source"))
    log_index = models.BigIntegerField(_("log index"))
    at = models.DateTimeField(_("recorded"))
    # `user:NAME`, `key:NAME`, `command:NAME`, or `player`.
    by = models.CharField(_("by"), max_length=200)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["source", "log_index"], name="%(class)s_logged_once")]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class KeyChange(Fact):
    entry_kind = "key_change"

    old_key = models.TextField()
    new_key = models.TextField()
    reason = models.TextField(_("reason"))


class LimitChange(Fact):
    """The source's approval limit was changed. Amounts are hundredths, and null means no limit."""

    entry_kind = "limit_change"

    old_limit = models.BigIntegerField(null=True)
    new_limit = models.BigIntegerField(null=True)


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
