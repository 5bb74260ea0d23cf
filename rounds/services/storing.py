"""The rows of newly judged rounds. Only `recording` calls this."""

import json
import secrets
from collections.abc import Sequence

from rounds.models import Hand, Player, Round, Source
from rounds.proofs.entries import SALT_SIZE, round_entry
from rounds.queries.plain_rows import time_adapter
from rounds.records.round import RoundRecord
from rounds.services.bulk import insert_rows, reserve_ids
from rounds.services.derived import derive_new
from rounds.services.log import Log
from rules.services import ensure_stored

NAMES_AT_ONCE = 10_000
_ROUND_COLUMNS = (
    *("id", "source_id", "log_index", "at", "by", "ref", "played_at", "table", "rules_id", "bid"),
    *("commission", "engine", "imported_id", "deal_id", "client_seeds", "salt"),
)
_HAND_COLUMNS = (
    *("round_id", "seat", "player_id", "played_at", "display_name", "robot", "banker", "cards", "bet"),
    *("balance", "claimed_type", "paid", "type", "outcome", "due", "limit", "original"),
)


def store_rounds(log: Log, records: Sequence[RoundRecord], import_id: int | None) -> None:
    if not records:
        return
    _stamp(log, records, import_id)
    # In one order everywhere, so that two sources storing the same new rules cannot deadlock.
    rule_ids = {
        rules: ensure_stored(rules=rules, by=log.by).pk
        for rules in sorted({record.rules for record in records}, key=lambda rules: rules[:2])
    }
    adapt = time_adapter()
    at = adapt(log.at)
    rounds, hands = [], []
    for record in records:
        played_at, dealt = adapt(record.played_at), record.dealt
        rounds.append(
            (
                *(
                    record.id,
                    record.source_id,
                    record.log_index,
                    at,
                    record.by,
                    record.ref,
                    played_at,
                    record.table,
                ),
                *(rule_ids[record.rules], record.bid, record.commission, record.engine, import_id),
                *(dealt and dealt.deal_id, dealt and json.dumps(dealt.client_seeds), record.salt),
            )
        )
        hands += [
            (
                record.id,
                hand.seat,
                hand.player_id,
                played_at,
                hand.display_name,
                hand.robot,
                hand.banker,
                str(hand.cards),
                hand.bet,
                hand.balance,
                hand.claimed_type,
                hand.paid,
                int(hand.type),
                hand.outcome,
                hand.due,
                hand.limit,
                hand.original,
            )
            for hand in record.hands
        ]
    insert_rows(Round, _ROUND_COLUMNS, rounds)
    insert_rows(Hand, _HAND_COLUMNS, hands)
    log.append(Round.entry_kind, [(record.id, round_entry(record, log.origin)) for record in records])
    derive_new(log, records)


def _stamp(log: Log, records: Sequence[RoundRecord], import_id: int | None) -> None:
    players = _player_ids(log.source, {hand.player for record in records for hand in record.hands})
    salts = secrets.token_bytes(SALT_SIZE * len(records))
    source_id, first_index = log.source.pk, log.size
    for number, (record, round_id) in enumerate(zip(records, reserve_ids(Round, len(records)), strict=True)):
        record.id, record.source_id, record.log_index = round_id, source_id, first_index + number
        record.at, record.by, record.import_id = log.at, log.by, import_id
        record.salt = salts[number * SALT_SIZE : (number + 1) * SALT_SIZE]
        for hand in record.hands:
            hand.player_id = players[hand.player]


def _player_ids(source: Source, names: set[str]) -> dict[str, int]:
    wanted = sorted(names)
    ids: dict[str, int] = {}
    for start in range(0, len(wanted), NAMES_AT_ONCE):
        known = Player.objects.filter(source=source, name__in=wanted[start : start + NAMES_AT_ONCE])
        ids.update(known.values_list("name", "pk"))
    new = Player.objects.bulk_create([Player(source=source, name=name) for name in wanted if name not in ids])
    return ids | {player.name: player.pk for player in new}
