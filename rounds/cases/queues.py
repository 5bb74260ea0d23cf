"""The auditors' queues and searches. Each is read along an index, so a long queue is no slower."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.case import Case
from rounds.history.filters import RoundFilter
from rounds.history.queries import find_rounds
from rounds.models import Dispute, DisputeState, Hand, Player, Refusal, RoundState, WaitingProposal
from rounds.models.disputes import Stage
from rounds.models.state import IS_FLAGGED
from rounds.web.fields import HandTypeField, MomentField
from rules.engine.hand_types import BY_KEY
from rules.engine.messages import join_sentences
from rules.paging import Page, page_of_ids
from rules.wording import type_name

# Counting stops here, so that a very long queue does not slow the admin's first page.
MOST_COUNTED = 1000
MOST_MATCHES = 500
# Callers remember a time only roughly.
MINUTES_EITHER_WAY = 15


class Place(NamedTuple):
    """Where a flagged round stands in its queue."""

    at_stake: int
    round_id: int

    def __str__(self) -> str:
        return f"{self.at_stake}-{self.round_id}"


def disputes_in(actor: Actor, stage: str = Stage.OPEN) -> QuerySet[DisputeState]:
    rows = actor.narrow(DisputeState.objects.all(), player=None)
    return rows.filter(stage=stage) if stage else rows


def flagged_rounds(actor: Actor) -> QuerySet[RoundState]:
    # In any other order, SQLite passes over the small index of flagged rounds and reads every round.
    return actor.narrow(RoundState.objects.filter(IS_FLAGGED).order_by("-at_stake"), player=None)


def waiting_proposals(actor: Actor) -> QuerySet[WaitingProposal]:
    return actor.narrow(WaitingProposal.objects.all(), player=None)


def most_at_stake(flagged: QuerySet[RoundState], after: Place | None, limit: int) -> list[Place]:
    rows = flagged.order_by("-at_stake", "-round_id").values_list("at_stake", "round_id")
    if after is None:
        return list(map(Place._make, rows[:limit]))
    # Two queries each seek the index, where a single condition would read every round with the same stake.
    ties = rows.filter(at_stake=after.at_stake, round__lt=after.round_id)[:limit]
    return list(map(Place._make, [*ties, *rows.filter(at_stake__lt=after.at_stake)[:limit]]))[:limit]


def next_case(actor: Actor, queue: str, case: Case, dispute: Dispute | None) -> Any:
    """A tuple of the ids of the round and any dispute that follow this case's place, or None.

    It wraps around, and skips the cases that the actor may not decide.
    """

    def not_played(rows: QuerySet[Any], to_round: str) -> QuerySet[Any]:
        own_hands = Hand.objects.filter(round=OuterRef(to_round), player__in=actor.player_ids)
        return rows.exclude(Exists(own_hands))

    def following(rows: QuerySet[Any], key: str, place: int, *ids: str) -> Any:
        found = not_played(rows, ids[0]).order_by(key).values_list(*ids)
        return found.filter(**{f"{key}__gt": place}).first() or found.filter(**{f"{key}__lt": place}).first()

    if queue == "disputes":
        place = dispute.as_sent.pk if dispute else 0
        return following(disputes_in(actor), "place", place, "dispute__round", "pk")
    if queue == "approvals":
        proposals = waiting_proposals(actor).exclude(proposal__author=actor.user)
        return following(proposals, "pk", case.waiting.pk if case.waiting else 0, "proposal__round")
    if queue == "flagged":
        proposed = Exists(WaitingProposal.objects.filter(proposal__round=OuterRef("round")))
        others = not_played(flagged_rounds(actor), "round").exclude(proposed).exclude(round=case.record.id)
        places = most_at_stake(others, Place(case.record.at_stake, case.record.id), 1)
        return next(((pk,) for _at_stake, pk in places or most_at_stake(others, None, 1)), None)
    return None


def rounds_called(actor: Actor, ref: str, model: type[RoundState | Refusal] = RoundState) -> list[int]:
    """The ids of the rounds, or the refusals, with this ref. Newest first, and withdrawn ones included."""
    # The source is filtered here and not in SQL, so that the database uses the index of refs.
    found = model.objects.filter(ref=ref).values_list("pk", "source")[:MOST_MATCHES]
    visible = set(actor.sources().values_list("pk", flat=True))
    return sorted((pk for pk, source_id in found if source_id in visible), reverse=True)


def disputes_about(actor: Actor, word: str) -> list[int]:
    """The ids of the disputes of the round with this ref, or of the player with this id or nickname."""
    players = list(Player.objects.filter(name=word).values_list("pk", flat=True))
    rounds = rounds_called(actor, word)
    wanted = Q(round__in=rounds) | Q(player__in=players)
    if not rounds and not players:
        # This reads every dispute, so it is tried last.
        seat = Hand.objects.filter(round=OuterRef("round"), player=OuterRef("player"))
        nicknamed = Exists(seat.filter(display_name__iexact=word))
        wanted = Q(nicknamed) | Q(player__name__iexact=word) | Q(round__ref__iexact=word)
    return list(Dispute.objects.filter(wanted).values_list("pk", flat=True))


def search_refusals(
    actor: Actor, word: str, wanted: RoundFilter, code: str, before: int | None, limit: int
) -> Page[int]:
    """A page of refusals' ids, newest first. There may be a next page even if this one is empty."""
    window = page_of_ids(Refusal.objects.all(), settings.REFUSALS_AT_ONCE, after=before, newest_first=True)
    if not window.rows:
        return Page([])
    in_sources = Q(pk__in=[])
    for source in actor.sources():
        in_sources |= Q(wanted.period(source.zone), source=source)
    rows = Refusal.objects.filter(in_sources, pk__range=(window.rows[-1], window.rows[0]))
    for text in filter(None, (word, wanted.player)):
        rows = rows.filter(raw__contains=text)
    rows = rows.filter(Q(table=wanted.table) if wanted.table else Q(), Q(code=code) if code else Q())
    page = page_of_ids(rows, limit, after=None, newest_first=True)
    return Page(page.rows, page.next or window.next)


