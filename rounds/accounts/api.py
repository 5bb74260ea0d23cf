"""The route that makes a history link."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.accounts.services import DEFAULT_SECONDS, LONGEST_SECONDS, create_link
from rounds.actor import require
from rounds.history.queries import round_named
from rounds.history.recording_serializers import name_field
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Player
from rounds.web.api import RecordsView, operation
from rounds.web.warnings import warned, with_warnings
from rules.engine.messages import quote
from rules.engine.values import read_text


class NewLinkSerializer(serializers.Serializer[Any]):
    player = name_field(required=True, help_text="The game's id for the player.")
    round = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=LARGEST_ID,
        help_text="The id of the round to land on. Without it, the link lands on the player's history.",
    )
    ref = name_field(allow_null=True, help_text="In place of `round`: its ref.")
    expires_in = serializers.IntegerField(
        default=DEFAULT_SECONDS, allow_null=True, min_value=1, max_value=LONGEST_SECONDS, help_text="Seconds."
    )
    example = {"player": "bob", "expires_in": 3600}


class LinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField(help_text="Shown once. Whoever holds it sees the player's rounds.")
    expires_at = serializers.DateTimeField()


class Links(RecordsView):
    @operation("create_link", {201: warned(LinkSerializer)}, request=NewLinkSerializer)
    def post(self, request: Request) -> Response:
        """Make a history link, which lets one player see and dispute their rounds without an account.

        Needs a write key or staff. A player who has no round yet is a 404.
        """
        require(self.actor.is_staff or self.actor.has_write_key)
        given = self.read_body(NewLinkSerializer)
        name = read_text(given["player"])
        player = Player.objects.filter(source=self.source, name=name).first()
        if player is None:
            raise exceptions.NotFound(_("No round of %(player)s is recorded.") % {"player": quote(name)})
        round_id = round_named(self.actor.within(self.source), given.get("round"), given.get("ref"))
        link, token = create_link(
            player=player, round_id=round_id, expires_in=given["expires_in"], actor=self.actor
        )
        url = request.build_absolute_uri(reverse("history_link", args=[token]))
        made = LinkSerializer({"url": url, "expires_at": link.expires_at})
        answer = with_warnings(made.data, request.data, NewLinkSerializer)
        return Response(answer, status.HTTP_201_CREATED, headers={"Cache-Control": "no-store"})
