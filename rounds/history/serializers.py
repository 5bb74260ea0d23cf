"""A stored round as JSON, which the API answers and an export writes."""

from datetime import datetime
from typing import Annotated, Any, TypedDict

from rounds.core.draft import Dealt
from rounds.core.record import BettorRecord, HandRecord, RoundRecord, SeatRecord, Status
from rounds.core.reported import format_known
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.models import Source
from rounds.web.wording import describe_finding, known_house, known_net
from rules import Outcome, format_amount
from rules.api.schema import serializer_of
from rules.engine.hand_types import KEYS
from rules.engine.payouts import WRONG_PAYOUT, WRONG_TAX, WRONG_WINNER
from rules.serializers import Amount, Time, values_of


class DueRangeDocument(TypedDict):
    low: Annotated[Amount | None, "Null where there is no bound on this side."]
    high: Amount | None


class AmountsDocument(TypedDict):
    due: Annotated[Amount | None, "What the rules say; null where the log allows only a range."]
    due_range: Annotated[DueRangeDocument | None, "That range; null where `due` is known."]
    paid: Annotated[Amount | None, "What the game said; null where it was not reported."]
    tax: Annotated[Amount | None, "The commission that the game said it took."]
    net: Annotated[Amount | None, "The sum of its entries in all settlements; null if there are none."]


class SeatDocument(AmountsDocument):
    seat: Annotated[int, "Findings and settlements go by it. A bettor's is a number after the hands'."]
    player: Annotated[str | None, "A player gets table-mates' display names here. Null if it has none."]
    display_name: str | None
    robot: bool | None
    balance: Amount | None


class StoredHandDocument(SeatDocument):
    banker: bool
    cards: str
    bet: Amount | None
    type: Annotated[str, KEYS]
    outcome: Annotated[str | None, values_of(Outcome)]
    claimed_type: str | None
    staked: Annotated[Amount | None, "For a box of a shared round, all the points on it."]


class StoredBetDocument(TypedDict):
    seat: Annotated[int, "The box's."]
    bet: Amount | None
    kind: str | None


class StoredBettorDocument(SeatDocument):
    bets: Annotated[list[StoredBetDocument] | None, "Null where a partial round does not give them."]


class RoundFindingDocument(TypedDict):
    code: Annotated[str, ("wrong_type", WRONG_PAYOUT, WRONG_WINNER, WRONG_TAX)]
    seat: int
    detail: str


class SettlementEntryDocument(TypedDict):
    seat: int
    player: str | None
    amount: Amount


class SettlementFields(TypedDict):
    kind: Annotated[str, values_of(SettlementKind)]
    at: Time
    by: str
    proposed_by: Annotated[str | None, "Where `by` was the second auditor."]
    reason: str
    owed: Annotated[bool, "Whether the game still has to apply some of it."]
    applied_at: Time | None
    applied_seats: Annotated[list[int], "The seats whose entries are applied."]
    house: Annotated[Amount | None, "Null where some entries are unknown, or not yours to see."]
    entries: Annotated[list[SettlementEntryDocument], "Each amount is to be added to the player's points."]


class RoundSettlementDocument(SettlementFields):
    id: Annotated[int | None, "The correction's; null for the original."]


class RoundDealDocument(TypedDict):
    commitment: str
    server_seed: str
    client_seeds: list[str]


# `import` is a keyword, so a class cannot declare that key.
ImportedDocument = TypedDict("ImportedDocument", {"import": int | None})


class StoredRoundDocument(ImportedDocument):
    id: int
    source: str
    ref: str
    played_at: Time
    table: str
    rules: str
    rules_version: int
    rules_options: Annotated[dict[str, Any], "The differences from classic."]
    bid: Annotated[int | None, "Null where a partial round does not give it."]
    partial: Annotated[bool, "A player, a bet, the bid or a hand is missing, or some bettors are left out."]
    hands_dealt: Annotated[int | None, "In a partial round, how many sat."]
    status: Annotated[str, values_of(Status)]
    unchecked: Annotated[bool, "No payout was reported, so none was checked."]
    commission: Annotated[Amount, "In a partial round, as much of it as is known."]
    hands: list[StoredHandDocument]
    bettors: Annotated[list[StoredBettorDocument] | None, "Null if seated. A player gets only their own."]
    bettor_count: Annotated[int | None, "How many there are in all."]
    findings: list[RoundFindingDocument]
    settlements: list[RoundSettlementDocument]
    log_index: int
    replaces: Annotated[int | None, "The id of the withdrawn round whose place this one took."]
    replaced_by: int | None
    deal: RoundDealDocument | None


