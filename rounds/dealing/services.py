"""The dealer: commit to a shuffle, then play it once.

A play is a round without cards or claims, whose hands each bring a seed. Whatever can refuse one is decided
before any card is dealt. A refusal that depended on the cards would tell the caller something of the deck,
and leave them free to try other seeds.
"""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Subquery
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from rounds.actor import Actor, require
from rounds.core.conventions import Conventions
from rounds.core.draft import Dealt, Draft, Flaw, Refused
from rounds.core.judge import conflict
from rounds.core.read_round import read_round
from rounds.ledger.integrity import is_logged
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.record import Known, Recorded, Result, record_rounds
from rounds.models import Deal, OpenDeal, Round, RoundState, Source
from rounds.proofs.errors import LogUnavailable
from rounds.proofs.shuffle import SEED_SIZE, commitment_to, deal_hands, opens
from rounds.sources.queries import conventions_of
from rules import RulesError
from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.cards import HAND_SIZE, TEXTS
from rules.engine.messages import Message, quote
from rules.engine.values import LONGEST_MESSAGE, check_text

LIFETIME = timedelta(hours=1)
LONGEST_SEED = LONGEST_MESSAGE
EXPIRED = Message("This deal has expired. Commit to a new one.")
_OURS_TO_SAY = ("cards", "claimed_type", "paid")
# These are ignored, because we deal every hand ourselves and must know every stake.
_NOT_IN_A_PLAY = ("card_codes", "partial", "hands_dealt")
_LEAVE_OUT = Message("Leave this out: in a deal, we give the cards and the results.")


class Play(NamedTuple):
    # Its cards are stand-ins.
    draft: Draft
    # In seat order.
    client_seeds: list[str]

    def dealt(self, deal_id: int, commitment: str, server_seed: str) -> Draft:
        cards = deal_hands(server_seed, self.client_seeds, self.draft.rules.rule_set.deck_size)
        hands = [replace(hand, cards=held) for hand, held in zip(self.draft.hands, cards, strict=True)]
        dealt = Dealt(deal_id, commitment, server_seed, self.client_seeds)
        return replace(self.draft, hands=hands, dealt=dealt)


def read_play(data: object, conventions: Conventions) -> Play | Refused:
    hands = data.get("hands") if isinstance(data, dict) else None
    if not (isinstance(data, dict) and isinstance(hands, list) and all(isinstance(h, dict) for h in hands)):
        hands, stand_in = [], data
    else:
        stand_in = data | dict.fromkeys(_NOT_IN_A_PLAY) | {"hands": list(map(_stand_in, count(), hands))}
    draft = read_round(stand_in, conventions)
    faults = [fault for position, hand in enumerate(hands) for fault in _hand_faults(position, hand)]
    if isinstance(draft, Refused):
        # Stand-ins run out only when there are too many hands, which is a fault of its own.
        faults += [fault for fault in draft.faults if fault.field != "cards"]
        return replace(draft, faults=faults, raw=data)
    draft.raw = data
    if faults := faults + _bettor_faults(draft) + _stake_faults(draft):
        return Refused(faults, data, draft.ref, draft.table, draft.played_at)
    # The hands are in seat order now, and each one's stand-in cards say where it was.
    return Play(draft, [hands[hand.cards[0] // HAND_SIZE]["client_seed"] for hand in draft.hands])


def _stand_in(position: int, hand: dict[str, object]) -> dict[str, object]:
    cards = " ".join(TEXTS[position * HAND_SIZE :][:HAND_SIZE])
    return hand | dict.fromkeys(_OURS_TO_SAY) | {"cards": cards, "tax": None}


def _hand_faults(position: int, hand: dict[str, object]) -> Iterator[Flaw]:
    for name in _OURS_TO_SAY:
        if hand.get(name) not in (None, ""):
            yield Flaw("bad_value", _LEAVE_OUT, name, hand=position)
    try:
        _check_seed(hand.get("client_seed"))
    except RulesError as error:
        yield Flaw.of(error, "client_seed", position)


def _check_seed(seed: object) -> None:
    """Unlike other text, a seed is neither trimmed nor normalised: its owner will hash it as they sent it."""
    if seed is None:
        # A misspelt name must not take the players' part out of the shuffle.
        raise RulesError("missing_field", Message("This is required, though it may be empty."))
    if not isinstance(seed, str):
        raise RulesError("malformed", Message("%(value)s is not text.", value=quote(seed)))
    check_text(seed, LONGEST_SEED)


def _bettor_faults(draft: Draft) -> list[Flaw]:
    for position, bettor in enumerate(draft.bettors):
        if bettor.paid is not None or bettor.tax is not None:
            return [Flaw("bad_value", _LEAVE_OUT, "tax" if bettor.paid is None else "paid", bettor=position)]
    return []


def _stake_faults(draft: Draft) -> list[Flaw]:
    rules = draft.rules.rule_set
    stakes = sum(hand.bet or 0 for hand in draft.hands if not hand.banker)
    stakes += sum(bet.bet or 0 for bettor in draft.bettors for bet in bettor.bets)
    tables = [rules.multipliers, *(rules.bet_kinds.values() if draft.shared else ())]
    multiplier = max(table[kind] for table in tables for kind in rules.ladder)
    if stakes * (draft.bid or 1) * multiplier <= LARGEST_AMOUNT:
        return []
    cause = Message("With the best cards, these bets would pay past the limit of 10,000,000,000 points.")
    return [Flaw("bad_amount", cause, "hands")]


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
    deal: Any = get_object_or_404(deals)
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
        raise RulesError("deal_expired", EXPIRED)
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
