"""Stores judged rounds: their rows, their log entries and what is derived from them.

Most of the work needs no lock, and is kept apart in `Prepared`. An import does that part for one batch while
another process is writing the batch before it.
"""

import json
import secrets
from collections.abc import Collection, Sequence
from operator import attrgetter, is_

from rounds.core.record import RoundRecord, Status
from rounds.core.totals import State, state_of
from rounds.ledger.log import Log
from rounds.ledger.rows import BETTORS, HANDS, ROUNDS
from rounds.ledger.sql import (
    Columns,
    Statement,
    any_text,
    insert_columns,
    plain_rows,
    reserve_ids,
    run,
    time_adapter,
)
from rounds.ledger.totals import add_to_totals, additions_of, new_tally
from rounds.models import Hand, Player, Round, RoundState, Source
from rounds.proofs.entries import entry_fields, stamped_entry
from rounds.proofs.entries_v1 import SALT_SIZE
from rules.models import RuleVersion
from rules.services import ensure_stored

# The columns of a round that only the writer can fill.
_STAMPED = ("id", "source_id", "log_index", "at", "by")


class Prepared:
    """What can be worked out about some new rounds before they have ids."""

    def __init__(self, source: Source, records: Sequence[RoundRecord]) -> None:
        self.records, self.source, self.timezone = records, source, source.timezone
        salts = secrets.token_bytes(SALT_SIZE * len(records))
        for number, record in enumerate(records):
            record.salt = salts[number * SALT_SIZE : (number + 1) * SALT_SIZE]
        self.entries = list(map(entry_fields, records))
        self.states: Columns = dict(
            zip(State._fields, zip(*map(state_of, records), strict=True), strict=False)
        )
        times = self.states["played_at"] = list(map(time_adapter(), self.states.get("played_at", ())))
        self.rounds = ROUNDS.encode(records, "played_at", *_STAMPED) | {"played_at": times}
        self.hands = HANDS.encode([hand for record in records for hand in record.hands], "player_id")
        bettors = [bettor for record in records for bettor in record.bettors]
        self.bettors = BETTORS.encode(bettors, "player_id") | {"cards": [""] * len(bettors)}
        # What adds some of the rounds to the totals, and the rest of them.
        self.additions: Sequence[Statement] = ()
        self.uncounted = records

        names = {stake.player for record in records for stake in record.stakes} - {""}
        # A player's id never changes, so one that is read without the lock stays right.
        self.players = _stored_players(source, names)
        self.new_players = names - self.players.keys()

    def count_early(self) -> "Prepared":
        """Tally the rounds that need no new id for it: faultless ones, of known players and rules."""
        rules = {record.rules[:2] for record in self.records}
        stored = RuleVersion.objects.filter(name__in={name for name, _version in rules})
        rules &= set(stored.values_list("name", "version"))
        early, late = list[RoundRecord](), list[RoundRecord]()
        for record, status in zip(self.records, self.states.get("status", ()), strict=True):
            is_ready = _name_players(record, self.players) and record.rules[:2] in rules
            (early if is_ready and status == Status.OK else late).append(record)
        tally = new_tally(self.source)
        tally.add(early)
        self.additions, self.uncounted = additions_of(self.source, tally), late
        return self

    def fits(self, source: Source, records: Sequence[RoundRecord]) -> bool:
        """False if some rounds turned out to be known, or if the source's days have changed."""
        same_rounds = len(records) == len(self.records) and all(map(is_, records, self.records))
        return same_rounds and source.timezone == self.timezone


def store_rounds(
    log: Log, records: Sequence[RoundRecord], import_id: int | None, prepared: Prepared | None = None
) -> None:
    if not records:
        return
    if prepared is None or not prepared.fits(log.source, records):
        prepared = Prepared(log.source, records)
    players = prepared.players | _add_players(log.source, prepared.new_players)
    for record in prepared.uncounted:
        _name_players(record, players)
    source_id, ids = log.source.pk, reserve_ids(Round, len(records))
    for index, (record, round_id) in enumerate(zip(records, ids, strict=True), start=log.size):
        record.id, record.source_id, record.log_index = round_id, source_id, index
        record.at, record.by, record.import_id = log.at, log.by, import_id or record.import_id
    _insert(log, prepared, ids)
    entries = zip(records, prepared.entries, strict=True)
    log.append(
        "round", [(record.id, stamped_entry(fields, record, log.origin)) for record, fields in entries]
    )
    run(prepared.additions)
    add_to_totals(log, prepared.uncounted)


def _insert(log: Log, prepared: Prepared, ids: Sequence[int]) -> None:
    records, times = prepared.records, prepared.rounds["played_at"]
    # Rules are stored in sorted order, so that two sources storing the same new rules cannot deadlock.
    used = {record.rules[:2]: record.rules for record in records}
    rule_ids = {key: ensure_stored(rules=used[key], by=log.by).pk for key in sorted(used)}
    sources, indexes = [log.source.pk] * len(ids), range(log.size, log.size + len(ids))
    stamped: Columns = {
        "id": ids,
        "source_id": sources,
        "log_index": indexes,
        "at": [time_adapter()(log.at)] * len(ids),
        "by": [log.by] * len(ids),
        "rules_id": [rule_ids[record.rules[:2]] for record in records],
        "imported_id": [record.import_id for record in records],
        "deal_id": [record.dealt and record.dealt.deal_id for record in records],
        "client_seeds": [record.dealt and json.dumps(record.dealt.client_seeds) for record in records],
    }
    insert_columns(Round, prepared.rounds | stamped)
    for kind, columns in (("hands", prepared.hands), ("bettors", prepared.bettors)):
        seats = list(map(attrgetter(kind), records))
        if players := [seat.player_id for of_round in seats for seat in of_round]:
            rounds = [pk for pk, of_round in zip(ids, seats, strict=True) for _seat in of_round]
            played = [time for time, of_round in zip(times, seats, strict=True) for _seat in of_round]
            insert_columns(Hand, columns | {"player_id": players, "round_id": rounds, "played_at": played})
    insert_columns(
        RoundState, prepared.states | {"round_id": ids, "source_id": sources, "last_index": indexes}
    )


def _name_players(record: RoundRecord, ids: dict[str, int]) -> bool:
    """Give each seat its player's id. Returns whether every player has one."""
    all_known = True
    for seat in record.seats:
        seat.player_id = ids.get(seat.player)
        if seat.player_id is None and seat.player:
            all_known = False
    return all_known


def _stored_players(source: Source, names: Collection[str]) -> dict[str, int]:
    if not names:
        return {}
    return dict(plain_rows(Player.objects.filter(source=source, name__in=any_text(names)), "name", "pk"))


def _add_players(source: Source, names: set[str]) -> dict[str, int]:
    """Another writer may have added some of them since they were looked up."""
    ids = _stored_players(source, names)
    new = Player.objects.bulk_create(
        [Player(source=source, name=name) for name in sorted(names - ids.keys())]
    )
    return ids | {player.name: player.pk for player in new}