StoredRoundSerializer = serializer_of(StoredRoundDocument)


def round_document(record: RoundRecord, source: Source) -> StoredRoundDocument:
    return {
        "id": record.id,
        "source": source.name,
        "ref": record.ref,
        "played_at": local_iso(record.played_at, source),
        "table": record.table,
        "rules": record.rules.name,
        "rules_version": record.rules.version,
        "rules_options": record.rules.rule_set.options,
        "bid": record.bid,
        "partial": is_incomplete(record),
        "hands_dealt": record.hands_dealt if record.partial else None,
        "status": record.status.value,
        "unchecked": record.unchecked,
        "commission": format_amount(record.commission),
        "hands": [_hand(hand) for hand in record.hands],
        "bettors": list(map(_bettor, record.bettors)) if record.shared else None,
        "bettor_count": record.bettor_count if record.shared else None,
        "findings": [
            {"code": finding.code, "seat": finding.hand.seat, "detail": describe_finding(finding)}
            for finding in record.findings
        ],
        "settlements": [settlement_document(settlement, record, source) for settlement in record.settlements],
        "log_index": record.log_index,
        "replaces": record.replaces,
        "replaced_by": record.replaced_by,
        "import": record.import_id,
        "deal": record.dealt and _deal(record.dealt),
    }


def is_incomplete(record: RoundRecord) -> bool:
    """A bettor's view of a shared round counts as partial, so that it imports without a false finding."""
    return record.partial or record.bettors_hidden > 0


def _deal(deal: Dealt) -> RoundDealDocument:
    return {"commitment": deal.commitment, "server_seed": deal.server_seed, "client_seeds": deal.client_seeds}


def _seat(seat: SeatRecord) -> SeatDocument:
    return {
        "seat": seat.seat,
        "player": seat.player or None,
        "display_name": seat.display_name or None,
        "robot": seat.robot,
        "balance": format_known(seat.balance),
        **amounts_document(seat),
    }


def _hand(hand: HandRecord) -> StoredHandDocument:
    return {
        **_seat(hand),
        "banker": hand.banker,
        "cards": str(hand.cards),
        "bet": format_known(hand.own_bet),
        "staked": format_known(hand.bet) if hand.box else None,
        "type": hand.type.key,
        "outcome": hand.outcome or None,
        "claimed_type": hand.claimed_type or None,
    }


def _bettor(bettor: BettorRecord) -> StoredBettorDocument:
    return {**_seat(bettor), "bets": bets_document(bettor) or None}


def bets_document(bettor: BettorRecord) -> list[StoredBetDocument]:
    return [{"seat": bet.seat, "bet": format_known(bet.bet), "kind": bet.kind or None} for bet in bettor.bets]


def amounts_document(stake: SeatRecord) -> AmountsDocument:
    due_range: DueRangeDocument | None = None
    if stake.due is None:
        low, high = stake.due_range
        due_range = {"low": format_known(low), "high": format_known(high)}
    return {
        "due": format_known(stake.due),
        "due_range": due_range,
        "paid": format_known(stake.paid),
        "tax": format_known(stake.tax),
        "net": format_known(known_net(stake)),
    }


def settlement_document(
    settlement: SettlementRecord, record: RoundRecord, source: Source
) -> RoundSettlementDocument:
    return {
        "id": settlement.id,
        "kind": settlement.kind.value,
        "at": local_iso(settlement.at, source),
        "by": settlement.by,
        "proposed_by": settlement.proposed_by or None,
        "reason": settlement.reason,
        "owed": settlement.owed,
        "applied_at": local_iso(settlement.applied_at, source) if settlement.applied_at else None,
        "applied_seats": settlement.applied_seats,
        "house": format_known(known_house(settlement, record)),
        "entries": [
            {"seat": stake.seat, "player": stake.player or None, "amount": format_amount(amount)}
            for stake in record.stakes
            if (amount := settlement.entries.get(stake.seat)) is not None
        ],
    }


def local_iso(moment: datetime, source: Source) -> str:
    return moment.astimezone(source.zone).isoformat()
