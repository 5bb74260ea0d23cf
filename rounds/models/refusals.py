"""Rounds that were refused."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from rounds.models.imports import Import
from rounds.models.log import Fact, new_salt
from rules.engine.messages import Message


class Refusal(Fact):
    """A round that was not recorded, kept as evidence."""

    entry_kind = "refusal"

    ref = models.CharField(_("ref"), max_length=100, blank=True, db_index=True)
    table = models.CharField(_("table"), max_length=100, blank=True)
    played_at = models.DateTimeField(_("played"), null=True)
    code = models.CharField(_("code"), max_length=20)
    # A `Message` as JSON, so that each reader gets it in their own language.
    message = models.JSONField()
    raw = models.TextField(_("as it arrived"))
    # A hash of the code and the raw text, so that the same refusal is kept only once.
    digest = models.CharField(max_length=64)
    imported = models.ForeignKey(Import, models.PROTECT, null=True, verbose_name=_("import"))
    salt = models.BinaryField(default=new_salt)

    class Meta(Fact.Meta):
        verbose_name = _("refused round")
        verbose_name_plural = _("refused rounds")
        constraints = [
            *Fact.Meta.constraints,
            models.UniqueConstraint(fields=["source", "digest"], name="refusal_kept_once"),
        ]

    @property
    def detail(self) -> str:
        return str(Message.from_json(self.message))
