from functools import cached_property

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rules import RuleSet
from rules.engine.named import NamedRules


class RuleVersion(models.Model):
    """A stored rule set. It never changes: a name means its newest version, and a round keeps its own."""

    name = models.CharField(_("name"), max_length=100)
    version = models.PositiveIntegerField(_("version"), default=1)
    options = models.JSONField(_("differences from classic"), blank=True)
    fingerprint = models.CharField(_("fingerprint"), max_length=64, db_index=True)
    at = models.DateTimeField(_("added"), default=timezone.now)
    by = models.CharField(_("added by"), max_length=200)

    class Meta:
        verbose_name = _("rule set")
        verbose_name_plural = _("rule sets")
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="rule_version_once")]

    def __str__(self) -> str:
        return str(self.named)

    @cached_property
    def named(self) -> NamedRules:
        return NamedRules(self.name, self.version, RuleSet.from_options(self.options))


class StoredOdds(models.Model):
    """Counted odds. They follow from the options, so a lost row is only counted again.

    A row holds a `Census` under its `census_key`. Release 1.0's rows hold `Odds` under a fingerprint.
    """

    fingerprint = models.CharField(max_length=64, primary_key=True)
    figures = models.JSONField()
