"""Writes a judged round as it was reported, so that it can be read and judged again."""

from typing import Any

from rounds.core.record import BettorRecord, HandRecord, RoundRecord, SeatRecord
from rules import format_amount


def as_reported(record: RoundRecord) -> dict[str, Any]:
    """The round in our JSON form, without its rules."""
    data: dict[str, Any] = {
        "ref": record.ref,
        "played_at": record.played_at.isoformat(),
        "table": record.table,
        "bid": record.bid,
        "hands": [_hand(hand) for hand in record.hands],
    }
    if record.partial:
        data |= {"partial": True, "hands_dealt": record.hands_dealt}
    if record.shared:
        data["bettors"] = [_bettor(bettor) for bettor in record.bettors]
    return data


def _hand(hand: HandRecord) -> dict[str, Any]:
    bet = format_known(hand.own_bet)
    fields = {"seat": hand.seat, "banker": hand.banker, "cards": str(hand.cards), "bet": bet}
    return _given(fields | {"claimed_type": hand.claimed_type} | _stake(hand))


def _bettor(bettor: BettorRecord) -> dict[str, Any]:
    bets = [_given({"seat": bet.seat, "bet": format_known(bet.bet), "kind": bet.kind}) for bet in bettor.bets]
    return _given({"bets": bets or None} | _stake(bettor))


def _stake(seat: SeatRecord) -> dict[str, Any]:
    amounts = {name: format_known(getattr(seat, name)) for name in ("balance", "paid", "tax")}
    return {"player": seat.player, "display_name": seat.display_name, "robot": seat.robot, **amounts}


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def format_known(amount: int | None) -> str | None:
    return None if amount is None else format_amount(amount)