class Search(NamedTuple):
    wanted: RoundFilter
    # How the words were understood, to show above the results.
    meaning: str = ""


def read_search(actor: Actor, words: str, wanted: RoundFilter) -> Search | None:
    """The first way of reading the words that finds a round among those that the other filters leave."""
    clues = [clue.strip() for clue in re.split("[,，、]", words) if clue.strip()]
    given = {name: value for name in ("player", "table") if (value := getattr(wanted, name))}
    # A name may have a comma in it, so the words are tried as one clue too.
    for split in dict.fromkeys([tuple(clues), (words,)]):
        if split and (found := next(_searches(actor, split, Search(wanted), given), None)):
            return found
    return None


def _searches(actor: Actor, clues: Sequence[str], so_far: Search, given: Any) -> Iterator[Search]:
    """Every way of adding these clues that leaves a round. None may contradict what is `given` already."""
    for filters, meaning in _meanings(clues[0]):
        if any(given.get(name, value) != value for name, value in filters.items()):
            continue
        search = Search(replace(so_far.wanted, **filters), join_sentences([so_far.meaning, meaning]))
        if find_rounds(actor, search.wanted, limit=1):
            yield from _searches(actor, clues[1:], search, given | filters) if clues[1:] else [search]


def _meanings(words: str) -> Iterator[tuple[dict[str, Any], str]]:
    values = {"words": words, "minutes": MINUTES_EITHER_WAY}
    of_player = _("Rounds of the player “%(words)s”.") % values
    yield {"player": words, "loose": False}, of_player
    yield {"table": words}, _("Rounds at the table “%(words)s”.") % values
    yield {"ref": words}, _("Rounds with the ref “%(words)s”.") % values
    # Looking for a nickname is slow in a long history, so it comes after all that an index can find.
    yield {"player": words}, of_player
    with suppress(ValidationError):
        moment = MomentField().clean(words)
        if isinstance(moment, datetime):
            margin = timedelta(minutes=MINUTES_EITHER_WAY)
            near = _("Rounds within %(minutes)s minutes of %(words)s.") % values
            yield {"since": moment - margin, "until": moment + margin}, near
        else:
            yield {"since": moment, "until": moment + timedelta(1)}, _("Rounds played on %(words)s.") % values
    with suppress(ValidationError):
        key = HandTypeField().clean(words)
        yield {"type": BY_KEY[key]}, _("Rounds with a hand of “%(words)s”.") % {"words": type_name(key)}
