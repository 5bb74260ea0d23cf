"""Writes a judged round as it was reported, so that it can be read and judged again."""

from typing import Any

from rounds.core.record import HandRecord, RoundRecord, SeatRecord
from rules import format_amount


def as_reported(record: RoundRecord) -> dict[str, Any]:
    """The round in our JSON form, without its rules."""
    data: dict[str, Any] = {
        "ref": record.ref,
        "played_at": record.played_at.isoformat(),
        "table": record.table,
        "bid": record.bid,
        "hands": list(map(_seat, record.hands)),
    }
    if record.partial:
        data |= {"partial": True, "hands_dealt": record.hands_dealt}
    if record.shared:
        data["bettors"] = list(map(_seat, record.bettors))
    return data


def _seat(seat: SeatRecord) -> dict[str, Any]:
    said: dict[str, Any]
    if isinstance(seat, HandRecord):
        said = {"seat": seat.seat, "banker": seat.banker, "cards": str(seat.cards)}
        said |= {"bet": format_known(seat.own_bet), "claimed_type": seat.claimed_type}
    else:
        said = {"bets": [_given(bet._asdict() | {"bet": format_known(bet.bet)}) for bet in seat.bets]}
    said |= {"player": seat.player, "display_name": seat.display_name, "robot": seat.robot}
    return _given(said | {name: format_known(getattr(seat, name)) for name in ("balance", "paid", "tax")})


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def format_known(amount: int | None) -> str | None:
    return None if amount is None else format_amount(amount)
