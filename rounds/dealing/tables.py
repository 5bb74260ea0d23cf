"""What a host does at a table: seat the players, record or deal a round, undo one, and end the evening."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from django.forms import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _

from rounds.actor import Actor, require
from rounds.cases.case import get_case
from rounds.cases.services import decide, mark_applied
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, Status
from rounds.dealing.services import EXPIRED, Commitment, commit_deal, get_deal, play_deal, read_play
from rounds.ledger.load import load_rounds
from rounds.ledger.log import open_log
from rounds.ledger.record import Result, record_rounds, sort_out
from rounds.models import Correction, HostTable, RoundState, Source
from rounds.sources.queries import conventions_of
from rounds.sources.services import change_source
from rules import RulesError, format_amount, parse_amount
from rules.engine.messages import Message

# The page works its totals out from every round, and an evening seldom has a hundred.
MOST_ROUNDS = 500
USUAL_BET = "10"
# A source's codes are for its server's files. A person types cards and amounts the ordinary way.
AS_TYPED = {"card_codes": None, "decimal_mark": None, "date_order": None}

# One of `HostTable.seats`.
Seat = dict[str, str]


class Outdated(RulesError):
    def __init__(self) -> None:
        message = Message("This table changed after the page was opened. Check it, and press again.")
        super().__init__("conflict", message)


def open_commitment(actor: Actor, table: HostTable) -> Commitment | None:
    deal = None if table.deal_id is None else get_deal(actor, table.deal_id)
    return deal if deal and deal.state == "open" else None


def rounds_at(table: HostTable, most: int | None = None) -> dict[int, RoundRecord]:
    """The table's rounds by number, newest first and as they stand now: undone, corrected or replaced."""
    numbers = {table.ref(number): number for number in range(table.rounds_played, 0, -1)[:most]}
    states = RoundState.objects.filter(source=table.source_id, ref__in=numbers).order_by("round_id")
    latest = dict(states.values_list("ref", "round_id"))
    records = {record.ref: record for record in load_rounds(list(latest.values()))}
    return {number: records[ref] for ref, number in numbers.items() if ref in records}


def last_round(table: HostTable) -> RoundRecord | None:
    return rounds_at(table, 1).get(table.rounds_played)


def totals_at(table: HostTable, rounds: Mapping[int, RoundRecord]) -> dict[str, int]:
    """Each player's net: those at the table in seat order, then any who have left it."""
    totals = dict.fromkeys(table.players, 0)
    for number, record in rounds.items():
        for stake in record.stakes if record.status is not Status.WITHDRAWN else ():
            player = table.name_now(stake.player, number)
            totals[player] = totals.get(player, 0) + stake.net
    return totals


def is_mispaid(record: RoundRecord) -> bool:
    """Whether some of its points are in the wrong hands, and nobody has yet decided what to do about it."""
    return record.status is Status.FLAGGED and record.at_stake > 0


def blank_table(source: Source, like: RoundRecord | None) -> HostTable:
    """A table that is not opened yet. `like` is a round whose players, bets and rules it starts with."""
    table = HostTable(source=source, code=_new_code(), rules=source.rules, zone=str(source.zone), seats=[])
    table.bank, table.usual_bet = HostTable.Bank.STAYS, USUAL_BET
    if like and not like.boxes:
        table.name, table.rules = like.table, like.rules.name
        table.seats = [{"player": hand.player, "bet": as_typed(hand.bet)} for hand in like.hands]
        table.usual_bet = next((seat["bet"] for seat in table.seats if seat["bet"]), "")
    return table


def _new_code() -> str:
    return f"H{timezone.now():%y%m%d}-{secrets.token_hex(3)}"


def open_table(*, source: Source, code: str, settings: dict[str, Any], actor: Actor) -> HostTable:
    """The code comes with the form, so that a double click opens one table."""
    require(actor.is_operator)
    wanted = {"source": source, **settings}
    table, _is_new = HostTable.objects.get_or_create(code=code, defaults={"by": actor.by, **wanted})
    if not is_set_as(table, wanted):
        # The browser's back button brought the old form, and it now describes another table.
        return open_table(source=source, code=_new_code(), settings=settings, actor=actor)
    if not source.timezone and table.zone != "UTC":
        change_source(source=source, timezone=table.zone, actor=actor)
    return table


def is_set_as(table: HostTable, settings: dict[str, Any]) -> bool:
    return all(getattr(table, name) == value for name, value in settings.items())


def change_table(*, table: HostTable, settings: dict[str, Any], revision: int, actor: Actor) -> None:
    with _changing(table, actor, revision):
        for name, value in settings.items():
            setattr(table, name, value)


def set_ended(*, table: HostTable, ended: bool, actor: Actor) -> None:
    with _changing(table, actor):
        table.ended_at = (table.ended_at or timezone.now()) if ended else None


def commit_next_deal(
    *, table: HostTable, seats: list[Seat], banker: str, bid: str, revision: int, actor: Actor
) -> None:
    """Commit to a shuffle before the players give their seeds, and keep what was typed meanwhile."""
    with _changing(table, actor, revision):
        table.seats, table.banker, table.bid = seats, banker, bid
        if open_commitment(actor, table) is None:
            table.deal_id = commit_deal(source=table.source, actor=actor).id


