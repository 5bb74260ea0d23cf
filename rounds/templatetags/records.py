"""The tags and filters that the templates of every feature load as `records`."""

from typing import Any

from django import template

from rounds.actor import Actor
from rounds.cases.pages import panel_context
from rounds.core.record import BettorRecord, RoundRecord
from rounds.proofs.rejudge import deal_problem
from rounds.web import wording
from rounds.web.pages import url_with

MOST_BETTORS_IN_A_ROW = 5

register = template.Library()
# Django's own `querystring` always starts from the current query, which `url_with` does not.
for tag in (url_with, wording.status_badge, wording.stage_badge, wording.local_time):
    register.simple_tag(tag)
for name in ("kind_label", "author", "author_for", "outcome_label", "name_of", "due_of", "net_of"):
    register.filter(getattr(wording, name))


@register.simple_tag
def bettors_in_question(record: RoundRecord, actor: Actor, sought: str) -> list[BettorRecord]:
    """The bettors that a row of the history shows: the viewer, and whoever was searched for."""
    own, sought = actor.player_ids, sought.casefold()
    return [
        bettor
        for bettor in record.bettors
        if bettor.player_id in own
        or (sought and sought in (bettor.player.casefold(), bettor.display_name.casefold()))
    ][:MOST_BETTORS_IN_A_ROW]


@register.inclusion_tag("rounds/disputes/panel.html", takes_context=True)
def dispute_panel(context: template.Context, record: RoundRecord) -> dict[str, Any]:
    actor = context["actor"]
    return {**panel_context(actor, record), "is_staff": actor.is_staff}


@register.inclusion_tag("rounds/proofs/panel.html", takes_context=True)
def proof_panel(context: template.Context, record: RoundRecord) -> dict[str, Any]:
    """The replay's receipt and, for a round dealt here, its seeds. It reads nothing from the database."""
    return {
        "record": record,
        "source": context["source"],
        "actor": context["actor"],
        "seeds": record.dealt and list(zip(record.hands, record.dealt.client_seeds, strict=False)),
        "problem": deal_problem(record),
    }
