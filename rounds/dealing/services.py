"""The dealer: commit to a shuffle, then play it once."""

import secrets
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Subquery
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from rounds.actor import Actor, require
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import conflict
from rounds.dealing.plays import Play, read_play
from rounds.ledger.integrity import is_logged
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.record import Known, Recorded, Result, record_rounds
from rounds.models import Deal, OpenDeal, Round, RoundState, Source
from rounds.proofs.errors import LogUnavailable
from rounds.proofs.shuffle import SEED_SIZE, commitment_to, opens
from rounds.sources.queries import conventions_of
from rules import RulesError
from rules.engine.messages import Message, quote

LIFETIME = timedelta(hours=1)


class Commitment(NamedTuple):
    """A deal as it may be shown, without its seed."""

    id: int
    source_id: int
    log_index: int
    commitment: str
    expires_at: datetime
    round_id: int | None
    # Open, played or expired.
    state: str


def get_deal(actor: Actor, deal_id: int) -> Commitment:
    deals = actor.narrow(Deal.objects.filter(pk=deal_id), player=None).annotate(
        round_id=Subquery(Round.objects.filter(deal=OuterRef("pk")).values("pk")),
        on_offer=Exists(OpenDeal.objects.filter(pk=OuterRef("pk"))),
    )
    deal = get_object_or_404(deals)
    ends, played = deal.at + LIFETIME, deal.round_id
    state = "played" if played else "open" if deal.on_offer and timezone.now() < ends else "expired"
    return Commitment(deal.pk, deal.source_id, deal.log_index, deal.commitment, ends, played, state)


@sensitive_variables()
def commit_deal(*, source: Source, actor: Actor) -> Commitment:
    require(actor.may_record)
    seed = secrets.token_hex(SEED_SIZE)
    with open_log(source, actor.by) as log:
        deal = log.add(Deal(commitment=commitment_to(seed), server_seed=seed))
        OpenDeal.objects.create(deal=deal)
        # A subquery makes the database start from the few open deals, and not from all there were.
        stale = Deal.objects.filter(pk=OuterRef("pk"), source=source, at__lt=log.at - LIFETIME)
        OpenDeal.objects.filter(Exists(stale)).delete()
    return get_deal(actor, deal.pk)


@sensitive_variables()
def play_deal(*, deal_id: int, data: object, actor: Actor, conventions: Conventions | None = None) -> Result:
    """Deal and record a round. `data` has no cards or claims, and each of its hands has a `client_seed`."""
    require(actor.may_record)
    source = Source.objects.get(pk=get_deal(actor, deal_id).source_id)
    play = read_play(data, conventions or conventions_of(source))
    # The lock is held from looking at the deal until its round is stored. This log itself adds nothing.
    with open_log(source, actor.by) as log:
        outcome = play if isinstance(play, Refused) else _decide(log, get_deal(actor, deal_id), play)
        if isinstance(outcome, Known):
            return outcome
        [result] = record_rounds(source=source, drafts=[outcome], actor=actor)
        if isinstance(result, Recorded):
            OpenDeal.objects.filter(pk=deal_id).delete()
    return result


def expire_deals(*, actor: Actor) -> int:
    """Expire open deals. A restore can bring back some whose seeds have been shown since."""
    require(actor.is_operator)
    return OpenDeal.objects.all().delete()[0]


def _decide(log: Log, deal: Commitment, play: Play) -> Draft | Known | Refused:
    if deal.round_id is not None:
        return _play_again(deal.round_id, play)
    if deal.state == "expired":
        raise RulesError("deal_expired", Message("This deal has expired. Commit to a new one."))
    if RoundState.objects.filter(source=log.source, ref=play.draft.ref, vacated=0).exists():
        taken = Message("Another round has the ref %(ref)s. Choose a new one.", ref=quote(play.draft.ref))
        return play.draft.refused(Flaw("conflict", taken, "ref"))
    stored = Deal.objects.get(pk=deal.id)
    # Without this check, someone who can write to the database could slip in a shuffle of their choice.
    if not (opens(stored.commitment, stored.server_seed) and is_logged(stored, log.head)):
        raise LogUnavailable(Message("This deal differs from the signed log. Run the audit command."))
    return play.dealt(stored.pk, stored.commitment, stored.server_seed)


def _play_again(round_id: int, play: Play) -> Known | Refused:
    [held] = load_rounds([round_id])
    if not play.draft.rules_named:
        play = Play(replace(play.draft, rules=held.rules), play.client_seeds)
    if (
        held.dealt
        and (play.draft.ref, play.client_seeds) == (held.ref, held.dealt.client_seeds)
        and play.draft.rules.rule_set == held.rules.rule_set
        and not conflict(play.dealt(*held.dealt[:3]), held)
    ):
        return Known(held)
    played = Message("This deal has been played already, as round %(ref)s.", ref=quote(held.ref))
    return play.draft.refused(Flaw("conflict", played))