def play_round(
    *, table: HostTable, data: dict[str, Any], seats: list[Seat], dealt: bool, revision: int, actor: Actor
) -> Result:
    """Record a round from its `hands` and `bid`, or deal it. `seats` are the bets and balances as typed.

    A slip of the finger is returned to be shown, and is not logged for good as a refused round.
    """
    with _changing(table, actor, revision):
        if table.ended_at:
            raise RulesError("conflict", Message("This table has ended. Play on to add rounds."))
        if table.rounds_played >= MOST_ROUNDS:
            full = Message("A table holds %(most)s rounds. Open another.", most=MOST_ROUNDS)
            raise RulesError("too_long", full)
        data = data | {
            "ref": table.ref(table.rounds_played + 1),
            "table": table.name,
            "rules": table.rules,
            "played_at": (not dealt and table.played_at) or timezone.now().isoformat(timespec="seconds"),
        }
        outcome = _deal(table, data, actor) if dealt else _record(table, data, actor)
        if not isinstance(outcome, Refused):
            table.rounds_played += 1
            _carry_over(table, seats, outcome.record)
    return outcome


def undo_round(*, table: HostTable, round_id: int, actor: Actor) -> None:
    """Withdraw the last round, and set the table as it was before it. Undoing it again changes nothing."""
    with _changing(table, actor):
        last = last_round(table)
        if last is None or last.id != round_id:
            raise RulesError("conflict", Message("Only the table's last round can be undone."))
        if last.dealt:
            raise RulesError("conflict", Message("A dealt round cannot be undone. An auditor can void it."))
        if last.status is Status.WITHDRAWN:
            return
        # A host may have played. That is harmless for this one round, which everyone has just seen, and
        # without an auditor's powers a round that has a dispute or a correction still stays.
        host = replace(actor, players=(), is_auditor=False)
        decide("withdraw", round_id=last.id, reason=_("Undone at the table."), actor=host)
        now = {hand.player: table.name_now(hand.player, table.rounds_played) for hand in last.hands}
        before = {now[hand.player]: as_typed(hand.balance) for hand in last.hands}
        for seat in table.seats:
            seat["balance"] = before.get(seat["player"], seat["balance"])
        if last.banker and now[last.banker.player] in table.players:
            table.banker = now[last.banker.player]


def settle_by_dues(*, table: HostTable, round_id: int, actor: Actor) -> None:
    """Resettle one of the table's rounds that was mispaid. Doing so again changes nothing."""
    with _changing(table, actor):
        numbers = {record.id: number for number, record in rounds_at(table).items()}
        if round_id not in numbers:
            raise RulesError("conflict", Message("That round is not one of this table's."))
        # The rules alone say what this moves, so a host may do it, even one who played. Whatever an auditor
        # has to decide, or has decided, stays theirs.
        host = replace(actor, players=(), is_auditor=True)
        case = get_case(host, round_id)
        if not is_mispaid(case.record):
            return
        if not case.needs_auditor:
            reason = _("Settled by what was due, at the table.")
            made = decide("resettle", round_id=round_id, reason=reason, actor=host)
            # Past the source's approval limit it is only a proposal.
            if isinstance(made, Correction):
                # The table's totals are the only score that is kept, and they count it from now on.
                mark_applied(correction_id=made.pk, actor=host)
                _move_balances(table, case.record, numbers[round_id])
                return
    message = Message("This round has a correction or a dispute, so an auditor must decide it.")
    raise RulesError("conflict", message)


def _move_balances(table: HostTable, mispaid: RoundRecord, number: int) -> None:
    moved = {table.name_now(hand.player, number): hand.shortfall for hand in mispaid.hands}
    for seat in table.seats:
        # A balance may be empty, or not yet an amount.
        with suppress(RulesError):
            seat["balance"] = as_typed(parse_amount(seat["balance"]) + moved.get(seat["player"], 0))


def as_typed(hundredths: int | None) -> str:
    return "" if hundredths is None else format_amount(hundredths).removesuffix(".00")


@contextmanager
def _changing(table: HostTable, actor: Actor, revision: int | None = None) -> Iterator[None]:
    """Hold the source's lock, which its rounds need anyway, and save the table if the block changes it."""
    require(actor.is_operator)
    with open_log(table.source, actor.by):
        table.refresh_from_db()
        if revision not in (None, table.revision):
            raise Outdated
        before = deepcopy(model_to_dict(table))
        yield
        if model_to_dict(table) != before:
            table.revision += 1
            table.save()


def _record(table: HostTable, data: dict[str, Any], actor: Actor) -> Result:
    draft = read_round(data, conventions_of(table.source, timezone=table.zone, profile=AS_TYPED))
    [result] = sort_out(table.source, judge_all([draft]))
    if not isinstance(result, Refused):
        [result] = record_rounds(source=table.source, drafts=[draft], actor=actor)
    return result


def _deal(table: HostTable, data: dict[str, Any], actor: Actor) -> Result:
    conventions = conventions_of(table.source, profile=AS_TYPED)
    if isinstance(play := read_play(data, conventions), Refused):
        return play
    deal = open_commitment(actor, table)
    if deal is None and any(play.client_seeds):
        # Seeds prove something only if they were chosen after the commitment that they are used with.
        raise RulesError("deal_expired", EXPIRED)
    deal = deal or commit_deal(source=table.source, actor=actor)
    result = play_deal(deal_id=deal.id, data=data, actor=actor, conventions=conventions)
    if not isinstance(result, Refused):
        table.deal = None
    return result


def _carry_over(table: HostTable, seats: list[Seat], record: RoundRecord) -> None:
    table.seats = [
        seat if hand.balance is None else seat | {"balance": as_typed(hand.balance + hand.net)}
        for seat, hand in zip(seats, record.hands, strict=True)
    ]
    table.banker = table.bid = ""
    if record.banker and table.bank != HostTable.Bank.CHOSEN:
        step = table.bank == HostTable.Bank.ROTATES
        table.banker = table.players[(record.hands.index(record.banker) + step) % len(table.seats)]
