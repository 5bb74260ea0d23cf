"""API keys, history links and players' accounts. Keys and links are shown once and stored as hashes."""

import hashlib

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.models.rounds import Round
from rounds.models.sources import Player, Source

AUDITORS = "Auditors"
OPERATORS = "Operators"


def token_digest(token: str) -> str:
    # Tokens are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


class Credential(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(_("created"), default=timezone.now)
    by = models.CharField(_("created by"), max_length=200)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    class Meta:
        abstract = True


class ApiKey(Credential):
    class Access(models.TextChoices):
        READ = "read", _("Read")
        WRITE = "write", _("Read and write")

    source = models.ForeignKey(Source, models.PROTECT, verbose_name=_("source"))
    name = models.CharField(_("name"), max_length=100)
    scope = models.CharField(_("scope"), max_length=5, choices=Access)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return self.name


class HistoryLink(Credential):
    player = models.ForeignKey(Player, models.PROTECT, verbose_name=_("player"))
    # The round that the link opens, if it does not open the player's whole history.
    round = models.ForeignKey(
        Round, models.PROTECT, null=True, blank=True, db_index=False, verbose_name=_("round")
    )
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("history link")
        verbose_name_plural = _("history links")

    def __str__(self) -> str:
        return str(self.player)


class PlayerAccount(models.Model):
    """Says that a user is this player."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    player = models.ForeignKey(Player, models.PROTECT, verbose_name=_("player"))

    class Meta:
        verbose_name = _("linked player")
        verbose_name_plural = _("linked players")
        constraints = [models.UniqueConstraint(fields=["user", "player"], name="account_linked_once")]

    def __str__(self) -> str:
        return str(self.player)
